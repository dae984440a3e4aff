"""A photo's topic code: the few topics that it hits, with their strengths."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.topics.bags import Bag
from inlier.engine.topics.coding import Coding, Penalties, code_photo
from inlier.engine.topics.dictionary import Dictionary

HIT = np.dtype([("topic", "<u2"), ("strength", "<f2")])  # a stored code is a list of these
MOST_HITS = 16
# These were chosen by retrieval, on the training pairs and on warps of the training photos.
PENALTIES = Penalties(sparsity=1, coupling=10, word_sparsity=1)
_SWEEPS = 20
_CONTENDERS = 32  # topics, the nearest by cosine; all others are held at 0
_OWN_TOPIC = 0.3  # the cosine from which a topic has learned the photo, or a copy; another view has about 0.1
_BESIDE_OWN = 0.7  # the length of the rest of such a code
_POWER = 0.5  # of the image code, so that one topic does not drown the rest


class Fit(NamedTuple):
    """A photo coded with its contending topics."""

    topics: np.ndarray  # nearest first
    entries: np.ndarray  # of the dictionary, as topic x word of the bag
    coding: Coding
    own: np.ndarray  # the cosines of the first topics, if those were left out of the coding

    @classmethod
    def for_learning(cls, bag: Bag, dictionary: Dictionary, pull: np.ndarray | None = None) -> Fit:
        """`pull` is the gradient of any ranking loss, for every topic."""
        topics, entries, _ = _contenders(bag, dictionary)
        columns, pulls = dictionary.columns(bag, entries), 0 if pull is None else pull[topics]
        return cls(topics, entries, code_photo(bag.counts, columns, PENALTIES, _SWEEPS, pulls), np.empty(0))

    @classmethod
    def of(cls, bag: Bag, dictionary: Dictionary) -> Fit:
        """A topic that was learned from the photo itself would explain every word, and so is set apart."""
        topics, entries, cosines = _contenders(bag, dictionary)
        columns, own = dictionary.columns(bag, entries), cosines[cosines > _OWN_TOPIC]
        columns[: len(own)] = 0
        return cls(topics, entries, code_photo(bag.counts, columns, PENALTIES, _SWEEPS), own)

    def code(self) -> np.ndarray:
        """List the hits, strongest first, at length 1. A photo with any word at all hits some topic."""
        # Every photo has some of each contender by chance, which would make all codes of a small dictionary alike.
        beyond_chance = (self.coding.image - np.median(self.coding.image)).clip(0)
        strengths = _BESIDE_OWN * unit_rows(beyond_chance**_POWER)
        strengths[: len(self.own)] = unit_rows(self.own)
        if not strengths.any() and self.entries.size:
            strengths[0] = 1
        best = np.argsort(-strengths, kind="stable")[: min(np.count_nonzero(strengths), MOST_HITS)]
        code = np.empty(len(best), HIT)
        code["topic"], code["strength"] = self.topics[best], unit_rows(strengths[best])
        return code


def _contenders(bag: Bag, dictionary: Dictionary) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the topics nearest to a bag, their entries and their cosines."""
    cosines = dictionary.cosines(bag)
    topics = np.argsort(-cosines, kind="stable")[:_CONTENDERS]
    return topics, dictionary.entries(bag, topics), cosines[topics]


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
