"""Reckoning how long a network will take on this computer, before it has been downloaded."""

import timeit

import numpy as np

from inlier.engine.networks.catalogue import PUBLISHED
from inlier.engine.results import Network

_TOKENS, _WIDTH = 196, 768  # a product like those in the networks
_AGAINST_FLOATS = 0.7  # a network's time, against that of its multiplications in floats; 0.5 to 1 by the processor


def seconds_a_photo(network: Network) -> float:
    """Give the time that one core needs."""
    tokens, weights = np.ones((_TOKENS, _WIDTH), np.float32), np.ones((_WIDTH, _WIDTH), np.float32)
    seconds = min(timeit.repeat(lambda: tokens @ weights, number=1, repeat=5))
    return _AGAINST_FLOATS * seconds * PUBLISHED[network].multiplications / (_TOKENS * _WIDTH**2)
