"""The shortlist: the pictures that some source proposes, with all sources' evidence, most promising first."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from inlier.engine.model.ranker import Weights
from inlier.engine.search.fusion import Evidence, log_odds
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader


class CandidateSource(Protocol):
    """One way to find pictures like a query. It is made for one search, inside that search's snapshot."""

    def propose(self, count: int) -> Iterable[int]:
        """Name the likeliest pictures, about `count` of them. Some may have been removed."""

    def evidence(self, pictures: np.ndarray) -> Evidence:
        """Describe every candidate, whoever proposed it. One that lacks the source's kind gets neutral values."""


class Shortlist(NamedTuple):
    pictures: np.ndarray
    evidence: Evidence
    odds: np.ndarray  # logarithmic


def shortlist(reader: Reader, sources: Sequence[CandidateSource], weights: Weights, count: int) -> Shortlist:
    proposed = {picture for source in sources for picture in source.propose(count)}
    pictures = np.array(photos.present(reader, proposed), np.int64)
    evidence = {name: values for source in sources for name, values in source.evidence(pictures).items()}
    odds = log_odds(evidence, weights, len(pictures))
    order = np.argsort(-odds, kind="stable")
    return Shortlist(pictures[order], {name: values[order] for name, values in evidence.items()}, odds[order])
