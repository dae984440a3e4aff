"""Comparing two pictures or descriptor files, without a library. Among pages or frames, the best pair counts."""

from dataclasses import replace
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from inlier.engine.control import Control
from inlier.engine.matching.verification import (
    Verification,
    WithoutPixels,
    as_identical,
    merit,
    settled,
    verify,
    verify_positions,
)
from inlier.engine.matching.view import View
from inlier.engine.model.file import Model
from inlier.engine.results import Comparison, Excerpt, Position, Source
from inlier.engine.search.comparison import comparison_of
from inlier.engine.search.moments import Lead, best_moment
from inlier.engine.search.query import FileQuery, PictureQuery, Query, read_queries
from inlier.engine.signatures.dense import likeness

_SETTLED = 4  # of the best pairs are judged on their files
_PARTNERS = 2  # pictures of the second file, for each of the first, if both have several


class _Pairing(NamedTuple):
    a: Query
    b: Query
    verification: Verification


def match(first: Source, second: Source, model: Model) -> Comparison:
    firsts, seconds = read_queries(first, model.extractor), read_queries(second, model.extractor)
    a, b = next(firsts), next(seconds)
    if isinstance(a, PictureQuery) and isinstance(b, PictureQuery) and a.digest and a.digest == b.digest:
        return _comparison(_Pairing(a, b, as_identical(a.views[0], b.views[0])))
    queries, others = [a, *firsts], [b, *seconds]
    pairs = ((a, b) for a in queries for b in (_most_alike(a, others) if len(queries) > 1 else others))
    rough = nlargest(_SETTLED, (_Pairing(a, b, _verify(a, b, model)) for a, b in pairs), key=_merit)
    judged = (each._replace(verification=settled(each.verification, model.ranker.judges)) for each in rough)
    best, *rest = sorted(judged, key=_merit, reverse=True)
    if isinstance(second, Excerpt) or best.b.position.time is None or not isinstance(best.a, PictureQuery):
        return _comparison(best)
    leads = [Lead(each.b.position.time or 0, each.verification) for each in (best, *rest) if each.a is best.a]
    times = [other.position.time or 0 for other in others]
    time, verification = best_moment(best.a, second, leads, times, model.ranker.judges, Control())
    return replace(_comparison(best._replace(verification=verification)), position=Position(time=time))


def _most_alike(query: Query, others: list[Query]) -> list[Query]:
    def alike(other: Query) -> float:
        own, seen = query.views[0].dense, other.views[0].dense
        return 0 if own is None or seen is None else float(np.sum(likeness(own, seen[None])))

    return nlargest(_PARTNERS, others, key=alike)


def _verify(a: Query, b: Query, model: Model) -> Verification:
    if isinstance(a, PictureQuery) and isinstance(b, PictureQuery):
        return verify(a.views, b.as_stored(), model.ranker.judges)
    lengths = [query.descriptor.length for query in (a, b) if isinstance(query, FileQuery)]
    threshold = model.ranker.files[min(lengths, key=lambda length: length.budget).name].pair_threshold
    without_pixels = WithoutPixels(model.ranker.match_weights, threshold)
    return verify_positions(_as_stored(a), _as_stored(b), model.ranker.judges, without_pixels)


def _merit(pairing: _Pairing) -> tuple[float, ...]:
    return merit(pairing.verification)


def _comparison(pairing: _Pairing) -> Comparison:
    a, b, verification = pairing
    comparison = comparison_of(a.placed(verification.pair.a), b.placed(verification.pair.b), verification)
    return replace(comparison, position=b.position, query_position=a.position)


def _as_stored(query: Query) -> View:
    """Give only the features, and of a picture those that a library keeps."""
    if isinstance(query, FileQuery):
        return query.views[0]
    return View(query.as_stored().load_features)
