"""Making a new library, or bringing an older one up to date. It needs no photo, and may be killed at any point."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlite_utils import Database

from inlier.engine.control import Control
from inlier.engine.errors import LibraryError
from inlier.engine.results import OnProgress, Progress, Stage
from inlier.engine.store import version1
from inlier.engine.store.changes import save_copy
from inlier.engine.store.connection import FILE_NAME, INDEXING_LOCK, Store
from inlier.engine.store.packing import PAGE_SIZE
from inlier.engine.store.schema import MIGRATIONS
from inlier.engine.waiting import holding

_GROWTH = 0.1  # of the file; twice what the new indexes and the spare room in their pages take
_LOG_BYTES = 50_000_000  # for the log of one transaction, with room to spare


@contextmanager
def upgraded(store: Store, control: Control, on_progress: OnProgress) -> Iterator[Store]:
    """Upgrade a library. If its disk is read-only, upgrade a temporary copy instead, which can only be searched."""
    with ExitStack() as stack:
        stack.callback(store.close)
        if store.version:
            on_progress(Progress(Stage.UPGRADING))
        is_writable = all(os.access(path, os.W_OK) for path in (store.file, store.file.parent))
        if is_copied := bool(store.version) and not is_writable:
            copy = Path(stack.enter_context(TemporaryDirectory()), FILE_NAME)
            with store.explaining_errors(), closing(store.connect()) as source, closing(sqlite3.connect(copy)) as db:
                source.backup(db)
            store = stack.enter_context(closing(Store(store.location, copy)))
        upgrade(store, control, on_progress)
        store.read_only = is_copied
        yield store


def upgrade(store: Store, control: Control, on_progress: OnProgress) -> None:
    """Wait for any other process that is upgrading the library, or is indexing it with an older Inlier."""
    if store.version == 1:
        _require_room(store)
    store.require_writable()
    with store.explaining_errors(), holding(store.file.with_name(INDEXING_LOCK), control, on_progress):
        create_tables(store)
        version1.take_over(store, control, on_progress)
        with store.writing() as writer:
            save_copy(writer)
        store.release_space()


def create_tables(store: Store) -> None:
    with closing(store.connect()) as connection:
        connection.execute(f"PRAGMA page_size = {PAGE_SIZE}")
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
        db = Database(connection, execute_plugins=False)
        db.enable_wal()
        with db.atomic():  # with the table that lists the migrations, or the file would look like another program's
            MIGRATIONS.apply(db)


def _require_room(store: Store) -> None:
    size = store.file.stat().st_size
    needed, free = _GROWTH * size + min(2 * size, _LOG_BYTES), shutil.disk_usage(store.file.parent).free
    if free < needed:
        raise LibraryError(
            f"The library {store.location} must be upgraded for this version of Inlier, which needs "
            f"{needed / 1e6:,.0f} MB free on its disk. There are {free / 1e6:,.0f} MB. Nothing has been changed."
        )
