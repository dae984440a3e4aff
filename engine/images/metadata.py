"""When, where and with what a photo was taken."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from PIL.ExifTags import GPS, IFD, Base
from PIL.Image import Exif

_ZONE_STEP, _WIDEST_ZONES = timedelta(minutes=15), timedelta(hours=26)  # from UTC−12 to UTC+14


@dataclass(frozen=True)
class Metadata:
    taken: datetime | None = None  # the camera's local time
    camera: str | None = None
    place: tuple[float, float] | None = None  # latitude and longitude, in degrees


def read_metadata(exif: Exif) -> Metadata:
    def field[T](read: Callable[[Exif], T]) -> T | None:
        try:
            return read(exif)
        except Exception:  # Absent or garbled; one bad tag must not cost the photo or its other tags.
            return None

    return Metadata(field(_taken), field(_camera), field(_place))


def may_be_one_moment(a: datetime | None, b: datetime | None) -> bool:
    """Whether two times of taking are unknown, equal, or as far apart as a corrected time zone leaves them."""
    return a is None or b is None or (abs(a - b) <= _WIDEST_ZONES and not (a - b) % _ZONE_STEP)


def _taken(exif: Exif) -> datetime:
    text = exif.get_ifd(IFD.Exif).get(Base.DateTimeOriginal) or exif[Base.DateTimeOriginal]
    year, month, day, hour, minute, second = map(int, re.findall(r"\d+", text)[:6])
    return datetime(year, month, day, hour, minute, second)


def _camera(exif: Exif) -> str | None:
    make, model = (exif.get(tag, "").partition("\0")[0].strip() for tag in (Base.Make, Base.Model))
    brand = make.partition(" ")[0]
    return (model if model.lower().startswith(brand.lower()) else f"{brand} {model}".strip()) or None


def _place(exif: Exif) -> tuple[float, float] | None:
    tags = exif.get_ifd(IFD.GPSInfo)
    latitude = _degrees(tags, GPS.GPSLatitude, GPS.GPSLatitudeRef)
    longitude = _degrees(tags, GPS.GPSLongitude, GPS.GPSLongitudeRef)
    has_fix = (latitude or longitude) and abs(latitude) <= 90 and abs(longitude) <= 180  # no fix is saved as zeros
    return (latitude, longitude) if has_fix else None


def _degrees(tags: Mapping[int, Any], angle: int, hemisphere: int) -> float:
    degrees = sum(float(part) / 60**place for place, part in enumerate(tags[angle]))
    return -degrees if tags[hemisphere][0] in "SW" else degrees
