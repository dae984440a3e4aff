"""Virtualised views of pictures: a list of cards and a grid of tiles."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QDrag, QKeyEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QListView

from inlier.engine.api import Photo
from inlier.gui import phrases
from inlier.gui.phrases import Heading
from inlier.gui.system import clipboard
from inlier.gui.widgets.cards import CARD_HEIGHT, Card, CardPainter, Look
from inlier.gui.widgets.sectioned import Index, SectionedView
from inlier.gui.widgets.theme import COLOURS
from inlier.gui.work.thumbnails import Thumbnails

USUAL_TILE = 156


class _Model(QStringListModel):
    """Qt asks for the row count very often, so that is left to C++."""

    def __init__(self, view: PictureList) -> None:
        super().__init__(view)
        self._view = view

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole) and index.isValid():
            card = self._view.card(index.row())
            lines = filter(None, (card.name, *card.lines, *card.badges))
            return phrases.tooltip(*lines) if role == Qt.ItemDataRole.ToolTipRole else ", ".join(lines)
        return None


class PictureList(SectionedView):
    """A column of cards, or a grid once it has a size of tile. Items can be anything that `describe` knows."""

    moved = Signal()
    opened = Signal()  # by Return
    viewed = Signal()  # by Space or a double click

    def __init__(self, name: str, thumbnails: Thumbnails, describe: Callable[[Any], Card]) -> None:
        super().__init__()
        self.items: Sequence[Any] = []
        self.tile: int | None = None  # the least width
        self.all_ends_at: int | None = None  # where Select All stops
        self._incomplete: set[int] = set()
        self._thumbnails, self._describe = thumbnails, describe
        self._model, self._painter = _Model(self), CardPainter(thumbnails)
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # or scrolling would paint every cell
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListView.DragDropMode.DragOnly)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.selectionModel().selectionChanged.connect(self.moved)
        self.selectionModel().currentChanged.connect(self.moved)
        self.doubleClicked.connect(self.viewed)
        thumbnails.arrived.connect(self._repaint)

    def _repaint(self) -> None:
        """Painting is slow while another thread is busy, so only the cells that wait for a thumbnail are."""
        for row in self._incomplete.intersection(self.in_view()):
            self.viewport().update(self.sections.rect(row).translated(0, -self.verticalOffset()))
        self._incomplete.clear()

    def show_tiles(self, size: int | None) -> None:
        """Become a grid, or with None a column. A grid's scroll bar keeps its room, so that tiles keep their size."""
        self.tile = size
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if size else policy.ScrollBarAsNeeded)
        self.setViewportMargins(*((6, 4, 0, 0) if size else (0, 0, 0, 0)))
        self.rearrange()

    def card(self, row: int) -> Card:
        return self._describe(self.items[row])

    def fill(self, items: Sequence[Any], current: int | None = None, headings: Sequence[Heading] = ()) -> None:
        """Show other items, from the top or else at the `current` one."""
        self.verticalScrollBar().setValue(0)
        self.refill(items, current, headings)
        self.scrollTo(self.currentIndex())

    def refill(self, items: Sequence[Any], current: int | None = None, headings: Sequence[Heading] = ()) -> None:
        """Show the items as they are now. It scrolls only to keep the current one in view."""
        was_in_view = self.current() is not None and self.currentIndex().row() in self.in_view()
        scrolled, self.items = self.verticalOffset(), items
        self._model.setStringList([""] * len(items))
        self.arrange(len(items), headings)
        if current is None or not items:
            self.moved.emit()
        else:
            self.go_to(current)
        self.verticalScrollBar().setValue(scrolled)
        if was_in_view and self.currentIndex().row() not in self.in_view():
            self.scrollTo(self.currentIndex())

    def go_to(self, row: int) -> None:
        index = self._model.index(min(max(row, 0), len(self.items) - 1))
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def select(self, spans: Iterable[range]) -> None:
        selection = QItemSelection()
        for span in spans:
            selection.select(self._model.index(span[0]), self._model.index(span[-1]))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def selectAll(self) -> None:
        if self.all_ends_at:
            self.select([range(self.all_ends_at)])
        else:
            super().selectAll()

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
        elif event.key() == Qt.Key.Key_Space and not event.modifiers() and self.current() is not None:
            self.viewed.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, _: str) -> None:
        """Qt would search every row for the letter."""

    def startDrag(self, _: Qt.DropAction) -> None:
        cards = (self._describe(item) for item in self.selected())
        if online := [card for card in cards if not isinstance(card.subject, Photo) or card.subject.online]:
            drag = QDrag(self)
            drag.setMimeData(clipboard.files_as_mime([card.path.absolute() for card in online]))
            if image := self._thumbnails.get(online[0].subject):
                drag.setPixmap(QPixmap.fromImage(image.scaledToHeight(72, Qt.TransformationMode.SmoothTransformation)))
            drag.exec(Qt.DropAction.CopyAction)  # a file manager must never move the photo

    def cells(self) -> tuple[int, QSize]:
        room = max(self.viewport().width(), 1)
        if not self.tile:
            return 1, QSize(room, CARD_HEIGHT)
        columns = max(room // self.tile, 1)
        return columns, QSize(room // columns, min(room // columns, self.maximumHeight() - 6))

    def paintEvent(self, event: QPaintEvent) -> None:
        top, damaged, sections = self.verticalOffset(), event.region(), self.sections
        band = top + event.rect().top(), top + event.rect().bottom()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), COLOURS["page"])
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            for y, text in sections.headings_between(*band):
                self._painter.heading(painter, y - top, self.viewport().width(), text)
            for row in reversed(sections.between(*band)):  # the thumbnails that are asked for last come first
                if damaged.intersects(rect := sections.rect(row).translated(0, -top)):
                    misses = self._thumbnails.misses
                    self.draw(painter, rect, self.card(row), self._look_of(row))
                    if self._thumbnails.misses != misses:
                        self._incomplete.add(row)

    def draw(self, painter: QPainter, rect: QRect, card: Card, look: Look) -> None:
        (self._painter.tile if self.tile else self._painter.card)(painter, rect, card, look)

    def _look_of(self, row: int) -> Look:
        index = self._model.index(row)
        is_selected = self.selectionModel().isSelected(index)
        if row == self.currentIndex().row() and self.hasFocus():
            by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            return Look(is_selected, is_selected or by_keyboard)
        return Look(is_selected, False)


class PictureGrid(PictureList):
    def __init__(self, name: str, thumbnails: Thumbnails, describe: Callable[[Any], Card]) -> None:
        super().__init__(name, thumbnails, describe)
        self.show_tiles(USUAL_TILE)
        bar = self.verticalScrollBar()
        bar.setEnabled(False)  # which hides its handle
        bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))

    def show_one_row(self, tile: int = USUAL_TILE) -> None:
        self.setFixedHeight(tile + 6)
        self.show_tiles(tile)
