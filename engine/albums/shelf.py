"""A library's albums. An album only names its photos, so no change to it touches a file."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from inlier.engine.albums.copying import copy_files
from inlier.engine.control import Control
from inlier.engine.errors import UnreadablePicture
from inlier.engine.results import Album, CopyReport, Match, OnProgress, Photo, Progress, Results, Stage
from inlier.engine.store import albums, named
from inlier.engine.store.changes import Change, deciding
from inlier.engine.store.connection import Store
from inlier.engine.store.photo_list import PhotoList


class Albums:
    def __init__(self, store: Store, search_with: Callable[[Photo, Control], Results]) -> None:
        self._store, self._search_with = store, search_with

    def all(self) -> list[Album]:
        with self._store.reading() as reader:
            return albums.every(reader)

    def photos(self, name: str) -> PhotoList:
        """List those that the library has, in the order in which they were added."""
        with self._store.reading() as reader:
            return albums.photos_in(reader, named.require(reader, "album", name))

    def add(self, name: str, photos: Iterable[Photo] = ()) -> Change:
        """Put photos in an album, which is created if it is new."""
        with deciding(self._store) as editor:
            albums.add(editor, named.find(editor, "album", name) or named.create(editor, "album", name), photos)
        return editor.change

    def remove(self, name: str, photos: Iterable[Photo]) -> Change:
        with deciding(self._store) as editor:
            albums.remove(editor, named.require(editor, "album", name), photos)
        return editor.change

    def rename(self, name: str, new_name: str) -> Change:
        with deciding(self._store) as editor:
            named.rename(editor, "album", name, new_name)
        return editor.change

    def delete(self, name: str) -> Change:
        with deciding(self._store) as editor:
            albums.delete(editor, named.require(editor, "album", name))
        return editor.change

    def copy(
        self,
        name: str,
        folder: str | os.PathLike[str],
        *,
        on_progress: OnProgress = lambda _: None,
        control: Control | None = None,
    ) -> CopyReport:
        """Copy the album's files into a folder, and replace none that is there."""
        return copy_files(self.photos(name), Path(folder).expanduser(), control or Control(), on_progress)

    def find_more(
        self, name: str, *, on_progress: OnProgress = lambda _: None, control: Control | None = None
    ) -> list[Match]:
        """Search with each of the album's photos. Give the verified matches that it lacks, best first."""
        own, control, best = list(self.photos(name)), control or Control(), dict[int, Match]()
        present = {photo.content for photo in own}
        for done, photo in enumerate(own):
            control.checkpoint()
            on_progress(Progress(Stage.FINDING_MORE, done, len(own)))
            with suppress(UnreadablePicture):
                for match in self._search_with(photo, control).matches:
                    if match.verified and match.photo.content not in present:
                        known = best.get(match.photo.content, match)
                        best[match.photo.content] = max(known, match, key=lambda each: each.score)
        return sorted(best.values(), key=lambda match: -match.score)
