"""Commands that write a file. None of them replaces a picture."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TextIO

from PySide6.QtWidgets import QWidget

from inlier.engine.api import (
    DESCRIPTOR_EXTENSION,
    DESCRIPTOR_SIZES,
    EXTENSIONS,
    DuplicateGroup,
    Excerpt,
    InlierError,
    Photo,
    group_as_json,
)
from inlier.gui import phrases
from inlier.gui.state.places import Query
from inlier.gui.system import clipboard
from inlier.gui.widgets import dialogs
from inlier.gui.work.backend import Backend

_ABOUT_DESCRIPTORS = (
    "A descriptor is a tiny file that stands in for a picture. Send it to someone with Inlier, and they can search "
    "their library with it. A larger one finds more."
)


class CsvTable(NamedTuple):
    name: str
    write: Callable[[TextIO], None]


@dataclass
class Saving:
    parent: QWidget
    backend: Backend
    tell: Callable[[str], None]

    def export_csv(self, table: CsvTable) -> None:
        self._save("Export CSV", f"{table.name}.csv", partial(_table, table.write))

    def export_json(self, groups: list[DuplicateGroup]) -> None:
        self._save(
            "Export JSON", "duplicates.json", lambda: json.dumps([*map(group_as_json, groups)], indent=2).encode()
        )

    def save_view(self, canvas: QWidget) -> None:
        self._save("Save View as Picture", "view.png", partial(clipboard.as_png, canvas.grab().toImage()), typed=True)

    def save_descriptor(self, picture: Query | Photo) -> None:
        source = picture.source
        if isinstance(picture, Query) and isinstance(source, bytes):
            source = picture.own_path or source  # an offline photo's thumbnail would make a poor one
        file = source.file if isinstance(source, Excerpt) else source
        name = (Path(phrases.name(file)).stem if isinstance(file, Path) else "picture") + DESCRIPTOR_EXTENSION

        def save(chosen: int) -> None:
            describe = partial(self.backend.library.descriptor, source, DESCRIPTOR_SIZES[chosen])
            self._save("Save Descriptor", name, describe, typed=True)

        sizes = [size.replace("k", " KB") if "k" in size else f"{size} bytes" for size in DESCRIPTOR_SIZES]
        dialogs.pick(self.parent, "Save Descriptor…", _ABOUT_DESCRIPTORS, sizes, DESCRIPTOR_SIZES.index("4k"), save)

    def _save(self, title: str, name: str, content: Callable[[], bytes], typed: bool = False) -> None:
        """Ask for a name and write the file. A `typed` one is known by its suffix, so it always gets that of `name`."""
        suffix = Path(name).suffix

        def write(chosen: Path) -> Path:
            path = chosen.with_name(chosen.name + suffix) if typed and chosen.suffix.lower() != suffix else chosen
            data = content()
            if path.exists() and path.resolve().suffix.lower() in EXTENSIONS:
                raise InlierError(
                    f"{phrases.name(path)} exists, and Inlier never replaces a picture. Choose another name."
                )
            with path.open("wb" if path == chosen else "xb") as file:  # the chooser asked only about the chosen name
                file.write(data)
            return path

        def save(path: Path) -> None:
            self.backend.outside.submit(partial(write, path), lambda saved: self.tell(f"Saved {phrases.place(saved)}"))

        dialogs.choose_new_file(self.parent, title, name, save)


def _table(write: Callable[[TextIO], None]) -> bytes:
    write(text := io.StringIO(newline=""))
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that it is UTF-8
