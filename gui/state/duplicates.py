"""The library's duplicates. Once they have been found, they follow the library and the user's decisions."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import (
    Change,
    Control,
    DuplicateGroup,
    FolderRule,
    InlierError,
    Member,
    OnProgress,
    Role,
    Stage,
    Trashed,
)
from inlier.gui import phrases
from inlier.gui.phrases import Heading
from inlier.gui.state.catalogue import CatalogueState
from inlier.gui.state.decisions import Decisions, Matter, Step
from inlier.gui.system.trash import move_to_trash
from inlier.gui.work.backend import Backend

_MOST_FOLDERS = 300  # to narrow by; the fullest


class Entry(NamedTuple):
    group: DuplicateGroup
    member: Member

    @property
    def first(self) -> bool:
        return self.member is self.group.members[0]


@dataclass(frozen=True)
class Narrowing:
    folder: Path | None = None
    role: Role | None = None

    def admits(self, member: Member) -> bool:
        is_within = not self.folder or self.folder in member.photo.path.parents
        return is_within and self.role in (None, member.role)


@dataclass(frozen=True)
class Listing:
    """The groups that a narrowing leaves, ready to show. It is made off the interface thread."""

    groups: list[DuplicateGroup] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    spares: list[Member] = field(default_factory=list)  # only those that the narrowing admits
    space_to_win: int = 0
    folders: list[Path] = field(default_factory=list)  # of all groups
    place_of_current: int | None = None

    @classmethod
    def of(cls, every: list[DuplicateGroup], narrowing: Narrowing, current: Path | None) -> Listing:
        groups = [group for group in every if any(map(narrowing.admits, group.members))]
        entries = [Entry(group, member) for group in groups for member in group.members]
        headings = [Heading(at, _heading(entry.group)) for at, entry in enumerate(entries) if entry.first]
        spares = [member for _, member in entries if member.safe_to_lose and narrowing.admits(member)]
        place = next((at for at, entry in enumerate(entries) if entry.member.photo.path == current), None)
        space = sum(member.photo.file_size for member in spares)
        return cls(groups, entries, headings, spares, space, _folders_of(every), place)


def _heading(group: DuplicateGroup) -> str:
    return f"{phrases.count(len(group.members), 'file')} · {phrases.gain(group.space_to_win)}"


def _folders_of(groups: list[DuplicateGroup]) -> list[Path]:
    """List the folders that hold some of the files, and not all of them."""
    own = Counter(member.photo.path.parent for group in groups for member in group.members)
    within: Counter[Path] = Counter()
    for folder, count in own.items():
        within.update(dict.fromkeys((folder, *folder.parents), count))
    return sorted([folder for folder, count in within.most_common() if count < own.total()][:_MOST_FOLDERS])


class _Trashing(NamedTuple):
    items: list[Trashed]
    refusals: dict[Member, str]
    remaining: list[DuplicateGroup]


class DuplicatesState(QObject):
    listed = Signal()
    refused = Signal(list)  # why each of some files stayed, or did not come back
    failed = Signal(str)

    def __init__(self, backend: Backend, catalogue: CatalogueState, decisions: Decisions) -> None:
        super().__init__()
        self.finding, self.trashing = backend.comparing, backend.tidying
        self.groups: list[DuplicateGroup] | None = None  # until they have been found
        self.narrowing, self.listing = Narrowing(), Listing()
        self.current: Path | None = None  # the file that the user is on
        self.refusals: dict[Member, str] = {}  # the spares that could not be moved, with the reasons
        self._backend, self._library, self._catalogue, self._decisions = backend, backend.library, catalogue, decisions
        self._is_watched, self._is_outdated = False, True
        catalogue.changed.connect(self._follow_library)
        backend.indexer.wrote.connect(self._catch_up)
        decisions.changed.connect(self._follow_decision)

    def watch(self, is_watched: bool) -> None:
        """They are brought up to date only while they show."""
        self._is_watched = is_watched
        if is_watched and self._is_outdated and not self.finding.running:
            self._find(self._library.has_compared)

    def find(self) -> None:
        """Start the first scan, or go on with one that was stopped."""
        self._find(lambda: True)

    def scan_again(self) -> None:
        """Compare every photo anew."""

        def prepare() -> bool:
            if not self._library.read_only:
                self._library.forget_comparisons()
            return True

        self.groups, self.refusals = None, {}
        self._find(prepare)

    def narrow(self, narrowing: Narrowing) -> None:
        self.narrowing = narrowing
        self._list()

    def dismiss(self, group: DuplicateGroup) -> None:
        self._decide("Not Duplicates", partial(self._library.dismiss, group), "They are no longer shown as duplicates")
        self._take([other for other in self.groups or [] if other is not group])

    def choose_keeper(self, entry: Entry) -> None:
        self._decide("Keep This One", partial(self._library.choose_keeper, entry.group, entry.member.photo))
        self._backend.deciding.submit(partial(self._library.duplicates_of, entry.group.keeper), self._replace)

    def set_rule(self, folder: Path, rule: FolderRule | None) -> None:
        news = f"“{phrases.name(folder)}” is {rule or 'treated like any other folder'}"
        self._decide("Folder Rule", partial(self._library.set_folder_rule, folder, rule), news)

    def trash(self, spares: Sequence[Member]) -> None:
        self._trash(partial(self._library.trash, spares, move_to_trash))

    def trash_version(self, entry: Entry) -> None:
        def move(**_: object) -> dict[Member, str | None]:
            self._library.trash_version(entry.member.photo, entry.group, move_to_trash)
            return {entry.member: None}

        self._trash(move)

    def restore(self, items: Sequence[Trashed], then: Callable[[int], object]) -> None:
        """Bring files back, and tell `then` how many photos are."""

        def done(outcomes: dict[Trashed, str | None]) -> None:
            self._decisions.changed.emit(Matter.TRASH)
            self.refused.emit([problem for problem in outcomes.values() if problem])
            then(sum(not outcomes[item] for item in items))

        self._backend.deciding.submit(partial(self._library.restore, items), done)

    def _trash(self, move: Callable[..., dict[Member, str | None]]) -> None:
        groups = self.groups or []

        def work(on_progress: OnProgress, control: Control) -> _Trashing:
            before = max((item.id for item in self._library.trashed()), default=0)
            outcomes = move(on_progress=on_progress, control=control)
            items = [item for item in self._library.trashed() if item.id > before]
            refusals = {member: refusal for member, refusal in outcomes.items() if refusal}
            return _Trashing(items, refusals, list(_without({item.path for item in items}, groups)))

        self._stop_finding()
        self.trashing.start(Stage.TRASHING, work, self._take_outcome, self._fail_to_trash)

    def _take_outcome(self, outcome: _Trashing) -> None:
        self.refusals |= outcome.refusals
        self._take(outcome.remaining)
        self.refused.emit(list(outcome.refusals.values()))
        if outcome.items:
            step = Step("Move to Trash", Matter.TRASH, partial(self._undo_trashing, outcome.items))
            self._decisions.record(step, f"Moved {phrases.count(len(outcome.items), 'file')} to the trash")

    def _fail_to_trash(self, problem: str) -> None:
        """Some files may have gone before it failed."""
        self.failed.emit(problem)
        self._decisions.changed.emit(Matter.TRASH)

    def _undo_trashing(self, items: list[Trashed]) -> None:
        if problems := [problem for problem in self._library.restore(items).values() if problem]:
            raise InlierError(phrases.some(problems))

    def _decide(self, label: str, work: Callable[[], Change], news: str = "") -> None:
        self._stop_finding()
        self._decisions.make(label, Matter.DUPLICATES, work, news)

    def _follow_decision(self, matter: Matter) -> None:
        if matter is Matter.TRASH:
            self._backend.indexer.refresh()
        if matter in (Matter.DUPLICATES, Matter.TRASH):
            self._stop_finding()
            self._catalogue.read()
            self.watch(self._is_watched)

    def _follow_library(self) -> None:
        self._is_outdated = True
        self._catch_up()

    def _catch_up(self) -> None:
        if not (self._backend.indexer.task.running or self.trashing.running):
            self.watch(self._is_watched)

    def _stop_finding(self) -> None:
        """What it would find may be outdated by now. A first scan goes on, since nothing shows meanwhile."""
        self._is_outdated = True
        if self.groups is not None:
            self.finding.abandon()

    def _find(self, should_run: Callable[[], bool]) -> None:
        def work(on_progress: OnProgress, control: Control) -> list[DuplicateGroup] | None:
            if not should_run():
                return None
            return self._library.duplicates(recall=True, on_progress=on_progress, control=control)

        def done(groups: list[DuplicateGroup] | None) -> None:
            if groups is not None:
                self._take(groups)
                self._catch_up()

        self._is_outdated = False
        self.finding.start(Stage.PREPARING, work, done, self.failed.emit)

    def _replace(self, newer: list[DuplicateGroup]) -> None:
        """Show some groups as they are now, without waiting for all."""
        by_picture = {member.photo.picture: group for group in newer for member in group.members}
        self._take([by_picture.get(group.keeper.picture, group) for group in self.groups or []])

    def _take(self, groups: list[DuplicateGroup]) -> None:
        self.groups = groups
        self._list()

    def _list(self) -> None:
        def done(listing: Listing) -> None:
            outdated, self.listing = [*self.listing.entries], listing
            self.listed.emit()
            self._backend.filtering.submit(partial(_let_go, outdated))

        self._backend.filtering.submit(
            partial(Listing.of, self.groups or [], self.narrowing, self.current), done, key=self
        )


def _let_go(entries: list[Entry]) -> None:
    """Freeing a long list in one go would stall every thread."""
    while entries:
        entries.pop()


def _without(gone: set[Path], groups: Iterable[DuplicateGroup]) -> Iterable[DuplicateGroup]:
    for group in groups:
        members = tuple(member for member in group.members if member.photo.path not in gone)
        if len(members) > 1:
            yield group if len(members) == len(group.members) else replace(group, members=members)
