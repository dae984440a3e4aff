import os
import sys
import threading

import pytest
from driving import answer, choose_path, click, click_place, click_row, command, drop, shown
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

import samples
from inlier.engine.api import Library
from inlier.gui.shell import about
from inlier.gui.system import crash_log, file_manager
from inlier.gui.widgets import dialogs
from inlier.gui.work.backend import wait_for_closing


def listed(window):
    return sorted(photo.path.name for photo in window.pages.photos.grid.items)


@pytest.fixture
def photos(tmp_path):
    samples.fill(tmp_path / "photos", ["astronaut"])
    samples.fill(tmp_path / "photos" / "pets", ["cat"])
    return tmp_path / "photos"


@pytest.fixture
def small(quick, empty_window, settle, photos):
    drop(empty_window, photos)
    settle(empty_window)
    return empty_window


def test_first_run_offers_the_pictures_folder_and_lists_skipped_files(open_window, settle, photos, monkeypatch):
    (photos / "broken.jpg").write_text("not a picture")
    monkeypatch.setattr(dialogs, "pictures_folder", lambda: photos)
    window = open_window(None)
    click(window.pages.photos.message.buttons[0])
    assert window.activity.isVisible()
    settle(window)
    assert listed(window) == ["astronaut.jpg", "cat.jpg"]
    assert not window.activity.isVisible()
    assert click_place(window, "Skipped Files").text(1) == "1"
    assert window.pages.skipped.list.model().index(0).data().startswith("broken.jpg: ")


def test_grid_filters_and_sorts(window, settle):
    page = window.pages.photos
    command(window, "Search by Words")
    QTest.keyClicks(window.focusWidget(), "co")
    QTest.keyClick(page.order, Qt.Key.Key_Down)
    settle(window)
    assert [photo.path.name for photo in page.grid.items] == ["coffee.jpg", "coins.jpg"]
    QTest.keyClicks(page.filter, "zzz")
    settle(window)
    click(page.message.buttons[0])
    settle(window)
    assert len(page.grid.items) == len(samples.FILES)


def test_new_photos_become_searchable_by_themselves(small, settle, until, photos):
    samples.fill(photos, ["coffee"])
    until(lambda: "coffee.jpg" in listed(small))
    drop(small, photos / "coffee.jpg")
    settle(small)
    assert small.pages.search.headline.text() == "1 match"


def test_a_refresh_that_finds_nothing_shows_no_progress(window, until):
    indexer, seen = window.session.backend.indexer, []
    indexer.task.changed.connect(lambda: seen.append(window.activity.isVisible()))
    indexer.change(lambda: None)
    until(lambda: seen and window.session.backend.idle)
    assert seen and not any(seen)


def test_pause_search_and_resume(quick, empty_window, settle, until, album, crop):
    window = empty_window
    drop(window, album)
    click(window.activity.pause)
    assert window.activity.stage.text() == "Paused"
    until(lambda: window.session.backend.library.status().unfinished)
    drop(window, crop)
    until(lambda: window.session.search.search.results)
    assert "unfinished" in window.pages.search.notice.label.text()
    click(window.activity.pause)
    settle(window)
    click(window.pages.search.notice.button)
    settle(window)
    assert window.pages.search.headline.text() == "1 match"


def test_closing_during_indexing_frees_the_library(empty_window, until, album):
    drop(empty_window, album)
    until(lambda: empty_window.session.backend.indexer.progress.total)
    empty_window.close()
    assert wait_for_closing(60)
    with Library(empty_window.session.backend.library.location) as library:
        library.index()
        assert library.status().photos == len(samples.FILES)


def test_exclude_include_and_remove(small, settle):
    click_place(small, "photos")
    QTest.keyClick(small.sidebar, Qt.Key.Key_Right)
    click_place(small, "pets")
    settle(small)
    assert listed(small) == ["cat.jpg"]
    command(small, "Exclude Folder…")
    answer(small, "Exclude")
    settle(small)
    assert click_place(small, "pets").text(1) == "excluded"
    command(small, "Include Folder Again")
    settle(small)
    assert click_place(small, "photos").text(1) == "2"
    command(small, "Remove Folder…")
    answer(small, "Remove")
    settle(small)
    assert small.pages.photos.message.title.text().startswith("Find a photo")


def test_offline_photos_match_and_can_be_relocated_or_forgotten(small, settle, photos, crop, tmp_path):
    moved = photos.rename(tmp_path / "moved")
    command(small, "Refresh")
    drop(small, crop)
    settle(small)
    page = small.pages.search
    assert "offline" in page.list.card(0).badges
    assert page.comparison.pair.panes[1].bitmap.preview and page.comparison.pair.visible_lines()
    command(small, "Open")
    settle(small)
    assert "is offline" in small.notice.label.text()
    assert click_place(small, "photos").text(1) == "offline"
    command(small, "Relocate Folder…")
    choose_path(small, moved)
    settle(small)
    assert click_place(small, "moved").text(1) == "2"
    moved.rename(photos)
    command(small, "Refresh")
    settle(small)
    command(small, "Forget Offline Photos…")
    answer(small, "Forget")
    settle(small)
    assert listed(small) == []


def test_dropped_folder_can_be_looked_up_instead(window, settle, crop):
    drop(window, crop.parent)
    answer(window, "Look Up")
    settle(window)
    assert [lookup.outcome for lookup in window.navigator.page.lookups()] == ["matched"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_stay_text(quick, empty_window, settle, tmp_path):
    odd = samples.save(samples.photo("cat"), tmp_path / "odd" / os.fsdecode(b"<b>caf\xe9 &amp;.jpg"))
    drop(empty_window, odd.parent)
    settle(empty_window)
    drop(empty_window, odd)
    settle(empty_window)
    tip = empty_window.pages.search.list.model().index(0).data(Qt.ItemDataRole.ToolTipRole)
    assert r"<b>caf\xe9 &amp;.jpg" in QTextDocumentFragment.fromHtml(tip).toPlainText()


def test_changing_folders_while_paused_leaves_it_paused(small, settle, until, photos, album, tmp_path):
    task, catalogue = small.session.backend.indexer.task, small.session.catalogue
    drop(small, album)
    answer(small, "Add to Library")
    click(small.activity.pause)
    until(lambda: len(small.session.backend.library.status().folders) == 2)
    click_place(small, "photos")
    command(small, "Remove Folder…")
    answer(small, "Remove")
    until(lambda: not catalogue.current.is_root(photos))
    drop(small, samples.fill(tmp_path / "more", ["coffee"])[0].parent)
    answer(small, "Add to Library")
    until(lambda: catalogue.current.is_root(tmp_path / "more"))
    assert task.paused and small.activity.stage.text() == "Paused"
    assert catalogue.current.status.photos < len(samples.FILES)
    click(small.activity.pause)
    settle(small)
    assert catalogue.current.status.photos == len(samples.FILES) + 1


def test_a_slow_file_manager_does_not_block_the_filter(window, until, monkeypatch):
    answered = threading.Event()
    monkeypatch.setattr(file_manager, "select_in_file_manager", lambda _: answered.wait(120))
    click_row(window.pages.photos.grid, 0)
    command(window, file_manager.REVEAL)
    QTest.keyClicks(window.pages.photos.filter, "coffee")
    until(lambda: listed(window) == ["coffee.jpg"])
    assert not window.session.backend.outside.idle
    answered.set()


def test_about_and_unexpected_errors(window):
    command(window, "About Inlier")
    assert "LGPL" in shown(window, QMessageBox).text()
    shown(window, QMessageBox).close()
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    about.report_crash(KeyError, KeyError("the cause"), None)
    assert "Something went wrong" in shown(window, QMessageBox).text()
    assert "the cause" in crash_log.log_file().read_text()
