"""A picture to everything that search needs to know about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import cv2
import numpy as np
from PIL import Image, ImageOps

from inlier.engine.cdvs.canvas import LONG_SIDE, canvas_scale, canvas_size, paint_canvas
from inlier.engine.cdvs.extract import Extraction, extract
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.lengths import MOST_FEATURES, Length
from inlier.engine.cdvs.relevance import FILE_FACTORS, LIBRARY_FACTORS, Relevance
from inlier.engine.cdvs.scfv import Fisher, Scfv
from inlier.engine.images.decode import decode
from inlier.engine.images.document import Picture
from inlier.engine.matching.whole_frame import Sketch, whole_frame_copy
from inlier.engine.model.extractor import Extractor
from inlier.engine.results import Source
from inlier.engine.signatures.dense import colour_histogram, dense_vector

STORED_FEATURES = 500
QUERY_FEATURES = 1000
_FRAME_FEATURES = 300  # frames overlap, so more of them find more than more features of each would
# Of the wanted width. The first blur hides the difference, and an eighth of a 12-megapixel JPEG then needs no resizing.
ENOUGH = 0.78
_MOST_IN_PANORAMA = 8000
_STORED_COMPONENTS = 240
_THUMBNAIL_SCALE = 0.4  # of the canvas
_THUMBNAIL_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 62, cv2.IMWRITE_JPEG_OPTIMIZE, 1)
_STAND_IN_SIDE = 224  # pixels; no network sees more in either direction
_STAND_IN_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def select_features(
    picture: Picture, relevance: Relevance, count: int, factors: Sequence[str] = LIBRARY_FACTORS
) -> Extraction:
    """Extract the most relevant features. `count` is for an ordinary photo; a panorama gets more."""
    size = canvas_size(picture.width, picture.height)
    count = min(round(count * max(size) / LONG_SIDE), _MOST_IN_PANORAMA)
    return extract(paint_canvas(picture.pixels, size), partial(relevance.of, factors=factors), count)


def file_features(picture: Picture, relevance: Relevance) -> Extraction:
    """Extract enough features for a descriptor file of any length."""
    return select_features(picture, relevance, MOST_FEATURES, FILE_FACTORS).first(MOST_FEATURES)


def file_writer(picture: Picture, extractor: Extractor) -> Callable[[Length], bytes]:
    """Give the function that writes the picture's descriptor file, of any length."""
    extraction = file_features(picture, extractor.relevance)
    colour = extractor.colour(colour_histogram(thumbnail_of(picture)))
    return partial(extractor.codec.encode, extraction, colour, (picture.width, picture.height))


def thumbnail_of(picture: Picture) -> np.ndarray:
    width, height = (max(1, round(side * _THUMBNAIL_SCALE)) for side in canvas_size(picture.width, picture.height))
    if width >= picture.pixels.shape[1]:
        return picture.pixels
    doubled = cv2.resize(picture.pixels, (2 * width, 2 * height))  # area averaging is only fast for whole factors
    return cv2.resize(doubled, (width, height), interpolation=cv2.INTER_AREA)


def thumbnail_pixels(jpeg: bytes | None) -> np.ndarray:
    """Return RGB pixels, or a single black one for a thumbnail that is missing or garbled."""
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB) if jpeg else None
    return np.zeros((1, 1, 3), np.uint8) if pixels is None else pixels


def zoomed_pixels(source: Source, zoom: float) -> np.ndarray:
    """Read a picture at about `zoom` times the size of its canvas, or at its own if that is less."""
    return decode(source, lambda width, height: zoom * canvas_scale(width, height), enough=ENOUGH).pixels


def _jpeg(pixels: np.ndarray, options: Sequence[int]) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def made_up_picture() -> Picture:
    """Make a small picture with enough detail to run every kernel."""
    return Picture(np.random.default_rng(0).integers(256, size=(16, 64, 3), dtype=np.uint8), 64, 16)


@dataclass(eq=False)
class Analysis:
    """One picture under one extractor. Each part is worked out when it is first asked for."""

    picture: Picture
    extractor: Extractor
    count: int = STORED_FEATURES

    @classmethod
    def for_library(cls, picture: Picture, extractor: Extractor) -> Analysis:
        return cls(picture, extractor, STORED_FEATURES if picture.position.time is None else _FRAME_FEATURES)

    @cached_property
    def extraction(self) -> Extraction:
        return select_features(self.picture, self.extractor.relevance, self.count)

    @cached_property
    def features(self) -> Features:
        return Features.compress(self.extraction, self.extractor.ternary)

    @cached_property
    def thumbnail(self) -> np.ndarray:
        return thumbnail_of(self.picture)

    @cached_property
    def fisher(self) -> Fisher:
        return self.extractor.mixture.fisher(self.extraction.descriptors[:STORED_FEATURES])

    @cached_property
    def scfv(self) -> Scfv:
        return Scfv.compress(self.fisher, _STORED_COMPONENTS)

    @cached_property
    def dense(self) -> np.ndarray:
        texture = self.extractor.texture(self.fisher.means.ravel())
        return dense_vector(
            texture, self.extractor.colour(colour_histogram(self.thumbnail)), len(self.extraction.points)
        )

    @cached_property
    def words(self) -> np.ndarray:
        return self.extractor.vocabulary.quantise(self.extraction)

    @property
    def thumbnail_jpeg(self) -> bytes:
        return _jpeg(self.thumbnail, _THUMBNAIL_JPEG)

    @property
    def stand_in_jpeg(self) -> bytes:
        """All that the networks need of the picture."""
        image = Image.fromarray(self.picture.pixels)
        return _jpeg(np.asarray(ImageOps.scale(image, min(1, _STAND_IN_SIDE / min(image.size)))), _STAND_IN_JPEG)

    def is_copy_of(self, thumbnail_jpeg: bytes) -> bool:
        """Whether the picture is a stored one, resaved, resized, turned or mirrored."""
        own, stored = (Sketch.of(decode(jpeg).pixels) for jpeg in (self.thumbnail_jpeg, thumbnail_jpeg))
        return whole_frame_copy(own, stored) is not None
