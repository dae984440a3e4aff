"""Comparing two pictures or descriptor files, without a library."""

from inlier.engine.analysis import Analysis
from inlier.engine.images.decode import Source
from inlier.engine.matching.verification import View, WithoutPixels, as_identical, verify, verify_whole_frame
from inlier.engine.model.file import Model
from inlier.engine.results import Comparison
from inlier.engine.search.comparison import comparison_of
from inlier.engine.search.query import FileQuery, PictureQuery, Query, read_query


def match(first: Source, second: Source, model: Model) -> Comparison:
    a, b = read_query(first, model.extractor), read_query(second, model.extractor)
    if not (isinstance(a, PictureQuery) and isinstance(b, PictureQuery)):
        lengths = [query.descriptor.length for query in (a, b) if isinstance(query, FileQuery)]
        threshold = model.ranker.files[min(lengths, key=lambda length: length.budget).name].pair_threshold
        without_pixels = WithoutPixels(model.ranker.match_weights, threshold)
        verification = verify([_as_stored(a)], _as_stored(b), without_pixels=without_pixels)
    elif a.digest == b.digest:
        verification = as_identical(a.views[0], b.views[0])
    elif not (verification := verify(a.views, b.views[0])).verified:
        verification = verify_whole_frame(a.views[0], a.analysis.thumbnail, b.views[0]) or verification
    return comparison_of(a.placed(verification.view), b.placed(verification.other), verification)


def _as_stored(query: Query) -> View:
    """Give a picture only the features that a library keeps, since the files' thresholds were trained on those."""
    if isinstance(query, FileQuery):
        return query.views[0]
    return View(lambda: Analysis(query.picture, query.extractor).features)
