"""TIFF, with its pages. Pillow reads the plain kinds, and tifffile those that Pillow refuses or gets wrong."""

import io
import logging
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, SAMPLEFORMAT, TiffFile, TiffPage

from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.colour import eight_bit, eight_bit_samples, is_misnamed_srgb
from inlier.engine.images.document import Paged, check_pages
from inlier.engine.images.faults import explaining_faults, unsupported
from inlier.engine.images.formats import PAGE_LIMIT
from inlier.engine.images.raster import Need, Raster
from inlier.engine.images.tags import Tags

_MODES: dict[int, str] = {
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.YCBCR: "RGB",  # JPEG's decoder converts it
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.CIELAB: "LAB",
    PHOTOMETRIC.ICCLAB: "LAB",
}
_MOST_TAGGED = 300_000_000  # bytes; of a larger file only the EXIF is read, since Exiv2 needs it whole in memory
_MOST_SAMPLES = 16  # a pixel

logging.getLogger("tifffile").disabled = True


def open_tiff(stream: BinaryIO) -> TiffFile:
    """Open it as a plain TIFF, whatever microscope or scanner wrote it."""
    return TiffFile(stream, offset=0, name="", is_lsm=False, is_ndpi=False, is_scanimage=False, is_ome=False)


def may_be_raw(stream: BinaryIO) -> bool:
    """Most RAW files are TIFFs whose first page is only a thumbnail."""
    try:
        page = open_tiff(stream).pages.first
    except Exception:  # Makers bend the format.
        return True
    is_canon_raw = Base.Make in page.tags and page.compression == COMPRESSION.OJPEG
    return is_canon_raw or page.is_dng or bool(page.subifds) or page.photometric == PHOTOMETRIC.CFA


class Tiff(Paged):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._size = stream, stream.seek(0, io.SEEK_END)
        self._pages = self._list_pages()
        self.pages = len(self._pages) if len(self._pages) > 1 else None
        exif = b""
        with suppress(Exception):  # Garbled EXIF does not spoil the pixels.
            exif = self._pillow.getexif().tobytes() if self._pillow else b""
        stream.seek(0)
        self.metadata = Tags.of_picture(stream.read() if self._size <= _MOST_TAGGED else b"", exif).metadata

    @property
    def was_misread(self) -> bool:
        first = self._pages[0]
        return bool(self.pages or first.index or not _is_plain(first) or is_misnamed_srgb(first.iccprofile))

    def _list_pages(self) -> list[TiffPage]:
        """Leave out thumbnails, the levels of a pyramid, and masks."""
        found: dict[int, TiffPage] = {}
        try:
            for page in islice(open_tiff(self._stream).pages, 4 * PAGE_LIMIT):
                if page.offset in found:  # the chain of pages runs in a circle
                    break
                found[page.offset] = page.aspage()
        except Exception:
            if not found:
                raise
            self.damaged = True
        pages = [page for page in found.values() if not (page.is_reduced or page.is_mask)] or [*found.values()][:1]
        check_pages(len(pages))
        if not pages:
            raise UnreadablePicture("it is damaged (it has no pages)")
        return pages

    @cached_property
    def _pillow(self) -> Image.Image | None:
        self._stream.seek(0)
        with suppress(OSError, ValueError, Image.DecompressionBombError):
            return Image.open(self._stream, formats=["TIFF"])
        return None

    def _page(self, index: int, need: Need) -> Raster:
        page = self._pages[index]
        with explaining_faults(), need.room_for(page.imagewidth, page.imagelength):
            if _is_plain(page) and (image := self._pillow):
                with suppress(OSError, SyntaxError, ValueError, KeyError):  # tifffile knows more compressions
                    image.seek(page.treeindex[0])
                    return Raster(image, image.size, profile=page.iccprofile).shrunk(need)  # Pillow turns it itself
            if not 0 < max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=False)), default=0) <= self._size:
                raise UnreadablePicture("it is damaged (it is cut short)")
            image = image_of(page)
            return Raster(image, image.size, page.tags.valueof(Base.Orientation, 1), page.iccprofile).shrunk(need)


def _is_plain(page: TiffPage) -> bool:
    if page.compression == COMPRESSION.OJPEG or page.photometric == PHOTOMETRIC.YCBCR:  # only libtiff reads all these
        return True
    mode = _MODES.get(page.photometric, "")
    is_interleaved = page.planarconfig == PLANARCONFIG.CONTIG or page.samplesperpixel == 1
    has_bytes = page.bitspersample in (1, 8) and page.sampleformat == SAMPLEFORMAT.UINT
    has_alpha = mode == "RGB" and page.extrasamples == (EXTRASAMPLE.UNASSALPHA,)
    return mode != "LAB" and len(mode) + has_alpha == page.samplesperpixel and is_interleaved and has_bytes


def image_of(page: TiffPage) -> Image.Image:
    """Decode a page with tifffile, to 8 bits."""
    mode = "P" if page.photometric == PHOTOMETRIC.PALETTE else _MODES.get(page.photometric)
    if not mode or (page.photometric == PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.JPEG):
        raise unsupported(f"a TIFF in the colour space {getattr(page.photometric, 'name', page.photometric)}")
    if not len(mode) <= page.samplesperpixel <= _MOST_SAMPLES or page.imagedepth > 1 or page.dtype is None:
        raise unsupported("a TIFF with unusual samples")
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    samples = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    if samples.dtype == np.int8:  # viewers take them as unsigned, which is what their writers mostly meant
        samples = samples.view(np.uint8)
    elif samples.dtype.kind == "i" and samples.min() < 0:
        samples = samples.astype(np.float32) - samples.min()
    is_counted = samples.dtype.kind in "bu" and isinstance(page.bitspersample, int)
    bits = page.bitspersample if is_counted and page.bitspersample <= 16 else None
    colours = _colours(page, mode, samples[..., : len(mode)], bits)
    extra = page.extrasamples[0] if page.extrasamples and page.samplesperpixel > len(mode) else None
    if extra not in (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA):
        return colours
    alpha = Image.fromarray(eight_bit_samples(samples[..., len(mode)], bits))
    bands = *colours.convert("L" if mode == "L" else "RGB").split(), alpha
    opaque = "L" if mode == "L" else "RGB"
    return Image.merge(opaque + ("a" if extra == EXTRASAMPLE.ASSOCALPHA else "A"), bands).convert(opaque + "A")


def _colours(page: TiffPage, mode: str, samples: np.ndarray, bits: int | None) -> Image.Image:
    size = page.imagewidth, page.imagelength
    if mode == "P":
        palette = np.asarray(page.colormap).reshape(3, -1).T
        # The standard has levels of 16 bits, but old scanners wrote them with 8.
        palette = (palette if palette.max() < 256 else palette >> 8).astype(np.uint8)
        return Image.fromarray(palette.take(samples[..., 0], axis=0, mode="clip"))
    if mode == "LAB":
        if bits not in (8, 16):
            raise unsupported("a Lab TIFF with unusual samples")
        high_bytes = (samples >> (bits - 8)).astype(np.uint8)
        if page.photometric == PHOTOMETRIC.ICCLAB:  # its a and b are offset, where Pillow's are signed
            high_bytes[..., 1:] ^= 128
        return eight_bit(Image.frombytes(mode, size, high_bytes.tobytes()))
    levels = eight_bit_samples(samples, bits)
    return Image.frombytes(mode, size, (~levels if page.photometric == PHOTOMETRIC.MINISWHITE else levels).tobytes())
