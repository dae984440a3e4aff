"""Comparing two aligned pictures tile by tile, where each tile may lie a little way off."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.kernel import helper, kernel
from inlier.engine.matching.outline import project, zoom_at
from inlier.engine.matching.view import Grey

STEP = 8  # pixels between tiles, each of which is two steps wide
_TILE = 2 * STEP
AGREES = 0.85  # a correlation that unrelated tiles seldom reach
CORNER = 0.06  # the sharpness of a peak from which its shift is reliable
_IN_PLACE = 0.15  # pixels; the tiles' shifts are no more exact than this
_FEWEST_FOR_A_HOMOGRAPHY = 20  # tiles; they overlap, so fewer may all show one corner
_LEAST_REACH, _SIDE_PER_REACH = 3, 150  # pixels that a tile is searched for in each direction; more on a large grid
_NOISE = 0.05  # power that is added to each tile's, so that flat ones don't correlate


class Tiles(NamedTuple):
    """Each array is row x column."""

    power: np.ndarray  # of the detail; first an axis for the two pictures
    in_place: np.ndarray  # the correlation
    best: np.ndarray  # the correlation where the tile fits best
    shift: np.ndarray  # to there; first an axis for x and y
    sharpness: np.ndarray  # of that peak in its blunter direction: near 0 along an edge, whose shift means little


class Alignment(NamedTuple):
    """The shared area of two pictures, on one grid at the coarser one's resolution."""

    greys: tuple[np.ndarray, np.ndarray]
    details: tuple[np.ndarray, np.ndarray]  # band-passed, so that exposure and grading don't count
    from_canvas: np.ndarray  # the homography from the first picture's canvas to the grid
    within: np.ndarray  # per tile: it lies in both
    tiles: Tiles

    @property
    def to_tiles(self) -> np.ndarray:
        """The homography from the first picture's canvas to columns and rows of tiles."""
        centre = (_TILE - 1) / 2
        return np.array([[1, 0, -centre], [0, 1, -centre], [0, 0, STEP]]) @ self.from_canvas / STEP

    def correction(self) -> np.ndarray | None:
        """Give the homography on the first canvas that puts the tiles in place, if they need one and agree on it."""
        reliable = self.within & (self.tiles.best > AGREES) & (self.tiles.sharpness > CORNER)
        here = np.argwhere(reliable)[:, ::-1].astype(float)
        shifts = self.tiles.shift[:, reliable].T
        if len(here) < _FEWEST_FOR_A_HOMOGRAPHY or (np.hypot(*shifts.T) < _IN_PLACE).mean() > 0.9:
            return None
        between, _ = cv2.findHomography(here, here + shifts / STEP, cv2.RANSAC, 1 / STEP)
        return None if between is None else np.linalg.inv(self.to_tiles) @ between @ self.to_tiles

    def fidelity(self, outline: np.ndarray) -> float:
        """Correlate all the detail within a polygon on the first picture's canvas."""
        inside = _mask(project(self.from_canvas, outline), self.details[0].shape)
        first, second = (detail * inside for detail in self.details)
        return max(
            float(np.vdot(first, second) / (math.sqrt(np.vdot(first, first) * np.vdot(second, second)) + 1e-9)), 0
        )


def align(a: Grey, b: Grey, homography: np.ndarray, outline: np.ndarray) -> Alignment:
    """Warp one picture onto another. The homography leads from `a`'s canvas to `b`'s, and the outline lies on `a`'s."""
    between = b.from_canvas @ homography @ np.linalg.inv(a.from_canvas)
    zoom = zoom_at(between, project(a.from_canvas, outline).mean(axis=0))
    small_a, small_b = _shrunk(a, zoom), _shrunk(b, 1 / zoom)
    corners = project(small_b.from_canvas @ homography, outline)
    # Only whole pixels count, or a letter that a crop cuts through would look changed.
    left, top = np.ceil(corners.min(axis=0) + 0.5).clip(0, np.array(small_b.pixels.shape[::-1]) - 1).astype(int)
    right, bottom = np.floor(corners.max(axis=0) + 0.5).astype(int)
    second = small_b.pixels[top : max(bottom, top + 1), left : max(right, left + 1)]
    from_canvas = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ small_b.from_canvas @ homography
    warp = from_canvas @ np.linalg.inv(small_a.from_canvas)
    first = cv2.warpPerspective(small_a.pixels, warp, second.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    details = _band_passed(first), _band_passed(second)
    within = tile_means(_mask(corners - (left, top), second.shape)) > 0.95
    return Alignment((first, second), details, from_canvas, within, compare_tiles(*details))


def compare_tiles(a: np.ndarray, b: np.ndarray) -> Tiles:
    reach = max(_LEAST_REACH, round(math.sqrt(a.size) / _SIDE_PER_REACH))
    padded = cv2.copyMakeBorder(b, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    power_a, power_b = tile_means(a * a), cv2.boxFilter(padded * padded, -1, (_TILE, _TILE), anchor=(0, 0))
    rows, columns = power_a.shape
    found = np.empty((5, rows, columns), np.float32)
    _search_tiles(a, padded, power_a, power_b, found)
    power = np.array([power_a, power_b[reach::STEP, reach::STEP][:rows, :columns]])
    return Tiles(power, found[0], found[1], found[2:4], found[4])


def tile_means(values: np.ndarray) -> np.ndarray:
    rows, columns = (side // STEP for side in values.shape)
    if min(rows, columns) < 2:
        return np.zeros((0, 0), np.float32)
    blocks = cv2.resize(values[: rows * STEP, : columns * STEP], (columns, rows), interpolation=cv2.INTER_AREA)
    return cv2.blur(blocks, (2, 2), anchor=(0, 0))[:-1, :-1].copy()


@kernel
def _search_tiles(a: np.ndarray, b: np.ndarray, power_a: np.ndarray, power_b: np.ndarray, found: np.ndarray) -> None:
    """Correlate each tile of `a` with `b` at every shift. `b` is padded, and `power_b` is by a tile's corner."""
    rows, columns = power_a.shape
    span = len(b) - len(a) + 1
    blocks = np.empty((2, span, span, columns + 1), np.float32)  # of the two rows of blocks that a row of tiles covers
    sums, surface = np.empty((columns + 1) * STEP, np.float32), np.empty((span, span), np.float32)
    for row in range(rows + 1 if rows else 0):
        for down in range(span):
            for across in range(span):
                _sum_products(a, b, row * STEP, down, across, sums, blocks[row % 2, down, across])
        for column in range(columns if row else 0):
            for down in range(span):
                for across in range(span):
                    product = blocks[0, down, across, column] + blocks[0, down, across, column + 1]
                    product += blocks[1, down, across, column] + blocks[1, down, across, column + 1]
                    there = power_b[(row - 1) * STEP + down, column * STEP + across]
                    powers = (power_a[row - 1, column] + np.float32(_NOISE)) * (there + np.float32(_NOISE))
                    surface[down, across] = product / (np.float32(_TILE * _TILE) * np.sqrt(powers))
            _describe_peak(surface, found[:, row - 1, column])


@helper
def _sum_products(
    a: np.ndarray, b: np.ndarray, top: int, down: int, across: int, sums: np.ndarray, blocks: np.ndarray
) -> None:
    for x in range(len(sums)):
        sums[x] = 0
    for y in range(top, top + STEP):
        of_a, of_b = a[y], b[y + down, across:]
        for x in range(len(sums)):
            sums[x] += of_a[x] * of_b[x]
    for block in range(len(blocks)):
        total = np.float32(0)
        for x in range(STEP):
            total += sums[np.uint64(block * STEP + x)]
        blocks[block] = total


@helper
def _describe_peak(surface: np.ndarray, found: np.ndarray) -> None:
    """Fit a quadratic around the highest correlation, to find its place and height between the pixels."""
    reach = len(surface) // 2
    x = y = reach
    for down in range(len(surface)):
        for across in range(len(surface)):
            if surface[down, across] > surface[y, x]:
                x, y = across, down
    peak = surface[y, x]
    found[0], found[1], found[2], found[3], found[4] = surface[reach, reach], peak, x - reach, y - reach, 0
    if min(x, y) == 0 or max(x, y) == 2 * reach:
        return
    dx, dy = (surface[y, x + 1] - surface[y, x - 1]) / 2, (surface[y + 1, x] - surface[y - 1, x]) / 2
    xx, yy = 2 * peak - surface[y, x + 1] - surface[y, x - 1], 2 * peak - surface[y + 1, x] - surface[y - 1, x]
    xy = (surface[y + 1, x - 1] + surface[y - 1, x + 1] - surface[y + 1, x + 1] - surface[y - 1, x - 1]) / 4
    found[4] = max((xx + yy) / 2 - math.hypot((xx - yy) / 2, xy), 0)
    xx, yy = xx + 0.004, yy + 0.004  # so that a ridge, which has no one summit, still has a height
    determinant = xx * yy - xy * xy
    if determinant > 0:
        step_x, step_y = (yy * dx - xy * dy) / determinant, (xx * dy - xy * dx) / determinant
        if max(abs(step_x), abs(step_y)) < 1:
            found[1] = min(peak + (dx * step_x + dy * step_y) / 2, 1)
            found[2], found[3] = x - reach + step_x, y - reach + step_y


def _mask(polygon: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.fillConvexPoly(np.zeros(shape, np.float32), np.rint(polygon).astype(np.int32), [1])


def _shrunk(grey: Grey, scale: float) -> Grey:
    if scale > 0.9:
        return grey
    width, height = (max(1, round(side * scale)) for side in grey.pixels.shape[::-1])
    way = cv2.INTER_AREA if scale < 0.25 else cv2.INTER_LINEAR  # area averaging is only fast for whole factors
    doubled = cv2.resize(grey.pixels, (2 * width, 2 * height), interpolation=way)
    return Grey(cv2.resize(doubled, (width, height), interpolation=cv2.INTER_AREA), grey.canvas)


def _band_passed(grey: np.ndarray) -> np.ndarray:
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (7, 7), 1)
    return smooth - cv2.blur(smooth, (7, 7))
