"""A photo's file, opened for a closer look than the library's thumbnail allows."""

import io
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import cv2
import numpy as np
from PIL import Image, JpegImagePlugin, UnidentifiedImageError
from PIL.ExifTags import IFD, Base

from inlier.engine.disk import is_at_hand
from inlier.engine.duplicates.metadata import Metadata, read_all_metadata
from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.colour import is_srgb
from inlier.engine.images.decode import decode
from inlier.engine.images.formats import RAW_EXTENSIONS
from inlier.engine.results import Photo

_WEBP_QUALITY = 70  # a WebP file does not record its own; this is just below the encoder's default
_DEEP_FORMATS = ("HEIF", "AVIF", "unusual")
_GARBLED = (IndexError, ValueError, SyntaxError, struct.error)  # how Pillow reports garbled headers and tags
_OPEN_AT_ONCE = 4  # each may hold a whole picture


class _Unusual(Image.Image):
    """Stands for a header that Pillow can't read: of JPEG XL, or of a TIFF in floats or Lab."""

    format = "unusual"


@dataclass(eq=False)
class Original:
    """Each property reads the file once, and raises OSError or UnreadablePicture if it can't."""

    photo: Photo
    outresolves: dict[Photo, bool] = field(default_factory=dict)  # as far as that has been asked

    @cached_property
    def image(self) -> Image.Image:
        """The upright sRGB picture, at full resolution."""
        return Image.fromarray(decode(self.photo.path).pixels)

    @cached_property
    def as_stored(self) -> Image.Image:
        """The same without regard to its colour profile."""
        return Image.fromarray(decode(self.photo.path, use_profile=False).pixels)

    @property
    def has_profile(self) -> bool:
        profile = self._header.info.get("icc_profile")
        return not is_srgb(profile) if profile else False

    @cached_property
    def metadata(self) -> Metadata:
        return read_all_metadata(self.photo.path)

    @cached_property
    def _header(self) -> Image.Image:
        if self.photo.path.suffix.lower() in RAW_EXTENSIONS:
            return Image.Image()
        with suppress(UnidentifiedImageError), self.photo.path.open("rb") as file:
            header = Image.open(file)
            Image.Image.getexif(header).get_ifd(IFD.Exif)  # a TIFF's tags are read from the open file
            return header
        return _Unusual()

    def exif_tag(self, tag: Base) -> object:
        return Image.Image.getexif(self._header).get_ifd(IFD.Exif).get(tag)

    @cached_property
    def _start(self) -> bytes:
        with self.photo.path.open("rb") as file:
            return file.read(4096)

    @property
    def is_deep(self) -> bool:
        """Whether the format holds more than a JPEG can: 16 bits, or a phone's wide colour, depth and gain map."""
        header = self._header
        bits = getattr(header, "tag_v2", {}).get(Base.BitsPerSample, (8,))[0]
        return header.format in _DEEP_FORMATS or bits > 8 or (header.format == "PNG" and self._start[24] > 8)

    @property
    def coarseness(self) -> float:
        """The mean step to which a JPEG rounds brightness: 12 at quality 90, 58 at quality 50. Otherwise 0."""
        return float(np.mean(getattr(self._header, "quantization", {}).get(0, 0)))

    def saved_alike(self, image: Image.Image) -> Image.Image:
        """Return `image` as it would be after saving it the way that this file was saved."""
        header, file = self._header, io.BytesIO()
        if isinstance(header, JpegImagePlugin.JpegImageFile):
            tables, sampling = [*header.quantization.values()], JpegImagePlugin.get_sampling(header)
            image.save(file, "JPEG", qtables=tables, subsampling=sampling)
        elif header.format == "WEBP" and b"VP8L" not in self._start:
            image.save(file, "WEBP", quality=_WEBP_QUALITY, method=0)
        else:
            return image
        return Image.open(file).convert(image.mode)

    def busiest_box(self, side: int) -> tuple[int, int, int, int]:
        """Find the square of at most `side` pixels with the most detail. Its corner lies on JPEG's grid of blocks."""
        block = 16
        grey = np.asarray(self.image.convert("L").reduce(4))
        detail = np.abs(cv2.Laplacian(grey, cv2.CV_32F))
        reach = max(side // 4, 1)
        sums = cv2.boxFilter(detail, -1, (reach, reach), anchor=(0, 0), borderType=cv2.BORDER_CONSTANT)
        x, y = (4 * at // block * block for at in cv2.minMaxLoc(sums)[3])
        return x, y, min(x + side, self.image.width), min(y + side, self.image.height)


class Inspector:
    """Puts questions to photos' files, and keeps the last few open."""

    def __init__(self) -> None:
        self._original, self.faults = lru_cache(_OPEN_AT_ONCE)(Original), 0

    def ask[Answer](self, question: Callable[..., Answer], *photos: Photo) -> Answer | None:
        """Call `question` with each photo's Original. Return None if one is offline, changed or unreadable."""
        try:
            return question(*map(self._original, photos)) if all(map(is_at_hand, photos)) else None
        except (OSError, MemoryError, UnreadablePicture, *_GARBLED):
            self.faults += 1
            return None
