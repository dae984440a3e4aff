"""The review that is in view: looking its pictures up in the background, and which outcome is listed."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Control, Lookup, OnProgress, Outcome, Progress, Review, Stage
from inlier.gui.work.backend import Backend

_TOP = 10  # results for each picture


class ReviewState(QObject):
    restarted = Signal()
    added = Signal(int)  # a place among the lookups

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.task, self._backend = backend.reviewing, backend
        self.paths: list[Path] = []  # as they were dropped
        self.review: Review | None = None  # until they have been listed
        self.outcome = Outcome.MATCHED

    @property
    def lookups(self) -> list[Lookup]:
        return self.review.lookups if self.review else []

    @property
    def listed(self) -> list[int]:
        """The places of the lookups that have the chosen outcome."""
        return self.review.places_with(self.outcome) if self.review else []

    @property
    def is_unfinished(self) -> bool:
        return bool(self.review and self.review.next_query)

    def start(self, paths: list[Path]) -> None:
        self.paths, self.review = paths, None
        self.task.start(Stage.LOOKING_UP, lambda *_: Review(paths), self._begin, self._backend.failed.emit)
        self.restarted.emit()

    def toggle_pause(self) -> None:
        """Pause or resume. After a failure, go on from the picture that failed."""
        if self.task.running:
            self.task.toggle_pause()
        elif self.review:
            self._begin(self.review)

    def _begin(self, review: Review) -> None:
        self.review, first = review, len(review.lookups)

        def work(on_progress: OnProgress, control: Control) -> None:
            for done, query in enumerate(review.queries[first:], first):
                control.checkpoint()
                on_progress(Progress(Stage.LOOKING_UP, done, len(review.queries)))
                (lookup,) = self._backend.library.look_up([query], top=_TOP)
                self.task.lane.post(partial(self._add, review, lookup))

        self.task.start(Stage.LOOKING_UP, work, lambda _: None, self._backend.failed.emit)

    def _add(self, review: Review, lookup: Lookup) -> None:
        if review is self.review:
            review.add(lookup)
            self.added.emit(len(review.lookups) - 1)
