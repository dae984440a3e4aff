"""The search that is in view: running it, and narrowing its results by folder and date."""

from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Control, Excerpt, Library, Lookup, Match, Results, Verdict
from inlier.gui.state.places import Search
from inlier.gui.work.backend import Backend

_USUAL, _MOST = 60, 1000  # results to ask for: at first, and again if all of those are matches
_LOOKALIKES = 12  # without the network, further ones seldom look alike


class SearchState(QObject):
    started = Signal()
    answered = Signal()
    failed = Signal(str)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.search: Search | None = None
        self.found: list[Match] = []  # the matches and a few lookalikes, without the query's own file
        self.is_unreadable = False
        self.folder: Path | None = None
        self.period = ""  # the start of an ISO date: nothing, a year, or a year and a month
        self._backend, self._control = backend, Control()

    def show(self, search: Search | None) -> None:
        """Turn to a search, and run it unless it has its results. The one before is cancelled."""
        self.cancel()
        self.search, self.found, self.is_unreadable, self._control = search, [], False, Control()
        self.started.emit()
        if search and search.results:
            self._take(search, search.results)
        elif search:
            work = partial(_run, self._backend.library, search, self._control)
            self._backend.searching.submit(work, partial(self._take, search), self._fail, key=self)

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

    def _take(self, search: Search, results: Results) -> None:
        search.results, self.folder, self.period = results, None, ""
        others = [match for match in results.matches if match.path != search.query.own_path]
        lookalikes = [match for match in others if not match.verified]
        shown = _USUAL if results.coverage else _LOOKALIKES
        self.found = [match for match in others if match.verified] + lookalikes[:shown]
        self.answered.emit()

    def _fail(self, problem: str) -> None:
        self.is_unreadable = not (self.search and self.search.region)  # with a region, the box is at fault
        self.failed.emit(problem)


def _run(library: Library, search: Search, control: Control) -> Results:
    ask = partial(library.search, search.query.source, region=search.region, control=control)
    results = ask(top=_USUAL)
    return ask(top=_MOST) if sum(match.verified for match in results.matches) == _USUAL else results
