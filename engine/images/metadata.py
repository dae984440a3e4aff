"""When, where and with what a photo was taken, and what people have said of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

_ZONE_STEP, _WIDEST_ZONES = timedelta(minutes=15), timedelta(hours=26)  # from UTC−12 to UTC+14
_DATE = re.compile(r"\s*(\d{4})(?:\D(\d\d?)(?:\D(\d\d?)(?:\D+(\d\d?)\D(\d\d?)(?:[:.](\d\d?)(?:[.,](\d+))?)?)?)?)?")
_FIRST_PHOTO = 1826
_LONGEST_TEXT = 2000  # characters, which is IPTC's limit for a caption
_MOST_KEYWORDS = 500


@dataclass(frozen=True)
class Metadata:
    taken: datetime | None = None  # in local time, from the best source that there is
    camera: str | None = None
    place: tuple[float, float] | None = None  # latitude and longitude, in degrees
    caption: str | None = None
    keywords: tuple[str, ...] = ()
    rating: int | None = None  # from one star to five
    # The second of the exposure, by the camera's clock. Other dates may be those of a scan, an export or an upload.
    exposed: datetime | None = None


class Sidecar(NamedTuple):
    """What the files beside a photo say of it. It overrides the photo's own metadata, except where it is None."""

    taken: datetime | None = None
    is_rough: bool | None = None  # the date has lost its time zone, so the photo's own wins if it is within a day
    place: tuple[float, float] | None = None
    caption: str | None = None
    keywords: tuple[str, ...] | None = None
    rating: int | None = None  # 0 takes the photo's own away


def may_be_one_moment(a: datetime | None, b: datetime | None) -> bool:
    """Whether two times of exposure are unknown, equal, or as far apart as a corrected time zone leaves them."""
    return a is None or b is None or (abs(a - b) <= _WIDEST_ZONES and not (a - b) % _ZONE_STEP)


def date_from(text: str) -> datetime | None:
    """Read a date of EXIF or ISO 8601, which may stop after any part. Any time zone is left off."""
    if not (found := _DATE.match(text)):
        return None
    year, month, day = (int(part or 1) for part in found.groups()[:3])
    hour, minute, second = (int(part or 0) for part in found.groups()[3:6])
    try:
        date = datetime(year, month, day, hour, minute, second, int((found[7] or "").ljust(6, "0")[:6]))
    except ValueError:  # a camera whose clock was never set writes zeros
        return None
    return date if year >= _FIRST_PHOTO else None


def place_from(latitude: float, longitude: float) -> tuple[float, float] | None:
    has_fix = (latitude or longitude) and abs(latitude) <= 90 and abs(longitude) <= 180  # no fix is saved as zeros
    return (latitude, longitude) if has_fix else None


def camera_from(make: str, model: str) -> str | None:
    make, model = tidied(make), tidied(model)
    brand = make.partition(" ")[0]
    return (model if model.lower().startswith(brand.lower()) else f"{brand} {model}".strip()) or None


def caption_from(texts: Iterable[str]) -> str | None:
    """Join a title and a description."""
    return " · ".join(_distinct(texts)) or None


def keywords_from(texts: Iterable[str]) -> tuple[str, ...]:
    return _distinct(texts)[:_MOST_KEYWORDS]


def tidied(text: str) -> str:
    """Make one line of a tag's text, without the padding that cameras add."""
    return " ".join(text.partition("\0")[0][:_LONGEST_TEXT].encode(errors="replace").decode().split())


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(tidied, texts))))
