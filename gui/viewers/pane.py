"""Where a picture lies in a part of the screen."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF, QTransform

from inlier.gui.viewers.bitmap import Bitmap

_CLOSEST = 16  # screen pixels for one of the picture's


def as_array(point: QPointF) -> np.ndarray:
    return np.array([point.x(), point.y()])


def as_polygon(points: np.ndarray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def as_transform(homography: np.ndarray, inside: np.ndarray) -> QTransform:
    """Qt draws only where the third coordinate is positive, so it is made 1 at a point `inside` the picture."""
    return QTransform(*(homography / (homography[2] @ [*inside, 1])).T.ravel().tolist())


def magnification(transform: QTransform, at: QPointF) -> float:
    origin = transform.map(at)
    across, down = transform.map(at + QPointF(1, 0)) - origin, transform.map(at + QPointF(0, 1)) - origin
    return max(abs(across.x() * down.y() - across.y() * down.x()) ** 0.5, 1e-6)


class Pane:
    def __init__(self, bitmap: Bitmap) -> None:
        self.bitmap = bitmap
        self.rect = QRectF(0, 0, 1, 1)
        self.zoom = 1.0  # 1 fits the whole picture
        self.largest_fit = math.inf  # the scale beyond which a small picture is not enlarged to fit
        self.centre = bitmap.rect.center()

    @property
    def fitting_scale(self) -> float:
        across, down = self.rect.width() / self.bitmap.width, self.rect.height() / self.bitmap.height
        return max(min(across, down, self.largest_fit), 1e-6)

    @property
    def scale(self) -> float:
        return self.fitting_scale * self.zoom

    @property
    def transform(self) -> QTransform:
        shift = self.rect.center() - self.centre * self.scale
        return QTransform(self.scale, 0, 0, self.scale, shift.x(), shift.y())

    @property
    def shown(self) -> QRectF:
        """The part of the screen that the picture covers."""
        return self.transform.mapRect(self.bitmap.rect) & self.rect

    def to_screen(self, points: np.ndarray) -> np.ndarray:
        return (points - as_array(self.centre)) * self.scale + as_array(self.rect.center())

    def to_picture(self, point: QPointF) -> QPointF:
        return (point - self.rect.center()) / self.scale + self.centre

    def holds(self, screen_points: np.ndarray) -> np.ndarray:
        low, high = as_array(self.rect.topLeft()), as_array(self.rect.bottomRight())
        return np.all((screen_points >= low) & (screen_points <= high), axis=1)

    def look_at(self, centre: QPointF, zoom: float) -> None:
        """Centre the view on a point, as nearly as the picture's edges allow."""
        self.zoom = min(max(zoom, 1), max(_CLOSEST / self.fitting_scale, 4))
        middle = as_array(self.bitmap.rect.center())
        seen = np.array([self.rect.width(), self.rect.height()]) / self.scale
        slack = np.maximum((self.bitmap.width, self.bitmap.height) - seen, 0) / 2
        self.centre = QPointF(*np.clip(as_array(centre), middle - slack, middle + slack))

    def zoom_about(self, point: QPointF, factor: float) -> None:
        fixed = self.to_picture(point)
        self.look_at(self.centre, self.zoom * factor)
        self.look_at(self.centre + fixed - self.to_picture(point), self.zoom)

    def draw(self, painter: QPainter) -> None:
        painter.save()
        painter.setClipRect(self.rect)
        painter.setTransform(self.transform, combine=True)
        self.bitmap.draw(painter, self.scale)
        painter.restore()
