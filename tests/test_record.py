"""Kinds and their backfill, the two halves of a model, and who may write when."""

import os
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from inlier.engine import kinds
from inlier.engine.api import Control, Library, LibraryBusy, Stage, Verdict
from inlier.engine.index import merging
from inlier.engine.indexing import reading
from inlier.engine.model.file import shipped_model
from inlier.engine.search import pipeline
from inlier.engine.store import derived
from samples import blobs, changed_model, crop, jpeg, run_sql, save, wider

pytestmark = pytest.mark.usefixtures("quick")


@pytest.fixture
def root(tmp_path, library):
    """Ten indexed photos, each newer than the one before. The last two are PNGs."""
    for seed in range(10):
        path = save(blobs(seed, (200 + seed, 150)), tmp_path / "photos" / f"{seed}.{'png' if seed > 7 else 'jpg'}")
        os.utime(path, (1e9 + seed,) * 2)
    library.index(tmp_path / "photos")
    return tmp_path / "photos"


@pytest.fixture
def opened(monkeypatch):
    """Gives the names of the files that have been read since."""

    def start():
        monkeypatch.setattr(reading, "digest_of", spy := Mock(wraps=reading.digest_of))
        return lambda: sorted(call.args[0].name for call in spy.call_args_list)

    return start


def rows_of(library, kind):
    with library._store.reading() as reader:
        return dict(derived.every(reader, kind))


def use(library, model, tmp_path):
    (tmp_path / "model.npz").write_bytes(model.to_bytes())
    library.use_model(tmp_path / "model.npz")


def width_of(analysis):
    return analysis.picture.width.to_bytes(4)


class SameWidth:
    """Proposes the pictures that are as wide as the query."""

    def __init__(self, query, reader, _index):
        self._same = [picture for picture, width in derived.every(reader, "width") if width == width_of(query.analysis)]

    def propose(self, _count):
        return self._same

    def evidence(self, pictures):
        return {"same width": np.isin(pictures, self._same)}


def test_a_new_kind_and_a_new_source_reach_an_existing_library(library, root, tmp_path, monkeypatch):
    ranker = shipped_model().ranker
    newer = replace(ranker, reranking={**ranker.reranking, "same width": 50})
    (tmp_path / "newer.npz").write_bytes(replace(shipped_model(), ranker=newer).to_bytes())
    monkeypatch.setattr("inlier.engine.model.file.SHIPPED_MODEL", tmp_path / "newer.npz")
    monkeypatch.setattr("inlier.engine.model.file.shipped_ranker", lambda: newer)
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, kinds.Kind("width", width_of)])
    monkeypatch.setattr(pipeline, "SOURCES", [*pipeline.SOURCES, SameWidth])
    with Library(library.location) as upgraded:
        assert upgraded.search(root / "3.jpg").matches[0].verdict is Verdict.IDENTICAL  # before any row is there
        assert upgraded.index().extracted == 0
        assert [upgraded.search(jpeg(blobs(99, (width, 150)))).matches[0].photo.width for width in (202, 207)] == [
            202,
            207,
        ]


def test_backfill_takes_the_newest_first_and_goes_on_where_it_stopped(library, root, monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, kinds.Kind("width", width_of)])
    control = Control()
    library.index(
        control=control, on_progress=lambda at: (at.stage, at.done) == (Stage.COMPLETING, 3) and control.cancel()
    )
    assert sorted(map(int.from_bytes, rows_of(library, "width").values())) == [207, 208, 209]
    seen = []
    library.index(on_progress=seen.append)
    assert [at.total for at in seen if at.stage is Stage.COMPLETING] == [7] * 7


def test_offline_photos_get_a_new_kind_when_they_return(tmp_path, library, root, monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, kinds.Kind("width", width_of)])
    for source, target, rows in ((root, tmp_path / "away", 0), (tmp_path / "away", root, 10)):
        source.rename(target)
        library.index()
        assert len(rows_of(library, "width")) == rows


def test_a_fix_reaches_the_files_that_it_affects_and_no_others(library, root, monkeypatch, opened):
    fixed = replace(kinds.THUMBNAIL, make=width_of, fixes=({".png"},))
    monkeypatch.setattr(kinds, "KINDS", [fixed if kind is kinds.THUMBNAIL else kind for kind in kinds.KINDS])
    read = opened()
    for _ in range(2):
        library.index()
    assert read() == ["8.png", "9.png"]
    assert [photo.path.name for photo in library.photos() if len(library.thumbnail(photo)) == 4] == read()


def test_rows_that_are_made_again_reach_the_saved_index_and_the_topics(library, root, monkeypatch):
    monkeypatch.setattr(merging, "WORTH_SAVING", 2)
    library.topics.learn()
    codes = rows_of(library, kinds.TOPIC_CODE)
    query = jpeg(crop(blobs(3, (203, 150)), 0.5))
    score = library.search(query).matches[1].score
    with monkeypatch.context() as patch:
        patch.setattr(kinds, "KINDS", [replace(kinds.WORDS, make=lambda _: b"", fixes=(None,))])
        library.index()
    assert set(rows_of(library, kinds.TOPIC_CODE).values()) == {b""}
    assert library.search(query).matches[1].score != score
    monkeypatch.setattr(kinds, "KINDS", [replace(kinds.WORDS, fixes=(None, None))])
    library.index()
    assert (rows_of(library, kinds.TOPIC_CODE), library.search(query).matches[1].score) == (codes, score)


def test_new_photos_get_their_topic_codes_while_indexing(library, root):
    library.topics.learn()
    save(blobs(20), root / "new.jpg")
    library.index()
    assert len(rows_of(library, kinds.TOPIC_CODE)) == 11


def test_a_new_column_breaks_nothing(library, root):
    for table in ("files", "contents", "pictures", "derived", "kinds", "waiting", "directories", "folders", "parts"):
        run_sql(library, f"ALTER TABLE {table} ADD stars INTEGER")
    assert library.index(save(blobs(20), root / "more" / "new.jpg").parent).extracted == 1
    library._save_index()
    assert library.search(jpeg(blobs(20))).matches[0].path.name == "new.jpg"


def test_model_with_another_provenance_or_ranker_reads_no_photo(tmp_path, library, root, opened):
    library.topics.learn()
    model, read = shipped_model(), opened()
    use(library, replace(model, provenance={"by": "me"}, ranker=replace(model.ranker, reranking={"bias": 5})), tmp_path)
    library.index()
    assert (read(), library.status().awaiting_model, library.topics.learned) == ([], None, True)
    assert {match.score for match in library.search(jpeg(blobs(99))).matches} == {0.75}


def test_a_move_remakes_only_the_kinds_that_differ_and_clears_the_old_rows(tmp_path, library, root):
    library.topics.learn()
    words, features = rows_of(library, "words"), rows_of(library, "features")
    use(library, changed_model(ternary=wider), tmp_path)
    library.index()
    assert rows_of(library, "words") == words and library.topics.learned
    assert not set(rows_of(library, "features").values()) & set(features.values())
    with library._store.reading() as reader:
        assert reader.value("SELECT count(*) FROM derived") == 10 * (len(kinds.KINDS) + 1)


def test_library_keeps_its_extractor_when_another_ships(tmp_path, library, root, monkeypatch):
    (tmp_path / "shipped.npz").write_bytes(changed_model(ternary=wider).to_bytes())
    monkeypatch.setattr("inlier.engine.indexing.models.SHIPPED_MODEL", tmp_path / "shipped.npz")
    save(blobs(20), root / "new.jpg")
    with Library(library.location) as upgraded, Library(tmp_path / "new") as new:
        fingerprints = [each.index(root) and each.model.extractor.codec.fingerprints for each in (upgraded, new)]
    assert fingerprints[0] == shipped_model().extractor.codec.fingerprints != fingerprints[1]


def test_a_reader_cannot_write_and_sees_one_moment(library, root):
    with library._store.reading() as reader:
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            reader.rows("DELETE FROM folders")
        assert reader.value("SELECT count(*) FROM files") == 10
        run_sql(library, "DELETE FROM files")
        assert reader.value("SELECT count(*) FROM files") == 10


def in_the_background(work, stage, done):
    """Start long work, and return once it has paused itself. Gives a function that resumes it."""
    control, paused, results = Control(), threading.Event(), []

    def pause(progress):
        if (progress.stage, progress.done) == (stage, done) and not paused.is_set():
            control.pause()
            paused.set()

    thread = threading.Thread(target=lambda: results.append(work(on_progress=pause, control=control)), daemon=True)
    thread.start()
    assert paused.wait(120)

    def finish():
        control.resume()
        thread.join()
        return results[0]

    return finish


def test_paused_indexing_holds_no_lock_and_heeds_what_changed_meanwhile(library, root):
    for seed in range(20, 32):
        save(blobs(seed), root / ("new" if seed < 26 else "private") / f"{seed}.jpg")
    finish = in_the_background(library.index, Stage.READING, 2)
    with Library(library.location) as other:
        other.exclude(root / "private")
        assert other.index().extracted == 4
    assert finish().extracted == 2
    assert (library.status().photos, library.status().unfinished) == (16, False)


def test_the_user_writes_beside_running_indexing_and_a_second_indexer_is_told(library, root):
    for seed in range(20, 26):
        save(blobs(seed), root / "private" / f"{seed}.jpg")

    def interfere(progress):
        if (progress.stage, progress.done) == (Stage.READING, 2):
            with Library(library.location) as other:
                with pytest.raises(LibraryBusy, match="another window or command"):
                    other.index()
                other.exclude(root / "private")

    library.index(on_progress=interfere)
    assert library.status().photos == 10


@pytest.mark.parametrize("stage", [Stage.COMPARING, Stage.LEARNING, Stage.CODING])
def test_paused_work_holds_no_snapshot_and_bears_with_removed_photos(library, root, stage):
    finish = in_the_background(library.duplicates if stage is Stage.COMPARING else library.topics.learn, stage, 3)
    library.remove(root)
    with sqlite3.connect(library.location / "library.db") as db:
        assert db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)
    assert not finish()


def test_log_stays_short_and_nobody_can_write_during_a_checkpoint(library, monkeypatch):
    store, could_write = library._store, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(store.file, timeout=0)) as rival:
                could_write.append(True)
                try:
                    rival.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError:
                    could_write[-1] = False

    def connect(real=store.connect):
        (db := real()).set_trace_callback(try_to_write)
        return db

    store.close()
    monkeypatch.setattr(store, "connect", connect)
    for number in range(15):
        with store.writing() as writer:
            assert writer.value("PRAGMA wal_autocheckpoint") == 0
            writer.insert("judged_groups", fingerprint=number, checksum=b"", bytes=bytes(1_000_000))
        assert (library.location / "library.db-wal").stat().st_size < 6_000_000
    store.release_space()
    assert len(could_write) > 2 and not any(could_write)
