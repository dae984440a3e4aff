"""The scalable compressed Fisher vector: signs of the gradients of a Gaussian mixture."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs.gradients import hellinger, unit_rows
from inlier.engine.kernel import kernel, popcount
from inlier.engine.tables import Tables

DIMENSIONS = 32
COMPONENTS = 512
MASKED_BITS = 24
_NEGLIGIBLE = 9  # a component this far below a feature's best log-likelihood takes no part of it


class Fisher(NamedTuple):
    """Component x dimension, each half of unit length."""

    means: np.ndarray
    variances: np.ndarray


@dataclass(frozen=True, eq=False)
class Mixture(Tables):
    centre: np.ndarray  # of the descriptors, for PCA
    axes: np.ndarray
    weights: np.ndarray
    means: np.ndarray
    deviations: np.ndarray

    def project(self, descriptors: np.ndarray) -> np.ndarray:
        return (hellinger(descriptors) - self.centre) @ self.axes

    @cached_property
    def _quadratic(self) -> np.ndarray:
        precisions = self.deviations**-2
        constant = np.log(self.weights) - (np.log(self.deviations) + self.means**2 * precisions / 2).sum(axis=1)
        return np.column_stack(
            [constant - DIMENSIONS / 2 * np.log(2 * np.pi), self.means * precisions, -precisions / 2]
        ).astype(np.float32)

    def moments(
        self, projected: np.ndarray, importance: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """Return each component's sums of posteriors times 1, x and x squared, and the total log-likelihood."""
        powers = np.hstack([np.ones((len(projected), 1), np.float32), projected, projected**2])
        likelihoods = powers @ self._quadratic.T
        if importance is not None:
            powers *= importance[:, None]
        sums = np.zeros((len(self.weights), powers.shape[1]), np.float32)
        total = _add_posteriors(likelihoods, likelihoods.max(axis=1), powers, sums)
        return sums[:, :1], sums[:, 1 : 1 + DIMENSIONS], sums[:, 1 + DIMENSIONS :], total

    def fisher(self, descriptors: np.ndarray, importance: np.ndarray | None = None) -> Fisher:
        """`importance` says how much each descriptor counts; by default all count alike."""
        mass, first, second, _ = self.moments(self.project(descriptors), importance)
        centred = first - mass * self.means
        squares = (second - self.means * (first + centred)) / self.deviations**2
        spread = np.sqrt(self.weights)[:, None]
        return Fisher(_normalised(centred / (self.deviations * spread)), _normalised((squares - mass) / spread))


def _normalised(gradient: np.ndarray) -> np.ndarray:
    return unit_rows(np.copysign((np.abs(gradient) + np.float32(1e-30)) ** np.float32(0.6), gradient).ravel()).reshape(
        gradient.shape
    )


@kernel
def _add_posteriors(likelihoods: np.ndarray, best: np.ndarray, powers: np.ndarray, sums: np.ndarray) -> float:
    near, shares = np.empty(len(sums), np.int64), np.empty(len(sums), np.float32)
    log_likelihood = 0.0
    for feature in range(len(powers)):
        count, total = 0, np.float32(0)
        for component in range(len(sums)):
            near[count] = component
            count += likelihoods[feature, component] > best[feature] - _NEGLIGIBLE
        for at in range(count):
            shares[at] = np.exp(likelihoods[feature, near[at]] - best[feature])
            total += shares[at]
        for at in range(count):
            row, posterior = sums[near[at]], shares[at] / total
            for column in range(len(row)):
                row[column] += posterior * powers[feature, column]
        log_likelihood += best[feature] + np.log(total)
    return log_likelihood


@dataclass(frozen=True, eq=False)
class Scfv:
    kept: np.ndarray  # per component
    words: np.ndarray  # kept component x (mean bits, then variance bits if there are any), 32 each

    @classmethod
    def compress(cls, fisher: Fisher, components: int, variances: bool = True) -> Scfv:
        """Keep the components whose mean gradients vary most."""
        energy = fisher.means.std(axis=1)
        kept = np.zeros(COMPONENTS, bool)
        kept[np.argsort(-energy)[:components]] = True
        kept &= energy > 1e-4
        signs = np.hstack([half[kept] > 0 for half in fisher[: 1 + variances]])
        return cls(kept, np.packbits(signs, axis=1, bitorder="little").view("<u4"))

    @property
    def mean_signs(self) -> np.ndarray:
        """Component x dimension: 1 or -1 for each mean bit, and 0 in the components that are not kept."""
        signs = np.zeros((COMPONENTS, DIMENSIONS), np.float32)
        signs[self.kept] = (
            2.0 * np.unpackbits(self.words.view(np.uint8), axis=1, count=DIMENSIONS, bitorder="little") - 1
        )
        return signs

    def to_bytes(self) -> bytes:
        """Pack both kinds of bits, as the library stores them."""
        return np.packbits(self.kept, bitorder="little").tobytes() + self.words.tobytes()


@dataclass(frozen=True, eq=False)
class ScfvWeights(Tables):
    """The probability of a matching pair, given the Hamming distance between two words."""

    whole: np.ndarray  # (mean, variance) x distance
    masked: np.ndarray  # for mean words cut to the bits of `masks`
    masks: np.ndarray  # component x bit: the bits that the shortest descriptor keeps

    @cached_property
    def mask_words(self) -> np.ndarray:
        return np.packbits(self.masks > 0, axis=1, bitorder="little").view("<u4").ravel()

    def similarities(self, query: Scfv, stored: list[bytes], masked: bool = False) -> np.ndarray:
        """Against each stored SCFV, which has both kinds of bits."""
        gains = np.zeros((2, DIMENSIONS + 1))
        if masked:
            gains[0, : MASKED_BITS + 1] = (MASKED_BITS - 2 * np.arange(MASKED_BITS + 1)) * self.masked**2
        else:
            halves = query.words.shape[1]
            gains[:halves] = (DIMENSIONS - 2 * np.arange(DIMENSIONS + 1)) * self.whole[:halves] ** 1.2 / halves
        words, masks = np.zeros((2, COMPONENTS, 2), np.uint32)
        words[query.kept, : query.words.shape[1]] = query.words
        masks[query.kept] = self.mask_words[query.kept, None] if masked else 0xFFFFFFFF
        present = np.packbits(query.kept, bitorder="little").view("<u4")
        scores = np.zeros(len(stored))
        _scan(np.frombuffer(b"".join(stored), "<u4"), present, words, masks, gains, scores)
        return scores / max(len(query.words), 1) ** 0.3


@kernel
def _scan(
    stored: np.ndarray, present: np.ndarray, words: np.ndarray, masks: np.ndarray, gains: np.ndarray, scores: np.ndarray
) -> None:
    start = 0
    for photo in range(len(scores)):
        at, total = start + len(present), 0.0
        for block in range(len(present)):
            kept = np.uint64(stored[start + block])
            shared = kept & np.uint64(present[block])
            while shared:
                lower = (shared - np.uint64(1)) & ~shared
                component, word = 32 * block + popcount(lower), at + 2 * popcount(kept & lower)
                for half in range(2):
                    difference = (stored[word + half] ^ words[component, half]) & masks[component, half]
                    total += gains[half, popcount(np.uint64(difference))]
                shared &= shared - np.uint64(1)
            at += 2 * popcount(kept)
        scores[photo] = total / max((at - start - len(present)) / 2, 1) ** 0.3
        start = at
