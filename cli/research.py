"""Commands that need the `train` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from inlier.cli.console import (
    JsonOption,
    LibraryOption,
    emit,
    model_of,
    one_line,
    open_library,
    progress_bar,
    say,
    show,
)
from inlier.engine.api import InlierError


@contextmanager
def _needing_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InlierError(
            "This command needs Inlier's `train` extra, which the installers leave out. "
            'With Python, in a copy of the source, run: pip install ".[train]"'
        ) from error


def _check_output(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix:
        raise typer.BadParameter(f"{one_line(str(path))} needs a name that ends in {suffix}.")
    if not path.parent.is_dir():
        raise typer.BadParameter(f"There is no folder {one_line(str(path.parent))}.")


def train(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Varied photos.")],
    pairs: Annotated[Path | None, typer.Option(metavar="JSON", help="Groups of photos of one subject.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL.npz")] = Path("model.npz"),
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    features: Annotated[int, typer.Option(min=40_000, help="The most features to sample.")] = 1_500_000,
    only: Annotated[list[str] | None, typer.Option(metavar="PROCEDURE", help="Run just this one; repeatable.")] = None,
    base: Annotated[Path | None, typer.Option(metavar="MODEL.npz", help="With --only: the other tables.")] = None,
    library: LibraryOption = None,
) -> None:
    """Fit the tables from a folder of photos. Writes the model, and a report beside it."""
    _check_output(output, ".npz")
    with _needing_extra():
        from inlier.engine.model.file import read_model, shipped_model
        from inlier.engine.training import train as training
        from inlier.engine.training.corpus import read_groups
        from inlier.engine.training.report import write_report
    with progress_bar() as bar:
        model, findings = training.train(
            folder,
            read_groups(pairs) if pairs else [],
            seed=seed,
            features=features,
            only=only or training.PROCEDURES,
            base=read_model(base) if base else (model_of(library) or shipped_model()) if only else None,
            on_progress=bar,
        )
    output.write_bytes(model.to_bytes())
    write_report(report := output.with_suffix(".html"), model, findings)
    say(f"The model is in {output}, and its report in {report}.")


def evaluate(
    suite: Annotated[Path, typer.Argument(metavar="SUITE.json", exists=True, dir_okay=False)],
    lengths: Annotated[
        bool, typer.Option("--lengths", help="Also search with descriptor files of each length.")
    ] = False,
    topics: Annotated[bool, typer.Option("--topics", help="Also compare topic signatures with others.")] = False,
    pairs: Annotated[Path | None, typer.Option(metavar="JSON", help="With --topics: groups to use as labels.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write the plots and worst failures.")] = None,
    library: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: a temporary library.")] = None,
    json: JsonOption = False,
) -> None:
    """Index a labelled suite's folders, and score its queries."""
    if report:
        _check_output(report, ".html")
    with _needing_extra():
        from inlier.engine.evaluation.evaluate import Evaluation
        from inlier.engine.evaluation.suite import read_suite
        from inlier.engine.training.corpus import read_groups
    labelled, groups = read_suite(suite), read_groups(pairs) if pairs else []
    with (
        TemporaryDirectory() as scratch,
        open_library(library or Path(scratch), create=True) as opened,
        progress_bar() as bar,
    ):
        evaluation = Evaluation(labelled, opened, bar)
        tables = [evaluation.pictures(), evaluation.lengths() if lengths else {}]
        tables.append(evaluation.topics(groups) if topics else {})
    for name, row in (item for table in tables for item in table.items()):
        if json:
            emit({"set": name, **row})
        else:
            figures = (
                f"{key} {value:.3f}" if isinstance(value, float) else f"{key} {value}" for key, value in row.items()
            )
            show(f"{name:<32}  " + "  ".join(figures))
    if report:
        evaluation.write(report)
