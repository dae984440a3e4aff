"""Commands that need the `train` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from inlier.cli.console import LibraryOption, progress_bar, say
from inlier.engine.errors import InlierError


@contextmanager
def _needing_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InlierError(
            f"This command needs {error.name}, from Inlier's `train` extra. "
            'In a copy of the source, run: pip install ".[train]"'
        ) from error


def _check_output(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix:
        raise typer.BadParameter(f"{path} needs a name that ends in {suffix}.")
    if not path.parent.is_dir():
        raise typer.BadParameter(f"There is no folder {path.parent}.")


def train(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Varied photos.")],
    pairs: Annotated[Path | None, typer.Option(metavar="JSON", help="Groups of photos of one subject.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL.npz")] = Path("model.npz"),
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    features: Annotated[int, typer.Option(min=40_000, help="The most features to sample.")] = 1_500_000,
    library: LibraryOption = None,
) -> None:
    """Fit every table from a folder of photos."""
    _check_output(output, ".npz")
    with _needing_extra():
        from inlier.engine.training import corpus
        from inlier.engine.training import train as training
    with progress_bar() as bar:
        groups = corpus.read_groups(pairs) if pairs else []
        model = training.train(folder, groups, seed=seed, features=features, on_progress=bar)
    output.write_bytes(model.to_bytes())
    say(f"The model is in {output}.")


def evaluate() -> None:
    """To come."""
