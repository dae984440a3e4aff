"""The ways in which pictures and folders reach the window: chosen, dropped, pasted or named at the start."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from inlier.gui import phrases
from inlier.gui.shell.navigation import Navigator
from inlier.gui.state.places import Place, Query, Section
from inlier.gui.state.session import Session
from inlier.gui.system import clipboard
from inlier.gui.widgets import dialogs


@dataclass
class Intake:
    parent: QWidget
    session: Session
    navigator: Navigator
    say: Callable[[str], None]

    def choose_pictures(self) -> None:
        dialogs.choose_pictures(self.parent, self.take_paths)

    def choose_lookups(self) -> None:
        title = "Look Up the Pictures in a Folder"
        dialogs.choose_folder(self.parent, title, lambda folder: self.navigator.look_up([folder]))

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData() or QMimeData(), "the pasted picture")

    def take(self, mime: QMimeData, name: str) -> None:
        """Take files, or else a picture that will be called by `name`."""

        def search(data: bytes) -> None:
            self.navigator.search(Query(data, name))

        if paths := clipboard.files_in(mime):
            self.take_paths(paths)
        elif isinstance(picture := clipboard.picture_in(mime), QImage):
            self.session.backend.drawing.submit(partial(clipboard.as_png, picture), search)
        elif picture:
            search(picture)
        elif mime.hasUrls() or mime.text().startswith(("http:", "https:")):
            self.say("That is only a link, and Inlier never goes online. Copy the picture itself, then paste it here.")
        else:
            self.say("There is no picture in that. Copy a picture or its file, then paste it here.")

    def take_paths(self, paths: list[Path]) -> None:
        paths = [path.absolute() for path in paths]
        if all(map(os.path.isdir, paths)):
            self._take_folders(paths)
        elif len(paths) == 1:
            self.navigator.search(Query.file(paths[0]))
        else:
            self.navigator.look_up(paths)

    def _take_folders(self, paths: list[Path]) -> None:
        def add() -> None:
            self.session.backend.indexer.index(*paths)
            self.navigator.go(Place(Section.PHOTOS))

        catalogue, look_up = self.session.catalogue.current, partial(self.navigator.look_up, paths)
        if catalogue and not catalogue.status.folders:
            add()
        elif self.navigator.here.section is Section.REVIEW:
            look_up()
        else:
            named = f"“{phrases.name(paths[0])}”" if len(paths) == 1 else f"these {len(paths)} folders"
            question = f"Add {named} to the library, or look up which of the pictures you already have?"
            dialogs.ask(self.parent, question, ("Add to Library", add), ("Look Up", look_up))
