"""Comparing two pictures or descriptor files, without a library. Among pages or frames, the best pair counts."""

from collections.abc import Iterator
from dataclasses import replace
from heapq import nlargest
from itertools import chain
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
from inlier.engine.one_thread import one_thread
from inlier.engine.results import Comparison, Excerpt, Position, Source
from inlier.engine.search.comparison import Placed, comparison_of
from inlier.engine.search.file_query import FileQuery
from inlier.engine.search.moments import Lead, best_moment
from inlier.engine.search.query import PictureQuery, Query, read_queries
from inlier.engine.search.stored import highest
from inlier.engine.signatures.dense import likeness

_SETTLED = 4  # of the best pairs are judged on their files
_PARTNERS = 2  # pictures of the second file, for each of the first, if both have several


class _Other(NamedTuple):
    """A picture of the second file. It holds no pixels, since there may be thousands."""

    view: View
    size: tuple[int, int]
    position: Position
    file: FileQuery | None

    @classmethod
    def of(cls, query: Query) -> _Other:
        if isinstance(query, FileQuery):
            return cls(query.views[0], query.size, query.position, query)
        return cls(query.as_stored(), query.size, query.position, None)


class _Pairing(NamedTuple):
    a: Query
    b: _Other
    verification: Verification

    @property
    def merit(self) -> tuple[float, ...]:
        return merit(self.verification)

    def comparison(self) -> Comparison:
        pair = self.verification.pair
        found = comparison_of(self.a.placed(pair.a), Placed.on(pair.b.features, self.b.size), self.verification)
        return replace(found, position=self.b.position, query_position=self.a.position)


@one_thread
def match(first: Source, second: Source, model: Model) -> Comparison:
    firsts, seconds = read_queries(first, model), read_queries(second, model)
    a, b, judges = next(firsts), next(seconds), model.ranker.judges
    if isinstance(a, PictureQuery) and isinstance(b, PictureQuery) and a.digest and a.digest == b.digest:
        return _Pairing(a, _Other.of(b), as_identical(a.views[0], b.views[0])).comparison()
    others = [_Other.of(each) for each in chain([b], seconds)]
    has_several = a.position != Position() and not isinstance(first, Excerpt)
    pairs = ((a, b) for a in chain([a], firsts) for b in (_most_alike(a, others) if has_several else others))
    rough = nlargest(_SETTLED, (_Pairing(a, b, _verify(a, b, model)) for a, b in pairs), key=lambda each: each.merit)
    judged = (each._replace(verification=settled(each.verification, judges)) for each in rough)
    best, *rest = sorted(judged, key=lambda each: each.merit, reverse=True)
    if isinstance(second, Excerpt) or best.b.position.time is None or not isinstance(best.a, PictureQuery):
        return best.comparison()
    leads = [Lead(each.b.position.time or 0, each.verification) for each in (best, *rest) if each.a is best.a]
    times = [other.position.time or 0 for other in others]
    time, verification = best_moment(best.a, second, leads, times, judges, Control())
    return _Pairing(best.a, best.b._replace(position=Position(time=time)), verification).comparison()


def _most_alike(query: Query, others: list[_Other]) -> Iterator[_Other]:
    if len(others) <= _PARTNERS or (own := query.views[0].dense) is None:
        return iter(others)
    texture, colour = likeness(own, np.array([other.view.dense for other in others]))
    return (others[at] for at in highest(texture + colour, _PARTNERS))


def _verify(a: Query, b: _Other, model: Model) -> Verification:
    if isinstance(a, PictureQuery) and not b.file:
        return verify(a.views, b.view, model.ranker.judges)
    lengths = [query.length for query in (a, b.file) if isinstance(query, FileQuery)]
    threshold = max(model.ranker.files[length.label].pair_threshold for length in lengths)
    # Only the features count, and of a picture those that a library keeps.
    flips = a.views[1:] if all(length.has_words for length in lengths) else ()
    own = [
        View(view.load_features, mirrored=view.mirrored, inverted=view.inverted) for view in (_Other.of(a).view, *flips)
    ]
    how = WithoutPixels(model.ranker.match_weights, threshold)
    return verify_positions(own, View(b.view.load_features), model.ranker.judges, how)
