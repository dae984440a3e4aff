"""The shortlist: the pictures that some source proposes, with all sources' evidence, most promising first."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from inlier.engine.model.ranker import Weights
from inlier.engine.search.fusion import Evidence, log_odds
from inlier.engine.search.stored import highest
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader

_MOST_OF_A_FILE = 8  # pages or frames
_WIDENINGS = 1, 4, 32  # times as many as are wanted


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
        return self._replace(odds=odds).only(np.argsort(-odds, kind="stable"))

    def only(self, places: np.ndarray) -> Shortlist:
        evidence = {name: each[places] for name, each in self.evidence.items()}
        return Shortlist(self.pictures[places], evidence, self.odds[places])


def shortlist(reader: Reader, sources: Sequence[CandidateSource], weights: Weights, count: int) -> Shortlist:
    """Ask for more while pages and frames crowd other files out, and keep only the best of each file."""
    for wider in _WIDENINGS:
        proposed = photos.present(reader, {picture for source in sources for picture in source.propose(wider * count)})
        contents = photos.pages_and_frames(reader, proposed)
        surplus = sum(max(number - _MOST_OF_A_FILE, 0) for number in Counter(contents.values()).values())
        if len(proposed) - surplus >= count or 2 * surplus < count:
            break
    candidates = described(np.array(proposed, np.int64), sources, weights)
    candidates = candidates.ordered_by(candidates.odds)
    return candidates.only(_within_quota(candidates, contents)) if surplus else candidates


def _within_quota(candidates: Shortlist, contents: Mapping[int, int]) -> np.ndarray:
    """Keep each file's best by their odds, and by their words alone, which count more for a small crop."""
    kept = np.array([picture not in contents for picture in candidates.pictures.tolist()])
    files = np.array([contents.get(picture, 0) for picture in candidates.pictures.tolist()])
    by_words = candidates.evidence.get("words", candidates.odds) + 1e9 * candidates.evidence.get("identical", 0)
    for content in set(contents.values()):
        places = np.flatnonzero(files == content)
        kept[places[:_MOST_OF_A_FILE]] = kept[places[highest(by_words[places], _MOST_OF_A_FILE)]] = True
    return np.flatnonzero(kept)


def described(pictures: np.ndarray, sources: Sequence[CandidateSource], weights: Weights) -> Shortlist:
    """Gather the evidence about some pictures, and leave them in their order."""
    evidence = {name: values for source in sources for name, values in source.evidence(pictures).items()}
    return Shortlist(pictures, evidence, log_odds(evidence, weights, len(pictures)))
