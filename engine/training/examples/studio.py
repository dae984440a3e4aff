"""The chance and the photos from which one example is made."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from inlier.engine.training.corpus import View

Colour = tuple[int, int, int]
Pixels = np.ndarray  # rows x columns x RGB

_LETTERS = "eeeettaaooiinnsshrdlcumwfgypbvk"


class Studio:
    def __init__(self, seed: int, photos: Sequence[Path]) -> None:
        self.random, self._photos = np.random.default_rng(seed), photos

    @cached_property
    def lexicon(self) -> list[str]:
        """Made-up words. They are few enough to recur, as those of a language do."""
        count = round(self.factor(25, 300))
        words = ["".join(self.pick(_LETTERS) for _ in range(self.whole(2, 8))) for _ in range(count)]
        return [*map(self.pick((str.lower, str.lower, str.title, str.upper)), words)]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def factor(self, low: float, high: float) -> float:
        """Draw a number whose logarithm is uniform, as suits sizes and strengths."""
        return low * (high / low) ** self.random.random()

    def whole(self, low: float, high: float) -> int:
        """Draw a whole number, with both ends included."""
        return int(self.random.integers(int(low), max(int(low), int(high)), endpoint=True))

    def pick[Option](self, options: Sequence[Option]) -> Option:
        return options[int(self.random.integers(len(options)))]

    def colour(self, darkest: int = 0, lightest: int = 255) -> Colour:
        return self.whole(darkest, lightest), self.whole(darkest, lightest), self.whole(darkest, lightest)

    def field(self, like: Pixels, bumps: int = 3) -> np.ndarray:
        """Make a smooth random surface over a picture, with a deviation of about 1."""
        coarse = self.random.standard_normal((bumps, bumps), np.float32)
        return cv2.resize(coarse, size_of(like), interpolation=cv2.INTER_CUBIC)

    def photo(self, size: tuple[int, int] | None = None) -> Pixels:
        pixels = View(self.pick(self._photos)).picture().pixels
        return resized(pixels, size) if size else pixels.copy()

    def neighbours(self) -> tuple[Pixels, Pixels]:
        """Give two photos that lie close in the folder's order, and so tend to be of one kind."""
        first = self.whole(0, len(self._photos) - 1)
        second = (first + self.whole(5, 40)) % len(self._photos)
        return View(self._photos[first]).picture().pixels.copy(), View(self._photos[second]).picture().pixels.copy()


def size_of(pixels: np.ndarray) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]


def resized(pixels: np.ndarray, size: tuple[float, float]) -> np.ndarray:
    width, height = (max(1, round(side)) for side in size)
    return cv2.resize(
        pixels, (width, height), interpolation=cv2.INTER_AREA if width < pixels.shape[1] else cv2.INTER_CUBIC
    )


def scaled(pixels: np.ndarray, factor: float) -> np.ndarray:
    return resized(pixels, (factor * pixels.shape[1], factor * pixels.shape[0]))


def filled(size: tuple[int, int], colour: Colour) -> Pixels:
    return resized(np.array([[colour]], np.uint8), size)


def paste(onto: Pixels, patch: Pixels, left: int, top: int, opacity: np.ndarray | float = 1) -> None:
    """Lay a patch on a picture, cutting off what lies beyond its right and bottom edges."""
    under = onto[max(top, 0) :, max(left, 0) :][: patch.shape[0], : patch.shape[1]]
    rows, columns = under.shape[:2]
    alpha = np.broadcast_to(np.float32(opacity), patch.shape[:2])[:rows, :columns, None]
    under[:] = under * (1 - alpha) + patch[:rows, :columns] * alpha
