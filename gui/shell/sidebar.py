"""The list of pages and folders."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from inlier.gui import phrases
from inlier.gui.state.catalogue import CatalogueState
from inlier.gui.state.places import Place, Section
from inlier.gui.widgets import icons, theme

_ICONS = {
    Section.PHOTOS: "image-multiple-outline",
    Section.SEARCH: "magnify",
    Section.REVIEW: "checkbox-multiple-marked-outline",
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

    def __init__(self, catalogue: CatalogueState) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setUniformRowHeights(True)
        self._catalogue, self._here = catalogue, Place(Section.PHOTOS)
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
        catalogue.changed.connect(self._fill)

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
        assert self._catalogue.current
        status = self._catalogue.current.status
        self._all.setText(1, f"{status.photos:,}" if status.photos else "")
        left_out = len(status.skipped) + sum(status.not_indexed.values())
        self._skipped.setText(1, f"{left_out:,}")
        self._skipped.setHidden(not left_out)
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
        catalogue = self._catalogue.current
        assert catalogue
        icon, note = "folder-outline", f"{catalogue.counts[path]:,}"
        if path in catalogue.status.excluded:
            icon, note = "folder-cancel-outline", "excluded"
        elif any(path.is_relative_to(away) for away in catalogue.offline_within(path)):
            icon, note = "folder-alert-outline", "offline"
        item = _Item(Place(Section.PHOTOS, path), phrases.name(path), icon, note)
        item.setToolTip(0, phrases.tooltip(phrases.place(path), phrases.count(catalogue.counts[path], "photo")))
        if path in catalogue.subfolders:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        self._folders[item.place] = item
        return item

    def _branch(self, item: QTreeWidgetItem) -> None:
        """Add a folder's subfolders when they are first shown."""
        catalogue = self._catalogue.current
        if isinstance(item, _Item) and isinstance(item.place.subject, Path) and catalogue and not item.childCount():
            item.addChildren([self._folder(path) for path in catalogue.subfolders.get(item.place.subject, [])])
