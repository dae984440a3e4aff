"""Training for local features: ternary thresholds and relevance."""

import numpy as np

from inlier.engine.cdvs.relevance import FACTORS, Relevance, characteristic
from inlier.engine.cdvs.ternary import Ternary, transform
from inlier.engine.training.draft import Draft

_LEVELS = 12
_PRIOR = 200  # a level with few keypoints leans on the overall rate, as if it had this many more


def train_ternary(draft: Draft) -> None:
    """Fit two thresholds for each element ([CDVS] "Local descriptor compression training")."""
    draft.put(ternary=one_third_thresholds(transform(draft.descriptors[:300_000])))
    symbols = draft.extractor.ternary.symbols(draft.descriptors[-50_000:])
    draft.findings["symbol shares"] = [(symbols == symbol).mean(axis=0) for symbol in range(3)]


def one_third_thresholds(elements: np.ndarray) -> Ternary:
    """Find the widest outer bins that each hold no more than a third of the values."""
    ordered, third = np.sort(elements, axis=0), len(elements) // 3
    return Ternary(low=np.nextafter(ordered[third], -np.inf), high=ordered[-third - 1])


def train_relevance(draft: Draft) -> None:
    """Estimate the chance of a right match given each characteristic ([CDVS] "Local feature selection training")."""
    sides = [side for pair in draft.labels for side in zip(pair.points, pair.sizes, strict=True)]
    matched = np.concatenate([side for pair in draft.labels for side in pair.matched])
    curves = [
        match_probabilities(np.concatenate([characteristic(factor, *side) for side in sides]), matched)
        for factor in FACTORS
    ]
    draft.put(relevance=Relevance(*map(np.array, zip(*curves, strict=True))))


def match_probabilities(values: np.ndarray, matched: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the levels of a Lloyd quantiser, and the share of matched keypoints at each."""
    order = np.argsort(values)
    sums, hits = (np.concatenate([[0], np.cumsum(column[order], dtype=float)]) for column in (values, matched))
    ordered, bounds = values[order], np.linspace(0, len(values), _LEVELS + 1).astype(int)
    for _ in range(30):
        levels = np.diff(sums[bounds]) / np.maximum(np.diff(bounds), 1)
        bounds[1:-1] = np.searchsorted(ordered, (levels[:-1] + levels[1:]) / 2)
    return levels, (np.diff(hits[bounds]) + _PRIOR * matched.mean()) / (np.diff(bounds) + _PRIOR)
