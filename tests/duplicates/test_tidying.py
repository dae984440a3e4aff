"""Keeping up with the library, the user's choices, the trash, and coming back from it."""

from unittest.mock import Mock

import pytest
from PIL import Image

from inlier.engine.api import Role, Stage, UnsafeRemoval
from samples import crop, fill, photo, save

BIKE = photo("motorcycle")
SIDECAR = '<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'


@pytest.fixture
def move(tmp_path):
    (trash := tmp_path / "user data" / "Trash" / "files").mkdir(parents=True)
    return lambda path: path.rename(trash / f"{len(list(trash.iterdir()))} {path.name}")


@pytest.fixture
def twins(root):
    for folder in ("a", "b"):
        save(BIKE, root / folder / "bike.jpg")


def spares(members):
    return sorted(name for name, member in members.items() if member.safe_to_lose)


def files_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_only_new_photos_are_compared_and_the_groups_are_as_from_scratch(library, root, scan):
    fill(root, ["cat", "coffee", "coins"])
    save(crop(BIKE, 0.5), root / "crop.jpg")
    scan()
    save(BIKE, root / "bike.jpg")
    save(crop(photo("cat"), 0.6), root / "face.jpg")
    library.index()
    groups = library.duplicates(on_progress=(seen := []).append)
    assert {progress.total for progress in seen if progress.stage is Stage.COMPARING} == {2}
    library.forget_comparisons()
    assert len(groups) == 2 and groups == library.duplicates()


def test_recalled_group_opens_no_photo_but_notices_a_sidecar(library, root, twins, scan, monkeypatch):
    scan()
    groups = library.duplicates()
    with monkeypatch.context() as patched:
        patched.setattr("inlier.engine.duplicates.safety.digest_of", lambda _: pytest.fail("it was read"))
        assert library.duplicates(recall=True) == groups
    for folder in ("a", "b"):
        (root / folder / "bike.txt").write_text(folder)
    assert not library.duplicates(recall=True)[0].space_to_win


def test_second_scan_decodes_nothing_but_notices_rot(library, root, scan, monkeypatch):
    save(BIKE, root / "bike.jpg")
    save(BIKE.resize((370, 250), Image.Resampling.LANCZOS), root / "small.jpg")
    assert spares(scan()) == ["small.jpg"]
    with monkeypatch.context() as patched:
        patched.setattr("inlier.engine.duplicates.original.decode", lambda *_, **__: pytest.fail("it was decoded"))
        assert spares(scan()) == ["small.jpg"]
    with monkeypatch.context() as patched:
        patched.setattr("inlier.engine.duplicates.safety.digest_of", lambda _: b"rotten")
        assert spares(scan()) == []
    assert spares(scan()) == ["small.jpg"]


def test_chosen_keeper_holds_when_relocated_and_is_never_trashed(library, root, twins, scan, move):
    stale = scan()["b/bike.jpg"]
    library.choose_keeper(library.duplicates()[0], stale.photo)
    assert "you chose to keep it" in library.trash([stale], move)[stale]
    assert spares(scan()) == ["a/bike.jpg"]
    library.relocate(root, moved := root.rename(root.with_name("moved")))
    library.index()
    assert library.duplicates()[0].keeper.path == moved / "b" / "bike.jpg"


def test_original_is_not_spare_beside_a_chosen_smaller_copy(library, root, scan):
    save(BIKE, root / "bike.jpg")
    save(BIKE.resize((370, 250), Image.Resampling.LANCZOS), root / "small.jpg")
    small = scan()["small.jpg"].photo
    library.choose_keeper(library.duplicates()[0], small)
    assert library.duplicates_of(small) == library.duplicates()
    assert spares(members := scan()) == [] and members["small.jpg"].role is Role.KEEPER


def test_folder_rules(library, root, twins, scan, move):
    stale = scan()["b/bike.jpg"]
    library.set_folder_rule(root / "b", "preferred")
    assert spares(scan()) == ["a/bike.jpg"]
    change = library.set_folder_rule(root, "protected")
    assert spares(scan()) == [] and "protected" in library.trash([stale], move)[stale]
    library.undo(change)
    library.set_folder_rule(root / "b", None)
    assert spares(scan()) == ["b/bike.jpg"]


def test_version_goes_by_choice_but_never_the_last_file(library, root, scan, move):
    save(BIKE, root / "bike.jpg")
    save(crop(BIKE, 0.5), root / "crop.jpg")
    (root / "crop.xmp").write_text(SIDECAR)
    version, (group,) = scan()["crop.jpg"], library.duplicates()
    assert "no other file" in library.trash([version], move)[version]
    with pytest.raises(UnsafeRemoval, match="keeper"):
        library.trash_version(group.keeper, group, move)
    away = (root / "bike.jpg").rename(root.parent / "bike.jpg")
    with pytest.raises(UnsafeRemoval, match="can't be reached"):
        library.trash_version(version.photo, group, move)
    away.rename(root / "bike.jpg")
    library.trash_version(version.photo, group, move)
    assert files_in(root) == ["bike.jpg", "crop.xmp"]


@pytest.mark.parametrize(
    ("beside_both", "only_in_b", "left_in_b"),
    [
        (["bike.xmp", "bike.jpg.json", "bike.mov"], [], []),
        (["bike.xmp"], ["bike.png"], ["bike.png", "bike.xmp"]),  # the sidecar may be the other picture's
        (["captions.txt"], [], ["captions.txt"]),
    ],
)
def test_companions_go_only_if_nothing_is_lost(library, root, twins, scan, move, beside_both, only_in_b, left_in_b):
    library.set_folder_rule(root / "a", "preferred")
    for name in beside_both:
        for folder in ("a", "b"):
            (root / folder / name).write_text("about bike.jpg")
    for name in only_in_b:
        save(photo("cat"), root / "b" / name)
    before, spare = files_in(root / "b"), scan()["b/bike.jpg"]
    assert library.trash([spare], move) == {spare: None}
    assert files_in(root / "b") == left_in_b and files_in(root / "a") == sorted(["bike.jpg", *beside_both])
    assert not any(library.restore(library.trashed()).values())
    assert files_in(root / "b") == before and not library.trashed()


def test_sidecar_that_is_one_file_under_two_names_stays(library, root, twins, scan, move):
    library.set_folder_rule(root / "a", "preferred")
    (root / "b" / "bike.xmp").write_text(SIDECAR)
    (root / "a" / "bike.xmp").hardlink_to(root / "b" / "bike.xmp")
    library.trash([scan()["b/bike.jpg"]], move)
    assert files_in(root / "b") == ["bike.xmp"]


def test_restoring_takes_no_stranger_from_the_trash_and_makes_the_folder(library, root, twins, scan, move):
    library.trash([scan()["b/bike.jpg"]], move)
    (item,) = library.trashed()
    (root / "b").rmdir()
    content = item.in_trash.read_bytes()
    item.in_trash.write_text("trashed later, under the same name")
    assert "no longer in the trash" in library.restore([item])[item]
    item.in_trash.write_bytes(content)
    assert library.restore([item]) == {item: None} and item.path.read_bytes() == content


@pytest.mark.parametrize("has_moved", [False, True])
def test_crash_around_the_move_loses_no_trace(library, root, twins, scan, move, has_moved):
    def crash(path):
        if has_moved:
            move(path)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.trash([scan()["b/bike.jpg"]], crash)
    assert len(library.trashed()) == has_moved
    assert not any(library.restore(library.trashed()).values()) and files_in(root / "b") == ["bike.jpg"]


def test_file_that_goes_at_the_second_try_is_in_the_history_once(library, twins, scan, move):
    spare = scan()["b/bike.jpg"]
    with pytest.raises(KeyboardInterrupt):
        library.trash([spare], Mock(side_effect=KeyboardInterrupt))
    library.trash([spare], move)
    assert [item.path for item in library.trashed()] == [spare.photo.path]
