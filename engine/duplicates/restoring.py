"""Bringing files back from the trash. None replaces a file that has taken its place."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import platformdirs

from inlier.engine.digest import digest_of
from inlier.engine.results import Trashed
from inlier.engine.store import trashed
from inlier.engine.store.changes import save_copy
from inlier.engine.store.connection import Store


def restore(store: Store, items: Iterable[Trashed]) -> dict[Trashed, str | None]:
    """Give None for each file that is back, or else why it is not. Companions follow their photo."""
    store.require_writable()
    outcomes = dict[Trashed, str | None]()
    for item in items:
        outcomes[item] = _restore(store, item)
        if not outcomes[item]:
            outcomes |= {companion: _restore(store, companion) for companion in item.companions}
    with store.writing() as writer:
        save_copy(writer)
    return outcomes


def _restore(store: Store, item: Trashed) -> str | None:
    with store.reading() as reader:
        digest = trashed.hash_of(reader, item.id)
    try:
        if digest and not _holds(item.path, digest):  # or it is back already
            _bring_back(item, item.in_trash or _search_for(store, item, digest), digest)
    except OSError as error:
        return f"{item.path} was not restored: {error.strerror or error}."
    with store.writing() as writer:
        trashed.forget(writer, item.id)
    return None


def _search_for(store: Store, item: Trashed, digest: bytes) -> Path | None:
    """A crash just after the move leaves its place unknown. Look in the usual trash, and wherever others went."""
    with store.reading() as reader:
        taken = trashed.places(reader)
    usual = platformdirs.user_data_path() / "Trash" / "files", Path.home() / ".Trash"
    files = (file for folder in {*usual, *(place.parent for place in taken)} for file in folder.glob("*"))
    alike = (file for file in files if file not in taken and file.is_file() and file.stat().st_size == item.size)
    return next((file for file in alike if _holds(file, digest)), None)


def _bring_back(item: Trashed, in_trash: Path | None, digest: bytes) -> None:
    if in_trash is None:
        raise OSError("its place in the trash is unknown, so look for it there")
    if not _holds(in_trash, digest):  # once the trash has been emptied, another file may get its name there
        raise OSError("it is no longer in the trash, or its disk is not connected")
    if os.path.lexists(item.path):
        raise OSError("another file has its name now")
    item.path.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(in_trash, item.path)
    if note := _note_about(in_trash):
        with suppress(OSError):
            note.unlink()


def _holds(file: Path, digest: bytes) -> bool:
    return file.is_file() and digest_of(file) == digest


def _note_about(in_trash: Path) -> Path | None:
    """Find the system's record of a file in its trash: that of freedesktop.org, or of the Recycle Bin."""
    if in_trash.parent.name == "files":
        return in_trash.parent.with_name("info") / f"{in_trash.name}.trashinfo"
    return in_trash.with_name(f"$I{in_trash.name[2:]}") if in_trash.name.startswith("$R") else None
