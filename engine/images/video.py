"""Videos."""

import math
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import BinaryIO

import numpy as np

from inlier.engine.images.document import Tick
from inlier.engine.images.footage import ROUNDING, Footage, Frame
from inlier.engine.images.skimming import WORK_A_SECOND, Skim
from inlier.engine.images.track import Track
from inlier.engine.images.video_tags import video_metadata

_LIVE_PHOTO_SECONDS = 4  # Apple's are three at most, unless shots overlap
_LONGEST_READ, _SEEKS = 60, 30  # seconds of a stretch; a longer one is scanned by so many seeks
_RUN_UP = 1  # seconds before a wanted time in which every frame is decoded, since any may be the one that shows


class Video(Footage):
    def __init__(self, stream: BinaryIO) -> None:
        self._track = Track(stream)
        self.metadata, self.duration = video_metadata(self._track.tags), self._track.duration

    @property
    def is_like_a_live_photo(self) -> bool:
        return "content.identifier" in self._track.tags or (self.duration or math.inf) <= _LIVE_PHOTO_SECONDS

    def close(self) -> None:
        self._track.close()

    def play(self, start: float, stop: float, spacing: float = 0) -> Iterator[Frame]:
        frames = self._track.decoded(self._track.packets_from(start), math.inf if spacing else start - _RUN_UP)
        showing, due = None, start
        for frame in frames:
            if showing and frame.time > start + ROUNDING:
                frames = chain([frame], frames)
                break
            showing = frame
        if showing:
            yield showing
        for frame in takewhile(lambda frame: frame.time <= stop + ROUNDING, frames):
            if frame.time >= due + spacing - ROUNDING:
                due = frame.time
                yield frame

    def scan(self, start: float, stop: float, tick: Tick) -> Iterator[Frame]:
        if _LONGEST_READ < stop - start < math.inf:
            for time in np.linspace(start, stop, _SEEKS).tolist():
                tick()
                yield from islice(self._track.decoded(self._track.packets_from(time)), 1)
        else:
            yield from Skim(self._track, start, stop, 0, min(stop - start, _LONGEST_READ)).frames(tick)

    def _skim(self, tick: Tick) -> Iterator[Frame]:
        yield from Skim(self._track, 0, math.inf, WORK_A_SECOND, self.duration).frames(tick)
        self.damaged = self._track.is_broken or self._track.ended_early
