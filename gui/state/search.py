"""The search that is in view: running it, and narrowing its results by folder and date."""

from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import (
    Advice,
    Control,
    Decision,
    Excerpt,
    Library,
    Lookup,
    Match,
    Results,
    Verdict,
    advise,
    is_descriptor,
)
from inlier.gui.state.decisions import Decisions, Matter
from inlier.gui.state.places import Search
from inlier.gui.work.backend import Backend

_USUAL, _MOST = 60, 1000  # results to ask for: at first, and again if all of those are matches
_LOOKALIKES = 12  # without the network, further ones seldom look alike


class SearchState(QObject):
    started = Signal()
    answered = Signal()
    advised = Signal(object)  # an Advice, if nothing matches
    failed = Signal(str)

    def __init__(self, backend: Backend, decisions: Decisions) -> None:
        super().__init__()
        self._decisions, self._decided = decisions, 0
        decisions.changed.connect(self._follow_decision)
        self.search: Search | None = None
        self.found: list[Match] = []  # the matches and a few lookalikes, without the query's own file
        self.is_unreadable = False
        self.folder: Path | None = None
        self.period = ""  # the start of an ISO date: nothing, a year, or a year and a month
        self._backend, self._control, self._is_watched = backend, Control(), False

    def show(self, search: Search | None) -> None:
        """Turn to a search, and run it unless it has its results. The one before is cancelled."""
        self.cancel()
        self.search, self.found, self.is_unreadable, self._control = search, [], False, Control()
        self.started.emit()
        if search and search.results:
            self._take(search, search.results)
        if search and (not search.results or search.decisions != self._decided):
            self._start(search)

    def decide(self, match: Match, decision: Decision | None) -> None:
        if self.results:
            label, news = ("Not a Match", "It is no longer a match for this picture") if decision else ("Take Back", "")
            work = partial(self._backend.library.decide, self.results, match.photo, decision)
            self._decisions.make(label, Matter.MATCHES, work, news)

    def watch(self, is_watched: bool) -> None:
        """Only a search that shows is run again after a decision."""
        self._is_watched = is_watched

    def run_again(self) -> None:
        if self.search:
            self.search.results = self.search.selected = None
            self.show(self.search)

    def cancel(self) -> None:
        self._control.cancel()
        self._backend.searching.drop(self)

    @property
    def results(self) -> Results | None:
        return self.search.results if self.search else None

    @property
    def shown(self) -> list[Match]:
        """The results that the folder and period leave, by verdict."""
        kept = [
            match
            for match in self.found
            if self.folder in (None, match.path.parent) and match.photo.date.isoformat().startswith(self.period)
        ]
        return sorted(kept, key=lambda match: list(Verdict).index(match.verdict))

    @property
    def folders(self) -> list[Path]:
        return sorted({match.path.parent for match in self.found})

    @property
    def months(self) -> list[date]:
        """The first day of each month that has a result, the latest first."""
        return sorted({match.photo.date.date().replace(day=1) for match in self.found}, reverse=True)

    def lookups(self) -> list[Lookup]:
        """Give what is shown, for export."""
        if not (self.search and self.search.results):
            return []
        query, shown = self.search.query, replace(self.search.results, matches=tuple(self.shown))
        file = query.source.file if isinstance(query.source, Excerpt) else query.source
        return [Lookup(query.name if isinstance(file, bytes) else str(file), shown)]

    def _follow_decision(self, matter: Matter) -> None:
        if matter is Matter.MATCHES:
            self._decided += 1
            if self._is_watched and self.search and self.search.results:
                self._start(self.search)

    def _start(self, search: Search) -> None:
        def done(decided: int, results: Results) -> None:
            search.decisions = decided
            self._take(search, results)

        work = partial(_run, self._backend.library, search, self._control)
        self._backend.searching.submit(work, partial(done, self._decided), self._fail, key=self)

    def _take(self, search: Search, results: Results) -> None:
        search.results, self.folder, self.period = results, None, ""
        others = [match for match in results.matches if match.path != search.query.own_path]
        lookalikes = [match for match in others if not match.verified]
        shown = _USUAL if results.coverage else _LOOKALIKES
        self.found = [match for match in others if match.verified] + lookalikes[:shown]
        self.answered.emit()
        if results.searched and not any(match.verified for match in others):
            work = partial(_advice, self._backend.library, search)
            self._backend.searching.submit(work, self.advised.emit, lambda _: None, key=self)

    def _fail(self, problem: str) -> None:
        self.is_unreadable = not (self.search and self.search.region)  # with a region, the box is at fault
        self.failed.emit(problem)


def _run(library: Library, search: Search, control: Control) -> Results:
    ask = partial(library.search, search.query.source, region=search.region, control=control)
    results = ask(top=_USUAL)
    return ask(top=_MOST) if sum(match.verified for match in results.matches) == _USUAL else results


def _advice(library: Library, search: Search) -> Advice | None:
    source = search.query.source
    if not isinstance(source, Excerpt) and is_descriptor(source):
        return None
    return advise(library.describe(source), search.region)
