"""Looking up many pictures, one at a time so that other searches can cut in."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Lookup, Match, Outcome, pictures_in
from inlier.gui.backend import Backend

_TOP = 10


@dataclass(frozen=True)
class Reviewed(Lookup):
    """A lookup on which the user has had the last word."""

    accepted: bool = False

    @property
    def outcome(self) -> Outcome:
        return Outcome.MATCHED if self.accepted else Outcome.NOT_FOUND

    @property
    def note(self) -> str:
        return f"{'Accepted' if self.accepted else 'Rejected'} on review. {super().note}".strip()

    @property
    def matches(self) -> list[Match]:
        return super().matches if self.accepted else []


def candidate(lookup: Lookup) -> Match | None:
    """The match that there is to accept or reject."""
    return next(iter(Lookup(lookup.query, lookup.results).matches), None)


def _expand(paths: list[Path]) -> list[Path]:
    return list(dict.fromkeys(file for path in paths for file in (pictures_in(path) if path.is_dir() else [path])))


class Batch(QObject):
    added = Signal(int)  # a place in `lookups`
    progressed = Signal()

    def __init__(self, backend: Backend, paths: list[Path]) -> None:
        super().__init__()
        self._backend = backend
        self.paths = paths
        self.queries: list[Path] | None = None  # until the folders have been listed
        self.lookups: list[Lookup] = []
        self.paused = False
        backend.reading.submit(partial(_expand, paths), self._listed, self._fail)

    @property
    def finished(self) -> bool:
        return self.queries is not None and len(self.lookups) == len(self.queries)

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._backend.searching.drop(self)
        self._next()

    def review(self, at: int, accepted: bool) -> None:
        self.lookups[at] = Reviewed(self.lookups[at].query, self.lookups[at].results, accepted=accepted)

    def _listed(self, queries: list[Path]) -> None:
        self.queries = queries
        self._next()

    def _next(self) -> None:
        if self.queries and not (self.paused or self.finished):
            lookups = self._backend.library.look_up([self.queries[len(self.lookups)]], top=_TOP)
            self._backend.searching.submit(partial(next, lookups), self._add, self._fail, key=self)
        self.progressed.emit()

    def _add(self, lookup: Lookup) -> None:
        self.lookups.append(lookup)
        self.added.emit(len(self.lookups) - 1)
        self._next()

    def _fail(self, problem: str) -> None:
        self.queries = self.queries or []
        self._backend.failed.emit(problem)
        self.set_paused(True)
