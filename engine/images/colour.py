"""Any of Pillow's pixel modes to opaque 8-bit sRGB."""

import io
from functools import lru_cache
from itertools import product

import numpy as np
from PIL import Image, ImageCms

from inlier.engine.images.cicp import Cicp

BACKDROP = (128, 128, 128)  # both black and white logos show on it
_ROWS_AT_ONCE = 64
_ROUNDING = 3  # levels by which the compact sRGB profiles differ from the full one


def eight_bit(image: Image.Image) -> Image.Image:
    """The image in a mode that can be averaged: L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        bits = 16 if image.mode.startswith("I;16") or (image.format == "PPM" and image.mode == "I") else None
        return Image.fromarray(eight_bit_samples(np.asarray(image), bits))  # Pillow's own conversion clips to white
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("1", "L", "LA") else "RGBA"
    elif image.mode == "LAB":
        to_srgb = ImageCms.buildTransform(ImageCms.createProfile("LAB"), ImageCms.createProfile("sRGB"), "LAB", "RGB")
        return to_srgb.apply(image)
    else:
        mode = {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    return image if image.mode == mode else image.convert(mode)


def opaque_srgb(image: Image.Image, profile: bytes | None = None, cicp: Cicp | None = None) -> Image.Image:
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if cicp and not cicp.is_like_srgb:
        image = Image.fromarray(cicp.to_srgb(np.asarray(image)))
    return Image.composite(image, Image.new("RGB", image.size, BACKDROP), alpha) if alpha else image


@lru_cache(maxsize=16)
def is_srgb(profile: bytes) -> bool:
    """Whether a profile leaves colours as sRGB has them. Chat apps embed small ones under other names."""
    colours = Image.fromarray(np.array([[*product((40, 128, 220), repeat=3)]], np.uint8))
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        converted = ImageCms.profileToProfile(colours, source, ImageCms.createProfile("sRGB"))
    except OSError, ImageCms.PyCMSError:
        return False
    return bool(np.abs(np.asarray(converted, int) - colours).max() <= _ROUNDING)


def is_misnamed_srgb(profile: bytes | None) -> bool:
    """Whether a profile has sRGB in its name but other colours, as those of Samsung's phones do."""
    if not profile or is_srgb(profile):
        return False
    return b"sRGB" in profile or "sRGB".encode("utf-16-be") in profile


def eight_bit_samples(samples: np.ndarray, bits: int | None) -> np.ndarray:
    """Scale samples of so many bits to 8. With None, white is the highest value; or 1, for floats mostly below it."""
    if bits == 8:
        return samples
    white = 2.0**bits - 1 if bits else 1.0
    if not bits and (samples.dtype.kind != "f" or np.count_nonzero(samples > 1) > samples.size / 2):
        white = float(np.max(samples, where=np.isfinite(samples), initial=1))
    scaled = np.empty(samples.shape, np.uint8)
    for top in range(0, len(samples), _ROWS_AT_ONCE):
        rows = np.nan_to_num(samples[top : top + _ROWS_AT_ONCE].astype(np.float32)).clip(0, white)
        scaled[top : top + _ROWS_AT_ONCE] = rows * (255 / white) + 0.5
    return scaled


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    if is_srgb(profile):
        return None
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except OSError, ImageCms.PyCMSError:  # Viewers ignore a profile that is broken or is for another mode.
        return None
