"""Opening libraries: the last used one, another, an older one and a damaged one."""

import shutil
from pathlib import Path

import pytest
from driving import choose_path, click, command

import samples
from inlier.engine.api import Library, Stage, default_location
from inlier.gui.shell.launcher import Launcher
from inlier.gui.system.inbox import Inbox
from inlier.gui.system.preferences import recent_libraries
from inlier.gui.work.backend import wait_for_closing


@pytest.fixture
def launcher(qtbot):
    yield (launcher := Launcher())
    launcher.task.stop()
    launcher.stop_listening()
    if launcher.main_window:
        launcher.main_window.close()
    launcher.close()
    assert wait_for_closing(60)


@pytest.fixture
def opened(launcher, until, settle):
    """Waits for the next window."""

    def wait(before=None):
        until(lambda: launcher.main_window not in (None, before))
        settle(launcher.main_window)
        return launcher.main_window

    return wait


def location_of(window):
    return window.session.backend.library.location


@pytest.fixture
def location(tmp_path, quick):
    with Library(tmp_path / "library") as library:
        library.index(samples.fill(tmp_path / "photos", ["cat", "coffee"])[0].parent)
    return library.location


def test_files_named_at_the_start_are_searched_without_another_window_showing(launcher, opened, location, album):
    launcher.take_paths([album / "cat.jpg"])
    launcher.task.changed.connect(lambda: launcher.isVisible() and pytest.fail("it showed"))
    launcher.start(location)
    assert opened().pages.search.headline.text() == "1 match"


def test_new_library_needs_an_empty_folder(launcher, opened, settle, location, tmp_path):
    launcher.start(location)
    command(first := opened(), "New Library…")
    choose_path(first, tmp_path / "photos")
    settle(first)
    assert "not empty" in first.notice.label.text()
    (tmp_path / "new").mkdir()
    command(first, "New Library…")
    choose_path(first, tmp_path / "new")
    assert location_of(opened(first)) == (tmp_path / "new").resolve()


@pytest.mark.parametrize("unplugged", [False, True])
def test_layout_and_library_are_remembered(launcher, opened, open_window, until, location, tmp_path, unplugged):
    command(first := open_window(location), "Show or Hide Sidebar")
    until(recent_libraries)
    first.close()
    assert wait_for_closing(60)
    if unplugged:
        location.rename(tmp_path / "unplugged")
    launcher.start(None)
    window = opened()
    assert window.side.isHidden()
    assert location_of(window) == (default_location().resolve() if unplugged else location)
    assert ("no library" in window.notice.label.text()) == unplugged


def test_upgrade_shows_its_progress(launcher, opened, until, tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "0.1.0.zip", tmp_path)
    launcher.start(tmp_path / "library")
    launcher.task.toggle_pause()
    until(launcher.working.isVisible)
    assert launcher.working.title.text() == Stage.UPGRADING
    launcher.task.toggle_pause()
    assert len(opened().pages.photos.grid.items) == 10
    assert not launcher.isVisible()


def test_window_that_meets_damage_offers_repair(launcher, opened, location):
    with Library(location) as library:
        samples.run_sql(library, "UPDATE models SET file = x'00'")
    launcher.start(location)
    damaged = opened()
    assert not damaged.notice.isVisible()
    assert damaged.pages.photos.message.title.text() == "The library can't be read"
    click(damaged.damage.button)
    window = opened(damaged)
    assert "mended: 1 folder and 2 photos" in window.notice.label.text()
    assert len(window.pages.photos.grid.items) == 2 and not window.damage.isVisible()


def test_library_too_damaged_to_open_is_repaired_and_indexed_again(launcher, opened, until, location):
    (location / "library.db").write_bytes(b"garbage" * 1000)
    launcher.start(location)
    until(launcher.message.isVisible)
    click(launcher.message.buttons[0])
    window = opened()
    until(lambda: len(window.pages.photos.grid.items) == 2)


def test_library_of_a_newer_version_is_explained(launcher, until, qtbot, location):
    with Library(location) as library:
        samples.run_sql(library, "PRAGMA user_version = 99")
    launcher.start(location)
    until(launcher.message.isVisible)
    assert "newer version" in launcher.message.text.text()
    with qtbot.waitSignal(launcher.gave_up):
        click(launcher.message.buttons[1])


def test_second_start_hands_its_files_to_the_window(launcher, opened, until, location, album, tmp_path):
    launcher.start(location)
    window, second = opened(), Launcher()
    second.take_paths([album / "cat.jpg"])
    assert not second.start(location) and not second.task.running
    until(lambda: window.pages.search.headline.text() == "1 match")
    other = Inbox(tmp_path / "another library")
    assert other.claim()
    other.release()
