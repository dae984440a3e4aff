"""Contents and pictures, and the photos that their files make of them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any

from inlier.engine.kinds import Facts
from inlier.engine.paths import inside
from inlier.engine.results import Photo, Position
from inlier.engine.store.connection import Reader, Writer
from inlier.engine.store.files import Stamp
from inlier.engine.store.photo_list import PhotoList, photo_of

# A sidecar's word counts more than the file's own, except for a rough date that is within a day of it.
_TAKEN = """CASE WHEN is_rough AND abs(julianday(company.taken) - julianday(pictures.taken)) < 1.1 THEN pictures.taken
    ELSE coalesce(company.taken, pictures.taken) END"""
_DESCRIPTION = f"""{_TAKEN} AS date_taken, camera, coalesce(company.caption, pictures.caption),
    coalesce(company.keywords, pictures.keywords), nullif(coalesce(company.rating, pictures.rating), 0)"""
_JOINED = "files JOIN pictures USING (content) LEFT JOIN company USING (path)"
PHOTOS = f"""
    SELECT path, content, id, width, height, size, modified, damaged, absence, page, time, pages, duration, exposed,
    coalesce(company.latitude, pictures.latitude), coalesce(company.longitude, pictures.longitude), {_DESCRIPTION}
    FROM {_JOINED}
"""
_DATE = "coalesce(date_taken, strftime('%Y-%m-%dT%H:%M:%f', modified / 1e9, 'unixepoch', 'localtime'))"
_OF_MANY = "coalesce(page, time) NOT NULL"  # a page or a frame
_DROPPED_AT_ONCE = 400  # contents, which is about 15 MB


class Standing(StrEnum):
    """Why a content's file must be opened again."""

    UNCHECKED = "unchecked"  # Inlier 0.1.0 read it
    MISREAD = "misread"  # some of its pictures are wrong or missing


def by_path(reader: Reader) -> list[Photo]:
    """List each file once, by its first picture."""
    return [photo_of(*row) for row in reader.rows(f"{PHOTOS} WHERE is_first ORDER BY path")]


def newest_first(reader: Reader) -> PhotoList:
    """The shots of a burst may share a date. Their numbered names then tell which came last."""
    return PhotoList(
        reader.rows(f"{PHOTOS} WHERE is_first ORDER BY {_DATE} DESC, length(path) DESC, path DESC").fetchall()
    )


def by_picture(reader: Reader, pictures: Iterable[int]) -> dict[int, list[Photo]]:
    """Give the files of each picture, online ones first. A picture that has vanished has an empty list."""
    found = defaultdict(list)
    chosen = "WHERE id IN (SELECT value FROM json_each(?)) ORDER BY absence NOT NULL, path"
    for row in reader.rows(f"{PHOTOS} {chosen}", json.dumps([*map(int, pictures)])):
        photo = photo_of(*row)
        found[photo.picture].append(photo)
    return found


def pictures_of(reader: Reader, path: bytes) -> PhotoList:
    """List a file's pages or frames, in order."""
    return PhotoList(reader.rows(f"{PHOTOS} WHERE path = ? ORDER BY page, time", path).fetchall())


def with_twins(reader: Reader) -> list[int]:
    """Give the first picture of each content that several files have."""
    repeated = "SELECT content FROM files GROUP BY content HAVING count(*) > 1"
    return reader.column(f"SELECT id FROM pictures WHERE is_first AND content IN ({repeated})")


def latest_picture(reader: Reader) -> int:
    """Give a number that rises whenever the library gains a picture."""
    return reader.value("SELECT max(id) FROM pictures") or 0


def described(reader: Reader) -> list[tuple[Any, ...]]:
    """List each picture of each file in the order of their paths: the path, its id, and what `description` takes."""
    return reader.rows(f"SELECT path, id, {_DESCRIPTION} FROM {_JOINED} ORDER BY path, id").fetchall()


def pages_and_frames(reader: Reader, among: Iterable[int] | None = None) -> dict[int, int]:
    """Give the content of each picture that is no still: all, or those among the given ones."""
    if among is None:
        return dict(reader.rows(f"SELECT id, content FROM pictures WHERE {_OF_MANY}"))
    sql = f"SELECT id, content FROM pictures WHERE id IN (SELECT value FROM json_each(?)) AND {_OF_MANY}"
    return dict(reader.rows(sql, json.dumps([*map(int, among)])))


def all_but_first(reader: Reader) -> set[int]:
    """Give the pages and frames that do not stand for their files."""
    return set(reader.column(f"SELECT id FROM pictures WHERE {_OF_MANY} AND NOT is_first"))


def frame_times(reader: Reader, content: int) -> list[float]:
    return reader.column("SELECT time FROM pictures WHERE content = ? AND time NOT NULL ORDER BY time", content)


def changes(reader: Reader) -> tuple[int, int]:
    """Give counts that differ whenever a photo has come, gone or moved, or its metadata has changed."""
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


def hash_of(reader: Reader, content: int) -> bytes | None:
    return reader.value("SELECT hash FROM contents WHERE id = ?", content)


def pictures_with(reader: Reader, digest: bytes, position: Position) -> list[int]:
    sql = """SELECT pictures.id FROM pictures JOIN contents ON contents.id = content
        WHERE hash = ? AND page IS ? AND time IS ?"""
    return reader.column(sql, digest, *position)


def add_content(writer: Writer, digest: bytes) -> int:
    return writer.insert("contents", hash=digest)


def add_pictures(writer: Writer, content: int, facts: Sequence[Facts]) -> list[int]:
    """Add all the pictures of a content, in order."""
    writer.rows("UPDATE contents SET picture_count = ? WHERE id = ?", len(facts), content)
    return [
        writer.insert("pictures", content=content, is_first=not number, **each._asdict())
        for number, each in enumerate(facts)
    ]


def drop_pictures(writer: Writer, content: int) -> None:
    writer.rows("DELETE FROM pictures WHERE content = ?", content)
    writer.rows("UPDATE counters SET removals = removals + 1, file_changes = file_changes + 1")


def with_standing(reader: Reader, standing: Standing) -> dict[bytes, tuple[int, Stamp, bytes]]:
    """Give a readable file of each such content, the newest first: its content, stamp and hash by its path."""
    sql = """SELECT path, id, size, max(modified), hash FROM contents CROSS JOIN files ON content = id
        WHERE standing = ? AND absence IS NULL AND problem IS NULL GROUP BY id ORDER BY 4 DESC"""
    return {path: (content, (size, time), digest) for path, content, size, time, digest in reader.rows(sql, standing)}


def set_standing(writer: Writer, content: int, standing: Standing | None) -> None:
    writer.rows("UPDATE contents SET standing = ? WHERE id = ?", standing, content)


def facts_of(reader: Reader, content: int) -> dict[int, Facts]:
    rows = reader.rows(f"SELECT id, {', '.join(Facts._fields)} FROM pictures WHERE content = ?", content)
    return {picture: Facts(*facts) for picture, *facts in rows}


def set_facts(writer: Writer, picture: int, facts: Facts) -> None:
    columns = ", ".join(f"{name} = :{name}" for name in Facts._fields)
    writer.rows(f"UPDATE pictures SET {columns} WHERE id = :id", id=picture, **facts._asdict())


def mark_damaged(writer: Writer, picture: int) -> None:
    writer.rows("UPDATE pictures SET damaged = 1 WHERE id = ?", picture)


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
