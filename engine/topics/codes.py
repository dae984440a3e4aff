"""A photo's topic code: the few topics that it hits, with their strengths."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inlier.engine.topics.bags import Bag
from inlier.engine.topics.coding import Coding, Penalties, code_photo
from inlier.engine.topics.dictionary import Dictionary

HIT = np.dtype([("topic", "<u2"), ("strength", "<f2")])  # a stored code is a list of these
MOST_HITS = 16
# These were chosen by retrieval, on the training pairs and on warps of the training photos.
PENALTIES = Penalties(sparsity=1, coupling=10, word_sparsity=1)
_SWEEPS = 20
_CONTENDERS = 32  # topics, the nearest by cosine; all others are held at 0
_POWER = 0.5  # of the image code, so that one topic does not drown the rest


class Fit(NamedTuple):
    """A photo coded with its contending topics."""

    topics: np.ndarray  # nearest first
    entries: np.ndarray  # of the dictionary, as topic x word of the bag
    coding: Coding

    @classmethod
    def of(cls, bag: Bag, dictionary: Dictionary, pull: np.ndarray | None = None) -> Fit:
        """`pull` is the gradient of any ranking loss, for every topic."""
        topics = np.argsort(-dictionary.cosines(bag), kind="stable")[:_CONTENDERS]
        entries = dictionary.entries(bag, topics)
        columns = dictionary.columns(bag, entries)
        return cls(
            topics, entries, code_photo(bag.counts, columns, PENALTIES, _SWEEPS, 0 if pull is None else pull[topics])
        )

    def code(self) -> np.ndarray:
        """List the hits, strongest first, at length 1. A photo with any word at all hits some topic."""
        image = self.coding.image
        if not image.any() and self.entries.size:
            image = np.eye(len(image))[0]
        best = np.argsort(-image, kind="stable")[: min(np.count_nonzero(image), MOST_HITS)]
        code, strengths = np.empty(len(best), HIT), image[best] ** _POWER
        code["topic"], code["strength"] = self.topics[best], strengths / np.linalg.norm(strengths)
        return code


class Hits(NamedTuple):
    """The codes of many photos, end to end."""

    photos: np.ndarray  # per hit, as a place among the codes
    topics: np.ndarray
    strengths: np.ndarray
    total: int  # of the photos

    @classmethod
    def of(cls, codes: Sequence[bytes]) -> Hits:
        hits = np.frombuffer(b"".join(codes), HIT)
        photos = np.repeat(np.arange(len(codes)), [len(code) // HIT.itemsize for code in codes])
        return cls(photos, hits["topic"], hits["strength"].astype(np.float32), len(codes))

    def scores(self, query: np.ndarray) -> np.ndarray:
        """Multiply each photo's code, at length 1, by a vector over all topics ([CTD] §4.1)."""
        lengths = np.sqrt(np.bincount(self.photos, self.strengths**2))
        return np.bincount(self.photos, self.strengths * query[self.topics] / lengths[self.photos], self.total)

    def strongest(self) -> np.ndarray:
        """Give each photo's strongest topic. All must have one."""
        order = np.lexsort((-self.strengths, self.photos))
        return self.topics[order[np.searchsorted(self.photos, np.arange(self.total))]]
