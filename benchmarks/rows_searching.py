"""The rows of speed.py on searching and starting."""

import json
import os
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from bench import Bench
from measure import INLIER, Run, quickest, row, run

from inlier.engine.api import Library
from inlier.engine.evaluation.suite import DEPTH, Answer, Suite, summarise
from inlier.engine.search.query import PictureQuery
from inlier.engine.store import derived

_ONE_CORE = "taskset", "--cpu-list", "0"
_PYTHON = sys.executable, "-c"
_UNTIL_PAINTED = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
"""
_BARE_WINDOW = (
    _UNTIL_PAINTED + "app = QApplication(); (bare := QMainWindow()).resize(1280, 760); bare.show(); app.exec()"
)
_OUR_WINDOW = _UNTIL_PAINTED + "from inlier.cli.main import main; main()"
_WARM_UP = "import sys, inlier.engine.api as api; api.Library(sys.argv[1]).warm_up()"


def first_start(_: Bench) -> None:
    with TemporaryDirectory() as folder:
        afresh = "env", *(f"{name}={folder}" for name in ("NUMBA_CACHE_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"))
        row("The window at the first start", f"{run(*afresh, *_PYTHON, _OUR_WINDOW).wall:.1f} s", "", "")
        cold, warm = (run(*afresh, *_PYTHON, _WARM_UP, Path(folder, "empty")).wall for _ in range(2))
    row("Compiling the kernels, once, in the background", f"{cold - warm:.0f} s", "20 s", "")


def in_the_suite(bench: Bench) -> None:
    cost, alone = _query_cost(bench, bench.small)
    shared = run(*_search(bench.small, *bench.queries))
    row("A query on the suite", f"{cost:.2f}", "0.5", "0.35")
    row("A batch of queries, two cores against one", f"{alone.wall / shared.wall:.2f}×", "1.7×", "1.9×")
    reviewing = *INLIER, "review", "new", *bench.queries, "--library", bench.small, "--name"
    alone, shared = (run(*cores, *reviewing, os.urandom(4).hex()) for cores in (_ONE_CORE, ()))
    row("A review, likewise", f"{alone.wall / shared.wall:.2f}×", "1.7×", "1.9×")


def in_the_large_library(bench: Bench) -> None:
    before, after = (_overall_map(library, bench.suite) for library in (bench.small, bench.large))
    cost, every = _query_cost(bench, bench.large)
    row("A query at 100,000", f"{cost:.2f}", "0.8", "0.5")
    row("Private memory, searching 100,000", f"{every.memory / 1e6:.0f} MB", "700 MB", "400 MB")
    row("Overall mAP lost at 100,000", f"{before - after:.3f} ({before:.3f} to {after:.3f})", "0.04", "0.02")
    row("The graphs' recall of the nearest 100, at 100,000", f"{_graph_recall(bench):.2f}", "", "")
    windows = [*_PYTHON, _OUR_WINDOW], [*_PYTHON, _BARE_WINDOW]
    _ratio_row("Window shown at 100,000, against a bare one", *windows, "2×", "1.3×")
    one_search = _search(bench.large, bench.queries[0]), [*_PYTHON, "import numba, cv2"]
    _ratio_row("One `inlier search` at 100,000, against importing numba and cv2", *one_search, "2.5×", "1.5×")


def _search(library: Path, *arguments: object) -> list[object]:
    return [*INLIER, "search", *arguments, "--json", "--library", library]


def _query_cost(bench: Bench, library: Path) -> tuple[float, Run]:
    """Give the yardsticks a query, less what one process spends on starting; and the run of all, on one core."""
    one = quickest(*_search(library, bench.queries[0]), times=3).cpu / bench.meter.unit()
    every = bench.meter.run(*_ONE_CORE, *_search(library, *bench.queries))
    return (every.cpu - one) / (len(bench.queries) - 1), every


def _overall_map(library: Path, suite: Suite) -> float:
    found = run(*_search(library, "--top", DEPTH, *(question.query for question in suite.questions)))
    rankings = ([Path(match["path"]) for match in json.loads(line)["matches"]] for line in found.output.splitlines())
    return summarise(
        Answer(question, [path for path in ranking if path not in question.ignore])
        for question, ranking in zip(suite.questions, rankings, strict=True)
    )["overall"]["mAP"]


def _graph_recall(bench: Bench, count: int = 100) -> float:
    with Library(bench.large) as library:
        with library._store.reading() as reader:
            ids, stored = zip(*derived.every(reader, "dense"), strict=True)
        vectors = np.frombuffer(b"".join(stored), np.int8).reshape(len(ids), -1).astype(np.float32)
        asked = [PictureQuery.read(query, library.model.extractor).analysis.dense for query in bench.queries[::5]]
        exact = [np.take(ids, np.argsort(vectors @ dense)[-count:]) for dense in asked]
        found = [library._index.current().nearest(dense, count) for dense in asked]
    return mean(np.isin(wanted, some).mean() for wanted, some in zip(exact, found, strict=True))


def _ratio_row(measure: str, ours: list[object], bare: list[object], *targets: str) -> None:
    mine, other = quickest(*ours).wall, quickest(*bare).wall
    row(measure, f"{mine / other:.1f}× ({mine:.2f} s)", *targets)
