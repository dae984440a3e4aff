"""One album, and the photos that searching with all of it has found."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from inlier.engine.api import Photo
from inlier.gui import phrases
from inlier.gui.pages.page import Page, show_body, viewing_of
from inlier.gui.state.places import Section, Subject, Viewing
from inlier.gui.state.session import Session
from inlier.gui.widgets import dialogs
from inlier.gui.widgets.cards import card_of_match, card_of_photo
from inlier.gui.widgets.controls import Line, push_button
from inlier.gui.widgets.layout import column, row
from inlier.gui.widgets.lists import PictureGrid
from inlier.gui.widgets.messages import Message

_OFFER_TILE = 132


class AlbumPage(Page):
    section = Section.ALBUM

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state = state = session.album
        self._shelf, thumbnails = session.shelf, session.backend.thumbnails
        self.grid = PictureGrid("Photos in the album", thumbnails, card_of_photo)
        self.offers = PictureGrid("Matches that are not in the album", thumbnails, card_of_match)
        self.offers.show_one_row(_OFFER_TILE)
        self.summary, self.news, self.message = Line(muted=True), Line(bold=True), Message()
        self.more, self.copy = push_button("Find More", self._find_more), push_button("", self._copy)
        self.more.setToolTip("Search with each of these photos, for others of the same subject.")
        self.add = push_button("Add", self._add_offers, primary=True)
        head = row(self.news, push_button("Close", state.close_offers), self.add, name="foot", margins=(14, 6))
        self._offer_part, self._body = column(head, self.offers), QStackedWidget()
        self._offer_part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._body.addWidget(self.message)
        self._body.addWidget(self.grid)
        self._bar = row(self.summary, self.copy, self.more, name="bar", margins=(14, 6))
        column(self._bar, self._body, self._offer_part, on=self)
        self.setFocusProxy(self.grid)
        for grid, other in ((self.grid, self.offers), (self.offers, self.grid)):
            grid.moved.connect(partial(self._note_selection, grid, other))
            self.follow(grid)
        state.changed.connect(self._fill)
        for task in (state.finding, state.copying):
            task.changed.connect(self._summarise)
        self._fill()

    def present(self, subject: Subject) -> None:
        self._state.show(subject if isinstance(subject, int) else None)

    def title(self) -> str:
        return self._state.album.name if self._state.album else self.section

    def photos(self) -> Sequence[Photo]:
        return self.grid.selected() or [match.photo for match in self.offers.selected()]

    def viewing(self) -> Viewing | None:
        return viewing_of(self.grid) or viewing_of(self.offers, lambda match: match.photo)

    def _find_more(self) -> None:
        if self._state.finding.running:
            self._state.finding.cancel()
        else:
            self._state.find_more()

    def _copy(self) -> None:
        if self._state.copying.running:
            self._state.copying.cancel()
        elif album := self._state.album:
            dialogs.choose_folder(self, "Copy the Album’s Files To", partial(self._state.copy, album))

    def _add_offers(self) -> None:
        if album := self._state.album:
            chosen = self.offers.selected() or self.offers.items
            self._shelf.add_to_album(album.name, [match.photo for match in chosen])

    def _note_selection(self, grid: PictureGrid, other: PictureGrid) -> None:
        if grid.selected():
            other.clearSelection()
        self._summarise()

    def _fill(self) -> None:
        photos, offered = self._state.photos, self._state.offered
        if photos is not self.grid.items:
            self.grid.refill(photos or [], self.grid.currentIndex().row() if self.grid.selected() else None)
        if offered != self.offers.items:
            self.offers.refill(offered or [])
        self._offer_part.setVisible(offered is not None)
        for widget in (self.offers, self.add):
            widget.setVisible(bool(offered))
        self.news.setText(phrases.count(len(offered), "new match", "new matches") if offered else "No new match")
        show_body(self._body, self.grid if photos else self.message, self)
        if photos is None:
            self.message.say("image-album", "", "")
        else:
            text = "Select photos or results anywhere, and choose Photo > Add to Album."
            self.message.say("image-album", "No photos here yet", text)
        self._summarise()

    def _summarise(self) -> None:
        state, count = self._state, len(self.grid.items)
        lacking = state.album.size - count if state.album and state.photos is not None else 0
        parts = [phrases.count(count, "photo"), f"{lacking:,} no longer in the library" if lacking > 0 else ""]
        for task in (state.finding, state.copying):
            if progress := task.progress:
                parts.append(f"{progress.stage}: {progress.done:,} of {progress.total or count:,}")
        self.summary.setText(" · ".join(filter(None, parts)))
        self.more.setText("Stop Searching" if state.finding.running else "Find More")
        self.copy.setText("Stop Copying" if state.copying.running else "Copy to Folder…")
        for button in (self.more, self.copy):
            button.setEnabled(count > 0)
        chosen = len(self.offers.selected())
        self.add.setText(f"Add {chosen:,}" if chosen else "Add All")
        self.changed.emit()
