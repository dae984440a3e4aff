"""A virtualised list of topics, each a strip of photos."""

from itertools import starmap

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from inlier.engine.api import Photo, Topic
from inlier.gui import phrases
from inlier.gui.phrases import Heading
from inlier.gui.widgets.cards import Card, Look
from inlier.gui.widgets.lists import PictureList
from inlier.gui.work.thumbnails import Thumbnails

_SIDE, _MARGIN = 96, 8
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Strips(PictureList):
    """The current photo is at one place along the current row. Return, or a click on a heading, opens a topic."""

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__("Topics", thumbnails, self._card_of)
        self._along = 0
        self.setMouseTracking(True)
        self.setSelectionMode(PictureList.SelectionMode.SingleSelection)

    def show_topics(self, topics: list[Topic]) -> None:
        titles = (f"{phrases.topic(topic)} · {phrases.count(topic.size, 'photo')}  ›" for topic in topics)
        self.refill(topics, max(self.currentIndex().row(), 0), [*starmap(Heading, enumerate(titles))])

    def photo(self) -> Photo | None:
        return self._photo_of(topic) if (topic := self.current()) else None

    def _photo_of(self, topic: Topic) -> Photo:
        return topic.photos[min(self._along, len(topic.photos) - 1)]

    def _card_of(self, topic: Topic) -> Card:
        return Card(self._photo_of(topic), (), strip=topic.photos)

    def _places(self) -> tuple[int, int]:
        """Return how many photos fit in a row, and how wide each is."""
        room = self.viewport().width() - 2 * _MARGIN
        count = max(room // _SIDE, 1)
        return count, max(room // count, 1)

    def _move_to(self, along: int) -> None:
        if topic := self.current():
            self._along = max(min(along, self._places()[0] - 1, len(topic.photos) - 1), 0)
            self.viewport().update()
            self.moved.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self._heading_at(event)) is not None and event.button() is Qt.MouseButton.LeftButton:
            self.go_to(row)
            self.opened.emit()
        else:
            super().mousePressEvent(event)
            self._move_to(int(event.position().x() - _MARGIN) // self._places()[1])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shapes = Qt.CursorShape
        self.viewport().setCursor(shapes.ArrowCursor if self._heading_at(event) is None else shapes.PointingHandCursor)
        super().mouseMoveEvent(event)

    def _heading_at(self, event: QMouseEvent) -> int | None:
        y = int(event.position().y()) + self.verticalOffset()
        row = self.sections.section_at(y)
        return row if self.items and y < self.sections.rect(row).top() else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self._move_to(self._along + step)
        else:
            super().keyPressEvent(event)

    def cells(self) -> tuple[int, QSize]:
        return 1, QSize(max(self.viewport().width(), 1), _SIDE)

    def draw(self, painter: QPainter, rect: QRect, card: Card, look: Look) -> None:
        count, width = self._places()
        for at, photo in enumerate(card.strip[:count]):
            cell = QRect(_MARGIN + at * width, rect.top(), width, _SIDE)
            if photo is card.subject:
                self._painter.selection(painter, cell, look)
            self._painter.thumbnail(painter, cell.adjusted(5, 5, -5, -5), Card(photo, ()))
