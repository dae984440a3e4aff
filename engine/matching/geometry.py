"""Geometric verification: which correspondences agree on one transform."""

from dataclasses import dataclass

import cv2
import numpy as np

from inlier.engine.cdvs.features import Features
from inlier.engine.matching.correspondences import Correspondences, Weigh, correspond, cosine_weight
from inlier.engine.matching.distrat import distrat
from inlier.engine.matching.outline import jacobian
from inlier.engine.matching.transform import TOLERANCE, local_similarities, proposals, refine, spread_weight

_PROPOSALS_TRIED = 2
_FEWEST_FOR_DISTRAT = 10
_BEST = 80
_LEVEL_SLOPE = 0.3


@dataclass(frozen=True, eq=False)
class Geometry:
    """The correspondences of two pictures, and the transform that the inliers agree on, in canvas pixels."""

    matches: Correspondences
    ends: np.ndarray  # (x and y in the first picture, x and y in the second) x match
    inliers: np.ndarray  # per match
    homography: np.ndarray  # meaningless without inliers
    weight: float  # of the inliers, once a cell
    cells: int
    loose_weight: float  # of the matches that agree roughly, as those on a solid object do
    local: np.ndarray  # (zoom, cosine and sine of the turn) x match; empty for bare positions

    @property
    def inlier_positions(self) -> tuple[np.ndarray, np.ndarray]:
        return self.ends[:2, self.inliers].T, self.ends[2:, self.inliers].T

    @property
    def level(self) -> bool:
        """Whether both pictures are the same way up, as two photos of one place nearly always are."""
        if not self.cells:
            return False
        (ux, uy), (vx, vy) = jacobian(self.homography, self.inlier_positions[0].mean(axis=0))
        return bool(abs(vx - uy) < _LEVEL_SLOPE * (ux + vy))


def fit_geometry(a: Features, b: Features, weigh: Weigh = cosine_weight) -> Geometry:
    matches = correspond(a, b, weigh)
    frames_a, frames_b, weights = a.frames[matches.a], b.frames[matches.b], matches.weights
    ends = np.ascontiguousarray(np.hstack([frames_a[:, :2], frames_b[:, :2]]).T)
    if a.oriented and b.oriented:
        local = local_similarities(frames_a, frames_b)
        starts = _best_proposals(ends, local, weights)
        loose = starts[0]
        if loose.sum() >= _FEWEST_FOR_DISTRAT:  # it finds the surface that most matches lie on, however slanted
            starts.append(_mask(distrat(ends[:2, :_BEST].T, ends[2:, :_BEST].T), len(weights)))
    else:
        local = np.empty((3, 0), np.float32)
        loose = _mask(distrat(ends[:2].T, ends[2:].T), len(weights))
        starts = [_consensus(ends, loose)]
    loose_weight, _ = spread_weight(ends, weights, loose)
    fits = []
    for inliers in starts:
        homography = refine(ends, local, weights, inliers)
        weight, cells = spread_weight(ends, weights, inliers)
        fits.append(Geometry(matches, ends, inliers, homography, weight, cells, loose_weight, local))
    return max(fits, key=lambda fit: fit.weight)


def _mask(indices: np.ndarray, length: int) -> np.ndarray:
    mask = np.zeros(length, bool)
    mask[indices] = True
    return mask


def _best_proposals(ends: np.ndarray, local: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    if not len(weights):
        return [np.zeros(0, bool)]
    agree, support = proposals(ends, local, weights)
    starts = []
    for _ in range(_PROPOSALS_TRIED):
        starts.append(agree[support.argmax()].copy())
        support[starts[-1][: len(support)]] *= 0.6  # so that the next try starts elsewhere, if anywhere is good
    return starts


def _consensus(ends: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    indices = np.flatnonzero(chosen)
    if len(indices) >= 4:
        a, b = ends[:2, indices].T.copy(), ends[2:, indices].T.copy()
        _, agree = cv2.estimateAffine2D(a, b, ransacReprojThreshold=2 * TOLERANCE, maxIters=200, refineIters=0)
        indices = indices[agree.ravel() > 0]
    return _mask(indices, len(chosen))
