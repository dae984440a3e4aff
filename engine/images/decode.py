"""The one decoder: a file to upright sRGB pixels, for features, thumbnails and views."""

import errno
import io
import math
import os
import stat
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pillow_heif
from PIL import AvifImagePlugin, Image, UnidentifiedImageError
from PIL.ExifTags import Base
from pillow_jxl import JpegXLImagePlugin

from inlier.engine.errors import PassingFault, UnreadablePicture
from inlier.engine.images.colour import eight_bit, opaque_srgb
from inlier.engine.images.containers import jpeg_has_hole
from inlier.engine.images.formats import PIXEL_LIMIT, RAW_EXTENSIONS
from inlier.engine.images.jxl import jxl_pixels
from inlier.engine.images.metadata import Metadata, read_metadata
from inlier.engine.images.raw import open_raw

Source = str | os.PathLike[str] | bytes
ScaleFor = Callable[[int, int], float]  # the share of a picture's width and height that the caller needs

LARGE = 40_000_000  # pixels held at once
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "JXL", "JPEG2000")
_TOO_LARGE = f"it has more than {PIXEL_LIMIT // 10**6} megapixels"
NO_MEMORY = "there is not enough memory to decode it"
_END_OF_JPEG = b"\xff\xd9"
_UNGUARDED = nullcontext()
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = PIXEL_LIMIT
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True)
class Picture:
    pixels: np.ndarray = field(repr=False)  # rows x columns x RGB; never larger than the original
    width: int  # of the upright original
    height: int
    metadata: Metadata = field(default_factory=Metadata)
    damaged: bool = False


def use_one_thread() -> None:
    """Keep the decoders to one thread, in a process that is one of many."""
    pillow_heif.options.DECODE_THREADS = AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    JpegXLImagePlugin.DECODE_THREADS = 0


class _Need(NamedTuple):
    scale_for: ScaleFor
    when_large: AbstractContextManager[object]
    enough: float
    use_profile: bool


def decode(
    source: Source,
    scale_for: ScaleFor = lambda *_: 1,
    when_large: AbstractContextManager[object] = _UNGUARDED,
    enough: float = 1,
    use_profile: bool = True,
) -> Picture:
    """Decode a file or its bytes. The re-entrant `when_large` is held while LARGE pixels are in memory.

    If the file has a cheap reduced form with `enough` of the wanted width, the pixels are that form's.
    """
    try:
        with _open(source) as stream:
            named_raw = not isinstance(source, bytes) and Path(source).suffix.lower() in RAW_EXTENSIONS
            if (pixels := jxl_pixels(stream)) > PIXEL_LIMIT:
                raise UnreadablePicture(_TOO_LARGE)
            with when_large if pixels > LARGE else _UNGUARDED:
                return _decode(stream, named_raw, _Need(scale_for, when_large, enough, use_profile))
    except UnreadablePicture:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadablePicture(_TOO_LARGE) from error
    except MemoryError as error:
        raise PassingFault(NO_MEMORY) from error
    except Exception as error:  # Decoders raise nearly anything on a broken file.
        # A garbled offset makes a seek invalid. Every other error of the system is no fault of the file.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise PassingFault(error.strerror) from error
        raise UnreadablePicture(f"it is damaged ({error})") from error


def _open(source: Source) -> BinaryIO:
    """Always a stream: by path, Pillow scrambles rotated TIFFs."""
    if isinstance(source, bytes):
        return io.BytesIO(source)
    if not stat.S_ISREG(Path(source).stat().st_mode):
        raise UnreadablePicture("it is not a file")
    return Path(source).open("rb")


def _decode(stream: BinaryIO, named_raw: bool, need: _Need) -> Picture:
    image = None
    with suppress(UnidentifiedImageError):
        image = Image.open(stream, formats=_FORMATS)
    if (image is None or _may_be_raw(image, named_raw)) and (raw := open_raw(stream, need.scale_for)):
        metadata = read_metadata(_tiff_tags(stream) or raw.image.getexif())
        shrunk = _shrunk(raw.image, raw.size, need)
        return _upright(shrunk, raw.size, raw.orientation, metadata)
    if image is None:
        empty = stream.seek(0, os.SEEK_END) == 0
        raise UnreadablePicture("the file is empty" if empty else "it is not a picture in a format that Inlier reads")
    if image.format not in ("JPEG", "MPO"):
        return _picture(image, need)
    stream.seek(0)
    data = stream.read()
    try:
        return replace(_picture(image, need), damaged=jpeg_has_hole(data))
    except OSError as error:
        if error.errno:
            raise
    # Given an end marker, libjpeg decodes what there is and leaves the rest grey.
    closed = Image.open(io.BytesIO(data + _END_OF_JPEG), formats=["JPEG"])
    return replace(_picture(closed, need), damaged=True)


def _may_be_raw(image: Image.Image, named_raw: bool) -> bool:
    """Most RAW files are TIFFs whose first page is only a thumbnail."""
    tags = getattr(image, "tag_v2", None)
    if tags is None:
        return False
    is_canon_raw = tags.prefix == b"II" and Base.Make in tags and tags.get(Base.Compression) == 6
    return named_raw or is_canon_raw or Base.DNGVersion in tags or Base.SubIFDs in tags


def _tiff_tags(stream: BinaryIO) -> Image.Exif:
    tags = Image.Exif()
    stream.seek(0)
    with suppress(Exception):  # Not every RAW container is a TIFF.
        tags.load_from_fp(stream)
    return tags


def _picture(image: Image.Image, need: _Need) -> Picture:
    size = image.size
    exif = Image.Exif()
    with suppress(Exception):  # Garbled EXIF does not spoil the pixels.
        exif = Image.Image.getexif(image)  # PNG's own method would decode the pixels first
    metadata = read_metadata(exif)
    orientation = 1 if image.format == "TIFF" else exif.get(Base.Orientation, 1)  # Pillow turns TIFFs itself
    return _upright(_shrunk(image, size, need), size, orientation, metadata)


def _shrunk(image: Image.Image, size: tuple[int, int], need: _Need) -> Image.Image:
    if size[0] * size[1] > PIXEL_LIMIT:
        raise UnreadablePicture(_TOO_LARGE)
    scale = min(need.scale_for(*size), 1)
    width, height = (max(1, round(side * scale)) for side in size)
    profile = image.info.get("icc_profile") if need.use_profile else None
    least = math.ceil(need.enough * width), math.ceil(need.enough * height)
    _, extent = image.draft(None, least) or (None, None)  # a reduced JPEG ends within its last pixel
    if extent:
        width, height = min(width, math.ceil(extent[2])), min(height, math.ceil(extent[3]))
    # A progressive JPEG holds all its coefficients even when it is decoded small.
    held = size[0] * size[1] if image.info.get("progressive") else image.width * image.height
    with need.when_large if held > LARGE else _UNGUARDED:
        shrunk = eight_bit(image).resize((width, height), Image.Resampling.HAMMING, extent, reducing_gap=2)
        image.close()
    return opaque_srgb(shrunk, profile)


def _upright(image: Image.Image, size: tuple[int, int], orientation: int, metadata: Metadata) -> Picture:
    if orientation in _TO_UPRIGHT:
        image = image.transpose(_TO_UPRIGHT[orientation])
    width, height = size[::-1] if orientation in (5, 6, 7, 8) else size
    return Picture(np.asarray(image), width, height, metadata)
