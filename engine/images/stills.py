"""The everyday formats, which Pillow and libheif read."""

import io
import re
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import BinaryIO

import imagecodecs
import pillow_heif
from PIL import Image, JpegImagePlugin, PngImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base

from inlier.engine.images.cicp import Cicp
from inlier.engine.images.colour import is_misnamed_srgb
from inlier.engine.images.containers import jpeg_has_hole, png_parts
from inlier.engine.images.document import Document
from inlier.engine.images.formats import PIXEL_LIMIT
from inlier.engine.images.raster import LARGE, SIDEWAYS, Need, Raster
from inlier.engine.images.tags import Tags
from inlier.engine.results import Position

_FORMATS = "JPEG", "PNG", "WEBP", "GIF", "BMP", "AVIF", "HEIF", "JPEG2000", "PPM"
_WITHOUT_SIGNATURE = {".tga": ("TGA",), ".dib": ("DIB",)}
_END_OF_JPEG = b"\xff\xd9"
_PNG_DEPTH = 24  # where the header has the bits of a sample
_TURNING_BOX = re.compile(rb"\0\0\0\x09i(rot|mir)")

pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = PIXEL_LIMIT
# Photoshop's history makes XMP of tens of megabytes.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = 256_000_000
# Pillow 13.1 refuses a whole JPEG whose EXIF tags overlap, as some cameras' do, while it looks for the unneeded DPI.
JpegImagePlugin.JpegImageFile._read_dpi_from_exif = lambda self: None  # type: ignore[method-assign]


def open_image(stream: BinaryIO, extension: str) -> Image.Image | None:
    with suppress(UnidentifiedImageError):
        return Image.open(stream, formats=_FORMATS + _WITHOUT_SIGNATURE.get(extension, ()))
    return None


def is_animation(image: Image.Image) -> bool:
    """The further pictures of a JPEG or HEIC are depth maps, gain maps and the like."""
    return image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(image, "is_animated", False)


def still_of(image: Image.Image, stream: BinaryIO) -> Still:
    kinds = {"JPEG": _Jpeg, "MPO": _Jpeg, "PNG": _Png, "HEIF": _Heif, "AVIF": _Avif}
    return kinds.get(image.format or "", Still)(image, stream)


class Still(Document):
    def __init__(self, image: Image.Image, stream: BinaryIO) -> None:
        self._image, self._stream = image, stream
        self._tags = Tags.of_picture(self._tagged_bytes(), image.info.get("exif") or b"")
        self.metadata = self._tags.metadata

    @property
    def was_misread(self) -> bool:
        raster = self.undecoded()
        has_other_colours = is_misnamed_srgb(raster.profile) or (raster.cicp and not raster.cicp.is_like_srgb)
        return bool(has_other_colours) or raster.orientation != self._pillows_orientation

    def undecoded(self) -> Raster:
        profile, cicp = self._image.info.get("icc_profile"), self._cicp()
        # Few profiles can describe HDR. Otherwise a profile is what viewers go by.
        cicp = cicp if cicp and (cicp.is_hdr or not profile) else None
        return Raster(self._image, self._image.size, self._orientation(), None if cicp else profile, cicp)

    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        return Position(), self.undecoded().shrunk(need)

    def _tagged_bytes(self) -> bytes:
        return self._data

    def _orientation(self) -> int:
        return self._tags.orientation

    def _cicp(self) -> Cicp | None:
        return None

    @cached_property
    def _data(self) -> bytes:
        return self._start(-1)

    def _start(self, size: int) -> bytes:
        at = self._stream.tell()
        self._stream.seek(0)
        data = self._stream.read(size)
        self._stream.seek(at)
        return data

    @property
    def _pillows_orientation(self) -> int:
        with suppress(Exception):  # Garbled EXIF does not spoil the pixels.
            return Image.Image.getexif(self._image).get(Base.Orientation) or 1  # PNG's own method would decode them
        return 1


class _Jpeg(Still):
    def _tagged_bytes(self) -> bytes:
        return self._start(self._stream.tell() or -1)  # Pillow stops where the coded pixels begin

    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        raster = self.undecoded()
        try:
            return Position(), raster._replace(damaged=jpeg_has_hole(self._data)).shrunk(need)
        except OSError as error:
            if error.errno:
                raise
        # Given an end marker, libjpeg decodes what there is and leaves the rest grey.
        closed = Image.open(io.BytesIO(self._data + _END_OF_JPEG), formats=["JPEG"])
        return Position(), raster._replace(image=closed, damaged=True).shrunk(need)


class _Png(Still):
    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        """libspng takes half of Pillow's time, but holds a second copy. Pillow reads the rest, and names any fault."""
        raster, image = self.undecoded(), self._image
        is_plain = image.mode in ("RGB", "RGBA") and self._data[_PNG_DEPTH] == 8 and "transparency" not in image.info
        if is_plain and image.width * image.height <= LARGE:
            with suppress(imagecodecs.SpngError):
                raster = raster._replace(image=Image.fromarray(imagecodecs.spng_decode(self._data)))
        return Position(), raster.shrunk(need)

    def _cicp(self) -> Cicp | None:
        header = takewhile(lambda part: part.name != "IDAT", png_parts(self._data))
        return next((Cicp(*part.payload[:2]) for part in header if part.name == "cICP"), None)


class _Heif(Still):
    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        """A draft is the file's own thumbnail, if that is large enough."""
        raster = self.undecoded()
        least = need.least_for(raster.size)
        if "tiling" in self._image.info and self._image.mode == "RGB" and not self._image.draft(None, least):
            from inlier.engine.images.heif_tiles import reduced_grid  # noqa: PLC0415 (FFmpeg loads slowly)

            with need.room_for(*raster.size):
                raster = raster._replace(image=reduced_grid(self._data, raster.size, least) or raster.image)
        return Position(), raster.shrunk(need)

    def _orientation(self) -> int:
        """libheif obeys the boxes that turn a picture. Some writers leave them out, and give only EXIF's tag."""
        orientation = self._image.info.get("original_orientation") or 1
        is_turned_already = orientation in SIDEWAYS and self._tags.size[::-1] == self._image.size != self._tags.size
        return 1 if orientation == 1 or is_turned_already or _TURNING_BOX.search(self._data) else orientation

    def _cicp(self) -> Cicp | None:
        nclx = self._image.info.get("nclx_profile")
        return Cicp(nclx["color_primaries"], nclx["transfer_characteristics"]) if nclx else None


class _Avif(Still):
    def _orientation(self) -> int:
        return self._pillows_orientation  # it comes from the file's boxes

    def _cicp(self) -> Cicp | None:
        info = imagecodecs.avif_info(self._data)
        return Cicp(info["primaries"], info["transfer"])
