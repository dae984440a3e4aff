"""Visual words from a two-level tree, each with the signs of the feature's residual."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.features import pack_angles
from inlier.engine.cdvs.gradients import hellinger, unit_rows
from inlier.engine.signatures.layout import BITS, WORD
from inlier.engine.tables import Tables

QUERY_CHOICES = 3  # words for each feature of a query; a stored feature has one


@dataclass(frozen=True, eq=False)
class Vocabulary(Tables):
    centre: np.ndarray
    whitening: np.ndarray  # shrinks the directions in which views of one point differ, then turns them at random
    branches: np.ndarray  # branch x dimension
    leaves: np.ndarray  # branch x leaf x dimension

    @property
    def size(self) -> int:
        return self.leaves.shape[0] * self.leaves.shape[1]

    @cached_property
    def _half_squares(self) -> tuple[np.ndarray, np.ndarray]:
        return (self.branches**2).sum(axis=-1) / 2, (self.leaves**2).sum(axis=-1) / 2

    def embed(self, descriptors: np.ndarray) -> np.ndarray:
        return unit_rows((hellinger(descriptors) - self.centre) @ self.whitening)

    def quantise(self, extraction: Extraction, choices: int = 1) -> np.ndarray:
        """Feature x choice of WORD, nearest first."""
        vectors = self.embed(extraction.descriptors)
        branch_halves, leaf_halves = self._half_squares
        branches = _best_columns(vectors @ self.branches.T - branch_halves, max(choices, 2))
        visits = np.argsort(branches.astype(np.int16), axis=None, kind="stable")
        visitors = vectors[visits // branches.shape[1]]
        ends = np.cumsum(np.bincount(branches.ravel(), minlength=len(self.branches)))
        leaf_count = self.leaves.shape[1]
        closeness = np.empty((len(visits), leaf_count), np.float32)
        for leaves, start, end in zip(self.leaves, [0, *ends], ends, strict=False):
            np.dot(visitors[start:end], leaves.T, out=closeness[start:end])
        closeness = closeness[np.argsort(visits)] - leaf_halves[branches.ravel()]
        visit, leaf = np.divmod(
            _best_columns(closeness.reshape(-1, branches.shape[1] * leaf_count), choices), leaf_count
        )
        words = np.empty(leaf.shape, WORD)
        words["word"] = np.take_along_axis(branches, visit, axis=1) * leaf_count + leaf
        signs = vectors[:, None] > self.leaves.reshape(-1, BITS)[words["word"]]
        words["residual"] = np.packbits(signs, axis=-1).view("<u8")[..., 0]
        words["angle"] = pack_angles(extraction.points["angle"])[:, None]
        return words


def _best_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's highest scores, which it overwrites."""
    best = np.empty((len(scores), count), np.int64)
    for choice in best.T:
        choice[:] = scores.argmax(axis=1)
        scores[np.arange(len(scores)), choice] = -np.inf
    return best
