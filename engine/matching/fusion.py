"""Learned weights that join the kinds of evidence about a candidate into log odds of a match."""

import math
from dataclasses import dataclass

import numpy as np

from inlier.engine.matching.geometry import Geometry
from inlier.engine.tables import Tables

_BY_CHANCE = 0.2, 0.4, False  # what is assumed of a candidate that was not tried
_FILE_CHANCE = 1.3  # up to this inlier weight, a descriptor file's geometry says nothing


def global_clues(words: np.ndarray, texture: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """Candidate x clue. `words` is in units of a typical stranger's score."""
    # Unlike colours say little: the light may have changed, or one picture may be a part of the other.
    return np.column_stack([np.ones(len(words)), np.log(words + 0.3), texture, np.maximum(colour, 0.1) ** 2])


def geometric_clues(geometry: Geometry | None) -> list[float]:
    weight, loose, level = (geometry.weight, geometry.loose_weight, geometry.level) if geometry else _BY_CHANCE
    mean = (weight + loose) / 2
    return [mean / (mean + 1), level * math.log(loose + 1)]


@dataclass(frozen=True, eq=False)
class Fusion(Tables):
    before: np.ndarray  # of the global clues, to choose what to verify
    after: np.ndarray  # of the global clues, then the geometric ones


def file_clues(scfv: float, geometry: Geometry | None) -> list[float]:
    return [1, np.arcsinh(scfv), np.log(max(geometry.weight / _FILE_CHANCE, 1)) if geometry else 0]


@dataclass(frozen=True, eq=False)
class Decisions(Tables):
    """For descriptor files, by length."""

    fusion: np.ndarray  # of `file_clues`
    pair: np.ndarray  # the inlier weight that 1% of unrelated pairs reach
    search: np.ndarray  # the inlier weight that some stranger reaches in 1% of searches
