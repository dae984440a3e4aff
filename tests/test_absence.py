"""A folder is offline when it can't be reached, and at no other time."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from inlier.engine.indexing import scanning
from samples import blobs, crop, jpeg, run_sql, save

pytestmark = pytest.mark.usefixtures("quick")
NAMES = ["a.jpg", "b.jpg", "c.jpg", "trip/d.jpg", "trip/e.jpg"]


def put(root, *names, first=0):
    return [save(blobs(seed), root / name) for seed, name in enumerate(names, first)]


def held(library, root, online=True):
    return sorted(p.path.relative_to(root).as_posix() for p in library.photos() if p.online == online)


@pytest.fixture
def system(monkeypatch):
    """What the system says of directories. A test adds mount points, and changes `boot` to renumber everything."""
    state, real = SimpleNamespace(mounts=set(), boot="first"), scanning._directory

    def directory(path):
        seen = real(path)
        if Path(os.fsdecode(path)) in state.mounts:  # the tops of all FAT disks look alike
            return seen._replace(inode="1", mounted=True)
        return seen._replace(volume=state.boot + seen.volume, inode=state.boot + seen.inode)

    monkeypatch.setattr(scanning, "_directory", directory)
    return state


@pytest.fixture
def root(tmp_path, library, system):
    put(tmp_path / "photos", *NAMES)
    library.index(tmp_path / "photos")
    return tmp_path / "photos"


def marked_mount_point(folder):
    folder.mkdir()
    (folder / "NOT MOUNTED").touch()


def another_disk(folder, first=50):
    put(folder, "a.jpg", "b.jpg", "d.jpg", "e.jpg", *(f"other{first + n}.jpg" for n in range(3)), first=first)


@pytest.mark.parametrize("stand_in", [lambda _: None, Path.mkdir, marked_mount_point, another_disk])
@pytest.mark.parametrize(("part", "mounted"), [("", False), ("", True), ("trip", True)])
def test_offline_folder_stays_searchable_and_comes_back(tmp_path, library, root, system, part, mounted, stand_in):
    folder = root / part
    system.mounts = {folder} if mounted else set()
    library.index()
    folder.rename(tmp_path / "unplugged")
    stand_in(folder)
    for _ in range(2):
        library.index()
        assert held(library, root, online=False) == [name for name in NAMES if name.startswith(part)]
    (state,) = library.status().folders
    assert state.online == bool(part)
    assert folder in state.offline_folders
    best = library.search(jpeg(crop(blobs(3), 0.5))).matches[0]
    assert (best.path.name, best.photo.online) == ("d.jpg", False)
    assert best.inliers > 20
    assert library.thumbnail(best.photo)

    shutil.rmtree(folder, ignore_errors=True)
    (tmp_path / "unplugged").rename(folder)
    assert library.index().extracted == 0
    assert held(library, root) == NAMES


def test_empty_directory_in_a_subfolders_place_is_an_unmounted_bind(tmp_path, library, root):
    (root / "trip").rename(tmp_path / "away")
    (root / "trip").mkdir()
    assert library.index().offline == 2


def test_cards_take_turns_in_one_reader(tmp_path, library, root, system):
    system.mounts = {root}
    library.index()
    for card in (1, 2):
        root.rename(tmp_path / f"card {card}")
        put(root, f"{card}-1.jpg", f"{card}-2.jpg", first=10 * card)
        library.index()
    root.rename(tmp_path / "card 3")
    (tmp_path / "card 1").rename(root)
    (root / "a.jpg").unlink()
    library.index()
    assert held(library, root) == NAMES[1:]
    assert held(library, root, online=False) == ["1-1.jpg", "1-2.jpg", "2-1.jpg", "2-2.jpg"]


def delete_most(root):
    for name in NAMES[:4]:
        (root / name).unlink()


def empty_an_album(root):
    for file in (root / "trip").iterdir():
        file.unlink()


def restore_with_new_times(root):
    shutil.copytree(root.rename(root.with_name("backup")), root, copy_function=shutil.copyfile)
    (root / "a.jpg").unlink()


def retag(root):
    for name in NAMES:
        Image.open(root / name).copy().save(root / name, quality=95, comment=b"Spring")


def reorganise(root):
    (root / "sorted").mkdir()
    for name in NAMES[1:]:
        (root / name).rename(root / "sorted" / Path(name).name)
    (root / "a.jpg").unlink()


def replace_an_album(root):
    (root / "trip").rename(root.with_name("old trip"))
    put(root, "trip/d.jpg", "trip/f.jpg", first=30)


@pytest.mark.parametrize("reboot", [False, True])
@pytest.mark.parametrize("mounted", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        delete_most,
        empty_an_album,
        lambda root: shutil.rmtree(root / "trip"),
        restore_with_new_times,
        retag,
        reorganise,
        replace_an_album,
    ],
)
def test_what_users_do_to_a_folder_leaves_no_ghosts(library, root, system, change, mounted, reboot):
    system.mounts = {root} if mounted else set()
    library.index()
    change(root)
    system.boot = "second" if reboot else "first"
    assert library.index().offline == 0
    assert {(p.path, p.file_size) for p in library.photos()} == {(f, f.stat().st_size) for f in root.rglob("*.jpg")}
    assert library.status().folders[0].offline_folders == ()


def test_replacing_every_photo_is_not_mistaken_for_another_disk(library, root):
    put(root, *NAMES, first=20)
    assert library.index().extracted == 5


def test_disk_that_was_tidied_elsewhere_comes_back_without_ghosts(tmp_path, library, root, system):
    root.rename(tmp_path / "away")
    library.index()
    retag(tmp_path / "away")
    delete_most(tmp_path / "away")
    (tmp_path / "away").rename(root)
    system.boot = "second"
    library.index()
    assert (held(library, root), held(library, root, online=False)) == (["trip/e.jpg"], [])


def test_share_that_lists_nothing_loses_nothing(library, root):
    shutil.rmtree(root / "trip")
    for file in root.iterdir():
        file.unlink()
    assert library.index().offline == 5
    assert library.prune(root) == 5
    assert library.status().photos == 0


def test_backup_does_not_displace_an_unplugged_disk(tmp_path, library, root):
    root.rename(tmp_path / "backup")
    library.index(root, tmp_path / "backup")
    assert library.status().photos == 10


def test_skipped_files_of_an_offline_folder_stay_listed(tmp_path, library, root):
    (root / "broken.jpg").write_text("not a picture")
    library.index()
    root.rename(tmp_path / "away")
    assert [skipped.path.name for skipped in library.index().skipped] == ["broken.jpg"]
    assert library.status().folders[0].offline_photos == 5


def test_folder_hidden_by_attribute_is_passed_over(library, root, monkeypatch):
    for marks in ({"st_file_attributes": 0x2}, {"st_flags": 0x8000}):
        assert scanning._is_hidden(SimpleNamespace(**marks))
        assert not scanning._is_hidden(SimpleNamespace(**dict.fromkeys(marks, 0x20)))
    monkeypatch.setattr(scanning, "_is_hidden", lambda _: True)
    assert (library.index().passed_over, held(library, root), held(library, root, online=False)) == (1, NAMES[:3], [])


@pytest.mark.parametrize(("days", "read_again"), [(29, 0), (33, 2)])
def test_vanished_photos_are_not_found_and_cost_nothing_for_a_month(tmp_path, library, root, days, read_again):
    descriptor = library.descriptor(root / "trip/d.jpg")
    (root / "trip").rename(tmp_path / "away")
    assert library.index().removed == 2
    for query in (jpeg(blobs(3)), descriptor):
        assert sorted(match.path.name for match in library.search(query).matches) == NAMES[:3]
    run_sql(library, f"UPDATE vanished SET since = since - {days * 86400}")
    library.index()
    (tmp_path / "away").rename(root / "back")
    assert library.index().extracted == read_again
    assert library.search(jpeg(crop(blobs(3), 0.5))).matches[0].path == root / "back/d.jpg"


def test_removing_a_folder_drops_what_had_vanished_from_it(tmp_path, library, root):
    (root / "trip").rename(tmp_path / "away")
    library.index()
    library.remove(root)
    assert library.index(tmp_path / "away").extracted == 2
