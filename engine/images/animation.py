"""Animated GIF, PNG, WebP and AVIF."""

from collections.abc import Iterator
from functools import cached_property
from typing import BinaryIO

from PIL import Image

from inlier.engine.errors import PastLimit
from inlier.engine.images.document import Tick
from inlier.engine.images.footage import ROUNDING, Footage, Frame
from inlier.engine.images.raster import Need
from inlier.engine.images.stills import still_of

FRAME_LIMIT = 20_000
_MOST_PIXELS = 10**10  # in all frames; each must be painted whole, however little of it changes
_BRIEFEST_MS, _INSTEAD_MS = 10, 100  # browsers show a frame that asks for no more than the first for the second
_SPACING = 0.1  # seconds


class Animation(Footage):
    def __init__(self, image: Image.Image, stream: BinaryIO) -> None:
        self._image, self._still = image, still_of(image, stream)
        self.metadata = self._still.metadata
        Need().room_for(*image.size)

    @cached_property
    def _count(self) -> int:
        frames = getattr(self._image, "n_frames", 1)
        if frames > FRAME_LIMIT or frames * self._image.width * self._image.height > _MOST_PIXELS:
            raise PastLimit(f"it has more than {FRAME_LIMIT:,} frames, or {_MOST_PIXELS // 10**9} gigapixels in all")
        return frames

    def play(self, start: float, stop: float, spacing: float = 0) -> Iterator[Frame]:
        due, time, frames = start, 0.0, self._count
        for number in range(frames):
            if time > stop + ROUNDING or not self._load(number):
                return
            milliseconds = self._image.info.get("duration") or 0
            end = time + (milliseconds if milliseconds > _BRIEFEST_MS else _INSTEAD_MS) / 1000
            if end > due + ROUNDING:
                yield Frame(time, lambda need: self._still.undecoded().shrunk(need))
                due = time + spacing
            time = end

    def scan(self, start: float, stop: float, tick: Tick) -> Iterator[Frame]:
        for frame in self.play(start, stop, _SPACING):
            tick()
            yield frame

    def _load(self, number: int) -> bool:
        try:
            self._image.seek(number)
            self._image.load()
        except (EOFError, OSError, SyntaxError, ValueError) as error:
            if not number or getattr(error, "errno", None):
                raise
            self.damaged = True
            return False
        return True
