"""Which of a photo's words answer to which of its topics, as in [CTD] figure 5."""

import numpy as np

from inlier.engine.topics.bags import Bag
from inlier.engine.topics.codes import Fit
from inlier.engine.topics.dictionary import Dictionary

NO_TOPIC = -1
_RECURS = 1.5  # times the share of a word that one of a topic's photos has once


def answers(bag: Bag, fit: Fit, dictionary: Dictionary) -> np.ndarray:
    """Give each word of a bag the nearest of the hits of which it is typical.

    A topic that has learned the photo has all its words, so only those that recur in it count.
    """
    if not len(hits := fit.code()["topic"]):
        return np.empty(0, int)
    shares = dictionary.shares[fit.entries] * (fit.entries >= 0)
    is_typical = np.isin(fit.topics, hits)[:, None] & (shares > dictionary.background[bag.words])
    for row, topic in enumerate(fit.topics[: len(fit.own)]):
        is_typical[row] &= shares[row] * np.count_nonzero(dictionary.topics == topic) > _RECURS * bag.counts
    return np.where(is_typical.any(axis=0), fit.topics[is_typical.argmax(axis=0)], NO_TOPIC)
