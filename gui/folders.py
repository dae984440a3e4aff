"""The user's decisions about folders, each with the question that it needs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from inlier.gui import dialogs, words
from inlier.gui.backend import Backend


class Folders:
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        self._parent, self._backend, self._library = parent, backend, backend.library

    def is_root(self, folder: Path | None) -> bool:
        catalogue = self._backend.catalogue
        return bool(catalogue and any(root.path == folder for root in catalogue.status.folders))

    def is_excluded(self, folder: Path | None) -> bool:
        return bool(self._backend.catalogue and folder in self._backend.catalogue.status.excluded)

    def has_offline(self, folder: Path | None) -> bool:
        return bool(folder and self._backend.catalogue and self._backend.catalogue.offline_within(folder))

    def choose(self) -> None:
        dialogs.choose_folder(self._parent, "Add a Folder of Photos", self._backend.indexer.index)

    def remove(self, folder: Path) -> None:
        self._confirm(f"Remove “{words.name(folder)}” from the library?", "Remove", self._library.remove, folder)

    def exclude(self, folder: Path) -> None:
        self._confirm(f"Leave “{words.name(folder)}” out of the library?", "Exclude", self._library.exclude, folder)

    def include(self, folder: Path) -> None:
        self._backend.indexer.change(partial(self._library.include, folder))

    def prune(self, folder: Path) -> None:
        question = f"Forget the offline photos of “{words.name(folder)}”? Searches will no longer find them."
        self._confirm(question, "Forget", self._library.prune, folder)

    def relocate(self, folder: Path) -> None:
        dialogs.choose_folder(
            self._parent,
            f"Where Is “{words.name(folder)}” Now?",
            lambda new: self._backend.indexer.change(partial(self._library.relocate, folder, new)),
        )

    def _confirm(self, question: str, verb: str, change: Callable[[Path], object], folder: Path) -> None:
        offer = verb, partial(self._backend.indexer.change, partial(change, folder))
        dialogs.ask(self._parent, f"{question}\n\nNo file is changed or deleted.", offer)
