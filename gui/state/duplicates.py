"""The groups of duplicates that the last scan found, less those that the user has dealt with."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Control, DuplicateGroup, Member, OnProgress, Stage
from inlier.gui.state.catalogue import CatalogueState
from inlier.gui.system.trash import move_to_trash
from inlier.gui.work.backend import Backend


class DuplicatesState(QObject):
    scanned = Signal()
    tidied = Signal()  # groups or members have gone
    trashed = Signal(int, list)  # how many files went, and why each of the others stayed
    failed = Signal(str)

    def __init__(self, backend: Backend, catalogue: CatalogueState) -> None:
        super().__init__()
        self.task, self._backend, self._catalogue = backend.tidying, backend, catalogue
        self.groups: list[DuplicateGroup] = []
        self.refusals: dict[Member, str] = {}  # the spares that could not be moved, with the reasons

    @property
    def spares(self) -> list[Member]:
        return [member for group in self.groups for member in group.members if member.safe_to_lose]

    @property
    def space_to_win(self) -> int:
        return sum(group.space_to_win for group in self.groups)

    def scan(self) -> None:
        def work(on_progress: OnProgress, control: Control) -> list[DuplicateGroup]:
            return self._backend.library.duplicates(on_progress=on_progress, control=control)

        def done(groups: list[DuplicateGroup]) -> None:
            self.groups, self.refusals = groups, {}
            self.scanned.emit()

        self.task.start(Stage.PREPARING, work, done, self.failed.emit)

    def dismiss(self, group: DuplicateGroup) -> None:
        def done(_: None) -> None:
            self.groups = [other for other in self.groups if other is not group]
            self.tidied.emit()

        self._backend.deciding.submit(partial(self._backend.library.dismiss, group), done)

    def trash(self, spares: Sequence[Member]) -> None:
        def work(on_progress: OnProgress, control: Control) -> dict[Member, str | None]:
            return self._backend.library.trash(spares, move_to_trash, on_progress=on_progress, control=control)

        self.task.start(Stage.TRASHING, work, self._take_outcomes, self.failed.emit)

    def _take_outcomes(self, outcomes: dict[Member, str | None]) -> None:
        gone = {member for member, refusal in outcomes.items() if not refusal}
        refusals = {member: refusal for member, refusal in outcomes.items() if refusal}
        self.refusals |= refusals
        remaining = (
            replace(group, members=tuple(it for it in group.members if it not in gone)) for group in self.groups
        )
        self.groups = [group for group in remaining if len(group.members) > 1]
        self.trashed.emit(len(gone), list(refusals.values()))
        self.tidied.emit()
        self._catalogue.read()
