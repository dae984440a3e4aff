"""The files that could not be indexed, each with its reason."""

from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QListView

from inlier.engine.api import Skipped, printable
from inlier.gui import phrases
from inlier.gui.pages.page import Page
from inlier.gui.state.places import Section
from inlier.gui.state.session import Session
from inlier.gui.widgets.controls import Line
from inlier.gui.widgets.layout import column, row
from inlier.gui.widgets.lists import Index


class _Model(QStringListModel):
    skipped: tuple[Skipped, ...] = ()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        file = self.skipped[index.row()]
        return f"{phrases.name(file.path)}: {printable(file.reason)}\n{phrases.place(file.path.parent)}"


class SkippedPage(Page):
    section = Section.SKIPPED

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._catalogue = session.catalogue
        self._model, self._summary = _Model(self), Line(muted=True)
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName("Skipped files")
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setSpacing(8)
        self.list.setModel(self._model)
        column(row(self._summary, name="bar", margins=(14, 12)), self.list, on=self)
        self.setFocusProxy(self.list)
        self._catalogue.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        skipped = self._catalogue.current.status.skipped if self._catalogue.current else ()
        if skipped != self._model.skipped:
            self._model.skipped = skipped
            self._model.setStringList([""] * len(skipped))
        text = f"{phrases.count(len(skipped), 'file')} could not be indexed. Each is tried again when that may help."
        self._summary.setText(text if skipped else "No file is being skipped.")
