"""The files that could not be indexed, each with its reason."""

from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QListView

from inlier.engine.api import Skipped, printable
from inlier.gui import words
from inlier.gui.backend import Backend
from inlier.gui.lists import Index
from inlier.gui.pages.page import Page, Section
from inlier.gui.widgets import Line, column, row


class _Model(QStringListModel):
    skipped: tuple[Skipped, ...] = ()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        file = self.skipped[index.row()]
        return f"{words.name(file.path)}: {printable(file.reason)}\n{words.place(file.path.parent)}"


class SkippedPage(Page):
    section = Section.SKIPPED

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._model, self._summary = _Model(self), Line(muted=True)
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName("Skipped files")
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setSpacing(8)
        self.list.setModel(self._model)
        column(row(self._summary, name="bar", margins=(14, 12)), self.list, on=self)
        self.setFocusProxy(self.list)
        backend.catalogued.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        skipped = self._backend.catalogue.status.skipped if self._backend.catalogue else ()
        if skipped != self._model.skipped:
            self._model.skipped = skipped
            self._model.setStringList([""] * len(skipped))
        text = f"{words.count(len(skipped), 'file')} could not be indexed. A file is tried again when it changes."
        self._summary.setText(text if skipped else "No file is being skipped.")
