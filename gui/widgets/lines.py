"""A list of plain texts, however many."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QListView

from inlier.gui.widgets.sectioned import Index


class _Model(QStringListModel):
    """Qt gets only empty strings, since converting a hundred thousand would stall it."""

    lines: Sequence[str] = ()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self.lines[index.row()] if role == Qt.ItemDataRole.DisplayRole else None


class LineList(QListView):
    def __init__(self, name: str) -> None:
        super().__init__(uniformItemSizes=True)
        self._model = _Model(self)
        self.setAccessibleName(name)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(5000)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setModel(self._model)

    @property
    def lines(self) -> Sequence[str]:
        return self._model.lines

    def show_lines(self, lines: Sequence[str]) -> None:
        self._model.lines = lines
        self._model.setStringList([""] * len(lines))
