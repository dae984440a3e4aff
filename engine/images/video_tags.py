"""The metadata of a video, from the tags that FFmpeg finds in it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

from inlier.engine.images.metadata import (
    Metadata,
    camera_from,
    caption_from,
    date_from,
    keywords_from,
    place_from,
)

_MAKERS = re.compile(r"com\.(apple\.quicktime|android)\.")
_ISO_6709 = re.compile(r"([+-]\d\d?(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)")
_UNSET_CLOCK = 1971  # earlier times are the zero of Unix or of QuickTime


def plain_tags(tags: Mapping[str, str]) -> dict[str, str]:
    """Take the makers' prefixes off the names."""
    return {_MAKERS.sub("", name.lower()): text for name, text in tags.items()}


def video_metadata(tags: Mapping[str, str]) -> Metadata:
    """`tags` are plain."""

    def first(*names: str) -> str:
        return next(filter(None, map(tags.get, names)), "")

    place = _ISO_6709.match(first("location.iso6709", "location"))
    return Metadata(
        date_from(first("creationdate")) or _local(first("creation_time")) or date_from(first("date", "date_recorded")),
        camera_from(first("make", "manufacturer"), first("model")),
        place_from(float(place[1]), float(place[2])) if place else None,
        caption_from([first("title"), first("description", "comment")]),
        keywords_from(first("keywords").split(",")),
    )


def _local(text: str) -> datetime | None:
    """MP4 and Matroska keep UTC, for which this computer's zone is the best guess. AVI keeps local time."""
    with suppress(ValueError, OverflowError, OSError):
        date = datetime.fromisoformat(text)
        if date.year >= _UNSET_CLOCK:
            return date.astimezone().replace(tzinfo=None) if date.tzinfo == UTC else date.replace(tzinfo=None)
    return None
