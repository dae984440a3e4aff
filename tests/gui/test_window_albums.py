import pytest
from driving import choose_path, click, click_place, command, press, select_photo, type_name


@pytest.fixture
def window(own_window, settle):
    select_photo(own_window.pages.photos.grid, "motorcycle.jpg")
    command(own_window, "Add to Album…")
    type_name(own_window, "<b>Bikes & co")
    settle(own_window)
    click_place(own_window, "<b>Bikes & co")
    settle(own_window)
    return own_window


def names(window):
    return [photo.path.name for photo in window.pages.album.grid.items]


def test_more_is_found_added_removed_and_brought_back(window, settle):
    page = window.pages.album
    click(page.more)
    settle(window)
    assert [match.path.name for match in page.offers.items] == ["other view.jpg"]
    click(page.add)
    settle(window)
    assert names(window) == ["motorcycle.jpg", "other view.jpg"] and not page.offers.items
    select_photo(page.grid, "motorcycle.jpg")
    press(window, "Del")
    settle(window)
    assert names(window) == ["other view.jpg"]
    press(window, "Ctrl+Z")
    settle(window)
    assert names(window) == ["motorcycle.jpg", "other view.jpg"]


def test_album_is_exported_and_copied(window, settle, tmp_path):
    command(window, "Export CSV…")
    choose_path(window, tmp_path / "album.csv")
    (tmp_path / "out").mkdir()
    click(window.pages.album.copy)
    choose_path(window, tmp_path / "out")
    settle(window)
    assert "motorcycle.jpg" in (tmp_path / "album.csv").read_text("utf-8")
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["motorcycle.jpg"]


def test_album_is_renamed_and_undoing_its_creation_leaves_it(window, settle):
    command(window, "Rename…")
    type_name(window, "Machines")
    settle(window)
    assert window.toolbar.title.text() == "Machines"
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Z")
    settle(window)
    assert not window.session.shelf.albums and window.navigator.page is window.pages.photos
