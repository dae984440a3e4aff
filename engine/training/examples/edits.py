"""What an editor does to a picture. The result is always the same photo."""

from collections.abc import Callable

import cv2
import numpy as np

from inlier.engine.training.examples.graphics import BLACK, WHITE, caption, logo, sticker
from inlier.engine.training.examples.studio import Pixels, Studio, filled, resized, scaled, size_of

_PENS = (WHITE, BLACK, (255, 0, 0), (255, 230, 0), (0, 200, 60), (20, 110, 255))


def saved(studio: Studio, pixels: Pixels, worst: int = 65) -> bytes:
    quality = studio.whole(worst, 97)
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, quality))[
        1
    ].tobytes()


def cropped(studio: Studio, pixels: Pixels, share: float, around: np.ndarray | None = None) -> Pixels:
    """Keep a share of the area, anywhere or around a point."""
    whole, shape = np.array(size_of(pixels)), studio.factor(0.75, 1.33)
    size = (whole * share**0.5 * (shape, 1 / shape)).clip(24, whole).astype(int)
    corner = (whole - size) * studio.random.random(2) if around is None else (around - size / 2).clip(0, whole - size)
    left, top = corner.astype(int)
    return pixels[top : top + size[1], left : left + size[0]].copy()


def turned(studio: Studio, pixels: Pixels) -> Pixels:
    if studio.chance(0.3):
        return np.rot90(pixels, studio.whole(1, 3)).copy()
    width, height = size_of(pixels)
    degrees = studio.pick((studio.between(-6, 6), studio.between(-180, 180)))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, studio.between(0.65, 1.4))
    return cv2.warpAffine(pixels, matrix, (width, height), borderValue=studio.pick((WHITE, BLACK)))


def stretched(studio: Studio, pixels: Pixels) -> Pixels:
    return resized(pixels, (pixels.shape[1] * studio.factor(0.75, 1.33), pixels.shape[0]))


def graded(studio: Studio, pixels: Pixels, strength: float = 1) -> Pixels:
    """Change the brightness, contrast and colour balance."""
    levels = (np.arange(256)[:, None] / 255) ** studio.factor(0.55, 1.8) ** strength
    levels = (levels - 0.5) * studio.factor(0.6, 1.9) ** strength + 0.5
    curves = 255 * levels * studio.random.uniform(0.85, 1.15, 3) ** strength
    return cv2.LUT(pixels, curves.clip(0, 255).astype(np.uint8)[None])


def grey(_studio: Studio, pixels: Pixels) -> Pixels:
    return cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def blurred(studio: Studio, pixels: Pixels, most: float = 1.6) -> Pixels:
    return cv2.GaussianBlur(pixels, (0, 0), studio.between(0.3, most))


def sharpened(studio: Studio, pixels: Pixels) -> Pixels:
    amount = studio.between(0.4, 1.6)
    return cv2.addWeighted(pixels, 1 + amount, blurred(studio, pixels, 3), -amount, 0)


def grainy(studio: Studio, pixels: Pixels, most: float = 8) -> Pixels:
    grain = studio.random.standard_normal((*pixels.shape[:2], 1), np.float32) * studio.factor(0.7, most)
    return (pixels + grain).clip(0, 255).astype(np.uint8)


def shaded(studio: Studio, pixels: Pixels) -> Pixels:
    """Darken and lighten it unevenly, as a vignette or a lamp does."""
    light = 1 + studio.between(0.03, 0.2) * studio.field(pixels)[..., None]
    return (pixels * light).clip(0, 255).astype(np.uint8)


def captioned(studio: Studio, pixels: Pixels) -> Pixels:
    pixels, (width, height) = pixels.copy(), size_of(pixels)
    for down in studio.pick(((0.03, 0.97), (0.97,), (studio.between(0, 1),))):
        text = caption(studio)
        widest = 0.22 * height * text.pixels.shape[1] / text.pixels.shape[0]
        text.at_width(min(width * studio.between(0.4, 0.98), widest)).lay_on(pixels, 0.5, down)
    return pixels


def stamped(studio: Studio, pixels: Pixels) -> Pixels:
    pixels, graphic = pixels.copy(), studio.pick((logo, logo, sticker))(studio)
    area = pixels.shape[0] * pixels.shape[1] * studio.factor(0.005, 0.1)
    width = (area * graphic.pixels.shape[1] / graphic.pixels.shape[0]) ** 0.5
    graphic.at_width(width).lay_on(pixels, *studio.random.random(2))
    return pixels


def scribbled(studio: Studio, pixels: Pixels) -> Pixels:
    pixels, colour, thickness = pixels.copy(), studio.pick(_PENS), studio.whole(2, 9)
    for _ in range(studio.whole(1, 3)):
        points = (studio.random.uniform(0.1, 0.9, (studio.whole(2, 5), 2)) * size_of(pixels)).astype(int)
        if studio.chance(0.5):
            cv2.polylines(pixels, [points], False, colour, thickness, cv2.LINE_AA)
        else:
            cv2.circle(pixels, points[0].tolist(), studio.whole(15, len(pixels) / 3), colour, thickness, cv2.LINE_AA)
    return pixels


def redacted(studio: Studio, pixels: Pixels) -> Pixels:
    """Hide a face or a number plate: by a mosaic, a blur or a bar."""
    pixels, size = pixels.copy(), np.array(size_of(pixels))
    left, top = (size * studio.random.uniform(0.1, 0.65, 2)).astype(int)
    width, height = (size * studio.random.uniform(0.07, 0.3, 2)).astype(int) + 1
    part = pixels[top : top + height, left : left + width]
    coarse = filled((1, 1), BLACK) if studio.chance(0.25) else scaled(part, 1 / studio.between(6, 20))
    part[:] = cv2.resize(coarse, size_of(part), interpolation=studio.pick((cv2.INTER_NEAREST, cv2.INTER_CUBIC)))
    return pixels


def film_negative(studio: Studio, pixels: Pixels) -> Pixels:
    mask = studio.pick(((1, 1, 1), (studio.between(0.85, 1), studio.between(0.5, 0.7), studio.between(0.3, 0.5))))
    density = (1 - np.arange(256)[:, None] / 255) ** studio.factor(0.7, 1.8)
    fog = studio.between(0, 0.3)
    return cv2.LUT(pixels, (255 * (fog + (1 - fog) * density) * mask).astype(np.uint8)[None])


_STEPS: dict[Callable[[Studio, Pixels], Pixels], float] = {
    turned: 0.15,
    stretched: 0.05,
    graded: 0.3,
    grey: 0.1,
    shaded: 0.07,
    blurred: 0.07,
    sharpened: 0.1,
    grainy: 0.07,
    redacted: 0.06,
    scribbled: 0.06,
    captioned: 0.2,
    stamped: 0.12,
}


def edited(studio: Studio, pixels: Pixels) -> Pixels:
    """Apply a few edits of a photo, in the order in which people make them."""
    if studio.chance(0.4):
        pixels = cropped(studio, pixels, studio.factor(0.03, 1))
    for step, probability in _STEPS.items():
        if studio.chance(probability):
            pixels = step(studio, pixels)
    least = min(1, 110 / max(pixels.shape))
    return scaled(pixels, studio.pick((1, studio.between(0.6, 1.3), studio.factor(least, 1))))
