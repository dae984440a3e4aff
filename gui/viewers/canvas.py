"""A surface for pictures that zoom and pan."""

from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from inlier.engine.api import Source
from inlier.gui.viewers.bitmap import FULL, Bitmap
from inlier.gui.viewers.pane import Pane
from inlier.gui.widgets import theme
from inlier.gui.widgets.theme import COLOURS
from inlier.gui.work.lanes import Lane

MARGIN = 14
NAMES = "Your picture", "In your library"
SHADE = QColor(0, 0, 0, 170)
_ARROWS = {Qt.Key.Key_Left: (1, 0), Qt.Key.Key_Right: (-1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class Canvas(QWidget):
    def __init__(self, name: str, lane: Lane) -> None:
        super().__init__()
        self.panes: list[Pane] = []
        self.pointer: QPointF | None = None  # while it hovers
        self.shows_focus = True
        self._lane = lane
        self._held: tuple[Pane, QPointF] | None = None
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(240, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_bitmaps(self, *bitmaps: Bitmap) -> None:
        """A picture that is already there keeps its zoom."""
        kept = {pane.bitmap: pane for pane in self.panes}
        self.panes = [kept.get(bitmap) or Pane(bitmap) for bitmap in bitmaps]
        self._held = None
        self._rearrange()

    def arrange(self, room: QRectF) -> None:
        self.panes[0].rect = room

    def follow(self, leader: Pane) -> None:
        """Bring any other panes into line with the one that has moved."""

    def draw(self, painter: QPainter) -> None:
        for pane in self.panes:
            pane.draw(painter)

    def zoom(self, factor: float, point: QPointF | None = None) -> None:
        if self.panes:
            pane = self._pane_at(point) if point else self.panes[0]
            pane.zoom_about(point or pane.rect.center(), factor)
            self.moved(pane)

    def fit(self) -> None:
        self.zoom(0)

    def moved(self, leader: Pane) -> None:
        self.follow(leader)
        for pane in self.panes:
            self.sharpen(pane.bitmap, pane.scale)
        self.update()

    def sharpen(self, bitmap: Bitmap, scale: float) -> None:
        """Fetch the full resolution once the screen could show it."""
        if bitmap.sharper and bitmap.width * scale * self.devicePixelRatioF() > bitmap.levels[0].width():
            source, bitmap.sharper = bitmap.sharper, None
            self._lane.submit(partial(self._read_in_full, bitmap, source), partial(self._sharpened, bitmap))

    def _read_in_full(self, bitmap: Bitmap, source: Source) -> Bitmap:
        """The user may have moved on while it waited."""
        if any(pane.bitmap is bitmap for pane in self.panes):
            return Bitmap.read(source, FULL)
        bitmap.sharper = source
        return bitmap

    def _sharpened(self, bitmap: Bitmap, full: Bitmap) -> None:
        bitmap.levels = full.levels
        self.update()

    def _rearrange(self) -> None:
        if self.panes:
            self.arrange(QRectF(self.rect()).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN))
            self._pan(self.panes[0], QPointF())
        self.update()

    def _pane_at(self, point: QPointF) -> Pane:
        return next((pane for pane in self.panes if pane.rect.contains(point)), self.panes[0])

    def _pan(self, pane: Pane, shift: QPointF) -> None:
        pane.look_at(pane.centre - shift / pane.scale, pane.zoom)
        self.moved(pane)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), COLOURS["stage"])
            if self.hasFocus() and self.shows_focus:
                painter.setPen(COLOURS["accent"])
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            if self.panes:
                self.draw(painter)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._rearrange()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.panes:
            pane = self._pane_at(event.position())
            self.zoom(0 if pane.zoom > 1 else max(1 / pane.scale, 2.5), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.panes and event.button() != Qt.MouseButton.RightButton:
            self._held, self.pointer = (self._pane_at(event.position()), event.position()), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            pane, last = self._held
            self._held = pane, event.position()
            self._pan(pane, event.position() - last)
        else:
            self.pointer = event.position()
            self.update()

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        self._held = None

    def leaveEvent(self, _: QEvent) -> None:
        self.pointer = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.panes and (step := _ARROWS.get(Qt.Key(event.key()))):
            self._pan(self.panes[0], QPointF(*step) * 60)
        else:
            super().keyPressEvent(event)

    def beside_pointer(self, width: float, height: float) -> QRectF:
        """A place for a pop-up that keeps it on the canvas and off the pointer."""
        assert self.pointer is not None
        left = min(max(self.pointer.x() - width / 2, 4), self.width() - width - 4)
        above = self.pointer.y() - height - 22
        return QRectF(left, above if above > 4 else self.pointer.y() + 26, width, height)


def draw_outline(painter: QPainter, polygon: QPolygonF, colour: QColor) -> None:
    """Edged in dark, to show on any photo."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(SHADE, 4), QPen(colour, 2)):
        painter.setPen(pen)
        painter.drawPolygon(polygon)


def draw_suggestion(painter: QPainter, box: QRectF) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(SHADE, 4), QPen(QColor("white"), 2, Qt.PenStyle.DashLine)):
        painter.setPen(pen)
        painter.drawRect(box)


def draw_plate(painter: QPainter, rect: QRectF, radius: float = 8) -> None:
    """A dark ground, and the pen to write on it."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(20, 21, 24, 225))
    painter.drawRoundedRect(rect, radius, radius)
    painter.setPen(Qt.GlobalColor.white)


def draw_tag(painter: QPainter, picture: QRectF, text: str, right: bool = False) -> None:
    """A caption just above a picture's corner."""
    painter.setFont(theme.font(0.92))
    painter.setPen(COLOURS["muted"])
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    place = QRectF(picture.left(), picture.top() - 22, picture.width(), 20)
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(place.width()) + 2 * MARGIN)
    painter.drawText(place, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, fitted)
