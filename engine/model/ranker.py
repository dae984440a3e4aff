"""The half of a model that weighs evidence. Nothing stored depends on it, so a better one costs a library nothing."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from inlier.engine.cdvs.lengths import LENGTHS
from inlier.engine.matching.correspondences import MatchWeights
from inlier.engine.matching.judge import Judge, Judges, Look

Weights = Mapping[str, float]  # by the name of the evidence; evidence without a weight counts for nothing
BIAS = "bias"  # the weight that is always added


@dataclass(frozen=True)
class FileRanker:
    """The weights and thresholds for descriptor files of one length."""

    weights: Weights
    pair_threshold: float  # the inlier weight that 1% of unrelated pairs reach
    search_threshold: float  # the inlier weight that some unrelated photo reaches in 1% of searches


@dataclass(frozen=True)
class Ranker:
    shortlist: Weights  # give the log odds of a match before verification, to choose what to verify
    reranking: Weights  # give them after it
    files: Mapping[str, FileRanker]  # by the name of the length
    ratios: list[float]  # of a descriptor's distances to its nearest and second nearest
    chances: list[float]  # that a match is right, at each of the ratios
    judges: Judges  # decide the verdicts

    @cached_property
    def match_weights(self) -> MatchWeights:
        return MatchWeights(np.array(self.ratios), np.array(self.chances))

    def to_json(self) -> str:
        return json.dumps(asdict(self), allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Raise ValueError, TypeError or KeyError unless it is whole, and all its numbers are finite."""
        parts = json.loads(text)
        files = {length.name: parts["files"][length.name] for length in LENGTHS}
        ranker = cls(
            _weights(parts["shortlist"]),
            _weights(parts["reranking"]),
            {
                name: FileRanker(
                    _weights(file["weights"]), float(file["pair_threshold"]), float(file["search_threshold"])
                )
                for name, file in files.items()
            },
            *_curve(parts["ratios"], parts["chances"]),
            {look.value: Judge.from_parts(parts["judges"][look]) for look in Look},
        )
        return ranker._checked()

    @classmethod
    def from_format_1(cls, arrays: Mapping[str, np.ndarray], judges: Judges) -> Self:
        """Name the weights that format 1 kept by position. It had no judges."""

        def named(weights: np.ndarray, *names: str) -> dict[str, float]:
            return dict(zip((BIAS, *names), weights.tolist(), strict=True))

        by_length = zip(LENGTHS, *(arrays[f"decisions.{name}"] for name in ("fusion", "pair", "search")), strict=True)
        ranker = cls(
            named(arrays["fusion.before"], "words", "texture", "colour"),
            named(arrays["fusion.after"], "words", "texture", "colour", "inliers", "upright inliers"),
            {
                length.name: FileRanker(named(weights, "scfv", "inliers beyond chance"), float(pair), float(search))
                for length, weights, pair, search in by_length
            },
            *_curve(arrays["weights.ratios"].tolist(), arrays["weights.probabilities"].tolist()),
            judges,
        )
        return ranker._checked()

    def _checked(self) -> Self:
        """Raise ValueError unless all numbers are finite. The judges have checked their own."""
        replace(self, judges={}).to_json()
        return self


def _curve(ratios: list[float], chances: list[float]) -> tuple[list[float], list[float]]:
    across, up = zip(*zip(ratios, chances, strict=True), strict=True)
    return [*map(float, across)], [*map(float, up)]


def _weights(named: Mapping[str, float]) -> dict[str, float]:
    return {name: float(weight) for name, weight in named.items()}
