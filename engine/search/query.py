"""What is searched for: a picture, a region of one, or a descriptor file."""

import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from inlier.engine.analysis import QUERY_FEATURES, Analysis, thumbnail_pixels, zoomed_pixels
from inlier.engine.cdvs.canvas import canvas_scale, rescaling
from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.lengths import LENGTHS, is_descriptor
from inlier.engine.digest import digest_of
from inlier.engine.errors import BadDescriptor, InlierError, UnreadablePicture
from inlier.engine.images.decode import decode, decode_all
from inlier.engine.images.document import Picture, Tick
from inlier.engine.images.raster import Need
from inlier.engine.matching.view import View
from inlier.engine.matching.whole_frame import is_blank
from inlier.engine.model.extractor import Extractor
from inlier.engine.model.file import Model
from inlier.engine.results import Excerpt, Position, Region, Source, source_at
from inlier.engine.search.comparison import Placed
from inlier.engine.search.file_query import FileQuery
from inlier.engine.search.views import FEW_FEATURES, with_flips
from inlier.engine.signatures.words import QUERY_CHOICES

_SMALLEST_REGION, _SMALLEST_PRINT = 8, 48  # pixels


class PictureQuery:
    word_choices = QUERY_CHOICES
    flip_gains = 1.1, 2.0  # on the scores of the mirror image and the negative, which are searched with fewer words

    def __init__(
        self,
        picture: Picture,
        extractor: Extractor,
        source: Source | None = None,
        digest: bytes | None = None,
        origin: tuple[float, float] = (0, 0),
    ) -> None:
        """`source` gives the same picture again, and `digest` is its file's. A region has only an `origin`."""
        self.picture, self.extractor, self.digest = picture, extractor, digest
        self._whole_source, self._origin = source, origin
        self.size, self.position = (picture.width, picture.height), picture.position
        self._sheet_size: tuple[int, int] | None = None
        self.analysis = Analysis(picture, extractor, QUERY_FEATURES)

    @classmethod
    def read(cls, source: Source, extractor: Extractor, region: Region | None = None) -> PictureQuery:
        """Read a file's first picture or an excerpt, or a region of that."""
        with _naming(source):
            if region:
                picture, origin = _cut_out(_decoded_for(source, region), region)
                return cls(picture, extractor, origin=origin)
            return cls(decode(source, canvas_scale), extractor, source, _digest(source))

    def parts(self, regions: Sequence[Region]) -> Iterator[PictureQuery]:
        """Yield a query for each region, whose matches are described against the whole. A region has no parts."""
        if regions and self._whole_source is not None:
            with _naming(self._whole_source):
                whole = _decoded_for(self._whole_source, min(regions, key=lambda region: region.width))
            for region in regions:
                if min(region.width, region.height) > _SMALLEST_PRINT:
                    picture, origin = _cut_out(whole, region)
                    part = PictureQuery(picture, self.extractor, origin=origin)
                    part._sheet_size = self.size
                    yield part

    @property
    def extraction(self) -> Extraction:
        return self.analysis.extraction

    @property
    def dense(self) -> np.ndarray:
        return self.analysis.dense

    @cached_property
    def views(self) -> tuple[View, ...]:
        """The query as it is, and flipped."""
        # The views must not refer to the query: the cycle would keep its pixels until a garbage collection.
        analysis = self.analysis
        plain = View(
            lambda: analysis.features,
            lambda: analysis.picture.pixels,
            cache(partial(_pixels_at, self._whole_source, self.picture)),
            lambda: analysis.dense,
            lambda: analysis.picture.metadata.exposed,
        )
        return with_flips(plain, lambda: analysis.extraction, self.extractor.ternary)

    def as_stored(self) -> View:
        """Show the picture as a library would have it, since that is what the judges were trained on."""
        stored = Analysis(self.picture, self.extractor)
        if self.position != Position() and self._whole_source is not None:  # one of many, so its pixels are let go
            return view_as_stored(stored, partial(_pixels_of, self._whole_source))
        return replace(view_as_stored(stored, self.views[0].load_file), load_time=self.views[0].load_time)

    @property
    def key(self) -> bytes:
        """How decisions know it: by its file's hash, or if it is a part of a file by that of its pixels."""
        return self.digest or hashlib.sha256(np.ascontiguousarray(self.picture.pixels)).digest()

    @property
    def is_print(self) -> bool:
        """Whether it is one of the `parts` of a sheet."""
        return self._sheet_size is not None

    @property
    def has_little_detail(self) -> bool:
        return len(self.analysis.extraction.points) < FEW_FEATURES or is_blank(self.analysis.thumbnail)

    def placed(self, view: View) -> Placed:
        """Locate a view's features in the original, of which the query may be a region."""
        to_original = rescaling(view.features.size, self.size)
        to_original[:2, 2] += self._origin
        return Placed(view.features, to_original, self._sheet_size or self.size).seen_in(view)


Query = PictureQuery | FileQuery


def read_queries(
    source: Source, model: Model, region: Region | None = None, tick: Tick = lambda: None
) -> Iterator[Query]:
    """Yield a query for each page or distinct frame, or just one. Blank pages count only if all are."""
    if region or isinstance(source, Excerpt) or is_descriptor(source):
        yield read_query(source, model, region)
        return
    first, digest, is_any_telling = None, None, False
    with _naming(source):
        for picture in decode_all(source, Need(canvas_scale), tick):
            digest = digest or _digest(source)
            query = PictureQuery(picture, model.extractor, source_at(source, picture.position), digest)
            first = first or query
            if picture.position == Position() or not query.has_little_detail:
                is_any_telling = True
                yield query
    if first and not is_any_telling:
        yield first


def read_query(source: Source, model: Model, region: Region | None = None) -> Query:
    if isinstance(source, Excerpt) or not is_descriptor(source):
        return PictureQuery.read(source, model.extractor, region)
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            descriptor = model.extractor.codec.decode(data := file.read(LENGTHS[-1].budget))
    except (BadDescriptor, OSError) as error:
        raise BadDescriptor(f"{_name_of(source)} can't be used: {error}.") from error
    if region:
        raise InlierError("A descriptor file can only be searched whole.")
    return FileQuery(descriptor, model, hashlib.sha256(data).digest())


def view_as_stored(stored: Analysis, load_file: Callable[[float], np.ndarray | None]) -> View:
    features, jpeg, dense = stored.features, stored.thumbnail_jpeg, stored.dense
    return View(lambda: features, lambda: thumbnail_pixels(jpeg), load_file, lambda: dense)


def _pixels_of(source: Source, zoom: float) -> np.ndarray | None:
    with suppress(UnreadablePicture):
        return zoomed_pixels(source, zoom)
    return None


def _pixels_at(source: Source | None, picture: Picture, zoom: float) -> np.ndarray:
    """Read a query again if more than its canvas is wanted, and it has more."""
    if source is not None and zoom > 1 and picture.pixels.shape[1] < picture.width:
        pixels = _pixels_of(source, zoom)
        return picture.pixels if pixels is None else pixels
    return picture.pixels


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    try:
        yield
    except (UnreadablePicture, OSError) as error:
        raise UnreadablePicture(f"{_name_of(source)} can't be read: {error}.") from error


def _name_of(source: Source) -> str:
    file = source.file if isinstance(source, Excerpt) else source
    return "This" if isinstance(file, bytes) else str(file)


def _digest(source: Source) -> bytes | None:
    if isinstance(source, Excerpt):
        return None
    return hashlib.sha256(source).digest() if isinstance(source, bytes) else digest_of(Path(source))


def _decoded_for(source: Source, region: Region) -> Picture:
    """Decode a picture large enough for a region of it to fill a canvas."""

    def scale_for(width: int, height: int) -> float:  # asked before the picture is upright
        longest = max(width, height)
        return canvas_scale(
            *np.clip([region.width, region.height], _SMALLEST_REGION, min(longest, 2 * min(width, height)))
        )

    return decode(source, scale_for)


def _cut_out(whole: Picture, region: Region) -> tuple[Picture, tuple[float, float]]:
    """Return the region as a picture of its own, and where its corner lies in the whole."""
    corners = np.array([[region.x, region.y], [region.x + region.width, region.y + region.height]], float)
    corners = corners.clip(0, (whole.width, whole.height))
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
