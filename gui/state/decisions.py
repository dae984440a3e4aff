"""Making the user's decisions, and undoing them."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Change
from inlier.gui.work.backend import Backend

_KEPT = 500  # steps


class Matter(Enum):
    ALBUMS = auto()
    REVIEWS = auto()
    MATCHES = auto()
    TOPICS = auto()
    DUPLICATES = auto()
    TRASH = auto()


class Step(NamedTuple):
    label: str
    matter: Matter
    revert: Callable[[], Step | None]  # gives the step that would make it again, if there is one


class Decisions(QObject):
    """The stacks change only on the deciding lane, so an undo can't overtake the decision that it is meant for."""

    changed = Signal(object)  # a Matter
    made = Signal(str)  # news of something that can be undone
    told = Signal(str)
    stacks_changed = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._done: list[Step] = []
        self._undone: list[Step] = []
        self._waiting = 0

    @property
    def can_undo(self) -> bool:
        return bool(self._done or self._waiting)

    @property
    def undo_label(self) -> str:
        return " ".join(["Undo", *(step.label for step in self._done[-1:])])

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    @property
    def redo_label(self) -> str:
        return " ".join(["Redo", *(step.label for step in self._undone[-1:])])

    def make(
        self, label: str, matter: Matter, work: Callable[[], Change], news: str = "", if_needless: str = ""
    ) -> None:
        def attempt() -> bool:
            if change := work():
                self._push(self._step(label, matter, change))
            return bool(change)

        def done(has_changed: bool) -> None:
            self._finish(matter)
            if has_changed and news:
                self.made.emit(news)
            elif not has_changed and if_needless:
                self.told.emit(if_needless)

        self._submit(attempt, done, matter)

    def record(self, step: Step, news: str) -> None:
        """Note something that has been done elsewhere."""

        def done(_: None) -> None:
            self._finish(step.matter)
            self.made.emit(news)

        self._submit(partial(self._push, step), done, step.matter)

    def undo(self) -> None:
        self._move(self._done, self._undone, "Undone")

    def redo(self) -> None:
        self._move(self._undone, self._done, "Redone")

    def _move(self, source: list[Step], target: list[Step], verb: str) -> None:
        def attempt() -> Step | None:
            if not source:
                return None
            step = source.pop()
            if again := step.revert():
                target.append(again)
            return step

        def done(step: Step | None) -> None:
            self._finish(step.matter if step else None)
            if step:
                self.told.emit(f"{verb}: {step.label}")

        self._submit(attempt, done, Matter.TRASH)  # only restoring can fail half way

    def _submit[Result](self, work: Callable[[], Result], done: Callable[[Result], object], matter: Matter) -> None:
        def failed(problem: str) -> None:
            self._finish(matter)
            self._backend.failed.emit(problem)

        self._waiting += 1
        self._backend.deciding.submit(work, done, failed)
        self.stacks_changed.emit()

    def _finish(self, matter: Matter | None) -> None:
        self._waiting -= 1
        if matter:
            self.changed.emit(matter)
        self.stacks_changed.emit()

    def _push(self, step: Step) -> None:
        self._done[:] = [*self._done[-_KEPT:], step]
        self._undone.clear()

    def _step(self, label: str, matter: Matter, change: Change) -> Step:
        return Step(label, matter, lambda: self._step(label, matter, self._backend.library.undo(change)))
