"""Comparing two aligned pictures, tile by tile."""

from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.matching.outline import project, zoom_at

_SMALLEST_TILE = 8
_LEAST_DETAIL = 1.5  # grey levels of band-passed contrast; below this a tile is noise
_SKETCH = 32
_BLANK = 2.0  # grey levels


class Alignment(NamedTuple):
    """The shared area of two pictures, on one grid at the coarser one's resolution."""

    details: tuple[np.ndarray, np.ndarray]  # band-passed, so that exposure and grading don't count
    inside: np.ndarray  # per pixel: it lies in both
    from_first: np.ndarray  # homography from the first picture to the grid
    tile: int
    detailed: np.ndarray  # per tile: it lies in both, and either shows something
    in_both: np.ndarray  # per tile: both show something
    correlation: np.ndarray  # per tile


def align(
    a: np.ndarray, b: np.ndarray, homography: np.ndarray, outline: np.ndarray, tiles_across: int = 16
) -> Alignment:
    """Warp one grey picture onto another. The homography leads from `a` to `b`, and the outline lies in `a`."""
    zoom = zoom_at(homography, outline.mean(axis=0))
    small_a, shrink_a = _shrunk(a, zoom)
    small_b, shrink_b = _shrunk(b, 1 / zoom)
    corners = project(shrink_b @ homography, outline)
    left, top = np.floor(corners.min(axis=0) + 0.5).clip(0, np.array(small_b.shape[::-1]) - 1).astype(int)
    right, bottom = np.ceil(corners.max(axis=0) + 0.5).astype(int)
    second = small_b[top : max(bottom, top + 1), left : max(right, left + 1)]
    from_first = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ shrink_b @ homography
    warp, size = from_first @ np.linalg.inv(shrink_a), second.shape[::-1]
    first = cv2.warpPerspective(small_a, warp, size, borderMode=cv2.BORDER_REPLICATE)
    inside = np.zeros(second.shape, np.uint8)
    cv2.fillConvexPoly(inside, np.rint(corners - (left, top)).astype(np.int32), 1)

    tile = max(_SMALLEST_TILE, round((second.size**0.5) / tiles_across))
    details = _band_passed(first), _band_passed(second)
    power_a, power_b = (tile_means(detail * detail, tile) for detail in details)
    within = tile_means(inside.astype(np.float32), tile) > 0.95
    correlation = tile_means(details[0] * details[1], tile) / np.sqrt((power_a + 0.05) * (power_b + 0.05))
    detailed = within & (np.maximum(power_a, power_b) > _LEAST_DETAIL**2)
    in_both = within & (np.minimum(power_a, power_b) > _LEAST_DETAIL**2)
    return Alignment(details, inside > 0, from_first, tile, detailed, in_both, correlation)


def _shrunk(grey: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    if scale > 0.9:
        return grey, np.eye(3)
    width, height = (max(1, round(side * scale)) for side in grey.shape[::-1])
    doubled = cv2.resize(
        grey, (2 * width, 2 * height), interpolation=cv2.INTER_AREA if scale < 0.25 else cv2.INTER_LINEAR
    )
    small = cv2.resize(doubled, (width, height), interpolation=cv2.INTER_AREA)
    return small, rescaling(grey.shape[::-1], (width, height))


def _band_passed(grey: np.ndarray) -> np.ndarray:
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (7, 7), 1)
    return smooth - cv2.blur(smooth, (7, 7))


def tile_means(values: np.ndarray, tile: int) -> np.ndarray:
    rows, columns = (max(1, side // tile) for side in values.shape)
    return cv2.resize(values[: rows * tile, : columns * tile], (columns, rows), interpolation=cv2.INTER_AREA)


def tiles_near(alignment: Alignment, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tiles under any of the first picture's points, and those under or beside one."""
    marked = np.zeros(alignment.detailed.shape, np.uint8)
    columns, rows = (project(alignment.from_first, points) // alignment.tile).astype(int).T
    marked[rows.clip(0, len(marked) - 1), columns.clip(0, len(marked.T) - 1)] = 1
    return marked > 0, cv2.dilate(marked, np.ones((3, 3), np.uint8)) > 0


def moved_tiles(alignment: Alignment, suspects: np.ndarray, slack: int) -> int:
    """How many of the suspect tiles are found again a little way off, as when something moves between two shots."""
    (first, second), tile = alignment.details, alignment.tile
    padded = cv2.copyMakeBorder(second, tile, tile, tile, tile, cv2.BORDER_CONSTANT)
    count, in_place = 0, slice(tile - slack, tile + slack + 1)
    for row, column in np.argwhere(suspects) * tile:
        patch = first[row : row + tile, column : column + tile]
        likeness = cv2.matchTemplate(
            padded[row : row + 3 * tile, column : column + 3 * tile], patch, cv2.TM_CCORR_NORMED
        )
        best = likeness.max()
        # A plain edge is found all along itself, wherever it came from.
        distinct = (likeness > best - 0.03).sum() <= tile // 2
        count += best > 0.95 and distinct and 1 - likeness[in_place, in_place].max() > 4 * (1 - best)
    return count


def sketch(pixels: np.ndarray) -> np.ndarray:
    return cv2.resize(pixels, (_SKETCH, _SKETCH), interpolation=cv2.INTER_AREA).astype(np.float32)


def is_blank(pixels: np.ndarray) -> bool:
    return bool(sketch(pixels).std(axis=(0, 1)).max() < _BLANK)


def whole_frame_copy(a: np.ndarray, b: np.ndarray) -> np.ndarray | None:
    """The homography from `a` to `b`, if one is the other resized, turned by right angles or mirrored."""
    of_a, of_b = sketch(a), sketch(b)
    contrast = of_a.std(axis=(0, 1)).max()
    allowed = 0.6 + min(0.03 * contrast, 1.2)
    if contrast < _BLANK or np.abs((of_a - of_b).mean(axis=(0, 1))).max() > 2 * allowed:
        return None
    size_a, size_b = a.shape[1::-1], b.shape[1::-1]
    for mirrored, turns in np.ndindex(2, 4):
        width, height = size_a[:: -1 if turns % 2 else 1]
        if abs(width / height * size_b[1] / size_b[0] - 1) > 0.01 + 1 / min(*size_a, *size_b):
            continue
        difference = np.rot90(of_a[:, :: -1 if mirrored else 1], turns) - of_b
        if difference.mean(axis=2).std() < allowed and difference.std() < 2 * allowed:
            corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
            source = (corners[[1, 0, 3, 2]] if mirrored else corners) * size_a - 0.5
            target = np.roll(corners, turns, axis=0) * size_b - 0.5
            return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))
    return None
