"""Rows, columns and splitters."""

from collections.abc import Iterable

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from inlier.gui.system.preferences import preferences

STRETCH = None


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
