"""Candidates for a descriptor file, from a scan of the stored SCFV bits."""

import numpy as np

from inlier.engine.kinds import SCFV
from inlier.engine.search.fusion import Evidence
from inlier.engine.search.query import FileQuery
from inlier.engine.search.stored import best_by_scanning
from inlier.engine.store.connection import Reader


class ScfvSource:
    def __init__(self, query: FileQuery, reader: Reader) -> None:
        self._query, self._reader = query, reader
        self._best: dict[int, float] = {}

    def propose(self, count: int) -> list[int]:
        descriptor, weights = self._query.descriptor, self._query.extractor.scfv

        def similarities(stored: list[bytes]) -> np.ndarray:
            return weights.similarities(descriptor.scfv, stored, descriptor.length.masked)

        self._best = best_by_scanning(self._reader, SCFV.name, similarities, count)
        return list(self._best)

    def evidence(self, pictures: np.ndarray) -> Evidence:
        return scfv_evidence(np.array([self._best.get(picture, 0) for picture in pictures.tolist()]))


def scfv_evidence(similarities: np.ndarray) -> Evidence:
    return {"scfv": np.arcsinh(similarities)}
