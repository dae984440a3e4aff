"""Refining a match in a video, from the frame that was indexed to the one that fits best."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import islice, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.analysis import Analysis
from inlier.engine.cdvs.canvas import canvas_scale, rescaling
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
from inlier.engine.matching.outline import area, frame, overlap, project, zoom_at
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.panels import panel_around
from inlier.engine.matching.verification import Verification, merit, settled, verify
from inlier.engine.matching.view import View
from inlier.engine.matching.whole_frame import same_shape
from inlier.engine.results import File, Photo, Verdict
from inlier.engine.search.query import PictureQuery, view_as_stored
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader

_MOST_VIDEOS = 3  # for one picture, since each takes about a second; the others keep their indexed frames
_MOST_TRIES = 3  # of one video, for a query that has many pictures
_MOST_LEADS = 2  # indexed frames of one video, around which it is searched
_LEADING = 2  # candidates whose videos are searched even without a fit, if nothing matches
_WORTH_PLAYING = 0.3  # the likeness that those need; unrelated frames have about half of it
_THE_VERY_FRAME = 0.995  # the likeness at which the search ends
_WIDEST, _NARROW = 10, 1.1  # seconds on each side of the best frame: that are ever played, and played frame by frame
_FRAMED_ALIKE = 0.95  # the likeness from which two glimpses need no lining up
_LEAST_ZOOM = 0.7  # between a whole frame and an indexed one nearby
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
            # The best frame stands for the video alone, or a frame that merely overlaps the query could outscore it.
            place, tried = next(iter(leads)), [Lead(time, done.pop(at)) for at, time in leads.items()]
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
    wanted = _Wanted.of(first.verification.pair)
    likeness = {lead.time: wanted.likeness(Glimpse.of(lead.verification.pair.b.grey.pixels)) for lead in leads}
    if not _is_promising(first.verification) and max(likeness.values()) < _WORTH_PLAYING:
        return first
    picture = None
    with suppress(UnreadablePicture), explaining_faults(), opened(file) as footage:
        assert isinstance(footage, Footage)
        stretches = _stretches(nlargest(_MOST_LEADS, likeness, key=likeness.__getitem__), indexed, footage.duration)
        picture = _Hunt(footage, wanted, control).through(stretches)
    if picture is None or picture.position.time is None:
        return first
    refined = settled(verify([first.verification.pair.a], _view_of(picture, query), judges), judges)
    is_as_good = refined.verified and merit(refined)[0] >= merit(first.verification)[0]
    return Lead(picture.position.time, refined) if is_as_good else first


def _stretches(times: Sequence[float], indexed: Sequence[float], duration: float | None) -> list[tuple[float, float]]:
    """Give the stretches between indexed frames that touch some times, each once."""
    bounds = sorted({0, *indexed, duration or math.inf})
    stretches = list(pairwise(bounds))
    return list(dict.fromkeys(stretch for time in times for stretch in reversed(stretches) if time in stretch))


class _Wanted(NamedTuple):
    """The query as it was matched, at the scale of the frames' glimpses."""

    glimpse: Glimpse
    is_whole: bool  # it may be a whole frame

    @classmethod
    def of(cls, pair: Pair) -> _Wanted:
        grey, size = pair.a.grey, pair.b.features.size
        zoom = zoom_at(pair.homography, pair.shared.mean(axis=0)) if pair.is_measurable else 1
        pixels = _panel(pair) if pair.has_keypoint_fit else grey.pixels
        side = zoom * SIDE * max(grey.canvas) / max(size) * max(pixels.shape) / max(grey.pixels.shape)
        if same_shape(pixels.shape[::-1], size) and _LEAST_ZOOM < side / SIDE < 1 / _LEAST_ZOOM:
            return cls(Glimpse.of(pixels), is_whole=True)
        return cls(Glimpse.of(pixels, np.clip(side, SIDE / 4, 2 * SIDE)), is_whole=False)

    def likeness(self, other: Glimpse) -> float:
        """A whole frame is more like one that is framed as it is. In a pan, nothing else tells them apart."""
        own, sizes = self.glimpse, [each.grey.shape[::-1] for each in (self.glimpse, other)]
        if own.is_flat:
            return 0
        as_framed = float(own.likeness(other, rescaling(*sizes)).mean())
        if as_framed > _FRAMED_ALIKE or (homography := own.homography_to(other)) is None:
            return as_framed
        seen = overlap(np.linalg.inv(homography), frame(sizes[1]), frame(sizes[0]))
        share = area(seen) / area(frame(sizes[1])) if self.is_whole else 1
        return max(as_framed, float(own.likeness(other, homography).mean()) * share**0.25)


def _panel(pair: Pair) -> np.ndarray:
    """Cut the video out of a screenshot of its player, or from between black bars."""
    grey = pair.a.grey
    corners = panel_around(grey.pixels, project(grey.from_canvas, pair.geometry.inlier_positions[0]))
    if corners is None:
        return grey.pixels
    (left, top), (right, bottom) = np.ceil(corners[::2]).astype(int)
    return grey.pixels[top:bottom, left:right]


@dataclass
class _Hunt:
    """Finds the frame that is most like a glimpse: first among those that are cheap to decode, then around the best."""

    footage: Footage
    wanted: _Wanted
    control: Control
    _best: Picture | None = None
    _likeness: float = 0
    _seen: set[float] = field(default_factory=set)  # the frames' times

    def through(self, stretches: Sequence[tuple[float, float]]) -> Picture | None:
        for start, stop in stretches:
            self._look_at(self.footage.scan(start, stop, self.control.checkpoint))
        if (around := self._around(_WIDEST)) and around[1] - around[0] > 2 * _NARROW:
            self._look_at(self.footage.play(*around, spacing=_NARROW / 4))
        if around := self._around(_NARROW):
            self._look_at(self.footage.play(*around))
        return self._best

    def _around(self, reach: float) -> tuple[float, float] | None:
        """Give the stretch around the best frame in which no other has been seen."""
        if not self._best or (time := self._best.position.time) is None:
            return None
        before, after = ([each for each in self._seen if side * each > side * time] for side in (-1, 1))
        return max(time - reach, 0, *before), min([time + reach, *after])

    def _look_at(self, frames: Iterator[Frame]) -> None:
        need = Need(lambda width, height: _MOST_ZOOM * canvas_scale(width, height))
        has_bettered = False
        while (has_bettered or self._likeness < _THE_VERY_FRAME) and (each := next(frames, None)):
            self.control.checkpoint()
            if each.time not in self._seen:
                self._seen.add(each.time)
                if has_bettered := (likeness := self.wanted.likeness(each.glimpse)) > self._likeness:
                    self._best, self._likeness = self.footage.picture_of(each, need), likeness


def _view_of(large: Picture, query: PictureQuery) -> View:
    """Show a frame as a library would have it."""

    def pixels_at(zoom: float) -> np.ndarray:
        scale = min(zoom * canvas_scale(large.width, large.height) * large.width / large.pixels.shape[1], 1)
        return cv2.resize(large.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    return view_as_stored(Analysis(replace(large, pixels=pixels_at(1)), query.extractor), pixels_at)
