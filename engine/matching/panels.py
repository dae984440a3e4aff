"""Finding a photo that sits on a flat ground, as in a screenshot."""

import cv2
import numpy as np

from inlier.engine.matching.outline import area, frame

_FLAT = 3  # grey levels
_LEAST_GROUND = 0.15
_PADDING = 0.9  # of the area around a picture must be flat for it to be mere padding
_PAGE_GROUND = 0.4
_LEAST_FILL = 0.7
_LEAST_AREA = 0.04
_MOST_ASPECT = 2.5  # anything longer is a banner or a ruler


def panel_around(grey: np.ndarray, points: np.ndarray) -> np.ndarray | None:
    """The corners of the solid rectangle that holds nearly all the points, if the picture has one."""
    counts = _ground_counts(grey)
    if counts.max() < _LEAST_GROUND * grey.size:
        return None
    figure = (np.abs(np.arange(256) - counts.argmax()) > _FLAT).astype(np.uint8)
    solid = cv2.morphologyEx(cv2.LUT(grey, figure), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(contour)
        if width * height < _LEAST_AREA * grey.size or max(width, height) > _MOST_ASPECT * min(width, height):
            continue
        corners = frame((width, height)) + np.array([left, top])
        holds = ((points >= corners[0]) & (points <= corners[2])).all(axis=1).mean()
        if holds > 0.85 and area(cv2.convexHull(contour)) > _LEAST_FILL * width * height:
            return corners
    return None


def is_flat_outside(grey: np.ndarray, polygon: np.ndarray) -> bool:
    outside = np.ones(grey.shape, np.uint8)
    cv2.fillConvexPoly(outside, np.rint(polygon).astype(np.int32), 0)
    values = grey[outside > 0]
    return not len(values) or bool((np.abs(values - np.median(values)) <= _FLAT).mean() > _PADDING)


def ground_share(grey: np.ndarray) -> float:
    """Give the share of the picture that has its commonest grey."""
    return float(_ground_counts(grey).max() / grey.size)


def is_page(grey: np.ndarray) -> bool:
    """Mostly one flat colour, like a document or an app's screen."""
    return ground_share(grey) > _PAGE_GROUND


def has_seams(grey: np.ndarray, corners: np.ndarray) -> bool:
    """Whether a polygon is a tile of a collage: the picture breaks off along its inner sides, and goes on beyond."""
    middles = (corners + np.roll(corners, -1, axis=0)) / 2 / grey.shape[::-1]
    inner = np.abs(middles - 0.5).max(axis=1) < 0.47
    return bool(inner.any() and np.median(breaks(grey, corners)[inner]) > 2 and not is_flat_outside(grey, corners))


def breaks(grey: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Measure, for each side, the change across it against the change beside it."""
    along = np.linspace(0.1, 0.9, 24)[:, None, None]
    sides = np.roll(corners, -1, axis=0) - corners
    outwards = sides[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(sides, axis=1, keepdims=True), 1e-9)
    steps = np.array([-3, -1, 1, 3])[:, None, None, None] * max(grey.shape) / 200
    x, y = np.moveaxis(np.rint(corners + along * sides + steps * outwards).astype(int), -1, 0)
    lines = cv2.blur(grey, (3, 3))[y.clip(0, grey.shape[0] - 1), x.clip(0, grey.shape[1] - 1)].astype(float)
    within, across, beyond = np.abs(np.diff(lines, axis=0)).mean(axis=1)
    return across / ((within + beyond) / 2 + 1)


def _ground_counts(grey: np.ndarray) -> np.ndarray:
    return np.convolve(cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel(), np.ones(2 * _FLAT - 1), "same")
