"""The command that opens the window."""

from pathlib import Path
from typing import Annotated

import typer

from inlier.cli.console import LibraryOption


def window(
    images: Annotated[list[Path] | None, typer.Argument(metavar="[IMAGE]...", help="Pictures to search for.")] = None,
    library: LibraryOption = None,
) -> None:
    """Open the window. The word `window` may be left out."""
    from inlier.gui.shell.app import run

    raise typer.Exit(run(library, images or []))
