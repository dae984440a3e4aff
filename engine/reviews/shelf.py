"""A library's saved reviews. Listing them loads no kernels."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from inlier.engine.errors import InlierError
from inlier.engine.indexing.scanning import pictures_in
from inlier.engine.results import ReviewSummary
from inlier.engine.reviews.review import Review
from inlier.engine.store import named, reviews
from inlier.engine.store.changes import Change, deciding
from inlier.engine.store.connection import Store

MOST_PICTURES = 100_000  # in one review


class Reviews:
    def __init__(self, store: Store, open_review: Callable[[int, str, list[Path]], Review]) -> None:
        self._store, self._open = store, open_review

    def all(self) -> list[ReviewSummary]:
        """List them, the latest first."""
        with self._store.reading() as reader:
            return reviews.every(reader)

    def create(self, paths: Iterable[str | os.PathLike[str]], name: str | None = None) -> Review:
        """Save a review of these files, and of those in these folders. By default it has their folder's name."""
        given = [Path(path).expanduser().absolute() for path in paths]
        files = list(dict.fromkeys(file for path in given for file in (pictures_in(path) if path.is_dir() else [path])))
        if not files:
            raise InlierError(f"There are no pictures in {', '.join(map(str, given))}.")
        if len(files) > MOST_PICTURES:
            raise InlierError(f"A review takes up to {MOST_PICTURES:,} pictures, and these are {len(files):,}.")
        folder = given[0] if given[0].is_dir() else given[0].parent
        if self._store.read_only:  # it can still be looked up
            return self._open(0, name or folder.name, files)
        with deciding(self._store) as editor:
            name = named.unused(editor, "review", folder.resolve().name) if name is None else name
            reviews.create(editor, name, files)
        return self.open(name)

    def open(self, name: str) -> Review:
        with self._store.reading() as reader:
            number = named.require(reader, "review", name)
            return self._open(number, named.names(reader, "review")[number], reviews.queries(reader, number))

    def rename(self, name: str, new_name: str) -> Change:
        with deciding(self._store) as editor:
            named.rename(editor, "review", name, new_name)
        return editor.change

    def delete(self, name: str) -> Change:
        """The decisions stay, since they hold for every search."""
        with deciding(self._store) as editor:
            reviews.delete(editor, named.require(editor, "review", name))
        return editor.change
