"""Reading what a library holds."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from inlier.engine.library.paths import as_path, inside, is_within
from inlier.engine.library.photo_list import PHOTOS, PhotoList, photo_of
from inlier.engine.library.record import Record
from inlier.engine.library.scanning import is_placeholder
from inlier.engine.results import Folder, Photo, Skipped, Status

AWAITING_MODEL = "content NOT NULL AND content NOT IN (SELECT id FROM next_descriptors)"
_DATE = "coalesce(taken, strftime('%Y-%m-%dT%H:%M:%f', modified / 1e9, 'unixepoch', 'localtime'))"


def photos(record: Record) -> list[Photo]:
    return [photo_of(*row) for row in record.rows(f"{PHOTOS} ORDER BY path")]


def newest_first(record: Record) -> PhotoList:
    return PhotoList(record.rows(f"{PHOTOS} ORDER BY {_DATE} DESC, path").fetchall())


def photos_by_content(record: Record, contents: Iterable[int]) -> dict[int, list[Photo]]:
    found = defaultdict(list)
    chosen = "WHERE content IN (SELECT value FROM json_each(?)) ORDER BY absence NOT NULL, path"
    for row in record.rows(f"{PHOTOS} {chosen}", json.dumps([int(content) for content in contents])):
        found[row[1]].append(photo_of(*row))
    return found


def is_at_hand(photo: Photo) -> bool:
    """Whether the file seems to be as it was indexed, and opening it would download nothing."""
    with suppress(OSError):
        status = photo.path.stat()
        return photo.online and status.st_size == photo.file_size and not is_placeholder(status)
    return False


def count_photos(record: Record) -> int:
    return record.value("SELECT photos FROM totals")


def is_unfinished(record: Record) -> bool:
    return bool(record.value("SELECT max(unfinished) FROM folders"))


def awaiting_model(record: Record) -> int | None:
    moving = record.value("SELECT count(*) FROM models") > 1
    return record.value(f"SELECT count(*) FROM files WHERE {AWAITING_MODEL}") if moving else None


def skipped(record: Record) -> tuple[Skipped, ...]:
    rows = sorted(record.rows("SELECT path, problem FROM files WHERE problem IS NOT NULL"))
    return tuple(Skipped(as_path(path), problem) for path, problem in rows)


def status(record: Record) -> Status:
    offline = record.rows("SELECT path, folder FROM files JOIN absences ON id = absence WHERE content").fetchall()
    return Status(
        photos=count_photos(record),
        damaged=record.value("SELECT count(*) FROM files WHERE content IN (SELECT id FROM contents WHERE damaged)"),
        folders=tuple(_folder(record, root, offline) for root in record.column("SELECT path FROM folders")),
        excluded=tuple(map(as_path, record.column("SELECT path FROM excluded"))),
        skipped=skipped(record),
        unfinished=is_unfinished(record),
        bytes_on_disk=_bytes_on_disk(record),
        awaiting_model=awaiting_model(record),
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
