"""Refining a match in a video, from the frame that was indexed to the one that fits best."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.analysis import Analysis, thumbnail_pixels
from inlier.engine.cdvs.canvas import LONG_SIDE, canvas_scale, rescaling
from inlier.engine.control import Control
from inlier.engine.disk import is_at_hand
from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.decode import opened
from inlier.engine.images.document import Picture
from inlier.engine.images.faults import explaining_faults
from inlier.engine.images.footage import Footage, Frame
from inlier.engine.images.glimpse import SIDE, Glimpse
from inlier.engine.images.raster import Need
from inlier.engine.matching.judge import Explanation, Judges
from inlier.engine.matching.outline import zoom_at
from inlier.engine.matching.verification import Verification, merit, settled, verify
from inlier.engine.matching.view import View
from inlier.engine.results import File, Photo, Verdict
from inlier.engine.search.query import PictureQuery
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader

_MOST_VIDEOS = 3  # for one picture, since each takes about a second; the others keep their indexed frames
_MOST_TRIES = 3  # of one video, for a query that has many pictures
_MOST_STRETCHES = 3  # of one video, each around an indexed frame
_LEADING = 2  # candidates whose videos are searched even without a fit, if nothing matches
_THE_VERY_FRAME = 0.99  # the likeness at which the search ends
_WIDEST, _NARROW = 10, 1.1  # seconds on each side of the best frame: that are ever played, and played frame by frame
_MOST_ZOOM = 2.5  # of the canvas, as much as a closer look asks for


class Lead(NamedTuple):
    """An indexed frame that may be near the wanted one."""

    time: float
    verification: Verification


class Moments:
    """Refines the matches of one search."""

    def __init__(self, judges: Judges, reader: Reader, control: Control) -> None:
        self._judges, self._reader, self._control = judges, reader, control
        self._tries: Counter[int] = Counter()  # by content

    def refine(self, query: PictureQuery, pictures: np.ndarray, done: dict[int, Verification]) -> dict[int, float]:
        """Better the verifications of videos in place, and give their new times by place."""
        has_match, times = any(each.verified for each in done.values()), {}
        places = [at for at, each in done.items() if _is_promising(each) or (at < _LEADING and not has_match)]
        places.sort(key=lambda at: merit(done[at]), reverse=True)
        for video, leads in islice(self._leads(places, pictures), _MOST_VIDEOS):
            place, tried = next(iter(leads)), [Lead(time, done[at]) for at, time in leads.items()]
            indexed = photos.frame_times(self._reader, video.content)
            time, done[place] = best_moment(query, video.path, tried, indexed, self._judges, self._control)
            self._tries[video.content] += _MOST_TRIES if done[place].finding.verdict is Verdict.SAME_PHOTO else 1
            times[place] = time
        return times

    def _leads(self, places: list[int], pictures: np.ndarray) -> Iterable[tuple[Photo, dict[int, float]]]:
        """Give each video that is at hand, with the times of its candidates by place, in the order given."""
        files = photos.by_picture(self._reader, photos.pages_and_frames(self._reader, pictures[places]))
        videos: dict[int, tuple[Photo, dict[int, float]]] = {}
        for place in places:
            video = next(filter(is_at_hand, files[int(pictures[place])]), None)
            if video and video.time is not None and self._tries[video.content] < _MOST_TRIES:
                videos.setdefault(video.content, (video, {}))[1][place] = video.time
        return videos.values()


def _is_promising(verification: Verification) -> bool:
    """Things move between frames, so the wanted one may be near a frame that fits only in part."""
    chances = verification.finding.chances
    return verification.verified or (any(chances.values()) and chances[Explanation.CHANCE] < 0.8)


def best_moment(
    query: PictureQuery, file: File, leads: Sequence[Lead], indexed: Sequence[float], judges: Judges, control: Control
) -> Lead:
    """Look around the leads, best first, as far as their neighbours among the `indexed` times."""
    first = leads[0]
    if first.verification.finding.verdict is Verdict.IDENTICAL:
        return first
    with suppress(UnreadablePicture), explaining_faults(), opened(file) as footage:
        assert isinstance(footage, Footage)
        hunt = _Hunt(footage, _glimpse_of(first.verification), control)
        hunt.through(_stretches([lead.time for lead in leads[:_MOST_STRETCHES]], indexed, footage.duration))
        if hunt.picture and hunt.picture.position.time is not None:
            view = _view_of(hunt.picture, query)
            refined = settled(verify([first.verification.pair.a], view, judges), judges)
            if refined.finding.verdict is Verdict.SAME_PHOTO or merit(refined) > merit(first.verification):
                return Lead(hunt.picture.position.time, refined)
    return first


def _stretches(times: Sequence[float], indexed: Sequence[float], duration: float | None) -> list[tuple[float, float]]:
    """Give the stretches between indexed frames that touch some times, each once."""
    bounds = sorted({0, *indexed, duration or math.inf})
    stretches = list(pairwise(bounds))
    return list(dict.fromkeys(stretch for time in times for stretch in reversed(stretches) if time in stretch))


def _glimpse_of(verification: Verification) -> Glimpse:
    """Show the query as it was matched, at the scale of the frames' glimpses."""
    pair, grey = verification.pair, verification.pair.a.grey
    zoom = zoom_at(pair.homography, pair.shared.mean(axis=0)) if pair.is_measurable else 1
    is_whole_frame = not pair.is_measurable or _may_be_whole(grey.canvas, pair.b.features.size, zoom)
    side = (
        SIDE if is_whole_frame else np.clip(zoom * SIDE * max(grey.canvas) / max(pair.b.features.size), 80, LONG_SIDE)
    )
    return Glimpse.of(grey.pixels, side)


def _may_be_whole(query: tuple[int, int], frame: tuple[int, int], zoom: float) -> bool:
    """A whole frame is compared pixel for pixel, which is surer than any alignment. The camera may have zoomed."""
    return max(abs(query[0] - frame[0]), abs(query[1] - frame[1])) <= 2 and 0.8 < zoom < 1.25


@dataclass
class _Hunt:
    """Finds the frame that is most like a glimpse: first among those that are cheap to decode, then around the best."""

    footage: Footage
    wanted: Glimpse
    control: Control
    picture: Picture | None = None  # of the best frame so far
    _likeness: float = 0
    _around: tuple[float, float] = 0, 0  # the frames before and after it that were looked at

    def through(self, stretches: Sequence[tuple[float, float]]) -> None:
        for start, stop in stretches:
            self._look_at(self.footage.scan(start, stop, self.control.checkpoint), start, stop)
        for reach, spacing in ((_WIDEST, 0.25), (_NARROW, 0)):
            if self.picture and (time := self.picture.position.time) is not None:
                start, stop = max(self._around[0], time - reach), min(self._around[1], time + reach)
                if not spacing or stop - start > 2 * _NARROW:
                    self._look_at(self.footage.play(start, stop, spacing), start, stop)

    def _look_at(self, frames: Iterable[Frame], start: float, stop: float) -> None:
        if self._likeness > _THE_VERY_FRAME:
            return
        before, was_best = start, False
        for frame in frames:
            self.control.checkpoint()
            if was_best:
                self._around = self._around[0], frame.time
            likeness = self._likeness_to(frame.glimpse)
            if was_best := likeness >= self._likeness:
                need = Need(lambda width, height: _MOST_ZOOM * canvas_scale(width, height))
                self.picture, self._likeness = self.footage.picture_of(frame, need), likeness
                self._around = before, stop
            before = frame.time

    def _likeness_to(self, frame: Glimpse) -> float:
        if self.wanted.is_flat:
            return 0
        ways = [rescaling(self.wanted.grey.shape[::-1], frame.grey.shape[::-1]), self.wanted.homography_to(frame)]
        return max(float(self.wanted.likeness(frame, way).mean()) for way in ways if way is not None)


def _view_of(large: Picture, query: PictureQuery) -> View:
    """Show a frame as a library would have it."""

    def pixels_at(zoom: float) -> np.ndarray:
        scale = min(zoom * canvas_scale(large.width, large.height) * large.width / large.pixels.shape[1], 1)
        return cv2.resize(large.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    stored = Analysis(replace(large, pixels=pixels_at(1)), query.extractor)
    return View(
        lambda: stored.features, lambda: thumbnail_pixels(stored.thumbnail_jpeg), pixels_at, lambda: stored.dense
    )
