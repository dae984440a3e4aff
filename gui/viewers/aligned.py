"""A photo laid over the query through their transform: wiped, flickered or subtracted."""

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPolygonF, QShowEvent, QTransform

from inlier.gui.phrases import Mode
from inlier.gui.viewers.bitmap import Bitmap
from inlier.gui.viewers.canvas import NAMES, Canvas, draw_outline, draw_plate, draw_tag
from inlier.gui.viewers.pane import Pane, magnification
from inlier.gui.work.lanes import Lane

_FLICKER_MS = 450  # slower than the three flashes a second that can bring on a seizure
_GRIP = 16


class AlignedCanvas(Canvas):
    def __init__(self, lane: Lane) -> None:
        super().__init__("The two pictures, aligned", lane)
        self.blend = Mode.WIPE
        self.wipe = 0.5  # of the width
        self.names = NAMES
        self._over: tuple[Bitmap, QTransform] | None = None
        self._wiping = self._flipped = False
        self._timer = QTimer(self, interval=_FLICKER_MS)
        self._timer.timeout.connect(self._flip)

    def align(self, under: Bitmap, over: Bitmap, under_to_over: QTransform) -> None:
        self._over = over, under_to_over.inverted()[0]
        self.set_bitmaps(under)

    def arrange(self, room: QRectF) -> None:
        super().arrange(room.adjusted(0, 14, 0, 0))

    def follow(self, leader: Pane) -> None:
        if self._over:
            self.sharpen(self._over[0], self._scale_of_over())

    def _scale_of_over(self) -> float:
        assert self._over
        pane = self.panes[0]
        return pane.scale / magnification(self._over[1].inverted()[0], pane.centre)

    def _divider(self) -> float:
        shown = self.panes[0].shown
        return shown.left() + self.wipe * shown.width()

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        shown = self.panes[0].shown
        match self.blend:
            case Mode.WIPE:
                x = self._divider()
                self._draw_over(painter, QRectF(QPointF(x, shown.top()), shown.bottomRight()))
                draw_outline(painter, QPolygonF([QPointF(x, shown.top()), QPointF(x, shown.bottom())]), QColor("white"))
                grip = QRectF(x - _GRIP, shown.center().y() - _GRIP, 2 * _GRIP, 2 * _GRIP)
                draw_plate(painter, grip, _GRIP)
                painter.drawText(grip, Qt.AlignmentFlag.AlignCenter, "↔")
                draw_tag(painter, shown, self.names[0])
                draw_tag(painter, shown, self.names[1], right=True)
            case Mode.FLICKER:
                if self._flipped:
                    self._draw_over(painter, shown)
                draw_tag(painter, shown, self.names[self._flipped])
            case Mode.DIFFERENCE:
                draw_tag(painter, shown, "Black where the two agree")
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Difference)
                self._draw_over(painter, shown)

    def _draw_over(self, painter: QPainter, within: QRectF) -> None:
        if self._over:
            bitmap, to_under = self._over
            painter.save()
            painter.setClipRect(within)
            painter.setTransform(to_under * self.panes[0].transform, combine=True)
            bitmap.draw(painter, self._scale_of_over())
            painter.restore()

    def _flip(self) -> None:
        if self.blend is Mode.FLICKER:
            self._flipped = not self._flipped
            self.update()

    def _grips(self, event: QMouseEvent) -> bool:
        if self.blend is not Mode.WIPE or not self.panes:
            return False
        return self.panes[0].zoom == 1 or abs(event.position().x() - self._divider()) < _GRIP

    def _wipe_to(self, x: float) -> None:
        shown = self.panes[0].shown
        self.wipe = min(max((x - shown.left()) / shown.width(), 0), 1)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._wiping = self._grips(event)
        if self._wiping:
            self._wipe_to(event.position().x())
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wiping and event.buttons():
            self._wipe_to(event.position().x())
        else:
            self.setCursor(Qt.CursorShape.SplitHCursor if self._grips(event) else Qt.CursorShape.ArrowCursor)
            super().mouseMoveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -24, Qt.Key.Key_Right: 24}.get(Qt.Key(event.key()))
        if step and self.blend is Mode.WIPE and self.panes[0].zoom == 1:
            self._wipe_to(self._divider() + step)
        else:
            super().keyPressEvent(event)

    def showEvent(self, _: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, _: QHideEvent) -> None:
        self._timer.stop()
