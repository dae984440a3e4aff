"""From scored candidates to the list of matches."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from inlier.engine.matching.verdict import Finding
from inlier.engine.matching.verification import Verification
from inlier.engine.results import Comparison, Match, Photo, Position, Verdict
from inlier.engine.search.comparison import Placed, comparison_of, unverified
from inlier.engine.search.query import Query
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader

_NOT_VERIFIED, _WHOLE = unverified(Finding()), Position()


def list_matches(
    reader: Reader,
    query: Query,
    pictures: np.ndarray,
    scores: np.ndarray,
    done: Mapping[int, Verification],
    times: Mapping[int, float],
    top: int,
) -> tuple[Match, ...]:
    """Make a match of each file of the best pictures. `done` and the refined `times` go by place among the pictures."""
    contents, order = photos.pages_and_frames(reader, pictures), np.argsort(-scores, kind="stable").tolist()
    best_of = {contents.get(int(pictures[at])): at for at in reversed(order)}
    best = [at for at in order if (content := contents.get(int(pictures[at]))) is None or best_of[content] == at][:top]
    files = photos.by_picture(reader, pictures[best].tolist())
    listed = [(at, photo) for at in best for photo in files[int(pictures[at])]]
    matches = []
    for place, photo in listed[:top]:
        comparison = _NOT_VERIFIED
        if verification := done.get(place):
            other = Placed.on(verification.pair.b.features, (photo.width, photo.height))
            comparison = comparison_of(query.placed(verification.pair.a), other, verification)
        if comparison.verified and photo.online and not os.path.isfile(photo.path):  # noqa: PTH113 (never raises)
            photo = replace(photo, online=False)
        if place in times:
            photo = replace(photo, time=times[place])
        matches.append(as_match(comparison, photo, float(scores[place]), query.position))
    return tuple(matches)


def as_match(comparison: Comparison, photo: Photo, score: float, query_position: Position = _WHOLE) -> Match:
    placed: dict[str, Any] = vars(comparison) | {"position": photo.position, "query_position": query_position}
    return Match(**placed, photo=photo, score=score)


def best_of_each_file(matches: Iterable[Match]) -> tuple[Match, ...]:
    """Sort the matches, best first, and keep one of each file. Among equals the earlier comes first."""
    best: dict[Path, Match] = {}
    for match in matches:
        known = best.setdefault(match.path, match)
        if match.score > known.score and known.verdict is not Verdict.IDENTICAL:
            best[match.path] = match
    return tuple(sorted(best.values(), key=lambda match: -match.score))
