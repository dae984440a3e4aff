"""What the shell asks of each page, and what a page may ask of the shell."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inlier.engine.api import DuplicateGroup, Lookup, Photo
from inlier.gui.state.places import Query, Section, Subject

if TYPE_CHECKING:  # the first page opens without numpy and OpenCV
    from inlier.gui.viewers.canvas import Canvas
    from inlier.gui.viewers.comparison import ComparisonView


class Page(QWidget):
    section: Section
    changed = Signal()  # anything that the methods below answer
    opened = Signal()  # the selected item, by Return or a double click
    requested = Signal(object)  # a Place to go to
    pictures_wanted = Signal()  # to search with
    lookups_wanted = Signal()  # a folder of pictures to look up
    folder_wanted = Signal()  # to add to the library
    relocation_wanted = Signal(object)  # of this folder

    def present(self, subject: Subject) -> None:
        """Show one of the window's places."""

    def title(self) -> str:
        return self.section

    def photos(self) -> Sequence[Photo]:
        """Return the selected photos."""
        return []

    def query(self) -> Query | None:
        """Return the picture that the page is about, if there is one."""
        return None

    def lookups(self) -> list[Lookup]:
        """Return the search results that can be exported."""
        return []

    def groups(self) -> list[DuplicateGroup]:
        """Return the groups of duplicates that can be exported."""
        return []

    def comparison_view(self) -> ComparisonView | None:
        """Return the view of two pictures, if one is showing."""
        return None

    def canvas(self) -> Canvas | None:
        """Return the picture that can be zoomed and saved, if one is showing."""
        view = self.comparison_view()
        return view.canvas if view else None
