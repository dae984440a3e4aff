"""Feature selection: how likely a keypoint is to be matched rightly ([CDVS] "Local feature selection training").

Relevance is the product of one trained probability for each characteristic.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inlier.engine.tables import Tables

FACTORS = ("scale", "orientation", "peak", "edge", "curvature", "centre")
LIBRARY_FACTORS = ("scale", "peak", "edge", "curvature")  # a crop can come from anywhere in a photo
FILE_FACTORS = (*LIBRARY_FACTORS, "centre")


def characteristic(factor: str, points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    match factor:
        case "orientation":
            return np.degrees(points["angle"])
        case "peak":
            return np.abs(points["peak"])
        case "centre":  # 1 in the corners
            return 2 * np.hypot(points["x"] - size[0] / 2, points["y"] - size[1] / 2) / np.hypot(*size)
    return points[factor]


@dataclass(frozen=True, eq=False)
class Relevance(Tables):
    levels: np.ndarray  # factor x level: the centres of the characteristic's quantiser
    probabilities: np.ndarray  # factor x level: the share of such keypoints that were inliers

    def probability(self, factor: str, points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        row = FACTORS.index(factor)
        return np.interp(characteristic(factor, points, size), self.levels[row], self.probabilities[row])

    def of(self, points: np.ndarray, size: tuple[int, int], factors: Sequence[str]) -> np.ndarray:
        return np.prod([self.probability(factor, points, size) for factor in factors], axis=0)
