"""What the networks' vectors need beyond other kinds: stand-ins for files, provisional rows, and reading the new ones.

A new file's *stand-in* is a small JPEG of it, kept until its vectors are made so that it need not be decoded again.
A *provisional* vector is made from the thumbnail of a file that can't be read, and goes on waiting for the file.
"""

import json
from collections.abc import Callable, Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

from inlier.engine.results import Position
from inlier.engine.store import derived, photos
from inlier.engine.store.connection import Reader, Writer
from inlier.engine.store.derived import PROVISIONAL, Row

_HAS_ROW = "EXISTS (SELECT 1 FROM derived WHERE picture = waiting.picture AND kind = waiting.kind)"


class Origin(Enum):
    STAND_IN = auto()
    FILE = auto()
    THUMBNAIL = auto()


class Need(NamedTuple):
    picture: int
    path: bytes
    digest: bytes
    position: Position
    origin: Origin
    kinds: list[int]


def needs(reader: Reader, kinds: Collection[int], decoders: Callable[[], str]) -> list[Need]:
    """List the pictures whose vectors can be made or bettered now, the newest file first."""
    readable = {need.picture: need for need in derived.needs(reader, kinds, decoders)}
    standing_in = set(reader.column("SELECT picture FROM stand_ins"))
    sql = f"""SELECT picture, kind, path, {_HAS_ROW} FROM waiting
        CROSS JOIN pictures ON pictures.id = picture JOIN files USING (content)
        WHERE kind IN (SELECT value FROM json_each(?)) ORDER BY modified DESC, path, picture"""
    found: dict[int, Need] = {}
    for picture, kind, path, has_row in reader.rows(sql, json.dumps([*kinds])):
        file = readable.get(picture)
        origin = Origin.STAND_IN if picture in standing_in else Origin.FILE if file else Origin.THUMBNAIL
        if origin is not Origin.THUMBNAIL or not has_row:
            path, digest, position = (file.path, file.digest, file.position) if file else (path, b"", Position())
            wanted = found.setdefault(picture, Need(picture, path, digest, position, origin, [])).kinds
            if kind not in wanted:
                wanted.append(kind)
    return list(found.values())


def fill(writer: Writer, rows: Collection[Row]) -> None:
    """Store the rows that are still waited for."""
    waiting = "FROM waiting WHERE picture = ? AND kind = ?"
    wanted = [row for row in rows if writer.value(f"SELECT 1 {waiting}", row.picture, row.kind)]
    derived.insert(writer, wanted)
    writer.for_each(f"DELETE {waiting}", [(row.picture, row.kind) for row in wanted if row.version != PROVISIONAL])


def count_done(reader: Reader, kind: str) -> int:
    """Count the present pictures that have a vector."""
    sql = f"SELECT count(*) FROM waiting WHERE kind = ? AND NOT {_HAS_ROW} AND picture IN present"
    return photos.count_present(reader) - reader.value(sql, reader.kind_ids.get(kind))


def latest_row(reader: Reader) -> int:
    """Give the serial number of the last row that was made, of any kind. They only grow."""
    return reader.value("SELECT seq FROM sqlite_sequence WHERE name = 'derived'") or 0


def made_after(reader: Reader, kind: str, row: int) -> Iterator[tuple[int, bytes]]:
    """Yield pictures with their vectors. The plus keeps SQLite on the index, and off the other kinds' large rows."""
    sql = """SELECT picture, checksum, bytes FROM derived
        WHERE serial IN (SELECT serial FROM derived WHERE +serial > ? AND kind = ?)"""
    for picture, checksum, data in reader.rows(sql, row, reader.kind_ids.get(kind)):
        yield picture, derived.verified(reader, checksum, data)


def removals(reader: Reader) -> int:
    """Count the times that a picture has vanished, come back or been dropped."""
    return reader.value("SELECT removals FROM counters")


def put_stand_in(writer: Writer, picture: int, jpeg: bytes) -> None:
    writer.insert("stand_ins", "REPLACE", picture=picture, jpeg=jpeg)


def stand_in(reader: Reader, picture: int) -> bytes | None:
    return reader.value("SELECT jpeg FROM stand_ins WHERE picture = ?", picture)


def drop_stand_ins(writer: Writer, pictures: Collection[int] | None = None) -> None:
    """Drop those of some pictures, or with None all."""
    if pictures is None:
        writer.rows("DELETE FROM stand_ins")
    writer.for_each("DELETE FROM stand_ins WHERE picture = ?", [(picture,) for picture in pictures or ()])
