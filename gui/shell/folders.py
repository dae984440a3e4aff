"""The user's decisions about folders and media, each with the question that it needs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from inlier.engine.api import Medium
from inlier.gui import phrases
from inlier.gui.widgets import dialogs
from inlier.gui.work.backend import Backend


class Folders:
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        self._parent, self._backend, self._library = parent, backend, backend.library

    def choose(self) -> None:
        dialogs.choose_folder(self._parent, "Add a Folder of Photos", self._backend.indexer.index)

    def remove(self, folder: Path) -> None:
        self._confirm(f"Remove “{phrases.name(folder)}” from the library?", "Remove", self._library.remove, folder)

    def exclude(self, folder: Path) -> None:
        self._confirm(f"Leave “{phrases.name(folder)}” out of the library?", "Exclude", self._library.exclude, folder)

    def include(self, folder: Path) -> None:
        self._backend.indexer.change(partial(self._library.include, folder))

    def prune(self, folder: Path) -> None:
        question = f"Forget the offline photos of “{phrases.name(folder)}”? Searches will no longer find them."
        self._confirm(question, "Forget", self._library.prune, folder)

    def relocate(self, folder: Path) -> None:
        dialogs.choose_folder(
            self._parent,
            f"Where Is “{phrases.name(folder)}” Now?",
            lambda new: self._backend.indexer.change(partial(self._library.relocate, folder, new)),
        )

    def switch(self, medium: Medium, is_on: bool) -> None:
        change = partial(self._library.switch, is_on=is_on)
        if is_on:
            self._backend.indexer.change(partial(change, medium))
        else:
            question = (
                f"{phrases.MEDIA[medium]} will be left out of the library, and searches will no longer find them."
            )
            self._confirm(question, "Switch Off", change, medium)

    def _confirm[What](self, question: str, verb: str, change: Callable[[What], object], what: What) -> None:
        offer = verb, partial(self._backend.indexer.change, partial(change, what))
        dialogs.ask(self._parent, f"{question}\n\nNo file is changed or deleted.", offer)
