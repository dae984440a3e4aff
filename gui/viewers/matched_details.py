"""A picture's most relevant details, and which of them became inliers of a match."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from inlier.engine.api import Description
from inlier.gui.viewers.canvas import SHADE
from inlier.gui.viewers.pane import Pane
from inlier.gui.viewers.relevance import Marks, colour_of

_SHOWN = 120  # more would hide a picture that has half the view
_ROOMY = 900  # points; on a smaller picture the circles shrink
_SAME_SPOT = 1 / 400  # of the picture's longer side; stored positions are rounded


@dataclass(frozen=True, eq=False)
class MatchedDetails:
    marks: Marks
    is_inlier: np.ndarray  # for each of those kept

    @classmethod
    def of(cls, description: Description, inliers: np.ndarray) -> MatchedDetails:
        """`inliers` has a position for each of the match's."""
        marks = Marks(description, None, _SHOWN, heat=False)
        distances = np.linalg.norm(description.positions[marks.kept, None] - inliers[None], axis=2)
        return cls(marks, (distances < _SAME_SPOT * max(description.width, description.height)).any(axis=1))

    @property
    def caption(self) -> str:
        return f"{self.is_inlier.sum()} of its best {len(self.is_inlier)} match"

    def draw(self, painter: QPainter, pane: Pane) -> None:
        """Inliers are filled, and lie on top."""
        marks = self.marks
        centres = pane.to_screen(marks.description.positions[marks.kept])
        radii = 1.5 + marks.radii * min(max(pane.shown.width(), pane.shown.height()) / _ROOMY, 1)
        circles = np.column_stack([self.is_inlier, marks.strengths, centres, radii])
        for is_inlier, strength, x, y, radius in sorted(circles[pane.holds(centres)].tolist()):
            colour = colour_of(strength)
            painter.setBrush(colour if is_inlier else Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(SHADE, 0) if is_inlier else QPen(colour, 1.2))
            painter.drawEllipse(QPointF(x, y), radius, radius)
