"""Many pictures at once, sorted by outcome for review."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import Lookup, Outcome, Photo, Region, printable
from inlier.gui import words
from inlier.gui.backend import Backend
from inlier.gui.batch import Batch, Reviewed, candidate
from inlier.gui.lists import Card, PictureList
from inlier.gui.pages.page import Asked, Page, Search, Section
from inlier.gui.viewing.canvas import Canvas
from inlier.gui.viewing.comparison import ComparisonView
from inlier.gui.widgets import Line, Message, Notice, Offer, Segments, column, progress_bar, push_button, row, split

_OUTCOMES = list(Outcome)


class ManyPage(Page):
    section = Section.MANY
    requested = Signal(object)  # a Search

    def __init__(self, backend: Backend, choose_folder: Offer) -> None:
        super().__init__()
        self._backend, self._choose_folder = backend, choose_folder
        self.batch: Batch | None = None
        self._counts: Counter[Outcome] = Counter()
        self.tabs = Segments(outcome.capitalize() for outcome in _OUTCOMES)
        self.list = PictureList("Pictures that were looked up", backend.thumbnails, self._card)  # of places
        self.list.setUniformItemSizes(True)
        self.comparison = ComparisonView(backend)
        self.message, self.notice = Message(), Notice()
        self._status, self._progress = Line(muted=True), progress_bar("Looking up")
        self._progress.setFixedWidth(140)
        self.pause = push_button("Pause", self._toggle_pause)
        self.accept = push_button("Match (Y)", partial(self._review, True))
        self.reject = push_button("No Match (N)", partial(self._review, False))
        for key, button in (("Y", self.accept), ("N", self.reject)):
            # A button's own shortcut clicks a moment later, when a quick reviewer has moved on.
            QShortcut(QKeySequence(key), self).activated.connect(button.click)
        self._bar = row(self.tabs, self._status, self._progress, self.pause, name="bar", gap=14)
        self._body = QStackedWidget()
        self._body.addWidget(self.message)
        side = column(self.list, row(self.accept, self.reject, name="foot"))
        self._body.addWidget(split("lookups", side, self.comparison, 300))
        column(self._bar, self.notice, self._body, on=self)
        self.setFocusProxy(self.list)
        self.tabs.chosen.connect(lambda _: self._fill(0))
        self.list.moved.connect(self._show_selected)
        self.list.opened.connect(lambda: self._search(None))
        self.comparison.pair.boxed.connect(self._search)
        self.comparison.query_arrived.connect(self.changed)
        self._update()

    def start(self, paths: list[Path]) -> None:
        if self.batch:
            self.batch.set_paused(True)
        self.list.fill([])
        self.batch = Batch(self._backend, paths)
        self.batch.added.connect(self._add)
        self.batch.progressed.connect(self._update)
        self.notice.say("")
        self._fill(0)

    def photos(self) -> list[Photo]:
        return [match.photo for at in self.list.selected() if (match := candidate(self.lookups()[at]))]

    def query(self) -> Asked | None:
        lookup = self._current()
        return Asked.file(Path(lookup.query)) if lookup and lookup.results else None

    def lookups(self) -> list[Lookup]:
        return self.batch.lookups if self.batch else []

    def canvas(self) -> Canvas | None:
        return self.comparison.canvas if self.query() else None

    def _toggle_pause(self) -> None:
        if self.batch:
            self.batch.set_paused(not self.batch.paused)

    def _current(self) -> Lookup | None:
        at = self.list.current()
        return None if at is None else self.lookups()[at]

    def _card(self, at: int) -> Card:
        lookup = self.lookups()[at]
        path, badges = Path(lookup.query), ("reviewed",) * isinstance(lookup, Reviewed)
        for match in lookup.matches[:1]:
            return Card(path, (words.VERDICTS[match.verdict], words.name(match.path)), badges)
        return Card(path, (words.place(path.parent),), badges)

    def _search(self, region: Region | None) -> None:
        if asked := self.query():
            self.requested.emit(Search(asked, region))

    def _add(self, at: int) -> None:
        lookup = self.lookups()[at]
        self._counts[lookup.outcome] += 1
        if lookup.results and (lookup.results.unfinished or not lookup.results.searched) and self.batch:
            self.notice.say(lookup.note, ("Start Again", partial(self.start, self.batch.paths)))
        if lookup.outcome is _OUTCOMES[self.tabs.index]:
            self.list.append(at)
        elif at == 0:
            self.tabs.buttons[_OUTCOMES.index(lookup.outcome)].setChecked(True)

    def _fill(self, current: int) -> None:
        outcomes = [lookup.outcome for lookup in self.lookups()]
        self._counts = Counter(outcomes)
        self.list.fill([at for at, outcome in enumerate(outcomes) if outcome is _OUTCOMES[self.tabs.index]], current)
        self._update()

    def _review(self, accepted: bool) -> None:
        if self.batch and (at := self.list.current()) is not None:
            self.batch.review(at, accepted)
            stays = self.lookups()[at].outcome is _OUTCOMES[self.tabs.index]
            self._fill(self.list.currentIndex().row() + stays)

    def _update(self) -> None:
        batch, say = self.batch, self.message.say
        self._bar.setVisible(bool(batch and batch.queries))
        if self._body.currentIndex() != bool(self.list.items):
            self._body.setCurrentIndex(bool(self.list.items))
            if self.isVisible():
                self.list.setFocus()
        if not batch:
            text = "Drop several pictures or a folder, to see which of them are in your library."
            say("checkbox-multiple-marked-outline", "Look up many at once", text, self._choose_folder)
        elif batch.queries == []:
            say("folder-open-outline", "No pictures there", "Try another folder.", self._choose_folder)
        elif batch.lookups or batch.paused:
            say("check", "None in this group", "Choose another group above.")
        else:
            say("magnify", "Looking them up", "The first search can take a little longer.", busy=True)
        if batch and batch.queries:
            for button, outcome in zip(self.tabs.buttons, _OUTCOMES, strict=True):
                button.setText(f"{outcome.capitalize()}  {self._counts[outcome]:,}")
            self._status.setText(f"{len(batch.lookups):,} of {len(batch.queries):,} looked up")
            self._progress.setRange(0, len(batch.queries))
            self._progress.setValue(len(batch.lookups))
            self.pause.setText("Resume" if batch.paused else "Pause")
            for widget in (self._progress, self.pause):
                widget.setVisible(not batch.finished)
        self.changed.emit()

    def _show_selected(self) -> None:
        lookup, asked = self._current(), self.query()
        match = candidate(lookup) if lookup else None
        self.comparison.show_query(asked.source if asked else None)
        self.comparison.show_match(match)
        if lookup and not lookup.results:
            self.comparison.say("Unreadable", printable(lookup.note))
        elif lookup and lookup.results and not match:
            searched = words.count(lookup.results.searched, "photo")
            self.comparison.say(f"No match in {searched}", lookup.note or "Press Return to see lookalikes.")
        for button in (self.accept, self.reject):
            button.setEnabled(match is not None)
        self.changed.emit()
