"""Whether a picture, or a box on it, has enough to search with; and where a better box lies."""

import cv2
import numpy as np

from inlier.engine.analysis import STORED_FEATURES
from inlier.engine.results import Advice, Description, Region

_FEWEST_IN_PICTURE = 100  # details; with fewer, a crop seldom finds even its own photo
_FEWEST_IN_BOX = 10  # of those that a library would keep of the picture
_CLEARLY_BETTER = 2  # times as many details
_USUAL_BOX, _SMALLEST_BOX = 1 / 3, 1 / 5  # of the picture's sides
_CELLS = 64  # along each side


def advice_on(description: Description, region: Region | None) -> Advice:
    """`description` is of the whole picture."""
    kept, size = description.positions[:STORED_FEATURES], np.array([description.width, description.height])
    if region is None:
        count, sides = len(description.positions), np.minimum(_USUAL_BOX * size.prod() ** 0.5, size)
        return Advice(count, count < _FEWEST_IN_PICTURE, _fullest_box(kept, size, sides, _FEWEST_IN_BOX))
    count = _count_in(region, kept)
    sides = np.clip([region.width, region.height], _SMALLEST_BOX * size, size)
    return Advice(count, count < _FEWEST_IN_BOX, _fullest_box(kept, size, sides, _CLEARLY_BETTER * count))


def _fullest_box(positions: np.ndarray, size: np.ndarray, sides: np.ndarray, least: int) -> Region | None:
    """Place a box where it holds the most details, if those are enough."""
    grid, _, _ = np.histogram2d(positions[:, 1], positions[:, 0], _CELLS, [(0, size[1]), (0, size[0])])
    across, down = np.rint(sides / size * _CELLS).astype(int).clip(1).tolist()
    counts = cv2.matchTemplate(grid.astype(np.float32), np.ones((down, across), np.float32), cv2.TM_CCORR)
    corner = np.array(cv2.minMaxLoc(counts)[3]) * size / _CELLS
    box = Region(*corner.astype(int).tolist(), *np.minimum(sides, size - corner).astype(int).tolist())
    return box if _count_in(box, positions) >= max(least, _FEWEST_IN_BOX) else None


def _count_in(box: Region, positions: np.ndarray) -> int:
    offsets = positions - (box.x, box.y)
    return int(((offsets >= 0) & (offsets < (box.width, box.height))).all(axis=1).sum())
