"""Choosing another library, or asking for this one to be repaired."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from inlier.engine.api import InlierError, is_library
from inlier.gui import phrases
from inlier.gui.system.preferences import recent_libraries
from inlier.gui.widgets import dialogs
from inlier.gui.work.backend import Backend


class Libraries(QObject):
    chosen = Signal(object)  # the folder of a library, which gets a window of its own
    repair_wanted = Signal(object)  # of the library in this folder

    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent)
        self._parent, self._backend = parent, backend

    def create(self) -> None:
        def make(location: Path) -> None:
            self._backend.outside.submit(partial(_require_empty, location), self.chosen.emit)

        dialogs.choose_folder(self._parent, "Choose an Empty Folder for the New Library", make)

    def choose(self) -> None:
        dialogs.choose_folder(self._parent, "Open Library", self._open)

    def repair(self) -> None:
        self.repair_wanted.emit(self._backend.library.location)

    def add_recent_menu(self, parent: QMenu) -> None:
        menu = parent.addMenu("Recent Libraries")
        for location in recent_libraries():
            if location != self._backend.library.location:
                action = menu.addAction(phrases.menu_text(phrases.place(location)))
                action.triggered.connect(lambda _=False, location=location: self._open(location))
        menu.setEnabled(not menu.isEmpty())

    def _open(self, location: Path) -> None:
        self._backend.outside.submit(partial(_require_library, location), self.chosen.emit)


def _require_library(location: Path) -> Path:
    if not is_library(location):
        raise InlierError(f"There is no library in {phrases.place(location)}.")
    return location


def _require_empty(location: Path) -> Path:
    if any(not entry.name.startswith(".") for entry in location.iterdir()):
        raise InlierError(f"A new library needs an empty folder, and {phrases.place(location)} is not empty.")
    return location
