"""What is searched for: a picture, a region of one, or a descriptor file."""

import hashlib
import io
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from inlier.engine.analysis import QUERY_FEATURES, Analysis
from inlier.engine.cdvs.bitstream import Descriptor
from inlier.engine.cdvs.canvas import canvas_scale, rescaling
from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.lengths import LENGTHS, is_descriptor
from inlier.engine.digest import digest_of
from inlier.engine.errors import BadDescriptor, InlierError, UnreadablePicture
from inlier.engine.images.decode import Picture, Source, decode
from inlier.engine.matching.outline import flip
from inlier.engine.matching.pixels import is_blank
from inlier.engine.matching.verification import View
from inlier.engine.model.extractor import Extractor
from inlier.engine.results import Region
from inlier.engine.search.comparison import Placed

_FEW_FEATURES = 12  # with fewer, only copies of the whole can be found
_SMALLEST_REGION = 8  # pixels


class PictureQuery:
    def __init__(self, source: Source, extractor: Extractor, region: Region | None = None) -> None:
        self.extractor = extractor
        self._origin: tuple[float, float]
        try:
            self.picture, self._origin = _cut_out(source, region) if region else (decode(source, canvas_scale), (0, 0))
            self.digest = None if region else _digest(source)
        except (UnreadablePicture, OSError) as error:
            raise UnreadablePicture(f"{_name_of(source)} can't be read: {error}.") from error
        self.size = self.picture.width, self.picture.height
        self.analysis = Analysis(self.picture, extractor, QUERY_FEATURES)

    @cached_property
    def extractions(self) -> tuple[Extraction, Extraction]:
        """The uncompressed features: as they are, and mirrored."""
        return self.analysis.extraction, self.analysis.extraction.mirrored()

    @cached_property
    def views(self) -> tuple[View, View]:
        """The query as it is, and mirrored."""
        # The views must not refer to the query: the cycle would keep its pixels until a garbage collection.
        analysis, mirrored = self.analysis, self.extractions[1]
        pixels, ternary = self.picture.pixels, self.extractor.ternary
        return (
            View(lambda: analysis.features, lambda: pixels),
            View(lambda: Features.compress(mirrored, ternary), lambda: pixels, mirrored=True),
        )

    @property
    def has_little_detail(self) -> bool:
        return len(self.analysis.extraction.points) < _FEW_FEATURES or is_blank(self.analysis.thumbnail)

    def placed(self, view: View) -> Placed:
        """Locate a view's features in the original, of which the query may be a region."""
        canvas = view.features.size
        to_original = rescaling(canvas, self.size)
        to_original[:2, 2] += self._origin
        return Placed(view.features, to_original @ flip(canvas) if view.mirrored else to_original, self.size)


class FileQuery:
    """A descriptor file. It has no scales or angles, so it can't be mirrored."""

    def __init__(self, descriptor: Descriptor, extractor: Extractor) -> None:
        self.descriptor, self.extractor, self.size = descriptor, extractor, descriptor.size
        self.views = (View(lambda: descriptor.features),)
        self.has_little_detail = len(descriptor.features) < _FEW_FEATURES

    def placed(self, view: View) -> Placed:
        return Placed.on(view.features, self.size)


Query = PictureQuery | FileQuery


def read_query(source: Source, extractor: Extractor, region: Region | None = None) -> Query:
    if not is_descriptor(source):
        return PictureQuery(source, extractor, region)
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            descriptor = extractor.codec.decode(file.read(LENGTHS[-1].budget))
    except (BadDescriptor, OSError) as error:
        raise BadDescriptor(f"{_name_of(source)} can't be used: {error}.") from error
    if region:
        raise InlierError("A descriptor file can only be searched whole.")
    return FileQuery(descriptor, extractor)


def _name_of(source: Source) -> str:
    return "This" if isinstance(source, bytes) else str(source)


def _digest(source: Source) -> bytes:
    return hashlib.sha256(source).digest() if isinstance(source, bytes) else digest_of(Path(source))


def _cut_out(source: Source, region: Region) -> tuple[Picture, tuple[float, float]]:
    """Return the region as a picture of its own, and where its corner lies in the whole."""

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
