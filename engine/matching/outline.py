"""Where two pictures overlap under a homography, and how one was made from the other."""

import math

import cv2
import numpy as np

from inlier.engine.results import Relation

Size = tuple[int, int]


def project(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[:, :2] / mapped[:, 2:]


def jacobian(homography: np.ndarray, point: np.ndarray) -> np.ndarray:
    """The linear map that a homography is, close to a point."""
    mapped = homography @ (*point, 1)
    return (homography[:2, :2] - np.outer(mapped[:2] / mapped[2], homography[2, :2])) / mapped[2]


def zoom_at(homography: np.ndarray, point: np.ndarray) -> float:
    return math.sqrt(abs(np.linalg.det(jacobian(homography, point))))


def misfit(sources: np.ndarray, targets: np.ndarray, turning: bool) -> np.ndarray:
    """How far each target is from the best zoom, shift and, if allowed, turn of the sources."""
    z, w = (points @ (1, 1j) for points in (sources, targets))
    z, w = z - z.sum() / len(z), w - w.sum() / len(w)
    factor = np.vdot(z, w) / max(np.vdot(z, z).real, 1e-9)
    return np.abs(w - z * (factor if turning else factor.real))


def flip(size: Size) -> np.ndarray:
    return np.array([[-1.0, 0, size[0] - 1], [0, 1, 0], [0, 0, 1]])


def frame(size: Size) -> np.ndarray:
    return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size - 0.5


def area(polygon: np.ndarray) -> float:
    return cv2.contourArea(polygon.astype(np.float32)) if len(polygon) > 2 else 0.0


def overlap(homography: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The part of the first frame that lands in the second, as a polygon in the first.

    It is cut by each of the second's edges before any division, so a horizon in view does no harm.
    """
    x, y, depth = homography
    polygon, (left, top), (right, bottom) = a, b[0], b[2]
    for edge in (x - left * depth, right * depth - x, y - top * depth, bottom * depth - y):
        sides = (polygon @ edge[:2] + edge[2]).tolist()
        kept = []
        for at, (before, side) in enumerate(zip(sides[-1:] + sides[:-1], sides, strict=True)):
            if (before < 0) != (side < 0):
                kept.append((polygon[at] * before - polygon[at - 1] * side) / (before - side))
            if side >= 0:
                kept.append(polygon[at])
        polygon = np.array(kept).reshape(-1, 2)
    return polygon


def relation(homography: np.ndarray, outline: np.ndarray, a: Size, b: Size) -> Relation:
    """How `a` was made from `b`. The homography leads from `a` to `b`, and the outline lies in `a`."""
    linear = np.linalg.inv(jacobian(homography, outline.mean(axis=0)))
    mirrored = bool(np.linalg.det(linear) < 0)
    (ux, uy), (vx, vy) = linear * ([-1, 1] if mirrored else 1)
    return Relation(
        share=min(area(project(homography, outline)) / (b[0] * b[1]), 1),
        fill=min(area(outline) / (a[0] * a[1]), 1),
        scale=math.sqrt(ux * vy - uy * vx),
        turn=math.degrees(math.atan2(vx - uy, ux + vy)),
        mirrored=mirrored,
    )
