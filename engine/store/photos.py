"""Contents and pictures, and the photos that their files make of them."""

import json
from collections import defaultdict
from collections.abc import Iterable

from inlier.engine.kinds import Facts
from inlier.engine.paths import inside
from inlier.engine.results import Photo
from inlier.engine.store.connection import Reader, Writer
from inlier.engine.store.photo_list import PhotoList, photo_of

_PHOTOS = """
    SELECT path, content, id, width, height, size, modified, taken, camera, latitude, longitude, damaged, absence
    FROM files JOIN pictures USING (content)
"""
_DATE = "coalesce(taken, strftime('%Y-%m-%dT%H:%M:%f', modified / 1e9, 'unixepoch', 'localtime'))"
_DROPPED_AT_ONCE = 400  # contents, which is about 15 MB


def by_path(reader: Reader) -> list[Photo]:
    return [photo_of(*row) for row in reader.rows(f"{_PHOTOS} ORDER BY path")]


def newest_first(reader: Reader) -> PhotoList:
    return PhotoList(reader.rows(f"{_PHOTOS} ORDER BY {_DATE} DESC, path").fetchall())


def by_picture(reader: Reader, pictures: Iterable[int]) -> dict[int, list[Photo]]:
    """Give the files of each picture, online ones first. A picture that has vanished has an empty list."""
    found = defaultdict(list)
    chosen = "WHERE id IN (SELECT value FROM json_each(?)) ORDER BY absence NOT NULL, path"
    for row in reader.rows(f"{_PHOTOS} {chosen}", json.dumps([*map(int, pictures)])):
        photo = photo_of(*row)
        found[photo.picture].append(photo)
    return found


def paths_and_pictures(reader: Reader) -> list[tuple[bytes, int]]:
    """List every photo, in the order of their paths."""
    return reader.rows("SELECT path, id FROM files CROSS JOIN pictures USING (content) ORDER BY path").fetchall()


def changes(reader: Reader) -> tuple[int, int]:
    """Give counts that differ whenever a photo has come, gone or moved."""
    return reader.rows("SELECT file_changes, folder_changes FROM counters").fetchone()


def count(reader: Reader) -> int:
    return reader.value("SELECT photos FROM counters")


def count_damaged(reader: Reader) -> int:
    return reader.value("SELECT count(*) FROM files WHERE content IN (SELECT content FROM pictures WHERE damaged)")


def count_within(reader: Reader, folder: bytes) -> int:
    return reader.value("SELECT count(content) FROM files WHERE path >= ? AND path < ?", *inside(folder))


def present(reader: Reader, pictures: Iterable[int] | None = None) -> list[int]:
    """List the pictures that have a file, online or not, in order: all, or those among the given ones."""
    if pictures is None:
        return reader.column("SELECT id FROM present ORDER BY id")
    sql = "SELECT id FROM present WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    return reader.column(sql, json.dumps([*map(int, pictures)]))


def count_present(reader: Reader) -> int:
    gone = "SELECT count(*) FROM vanished CROSS JOIN pictures USING (content)"
    return reader.value(f"SELECT (SELECT count(*) FROM pictures) - ({gone})")


def content_with(reader: Reader, digest: bytes) -> int | None:
    return reader.value("SELECT id FROM contents WHERE hash = ?", digest)


def pictures_with(reader: Reader, digest: bytes) -> list[int]:
    return reader.column(
        "SELECT pictures.id FROM pictures JOIN contents ON contents.id = content WHERE hash = ?", digest
    )


def add_content(writer: Writer, digest: bytes) -> int:
    return writer.insert("contents", hash=digest)


def add_picture(writer: Writer, content: int, facts: Facts) -> int:
    return writer.insert("pictures", content=content, **facts._asdict())


def set_facts(writer: Writer, picture: int, facts: Facts) -> None:
    columns = ", ".join(f"{name} = :{name}" for name in Facts._fields)
    writer.rows(f"UPDATE pictures SET {columns} WHERE id = :id", id=picture, **facts._asdict())


def expire_within(writer: Writer, folder: bytes) -> None:
    """Give up what has vanished from a folder, without waiting out its time."""
    writer.rows("UPDATE vanished SET since = 0 WHERE path >= ? AND path < ?", *inside(folder))


def expire(writer: Writer, content: int) -> None:
    writer.rows("UPDATE vanished SET since = 0 WHERE content = ?", content)


def vanished_before(reader: Reader, time: float) -> list[int]:
    """List some of the contents that vanished before a time; as many as one transaction should drop."""
    return reader.column("SELECT content FROM vanished WHERE since < ? LIMIT ?", time, _DROPPED_AT_ONCE)


def drop_vanished(writer: Writer, contents: Iterable[int]) -> None:
    sql = "DELETE FROM contents WHERE id = (SELECT content FROM vanished WHERE content = ?)"
    writer.for_each(sql, [(content,) for content in contents])
