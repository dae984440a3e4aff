"""Scores, and the list of matches in their order."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from inlier.engine.library import catalogue
from inlier.engine.library.record import Record
from inlier.engine.results import Comparison, Match, Verdict

RANKS = {Verdict.SIMILAR: 0, Verdict.SAME_SUBJECT: 1, Verdict.SAME_PHOTO: 2, Verdict.IDENTICAL: 3}
_SPARE = 10  # during a refresh, a content may have lost its last file


def as_score(verdict: Verdict, log_odds: float) -> float:
    """The verdict's rank, plus a fraction that is a half at even odds."""
    return RANKS[verdict] + 0.5 + math.atan(log_odds / 5) / math.pi


def list_matches(
    record: Record,
    contents: Sequence[int],
    scores: np.ndarray,
    compare: Callable[[int, tuple[int, int]], Comparison],
    top: int,
) -> tuple[Match, ...]:
    """A match for each file of the best contents. `compare` takes a place among them, and that photo's size."""
    matches: list[Match] = []
    best = np.argsort(-scores, kind="stable").tolist()[: top + _SPARE]
    photos = catalogue.photos_by_content(record, [contents[place] for place in best])
    for place in best:
        for photo in photos[contents[place]]:
            if len(matches) == top:
                return tuple(matches)
            comparison = compare(place, (photo.width, photo.height))
            if comparison.verified and photo.online and not os.path.isfile(photo.path):  # noqa: PTH113 (never raises)
                photo = replace(photo, online=False)
            matches.append(Match(**vars(comparison), photo=photo, score=float(scores[place])))
    return tuple(matches)
