"""The ALP detector: extrema of a cubic in scale that approximates the Laplacian of Gaussian at each pixel."""

import math

import numpy as np
from numpy import float32

from inlier.engine.cdvs.pyramid import SIGMAS
from inlier.engine.kernel import Number, helper, kernel

# Position and scale are in canvas pixels. `curvature` is the second derivative in scale; `edge` is the Hessian ratio.
KEYPOINT = np.dtype([(name, float32) for name in ("x", "y", "scale", "angle", "peak", "curvature", "edge", "octave")])

_LOWEST_SIGMA, _HIGHEST_SIGMA = float32(1.7), float32(4.0)
_LEAST_PEAK = _LEAST_CURVATURE = float32(0.4)
_MOST_EDGE = 12
_BORDER = 4
_SAME_POINT = 2.4
_NORMALISERS = tuple(float32(sigma**2) for sigma in SIGMAS)


def fit_polynomial() -> np.ndarray:
    """The matrix from an octave's four responses to the cubic's coefficients, highest power first."""
    frequencies = np.linspace(0, math.pi, 400)[:, None]

    def spectra(sigmas: np.ndarray) -> np.ndarray:
        squares = (sigmas * frequencies) ** 2
        return squares * np.exp(-squares / 2) * np.sqrt(frequencies)  # the root weighs each ring of the 2-D spectrum

    between = np.linspace(SIGMAS[0], SIGMAS[-1], 60)
    mixes = np.linalg.lstsq(spectra(np.array(SIGMAS)), spectra(between))[0]
    return np.polyfit(between, mixes.T, 3).astype(float32)


_POLYNOMIAL = tuple(map(tuple, fit_polynomial()))


def detect(pyramid: list[np.ndarray]) -> np.ndarray:
    """Every keypoint, not yet oriented."""
    found = []
    for index, octave in enumerate(pyramid):
        points = np.empty(octave[0].size // 8 + 1, KEYPOINT)
        rows = np.zeros((6, 3, octave.shape[2]), float32)
        flags = np.zeros(-(-octave.shape[2] // 8) * 8, np.uint8)
        count = _scan_octave(octave, index, rows, flags, flags.view(np.uint64), points)
        found.append(points[:count])
        if index:
            _silence_duplicates(found[-2], found[-1], _SAME_POINT * 2.0 ** (index - 1))
    points = np.concatenate([part.view(float32) for part in found]).view(KEYPOINT)
    return points.take(np.flatnonzero(points["edge"]))


@helper
def _cubic(l0: Number, l1: Number, l2: Number, l3: Number) -> tuple[Number, Number, Number, Number]:
    a, b, c, d = _POLYNOMIAL
    return (
        a[0] * l0 + a[1] * l1 + a[2] * l2 + a[3] * l3,
        b[0] * l0 + b[1] * l1 + b[2] * l2 + b[3] * l3,
        c[0] * l0 + c[1] * l1 + c[2] * l2 + c[3] * l3,
        d[0] * l0 + d[1] * l1 + d[2] * l2 + d[3] * l3,
    )


@helper
def _extremum(l0: Number, l1: Number, l2: Number, l3: Number, sign: Number) -> tuple[Number, Number, Number]:
    """Scale, signed-up value and curvature of the cubic's maximum (sign 1) or minimum (sign -1)."""
    a, b, c, d = _cubic(l0, l1, l2, l3)
    root = math.sqrt(max(b * b - float32(3) * a * c, float32(0)))
    divisor = sign * root - b
    sigma = c / (divisor if abs(divisor) > float32(1e-9) else float32(1e-9))
    return sigma, sign * (((a * sigma + b) * sigma + c) * sigma + d), float32(2) * root


@helper
def _strongest(l0: Number, l1: Number, l2: Number, l3: Number, sign: Number) -> Number:
    """The best response over the octave: positive at a scale that may be a keypoint's, negative otherwise."""
    sigma, value, curvature = _extremum(l0, l1, l2, l3, sign)
    ends: Number = max(max(sign * l0, sign * l3), float32(0))
    inside = (sigma >= float32(SIGMAS[0])) & (sigma <= float32(SIGMAS[3])) & (value > ends)
    eligible = (sigma >= _LOWEST_SIGMA) & (sigma <= _HIGHEST_SIGMA) & (curvature > _LEAST_CURVATURE)
    return (value if eligible else -value) if inside else -ends


@kernel
def _scan_octave(
    octave: np.ndarray, index: int, rows: np.ndarray, flags: np.ndarray, flag_words: np.ndarray, points: np.ndarray
) -> int:
    """Add an octave's extrema to `points`, and return their number.

    `rows` keeps the last three rows of the four responses, and of the maps of maxima and minima.
    """
    _, height, width = octave.shape
    count = 0
    for y in range(_BORDER - 1, height - _BORDER + 1):
        now, middle, before = y % 3, (y + 2) % 3, (y + 1) % 3
        for level in range(4):
            up, row, down, out = octave[level, y - 1], octave[level, y], octave[level, y + 1], rows[level, now]
            normaliser = _NORMALISERS[level]
            for x in range(width - 2):
                out[x + 1] = normaliser * (up[x + 1] + down[x + 1] + row[x] + row[x + 2] - float32(4) * row[x + 1])
        l0, l1, l2, l3 = rows[0, now], rows[1, now], rows[2, now], rows[3, now]
        maxima, minima = rows[4, now], rows[5, now]
        for x in range(width):
            r0, r1, r2, r3 = l0[x], l1[x], l2[x], l3[x]
            maxima[x] = _strongest(r0, r1, r2, r3, float32(1))
            minima[x] = _strongest(r0, r1, r2, r3, float32(-1))
        if y <= _BORDER:
            continue
        for side in range(2):
            up, row, down = rows[4 + side, before], rows[4 + side, middle], rows[4 + side, now]
            for x in range(width - 2):
                above = max(max(abs(up[x]), abs(up[x + 1])), max(abs(up[x + 2]), abs(row[x])))
                below = max(max(abs(down[x]), abs(down[x + 1])), max(abs(down[x + 2]), abs(row[x + 2])))
                flags[x + 1] = row[x + 1] > max(max(above, below), _LEAST_PEAK)
            for word in range(len(flag_words)):
                if flag_words[word]:
                    for x in range(max(8 * word, _BORDER), min(8 * word + 8, width - _BORDER)):
                        if flags[x] and count < len(points):
                            count += _refine(rows, x, y - 1, float32(1 - 2 * side), index, points[count])
    return count


@helper
def _response(rows: np.ndarray, x: int, y: int, sigma: Number) -> Number:
    a, b, c, d = _cubic(rows[0, y % 3, x], rows[1, y % 3, x], rows[2, y % 3, x], rows[3, y % 3, x])
    return ((a * sigma + b) * sigma + c) * sigma + d


@helper
def _refine(rows: np.ndarray, x: int, y: int, sign: Number, octave: int, point: np.void) -> int:
    """Fill in the point and return 1, unless it lies on an edge or its peak is elsewhere."""
    sigma, _, curvature = _extremum(rows[0, y % 3, x], rows[1, y % 3, x], rows[2, y % 3, x], rows[3, y % 3, x], sign)
    centre = _response(rows, x, y, sigma)
    left, right = _response(rows, x - 1, y, sigma), _response(rows, x + 1, y, sigma)
    up, down = _response(rows, x, y - 1, sigma), _response(rows, x, y + 1, sigma)
    falling = _response(rows, x + 1, y + 1, sigma) + _response(rows, x - 1, y - 1, sigma)
    rising = _response(rows, x + 1, y - 1, sigma) + _response(rows, x - 1, y + 1, sigma)
    xx, yy, xy = left + right - 2 * centre, up + down - 2 * centre, (falling - rising) / 4
    determinant = xx * yy - xy * xy
    if (xx + yy) ** 2 >= _MOST_EDGE * determinant:
        return 0
    slope_x, slope_y = (right - left) / 2, (down - up) / 2
    shift_x, shift_y = (xy * slope_y - yy * slope_x) / determinant, (xy * slope_x - xx * slope_y) / determinant
    if max(abs(shift_x), abs(shift_y)) > 1:
        return 0
    step = 1 << octave
    point["x"], point["y"], point["scale"] = (x + shift_x) * step, (y + shift_y) * step, sigma * step
    point["peak"], point["angle"] = centre + (slope_x * shift_x + slope_y * shift_y) / 2, 0
    point["curvature"], point["edge"], point["octave"] = curvature, (xx + yy) ** 2 / determinant, octave
    return 1


@kernel
def _silence_duplicates(fine: np.ndarray, coarse: np.ndarray, reach: float) -> None:
    """Zero the `edge` of the weaker of two points that adjacent octaves both found. Both come in row order."""
    first = 0
    for point in coarse:
        while first < len(fine) and fine[first]["y"] < point["y"] - 3 * reach:
            first += 1
        for at in range(first, len(fine)):
            other = fine[at]
            if other["y"] > point["y"] + 2 * reach:
                break
            gap = abs(other["x"] - point["x"]) + abs(other["y"] - point["y"]) + abs(other["scale"] - point["scale"])
            if gap < reach and other["peak"] * point["peak"] > 0:
                weaker = other if abs(other["peak"]) < abs(point["peak"]) else point
                weaker["edge"] = 0
