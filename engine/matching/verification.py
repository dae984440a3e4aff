"""The one path from two pictures to a verdict: for searches, descriptor files, `match` and duplicates alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.cdvs.features import Features
from inlier.engine.matching.correspondences import Weigh, cosine_weight
from inlier.engine.matching.geometry import Geometry, fit_geometry
from inlier.engine.matching.outline import frame
from inlier.engine.matching.pixels import whole_frame_copy
from inlier.engine.matching.verdict import Finding, Side, judge, judge_positions, judge_whole_frames, worth_judging
from inlier.engine.results import Verdict

_CLEARLY_BETTER = 1.3  # times the inlier weight that a mirror image needs, since a symmetric picture matches both ways


@dataclass(eq=False)
class View:
    """A picture as it is, or mirrored. Its features and pixels are loaded when they are first needed."""

    load_features: Callable[[], Features]
    load_pixels: Callable[[], np.ndarray] = lambda: np.zeros((1, 1, 3), np.uint8)  # RGB, never mirrored
    mirrored: bool = False

    @cached_property
    def features(self) -> Features:
        return self.load_features()

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.load_pixels()

    @cached_property
    def side(self) -> Side:
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
        return Side(cv2.flip(grey, 1) if self.mirrored else grey, self.features.size)


class WithoutPixels(NamedTuple):
    """How to verify when one side is a descriptor file."""

    weigh: Weigh
    threshold: float  # the inlier weight that a match must exceed


@dataclass(frozen=True, eq=False)
class Verification:
    view: View
    other: View
    geometry: Geometry
    homography: np.ndarray  # from the view's canvas to the other's
    finding: Finding

    @property
    def verified(self) -> bool:
        return self.finding.verdict is not Verdict.SIMILAR


def verify(
    views: Sequence[View], other: View, lookalikes: bool = False, without_pixels: WithoutPixels | None = None
) -> Verification:
    """Fit each view to the other picture, and judge the best fit. `lookalikes` lets fewer inliers do."""
    weigh = without_pixels.weigh if without_pixels else cosine_weight
    fits = [(view, fit_geometry(view.features, other.features, weigh)) for view in views]
    view, geometry = max(fits, key=lambda fit: fit[1].weight / (_CLEARLY_BETTER if fit[0].mirrored else 1))
    if without_pixels:
        finding = judge_positions(view.features.size, other.features.size, geometry, without_pixels.threshold)
    elif worth_judging(geometry):
        finding = judge(view.side, other.side, geometry, lookalikes)
    else:
        finding = Finding()
    return Verification(view, other, geometry, geometry.homography, finding)


def verify_whole_frame(view: View, thumbnail: np.ndarray, other: View) -> Verification | None:
    """Try the pictures as whole copies of each other, which needs no keypoints. `thumbnail` is the view's."""
    between = whole_frame_copy(thumbnail, other.pixels)
    if between is None:
        return None
    from_canvas = rescaling(view.features.size, thumbnail.shape[1::-1])
    homography = rescaling(other.pixels.shape[1::-1], other.features.size) @ between @ from_canvas
    finding = judge_whole_frames(view.side, other.side, homography)
    if finding.verdict is not Verdict.SAME_PHOTO:
        return None
    return Verification(view, other, fit_geometry(view.features, other.features), homography, finding)


def as_identical(view: View, other: View) -> Verification:
    """Describe a pair that is known to have the same bytes."""
    finding = Finding(Verdict.IDENTICAL, frame(other.features.size))
    return Verification(view, other, fit_geometry(view.features, other.features), np.eye(3), finding)
