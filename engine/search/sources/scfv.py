"""The stored SCFV bits as evidence for a descriptor file. Only for one without words are they all scanned."""

import numpy as np

from inlier.engine.cdvs.scfv import COMPONENTS
from inlier.engine.index.match_kernel import typical_score
from inlier.engine.kinds import SCFV
from inlier.engine.search.file_query import FileQuery
from inlier.engine.search.fusion import Evidence
from inlier.engine.search.stored import best_by_scanning
from inlier.engine.store import derived
from inlier.engine.store.connection import Reader

_LACKING = bytes(COMPONENTS // 8)  # keeps no component


class ScfvSource:
    def __init__(self, query: FileQuery, reader: Reader) -> None:
        self._query, self._reader = query, reader

    def propose(self, count: int) -> list[int]:
        if self._query.length.has_words:
            return []
        return list(best_by_scanning(self._reader, SCFV.name, lambda rows: similarities(self._query, rows), count))

    def evidence(self, pictures: np.ndarray) -> Evidence:
        rows = derived.get_many(self._reader, SCFV.name, pictures.tolist())
        return scfv_evidence(similarities(self._query, [rows.get(picture, _LACKING) for picture in pictures.tolist()]))


def similarities(query: FileQuery, stored: list[bytes]) -> np.ndarray:
    return query.extractor.scfv.similarities(query.descriptor.scfv, stored, query.length.masked)


def scfv_evidence(scores: np.ndarray) -> Evidence:
    """`scores` are of all the candidates, so that each can be set against those of unrelated pictures."""
    positive = scores.clip(0)
    return {"scfv": np.arcsinh(scores), "scfv, against the library's": np.log(positive / typical_score(positive) + 0.3)}
