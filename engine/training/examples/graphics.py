"""What people add to photos: lettering, logos, banners and stickers."""

import string
from dataclasses import dataclass

import cv2
import numpy as np

from inlier.engine.training.examples.studio import Colour, Pixels, Studio, filled, paste, resized, scaled, size_of

_FACES = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX)
WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def words(studio: Studio, count: int) -> str:
    return " ".join(studio.pick(studio.lexicon) for _ in range(count))


def number(studio: Studio) -> str:
    pattern = studio.pick(("#.##", "##.##", "#,###.##", "##/##/20##", "##:##", "#######", "##-###-####"))
    return "".join(studio.pick(string.digits) if sign == "#" else sign for sign in pattern)


@dataclass(frozen=True)
class Font:
    face: int
    weight: int
    width: float  # against the face's own

    @classmethod
    def any(cls, studio: Studio) -> Font:
        return cls(studio.pick(_FACES), studio.whole(1, 2), studio.between(0.7, 1.2))

    def ink(self, text: str, height: float) -> np.ndarray:
        """Give the opacity of a line of text whose capitals are `height` pixels tall."""
        (width, rise), drop = cv2.getTextSize(text, self.face, 1, self.weight)
        line = np.zeros((rise + drop + 8, width + 4), np.uint8)
        cv2.putText(line, text, (2, rise + 2), self.face, 1, [255], self.weight, cv2.LINE_AA)
        zoom = 1.3 * height / rise
        return resized(line, (line.shape[1] * zoom * self.width, line.shape[0] * zoom)) / np.float32(255)


@dataclass(frozen=True)
class Graphic:
    pixels: Pixels
    opacity: np.ndarray  # per pixel

    def at_width(self, width: float) -> Graphic:
        zoom = width / self.pixels.shape[1]
        return Graphic(scaled(self.pixels, zoom), scaled(self.opacity, zoom).clip(0, 1))

    def lay_on(self, pixels: Pixels, across: float, down: float) -> tuple[int, int]:
        """Place it between the edges, at 0 for left and top and 1 for right and bottom. Return its corner."""
        left, top = np.rint(np.subtract(size_of(pixels), size_of(self.pixels)).clip(0) * (across, down)).astype(int)
        paste(pixels, self.pixels, left, top, self.opacity)
        return left, top


def lettering(ink: np.ndarray, colour: Colour, outline: Colour | None = None) -> Graphic:
    if outline is None:
        return Graphic(filled(size_of(ink), colour), ink)
    pixels = filled(size_of(ink), outline)
    paste(pixels, filled(size_of(ink), colour), 0, 0, ink)
    return Graphic(pixels, cv2.dilate(ink, np.ones((5, 5))))


def logo(studio: Studio) -> Graphic:
    """Make a name, perhaps with an emblem and a second line, which is plain, outlined or on a plate."""
    font, name = Font.any(studio), studio.pick((str.upper, str.title))(words(studio, studio.whole(1, 3)))
    lines = [font.ink(number(studio) + " " + number(studio) if studio.chance(0.1) else name, 30)]
    lines += [font.ink(words(studio, studio.whole(2, 5)), 14) for _ in range(studio.pick((0, 0, 1, 2)))]
    if studio.chance(0.4):
        lines.insert(0, _emblem(studio, studio.whole(40, 160)))
    width = max(line.shape[1] for line in lines)
    ink = np.vstack([np.pad(line, ((0, 0), (0, width - line.shape[1]))) for line in lines]).clip(0, 1)
    ink, colour = np.pad(ink, 6), studio.pick((WHITE, WHITE, BLACK, studio.colour()))
    against = studio.colour(0, 70) if sum(colour) > 380 else studio.colour(190, 255)
    graphic = lettering(ink, colour, against if studio.chance(0.5) else None)
    opacity = graphic.opacity
    if studio.chance(0.3):
        graphic = lettering(ink, colour, against)
        opacity = np.maximum(ink, studio.pick((1, studio.between(0.3, 1))))
    return Graphic(graphic.pixels, opacity * studio.pick((1, studio.between(0.3, 1))))


def banner(studio: Studio) -> Graphic:
    """Make a long bar with a few texts, like a news ticker, a status bar or a ruler."""
    height, dark = studio.whole(40, 190), studio.chance(0.5)
    bar, font = filled((1000, height), studio.colour(0, 90) if dark else studio.colour(190, 255)), Font.any(studio)
    for across in np.linspace(0.02, 0.98, studio.whole(2, 4)):
        text = studio.pick((number(studio), words(studio, studio.whole(1, 3))))
        ink = font.ink(text, studio.between(0.2, 0.4) * height)
        lettering(ink, WHITE if dark else BLACK).lay_on(bar, across, studio.between(0.1, 0.9))
    if studio.chance(0.2):
        bar[: height // 4, :: studio.whole(8, 20)] = 128
    return Graphic(bar, np.full(bar.shape[:2], studio.pick((1, 1, 0.7)), np.float32))


def sticker(studio: Studio) -> Graphic:
    shape = np.zeros((100, 100), np.uint8)
    cv2.circle(shape, (50, 50), studio.pick((48, 80)), [255], cv2.FILLED, cv2.LINE_AA)
    pixels = filled((100, 100), studio.colour())
    lettering(_emblem(studio, 70), studio.colour()).lay_on(pixels, 0.5, 0.5)
    return Graphic(pixels, shape / np.float32(255))


def caption(studio: Studio, font: Font | None = None) -> Graphic:
    ink = (font or Font.any(studio)).ink(studio.pick((str.upper, str.lower))(words(studio, studio.whole(1, 4))), 50)
    return lettering(ink, studio.pick((WHITE, WHITE, studio.colour())), BLACK if studio.chance(0.6) else None)


def _emblem(studio: Studio, size: int) -> np.ndarray:
    ink = np.zeros((size, size), np.uint8)
    for _ in range(studio.whole(2, 6)):
        corners, thickness = studio.random.integers(size, size=(studio.whole(3, 5), 2)), studio.whole(2, 7)
        if studio.chance(0.6):
            cv2.polylines(ink, [corners], studio.chance(0.5), [255], thickness, cv2.LINE_AA)
        else:
            cv2.circle(ink, corners[0].tolist(), studio.whole(4, size / 2), [255], thickness, cv2.LINE_AA)
    return ink / np.float32(255)
