"""The command that lists duplicates."""

from pathlib import Path
from typing import Annotated

import typer

from inlier.cli.console import (
    JsonOption,
    LibraryOption,
    check_table_name,
    counted,
    emit,
    following,
    open_library,
    open_table,
    progress_bar,
    say,
    show,
)
from inlier.engine.api import group_as_json, write_groups_csv


def duplicates(
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a table with a row for each file.")] = None,
    anew: Annotated[bool, typer.Option("--anew", help="Compare every photo again, not only the new ones.")] = False,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Group identical files and versions of one photo. Removes nothing; only the window does, to the trash."""
    check_table_name(csv)
    with open_library(library) as opened, progress_bar() as bar:
        if anew:
            opened.forget_comparisons()
        groups = opened.duplicates(on_progress=following(bar))
        unfinished = opened.status().unfinished
    if csv:
        with open_table(csv) as file:
            write_groups_csv(groups, file)
    for group in groups:
        if json:
            emit(group_as_json(group))
        elif not csv:
            show(f"keep    {group.keeper.path}  ({group.reason})")
            for member in group.members[1:]:
                about = "; ".join(filter(None, (member.role, member.why_it_stays)))
                show(f"{'spare' if member.safe_to_lose else 'also':<8}{member.photo.path}  ({about})")
            show("")
    space = sum(group.space_to_win for group in groups) / 1e6
    say(f"{counted(len(groups), 'group')}; the spare files take {space:,.1f} MB.")
    if unfinished:
        say("Indexing is unfinished, so some photos were not compared.")
