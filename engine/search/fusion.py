"""Joining the named evidence about candidates into log odds of a match, by the ranker's weights."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from inlier.engine.matching.geometry import Geometry
from inlier.engine.matching.verdict import Finding
from inlier.engine.model.ranker import BIAS, Weights
from inlier.engine.results import Verdict

Evidence = Mapping[str, np.ndarray]  # by name, a value for each candidate

_RANKS = {Verdict.SIMILAR: 0, Verdict.SAME_SUBJECT: 1, Verdict.SAME_PHOTO: 2, Verdict.IDENTICAL: 3}
_BY_CHANCE = 0.2, 0.4, False  # the weight, loose weight and uprightness that are assumed of an unverified candidate
_FILE_CHANCE = 1.3  # up to this inlier weight, a descriptor file's geometry says nothing


def log_odds(evidence: Evidence, weights: Weights, count: int) -> np.ndarray:
    """Sum the evidence for `count` candidates. Names that only one side knows count for nothing."""
    terms = (weights[name] * values for name, values in evidence.items() if name in weights)
    return sum(terms, np.full(count, weights.get(BIAS, 0.0)))


def geometric_evidence(geometries: Sequence[Geometry | None]) -> Evidence:
    """Describe each candidate's inliers. None stands for one that was not verified, or shares only a graphic."""
    fits = [(each.weight, each.loose_weight, each.level) if each else _BY_CHANCE for each in geometries]
    weight, loose, upright = np.array(fits, float).reshape(-1, 3).T
    mean = (weight + loose) / 2
    return {
        "inliers": mean / (mean + 1),
        "upright inliers": upright * np.log(loose + 1),
        "inliers beyond chance": np.log(np.maximum(weight / _FILE_CHANCE, 1)),
    }


def score(finding: Finding, odds: float) -> float:
    """Give the verdict's rank plus a fraction, which is a half at even log `odds`.

    Among copies the closest pixels come first, however many keypoints the others have.
    """
    fraction = 0.999 * finding.fidelity if finding.fidelity else 0.5 + math.atan(odds / 5) / math.pi
    return _RANKS[finding.verdict] + fraction
