"""Rows, columns and splitters."""

from collections.abc import Iterable

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from inlier.gui.system.preferences import preferences

STRETCH = None
_SIDE = 12  # the margin


def row(*parts: QWidget | None, name: str = "", margins: tuple[int, int] = (12, 6), gap: int = 6) -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    fill_layout(QHBoxLayout(frame), parts, margins, gap)
    return frame


def column(*parts: QWidget | None, on: QWidget | None = None, margin: int = 0, gap: int = 0) -> QWidget:
    frame = on or QFrame()
    fill_layout(QVBoxLayout(frame), parts, (margin, margin), gap)
    return frame


def fill_layout(layout: QBoxLayout, parts: Iterable[QWidget | None], margins: tuple[int, int], gap: int) -> None:
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(gap)
    for part in parts:
        if part is STRETCH:
            layout.addStretch()
        else:
            layout.addWidget(part)


def split(name: str, narrow: QWidget, wide: QWidget, width: int) -> QSplitter:
    """Make a splitter, whose position the window remembers by its name."""
    splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
    splitter.setObjectName(name)
    splitter.addWidget(narrow)
    splitter.addWidget(wide)
    splitter.setStretchFactor(1, 1)
    splitter.setSizes([width, 600])
    if isinstance(state := preferences().value(f"splitters/{name}"), QByteArray):
        splitter.restoreState(state)
    splitter.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return splitter


class Wrapping(QFrame):
    """Two parts at the ends of a row, or one above the other where that is too narrow."""

    def __init__(self, first: QWidget, second: QWidget, name: str = "") -> None:
        super().__init__()
        self.setObjectName(name)
        self._parts, self._layout = (first, second), QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        fill_layout(self._layout, (first, STRETCH, second), (_SIDE, 6), 2)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        for part in self._parts:
            part.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(max(part.sizeHint().width() for part in self._parts) + 2 * _SIDE, self.sizeHint().height())

    def resizeEvent(self, _: QResizeEvent) -> None:
        fits = sum(part.sizeHint().width() for part in self._parts) + 3 * _SIDE <= self.width()
        self._layout.setDirection(QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom)
