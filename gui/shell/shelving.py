"""Commands for albums, saved reviews and topics, each with the question that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from inlier.engine.api import Album, Photo, ReviewSummary, Topic
from inlier.gui import phrases
from inlier.gui.state.session import Session
from inlier.gui.widgets import dialogs


@dataclass
class Shelving:
    parent: QWidget
    session: Session

    def new_album(self) -> None:
        create = partial(self.session.shelf.add_to_album, photos=())
        dialogs.ask_name(self.parent, "Create Album", "What is the album called?", "", create)

    def add(self, photos: Sequence[Photo]) -> None:
        shelf = self.session.shelf
        names = [album.name for album in shelf.albums.values()]
        text = f"Name a new album for {phrases.count(len(photos), 'photo')}{', or choose one' if names else ''}."
        usual = shelf.last_album if shelf.last_album in names else ""
        dialogs.ask_name(self.parent, "Add to Album", text, usual, partial(shelf.add_to_album, photos=photos), names)

    def remove(self, photos: Sequence[Photo]) -> None:
        if album := self.session.album.album:
            self.session.shelf.remove_from_album(album, photos)

    def rename(self, named: Album | ReviewSummary | Topic) -> None:
        if isinstance(named, Topic):
            name, rename = phrases.topic(named), partial(self.session.topics.rename, named)
        else:
            name, rename = named.name, partial(self.session.shelf.rename, named)
        dialogs.ask_name(self.parent, "Rename", f"What should “{name}” be called?", name, rename)
