"""Spatial re-ranking: which candidates of a shortlist to verify, since verifying them all would take too long."""

from collections.abc import Sequence
from functools import cache, partial
from heapq import nlargest

import numpy as np

from inlier.engine.control import Control
from inlier.engine.matching.judge import APPEARANCE, Judges
from inlier.engine.matching.pair import LIKE_COLOUR, line_up_frames
from inlier.engine.matching.screening import BinnedFeatures, rough_weight
from inlier.engine.matching.verdict import MATCH, ONE_EXPOSURE, Finding, chance_of
from inlier.engine.matching.verification import (
    Verification,
    WithoutPixels,
    as_identical,
    look_closer,
    verify,
    verify_positions,
)
from inlier.engine.matching.view import View
from inlier.engine.results import Verdict
from inlier.engine.search.candidates import Shortlist
from inlier.engine.search.file_query import FileQuery
from inlier.engine.search.query import PictureQuery
from inlier.engine.search.sources.words import word_context
from inlier.engine.search.stored import highest, stored_features, stored_view, stored_words
from inlier.engine.search.views import likely_views
from inlier.engine.store.connection import Reader, Store

VERIFIED_FOR_A_FILE = 100  # it ranks its candidates less well than a picture does
_ALWAYS_VERIFIED = 2  # the most promising; the others must first pass screening
_FAVOURITES = 5  # need only a faint rough weight
_ALWAYS_SCREENED = 20  # and beyond those, as long as matches keep coming
_PATIENCE = 12  # candidates after the last match
_SCREENED_BY_WORDS = 20  # a small crop shares words with its photo, but neither texture nor colour
_LEAST_ROUGH_WEIGHT = 1.5  # few unrelated pictures reach it
_FAINT_ROUGH_WEIGHT = 0.7  # a third of them reach it, and nearly every match
_VERIFIED_BEFORE_NO = 6
_MISSES_BY_COLOUR = 4
_RIVALS = 4  # copies that are ranked on their files; each costs the decoding of one
_FILES_IN_VAIN = 8  # are read without changing a verdict, before the less likely ones are left in doubt
_SCREENING_SHARE = 0.7  # of the query's features; the least relevant add nothing there
_SCREENING_BRANCHES = 8  # of the vocabulary, for each of those features


def verify_for_file(
    query: FileQuery, shortlist: Shortlist, judges: Judges, how: WithoutPixels, store: Store, control: Control
) -> dict[int, Verification]:
    """Verify the best candidates for a descriptor file, and give the verifications by place."""
    done = {}
    for place, picture in enumerate(shortlist.pictures[:VERIFIED_FOR_A_FILE].tolist()):
        control.checkpoint()
        if other := stored_view(store, picture):
            done[place] = verify_positions(likely_views(query.views, shortlist.evidence, place), other, judges, how)
    return done


class Reranking:
    """The passes over a picture's shortlist. Each spends more only where the ones before it leave doubt."""

    def __init__(
        self, query: PictureQuery, shortlist: Shortlist, judges: Judges, store: Store, reader: Reader, control: Control
    ) -> None:
        self._query, self._shortlist, self._judges = query, shortlist, judges
        self._stored, self._reader, self._control = cache(partial(stored_view, store)), reader, control
        self._done: dict[int, Verification] = {}
        self._rough_weights: dict[int, float] = {}
        self._binned: dict[View, BinnedFeatures] = {}

    def run(self, depth: int) -> dict[int, Verification]:
        """Give the verifications by place. `depth` says how many candidates to screen before answering no."""
        self._mark_identical()
        self._verify_the_most_promising()
        self._verify_the_best_by_words()
        self._search_deeper_if_nothing_matches(depth)
        self._verify_by_colour()
        self._read_the_files_in_doubt()
        return self._done

    def run_briefly(self) -> dict[int, Verification]:
        """Verify only the most promising. That is enough for a whole print, which ranks its own photo first."""
        for place in range(min(_FAVOURITES, len(self._shortlist.pictures))):
            if self._screen(place) > _LEAST_ROUGH_WEIGHT or not place:
                self._verify(place)
        self._read_the_files_in_doubt()
        return self._done

    def _mark_identical(self) -> None:
        for place in np.flatnonzero(self._shortlist.evidence["identical"]).tolist():
            if other := self._stored(int(self._shortlist.pictures[place])):
                self._done[place] = as_identical(self._query.views[0], other)

    def _verify_the_most_promising(self) -> None:
        after_last_match = 0
        for place in range(len(self._shortlist.pictures)):
            if place >= max(_ALWAYS_SCREENED, after_last_match + _PATIENCE):
                break
            least = _FAINT_ROUGH_WEIGHT if place < _FAVOURITES else _LEAST_ROUGH_WEIGHT
            if (place < _ALWAYS_VERIFIED or self._screen(place) > least) and self._verify(place):
                after_last_match = place + 1

    def _verify_the_best_by_words(self) -> None:
        for place in self._unverified_by_words(_SCREENED_BY_WORDS):
            if self._screen(place) > _LEAST_ROUGH_WEIGHT:
                self._verify(place)

    def _search_deeper_if_nothing_matches(self, depth: int) -> None:
        """Faint geometry then orders the lookalikes, so the favourites are verified too."""
        if not self._has_match():
            roughly_best = nlargest(_VERIFIED_BEFORE_NO, self._unverified_by_words(depth), key=self._screen)
            for place in (*range(len(self._shortlist.pictures))[:_FAVOURITES], *roughly_best):
                self._verify(place)

    def _has_match(self) -> bool:
        """A library photo that is searched for matches itself, which does not count."""
        identical = self._shortlist.evidence["identical"]
        return any(verification.verified and not identical[place] for place, verification in self._done.items())

    def _verify_by_colour(self) -> None:
        """Find the copies of a picture that has too few keypoints, by comparing whole frames."""
        colour, misses, has_match = self._shortlist.evidence["colour likeness"], 0, self._has_match()
        for place in np.argsort(-colour).tolist():
            if colour[place] < LIKE_COLOUR or misses == _MISSES_BY_COLOUR:
                break
            is_hopeless = has_match and self._screen(place) <= _FAINT_ROUGH_WEIGHT and not self._lines_up(place)
            misses += is_hopeless or not self._verify(place)

    def _lines_up(self, place: int) -> bool:
        other = self._stored(int(self._shortlist.pictures[place]))
        return bool(other and line_up_frames(self._query.views[0], other) is not None)

    def _read_the_files_in_doubt(self) -> None:
        """Settle what thumbnails can't, likeliest first. Nor can they tell the source of a crop from its burst."""
        findings = {place: verification.finding for place, verification in self._done.items()}
        copies = [place for place, finding in findings.items() if finding.verdict is Verdict.SAME_PHOTO]
        in_doubt = [place for place, finding in findings.items() if finding.needs_files]
        if len(copies) > 1:
            for place in nlargest(_RIVALS, copies, key=lambda place: findings[place].fidelity):
                self._look_closer(place)
        in_vain = 0
        for place in sorted(in_doubt, key=lambda place: -_promise(findings[place])):
            if in_vain == _FILES_IN_VAIN:
                break
            in_vain += self._look_closer(place).finding.verdict is findings[place].verdict

    def _look_closer(self, place: int) -> Verification:
        self._control.checkpoint()
        self._done[place] = look_closer(self._done[place], self._judges)
        return self._done[place]

    def _verify(self, place: int) -> bool:
        """Verify a candidate unless that is done, and return whether it is a match, or may prove one."""
        if place not in self._done:
            self._control.checkpoint()
            if not (other := self._stored(int(self._shortlist.pictures[place]))):
                return False
            context = word_context(self._shortlist.evidence["plain words"][place])
            if (cosines := self._shortlist.evidence.get(APPEARANCE)) is not None and not np.isnan(cosines[place]):
                context[APPEARANCE] = float(cosines[place])
            self._done[place] = verify(self._likely_views(place), other, self._judges, context)
        return self._done[place].verified or self._done[place].finding.needs_files

    def _likely_views(self, place: int) -> Sequence[View]:
        return likely_views(self._query.views, self._shortlist.evidence, place)

    def _unverified_by_words(self, count: int) -> list[int]:
        return [
            place for place in highest(self._shortlist.evidence["words"], count).tolist() if place not in self._done
        ]

    def _screen(self, place: int) -> float:
        """Estimate a candidate's inlier weight, at a fifth of the cost of verifying it."""
        if place not in self._rough_weights:
            self._control.checkpoint()
            picture = int(self._shortlist.pictures[place])
            features, words = stored_features(self._reader, picture), stored_words(self._reader, picture)
            if features is None or len(features) != len(words):
                return 0
            branches, views = self._query.extractor.vocabulary.branches_of(words), self._likely_views(place)
            self._rough_weights[place] = max(rough_weight(self._by_branch(view), features, branches) for view in views)
        return self._rough_weights[place]

    def _by_branch(self, view: View) -> BinnedFeatures:
        if view not in self._binned:
            self._binned[view] = binned_by_branch(self._query, view)
        return self._binned[view]


def _promise(finding: Finding) -> float:
    """Give the chance that a greater claim is true."""
    return chance_of(MATCH if finding.verdict is Verdict.SIMILAR else ONE_EXPOSURE, finding.chances)


def binned_by_branch(query: PictureQuery, view: View) -> BinnedFeatures:
    """Put each of a view's more relevant features under the branches of the vocabulary that are nearest to it."""
    vocabulary, extraction = query.extractor.vocabulary, query.analysis.extraction
    relevant = extraction.first(int(_SCREENING_SHARE * len(extraction.points)))
    vectors = vocabulary.embed(relevant.flipped(view.mirrored, view.inverted).descriptors)
    return BinnedFeatures.of(view.features, vocabulary.nearest_branches(vectors, _SCREENING_BRANCHES).astype(np.uint8))
