"""Commands that switch lookalikes and words on and off."""

from pathlib import Path
from typing import Annotated

import typer

from inlier.cli.console import JsonOption, LibraryOption, emit, following, open_library, progress_bar, say
from inlier.engine.api import Enabled, Network, download_size

NetworkArgument = Annotated[Network, typer.Argument(case_sensitive=False)]


def enable(
    feature: NetworkArgument,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FOLDER", help="Take the model from here, and download nothing.")
    ] = None,
    library: LibraryOption = None,
    json: JsonOption = False,
) -> None:
    """Get the model for lookalikes or for search by words, and switch it on for the library."""
    if not source and (size := download_size(feature)):
        say(f"Downloading {size / 1e6:,.0f} MB. It can be stopped, and goes on the next time.")
    with open_library(library, create=True) as opened, progress_bar() as bar:
        opened.enable(feature, source, on_progress=following(bar))
        state = opened.status().networks[feature]
    if json:
        emit({"feature": feature, "enabled": True, "done": state.done, "total": state.total})
    say(standing(feature, state) + (" The model knows English best." if feature is Network.WORDS else ""))


def disable(feature: NetworkArgument, library: LibraryOption = None, json: JsonOption = False) -> None:
    """Switch lookalikes or words off for the library, and drop what the model has made of its photos."""
    with open_library(library) as opened:
        opened.disable(feature)
    if json:
        emit({"feature": feature, "enabled": False})
    say(f"{feature.capitalize()} are off.")


def standing(feature: Network, state: Enabled) -> str:
    if not state.installed:
        return f"The model for {feature} is not on this computer. `inlier enable {feature}` gets it."
    remark = f" {state.note} `inlier index` does the rest." if state.note else ""
    return f"{feature.capitalize()} are on.{remark}"
