"""Copies and versions of one photo, and tidying them away."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import Comparison, DuplicateGroup, Match, Member, Photo, Role, Stage, printable
from inlier.gui import dialogs, trash, words
from inlier.gui.backend import Backend
from inlier.gui.lists import Card, PictureList
from inlier.gui.pages.page import Page, Section
from inlier.gui.tasks import TaskMessage
from inlier.gui.viewing.canvas import Canvas
from inlier.gui.viewing.comparison import ComparisonView
from inlier.gui.widgets import Line, Message, Notice, column, push_button, row, split

_ICON = "content-duplicate"
_LISTED = 6  # files that a question or notice names
_INVITATION = (
    "Inlier finds identical files, smaller copies, crops and edits of one photo, and suggests which to keep. "
    "Nothing is removed until you say so, and then only to the trash."
)


class Entry(NamedTuple):
    group: DuplicateGroup
    member: Member

    @property
    def first(self) -> bool:
        return self.member is self.group.members[0]


def _some(lines: list[str], most: int) -> str:
    return "\n".join(lines[:most] + [f"and {len(lines) - most:,} more"] * (len(lines) > most))


def _gain(size: int) -> str:
    return f"{words.space(size)} to win" if size else "all worth keeping"


class DuplicatesPage(Page):
    section = Section.DUPLICATES

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend, self._task = backend, backend.tidying
        self._groups: list[DuplicateGroup] = []
        self._refusals: dict[Member, str] = {}
        self._compared: Entry | None = None
        self.list = PictureList("Groups of duplicates", backend.thumbnails, self._card, lambda entry: entry.first)
        self.comparison = ComparisonView(backend)
        self.comparison.pair.names = self.comparison.aligned.names = "The selected file", "The keeper"
        self.comparison.pair.searchable = False
        self.comparison.lines.setChecked(False)
        self.message, self.working, self.notice = Message(), TaskMessage(self._task, _ICON), Notice()
        self.summary = Line(muted=True)
        self.again = push_button("Scan Again", self._scan)
        self.trash_all = push_button("Trash All Spares…", lambda: self._confirm(self._spares(self.list.items)))
        self.trash = push_button("Move to Trash…", lambda: self._confirm(self._spares(self.list.selected())))
        self.dismiss = push_button("Not Duplicates", self._dismiss)
        self.dismiss.setToolTip("Never show these files as a group again.")
        bar = row(self.summary, self.again, self.trash_all, name="bar", margins=(14, 6))
        side = column(self.list, row(self.dismiss, self.trash, name="foot"))
        self._found = column(bar, split("duplicates", side, self.comparison, 340))
        self._body = QStackedWidget()
        for state in (self.message, self.working, self._found):
            self._body.addWidget(state)
        column(self.notice, self._body, on=self)
        self.setFocusProxy(self.list)
        self.list.moved.connect(self._show_selected)
        self.list.opened.connect(self.opened)
        self.comparison.modes.chosen.connect(self.changed)
        self.message.say(_ICON, "Find duplicates", _INVITATION, ("Scan the Library", self._scan))

    def photos(self) -> list[Photo]:
        return [entry.member.photo for entry in self.list.selected()] if self.groups() else []

    def groups(self) -> list[DuplicateGroup]:
        return self._groups if self._body.currentWidget() is self._found else []

    def canvas(self) -> Canvas | None:
        return self.comparison.canvas if self.groups() else None

    def _card(self, entry: Entry) -> Card:
        group, member = entry
        photo = member.photo
        heading = f"{words.count(len(group.members), 'file')} · {_gain(group.space_to_win)}" * entry.first
        size = f"{photo.width} × {photo.height} · {words.space(photo.file_size)}"
        spare = ("left alone" if member in self._refusals else "spare",) * member.safe_to_lose
        return Card(photo, (size, words.place(photo.path.parent)), (member.role, *spare, *words.badges(photo)), heading)

    def _scan(self) -> None:
        def find() -> list[DuplicateGroup]:
            return self._backend.library.duplicates(on_progress=self._task.note, control=self._task.control)

        self._task.start("Getting ready", find, self._scanned, self._fail, self._return)
        self._show_working()

    def _show_working(self) -> None:
        self.notice.say("")
        self._body.setCurrentWidget(self.working)
        self.changed.emit()

    def _return(self) -> None:
        self._body.setCurrentWidget(self._found if self._groups else self.message)
        if self.isVisible():
            self.list.setFocus()
        self.changed.emit()

    def _fail(self, problem: str) -> None:
        self._tell(problem)
        self._return()

    def _tell(self, text: str) -> None:
        self.notice.say(text, ("Dismiss", self.notice.hide))

    def _scanned(self, groups: list[DuplicateGroup]) -> None:
        self._refusals = {}
        self.message.say("check", "No duplicates", "No photo here is a copy of another.", ("Scan Again", self._scan))
        if self._backend.catalogue and self._backend.catalogue.status.unfinished:
            self._tell("Indexing is unfinished, so some photos were not compared.")
        self._fill(groups, 1)

    def _fill(self, groups: list[DuplicateGroup], current: int) -> None:
        self._groups = groups
        self.list.fill([Entry(group, member) for group in groups for member in group.members], current)
        spares, size = self._spares(self.list.items), sum(group.space_to_win for group in groups)
        counts = words.count(len(groups), "group"), words.count(len(spares), "spare file"), _gain(size)
        self.summary.setText(" · ".join(counts))
        self.trash_all.setEnabled(bool(spares))
        self._return()

    def _keep_only(self, groups: list[DuplicateGroup]) -> None:
        self.message.say("check", "All tidy", "No group is left to look at.", ("Scan Again", self._scan))
        self._fill([group for group in groups if len(group.members) > 1], max(self.list.currentIndex().row(), 0))

    def _show_selected(self) -> None:
        entry = self.list.current()
        self.trash.setEnabled(bool(self._spares(self.list.selected())))
        self.dismiss.setEnabled(entry is not None)
        if entry is not self._compared:
            self._compared = entry
            self._compare(entry)
        self.changed.emit()

    def _compare(self, entry: Entry | None) -> None:
        self._backend.searching.drop(self)
        self.comparison.show_query(entry.member.photo.path if entry else None)
        self.comparison.show_match(None)
        if not entry:
            self.comparison.say("Select a file", "It is compared with the keeper of its group.")
            return
        self._explain(entry)
        if not entry.first:
            work = partial(self._backend.library.match, entry.member.photo.path, entry.group.keeper.path)
            failed = partial(self.comparison.say, "These could not be compared")
            self._backend.searching.submit(work, partial(self._show_comparison, entry), failed, key=self)

    def _show_comparison(self, entry: Entry, comparison: Comparison) -> None:
        self.comparison.show_match(Match(**vars(comparison), photo=entry.group.keeper, score=0))
        self._explain(entry, comparison)

    def _explain(self, entry: Entry, comparison: Comparison | None = None) -> None:
        group, member = entry
        headline = "The keeper" if entry.first else member.role.capitalize()
        if comparison and comparison.relation and member.role is not Role.IDENTICAL:
            headline += f": {comparison.relation}"
        detail = f"Keep {words.name(group.keeper.path)}. {group.reason}"
        if member.covered_by and member.covered_by != group.keeper:
            detail = f"Safe to lose while {words.place(member.covered_by.path)} stays"
        elif member.why_it_stays:
            detail = f"Not safe to lose: {member.why_it_stays}."
        self.comparison.say(headline, printable(self._refusals.get(member, detail)))

    def _dismiss(self) -> None:
        def done(_: None) -> None:
            self._keep_only([group for group in self._groups if group is not entry.group])

        if entry := self.list.current():
            self._backend.reading.submit(partial(self._backend.library.dismiss, entry.group), done)

    @staticmethod
    def _spares(entries: Sequence[Entry]) -> list[Member]:
        return [entry.member for entry in entries if entry.member.safe_to_lose]

    def _confirm(self, spares: list[Member]) -> None:
        def discard() -> None:
            def work() -> dict[Member, str | None]:
                task = self._task
                return self._backend.library.trash(
                    spares, trash.move_to_trash, on_progress=task.note, control=task.control
                )

            self._task.start(Stage.TRASHING, work, self._discarded, self._fail, self._return)
            self._show_working()

        size = words.space(sum(member.photo.file_size for member in spares))
        paths = _some([words.place(member.photo.path) for member in spares], _LISTED)
        question = f"Move {words.count(len(spares), 'spare file')} ({size}) to the trash?\n\n{paths}\n\n"
        promise = "A file goes only if it is unchanged, and so is the copy that stays."
        dialogs.ask(self, question + promise, ("Move to Trash", discard), wary=True)

    def _discarded(self, outcomes: dict[Member, str | None]) -> None:
        gone = {member for member, refusal in outcomes.items() if not refusal}
        refusals = {member: refusal for member, refusal in outcomes.items() if refusal}
        self._refusals |= refusals
        moved = f"Moved {words.count(len(gone), 'file')} to the trash." if gone else "Nothing was moved."
        self._tell(printable(_some([moved, *refusals.values()], _LISTED)))
        self._keep_only(
            [replace(group, members=tuple(it for it in group.members if it not in gone)) for group in self._groups]
        )
        self._backend.indexer.index()
