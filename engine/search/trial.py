"""A query tried against one picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.cdvs.features import Features
from inlier.engine.matching.geometry import Geometry, fit_geometry
from inlier.engine.matching.outline import Size, frame
from inlier.engine.matching.pixels import whole_frame_copy
from inlier.engine.matching.verdict import Finding, Side, judge, judge_whole_frames, worth_judging
from inlier.engine.results import Comparison, Verdict
from inlier.engine.search.comparison import Placed, comparison_of
from inlier.engine.search.query import Query, View

_CLEARLY_BETTER = 1.3  # a symmetric picture matches itself mirrored too


@dataclass(eq=False)
class Trial:
    view: View
    features: Features  # of the other picture
    geometry: Geometry
    load_pixels: Callable[[], np.ndarray]
    homography: np.ndarray  # between the canvases
    finding: Finding = field(default_factory=Finding)

    @classmethod
    def best_of(cls, views: Sequence[View], features: Features, load_pixels: Callable[[], np.ndarray]) -> "Trial":
        fits = [(view, fit_geometry(view.features, features)) for view in views]
        view, geometry = max(fits, key=lambda fit: fit[1].weight / (_CLEARLY_BETTER if fit[0].mirrored else 1))
        return cls(view, features, geometry, load_pixels, geometry.homography)

    @property
    def verified(self) -> bool:
        return self.finding.verdict is not Verdict.SIMILAR

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.load_pixels()

    @property
    def _side(self) -> Side:
        return Side(cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY), self.features.size)

    def decide(self, lookalikes: bool = False) -> None:
        if worth_judging(self.geometry):
            self.finding = judge(self.view.side, self._side, self.geometry, lookalikes)

    def try_whole_frame(self, query: Query) -> None:
        """For pictures with too few keypoints to say anything."""
        small, view = query.analysis.thumbnail, query.views[0]
        between = whole_frame_copy(small, self.pixels)
        if between is not None:
            from_canvas = rescaling(view.side.canvas, small.shape[1::-1])
            homography = rescaling(self.pixels.shape[1::-1], self.features.size) @ between @ from_canvas
            finding = judge_whole_frames(view.side, self._side, homography)
            if finding.verdict is Verdict.SAME_PHOTO:
                self._accept(view, homography, finding)

    def mark_identical(self, query: Query) -> None:
        self._accept(query.views[0], np.eye(3), Finding(Verdict.IDENTICAL, frame(self.features.size)))

    def _accept(self, view: View, homography: np.ndarray, finding: Finding) -> None:
        self.view, self.homography, self.finding = view, homography, finding
        self.geometry = fit_geometry(view.features, self.features)

    def comparison(self, query: Query, size: Size) -> Comparison:
        """In the pixels of the originals. `size` is the other picture's."""
        asked = Placed(self.view.features, self.view.to_original, (query.picture.width, query.picture.height))
        other = Placed.on(self.features, size)
        return comparison_of(asked, other, self.geometry, self.homography, self.finding)


def compare(a: Query, b: Query) -> Comparison:
    trial = Trial.best_of(a.views, b.analysis.features, lambda: b.picture.pixels)
    if a.digest == b.digest:
        trial.mark_identical(a)
    else:
        trial.decide()
    if not trial.verified:
        trial.try_whole_frame(a)
    return trial.comparison(a, (b.picture.width, b.picture.height))
