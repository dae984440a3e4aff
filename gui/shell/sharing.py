"""Commands that hand photos to other programs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from inlier.engine.api import InlierError, Photo, printable
from inlier.gui import phrases
from inlier.gui.system import clipboard, file_manager
from inlier.gui.work.lanes import Lane


@dataclass
class Sharing:
    lane: Lane
    say: Callable[[str], None]

    def open(self, photo: Photo) -> None:
        self.lane.submit(partial(_require_online, photo.path), self._open)

    def reveal(self, photo: Photo) -> None:
        self.lane.submit(
            lambda: file_manager.select_in_file_manager(_require_online(photo.path)),
            lambda selected: None if selected else self._open(photo.path.parent),
        )

    def _open(self, path: Path) -> None:
        if not file_manager.open_file(path):
            self.say(f"No program is set up to open {phrases.place(path)}.")


def copy_files(photos: Sequence[Photo]) -> None:
    QGuiApplication.clipboard().setMimeData(clipboard.files_as_mime([photo.path for photo in photos]))


def copy_paths(photos: Sequence[Photo]) -> None:
    QGuiApplication.clipboard().setText("\n".join(printable(photo.path) for photo in photos))


def _require_online(path: Path) -> Path:
    if not path.exists():
        raise InlierError(f"{phrases.name(path)} is offline. Connect the disk with {printable(path.parent)}.")
    return path
