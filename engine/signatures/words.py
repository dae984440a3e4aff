"""Visual words from a two-level tree, each with the signs of the feature's residual."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.features import pack_angles
from inlier.engine.cdvs.gradients import hellinger, unit_rows
from inlier.engine.kernel import kernel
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

    @cached_property
    def _leaves_by_dimension(self) -> np.ndarray:
        return np.ascontiguousarray(self.leaves.transpose(0, 2, 1))

    def embed(self, descriptors: np.ndarray) -> np.ndarray:
        return unit_rows((hellinger(descriptors) - self.centre) @ self.whitening)

    def nearest_branches(self, vectors: np.ndarray, count: int) -> np.ndarray:
        """Vector x choice, nearest first."""
        return _best_columns(vectors @ self.branches.T - self._half_squares[0], count)

    def branches_of(self, words: np.ndarray) -> np.ndarray:
        return words["word"] // self.leaves.shape[1]

    def quantise(self, extraction: Extraction, choices: int = 1) -> np.ndarray:
        """Feature x choice of WORD, nearest first."""
        vectors = self.embed(extraction.descriptors)
        branches, leaf_halves = self.nearest_branches(vectors, max(choices, 2)), self._half_squares[1]
        visits = np.argsort(branches.astype(np.int16), axis=None, kind="stable")
        nearest = np.zeros((len(vectors), choices), np.int64)
        closeness = np.zeros(nearest.shape, np.float32)
        _search_leaves(vectors, branches, visits, self._leaves_by_dimension, leaf_halves, nearest, closeness)
        words = np.empty(nearest.shape, WORD)
        words["word"] = nearest
        signs = vectors[:, None] > self.leaves.reshape(-1, BITS)[nearest]
        words["residual"] = np.packbits(signs, axis=-1).view("<u8")[..., 0]
        words["angle"] = pack_angles(extraction.points["angle"])[:, None]
        return words


@kernel
def _search_leaves(
    vectors: np.ndarray,
    branches: np.ndarray,
    visits: np.ndarray,
    leaves: np.ndarray,
    halves: np.ndarray,
    nearest: np.ndarray,
    closeness: np.ndarray,
) -> None:
    """Keeps each vector's best words in order. `visits` go branch by branch, so that its leaves stay in the cache."""
    scores, last = np.empty(leaves.shape[2], np.float32), nearest.shape[1] - 1
    ordered = scores.view(np.int32)  # as the scores are, while they are positive
    for visit in visits:
        row, branch = visit // branches.shape[1], branches.flat[visit]
        for leaf in range(len(scores)):
            scores[leaf] = np.float32(2) - halves[branch, leaf]
        for at in range(0, BITS, 4):
            v0, v1, v2, v3 = vectors[row, at], vectors[row, at + 1], vectors[row, at + 2], vectors[row, at + 3]
            l0, l1, l2, l3 = leaves[branch, at], leaves[branch, at + 1], leaves[branch, at + 2], leaves[branch, at + 3]
            for leaf in range(len(scores)):
                scores[leaf] += v0 * l0[leaf] + v1 * l1[leaf] + v2 * l2[leaf] + v3 * l3[leaf]
        for _ in range(last + 1):
            best = np.int32(0)
            for leaf in range(len(scores)):  # one maximum, which vectorises, finds both the score and its leaf
                best = max(best, np.int32(ordered[leaf] & ~0xFF | leaf))
            leaf, place = int(best) & 0xFF, last
            if scores[leaf] <= closeness[row, last]:
                break
            while place and scores[leaf] > closeness[row, place - 1]:
                closeness[row, place], nearest[row, place] = closeness[row, place - 1], nearest[row, place - 1]
                place -= 1
            closeness[row, place], nearest[row, place] = scores[leaf], branch * len(scores) + leaf
            scores[leaf] = 0


def _best_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's highest scores, which it overwrites."""
    best = np.empty((len(scores), count), np.int64)
    for choice in best.T:
        choice[:] = scores.argmax(axis=1)
        scores[np.arange(len(scores)), choice] = -np.inf
    return best
