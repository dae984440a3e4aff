"""Interruptions, crashes, full disks, and damage to the library's files."""

import errno
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from unittest.mock import Mock

import pytest

from inlier.engine.api import Control, Library, LibraryError, Stage
from inlier.engine.images import stills
from inlier.engine.images.raster import Raster
from inlier.engine.index import merging
from inlier.engine.indexing import listing, reading, workers
from inlier.engine.isolation import CRASHED
from samples import blobs, changed_model, crop, jpeg, run_sql, save, wider

COUNT = 180


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for seed in range(COUNT):
        save(blobs(seed), folder / f"{seed:03}.jpg")
    return folder


@pytest.fixture
def few(tmp_path, monkeypatch):
    """Photos enough for the caches to be saved."""
    monkeypatch.setattr(merging, "WORTH_SAVING", 2)
    for seed in range(6):
        save(blobs(seed), tmp_path / "few" / f"{seed:03}.jpg")
    return tmp_path / "few"


def answers(library, seeds):
    results = [library.search(jpeg(crop(blobs(seed), 0.5)), top=5) for seed in seeds]
    return [[(found.path.name, found.inliers) for found in each.matches if found.verified] for each in results]


def test_killed_at_random_moments_it_ends_as_if_never_interrupted(tmp_path, library, many):
    eager = (
        "import sys; from inlier.engine import api; from inlier.engine.indexing import stint; "
        "from inlier.engine.index import merging; stint._COMMIT_SECONDS = 0.01; merging.LARGEST = 40; "
        "api.Library(sys.argv[1]).index(sys.argv[2], on_progress=lambda p: print(p.stage.name, flush=True))"
    )
    chance, counts = random.Random(0), [0]
    for stage in ["", "SCANNING", "PREPARING", *["READING"] * 11, "SAVING"]:
        with subprocess.Popen(
            [sys.executable, "-c", eager, tmp_path / "killed", many], stdout=subprocess.PIPE
        ) as child:
            if stage:
                next((line for line in child.stdout if line.startswith(stage.encode())), None)
            time.sleep(chance.uniform(0, 0.15) if stage in ("", "READING") else chance.uniform(0, 0.01))
            child.kill()
        with Library(tmp_path / "killed") as killed:
            counts.append(len(killed.photos()))
    assert counts == sorted(counts)
    assert len(set(counts)) > 3
    library.index(many)
    with Library(tmp_path / "killed") as resumed:
        resumed.index(many)
        assert [(p.path, resumed.thumbnail(p)) for p in resumed.photos()] == [
            (p.path, library.thumbnail(p)) for p in library.photos()
        ]
        assert answers(resumed, range(0, COUNT, 15)) == answers(library, range(0, COUNT, 15))
        assert not resumed.status().unfinished


def test_pause_search_cancel_and_resume(library, many):
    control, paused, reports = Control(), threading.Event(), []

    def pause_at_twenty(progress):
        if progress.stage is Stage.READING and progress.done == 20:
            control.pause()
            paused.set()

    indexing = threading.Thread(
        target=lambda: reports.append(library.index(many, on_progress=pause_at_twenty, control=control))
    )
    indexing.start()
    assert paused.wait(120)
    with Library(library.location) as other:
        while other.status().photos < 20:
            time.sleep(0.01)
        for each in (library, other):
            results = each.search(many / "003.jpg")
            assert (results.searched, results.unfinished, results.matches[0].verified) == (20, True, True)
    control.cancel()
    indexing.join()
    assert reports[0].cancelled
    assert library.index().extracted == COUNT - 20


def test_full_disk_keeps_what_was_committed(library, few, quick):
    library.index(few)
    for seed in range(6, 30):
        save(blobs(seed), few / f"{seed:03}.jpg")
    with library._store.writing() as writer:
        writer.rows("PRAGMA max_page_count = 1")  # SQLite then reports a full disk
    with pytest.raises(LibraryError, match=r"full.*kept"):
        library.index()
    with Library(library.location) as reopened:
        assert reopened.status().photos == 6
        assert reopened.index().extracted == 24


@pytest.mark.parametrize("failure", ["os.abort()", "time.sleep(99)"])
def test_file_that_kills_or_hangs_a_decoder_is_skipped(library, few, monkeypatch, failure):
    library.warm_up()
    script = (
        "import os, time; from inlier.engine.indexing import worker as w; real = w.opened; "
        f"w.opened = lambda path: {failure} if path.stem == '002' else real(path); w.serve()"
    )
    monkeypatch.setattr(workers, "COMMAND", [sys.executable, "-c", script])
    monkeypatch.setattr(workers, "PATIENCE", 2 if "sleep" in failure else 60)
    report = library.index(few)
    assert (report.extracted, [(item.path.stem, item.reason) for item in report.skipped]) == (
        5,
        [("002", CRASHED)],
    )
    assert library.index().unchanged == 6


@pytest.mark.parametrize(
    "fault", [MemoryError(), OSError(errno.EIO, "Input/output error"), PermissionError(errno.EACCES, "It is in use")]
)
def test_passing_fault_is_tried_again_at_the_next_refresh(library, few, quick, monkeypatch, fault):
    with monkeypatch.context() as patch:
        patch.setattr(Raster, "shrunk", Mock(side_effect=fault))
        assert len(library.index(few).skipped) == 6
    report = library.index()
    assert (report.extracted, report.skipped) == (6, ())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows kills no process for its memory")
def test_decoder_that_the_system_killed_is_tried_again(library, few, monkeypatch):
    script = "import os; from inlier.engine.indexing import worker as w; w.opened = lambda *_: os.kill(os.getpid(), 9)"
    for file in sorted(few.iterdir())[1:]:
        file.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(workers, "COMMAND", [sys.executable, "-c", script + "; w.serve()"])
        assert "lack of memory" in library.index(few).skipped[0].reason
    assert library.index().extracted == 1


def test_skipped_file_is_tried_again_after_an_upgrade_only(library, few, quick, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stills, "_FORMATS", ("PNG",))
        assert len(library.index(few).skipped) == 6
    assert library.index().extracted == 0
    monkeypatch.setattr("inlier.engine.indexing.refresh.decoders", lambda: "newer")
    assert library.index().extracted == 6


def test_watcher_survives_a_database_error(library, few, quick, monkeypatch):
    library.index(few)
    errors = [sqlite3.OperationalError("disk I/O error"), *[[bytes(few)]] * 99]
    monkeypatch.setattr("inlier.engine.store.decided.roots", Mock(side_effect=errors))
    with closing(library.changes(threading.Event())) as changes:
        assert next(changes) == set()


def test_move_to_a_new_model_opens_no_cloud_placeholder(tmp_path, library, few, quick, monkeypatch):
    os.utime(shutil.copy(few / "000.jpg", few / "0.jpg"), (1e9, 1e9))
    library.index(few)
    (tmp_path / "model.npz").write_bytes(changed_model(ternary=wider).to_bytes())
    library.use_model(tmp_path / "model.npz")
    opened = Mock(wraps=reading.digest_of)
    monkeypatch.setattr(listing, "is_placeholder", lambda status: status.st_mtime == 1e9)
    monkeypatch.setattr(reading, "digest_of", opened)
    library.index()
    assert library.status().awaiting_model is None
    assert sorted(call.args[0].name for call in opened.call_args_list) == [f"{seed:03}.jpg" for seed in range(6)]


def test_worker_that_cannot_start_blames_no_photo(library, few, monkeypatch):
    monkeypatch.setattr(workers, "COMMAND", [sys.executable, "-c", "import no_such_decoder"])
    with pytest.raises(LibraryError, match="no_such_decoder"):
        library.index(few)
    assert library.status().skipped == ()


DAMAGE = {
    "missing": lambda path, _: path.unlink(),
    "empty": lambda path, _: path.write_bytes(b""),
    "truncated": lambda path, data: path.write_bytes(data[: len(data) // 2]),
    "garbled": lambda path, data: path.write_bytes(data[:200] + bytes(byte ^ 0x55 for byte in data[200:])),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_bad_cache_is_rebuilt_without_the_photos(tmp_path, few, quick, damage):
    location = tmp_path / "Пользователь 李"
    with Library(location) as library:
        library.index(few)
        expected = answers(library, range(6))
    del library
    (bad,) = (location / "cache").iterdir()
    DAMAGE[damage](bad, bad.read_bytes())
    few.rename(tmp_path / "away")
    with Library(location) as library:
        assert answers(library, range(6)) == expected
    (mended,) = (location / "cache").iterdir()
    assert mended != bad


def test_caches_follow_growth_removal_and_a_restored_backup(tmp_path, library, few, quick):
    library.index(few)
    with closing(sqlite3.connect(tmp_path / "backup.db")) as backup, closing(library._store.connect()) as db:
        db.backup(backup)
    with Library(library.location) as reader:
        for seed in range(6, 30):
            library.index(save(blobs(seed), tmp_path / "more" / f"{seed:03}.jpg").parent)
            assert answers(reader, [seed])[0][0][0] == f"{seed:03}.jpg"
        assert len(list((library.location / "cache").iterdir())) <= 5
        library.remove(few)
        assert answers(reader, [0]) == [[]]
    with closing(sqlite3.connect(tmp_path / "backup.db")) as backup, closing(library._store.connect()) as db:
        backup.backup(db)
    with Library(library.location) as restored:
        assert [len(found) for found in answers(restored, [0, 20])] == [1, 0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda library, _: run_sql(library, "PRAGMA user_version = 99"), "newer version"),
        (lambda library, _: run_sql(library, "PRAGMA application_id = 7"), "another program"),
        (lambda _, file: file.write_bytes(b"not a database" * 500), "damaged.*inlier repair"),
        (lambda _, file: file.write_bytes(file.read_bytes()[:100_000]), "damaged.*inlier repair"),
    ],
)
def test_unusable_library_is_explained_and_left_untouched(library, few, quick, spoil, message):
    library.index(few)
    library.close()
    spoil(library, file := library.location / "library.db")
    before = file.read_bytes()
    with pytest.raises(LibraryError, match=message), Library(library.location) as reopened:
        reopened.index()
    assert file.read_bytes() == before


def test_damaged_kernel_cache_is_replaced(tmp_path):
    (script := tmp_path / "double.py").write_text(
        "from inlier.engine.kernel import kernel\n"
        "@kernel\ndef double(x): return 2 * x\n"
        "print(double(21), sum(double.stats.cache_hits.values()))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}

    def run():
        return subprocess.check_output([sys.executable, script], env=environment, text=True).split()

    assert run() == ["42", "0"]
    for file in (tmp_path / "kernels").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert [run(), run()] == [["42", "0"], ["42", "1"]]
