"""One photo's topics: the keypoints that answer to them, and its signature."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from inlier.engine.api import Photo, PhotoTopics, Topic
from inlier.gui import phrases
from inlier.gui.viewers.bitmap import Bitmap
from inlier.gui.viewers.canvas import SHADE, Canvas
from inlier.gui.widgets.controls import Copyable, Line, Offer, push_button
from inlier.gui.widgets.layout import column, row
from inlier.gui.work.backend import Backend
from inlier.gui.work.lanes import Lane

_MARK = QColor("#ffe14d")


class AnswersCanvas(Canvas):
    def __init__(self, lane: Lane) -> None:
        super().__init__("The photo with the keypoints that answer to its topics", lane)
        self.marks = np.empty((0, 3))  # keypoint x (x, y, scale)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        pane = self.panes[0]
        painter.setClipRect(pane.shown)
        painter.fillRect(pane.shown, QColor(0, 0, 0, 50))
        radii = np.clip(2 * self.marks[:, 2] * pane.scale, 3, 14)
        for x, y, radius in np.column_stack([pane.to_screen(self.marks[:, :2]), radii]).tolist():
            for pen in (QPen(SHADE, 3.2), QPen(_MARK, 1.7)):
                painter.setPen(pen)
                painter.drawEllipse(QPointF(x, y), radius, radius)


class PhotoTopicsView(QWidget):
    def __init__(self, backend: Backend, more: Offer) -> None:
        super().__init__()
        self._backend = backend
        self._wanted: tuple[Photo | None, Topic | None] | None = None
        self.canvas = AnswersCanvas(backend.drawing)
        self.headline, self.detail = Line(scale=1.2, bold=True), Line(muted=True)
        self.signature, self.more = Copyable("Signature", "foot"), push_button(*more)
        self.signature.setToolTip("The photo’s topics as a short text, for “inlier topics search”.")
        head = row(column(self.headline, self.detail, gap=2), self.more, name="bar", margins=(14, 8))
        column(head, self.canvas, self.signature, on=self)
        self.show_photo(None)

    def show_photo(self, photo: Photo | None, topic: Topic | None = None) -> None:
        """Mark the details that a photo shares with a topic, or by default with any of its own."""
        if self._wanted == (photo, topic):
            return
        self._wanted = photo, topic
        self._backend.searching.drop(self)
        if not photo:
            self._clear("Select a photo", "to see the details that answer to its topics.")
            return
        library = self._backend.library
        self._backend.searching.submit(
            lambda: (library.topics.of(photo), Bitmap.of_photo(photo, library)),
            lambda found: self._show(photo, topic, *found),
            partial(self._clear, phrases.name(photo.path)),
            key=self,
        )

    def _clear(self, headline: str, detail: str) -> None:
        self._say(headline, detail)
        self.canvas.set_bitmaps()
        self.signature.offer("")
        self.more.setEnabled(False)

    def _say(self, headline: str, detail: str) -> None:
        self.headline.setText(headline)
        self.detail.setText(detail)
        self.detail.setToolTip(phrases.tooltip(detail))

    def _show(self, photo: Photo, topic: Topic | None, found: PhotoTopics, bitmap: Bitmap) -> None:
        chosen = found.answers == topic.number if topic else found.answers >= 0
        self.canvas.marks = found.keypoints[chosen]
        self.canvas.set_bitmaps(bitmap)
        legend = "It has too little detail for any topic."
        if found.strengths:
            sharers = phrases.topic(topic) if topic else "its topics"
            legend = f"{phrases.count(int(chosen.sum()), 'detail')} in common with {sharers}"
        self._say(phrases.name(photo.path), legend)
        self.signature.title.setText(f"Signature · {phrases.count(found.bits, 'bit')}")
        self.signature.offer(found.signature)
        self.more.setEnabled(bool(found.strengths))
