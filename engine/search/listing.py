"""Scores, and the list of matches in their order."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from inlier.engine.results import Comparison, Match, Photo, Verdict

RANKS = {Verdict.SIMILAR: 0, Verdict.SAME_SUBJECT: 1, Verdict.SAME_PHOTO: 2, Verdict.IDENTICAL: 3}


def as_score(verdict: Verdict, log_odds: float) -> float:
    """The verdict's rank, plus a fraction that is a half at even odds."""
    return RANKS[verdict] + 0.5 + math.atan(log_odds / 5) / math.pi


def list_matches(
    contents: Sequence[int],
    scores: np.ndarray,
    photos: Mapping[int, list[Photo]],
    compare: Callable[[int, tuple[int, int]], Comparison],
    top: int,
) -> tuple[Match, ...]:
    """A match for each file of the best contents. `compare` takes a place among them, and that photo's size."""
    matches: list[Match] = []
    for place in np.argsort(-scores, kind="stable").tolist():
        for photo in photos[contents[place]]:
            if len(matches) == top:
                return tuple(matches)
            comparison = compare(place, (photo.width, photo.height))
            if comparison.verified and photo.online and not os.path.isfile(photo.path):  # noqa: PTH113 (never raises)
                photo = replace(photo, online=False)
            matches.append(Match(**vars(comparison), photo=photo, score=float(scores[place])))
    return tuple(matches)
