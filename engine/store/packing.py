"""Ordering rows so that they fill SQLite's pages, which saves a kilobyte a picture.

The bulk of a long row goes to overflow pages, which are full. Its remainder is appended to the table's last page, or
starts a new one, and whatever room that leaves is never used (sqlite.org/fileformat2.html, section 1.6).
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

PAGE_SIZE = 2048  # bytes; half of SQLite's usual, since the end of each blob can waste part of a page
_ROOM = PAGE_SIZE - 8  # less the page's header
_MOST_IN_PAGE, _LEAST_IN_PAGE = PAGE_SIZE - 35, (PAGE_SIZE - 12) * 32 // 255 - 23  # of one row
_OTHER_COLUMNS, _CELL = 24, 11  # bytes of a row besides its blob; bytes of its length, id and pointers


def packed[Row](rows: Iterable[Row], blob_size: Callable[[Row], int]) -> Iterator[Row]:
    """Yield the rows page by page, each time taking the largest remainder that still fits."""

    def remainder(row: Row) -> int:
        size = blob_size(row) + _OTHER_COLUMNS
        if size > _MOST_IN_PAGE:
            size = _LEAST_IN_PAGE + (size - _LEAST_IN_PAGE) % (PAGE_SIZE - 4)
        return _CELL + (size if size <= _MOST_IN_PAGE else _LEAST_IN_PAGE)

    left = sorted(rows, key=remainder)
    sizes, room = [remainder(row) for row in left], _ROOM
    while left:
        if not (fitting := bisect_right(sizes, room)):
            fitting, room = len(left), _ROOM
        room -= sizes.pop(fitting - 1)
        yield left.pop(fitting - 1)
