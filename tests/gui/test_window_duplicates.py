import csv
import json
import os
import shutil
import sys

import pytest
from driving import answer, choose_path, click, click_place, click_row, command, drop, press, shown
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLabel, QListView, QMessageBox

import samples

trashing = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a test can't have a trash of its own")


@pytest.fixture(autouse=True)
def trash(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return tmp_path / "data" / "Trash"


@pytest.fixture
def photos(tmp_path):
    """An original, a smaller copy, a crop, and an unrelated photo."""
    folder, original = tmp_path / "photos", samples.photo("astronaut")
    samples.save(original, folder / "original.jpg")
    samples.save(original.resize((300, 300)), folder / "small.jpg")
    samples.save(samples.crop(original, 0.5), folder / "crop.jpg")
    samples.fill(folder, ["coffee"])
    return folder


@pytest.fixture
def scan(library, photos, open_window, settle, quick, monkeypatch):
    monkeypatch.setattr("inlier.engine.api.Library.changes", lambda *_: iter(()))  # so that files change unnoticed

    def scan_():
        library.index(photos)
        window = open_window(library.location)
        click_place(window, "Duplicates")
        settle(window)
        click(window.navigator.page.message.buttons[0])
        settle(window)
        return window

    return scan_


@pytest.fixture
def trash_all(settle):
    def trash_(window):
        click(window.navigator.page.trash_all)
        settle(window)
        answer(window, "Move to Trash")
        settle(window)
        return window.notice.label.text() or window.toast.label.text()

    return trash_


def select(window, name):
    click_row(
        window.navigator.page.list,
        [entry.member.photo.path.name for entry in window.navigator.page.list.items].index(name),
    )


def names(folder):
    return {path.name for path in folder.glob("*")}


def test_group_is_compared_exported_and_dismissed(scan, settle, photos, tmp_path):
    window = scan()
    page = window.navigator.page
    roles = {page.list.card(row).path.name: page.list.card(row).badges for row in range(len(page.list.items))}
    assert roles == {"original.jpg": ("keep",), "small.jpg": ("smaller copy", "spare"), "crop.jpg": ("version",)}
    select(window, "crop.jpg")
    settle(window)
    assert "a 50% crop" in page.comparison.headline.text()
    assert page.groups()[0].reason in page.comparison.detail.text()
    command(window, "Wipe")
    assert page.comparison.aligned.isVisible()
    for label, name in (("Export CSV…", "groups.csv"), ("Export JSON…", "groups.json")):
        command(window, label)
        choose_path(window, tmp_path / name)
        settle(window)
    assert len(list(csv.DictReader((tmp_path / "groups.csv").read_text("utf-8-sig").splitlines()))) == 3
    assert json.loads((tmp_path / "groups.json").read_text())[0]["remove"] == [str(photos / "small.jpg")]
    click(page.dismiss)
    settle(window)
    assert page.message.title.text() == "No duplicates"
    press(window, "Ctrl+Z")
    settle(window)
    assert page.list.isVisible() and len(page.list.items) == 3


def test_search_runs_during_a_scan_which_can_be_cancelled(scan, until, settle, crop):
    window = scan()
    page, task = window.navigator.page, window.session.backend.comparing
    command(window, "Look for Duplicates Anew")
    task.toggle_pause()
    drop(window, crop)
    until(lambda: window.pages.search.list.items)
    click_place(window, "Duplicates")
    click(page.working.buttons[0])
    settle(window)
    click(page.message.buttons[0])
    settle(window)
    assert page.list.isVisible() and len(page.list.items) == 3


@trashing
def test_only_spares_go_and_only_on_confirmation(scan, settle, photos, trash):
    window = scan()
    select(window, "original.jpg")
    assert not window.navigator.page.trash.isEnabled()
    QTest.keyClick(window.navigator.page.list, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    click(window.navigator.page.trash)
    settle(window)
    QTest.keyClick(shown(window, QDialog).focusWidget(), Qt.Key.Key_Return)
    settle(window)
    assert len(names(photos)) == 4
    before = (photos / "small.jpg").read_bytes()
    click(window.navigator.page.trash)
    settle(window)
    answer(window, "Move to Trash")
    settle(window)
    assert names(photos) == {"original.jpg", "crop.jpg", "coffee.jpg"}
    assert (trash / "files" / "small.jpg").read_bytes() == before
    assert len(window.navigator.page.list.items) == 2 and window.session.catalogue.current.status.photos == 3


def change(path):
    path.write_bytes(path.read_bytes() + b"more")


def relink(path, link):
    path.unlink()
    link(path.with_name("small.jpg"), path)


@trashing
@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        (lambda keeper: change(keeper.with_name("small.jpg")), "small.jpg has changed"),
        (change, "original.jpg has changed"),
        (os.unlink, "can't be reached"),
        (lambda keeper: relink(keeper, os.symlink), "only a link"),
        (lambda keeper: relink(keeper, os.link), "under another name"),
    ],
)
def test_files_are_checked_after_the_question(scan, settle, photos, trash, mishap, reason):
    window = scan()
    click(window.navigator.page.trash_all)
    settle(window)
    mishap(photos / "original.jpg")
    answer(window, "Move to Trash")
    settle(window)
    assert reason in window.notice.label.text()
    assert "small.jpg" in names(photos) and not names(trash / "files")


@trashing
def test_nothing_leaves_another_apps_library(scan, trash_all, photos):
    window = scan()
    inside = photos.rename(photos.with_name("Other.photoslibrary"))
    photos.symlink_to(inside)
    assert "another app" in trash_all(window)
    assert "small.jpg" in names(inside)


@trashing
def test_without_a_trash_nothing_is_deleted(scan, trash_all, photos, trash):
    trash.write_text("a file in the trash's place")
    assert "no trash" in trash_all(scan())
    assert "small.jpg" in names(photos)


@trashing
def test_drive_without_a_bin_is_refused(scan, trash_all, photos, monkeypatch):
    monkeypatch.setattr("inlier.gui.system.trash._may_lack_a_bin", lambda _: True)
    assert "no Recycle Bin" in trash_all(scan())
    assert "small.jpg" in names(photos)


@trashing
def test_undecodable_name_never_trashes_its_neighbour(scan, trash_all, photos, trash):
    (photos / "small.jpg").rename(photos / os.fsdecode(b"small\xff.jpg"))
    for seed, name in enumerate(("small.jpg", "small\ufffd.jpg", "small?.jpg")):
        samples.save(samples.blobs(seed), photos / name)
    before = names(photos)
    assert "not valid Unicode" in trash_all(scan())
    assert names(photos) == before and not names(trash / "files")


@trashing
def test_one_of_identical_files_always_stays(scan, trash_all, photos, trash):
    for name in ("käffee 1.jpg", "käffee 2.jpg"):
        shutil.copy(photos / "coffee.jpg", photos / name)
    assert trash_all(scan()) == "Moved 3 files to the trash"
    assert len(names(trash / "files")) == 3
    assert sum("ffee" in name for name in names(photos)) == 1


def test_groups_outlast_a_restart_and_follow_the_library(scan, open_window, library, settle, photos):
    scan().close()
    shutil.copy(photos / "coffee.jpg", photos / "coffee 2.jpg")
    window = open_window(library.location)
    click_place(window, "Duplicates")
    settle(window)
    assert len(window.navigator.page.groups()) == 1
    command(window, "Refresh")
    settle(window)
    assert len(window.navigator.page.groups()) == 2


def test_keeper_is_chosen_and_the_choice_undone(scan, settle):
    window = scan()
    page = window.navigator.page
    select(window, "small.jpg")
    click(page.keep)
    settle(window)
    assert page.groups()[0].keeper.path.name == "small.jpg" and not page.trash_all.isEnabled()
    press(window, "Ctrl+Z")
    settle(window)
    assert page.groups()[0].keeper.path.name == "original.jpg" and page.trash_all.isEnabled()


@trashing
def test_narrowed_list_trashes_only_its_own_and_the_question_lists_them(scan, settle, photos):
    (photos / "backup").mkdir()
    shutil.copy(photos / "coffee.jpg", photos / "backup")
    window = scan()
    page = window.navigator.page
    QTest.keyClick(page.folders, Qt.Key.Key_Down)
    settle(window)
    click(page.trash_all)
    settle(window)
    question = shown(window, QDialog)
    answer(window, "List Every File")
    assert "backup: 1 file" in question.findChild(QLabel).text()
    assert question.findChild(QListView).lines == [str(photos / "backup" / "coffee.jpg")]
    answer(window, "Move to Trash")
    settle(window)
    assert not names(photos / "backup") and "small.jpg" in names(photos)


def test_protected_folder_has_no_spares(scan, settle):
    window = scan()
    command(window, "Protect Folder from Trashing")
    settle(window)
    assert not window.navigator.page.trash_all.isEnabled()
    select(window, "small.jpg")
    assert "protected" in window.navigator.page.comparison.detail.text()


@trashing
def test_version_goes_only_by_itself_and_undo_brings_it_back(scan, settle, photos, trash):
    window = scan()
    before = (photos / "crop.jpg").read_bytes()
    select(window, "crop.jpg")
    click(window.navigator.page.trash)
    assert "It is not spare" in shown(window, QMessageBox).text()
    answer(window, "Move to Trash")
    settle(window)
    assert "crop.jpg" not in names(photos)
    click(window.toast.button)
    settle(window)
    assert (photos / "crop.jpg").read_bytes() == before and not names(trash / "files") | names(trash / "info")
    assert len(window.navigator.page.list.items) == 3


@trashing
def test_history_restores_after_a_restart_and_replaces_nothing(scan, trash_all, open_window, library, settle, photos):
    trash_all(first := scan())
    first.close()
    (photos / "small.jpg").write_text("a newer file")
    window = open_window(library.location)
    click_place(window, "Trash History")
    click(window.navigator.page.restore)
    settle(window)
    assert "another file has its name" in window.notice.label.text()
    assert (photos / "small.jpg").read_text() == "a newer file"
    (photos / "small.jpg").unlink()
    click(window.navigator.page.restore)
    settle(window)
    assert window.session.catalogue.current.status.photos == 4 and not window.session.shelf.trashed
