"""Commands that switch lookalikes, words, PDFs and videos on and off."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from inlier.cli.console import JsonOption, LibraryOption, emit, following, open_library, progress_bar, say
from inlier.engine.api import Enabled, Medium, Network, download_size

_MEDIA = {Medium.PDFS: "PDFs", Medium.VIDEOS: "Videos"}
Feature = StrEnum("Feature", [*Network, *_MEDIA])  # type: ignore[misc]
FeatureArgument = Annotated[Feature, typer.Argument(case_sensitive=False)]


def enable(
    feature: FeatureArgument,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FOLDER", help="Take the model from here, and download nothing.")
    ] = None,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Switch on lookalikes or search by words, which gets their model; or switch PDFs or videos on again."""
    if feature in _MEDIA:
        if source:
            raise typer.BadParameter("only lookalikes and words have a model.", param_hint="--from")
        _switch(Medium(feature), True, library, json)
    else:
        _enable(Network(feature), source, library, json)


def _enable(feature: Network, source: Path | None, library: Path | None, json: bool) -> None:
    if not source and (size := download_size(feature)):
        say(f"Downloading {size / 1e6:,.0f} MB. It can be stopped, and goes on the next time.")
    with open_library(library, create=True) as opened, progress_bar() as bar:
        opened.enable(feature, source, on_progress=following(bar))
        state = opened.status().networks[feature]
    if json:
        emit({"feature": feature, "enabled": True, "done": state.done, "total": state.total})
    say(standing(feature, state) + (" The model knows English best." if feature is Network.WORDS else ""))


def disable(feature: FeatureArgument, library: LibraryOption = None, json: JsonOption = False) -> None:
    """Switch lookalikes, words, PDFs or videos off for the library, and drop what it has stored for them."""
    if feature in _MEDIA:
        _switch(Medium(feature), False, library, json)
        return
    with open_library(library) as opened:
        opened.disable(feature)
    if json:
        emit({"feature": feature, "enabled": False})
    say(f"{feature.capitalize()} are off.")


def _switch(medium: Medium, is_on: bool, library: Path | None, json: bool) -> None:
    with open_library(library, create=True) as opened:
        opened.switch(medium, is_on)
    if json:
        emit({"feature": medium, "enabled": is_on})
    say(f"{_MEDIA[medium]} are on. `inlier index` reads them." if is_on else f"{_MEDIA[medium]} are off.")


def standing(feature: Network, state: Enabled) -> str:
    if not state.installed:
        return f"The model for {feature} is not on this computer. `inlier enable {feature}` gets it."
    remark = f" {state.note} `inlier index` does the rest." if state.note else ""
    return f"{feature.capitalize()} are on.{remark}"
