"""The candidate that has the very bytes of the query."""

import numpy as np

from inlier.engine.index.live import Index
from inlier.engine.search.fusion import Evidence
from inlier.engine.search.query import PictureQuery
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader


class DigestSource:
    def __init__(self, query: PictureQuery, reader: Reader, _: Index) -> None:
        self._pictures = photos.pictures_with(reader, query.digest, query.position) if query.digest else []

    def propose(self, _count: int) -> list[int]:
        return self._pictures

    def evidence(self, pictures: np.ndarray) -> Evidence:
        return {"identical": np.isin(pictures, self._pictures)}
