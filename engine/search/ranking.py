"""Verifying candidates and putting them in order."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os.path import isfile

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import canvas_scale
from inlier.engine.cdvs.features import Features
from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.decode import decode
from inlier.engine.library import catalogue
from inlier.engine.library.control import Control
from inlier.engine.library.entry import content_with
from inlier.engine.library.record import Record
from inlier.engine.library.scanning import is_placeholder, stamp_of
from inlier.engine.matching.fusion import geometric_clues
from inlier.engine.matching.pixels import is_blank
from inlier.engine.results import Match, Photo, Results, Verdict
from inlier.engine.search.candidates import Candidates, gather, highest
from inlier.engine.search.index import SearchIndex
from inlier.engine.search.query import Query
from inlier.engine.search.trial import Trial, unverified

_TRIED = 30  # the most promising; and beyond those, as long as matches keep coming
_TRIED_BY_WORDS = 20
_TRIED_BEFORE_NO = 80  # by words, before answering that nothing matches
_PATIENCE = 12
_TRIED_BY_COLOUR = 4
_LIKE_COLOUR = 0.5
_LOOKALIKE_ODDS = 0.0
_RIVALS = 4
_FEW_FEATURES = 12
_RANKS = {Verdict.SIMILAR: 0, Verdict.SAME_SUBJECT: 1, Verdict.SAME_PHOTO: 2, Verdict.IDENTICAL: 3}


class Search:
    def __init__(self, query: Query, record: Record, index: SearchIndex, control: Control) -> None:
        self._query, self._record, self._index, self._control = query, record, index, control
        self._trials: dict[int, Trial] = {}  # by place among the candidates

    def run(self, top: int, started: float) -> Results:
        query, record = self._query, self._record
        self._index.catch_up()
        with record.snapshot():
            twin = content_with(record, query.digest) if query.digest else None
            candidates = gather(query, record, self._index, top, [twin] if twin else [])
            self._verify(candidates, twin)
            photos = catalogue.photos_by_content(record, candidates.ids)
            self._look_closer(candidates, photos)
            matches = self._matches(candidates, photos, top)
            searched, unfinished = catalogue.count_photos(record), catalogue.is_unfinished(record)
        little_detail = len(query.analysis.features) < _FEW_FEATURES or is_blank(query.analysis.thumbnail)
        return Results(matches, searched, unfinished, little_detail, time.perf_counter() - started)

    def _verify(self, candidates: Candidates, twin: int | None) -> None:
        last_match = 0
        for place in range(len(candidates.ids)):
            if place >= max(_TRIED, last_match + _PATIENCE):
                break
            if self._trial(candidates, place).verified:
                last_match = place + 1
        for place in highest(candidates.words.max(axis=0, initial=0), _TRIED_BY_WORDS):
            self._trial(candidates, place)
        if not any(trial.verified and candidates.ids[place] != twin for place, trial in self._trials.items()):
            for place in highest(candidates.words.max(axis=0, initial=0), _TRIED_BEFORE_NO):
                self._trial(candidates, place)
        misses = 0
        for place in np.argsort(-candidates.colour):
            if candidates.colour[place] < _LIKE_COLOUR or misses == _TRIED_BY_COLOUR:
                break
            trial = self._trial(candidates, place)
            if not trial.verified:
                trial.try_whole_frame(self._query)
                misses += not trial.verified
        for place in np.flatnonzero(candidates.ids == twin):
            self._trial(candidates, place).mark_identical(self._query)

    def _trial(self, candidates: Candidates, place: int) -> Trial:
        if place not in self._trials:
            self._control.checkpoint()
            content, (plain, mirrored) = int(candidates.ids[place]), candidates.words[:, place]
            views = self._query.views
            likely = views[1:] if mirrored > 3 * plain else views if mirrored > max(plain, 1) else views[:1]
            features = Features.from_bytes(self._record.value("SELECT features FROM descriptors WHERE id = ?", content))
            self._trials[place] = Trial.best_of(likely, features, partial(self._thumbnail, content))
            self._trials[place].decide(lookalikes=candidates.odds[place] > _LOOKALIKE_ODDS)
        return self._trials[place]

    def _thumbnail(self, content: int) -> np.ndarray:
        jpeg = self._record.value("SELECT jpeg FROM thumbnails WHERE id = ?", content)
        pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
        return np.zeros((1, 1, 3), np.uint8) if pixels is None else pixels

    def _look_closer(self, candidates: Candidates, photos: dict[int, list[Photo]]) -> None:
        """Thumbnails can't always tell the source from its neighbours in a burst, so rivals are judged on their files."""
        rivals = [at for at, trial in self._trials.items() if trial.finding.verdict is Verdict.SAME_PHOTO]
        rivals.sort(key=lambda at: -self._trials[at].finding.fidelity)
        for place in rivals[:_RIVALS] if len(rivals) > 1 else []:
            self._control.checkpoint()
            trial = self._trials[place]
            for photo in photos[candidates.ids[place]][:1]:
                with suppress(OSError, UnreadablePicture):
                    status = photo.path.stat()
                    if photo.online and stamp_of(status)[0] == photo.file_size and not is_placeholder(status):
                        trial.pixels = decode(photo.path, canvas_scale).pixels
                        trial.decide()

    def _matches(self, candidates: Candidates, photos: dict[int, list[Photo]], top: int) -> tuple[Match, ...]:
        scores = self._scores(candidates)
        matches: list[Match] = []
        nothing = unverified()
        for place in np.argsort(-scores, kind="stable").tolist():
            if len(matches) >= top:
                break
            trial = self._trials.get(place)
            for photo in photos[candidates.ids[place]]:
                comparison = trial.comparison(self._query, (photo.width, photo.height)) if trial else nothing
                if comparison.verified and photo.online and not isfile(photo.path):  # noqa: PTH113 (never raises)
                    photo = replace(photo, online=False)
                matches.append(Match(**vars(comparison), photo=photo, score=float(scores[place])))
        return tuple(matches[:top])

    def _scores(self, candidates: Candidates) -> np.ndarray:
        """The verdict's rank, plus a fraction that orders results with one verdict."""
        weights = self._query.model.fusion.after
        geometric = np.tile(geometric_clues(None), (len(candidates.ids), 1))
        for place, trial in self._trials.items():
            geometric[place] = geometric_clues(None if trial.finding.coincidence else trial.geometry)
        scores = 0.5 + np.arctan(np.hstack([candidates.clues, geometric]) @ weights / 5) / np.pi
        for place, trial in self._trials.items():
            verdict, fidelity = trial.finding.verdict, trial.finding.fidelity
            scores[place] = _RANKS[verdict] + (0.999 * fidelity if verdict is Verdict.SAME_PHOTO else scores[place])
        return scores
