"""The half of a model that weighs evidence. Nothing stored depends on it, so a better one costs a library nothing."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from inlier.engine.cdvs.lengths import BY_VERSION, READABLE
from inlier.engine.cdvs.reconstruction import TABLE_SHAPE
from inlier.engine.matching.correspondences import MatchWeights
from inlier.engine.matching.judge import Judge, Judges, Look

Weights = Mapping[str, float]  # by the name of the evidence; evidence without a weight counts for nothing
BIAS = "bias"  # the weight that is always added


@dataclass(frozen=True)
class FileRanker:
    """The weights and thresholds for descriptor files of one length."""

    shortlist: Weights
    reranking: Weights
    pair_threshold: float  # the inlier weight that 1% of unrelated pairs reach
    search_threshold: float  # the inlier weight that some unrelated photo reaches in 1% of searches

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> Self:
        thresholds = float(parts["pair_threshold"]), float(parts["search_threshold"])
        return cls(_weights(parts["shortlist"]), _weights(parts["reranking"]), *thresholds)


@dataclass(frozen=True)
class Ranker:
    shortlist: Weights  # give the log odds of a match before verification, to choose what to verify
    reranking: Weights  # give them after it
    files: Mapping[str, FileRanker]  # by the length's label
    ratios: list[float]  # of a descriptor's distances to its nearest and second nearest
    chances: list[float]  # that a match is right, at each of the ratios
    reconstruction: list[list[float]]  # from a descriptor file's codes to its descriptors
    judges: Judges  # decide the verdicts

    @cached_property
    def match_weights(self) -> MatchWeights:
        return MatchWeights(np.array(self.ratios), np.array(self.chances))

    @cached_property
    def reconstruction_table(self) -> np.ndarray:
        return np.array(self.reconstruction, np.float32).reshape(TABLE_SHAPE)

    def to_json(self) -> str:
        return json.dumps(asdict(self), allow_nan=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Raise ValueError, TypeError or KeyError unless it is whole, and all its numbers are finite."""
        parts = json.loads(text)
        ranker = cls(
            _weights(parts["shortlist"]),
            _weights(parts["reranking"]),
            {length.label: FileRanker.from_parts(parts["files"][length.label]) for length in READABLE},
            *_curve(parts["ratios"], parts["chances"]),
            parts["reconstruction"],
            {look.value: Judge.from_parts(parts["judges"][look]) for look in Look},
        )
        return ranker._checked()

    @classmethod
    def from_format_1(cls, arrays: Mapping[str, np.ndarray], shipped: Self) -> Self:
        """Name the weights that format 1 kept by position. What it lacks comes from the `shipped` ranker."""

        def named(weights: np.ndarray, *names: str) -> dict[str, float]:
            return dict(zip((BIAS, *names), weights.tolist(), strict=True))

        files, tables = dict(shipped.files), (arrays[f"decisions.{name}"] for name in ("fusion", "pair", "search"))
        for length, fusion, pair, search in zip(BY_VERSION[1], *tables, strict=True):
            weights = named(fusion, "scfv", "inliers beyond chance")
            files[length.label] = FileRanker(weights, weights, float(pair), float(search))
        ratios, chances = _curve(arrays["weights.ratios"].tolist(), arrays["weights.probabilities"].tolist())
        return replace(
            shipped,
            shortlist=named(arrays["fusion.before"], "words", "texture", "colour"),
            reranking=named(arrays["fusion.after"], "words", "texture", "colour", "inliers", "upright inliers"),
            files=files,
            ratios=ratios,
            chances=chances,
        )._checked()

    def _checked(self) -> Self:
        """Raise ValueError unless all numbers are finite. The judges have checked their own."""
        replace(self, judges={}, reconstruction=[]).to_json()
        if not np.isfinite(self.reconstruction_table).all():
            raise ValueError("The reconstruction is not finite.")
        return self


def _curve(ratios: list[float], chances: list[float]) -> tuple[list[float], list[float]]:
    across, up = zip(*zip(ratios, chances, strict=True), strict=True)
    return [*map(float, across)], [*map(float, up)]


def _weights(named: Mapping[str, float]) -> dict[str, float]:
    return {name: float(weight) for name, weight in named.items()}
