"""JPEG XL, through libjxl. It turns the picture as the codestream says; the standard has EXIF's tag ignored."""

from typing import Any

from imagecodecs import JPEGXL, jpegxl_decode, jpegxl_info
from PIL import Image

from inlier.engine.images import threads
from inlier.engine.images.cicp import Cicp
from inlier.engine.images.colour import eight_bit_samples
from inlier.engine.images.document import Document
from inlier.engine.images.faults import unsupported
from inlier.engine.images.raster import Need, Raster
from inlier.engine.images.tags import Tags
from inlier.engine.results import Position

_SRGB: dict[str, Any] = {"primaries": JPEGXL.PRIMARIES.SRGB, "transfer": JPEGXL.TRANSFER_FUNCTION.SRGB}
_ALPHA, _BLACK = 0, 4  # types of extra channel


class Jxl(Document):
    def __init__(self, data: bytes) -> None:
        self._data, self._info = data, jpegxl_info(data, planar=False)
        self._tags = Tags.of_picture(data)
        self.metadata = self._tags.metadata

    @property
    def was_misread(self) -> bool:
        return self._tags.orientation != 1 or self._info["bitspersample"] != 8 or self._cicp.is_hdr

    @property
    def _cicp(self) -> Cicp:
        return Cicp(self._info["primaries"] or 0, self._info["transfer"] or 0)

    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        info, cicp = self._info, self._cicp
        height, width, channels = (*info["shape"][info["frames"] > 1 :], 1)[:3]
        extras = list(info["extrachannels"])
        colours = channels - len(extras)
        if _BLACK in extras:
            raise unsupported("JPEG XL in CMYK")
        # A lossy picture with a profile would otherwise come out linear, for which 8 bits are too few.
        wanted = _SRGB if info["xyb"] and colours == 3 and not cicp.is_hdr else {}
        with need.room_for(width, height):
            samples = jpegxl_decode(self._data, 0, planar=False, numthreads=threads.COUNT, **wanted)
            samples = samples.reshape(height, width, -1)
            shown = [*range(colours), *([colours + extras.index(_ALPHA)] if _ALPHA in extras else [])]
            bits = None if samples.dtype.kind == "f" else info["bitspersample"]
            image = Image.fromarray(eight_bit_samples(samples[..., shown if shown[1:] else 0], bits))
            profile = None if wanted or cicp.is_hdr else info["iccprofile"]
            return Position(), Raster(image, image.size, 1, profile, cicp if cicp.is_hdr else None).shrunk(need)
