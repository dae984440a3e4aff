"""The tables of a library, and the migrations that make them. A migration never changes once it is released.

file (path, size, time) -> content (SHA-256) -> picture (page or time, size) -> derived (kind, version, bytes)
"""

from sqlite_utils import Database, Migrations

from inlier.engine.store.connection import APPLICATION_ID

MIGRATIONS = Migrations("inlier")
OLD = "v1_"  # before the name of a table of version 1, until its rows have been moved

# These need what sqlite-utils can't declare: no rowid, ids that are never used again, partial indexes and triggers.
_RECORD = """
    CREATE TABLE contents (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        hash BLOB NOT NULL UNIQUE,
        picture_count INTEGER NOT NULL DEFAULT 1,
        standing TEXT CHECK (standing IN ('unchecked', 'misread'))
    );
    CREATE INDEX contents_in_doubt ON contents (standing) WHERE standing NOT NULL;
    CREATE TABLE pictures (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        content INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE,
        is_first INTEGER NOT NULL DEFAULT 1,
        width INTEGER NOT NULL,
        height INTEGER NOT NULL,
        taken TEXT,
        camera TEXT,
        latitude REAL,
        longitude REAL,
        damaged INTEGER NOT NULL,
        exposed TEXT,
        caption TEXT,
        keywords TEXT,
        rating INTEGER,
        page INTEGER,
        time REAL,
        pages INTEGER,
        duration REAL
    );
    CREATE INDEX pictures_by_content ON pictures (content);
    CREATE INDEX pages_and_frames ON pictures (content, time) WHERE coalesce(page, time) NOT NULL;
    CREATE INDEX pictures_damaged ON pictures (content) WHERE damaged;
    CREATE TABLE kinds (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        basis TEXT NOT NULL,
        version INTEGER NOT NULL,
        role TEXT NOT NULL CHECK (role IN ('current', 'next', 'retired'))
    );
    CREATE TABLE derived (
        serial INTEGER PRIMARY KEY AUTOINCREMENT,
        picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
        kind INTEGER NOT NULL,
        version INTEGER NOT NULL,
        checksum BLOB NOT NULL,
        bytes BLOB NOT NULL,
        UNIQUE (picture, kind)
    );
    CREATE TABLE waiting (
        picture INTEGER REFERENCES pictures ON DELETE CASCADE,
        kind INTEGER REFERENCES kinds ON DELETE CASCADE,
        decoders TEXT,
        PRIMARY KEY (picture, kind)
    ) WITHOUT ROWID;
    CREATE TABLE stand_ins (picture INTEGER PRIMARY KEY REFERENCES pictures ON DELETE CASCADE, jpeg BLOB NOT NULL);
    CREATE TABLE files (
        path BLOB PRIMARY KEY,
        size INTEGER NOT NULL,
        modified INTEGER NOT NULL,
        content INTEGER REFERENCES contents,
        problem TEXT,
        decoders TEXT,
        absence INTEGER REFERENCES absences,
        fresh INTEGER NOT NULL DEFAULT 0,
        medium TEXT
    ) WITHOUT ROWID;
    CREATE TABLE company (
        path BLOB PRIMARY KEY REFERENCES files ON DELETE CASCADE ON UPDATE CASCADE,
        signature BLOB NOT NULL,
        taken TEXT,
        is_rough INTEGER NOT NULL,
        latitude REAL,
        longitude REAL,
        caption TEXT,
        keywords TEXT,
        rating INTEGER
    ) WITHOUT ROWID;
    CREATE INDEX files_by_content ON files (content);
    CREATE INDEX files_with_problems ON files (problem) WHERE problem NOT NULL;
    CREATE INDEX files_offline ON files (absence) WHERE absence NOT NULL;
    CREATE INDEX files_fresh ON files (content) WHERE fresh;
    CREATE TABLE vanished (
        content INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
        path BLOB,
        since INTEGER NOT NULL
    );
    CREATE VIEW present AS SELECT id FROM pictures WHERE content NOT IN (SELECT content FROM vanished);
"""
# The user's own tables name photos by hash, and have no foreign keys, so that they outlast all the rest.
_KEPT = """
    CREATE TABLE albums (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);
    CREATE TABLE album_photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        album INTEGER NOT NULL,
        hash BLOB NOT NULL,
        path BLOB NOT NULL,
        page INTEGER,
        time REAL,
        trait TEXT NOT NULL
    );
    CREATE INDEX album_photos_by_album ON album_photos (album);
    CREATE INDEX album_photos_by_path ON album_photos (path);
    CREATE TABLE reviews (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);
    CREATE TABLE review_pictures (
        review INTEGER NOT NULL, place INTEGER NOT NULL, path BLOB NOT NULL, PRIMARY KEY (review, place)
    );
    CREATE TABLE match_decisions (
        query BLOB NOT NULL,
        hash BLOB NOT NULL,
        path BLOB NOT NULL,
        page INTEGER,
        time REAL,
        decision TEXT NOT NULL,
        PRIMARY KEY (query, hash)
    );
    CREATE INDEX match_decisions_by_photo ON match_decisions (hash);
    CREATE TABLE topic_names (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, hashes BLOB NOT NULL);
    CREATE TABLE trashed (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path BLOB NOT NULL,
        in_trash BLOB,
        hash BLOB NOT NULL,
        size INTEGER NOT NULL,
        moment REAL NOT NULL,
        cover BLOB,
        companion_of INTEGER
    );
    CREATE INDEX trashed_by_hash ON trashed (hash);
    CREATE INDEX trashed_by_path ON trashed (path)
"""
# These only save work.
_REMEMBERED = """
    CREATE TABLE lookups (
        review INTEGER NOT NULL,
        place INTEGER NOT NULL,
        checksum BLOB NOT NULL,
        bytes BLOB NOT NULL,
        PRIMARY KEY (review, place)
    );
    CREATE TABLE compared (
        picture INTEGER PRIMARY KEY REFERENCES pictures ON DELETE CASCADE, was_online INTEGER NOT NULL
    );
    CREATE TABLE links (
        whole INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
        part INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
        checksum BLOB NOT NULL,
        bytes BLOB NOT NULL,
        PRIMARY KEY (whole, part)
    );
    CREATE INDEX links_by_part ON links (part);
    CREATE TABLE judged_groups (fingerprint BLOB PRIMARY KEY, checksum BLOB NOT NULL, bytes BLOB NOT NULL)
"""
_ARRIVING = """
    UPDATE counters SET photos = photos + (new.content NOT NULL), file_changes = file_changes + 1;
    DELETE FROM vanished WHERE content = new.content;
"""
_LEAVING = """
    UPDATE counters SET photos = photos - (old.content NOT NULL), file_changes = file_changes + 1;
    INSERT INTO vanished (content, path, since) SELECT old.content, old.path, strftime('%s')
        WHERE old.content NOT NULL AND NOT EXISTS (SELECT 1 FROM files WHERE content = old.content);
"""
_RETAGGING = "UPDATE counters SET file_changes = file_changes + 1;"
_TRIGGERS = {
    "file_added AFTER INSERT ON files": _ARRIVING,
    "file_changed AFTER UPDATE OF content ON files": _ARRIVING + _LEAVING,
    "file_removed AFTER DELETE ON files": _LEAVING,
    "company_added AFTER INSERT ON company": _RETAGGING,
    "company_removed AFTER DELETE ON company": _RETAGGING,
    "picture_retagged AFTER UPDATE ON pictures": _RETAGGING,
    "content_vanished AFTER INSERT ON vanished": "UPDATE counters SET removals = removals + 1;",
    "content_back_or_dropped AFTER DELETE ON vanished": "UPDATE counters SET removals = removals + 1;",
}


@MIGRATIONS()
def version_2(db: Database) -> None:
    """Set aside any tables of version 1, and create those of version 2."""
    for kind, name in db.execute(
        "SELECT type, name FROM sqlite_master WHERE type != 'table' AND sql NOT NULL"
    ).fetchall():
        db.execute(f"DROP {kind} {name}")
    for name in db.table_names():
        if not name.startswith(("sqlite_", "_sqlite_")):
            db.rename_table(name, OLD + name)

    _create(db, "folders", "path", path=bytes, unfinished=int)
    _create(db, "excluded", "path", path=bytes)
    _create(db, "not_duplicates", ("first", "second"), first=bytes, second=bytes)
    _create(db, "kept_twins", ("hash", "path"), hash=bytes, path=bytes)
    _create(db, "keepers", ("hash", "path"), hash=bytes, path=bytes)
    _create(db, "folder_rules", "path", path=bytes, rule=str)
    _create(db, "networks", "name", name=str, basis=str)
    _create(db, "switched_off", "medium", medium=str)
    _create(db, "left_out", ("path", "type"), path=bytes, type=str, count=int)
    _create(db, "directories", "path", ("volume",), path=bytes, volume=str, inode=str, mounted=int)
    _create(db, "absences", "id", ("id", "volume", "inode"), id=int, folder=bytes, volume=str, inode=str)
    _create(db, "models", "role", role=str, fingerprints=str, own_ranker=int, checksum=bytes, file=bytes)
    _create(db, "topics", "name", name=str, checksum=bytes, dictionary=bytes)
    _create(db, "parts", "last", after=int, last=int, pictures=int, file=str, layout=str, checksum=str, outdated=int)
    counters = "photos", "removals", "rewrites", "folder_changes", "file_changes"
    _create(db, "counters", None, (), **dict.fromkeys(counters, int))
    db.table("counters").insert(dict.fromkeys(counters, 0))
    for statement in f"{_RECORD};{_KEPT};{_REMEMBERED}".split(";"):
        db.execute(statement)
    for event, statements in _TRIGGERS.items():
        db.execute(f"CREATE TRIGGER {event} BEGIN {statements} END")
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 2")


def _create(
    db: Database, table: str, key: str | tuple[str, ...] | None, optional: tuple[str, ...] = (), /, **columns: type
) -> None:
    db.table(table).create(dict(columns), pk=key, not_null=columns.keys() - optional)
