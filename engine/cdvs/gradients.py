"""Orientations and SIFT-style descriptors, both from a small patch resampled around each keypoint."""

import math

import numpy as np
from numpy import float32, uint32

from inlier.engine.cdvs.alp import KEYPOINT
from inlier.engine.kernel import Number, helper, kernel

CELL_WIDTH = 3.0  # in units of the keypoint's scale
_SAMPLES_PER_CELL = 4
_SIDE = 5 * _SAMPLES_PER_CELL + 2  # four cells, half a cell of falling votes all round, and a rim for gradients
_ORIENTATION_SIDE = 14
_ORIENTATION_SPACING = 0.9
_ORIENTATION_BINS = 36
_MOST_ORIENTATIONS = 3
_SHARPER_BELOW = 2.691  # the scale in an octave up to which its second image is sampled, not its third
_SMOOTHING = np.polynomial.polynomial.polypow([1 / 3] * 3, 6).astype(float32)  # six passes of a three-tap mean
_TURN = float32(2 * math.pi)


def _window(side: int, deviation: float) -> np.ndarray:
    offsets = np.arange(side) - (side - 1) / 2
    profile = np.exp(-((offsets / deviation) ** 2) / 2)
    profile[[0, -1]] = 0
    return np.outer(profile, profile).astype(float32).ravel()


_ORIENTATION_WINDOW = _window(_ORIENTATION_SIDE, 2)
_DESCRIPTOR_WINDOW = _window(_SIDE, 2 * _SAMPLES_PER_CELL)


def orient(pyramid: list[np.ndarray], points: np.ndarray) -> np.ndarray:
    """The points in their order, each once for every dominant direction of its gradients."""
    angles = np.full((len(points), _MOST_ORIENTATIONS), -1, float32)
    scratch = np.zeros((6, _ORIENTATION_SIDE**2), float32)
    for index, octave in enumerate(pyramid):
        _find_angles(octave, index, points, scratch, angles)
    owners, slots = np.nonzero(angles >= 0)
    oriented = points.take(owners)
    oriented["angle"] = angles[owners, slots]
    return oriented


def describe_points(pyramid: list[np.ndarray], points: np.ndarray) -> np.ndarray:
    """Describe each point by 4 x 4 cells of 8 directions, as bytes."""
    histograms = np.zeros((len(points), 128), float32)
    scratch = np.zeros((6, _SIDE**2), float32)
    for index, octave in enumerate(pyramid):
        _fill_histograms(octave, index, points, scratch, histograms)
    clipped = np.minimum(unit_rows(histograms), 0.2)
    return np.minimum(512 * unit_rows(clipped), 255).astype(np.uint8)


def mirror(points: np.ndarray, descriptors: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The features of the picture flipped left to right, without looking at it again."""
    flipped = np.array(points, KEYPOINT)
    flipped["x"] = width - 1 - points["x"]
    flipped["angle"] = (math.pi - points["angle"]) % _TURN
    order = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()
    return flipped, descriptors.take(order, axis=1)


def invert(points: np.ndarray, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features of the picture's negative. Each turns half round with its gradients, so its cells change places."""
    inverted = np.array(points, KEYPOINT)
    inverted["angle"] = (points["angle"] + math.pi) % _TURN
    return inverted, descriptors.take(np.arange(128).reshape(4, 4, 8)[::-1, ::-1].ravel(), axis=1)


def hellinger(descriptors: np.ndarray) -> np.ndarray:
    """Square roots of the shares of each histogram, which Euclidean distance compares better."""
    return unit_rows(np.sqrt(descriptors, dtype=float32))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[..., None]


@helper
def _direction(dx: Number, dy: Number) -> Number:
    """atan2 in turns, from 0 to 1, as a polynomial that vectorises."""
    ratio = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + float32(1e-12))
    turns = ratio * (float32(0.125) + (float32(1) - ratio) * (float32(0.03895) + float32(0.01055) * ratio))
    turns = float32(0.25) - turns if abs(dy) > abs(dx) else turns
    turns = float32(0.5) - turns if dx < 0 else turns
    return float32(1) - turns if dy < 0 else turns


@helper
def _patch_gradients(
    octave: np.ndarray, point: np.void, spacing: Number, side: Number, window: np.ndarray, scratch: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Windowed magnitudes and directions on a grid that is turned and scaled with the point."""
    step = 1 << int(point["octave"])
    sigma = point["scale"] / step
    _, height, width = octave.shape
    image = octave[1 if sigma <= _SHARPER_BELOW else 2].reshape(-1)
    cos, sin = float32(spacing * sigma * math.cos(point["angle"])), float32(spacing * sigma * math.sin(point["angle"]))
    half = (side - 1) / 2
    left, top = float32(point["x"] / step - half * (cos - sin)), float32(point["y"] / step - half * (sin + cos))
    xs, ys, patch, magnitudes, directions = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    corners = scratch[5].view(uint32)
    last_x, last_y, per_row = float32(width - 1.01), float32(height - 1.01), float32(1 / side)
    for at in range(side * side):
        place = float32(np.int32(at))
        row = np.floor((place + float32(0.5)) * per_row)
        column = place - row * float32(side)
        x = min(max(left + column * cos - row * sin, float32(0)), last_x)
        y = min(max(top + column * sin + row * cos, float32(0)), last_y)
        xs[at], ys[at] = x - np.floor(x), y - np.floor(y)
        corners[at] = np.int32(y) * np.int32(width) + np.int32(x)
    right, below = uint32(1), uint32(width)
    for at in range(side * side):
        corner = corners[at]
        upper = image[corner] + xs[at] * (image[corner + right] - image[corner])
        lower = image[corner + below] + xs[at] * (image[corner + below + right] - image[corner + below])
        patch[at] = upper + ys[at] * (lower - upper)
    west, east, south, weights = patch[side - 1 :], patch[side + 1 :], patch[2 * side :], window[side:]
    inner_magnitudes, inner_directions = magnitudes[side:], directions[side:]
    for at in range(side * (side - 2)):
        dx, dy = east[at] - west[at], south[at] - patch[at]
        inner_magnitudes[at] = weights[at] * math.sqrt(dx * dx + dy * dy)
        inner_directions[at] = _direction(dx, dy)
    return magnitudes, directions


@kernel
def _find_angles(octave: np.ndarray, index: int, points: np.ndarray, scratch: np.ndarray, angles: np.ndarray) -> None:
    side, bins = _ORIENTATION_SIDE, _ORIENTATION_BINS
    votes, smooth = np.empty(3 * bins, float32), np.empty(bins + 2, float32)
    for at in range(len(points)):
        if points[at]["octave"] != index:
            continue
        magnitudes, directions = _patch_gradients(
            octave, points[at], _ORIENTATION_SPACING, np.int64(side), _ORIENTATION_WINDOW, scratch
        )
        for slot in range(3 * bins):
            votes[slot] = 0
        for sample in range(side, side * (side - 1)):
            position = directions[sample] * float32(bins)
            whole = uint32(position)
            upper = magnitudes[sample] * (position - float32(whole))
            votes[whole] += magnitudes[sample] - upper
            votes[whole + uint32(1)] += upper
        votes[0] += votes[bins]
        votes[1] += votes[bins + 1]
        for slot in range(bins):
            votes[slot + bins] = votes[slot + 2 * bins] = votes[slot]
        highest = float32(0)
        for slot in range(bins + 2):
            total = float32(0)
            for tap in range(len(_SMOOTHING)):
                total += _SMOOTHING[tap] * votes[slot + tap + bins - 7]
            smooth[slot] = total
            highest = max(highest, total)
        found = 0
        for slot in range(bins):
            before, peak, after = smooth[slot], smooth[slot + 1], smooth[slot + 2]
            if peak > before and peak >= after and peak >= 0.8 * highest and found < _MOST_ORIENTATIONS:
                position = slot + 0.5 * (before - after) / (before - 2 * peak + after)
                angles[at, found] = (position + bins * (position < 0)) * _TURN / bins
                found += 1


@kernel
def _fill_histograms(
    octave: np.ndarray, index: int, points: np.ndarray, scratch: np.ndarray, histograms: np.ndarray
) -> None:
    # Votes are shared between directions and rows of cells first, and between columns of cells after.
    columns = np.empty(6 * _SIDE * 10, float32)
    for at in range(len(points)):
        if points[at]["octave"] != index:
            continue
        magnitudes, directions = _patch_gradients(
            octave, points[at], CELL_WIDTH / _SAMPLES_PER_CELL, np.int64(_SIDE), _DESCRIPTOR_WINDOW, scratch
        )
        for slot in range(len(columns)):
            columns[slot] = 0
        for y in range(_SIDE - 2):
            cell_row, lower_share = y // _SAMPLES_PER_CELL, float32((y % _SAMPLES_PER_CELL + 0.5) / _SAMPLES_PER_CELL)
            for x in range(_SIDE - 2):
                sample = (y + 1) * _SIDE + x + 1
                position = directions[sample] * float32(8)
                whole = uint32(position)
                second = magnitudes[sample] * (position - float32(whole))
                first = magnitudes[sample] - second
                upper = uint32((cell_row * _SIDE + x) * 10) + whole
                lower = upper + uint32(_SIDE * 10)
                columns[upper] += first - first * lower_share
                columns[upper + uint32(1)] += second - second * lower_share
                columns[lower] += first * lower_share
                columns[lower + uint32(1)] += second * lower_share
        histogram = histograms[at]
        for cell in range(16):
            start = ((cell // 4 + 1) * _SIDE + cell % 4 * _SAMPLES_PER_CELL) * 10
            for direction in range(10):
                total = float32(0)
                for x in range(2 * _SAMPLES_PER_CELL):
                    share = float32(1 - abs(x + 0.5 - _SAMPLES_PER_CELL) / _SAMPLES_PER_CELL)
                    total += share * columns[start + 10 * x + direction]
                histogram[8 * cell + direction % 8] += total
