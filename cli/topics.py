"""Commands for the Compact Topical Descriptor."""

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

app = typer.Typer(
    help="Learn the library's topics, and search by short signatures.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def learn(
    count: Annotated[
        int | None, typer.Option(min=2, help="How many to look for. Default: by the library's size.")
    ] = None,
    labels: Annotated[str | None, typer.Option(metavar="folders|gps|FILE.csv", help="Learn from labels too.")] = None,
    library: LibraryOption = None,
) -> None:
    """Learn topics from what is indexed. Signatures made before then stop working."""
    with open_library(library) as opened, progress_bar() as bar:
        opened.topics.learn(count, labels=labels, on_progress=following(bar))
        topics = opened.topics.all(0, on_progress=following(bar))
    say(f"Learned {counted(len(topics), 'topic')}.")


@app.command("list")
def list_topics(
    top: Annotated[int, typer.Option(min=0, help="How many photos of each.")] = 3,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Show each topic with its most typical photos."""
    with open_library(library) as opened, progress_bar() as bar:
        topics = opened.topics.all(top, on_progress=following(bar))
    for topic in topics:
        if json:
            paths = [photo.path for photo in topic.photos]
            emit({"topic": topic.number, "name": topic.name, "size": topic.size, "photos": paths})
        else:
            show(f"Topic {topic.number}{f' ({topic.name})' if topic.name else ''}: {counted(topic.size, 'photo')}")
            for photo in topic.photos:
                show(f"  {photo.path}")
    if not topics:
        say("No topic stands out: too few of the photos are alike.")


@app.command()
def rename(
    topic: Annotated[int, typer.Argument(help="Its number.")],
    name: Annotated[str, typer.Argument(help="An empty one takes yours back.")],
    library: LibraryOption = None,
) -> None:
    """Name a topic. The name follows its photos when topics are learned again."""
    with open_library(library) as opened:
        opened.topics.rename(topic, name)


@app.command()
def signature(
    image: Annotated[Path, typer.Argument(readable=False)], library: LibraryOption = None, json: JsonOption = False
) -> None:
    """Print a picture's signature."""
    with open_library(library) as opened:
        found = opened.topics.of(image)
    if json:
        emit({"signature": found.signature, "bits": found.bits, "topics": list(found.strengths)})
    else:
        show(found.signature)
    if not found.strengths:
        say("The picture has no detail, so its signature will find nothing.")


@app.command()
def search(
    text: Annotated[str, typer.Argument(metavar="SIGNATURE")],
    top: Annotated[int, typer.Option(min=1)] = 20,
    near: Annotated[
        tuple[float, float] | None, typer.Option(metavar="LAT LON", help="Use this region's weights.")
    ] = None,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Find the photos on a signature's topics. They are lookalikes, not verified matches."""
    with open_library(library) as opened:
        found = opened.topics.search(text, top=top, near=near)
    if json:
        emit({"signature": text, "matches": [{"path": photo.path, "score": score} for photo, score in found]})
    else:
        for line in [f"{score:7.2f}  {photo.path}" for photo, score in found] or ["No photo is on these topics."]:
            show(line)
