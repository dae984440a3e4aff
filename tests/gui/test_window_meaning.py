"""Switching on lookalikes and words, and searching with them."""

import threading

import pytest
from driving import answer, choose_path, click, click_row, command, drop, shown
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

from inlier.engine.api import Library, Network, Stage
from inlier.engine.networks.runtime import Encoder
from inlier.gui.pages.offers import NetworkOffer
from samples import blobs, fill, save

LOOKALIKES, WORDS = Network


@pytest.fixture
def window(quick, empty_window, tmp_path, until, settle):
    fill(tmp_path / "photos", ["cat", "coffee", "rocket", "astronaut"])
    drop(empty_window, tmp_path / "photos")
    until(lambda: len(empty_window.pages.photos.grid.items) == 4)
    settle(empty_window)
    return empty_window


@pytest.fixture
def filled(window, until, settle):
    def wait(network):
        until(lambda: (enabled := window.session.networks.enabled(network)) and not enabled.note)
        settle(window)

    return wait


def stems(grid):
    return [photo.path.stem for photo in grid.items]


def test_one_click_switches_words_on_and_weak_results_are_set_apart(hub, window, filled, until, monkeypatch):
    page = window.pages.photos
    assert all(offer.isVisible() and "for your photos" in offer.note.text() for offer in page.offers.values())
    click(page.offers[WORDS].button)
    filled(WORDS)
    assert not page.offers[WORDS].isVisible() and page.offers[LOOKALIKES].isVisible()
    monkeypatch.setattr("inlier.engine.search.meaning.least_fit", lambda _: 99)
    QTest.keyClicks(page.filter, "rocket")
    until(lambda: page.weak.items)
    assert stems(page.grid) == ["rocket"] and sorted(stems(page.weak)) == ["astronaut", "cat", "coffee"]
    click_row(page.grid, 0)
    click_row(page.weak, 1)
    assert [*page.photos()] == [page.weak.items[1]]
    QTest.keyClicks(page.filter, " fox")
    until(lambda: len(page.weak.items) == 4)
    assert page.message.isVisible() and page.message.title.text() == "No photo clearly shows that"
    click(page.message.buttons[0])
    until(lambda: len(page.grid.items) == 4 and not page.weak.isVisible())


def test_a_declined_offer_returns_where_it_would_help(window, stranger, until, settle):
    page = window.pages.photos
    click(page.not_now)
    assert not any(offer.isVisible() for offer in page.offers.values())
    QTest.keyClicks(page.filter, "dog")
    until(page.offers[WORDS].isVisible)
    drop(window, stranger)
    until(window.pages.search.offer.isVisible)


def test_a_failed_download_says_why_and_a_folder_will_do(hub, tiny, window, filled, until):
    hub.fault, offer = "page", window.pages.photos.offers[LOOKALIKES]
    click(offer.button)
    until(lambda: "a proxy's" in offer.note.text())
    click(offer.from_folder)
    choose_path(window, tiny[LOOKALIKES])
    filled(LOOKALIKES)
    command(window, "Lookalikes and Words…")
    dialog = shown(window, QDialog)
    click(dialog.findChildren(NetworkOffer)[0].button)
    answer(dialog, "Switch Off")
    until(lambda: not window.session.networks.enabled(LOOKALIKES))


def test_more_like_these_offers_lookalikes_and_then_shows_them(hub, window, until):
    click_row(window.pages.photos.grid, 0)
    (chosen,) = window.pages.photos.photos()
    command(window, "More Like These")
    page = window.pages.alike
    click(page.offer.button)
    until(lambda: len(page.grid.items) == 3)
    assert chosen not in page.grid.items and not page.offer.isVisible()


def test_a_new_photo_does_not_wait_for_the_vectors(tiny, window, tmp_path, until, filled, monkeypatch):
    library, task, embed = window.session.backend.library, window.session.backend.indexer.task, Encoder.picture
    library.enable(WORDS, tiny[WORDS])
    may_go_on, photos_at_each = threading.Semaphore(1), []
    monkeypatch.setattr("inlier.engine.indexing.reading._AHEAD", 1)
    monkeypatch.setattr("inlier.engine.isolation.all_cores", lambda: 1)

    def slowly(self, pixels):
        may_go_on.acquire(timeout=30)
        photos_at_each.append(len(library.photos()))
        return embed(self, pixels)

    monkeypatch.setattr(Encoder, "picture", slowly)
    command(window, "Refresh")
    until(lambda: task.progress and task.progress.stage is Stage.EMBEDDING)
    save(blobs(0), tmp_path / "photos" / "new.jpg")
    until(lambda: task.progress.stage is Stage.SCANNING)
    may_go_on.release(99)
    filled(WORDS)
    assert photos_at_each.count(5) >= 3 and photos_at_each.count(4) <= 3


def test_what_a_command_has_done_shows_when_the_user_comes_back(qapp, window, tiny, until):
    with Library(window.session.backend.library.location) as other:
        other.enable(WORDS, tiny[WORDS])
        other.albums.add("From a script", other.photos())
    qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
    until(lambda: window.session.networks.is_on(WORDS) and window.session.shelf.albums)
    assert not window.session.networks.can_be_offered(WORDS)
