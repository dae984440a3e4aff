"""What Inlier has moved to the trash, and bringing it back."""

from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import Trashed
from inlier.gui import phrases
from inlier.gui.pages.page import Page
from inlier.gui.state.places import Section
from inlier.gui.state.session import Session
from inlier.gui.widgets.cards import Card
from inlier.gui.widgets.controls import Line, push_button
from inlier.gui.widgets.layout import column, row
from inlier.gui.widgets.lists import PictureList
from inlier.gui.widgets.messages import Message


def _card(item: Trashed) -> Card:
    companions = ", ".join(phrases.name(companion.path) for companion in item.companions)
    facts = phrases.space(item.size), f"{item.moment:%H:%M}", companions and f"with {companions}"
    lines = f"From {phrases.place(item.path.parent)}", " · ".join(filter(None, facts))
    return Card(item.in_trash or item.path, lines, title=phrases.name(item.path))


class TrashedPage(Page):
    section = Section.TRASHED

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._shelf, self._duplicates = session.shelf, session.duplicates
        self.list = PictureList("Files that went to the trash", session.backend.thumbnails, _card)
        self.list.setDragEnabled(False)
        self.summary, self.restore = Line(muted=True), push_button("Restore", self._restore)
        self.restore.setToolTip("Put the selected files back where they were. No file is replaced.")
        self._listed = column(row(self.summary, self.restore, name="bar", margins=(14, 6)), self.list)
        self._body, self._message = QStackedWidget(), Message()
        self._message.say("trash-can-outline", "Nothing here", "The files that Inlier moves to the trash are listed.")
        self._body.addWidget(self._message)
        self._body.addWidget(self._listed)
        column(self._body, on=self)
        self.setFocusProxy(self.list)
        self.list.moved.connect(lambda: self.restore.setEnabled(bool(self.list.selected())))
        self.list.opened.connect(self._restore)
        self._shelf.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        items = self._shelf.trashed
        if items is not self.list.items:
            self.list.refill(items, max(self.list.currentIndex().row(), 0), self._shelf.trashed_days)
        self.summary.setText(f"{phrases.count(len(items), 'file')} · They can be restored until the trash is emptied")
        self._body.setCurrentWidget(self._listed if items else self._message)

    def _restore(self) -> None:
        self._duplicates.restore(list(self.list.selected()), self._tell)

    def _tell(self, count: int) -> None:
        if count:
            self.told.emit(f"Restored {phrases.count(count, 'file')}")
