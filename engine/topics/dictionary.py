"""The dictionary step ([CTD] §2.3): projected gradient on the simplex, from sums gathered photo by photo."""

import numpy as np

from inlier.engine.kernel import kernel
from inlier.engine.topics.coding import Bag, Coding

_FIRST_STEP = 0.7  # short of 1, so that a topic can win back a word that it has let go
_HALVINGS = 8


class Evidence:
    """The loss is at most `mass·M − explained·log M` plus a constant, with the same gradient at the present M."""

    def __init__(self, by_word: np.ndarray) -> None:
        self.mass, self.explained = np.zeros_like(by_word), np.zeros_like(by_word)

    def add(self, bag: Bag, coding: Coding) -> None:
        _add(bag.words, bag.counts / coding.expected, coding.words, coding.columns, self.mass, self.explained)

    def bound(self, by_word: np.ndarray) -> np.ndarray:
        """Give the bound on the loss for each topic."""
        return (self.mass * by_word - self.explained * np.log(by_word + np.float32(1e-30))).sum(axis=0, dtype=float)


@kernel
def _add(
    words: np.ndarray,
    surprise: np.ndarray,
    codes: np.ndarray,
    columns: np.ndarray,
    mass: np.ndarray,
    explained: np.ndarray,
) -> None:
    for n in range(len(words)):
        for k in range(len(codes)):
            mass[words[n], k] += codes[k, n]
            explained[words[n], k] += surprise[n] * codes[k, n] * columns[k, n]


def improve(by_word: np.ndarray, evidence: Evidence) -> np.ndarray:
    """Take one step for each topic, halved until it lowers the bound.

    Word probabilities differ by orders of magnitude, so the gradient and the projection are both scaled by them.
    """
    descent = (evidence.explained - evidence.mass * by_word) / (evidence.explained.sum(axis=0) + np.float32(1e-20))
    before, improved = evidence.bound(by_word), by_word.copy()
    waiting = np.ones(by_word.shape[1], bool)
    for halving in range(_HALVINGS):
        moved = onto_simplex(by_word + np.float32(_FIRST_STEP / 2**halving) * descent, by_word)
        better = waiting & (evidence.bound(moved) <= before + 1e-6 * np.abs(before))
        np.copyto(improved, moved, where=better)
        if not (waiting := waiting & ~better).any():
            break
    return improved


def onto_simplex(points: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Find each column's nearest distribution, where a squared difference counts 1 / scale (Michelot's method)."""
    active = scales > 0
    while True:
        shift = (points.sum(axis=0, where=active, dtype=float) - 1) / scales.sum(axis=0, where=active, dtype=float)
        moved = points - shift.astype(points.dtype) * scales
        if not (active & (moved < 0)).any():
            return moved * active
        active &= moved >= 0
