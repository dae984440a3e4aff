"""DNG 1.7, whose previews and sensor data may be JPEG XL. LibRaw reads the rest of such a file, but not those."""

import io
from contextlib import suppress

import numpy as np
import tifffile
from PIL import Image
from PIL.ExifTags import Base
from tifffile import COMPRESSION, PHOTOMETRIC, TiffPage

from inlier.engine.images.tiff import image_of, open_tiff

_ROW_INTERLEAVE, _COLUMN_INTERLEAVE = 50975, 52547
_CFA_PATTERN, _ILLUMINANTS = (33421, 33422), (50778, 50779)
# What developing needs: the camera, the pattern of its filters, its levels and its colours.
_CARRIED_OVER = {Base.Make, Base.Model, Base.ActiveArea, *_CFA_PATTERN, *range(50706, 50740), *_ILLUMINANTS}
_AS_EXPOSED = {"no_auto_bright": True, "adjust_maximum_thr": 0, "gamma": (2.4, 12.92)}  # with the curve of sRGB
_MAP_TABLE, _MAP_POLYNOMIAL = 7, 8  # opcodes that undo a curve which was applied before the compression


def jxl_preview(data: bytes) -> Image.Image | None:
    previews = [page for page in _pages(data) if _is_jxl(page) and page.photometric == PHOTOMETRIC.RGB]
    return image_of(max(previews, key=lambda page: page.imagewidth)) if previews else None


def without_jxl(data: bytes) -> tuple[bytes, dict[str, object]] | None:
    """Give the same DNG with its sensor data uncompressed, and LibRaw's options for the brightness that it asks for.

    Return None if the data is not JPEG XL, or would develop wrongly.
    """
    pages = _pages(data)
    sensor = next((page for page in pages if _is_jxl(page) and page.subfiletype == 0), None)
    if sensor is None or _has_curve(sensor.tags.valueof(Base.OpcodeList2, b"")):
        return None
    samples = sensor.asarray(maxworkers=1)
    for axis, tag in enumerate((_ROW_INTERLEAVE, _COLUMN_INTERLEAVE)):  # each colour of a mosaic may be kept apart
        stored_order = np.argsort(np.arange(samples.shape[axis]) % sensor.tags.valueof(tag, 1), kind="stable")
        samples = samples.take(np.argsort(stored_order), axis)
    tags = {tag.code: tag.astuple() for page in (pages[0], sensor) for tag in page.tags if tag.code in _CARRIED_OVER}
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        samples,
        byteorder=sensor.parent.byteorder,
        photometric=sensor.photometric,
        planarconfig="contig" if samples.ndim == 3 else None,
        extratags=list(tags.values()),
        metadata=None,
    )
    above, below = pages[0].tags.valueof(Base.BaselineExposure, (0, 1))
    return file.getvalue(), {**_AS_EXPOSED, "bright": 2 ** (above / (below or 1))}


def _pages(data: bytes) -> list[TiffPage]:
    with suppress(Exception):  # Not every RAW file is a TIFF.
        first = open_tiff(io.BytesIO(data)).pages.first
        return [first, *(page.aspage() for page in first.pages or ())] if first.is_dng else []
    return []


def _is_jxl(page: TiffPage) -> bool:
    return page.compression == COMPRESSION.JPEGXL_DNG


def _has_curve(opcodes: bytes) -> bool:
    """Each opcode has its number, a version, flags and the length of its parameters (DNG 1.7, chapter 7)."""
    at = 4
    while at < len(opcodes):
        if int.from_bytes(opcodes[at : at + 4]) in (_MAP_TABLE, _MAP_POLYNOMIAL):
            return True
        at += 16 + int.from_bytes(opcodes[at + 12 : at + 16])
    return False
