"""Commands for saved reviews."""

from collections import Counter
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
from inlier.cli.matches import lookup_json, where
from inlier.engine.api import Decision, InlierError, Outcome, Results, Review, write_csv

app = typer.Typer(
    help="Look up many pictures, and decide on their matches. It is saved as it goes.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Name = Annotated[str, typer.Argument(metavar="REVIEW")]
Picture = Annotated[Path, typer.Argument(readable=False, help="One of the review's pictures.")]
LibraryPhoto = Annotated[str, typer.Argument(help="A file of the library.")]


@app.command()
def new(
    pictures: Annotated[list[Path], typer.Argument(metavar="IMAGE...", readable=False, help="Files or folders.")],
    name: Annotated[str | None, typer.Option(help="Default: the name of their folder.")] = None,
    library: LibraryOption = None,
) -> None:
    """Start a review, and look its pictures up."""
    with open_library(library) as opened:
        review = opened.reviews.create(pictures, name)
        say(f"Started the review “{review.name}”.")
        _run(review)


@app.command()
def resume(name: Name, library: LibraryOption = None) -> None:
    """Look up what is left, and check the unmatched pictures again if the library has grown."""
    with open_library(library) as opened:
        _run(opened.reviews.open(name))


@app.command("list")
def list_reviews(library: LibraryOption = None, json: JsonOption = False) -> None:
    """List the reviews, the latest first."""
    with open_library(library) as opened:
        for review in opened.reviews.all():
            if json:
                emit({"name": review.name, "pictures": review.size})
            else:
                show(f"{review.name}: {counted(review.size, 'picture')}")


@app.command("show")
def show_review(name: Name, csv: CsvOption = None, library: LibraryOption = None, json: JsonOption = False) -> None:
    """Give each picture's outcome and matches, with the decisions."""
    check_table_name(csv)
    with open_library(library) as opened:
        review = opened.reviews.open(name)
    lookups = [lookup for lookup in review.lookups if lookup]
    if csv:
        with open_table(csv) as file:
            write_csv(lookups, file)
    for lookup in lookups:
        if json:
            emit(lookup_json(lookup))
        elif not csv:
            show(f"{lookup.query}: {lookup.outcome}. {lookup.note}".rstrip())
            for match in lookup.matches:
                show(f"  {match.decision or match.verdict:<12}  {where(match.photo)}")
    _sum_up(review)


@app.command()
def accept(name: Name, picture: Picture, photo: LibraryPhoto, library: LibraryOption = None) -> None:
    """Say that a photo matches a picture, whether or not it was found."""
    _decide(library, name, picture, photo, Decision.ACCEPTED)


@app.command()
def reject(name: Name, picture: Picture, photo: LibraryPhoto, library: LibraryOption = None) -> None:
    """Say that a photo is no match for a picture. It holds in every search."""
    _decide(library, name, picture, photo, Decision.REJECTED)


@app.command()
def none(name: Name, picture: Picture, library: LibraryOption = None) -> None:
    """Confirm that none of a picture's candidates matches."""
    _decide(library, name, picture, None, Decision.NONE)


@app.command()
def clear(name: Name, picture: Picture, library: LibraryOption = None) -> None:
    """Take back every decision about a picture."""
    _decide(library, name, picture, None, None)


@app.command()
def rename(name: Name, new_name: str, library: LibraryOption = None) -> None:
    """Give a review another name."""
    with open_library(library) as opened:
        opened.reviews.rename(name, new_name)


@app.command()
def delete(name: Name, library: LibraryOption = None) -> None:
    """Delete a review. Its decisions still hold."""
    with open_library(library) as opened:
        opened.reviews.delete(name)


def _run(review: Review) -> None:
    with progress_bar() as bar:
        for _ in review.run(on_progress=following(bar)):
            pass
    _sum_up(review)


def _sum_up(review: Review) -> None:
    lookups = [lookup for lookup in review.lookups if lookup]
    counts, total = Counter(lookup.outcome for lookup in lookups), len(review.queries)
    outcomes = ", ".join(f"{outcome}: {counts[outcome]:,}" for outcome in Outcome)
    say(f"{outcomes.capitalize()}. {sum(lookup.is_decided for lookup in lookups):,} of {total:,} decided.")
    if len(lookups) < total:
        say(f"{len(lookups):,} of {total:,} have been looked up. `inlier review resume` goes on.")


def _decide(library: Path | None, name: str, picture: Path, file: str | None, decision: Decision | None) -> None:
    with open_library(library) as opened:
        results, photo = _results_for(opened.reviews.open(name), picture), None
        if file:
            photo, *others = photos_at(opened, [file])
            if others:
                raise InlierError(f"{file} is a folder. Name one photo.")
            found = next((match.photo for match in results.matches if match.photo.content == photo.content), None)
            if found is None and decision is Decision.ACCEPTED:
                decision = Decision.ASSIGNED
            photo = found or photo  # a match knows its page or frame
        opened.decide(results, photo, decision)


def _results_for(review: Review, picture: Path) -> Results:
    wanted = picture.expanduser().resolve()
    for query, lookup in zip(review.queries, review.lookups, strict=True):
        if query.resolve() == wanted:
            if lookup and lookup.results:
                return lookup.results
            raise InlierError(lookup.note if lookup else f"{picture} has not been looked up yet.")
    raise InlierError(f"{picture} is not in the review “{review.name}”.")
