"""What holds on every page: size, names, keys and help."""

import sys
from pathlib import Path

import pytest
from driving import choose_path, click_place, click_row, command, drop, pick, press, shown
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QDialog, QLineEdit, QSlider, QTextBrowser

import samples
from inlier.engine.api import Relation
from inlier.gui import phrases
from inlier.gui.state.places import Place, Query, Section, Viewing
from inlier.gui.widgets import theme


@pytest.fixture
def toured(own_window, settle, crop, stranger):
    """Every page has been built, and has something on it."""
    window, photos = own_window, own_window.pages.photos.grid.items
    window.session.shelf.add_to_album("Album", photos)
    drop(window, crop, stranger)
    settle(window)
    subjects = {
        Section.VIEWER: Viewing(photos),
        Section.RELEVANCE: Query.file(crop),
        Section.ALBUM: 1,
        Section.REVIEW: 1,
    }
    for section in Section:
        window.navigator.go(Place(section, subjects.get(section)))
        settle(window)
    drop(window, crop)
    settle(window)
    return window


def test_every_page_fits_a_small_screen_names_its_controls_and_flashes_no_window(stray_windows, toured):
    assert not stray_windows
    toured.resize(800, 500)
    assert toured.size().toTuple() == (800, 500)
    assert toured.minimumSizeHint().boundedTo(toured.size()) == toured.minimumSizeHint()
    kinds = QAbstractItemView, QComboBox, QLineEdit, QSlider, QAbstractButton
    controls = [each for kind in kinds for each in toured.centralWidget().findChildren(kind) if each.window() is toured]
    own = [each for each in controls if each is not toured.sidebar.header() and not each.isHidden()]
    unnamed = [each for each in own if not QAccessible.queryAccessibleInterface(each).text(QAccessible.Text.Name)]
    assert len(own) > 50 and not [each for each in unnamed if each.isVisibleTo(each.parent().parent())]


def test_shortcuts_are_distinct(window):
    keys = [key.toString() for action in window.commands.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_tab_leads_from_the_sidebar_to_the_page(window):
    window.sidebar.setFocus()
    press(window, "Tab")
    assert window.pages.photos.isAncestorOf(window.focusWidget())


def test_find_from_another_page_searches_every_folder(window, album, settle):
    click_place(window, album.name)
    command(window, "Duplicates")
    assert window.navigator.here.section is Section.DUPLICATES
    press(window, "Ctrl+F")
    settle(window)
    assert window.pages.photos.filter.hasFocus() and window.session.photos.filter.folder is None


def test_highlighted_choice_stands_out(window):
    theme.choose("Light")
    choice = window.pages.photos.order
    choice.showPopup()
    view = choice.view()
    ground = view.viewport().grab().toImage().pixelColor(2, view.visualRect(view.currentIndex()).center().y())
    choice.hidePopup()
    assert ground == theme.COLOURS["accent"]


def test_help_has_a_guide_and_the_keys(window):
    for label, words in (("Guide", "Find More"), ("Keyboard Shortcuts", "Add to Album")):
        command(window, label)
        assert words in shown(window, QDialog).findChild(QTextBrowser).toPlainText()
        shown(window, QDialog).close()


def test_offline_file_is_neither_dragged_nor_copied(own_window, settle, crop, tmp_path, monkeypatch):
    own_window.session.backend.indexer.stop()
    (tmp_path / "photos").rename(tmp_path / "unplugged")
    drop(own_window, crop)
    settle(own_window)
    QGuiApplication.clipboard().setText("before")
    command(own_window, "Copy File")
    assert QGuiApplication.clipboard().text() == "before" and "offline" in own_window.notice.label.text()
    monkeypatch.setattr("inlier.gui.widgets.lists.QDrag", lambda _: pytest.fail("it was dragged"))
    own_window.pages.search.list.startDrag(Qt.DropAction.CopyAction)


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")
def test_open_with_hands_over_any_name_and_remembers_the_program(open_window, library, until, settle, tmp_path, quick):
    photo = samples.save(samples.blobs(1), tmp_path / "photos" / "a $(b); 'c'.jpg")
    library.index(photo.parent)
    (editor := tmp_path / "editor").write_text('#!/bin/sh\necho "$1" >> "$0.log"\n')
    editor.chmod(0o755)
    window, log = open_window(library.location), Path(f"{editor}.log")
    click_row(window.pages.photos.grid, 0)
    command(window, "Open With…")
    choose_path(window, editor)
    settle(window)
    command(window, "Open With…")
    pick(window, "editor")
    until(lambda: log.exists() and log.read_text().splitlines() == [str(photo)] * 2)


@pytest.mark.parametrize(
    ("relation", "words"),
    [
        (Relation(0.42, 0.3, 0.35, 0, False), "a 42% crop"),
        (Relation(0.18, 1, 1, 0, True), "an 18% crop, mirrored"),
        (Relation(0.8, 1, 1, 90, False), "an 80% crop, turned 90° right"),
        (Relation(1, 1, 0.5, 0, False), "a smaller copy"),
        (Relation(1, 0.4, 0.5, 0, False), "a copy with more around it"),
        (Relation(1, 1, 1, 180, False), "a copy, upside down"),
    ],
)
def test_headline_says_what_matters_most(relation, words):
    assert phrases.kind_of_copy(relation) == words
