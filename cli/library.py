"""Commands that change or show the library."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from inlier.cli.console import (
    JsonOption,
    LibraryOption,
    counted,
    emit,
    following,
    open_library,
    progress_bar,
    say,
    show,
)
from inlier.cli.networks import standing
from inlier.engine import api

FolderArgument = Annotated[Path, typer.Argument(metavar="FOLDER", readable=False)]
_SKIPPED_SHOWN = 10


def index(
    folders: Annotated[list[Path] | None, typer.Argument(metavar="[FOLDER]...", readable=False)] = None,
    workers: Annotated[int | None, typer.Option(min=1, max=256, help="Default: one for each core.")] = None,
    model: Annotated[Path | None, typer.Option(metavar="MODEL.npz", help="Use this model from now on.")] = None,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Add folders and index them; with none, refresh all. Stop it at any time: the next run goes on from there."""
    with open_library(library, create=True) as opened, progress_bar() as bar:
        if model:
            opened.use_model(model)
        report = opened.index(*folders or [], workers=workers, on_progress=following(bar))
        state = opened.status()
    if json:
        emit({"photos": state.photos, **asdict(report)})
    for skipped in report.skipped[:_SKIPPED_SHOWN]:
        say(f"Skipped {skipped.path}: {skipped.reason}.")
    if len(report.skipped) > _SKIPPED_SHOWN:
        say(f"`inlier status` lists all {len(report.skipped):,} skipped files.")
    for away in (path for folder in state.folders for path in folder.offline_folders):
        say(f"{away} is offline. Its photos stay searchable; see `inlier relocate` and `inlier prune`.")
    if state.awaiting_model:
        say(_awaiting(state.awaiting_model))
    for feature, enabled in state.networks.items():
        say(standing(feature, enabled))
    counts = {
        "new": report.extracted,
        "moved or copied": report.recognised,
        "removed": report.removed,
        "offline": report.offline,
        "skipped": len(report.skipped),
        "other files not indexed": sum(state.not_indexed.values()) if report.extracted else 0,
        "system files and folders passed over": report.passed_over,
    }
    changes = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count) or "nothing has changed"
    say(f"{counted(state.photos, 'photo')} in the library: {changes}." if state.folders else "Name a folder to index.")


def status(library: LibraryOption = None, json: JsonOption = False) -> None:
    """Show the library's folders, counts, size, and the files that are not indexed."""
    with open_library(library) as opened:
        state = opened.status()
    if json:
        emit({"library": opened.location, **asdict(state)})
        return
    show(f"{opened.location}: {counted(state.photos, 'photo')}, {state.bytes_on_disk / 1e6:,.1f} MB on disk")
    if state.unfinished:
        show("Indexing is unfinished; `inlier index` goes on with it.")
    if state.awaiting_model:
        show(_awaiting(state.awaiting_model))
    for feature, enabled in state.networks.items():
        show(standing(feature, enabled))
    if state.damaged:
        show(f"Damaged, and indexed as far as they go: {counted(state.damaged, 'photo')}")
    for folder in state.folders:
        offline = f", {folder.offline_photos:,} offline" if folder.offline_photos else ""
        show(
            f"{'online ' if folder.online else 'offline'}   {folder.path}  ({counted(folder.photos, 'photo')}{offline})"
        )
        for away in folder.offline_folders if folder.online else ():
            show(f"offline   {away}")
    for path in state.excluded:
        show(f"excluded  {path}")
    for medium in state.switched_off:
        show(f"off       {medium}; `inlier enable {medium}` has them indexed")
    if state.not_indexed:
        kinds = ", ".join(f"{count:,} {kind or 'without an extension'}" for kind, count in state.not_indexed.items())
        show(f"Not indexed: {kinds}")
    for skipped in state.skipped:
        show(f"skipped   {skipped.path}: {skipped.reason}")


def _awaiting(photos: int) -> str:
    return (
        f"The move to the new model waits for {counted(photos, 'photo')}; searches use the old one meanwhile. "
        "Connect any offline folders, and run `inlier index`."
    )


def repair(
    model: Annotated[
        Path | None, typer.Option(metavar="MODEL.npz", help="Your own model, if the library used one.")
    ] = None,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Check the library, and mend it. The damaged file is kept, and what was lost is made again from the photos."""
    with progress_bar() as bar:
        report = api.repair(library, model=model, on_progress=following(bar))
        if report.was_damaged:
            with open_library(library) as opened:
                opened.index(on_progress=following(bar))
                now = opened.status().photos
    if json:
        emit(asdict(report))
    if not report.was_damaged:
        say(f"The library is sound: {counted(report.photos, 'photo')}.")
        return
    saved = f"{counted(report.folders, 'folder')} and {counted(report.photos, 'photo')} were saved"
    say(f"The library is mended: {saved}. After reading what was lost, it has {counted(now, 'photo')}.")
    if not report.folders:
        say("Its list of folders was lost. Add them again with `inlier index FOLDER`.")
    if not report.has_topics:
        say("If it had topics, learn them again with `inlier topics learn`.")
    if report.kept:
        say(f"The damaged file is kept as {report.kept}. Delete it once you are content.")


def remove(folder: FolderArgument, library: LibraryOption = None) -> None:
    """Take a folder out of the library. The photos stay where they are."""
    with open_library(library) as opened:
        opened.remove(folder)
    say(f"{folder} is no longer in the library.")


def exclude(folder: FolderArgument, library: LibraryOption = None) -> None:
    """Leave a subfolder out of the library from now on."""
    with open_library(library) as opened:
        opened.exclude(folder)
    say(f"{folder} is excluded.")


def include(folder: FolderArgument, library: LibraryOption = None) -> None:
    """Undo `exclude`."""
    with open_library(library) as opened:
        opened.include(folder)
    say(f"{folder} is included again; `inlier index` will index it.")


def relocate(old: Annotated[Path, typer.Argument(readable=False)], new: Path, library: LibraryOption = None) -> None:
    """Point a folder at its new place, without indexing it again."""
    with open_library(library) as opened:
        opened.relocate(old, new)
    say(f"The photos of {old} are now looked for in {new}.")


def prune(folder: FolderArgument, library: LibraryOption = None) -> None:
    """Forget the photos in a folder that the last `inlier index` found offline."""
    with open_library(library) as opened:
        say(f"Forgot {counted(opened.prune(folder), 'offline photo')}.")
