"""The two-way ratio test on ternary codes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import int32

from inlier.engine.cdvs.features import STORED_GROUPS, Features
from inlier.engine.kernel import kernel, popcount
from inlier.engine.tables import Tables

Weigh = Callable[[np.ndarray], np.ndarray]

MOST_RATIO = 0.93  # looser than CDVS's 0.9, since scale and angle weed out more
INDEX_BITS = 20  # distance and index share one integer, so that a minimum finds both
FAR = 0x7FFFFFFF


class Correspondences(NamedTuple):
    a: np.ndarray  # indices of features
    b: np.ndarray
    ratios: np.ndarray  # of the nearest distance to the second nearest, as square roots
    weights: np.ndarray  # heaviest first


def cosine_weight(ratios: np.ndarray) -> np.ndarray:
    """Approximate the chance that a match with this ratio is right ([CDVS] "Weighted matching training")."""
    return np.cos(np.pi / 2 * ratios)


@dataclass(frozen=True, eq=False)
class MatchWeights(Tables):
    """The probability that a match is right, given its ratio, as measured."""

    ratios: np.ndarray
    probabilities: np.ndarray

    def __call__(self, ratios: np.ndarray) -> np.ndarray:
        return (np.interp(ratios, self.ratios, self.probabilities) * (ratios < 1)).astype(np.float32)


def correspond(a: Features, b: Features, weigh: Weigh = cosine_weight) -> Correspondences:
    groups = min(a.groups, b.groups)
    of_a, of_b = np.full((2, len(a)), FAR, int32), np.full((2, len(b)), FAR, int32)
    pairs, ratios = np.empty((2, len(a) + len(b)), np.int64), np.empty((2, len(a) + len(b)), np.float32)
    count = 0
    if min(len(a), len(b)) >= 2:
        _two_nearest(a.shortened(groups).lanes, b.shortened(groups).lanes, groups > STORED_GROUPS, of_a, of_b)
        count = _pass_ratio_test(of_a, of_b, MOST_RATIO, pairs, ratios)
    # A pair that only one side chose has a ratio of 1, and so no weight, from the other.
    weights = weigh(ratios[:, :count]).mean(axis=0)
    order = np.argsort(-weights)
    return Correspondences(pairs[0, order], pairs[1, order], ratios[:, order].min(axis=0), weights[order])


@kernel
def _two_nearest(a: np.ndarray, b: np.ndarray, four_lanes: bool, of_a: np.ndarray, of_b: np.ndarray) -> None:
    distances = np.empty(a.shape[1], int32)
    a0, a1, a2, a3, first, second = a[0], a[1], a[2], a[3], of_a[0], of_a[1]
    for j in range(b.shape[1]):
        b0, b1, b2, b3 = b[0, j], b[1, j], b[2, j], b[3, j]
        for i in range(len(distances)):
            distances[i] = popcount(a0[i] ^ b0) + popcount(a1[i] ^ b1) + popcount(a2[i] ^ b2)
        for i in range(len(distances) * four_lanes):
            distances[i] += popcount(a3[i] ^ b3)
        best = runner_up = int32(FAR)
        for i in range(len(distances)):
            shifted = distances[i] << INDEX_BITS
            key = int32(shifted | j)
            second[i] = min(second[i], max(first[i], key))
            first[i] = min(first[i], key)
            distances[i] = shifted | i
            best = min(best, distances[i])
        distances[best & ((1 << INDEX_BITS) - 1)] = FAR
        for i in range(len(distances)):
            runner_up = min(runner_up, distances[i])
        of_b[0, j], of_b[1, j] = best, runner_up


@kernel
def _pass_ratio_test(of_a: np.ndarray, of_b: np.ndarray, most: float, pairs: np.ndarray, ratios: np.ndarray) -> int:
    count = 0
    for side in range(2):
        own, other = (of_b, of_a) if side else (of_a, of_b)
        for at in range(own.shape[1]):
            ratio = np.sqrt(((own[0, at] >> INDEX_BITS) + 1e-6) / ((own[1, at] >> INDEX_BITS) + 1e-6))
            if ratio > most:
                continue
            target = own[0, at] & ((1 << INDEX_BITS) - 1)
            back = 1.0
            if other[0, target] & ((1 << INDEX_BITS) - 1) == at:
                back = np.sqrt(((other[0, target] >> INDEX_BITS) + 1e-6) / ((other[1, target] >> INDEX_BITS) + 1e-6))
                if side and back <= most:
                    continue
            pairs[side, count], pairs[1 - side, count] = at, target
            ratios[0, count], ratios[1, count] = ratio, back
            count += 1
    return count
