"""The list of pages and folders, and what the library is busy with."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from inlier.gui import icons, theme, words
from inlier.gui.backend import Backend
from inlier.gui.history import Place
from inlier.gui.pages.page import Section
from inlier.gui.widgets import Line, column, progress_bar, push_button, row

_ICONS = {
    Section.PHOTOS: "image-multiple-outline",
    Section.SEARCH: "magnify",
    Section.MANY: "checkbox-multiple-marked-outline",
    Section.TOPICS: "shape-outline",
    Section.DUPLICATES: "content-duplicate",
    Section.SKIPPED: "alert-circle-outline",
}


class _Item(QTreeWidgetItem):
    def __init__(self, place: Place, text: str, icon: str, note: str = "") -> None:
        super().__init__([text, note])
        self.place = place
        self.setIcon(0, icons.icon(icon, "muted"))
        self.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setForeground(1, theme.GREY)


class Sidebar(QTreeWidget):
    chosen = Signal(object)  # a Place

    def __init__(self, backend: Backend) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setUniformRowHeights(True)
        self._backend, self._here = backend, Place(Section.PHOTOS)
        fixed = [_Item(Place(section), section, icon) for section, icon in _ICONS.items()]
        self._all, *_, self._skipped = fixed
        self._heading = QTreeWidgetItem(["Folders"])
        self._heading.setFlags(Qt.ItemFlag.NoItemFlags)
        self._heading.setFont(0, theme.font(0.9, bold=True))
        self._heading.setForeground(0, theme.GREY)
        self.addTopLevelItems([*fixed, self._heading])
        self._pages = {item.place: item for item in fixed}
        for item in fixed[1:-1]:
            item.setFirstColumnSpanned(True)
        self._folders: dict[Place, _Item] = {}
        self._skipped.setHidden(True)
        self._heading.setHidden(True)
        self.setAccessibleName("Pages and folders")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.currentItemChanged.connect(self._choose)
        self.itemExpanded.connect(self._branch)
        backend.catalogued.connect(self._fill)

    def item_for(self, place: Place) -> QTreeWidgetItem | None:
        folder = self._folders.get(place) if isinstance(place.subject, Path) else None
        return folder or self._pages.get(Place(place.section))

    def mark(self, place: Place) -> None:
        self._here = place
        with QSignalBlocker(self):
            self.setCurrentItem(self.item_for(place) or self._heading)
            if not self.item_for(place):
                self.clearSelection()

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if isinstance(item, _Item):
            self.chosen.emit(item.place)

    def _fill(self) -> None:
        assert self._backend.catalogue
        status = self._backend.catalogue.status
        self._all.setText(1, f"{status.photos:,}" if status.photos else "")
        self._skipped.setText(1, f"{len(status.skipped):,}")
        self._skipped.setHidden(not status.skipped)
        self._heading.setHidden(not status.folders)
        expanded = [place for place, item in self._folders.items() if item.isExpanded()]
        scrolled = self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self._folders = {}
            while self.topLevelItemCount() > len(self._pages) + 1:
                self.takeTopLevelItem(len(self._pages) + 1)
            self.addTopLevelItems([self._folder(root.path) for root in status.folders])
            self.addTopLevelItems([self._folder(path) for path in status.excluded])
        for place in expanded:
            if place in self._folders:
                self._folders[place].setExpanded(True)
        self.mark(self._here)
        self.verticalScrollBar().setValue(scrolled)

    def _folder(self, path: Path) -> _Item:
        catalogue = self._backend.catalogue
        assert catalogue
        icon, note = "folder-outline", f"{catalogue.counts[path]:,}"
        if path in catalogue.status.excluded:
            icon, note = "folder-cancel-outline", "excluded"
        elif any(path.is_relative_to(away) for away in catalogue.offline_within(path)):
            icon, note = "folder-alert-outline", "offline"
        item = _Item(Place(Section.PHOTOS, path), words.name(path), icon, note)
        item.setToolTip(0, words.tooltip(words.place(path), words.count(catalogue.counts[path], "photo")))
        if path in catalogue.subfolders:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        self._folders[item.place] = item
        return item

    def _branch(self, item: QTreeWidgetItem) -> None:
        """Subfolders are added when they are first shown."""
        if isinstance(item, _Item) and not item.childCount() and self._backend.catalogue:
            subfolders = self._backend.catalogue.subfolders.get(item.place.subject, [])
            item.addChildren([self._folder(path) for path in subfolders])


class Activity(QFrame):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.setObjectName("foot")
        self._backend = backend
        self.stage, self.amount, self.pace = Line(bold=True), Line(scale=0.92, muted=True), Line(scale=0.92, muted=True)
        self._bar = progress_bar("Indexing")
        self.pause = push_button("Pause", backend.indexer.toggle_pause)
        head = row(column(self.stage, self.amount), self.pause, margins=(0, 0))
        column(head, self._bar, self.pace, on=self, margin=12, gap=7)
        backend.indexer.progressed.connect(self._update)
        backend.catalogued.connect(self._update)
        backend.became_ready.connect(self._update)
        self._update()

    def _update(self) -> None:
        indexer = self._backend.indexer
        progress, rate = indexer.progress, indexer.rate
        awaited = self._backend.catalogue.status.awaiting_model if self._backend.catalogue else None
        waiting = not progress and self._backend.ready
        self.setHidden(waiting and awaited is None)
        self._bar.setHidden(waiting)
        self.pause.setVisible(progress is not None)
        self.pause.setText("Resume" if indexer.paused else "Pause")
        if waiting:
            left = f"Waiting for {words.count(awaited or 0, 'photo')}"
            self._say("Moving to a new model", left, "You can search meanwhile")
            return
        if not progress:
            self._say("Getting search ready", "Slow only the first time", "You can carry on meanwhile")
            self._bar.setMaximum(0)
            return
        stage = "Paused" if indexer.paused else progress.stage
        counting = bool(progress.done and progress.total)
        if counting:
            left = f"{rate:.0f} a second · {words.time_left((progress.total - progress.done) / rate)}" if rate else ""
            self._say(stage, f"{progress.done:,} of {progress.total:,}", left or "You can search meanwhile")
        else:
            found = max(progress.done, progress.total)
            self._say(stage, f"{found:,} found" * bool(found), "You can search meanwhile")
        self._bar.setMaximum(progress.total if counting else indexer.paused)
        self._bar.setValue(progress.done if counting else 0)

    def _say(self, *texts: str) -> None:
        for line, text in zip((self.stage, self.amount, self.pace), texts, strict=True):
            line.setText(text)
