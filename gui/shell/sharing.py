"""Commands that hand photos to other programs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from inlier.engine.api import InlierError, Photo, printable
from inlier.gui import phrases
from inlier.gui.system import clipboard, file_manager
from inlier.gui.system.preferences import recent_programs, remember_program
from inlier.gui.widgets import dialogs
from inlier.gui.work.lanes import Lane


@dataclass
class Sharing:
    parent: QWidget
    lane: Lane
    say: Callable[[str], None]  # of a problem
    tell: Callable[[str], None]  # of a success

    def open(self, photo: Photo) -> None:
        self.lane.submit(partial(_require_online, photo.path), self._open)

    def open_with(self, photo: Photo) -> None:
        def start(program: Path) -> None:
            self.lane.submit(
                lambda: file_manager.open_with(program, _require_online(photo.path)),
                lambda _: remember_program(program),
            )

        def take(chosen: int) -> None:
            if chosen < len(programs):
                start(programs[chosen])
            else:
                dialogs.choose_program(self.parent, start)

        if programs := recent_programs():
            names = [*(printable(program.stem) for program in programs), "Another program…"]
            dialogs.pick(self.parent, "Open", f"Open {phrases.name(photo.path)} with:", names, 0, take)
        else:
            dialogs.choose_program(self.parent, start)

    def copy_files(self, photos: Sequence[Photo]) -> None:
        paths = [photo.path for photo in photos if photo.online]
        if paths:
            QGuiApplication.clipboard().setMimeData(clipboard.files_as_mime(paths))
            self.tell(f"Copied {phrases.count(len(paths), 'file')}")
        if offline := len(photos) - len(paths):
            self.say(f"{phrases.count(offline, 'offline file')} could not be copied.")

    def copy_paths(self, photos: Sequence[Photo]) -> None:
        QGuiApplication.clipboard().setText("\n".join(printable(photo.path) for photo in photos))
        self.tell(f"Copied {phrases.count(len(photos), 'path')}")

    def reveal(self, photo: Photo) -> None:
        self.lane.submit(
            lambda: file_manager.select_in_file_manager(_require_online(photo.path)),
            lambda selected: None if selected else self._open(photo.path.parent),
        )

    def _open(self, path: Path) -> None:
        if not file_manager.open_file(path):
            self.say(f"No program is set up to open {phrases.place(path)}.")


def _require_online(path: Path) -> Path:
    if not path.exists():
        raise InlierError(f"{phrases.name(path)} is offline. Connect the disk with {printable(path.parent)}.")
    return path
