"""A virtualised list of topics, each a strip of photos."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle

from inlier.engine.api import Photo, Topic
from inlier.gui import phrases
from inlier.gui.widgets.controls import draw_line
from inlier.gui.widgets.lists import Card, PictureList
from inlier.gui.widgets.theme import COLOURS
from inlier.gui.work.thumbnails import Thumbnails

_SIDE, _HEADING, _MARGIN = 96, 30, 8
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Strips(PictureList):
    """The current photo is at one place along the current row."""

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__("Topics", thumbnails, self._card_of)
        self._along = 0
        self.setSelectionMode(PictureList.SelectionMode.SingleSelection)
        self.setUniformItemSizes(True)

    def photo(self) -> Photo | None:
        return self._photo_of(topic) if (topic := self.current()) else None

    def _photo_of(self, topic: Topic) -> Photo:
        return topic.photos[min(self._along, len(topic.photos) - 1)]

    def _card_of(self, topic: Topic) -> Card:
        heading = f"{phrases.topic(topic.number)} · {phrases.count(topic.size, 'photo')}"
        return Card(self._photo_of(topic), (), heading=heading, strip=topic.photos)

    def _cells(self) -> tuple[int, int]:
        """Return how many photos fit in a row, and how wide each is."""
        room = self.viewport().width() - 2 * _MARGIN
        count = max(room // _SIDE, 1)
        return count, max(room // count, 1)

    def _move_to(self, along: int) -> None:
        if topic := self.current():
            self._along = max(min(along, self._cells()[0] - 1, len(topic.photos) - 1), 0)
            self.viewport().update()
            self.moved.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._move_to(int(event.position().x() - _MARGIN) // self._cells()[1])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self._move_to(self._along + step)
        else:
            super().keyPressEvent(event)

    def size_of(self, _: int) -> QSize:
        return QSize(0, _HEADING + _SIDE)

    def draw(self, painter: QPainter, rect: QRect, card: Card, state: QStyle.StateFlag) -> None:
        painter.setFont(self._fonts[0])
        painter.setPen(COLOURS["muted"])
        draw_line(painter, QRect(14, rect.top() + 8, rect.width() - 28, _HEADING - 8), card.heading)
        count, width = self._cells()
        for at, photo in enumerate(card.strip[:count]):
            cell = QRect(_MARGIN + at * width, rect.top() + _HEADING, width, _SIDE)
            if photo is card.subject:
                self._draw_selection(painter, cell, state)
            self._draw_thumbnail(painter, cell.adjusted(5, 5, -5, -5), Card(photo, ()))
