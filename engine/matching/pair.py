"""Two pictures and the transform between them, measured once for each look."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.matching import keypoint_evidence, pixel_evidence
from inlier.engine.matching.correspondences import Weigh, cosine_weight
from inlier.engine.matching.geometry import Geometry, fit_geometry
from inlier.engine.matching.judge import Evidence, Look
from inlier.engine.matching.outline import area, frame, overlap, project
from inlier.engine.matching.pixels import Alignment, align
from inlier.engine.matching.view import Grey, View
from inlier.engine.matching.whole_frame import same_shape, whole_frame_copy
from inlier.engine.signatures.dense import likeness

LIKE_COLOUR = 0.5  # copies have far more, whatever their detail
_FEWEST_CELLS, _LEAST_WEIGHT = 3, 0.6  # less is not worth measuring
_FIT_ANY_HOMOGRAPHY = 4  # cells
_ENOUGH_CELLS = 12  # with fewer, lining up the whole frames is more exact, where it is possible
_LEAST_OVERLAP = 16 * 16  # pixels of either canvas
_SMALL_OVERLAP = 300  # pixels of a canvas across; a file is read larger for less
_ZOOM_FOR_DETAIL, _ZOOM_FOR_PRINT = 2.5, 1.5  # of the canvas; at the second, ten-point type on A4 is legible
_PRINT_GROUND = 0.15  # of a picture; paper keeps this much of one grey, even in uneven light


@dataclass(eq=False)
class Pair:
    a: View
    b: View
    geometry: Geometry
    context: Evidence = field(default_factory=dict)  # what a library's search knows of the pair
    _realigned: np.ndarray | None = None  # the homography, if the pixels have improved on it
    _alignments: dict[Look, Alignment] = field(default_factory=dict, init=False)
    _evidence: dict[Look, Evidence] = field(default_factory=dict, init=False)

    @classmethod
    def fitted(cls, views: Sequence[View], other: View, weigh: Weigh = cosine_weight) -> list[Pair]:
        return [cls(view, other, fit_geometry(view.features, other.features, weigh)) for view in views]

    @cached_property
    def _by_whole_frames(self) -> np.ndarray | None:
        """The homography that lines up the frames, if keypoints are few and the pictures agree when tiny."""
        if self.a.flipped or self.geometry.cells >= _ENOUGH_CELLS:
            return None
        return line_up_frames(self.a, self.b)

    @property
    def has_keypoint_fit(self) -> bool:
        enough = self.geometry.cells >= _FEWEST_CELLS and self.geometry.weight >= _LEAST_WEIGHT
        return enough and self._by_whole_frames is None

    @property
    def rests_on_pixels(self) -> bool:
        """Whether the inliers are too few to prove anything."""
        return self.has_keypoint_fit and self.geometry.cells <= _FIT_ANY_HOMOGRAPHY

    @property
    def homography(self) -> np.ndarray:
        """From the first canvas to the second."""
        better = (each for each in (self._realigned, self._by_whole_frames) if each is not None)
        return next(better, self.geometry.homography)

    def realigned(self) -> Pair:
        """Fit the transform to the tiles: the thumbnail's, which reach further, and then the files'.

        Keypoints in one corner leave the other corners astray, and a tenth of a pixel shows in small print.
        """
        return self._corrected_by(Look.THUMBNAIL)._corrected_by(Look.FILE) if self.has_keypoint_fit else self

    def _corrected_by(self, look: Look) -> Pair:
        if (correction := self.alignment(look).correction()) is None:
            return self
        pair = replace(self, _realigned=self.homography @ correction)
        return pair if pair.is_measurable and pair.has_files else self

    @cached_property
    def shared(self) -> np.ndarray:
        """The overlap of the frames, on the first canvas."""
        return overlap(self.homography, frame(self.a.features.size), frame(self.b.features.size))

    @cached_property
    def is_measurable(self) -> bool:
        if not self.has_keypoint_fit and self._by_whole_frames is None:
            return False
        return min(area(self.shared), area(project(self.homography, self.shared))) > _LEAST_OVERLAP

    @property
    def shows_print(self) -> bool:
        return min(self.a.ground, self.b.ground) > _PRINT_GROUND

    @property
    def has_files(self) -> bool:
        """Whether the look at the files is possible. Asking reads them."""
        return self._files is not None

    def evidence(self, look: Look) -> Evidence:
        """Give all that a look shows."""
        if look is Look.POSITIONS:
            return self._of_keypoints | keypoint_evidence.of_codes(self.a.features, self.b.features)
        if look not in self._evidence:
            inliers = self.geometry.inlier_positions[0] if self.has_keypoint_fit else np.empty((0, 2))
            of_pixels = pixel_evidence.of_pixels(self.alignment(look), inliers)
            self._evidence[look] = self._of_keypoints | self._of_surroundings | of_pixels
        return self._evidence[look]

    def alignment(self, look: Look) -> Alignment:
        if look not in self._alignments:
            greys = self._files if look is Look.FILE else (self.a.grey, self.b.grey)
            assert greys
            self._alignments[look] = align(*greys, self.homography, self.shared)
        return self._alignments[look]

    @cached_property
    def _files(self) -> tuple[Grey, Grey] | None:
        b = self.b.grey_from_file(self._zoom_for(project(self.homography, self.shared)))
        a = b and self.a.grey_from_file(self._zoom_for(self.shared))
        return (a, b) if a and b else None

    def _zoom_for(self, shared: np.ndarray) -> float:
        if np.ptp(shared, axis=0).max() < _SMALL_OVERLAP:
            return _ZOOM_FOR_DETAIL
        return _ZOOM_FOR_PRINT if self.shows_print else 1

    @cached_property
    def _of_keypoints(self) -> Evidence:
        a, b = self.a.features, self.b.features
        evidence = keypoint_evidence.of_framing(a.size, b.size, self.homography, self.shared)
        evidence |= _likeness(self.a, self.b)
        evidence |= {} if self.a.flipped else self.context  # a flipped query is searched with fewer words
        evidence["fitted as whole frames"] = float(not self.has_keypoint_fit)
        return evidence | (keypoint_evidence.of_inliers(a, b, self.geometry) if self.has_keypoint_fit else {})

    @cached_property
    def _of_surroundings(self) -> Evidence:
        return pixel_evidence.of_surroundings(self.a, self.b, self.homography, self.shared)


def line_up_frames(a: View, b: View) -> np.ndarray | None:
    """Give the homography between two canvases, if the pictures agree when tiny."""
    size, other = a.features.size, b.features.size
    fits = same_shape(size, other) or same_shape(size[::-1], other)
    if not fits or _likeness(a, b).get("colour", 0) < LIKE_COLOUR:
        return None
    if (between := whole_frame_copy(a.sketch, b.sketch)) is None:
        return None
    return rescaling(b.pixels.shape[1::-1], other) @ between @ a.grey.from_canvas


def _likeness(a: View, b: View) -> Evidence:
    if a.dense is None or b.dense is None:
        return {}
    texture, colour = likeness(a.dense, b.dense[None])
    return {"texture": float(texture[0]), "colour": float(colour[0])}
