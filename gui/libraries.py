"""Making, opening and switching libraries."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from inlier.engine.api import InlierError, Library, is_library
from inlier.gui import dialogs, words
from inlier.gui.preferences import recent_libraries

if TYPE_CHECKING:
    from inlier.gui.window import Window


def existing(location: Path) -> Library:
    if not is_library(location):
        raise InlierError(f"There is no library in {words.place(location)}.")
    return Library(location)


def _new(location: Path) -> Library:
    if any(not entry.name.startswith(".") for entry in location.iterdir()):
        raise InlierError(f"A new library needs an empty folder, and {words.place(location)} is not empty.")
    return Library(location)


def create(window: "Window") -> None:
    def make(location: Path) -> None:
        window.backend.reading.submit(partial(_new, location), window.switch_to)

    dialogs.choose_folder(window, "Choose an Empty Folder for the New Library", make)


def choose(window: "Window") -> None:
    dialogs.choose_folder(window, "Open Library", partial(_open, window))


def add_recent_menu(window: "Window", parent: QMenu) -> None:
    menu = parent.addMenu("Recent Libraries")
    for location in recent_libraries():
        if location != window.backend.library.location:
            action = menu.addAction(words.menu_text(words.place(location)))
            action.triggered.connect(lambda _=False, location=location: _open(window, location))
    menu.setEnabled(not menu.isEmpty())


def _open(window: "Window", location: Path) -> None:
    window.backend.reading.submit(partial(existing, location), window.switch_to)
