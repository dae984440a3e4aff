"""Reading sidecars: XMP, as editors write it, and the JSON of Google Takeout."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from inlier.engine.images.metadata import Sidecar, caption_from, keywords_from, place_from
from inlier.engine.images.tags import Tags

_LARGEST = 50_000_000  # bytes; an editor's masks make a few million
_GARBLED = AttributeError, LookupError, OSError, OverflowError, RecursionError, TypeError, ValueError


def read_sidecars(files: Sequence[Path]) -> Sidecar:
    """Take each fact from the first file that has it. One that makes no sense says nothing."""
    read = [
        _from_takeout(file.read_bytes()) if file.suffix.lower() == ".json" else _from_xmp(file.read_bytes())
        for file in files
        if file.stat().st_size <= _LARGEST
    ]
    joined = Sidecar(*(next((fact for fact in facts if fact is not None), None) for facts in zip(*read, strict=True)))
    return joined._replace(is_rough=next((each.is_rough for each in read if each.taken), False))


def _from_xmp(data: bytes) -> Sidecar:
    tags = Tags.of_xmp(data.decode(json.detect_encoding(data), "replace"))
    metadata, rating = tags.metadata, (tags.metadata.rating or 0) if tags.has_rating else None
    is_rough = tags.original_date is None
    return Sidecar(metadata.taken, is_rough, metadata.place, metadata.caption, metadata.keywords or None, rating)


def _from_takeout(data: bytes) -> Sidecar:
    with suppress(*_GARBLED):
        record = json.loads(data)
        if "photoTakenTime" in record or "geoData" in record:
            caption = caption_from([record.get("description") or ""])
            people = keywords_from(person["name"] for person in record.get("people", ()))
            place = _place(record.get("geoData")) or _place(record.get("geoDataExif"))
            return Sidecar(_local_time(record.get("photoTakenTime")), True, place, caption, people or None)
    return Sidecar()


def _place(data: Any) -> tuple[float, float] | None:
    with suppress(*_GARBLED):
        return place_from(float(data["latitude"]), float(data["longitude"]))
    return None


def _local_time(data: Any) -> datetime | None:
    """Takeout keeps UTC, for which this computer's zone is the best guess. Windows has none for times before 1970."""
    with suppress(*_GARBLED):
        seconds = int(data["timestamp"])
        if seconds:
            return datetime.fromtimestamp(seconds) if seconds > 0 else datetime(1970, 1, 1) + timedelta(0, seconds)
    return None
