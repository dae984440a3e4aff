"""A photo as a bag of visual words, in which rare words count more and bursts of one word less."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inlier.engine.signatures.layout import WORD


class Bag(NamedTuple):
    words: np.ndarray
    counts: np.ndarray  # weighted, with a mean of 1

    @classmethod
    def of(cls, words: np.ndarray, rarity: np.ndarray) -> Bag:
        distinct, counts = np.unique(words, return_counts=True)
        weighted = np.sqrt(counts) * rarity[distinct]
        return cls(distinct.astype(np.uint16), (weighted * len(weighted) / weighted.sum()).astype(np.float32))


def word_numbers(stored: bytes) -> np.ndarray:
    return np.frombuffer(stored, WORD)["word"]


def rarity_among(photos: Sequence[np.ndarray], vocabulary: int) -> np.ndarray:
    """Give each word's inverse document frequency, which is never quite 0."""
    having = np.bincount(np.concatenate([np.unique(words) for words in photos]), minlength=vocabulary)
    return np.log((len(photos) + 2) / (having + 1)).astype(np.float32)
