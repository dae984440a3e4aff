import pytest
from PySide6.QtCore import QEvent, QObject, QSettings

import samples
from inlier.engine.api import Library
from inlier.gui.shell.window import Window
from inlier.gui.widgets import theme
from inlier.gui.work.backend import wait_for_closing

PATIENCE_MS = 120_000  # the first search compiles


@pytest.fixture(scope="session", autouse=True)
def _themed(qapp, tmp_path_factory):
    _keep_settings_in(tmp_path_factory.mktemp("settings"))
    theme.install(qapp)


def _keep_settings_in(folder):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))


@pytest.fixture(autouse=True)
def _own_settings(tmp_path, monkeypatch):
    _keep_settings_in(tmp_path / "settings")
    monkeypatch.setattr("platformdirs.user_log_path", lambda *_, **__: tmp_path / "log")


class _StrayWindows(QObject):
    def __init__(self):
        super().__init__()
        self.seen = []

    def eventFilter(self, watched, event):
        is_stray = event.type() == QEvent.Type.Show and watched.isWidgetType() and watched.isWindow()
        if is_stray and watched.parent() is None and not isinstance(watched, Window):
            self.seen.append(watched)
        return False


@pytest.fixture
def stray_windows(qapp):
    """A widget that is shown before it has a parent flashes up as a window, and takes the keyboard."""
    qapp.installEventFilter(watcher := _StrayWindows())
    yield watcher.seen
    qapp.removeEventFilter(watcher)


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)


@pytest.fixture
def settle(until):
    return lambda window: until(lambda: window.session.backend.idle)


@pytest.fixture
def open_window(qtbot, settle):
    windows = []

    def open_(location):
        windows.append(window := Window(Library(location)))
        window.show()
        settle(window)
        return window

    yield open_
    for window in windows:
        window.close()
    assert wait_for_closing(60)
    for window in windows:
        window.deleteLater()


@pytest.fixture
def window(open_window, indexed):
    """On the album's library, which tests must not change."""
    return open_window(indexed.location)


@pytest.fixture
def empty_window(open_window, tmp_path):
    return open_window(tmp_path / "library")


@pytest.fixture
def own_window(open_window, library, tmp_path, quick):
    """On a few photos of its own, for tests that decide things."""
    samples.fill(tmp_path / "photos", ["astronaut", "cat", "coffee", "motorcycle"])
    samples.save(samples.photo(samples.OTHER_VIEW), tmp_path / "photos" / "other view.jpg")
    library.index(tmp_path / "photos")
    return open_window(library.location)


@pytest.fixture
def crop(tmp_path):
    return samples.save(samples.crop(samples.photo("astronaut"), 0.3), tmp_path / "asked" / "crop.jpg")


@pytest.fixture
def stranger(tmp_path):
    return samples.save(samples.photo("page.png"), tmp_path / "asked" / "stranger.jpg")
