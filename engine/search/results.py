"""From scored candidates to the list of matches."""

import os
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from inlier.engine.matching.verdict import Finding
from inlier.engine.matching.verification import Verification
from inlier.engine.results import Match
from inlier.engine.search.comparison import Placed, comparison_of, unverified
from inlier.engine.search.query import Query
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader

_NOT_VERIFIED = unverified(Finding())


def list_matches(
    reader: Reader, query: Query, pictures: np.ndarray, scores: np.ndarray, done: Mapping[int, Verification], top: int
) -> tuple[Match, ...]:
    """Make a match of each file of the best pictures. `done` has the verifications by place among the pictures."""
    best = np.argsort(-scores, kind="stable")[:top].tolist()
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
        matches.append(Match(**vars(comparison), photo=photo, score=float(scores[place])))
    return tuple(matches)
