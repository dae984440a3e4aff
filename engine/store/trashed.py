"""The history of what went to the trash."""

import os
import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from inlier.engine.paths import as_path
from inlier.engine.results import Trashed
from inlier.engine.store.connection import Reader, Writer


def announce(
    writer: Writer, file: Path, size: int, digest: bytes, cover: bytes | None, companion_of: int | None
) -> int:
    """Record a file before it is moved, so that a crash can't leave one in the trash without a trace."""
    path, now = os.fsencode(file), time.time()
    writer.rows("DELETE FROM trashed WHERE path = ? AND hash = ? AND in_trash IS NULL", path, digest)  # it never went
    return writer.insert(
        "trashed", path=path, hash=digest, size=size, moment=now, cover=cover, companion_of=companion_of
    )


def confirm(writer: Writer, number: int, in_trash: Path | None) -> None:
    writer.rows("UPDATE trashed SET in_trash = ? WHERE id = ?", in_trash and os.fsencode(in_trash), number)


def forget(writer: Writer, number: int) -> None:
    writer.rows("DELETE FROM trashed WHERE id = ?", number)


def hash_of(reader: Reader, number: int) -> bytes | None:
    return reader.value("SELECT hash FROM trashed WHERE id = ?", number)


def places(reader: Reader) -> set[Path]:
    """Give the known places of files in the trash."""
    return set(map(as_path, reader.column("SELECT in_trash FROM trashed WHERE in_trash NOT NULL")))


def history(reader: Reader) -> list[Trashed]:
    """List the files, the latest first. A companion is listed by itself only once its photo is back."""
    sql = """SELECT own.id, own.path, own.size, own.moment, own.in_trash, photo.id FROM trashed own
        LEFT JOIN trashed photo ON photo.id = own.companion_of ORDER BY own.id DESC"""
    belonging: dict[int | None, list[Trashed]] = defaultdict(list)
    for number, path, size, moment, in_trash, owner in reader.rows(sql):
        if in_trash or not os.path.lexists(path):  # or else it was announced, and never moved
            facts = size, datetime.fromtimestamp(moment), as_path(in_trash) if in_trash else None
            belonging[owner].append(Trashed(number, as_path(path), *facts, tuple(belonging.pop(number, ()))))
    return belonging[None]
