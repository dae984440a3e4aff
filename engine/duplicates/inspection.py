"""Closer looks at the files themselves, before anything is called a spare."""

import mmap
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from inlier.engine.cdvs.canvas import canvas_size
from inlier.engine.images.decode import decode
from inlier.engine.images.formats import RAW_EXTENSIONS
from inlier.engine.matching.outline import area, frame, overlap
from inlier.engine.matching.pixels import align, tile_means
from inlier.engine.matching.verdict import Side
from inlier.engine.results import Photo

_LOOK = 1400  # px on the long side
_MOTION_MARKS = (b"MotionPhoto", b"MicroVideo", b"ftypmp4", b"ftypisom", b"ftypqt")
_INK = 5  # grey levels of band-passed contrast
_SPECTRUM = 1024
_ENLARGEMENTS = cv2.INTER_CUBIC, cv2.INTER_NEAREST_EXACT
_REAL_DETAIL = 2.5  # originals have 3 to 20 times the fine detail of their enlarged copies; enlargements, under 2


def _pixels(photo: Photo, longest: float) -> np.ndarray:
    return decode(photo.path, lambda width, height: longest / max(width, height)).pixels


def has_more_than_a_picture(path: Path) -> bool:
    """Sensor data, pages, frames, a stereo twin, a film, or transparency or depth that a comparison would miss."""
    if path.suffix.lower() in RAW_EXTENSIONS:
        return True
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if any(data.find(mark) >= 0 for mark in _MOTION_MARKS):
            return True
        with Image.open(file) as image:
            layered = image.format == "TIFF" or getattr(image, "n_frames", 1) > 1
            return layered or (
                image.has_transparency_data and image.convert("RGBA").getchannel("A").getextrema()[0] != 255
            )


def look_the_same(a: Photo, b: Photo) -> bool:
    """No grading, turn or retouching sets them apart, at the smaller's size."""
    if abs(a.width * b.height / (a.height * b.width) - 1) > 0.002 + 1 / min(a.width, a.height, b.width, b.height):
        return False
    longest = min(max(a.width, a.height), max(b.width, b.height), _LOOK)
    first, second = _pixels(a, longest), _pixels(b, longest)
    apart = cv2.GaussianBlur(first.astype(np.float32) - cv2.resize(second, first.shape[1::-1]), (0, 0), 2)
    brightness = cv2.cvtColor(apart, cv2.COLOR_RGB2GRAY)
    tints = max(np.abs(tile_means(channel, 24)).max() for channel in cv2.split(apart))
    return bool(np.abs(apart.mean(axis=(0, 1))).max() < 1.5 and tints < 7 and np.abs(brightness).max() < 14)


def pages_agree(whole: Photo, part: Photo, homography: np.ndarray) -> bool:
    """Not one word differs. The homography leads from the part's canvas to the whole's."""
    a, b = (cv2.cvtColor(_pixels(photo, _LOOK), cv2.COLOR_RGB2GRAY) for photo in (part, whole))
    to_a, to_b = (
        Side(a, canvas_size(part.width, part.height)).to_grey,
        Side(b, canvas_size(whole.width, whole.height)).to_grey,
    )
    between = to_b @ homography @ np.linalg.inv(to_a)
    outline = overlap(between, frame(a.shape[::-1]), frame(b.shape[::-1]))
    if not area(outline):
        return False
    aligned = align(a, b, between, outline, tiles_across=64)
    strong = np.maximum(*(tile_means(detail**2, aligned.tile) for detail in aligned.details)) > _INK**2
    return not (aligned.detailed & strong & (aligned.correlation < 0.4)).any()


def has_finer_detail(larger: Photo, smaller: Photo) -> bool:
    """Whether the larger has anything beyond the smaller's resolution, as an enlargement does not."""
    small, large = max(smaller.width, smaller.height), max(larger.width, larger.height)
    zoom = min(large / small, 2)
    real, coarse = _pixels(larger, small * zoom), _pixels(smaller, small)
    if (real.shape[0] > real.shape[1]) != (coarse.shape[0] > coarse.shape[1]):
        coarse = cv2.rotate(coarse, cv2.ROTATE_90_CLOCKWISE)
    smooth, blocky = (cv2.resize(coarse, real.shape[1::-1], interpolation=way) for way in _ENLARGEMENTS)
    if cv2.norm(real, blocky) < 0.9 * cv2.norm(real, smooth):  # the edges of enlarged pixels are fine, but no detail
        return False
    return _fine_power(real, zoom) > _REAL_DETAIL * _fine_power(smooth, zoom)


def _fine_power(pixels: np.ndarray, zoom: float) -> float:
    """In the middle of the picture, just past the finest detail that `zoom` times fewer pixels can hold."""
    top, left = (max(side - _SPECTRUM, 0) // 2 for side in pixels.shape[:2])
    grey = cv2.cvtColor(pixels[top : top + _SPECTRUM, left : left + _SPECTRUM], cv2.COLOR_RGB2GRAY)
    power = np.abs(np.fft.rfft2((grey - grey.mean()) * np.outer(*map(np.hanning, grey.shape)))) ** 2
    frequency = 2 * zoom * np.maximum.outer(np.abs(np.fft.fftfreq(len(grey))), np.fft.rfftfreq(len(grey.T)))
    return float(power[(frequency > 1.02) & (frequency < 1.4)].sum())
