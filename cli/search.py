"""Commands that look for pictures."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from inlier.cli.console import (
    JsonOption,
    LibraryOption,
    check_table_name,
    counted,
    emit,
    model_of,
    open_library,
    open_table,
    photos_at,
    progress_bar,
    say,
    show,
)
from inlier.cli.matches import comparison_json, lookup_json, where
from inlier.engine import api
from inlier.engine.api import (
    DESCRIPTOR_EXTENSION,
    DESCRIPTOR_SIZES,
    Comparison,
    InlierError,
    Library,
    Lookup,
    Network,
    Reason,
    is_descriptor,
    pictures_in,
    write_csv,
)

_LOOKALIKES_SHOWN = 3


def search(
    images: Annotated[
        list[str] | None,
        typer.Argument(metavar="[IMAGE]...", help="Pictures, PDFs, videos, descriptor files, or folders."),
    ] = None,
    text: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Search by words instead. May be repeated.")
    ] = None,
    together: Annotated[
        bool, typer.Option("--more-like", help="List what looks like all these photos of the library together.")
    ] = False,
    top: Annotated[int, typer.Option(min=1, max=100_000, help="How many results for each search.")] = 20,
    region: Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Search for this part only.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a table of outcomes and matches.")] = None,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Find the photos that match each picture, or that fit some words."""
    if bool(images) == bool(text) or (text and together):
        raise typer.BadParameter("give either pictures or --text.")
    if (text or together) and (region is not None or csv):
        raise typer.BadParameter("--region and --csv are for matching pictures.")
    if images and not together:
        _look_up(images, top, region, csv, library, json)
    with open_library(library) as opened:
        for lookup in _by_words(opened, text, top) if text else [_more_like(opened, images or [], top)]:
            if json:
                emit(lookup_json(lookup))
            else:
                _show_ranking(lookup)


def _by_words(library: Library, texts: list[str], top: int) -> Iterator[Lookup]:
    if Network.WORDS not in library.status().networks:
        say("Only names, folders and metadata are searched. `inlier enable words` also finds photos by what they show.")
    return (Lookup(text, library.search_text(text, top=top)) for text in texts)


def _more_like(library: Library, images: list[str], top: int) -> Lookup:
    return Lookup(", ".join(images), library.more_like(photos_at(library, images), top=top))


def _show_ranking(lookup: Lookup) -> None:
    assert lookup.results
    results, matches = lookup.results, lookup.results.matches
    strong = [found for found in matches if found.reason is not Reason.WEAK]
    count = f"the best {len(strong):,}" if strong else "no photo that fits"
    notes = lookup.caveat, results.coverage.note if results.coverage else ""
    show(" ".join(filter(None, [f"{lookup.query}: {count} of {counted(results.searched, 'photo')}.", *notes])))
    for found in matches[: len(strong) + _LOOKALIKES_SHOWN]:
        show(f"  {where(found.photo)}  ({found.reason})")


def _look_up(
    images: list[str], top: int, region: str | None, csv: Path | None, library: Path | None, json: bool
) -> NoReturn:
    box = _parse_region(region) if region is not None else None
    check_table_name(csv)
    queries = [query for name in images for query in (pictures_in(Path(name)) if os.path.isdir(name) else [name])]  # noqa: PTH112
    if not queries:
        raise InlierError(f"There are no pictures in {', '.join(images)}.")
    quiet = bool(csv) and not json
    readable = 0
    with open_library(library) as opened, progress_bar(len(queries) > 1 and (quiet or not sys.stdout.isatty())) as bar:

        def reported(lookups: Iterable[Lookup]) -> Iterator[Lookup]:
            nonlocal readable
            for done, lookup in enumerate(lookups, 1):
                bar("Searching", done, len(queries))
                readable += lookup.results is not None
                if json:
                    emit(lookup_json(lookup))
                if lookup.error:
                    say(lookup.error)
                elif not (json or quiet):
                    _show_lookup(lookup)
                yield lookup

        lookups = reported(opened.look_up(queries, top=top, region=box))
        if csv:
            with open_table(csv) as file:
                write_csv(lookups, file)
            say(f"Looked up {counted(len(queries), 'picture')}; the table is in {csv}.")
        else:
            for _ in lookups:
                pass
    raise typer.Exit(0 if readable else 1)


def match(
    a: Annotated[Path, typer.Argument(readable=False)],
    b: Annotated[Path, typer.Argument(readable=False)],
    draw: Annotated[Path | None, typer.Option(metavar="OUT.png", help="Draw both, with their inlier lines.")] = None,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Compare two pictures or descriptor files."""
    comparison = api.match(a, b, model_of(library))
    if draw:
        from inlier.cli.drawing import save_drawing

        save_drawing(a, b, comparison, draw)
    if json:
        homography = None if comparison.homography is None else comparison.homography.tolist()
        grounds = {"chances": comparison.chances, "evidence": comparison.evidence}
        emit({**comparison_json(comparison), "homography": homography, **grounds})
    else:
        verdict = ", ".join(filter(None, (comparison.verdict, str(comparison.position))))
        show(f"{verdict}: {_explanation(comparison)}" if comparison.verified else f"no match{_refusal(comparison)}")


def describe(
    image: Annotated[Path, typer.Argument(readable=False)],
    size: Annotated[str, typer.Option(metavar="|".join(DESCRIPTOR_SIZES), help="The most bytes.")] = "4k",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help=f"Default: NAME{DESCRIPTOR_EXTENSION}, here.")
    ] = None,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Write a small descriptor file, which `search` and `match` take in place of the picture."""
    if size.lower() not in DESCRIPTOR_SIZES:
        raise typer.BadParameter(f"choose from {', '.join(DESCRIPTOR_SIZES)}.", param_hint="--size")
    output = output or Path(image.stem + DESCRIPTOR_EXTENSION)
    if output.is_file() and output.stat().st_size and not is_descriptor(output):
        raise InlierError(f"{output} is already there, and is not a descriptor file. Choose another name.")
    output.write_bytes(data := api.descriptor(image, size, model_of(library)))
    if json:
        emit({"path": output, "bytes": len(data)})
    say(f"Wrote {output}, {len(data):,} bytes.")


def _parse_region(text: str) -> tuple[int, int, int, int]:
    try:
        x, y, width, height = (round(float(part)) for part in text.split(","))
        if min(width, height) > 0:
            return x, y, width, height
    except ValueError, OverflowError:
        pass
    raise typer.BadParameter(
        "give the left, top, width and height in pixels, like 40,60,300,200.", param_hint="--region"
    )


def _explanation(comparison: Comparison) -> str:
    how = comparison.relation or ("mirrored" if comparison.mirrored else None)
    points = counted(comparison.inliers, "matching point") if comparison.inliers else None
    yours = f"from the query, {comparison.query_position}" if str(comparison.query_position) else None
    parts = comparison.reason, how, "negative" if comparison.negative else None, points, yours, comparison.doubt
    return "; ".join(str(part) for part in parts if part)


def _refusal(comparison: Comparison) -> str:
    """Say why there is no match, unless it is merely that too little matches."""
    parts = [part for part in (comparison.reason, comparison.doubt) if part not in (None, Reason.LOOKALIKE)]
    return f" ({'; '.join(map(str, parts))})" if parts else ""


def _show_lookup(lookup: Lookup) -> None:
    assert lookup.results
    matches = lookup.results.matches
    verified = [found for found in matches if found.verified]
    count = {0: "no match", 1: "1 match"}.get(len(verified), f"{len(verified)} matches")
    show(f"{lookup.query}: {count} in {counted(lookup.results.searched, 'photo')}. {lookup.note}".rstrip())
    if lookup.results.coverage and lookup.results.coverage.note:
        show(f"  {lookup.results.coverage.note}")
    if place := lookup.results.place:
        show(f"  Taken near {place[0]:.5f}, {place[1]:.5f}")
    for found in verified:
        offline = "" if found.photo.online else "; offline"
        show(f"  {found.verdict:<12}  {where(found.photo)}  ({_explanation(found)}{offline})")
    for found in () if verified else matches[:_LOOKALIKES_SHOWN]:
        show(f"  {found.verdict:<12}  {where(found.photo)} {_refusal(found)}".rstrip())
