"""Topic weights from partial labels ([CTD] §2.4): a hinge on the weighted cosines of photos' codes."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from inlier.engine.topics.codes import MOST_HITS
from inlier.engine.topics.seeding import UNLABELLED

_TRIPLETS = 8  # for each labelled photo
_STRENGTH = 1 / _TRIPLETS  # C
_MARGIN = 0.3  # codes have length 1, and two views of one thing have a cosine of about this
_STEPS = 60


def draw_triplets(labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draw rows of a photo, one with its label, and one with another label."""
    labelled, groups = np.flatnonzero(labels != UNLABELLED), defaultdict(list)
    for photo in labelled:
        groups[labels[photo]].append(photo)
    photos = np.repeat(labelled, _TRIPLETS)
    likes = [groups[label][random.integers(len(groups[label]))] for label in labels[photos]]
    triplets = np.array([photos, likes, random.permutation(photos)], np.int64).T
    photo, like, unlike = triplets.T
    return triplets[(like != photo) & (labels[unlike] != labels[photo])]


class Ranking:
    """The loss that labels add in equation 14. A hinge stands for equation 13, which is unbounded."""

    def __init__(self, codes: list[np.ndarray], triplets: np.ndarray, topic_count: int) -> None:
        self._triplets, self._topic_count = triplets, topic_count
        self._topics, self._strengths = np.zeros((len(codes), MOST_HITS), int), np.zeros((len(codes), MOST_HITS))
        for photo, code in enumerate(codes):
            self._topics[photo, : len(code)], self._strengths[photo, : len(code)] = code["topic"], code["strength"]
        photo, like, unlike = triplets.T
        self._hits = self._topics[photo]
        self._leads = self._strengths[photo] * (self._at_hits(like) - self._at_hits(unlike))  # triplet x hit

    def loss(self, weights: np.ndarray) -> float:
        return float(_STRENGTH * self._shortfalls(weights).clip(0).sum() + np.square(weights - 1).sum() / 2)

    @cached_property
    def weights(self) -> np.ndarray:
        """f, by projected subgradient descent. It rests at 1, not 0, so that a topic without labels still counts."""
        tried = [np.ones(self._topic_count)]
        for step in range(1, _STEPS):
            short = self._shortfalls(weights := tried[-1]) > 0
            gains = np.bincount(self._hits[short].ravel(), self._leads[short].ravel(), self._topic_count)
            tried.append(np.maximum(weights - (weights - 1 - _STRENGTH * gains) / step, 0))
        return min(tried, key=self.loss).astype(np.float32)

    def pull(self, photo: int) -> np.ndarray:
        """Give the loss's gradient at a photo's code, which shifts its truncated mean (equation 15)."""
        anchor, like, unlike = self._violated
        towards = np.concatenate([like[anchor == photo], anchor[like == photo]])
        away = np.concatenate([unlike[anchor == photo], anchor[unlike == photo]])
        return _STRENGTH * self.weights * (self._total(away) - self._total(towards))

    @cached_property
    def _violated(self) -> np.ndarray:
        return self._triplets[self._shortfalls(self.weights) > 0].T.copy()

    def _shortfalls(self, weights: np.ndarray) -> np.ndarray:
        return _MARGIN - (self._leads * weights[self._hits]).sum(axis=1)

    def _at_hits(self, others: np.ndarray) -> np.ndarray:
        """Give each other photo's strengths at the topics that its triplet's first photo hits."""
        same = self._hits[:, :, None] == self._topics[others][:, None]
        return np.einsum("thj,tj->th", same, self._strengths[others])

    def _total(self, photos: np.ndarray) -> np.ndarray:
        return np.bincount(self._topics[photos].ravel(), self._strengths[photos].ravel(), self._topic_count)
