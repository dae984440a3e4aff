"""The commands, and how their arguments are read."""

import os

import typer

from inlier.cli import duplicates, library, research, search, topics, window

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
        duplicates.duplicates,
        library.remove,
        library.exclude,
        library.include,
        library.relocate,
        library.prune,
        research.train,
        research.evaluate,
    )
}
app.add_typer(topics.app, name="topics")


def with_command(arguments: list[str]) -> list[str]:
    """`inlier`, `inlier IMAGE` and `inlier --library DIR` mean `inlier window`; options may precede a command."""
    option_words = 0
    if arguments and arguments[0].partition("=")[0] == "--library":
        option_words = 1 if "=" in arguments[0] else 2
    options, rest = arguments[:option_words], arguments[option_words:]
    if rest and rest[0] in (*COMMANDS, "topics"):
        words = 2 if rest[0] == "topics" else 1
        return [*rest[:words], *options, *rest[words:]]
    opens_window = not rest or os.path.exists(rest[0]) or "." in rest[0]  # noqa: PTH110 (never raises)
    return ["window", *arguments] if opens_window else rest
