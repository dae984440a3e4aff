"""The review that is open: looking its pictures up in the background, and deciding on them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Control, Decision, Lookup, OnProgress, Outcome, Photo, Review, Stage
from inlier.gui.state.catalogue import CatalogueState
from inlier.gui.state.decisions import Decisions, Matter
from inlier.gui.state.shelf import Shelf
from inlier.gui.work.backend import Backend

_TALLIES = 5000  # at most, while a review runs, since each goes through all of it
_LABELS = {
    Decision.ACCEPTED: "Match",
    Decision.ASSIGNED: "Assign Photo",
    Decision.REJECTED: "Not a Match",
    Decision.NONE: "None Matches",
}


@dataclass(frozen=True)
class Tally:
    """A review at one moment. It is made off the interface thread."""

    moment: float = 0
    lookups: list[Lookup | None] = field(default_factory=list)
    found: list[Lookup] = field(default_factory=list)  # those that have been looked up
    places: dict[Outcome, list[int]] = field(default_factory=lambda: {outcome: [] for outcome in Outcome})
    decided: int = 0
    caveat: str = ""  # why "not found" can't be said yet

    @classmethod
    def of(cls, review: Review) -> Tally:
        moment, lookups, places = time.monotonic(), list(review.lookups), cls().places
        for at, lookup in enumerate(lookups):
            if lookup:
                places[lookup.outcome].append(at)
        found = [lookup for lookup in lookups if lookup]
        caveats = (each.caveat for each in found if each.outcome is Outcome.NEEDS_A_LOOK and _is_premature(each))
        return cls(moment, lookups, found, places, sum(each.is_decided for each in found), next(caveats, ""))


def _is_premature(lookup: Lookup) -> bool:
    return bool(lookup.results and (lookup.results.unfinished or not lookup.results.searched))


class ReviewState(QObject):
    opened = Signal()  # another review, or none
    changed = Signal()  # some of its lookups

    def __init__(self, backend: Backend, catalogue: CatalogueState, shelf: Shelf, decisions: Decisions) -> None:
        super().__init__()
        self.task, self._backend, self._shelf, self._decisions = backend.reviewing, backend, shelf, decisions
        self.review: Review | None = None
        self.tally = Tally()
        self.problem = ""  # why none could be opened
        self.chosen: Outcome | None = None  # until the user chooses, or decides
        self._is_outdated = False
        decisions.changed.connect(self._follow_decision)
        catalogue.changed.connect(self._follow_library)
        backend.indexer.wrote.connect(self._catch_up)
        shelf.changed.connect(self._close_if_deleted)

    @property
    def outcome(self) -> Outcome:
        """Whose lookups are listed."""
        return self.chosen or next(filter(self.tally.places.get, Outcome), Outcome.MATCHED)

    def start(self, paths: list[Path]) -> None:
        self._open(partial(self._backend.library.reviews.create, paths))

    def show(self, number: int) -> None:
        """Open a saved review. The one before stops where it is."""
        if not (self.review and self.review.id == number) and (saved := self._shelf.reviews.get(number)):
            self._open(partial(self._backend.library.reviews.open, saved.name))

    def toggle_pause(self) -> None:
        """Pause or resume. After a failure, go on from the picture that failed."""
        if self.task.running:
            self.task.toggle_pause()
        else:
            self._run()

    def decide(self, lookup: Lookup, photo: Photo | None, decision: Decision) -> None:
        if lookup.results:
            self.chosen = self.outcome
            work = partial(self._backend.library.decide, lookup.results, photo, decision)
            self._decisions.make(_LABELS[decision], Matter.MATCHES, work)

    def _open(self, fetch: Callable[[], Review]) -> None:
        def work(*_: object) -> tuple[Review, Tally]:
            review = fetch()
            return review, Tally.of(review)

        self.review, self.tally, self.problem = None, Tally(), ""
        self.task.start(Stage.PREPARING, work, lambda opened: self._begin(*opened), self._fail)
        self.opened.emit()

    def _begin(self, review: Review, tally: Tally) -> None:
        self.review, self.tally = review, tally
        self.chosen = Outcome.NEEDS_A_LOOK if tally.places[Outcome.NEEDS_A_LOOK] else None
        self._shelf.read()
        self._run()
        self.opened.emit()

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self.opened.emit()

    def _run(self) -> None:
        if not (review := self.review):
            return

        def work(on_progress: OnProgress, control: Control) -> Tally:
            for done, _ in enumerate(review.run(on_progress=on_progress, control=control)):
                if not done % (1 + len(review.queries) // _TALLIES):
                    self.task.lane.post(partial(self._take, review, Tally.of(review)))
            return Tally.of(review)

        self._is_outdated = False
        self.task.start(Stage.LOOKING_UP, work, partial(self._take, review), self._backend.failed.emit)

    def _take(self, review: Review, tally: Tally) -> None:
        if review is self.review and tally.moment >= self.tally.moment:  # two threads make them
            self.tally = tally
            self.changed.emit()

    def _follow_decision(self, matter: Matter) -> None:
        if matter is Matter.MATCHES and (review := self.review):
            self._backend.deciding.submit(partial(_refreshed, review), partial(self._take, review), key=self)

    def _follow_library(self) -> None:
        self._is_outdated = True
        self._catch_up()

    def _catch_up(self) -> None:
        """Check the unmatched pictures again once indexing has come to rest."""
        if self._is_outdated and not (self._backend.indexer.task.running or self.task.paused):
            self._run()

    def _close_if_deleted(self) -> None:
        if self.review and self.review.id and self.review.id not in self._shelf.reviews:
            self.task.cancel()
            self.review, self.tally = None, Tally()
            self.opened.emit()


def _refreshed(review: Review) -> Tally:
    review.refresh()
    return Tally.of(review)
