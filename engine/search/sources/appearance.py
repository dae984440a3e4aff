"""Candidates from the lookalikes' network, and the weight of its opinion beside the other sources'."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inlier.engine.index.vectors import Centred
from inlier.engine.matching.judge import APPEARANCE
from inlier.engine.search.diffusion import diffused
from inlier.engine.search.fusion import Evidence
from inlier.engine.search.stored import highest

LIKENESS = "likeness"  # the appearance after diffusion. It orders lookalikes better, and matches worse.
_LEAST_COSINE = 0.05  # is added to each, since even a picture that looks nothing like a crop may be its source
_LOOKALIKE_ODDS = -8.3, -5.3  # a match must be likelier, to come before a lookalike with a likeness of 0 or of 1


class AppearanceSource:
    def __init__(self, vector: np.ndarray, centred: Centred, diffuse: bool = False) -> None:
        self._vector, self._centred, self.vectors = vector, centred, centred.vectors
        self._cosines = centred.cosines(vector)
        self._likeness = diffused(self._cosines, centred) if diffuse else self._cosines

    def propose(self, count: int) -> list[int]:
        return self.vectors.ids[highest(self._likeness, count)].tolist()

    def evidence(self, pictures: np.ndarray) -> Evidence:
        """A picture that has no vector yet gets NaN."""
        has, places = self.vectors.places_of(pictures)
        values = np.full((2, len(pictures)), np.nan)
        values[:, has] = self._cosines[places], self._likeness[places]
        return {APPEARANCE: values[0], LIKENESS: values[1]}

    def expanded(self, matches: Sequence[int]) -> AppearanceSource:
        """Add the query's verified matches to it, and diffuse."""
        _, places = self.vectors.places_of(np.array(matches, np.int64))
        added = self._centred.at(places).mean(axis=0) if len(places) else 0
        return AppearanceSource(self._vector + added, self._centred, diffuse=True)


class Blend(NamedTuple):
    """How log odds and appearance make better log odds. `benchmarks/lookalikes.py` fits these."""

    odds: float
    appearance: float
    bias: float

    def of(self, odds: np.ndarray, evidence: Evidence) -> np.ndarray:
        return self.odds * odds + self.appearance * log_appearance(evidence) + self.bias


_BEFORE_VERIFYING = Blend(0.73, 3.44, 0.78)
_AFTER_VERIFYING = Blend(0.67, 3.25, 0.0)


def log_appearance(evidence: Evidence) -> np.ndarray:
    return np.log(evidence[APPEARANCE].clip(0) + _LEAST_COSINE)


def order_of_verifying(odds: np.ndarray, evidence: Evidence) -> np.ndarray:
    return _fair_to_all(odds, _BEFORE_VERIFYING.of(odds, evidence))


def order_of_showing(odds: np.ndarray, evidence: Evidence) -> np.ndarray:
    """What may well be a match goes by its odds, and all the rest by likeness alone."""
    as_lookalike = _LOOKALIKE_ODDS[0] + np.ptp(_LOOKALIKE_ODDS) * evidence[LIKENESS]
    return _fair_to_all(odds, np.maximum(_AFTER_VERIFYING.of(odds, evidence), as_lookalike))


def _fair_to_all(odds: np.ndarray, blended: np.ndarray) -> np.ndarray:
    """Keep each picture without a vector at its place in the order, so a half-filled library is fair to it."""
    if not (has := ~np.isnan(blended)).any():
        return odds
    before, after = np.sort(odds[has]), np.sort(blended[has])
    return np.where(has, blended, odds + np.interp(odds, before, after - before))
