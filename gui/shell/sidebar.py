"""The list of pages, albums, reviews and folders."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from inlier.engine.api import Album, FolderRule, ReviewSummary
from inlier.gui import phrases
from inlier.gui.state.catalogue import CatalogueState
from inlier.gui.state.places import Place, Section
from inlier.gui.state.shelf import Shelf
from inlier.gui.widgets import icons, theme

_ICONS = {
    Section.PHOTOS: "image-multiple-outline",
    Section.SEARCH: "magnify",
    Section.REVIEW: "checkbox-multiple-marked-outline",
    Section.TOPICS: "shape-outline",
    Section.DUPLICATES: "content-duplicate",
    Section.TRASHED: "trash-can-outline",
    Section.SKIPPED: "alert-circle-outline",
}
_RULES = {FolderRule.PREFERRED: "folder-star-outline", FolderRule.PROTECTED: "folder-lock-outline"}


class _Item(QTreeWidgetItem):
    def __init__(self, place: Place, text: str, icon: str, note: str = "") -> None:
        super().__init__([text, note])
        self.place = place
        self.setIcon(0, icons.icon(icon, "muted"))
        self.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setForeground(1, theme.GREY)


def _heading(text: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem([text])
    item.setFlags(Qt.ItemFlag.NoItemFlags)
    item.setFont(0, theme.font(0.9, bold=True))
    item.setForeground(0, theme.GREY)
    item.setTextAlignment(0, Qt.AlignmentFlag.AlignBottom)
    item.setSizeHint(0, QSize(0, 38))
    return item


class Sidebar(QTreeWidget):
    chosen = Signal(object)  # a Place

    def __init__(self, catalogue: CatalogueState, shelf: Shelf) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self._catalogue, self._shelf = catalogue, shelf
        self._here = self._marked = Place(Section.PHOTOS)
        self._items: dict[Place, _Item] = {}
        self.setAccessibleName("Pages, albums, reviews and folders")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.currentItemChanged.connect(self._choose)
        self.itemClicked.connect(self._return_to)
        self.itemExpanded.connect(self._branch)
        for signal in (catalogue.changed, shelf.changed):
            signal.connect(self._fill)
        self._fill()

    def item_for(self, place: Place) -> QTreeWidgetItem | None:
        own = self._items.get(place) if isinstance(place.subject, Path | int) else None
        return own or self._items.get(Place(place.section))

    def mark(self, place: Place) -> None:
        """The viewer leaves the mark on the place that it shows photos of."""
        self._here = place
        if place.section is not Section.VIEWER:
            self._marked = place
        with QSignalBlocker(self):
            if item := self.item_for(self._marked):
                self.setCurrentItem(item)
            else:
                self.selectionModel().clear()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt would make the first item current, and so leave a page that has no item."""
        with QSignalBlocker(self):
            super().focusInEvent(event)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if isinstance(item, _Item):
            self.chosen.emit(item.place)

    def _return_to(self, item: QTreeWidgetItem) -> None:
        if item is not self.item_for(self._here):
            self._choose(item)

    def _fill(self) -> None:
        catalogue, shelf = self._catalogue.current, self._shelf
        expanded = [place for place, item in self._items.items() if item.isExpanded()]
        scrolled = self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self._items = {}
            self.clear()
            self._add("", self._pages())
            self._add("Albums", self._saved(Section.ALBUM, shelf.albums.values(), "image-album"))
            self._add("Reviews", self._saved(Section.REVIEW, shelf.reviews.values(), _ICONS[Section.REVIEW]))
            if catalogue:
                folders = [*(root.path for root in catalogue.status.folders), *catalogue.status.excluded]
                self._add("Folders", [self._folder(path) for path in folders])
        for place in expanded:
            if place in self._items:
                self._items[place].setExpanded(True)
        self.mark(self._here)
        self.verticalScrollBar().setValue(scrolled)

    def _add(self, title: str, items: list[_Item]) -> None:
        self.addTopLevelItems([*([_heading(title)] if title and items else []), *items])
        for item in items:
            self._items[item.place] = item
            item.setFirstColumnSpanned(not item.text(1))

    def _pages(self) -> list[_Item]:
        status = self._catalogue.current.status if self._catalogue.current else None
        counts = {
            Section.PHOTOS: status.photos if status else 0,
            Section.TRASHED: len(self._shelf.trashed),
            Section.SKIPPED: len(status.skipped) + sum(status.not_indexed.values()) if status else 0,
        }
        return [
            _Item(Place(section), section, icon, f"{counts[section]:,}" if counts.get(section) else "")
            for section, icon in _ICONS.items()
            if counts.get(section) or section not in (Section.TRASHED, Section.SKIPPED)
        ]

    def _saved(self, section: Section, saved: Iterable[Album | ReviewSummary], icon: str) -> list[_Item]:
        items = [_Item(Place(section, each.id), each.name, icon, f"{each.size:,}") for each in saved]
        for item in items:
            item.setToolTip(0, phrases.tooltip(item.text(0)))
        return items

    def _folder(self, path: Path) -> _Item:
        catalogue = self._catalogue.current
        assert catalogue
        rule = catalogue.status.folder_rules.get(path)
        icon, note = _RULES[rule] if rule else "folder-outline", f"{catalogue.counts[path]:,}"
        if path in catalogue.status.excluded:
            icon, note = "folder-cancel-outline", "excluded"
        elif any(path.is_relative_to(away) for away in catalogue.offline_within(path)):
            icon, note = "folder-alert-outline", "offline"
        item = _Item(Place(Section.PHOTOS, path), phrases.name(path), icon, note)
        item.setToolTip(0, phrases.tooltip(phrases.place(path), phrases.count(catalogue.counts[path], "photo")))
        if path in catalogue.subfolders:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        self._items[item.place] = item
        return item

    def _branch(self, item: QTreeWidgetItem) -> None:
        """Add a folder's subfolders when they are first shown."""
        catalogue = self._catalogue.current
        if isinstance(item, _Item) and isinstance(item.place.subject, Path) and catalogue and not item.childCount():
            item.addChildren([self._folder(path) for path in catalogue.subfolders.get(item.place.subject, [])])
