"""Verifying candidates and putting them in order."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from heapq import nlargest

import numpy as np

from inlier.engine.cdvs.canvas import canvas_scale
from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.decode import decode
from inlier.engine.library import catalogue
from inlier.engine.library.control import Control
from inlier.engine.library.entry import content_with
from inlier.engine.library.record import Record
from inlier.engine.matching.fusion import geometric_clues
from inlier.engine.matching.pixels import is_blank
from inlier.engine.matching.screening import rough_weight
from inlier.engine.matching.verdict import Finding
from inlier.engine.results import Comparison, Results, Verdict
from inlier.engine.search.candidates import (
    Candidates,
    depth,
    gather,
    highest,
    stored_features,
    stored_thumbnail,
    stored_with_words,
)
from inlier.engine.search.comparison import unverified
from inlier.engine.search.index import Index
from inlier.engine.search.listing import RANKS, as_score, list_matches
from inlier.engine.search.query import FEW_FEATURES, Query, View
from inlier.engine.search.trial import Trial

_TRIED = 5  # the most promising; the others must first pass screening
_SCREENED = 30  # and beyond those, as long as matches keep coming
_PATIENCE = 12
_SCREENED_BY_WORDS = 20
_LEAST_ROUGH_WEIGHT = 1.5
_TRIED_BEFORE_NO = 15
_TRIED_BY_COLOUR = 4
_LIKE_COLOUR = 0.5
_LOOKALIKE_ODDS = 0.0
_RIVALS = 4
_NOT_TRIED = unverified()


class Search:
    def __init__(self, query: Query, record: Record, index: Index, control: Control) -> None:
        self._query, self._record, self._index, self._control = query, record, index, control
        self._trials: dict[int, Trial] = {}  # by place among the candidates
        self._rough_weights: dict[int, float] = {}

    def run(self, top: int, started: float) -> Results:
        query, record = self._query, self._record
        twin = content_with(record, query.digest) if query.digest else None
        candidates = gather(query, record, self._index, top, [twin] if twin else [])
        self._verify(candidates, twin)
        self._look_closer(candidates)
        matches = list_matches(record, candidates.ids.tolist(), self._scores(candidates), self._comparison, top)
        searched, unfinished = catalogue.count_photos(record), catalogue.is_unfinished(record)
        little_detail = len(query.analysis.extraction.points) < FEW_FEATURES or is_blank(query.analysis.thumbnail)
        return Results(matches, searched, unfinished, little_detail, time.perf_counter() - started)

    def _verify(self, candidates: Candidates, twin: int | None) -> None:
        last_match, by_words = 0, candidates.words.max(axis=0, initial=0)
        for place in range(len(candidates.ids)):
            if place >= max(_SCREENED, last_match + _PATIENCE):
                break
            promising = place < _TRIED or self._screen(candidates, place) > _LEAST_ROUGH_WEIGHT
            if promising and self._trial(candidates, place).verified:
                last_match = place + 1
        for place in self._untried(highest(by_words, _SCREENED_BY_WORDS)):
            if self._screen(candidates, place) > _LEAST_ROUGH_WEIGHT:
                self._trial(candidates, place)
        if not any(trial.verified and candidates.ids[place] != twin for place, trial in self._trials.items()):
            deep = self._untried(highest(by_words, depth(self._index)))
            for place in nlargest(_TRIED_BEFORE_NO, deep, key=partial(self._screen, candidates)):
                self._trial(candidates, place)
        misses = 0
        for place in np.argsort(-candidates.colour).tolist():
            if candidates.colour[place] < _LIKE_COLOUR or misses == _TRIED_BY_COLOUR:
                break
            trial = self._trial(candidates, place)
            if not trial.verified:
                trial.try_whole_frame(self._query)
                misses += not trial.verified
        for place in np.flatnonzero(candidates.ids == twin).tolist():
            self._trial(candidates, place).mark_identical(self._query)

    def _untried(self, places: np.ndarray) -> list[int]:
        return [place for place in places.tolist() if place not in self._trials]

    def _screen(self, candidates: Candidates, place: int) -> float:
        if place not in self._rough_weights:
            self._control.checkpoint()
            features, words = stored_with_words(self._record, int(candidates.ids[place]))
            branches, views = self._query.model.vocabulary.branches_of(words), self._views(candidates, place)
            self._rough_weights[place] = max(rough_weight(view.sieve, features, branches) for view in views)
        return self._rough_weights[place]

    def _views(self, candidates: Candidates, place: int) -> Sequence[View]:
        """Those worth trying."""
        (plain, mirrored), views = candidates.words[:, place].tolist(), self._query.views
        return views[1:] if mirrored > 3 * plain else views if mirrored > max(plain, 1) else views[:1]

    def _trial(self, candidates: Candidates, place: int) -> Trial:
        if place not in self._trials:
            self._control.checkpoint()
            content, likely = int(candidates.ids[place]), self._views(candidates, place)
            features = stored_features(self._record, content)
            self._trials[place] = Trial.best_of(likely, features, partial(stored_thumbnail, self._record, content))
            self._trials[place].decide(lookalikes=candidates.odds[place] > _LOOKALIKE_ODDS)
        return self._trials[place]

    def _look_closer(self, candidates: Candidates) -> None:
        """Thumbnails may not tell a source from its neighbours in a burst, so rivals are judged on their files."""
        rivals = [at for at, trial in self._trials.items() if trial.finding.verdict is Verdict.SAME_PHOTO]
        rivals.sort(key=lambda at: -self._trials[at].finding.fidelity)
        for place in rivals[:_RIVALS] if len(rivals) > 1 else []:
            self._control.checkpoint()
            trial, content = self._trials[place], candidates.ids[place]
            for photo in catalogue.photos_by_content(self._record, [content])[content][:1]:
                with suppress(UnreadablePicture):
                    if catalogue.is_at_hand(photo):
                        trial.pixels = decode(photo.path, canvas_scale).pixels
                        trial.decide()

    def _comparison(self, place: int, size: tuple[int, int]) -> Comparison:
        return self._trials[place].comparison(self._query, size) if place in self._trials else _NOT_TRIED

    def _scores(self, candidates: Candidates) -> np.ndarray:
        geometric = np.tile(geometric_clues(None), (len(candidates.ids), 1))
        findings = [Finding()] * len(candidates.ids)
        for place, trial in self._trials.items():
            findings[place] = trial.finding
            geometric[place] = geometric_clues(None if trial.finding.coincidence else trial.geometry)
        odds = np.hstack([candidates.clues, geometric]) @ self._query.model.fusion.after
        # Among copies, the closest pixels come first, however many keypoints the others have.
        return np.array([
            RANKS[found.verdict] + 0.999 * found.fidelity if found.fidelity else as_score(found.verdict, log_odds)
            for found, log_odds in zip(findings, odds.tolist(), strict=True)
        ])  # fmt: skip
