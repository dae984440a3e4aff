"""Many pictures at once, sorted by outcome for review."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import Lookup, Outcome, Photo, Region, printable
from inlier.gui import phrases
from inlier.gui.pages.page import Page
from inlier.gui.state.places import Place, Query, Search, Section
from inlier.gui.state.session import Session
from inlier.gui.viewers.comparison import ComparisonView
from inlier.gui.widgets.controls import Line, Segments, progress_bar, push_button
from inlier.gui.widgets.layout import column, row, split
from inlier.gui.widgets.lists import Card, PictureList
from inlier.gui.widgets.messages import Message, Notice

_OUTCOMES = list(Outcome)


class ReviewPage(Page):
    section = Section.REVIEW

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state = state = session.review
        self.tabs = Segments(outcome.capitalize() for outcome in _OUTCOMES)
        self.list = PictureList("Pictures that were looked up", session.backend.thumbnails, self._card)  # of places
        self.list.setUniformItemSizes(True)
        self.comparison = ComparisonView(session.backend)
        self.message, self.notice = Message(), Notice()
        self._status, self._progress = Line(muted=True), progress_bar("Looking up")
        self._progress.setFixedWidth(140)
        self.pause = push_button("Pause", state.toggle_pause)
        self.accept = push_button("Match (Y)", partial(self._decide, accepted=True))
        self.reject = push_button("No Match (N)", partial(self._decide, accepted=False))
        for key, button in (("Y", self.accept), ("N", self.reject)):
            # A button's own shortcut clicks a moment later, when a quick reviewer has moved on.
            QShortcut(QKeySequence(key), self).activated.connect(button.click)
        self._bar = row(self.tabs, self._status, self._progress, self.pause, name="bar", gap=14)
        self._both = split(
            "lookups", column(self.list, row(self.accept, self.reject, name="foot")), self.comparison, 300
        )
        self._body = QStackedWidget()
        self._body.addWidget(self.message)
        self._body.addWidget(self._both)
        column(self._bar, self.notice, self._body, on=self)
        self.setFocusProxy(self.list)
        self.tabs.chosen.connect(self._choose_outcome)
        self.list.moved.connect(self._show_selected)
        self.list.opened.connect(lambda: self._search(None))
        self.comparison.pair.boxed.connect(self._search)
        self.comparison.query_arrived.connect(self.changed)
        state.restarted.connect(self._restart)
        state.added.connect(self._add)
        state.task.changed.connect(self._update)
        self._restart()

    def photos(self) -> list[Photo]:
        return [match.photo for at in self.list.selected() if (match := self._state.lookups[at].candidate)]

    def query(self) -> Query | None:
        lookup = self._current()
        return Query.file(Path(lookup.query)) if lookup and lookup.results else None

    def lookups(self) -> list[Lookup]:
        return self._state.lookups

    def comparison_view(self) -> ComparisonView | None:
        return self.comparison if self.query() else None

    def _current(self) -> Lookup | None:
        at = self.list.current()
        return None if at is None else self._state.lookups[at]

    def _card(self, at: int) -> Card:
        lookup = self._state.lookups[at]
        path, badges = Path(lookup.query), () if lookup.accepted is None else ("reviewed",)
        if matches := lookup.matches:
            verdict = f"{phrases.VERDICTS[matches[0].verdict]} {phrases.within(matches[0].position)}".strip()
            return Card(path, (verdict, phrases.name(matches[0].path)), badges)
        return Card(path, (phrases.place(path.parent),), badges)

    def _search(self, region: Region | None) -> None:
        if query := self.query():
            self.requested.emit(
                Place(Section.SEARCH, Search(query.at(self.comparison.query_position) if region else query, region))
            )

    def _restart(self) -> None:
        self.notice.say("")
        self._fill(0)

    def _choose_outcome(self, index: int) -> None:
        self._state.outcome = _OUTCOMES[index]
        self._fill(0)

    def _add(self, at: int) -> None:
        lookup = self._state.lookups[at]
        if lookup.results and (lookup.results.unfinished or not lookup.results.searched):
            self.notice.say(lookup.caveat, ("Start Again", partial(self._state.start, self._state.paths)))
        if lookup.outcome is self._state.outcome:
            self.list.append(at)
        elif at == 0:
            self.tabs.buttons[_OUTCOMES.index(lookup.outcome)].setChecked(True)
        self._update()

    def _fill(self, current: int) -> None:
        self.list.fill(self._state.listed, current)
        self._update()

    def _decide(self, accepted: bool) -> None:
        if self._state.review and (at := self.list.current()) is not None:
            self._state.review.decide(at, accepted)
            stays = self._state.lookups[at].outcome is self._state.outcome
            self._fill(self.list.currentIndex().row() + (1 if stays else 0))

    def _update(self) -> None:
        state, review = self._state, self._state.review
        self._bar.setVisible(bool(review and review.queries))
        if self._body.currentWidget() is not (wanted := self._both if self.list.items else self.message):
            self._body.setCurrentWidget(wanted)
            if self.isVisible():
                self.list.setFocus()
        self._explain_empty_list()
        if review and review.queries:
            for button, outcome in zip(self.tabs.buttons, _OUTCOMES, strict=True):
                button.setText(f"{outcome.capitalize()}  {review.counts[outcome]:,}")
            self._status.setText(f"{len(review.lookups):,} of {len(review.queries):,} looked up")
            self._progress.setRange(0, len(review.queries))
            self._progress.setValue(len(review.lookups))
            self.pause.setText("Pause" if state.task.running and not state.task.paused else "Resume")
            for widget in (self._progress, self.pause):
                widget.setVisible(state.is_unfinished)
        self.changed.emit()

    def _explain_empty_list(self) -> None:
        state, say, choose = self._state, self.message.say, ("Choose a Folder…", self.lookups_wanted.emit)
        if state.task.running and not (state.lookups or state.task.paused):
            say("magnify", "Looking them up", "The first search can take a little longer.", busy=True)
        elif not state.review:
            text = "Drop several pictures or a folder, to see which of them are in your library."
            say("checkbox-multiple-marked-outline", "Look up many at once", text, choose)
        elif not state.review.queries:
            say("folder-open-outline", "No pictures there", "Try another folder.", choose)
        else:
            say("check", "None in this group", "Choose another group above.")

    def _show_selected(self) -> None:
        lookup, query = self._current(), self.query()
        match = lookup.candidate if lookup else None
        self.comparison.show_query(query.source if query else None)
        self.comparison.show_match(match)
        if lookup and not lookup.results:
            self.comparison.say("Unreadable", printable(lookup.note))
        elif lookup and lookup.results and not match:
            searched = phrases.count(lookup.results.searched, "photo")
            self.comparison.say(f"No match in {searched}", lookup.note or "Press Return to see lookalikes.")
        for button in (self.accept, self.reject):
            button.setEnabled(match is not None)
        self.changed.emit()
