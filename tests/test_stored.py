"""What each release stored still opens, whole."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import Base

from inlier.engine import kinds
from inlier.engine.api import Library, LibraryError, Stage, Verdict, match, repair
from inlier.engine.digest import digest_of
from inlier.engine.indexing import reading
from inlier.engine.model.file import shipped_model
from inlier.engine.store import derived, version1
from inlier.engine.topics.codes import Hits
from samples import FILES, blobs, crop, jpeg, photo, save, write_pages

STORED = Path(__file__).parent / "stored"


@pytest.fixture(params=["0.1.0", "0.2.0"])
def stored(request, tmp_path):
    shutil.unpack_archive(STORED / f"{request.param}.zip", tmp_path / "stored")
    return tmp_path / "stored"


def test_library_keeps_its_photos_topics_and_decisions(stored):
    with Library(stored / "library") as library:
        photos = [each for each in library.photos() if each.path.parent.name == "photos"]
        assert {each.path.stem for each in photos} == {*list(FILES)[:9], "small cat"}
        assert all(library.thumbnail(each).startswith(b"\xff\xd8") for each in photos)
        assert [skipped.path.name for skipped in library.status().skipped] == ["broken.jpg"]
        best = library.search(jpeg(crop(photo("coins"), 0.4))).matches[0]
        assert (best.path.name, best.verdict) == ("coins.jpg", Verdict.SAME_PHOTO)
        assert best.relation.share == pytest.approx(0.4, abs=0.02)
        for each in photos:
            assert each in dict(library.topics.search(library.topics.of(each).signature))
        assert not [group for group in library.duplicates() if group.keeper in photos]  # the two cats were dismissed


@pytest.mark.parametrize("stored", ["0.2.0"], indirect=True)
def test_library_keeps_what_format_2_added(stored):
    assert not repair(stored / "library").was_damaged
    with Library(stored / "library") as library:
        status, (review,) = library.status(), library.reviews.all()
        assert (status.excluded, status.switched_off) == ((Path("/more/private"),), ("pdfs",))
        assert status.folder_rules == {Path("/more/sky"): "protected"}
        assert (status.photos, status.networks["lookalikes"].done) == (17, 19)  # a second page, and a second frame
        assert {(each.path.name, each.position.page) for each in library.albums.photos("Favourites")} == {
            ("0.jpg", None),
            ("pages.tif", 2),
        }
        assert library.reviews.open(review.name).queries == [Path("/scan.jpg")]
        assert library.search(stored / "scan.jpg").matches[0].decision == "accepted"
        assert [(item.path, item.in_trash) for item in library.trashed()] == [
            (Path("/more/trashed.jpg"), Path("/trashed.jpg"))
        ]
        assert "Night sky" in {topic.name for topic in library.topics.all()}
        page, frame = (library.search(jpeg(blobs(seed))).matches[0] for seed in (4, 6))
        assert (page.path.name, page.page, frame.path.name) == ("pages.tif", 2, "clip.mp4")
        assert frame.time >= 1


def test_descriptor_file_still_matches(stored):
    with Library(stored / "library") as library:
        best = library.search(stored / "coffee.descriptor").matches[0]
    assert (best.path.name, best.verified) == ("coffee.jpg", True)
    assert match(stored / "coffee.descriptor", jpeg(photo("coffee"))).verified


def test_model_still_indexes(stored, library, album, quick):
    library.use_model(stored / "model.npz")
    library.index(album)
    assert library.model.extractor.vocabulary.size == 512
    assert library.search(jpeg(crop(photo("rocket"), 0.5))).matches[0].path.name == "rocket.jpg"


@pytest.fixture
def moving(tmp_path):
    """A library of 0.1.0 with topics, an exclusion, dismissals and an offline disk, half way to another model.

    Of the three photos in `home/tidied`, two were deleted, and 0.1.0 took them for offline.
    """
    shutil.unpack_archive(STORED / "0.1.0-moving.zip", tmp_path / "stored")
    return tmp_path / "stored"


def assert_whole(library):
    status = library.status()
    assert (status.photos, status.awaiting_model, status.unfinished) == (13, 4, False)
    assert [path.name for path in status.excluded] == ["private"]
    assert [skipped.path.name for skipped in status.skipped] == ["broken.jpg"]
    assert {photo.path.stem for photo in library.photos() if not photo.online} == {"7", "8", "10", "11"}
    with library._store.reading() as reader:
        hits = Hits.of([code for _, code in derived.every(reader, kinds.TOPIC_CODE)])
    assert np.bincount(hits.topics).tolist() == [11, 8, 6, 8]
    assert library.topics.all() == []  # its pictures are unrelated
    assert library.topics.search("595856-BTN3I")
    assert library.duplicates() == []
    for seed in (2, 7):
        assert library.search(jpeg(crop(blobs(seed), 0.5))).matches[0].path.stem == str(seed)
    assert library.model.extractor.vocabulary.size == 512
    assert library.model.ranker.shortlist["bias"] == pytest.approx(-10.9844, abs=1e-4)  # the user's own


def test_upgrade_needs_no_photo_and_shows_its_progress(moving, monkeypatch):
    monkeypatch.setattr(version1, "_BATCH", 5)
    shutil.rmtree(moving / "photos")
    parts, seen = set((moving / "library" / "cache").iterdir()), []
    with Library(moving / "library", on_progress=seen.append) as library:
        assert_whole(library)
    assert [(at.stage, at.done) for at in seen if at.total == 12] == [(Stage.UPGRADING, done) for done in (0, 5, 10)]
    assert set((moving / "library" / "cache").iterdir()) == parts
    assert not repair(moving / "library").was_damaged
    Library(moving / "library", on_progress=pytest.fail).close()


@pytest.mark.skipif(sys.platform == "win32", reason="the stored paths have slashes")
def test_upgraded_library_finishes_its_move_with_only_the_photos_that_were_left(moving, quick):
    with Library(moving / "library") as library:
        library.relocate(Path("/photos/home"), moving / "photos" / "home")
        library.relocate(Path("/photos/disk"), moving / "unplugged")
        library.prune(moving / "photos" / "home")
        seen = []
        assert library.index(on_progress=seen.append).extracted == 0
        assert {at.total for at in seen if at.stage is Stage.REMODELLING} == {2}
        assert (library.status().awaiting_model, library.model.extractor.vocabulary.size) == (None, 256)
        assert library.search(jpeg(crop(blobs(7), 0.5))).matches[0].path == moving / "unplugged" / "7.jpg"
        assert library.duplicates() == []
        shutil.copy(moving / "photos/home/1.jpg", moving / "photos/home/later.jpg")
        library.index()
        assert [member.photo.path.stem for member in library.duplicates()[0].members[1:]] == ["later"]


@pytest.mark.skipif(sys.platform == "win32", reason="the stored paths have slashes")
@pytest.mark.parametrize("stored", ["0.1.0"], indirect=True)
def test_upgraded_library_gains_pages_and_metadata_and_decodes_only_the_files_concerned(
    stored, tmp_path, quick, monkeypatch
):
    """The stored library's rows are given to other files, as if 0.1.0 had seen no more in them."""
    exif, root = Image.Exif(), tmp_path / "photos"
    exif[Base.ImageDescription] = "Low tide"
    files = {
        "coins": save(photo("coins"), root / "coins.jpg", exif=exif),
        "camera": write_pages(root / "rocket.tif", [photo("rocket"), photo("tissue")]),
        "grass": save(photo("grass"), root / "grass.png"),
    }
    with closing(sqlite3.connect(stored / "library" / "library.db")) as db, db:
        db.execute("UPDATE folders SET path = ?", [bytes(root)])
        for name, file in files.items():
            stamp, old = (file.stat().st_size, file.stat().st_mtime_ns), f"%/{name}.jpg"
            sql = "UPDATE files SET path = ?, size = ?, modified = ? WHERE CAST(path AS TEXT) LIKE ? RETURNING content"
            (content,) = db.execute(sql, [bytes(file), *stamp, old]).fetchone()
            db.execute("UPDATE contents SET hash = ? WHERE id = ?", [digest_of(file), content])
        db.execute("DELETE FROM files WHERE CAST(path AS TEXT) LIKE '/photos/%'")
    monkeypatch.setattr(reading, "digest_of", hashed := Mock(wraps=digest_of))
    with Library(stored / "library") as library:
        assert library.index().extracted == 0
        assert [call.args[0].name for call in hashed.call_args_list] == ["rocket.tif"]
        best = library.search(jpeg(photo("tissue"))).matches[0]
        assert (best.path.name, best.page, best.verified) == ("rocket.tif", 2, True)
        assert [found.path.name for found in library.search_text("tide").matches] == ["coins.jpg"]
        monkeypatch.setattr(reading, "Workers", None)
        library.index()
    assert not repair(stored / "library").was_damaged


def test_upgrade_can_be_killed_before_any_statement(moving, tmp_path):
    """Each run dies a little later than the one before, and goes on from what that one left."""
    script = """if True:
        import itertools, os, sys
        from inlier.engine.api import Library
        from inlier.engine.store import connection, version1
        version1._BATCH, connect, statements = 3, connection.Store.connect, itertools.count(-int(sys.argv[2]))
        def doomed(store):
            db = connect(store)
            db.set_trace_callback(lambda _: next(statements) or os._exit(9))
            return db
        connection.Store.connect = doomed
        Library(sys.argv[1])
    """
    deaths = 0
    while subprocess.run([sys.executable, "-c", script, moving / "library", str(8 + 17 * deaths)]).returncode == 9:
        deaths += 1
        with Library(shutil.copytree(moving / "library", tmp_path / f"after {deaths}")) as library:
            assert_whole(library)
    assert deaths > 8
    with Library(moving / "library") as library:
        assert_whole(library)


def test_upgrade_refuses_a_disk_without_room_and_changes_nothing(moving, monkeypatch):
    before = (moving / "library" / "library.db").read_bytes()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2_000_000))
    with pytest.raises(LibraryError, match=r"needs \d+ MB free.*There are 2 MB"):
        Library(moving / "library")
    assert (moving / "library" / "library.db").read_bytes() == before


def test_library_with_the_ranker_of_its_release_follows_the_shipped_one(stored, monkeypatch):
    newer = replace(shipped_model().ranker, reranking={"bias": 1})
    monkeypatch.setattr("inlier.engine.model.file.shipped_ranker", lambda: newer)
    with Library(stored / "library") as library:
        assert library.model.ranker is newer


@pytest.mark.skipif(sys.platform == "win32", reason="the stored paths have slashes")
def test_photos_that_were_wrongly_offline_go_at_the_first_refresh(moving, quick):
    """The stored paths and directories are made to be this folder's, as they would be for the user."""
    with closing(sqlite3.connect(moving / "library" / "library.db")) as db, db:
        db.create_function("here", 1, lambda path: path and bytes(moving) + path)
        db.create_function("identity", 1, lambda path: f"1:{Path(os.fsdecode(path)).stat().st_ino}:1")
        db.execute("DELETE FROM directories WHERE path = ?", [b"/photos/disk"])
        for table in ("files", "folders", "excluded", "directories"):
            db.execute(f"UPDATE {table} SET path = here(path)")
        db.execute("UPDATE files SET offline = here(offline)")
        db.execute("UPDATE directories SET identity = identity(path)")
    with Library(moving / "library") as library:
        report = library.index()
        assert (report.removed, report.offline, report.extracted) == (2, 2, 0)


def test_photos_get_fuller_codes_under_the_stored_dictionary(moving, quick):
    with Library(moving / "library") as library:
        before = {each.path for each, _ in library.topics.search("595856-BTN3I")}
        library.index()
        assert before <= {each.path for each, _ in library.topics.search("595856-BTN3I")}
        assert all(len(library.topics.of(each).strengths) > 1 for each in library.photos())
        assert library.topics.of(library.photos()[0]).signature.startswith("595856-")
