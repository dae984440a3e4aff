"""The SQLite schema, its version and its migrations."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from inlier.engine.errors import LibraryError

if TYPE_CHECKING:
    from sqlite_utils import Database

APPLICATION_ID = int.from_bytes(b"INLR")

# The version of a library is the number of these that it has been through. Never change one that was released.
# A statement ends with a semicolon at the end of a line.
MIGRATIONS = [
    """
    CREATE TABLE settings (key TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE models (id INTEGER PRIMARY KEY AUTOINCREMENT, tables BLOB NOT NULL);
    CREATE TABLE folders (path BLOB PRIMARY KEY, unfinished INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE excluded (path BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE directories (path BLOB PRIMARY KEY, identity TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE contents (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        hash BLOB NOT NULL UNIQUE,
        width INTEGER NOT NULL,
        height INTEGER NOT NULL,
        taken TEXT,
        camera TEXT,
        latitude REAL,
        longitude REAL,
        damaged INTEGER NOT NULL
    );
    CREATE INDEX contents_damaged ON contents (id) WHERE damaged;
    CREATE TABLE descriptors (
        id INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
        dense BLOB NOT NULL,
        scfv BLOB NOT NULL,
        words BLOB NOT NULL,
        features BLOB NOT NULL
    );
    CREATE TABLE thumbnails (id INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE, jpeg BLOB NOT NULL);
    CREATE TABLE files (
        path BLOB PRIMARY KEY,
        size INTEGER NOT NULL,
        modified INTEGER NOT NULL,
        content INTEGER REFERENCES contents,
        problem TEXT,
        offline BLOB,
        fresh INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX files_by_content ON files (content);
    CREATE INDEX files_with_problems ON files (problem) WHERE problem IS NOT NULL;
    CREATE INDEX files_offline ON files (offline) WHERE offline IS NOT NULL;
    CREATE INDEX files_fresh ON files (content) WHERE fresh;
    CREATE TABLE totals (photos INTEGER NOT NULL);
    INSERT INTO totals VALUES (0);
    CREATE TRIGGER file_added AFTER INSERT ON files
        BEGIN UPDATE totals SET photos = photos + (new.content NOT NULL); END;
    CREATE TRIGGER file_changed AFTER UPDATE OF content ON files
        BEGIN UPDATE totals SET photos = photos + (new.content NOT NULL) - (old.content NOT NULL); END;
    CREATE TRIGGER file_removed AFTER DELETE ON files
        BEGIN UPDATE totals SET photos = photos - (old.content NOT NULL); END;
    CREATE TABLE topics (name TEXT NOT NULL, dictionary BLOB NOT NULL);
    CREATE TABLE topic_codes (id INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE, code BLOB NOT NULL);
    CREATE TABLE not_duplicates (first BLOB, second BLOB, PRIMARY KEY (first, second)) WITHOUT ROWID;
    CREATE TABLE parts (
        after INTEGER NOT NULL,
        last INTEGER PRIMARY KEY,
        photos INTEGER NOT NULL,
        file TEXT NOT NULL,
        layout TEXT NOT NULL,
        checksum TEXT NOT NULL
    );
    """,
    """
    CREATE TABLE kept_twins (hash BLOB, path BLOB, PRIMARY KEY (hash, path)) WITHOUT ROWID;
    INSERT INTO kept_twins SELECT hash, path FROM files JOIN contents ON id = content
        WHERE hash IN (SELECT first FROM not_duplicates WHERE first = second);
    DELETE FROM not_duplicates WHERE first = second;
    """,
]


def connect(file: Path) -> sqlite3.Connection:
    # Each thread has its own connection, but whichever thread closes the library closes them all.
    connection = sqlite3.connect(file, timeout=30, check_same_thread=False, isolation_level=None)
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0")
    connection.execute("PRAGMA recursive_triggers = ON")  # or a row that is replaced would still be counted
    return connection


def schema_editor(connection: sqlite3.Connection) -> "Database":
    from sqlite_utils import Database  # slow to import, and most commands never change the schema

    return Database(connection, execute_plugins=False)


def prepare(file: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
    """Create or upgrade a library. One that is foreign or newer is refused before anything is written."""
    with closing(connect(file)) as db:
        if _version(db, file, len(migrations)) == len(migrations):
            return
        db.execute("PRAGMA page_size = 2048")  # each blob wastes part of a page
        db.execute("PRAGMA auto_vacuum = INCREMENTAL")
        schema_editor(db).enable_wal()
        db.execute("BEGIN IMMEDIATE")
        for migration in migrations[_version(db, file, len(migrations)) :]:  # another process may have been first
            for statement in migration.split(";\n"):
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(migrations)}")
        db.commit()


def _version(db: sqlite3.Connection, file: Path, newest: int) -> int:
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise LibraryError(f"{file} belongs to another program. Choose another folder for the library.")
    if version > newest:
        raise LibraryError(f"{file.parent} was made by a newer version of Inlier. Update Inlier to open it.")
    return version
