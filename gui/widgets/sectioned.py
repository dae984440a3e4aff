"""A view of equal cells under headings, which stays quick with a whole library in it."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QRegion, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QListView

from inlier.gui.phrases import Heading
from inlier.gui.widgets.sections import Sections

Index = QModelIndex | QPersistentModelIndex

_Move = QAbstractItemView.CursorAction


class SectionedView(QListView):
    """It replaces all of QListView's geometry. It is still one, since screen readers know only Qt's own views."""

    arranged = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sections = Sections(0, (), 1, QSize(1, 1))
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(28)

    def cells(self) -> tuple[int, QSize]:
        """Say how many cells make a row, and how large each is."""
        raise NotImplementedError

    def arrange(self, count: int, headings: Sequence[Heading]) -> None:
        self.sections = Sections(count, headings, *self.cells())
        self.updateGeometries()
        self.viewport().update()
        self.arranged.emit()

    def rearrange(self) -> None:
        """Take account of a new size. What is at the top stays there."""
        before, top = self.sections, self.verticalOffset()
        if self.cells() != (before.columns, before.cell):
            self.arrange(before.count, before.headings)
            if before.count and top:
                first = before.nearest(QPoint(0, top))
                self.verticalScrollBar().setValue(self.sections.rect(first).top() + top - before.rect(first).top())
        self.updateGeometries()

    def in_view(self) -> range:
        return self.sections.between(self.verticalOffset(), self.verticalOffset() + self.viewport().height())

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.rearrange()

    def doItemsLayout(self) -> None:
        QAbstractItemView.doItemsLayout(self)

    def updateGeometries(self) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(0, max(self.sections.height - height, 0))
        bar.setPageStep(height)

    def scrollContentsBy(self, _dx: int, dy: int) -> None:
        self.viewport().scroll(0, dy)

    def horizontalOffset(self) -> int:
        return 0

    def verticalOffset(self) -> int:
        return self.verticalScrollBar().value()

    def visualRect(self, index: Index) -> QRect:
        is_there = 0 <= index.row() < self.sections.count
        return self.sections.rect(index.row()).translated(0, -self.verticalOffset()) if is_there else QRect()

    def visualRegionForSelection(self, selection: QItemSelection) -> QRegion:
        region, shown = QRegion(), self.in_view()
        for span in map(selection.at, range(selection.count())):
            for row in range(max(span.top(), shown.start), min(span.bottom() + 1, shown.stop)):
                region += self.sections.rect(row).translated(0, -self.verticalOffset())
        return region

    def indexAt(self, point: QPoint) -> QModelIndex:
        index = self._nearest(point)
        return index if self.visualRect(index).contains(point) else QModelIndex()

    def scrollTo(self, index: Index, hint: QListView.ScrollHint = QListView.ScrollHint.EnsureVisible) -> None:
        if 0 <= index.row() < self.sections.count:
            rect = self.sections.with_heading(index.row())
            top = max(self.verticalOffset(), rect.bottom() + 1 - self.viewport().height())
            self.verticalScrollBar().setValue(min(top, rect.top()))

    def moveCursor(self, action: QAbstractItemView.CursorAction, _: Qt.KeyboardModifier) -> QModelIndex:
        sections, here, last = self.sections, self.currentIndex().row(), self.sections.count - 1
        if here < 0 or last < 0:
            return self.model().index(last if action is _Move.MoveEnd else self.in_view().start, 0)
        centre, page = sections.rect(here).center(), QPoint(0, self.viewport().height())
        sideways = 1 if sections.columns > 1 else 0
        targets = {
            _Move.MoveLeft: here - sideways,
            _Move.MoveRight: here + sideways,
            _Move.MoveUp: sections.above(here),
            _Move.MoveDown: sections.below(here),
            _Move.MovePageUp: sections.nearest(centre - page),
            _Move.MovePageDown: sections.nearest(centre + page),
            _Move.MoveHome: 0,
            _Move.MoveEnd: last,
        }
        return self.model().index(min(max(targets.get(action, here), 0), last), 0)

    def setSelection(self, rect: QRect, flags: QItemSelectionModel.SelectionFlag) -> None:
        """Select in reading order, from the item at one corner to that at the other."""
        ends = self.indexAt(rect.topLeft()), self.indexAt(rect.bottomRight())
        selection = QItemSelection()
        if any(end.isValid() for end in ends):
            selection = QItemSelection(*sorted(map(self._nearest, (rect.topLeft(), rect.bottomRight()))))
        self.selectionModel().select(selection, flags)

    def _nearest(self, point: QPoint) -> QModelIndex:
        if not self.sections.count:  # Qt asks even before there is a model
            return QModelIndex()
        return self.model().index(self.sections.nearest(point + QPoint(0, self.verticalOffset())), 0)
