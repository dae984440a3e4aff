"""A search from end to end: sources propose, fusion orders, the best are verified, and fusion orders again."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inlier.engine.control import Control
from inlier.engine.errors import NetworkUnavailable
from inlier.engine.index.live import Index
from inlier.engine.matching.judge import APPEARANCE, Explanation
from inlier.engine.matching.verdict import Finding
from inlier.engine.matching.verification import Verification, WithoutPixels
from inlier.engine.model.file import Model
from inlier.engine.model.ranker import Weights
from inlier.engine.one_thread import one_thread
from inlier.engine.results import Coverage, Match, Network, Region, Results, Source
from inlier.engine.search import fusion
from inlier.engine.search.candidates import CandidateSource, Shortlist, described, shortlist
from inlier.engine.search.file_query import FileQuery
from inlier.engine.search.moments import Moments
from inlier.engine.search.networks import Networks, coverage_of
from inlier.engine.search.query import PictureQuery, Query, read_queries
from inlier.engine.search.results import best_of_each_file, list_matches
from inlier.engine.search.sheets import is_accounted_for, prints_on
from inlier.engine.search.sources.appearance import AppearanceSource, order_of_showing, order_of_verifying
from inlier.engine.search.sources.dense import DenseSource
from inlier.engine.search.sources.digest import DigestSource
from inlier.engine.search.sources.scfv import ScfvSource
from inlier.engine.search.sources.words import WordSource, depth
from inlier.engine.search.surroundings import by_surroundings
from inlier.engine.search.verification import VERIFIED_FOR_A_FILE, Reranking, verify_for_file
from inlier.engine.store import decided, photos
from inlier.engine.store.connection import Reader, Store

# To add a source, list it here. Its evidence counts once the ranker has a weight of that name.
SOURCES: list[Callable[[PictureQuery, Reader, Index], CandidateSource]] = [WordSource, DenseSource, DigestSource]

_FEWEST_FROM_EACH = 100  # candidates
_ONLY_A_LOGO = 0.8  # the probability from which inliers don't count in the ranking; a shop's sign stays below it


class Examined(NamedTuple):
    """A search's candidates, after the best have been verified."""

    candidates: Shortlist
    done: dict[int, Verification]  # by place
    weights: Weights  # that join the candidates' evidence with their geometry
    coverage: Coverage | None = None

    def odds(self) -> np.ndarray:
        """Give each candidate's log odds of a match, on all but its appearance."""
        telling = {
            place: verification.pair.geometry
            for place, verification in self.done.items()
            if verification.finding.chances[Explanation.LOGO] < _ONLY_A_LOGO
        }
        count = len(self.candidates.pictures)
        geometric = fusion.geometric_evidence([telling.get(place) for place in range(count)])
        return fusion.log_odds({**self.candidates.evidence, **geometric}, self.weights, count)

    def scores(self) -> np.ndarray:
        odds, evidence = self.odds(), self.candidates.evidence
        if APPEARANCE in evidence:
            odds = order_of_showing(odds, evidence)
        findings = (self.done[place].finding if place in self.done else Finding() for place in range(len(odds)))
        return np.array([*map(fusion.score, findings, odds.tolist(), strict=True)])


@dataclass(frozen=True)
class Search:
    """What a search works with."""

    model: Model
    store: Store
    index: Index
    networks: Networks
    control: Control

    @one_thread
    def run(self, source: Source, region: Region | None, top: int) -> Results:
        """Search with each picture of the source, and each print on those, and keep the best match of each file."""
        started, matches, is_faint, coverage = time.perf_counter(), tuple[Match, ...](), True, None
        key = b""
        with self.store.reading() as reader:
            moments = Moments(self.model.ranker.judges, reader, self.control)
            for query in read_queries(source, self.model, region, self.control.checkpoint):
                found, coverage = self._matches(query, reader, moments, top)
                if region and isinstance(query, PictureQuery):
                    found += self._by_surroundings(source, query, found, reader, moments, top)
                key = key or query.key
                matches, is_faint = best_of_each_file([*matches, *found])[:top], is_faint and query.has_little_detail
                for part in _prints_in(query, found):
                    verified = (match for match in self._matches(part, reader, moments, top)[0] if match.verified)
                    matches = best_of_each_file([*matches, *verified])[:top]
            searched, unfinished = photos.count(reader), decided.is_unfinished(reader)
        return Results(matches, searched, unfinished, is_faint, time.perf_counter() - started, coverage, key)

    def _matches(
        self, query: Query, reader: Reader, moments: Moments, top: int
    ) -> tuple[tuple[Match, ...], Coverage | None]:
        if isinstance(query, FileQuery):
            examined, times = self.for_file(query, reader, top), {}
        else:
            examined = self.for_picture(query, reader, top)
            times = moments.refine(query, examined.candidates.pictures, examined.done)
        pictures, scores = examined.candidates.pictures, examined.scores()
        return list_matches(reader, query, pictures, scores, examined.done, times, top), examined.coverage

    def _by_surroundings(
        self, source: Source, box: PictureQuery, found: Sequence[Match], reader: Reader, moments: Moments, top: int
    ) -> tuple[Match, ...]:
        known = {match.path for match in found if match.verified}
        of_whole, _ = self._matches(PictureQuery.read(source, self.model.extractor), reader, moments, top)
        return tuple(by_surroundings(box, (each for each in of_whole if each.path not in known), reader, self.control))

    def for_file(self, query: FileQuery, reader: Reader, top: int) -> Examined:
        ranker = self.model.ranker
        for_length = ranker.files[query.length.label]
        sources: list[CandidateSource] = [ScfvSource(query, reader)]
        if query.length.has_frames_and_colour:
            sources.append(DenseSource(query, reader, self.index))
        if query.length.has_words:
            sources.append(WordSource(query, reader, self.index))
        candidates = shortlist(reader, sources, for_length.shortlist, max(top, VERIFIED_FOR_A_FILE))
        how = WithoutPixels(ranker.match_weights, for_length.search_threshold)
        done = verify_for_file(query, candidates, ranker.judges, how, self.store, self.control)
        return Examined(candidates, done, for_length.reranking)

    def for_picture(self, query: PictureQuery, reader: Reader, top: int) -> Examined:
        ranker, count = self.model.ranker, max(top, _FEWEST_FROM_EACH)
        sources = [source(query, reader, self.index) for source in SOURCES]
        if not (appearance := self._appearance(query, reader)):
            candidates = shortlist(reader, sources, ranker.shortlist, count)
            return Examined(candidates, self._verify(query, candidates, reader), ranker.reranking)
        candidates = shortlist(reader, [*sources, appearance], ranker.shortlist, count)
        candidates = candidates.ordered_by(order_of_verifying(candidates.odds, candidates.evidence))
        done = self._verify(query, candidates, reader)
        expanded = appearance.expanded([candidates.pictures[place] for place in done if done[place].verified])
        further = photos.present(reader, np.setdiff1d(expanded.propose(count), candidates.pictures))
        widened = described(
            np.array([*candidates.pictures, *further], np.int64), [*sources, expanded], ranker.shortlist
        )
        return Examined(widened, done, ranker.reranking, coverage_of(appearance.vectors, reader))

    def _verify(self, query: PictureQuery, candidates: Shortlist, reader: Reader) -> dict[int, Verification]:
        reranking = Reranking(query, candidates, self.model.ranker.judges, self.store, reader, self.control)
        return reranking.run_briefly() if query.is_print else reranking.run(depth(self.index))

    def _appearance(self, query: PictureQuery, reader: Reader) -> AppearanceSource | None:
        """A search goes on without the network if its model is missing or damaged, which the status then shows."""
        with suppress(NetworkUnavailable):
            if (loaded := self.networks.get(reader, Network.LOOKALIKES)) and loaded.is_installed:
                centred = loaded.vectors(reader).centred
                return AppearanceSource(centred.of(loaded.encoder.picture(query.picture.pixels)), centred)
        return None


def _prints_in(query: Query, found: Sequence[Match]) -> Iterator[PictureQuery]:
    """Yield the prints on a sheet that searching for the whole of it did not find."""
    if isinstance(query, PictureQuery) and query.position.time is None:
        yield from query.parts([region for region in prints_on(query.picture) if not is_accounted_for(region, found)])
