"""Reading what a library holds."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from inlier.engine.library import remodelling
from inlier.engine.library.paths import as_path, inside, is_within
from inlier.engine.library.record import Record
from inlier.engine.library.scanning import is_placeholder
from inlier.engine.results import Folder, Photo, Skipped, Status

_PHOTOS = """
    SELECT path, content, width, height, size, modified, taken, camera, latitude, longitude, damaged, offline
    FROM files JOIN contents ON contents.id = content
"""
_LATEST_TIME = 2**33  # seconds; Windows can't convert times outside 1970 to 3000


def photos(record: Record) -> list[Photo]:
    return [_photo(*row) for row in record.rows(f"{_PHOTOS} ORDER BY path")]


def photos_by_content(record: Record, contents: Iterable[int]) -> dict[int, list[Photo]]:
    found = defaultdict(list)
    chosen = "WHERE content IN (SELECT value FROM json_each(?)) ORDER BY offline IS NOT NULL, path"
    for row in record.rows(f"{_PHOTOS} {chosen}", json.dumps([int(content) for content in contents])):
        found[row[1]].append(_photo(*row))
    return found


def _photo(path: bytes, content: int, width: int, height: int, size: int, modified: int, *rest: Any) -> Photo:
    taken, camera, latitude, longitude, damaged, offline = rest
    return Photo(
        as_path(path),
        content,
        width,
        height,
        size,
        datetime.fromtimestamp(min(max(modified / 1e9, 86400), _LATEST_TIME)),
        taken and datetime.fromisoformat(taken),
        camera,
        None if latitude is None else (latitude, longitude),
        bool(damaged),
        offline is None,
    )


def is_at_hand(photo: Photo) -> bool:
    """Whether the file seems to be as it was indexed, and opening it would download nothing."""
    with suppress(OSError):
        status = photo.path.stat()
        return photo.online and status.st_size == photo.file_size and not is_placeholder(status)
    return False


def count_photos(record: Record) -> int:
    return record.value("SELECT (SELECT count(*) FROM files) - (SELECT count(*) FROM files WHERE content IS NULL)")


def is_unfinished(record: Record) -> bool:
    return bool(record.value("SELECT max(unfinished) FROM folders"))


def skipped(record: Record) -> tuple[Skipped, ...]:
    rows = sorted(record.rows("SELECT path, problem FROM files WHERE problem IS NOT NULL"))
    return tuple(Skipped(as_path(path), problem) for path, problem in rows)


def status(record: Record) -> Status:
    offline = record.rows("SELECT path, offline FROM files WHERE offline IS NOT NULL").fetchall()
    return Status(
        photos=count_photos(record),
        damaged=record.value("SELECT count(*) FROM files WHERE content IN (SELECT id FROM contents WHERE damaged)"),
        folders=tuple(_folder(record, root, offline) for root in record.column("SELECT path FROM folders")),
        excluded=tuple(map(as_path, record.column("SELECT path FROM excluded"))),
        skipped=skipped(record),
        unfinished=is_unfinished(record),
        bytes_on_disk=_bytes_on_disk(record),
        awaiting_model=remodelling.remaining(record),
    )


def _folder(record: Record, root: bytes, offline: list[tuple[bytes, bytes]]) -> Folder:
    count = record.value("SELECT count(content) FROM files WHERE path >= ? AND path < ?", *inside(root))
    away = Counter(folder if is_within(folder, root) else root for path, folder in offline if is_within(path, root))
    if not _has_entries(root) and (count or not os.access(root, os.R_OK)):
        away = Counter({root: count})
    return Folder(as_path(root), root not in away, count, away.total(), tuple(map(as_path, sorted(away))))


def _has_entries(folder: bytes) -> bool:
    with suppress(OSError):
        return any(as_path(folder).iterdir())
    return False


def _bytes_on_disk(record: Record) -> int:
    total = 0
    for file in record.location.rglob("*"):
        with suppress(FileNotFoundError):  # a writer may be replacing caches
            total += file.stat().st_size
    return total
