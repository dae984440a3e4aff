"""The places that the window can show, which its history keeps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Self

from inlier.engine.api import Excerpt, Match, Photo, Position, Region, Results, Source, Topic
from inlier.gui import phrases


class Section(StrEnum):
    PHOTOS = "All Photos"
    SEARCH = "Search"
    REVIEW = "Many at Once"
    TOPICS = "Topics"
    DUPLICATES = "Duplicates"
    SKIPPED = "Skipped Files"
    RELEVANCE = "Relevance"
    ALIKE = "More Like These"
    ALBUM = "Album"
    TRASHED = "Trash History"
    VIEWER = "Viewer"


@dataclass(frozen=True)
class Query:
    """A picture to search for or to inspect."""

    source: Source
    name: str
    own_path: Path | None = None  # of a library photo, which is no news among its own matches

    @classmethod
    def file(cls, path: Path) -> Self:
        return cls(path, phrases.name(path))

    def at(self, position: Position) -> Query:
        """Narrow a file with several pictures down to one of them."""
        if isinstance(self.source, Excerpt) or position == Position():
            return self
        return Query(Excerpt(self.source, *position), f"{self.name}, {position}", self.own_path)


@dataclass(eq=False)
class Search:
    """One search, with what it found and what was selected, so that going back shows it as it was left."""

    query: Query
    region: Region | None = None
    results: Results | None = None
    selected: Match | None = None
    decisions: int = 0  # how many had been made about matches when the results came


@dataclass(eq=False)
class Viewing:
    """Some photos to look through."""

    photos: Sequence[Photo]
    at: int = 0
    leave: Callable[[int], object] = lambda _: None  # tells the view that they came from where the user got to


# A folder, a search, a topic, a photo's topics, a picture's relevance, the examples for more like them, photos to view,
# or the number of an album or a review.
Subject = Path | Search | Topic | Photo | Query | tuple[Photo, ...] | Viewing | int | None


class Place(NamedTuple):
    section: Section
    subject: Subject = None
