"""Commands that write a file. None of them replaces a picture."""

import io
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from inlier.engine.api import (
    DESCRIPTOR_EXTENSION,
    DESCRIPTOR_SIZES,
    DuplicateGroup,
    Photo,
    group_as_json,
    write_csv,
    write_groups_csv,
)
from inlier.gui import desktop, dialogs, words
from inlier.gui.pages.page import Asked

if TYPE_CHECKING:
    from inlier.gui.viewing.canvas import Canvas
    from inlier.gui.window import Window

_ABOUT_DESCRIPTORS = (
    "A descriptor is a tiny file that stands in for a picture. Send it to someone with Inlier, and they can search "
    "their library with it. A larger one finds more."
)


def export_csv(window: "Window") -> None:
    lookups, groups = window.page.lookups(), window.page.groups()

    def table() -> bytes:
        text = io.StringIO(newline="")
        if groups:
            write_groups_csv(groups, text)
        else:
            write_csv(list(lookups), text)
        return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that it is UTF-8

    _save(window, "Export CSV", "duplicates.csv" if groups else "matches.csv", table)


def export_json(window: "Window", groups: list[DuplicateGroup]) -> None:
    _save(
        window, "Export JSON", "duplicates.json", lambda: json.dumps([*map(group_as_json, groups)], indent=2).encode()
    )


def save_view(window: "Window", canvas: "Canvas") -> None:
    _save(window, "Save View as Picture", "view.png", partial(desktop.as_png, canvas.grab().toImage()), typed=True)


def save_descriptor(window: "Window", picture: Asked | Photo) -> None:
    source = picture.path if isinstance(picture, Photo) else picture.own_path or picture.source
    name = (Path(words.name(source)).stem if isinstance(source, Path) else "picture") + DESCRIPTOR_EXTENSION

    def describe(size: str) -> bytes:
        return window.backend.library.descriptor(source, size)

    def save(chosen: int) -> None:
        _save(window, "Save Descriptor", name, partial(describe, DESCRIPTOR_SIZES[chosen]), typed=True)

    sizes = [size.replace("k", " KB") if "k" in size else f"{size} bytes" for size in DESCRIPTOR_SIZES]
    dialogs.pick(window, "Save Descriptor…", _ABOUT_DESCRIPTORS, sizes, DESCRIPTOR_SIZES.index("4k"), save)


def _save(window: "Window", title: str, name: str, content: Callable[[], bytes], typed: bool = False) -> None:
    """A `typed` file is known by its suffix, so it gets that of `name` whatever the user calls it."""
    suffix = Path(name).suffix

    def write(chosen: Path) -> Path:
        path = chosen.with_name(chosen.name + suffix) if typed and chosen.suffix.lower() != suffix else chosen
        data = content()
        dialogs.refuse_to_replace_picture(path)
        with path.open("wb" if path == chosen else "xb") as file:  # the chooser asked only about the chosen name
            file.write(data)
        return path

    def save(path: Path) -> None:
        window.backend.reading.submit(partial(write, path), lambda saved: window.say(f"Saved {words.place(saved)}."))

    dialogs.choose_new_file(window, title, name, save)
