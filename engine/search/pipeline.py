"""A search from end to end: sources propose, fusion orders, the best are verified, and fusion orders again."""

import time
from collections.abc import Callable

import numpy as np

from inlier.engine.control import Control
from inlier.engine.images.decode import Source
from inlier.engine.index.live import Index
from inlier.engine.matching.judge import Explanation
from inlier.engine.matching.verdict import Finding
from inlier.engine.matching.verification import Verification, WithoutPixels
from inlier.engine.model.file import Model
from inlier.engine.model.ranker import Weights
from inlier.engine.results import Region, Results
from inlier.engine.search import fusion
from inlier.engine.search.candidates import CandidateSource, Shortlist, shortlist
from inlier.engine.search.query import FileQuery, PictureQuery, read_query
from inlier.engine.search.results import list_matches
from inlier.engine.search.sources.dense import DenseSource
from inlier.engine.search.sources.digest import DigestSource
from inlier.engine.search.sources.scfv import ScfvSource
from inlier.engine.search.sources.words import WordSource, depth
from inlier.engine.search.verification import Reranking, verify_for_file
from inlier.engine.store import decided, photos
from inlier.engine.store.connection import Reader, Store

# To add a source, list it here. Its evidence counts once the ranker has a weight of that name.
SOURCES: list[Callable[[PictureQuery, Reader, Index], CandidateSource]] = [WordSource, DenseSource, DigestSource]

_FEWEST_FROM_EACH = 100  # candidates
_ONLY_A_LOGO = 0.8  # the probability from which inliers don't count in the ranking; a shop's sign stays below it
_VERIFIED_FOR_A_FILE = 120  # it has no words to screen by, and its global descriptor ranks poorly


def search(
    source: Source, region: Region | None, top: int, model: Model, store: Store, index: Index, control: Control
) -> Results:
    started, ranker = time.perf_counter(), model.ranker
    query = read_query(source, model.extractor, region)
    with store.reading() as reader:
        if isinstance(query, FileQuery):
            for_length = ranker.files[query.descriptor.length.name]
            weights = for_length.weights
            candidates = shortlist(reader, [ScfvSource(query, reader)], weights, max(top, _VERIFIED_FOR_A_FILE))
            without_pixels = WithoutPixels(ranker.match_weights, for_length.search_threshold)
            done = verify_for_file(
                query, candidates.pictures[:_VERIFIED_FOR_A_FILE], ranker.judges, without_pixels, store, control
            )
        else:
            weights = ranker.reranking
            candidates = picture_shortlist(query, reader, index, ranker.shortlist, top)
            done = Reranking(query, candidates, ranker.judges, store, reader, control).run(depth(index))
        matches = list_matches(reader, query, candidates.pictures, _scores(candidates, done, weights), done, top)
        searched, unfinished = photos.count(reader), decided.is_unfinished(reader)
    return Results(matches, searched, unfinished, query.has_little_detail, time.perf_counter() - started)


def picture_shortlist(query: PictureQuery, reader: Reader, index: Index, weights: Weights, top: int) -> Shortlist:
    sources = [source(query, reader, index) for source in SOURCES]
    return shortlist(reader, sources, weights, max(top, _FEWEST_FROM_EACH))


def _scores(candidates: Shortlist, done: dict[int, Verification], weights: Weights) -> np.ndarray:
    count = len(candidates.pictures)
    findings, telling = [Finding()] * count, {}
    for place, verification in done.items():
        findings[place] = verification.finding
        if verification.finding.chances[Explanation.LOGO] < _ONLY_A_LOGO:
            telling[place] = verification.pair.geometry
    geometric = fusion.geometric_evidence([telling.get(place) for place in range(count)])
    odds = fusion.log_odds({**candidates.evidence, **geometric}, weights, count)
    return np.array([fusion.score(finding, each) for finding, each in zip(findings, odds.tolist(), strict=True)])
