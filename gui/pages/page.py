"""What the window asks of each of its pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inlier.engine.api import DuplicateGroup, Lookup, Match, Photo, Region, Results, Source
from inlier.gui import words

if TYPE_CHECKING:  # the first page opens without numpy and OpenCV
    from inlier.gui.viewing.canvas import Canvas


@dataclass(frozen=True)
class Asked:
    """A picture to search for or to inspect."""

    source: Source
    name: str
    own_path: Path | None = None  # of a library photo, which is no news among its own matches

    @classmethod
    def file(cls, path: Path) -> Self:
        return cls(path, words.name(path))


@dataclass(eq=False)
class Search:
    asked: Asked
    region: Region | None = None
    results: Results | None = None
    selected: Match | None = None


class Section(StrEnum):
    PHOTOS = "All Photos"
    SEARCH = "Search"
    MANY = "Many at Once"
    TOPICS = "Topics"
    DUPLICATES = "Duplicates"
    SKIPPED = "Skipped Files"
    RELEVANCE = "Relevance"


class Page(QWidget):
    section: Section
    changed = Signal()  # anything that the methods below answer
    opened = Signal()  # the selected item, by Return or a double click

    def present(self, subject: Any) -> None:
        """Show one of the window's places. The history keeps the subject, so a page may note things in it."""

    def title(self) -> str:
        return self.section

    def photos(self) -> Sequence[Photo]:
        """The selected ones."""
        return []

    def query(self) -> Asked | None:
        return None

    def lookups(self) -> list[Lookup]:
        """What there is to export."""
        return []

    def groups(self) -> list[DuplicateGroup]:
        """Likewise."""
        return []

    def canvas(self) -> "Canvas | None":
        return None
