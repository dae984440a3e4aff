"""Copies and versions of one photo, and tidying them away."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QStackedWidget, QWidget

from inlier.engine.api import Comparison, DuplicateGroup, Match, Member, Photo, Role, printable
from inlier.gui import phrases
from inlier.gui.pages.page import Page
from inlier.gui.state.places import Section
from inlier.gui.state.session import Session
from inlier.gui.viewers.comparison import ComparisonView
from inlier.gui.widgets import dialogs
from inlier.gui.widgets.controls import Line, push_button
from inlier.gui.widgets.layout import column, row, split
from inlier.gui.widgets.lists import Card, PictureList
from inlier.gui.widgets.messages import Message, Notice
from inlier.gui.widgets.progress import TaskMessage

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


def _some(lines: list[str]) -> str:
    if len(lines) > _LISTED:
        lines = [*lines[:_LISTED], f"and {len(lines) - _LISTED:,} more"]
    return "\n".join(lines)


def _gain(size: int) -> str:
    return f"{phrases.space(size)} to win" if size else "all worth keeping"


class DuplicatesPage(Page):
    section = Section.DUPLICATES

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state = state = session.duplicates
        self._backend, self._catalogue = session.backend, session.catalogue
        self._compared: Entry | None = None
        self.list = PictureList("Groups of duplicates", self._backend.thumbnails, self._card, lambda entry: entry.first)
        self.comparison = ComparisonView(self._backend)
        self.comparison.pair.names = self.comparison.aligned.names = "The selected file", "The keeper"
        self.comparison.pair.searchable = False
        self.comparison.lines.setChecked(False)
        self.message, self.working, self.notice = Message(), TaskMessage(state.task, _ICON), Notice()
        self.summary = Line(muted=True)
        self.again = push_button("Scan Again", state.scan)
        self.trash_all = push_button("Trash All Spares…", lambda: self._confirm(state.spares))
        self.trash = push_button("Move to Trash…", lambda: self._confirm(self._selected_spares()))
        self.dismiss = push_button("Not Duplicates", self._dismiss)
        self.dismiss.setToolTip("Never show these files as a group again.")
        bar = row(self.summary, self.again, self.trash_all, name="bar", margins=(14, 6))
        side = column(self.list, row(self.dismiss, self.trash, name="foot"))
        self._found = column(bar, split("duplicates", side, self.comparison, 340))
        self._body = QStackedWidget()
        for body in (self.message, self.working, self._found):
            self._body.addWidget(body)
        column(self.notice, self._body, on=self)
        self.setFocusProxy(self.list)
        self.list.moved.connect(self._show_selected)
        self.list.opened.connect(self.opened)
        self.comparison.modes.chosen.connect(self.changed)
        state.task.changed.connect(self._choose_body)
        state.scanned.connect(self._show_scan)
        state.tidied.connect(self._show_rest)
        state.trashed.connect(self._tell_of_trash)
        state.failed.connect(self._tell)
        self.message.say(_ICON, "Find duplicates", _INVITATION, ("Scan the Library", state.scan))

    def photos(self) -> list[Photo]:
        return [entry.member.photo for entry in self.list.selected()] if self.groups() else []

    def groups(self) -> list[DuplicateGroup]:
        return [] if self._state.task.running else self._state.groups

    def comparison_view(self) -> ComparisonView | None:
        return self.comparison if self.groups() else None

    def _card(self, entry: Entry) -> Card:
        group, member = entry
        photo, badges = member.photo, [str(member.role)]
        if member.safe_to_lose:
            badges.append("left alone" if member in self._state.refusals else "spare")
        heading = f"{phrases.count(len(group.members), 'file')} · {_gain(group.space_to_win)}" if entry.first else ""
        size = f"{photo.width} × {photo.height} · {phrases.space(photo.file_size)}"
        return Card(photo, (size, phrases.place(photo.path.parent)), (*badges, *phrases.badges(photo)), heading)

    def _choose_body(self) -> None:
        wanted: QWidget = self._found if self._state.groups else self.message
        if self._state.task.running:
            wanted = self.working
            self.notice.say("")
        if wanted is not self._body.currentWidget():
            self._body.setCurrentWidget(wanted)
            if self.isVisible():
                self.list.setFocus()
            self.changed.emit()

    def _tell(self, text: str) -> None:
        self.notice.say(printable(text), ("Dismiss", self.notice.hide))

    def _tell_of_trash(self, moved: int, refusals: list[str]) -> None:
        self._tell(
            _some([f"Moved {phrases.count(moved, 'file')} to the trash." if moved else "Nothing was moved.", *refusals])
        )

    def _show_scan(self) -> None:
        self.message.say(
            "check", "No duplicates", "No photo here is a copy of another.", ("Scan Again", self._state.scan)
        )
        if self._catalogue.current and self._catalogue.current.status.unfinished:
            self._tell("Indexing is unfinished, so some photos were not compared.")
        self._fill(current=1)

    def _show_rest(self) -> None:
        self.message.say("check", "All tidy", "No group is left to look at.", ("Scan Again", self._state.scan))
        self._fill(current=max(self.list.currentIndex().row(), 0))

    def _fill(self, current: int) -> None:
        groups, spares = self._state.groups, len(self._state.spares)
        self.list.fill([Entry(group, member) for group in groups for member in group.members], current)
        counts = (
            phrases.count(len(groups), "group"),
            phrases.count(spares, "spare file"),
            _gain(self._state.space_to_win),
        )
        self.summary.setText(" · ".join(counts))
        self.trash_all.setEnabled(spares > 0)
        self._choose_body()

    def _selected_spares(self) -> list[Member]:
        return [entry.member for entry in self.list.selected() if entry.member.safe_to_lose]

    def _show_selected(self) -> None:
        entry = self.list.current()
        self.trash.setEnabled(bool(self._selected_spares()))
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
        detail = f"Keep {phrases.name(group.keeper.path)}. {group.reason}"
        if member.covered_by and member.covered_by != group.keeper:
            detail = f"Safe to lose while {phrases.place(member.covered_by.path)} stays"
        elif member.why_it_stays:
            detail = f"Not safe to lose: {member.why_it_stays}."
        self.comparison.say(headline, printable(self._state.refusals.get(member, detail)))

    def _dismiss(self) -> None:
        if entry := self.list.current():
            self._state.dismiss(entry.group)

    def _confirm(self, spares: list[Member]) -> None:
        size = phrases.space(sum(member.photo.file_size for member in spares))
        paths = _some([phrases.place(member.photo.path) for member in spares])
        question = f"Move {phrases.count(len(spares), 'spare file')} ({size}) to the trash?\n\n{paths}\n\n"
        promise = "A file goes only if it is unchanged, and so is the copy that stays."
        dialogs.ask(self, question + promise, ("Move to Trash", partial(self._state.trash, spares)), wary=True)
