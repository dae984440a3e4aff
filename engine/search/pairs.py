"""Comparing two pictures or descriptor files, without a library."""

from inlier.engine.images.decode import Source
from inlier.engine.matching.verification import WithoutPixels, as_identical, settled, verify, verify_positions
from inlier.engine.matching.view import View
from inlier.engine.model.file import Model
from inlier.engine.results import Comparison
from inlier.engine.search.comparison import comparison_of
from inlier.engine.search.query import FileQuery, PictureQuery, Query, read_query


def match(first: Source, second: Source, model: Model) -> Comparison:
    a, b = read_query(first, model.extractor), read_query(second, model.extractor)
    judges = model.ranker.judges
    if not (isinstance(a, PictureQuery) and isinstance(b, PictureQuery)):
        lengths = [query.descriptor.length for query in (a, b) if isinstance(query, FileQuery)]
        threshold = model.ranker.files[min(lengths, key=lambda length: length.budget).name].pair_threshold
        without_pixels = WithoutPixels(model.ranker.match_weights, threshold)
        verification = verify_positions(_as_stored(a), _as_stored(b), judges, without_pixels)
    elif a.digest == b.digest:
        verification = as_identical(a.views[0], b.views[0])
    else:
        verification = settled(verify(a.views, b.as_stored(), judges), judges)
    return comparison_of(a.placed(verification.pair.a), b.placed(verification.pair.b), verification)


def _as_stored(query: Query) -> View:
    """Give only the features, and of a picture those that a library keeps."""
    if isinstance(query, FileQuery):
        return query.views[0]
    return View(query.as_stored().load_features)
