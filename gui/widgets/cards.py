"""How the items of a view look: as cards in a column, or as tiles in a grid."""

from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QTransform

from inlier.engine.api import Match, Photo
from inlier.gui import phrases
from inlier.gui.widgets import icons, theme
from inlier.gui.widgets.controls import draw_line
from inlier.gui.widgets.sections import HEADING_HEIGHT
from inlier.gui.widgets.theme import COLOURS
from inlier.gui.work.thumbnails import Thumbnails

CARD_HEIGHT = 84
_EDGE = QColor(128, 128, 128, 60)  # or white paper would have none
_LONGEST_LINE = 120  # characters of a tooltip


@dataclass(frozen=True)
class Card:
    """How one item looks."""

    subject: Photo | Path
    lines: tuple[str, ...]
    badges: tuple[str, ...] = ()
    strip: tuple[Photo, ...] = ()  # the photos that it is one of, in a view that shows them in a row
    title: str = ""  # if it is not the name of the file

    @property
    def path(self) -> Path:
        return self.subject.path if isinstance(self.subject, Photo) else self.subject

    @property
    def name(self) -> str:
        return self.title or phrases.name(self.path)


class Look(NamedTuple):
    is_selected: bool
    is_focused: bool


def card_of_photo(photo: Photo) -> Card:
    lines = phrases.facts(photo), phrases.place(photo.path.parent), shorten(phrases.said_of(photo), _LONGEST_LINE)
    return Card(photo, lines, phrases.badges(photo))


def card_of_match(match: Match) -> Card:
    photo = match.photo
    lines = f"{photo.width} × {photo.height} · {phrases.day(photo.date)}", phrases.place(photo.path.parent)
    return Card(photo, lines, phrases.badges(photo, match))


class CardPainter:
    def __init__(self, thumbnails: Thumbnails) -> None:
        self._thumbnails = thumbnails
        self._bold, self._small, self._tiny = theme.font(bold=True), theme.font(0.92), theme.font(0.82, bold=True)
        self._missing = icons.icon("image-broken-variant", "faint")

    def heading(self, painter: QPainter, top: int, width: int, text: str) -> None:
        painter.setFont(self._bold)
        painter.setPen(COLOURS["muted"])
        draw_line(painter, QRect(14, top + 8, width - 28, HEADING_HEIGHT - 8), text)

    def card(self, painter: QPainter, rect: QRect, card: Card, look: Look) -> None:
        self.selection(painter, rect.adjusted(6, 1, -6, -1), look)
        self.thumbnail(painter, QRect(13, rect.top() + 7, 84, CARD_HEIGHT - 14), card)
        rows = 1 + len(card.lines) + bool(card.badges)
        line = QRect(107, rect.center().y() - 9 * rows + 1, rect.width() - 120, 18)
        for at, text in enumerate((card.name, *card.lines)):
            painter.setFont(self._small if at else self._bold)
            painter.setPen(COLOURS["muted" if at else "text"])
            draw_line(painter, line, text)
            line.translate(0, 18)
        self._badges(painter, line.adjusted(0, 1, 6, 0), card.badges)

    def tile(self, painter: QPainter, rect: QRect, card: Card, look: Look) -> None:
        self.selection(painter, rect.adjusted(1, 1, -1, -1), look)
        self.thumbnail(painter, rect.adjusted(7, 7, -7, -27), card)
        self._badges(painter, rect.adjusted(9, 9, -4, -27), card.badges)
        painter.setFont(self._small)
        painter.setPen(COLOURS["muted"])
        caption = QRect(rect.left() + 8, rect.bottom() - 24, rect.width() - 16, 20)
        draw_line(painter, caption, card.name, Qt.AlignmentFlag.AlignHCenter)

    def selection(self, painter: QPainter, rect: QRect, look: Look) -> None:
        if look.is_selected or look.is_focused:
            painter.setPen(COLOURS["accent"] if look.is_focused else Qt.PenStyle.NoPen)
            painter.setBrush(COLOURS["chosen"] if look.is_selected else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)

    def thumbnail(self, painter: QPainter, rect: QRect, card: Card) -> None:
        image = self._thumbnails.get(
            card.subject, max(rect.width(), rect.height()) * painter.device().devicePixelRatioF()
        )
        if image is not None and image.isNull():
            self._missing.paint(painter, QRect(rect.center().x() - 16, rect.center().y() - 16, 32, 32))
            return
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(COLOURS["hover"])
        frame = QRect(rect)
        if image is not None:
            frame.setSize(image.size().scaled(rect.size(), Qt.AspectRatioMode.KeepAspectRatio))
            frame.moveCenter(rect.center())
            brush = QBrush(image)
            across, down = frame.width() / image.width(), frame.height() / image.height()
            brush.setTransform(QTransform(across, 0, 0, down, frame.left(), frame.top()))
            painter.setBrush(brush)
            painter.setPen(_EDGE)
        painter.drawRoundedRect(frame, 4, 4)

    def _badges(self, painter: QPainter, room: QRect, badges: tuple[str, ...]) -> None:
        """They go on in another row, or else are left to the tooltip."""
        painter.setFont(self._tiny)
        left, top = room.left(), room.top()
        for badge in badges:
            pill = QRect(left, top, painter.fontMetrics().horizontalAdvance(badge) + 14, 16)
            if pill.right() > room.right() and left > room.left():
                if pill.bottom() + 19 >= room.bottom():
                    break
                pill.moveTo(room.left(), top := top + 19)
            warning = badge in ("offline", "damaged", "spare", "left alone", "rejected", "not a match")
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(COLOURS["notice" if warning else "accent"])
            painter.drawRoundedRect(pill, 8, 8)
            painter.setPen(COLOURS["text"] if warning else Qt.GlobalColor.white)
            painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, badge)
            left = pill.right() + 5
