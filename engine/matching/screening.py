"""A rough measure of a pair's geometry, at a quarter of the cost, for choosing which of many pairs to verify."""

import math

import numpy as np

from inlier.engine.cdvs.features import Features
from inlier.engine.kernel import kernel, popcount
from inlier.engine.matching.correspondences import FAR, INDEX_BITS, MOST_RATIO
from inlier.engine.matching.transform import local_similarities, proposals, spread_weight

_SHARE = 0.7  # of the query's features; the least relevant add nothing here


def rough_weight(a: Features, b: Features) -> float:
    """Like a Geometry's `loose_weight`, from a ratio test in one direction. Both have the library's three lanes."""
    in_a, in_b, weights = _match_one_way(a.lanes, b.lanes, a.frames, b.frames)
    if not len(weights):
        return 0
    ends = np.concatenate([in_a[:2], in_b[:2]])
    agree, support = proposals(ends, local_similarities(in_a.T, in_b.T), weights)
    return spread_weight(ends, weights, agree[support.argmax()])[0]


@kernel
def _match_one_way(a: np.ndarray, b: np.ndarray, frames_a: np.ndarray, frames_b: np.ndarray) -> tuple[np.ndarray, ...]:
    """The frames of each match in `a` and in `b`, as columns, and its weight."""
    b0, b1, b2, count = b[0], b[1], b[2], 0
    first, second = np.empty(len(b0), np.int64), np.empty(len(b0), np.int64)
    for j in range(len(b0)):
        first[j] = second[j] = FAR
    for i in range(0, int(_SHARE * a.shape[1]) - 1, 2):  # two at a time halves the traffic to memory
        x0, x1, x2, y0, y1, y2 = a[0, i], a[1, i], a[2, i], a[0, i + 1], a[1, i + 1], a[2, i + 1]
        for j in range(len(b0)):
            x = (popcount(b0[j] ^ x0) + popcount(b1[j] ^ x1) + popcount(b2[j] ^ x2)) << INDEX_BITS | i
            y = (popcount(b0[j] ^ y0) + popcount(b1[j] ^ y1) + popcount(b2[j] ^ y2)) << INDEX_BITS | i + 1
            second[j] = min(second[j], max(x, y), max(first[j], min(x, y)))
            first[j] = min(first[j], x, y)
    in_a, in_b = np.empty((4, len(b0)), np.float32), np.empty((4, len(b0)), np.float32)
    weights = np.empty(len(b0), np.float32)
    for j in range(len(b0)):
        ratio = math.sqrt(((first[j] >> INDEX_BITS) + 1e-6) / ((second[j] >> INDEX_BITS) + 1e-6))
        if ratio < MOST_RATIO:
            for part in range(4):
                in_a[part, count] = frames_a[first[j] & ((1 << INDEX_BITS) - 1), part]
                in_b[part, count] = frames_b[j, part]
            weights[count], count = math.cos(math.pi / 2 * ratio), count + 1
    return in_a[:, :count], in_b[:, :count], weights[:count]
