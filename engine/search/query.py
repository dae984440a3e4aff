"""A picture, or a region of one, made ready to be compared."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from inlier.engine.analysis import QUERY_FEATURES, Analysis
from inlier.engine.cdvs.canvas import canvas_scale, rescaling
from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.features import Features
from inlier.engine.errors import InlierError, UnreadablePicture
from inlier.engine.images.decode import Picture, Source, decode
from inlier.engine.library.reading import digest_of
from inlier.engine.matching.outline import flip
from inlier.engine.matching.screening import Sieve
from inlier.engine.matching.verdict import Side
from inlier.engine.model import Model
from inlier.engine.results import Region

FEW_FEATURES = 12  # with fewer, only copies of the whole can be found
_SMALLEST_REGION = 8
_SCREENING_SHARE = 0.7  # of the features; the least relevant add nothing there
_SCREENING_BRANCHES = 8


@dataclass(frozen=True, eq=False)
class View:
    """The query as it is, or mirrored."""

    extraction: Extraction
    model: Model
    side: Side
    to_original: np.ndarray  # from this view's canvas
    mirrored: bool

    @cached_property
    def features(self) -> Features:
        return Features.compress(self.extraction, self.model.ternary)

    @cached_property
    def sieve(self) -> Sieve:
        vocabulary, descriptors = self.model.vocabulary, self.extraction.descriptors
        vectors = vocabulary.embed(descriptors[: int(_SCREENING_SHARE * len(descriptors))])
        return Sieve.of(self.features, vocabulary.nearest_branches(vectors, _SCREENING_BRANCHES).astype(np.uint8))


class Query:
    def __init__(self, source: Source, model: Model, region: Region | None = None) -> None:
        self.model = model
        self.origin: tuple[float, float]
        try:
            self.picture, self.origin = _cut_out(source, region) if region else (decode(source, canvas_scale), (0, 0))
            self.digest = None if region else _digest(source)
        except (UnreadablePicture, OSError) as error:
            raise UnreadablePicture(f"{name_of(source)} can't be read: {error}.") from error
        self.analysis = Analysis(self.picture, model, QUERY_FEATURES)

    @cached_property
    def views(self) -> tuple[View, View]:
        extraction, picture = self.analysis.extraction, self.picture
        grey, canvas = cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY), extraction.size
        to_original = rescaling(canvas, (picture.width, picture.height))
        to_original[:2, 2] += self.origin
        mirror = Side(cv2.flip(grey, 1), canvas)
        return (
            View(extraction, self.model, Side(grey, canvas), to_original, mirrored=False),
            View(extraction.mirrored(), self.model, mirror, to_original @ flip(canvas), mirrored=True),
        )


def name_of(source: Source) -> str:
    return "This" if isinstance(source, bytes) else str(source)


def _digest(source: Source) -> bytes:
    return hashlib.sha256(source).digest() if isinstance(source, bytes) else digest_of(Path(source))


def _cut_out(source: Source, region: Region) -> tuple[Picture, tuple[float, float]]:
    """The region as a picture of its own, and where its corner lies in the whole."""

    def bounds(width: int, height: int) -> np.ndarray:
        corners = [region.x, region.y], [region.x + region.width, region.y + region.height]
        return np.clip(np.array(corners, float), 0, (width, height))

    def scale_for(width: int, height: int) -> float:  # asked before the picture is upright
        longest = max(width, height)
        return canvas_scale(
            *np.clip([region.width, region.height], _SMALLEST_REGION, min(longest, 2 * min(width, height)))
        )

    whole = decode(source, scale_for)
    corners = bounds(whole.width, whole.height)
    if (corners[1] - corners[0]).min() < _SMALLEST_REGION:
        raise InlierError(
            f"The region must cover at least {_SMALLEST_REGION} × {_SMALLEST_REGION} pixels of the picture, "
            f"which is {whole.width} × {whole.height}."
        )
    scale = np.array(whole.pixels.shape[1::-1]) / (whole.width, whole.height)
    (left, top), (right, bottom) = np.floor(corners[0] * scale).astype(int), np.ceil(corners[1] * scale).astype(int)
    pixels = np.ascontiguousarray(whole.pixels[top:bottom, left:right])
    width, height = np.rint(pixels.shape[1::-1] / scale).astype(int).tolist()
    return replace(whole, pixels=pixels, width=width, height=height), (left / scale[0], top / scale[1])
