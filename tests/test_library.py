"""Scanning messy folders, and following their changes."""

import os
import shutil
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from inlier.engine.api import Library, LibraryError
from inlier.engine.indexing import listing, reading
from samples import blobs, jpeg, save

pytestmark = pytest.mark.usefixtures("quick")
posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links and arbitrary file names")


def put(root, *names, first=0):
    return [save(blobs(seed), root / name, format="JPEG") for seed, name in enumerate(names, first)]


def held(library, root, online=True):
    return sorted(p.path.relative_to(root).as_posix() for p in library.photos() if p.online == online)


@pytest.fixture
def root(tmp_path, library):
    """An indexed folder: three photos, and two in a subfolder."""
    put(tmp_path / "photos", "a.jpg", "b.jpg", "c.jpg", "trip/d.jpg", "trip/e.jpg")
    library.index(tmp_path / "photos")
    return tmp_path / "photos"


@posix_only
def test_any_name_survives(tmp_path, library):
    names = ["写真 📷.jpg", "Ünï/çödé.JPG", os.fsdecode(b"caf\xe9/\xff.jpg"), "100%_'; DROP\n.jpg"]
    paths = put(tmp_path / "photos", *names)
    library.index(tmp_path / "photos")
    assert held(library, tmp_path / "photos") == sorted(names)
    assert library.search(paths[2]).matches[0].path == paths[2]


def test_folder_typed_in_another_case_is_the_same_folder(library, root):
    if not root.with_name("PHOTOS").exists():
        pytest.skip("this disk tells cases apart")
    library.index(root.with_name("PHOTOS"))
    library.exclude(root / "Trip")
    assert [str(folder.path) for folder in library.status().folders] == [str(root)]
    assert held(library, root) == ["a.jpg", "b.jpg", "c.jpg"]


@posix_only
def test_links_and_overlapping_folders_list_each_file_once(tmp_path, library, root):
    put(tmp_path / "elsewhere", "f.jpg", first=9)
    for link, target in {
        "loop": root,
        "alias": root / "trip",
        "out": tmp_path / "elsewhere",
        "x.jpg": root / "a.jpg",
    }.items():
        (root / link).symlink_to(target)
    (tmp_path / "elsewhere" / "again").symlink_to(tmp_path / "elsewhere")
    (root / "dangling.jpg").symlink_to(tmp_path / "nothing")
    (root / "hard.jpg").hardlink_to(root / "b.jpg")
    os.mkfifo(root / "pipe.jpg")
    report = library.index(root, root / "trip", root / "alias")
    assert held(library, root) == ["a.jpg", "b.jpg", "c.jpg", "hard.jpg", "out/f.jpg", "trip/d.jpg", "trip/e.jpg"]
    assert (report.extracted, report.recognised) == (1, 1)


def test_housekeeping_and_the_library_itself_are_passed_over(tmp_path):
    junk = ["._a.jpg", "@eaDir/a.jpg", "@__thumb/a.jpg", "$RECYCLE.BIN/a.jpg", ".Trash-1000/a.jpg", "#recycle/a.jpg"]
    junk += [".thumbnails/a.png", "X Previews.lrdata/a.jpg", "P.photoslibrary/resources/a.jpg"]
    put(tmp_path, "a.jpg", "P.photoslibrary/originals/b.jpg", "index/stray.jpg", *junk)
    with Library(tmp_path / "index") as library:
        assert library.index(tmp_path).passed_over == len(junk)
        assert held(library, tmp_path) == ["P.photoslibrary/originals/b.jpg", "a.jpg"]


@pytest.mark.parametrize("marks", [{"st_file_attributes": 0x400000}, {"st_flags": 0x40000000}])
def test_placeholders_are_known_by_their_attributes(marks):
    assert listing.is_placeholder(SimpleNamespace(**marks))
    assert not listing.is_placeholder(SimpleNamespace(**dict.fromkeys(marks, 0x20)))


def test_cloud_files_are_listed_and_never_opened(library, root, monkeypatch):
    (cloud,) = put(root, "cloud.jpg", first=9)
    os.utime(cloud, (1e9, 1e9))  # to know it by, since listings on Windows have no file numbers
    (root / ".stub.jpg.icloud").touch()
    with monkeypatch.context() as patch:
        patch.setattr(listing, "is_placeholder", lambda status: status.st_mtime == 1e9)
        patch.setattr(reading, "digest_of", pytest.fail)
        skipped = library.index().skipped
    assert [(item.path.name, "cloud" in item.reason) for item in skipped] == [("cloud.jpg", True), ("stub.jpg", True)]
    assert library.index().extracted == 1


def test_bad_files_are_listed_and_leave_the_others_right(library, root):
    (root / "b0.jpg").write_bytes(b"junk")
    save(blobs(9, (123, 77)), root / "b1.jpg")
    assert [item.path.name for item in library.index().skipped] == ["b0.jpg"]
    assert {p.path.name: p.width for p in library.photos()}["b1.jpg"] == 123
    put(root, "b0.jpg", first=10)
    assert library.index().skipped == ()


@pytest.mark.parametrize("interference", [Path.unlink, lambda path: save(blobs(11, (90, 90)), path)])
def test_file_that_vanishes_or_changes_while_read_is_tried_again(library, root, monkeypatch, interference):
    put(root, "new.jpg", first=9)
    digest_of = reading.digest_of
    with monkeypatch.context() as patch:
        patch.setattr(reading, "digest_of", lambda path: (digest_of(path), interference(path))[0])
        assert [item.path.name for item in library.index().skipped] == ["new.jpg"]
    assert library.index().skipped == ()
    assert [p.width for p in library.photos() if p.path.name == "new.jpg"] == [90] * (root / "new.jpg").exists()


def scandir_failing_on(folder, error):
    def scandir(path, real=os.scandir):
        if path == bytes(folder):
            raise error
        return real(path)

    return scandir


def test_unreadable_folder_is_offline_and_listed(library, root, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir_failing_on(root / "trip", PermissionError(13, "Permission denied")))
        assert [item.path for item in library.index().skipped] == [root / "trip"]
    assert held(library, root, online=False) == ["trip/d.jpg", "trip/e.jpg"]
    assert library.index().skipped == ()
    assert held(library, root, online=False) == []


def test_junction_does_not_lead_past_an_exclusion(library, root, monkeypatch):
    class AsOnWindows:
        def __init__(self, entry):
            self.name, self.path, self.stat, self.is_dir = entry.name, entry.path, entry.stat, entry.is_dir
            self.is_junction, self.is_symlink = entry.is_symlink, lambda: False

    @contextmanager
    def scandir(path, real=os.scandir):
        with real(path) as entries:
            yield map(AsOnWindows, entries)

    library.exclude(root / "trip")
    (root / "junction").symlink_to(root / "trip", target_is_directory=True)
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        library.index()
    assert held(library, root) == ["a.jpg", "b.jpg", "c.jpg"]


def test_folder_beyond_windows_longest_path_is_listed_and_keeps_its_photos(library, root, monkeypatch):
    scandir = scandir_failing_on(root / "trip", FileNotFoundError(2, "The system cannot find the path specified"))
    with monkeypatch.context() as patch:
        patch.setattr("inlier.engine.indexing.scanning._LONGEST_PATH", len(str(root)))
        patch.setattr(os, "scandir", scandir)
        (skipped,) = library.index().skipped
    assert skipped.path == root / "trip" and "too long" in skipped.reason
    assert held(library, root, online=False) == ["trip/d.jpg", "trip/e.jpg"]


def test_refresh_extracts_only_new_content(library, root):
    assert library.index().unchanged == 5
    (root / "trip").rename(root / "holiday")
    shutil.copy(root / "a.jpg", root / "copy.jpg")
    (root / "b.jpg").unlink()
    put(root, "c.jpg", first=9)
    report = library.index()
    assert (report.extracted, report.recognised, report.removed, report.offline) == (1, 3, 1, 0)
    assert held(library, root) == ["a.jpg", "c.jpg", "copy.jpg", "holiday/d.jpg", "holiday/e.jpg"]
    assert not any(found.verified for seed in (1, 2) for found in library.search(jpeg(blobs(seed))).matches)


def test_folder_is_pointed_at_its_new_place(tmp_path, library, root):
    library.exclude(root / "trip")
    root.rename(tmp_path / "moved")
    library.index()
    with pytest.raises(LibraryError, match="none of the photos"):
        library.relocate(root, tmp_path)
    library.relocate(root, tmp_path / "moved")
    assert held(library, tmp_path / "moved") == ["a.jpg", "b.jpg", "c.jpg"]
    assert (library.index().unchanged, library.status().photos) == (3, 3)


def test_folders_are_excluded_included_and_removed(tmp_path, library, root):
    put(tmp_path / "photos2", "z.jpg", first=9)
    library.index(tmp_path / "photos2")
    library.exclude(root / "trip")
    library.index()
    assert library.status().photos == 4
    library.include(root / "trip")
    assert library.index().extracted == 2
    library.remove(root)
    assert held(library, tmp_path) == ["photos2/z.jpg"]
    assert len(list(root.rglob("*.jpg"))) == 5


def test_watching_notices_a_new_photo_and_a_returning_disk(tmp_path, library, root):
    stop = threading.Event()
    (give_up := threading.Timer(30, stop.set)).start()
    changes = library.changes(stop)
    next(changes)
    put(root, "trip/new.jpg", first=9)
    next(changes)
    assert library.index().extracted == 1
    for source, target, offline in ((root, tmp_path / "away", 6), (tmp_path / "away", root, 0)):
        source.rename(target)
        next(changes)
        assert library.index().offline == offline
    give_up.cancel()
    changes.close()


@pytest.mark.parametrize("recursive", [False, True])
def test_watching_ignores_temporary_files_and_excluded_folders(library, root, monkeypatch, recursive):
    monkeypatch.setattr("inlier.engine.indexing.watching._RECURSIVE", recursive)  # as on Windows and macOS
    (root / "private").mkdir()
    library.exclude(root / "private")
    library.index()
    stop, known = threading.Event(), library.photos()[0].path
    (give_up := threading.Timer(30, stop.set)).start()
    changes = library.changes(stop)
    next(changes)
    put(root, "private/new.jpg", first=9)
    for name in ("~lock.tmp", "download"):
        (root / name).write_text("for a moment")
        (root / name).unlink()
    known.unlink()
    assert next(changes) == {known}
    give_up.cancel()
    changes.close()


def test_watching_lists_no_folder(library, root, monkeypatch):
    monkeypatch.setattr(os, "scandir", lambda path: pytest.fail(f"{path} was listed"))
    stop = threading.Event()
    (give_up := threading.Timer(30, stop.set)).start()
    changes = library.changes(stop)
    next(changes)
    new = put(root, "trip/new.jpg", first=9)
    assert next(changes) >= set(new)
    give_up.cancel()
    changes.close()


def test_watching_follows_a_new_subfolder(library, root):
    stop = threading.Event()
    (give_up := threading.Timer(30, stop.set)).start()
    changes = library.changes(stop)
    next(changes)
    (root / "new" / "deep").mkdir(parents=True)
    next(changes)
    photos = []
    # A file may arrive before its folder is watched, but then a whole refresh follows.
    for seed in range(9, 13):
        photos += put(root, f"new/deep/{seed}.jpg", first=seed)
        library.index(changed=(changed := next(changes)))
    assert photos[-1] in changed
    assert set(photos) <= {photo.path for photo in library.photos()}
    give_up.cancel()
    changes.close()


def test_any_history_agrees_with_a_fresh_index(tmp_path_factory):
    names = st.sampled_from([f"{folder}{n}.jpg" for folder in ("", "x/", "x/y/", "z/") for n in range(2)])

    def contents(library):
        return {p.path: library.thumbnail(p) for p in library.photos() if p.online}

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.base = tmp_path_factory.mktemp("history")
            self.root, self.away, self.writes = self.base / "photos", self.base / "away", 0
            put(self.root, "0.jpg", "1.jpg", "x/0.jpg", "z/0.jpg")
            self.library = Library(self.base / "library")
            self.library.index(self.root)

        @precondition(lambda self: self.root.exists())
        @rule(name=names, seed=st.integers(0, 5))
        def add_or_edit(self, name, seed):
            self.writes += 1
            os.utime(put(self.root, name, first=seed)[0], (self.writes, self.writes))

        @rule(source=names, to=names)
        def move(self, source, to):
            if (self.root / source).exists():
                (self.root / to).parent.mkdir(parents=True, exist_ok=True)
                (self.root / source).replace(self.root / to)

        @rule(name=names)
        def delete(self, name):
            (self.root / name).unlink(missing_ok=True)

        @rule()
        def unplug_or_plug_in(self):
            self.root.rename(self.away) if self.root.exists() else self.away.rename(self.root)

        @rule()
        def refresh(self):
            before = self.library.status().photos
            self.library.index()
            assert {p.path for p in self.library.photos() if p.online} == set(self.root.rglob("*.jpg"))
            assert self.root.exists() or self.library.status().photos == before

        def teardown(self):
            if self.away.exists():
                self.away.rename(self.root)
            self.library.index()
            self.library.prune(self.root)
            with self.library, Library(self.base / "fresh") as fresh:
                fresh.index(self.root)
                assert contents(self.library) == contents(fresh)
                found = [
                    {(m.path, m.verdict) for m in each.search(jpeg(blobs(0))).matches} for each in (self.library, fresh)
                ]
                assert found[0] == found[1]

    run_state_machine_as_test(
        History,
        settings=settings(max_examples=12, stateful_step_count=20, deadline=None, derandomize=True, database=None),
    )
