"""Where the cells and headings of a long view lie. The cost grows with the headings, and not with the items."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QPoint, QRect, QSize

from inlier.gui.phrases import Heading

HEADING_HEIGHT = 32


class Sections:
    """Rows of equal cells. Each heading starts a new row; the first stands before item 0, if there are any."""

    def __init__(self, count: int, headings: Sequence[Heading], columns: int, cell: QSize) -> None:
        self.count, self.headings, self.columns, self.cell = count, headings, columns, cell
        self._gap, height = HEADING_HEIGHT if headings else 0, cell.height()
        self._starts = [*([start for start, _ in headings] or [0]), count]
        heights = (self._gap - (start - end) // columns * height for start, end in pairwise(self._starts))
        self.tops = list(accumulate(heights, initial=0))
        self.height = self.tops[-1]

    def rect(self, item: int) -> QRect:
        section = self._section_of(item)
        row, column = divmod(item - self._starts[section], self.columns)
        top = self.tops[section] + self._gap + row * self.cell.height()
        return QRect(QPoint(column * self.cell.width(), top), self.cell)

    def with_heading(self, item: int) -> QRect:
        """Give what must be in view for an item. In a first row that includes the heading."""
        is_in_first_row = item - self._starts[self._section_of(item)] < self.columns
        return self.rect(item).adjusted(0, -self._gap if is_in_first_row else 0, 0, 0)

    def nearest(self, point: QPoint) -> int:
        section = self.section_at(point.y())
        start, last = self._starts[section], self._starts[section + 1] - 1
        row = min(
            max(point.y() - self.tops[section] - self._gap, 0) // self.cell.height(), (last - start) // self.columns
        )
        return min(start + row * self.columns + min(max(point.x() // self.cell.width(), 0), self.columns - 1), last)

    def between(self, top: int, bottom: int) -> range:
        """Give the items whose rows reach into a band."""
        right = self.columns * self.cell.width()
        return range(self.nearest(QPoint(0, top)), self.nearest(QPoint(right, bottom)) + 1) if self.count else range(0)

    def headings_between(self, top: int, bottom: int) -> Iterator[tuple[int, str]]:
        for section in range(self.section_at(top), self.section_at(bottom) + 1) if self.headings else ():
            yield self.tops[section], self.headings[section].text

    def above(self, item: int) -> int:
        rect = self.with_heading(item)
        return self.nearest(QPoint(rect.left(), rect.top() - 1)) if rect.top() > 0 else item

    def below(self, item: int) -> int:
        rect = self.rect(item)
        return self.nearest(QPoint(rect.left(), rect.bottom() + 1))

    def section_at(self, y: int) -> int:
        return min(max(bisect_right(self.tops, y) - 1, 0), len(self.tops) - 2)

    def _section_of(self, item: int) -> int:
        return min(bisect_right(self._starts, item), len(self._starts) - 1) - 1
