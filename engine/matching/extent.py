"""How much of two verified pictures is outlined as shared."""

import cv2
import numpy as np

from inlier.engine.matching.judge import Look
from inlier.engine.matching.outline import area, frame, overlap, project
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.panels import panel_around
from inlier.engine.matching.view import View

_COINCIDING = 0.75  # of both frames, which two shots from one spot share
_SUPPORTED = 0.25  # of an overlap; inliers that span less are outlined by themselves
_CLEARLY_CLOSER = 0.05  # the fidelity that a panel must gain, since any part may agree a little better than the whole


def frames_coincide(pair: Pair) -> bool:
    return pair.evidence(Look.POSITIONS)["smaller share of a frame"] > _COINCIDING


def outline_of_subject(pair: Pair) -> np.ndarray:
    """A transform that holds on one thing says nothing of the room around it."""
    if not pair.has_keypoint_fit:
        return pair.shared
    hull = cv2.convexHull(pair.geometry.inlier_positions[0].copy())[:, 0].astype(float)
    return hull if 0 < area(hull) < _SUPPORTED * area(pair.shared) else pair.shared


def outline_of_photo(pair: Pair, look: Look) -> tuple[np.ndarray, float]:
    """Give the overlap and its fidelity, or those of the photo's panel in a screenshot."""
    alignment = pair.alignment(look)
    fidelity = alignment.fidelity(pair.shared)
    if pair.has_keypoint_fit and fidelity < 1 - _CLEARLY_CLOSER and not frames_coincide(pair):
        in_a, in_b = pair.geometry.inlier_positions
        panel = overlap(pair.homography, _panel(pair.a, in_a), _panel(pair.b, in_b))
        if area(panel) and (within := alignment.fidelity(panel)) > fidelity + _CLEARLY_CLOSER:
            return panel, within
    return pair.shared, fidelity


def _panel(view: View, points: np.ndarray) -> np.ndarray:
    corners = panel_around(view.grey.pixels, project(view.grey.from_canvas, points))
    return frame(view.features.size) if corners is None else project(np.linalg.inv(view.grey.from_canvas), corners)
