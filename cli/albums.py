"""Commands for albums."""

from pathlib import Path
from typing import Annotated

import typer

from inlier.cli.console import (
    CsvOption,
    JsonOption,
    LibraryOption,
    check_table_name,
    counted,
    emit,
    following,
    open_library,
    open_table,
    photos_at,
    progress_bar,
    say,
    show,
)
from inlier.cli.matches import match_json, photo_json, where
from inlier.engine.api import write_photos_csv

app = typer.Typer(help="Keep photos in albums. No file is changed.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="ALBUM")]
Photos = Annotated[list[str], typer.Argument(metavar="PHOTO...", help="Files or folders of the library.")]


@app.command("list")
def list_albums(library: LibraryOption = None, json: JsonOption = False) -> None:
    """List the albums."""
    with open_library(library) as opened:
        for album in opened.albums.all():
            if json:
                emit({"name": album.name, "photos": album.size})
            else:
                show(f"{album.name}: {counted(album.size, 'photo')}")


@app.command("show")
def show_album(name: Name, csv: CsvOption = None, library: LibraryOption = None, json: JsonOption = False) -> None:
    """List an album's photos."""
    check_table_name(csv)
    with open_library(library) as opened:
        photos = opened.albums.photos(name)
    if csv:
        with open_table(csv) as file:
            write_photos_csv(photos, file)
    for photo in photos:
        if json:
            emit(photo_json(photo))
        elif not csv:
            show(where(photo))


@app.command()
def add(name: Name, photos: Photos, library: LibraryOption = None) -> None:
    """Put photos in an album, which is created if it is new."""
    with open_library(library) as opened:
        opened.albums.add(name, photos_at(opened, photos))
        say(f"The album has {counted(len(opened.albums.photos(name)), 'photo')}.")


@app.command()
def remove(name: Name, photos: Photos, library: LibraryOption = None) -> None:
    """Take photos out of an album, with all their pages and frames."""
    with open_library(library) as opened:
        unwanted = {photo.content for photo in photos_at(opened, photos)}
        opened.albums.remove(name, [photo for photo in opened.albums.photos(name) if photo.content in unwanted])
        say(f"The album has {counted(len(opened.albums.photos(name)), 'photo')}.")


@app.command()
def more(
    name: Name,
    add: Annotated[bool, typer.Option("--add", help="Put them in the album.")] = False,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Search with each of an album's photos, and list the matches that it lacks."""
    with open_library(library) as opened:
        with progress_bar() as bar:
            matches = opened.albums.find_more(name, on_progress=following(bar))
        if add:
            opened.albums.add(name, [match.photo for match in matches])
    for match in matches:
        if json:
            emit(match_json(match))
        else:
            show(f"{match.verdict:<12}  {where(match.photo)}")
    say(f"{'Added' if add else 'Found'} {counted(len(matches), 'new photo')}.")


@app.command()
def copy(name: Name, folder: Path, library: LibraryOption = None, json: JsonOption = False) -> None:
    """Copy an album's files into a folder. No file there is replaced."""
    with open_library(library) as opened, progress_bar() as bar:
        report = opened.albums.copy(name, folder, on_progress=following(bar))
    if json:
        emit(vars(report) | {"skipped": [vars(file) for file in report.skipped]})
    for file in report.skipped:
        say(f"{file.path} was not copied: {file.reason}.")
    say(f"Copied {counted(len(report.copied), 'file')}; {report.already_there:,} already there.")
    raise typer.Exit(1 if report.skipped else 0)


@app.command()
def rename(name: Name, new_name: str, library: LibraryOption = None) -> None:
    """Give an album another name."""
    with open_library(library) as opened:
        opened.albums.rename(name, new_name)


@app.command()
def delete(name: Name, library: LibraryOption = None) -> None:
    """Delete an album. Its photos stay."""
    with open_library(library) as opened:
        opened.albums.delete(name)
