"""The user's decisions about folders. Each function is one transaction, run by the writer."""

import os

from inlier.engine.errors import LibraryError
from inlier.engine.library.paths import as_path, inside, is_within, stored
from inlier.engine.library.record import Record

_SAMPLE = 200


def roots(record: Record) -> list[bytes]:
    return record.column("SELECT path FROM folders ORDER BY path")


def add(record: Record, folders: list[bytes]) -> None:
    known = roots(record)
    for folder in folders:
        if folder not in known and not os.path.isdir(folder):
            raise LibraryError(f"{as_path(folder)} is not a folder.")
        if folder == stored(record.location):
            raise LibraryError("The library needs a folder of its own, apart from the photos.")
    with record.transaction():
        record.for_each("INSERT OR IGNORE INTO folders VALUES (?, 1)", [(folder,) for folder in folders])
        record.for_each("DELETE FROM excluded WHERE path = ?", [(folder,) for folder in folders])


def remove(record: Record, folder: bytes) -> None:
    if folder not in roots(record):
        raise LibraryError(
            f"{as_path(folder)} is not one of the library's folders. To leave out a subfolder, exclude it."
        )
    with record.transaction():
        record.rows("DELETE FROM folders WHERE path = ?", folder)
        others = roots(record)
        if any(is_within(folder, other) for other in others):  # or the next refresh would bring it back
            record.rows("INSERT OR IGNORE INTO excluded VALUES (?)", folder)
        else:
            _forget(record, "excluded", folder, others)
        _forget_photos(record, folder)


def exclude(record: Record, folder: bytes) -> None:
    if not any(folder != root and is_within(folder, root) for root in roots(record)):
        raise LibraryError(f"{as_path(folder)} is not inside any of the library's folders.")
    with record.transaction():
        record.rows("DELETE FROM folders WHERE path = ?", folder)
        record.rows("INSERT OR IGNORE INTO excluded VALUES (?)", folder)
        _forget_photos(record, folder)


def include(record: Record, folder: bytes) -> None:
    with record.transaction():
        if not record.rows("DELETE FROM excluded WHERE path = ?", folder).rowcount:
            raise LibraryError(f"{as_path(folder)} is not excluded.")
        containing = [(root,) for root in roots(record) if is_within(folder, root)]
        record.for_each("UPDATE folders SET unfinished = 1 WHERE path = ?", containing)


def prune(record: Record, folder: bytes) -> int:
    """Forget the offline photos in a folder."""
    with record.transaction():
        gone = "DELETE FROM files WHERE absence NOT NULL AND path >= ? AND path < ?"
        count = record.rows(gone, *inside(folder)).rowcount
        record.drop_vanished("path >= ? AND path < ?", *inside(folder))
    return count


def forget_file(record: Record, path: bytes) -> None:
    with record.transaction():
        content = record.value("DELETE FROM files WHERE path = ? RETURNING content", path)
        record.drop_vanished("id = ?", content)


def relocate(record: Record, old: bytes, new: bytes) -> None:
    """Point a folder, or a subfolder, at its new place."""
    known = roots(record)
    start, end = inside(old)
    if not any(is_within(old, root) for root in known):
        raise LibraryError(f"{as_path(old)} is not one of the library's folders.")
    if not as_path(new).is_dir():
        raise LibraryError(f"{as_path(new)} is not a folder.")

    def moved(path: bytes) -> bytes:
        return new if path == old else inside(new)[0] + path.removeprefix(start)

    files = record.rows(
        "SELECT path, size FROM files WHERE content NOT NULL AND path >= ? AND path < ?", start, end
    ).fetchall()
    sample = [(as_path(moved(path)), size) for path, size in files[:: len(files) // _SAMPLE + 1]]
    if sample and not any(path.is_file() and path.stat().st_size == size for path, size in sample):
        raise LibraryError(
            f"{as_path(new)} has none of the photos that were in {as_path(old)}. Choose the folder itself."
        )
    with record.transaction():
        for table in ("files", "folders", "excluded", "directories"):
            paths = _paths_within(record, table, old)
            record.for_each(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", [(moved(p), p) for p in paths])
        for number, folder in record.rows("SELECT id, folder FROM absences").fetchall():
            if is_within(old, folder):
                sql = "UPDATE files SET absence = NULL WHERE absence = ? AND path >= ? AND path < ?"
                record.rows(sql, number, *inside(new))
            elif is_within(folder, old):
                record.rows("UPDATE absences SET folder = ? WHERE id = ?", moved(folder), number)
        if not any(is_within(new, root) for root in roots(record)):
            record.rows("INSERT INTO folders VALUES (?, 0)", new)


def _forget_photos(record: Record, folder: bytes) -> None:
    nested = [root for root in roots(record) if is_within(root, folder)]
    _forget(record, "files", folder, nested)
    _forget(record, "directories", folder, nested)
    record.drop_vanished("path >= ? AND path < ?", *inside(folder))


def _forget(record: Record, table: str, folder: bytes, except_in: list[bytes]) -> None:
    paths = [
        path for path in _paths_within(record, table, folder) if not any(is_within(path, kept) for kept in except_in)
    ]
    record.for_each(f"DELETE FROM {table} WHERE path = ?", [(path,) for path in paths])


def _paths_within(record: Record, table: str, folder: bytes) -> list[bytes]:
    return record.column(
        f"SELECT path FROM {table} WHERE path = ? OR (path >= ? AND path < ?)", folder, *inside(folder)
    )
