"""Proof that a picture is another one shrunk and saved, and nothing more.

The larger picture is shrunk as the smaller may have been, and saved as it was. At every pixel of the smaller, the
two must then differ by no more than that saving explains.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from inlier.engine.duplicates.original import Original

Box = tuple[float, float, float, float]
Resampler = Callable[[Image.Image, tuple[int, int], Box], Image.Image]


class _Allowance(NamedTuple):
    """How far a plain copy may differ from what is expected, in grey levels."""

    floor: float | np.ndarray  # for rounding; JPEG rounds the two chroma channels more coarsely
    of_noise: float  # times the noise of saving
    of_detail: float  # times the local detail, for the ways in which resamplers differ

    def is_exceeded(self, difference: np.ndarray, noise: np.ndarray, detail: np.ndarray) -> bool:
        return bool((difference > self.floor + self.of_noise * noise + self.of_detail * detail).any())


_TILE = 768  # pixels; compared a tile at a time, so that memory stays small and a difference ends the work
_PROBE = 192  # pixels; enough to tell the resamplers apart
_UNSEEN_SHIFT = 0.03  # pixels
_GRAIN = 0.7  # the blur, in pixels, that takes out single-pixel noise and leaves the thinnest legible stroke
# Just above what plain copies reach at their worst point, with any common resampler and quality.
_AT_A_POINT = _Allowance(floor=np.array([1.4, 2.8, 2.8], np.float32), of_noise=2.0, of_detail=0.22)
# Noise evens out over an area, so a faint change of tone, colour or grain shows there.
_OVER_AN_AREA = _Allowance(floor=1.2, of_noise=1.3, of_detail=0.12)
_AREA = 32  # pixels


def _filtered(way: Image.Resampling, image: Image.Image, size: tuple[int, int], box: Box) -> Image.Image:
    return image.resize(size, way, box)


def _sampled(way: Image.Resampling, image: Image.Image, size: tuple[int, int], box: Box) -> Image.Image:
    """Without smoothing first, as graphics cards and many phone apps shrink."""
    return image.transform(size, Image.Transform.EXTENT, box, way)


def _averaged(image: Image.Image, size: tuple[int, int], box: Box) -> Image.Image:
    """Shrink by the exact area that each new pixel covers, which Pillow's BOX only approximates."""
    finer = 4
    return image.resize((finer * size[0], finer * size[1]), Image.Resampling.BOX, box).reduce(finer)


_WAYS = Image.Resampling
_RESAMPLERS: list[Resampler] = [
    *(partial(_filtered, way) for way in (_WAYS.LANCZOS, _WAYS.BICUBIC, _WAYS.HAMMING, _WAYS.BILINEAR, _WAYS.BOX)),
    *(partial(_sampled, way) for way in (_WAYS.NEAREST, _WAYS.BILINEAR, _WAYS.BICUBIC)),
    _averaged,
]


def have_one_shape(a: tuple[int, int], b: tuple[int, int]) -> bool:
    """Whether two sizes have the same proportions, but for rounding to whole pixels."""
    return abs(a[0] * b[1] / (a[1] * b[0]) - 1) <= 1 / min(*a, *b)


def is_shrunk_from(small: Original, large: Original) -> bool:
    """Whether `small` shows nothing but what `large` does. They may be of one size."""
    if not have_one_shape(small.image.size, large.image.size):
        return False
    return any(
        _matches(small, copy, source, extent)
        for copy, image in _colourings(small, large)
        for source, extent in _framings(image, copy.size)
    )


def _colourings(small: Original, large: Original) -> Iterator[tuple[Image.Image, Image.Image]]:
    """A tool converts to sRGB, or else shrinks the stored values and keeps or drops their profile."""
    yield small.image, large.image
    if large.has_profile:
        yield small.as_stored, large.as_stored


def _framings(source: Image.Image, size: tuple[int, int]) -> Iterator[tuple[Image.Image, Box]]:
    """A tool stretches the frame to the rounded size, or else keeps its proportions about the centre."""
    yield source, (0, 0, *source.size)
    scale = max(source.size) / max(size)
    x, y = ((whole - scale * part) / 2 for whole, part in zip(source.size, size, strict=True))
    if max(abs(x), abs(y)) > _UNSEEN_SHIFT * scale:
        margin = math.ceil(max(abs(x), abs(y))) + 1
        padded = Image.fromarray(np.pad(np.asarray(source), [(margin, margin), (margin, margin), (0, 0)], "edge"))
        yield padded, (margin + x, margin + y, margin + source.width - x, margin + source.height - y)


def _matches(small: Original, copy: Image.Image, source: Image.Image, extent: Box) -> bool:
    """Whether `copy`, a picture of the file `small`, is the `extent` of `source`."""
    (width, height), (x0, y0, x1, y1) = copy.size, extent

    def predicted(resampler: Resampler, box: tuple[int, int, int, int]) -> Image.Image:
        (left, right), (top, bottom) = (
            np.interp(box[::2], (0, width), (x0, x1)),
            np.interp(box[1::2], (0, height), (y0, y1)),
        )
        return resampler(source, (box[2] - box[0], box[3] - box[1]), (left, top, right, bottom))

    probe = small.busiest_box(_PROBE)
    seen = np.asarray(copy.crop(probe))
    resampler = min(_RESAMPLERS, key=lambda each: cv2.norm(seen, np.asarray(predicted(each, probe))))
    for left, top in product(range(0, width, _TILE), range(0, height, _TILE)):
        # Tiles overlap, so that the last one is never a sliver.
        box = max(left - _AREA, 0), max(top - _AREA, 0), min(left + _TILE, width), min(top + _TILE, height)
        expected = predicted(resampler, box)
        if not _is_explained(copy.crop(box), expected, small.saved_alike(expected)):
            return False
    return True


def _is_explained(actual: Image.Image, expected: Image.Image, saved: Image.Image) -> bool:
    seen, clean, noisy = (
        cv2.GaussianBlur(cv2.cvtColor(np.asarray(image, np.float32), cv2.COLOR_RGB2YCrCb), (5, 5), _GRAIN)
        for image in (actual, expected, saved)
    )
    difference, noise, detail = seen - clean, noisy - clean, clean - cv2.GaussianBlur(clean, (7, 7), 1)
    if _OVER_AN_AREA.is_exceeded(_rms(difference, _AREA), _rms(noise, _AREA), _rms(detail, _AREA)):
        return False
    # Noise falls anywhere within one of JPEG's blocks, and an edge rings for two pixels.
    nearby = cv2.dilate(_rms(noise, 3), np.ones((9, 9))), cv2.dilate(_rms(detail, 3), np.ones((5, 5)))
    return not _AT_A_POINT.is_exceeded(_rms(difference, 3), *nearby)


def _rms(values: np.ndarray, side: int) -> np.ndarray:
    return np.sqrt(np.abs(cv2.blur(values * values, (side, side))))
