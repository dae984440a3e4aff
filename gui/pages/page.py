"""What the shell asks of each page, and what a page may ask of the shell."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTreeView, QWidget

from inlier.engine.api import DuplicateGroup, Lookup, Match, Photo, Topic
from inlier.gui.state.places import Query, Section, Subject, Viewing
from inlier.gui.widgets.lists import PictureList

if TYPE_CHECKING:  # the first page opens without numpy and OpenCV
    from inlier.gui.viewers.canvas import Canvas
    from inlier.gui.viewers.comparison import ComparisonView


class Page(QWidget):
    section: Section
    changed = Signal()  # anything that the methods below answer
    opened = Signal()  # the selected item, by Return
    viewed = Signal()  # the selected photo, by Space or a double click
    requested = Signal(object)  # a Place to go to
    back_wanted = Signal()
    told = Signal(str)  # good news
    pictures_wanted = Signal()  # to search with
    lookups_wanted = Signal()  # a folder of pictures to look up
    folder_wanted = Signal()  # to add to the library
    rename_wanted = Signal()  # of what the page shows
    relocation_wanted = Signal(object)  # of this folder

    def present(self, subject: Subject) -> None:
        """Show one of the window's places."""

    def leave(self) -> None:
        """The window is about to show another place."""

    def follow(self, view: PictureList) -> None:
        """Pass on what the user asks of a view of photos."""
        view.opened.connect(self.opened)
        view.viewed.connect(self.viewed)

    def title(self) -> str:
        return self.section

    def photos(self) -> Sequence[Photo]:
        """Return the selected photos."""
        return []

    def viewing(self) -> Viewing | None:
        """Return the photos to look through, starting at the selected one."""
        return Viewing(photos) if (photos := self.photos()) else None

    def match(self) -> Match | None:
        """Return the selected result, if the user can say that it is no match."""
        return None

    def folder(self) -> Path | None:
        """Return the folder that the page is about, if there is one."""
        return None

    def topic(self) -> Topic | None:
        """Return the topic that is open or selected, if there is one."""
        return None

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


class Mapped[Result](Sequence[Result]):
    """What a function makes of some items, each only when it is asked for."""

    def __init__(self, items: Sequence[Any], function: Callable[[Any], Result]) -> None:
        self._items, self._function = items, function

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, at: Any) -> Any:
        return Mapped(self._items[at], self._function) if isinstance(at, slice) else self._function(self._items[at])


def viewing_of(view: PictureList, photo_of: Callable[[Any], Photo] | None = None) -> Viewing | None:
    """Offer all of a view's photos. On the way back, the last one that was looked at is selected."""
    items, start = view.items, view.currentIndex().row()

    def leave(at: int) -> None:
        if view.items is items and at != start:
            view.go_to(at)
            view.scrollTo(view.currentIndex())

    return Viewing(Mapped(items, photo_of) if photo_of else items, max(start, 0), leave) if view.selected() else None


def show_body(stack: QStackedWidget, body: QWidget, page: Page) -> None:
    """Turn to another part of a page. It takes the focus, unless the user is typing or is in the sidebar."""
    if stack.currentWidget() is not body:
        is_busy = isinstance(page.window().focusWidget(), QLineEdit | QTreeView)
        stack.setCurrentWidget(body)
        if page.isVisible() and not is_busy:
            page.setFocus()
