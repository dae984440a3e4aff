"""Recording what the user decides. Nothing can recompute it, so a second copy lies beside the library."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import combinations

from sqlite_utils import Database

from inlier.engine.paths import inside, is_within, moved
from inlier.engine.results import Medium, Network
from inlier.engine.store import decided, files, photos
from inlier.engine.store.connection import COPY_NAME, Store, Writer
from inlier.engine.store.schema import DECISIONS


@contextmanager
def deciding(store: Store) -> Iterator[Writer]:
    """Begin a transaction that changes decisions."""
    with store.writing() as writer:
        yield writer
        save_copy(writer)


def save_copy(writer: Writer) -> None:
    """Write the second copy, if there is room. A decision never fails for want of it."""
    db, unfinished = _tables(writer), writer.location / f"{COPY_NAME}.new"
    with suppress(OSError, sqlite3.OperationalError):
        unfinished.unlink(missing_ok=True)
        with closing(Database(unfinished, execute_plugins=False)) as copy, copy.atomic():
            for name in DECISIONS:
                copy.execute(db.table(name).schema)
                copy.table(name).insert_all(db.table(name).rows)
        unfinished.replace(writer.location / COPY_NAME)


def add_root(writer: Writer, folder: bytes) -> None:
    _tables(writer).table("folders").insert({"path": folder, "unfinished": True}, ignore=True)
    drop_exclusion(writer, folder)


def drop_root(writer: Writer, folder: bytes) -> None:
    _tables(writer).table("folders").delete_where("path = ?", [folder])
    decided.note_change(writer)


def add_exclusion(writer: Writer, folder: bytes) -> None:
    _tables(writer).table("excluded").insert({"path": folder}, ignore=True)
    decided.note_change(writer)


def drop_exclusion(writer: Writer, folder: bytes) -> None:
    _tables(writer).table("excluded").delete_where("path = ?", [folder])
    decided.note_change(writer)


def set_network(writer: Writer, network: Network, basis: str | None) -> None:
    """Switch a network on, or with None off."""
    table = _tables(writer).table("networks")
    table.delete_where("name = ?", [network.value])
    if basis:
        table.insert({"name": network.value, "basis": basis})
    decided.note_change(writer)


def set_medium(writer: Writer, medium: Medium, is_on: bool) -> None:
    """Switching one off forgets its files, and gives up what was computed from them."""
    table = _tables(writer).table("switched_off")
    table.delete_where("medium = ?", [medium.value])
    if not is_on:
        table.insert({"medium": medium.value})
        for content in writer.column("DELETE FROM files WHERE medium = ? RETURNING content", medium):
            photos.expire(writer, content)
    decided.note_change(writer)


def forget_photos(writer: Writer, folder: bytes, except_in: Collection[bytes]) -> None:
    """Forget a folder's files and directories, and give up what was computed from them."""
    for table in ("files", "directories"):
        paths = _paths_within(writer, table, folder)
        unwanted = [(path,) for path in paths if not any(is_within(path, kept) for kept in except_in)]
        writer.for_each(f"DELETE FROM {table} WHERE path = ?", unwanted)
    photos.expire_within(writer, folder)


def move_paths(writer: Writer, old: bytes, new: bytes) -> None:
    """Rewrite every path in a folder. Its photos are online again, unless they lie on a disk of their own within."""
    for table in ("files", "folders", "excluded", "directories", "kept_twins", "left_out"):
        moves = [(moved(path, old, new), path) for path in _paths_within(writer, table, old)]
        writer.for_each(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", moves)
    for absence in files.absences(writer):
        if is_within(old, absence.folder):
            sql = "UPDATE files SET absence = NULL WHERE absence = ? AND path >= ? AND path < ?"
            writer.rows(sql, absence.id, *inside(new))
        elif is_within(absence.folder, old):
            _tables(writer).table("absences").update(absence.id, {"folder": moved(absence.folder, old, new)})
    decided.note_change(writer)


def dismiss(writer: Writer, contents: Collection[int]) -> None:
    """Remember, by hash, that these contents are no duplicates, and that all their present files are to be kept."""
    db = _tables(writer)
    known = {content: writer.value("SELECT hash FROM contents WHERE id = ?", content) for content in sorted(contents)}
    hashes = {content: digest for content, digest in known.items() if digest}
    pairs = ({"first": first, "second": second} for first, second in combinations(hashes.values(), 2))
    db.table("not_duplicates").insert_all(pairs, ignore=True)
    for content, digest in hashes.items():
        paths = writer.column("SELECT path FROM files WHERE content = ?", content)
        db.table("kept_twins").delete_where("hash = ?", [digest])
        db.table("kept_twins").insert_all({"hash": digest, "path": path} for path in paths)


def _tables(writer: Writer) -> Database:
    return Database(writer.db, execute_plugins=False)


def _paths_within(writer: Writer, table: str, folder: bytes) -> list[bytes]:
    return writer.column(
        f"SELECT path FROM {table} WHERE path = ? OR (path >= ? AND path < ?)", folder, *inside(folder)
    )
