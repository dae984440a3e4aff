"""A rough measure of a pair's geometry, at a fifth of the cost, for choosing which of many pairs to verify."""

import math
from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs.features import Features
from inlier.engine.kernel import Number, kernel, popcount
from inlier.engine.matching.correspondences import FAR, INDEX_BITS, MOST_RATIO
from inlier.engine.matching.transform import local_similarities, proposals, spread_weight


class BinnedFeatures(NamedTuple):
    """A query's features, each in several bins. Another picture's feature is compared only with those in its bin."""

    starts: np.ndarray  # per bin
    lanes: np.ndarray  # lane x entry
    frames: np.ndarray  # per entry

    @classmethod
    def of(cls, features: Features, bins: np.ndarray) -> BinnedFeatures:
        """Sort features into `bins`, which is feature x choice, in bytes. Those beyond its length are left out."""
        owners = np.argsort(bins, axis=None, kind="stable") // bins.shape[1]
        starts = np.concatenate([[0], np.cumsum(np.bincount(bins.ravel(), minlength=256))])
        return cls(starts, features.lanes.take(owners, axis=1), features.frames.take(owners, axis=0))


def rough_weight(a: BinnedFeatures, b: Features, bins: np.ndarray) -> float:
    """Like a Geometry's `loose_weight`, from a ratio test in one direction. Both have the library's three lanes."""
    in_a, in_b, weights = _match_one_way(*a, b.lanes, b.frames, bins)
    if not len(weights):
        return 0
    ends = np.concatenate([in_a[:2], in_b[:2]])
    agree, support = proposals(ends, local_similarities(in_a.T, in_b.T), weights)
    return spread_weight(ends, weights, agree[support.argmax()])[0]


@kernel
def _match_one_way(
    starts: np.ndarray, a: np.ndarray, frames_a: np.ndarray, b: np.ndarray, frames_b: np.ndarray, bins: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The frames of each match in `a` and in `b`, as columns, and its weight."""
    in_a, in_b = np.empty((4, len(bins)), np.float32), np.empty((4, len(bins)), np.float32)
    weights, count = np.empty(len(bins), np.float32), 0
    a0, a1, a2 = a[0], a[1], a[2]
    for j in range(len(bins)):
        b0, b1, b2, first, second = b[0, j], b[1, j], b[2, j], FAR, FAR
        for i in range(np.uint64(starts[bins[j]]), np.uint64(starts[bins[j] + 1])):
            distance = popcount(a0[i] ^ b0) + popcount(a1[i] ^ b1) + popcount(a2[i] ^ b2)
            key: Number = distance << INDEX_BITS | np.int64(i)
            first, second = min(first, key), min(second, max(first, key))
        ratio = math.sqrt(((first >> INDEX_BITS) + 1e-6) / ((second >> INDEX_BITS) + 1e-6))
        if ratio < MOST_RATIO and second < FAR:
            for part in range(4):
                in_a[part, count] = frames_a[first & ((1 << INDEX_BITS) - 1), part]
                in_b[part, count] = frames_b[j, part]
            weights[count], count = math.cos(math.pi / 2 * ratio), count + 1
    return in_a[:, :count], in_b[:, :count], weights[:count]
