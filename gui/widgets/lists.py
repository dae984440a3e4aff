"""Virtualised views of pictures: a grid of tiles and a list of cards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QBrush, QDrag, QKeyEvent, QPainter, QPixmap, QResizeEvent, QTransform
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inlier.engine.api import Photo
from inlier.gui import phrases
from inlier.gui.system import clipboard
from inlier.gui.widgets import icons, theme
from inlier.gui.widgets.controls import draw_line
from inlier.gui.widgets.theme import COLOURS
from inlier.gui.work.thumbnails import Thumbnails

Index = QModelIndex | QPersistentModelIndex
_TILE = 156
_CARD = 84
_HEADING = 32
_LONGEST_LINE = 120  # characters of a tooltip


@dataclass(frozen=True)
class Card:
    """How one item looks."""

    subject: Photo | Path
    lines: tuple[str, ...]
    badges: tuple[str, ...] = ()
    heading: str = ""  # of the group that it opens
    strip: tuple[Photo, ...] = ()  # the photos that it is one of, in a view that shows them in a row

    @property
    def path(self) -> Path:
        return self.subject.path if isinstance(self.subject, Photo) else self.subject


def card_of_photo(photo: Photo) -> Card:
    lines = phrases.facts(photo), phrases.place(photo.path.parent), shorten(phrases.said_of(photo), _LONGEST_LINE)
    return Card(photo, lines, phrases.badges(photo))


class _Model(QStringListModel):
    """Qt asks for the row count once a row when it lays out, so that is left to C++."""

    def __init__(self, view: PictureList) -> None:
        super().__init__(view)
        self._view = view

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole) and index.isValid():
            card = self._view.card(index.row())
            lines = filter(None, (card.heading, phrases.name(card.path), *card.lines, *card.badges))
            return phrases.tooltip(*lines) if role == Qt.ItemDataRole.ToolTipRole else ", ".join(lines)
        return None


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: PictureList) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self._view.draw(painter, option.rect, self._view.card(index.row()), option.state)
        painter.restore()

    def sizeHint(self, _: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.size_of(index.row())


class PictureList(QListView):
    """A column of cards. Items can be anything that `describe` turns into a card."""

    moved = Signal()
    opened = Signal()

    def __init__(
        self,
        name: str,
        thumbnails: Thumbnails,
        describe: Callable[[Any], Card],
        has_heading: Callable[[Any], object] | None = None,  # spares a long list from describing every item
    ) -> None:
        super().__init__()
        self._has_heading = has_heading or (lambda item: describe(item).heading)
        self.items: Sequence[Any] = []
        self._thumbnails, self._describe = thumbnails, describe
        self._model = _Model(self)
        self._fonts = theme.font(bold=True), theme.font(0.92), theme.font(0.82, bold=True)
        self._missing = icons.icon("image-broken-variant", "faint")
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListView.DragDropMode.DragOnly)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.verticalScrollBar().setSingleStep(28)
        self.selectionModel().selectionChanged.connect(self.moved)
        self.selectionModel().currentChanged.connect(self.moved)
        self.doubleClicked.connect(self.opened)
        thumbnails.arrived.connect(self._repaint)

    def _repaint(self) -> None:
        self.viewport().update()

    def card(self, row: int) -> Card:
        return self._describe(self.items[row])

    def fill(self, items: Sequence[Any], current: int | None = None) -> None:
        self.items = items
        self._model.setStringList([""] * len(items))
        if current is None or not items:
            self.moved.emit()
        else:
            self.setCurrentIndex(self._model.index(min(current, len(items) - 1)))

    def append(self, item: Any) -> None:
        self.items = [*self.items, item]
        self._model.insertRows(len(self.items) - 1, 1)
        if len(self.items) == 1:
            self.setCurrentIndex(self._model.index(0))

    def current(self) -> Any:
        index = self.currentIndex()
        return self.items[index.row()] if self.selectionModel().isSelected(index) else None

    def selected(self) -> Sequence[Any]:
        selection = self.selectionModel().selection()
        spans = [self.items[span.top() : span.bottom() + 1] for span in map(selection.at, range(selection.count()))]
        return spans[0] if len(spans) == 1 else [item for span in spans for item in span]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current() is not None:
            self.opened.emit()
        elif event.text().isalnum() and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()  # Qt would search every row for the letter
        else:
            super().keyPressEvent(event)

    def startDrag(self, _: Qt.DropAction) -> None:
        if cards := [self._describe(item) for item in self.selected()]:
            drag = QDrag(self)
            drag.setMimeData(clipboard.files_as_mime([card.path.absolute() for card in cards]))
            if image := self._thumbnails.get(cards[0].subject):
                drag.setPixmap(QPixmap.fromImage(image.scaledToHeight(72, Qt.TransformationMode.SmoothTransformation)))
            drag.exec(Qt.DropAction.CopyAction)  # a file manager must never move the photo

    def size_of(self, row: int) -> QSize:
        return QSize(0, _CARD + _HEADING if self._has_heading(self.items[row]) else _CARD)

    def draw(self, painter: QPainter, rect: QRect, card: Card, state: QStyle.StateFlag) -> None:
        bold, small, _ = self._fonts
        if card.heading:
            painter.setFont(bold)
            painter.setPen(COLOURS["muted"])
            draw_line(painter, QRect(14, rect.top() + 8, rect.width() - 28, _HEADING - 8), card.heading)
            rect = rect.adjusted(0, _HEADING, 0, 0)
        self._draw_selection(painter, rect.adjusted(6, 1, -6, -1), state)
        self._draw_thumbnail(painter, QRect(13, rect.top() + 7, 84, _CARD - 14), card)
        rows = 1 + len(card.lines) + bool(card.badges)
        line = QRect(107, rect.center().y() - 9 * rows + 1, rect.width() - 120, 18)
        for at, text in enumerate((phrases.name(card.path), *card.lines)):
            painter.setFont(small if at else bold)
            painter.setPen(COLOURS["muted" if at else "text"])
            draw_line(painter, line, text)
            line.translate(0, 18)
        self._draw_badges(painter, line.left(), line.top() + 1, card.badges)

    def _draw_selection(self, painter: QPainter, rect: QRect, state: QStyle.StateFlag) -> None:
        in_use = QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_KeyboardFocusChange
        focused = state & QStyle.StateFlag.State_HasFocus and state & in_use
        painter.setPen(COLOURS["accent"] if focused else Qt.PenStyle.NoPen)
        painter.setBrush(COLOURS["chosen"] if state & QStyle.StateFlag.State_Selected else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)

    def _draw_thumbnail(self, painter: QPainter, rect: QRect, card: Card) -> None:
        image = self._thumbnails.get(card.subject)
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
            if isinstance(card.subject, Photo) and card.subject.page:  # white paper would have no edge
                painter.setPen(COLOURS["line"])
        painter.drawRoundedRect(frame, 4, 4)

    def _draw_badges(self, painter: QPainter, left: int, top: int, badges: tuple[str, ...]) -> None:
        painter.setFont(self._fonts[2])
        for badge in badges:
            pill = QRect(left, top, painter.fontMetrics().horizontalAdvance(badge) + 14, 16)
            warning = badge in ("offline", "damaged", "spare", "left alone")
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(COLOURS["notice" if warning else "accent"])
            painter.drawRoundedRect(pill, 8, 8)
            painter.setPen(COLOURS["text"] if warning else Qt.GlobalColor.white)
            painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, badge)
            left = pill.right() + 5


class PictureGrid(PictureList):
    def __init__(self, name: str, thumbnails: Thumbnails, describe: Callable[[Any], Card]) -> None:
        super().__init__(name, thumbnails, describe)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()  # it keeps its room, so that tiles keep their size, but hides its handle
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))
        self.setViewportMargins(8, 6, 0, 0)
        self.setGridSize(QSize(_TILE, _TILE))

    def show_one_row(self) -> None:
        self.setFixedHeight(_TILE + 24)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.viewport().width() - 2
        width = room // max(room // _TILE, 1)
        self.setGridSize(QSize(width, width))
        super().resizeEvent(event)

    def size_of(self, _: int) -> QSize:
        return self.gridSize()

    def draw(self, painter: QPainter, rect: QRect, card: Card, state: QStyle.StateFlag) -> None:
        self._draw_selection(painter, rect.adjusted(1, 1, -1, -1), state)
        self._draw_thumbnail(painter, rect.adjusted(7, 7, -7, -27), card)
        self._draw_badges(painter, rect.left() + 11, rect.top() + 11, card.badges)
        painter.setFont(self._fonts[1])
        painter.setPen(COLOURS["muted"])
        caption = QRect(rect.left() + 8, rect.bottom() - 24, rect.width() - 16, 20)
        draw_line(painter, caption, phrases.name(card.path), Qt.AlignmentFlag.AlignHCenter)
