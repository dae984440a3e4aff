"""Sparse topical coding of one photo ([CTD] §2.2 and §2.3).

With word counts w, a dictionary M, word codes s and an image code x, all non-negative, a photo's objective is

    sum over its words of [ s·M − w log(s·M) + γ |s − x|² + ρ |s|₁ ]  +  λ |x|₁

This is equations 6 and 7, with the squared distance of equations 8 and 11 where 7 prints an L1 distance.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32

from inlier.engine.kernel import kernel

FLOOR = float32(1e-9)  # under every expected count, so that a word that no topic knows costs a finite amount


class Penalties(NamedTuple):
    sparsity: float  # λ
    coupling: float  # γ
    word_sparsity: float  # ρ


class Coding(NamedTuple):
    """A photo's codes, over the few topics that it was coded with."""

    image: np.ndarray  # per topic
    words: np.ndarray  # topic x word of the bag
    columns: np.ndarray  # of the dictionary, likewise

    @property
    def expected(self) -> np.ndarray:
        return np.einsum("kn,kn->n", self.words, self.columns) + FLOOR

    def objective(self, counts: np.ndarray, penalties: Penalties) -> float:
        sparsity, coupling, word_sparsity = penalties
        loss = (self.expected - counts * np.log(self.expected)).sum(dtype=float)
        apart = np.square(self.words - self.image[:, None]).sum(dtype=float)
        return float(
            loss + coupling * apart + word_sparsity * self.words.sum(dtype=float) + sparsity * self.image.sum()
        )


def code_photo(
    counts: np.ndarray, columns: np.ndarray, penalties: Penalties, sweeps: int, pull: np.ndarray | float = 0
) -> Coding:
    """Minimise a photo's objective over its word codes and its image code.

    `columns` is the dictionary, as topic x word of the photo. `pull` is the gradient of any ranking loss.
    """
    topics, length = columns.shape
    if not length:
        return Coding(np.zeros(topics, float32), columns, columns)
    sparsity, coupling, word_sparsity = map(float32, penalties)
    truncation = np.broadcast_to((sparsity + pull) / (2 * coupling * length), topics).astype(float32)
    image, words = np.full(topics, 1 / topics, float32), np.full(columns.shape, 1 / topics, float32)
    _descend(counts, columns, coupling, word_sparsity, truncation, sweeps, image, words, np.empty_like(counts))
    return Coding(image, words, columns)


@kernel
def _descend(
    counts: np.ndarray,
    columns: np.ndarray,
    coupling: float32,
    word_sparsity: float32,
    truncation: np.ndarray,
    sweeps: int,
    image: np.ndarray,
    words: np.ndarray,
    expected: np.ndarray,
) -> None:
    """Update each coordinate in closed form. Words are independent given the image code, so they go side by side."""
    two, zero = float32(2), float32(0)
    for _ in range(sweeps):
        for n in range(len(counts)):  # afresh, since rounding errors add up
            expected[n] = FLOOR
        for k in range(len(image)):
            for n in range(len(counts)):
                expected[n] += words[k, n] * columns[k, n]
        for k in range(len(image)):
            codes, row, offset, total = words[k], columns[k], word_sparsity - two * coupling * image[k], zero
            for n in range(len(counts)):
                m = row[n]
                others, tau = max(expected[n] - codes[n] * m, FLOOR), m + offset
                # Equation 10 is 2γm s² + b s + c = 0, where the paper's c has x for m. This form of its larger root
                # does not cancel, and holds at m = 0.
                b, c = two * coupling * others + m * tau, others * tau - counts[n] * m
                root = math.sqrt((two * coupling * others - m * tau) ** 2 + float32(8) * coupling * m * m * counts[n])
                code = max((-two * c if b > 0 else root - b) / (b + root if b > 0 else two * two * coupling * m), zero)
                codes[n], expected[n] = code, others + code * m
                total += code
            image[k] = max(total / len(counts) - truncation[k], zero)  # equation 12
