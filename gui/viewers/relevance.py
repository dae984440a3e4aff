"""Keypoints over a picture, as circles or a heat map."""

from dataclasses import dataclass
from functools import cached_property, partial

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from inlier.engine.api import Description, Region
from inlier.gui.viewers.bitmap import as_image
from inlier.gui.viewers.canvas import SHADE, Canvas, draw_plate, draw_suggestion
from inlier.gui.viewers.pane import Pane, as_array
from inlier.gui.widgets import theme
from inlier.gui.work.lanes import Lane

# Viridis rises evenly in lightness, so it reads without colour vision. Its darkest part is lost on photos.
RAMP = cv2.applyColorMap(np.linspace(50, 255, 256).astype(np.uint8)[None], cv2.COLORMAP_VIRIDIS)[0, :, ::-1]
FACTORS = {  # name, and what it measures
    "scale": ("Size", "The scale at which the detail stands out."),
    "orientation": ("Direction", "The main direction of its gradients, in degrees."),
    "peak": ("Contrast", "The peak of the Laplacian of Gaussian."),
    "edge": ("Edge likeness", "The Hessian’s squared trace over its determinant: low for a spot, high for an edge."),
    "curvature": ("Sharpness in scale", "The second derivative of the response with respect to scale."),
    "centre": ("Distance from centre", "0 in the middle of the picture, 1 in its corners."),
}
_HEAT_SIZE = 320


@dataclass(frozen=True, eq=False)
class Marks:
    """The keypoints to show, and by which measure."""

    description: Description
    factor: str | None  # None for all together
    count: int
    heat: bool

    @cached_property
    def measure(self) -> np.ndarray:
        return self.description.factors[self.factor].probabilities if self.factor else self.description.chances

    @cached_property
    def kept(self) -> np.ndarray:
        return np.argsort(-self.measure, kind="stable")[: self.count]

    @cached_property
    def span(self) -> tuple[float, float]:
        """What the ends of the colour ramp stand for."""
        values = self.description.factors[self.factor].curve[:, 1] if self.factor else self.measure
        return (float(values.min()), float(values.max())) if len(values) else (0, 1)

    @cached_property
    def strengths(self) -> np.ndarray:
        """0 to 1."""
        low, high = self.span
        return np.clip((self.measure[self.kept] - low) / max(high - low, 1e-9), 0, 1)

    @property
    def radii(self) -> np.ndarray:
        return 2.5 + 10 * self.strengths**4


def colour_of(strength: float) -> QColor:
    return QColor(*RAMP[round(255 * strength)].tolist())


class RelevanceCanvas(Canvas):
    """Thousands of circles take too long to paint in an event, so they are painted on the drawing thread."""

    def __init__(self, lane: Lane) -> None:
        super().__init__("The picture with its keypoints", lane)
        self.marks: Marks | None = None
        self.suggestion: Region | None = None
        self._overlay: tuple[QImage, QTransform] | None = None  # and from it to the picture

    def show_marks(self, marks: Marks | None) -> None:
        self.marks = marks
        if marks and self.panes:
            self.follow(self.panes[0])
        else:
            self._lane.drop(self)
            self._overlay = None
        self.update()

    def follow(self, leader: Pane) -> None:
        if marks := self.marks:
            circles = partial(_circles, marks, leader.transform, self.size(), self.devicePixelRatioF())
            self._lane.submit(partial(_heat, marks) if marks.heat else circles, self._painted, key=self)

    def _painted(self, overlay: tuple[QImage, QTransform]) -> None:
        self._overlay = overlay
        self.update()

    def hovered(self) -> int | None:
        """A place among the kept keypoints."""
        if not (self.marks and self.pointer and len(self.marks.kept)):
            return None
        centres = self.panes[0].to_screen(self.marks.description.positions[self.marks.kept])
        distances = np.hypot(*(centres - as_array(self.pointer)).T)
        return int(distances.argmin()) if distances.min() < 12 else None

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        pane = self.panes[0]
        if self._overlay:
            image, to_picture = self._overlay
            painter.fillRect(pane.shown, QColor(0, 0, 0, 80))
            painter.save()
            painter.setClipRect(pane.shown)
            painter.setTransform(to_picture * pane.transform, combine=True)
            painter.drawImage(0, 0, image)
            painter.restore()
        if self.suggestion:
            draw_suggestion(painter, pane.transform.mapRect(QRectF(*self.suggestion)))
        if self.marks and (rank := self.hovered()) is not None:
            self._draw_numbers(painter, self.marks, rank)

    def _draw_numbers(self, painter: QPainter, marks: Marks, rank: int) -> None:
        description, point = marks.description, marks.kept[rank]
        painter.setPen(QPen(QColor("white"), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        radius = marks.radii[rank] + 3
        painter.drawEllipse(QPointF(*self.panes[0].to_screen(description.positions[point])), radius, radius)
        x, y = description.positions[point]
        rows = [(f"No. {rank + 1:,} at {x:.0f}, {y:.0f}", "value", "chance")]
        for key, factor in description.factors.items():
            rows.append((FACTORS[key][0], f"{factor.values[point]:.3g}", f"{factor.probabilities[point]:.0%}"))
        rows.append(("Relevance, their mean", "", f"{description.chances[point]:.0%}"))
        painter.setFont(theme.font(0.92))
        step = painter.fontMetrics().height() + 3
        plate = self.beside_pointer(16 * step, step * len(rows) + 16)
        draw_plate(painter, plate)
        for at, (name, value, chance) in enumerate(rows):
            painter.setFont(theme.font(0.92, bold=at in (0, len(rows) - 1)))
            line = QRectF(plate.left() + 12, plate.top() + 9 + at * step, plate.width() - 24, step)
            painter.drawText(line, Qt.AlignmentFlag.AlignLeft, name)
            painter.drawText(line.adjusted(0, 0, -3.4 * step, 0), Qt.AlignmentFlag.AlignRight, value)
            painter.drawText(line, Qt.AlignmentFlag.AlignRight, chance)


def _circles(marks: Marks, to_screen: QTransform, size: QSize, ratio: float) -> tuple[QImage, QTransform]:
    image = QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    circles = np.column_stack([marks.description.positions[marks.kept], marks.radii, marks.strengths])
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for x, y, radius, strength in circles[::-1].tolist():
            for pen in (QPen(SHADE, 3.2), QPen(colour_of(strength), 1.7)):
                painter.setPen(pen)
                painter.drawEllipse(to_screen.map(QPointF(x, y)), radius, radius)
    return image, to_screen.inverted()[0]


def _heat(marks: Marks) -> tuple[QImage, QTransform]:
    description = marks.description
    size = np.array([description.width, description.height])
    cells = np.maximum(size * _HEAT_SIZE // size.max(), 1)
    x, y = np.clip((description.positions[marks.kept] + 0.5) * cells / size, 0, cells - 1).astype(int).T
    total = np.zeros(cells[::-1], np.float32)
    np.add.at(total, (y, x), (marks.measure if marks.factor else description.relevance)[marks.kept])
    blurred = cv2.GaussianBlur(total, (0, 0), _HEAT_SIZE / 45)
    heat = np.sqrt(blurred / max(blurred.max(), 1e-30))
    pixels = np.dstack([RAMP[(255 * heat).astype(int)], 205 * np.minimum(2.5 * heat, 1)]).astype(np.uint8)
    across, down = size / cells
    return as_image(pixels), QTransform(across, 0, 0, down, -0.5, -0.5)
