"""Which of a photo's words answer to which of its topics, as in [CTD] figure 5."""

import numpy as np

from inlier.engine.topics.bags import Bag
from inlier.engine.topics.codes import Fit
from inlier.engine.topics.dictionary import Dictionary

NO_TOPIC = -1
_RECURS = 1.5  # times the share of a word that one of a topic's photos has once


def answers(bag: Bag, fit: Fit, dictionary: Dictionary, may_have_taught: bool) -> np.ndarray:
    """Give each word of a bag the hit that explains it best, among those of which it is typical.

    A photo that taught its strongest topic has all its words there, so only those that recur in it count.
    """
    if not len(hits := fit.code()["topic"]):
        return np.empty(0, int)
    shares = dictionary.shares[fit.entries] * (fit.entries >= 0)
    is_typical = np.isin(fit.topics, hits)[:, None] & (shares > dictionary.background[bag.words])
    if may_have_taught:
        own, size = fit.topics == hits[0], np.count_nonzero(dictionary.topics == hits[0])
        is_typical[own] &= shares[own] * size > _RECURS * bag.counts
    best = (is_typical * fit.coding.words * fit.coding.columns).argmax(axis=0)
    return np.where(is_typical.any(axis=0), fit.topics[best].astype(int), NO_TOPIC)
