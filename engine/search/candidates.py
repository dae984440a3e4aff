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

    def ordered_by(self, odds: np.ndarray) -> Shortlist:
        order = np.argsort(-odds, kind="stable")
        return Shortlist(self.pictures[order], {name: each[order] for name, each in self.evidence.items()}, odds[order])


def shortlist(reader: Reader, sources: Sequence[CandidateSource], weights: Weights, count: int) -> Shortlist:
    proposed = {picture for source in sources for picture in source.propose(count)}
    candidates = described(np.array(photos.present(reader, proposed), np.int64), sources, weights)
    return candidates.ordered_by(candidates.odds)


def described(pictures: np.ndarray, sources: Sequence[CandidateSource], weights: Weights) -> Shortlist:
    """Gather the evidence about some pictures, and leave them in their order."""
    evidence = {name: values for source in sources for name, values in source.evidence(pictures).items()}
    return Shortlist(pictures, evidence, log_odds(evidence, weights, len(pictures)))
