import csv

import pytest
from driving import choose_path, click, click_place, command, drop, press, shown
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import samples
from inlier.gui.pages.picker import PhotoPicker
from inlier.gui.work.backend import wait_for_closing


@pytest.fixture
def scans(tmp_path):
    folder = tmp_path / "scans"
    for name in ("astronaut", "motorcycle", "rocket"):
        samples.save(samples.crop(samples.photo(name), 0.5), folder / f"{name}.jpg")
    (folder / "broken.jpg").write_text("not a picture")
    return folder


@pytest.fixture
def reviewing(own_window, settle, scans):
    drop(own_window, *sorted(scans.iterdir()))
    settle(own_window)
    return own_window


def counts(window):
    return [int(button.text().split()[-1]) for button in window.pages.review.tabs.buttons]


def exported(window, settle, file):
    command(window, "Export CSV…")
    choose_path(window, file)
    settle(window)
    rows = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    return [(row["outcome"], row["path"].rpartition("/")[2].rpartition("\\")[2], row["decision"]) for row in rows]


def test_decision_covers_the_candidate_that_shows_and_outlasts_quitting(
    reviewing, open_window, library, settle, tmp_path
):
    assert counts(reviewing) == [2, 0, 1, 1]
    for key in ("Down", "Right", "Y"):
        press(reviewing, key)
    reviewing.close()  # at once
    assert wait_for_closing(60)
    window = open_window(library.location)
    click_place(window, "scans")
    settle(window)
    assert window.pages.review.status.text() == "1 of 4 decided"
    assert exported(window, settle, tmp_path / "out.csv") == [
        ("matched", "astronaut.jpg", ""),
        ("unreadable", "", ""),
        ("matched", "other view.jpg", "accepted"),
        ("matched", "motorcycle.jpg", ""),
        ("not found", "", ""),
    ]


def test_rejection_is_undone_and_redone(reviewing, settle):
    for key, expected in (("N", [1, 0, 2, 1]), ("Ctrl+Z", [2, 0, 1, 1]), ("Ctrl+Shift+Z", [1, 0, 2, 1])):
        press(reviewing, key)
        settle(reviewing)
        assert counts(reviewing) == expected


def test_photo_is_assigned_by_hand(reviewing, settle, tmp_path):
    click(reviewing.pages.review.tabs.buttons[2])
    press(reviewing, "A")
    picker = shown(reviewing, PhotoPicker)
    QTest.keyClicks(picker.filter, "coffee")
    settle(reviewing)
    QTest.keyClick(picker.filter, Qt.Key.Key_Return)
    settle(reviewing)
    assert exported(reviewing, settle, tmp_path / "out.csv")[-1] == ("matched", "coffee.jpg", "assigned")


def test_confirmed_none_needs_a_look_once_its_photo_arrives(reviewing, settle, until, tmp_path):
    click(reviewing.pages.review.tabs.buttons[2])
    press(reviewing, "X")
    settle(reviewing)
    assert reviewing.pages.review.status.text() == "1 of 4 decided"
    samples.fill(tmp_path / "photos", ["rocket"])
    command(reviewing, "Refresh")
    until(lambda: counts(reviewing) == [2, 1, 0, 1])


def test_second_drop_keeps_the_first_review_and_deleting_is_undone(reviewing, settle, scans):
    drop(reviewing, scans / "astronaut.jpg", scans / "rocket.jpg")
    settle(reviewing)
    assert [review.name for review in reviewing.session.shelf.reviews.values()] == ["scans 2", "scans"]
    command(reviewing, "Delete Album or Review")
    settle(reviewing)
    assert reviewing.pages.review.message.title.text() == "Look up many at once"
    press(reviewing, "Ctrl+Z")
    settle(reviewing)
    click_place(reviewing, "scans 2")
    settle(reviewing)
    assert counts(reviewing) == [1, 0, 1, 0]


def test_not_a_match_holds_in_a_later_search_and_can_be_taken_back(own_window, settle, crop):
    page = own_window.pages.search
    drop(own_window, crop)
    settle(own_window)
    command(own_window, "Not a Match")
    settle(own_window)
    drop(own_window, crop.rename(crop.with_name("renamed.jpg")))
    settle(own_window)
    assert page.headline.text().startswith("No match") and page.list.card(0).badges == ("rejected",)
    page.list.go_to(0)
    command(own_window, "Not a Match")
    settle(own_window)
    assert page.headline.text() == "1 match"


def test_key_just_after_the_pair_has_changed_decides_nothing(reviewing, settle, monkeypatch):
    monkeypatch.setattr("inlier.gui.pages.review._REACTION_SECONDS", 3600)
    press(reviewing, "N")
    settle(reviewing)
    press(reviewing, "Y")
    settle(reviewing)
    assert reviewing.pages.review.status.text() == "1 of 4 decided"
