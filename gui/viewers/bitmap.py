"""Decoded pictures, ready to paint at any zoom. They are made off the interface thread."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from inlier.engine.api import Description, Library, Photo, Source, UnreadablePicture, is_descriptor, read_picture

FIRST_LOOK = 2048
FULL = 16384  # Qt's painter stops at twice this
_SMALLEST = 200
_SLATE, _CHALK = (44, 50, 62), (205, 212, 224)


def as_image(pixels: np.ndarray) -> QImage:
    """Convert RGB or RGBA pixels. OpenCV fills the image's own memory, and lets other threads run meanwhile."""
    height, width, channels = pixels.shape
    image = QImage(width, height, QImage.Format.Format_RGB32 if channels == 3 else QImage.Format.Format_ARGB32)
    memory = np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4)
    cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA if channels == 3 else cv2.COLOR_RGBA2BGRA, memory)
    return image


def _levels(pixels: np.ndarray) -> list[QImage]:
    levels = [as_image(pixels)]
    while min(pixels.shape[:2]) > _SMALLEST:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        levels.append(as_image(pixels))
    return levels


def _sketch(description: Description) -> np.ndarray:
    scale = FIRST_LOOK / max(description.width, description.height)
    shape = math.ceil(description.height * scale), math.ceil(description.width * scale), 3
    pixels = np.full(shape, _SLATE, np.uint8)
    for x, y in np.rint((description.positions + 0.5) * scale).astype(int).tolist():
        cv2.circle(pixels, (x, y), 14, _CHALK, 4, cv2.LINE_AA)
    return pixels


@dataclass(eq=False)
class Bitmap:
    width: int  # of the original, in whose pixels everything is drawn
    height: int
    levels: list[QImage] = field(default_factory=list)  # each half the size of the one before
    sharper: Source | None = None  # where to get more detail, if there is any
    preview: bool = False  # only the thumbnail could be had
    sketch: bool = False  # a descriptor file's keypoints, in place of a picture

    @classmethod
    def read(cls, source: Source, longest: int = FIRST_LOOK) -> Bitmap:
        picture = read_picture(source, longest)
        levels = _levels(picture.pixels)
        reduced = longest < FULL and levels[0].width() < picture.width
        return cls(picture.width, picture.height, levels, source if reduced else None)

    @classmethod
    def of_query(cls, source: Source, library: Library) -> Bitmap:
        if not is_descriptor(source):
            return cls.read(source)
        description = library.describe(source)
        return cls(description.width, description.height, _levels(_sketch(description)), sketch=True)

    @classmethod
    def of_photo(cls, photo: Photo, library: Library) -> Bitmap:
        try:
            read = cls.read(photo.source)
            return cls(photo.width, photo.height, read.levels, read.sharper)
        except UnreadablePicture:
            jpeg = library.thumbnail(photo)
            return cls(photo.width, photo.height, cls.read(jpeg).levels if jpeg else [], preview=True)

    @property
    def rect(self) -> QRectF:
        return QRectF(-0.5, -0.5, self.width, self.height)

    def draw(self, painter: QPainter, scale: float) -> None:
        """Paint at the painter's `scale`. Qt only interpolates, so the level must be near the size that is shown."""
        if self.levels:
            wanted = self.width * scale * painter.device().devicePixelRatioF()
            level = math.floor(math.log2(self.levels[0].width() / wanted) + 0.2)
            painter.drawImage(self.rect, self.levels[min(max(level, 0), len(self.levels) - 1)])
