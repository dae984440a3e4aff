"""The legend of the relevance colours, and a factor's trained curve."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QLinearGradient, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from inlier.gui.viewers.pane import as_polygon
from inlier.gui.viewers.relevance import Marks, colour_of
from inlier.gui.widgets import theme
from inlier.gui.widgets.theme import COLOURS

_Align = Qt.AlignmentFlag


class _Chart(QWidget):
    def __init__(self, name: str, height: int) -> None:
        super().__init__()
        self.marks: Marks | None = None
        self.setAccessibleName(name)
        self.setFixedHeight(height)

    def show_marks(self, marks: Marks | None) -> None:
        self.marks = marks
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        if self.marks:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(theme.font(0.88))
                painter.setPen(COLOURS["muted"])
                self.draw(painter, self.marks)

    def draw(self, painter: QPainter, marks: Marks) -> None:
        raise NotImplementedError


class Legend(_Chart):
    def __init__(self) -> None:
        super().__init__("Legend: blue is least relevant, yellow most", 32)

    def draw(self, painter: QPainter, marks: Marks) -> None:
        low, high = (f"{value:.0%}" for value in marks.span)
        ends = ("Little", "Much") if marks.heat else (f"Least ({low})", f"Most ({high})")
        for text, side in zip(ends, (_Align.AlignLeft, _Align.AlignRight), strict=True):
            painter.drawText(self.rect(), side | _Align.AlignBottom, text)
        ramp = QLinearGradient(0, 0, self.width(), 0)
        for stop in np.linspace(0, 1, 9).tolist():
            ramp.setColorAt(stop, colour_of(stop))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ramp)
        painter.drawRoundedRect(QRectF(0, 0, self.width(), 10), 5, 5)


class Curve(_Chart):
    def __init__(self) -> None:
        super().__init__("The trained chance of a right match, by this factor", 150)

    def draw(self, painter: QPainter, marks: Marks) -> None:
        if not marks.factor:
            return
        values, chances = marks.description.factors[marks.factor].curve.T
        plot, top = QRectF(36, 10, self.width() - 44, self.height() - 32), np.ceil(chances.max() * 10 + 1e-6) / 10
        for share, side in ((0, _Align.AlignLeft), (0.5, _Align.AlignHCenter), (1, _Align.AlignRight)):
            y = plot.bottom() - share * plot.height()
            painter.setPen(COLOURS["line"])
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            painter.setPen(COLOURS["muted"])
            painter.drawText(QRectF(0, y - 9, 30, 18), _Align.AlignRight | _Align.AlignVCenter, f"{share * top:.0%}")
            value = values.min() + share * np.ptp(values)
            painter.drawText(plot.adjusted(0, 0, 0, 21), side | _Align.AlignBottom, f"{value:.3g}")
        across = np.interp(values, (values.min(), values.max()), (plot.left(), plot.right()))
        points = np.column_stack([across, plot.bottom() - chances / top * plot.height()])
        painter.setPen(QPen(COLOURS["text"], 1.2))
        painter.drawPolyline(as_polygon(points))
        for x, y, strength in np.column_stack([points, np.interp(chances, marks.span, (0, 1))]).tolist():
            painter.setBrush(colour_of(strength))
            painter.drawEllipse(QPointF(x, y), 4, 4)
