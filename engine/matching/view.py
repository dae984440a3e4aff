"""One side of a pair: a picture's features and pixels, each loaded when it is first needed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.cdvs.features import Features
from inlier.engine.matching.outline import Size
from inlier.engine.matching.panels import ground_share
from inlier.engine.matching.whole_frame import Sketch

_COLOURS_ACROSS = 48  # pixels; about one for each tile of a thumbnail


class Grey(NamedTuple):
    """A picture's grey pixels at some resolution, and the size of the canvas that they cover."""

    pixels: np.ndarray
    canvas: Size

    @property
    def from_canvas(self) -> np.ndarray:
        return rescaling(self.canvas, self.pixels.shape[::-1])


@dataclass(eq=False)
class View:
    """A picture as it is, mirrored, or as its negative. The loaders of pixels give RGB, and always as it is."""

    load_features: Callable[[], Features]
    load_pixels: Callable[[], np.ndarray] = lambda: np.zeros((1, 1, 3), np.uint8)  # those that cost little
    load_file: Callable[[float], np.ndarray | None] = lambda _zoom: None  # up to a zoom of the canvas, if at hand
    load_dense: Callable[[], np.ndarray | None] = lambda: None
    load_time: Callable[[], datetime | None] = lambda: None  # when it was taken
    mirrored: bool = False
    inverted: bool = False
    _from_file: dict[float, Grey | None] = field(default_factory=dict, init=False)

    @property
    def flipped(self) -> bool:
        return self.mirrored or self.inverted

    @cached_property
    def features(self) -> Features:
        return self.load_features()

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.load_pixels()

    @cached_property
    def dense(self) -> np.ndarray | None:
        return self.load_dense()

    @cached_property
    def grey(self) -> Grey:
        return self._grey_of(self.pixels)

    def grey_from_file(self, zoom: float) -> Grey | None:
        if zoom not in self._from_file:
            pixels = self.load_file(zoom)
            self._from_file[zoom] = None if pixels is None else self._grey_of(pixels)
        return self._from_file[zoom]

    @cached_property
    def colours(self) -> np.ndarray:
        """A small square of the picture's lightness and its two colour differences."""
        spaced = cv2.resize(self.pixels, (4 * _COLOURS_ACROSS, 4 * _COLOURS_ACROSS))
        small = cv2.resize(spaced, (_COLOURS_ACROSS, _COLOURS_ACROSS), interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(self._as_viewed(small), cv2.COLOR_RGB2YCrCb)

    @cached_property
    def sketch(self) -> Sketch:
        return Sketch.of(self.pixels)

    @cached_property
    def ground(self) -> float:
        return ground_share(self.grey.pixels)

    def _grey_of(self, pixels: np.ndarray) -> Grey:
        return Grey(self._as_viewed(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)), self.features.size)

    def _as_viewed(self, pixels: np.ndarray) -> np.ndarray:
        pixels = cv2.flip(pixels, 1) if self.mirrored else pixels
        return cv2.bitwise_not(pixels) if self.inverted else pixels
