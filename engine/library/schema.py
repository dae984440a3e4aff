"""The SQLite schema, its version and its migrations."""

# ruff: noqa: E501

import os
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
    CREATE TABLE absences (id INTEGER PRIMARY KEY AUTOINCREMENT, folder BLOB NOT NULL, volume TEXT, inode TEXT);
    ALTER TABLE directories RENAME TO old_directories;
    CREATE TABLE directories (path BLOB PRIMARY KEY, volume TEXT, inode TEXT NOT NULL, mounted INTEGER NOT NULL) WITHOUT ROWID;
    INSERT INTO directories SELECT own.path, NULL, field(own.identity, 1),
        coalesce(field(own.identity, 0) != field(parent.identity, 0), 0)
        FROM old_directories own LEFT JOIN old_directories parent ON parent.path = dirname(own.path);
    DROP TABLE old_directories;
    ALTER TABLE files ADD absence INTEGER REFERENCES absences;
    ALTER TABLE files ADD decoders TEXT;
    INSERT INTO absences (folder) SELECT DISTINCT offline FROM files WHERE offline NOT NULL;
    UPDATE files SET absence = (SELECT id FROM absences WHERE folder = offline) WHERE offline NOT NULL;
    DROP INDEX files_offline;
    ALTER TABLE files DROP offline;
    CREATE INDEX files_offline ON files (absence) WHERE absence IS NOT NULL;
    CREATE TABLE vanished (id INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE, path BLOB, since INTEGER);
    INSERT INTO vanished SELECT id, NULL, strftime('%s') FROM contents WHERE id NOT IN (SELECT content FROM files WHERE content NOT NULL);
    INSERT OR IGNORE INTO settings VALUES ('removals', 0);
    CREATE TRIGGER content_left AFTER DELETE ON files
        WHEN old.content NOT NULL AND NOT EXISTS (SELECT 1 FROM files WHERE content = old.content)
        BEGIN INSERT INTO vanished VALUES (old.content, old.path, strftime('%s')); END;
    CREATE TRIGGER content_replaced AFTER UPDATE OF content ON files
        WHEN old.content NOT NULL AND NOT EXISTS (SELECT 1 FROM files WHERE content = old.content)
        BEGIN INSERT INTO vanished VALUES (old.content, old.path, strftime('%s')); END;
    CREATE TRIGGER content_back AFTER INSERT ON files BEGIN DELETE FROM vanished WHERE id = new.content; END;
    CREATE TRIGGER content_put_back AFTER UPDATE OF content ON files BEGIN DELETE FROM vanished WHERE id = new.content; END;
    CREATE TRIGGER vanishing AFTER INSERT ON vanished BEGIN UPDATE settings SET value = value + 1 WHERE key = 'removals'; END;
    CREATE TRIGGER reappearing AFTER DELETE ON vanished BEGIN UPDATE settings SET value = value + 1 WHERE key = 'removals'; END;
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
        db.create_function("dirname", 1, os.path.dirname)
        db.create_function("field", 2, lambda text, at: text and text.split(":")[at])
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
