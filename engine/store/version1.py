"""Moving the rows of a version 1 library into the tables of version 2.

The small tables move in one transaction. The blobs follow in batches, each deleted as it is copied, so the file
hardly grows. A content becomes a picture with the same id, so the saved index stays valid.
"""

from collections import defaultdict
from contextlib import suppress
from os.path import dirname

from inlier.engine import kinds
from inlier.engine.control import Control
from inlier.engine.errors import BadModel
from inlier.engine.model.fingerprints import fingerprints_of, has_ranker_of_0_1_0, is_intact
from inlier.engine.results import OnProgress, Progress, Stage
from inlier.engine.store import derived, models
from inlier.engine.store.connection import Store, Writer
from inlier.engine.store.derived import Role, Row

_BATCH = 400  # pictures, which is about 14 MB
_DESCRIPTORS = kinds.DENSE, kinds.SCFV, kinds.WORDS, kinds.FEATURES  # each was the column of its name
_COPIES = """
    INSERT OR IGNORE INTO folders (path, unfinished) SELECT path, unfinished FROM v1_folders;
    INSERT OR IGNORE INTO excluded (path) SELECT path FROM v1_excluded;
    INSERT OR IGNORE INTO not_duplicates (first, second)
        SELECT first, second FROM v1_not_duplicates WHERE first != second;
    INSERT OR IGNORE INTO contents (id, hash, standing) SELECT id, hash, 'unchecked' FROM v1_contents;
    INSERT OR IGNORE INTO pictures (id, content, width, height, taken, camera, latitude, longitude, damaged, exposed)
        SELECT id, id, width, height, taken, camera, latitude, longitude, damaged, taken FROM v1_contents
        WHERE id IN (SELECT id FROM contents);
    INSERT OR IGNORE INTO files (path, size, modified, content, problem, fresh)
        SELECT path, size, modified, content, problem, fresh FROM v1_files
        WHERE content IS NULL OR content IN (SELECT id FROM contents);
    INSERT OR IGNORE INTO kept_twins (hash, path) SELECT hash, path FROM files JOIN contents ON id = content
        WHERE hash IN (SELECT first FROM v1_not_duplicates WHERE first = second);
    INSERT INTO vanished (content, since) SELECT id, strftime('%s') FROM contents
        WHERE NOT EXISTS (SELECT 1 FROM files WHERE content = contents.id);
    INSERT OR IGNORE INTO parts (after, last, pictures, file, layout, checksum, outdated)
        SELECT after, last, photos, file, layout, checksum, 0 FROM v1_parts;
    DELETE FROM sqlite_sequence WHERE name = 'pictures';
    INSERT INTO sqlite_sequence (name, seq)
        SELECT 'pictures', max(coalesce(max(seq), 0), (SELECT coalesce(max(last), 0) FROM parts))
        FROM sqlite_sequence WHERE name IN ('contents', 'v1_contents')
"""
_SMALL_TABLES = ("folders", "excluded", "not_duplicates", "files", "directories", "parts", "models", "topics")


def take_over(store: Store, control: Control, on_progress: OnProgress) -> None:
    """Go on from wherever an earlier run stopped."""
    with store.writing() as writer:
        if "files" in _old_tables(writer):
            _move_small_tables(writer)
        if "contents" not in _old_tables(writer):
            return
        total = writer.value("SELECT count(*) FROM pictures")
        left = writer.value("SELECT count(*) FROM v1_contents")
    while left:
        control.checkpoint()
        on_progress(Progress(Stage.UPGRADING, max(total - left, 0), total))
        with store.writing() as writer:
            left -= _move_batch(writer)
    with store.writing() as writer:
        for table in sorted(_old_tables(writer), key=lambda table: table == "contents"):  # the others refer to it
            writer.rows(f"DROP TABLE v1_{table}")
        derived.await_missing(writer)


def _old_tables(writer: Writer) -> set[str]:
    return set(writer.column("SELECT substr(name, 4) FROM sqlite_master WHERE type = 'table' AND name GLOB 'v1_*'"))


def _move_small_tables(writer: Writer) -> None:
    for statement in _COPIES.split(";"):
        writer.rows(statement)
    _move_directories(writer)
    _move_absences(writer)
    _move_models(writer)
    for name, dictionary in writer.rows("SELECT name, dictionary FROM v1_topics").fetchall():
        models.put_topics(writer, name, dictionary)
        derived.add_kind(writer, kinds.TOPIC_CODE, name, Role.CURRENT)
    _mark_garbled(writer)
    for table in _SMALL_TABLES:
        writer.rows(f"DROP TABLE v1_{table}")


def _move_directories(writer: Writer) -> None:
    """An identity was `device:inode:size`. A device's number tells no volume, but does show a mount point."""
    identities = {
        path: identity.split(":") for path, identity in writer.rows("SELECT path, identity FROM v1_directories")
    }
    for path, (device, inode, _) in identities.items():
        mounted = identities.get(dirname(path), [device])[0] != device
        writer.insert("directories", path=path, inode=inode, mounted=mounted)


def _move_absences(writer: Writer) -> None:
    """Version 1 called a directory offline when most of its photos had been deleted.

    So an offline file that has online neighbours gets its directory's inode, by which the next refresh can tell.
    """
    inhabited = set(map(dirname, writer.column("SELECT path FROM v1_files WHERE offline IS NULL AND content")))
    inodes = dict(writer.rows("SELECT path, inode FROM directories"))
    absences = defaultdict(list)
    for path, blamed in writer.rows("SELECT path, offline FROM v1_files WHERE offline NOT NULL"):
        directory = dirname(path)
        absences[(directory, inodes.get(directory)) if directory in inhabited else (blamed, None)].append(path)
    for (folder, inode), paths in absences.items():
        absence = writer.insert("absences", folder=folder, inode=inode)
        writer.for_each("UPDATE files SET absence = ? WHERE path = ?", [(absence, path) for path in paths])


def _move_models(writer: Writer) -> None:
    """The first row was the library's model, and a second the one that it was moving to."""
    files = writer.column("SELECT tables FROM v1_models ORDER BY id")
    for role, file in zip((Role.CURRENT, Role.NEXT), files or [b""], strict=False):
        fingerprints = defaultdict[str, str](str)
        with suppress(BadModel):  # a repair will replace it, and find that nothing made with it can be used
            fingerprints |= fingerprints_of(file)
        if file:
            models.put(writer, role, file, fingerprints, own_ranker=not has_ranker_of_0_1_0(fingerprints))
        for kind in (kinds.METADATA, kinds.THUMBNAIL, *_DESCRIPTORS):
            known = {(each.name, each.basis) for each in derived.registered(writer)}
            if (kind.name, basis := kind.basis(fingerprints)) not in known:
                derived.add_kind(writer, kind.name, basis, role)


def _mark_garbled(writer: Writer) -> None:
    """Void the new checksum of a model or dictionary that fails those of its own archive, so that repair finds it."""
    for table, blob in models.ARCHIVES.items():
        for number, data in writer.rows(f"SELECT rowid, {blob} FROM {table}").fetchall():
            if not is_intact(data):
                writer.rows(f"UPDATE {table} SET checksum = x'' WHERE rowid = ?", number)


def _move_batch(writer: Writer) -> int:
    """Return how many contents were moved."""
    columns = "id, width, height, taken, camera, latitude, longitude, damaged, taken"  # the last as the exposure
    contents = writer.rows(f"SELECT {columns} FROM v1_contents ORDER BY id LIMIT ?", _BATCH).fetchall()
    last, tables = contents[-1][0], _old_tables(writer)
    current = writer.kind_ids
    following = {kind.name: kind.id for kind in derived.registered(writer) if kind.role is Role.NEXT}
    pictures = set(writer.column("SELECT id FROM pictures WHERE id BETWEEN ? AND ?", contents[0][0], last))
    rows = [(picture, current[kinds.METADATA.name], kinds.Facts(*facts).to_bytes()) for picture, *facts in contents]
    moves = [
        ("thumbnails", "jpeg", current.get(kinds.THUMBNAIL.name)),
        ("topic_codes", "code", current.get(kinds.TOPIC_CODE)),
    ]
    for table, ids in (("descriptors", current), ("next_descriptors", following)):
        moves += [(table, kind.name, ids.get(kind.name)) for kind in _DESCRIPTORS]
    for table, column, kind_id in moves:
        if kind_id and table in tables:
            old = writer.rows(f"SELECT id, CAST({column} AS BLOB) FROM v1_{table} WHERE id <= ?", last)
            rows += [(picture, kind_id, data) for picture, data in old if data is not None]
    for table in {table for table, _, _ in moves} & tables:
        writer.rows(f"DELETE FROM v1_{table} WHERE id <= ?", last)
    writer.rows("DELETE FROM v1_contents WHERE id <= ?", last)
    derived.insert(writer, (Row(picture, kind, 1, data) for picture, kind, data in rows if picture in pictures))
    return len(contents)
