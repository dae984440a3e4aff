"""Moving a library to another model.

New descriptors gather beside the old ones, which go on serving searches until every photo has been read again.
"""

from inlier.engine.library.catalogue import AWAITING_MODEL, awaiting_model
from inlier.engine.library.control import Control
from inlier.engine.library.entry import content_with
from inlier.engine.library.reading import Reading, commit_as_read, read_files
from inlier.engine.library.record import Record
from inlier.engine.library.schema import schema_editor
from inlier.engine.results import OnProgress, Stage

_NEXT_TABLES = "SELECT tables FROM models ORDER BY id LIMIT 1 OFFSET 1"


def begin(record: Record, tables: bytes) -> None:
    """Asking for the present model calls off a move."""
    with record.transaction():
        if record.value(_NEXT_TABLES) == tables:
            return
        record.rows("DELETE FROM models WHERE id > ?", record.model_id())
        record.rows("DROP TABLE IF EXISTS next_descriptors")
        record.keep_tables(tables)
        if record.tables() != tables:
            record.rows("INSERT INTO models (tables) VALUES (?)", tables)
            record.rows(
                schema_editor(record.db).table("descriptors").schema.replace("descriptors", "next_descriptors", 1)
            )


def carry_on(record: Record, workers: int, control: Control, on_progress: OnProgress) -> None:
    def commit(batch: list[Reading]) -> None:
        with record.transaction():
            for reading in batch:
                if reading.entry and (content := content_with(record, reading.digest)):
                    sql = "INSERT OR IGNORE INTO next_descriptors VALUES (?, ?, ?, ?, ?)"
                    record.rows(sql, content, *reading.entry.descriptors)

    readable = f"SELECT min(path) FROM files WHERE {AWAITING_MODEL} AND absence IS NULL AND problem IS NULL"
    if awaiting_model(record) and (paths := record.column(f"{readable} GROUP BY content")):
        readings = read_files(record, paths, workers, record.value(_NEXT_TABLES), is_known=lambda _: False)
        commit_as_read(readings, len(paths), Stage.REMODELLING, commit, control, on_progress)
    if awaiting_model(record) == 0:
        with record.transaction():
            record.drop_vanished("id NOT IN (SELECT id FROM next_descriptors)")
            record.rows("DROP TABLE descriptors")
            record.rows("ALTER TABLE next_descriptors RENAME TO descriptors")
            record.rows("DELETE FROM models WHERE id = ?", record.model_id())
            for table in ("parts", "topics", "topic_codes"):
                record.rows(f"DELETE FROM {table}")
