"""Commands that hand photos to other programs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from inlier.engine.api import Photo, printable
from inlier.gui import desktop, words

if TYPE_CHECKING:
    from inlier.gui.window import Window


def open_photo(window: "Window", photos: Sequence[Photo]) -> None:
    window.backend.reading.submit(partial(desktop.require_online, photos[0].path), partial(_open, window))


def reveal(window: "Window", photos: Sequence[Photo]) -> None:
    path = photos[0].path
    window.backend.reading.submit(
        lambda: desktop.select_in_file_manager(desktop.require_online(path)),
        lambda selected: None if selected else _open(window, path.parent),
    )


def _open(window: "Window", path: Path) -> None:
    if not desktop.open_file(path):
        window.say(f"No program is set up to open {words.place(path)}.")


def copy_files(photos: Sequence[Photo]) -> None:
    QGuiApplication.clipboard().setMimeData(desktop.files_as_mime([photo.path for photo in photos]))


def copy_paths(photos: Sequence[Photo]) -> None:
    QGuiApplication.clipboard().setText("\n".join(printable(photo.path) for photo in photos))
