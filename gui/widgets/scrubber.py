"""A grid's years, down its side. Dragging along them scrolls, and names the month."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from inlier.gui.widgets import theme
from inlier.gui.widgets.sectioned import SectionedView
from inlier.gui.widgets.theme import COLOURS

_MARGIN, _LABEL_HEIGHT = 10, 20


class Scrubber(QWidget):
    """The view's headings must end in their year."""

    def __init__(self, view: SectionedView) -> None:
        super().__init__()
        self._view, self._bar = view, view.verticalScrollBar()
        self.setAccessibleName("Go to a date")
        self.setFixedWidth(44)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._bar.valueChanged.connect(self._repaint)
        view.arranged.connect(self._repaint)

    def _repaint(self) -> None:
        self.update()

    def _y_of(self, offset: int) -> int:
        return _MARGIN + (self.height() - 2 * _MARGIN) * offset // max(self._view.sections.height, 1)

    def _offset_at(self, y: float) -> int:
        return int((y - _MARGIN) / max(self.height() - 2 * _MARGIN, 1) * self._view.sections.height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        sections, offset = self._view.sections, self._offset_at(event.position().y())
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._bar.setValue(offset)
        if sections.headings:
            month = sections.headings[sections.section_at(offset)].text
            left = -self.fontMetrics().horizontalAdvance(month) - 24
            QToolTip.showText(self.mapToGlobal(QPoint(left, int(event.position().y()) - 28)), month, self)

    def leaveEvent(self, _: QEvent) -> None:
        QToolTip.hideText()

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self._bar, event)

    def paintEvent(self, _: QPaintEvent) -> None:
        if not self._bar.maximum():
            return
        sections, year_before, free_from = self._view.sections, "", 0
        with QPainter(self) as painter:
            top, bottom = self._y_of(self._bar.value()), self._y_of(self._bar.value() + self._bar.pageStep())
            painter.fillRect(QRect(self.width() - 5, top, 3, max(bottom - top, 6)), COLOURS["accent"])
            painter.setFont(theme.font(0.85))
            painter.setPen(COLOURS["muted"])
            for offset, heading in zip(sections.tops, sections.headings, strict=False):
                year, y = heading.text.rpartition(" ")[2], self._y_of(offset)
                if year != year_before and y >= free_from:
                    painter.drawText(QRect(0, y - 6, self.width() - 9, 16), Qt.AlignmentFlag.AlignRight, year)
                    free_from = y + _LABEL_HEIGHT
                year_before = year
