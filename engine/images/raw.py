"""Camera RAW files, by their embedded preview where that is large enough."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, NamedTuple

import rawpy
from PIL import Image

_ORIENTATION_OF_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}  # LibRaw's code to EXIF's


class Raw(NamedTuple):
    """The picture as the sensor lay, not yet upright."""

    image: Image.Image
    size: tuple[int, int]
    orientation: int


def open_raw(stream: BinaryIO, scale_for: Callable[[int, int], float]) -> Raw | None:
    """Open a RAW file, or return None if LibRaw does not know it."""
    stream.seek(0)
    raw = rawpy.RawPy()
    with raw:
        try:
            raw.open_buffer(stream)
        except rawpy.LibRawFileUnsupportedError, rawpy.LibRawIOError:
            return None
        sizes = raw.sizes
        width, height = sizes.width, sizes.height
        if sizes.pixel_aspect > 1:
            width = round(width * sizes.pixel_aspect)
        else:
            height = round(height / sizes.pixel_aspect)
        scale = scale_for(width, height)
        image = _preview(raw)
        whole_frame = image and abs(image.width * height / (image.height * width) - 1) < 0.03
        if not (image and whole_frame and image.width >= 0.95 * scale * width):
            image = Image.fromarray(raw.postprocess(half_size=scale <= 0.5, use_camera_wb=True, user_flip=0))
        return Raw(image, (width, height), _ORIENTATION_OF_FLIP.get(sizes.flip, 1))


def _preview(raw: rawpy.RawPy) -> Image.Image | None:
    with suppress(rawpy.LibRawError, OSError):
        preview = raw.extract_thumb()
        if preview.format == rawpy.ThumbFormat.JPEG:
            return Image.open(io.BytesIO(preview.data), formats=["JPEG"])
        return Image.fromarray(preview.data)
    return None
