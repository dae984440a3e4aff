"""Everything that a file holds besides its visible pixels.

Only what is known to say nothing, such as Huffman tables, is left out. Any other part is an item, understood or not.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import IFD, Base

from inlier.engine.images.colour import is_srgb
from inlier.engine.images.containers import SCAN, TRAILER, Part, jpeg_parts, png_parts, webp_parts

_PARTS_OF = {"JPEG": jpeg_parts, "MPO": jpeg_parts, "PNG": png_parts, "WEBP": webp_parts}
_CODING_PARTS = {
    *("SOF0", "SOF1", "SOF2", "DHT", "DQT", "DRI", SCAN),
    *("IHDR", "PLTE", "IDAT", "IEND", "tRNS", "sRGB", "pHYs", "bKGD", "sBIT"),
    *("VP8", "VP8L", "VP8X", "ALPH"),
}
_PNG_SRGB = {
    Part("gAMA", struct.pack(">I", 45455)),
    Part("cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)),
}
_UNCHECKED = "a format that can hold more than Inlier checks"
_JFIF_SIZE, _ADOBE_SIZE = 14, 12  # a longer JFIF segment holds a thumbnail
_EXIF_HEADER, _XMP_HEADER = b"Exif\0\0", b"http://ns.adobe.com/xap/1.0/\0"
_CODING_TAGS = {
    Base.ImageWidth, Base.ImageLength, Base.ExifImageWidth, Base.ExifImageHeight, Base.Orientation, Base.XResolution,
    Base.YResolution, Base.ResolutionUnit, Base.YCbCrPositioning, Base.ComponentsConfiguration, Base.ColorSpace,
    Base.ExifVersion, Base.FlashPixVersion, IFD.Exif, IFD.GPSInfo, IFD.Interop,
}  # fmt: skip
_PART_NAMES = {
    "COM": "a comment",
    "APP13": "IPTC metadata",
    TRAILER: "a film or other data after the picture",
    **dict.fromkeys(("tEXt", "zTXt", "iTXt"), "text"),
    **dict.fromkeys(("acTL", "fcTL", "fdAT", "ANIM", "ANMF"), "more frames"),
}


class Item(NamedTuple):
    name: str  # completes "It has ..."
    value: object


class Metadata(NamedTuple):
    items: frozenset[Item]
    unseen: str  # what the file may hold that neither its items nor its 8-bit pixels show; empty if nothing


def read_all_metadata(path: Path) -> Metadata:
    try:
        image = Image.open(path)
    except UnidentifiedImageError:
        return Metadata(frozenset(), _UNCHECKED)
    with image:
        items = {*_exif_items(image.info.get("exif"))}
        if xmp := image.info.get("xmp"):
            items.add(Item("XMP metadata", xmp))
        if (profile := image.info.get("icc_profile")) and not is_srgb(profile):
            items.add(Item("a colour profile", profile))
        if image.format not in _PARTS_OF:
            return Metadata(frozenset(items), _UNCHECKED)
        data = path.read_bytes()
        parts = (part for part in _PARTS_OF[image.format](data) if not _is_accounted_for(part, image))
        items |= {Item(_PART_NAMES.get(part.name, "embedded data"), part) for part in parts}
        return Metadata(frozenset(items), _unseen_pixels(image, data))


def _unseen_pixels(image: Image.Image, data: bytes) -> str:
    if image.format == "PNG" and data[24] > 8:  # the bit depth, which Pillow hides for colour
        return "16 bits a channel"
    if image.mode == "CMYK":
        return "ink separations"
    if image.has_transparency_data and image.convert("RGBA").getchannel("A").getextrema()[0] != 255:
        return "transparency"
    return ""


def _is_accounted_for(part: Part, image: Image.Image) -> bool:
    """Whether a part only codes the pixels, or is the very EXIF, XMP or profile that Pillow gave."""
    name, payload = part
    if name in ("APP1", "eXIf", "EXIF", "XMP"):
        exif, xmp = image.info.get("exif", b"").removeprefix(_EXIF_HEADER), image.info.get("xmp")
        return payload.removeprefix(_EXIF_HEADER) == exif or payload.removeprefix(_XMP_HEADER) == xmp
    if name in ("iCCP", "ICCP") or (name == "APP2" and payload.startswith(b"ICC_PROFILE\0")):
        return bool(image.info.get("icc_profile"))
    return (
        name in _CODING_PARTS
        or part in _PNG_SRGB
        or (name == "APP0" and payload.startswith(b"JFIF\0") and len(payload) <= _JFIF_SIZE)
        or (name == "APP14" and payload.startswith(b"Adobe") and len(payload) <= _ADOBE_SIZE)
        or (name == TRAILER and not payload.strip(b"\0"))
    )


def _exif_items(block: bytes | None) -> list[Item]:
    """Give an item for each tag, so that a copy may have fewer. A block that is not wholly readable is one item."""
    if not block:
        return []
    block = block.removeprefix(_EXIF_HEADER)
    with suppress(Exception):  # Pillow raises nearly anything on garbled EXIF.
        return list(_tags_in(block))
    return [Item("EXIF metadata", block)]


def _tags_in(block: bytes) -> Iterator[Item]:
    exif = Image.Exif()
    exif.load(block)
    order = "<" if block.startswith(b"II") else ">"
    directories = [("main", struct.unpack_from(order + "I", block, 4)[0], dict(exif))]
    directories += [(ifd.name, exif[ifd], exif.get_ifd(ifd)) for ifd in (IFD.Exif, IFD.GPSInfo) if ifd in exif]
    for directory, offset, tags in directories:
        if struct.unpack_from(order + "H", block, offset)[0] != len(tags):
            raise ValueError("Pillow has dropped tags that it could not read.")
        # By their text, because a fraction of 0/0 is unequal to itself.
        yield from (Item("EXIF metadata", (directory, tag, repr(tags[tag]))) for tag in tags.keys() - _CODING_TAGS)
    if thumbnail := exif.get_ifd(IFD.IFD1):  # it may show what was cropped or painted out
        start = thumbnail[Base.JpegIFOffset]
        yield Item("a thumbnail", block[start : start + thumbnail[Base.JpegIFByteCount]])
