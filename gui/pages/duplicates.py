"""Copies and versions of one photo, and tidying them away."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from inlier.engine.api import Comparison, DuplicateGroup, Match, Member, Photo, Role, printable
from inlier.gui import phrases
from inlier.gui.pages.page import Mapped, Page, show_body, viewing_of
from inlier.gui.state.duplicates import Entry, Narrowing
from inlier.gui.state.places import Section, Subject, Viewing
from inlier.gui.state.session import Session
from inlier.gui.viewers.comparison import ComparisonView
from inlier.gui.widgets import dialogs
from inlier.gui.widgets.cards import Card
from inlier.gui.widgets.controls import Choice, Line, push_button
from inlier.gui.widgets.layout import column, row, split
from inlier.gui.widgets.lists import PictureList
from inlier.gui.widgets.messages import Message, Notice
from inlier.gui.widgets.progress import TaskMessage

_ICON = "content-duplicate"
_KINDS = {None: "Any kind", Role.IDENTICAL: "Identical files", Role.SMALLER: "Smaller copies", Role.VERSION: "Versions"}
_UNFINISHED = "Indexing is unfinished, so some photos were not compared."
_INVITATION = (
    "Inlier finds identical files, smaller copies, crops and edits of one photo, and suggests which to keep. "
    "Nothing is removed until you say so, and then only to the trash."
)


def _photo_of(entry: Entry) -> Photo:
    return entry.member.photo


def _question_about(spares: Sequence[Member]) -> tuple[str, list[str]]:
    """Sum up by folder, and list every file."""
    counts, sizes, by_folder = Counter[str](), Counter[str](), defaultdict[str, list[str]](list)
    for member in spares:
        path = str(member.photo.path)
        counts[folder := os.path.dirname(path)] += 1  # noqa: PTH120 (a Path takes ten times as long)
        sizes[folder] += member.photo.file_size
        by_folder[folder] += path, *map(str, member.companions)
    # One sort of them all would stall the window.
    files = [printable(file) for folder in sorted(by_folder) for file in sorted(by_folder[folder])]
    folders = [
        f"{phrases.place(Path(folder))}: {phrases.count(count, 'file')}, {phrases.space(sizes[folder])}"
        for folder, count in counts.most_common(phrases.LISTED)
    ]
    if others := len(counts) - len(folders):
        folders.append(f"and {phrases.count(others, 'other folder')}")
    companions = len(files) - len(spares)
    question = f"Move {phrases.count(len(spares), 'spare file')} ({phrases.space(sizes.total())}) to the trash?"
    promise = "A file goes only if it is unchanged, and so is the copy that stays."
    if companions:
        along = phrases.count(companions, "sidecar or film", "sidecars or films")
        promise += f" {along} will go too, since equal ones stay."
    return "\n\n".join((question, "\n".join(folders), promise)), files


class DuplicatesPage(Page):
    section = Section.DUPLICATES

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state = state = session.duplicates
        self._backend, self._catalogue = session.backend, session.catalogue
        self._compared: Entry | None = None
        self._folders: list[Path] = []
        self.list = PictureList("Groups of duplicates", self._backend.thumbnails, self._card)
        self.comparison = ComparisonView(self._backend)
        self.comparison.pair.names = self.comparison.aligned.names = "The selected file", "The keeper"
        self.comparison.pair.searchable = False
        self.comparison.lines.setChecked(False)
        self.message, self.notice, self.summary = Message(), Notice(), Line(muted=True)
        self.working, self.moving = TaskMessage(state.finding, _ICON), TaskMessage(state.trashing, _ICON)
        self.folders, self.kinds = (
            Choice("Narrow to a folder", ["Any folder"]),
            Choice("Narrow to a kind", _KINDS.values()),
        )
        self.trash_all = push_button("Trash All Spares…", lambda: self._confirm(state.listing.spares))
        self.trash = push_button("Move to Trash…", self._trash_selected)
        self.keep = push_button("Keep This One", lambda: state.choose_keeper(self.list.current()))
        self.keep.setToolTip("Make the selected file the keeper of its group.")
        self.dismiss = push_button("Not Duplicates", lambda: state.dismiss(self.list.current().group))
        self.dismiss.setToolTip("Never show these files as a group again.")
        self._lay_out()
        self.list.moved.connect(self._show_selected)
        self.follow(self.list)
        self.comparison.modes.chosen.connect(self.changed)
        for signal in (self.folders.activated, self.kinds.activated):
            signal.connect(self._narrow)
        for task in (state.finding, state.trashing):
            task.changed.connect(self._choose_body)
        state.listed.connect(self._fill)
        state.failed.connect(lambda problem: self.notice.say(printable(problem), ("Dismiss", self.notice.hide)))
        self._choose_body()

    def _lay_out(self) -> None:
        for choice in (self.folders, self.kinds):
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        buttons = column(row(self.keep, self.dismiss, margins=(0, 0)), self.trash, gap=6)
        side = column(row(self.folders, self.kinds, name="bar"), self.list, row(buttons, name="foot"))
        bar = row(self.summary, self.trash_all, name="bar", margins=(14, 6))
        self._found, self._body = column(bar, split("duplicates", side, self.comparison, 340)), QStackedWidget()
        for body in (self.message, self.working, self.moving, self._found):
            self._body.addWidget(body)
        column(self.notice, self._body, on=self)
        self.setFocusProxy(self.list)

    def present(self, subject: Subject) -> None:
        self._state.watch(True)

    def leave(self) -> None:
        self._state.watch(False)

    def photos(self) -> Sequence[Photo]:
        return Mapped(self.list.selected(), _photo_of) if self.groups() else []

    def viewing(self) -> Viewing | None:
        return viewing_of(self.list, _photo_of)

    def folder(self) -> Path | None:
        entry = self.list.current() if self.groups() else None
        return self._state.narrowing.folder or (entry and entry.member.photo.path.parent)

    def groups(self) -> list[DuplicateGroup]:
        return self._state.listing.groups if self._body.currentWidget() is self._found else []

    def comparison_view(self) -> ComparisonView | None:
        return self.comparison if self.groups() else None

    def _card(self, entry: Entry) -> Card:
        member, photo, badges = entry.member, entry.member.photo, [str(entry.member.role)]
        if member.safe_to_lose:
            badges.append("left alone" if member in self._state.refusals else "spare")
        size = f"{photo.width} × {photo.height} · {phrases.space(photo.file_size)}"
        return Card(photo, (size, phrases.place(photo.path.parent)), (*badges, *phrases.badges(photo)))

    def _choose_body(self) -> None:
        state, progress = self._state, self._state.finding.progress
        is_unfinished = bool(self._catalogue.current and self._catalogue.current.status.unfinished)
        wanted: QWidget = self._found if state.groups else self.message
        if state.trashing.running:
            wanted = self.moving
        elif progress and state.groups is None:
            wanted = self.working
        elif state.groups is None:
            self.message.say(_ICON, "Find duplicates", _INVITATION, ("Scan the Library", state.find))
        else:
            text = _UNFINISHED if is_unfinished else "New photos are compared as they come."
            self.message.say("check", "No duplicates", text)
        listing = state.listing
        counts = [phrases.count(len(listing.groups), "group"), phrases.count(len(listing.spares), "spare file")]
        counts.append(phrases.gain(listing.space_to_win))
        if progress and progress.total:
            counts.append(f"Updating, {progress.done / progress.total:.0%}")
        elif is_unfinished:
            counts.append(_UNFINISHED)
        self.summary.setText(" · ".join(counts))
        if wanted is not self._body.currentWidget():
            show_body(self._body, wanted, self)
            self.changed.emit()

    def _narrow(self) -> None:
        folder = self._folders[self.folders.currentIndex() - 1] if self.folders.currentIndex() else None
        self._state.narrow(Narrowing(folder, list(_KINDS)[self.kinds.currentIndex()]))

    def _fill(self) -> None:
        listing, row_before = self._state.listing, self.list.currentIndex().row()
        current = listing.place_of_current
        if current is None:
            current = row_before if row_before >= 0 else 1  # the first file that is no keeper
        self.list.refill(listing.entries, current, listing.headings)
        self.trash_all.setEnabled(bool(listing.spares))
        self.trash_all.setText("Trash All Spares…" if self._state.narrowing == Narrowing() else "Trash These Spares…")
        self._offer_folders(listing.folders)
        self._choose_body()

    def _offer_folders(self, folders: list[Path]) -> None:
        chosen = self._state.narrowing.folder
        folders = sorted({*folders, chosen}) if chosen else folders
        if folders != self._folders:
            self._folders = folders
            self.folders.clear()
            self.folders.addItems(["Any folder", *map(phrases.place, folders)])
            self.folders.setCurrentIndex(folders.index(chosen) + 1 if chosen else 0)
            self.folders.view().setTextElideMode(Qt.TextElideMode.ElideLeft)
            self.folders.view().setMinimumWidth(340)

    def _show_selected(self) -> None:
        entry, selected = self.list.current(), self.list.selected()
        is_one_version = len(selected) == 1 and not selected[0].first
        self.trash.setEnabled(is_one_version or any(each.member.safe_to_lose for each in selected))
        self.keep.setEnabled(entry is not None and not entry.first)
        self.dismiss.setEnabled(entry is not None)
        self._state.current = entry.member.photo.path if entry else None
        if entry != self._compared:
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
        if comparison and comparison.relation and member.role is Role.VERSION:
            headline += f": {phrases.kind_of_copy(comparison.relation)}"
        detail = f"Keep {phrases.name(group.keeper.path)}. {group.reason}"
        if member.covered_by and member.covered_by != group.keeper:
            detail = f"Safe to lose while {phrases.place(member.covered_by.path)} stays"
        elif member.why_it_stays:
            detail = f"Not safe to lose: {member.why_it_stays}."
        self.comparison.say(headline, printable(self._state.refusals.get(member, detail)))

    def _trash_selected(self) -> None:
        """A file that is not spare goes only by itself."""
        selected = self.list.selected()
        if spares := [entry.member for entry in selected if entry.member.safe_to_lose]:
            self._confirm(spares)
            return
        (entry,) = selected
        member, keeper = entry.member, phrases.place(entry.group.keeper.path)
        question = (
            f"Move {phrases.place(member.photo.path)} to the trash?\n\n"
            f"It is not spare: {member.why_it_stays or 'no other file has all that it shows'}. "
            f"{keeper} stays, and so do any sidecars."
        )
        dialogs.ask(self, printable(question), ("Move to Trash", partial(self._state.trash_version, entry)), wary=True)

    def _confirm(self, spares: Sequence[Member]) -> None:
        def ask(texts: tuple[str, list[str]]) -> None:
            dialogs.ask_about_files(self, *texts, ("Move to Trash", partial(self._state.trash, spares)))

        self._backend.filtering.submit(partial(_question_about, spares), ask, key=self)
