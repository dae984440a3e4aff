"""The topic-to-word dictionary ([CTD] §2). It is sparse, since each of thousands of topics has a few photos' words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inlier.engine.kernel import kernel
from inlier.engine.topics.bags import Bag

OWN_PART = np.float32(0.1)  # of a topic's distribution; the rest is the background, so that no word rules a topic out


@dataclass(frozen=True, eq=False)
class Dictionary:
    starts: np.ndarray  # of each word's entries
    topics: np.ndarray  # per entry
    shares: np.ndarray  # per entry; those of each topic sum to 1

    @classmethod
    def seeded(cls, bags: Sequence[Bag], seeds: np.ndarray, vocabulary: int) -> Dictionary:
        """Give each topic the words of the photos that `seeds` assigns to it."""
        count, (words, counts) = int(seeds.max()) + 1, map(np.concatenate, zip(*bags, strict=True))
        topics = np.repeat(seeds, [len(bag.words) for bag in bags])
        keys, entries = np.unique(words.astype(np.int64) * count + topics, return_inverse=True)
        shares = np.bincount(entries, counts / np.bincount(topics, counts)[topics])
        starts = np.searchsorted(keys, np.arange(vocabulary + 1) * count)
        return cls(starts, (keys % count).astype(np.uint16), shares.astype(np.float32))

    @classmethod
    def dense(cls, by_word: np.ndarray) -> Dictionary:
        """Take every entry of a table of word x topic."""
        vocabulary, count = by_word.shape
        topics = np.tile(np.arange(count, dtype=np.uint16), vocabulary)
        return cls(np.arange(vocabulary + 1) * count, topics, by_word.ravel().astype(np.float32))

    @cached_property
    def size(self) -> int:
        return int(self.topics.max()) + 1

    @cached_property
    def background(self) -> np.ndarray:
        """The topics' mean share of each word."""
        totals = np.concatenate([[0], np.cumsum(self.shares, dtype=float)])
        return (np.diff(totals[self.starts]) / self.size).astype(np.float32)

    @cached_property
    def _norms(self) -> np.ndarray:
        """Of each topic less the background."""
        common = np.repeat(self.background, np.diff(self.starts))
        squares = self.sums(self.shares * (self.shares - 2 * common)) + self.background @ self.background
        return np.sqrt(squares.clip(1e-12))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Add up each topic's values, of which there is one for each entry."""
        return np.bincount(self.topics, values, self.size)

    def cosines(self, bag: Bag) -> np.ndarray:
        """Compare a bag with what sets each topic apart from the background."""
        products = np.zeros(self.size, np.float32)
        _add_products(bag.words, bag.counts, self.starts, self.topics, self.shares, products)
        products -= bag.counts @ self.background[bag.words]
        return products / (self._norms * (np.linalg.norm(bag.counts) or 1))

    def entries(self, bag: Bag, chosen: np.ndarray) -> np.ndarray:
        """Give chosen topic x word of the bag: the entry, or -1 where the topic lacks the word."""
        rows = np.full(self.size, len(chosen))  # the others share a last row, which saves a branch
        rows[chosen] = np.arange(len(chosen))
        found = np.full((len(chosen) + 1, len(bag.words)), -1, np.int32)
        _find_entries(bag.words, self.starts, self.topics, rows, found)
        return found[:-1]

    def columns(self, bag: Bag, entries: np.ndarray) -> np.ndarray:
        """Give the probabilities at some `entries`."""
        return OWN_PART * self.shares[entries] * (entries >= 0) + (1 - OWN_PART) * self.background[bag.words]


@kernel
def _add_products(
    words: np.ndarray,
    counts: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    shares: np.ndarray,
    products: np.ndarray,
) -> None:
    for at, word in enumerate(words):
        for entry in range(starts[word], starts[word + 1]):
            products[topics[entry]] += counts[at] * shares[entry]


@kernel
def _find_entries(
    words: np.ndarray, starts: np.ndarray, topics: np.ndarray, rows: np.ndarray, found: np.ndarray
) -> None:
    for at, word in enumerate(words):
        for entry in range(starts[word], starts[word + 1]):
            found[rows[topics[entry]], at] = entry
