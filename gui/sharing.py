"""Commands that take photos and results out of the window."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from inlier.engine.api import Lookup, Photo, printable, write_csv
from inlier.gui import desktop, dialogs, words
from inlier.gui.viewing.canvas import Canvas

if TYPE_CHECKING:
    from inlier.gui.window import Window


def open_photo(window: "Window", photos: list[Photo]) -> None:
    window.backend.reading.submit(partial(desktop.require_online, photos[0].path), partial(_open, window))


def reveal(window: "Window", photos: list[Photo]) -> None:
    path = photos[0].path
    window.backend.reading.submit(
        lambda: desktop.select_in_file_manager(desktop.require_online(path)),
        lambda selected: None if selected else _open(window, path.parent),
    )


def _open(window: "Window", path: Path) -> None:
    if not desktop.open_file(path):
        window.say(f"No program is set up to open {words.place(path)}.")


def copy_files(photos: list[Photo]) -> None:
    QGuiApplication.clipboard().setMimeData(desktop.files_as_mime([photo.path for photo in photos]))


def copy_paths(photos: list[Photo]) -> None:
    QGuiApplication.clipboard().setText("\n".join(printable(photo.path) for photo in photos))


def export(window: "Window", lookups: list[Lookup]) -> None:
    def write(path: Path) -> Path:
        dialogs.refuse_to_replace_picture(path)
        with path.open("w", newline="", encoding="utf-8-sig") as file:  # the mark tells Excel that it is UTF-8
            write_csv(list(lookups), file)
        return path

    def save(path: Path) -> None:
        window.backend.reading.submit(partial(write, path), partial(_saved, window))

    dialogs.choose_new_file(window, "Export CSV", "matches.csv", save)


def save_view(window: "Window", canvas: Canvas) -> None:
    image = canvas.grab().toImage()

    def write(path: Path) -> Path:
        path = path if path.suffix.lower() == ".png" else path.with_name(f"{path.name}.png")
        dialogs.refuse_to_replace_picture(path)
        with path.open("xb") as file:
            file.write(desktop.as_png(image))
        return path

    def save(path: Path) -> None:
        window.backend.reading.submit(partial(write, path), partial(_saved, window))

    dialogs.choose_new_file(window, "Save View as Picture", "view.png", save)


def _saved(window: "Window", path: Path) -> None:
    window.say(f"Saved {words.place(path)}.")
