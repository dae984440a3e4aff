"""Scoring visual words by a selective match kernel (after ASMK, Tolias et al., 2013)."""

import math
from collections.abc import Sequence

import numpy as np

from inlier.engine.index.inverted_file import InvertedFile
from inlier.engine.kernel import helper, kernel, popcount, prefetch
from inlier.engine.signatures.layout import BITS

_MOST_DISTANCE = 24
_NEXT_CHOICE = 4.0  # times less telling than the word before it is each further word of a feature
_LAST_FEATURE = 2  # times less telling than the most relevant
_SELECTIVITY = ((1 - np.arange(BITS + 1) / (BITS / 2)) ** 2).astype(np.float32)
_TURNS = 12
_LEVEL_BONUS = 1.5  # most photos of one place are the same way up
_ANY_TURN_SHARE = 0.2
_AHEAD = 8  # blocks
_HIT = np.dtype([("photo", np.uint16), ("turn", np.uint8), ("distance", np.uint8)])


def score_words(
    query: np.ndarray, inverted_files: Sequence[InvertedFile], most_postings: float = math.inf
) -> np.ndarray:
    """Score each picture of each inverted file in turn, reading no more than so many postings.

    `query` is feature x choice of WORD, with the most relevant feature and its nearest word first.
    """
    codes, angles = np.ascontiguousarray(query["residual"]), np.ascontiguousarray(query["angle"][:, 0])
    words = query["word"].astype(np.int64)
    lists = [[file.starts.take(words + side, mode="clip") for side in (0, 1)] for file in inverted_files]
    lengths = sum((ends - starts for starts, ends in lists), np.zeros(words.shape, np.int64))
    is_read = _worth_reading(lengths, most_postings)
    room = np.empty(lengths[is_read].sum(), _HIT)  # mostly never touched
    found, popularity = [], np.zeros(len(query), np.float32)
    for file, (starts, ends) in zip(inverted_files, lists, strict=True):
        latest, firsts = np.full(len(file.ids), -1, np.int32), np.zeros(len(query) + 1, np.int64)
        asked = starts, np.where(is_read, ends, starts), codes, angles
        _find_hits(*asked, *file[3:], latest, room, firsts, popularity)
        found.append((room, firsts, latest))
        room = room[firsts[-1] :]
    # A feature that answers all over the library, like a letter or a logo, says little about any one photo.
    rarity = 1 / np.sqrt(1 + popularity)
    scores = [np.zeros(0, np.float32)]
    for file, hits in zip(inverted_files, found, strict=True):
        scores.append(_vote(*hits, rarity, file.lengths, np.empty((len(file.ids), _TURNS), np.float32)))
    return np.concatenate(scores)


def _worth_reading(lengths: np.ndarray, postings: float) -> np.ndarray:
    """Choose the lists that promise most for their length: those of rare, near words of relevant features."""
    if lengths.sum() <= postings:
        return np.ones(lengths.shape, bool)
    costs = lengths * _NEXT_CHOICE ** np.arange(lengths.shape[1]) * np.linspace(1, _LAST_FEATURE, len(lengths))[:, None]
    order, is_read = np.argsort(costs, axis=None), np.zeros(lengths.shape, bool)
    is_read.flat[order[lengths.flat[order].cumsum() <= postings]] = True
    return is_read


@kernel
def _find_hits(
    starts: np.ndarray,
    ends: np.ndarray,
    codes: np.ndarray,
    query_angles: np.ndarray,
    photos: np.ndarray,
    residuals: np.ndarray,
    angles: np.ndarray,
    latest: np.ndarray,
    hits: np.ndarray,
    firsts: np.ndarray,
    popularity: np.ndarray,
) -> None:
    """Find the best hit of each query feature in each photo, so that repeated texture counts once."""
    count, upcoming, done, last_photo = 0, _blocks(starts, ends), 0, np.uint16(len(latest) - 1)
    for feature in range(len(codes)):
        first = count
        for choice in range(codes.shape[1]):
            code, end = codes[feature, choice], np.int64(ends[feature, choice])
            for start in range(np.int64(starts[feature, choice]), end, 64):
                # Memory is the bottleneck, so later postings are fetched while these are compared.
                ahead, done = upcoming[done + _AHEAD], done + 1
                for line in range(0, 64, 8):
                    prefetch(residuals, ahead + line)
                prefetch(photos, ahead)
                prefetch(photos, ahead + 32)
                prefetch(angles, ahead)
                block, near = residuals[start : min(start + 64, end)], np.uint64(0)
                for at in range(len(block)):  # a mask, since a branch here would stop the loop from vectorising
                    near |= np.uint64(popcount(block[at] ^ code) <= _MOST_DISTANCE) << np.uint64(at)
                while near:
                    rest = near & (near - np.uint64(1))
                    posting, near = start + popcount((near ^ rest) - np.uint64(1)), rest
                    photo = min(photos[posting], last_photo)  # so that a flaw on the disk can't crash it
                    distance = popcount(residuals[posting] ^ code)
                    if latest[photo] < first:
                        latest[photo], count = count, count + 1
                    elif hits[latest[photo]]["distance"] <= distance:
                        continue
                    hit = hits[latest[photo]]
                    hit["photo"], hit["distance"] = photo, distance
                    hit["turn"] = np.uint8(angles[posting] - query_angles[feature]) * _TURNS // 256
        for hit in hits[first:count]:
            popularity[feature] += _SELECTIVITY[hit["distance"]]
        firsts[feature + 1] = count


@helper
def _blocks(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """List where each run of 64 postings starts, in the order of their use, and some more to spare."""
    size = _AHEAD
    for at in range(starts.size):
        size += (np.int64(ends.flat[at]) - starts.flat[at] + 63) // 64
    blocks, count = np.empty(size, np.int64), 0
    for at in range(starts.size):
        for start in range(np.int64(starts.flat[at]), np.int64(ends.flat[at]), 64):
            blocks[count], count = start, count + 1
    return blocks


@kernel
def _vote(
    hits: np.ndarray, firsts: np.ndarray, latest: np.ndarray, rarity: np.ndarray, lengths: np.ndarray, votes: np.ndarray
) -> np.ndarray:
    """Sum each photo's score, mostly from the hits that agree on how it is turned."""
    for photo in range(len(votes)):
        for turn in range(_TURNS * (latest[photo] >= 0)):  # a brief search hits few photos
            votes[photo, turn] = 0
    for feature in range(len(rarity)):
        for hit in hits[firsts[feature] : firsts[feature + 1]]:
            votes[hit["photo"], hit["turn"]] += _SELECTIVITY[hit["distance"]] * rarity[feature]
    scores = np.zeros(len(votes), np.float32)
    for photo in range(len(votes)):
        if latest[photo] < 0:
            continue
        best, total = _LEVEL_BONUS * (votes[photo, 0] + votes[photo, _TURNS - 1]), votes[photo, 0]
        for turn in range(1, _TURNS):
            best, total = max(best, votes[photo, turn] + votes[photo, turn - 1]), total + votes[photo, turn]
        scores[photo] = (best + _ANY_TURN_SHARE * total) / math.sqrt(lengths[photo] + 100)
    return scores


def typical_score(scores: np.ndarray) -> float:
    """Return what the better unrelated pictures score: the unit in which a score means the same in any library."""
    rank = min(30, len(scores) // 2)
    return float(-np.partition(-scores, rank)[rank]) + 1e-3 if len(scores) else 1.0
