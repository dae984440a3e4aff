"""Fitting a homography to correspondences. A frame is a row of x, y, scale and angle."""

import math

import numpy as np

from inlier.engine.kernel import helper, kernel

CELL = 16  # pixels; repeated texture and clusters count once a cell
TOLERANCE = 6.0  # pixels, at the geometric mean of the two pictures' scales
_WIDENINGS = (4.0, 2.5, 1.5, 1.2, 1.0, 1.0)  # of the tolerance, round by round
_MOST_PROPOSALS = 150
_MOST_ZOOM_GAP = 1.6
_LEAST_TURN_COSINE = math.cos(math.radians(30))
_UNIT = 320.0
_STIFFNESS = 2e-3  # with few inliers, pulls the fit towards a plain turn, zoom and shift


def local_similarities(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Give each match's zoom, and the cosine and sine of the turn between its two frames."""
    turn = b[:, 3] - a[:, 3]
    return np.array([b[:, 2] / a[:, 2], np.cos(turn), np.sin(turn)])


@helper
def alike(zoom: float, cos: float, sin: float, local: np.ndarray, at: int) -> bool:
    near_zoom = (local[0, at] < _MOST_ZOOM_GAP * zoom) & (zoom < _MOST_ZOOM_GAP * local[0, at])
    return near_zoom & (cos * local[1, at] + sin * local[2, at] > _LEAST_TURN_COSINE)


@kernel
def proposals(ends: np.ndarray, local: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each of the best matches proposes a whole transform. Returns which matches agree with it, and their weight.

    `ends` has four rows: x and y in the first picture, x and y in the second.
    """
    count = min(len(weights), _MOST_PROPOSALS)
    agree, support = np.empty((count, len(weights)), np.bool_), np.empty(count, np.float32)
    ax, ay, bx, by = ends[0], ends[1], ends[2], ends[3]
    for seed in range(count):
        zoom, cos, sin = local[0, seed], local[1, seed], local[2, seed]
        x, y, u, v, row, total = ax[seed], ay[seed], bx[seed], by[seed], agree[seed], np.float32(0)
        for at in range(len(weights)):
            dx, dy = zoom * (ax[at] - x), zoom * (ay[at] - y)
            error = (cos * dx - sin * dy + u - bx[at]) ** 2 + (sin * dx + cos * dy + v - by[at]) ** 2
            reach = dx * dx + dy * dy
            near = error < np.float32(0.07) * reach + np.float32(TOLERANCE**2) * zoom
            row[at] = agrees = near & alike(zoom, cos, sin, local, at)
            total += weights[at] if agrees & (reach > np.float32(CELL**2) * zoom) else np.float32(0)
        support[seed] = total + weights[seed]
    return agree, support


@kernel
def refine(ends: np.ndarray, local: np.ndarray, weights: np.ndarray, inliers: np.ndarray) -> np.ndarray:
    """Fit to the inliers and choose them again, more strictly each round. `local` is empty for bare positions."""
    homography = np.zeros((3, 3))
    for widening in _WIDENINGS:
        if not _fit(ends, weights, inliers, homography):
            for at in range(len(inliers)):
                inliers[at] = False
            break
        h = homography
        for at in range(len(inliers)):
            x, y = ends[0, at], ends[1, at]
            depth = h[2, 0] * x + h[2, 1] * y + h[2, 2]
            u, v = (h[0, 0] * x + h[0, 1] * y + h[0, 2]) / depth, (h[1, 0] * x + h[1, 1] * y + h[1, 2]) / depth
            ux, uy = (h[0, 0] - u * h[2, 0]) / depth, (h[0, 1] - u * h[2, 1]) / depth
            vx, vy = (h[1, 0] - v * h[2, 0]) / depth, (h[1, 1] - v * h[2, 1]) / depth
            area, length = ux * vy - uy * vx, math.sqrt((ux + vy) ** 2 + (vx - uy) ** 2)
            zoom = math.sqrt(max(area, 0.0))
            error = (u - ends[2, at]) ** 2 + (v - ends[3, at]) ** 2
            inliers[at] = depth > 0 and length < 2.5 * zoom and error < (widening * TOLERANCE) ** 2 * zoom
            if inliers[at] and local.shape[1]:
                inliers[at] = alike(zoom, (ux + vy) / length, (vx - uy) / length, local, at)
    return homography


@helper
def _fit(ends: np.ndarray, weights: np.ndarray, inliers: np.ndarray, homography: np.ndarray) -> bool:
    """Weighted least squares about the inliers' centres. False if they are too few."""
    count, total, x0, y0, u0, v0 = 0, 0.0, 0.0, 0.0, 0.0, 0.0
    for at in range(len(inliers)):
        if inliers[at]:
            count, total = count + 1, total + weights[at]
            x0, y0 = x0 + weights[at] * ends[0, at], y0 + weights[at] * ends[1, at]
            u0, v0 = u0 + weights[at] * ends[2, at], v0 + weights[at] * ends[3, at]
    if count < 3:
        return False
    x0, y0, u0, v0 = x0 / total, y0 / total, u0 / total, v0 / total
    system = np.zeros((8, 9))
    for at in range(len(inliers)):
        if inliers[at]:
            x, y = (ends[0, at] - x0) / _UNIT, (ends[1, at] - y0) / _UNIT
            u, v = (ends[2, at] - u0) / _UNIT, (ends[3, at] - v0) / _UNIT
            _add_equation(system, (x, y, 1.0, 0.0, 0.0, 0.0, -u * x, -u * y, u), float(weights[at]))
            _add_equation(system, (0.0, 0.0, 0.0, x, y, 1.0, -v * x, -v * y, v), float(weights[at]))
    _add_equation(system, (1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0), _STIFFNESS)
    _add_equation(system, (0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0), _STIFFNESS)
    _add_equation(system, (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0), _STIFFNESS)
    _add_equation(system, (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0), _STIFFNESS)
    for pivot in range(8):  # Gauss-Jordan; the system is positive definite unless the inliers coincide
        if system[pivot, pivot] < 1e-9:
            return False
        for row in range(8):
            factor = 0.0 if row == pivot else system[row, pivot] / system[pivot, pivot]
            for column in range(9):
                system[row, column] -= factor * system[pivot, column]
    h = homography
    for at in range(8):
        h[at // 3, at % 3] = system[at, 8] / system[at, at]
    h[2, 2] = 1
    for column in range(3):
        h[0, column], h[1, column] = _UNIT * h[0, column] + u0 * h[2, column], _UNIT * h[1, column] + v0 * h[2, column]
    for row in range(3):
        h[row, 0], h[row, 1] = h[row, 0] / _UNIT, h[row, 1] / _UNIT
        h[row, 2] -= x0 * h[row, 0] + y0 * h[row, 1]
    return True


@helper
def _add_equation(system: np.ndarray, equation: tuple[float, ...], weight: float) -> None:
    for row in range(8):
        for column in range(9):
            system[row, column] += weight * equation[row] * equation[column]


@kernel
def spread_weight(ends: np.ndarray, weights: np.ndarray, chosen: np.ndarray) -> tuple[float, int]:
    """The weight and number of the chosen matches, passing over each that lies near a heavier one."""
    counted = np.empty(len(chosen), np.int64)
    total, count = 0.0, 0
    for at in range(len(chosen)):
        if not chosen[at]:
            continue
        for earlier in counted[:count]:
            in_a = max(abs(ends[0, at] - ends[0, earlier]), abs(ends[1, at] - ends[1, earlier]))
            in_b = max(abs(ends[2, at] - ends[2, earlier]), abs(ends[3, at] - ends[3, earlier]))
            if min(in_a, in_b) < CELL / 4 or max(in_a, in_b) < 0.75 * CELL:
                break
        else:
            counted[count] = at
            total, count = total + weights[at], count + 1
    return total, count
