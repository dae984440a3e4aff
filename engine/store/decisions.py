"""Recording what the user decides about folders, media, networks and duplicates, within `changes.deciding`."""

import os
from collections.abc import Collection
from itertools import combinations

from sqlite_utils import Database

from inlier.engine.paths import inside, is_within, moved
from inlier.engine.results import FolderRule, Medium, Network, Photo
from inlier.engine.store import decided, files, photos, pins
from inlier.engine.store.changes import Editor
from inlier.engine.store.connection import Writer

_WITH_PATHS = (
    "files", "folders", "excluded", "directories", "left_out", "kept_twins", "keepers", "folder_rules", "album_photos",
    "trashed",
)  # fmt: skip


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
    for table in _WITH_PATHS:
        moves = [(moved(path, old, new), path) for path in _paths_within(writer, table, old)]
        writer.for_each(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", moves)
    for absence in files.absences(writer):
        if is_within(old, absence.folder):
            sql = "UPDATE files SET absence = NULL WHERE absence = ? AND path >= ? AND path < ?"
            writer.rows(sql, absence.id, *inside(new))
        elif is_within(absence.folder, old):
            _tables(writer).table("absences").update(absence.id, {"folder": moved(absence.folder, old, new)})
    decided.note_change(writer)


def dismiss(editor: Editor, contents: Collection[int]) -> None:
    """Remember, by hash, that these contents are no duplicates, and that all their present files are to be kept."""
    hashes = {content: digest for content in sorted(contents) if (digest := photos.hash_of(editor, content))}
    for first, second in combinations(hashes.values(), 2):
        editor.add("not_duplicates", first=first, second=second)
    for content, digest in hashes.items():
        editor.remove("kept_twins", hash=digest)
        for path in editor.column("SELECT path FROM files WHERE content = ?", content):
            editor.add("kept_twins", hash=digest, path=path)


def choose_keeper(editor: Editor, keeper: Photo, group: Collection[Photo]) -> None:
    for content in {photo.content for photo in group}:
        editor.remove("keepers", hash=photos.hash_of(editor, content))
    editor.add("keepers", hash=pins.pin_of(editor, keeper).hash, path=os.fsencode(keeper.path))


def set_folder_rule(editor: Editor, folder: bytes, rule: FolderRule | None) -> None:
    editor.remove("folder_rules", path=folder)
    if rule:
        editor.add("folder_rules", path=folder, rule=rule.value)


def _tables(writer: Writer) -> Database:
    return Database(writer.db, execute_plugins=False)


def _paths_within(writer: Writer, table: str, folder: bytes) -> list[bytes]:
    return writer.column(
        f"SELECT path FROM {table} WHERE path = ? OR (path >= ? AND path < ?)", folder, *inside(folder)
    )
