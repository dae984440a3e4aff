"""The query beside a photo, with the lines between their matching details."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from inlier.engine.api import Comparison, Region
from inlier.gui.viewers.canvas import MARGIN, NAMES, SHADE, Canvas, draw_outline, draw_plate, draw_suggestion, draw_tag
from inlier.gui.viewers.matched_details import MatchedDetails
from inlier.gui.viewers.pane import Pane, as_array, as_polygon, as_transform, magnification
from inlier.gui.work.lanes import Lane

# Sky blue, vermilion and yellow stay apart for every kind of colour blindness.
_INLIER, _REJECTED, _OUTLINE = QColor("#5fd0ff"), QColor("#ff6a2b"), QColor("#ffe14d")
_MOST_LINES = 48  # more would hide the pictures; zooming in brings out the rest
_REACH = 7
_PATCH = 132
_PATCH_SCALES = 24  # keypoint scales across a patch
_CAPTION = 14


class PairCanvas(Canvas):
    boxed = Signal(object)  # a Region of the query

    def __init__(self, lane: Lane) -> None:
        super().__init__("Your picture beside the selected photo", lane)
        self.region: Region | None = None
        self.details: list[MatchedDetails | None] = [None, None]  # of each picture, while relevance shows
        self._suggestion: Region | None = None
        self.names, self.searchable = NAMES, True
        self.show_lines, self.show_rejected = True, False
        self._comparison: Comparison | None = None
        self._link: QTransform | None = None
        self._box: tuple[QPointF, QPointF] | None = None

    def compare(self, comparison: Comparison | None) -> None:
        self._comparison, self._link = comparison, link_of(comparison)

    def suggest(self, box: Region | None) -> None:
        self._suggestion = box
        self.update()

    def arrange(self, room: QRectF) -> None:
        room = room.adjusted(0, _CAPTION, 0, 0)
        if len(self.panes) == 1:
            return super().arrange(room)
        first, second = self.panes
        shapes = np.clip([pane.bitmap.width / pane.bitmap.height for pane in self.panes], 0.6, 1.8)
        gap = 2 * MARGIN
        height_beside = min((room.width() - gap) / shapes.sum(), room.height())
        height_stacked = min((room.height() - gap) / 2, room.width() / shapes.max())
        if height_stacked > 1.25 * height_beside:
            half = (room.height() - gap) / 2
            first.rect, second.rect = room.adjusted(0, 0, 0, -half - gap), room.adjusted(0, half + gap, 0, 0)
        else:
            left, right = (room.width() - gap) * shapes / shapes.sum()
            first.rect, second.rect = room.adjusted(0, 0, -right - gap, 0), room.adjusted(left + gap, 0, 0, 0)
        return None

    def follow(self, leader: Pane) -> None:
        for other in self.panes:
            if other is leader:
                continue
            if leader.zoom == 1:
                other.look_at(other.centre, 1)
            elif self._link:
                link = self._link if leader is self.panes[0] else self._link.inverted()[0]
                scale = leader.scale / magnification(link, leader.centre)
                other.look_at(link.map(leader.centre), scale / other.fitting_scale)

    @property
    def takes_box(self) -> bool:
        return self.searchable and not any(pane.bitmap.sketch for pane in self.panes)

    def search_visible_part(self) -> None:
        if self.panes:
            self._search(self.panes[0].shown)

    def _search(self, box: QRectF) -> None:
        query = self.panes[0]
        part = query.transform.inverted()[0].mapRect(box & query.shown).translated(0.5, 0.5).toRect()
        self.boxed.emit(Region(part.x(), part.y(), part.width(), part.height()))

    def _starts_box(self, event: QMouseEvent) -> bool:
        """Once the query is zoomed, a plain drag pans it."""
        if not (self.panes and self.takes_box and self.panes[0].shown.contains(event.position())):
            return False
        return self.panes[0].zoom == 1 or bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._starts_box(event):
            self._box, self.pointer = (event.position(), event.position()), None
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._box:
            self._box = self._box[0], event.position()
            self.update()
        else:
            self.setCursor(Qt.CursorShape.CrossCursor if self._starts_box(event) else Qt.CursorShape.ArrowCursor)
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._box:
            box, self._box = QRectF(*self._box).normalized(), None
            self.update()
            if self.panes and min(box.width(), box.height()) > _REACH:
                self._search(box)
        super().mouseReleaseEvent(event)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        self._draw_box(painter)
        if self._suggestion:
            draw_suggestion(painter, self.panes[0].transform.mapRect(QRectF(*self._suggestion)) & self.panes[0].shown)
        if self._link and self._comparison and len(self.panes) > 1:
            for pane, corners in zip(self.panes, self._comparison.outline, strict=False):
                _spotlight(painter, pane, as_polygon(pane.to_screen(corners)), _OUTLINE, 70)
        for pane, name, details in zip(self.panes, self.names, self.details, strict=False):
            if details:
                painter.fillRect(pane.shown, QColor(0, 0, 0, 70))
                details.draw(painter, pane)
            draw_tag(painter, pane.shown, details.caption if details and len(self.panes) > 1 else _caption(pane, name))
        for lines, colour in self.visible_lines():
            self._draw_lines(painter, self.on_screen(lines), colour)
        if hovered := self.hovered():
            self._draw_patches(painter, *hovered)

    def on_screen(self, lines: np.ndarray) -> np.ndarray:
        return np.stack([pane.to_screen(lines[:, side, :2]) for side, pane in enumerate(self.panes)], axis=1)

    def visible_lines(self) -> list[tuple[np.ndarray, QColor]]:
        if len(self.panes) < 2 or not self._comparison:
            return []
        visible = []
        for lines, colour, wanted in (
            (self._comparison.rejected_lines, _REJECTED, self.show_rejected),
            (self._comparison.inlier_lines, _INLIER, self.show_lines),
        ):
            if wanted and len(lines):
                ends = self.on_screen(lines)
                inside = lines[self.panes[0].holds(ends[:, 0]) & self.panes[1].holds(ends[:, 1])]
                if len(inside):
                    visible.append((inside[:_MOST_LINES], colour))
        return visible

    def hovered(self) -> tuple[np.ndarray, QColor] | None:
        nearest, found = float(_REACH), None
        for lines, colour in self.visible_lines() if self.pointer else []:
            assert self.pointer is not None
            ends = self.on_screen(lines)
            along, offset = ends[:, 1] - ends[:, 0], as_array(self.pointer) - ends[:, 0]
            share = np.clip((offset * along).sum(axis=1) / (along**2).sum(axis=1), 0, 1)
            distances = np.hypot(*(offset - share[:, None] * along).T)
            if distances.min() < nearest:
                nearest, found = distances.min(), (lines[distances.argmin()], colour)
        return found

    def _draw_box(self, painter: QPainter) -> None:
        query = self.panes[0]
        if self._box:
            box = QRectF(*self._box).normalized()
        elif self.region:
            box = query.transform.mapRect(QRectF(*self.region).translated(-0.5, -0.5))
        else:
            return
        _spotlight(painter, query, QPolygonF(box & query.shown), QColor("white"), 110)

    def _draw_lines(self, painter: QPainter, ends: np.ndarray, colour: QColor) -> None:
        # Only hairlines take Qt's fast path, so a stroke is a few of them side by side.
        segments = [QLineF(*line) for line in ends.reshape(-1, 4).tolist()]
        ratio = self.devicePixelRatioF()
        across = QPointF(0, 1) if self.panes[0].rect.top() == self.panes[1].rect.top() else QPointF(1, 0)
        for step, shade in [(round(ratio), QColor(0, 0, 0, 70)), *((step, colour) for step in range(round(ratio)))]:
            painter.save()
            painter.translate(across * (step / ratio))
            painter.setPen(QPen(shade, 0))
            painter.drawLines(segments)
            painter.restore()
        for shade, width in ((SHADE, 6.2), (colour, 4.6)):
            painter.setPen(QPen(shade, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawPoints(as_polygon(ends.reshape(-1, 2)))

    def _draw_patches(self, painter: QPainter, line: np.ndarray, colour: QColor) -> None:
        ends = as_polygon(self.on_screen(line[None])[0])
        draw_outline(painter, ends, QColor("white"))
        plate = self.beside_pointer(2 * _PATCH + 18, _PATCH + 12)
        draw_plate(painter, plate)
        for side, (pane, (x, y, size)) in enumerate(zip(self.panes, line.tolist(), strict=True)):
            frame = QRectF(plate.left() + 6 + side * (_PATCH + 6), plate.top() + 6, _PATCH, _PATCH)
            point, turn = QPointF(x, y), QTransform()
            if side and self._link and colour is _INLIER:  # turned and mirrored as in the query
                turn, size = self._link.inverted()[0], line[0, 2]
            scale = _PATCH / (_PATCH_SCALES * size)
            detail = scale * magnification(turn, point)
            self.sharpen(pane.bitmap, detail)
            painter.save()
            painter.setClipRect(frame)
            painter.translate(frame.center())
            painter.scale(scale, scale)
            painter.translate(-turn.map(point))
            painter.setTransform(turn, combine=True)
            pane.bitmap.draw(painter, detail)
            painter.restore()
            painter.setPen(QPen(colour, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for centre in (frame.center(), ends.at(side)):
                painter.drawEllipse(centre, 7, 7)


def _caption(pane: Pane, name: str) -> str:
    if pane.bitmap.sketch:
        return "The descriptor’s keypoints"
    return "Preview of the offline photo" if pane.bitmap.preview else name


def _spotlight(painter: QPainter, pane: Pane, area: QPolygonF, colour: QColor, dimming: int) -> None:
    around = QPainterPath()
    around.addRect(pane.shown)
    around.addPolygon(area)
    painter.save()
    painter.setClipRect(pane.shown.adjusted(-2, -2, 2, 2))
    painter.fillPath(around, QColor(0, 0, 0, dimming))
    draw_outline(painter, area, colour)
    painter.restore()


def link_of(comparison: Comparison | None) -> QTransform | None:
    """Give the transform from the query's pixels to the photo's, if there is one."""
    if comparison is None or comparison.homography is None or not comparison.outline.size:
        return None
    return as_transform(comparison.homography, comparison.outline[0].mean(axis=0))
