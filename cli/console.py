"""What commands share: options, messages and progress bars."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from inlier.engine.api import (
    EXTENSIONS,
    InlierError,
    Library,
    LibraryError,
    OnProgress,
    Photo,
    Progress,
    default_location,
    is_library,
    is_table,
    printable,
)

if TYPE_CHECKING:
    from inlier.engine.model.file import Model

Bar = Callable[[str, int, int], None]  # takes the stage, how much is done, and of how much (0 if unknown)
LibraryOption = Annotated[
    Path | None, typer.Option("--library", metavar="DIR", help="The library's folder. Default: in your data folder.")
]
CsvOption = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write a table.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

# With Unicode's line breaks, and the marks that reverse what follows them.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))} | {
    code: f"\\u{code:04x}" for code in (*range(0x2028, 0x202F), *range(0x2066, 0x206A))
}


def open_library(location: Path | None, create: bool = False) -> Library:
    if location and not create and not location.expanduser().is_dir():
        raise LibraryError(f"There is no library at {location}. `inlier index FOLDER --library {location}` makes one.")
    with ExitStack() as stack:
        bars: list[OnProgress] = []

        def follow(progress: Progress) -> None:
            """Only an upgrade reports progress, so nothing is shown for a library that needs none."""
            if not bars:
                say("Upgrading the library for this version of Inlier. It can be stopped, and goes on the next time.")
                bars.append(following(stack.enter_context(progress_bar())))
            bars[0](progress)

        return Library(location, on_progress=follow)


def photos_at(library: Library, names: list[str]) -> list[Photo]:
    """Find the library's photos by their files or folders."""
    photos, found = library.browse(), list[Photo]()
    paths = [Path(name).expanduser().resolve() for name in names]
    files = {photos[place].path: photos[place] for place in photos.places_of(paths)}
    for name, path in zip(names, paths, strict=True):
        if not (own := [files[path]] if path in files else photos.within(path).reversed()):
            raise InlierError(f"{name} is not one of the library's photos.")
        found += own
    return found


def following(bar: Bar) -> OnProgress:
    return lambda progress: bar(progress.stage, progress.done, progress.total)


def model_of(location: Path | None) -> Model | None:
    """Give the library's model, or None for the shipped one if there is no library."""
    if not is_library(location or default_location()):
        return None
    with open_library(location) as library:
        return library.model


def check_table_name(file: Path | None) -> None:
    """Refuse a name for --csv unless the table would replace nothing, or another table."""
    if not file:
        return
    if file.suffix.lower() in EXTENSIONS:
        raise typer.BadParameter(f"{one_line(str(file))} is a picture's name.", param_hint="--csv")
    if file.is_file() and file.stat().st_size and not is_table(file):
        problem = f"{one_line(str(file))} is already there, and is not a CSV file. Choose another name."
        raise typer.BadParameter(problem, param_hint="--csv")


def open_table(file: Path) -> TextIO:
    return file.open("w", encoding="utf-8-sig", newline="")  # the mark tells Excel that it is UTF-8


def one_line(text: str) -> str:
    """File names may hold anything, including line breaks and what a terminal would obey."""
    return printable(text).translate(_CONTROLS)


def show(text: str, error: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    encoding = stream.encoding or "utf-8"
    print(one_line(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def say(text: str) -> None:
    show(text, error=True)


def emit(record: object) -> None:
    print(json.dumps(record, default=str), flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Bar]:
    """Show a bar while the block runs. It is silent unless standard error is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda *_: None
        return
    from rich import console, progress  # slow to import

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:

        def update(stage: str, done: int, total: int) -> None:
            if not bar.tasks or bar.tasks[0].description != stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(stage, total=total or None)
            bar.update(bar.task_ids[0], completed=done)

        yield update
