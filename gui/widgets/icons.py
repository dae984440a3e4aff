"""Icons that follow the theme. Their outlines are from Material Design Icons, on a grid of 24."""

import json
from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from inlier import resources
from inlier.gui.widgets.theme import COLOURS

_OUTLINES = json.loads((resources.FOLDER / "icons.json").read_bytes())


@cache
def _drawing(outline: str, colour: str) -> QSvgRenderer:
    drawing = QSvgRenderer(f'<svg viewBox="-1.5 -1.5 27 27"><path d="{outline}" fill="{colour}"/></svg>'.encode())
    drawing.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
    return drawing


class _Engine(QIconEngine):
    def __init__(self, outline: str, colour: str) -> None:
        super().__init__()
        self._outline, self._colour = outline, colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, _: QIcon.State) -> None:
        colour = COLOURS["faint" if mode == QIcon.Mode.Disabled else self._colour]
        _drawing(self._outline, colour.name()).render(painter, QRectF(rect))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap


@cache
def icon(name: str, colour: str = "text") -> QIcon:
    return QIcon(_Engine(_OUTLINES[name], colour))
