"""Commands that need the `train` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from inlier.cli.console import JsonOption, LibraryOption, emit, open_library, progress_bar, say, show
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


def evaluate(
    suite: Annotated[Path, typer.Argument(metavar="SUITE.json", exists=True, dir_okay=False)],
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Also write a page with the worst failures.")
    ] = None,
    library: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: a temporary library.")] = None,
    json: JsonOption = False,
) -> None:
    """Index a labelled suite's folders, and score its queries."""
    if report:
        _check_output(report, ".html")
    with _needing_extra():
        from inlier.engine.evaluation import failures, pictures
        from inlier.engine.evaluation.suite import read_suite, summarise
        from inlier.engine.training import page
    labelled = read_suite(suite)
    with (
        TemporaryDirectory() as scratch,
        open_library(library or Path(scratch), create=True) as opened,
        progress_bar() as bar,
    ):
        opened.index(*labelled.folders, on_progress=lambda progress: bar(progress.stage, progress.done, progress.total))
        answers = pictures.search_all(labelled, opened, bar)
        photos = [photo.path for photo in opened.photos()]
        table = summarise(answers) | {
            "pairs": {"true positives": pictures.pair_rate(labelled, photos, opened.model, bar)}
        }
    for name, row in table.items():
        if json:
            emit({"set": name, **row})
        else:
            show(f"{name:<20}" + "  ".join(f"{measure} {value:.3f}" for measure, value in row.items()))
    if report:
        page.write_page(report, f"Evaluation on {suite.name}", [page.table(table), *failures.failure_sheet(answers)])
