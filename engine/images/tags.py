"""The EXIF, XMP and IPTC of any picture or XMP sidecar, through Exiv2."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import exiv2

from inlier.engine.images.metadata import (
    Metadata,
    camera_from,
    caption_from,
    date_from,
    keywords_from,
    place_from,
    tidied,
)

_EXIF_KEYS = [
    *(f"Exif.Image.{name}" for name in ("DateTimeOriginal", "ImageDescription", "Make", "Model", "Orientation")),
    *(f"Exif.Image.{name}" for name in ("Rating", "XPComment", "XPKeywords", "XPTitle")),
    *(f"Exif.Photo.{name}{event}" for name in ("DateTime", "SubSecTime") for event in ("Original", "Digitized")),
    *(f"Exif.Photo.Pixel{axis}Dimension" for axis in "XY"),
    *(f"Exif.GPSInfo.GPS{axis}{part}" for axis in ("Latitude", "Longitude") for part in ("", "Ref")),
]
_IPTC = "Iptc.Application2."
_KEYS = {
    *(_IPTC + name for name in ("Caption", "DateCreated", "Keywords", "ObjectName", "TimeCreated")),
    *(f"Xmp.dc.{name}" for name in ("description", "subject", "title")),
    *(f"Xmp.exif.{name}" for name in ("DateTimeDigitized", "DateTimeOriginal", "GPSLatitude", "GPSLongitude")),
    *("Xmp.photoshop.DateCreated", "Xmp.tiff.Orientation", "Xmp.xmp.CreateDate", "Xmp.xmp.Rating"),
}
# What cameras and programs write where a caption belongs.
_NO_CAPTION = re.compile(
    r"(\w+ )*DIGITAL CAMERA|SONY DSC|SAMSUNG.*|DCIM.*|(?i:default|exif.jpeg.*|created with .*|file written by .*)"
    r"|[<{].*|ImageJ=.*|\W*"
)
_XMP_ANGLE = re.compile(r"(-?[\d.]+)(?:,([\d.]+))?(?:,([\d.]+))?\s*([NSEW]?)")

exiv2.XmpParser.initialize()  # it is not safe to leave this to whichever thread comes first
exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)


class Tags:
    """The few tags that Inlier uses, as text. One that is garbled costs neither the photo nor its other tags."""

    def __init__(self) -> None:
        self._values: dict[str, list[str]] = defaultdict(list)

    @classmethod
    def of_picture(cls, data: bytes, exif: bytes = b"") -> Tags:
        """`exif` is a decoder's copy of that block, for a file that Exiv2 does not know or gives up on."""
        tags = cls()
        for source in (data, exif.removeprefix(b"Exif\0\0")):
            with suppress(exiv2.Exiv2Error):
                if source and not any(key.startswith("Exif") for key in tags._values):
                    image = exiv2.ImageFactory.open(source)
                    with suppress(Exception):  # what was read before the fault is kept
                        image.readMetadata()
                    tags._take(image)
        return tags

    @classmethod
    def of_xmp(cls, packet: str) -> Tags:
        tags, image = cls(), exiv2.ImageFactory.create(exiv2.ImageType.xmp)
        with suppress(exiv2.Exiv2Error):
            image.setXmpPacket(packet)
            tags._take(image)
        return tags

    def _take(self, image: exiv2.Image) -> None:
        exif = image.exifData()
        for key in _EXIF_KEYS:
            if key in exif:
                self._values[key] += _texts(exif[key])
        for datum in (*image.xmpData(), *image.iptcData()):
            if datum.key() in _KEYS:
                self._values[datum.key()] += _texts(datum)

    @property
    def metadata(self) -> Metadata:
        exposed = self._exposed
        return Metadata(
            self.original_date or self.creation_date,
            camera_from(self._first("Exif.Image.Make"), self._first("Exif.Image.Model")),
            place_from(*self._exif_angles()) or place_from(*self._xmp_angles()),
            caption_from(self._captions()),
            keywords_from(self._keywords()),
            stars if 1 <= (stars := self._number("Xmp.xmp.Rating", "Exif.Image.Rating")) <= 5 else None,
            exposed and exposed.replace(microsecond=0),
        )

    @property
    def orientation(self) -> int:
        return self._number("Exif.Image.Orientation", "Xmp.tiff.Orientation") or 1

    @property
    def size(self) -> tuple[int, int]:
        """The width and height that the camera recorded, or zeros."""
        return self._number("Exif.Photo.PixelXDimension"), self._number("Exif.Photo.PixelYDimension")

    @property
    def has_rating(self) -> bool:
        """Whether there is any rating, even one of no stars."""
        return bool(self._first("Xmp.xmp.Rating"))

    @property
    def original_date(self) -> datetime | None:
        """When the scene was photographed."""
        iptc = f"{self._first(_IPTC + 'DateCreated')} {self._first(_IPTC + 'TimeCreated')}"
        xmp = self._first("Xmp.exif.DateTimeOriginal"), self._first("Xmp.photoshop.DateCreated")
        return self._exposed or _first_date(*xmp, iptc)

    @property
    def creation_date(self) -> datetime | None:
        """When the scene was digitised, which for a scan is much later."""
        xmp = self._first("Xmp.xmp.CreateDate"), self._first("Xmp.exif.DateTimeDigitized")
        return _first_date(self._exif_date("Digitized"), *xmp)

    @property
    def _exposed(self) -> datetime | None:
        return _first_date(self._exif_date("Original"), self._first("Exif.Image.DateTimeOriginal"))

    def _exif_date(self, event: str) -> str:
        return f"{self._first(f'Exif.Photo.DateTime{event}')}.{self._first(f'Exif.Photo.SubSecTime{event}')}"

    def _exif_angles(self) -> Iterator[float]:
        for axis in ("Latitude", "Longitude"):
            fractions = re.findall(r"(-?\d+)/(\d+)", self._first(f"Exif.GPSInfo.GPS{axis}"))
            # Some phones write seconds of 0/0.
            parts = [int(above) / int(below) if int(below) else 0 for above, below in fractions]
            yield _degrees(parts, self._first(f"Exif.GPSInfo.GPS{axis}Ref"))

    def _xmp_angles(self) -> Iterator[float]:
        for axis in ("Latitude", "Longitude"):
            found = _XMP_ANGLE.fullmatch(self._first(f"Xmp.exif.GPS{axis}"))
            yield _degrees([_as_number(part or "") for part in found.groups()[:3]], found[4]) if found else 0

    def _captions(self) -> Iterator[str]:
        yield self._first("Xmp.dc.title", _IPTC + "ObjectName", "Exif.Image.XPTitle")
        keys = "Xmp.dc.description", _IPTC + "Caption", "Exif.Image.ImageDescription", "Exif.Image.XPComment"
        yield next((text for text in map(self._first, keys) if not _NO_CAPTION.fullmatch(text)), "")

    def _keywords(self) -> list[str]:
        from_windows = self._first("Exif.Image.XPKeywords").split(";")
        return self._values.get("Xmp.dc.subject") or self._values.get(_IPTC + "Keywords") or from_windows

    def _first(self, *keys: str) -> str:
        return next(filter(None, (tidied(text) for key in keys for text in self._values.get(key, ()))), "")

    def _number(self, *keys: str) -> int:
        return round(_as_number(self._first(*keys).partition(" ")[0]))


def _texts(datum: exiv2.Metadatum) -> list[str]:
    with suppress(exiv2.Exiv2Error):  # a tag may have no value
        value = datum.value()
        if isinstance(value, exiv2.LangAltValue):
            return list(value.values())
        if isinstance(value, exiv2.XmpArrayValue):
            return list(value)
        return [_as_unicode(datum.print() if datum.tagName().startswith("XP") else datum.toString())]
    return []


def _as_unicode(text: str) -> str:
    """EXIF names no encoding, and IPTC seldom does. What is not UTF-8 is taken as Western, as the MWG advises."""
    data = text.encode(errors="surrogateescape")
    return text if data.decode(errors="replace") == text else data.decode("cp1252", "replace")


def _as_number(text: str) -> float:
    return float(text) if re.fullmatch(r"-?\d{1,9}(\.\d*)?", text) else 0


def _first_date(*texts: str) -> datetime | None:
    return next(filter(None, map(date_from, texts)), None)


def _degrees(parts: list[float], hemisphere: str) -> float:
    degrees = sum(part / 60**place for place, part in enumerate(parts[:3]))
    return -abs(degrees) if hemisphere.upper().startswith(("S", "W")) else degrees
