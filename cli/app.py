"""The commands, and how their arguments are read."""

import glob
import os
from typing import Annotated

import typer

from inlier.cli import albums, duplicates, library, networks, research, reviews, search, topics, window

app = typer.Typer(
    help="Find the photos that show the same picture, object or place. With no command, or only pictures, "
    "Inlier opens its window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS = {
    command.__name__: app.command()(command)
    for command in (
        window.window,
        library.index,
        search.search,
        search.match,
        search.describe,
        library.status,
        networks.enable,
        networks.disable,
        duplicates.duplicates,
        library.remove,
        library.exclude,
        library.include,
        library.relocate,
        library.prune,
        library.repair,
        research.train,
        research.evaluate,
    )
}
GROUPS = {"album": albums.app, "review": reviews.app, "topics": topics.app}
for name, group in GROUPS.items():
    app.add_typer(group, name=name)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        print(f"Inlier {metadata.version('inlier')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def with_wildcards_filled(arguments: list[str]) -> list[str]:
    """Windows' shells leave that to the program. Brackets are ordinary in names there."""

    def filled(word: str) -> list[str]:
        return sorted(glob.glob(word.replace("[", "[[]"))) if "*" in word or "?" in word else []  # noqa: PTH207

    texts = {at + 1 for at, word in enumerate(arguments) if word == "--text"}
    return [name for at, word in enumerate(arguments) for name in (at not in texts and filled(word)) or [word]]


def with_command(arguments: list[str]) -> list[str]:
    """`inlier`, `inlier IMAGE` and `inlier --library DIR` mean `inlier window`; options may precede a command."""
    option_words = 0
    if arguments and arguments[0].partition("=")[0] == "--library":
        option_words = 1 if "=" in arguments[0] else 2
    options, rest = arguments[:option_words], arguments[option_words:]
    if rest and rest[0] in (*COMMANDS, *GROUPS):
        words = 2 if rest[0] in GROUPS else 1
        return [*rest[:words], *options, *rest[words:]]
    opens_window = not rest or os.path.exists(rest[0]) or "." in rest[0]  # noqa: PTH110 (never raises)
    return ["window", *arguments] if opens_window else rest
