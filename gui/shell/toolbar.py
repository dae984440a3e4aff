"""The bar above the pages."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout

from inlier.gui.shell.actions import Actions, Id
from inlier.gui.widgets.controls import Line, push_button, tool_button
from inlier.gui.widgets.layout import fill_layout

_ROOMY = 800  # points; a narrower bar drops some words, to leave room for the title


class Toolbar(QFrame):
    """Its commands all have keys, so Tab passes over it."""

    def __init__(self, commands: Actions) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.title, self._search_label = Line(scale=1.1, bold=True), commands[Id.SEARCH].text()
        self._relevance = tool_button(commands[Id.RELEVANCE], labelled=True)
        self._search = push_button(self._search_label, commands[Id.SEARCH].trigger, primary=True)
        self._search.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        before = (tool_button(commands[name]) for name in (Id.SIDEBAR, Id.BACK, Id.FORWARD))
        after = (tool_button(commands[name]) for name in (Id.OPEN, Id.REVEAL, Id.ADD_TO_ALBUM, Id.EXPORT_CSV))
        fill_layout(QHBoxLayout(self), (*before, self.title, *after, self._relevance, self._search), (10, 7), 4)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def resizeEvent(self, _: QResizeEvent) -> None:
        is_roomy, style = self.width() >= _ROOMY, Qt.ToolButtonStyle
        self._relevance.setToolButtonStyle(style.ToolButtonTextBesideIcon if is_roomy else style.ToolButtonIconOnly)
        self._search.setText(self._search_label if is_roomy else "Search…")
