"""The dictionary step ([CTD] §2.3): projected gradient on the simplex, from sums gathered photo by photo."""

from dataclasses import replace

import numpy as np

from inlier.engine.topics.coding import Coding
from inlier.engine.topics.dictionary import OWN_PART, Dictionary

_FIRST_STEP = 0.7  # short of 1, so that a topic can win back a word that it has let go
_HALVINGS = 8


class Evidence:
    """The loss is at most `mass·M − explained·log M` plus a constant, with the same gradient at the present M."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        self.mass, self.explained = np.zeros_like(dictionary.shares), np.zeros_like(dictionary.shares)

    def add(self, counts: np.ndarray, entries: np.ndarray, coding: Coding) -> None:
        rows, words = np.nonzero(entries >= 0)
        places, codes = entries[rows, words], OWN_PART * coding.words[rows, words]
        self.mass[places] += codes
        self.explained[places] += (counts / coding.expected)[words] * codes * self._dictionary.shares[places]

    def bound(self, shares: np.ndarray) -> np.ndarray:
        """Give the bound on the loss for each topic."""
        return self._dictionary.sums(self.mass * shares - self.explained * np.log(shares + np.float32(1e-30)))


def improve(dictionary: Dictionary, evidence: Evidence) -> Dictionary:
    """Take one step for each topic, halved until it lowers the bound.

    Word probabilities differ by orders of magnitude, so the gradient and the projection are both scaled by them.
    """
    shares, topics = dictionary.shares, dictionary.topics
    totals = dictionary.sums(evidence.explained).astype(np.float32) + np.float32(1e-20)
    descent = (evidence.explained - evidence.mass * shares) / totals[topics]
    before, improved, waiting = evidence.bound(shares), shares.copy(), np.ones(dictionary.size, bool)
    for halving in range(_HALVINGS):
        moved = onto_simplices(shares + np.float32(_FIRST_STEP / 2**halving) * descent, shares, topics)
        better = waiting & (evidence.bound(moved) <= before + 1e-6 * np.abs(before))
        np.copyto(improved, moved, where=better[topics])
        if not (waiting := waiting & ~better).any():
            break
    return replace(dictionary, shares=improved)


def onto_simplices(points: np.ndarray, scales: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """Find each topic's nearest distribution, where a squared difference counts 1 / scale (Michelot's method)."""
    active = scales > 0
    while True:
        shifts = (np.bincount(topics, points * active) - 1) / np.bincount(topics, scales * active)
        moved = points - shifts.astype(points.dtype)[topics] * scales
        if not (active & (moved < 0)).any():
            return moved * active
        active &= moved >= 0
