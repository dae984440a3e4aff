"""Candidates from the graph of dense vectors: pictures alike in texture and colour, or in colour alone."""

import numpy as np

from inlier.engine.index.live import Index
from inlier.engine.kinds import DENSE
from inlier.engine.search.fusion import Evidence
from inlier.engine.search.query import Query
from inlier.engine.signatures.dense import likeness
from inlier.engine.signatures.layout import DIMENSIONS, TEXTURE
from inlier.engine.store import derived
from inlier.engine.store.connection import Reader

_BY_COLOUR = 20  # candidates, for queries with too few keypoints to have a texture
_LACKING = bytes(DIMENSIONS)


class DenseSource:
    def __init__(self, query: Query, reader: Reader, index: Index) -> None:
        self._vector, self._reader, self._index = query.dense, reader, index

    def propose(self, count: int) -> list[int]:
        colour_alone = np.where(np.arange(DIMENSIONS) < TEXTURE, 0, self._vector)
        return self._index.nearest(self._vector, count) + self._index.nearest(colour_alone, _BY_COLOUR)

    def evidence(self, pictures: np.ndarray) -> Evidence:
        rows = derived.get_many(self._reader, DENSE.name, pictures.tolist())
        vectors = np.frombuffer(b"".join(rows.get(picture, _LACKING) for picture in pictures.tolist()), np.int8)
        return dense_evidence(*likeness(self._vector, vectors.reshape(-1, DIMENSIONS)))


def dense_evidence(texture: np.ndarray, colour: np.ndarray) -> Evidence:
    # Unlike colours say little: the light may have changed, or one picture may be a part of the other.
    return {"texture": texture, "colour": np.maximum(colour, 0.1) ** 2, "colour likeness": colour}
