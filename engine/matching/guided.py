"""Guided matching: once a transform is known, looking for each feature's partner only where it should lie."""

import math

import numpy as np

from inlier.engine.cdvs.features import STORED_GROUPS, Features
from inlier.engine.cdvs.ternary import GROUP
from inlier.engine.kernel import kernel, popcount
from inlier.engine.matching.transform import alike

NO_PARTNER = 1.0  # more than unrelated codes differ by, on average


def guided_distances(a: Features, b: Features, homography: np.ndarray, reach: float) -> np.ndarray:
    """Give each of `a`'s features the distance, per element, to the nearest code within `reach` of its place in `b`."""
    groups = min(a.groups, b.groups, STORED_GROUPS)
    distances = np.full(len(a), NO_PARTNER * GROUP * groups, np.float32)
    lanes = a.shortened(groups).lanes, b.shortened(groups).lanes
    columns = np.ascontiguousarray(b.frames.T)
    _nearest_in_reach(
        a.frames, columns, columns[1].argsort(), *lanes, homography, reach, a.oriented and b.oriented, distances
    )
    return distances / (GROUP * groups)


@kernel
def _nearest_in_reach(
    a: np.ndarray,
    b: np.ndarray,
    downwards: np.ndarray,
    lanes_a: np.ndarray,
    lanes_b: np.ndarray,
    h: np.ndarray,
    reach: float,
    oriented: bool,
    distances: np.ndarray,
) -> None:
    """`a` has a row for each frame, and `b` a column. `downwards` orders those from the top."""
    local, down = np.empty((3, 1), np.float32), b[1][downwards]
    for i in range(len(a)):
        x, y = a[i, 0], a[i, 1]
        depth = h[2, 0] * x + h[2, 1] * y + h[2, 2]
        u, v = (h[0, 0] * x + h[0, 1] * y + h[0, 2]) / depth, (h[1, 0] * x + h[1, 1] * y + h[1, 2]) / depth
        along = (h[0, 0] - u * h[2, 0] + h[1, 1] - v * h[2, 1]) / (2 * depth)
        aside = (h[1, 0] - v * h[2, 0] - h[0, 1] + u * h[2, 1]) / (2 * depth)
        zoom = math.hypot(along, aside)
        radius = reach * math.sqrt(zoom)
        first, end = np.searchsorted(down, v - radius), np.searchsorted(down, v + radius, "right")
        for at in range(first, end if depth > 0 else first):
            j = downwards[at]
            if (b[0, j] - u) ** 2 + (b[1, j] - v) ** 2 > radius * radius:
                continue
            if oriented:
                turn = b[3, j] - a[i, 3]
                local[0, 0], local[1, 0], local[2, 0] = b[2, j] / a[i, 2], math.cos(turn), math.sin(turn)
                if not alike(zoom, along / zoom, aside / zoom, local, 0):
                    continue
            distance = 0
            for lane in range(len(lanes_a)):
                distance += popcount(lanes_a[lane, i] ^ lanes_b[lane, j])
            distances[i] = min(distances[i], distance)
