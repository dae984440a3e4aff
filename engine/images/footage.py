"""What videos and animations share: their frames, and choosing the distinct ones."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property

import cv2
import numpy as np

from inlier.engine.errors import PastLimit, UnreadablePicture
from inlier.engine.images.document import Document, Picture, Tick
from inlier.engine.images.formats import HOUR_LIMIT
from inlier.engine.images.glimpse import SIDE, Glimpse
from inlier.engine.images.raster import Need, Raster
from inlier.engine.results import Position, clock_time

ROUNDING = 0.001  # seconds, to which times are kept
_KEPT_A_SECOND, _KEPT_OF_A_CLIP = 0.6, 20  # frames at most; the first makes just under a megabyte a minute
# A frame is kept if this share of it is new. With few frames left to spend, it must be nearly all new.
_SPARE_FRAMES, _NOVELTY = (1, 4), (0.8, 0.3)
_FOR_A_GLIMPSE = Need(lambda width, height: SIDE / max(width, height))


class Frame:
    """It can be drawn only until the next one is asked for."""

    def __init__(self, time: float, raster: Callable[[Need], Raster]) -> None:
        self.time, self.raster = max(round(time, 3), 0.0), raster

    @cached_property
    def glimpse(self) -> Glimpse:
        return Glimpse.of(cv2.cvtColor(self.raster(_FOR_A_GLIMPSE).pixels(), cv2.COLOR_RGB2GRAY))


class Ration:
    """An amount that may be spent along some footage: so much a second, or so much in all on a short clip."""

    def __init__(self, a_second: float, on_a_clip: float, duration: float | None) -> None:
        self._at_first, self.spent = on_a_clip / 2, 0.0
        self._a_second = (max(a_second * duration, on_a_clip) - self._at_first) / duration if duration else a_second

    def left_at(self, time: float) -> float:
        return self._at_first + self._a_second * time - self.spent


class Footage(Document):
    @abstractmethod
    def play(self, start: float, stop: float, spacing: float = 0) -> Iterator[Frame]:
        """Yield the frames from the one that shows at `start` until `stop`: all, or some about `spacing` apart."""

    @abstractmethod
    def scan(self, start: float, stop: float, tick: Tick) -> Iterator[Frame]:
        """Yield as many frames of a stretch as can be decoded in about a second."""

    def _skim(self, tick: Tick) -> Iterator[Frame]:
        """Yield as many frames of the whole as are worth the time to decode."""
        return self.scan(0, math.inf, tick)

    def picture_of(self, frame: Frame, need: Need) -> Picture:
        return self._finished(Position(time=frame.time), frame.raster(need), need)

    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        if position.time is None:
            return next(self._rasters(need, lambda: None))
        if 0 <= position.time <= (self.duration or position.time):
            for frame in self.play(position.time, position.time):
                return Position(time=frame.time), frame.raster(need)
        raise UnreadablePicture(f"it has no frame at {clock_time(max(position.time, 0))}")

    def _rasters(self, need: Need, tick: Tick) -> Iterator[tuple[Position, Raster]]:
        """Keep each frame that shows enough which the last one kept does not. Flat frames count only if all are."""
        ration = Ration(_KEPT_A_SECOND, _KEPT_OF_A_CLIP, self.duration)
        first, kept, kept_at = None, None, -1.0
        for frame in self._skim(tick):
            check_duration(frame.time)
            first = first or (Position(time=frame.time), frame.raster(need))
            if (spare := ration.left_at(frame.time)) < 1 or frame.time <= kept_at or frame.glimpse.is_flat:
                continue
            enough = float(np.interp(spare, _SPARE_FRAMES, _NOVELTY))
            if kept is None or frame.glimpse.novelty(kept, enough) >= enough:
                kept, kept_at = frame.glimpse, frame.time
                ration.spent += 1
                yield Position(time=frame.time), frame.raster(need)
        if first is None:
            raise UnreadablePicture("it is damaged or encrypted (no frame can be decoded)")
        if kept is None:
            yield first


def check_duration(seconds: float) -> None:
    if seconds > 3600 * HOUR_LIMIT:
        raise PastLimit(f"it is longer than {HOUR_LIMIT} hours")
