"""Any of Pillow's pixel modes to opaque 8-bit sRGB."""

import io
from functools import lru_cache
from itertools import product

import numpy as np
from PIL import Image, ImageCms
from PIL.ExifTags import Base

BACKDROP = (128, 128, 128)  # both black and white logos show on it
_ROUNDING = 3  # levels by which the compact sRGB profiles differ from the full one


def eight_bit(image: Image.Image) -> Image.Image:
    """The image in a mode that can be averaged: L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        return _scaled_grey(image)
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("1", "L", "LA") else "RGBA"
    elif image.mode == "LAB":
        to_srgb = ImageCms.buildTransform(ImageCms.createProfile("LAB"), ImageCms.createProfile("sRGB"), "LAB", "RGB")
        return to_srgb.apply(image)
    else:
        mode = {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    return image if image.mode == mode else image.convert(mode)


def opaque_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, BACKDROP), alpha) if alpha else image


def is_srgb(profile: bytes) -> bool:
    """Whether a profile leaves colours as sRGB has them. Chat apps embed small ones under other names."""
    colours = Image.fromarray(np.array([[*product((40, 128, 220), repeat=3)]], np.uint8))
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        converted = ImageCms.profileToProfile(colours, source, ImageCms.createProfile("sRGB"))
    except OSError, ImageCms.PyCMSError:
        return False
    return bool(np.abs(np.asarray(converted, int) - colours).max() <= _ROUNDING)


def _scaled_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep greys to white."""
    values = np.asarray(image)
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith("I;16"):
        white = 2 ** tags.get(Base.BitsPerSample, (16,))[0] - 1
    else:  # 32-bit integers and floats have no agreed white
        white = float(np.max(values, where=np.isfinite(values), initial=1))
    grey = np.empty(values.shape, np.uint8)
    for row, source in zip(grey, values, strict=True):
        row[:] = np.clip(np.nan_to_num(source * (255 / white)), 0, 255) + 0.5
    white_is_zero = tags.get(Base.PhotometricInterpretation) == 0
    return Image.fromarray(~grey if white_is_zero else grey)


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" in ImageCms.getProfileDescription(source):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except OSError, ImageCms.PyCMSError:  # Viewers ignore a profile that is broken or is for another mode.
        return None
