"""Spatial re-ranking: which candidates of a shortlist to verify, since verifying them all would take too long."""

from contextlib import suppress
from functools import partial
from heapq import nlargest
from pathlib import Path

import numpy as np

from inlier.engine.cdvs.canvas import canvas_scale
from inlier.engine.control import Control
from inlier.engine.disk import is_at_hand
from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.decode import decode
from inlier.engine.matching.screening import BinnedFeatures, rough_weight
from inlier.engine.matching.verdict import worth_judging
from inlier.engine.matching.verification import (
    Verification,
    View,
    WithoutPixels,
    as_identical,
    verify,
    verify_whole_frame,
)
from inlier.engine.results import Verdict
from inlier.engine.search.candidates import Shortlist
from inlier.engine.search.query import PictureQuery, Query
from inlier.engine.search.stored import highest, stored_features, stored_view, stored_words
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader, Store

_ALWAYS_VERIFIED = 5  # the most promising; the others must first pass screening
_ALWAYS_SCREENED = 30  # and beyond those, as long as matches keep coming
_PATIENCE = 12  # candidates after the last match
_SCREENED_BY_WORDS = 20  # a small crop shares words with its photo, but neither texture nor colour
_LEAST_ROUGH_WEIGHT = 1.5  # few unrelated pictures reach it
_VERIFIED_BEFORE_NO = 15
_MISSES_BY_COLOUR = 4
_LIKE_COLOUR = 0.5  # copies have far more, whatever their detail
_LOOKALIKE_ODDS = 0.0  # even odds before any geometry
_RIVALS = 4  # each costs the decoding of a file
_SCREENING_SHARE = 0.7  # of the query's features; the least relevant add nothing there
_SCREENING_BRANCHES = 8  # of the vocabulary, for each of those features


class Verifier:
    """Verifies candidates by their places in a shortlist, each at most once."""

    def __init__(
        self,
        query: Query,
        shortlist: Shortlist,
        store: Store,
        control: Control,
        without_pixels: WithoutPixels | None = None,
    ) -> None:
        self.done: dict[int, Verification] = {}
        self._views, self._shortlist, self._store, self._control = query.views, shortlist, store, control
        self._without_pixels = without_pixels

    def verify(self, place: int) -> bool:
        """Return whether the candidate is a match."""
        if place not in self.done:
            self._control.checkpoint()
            if not (other := stored_view(self._store, int(self._shortlist.pictures[place]))):
                return False
            lookalikes = self._shortlist.odds[place] > _LOOKALIKE_ODDS
            self.done[place] = verify(self.likely_views(place), other, lookalikes, self._without_pixels)
        return self.done[place].verified

    def likely_views(self, place: int) -> tuple[View, ...]:
        """Choose between the query and its mirror image by their word scores, or take both if those leave it open."""
        if len(self._views) == 1:
            return self._views
        plain, mirrored = (self._shortlist.evidence[name][place] for name in ("plain words", "mirrored words"))
        if mirrored > 3 * plain:
            return self._views[1:]
        return self._views if mirrored > max(plain, 1) else self._views[:1]


class Reranking:
    """The passes over a picture's shortlist. Each spends more only where the ones before it leave doubt."""

    def __init__(
        self, query: PictureQuery, shortlist: Shortlist, store: Store, reader: Reader, control: Control
    ) -> None:
        self._query, self._shortlist, self._reader, self._control = query, shortlist, reader, control
        self._verifier = Verifier(query, shortlist, store, control)
        self._done = self._verifier.done
        self._rough_weights: dict[int, float] = {}
        self._binned: dict[bool, BinnedFeatures] = {}

    def run(self, depth: int) -> dict[int, Verification]:
        """Give the verifications by place. `depth` says how many candidates to screen before answering no."""
        self._verify_the_most_promising()
        self._verify_the_best_by_words()
        self._search_deeper_if_nothing_matches(depth)
        self._verify_by_colour()
        self._mark_identical()
        self._judge_rivals_on_their_files()
        return self._done

    def _verify_the_most_promising(self) -> None:
        after_last_match = 0
        for place in range(len(self._shortlist.pictures)):
            if place >= max(_ALWAYS_SCREENED, after_last_match + _PATIENCE):
                break
            promising = place < _ALWAYS_VERIFIED or self._screen(place) > _LEAST_ROUGH_WEIGHT
            if promising and self._verifier.verify(place):
                after_last_match = place + 1

    def _verify_the_best_by_words(self) -> None:
        for place in self._unverified_by_words(_SCREENED_BY_WORDS):
            if self._screen(place) > _LEAST_ROUGH_WEIGHT:
                self._verifier.verify(place)

    def _search_deeper_if_nothing_matches(self, depth: int) -> None:
        """A library photo that is searched for matches itself, which does not count."""
        identical = self._shortlist.evidence["identical"]
        if not any(verification.verified and not identical[place] for place, verification in self._done.items()):
            for place in nlargest(_VERIFIED_BEFORE_NO, self._unverified_by_words(depth), key=self._screen):
                self._verifier.verify(place)

    def _verify_by_colour(self) -> None:
        """Find the copies of a picture that has too few keypoints, by comparing whole frames."""
        colour, misses = self._shortlist.evidence["colour likeness"], 0
        for place in np.argsort(-colour).tolist():
            if colour[place] < _LIKE_COLOUR or misses == _MISSES_BY_COLOUR:
                break
            if self._verifier.verify(place) or place not in self._done:
                continue
            if copy := verify_whole_frame(
                self._query.views[0], self._query.analysis.thumbnail, self._done[place].other
            ):
                self._done[place] = copy
            else:
                misses += 1

    def _mark_identical(self) -> None:
        for place in np.flatnonzero(self._shortlist.evidence["identical"]).tolist():
            self._verifier.verify(place)
            if place in self._done:
                self._done[place] = as_identical(self._query.views[0], self._done[place].other)

    def _judge_rivals_on_their_files(self) -> None:
        """Thumbnails may not tell the source of a crop from its neighbours in a burst."""
        rivals = [place for place, each in self._done.items() if each.finding.verdict is Verdict.SAME_PHOTO]
        if len(rivals) < 2:
            return
        for place in nlargest(_RIVALS, rivals, key=lambda place: self._done[place].finding.fidelity):
            self._control.checkpoint()
            first, picture = self._done[place], int(self._shortlist.pictures[place])
            photo = photos.by_picture(self._reader, [picture])[picture][0]
            if worth_judging(first.geometry) and is_at_hand(photo):
                with suppress(UnreadablePicture):
                    original = View(first.other.load_features, partial(_pixels_of, photo.path))
                    self._done[place] = verify([first.view], original)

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
            branches, views = self._query.extractor.vocabulary.branches_of(words), self._verifier.likely_views(place)
            self._rough_weights[place] = max(rough_weight(self._by_branch(view), features, branches) for view in views)
        return self._rough_weights[place]

    def _by_branch(self, view: View) -> BinnedFeatures:
        if view.mirrored not in self._binned:
            self._binned[view.mirrored] = binned_by_branch(self._query, view)
        return self._binned[view.mirrored]


def binned_by_branch(query: PictureQuery, view: View) -> BinnedFeatures:
    """Put each of a view's more relevant features under the branches of the vocabulary that are nearest to it."""
    vocabulary, descriptors = query.extractor.vocabulary, query.extractions[view.mirrored].descriptors
    vectors = vocabulary.embed(descriptors[: int(_SCREENING_SHARE * len(descriptors))])
    return BinnedFeatures.of(view.features, vocabulary.nearest_branches(vectors, _SCREENING_BRANCHES).astype(np.uint8))


def _pixels_of(path: Path) -> np.ndarray:
    return decode(path, canvas_scale).pixels
