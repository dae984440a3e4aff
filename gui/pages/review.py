"""A saved review: many pictures, sorted by outcome, and the user's decision about each."""

import math
import time
from bisect import bisect_left
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import Decision, Lookup, Match, Outcome, Photo, Region, printable
from inlier.gui import phrases
from inlier.gui.pages.page import Page, show_body, viewing_of
from inlier.gui.pages.picker import PhotoPicker
from inlier.gui.state.places import Place, Query, Search, Section, Subject, Viewing
from inlier.gui.state.session import Session
from inlier.gui.viewers.comparison import ComparisonView
from inlier.gui.widgets.cards import Card
from inlier.gui.widgets.controls import Line, Segments, progress_bar, push_button
from inlier.gui.widgets.layout import column, row, split
from inlier.gui.widgets.lists import PictureGrid, PictureList
from inlier.gui.widgets.messages import Message, Notice

_OUTCOMES = list(Outcome)
_ICON = "checkbox-multiple-marked-outline"
_CANDIDATE_TILE = 96
_REACTION_SECONDS = 0.3  # a key that comes sooner was meant for the pair before


def _card_of_candidate(match: Match) -> Card:
    lines = phrases.finding(match), phrases.place(match.path)
    return Card(match.photo, lines, phrases.decided(match), title=_standing(match))


def _standing(match: Match) -> str:
    if match.verified or match.decision in (None, Decision.NONE):
        return phrases.VERDICTS[match.verdict]
    return "Not a match" if match.decision is Decision.REJECTED else "Your choice"


def _shown_first(lookup: Lookup) -> Match | None:
    return next(iter(lookup.chosen), lookup.candidate)


class ReviewPage(Page):
    section = Section.REVIEW

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._state = session, session.review
        self._is_inviting = True  # to start a review, whichever is open
        self._shown: Lookup | None = None
        self._replaced_at = -math.inf  # when the pair that shows last changed without the user's choosing another
        thumbnails = session.backend.thumbnails
        self.tabs = Segments(outcome.capitalize() for outcome in _OUTCOMES)
        self.list = PictureList("Pictures that were looked up", thumbnails, self._card)  # of places
        self.candidates = PictureGrid("Candidates", thumbnails, _card_of_candidate)
        self.candidates.show_one_row(_CANDIDATE_TILE)
        self.comparison, self.message, self.notice = ComparisonView(session.backend), Message(), Notice()
        self.status, self.position, self._progress = Line(muted=True), Line(muted=True), progress_bar("Looking up")
        self._progress.setFixedWidth(70)
        self.pause = push_button("Pause", self._state.toggle_pause)
        self.accept = push_button("Match (Y)", partial(self._decide, Decision.ACCEPTED))
        self.reject = push_button("Not This (N)", partial(self._decide, Decision.REJECTED))
        self.none = push_button("None (X)", partial(self._decide, Decision.NONE))
        self.assign = push_button("Assign… (A)", self._pick)
        self.none.setToolTip("Confirm that none of the candidates matches.")
        self.assign.setToolTip("Choose the matching photo from the library by hand.")
        self._lay_out()
        self._connect()
        self._start_over()

    def _lay_out(self) -> None:
        pairs = (row(*two, margins=(0, 0)) for two in ((self.accept, self.reject), (self.none, self.assign)))
        foot = row(column(self.position, *pairs, gap=6), name="foot", margins=(12, 8))
        self._bar = row(self.tabs, self.status, self._progress, self.pause, name="bar", gap=10)
        self._both = split("lookups", column(self.list, foot), column(self.comparison, self.candidates), 300)
        self._body = QStackedWidget()
        self._body.addWidget(self.message)
        self._body.addWidget(self._both)
        column(self._bar, self.notice, self._body, on=self)
        self.setFocusProxy(self.list)

    def _connect(self) -> None:
        # A button's own shortcut clicks a moment later, when a quick reviewer has moved on.
        keys = {"Y": self.accept.click, "N": self.reject.click, "X": self.none.click, "A": self.assign.click}
        for key, handler in keys.items():
            shortcut = QShortcut(QKeySequence(key), self._both)
            shortcut.setAutoRepeat(False)  # a held key would decide on pictures that nobody has seen
            shortcut.activated.connect(handler)
        for key, by in (("Left", -1), ("Right", 1)):
            step = QShortcut(QKeySequence(key), self.list)
            step.setContext(Qt.ShortcutContext.WidgetShortcut)
            step.activated.connect(partial(self._step, by))
        self.tabs.chosen.connect(self._choose_outcome)
        self.list.moved.connect(self._show_selected)
        self.list.opened.connect(partial(self._search, None))
        self.list.viewed.connect(self.viewed)
        self.candidates.moved.connect(self._show_candidate)
        self.follow(self.candidates)
        self.comparison.pair.boxed.connect(self._search)
        self.comparison.query_arrived.connect(self.changed)
        self._state.opened.connect(self._start_over)
        self._state.changed.connect(self._refill)
        self._state.task.changed.connect(self._show_progress)

    def present(self, subject: Subject) -> None:
        if isinstance(subject, int):
            self._state.show(subject)
        self._is_inviting = subject is None
        self._refill()

    def title(self) -> str:
        review = None if self._is_inviting else self._state.review
        return self._session.shelf.reviews.get(review.id, review).name if review else self.section

    def photos(self) -> list[Photo]:
        return [match.photo for match in self.candidates.selected()]

    def viewing(self) -> Viewing | None:
        return viewing_of(self.candidates, lambda match: match.photo)

    def query(self) -> Query | None:
        return Query.file(Path(self._shown.query)) if self._shown and self._shown.results else None

    def lookups(self) -> list[Lookup]:
        return [] if self._is_inviting else self._state.tally.found

    def comparison_view(self) -> ComparisonView | None:
        return self.comparison if self.query() else None

    def _card(self, at: int) -> Card:
        lookup = self._state.tally.lookups[at]
        assert lookup
        path, badges = Path(lookup.query), ("decided",) if lookup.is_decided else ()
        if match := _shown_first(lookup):
            standing = f"{_standing(match)} {phrases.within(match.position)}".strip()
            return Card(path, (standing, phrases.name(match.path)), badges)
        return Card(path, (phrases.place(path.parent),), badges)

    def _search(self, region: Region | None) -> None:
        if query := self.query():
            query = query.at(self.comparison.query_position) if region else query
            self.requested.emit(Place(Section.SEARCH, Search(query, region)))

    def _step(self, by: int) -> None:
        if self.candidates.items:
            self.candidates.go_to(self.candidates.currentIndex().row() + by)
            self.candidates.scrollTo(self.candidates.currentIndex())

    def _decide(self, decision: Decision) -> None:
        """It is about the candidate that shows. After a rejection the next one does."""
        match = None if decision is Decision.NONE else self.candidates.current()
        if self._shown and time.monotonic() > self._replaced_at + _REACTION_SECONDS:
            self._state.decide(self._shown, match.photo if match else None, decision)
            if decision is not Decision.REJECTED:
                self.list.go_to(self.list.currentIndex().row() + 1)

    def _pick(self) -> None:
        if lookup := self._shown:
            assign = partial(self._state.decide, lookup, decision=Decision.ASSIGNED)
            PhotoPicker(self, self._session, Path(lookup.query), assign).open()

    def _start_over(self) -> None:
        """Begin at the first picture that awaits a decision."""
        self.list.fill([])
        self._refill()
        lookups = (self._state.tally.lookups[at] for at in self.list.items)
        if first := next((row for row, lookup in enumerate(lookups) if lookup and not lookup.is_decided), 0):
            self.list.go_to(first)

    def _choose_outcome(self, index: int) -> None:
        self._state.chosen = _OUTCOMES[index]
        self._start_over()

    def _refill(self) -> None:
        state, places = self._state, self._state.tally.places
        with QSignalBlocker(self.tabs):
            self.tabs.buttons[_OUTCOMES.index(state.outcome)].setChecked(True)
        for button, outcome in zip(self.tabs.buttons, _OUTCOMES, strict=True):
            button.setText(f"{outcome.capitalize()}  {len(places[outcome]):,}")
        listed, place = [] if self._is_inviting else places[state.outcome], self.list.current()
        before = self._pair()
        if listed != self.list.items:
            self.list.refill(listed, bisect_left(listed, place or 0))
        self.list.viewport().update()
        self._show_selected()
        if before and before != self._pair():
            self._replaced_at = time.monotonic()
        self._show_progress()

    def _pair(self) -> tuple[str, Path | None] | None:
        match = self.candidates.current()
        return (self._shown.query, match.path if match else None) if self._shown else None

    def _show_progress(self) -> None:
        state, progress, found = self._state, self._state.task.progress, self._state.tally.found
        total, is_busy = len(state.tally.lookups), bool(progress and progress.total)
        self._bar.setVisible(bool(state.review) and not self._is_inviting)
        if len(found) < total:
            self.status.setText(f"{len(found):,} of {total:,} looked up")
        elif progress and is_busy:
            self.status.setText(f"Checking again: {progress.done:,} of {progress.total:,}")
        else:
            self.status.setText(f"{state.tally.decided:,} of {total:,} decided")
        self.status.setToolTip(self.status.text())
        self._progress.setRange(0, progress.total if progress and is_busy else total)
        self._progress.setValue(progress.done if progress and is_busy else len(found))
        self.pause.setText("Pause" if state.task.running and not state.task.paused else "Resume")
        for widget in (self._progress, self.pause):
            widget.setVisible(is_busy or len(found) < total)
        caveat = state.tally.caveat
        self.notice.say(f"{caveat} Inlier looks again when it has more." if caveat and not self._is_inviting else "")
        self._choose_body()

    def _choose_body(self) -> None:
        state, say, choose = self._state, self.message.say, ("Choose a Folder…", self.lookups_wanted.emit)
        show_body(self._body, self._both if self.list.items else self.message, self)
        if self._is_inviting or not (state.review or state.task.running or state.problem):
            text = "Drop several pictures or a folder, to see which of them are in your library. It is saved as you go."
            say(_ICON, "Look up many at once", text, choose)
        elif state.problem:
            say("folder-open-outline", "Nothing to look up", state.problem, choose)
        elif state.task.running and not (state.tally.found or state.task.paused):
            say("magnify", "Looking them up", "The first search can take a little longer.", busy=True)
        else:
            say("check", "None in this group", "Choose another group above.")
        self.changed.emit()

    def _show_selected(self) -> None:
        at, review = self.list.current(), self._state.review
        lookup = self._state.tally.lookups[at] if review and at is not None else None
        self.position.setText(f"{self.list.currentIndex().row() + 1:,} of {len(self.list.items):,}" if lookup else "")
        if lookup is self._shown:
            return
        pair, self._shown = self._pair(), lookup
        self.comparison.show_query(review.queries[at] if review and lookup and lookup.results else None)
        candidates, first = (lookup.candidates, _shown_first(lookup)) if lookup else ([], None)
        if lookup:  # the user's pick stays while it awaits a decision
            first = next(
                (each for each in candidates if (lookup.query, each.path) == pair and not each.decision), first
            )
        self.candidates.fill(candidates, candidates.index(first) if first else None)
        self.candidates.setVisible(bool(candidates))

    def _show_candidate(self) -> None:
        lookup, match = self._shown, self.candidates.current()
        self.comparison.show_match(match)
        if lookup and not lookup.results:
            self.comparison.say("Unreadable", printable(lookup.note))
        elif lookup and lookup.results and not match:
            searched = phrases.count(lookup.results.searched, "photo")
            headline = "You said that none matches" if lookup.is_decided else f"No match in {searched}"
            self.comparison.say(headline, lookup.note or "The nearest photos are below. Return shows more.")
        elif lookup and match and lookup.outcome is Outcome.NEEDS_A_LOOK and not (match.doubt or match.decision):
            self.comparison.say(phrases.finding(match), f"{lookup.note} {phrases.grounds(match)}")
        for button in (self.accept, self.reject):
            button.setEnabled(match is not None)
        for button in (self.none, self.assign):
            button.setEnabled(bool(lookup and lookup.results))
        self.changed.emit()
