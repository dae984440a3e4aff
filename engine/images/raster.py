"""What every decoder gives, and the way from there to upright sRGB pixels of the wanted size."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import numpy as np
from PIL import Image

from inlier.engine.errors import PastLimit
from inlier.engine.images.cicp import Cicp
from inlier.engine.images.colour import eight_bit, opaque_srgb
from inlier.engine.images.formats import PIXEL_LIMIT

Size = tuple[int, int]
ScaleFor = Callable[[int, int], float]  # the share of a picture's width and height that the caller needs

LARGE = 40_000_000  # pixels held at once
TOO_LARGE = f"it has more than {PIXEL_LIMIT // 10**6} megapixels"
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = 5, 6, 7, 8  # the orientations that swap width and height


class Need(NamedTuple):
    """How a caller wants its pixels."""

    scale_for: ScaleFor = lambda *_: 1
    when_large: AbstractContextManager[object] = nullcontext()  # re-entrant; held while LARGE pixels are decoded
    enough: float = 1  # a file's cheap reduced form is taken if it has this share of the wanted width
    use_profile: bool = True

    def size_for(self, size: Size) -> Size:
        scale = min(self.scale_for(*size), 1)
        return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))

    def least_for(self, size: Size) -> Size:
        """Give the size from which a cheap reduced form will do."""
        width, height = self.size_for(size)
        return math.ceil(self.enough * width), math.ceil(self.enough * height)

    def room_for(self, width: int, height: int) -> AbstractContextManager[object]:
        """Refuse a picture that is too large, and have a large one wait its turn."""
        if width * height > PIXEL_LIMIT:
            raise PastLimit(TOO_LARGE)
        return self.when_large if width * height > LARGE else nullcontext()


class Raster(NamedTuple):
    """A picture as its file holds it."""

    image: Image.Image  # it may be undecoded yet, or already smaller than `size`
    size: Size
    orientation: int = 1  # as in EXIF
    profile: bytes | None = None
    cicp: Cicp | None = None
    damaged: bool = False

    @property
    def upright_size(self) -> Size:
        return self.size[::-1] if self.orientation in SIDEWAYS else self.size

    def shrunk(self, need: Need) -> Raster:
        """Decode it, at 8 bits and no larger than is needed."""
        image, (width, height) = self.image, need.size_for(self.size)
        whole = need.room_for(*self.size)
        _, extent = image.draft(None, need.least_for(self.size)) or (None, None)
        has = extent[2:] if extent else image.size  # a reduced JPEG ends within its last pixel
        width, height = min(width, math.ceil(has[0])), min(height, math.ceil(has[1]))
        # A progressive JPEG holds all its coefficients even when it is decoded small.
        with whole if image.info.get("progressive") else need.room_for(*image.size):
            small = eight_bit(image).resize((width, height), Image.Resampling.HAMMING, extent, reducing_gap=2)
        return self._replace(image=small)

    def pixels(self, use_profile: bool = True) -> np.ndarray:
        """Give rows x columns x RGB of a raster that has been shrunk."""
        image = opaque_srgb(self.image, self.profile, self.cicp) if use_profile else opaque_srgb(self.image)
        return np.asarray(image.transpose(_TO_UPRIGHT[self.orientation]) if self.orientation in _TO_UPRIGHT else image)
