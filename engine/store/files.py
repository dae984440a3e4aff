"""What is known of the folders on disk: their files and directories, and which of them are offline."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from inlier.engine.paths import as_path, inside
from inlier.engine.results import Medium, Skipped
from inlier.engine.store.connection import Reader, Writer

Stamp = tuple[int, int]  # size, and time of change in nanoseconds


class Directory(NamedTuple):
    """What tells a directory from another one put in its place. The numbers may exceed SQLite's integers."""

    volume: str | None  # None if it is unknown
    inode: str
    mounted: bool  # it is the top of a volume, or a link

    def is_same_as(self, now: Directory) -> bool:
        """False may only mean that the disk numbers its directories anew each time that it is mounted."""
        return self.inode == now.inode != "0" and self.volume in (None, now.volume)


class Absence(NamedTuple):
    """Files that went offline together. Several disks may have been in one folder in turn."""

    id: int
    folder: bytes
    directory: Directory | None  # the folder as it was last seen; None if that is unknown


def stamps(reader: Reader, folders: Iterable[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Yield the path, size and time of each file in these folders, which must not overlap."""
    return _within(reader, "size, modified", folders)


def absence_of_each(reader: Reader, folders: Iterable[bytes]) -> dict[bytes, Absence | None]:
    known = {absence.id: absence for absence in absences(reader)}
    return {path: known.get(absence) for path, absence in _within(reader, "absence", folders)}


def _within(reader: Reader, columns: str, folders: Iterable[bytes]) -> Iterator[Any]:
    """A folder that can't be read has a row of its own."""
    return chain.from_iterable(
        reader.rows(f"SELECT path, {columns} FROM files WHERE path {test}", *values)
        for folder in folders
        for test, values in (("= ?", [folder]), (">= ? AND path < ?", inside(folder)))
    )


def absences(reader: Reader) -> list[Absence]:
    return [
        Absence(number, folder, None if inode is None else Directory(volume, inode, mounted=False))
        for number, folder, volume, inode in reader.rows("SELECT id, folder, volume, inode FROM absences")
    ]


def directories(reader: Reader) -> dict[bytes, Directory]:
    return {row[0]: Directory(*row[1:]) for row in reader.rows("SELECT path, volume, inode, mounted FROM directories")}


def count_directories(reader: Reader) -> int:
    return reader.value("SELECT count(*) FROM directories")


def directory(reader: Reader, path: bytes) -> Directory | None:
    row = reader.rows("SELECT volume, inode, mounted FROM directories WHERE path = ?", path).fetchone()
    return Directory(*row) if row else None


def is_known(reader: Reader, path: bytes) -> bool:
    """Whether a path is that of a file, a directory or an exclusion."""
    tests = (f"SELECT 1 FROM {table} WHERE path = :path" for table in ("files", "directories", "excluded"))
    return bool(reader.value(" UNION ".join(tests), path=path))


def picture_of(reader: Reader, path: bytes) -> int | None:
    return reader.value("SELECT min(id) FROM files JOIN pictures USING (content) WHERE path = ?", path)


def fresh_pictures(reader: Reader, folder: bytes) -> set[int]:
    """Give the pictures of the files that have arrived in a folder since the last finished refresh."""
    sql = "SELECT id FROM files JOIN pictures USING (content) WHERE fresh AND path >= ? AND path < ?"
    return set(reader.column(sql, *inside(folder)))


def sizes_within(reader: Reader, folder: bytes) -> list[tuple[bytes, int]]:
    sql = "SELECT path, size FROM files WHERE content NOT NULL AND path >= ? AND path < ?"
    return reader.rows(sql, *inside(folder)).fetchall()


def skipped(reader: Reader) -> tuple[Skipped, ...]:
    rows = sorted(reader.rows("SELECT path, problem FROM files WHERE problem NOT NULL"))
    return tuple(Skipped(as_path(path), problem) for path, problem in rows)


def failed_decoders(reader: Reader) -> dict[bytes, str | None]:
    """Give each file that was never readable, with the decoders that last tried it."""
    return dict(reader.rows("SELECT path, decoders FROM files WHERE problem NOT NULL AND content IS NULL"))


def offline_photos(reader: Reader) -> list[tuple[bytes, bytes]]:
    """List each offline photo with the folder that can't be reached."""
    sql = "SELECT path, folder FROM files JOIN absences ON id = absence WHERE absence NOT NULL AND content"
    return reader.rows(sql).fetchall()


def marked(reader: Reader) -> list[bytes]:
    """List the files that are offline, and the photos that lately could not be read."""
    return reader.column(
        "SELECT path FROM files WHERE absence NOT NULL UNION SELECT path FROM files WHERE problem NOT NULL AND content"
    )


def put(
    writer: Writer,
    path: bytes,
    stamp: Stamp,
    content: int | None,
    problem: str | None,
    decoders: str | None,
    medium: Medium | None = None,
) -> None:
    """A file with neither content nor problem is the film of a Live Photo. A still has no `medium`."""
    writer.rows(
        """INSERT INTO files (path, size, modified, content, problem, decoders, medium, fresh)
        VALUES (:path, :size, :modified, :content, :problem, :decoders, :medium, 1) ON CONFLICT DO UPDATE
        SET size = :size, modified = :modified, content = :content, problem = :problem, decoders = :decoders,
        medium = :medium, absence = NULL, fresh = fresh OR content IS NOT :content""",
        path=path, size=stamp[0], modified=stamp[1], content=content, problem=problem, decoders=decoders, medium=medium,
    )  # fmt: skip


def note_passing_problem(writer: Writer, path: bytes, problem: str | None) -> None:
    """Keep what was known of the file. Its stamp stays unlike the file's, so it is tried again."""
    sql = """INSERT INTO files (path, size, modified, problem) VALUES (:path, -1, 0, :problem)
        ON CONFLICT DO UPDATE SET problem = :problem, absence = NULL"""
    writer.rows(sql, path=path, problem=problem)


def unmark(writer: Writer, paths: Iterable[bytes]) -> None:
    """Note that these files are back, unchanged."""
    sql = "UPDATE files SET absence = NULL, problem = iif(content, NULL, problem) WHERE path = ?"
    writer.for_each(sql, [(path,) for path in paths])


def mark_offline(writer: Writer, folder: bytes, last_seen: Directory | None, paths: Iterable[bytes]) -> None:
    volume, inode, _ = last_seen or Directory(None, "0", mounted=False)
    absence = writer.insert("absences", folder=folder, volume=volume, inode=inode)
    writer.for_each("UPDATE files SET absence = ? WHERE path = ?", [(absence, path) for path in paths])


def forget(writer: Writer, path: bytes) -> int | None:
    """Forget a file, and return its content if that has no fresh file: it was deleted, and has not just moved."""
    content = writer.value("DELETE FROM files WHERE path = ? RETURNING content", path)
    return None if writer.value("SELECT 1 FROM files WHERE content = ? AND fresh", content) else content


def forget_offline(writer: Writer, folder: bytes) -> int:
    """Forget the offline files in a folder, and count the photos among them."""
    sql = "DELETE FROM files WHERE absence NOT NULL AND path >= ? AND path < ? RETURNING content NOT NULL"
    return sum(writer.column(sql, *inside(folder)))


def put_directories(writer: Writer, seen: Mapping[bytes, Directory]) -> None:
    for path, now in seen.items():
        writer.insert("directories", "REPLACE", path=path, **now._asdict())


def finish_refresh(writer: Writer) -> None:
    writer.rows("UPDATE files SET fresh = 0 WHERE fresh")
    writer.rows("DELETE FROM absences WHERE NOT EXISTS (SELECT 1 FROM files WHERE absence = absences.id)")
