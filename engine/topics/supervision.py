"""Topic weights from partial labels ([CTD] §2.4): a hinge on weighted squared distances between image codes."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

STRENGTH = 10.0  # C, for each labelled photo
_MARGIN = 0.1
_TRIPLETS = 8  # for each labelled photo
_STEPS = 60


def draw_triplets(labels: Sequence[Hashable | None], random: np.random.Generator) -> np.ndarray:
    """Draw rows of a photo, one with its label, and one with another label."""
    groups = defaultdict(list)
    for photo, label in enumerate(labels):
        if label is not None:
            groups[label].append(photo)
    labelled = [photo for group in groups.values() for photo in group]
    triplets = [
        (photo, like, unlike)
        for group in groups.values()
        for photo in group
        for like, unlike in zip(
            *([some[at] for at in random.integers(len(some), size=_TRIPLETS)] for some in (group, labelled)),
            strict=True,
        )
        if like != photo and labels[unlike] != labels[photo]
    ]
    return np.array(triplets, np.int64).reshape(-1, 3)


def _gaps(codes: np.ndarray, triplets: np.ndarray) -> np.ndarray:
    photo, like, unlike = triplets.T
    return np.square(codes[photo] - codes[like]) - np.square(codes[photo] - codes[unlike])


def ranking_loss(weights: np.ndarray, codes: np.ndarray, triplets: np.ndarray) -> float:
    """Give what labels add to the objective in equation 14. A hinge stands for equation 13, which is unbounded."""
    hinge = np.maximum(_MARGIN + _gaps(codes, triplets) @ weights, 0).sum()
    return float(STRENGTH / _TRIPLETS * hinge + np.square(weights - 1).sum() / 2)


def fit_weights(codes: np.ndarray, triplets: np.ndarray) -> np.ndarray:
    """Fit f by projected subgradient descent. It rests at 1, not 0, so that a topic without labels still counts."""
    gaps, weights = STRENGTH / _TRIPLETS * _gaps(codes, triplets), np.ones(codes.shape[1], np.float32)
    best, lowest = weights, np.inf
    for step in range(1, _STEPS):
        slack = STRENGTH / _TRIPLETS * _MARGIN + gaps @ weights
        if (loss := slack.clip(0).sum() + np.square(weights - 1).sum() / 2) < lowest:
            best, lowest = weights, loss
        weights = np.maximum(weights - ((slack > 0) @ gaps + weights - 1) / step, 0)
    return best


def pulls(weights: np.ndarray, codes: np.ndarray, triplets: np.ndarray) -> np.ndarray:
    """Give the gradient of the ranking loss at each image code, which shifts its truncated mean (equation 15)."""
    photo, like, unlike = triplets[_MARGIN + _gaps(codes, triplets) @ weights > 0].T
    gradient = np.zeros_like(codes)
    for target, towards, away in ((photo, unlike, like), (like, like, photo), (unlike, photo, unlike)):
        np.add.at(gradient, target, codes[towards] - codes[away])
    return 2 * STRENGTH / _TRIPLETS * weights * gradient
