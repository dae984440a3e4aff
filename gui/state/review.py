"""The review that is open: looking its pictures up in the background, and deciding on them."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Control, Decision, Lookup, OnProgress, Outcome, Photo, Review, Stage
from inlier.gui.state.catalogue import CatalogueState
from inlier.gui.state.decisions import Decisions, Matter
from inlier.gui.state.shelf import Shelf
from inlier.gui.work.backend import Backend

_LABELS = {
    Decision.ACCEPTED: "Match",
    Decision.ASSIGNED: "Assign Photo",
    Decision.REJECTED: "Not a Match",
    Decision.NONE: "None Matches",
}


class ReviewState(QObject):
    opened = Signal()  # another review, or none
    changed = Signal()  # some of its lookups

    def __init__(self, backend: Backend, catalogue: CatalogueState, shelf: Shelf, decisions: Decisions) -> None:
        super().__init__()
        self.task, self._backend, self._shelf, self._decisions = backend.reviewing, backend, shelf, decisions
        self.review: Review | None = None
        self.lookups: list[Lookup | None] = []  # as they were at the last signal
        self.problem = ""  # why none could be opened
        self.chosen: Outcome | None = None  # until the user chooses, or decides
        self._is_outdated = False
        decisions.changed.connect(self._follow_decision)
        catalogue.changed.connect(self._follow_library)
        backend.indexer.wrote.connect(self._catch_up)
        shelf.changed.connect(self._close_if_deleted)

    @property
    def found(self) -> list[Lookup]:
        return [lookup for lookup in self.lookups if lookup]

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(lookup.outcome for lookup in self.lookups if lookup)

    @property
    def outcome(self) -> Outcome:
        """Whose lookups are listed."""
        return self.chosen or next(filter(self.counts.__getitem__, Outcome), Outcome.MATCHED)

    @property
    def listed(self) -> list[int]:
        """The places of the lookups that have the chosen outcome."""
        outcome = self.outcome
        return [at for at, lookup in enumerate(self.lookups) if lookup and lookup.outcome is outcome]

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
        self.review, self.lookups, self.problem = None, [], ""
        self.task.start(Stage.PREPARING, lambda *_: fetch(), self._begin, self._fail)
        self.opened.emit()

    def _begin(self, review: Review) -> None:
        self.review, self.lookups = review, list(review.lookups)
        self.chosen = Outcome.NEEDS_A_LOOK if self.counts[Outcome.NEEDS_A_LOOK] else None
        self._shelf.read()
        self._run()
        self.opened.emit()

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self.opened.emit()

    def _run(self) -> None:
        if not (review := self.review):
            return

        def work(on_progress: OnProgress, control: Control) -> None:
            for _ in review.run(on_progress=on_progress, control=control):
                self.task.lane.post(self._take)

        self._is_outdated = False
        self.task.start(Stage.LOOKING_UP, work, lambda _: self._take(), self._backend.failed.emit)

    def _take(self) -> None:
        if self.review:
            self.lookups = list(self.review.lookups)
            self.changed.emit()

    def _follow_decision(self, matter: Matter) -> None:
        if matter is Matter.MATCHES and self.review:
            self._backend.deciding.submit(self.review.refresh, lambda _: self._take(), key=self)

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
            self.review, self.lookups = None, []
            self.opened.emit()
