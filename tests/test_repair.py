"""Damage to a library's file is noticed, and `repair` mends it. A disk that takes no writing can still be searched."""

import random
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from inlier.engine.api import Library, LibraryBusy, LibraryDamaged, LibraryError, is_library, repair
from inlier.engine.store import derived, models
from samples import blobs, changed_model, crop, jpeg, run_sql, save, wider

pytestmark = pytest.mark.usefixtures("quick")
PAGE = 2048


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A closed library with an exclusion, a dismissal, topics, a saved index and an offline folder."""
    top = tmp_path_factory.mktemp("repair")
    for seed in range(13):
        save(blobs(seed), top / ("home" if seed < 9 else "disk" if seed < 12 else "home/private") / f"{seed}.jpg")
    save(blobs(0).resize((150, 112)), top / "home" / "small.jpg")
    with Library(top / "library") as library:
        library.index(top / "home", top / "disk")
        library.exclude(top / "home" / "private")
        library.dismiss(*library.duplicates())
        library.topics.learn()
        (top / "disk").rename(top / "unplugged")
        library.index()
        library._save_index()
    return top / "library"


@pytest.fixture
def location(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def garble(location, at, length=512):
    with (location / "library.db").open("r+b") as file:
        file.seek(at)
        file.write(random.Random(at).randbytes(length))


def garble_within(location, read):
    """Garble the middle of a blob, where SQLite has no way to notice."""
    with Library(location) as library, library._store.reading() as reader:
        blob = read(reader)
    data = (location / "library.db").read_bytes()
    starts = (data.find(blob[at : at + 512]) for at in range(len(blob) // 2, len(blob), 100))
    garble(location, next(start for start in starts if start > 0))


def use_everything(location):
    with Library(location) as library:
        library.status()
        list(library.browse())
        library.search(jpeg(crop(blobs(3), 0.5)))
        library.duplicates()
        if library.topics.learned:
            library.topics.all()


def assert_mended(location, offline=3):
    with Library(location) as library:
        library.index()
        status = library.status()
        assert [folder.path.name for folder in status.folders] == ["disk", "home"]
        assert [path.name for path in status.excluded] == ["private"]
        assert sum(photo.online for photo in library.photos()) == 10
        assert offline is None or status.photos == 10 + offline
        assert library.duplicates() == []
        for seed in range(1, 9, 3):
            assert library.search(jpeg(crop(blobs(seed), 0.5))).matches[0].path.stem == str(seed)
    assert not repair(location).was_damaged


def test_sound_library_is_left_as_it_is(location):
    before = (location / "library.db").read_bytes()
    report = repair(location)
    assert (report.was_damaged, report.kept, report.photos) == (False, None, 13)
    assert (location / "library.db").read_bytes() == before


@pytest.mark.parametrize(("read", "topics_survive"), [(models.file_of, True), (models.topics_dictionary, False)])
def test_garbled_model_or_topics_are_noticed_and_no_photo_is_read_again(location, read, topics_survive):
    garble_within(location, read)
    damaged = (location / "library.db").read_bytes()
    with Library(location) as library:
        for use in (library.status, library.topics.all if read is models.topics_dictionary else library.warm_up):
            with pytest.raises(LibraryDamaged, match="inlier repair"):
                use()
    report = repair(location)
    assert (report.photos, report.incomplete, report.has_topics) == (13, 0, topics_survive)
    assert report.kept.read_bytes() == damaged
    assert_mended(location)


def test_garbled_features_are_noticed_and_made_again(location):
    garble_within(location, lambda reader: derived.get(reader, "features", 5))
    with pytest.raises(LibraryDamaged):
        use_everything(location)
    assert repair(location).incomplete == 1
    use_everything(location)
    assert_mended(location)


def test_garbled_format_number_is_damage(location):
    garble(location, 44, 4)
    with pytest.raises(LibraryDamaged):
        Library(location)
    assert repair(location).folders == 2


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: bytes(PAGE) + data[PAGE:], lambda data: None])
def test_decisions_outlast_the_loss_of_the_whole_file(location, spoil):
    file = location / "library.db"
    if (data := spoil(file.read_bytes())) is None:
        file.unlink()
    else:
        file.write_bytes(data)
    with pytest.raises(LibraryDamaged):
        Library(location)
    assert repair(location).folders == 2
    assert_mended(location, offline=0)


def test_file_that_is_cut_short_keeps_its_first_rows(location):
    file = location / "library.db"
    file.write_bytes(file.read_bytes()[: -100 * PAGE])
    assert repair(location).photos == 13
    assert_mended(location)


@pytest.mark.parametrize("page", range(0, 44, 3))
def test_garbage_in_the_tables_own_pages_gives_no_traceback_and_is_mended(location, page):
    garble(location, (page + 1) * PAGE - 512)
    with suppress(LibraryError):
        use_everything(location)
    repair(location)
    assert_mended(location, offline=None)


@pytest.mark.parametrize("has_the_file", [True, False])
def test_own_model_that_is_lost_comes_from_its_file_or_gives_way_to_the_shipped_one(tmp_path, location, has_the_file):
    (tmp_path / "own.npz").write_bytes(changed_model(ternary=wider).to_bytes())
    with Library(location) as library:
        library.prune(library.status().folders[0].path)
        library.use_model(tmp_path / "own.npz")
        library.index()
        run_sql(library, "UPDATE models SET file = x'00'")
    assert repair(location, model=tmp_path / "own.npz" if has_the_file else None).incomplete == (
        0 if has_the_file else 10
    )
    assert_mended(location, offline=0)


@pytest.mark.parametrize("at", [2_000_000, 20 * PAGE])
def test_damaged_library_of_the_last_release_is_mended_and_upgraded(tmp_path, at):
    shutil.unpack_archive(Path(__file__).parent / "stored" / "0.1.0.zip", tmp_path)
    garble(location := tmp_path / "library", at, 2 * PAGE)
    with pytest.raises(LibraryDamaged):
        use_everything(location)
    assert repair(location).folders == 1
    use_everything(location)


def test_library_that_is_open_elsewhere_is_not_replaced(location):
    garble_within(location, models.file_of)
    with Library(location) as library:
        library.photos()
        with pytest.raises(LibraryBusy, match="is open in another"):
            repair(location)


@pytest.fixture
def disk(tmp_path):
    """A small disk of the test's own."""
    (folder := tmp_path / "disk").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("mounting a disk needs root on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def make_read_only(disk):
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)


def fill_up(disk):
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass


@pytest.mark.parametrize("with_log", [False, True])
@pytest.mark.parametrize("mishap", [make_read_only, fill_up])
def test_library_on_a_read_only_or_full_disk_can_be_searched(location, disk, mishap, with_log):
    with Library(location) as library:
        if with_log:  # as after a crash
            library.photos()
            run_sql(library, "UPDATE pictures SET camera = 'Logged'")
        shutil.copytree(location, disk / "library", ignore=shutil.ignore_patterns("*-shm", "cache"))
    mishap(disk)
    use_everything(disk / "library")
    with Library(disk / "library") as library:
        best = library.search(jpeg(crop(blobs(3), 0.5))).matches[0]
        assert (best.path.stem, best.photo.camera) == ("3", "Logged" if with_log else None)
        with pytest.raises(LibraryError, match="can be searched but not changed"):
            library.index()


def test_library_of_the_last_release_on_a_read_only_disk_can_be_searched(disk):
    shutil.unpack_archive(Path(__file__).parent / "stored" / "0.1.0-moving.zip", disk)
    make_read_only(disk)
    with Library(disk / "library") as library:
        assert library.read_only
        assert library.search(jpeg(crop(blobs(3), 0.5))).matches[0].path.stem == "3"


def test_repair_that_dies_between_its_renames_loses_no_decision(location, monkeypatch):
    def die(old, new):
        if old.name != "library.db":
            raise KeyboardInterrupt
        old.replace(new)

    garble(location, 100)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("inlier.engine.indexing.repair._rename", die)
        repair(location)
    assert is_library(location)
    with pytest.raises(LibraryDamaged):
        Library(location)
    repair(location)
    with Library(location) as library:
        assert [path.name for path in library.status().excluded] == ["private"]
