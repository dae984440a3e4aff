"""Camera RAW files, by their embedded preview where that is large enough."""

import io
from contextlib import suppress
from typing import BinaryIO

import rawpy
from PIL import Image

from inlier.engine.images import dng
from inlier.engine.images.document import Document
from inlier.engine.images.faults import unsupported
from inlier.engine.images.raster import Need, Raster
from inlier.engine.images.tags import Tags
from inlier.engine.results import Position

_ORIENTATION_OF_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}  # LibRaw's code to EXIF's
_SAME_SHAPE = 0.03  # a preview differs so much from the sensor, unless it is cropped or padded
_NEARLY = 0.95  # of the wanted width


def open_raw(stream: BinaryIO) -> Raw | None:
    """Open a RAW file, or return None if LibRaw does not know it."""
    stream.seek(0)
    with suppress(rawpy.LibRawFileUnsupportedError, rawpy.LibRawIOError):
        return Raw(stream.read())
    return None


class Raw(Document):
    def __init__(self, data: bytes) -> None:
        self._data, self._raw = data, _opened(data)
        self._embedded = self._preview()
        exif = self._embedded.info.get("exif", b"") if self._embedded else b""
        self.metadata = Tags.of_picture(data, exif).metadata

    @property
    def was_misread(self) -> bool:
        return False

    def close(self) -> None:
        self._raw.close()

    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        sizes = self._raw.sizes
        width, height = sizes.width, sizes.height
        if sizes.pixel_aspect > 1:
            width = round(width * sizes.pixel_aspect)
        else:
            height = round(height / sizes.pixel_aspect)
        scale = min(need.scale_for(width, height), 1)
        previews = filter(None, (self._embedded, dng.jxl_preview(self._data)))
        whole = (each for each in previews if abs(each.width * height / (each.height * width) - 1) < _SAME_SHAPE)
        image = max(whole, key=lambda each: each.width, default=None)
        if not image or image.width < _NEARLY * scale * width:
            image = self._developed(half_size=scale <= 0.5) or image
        if not image:
            raise unsupported("this camera's RAW data")
        orientation = _ORIENTATION_OF_FLIP.get(sizes.flip, 1)
        return Position(), Raster(image, (width, height), orientation, image.info.get("icc_profile")).shrunk(need)

    def _preview(self) -> Image.Image | None:
        with suppress(rawpy.LibRawError, OSError):
            preview = self._raw.extract_thumb()
            if preview.format == rawpy.ThumbFormat.JPEG:
                return Image.open(io.BytesIO(preview.data), formats=["JPEG"])
            return Image.fromarray(preview.data)
        return None

    def _developed(self, half_size: bool) -> Image.Image | None:
        """Return None if the sensor's data is packed in a way that LibRaw can't undo."""
        data, tones = dng.without_jxl(self._data) or (self._data, {})
        with suppress(rawpy.LibRawFileUnsupportedError), _opened(data) as raw:
            pixels = raw.postprocess(half_size=half_size, use_camera_wb=True, user_flip=0, **tones)
            return Image.fromarray(pixels if pixels.shape[2] > 1 else pixels[..., 0])  # some sensors see no colour
        return None


def _opened(data: bytes) -> rawpy.RawPy:
    raw = rawpy.RawPy()
    raw.open_buffer(io.BytesIO(data))
    return raw
