"""Telling a picture that resolves more than a smaller one from a mere enlargement of it."""

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from inlier.engine.duplicates.original import Original

_SAMPLE = 640  # pixels of the larger picture
_LEAST_SAMPLE = 96  # pixels of the smaller, or its spectrum is too coarse
_ENLARGERS = Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR, Image.Resampling.NEAREST
# Frequencies, as shares of the highest that the smaller picture can hold.
_JUST_BEYOND, _WELL_WITHIN = (1.02, 1.4), (0.65, 0.85)
# Just beyond, an enlargement has up to twice the power of its imitation, and a typical original six times.
_MORE_THAN_IMITATED = 2.0
# There an original's own power is 0.07 or more of that well within. In an enlargement it falls off a cliff.
_NO_CLIFF = 0.04


def resolves_more(large: Original, small: Original) -> bool:
    """Whether `large` has real detail beyond the resolution of `small`. One may be turned or mirrored."""
    if small.photo not in large.outresolves:  # it is asked for the keeper, and again for the spare
        large.outresolves[small.photo] = _resolves_more(large, small)
    return large.outresolves[small.photo]


def _resolves_more(large: Original, small: Original) -> bool:
    if _was_taken_at(large, small.photo.width, small.photo.height):
        return False
    if large.photo.camera and not small.photo.camera:  # enlarging adds no camera's metadata
        return True
    coarse = _turned_like(small.image.convert("L"), large.image)
    across, down = coarse.width / large.image.width, coarse.height / large.image.height
    left, top, right, bottom = large.busiest_box(max(_SAMPLE, round(_LEAST_SAMPLE / across)))
    real = np.asarray(large.image.crop((left, top, right, bottom)).convert("L"), np.float32)
    box = left * across, top * down, min(right * across, coarse.width), min(bottom * down, coarse.height)
    imitation = _best_enlargement(coarse, box, real)
    saved = np.asarray(large.saved_alike(Image.fromarray(np.rint(imitation).astype(np.uint8))), np.float32)

    frequency = 2 * np.maximum.outer(np.abs(np.fft.fftfreq(len(real))) / down, np.fft.rfftfreq(len(real.T)) / across)
    beyond, within = ((frequency > low) & (frequency < high) for low, high in (_JUST_BEYOND, _WELL_WITHIN))
    if not (beyond.any() and within.any()):
        return False
    power = _power(real)
    return bool(
        power[beyond].mean() > _MORE_THAN_IMITATED * _power(saved)[beyond].mean()
        and _power(real - imitation)[beyond].mean() > _NO_CLIFF * power[within].mean()
    )


def _was_taken_at(picture: Original, width: int, height: int) -> bool:
    """Whether the EXIF still gives this size, as it does after most enlargers."""
    return {picture.exif_tag(Base.ExifImageWidth), picture.exif_tag(Base.ExifImageHeight)} == {width, height}


def _turned_like(grey: Image.Image, model: Image.Image) -> Image.Image:
    def sketch(image: Image.Image) -> np.ndarray:
        return np.asarray(image.resize((32, 32), Image.Resampling.BOX).convert("L"))

    wanted, own = sketch(model), Image.fromarray(sketch(grey))
    distances = {way: cv2.norm(wanted, np.asarray(own.transpose(way))) for way in Image.Transpose}
    best = min(distances, key=distances.__getitem__)
    return grey.transpose(best) if 2 * distances[best] < cv2.norm(wanted, np.asarray(own)) else grey


def _best_enlargement(small: Image.Image, box: tuple[float, float, float, float], real: np.ndarray) -> np.ndarray:
    """Mix ways to enlarge, sharpen and soften a box of `small`, so as to come closest to `real`."""
    enlarged = [np.asarray(small.resize(real.shape[::-1], way, box), np.float32) for way in _ENLARGERS]
    filtered = [each for one in enlarged[:-1] for each in (cv2.Laplacian(one, -1), cv2.blur(one, (3, 3)))]
    basis = np.stack([*enlarged, *filtered, np.ones_like(real)], axis=-1).reshape(real.size, -1)
    every = 7  # pixels; far more than so few weights need
    weights = np.linalg.lstsq(basis[::every].astype(float), real.ravel()[::every], rcond=1e-6)[0]
    return (basis @ weights.astype(np.float32)).reshape(real.shape).clip(0, 255)


def _power(grey: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft2((grey - grey.mean()) * np.outer(*map(np.hanning, grey.shape)))) ** 2
