"""Scoring visual words by a selective match kernel (after ASMK, Tolias et al., 2013)."""

from collections.abc import Sequence

import numpy as np

from inlier.engine.kernel import kernel, popcount
from inlier.engine.search.segment import Segment
from inlier.engine.signatures.layout import BITS

_MOST_DISTANCE = 24
_SELECTIVITY = ((1 - np.arange(BITS + 1) / (BITS / 2)) ** 2).astype(np.float32)
_TURNS = 12
_LEVEL_BONUS = 1.5  # most photos of one place are the same way up
_ANY_TURN_SHARE = 0.2
_HIT = np.dtype([("feature", np.int32), ("photo", np.uint16), ("turn", np.uint16), ("gain", np.float32)])


def score_words(query: np.ndarray, segments: Sequence[Segment]) -> np.ndarray:
    """A score for each photo of each segment in turn. `query` is feature x choice of WORD."""
    words, residuals, angles = (np.ascontiguousarray(query[name]) for name in ("word", "residual", "angle"))
    popularity = np.zeros(len(query), np.float32)
    found = []
    for segment in segments:
        hits = np.empty(np.diff(segment.starts, append=segment.starts[-1]).take(words, mode="clip").sum(), _HIT)
        latest = np.full(len(segment.ids), -1, np.int32)
        found.append(hits[: _find_hits(words, residuals, angles, *segment[2:], latest, hits, popularity)])
    # A feature that answers all over the library, like a letter or a logo, says little about any one photo.
    rarity = 1 / np.sqrt(1 + popularity)
    scores = [np.zeros(0, np.float32)]
    for segment, hits in zip(segments, found, strict=True):
        votes = np.zeros((_TURNS, len(segment.ids)), np.float32)
        _vote(hits, rarity, votes)
        agreeing = votes + np.roll(votes, 1, axis=0)
        agreeing[0] *= _LEVEL_BONUS
        scores.append((agreeing.max(axis=0) + _ANY_TURN_SHARE * votes.sum(axis=0)) / np.sqrt(segment.lengths + 100))
    return np.concatenate(scores)


@kernel
def _find_hits(
    words: np.ndarray,
    codes: np.ndarray,
    query_angles: np.ndarray,
    starts: np.ndarray,
    photos: np.ndarray,
    residuals: np.ndarray,
    angles: np.ndarray,
    latest: np.ndarray,
    hits: np.ndarray,
    popularity: np.ndarray,
) -> int:
    """The best hit of each query feature in each photo, so that repeated texture counts once."""
    count = 0
    for feature in range(len(words)):
        first = count
        for choice in range(words.shape[1]):
            word, code = words[feature, choice], codes[feature, choice]
            if word + 1 >= len(starts):
                continue
            for posting in range(starts[word], starts[word + 1]):
                distance = popcount(residuals[posting] ^ code)
                if distance > _MOST_DISTANCE:
                    continue
                photo = photos[posting]
                if latest[photo] < first:
                    latest[photo], count = count, count + 1
                elif hits[latest[photo]]["gain"] >= _SELECTIVITY[distance]:
                    continue
                hit = hits[latest[photo]]
                hit["feature"], hit["photo"], hit["gain"] = feature, photo, _SELECTIVITY[distance]
                hit["turn"] = np.uint8(angles[posting] - query_angles[feature, choice]) * _TURNS // 256
        for at in range(first, count):
            popularity[feature] += hits[at]["gain"]
    return count


@kernel
def _vote(hits: np.ndarray, rarity: np.ndarray, votes: np.ndarray) -> None:
    for hit in hits:
        votes[hit["turn"], hit["photo"]] += hit["gain"] * rarity[hit["feature"]]


def typical_score(scores: np.ndarray) -> float:
    """What the better strangers score: the unit in which a word score means the same in any library."""
    rank = min(30, len(scores) // 2)
    return float(-np.partition(-scores, rank)[rank]) + 1e-3 if len(scores) else 1.0
