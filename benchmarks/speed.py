"""Speed, size and accuracy on a labelled suite and at 100,000 photos, beside the targets.

    xvfb-run -a python benchmarks/speed.py SUITE.json CROWD CAMERA WORK [SAMPLE...]

The 100,000 are the suite's photos, with crops, warps and mosaics of those in CROWD. CAMERA holds camera JPEGs. Each
SAMPLE is a file in another format, whose indexing is timed too. WORK takes 9 GB, and keeps the made photos.
"""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path
from statistics import mean

import material
import numpy as np
from measure import INLIER, Run, quickest, row, run, size_on_disk, yardstick

from inlier.engine.api import Library, pictures_in
from inlier.engine.evaluation.suite import DEPTH, Answer, Suite, read_suite, summarise
from inlier.engine.search.query import PictureQuery
from inlier.engine.store import derived

LARGE = 100_000
_ONE_CORE = "taskset", "--cpu-list", "0"
_BARE_SCAN = """
import os, sys
pending = sys.argv[1:]
while pending:
    for entry in os.scandir(pending.pop()):
        pending.append(entry.path) if entry.is_dir() else entry.stat()
"""
_UNTIL_PAINTED = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
"""
_BARE_WINDOW = "app = QApplication(); (bare := QMainWindow()).resize(1280, 760); bare.show(); app.exec()"
_OUR_WINDOW = "from inlier.cli.main import main; main()"


def index(library: Path, *arguments: object) -> Run:
    shutil.rmtree(library, ignore_errors=True)
    return run(*INLIER, "index", *arguments, "--library", library)


def search(library: Path, *arguments: object) -> list[object]:
    return [*INLIER, "search", *arguments, "--json", "--library", library]


def query_cost(library: Path, queries: list[Path]) -> tuple[float, int]:
    """CPU a query, less what one process spends on starting; and the peak of private memory."""
    one, every = quickest(*search(library, queries[0]), times=3), run(*_ONE_CORE, *search(library, *queries))
    return (every.cpu - one.cpu) / (len(queries) - 1), every.memory


def overall_map(library: Path, suite: Suite) -> float:
    lines = run(*search(library, "--top", DEPTH, *(question.query for question in suite.questions))).output.splitlines()
    rankings = ([Path(match["path"]) for match in json.loads(line)["matches"]] for line in lines)
    return summarise(
        Answer(question, [path for path in ranking if path not in question.ignore])
        for question, ranking in zip(suite.questions, rankings, strict=True)
    )["overall"]["mAP"]


def graph_recall(location: Path, queries: list[Path], count: int = 100) -> float:
    with Library(location) as library:
        with library._store.reading() as reader:
            ids, stored = zip(*derived.every(reader, "dense"), strict=True)
        vectors = np.frombuffer(b"".join(stored), np.int8).reshape(len(ids), -1).astype(np.float32)
        asked = [PictureQuery.read(query, library.model.extractor).analysis.dense for query in queries]
        exact = [np.take(ids, np.argsort(vectors @ dense)[-count:]) for dense in asked]
        found = [library._index.current().nearest(dense, count) for dense in asked]
    return mean(np.isin(wanted, some).mean() for wanted, some in zip(exact, found, strict=True))


def ratio_row(measure: str, ours: list[object], bare: list[object], *targets: str) -> None:
    mine, other = quickest(*ours).wall, quickest(*bare).wall
    row(measure, f"{mine / other:.2f}× ({mine:.2f} s)", *targets)


def indexing_rows(camera: list[Path], samples: list[Path], work: Path) -> None:
    photos = material.copies(work / "camera", 300, camera)
    unit, cost = yardstick(photos), index(work / "scratch", work / "camera").cpu / len(photos)
    row("The same, camera JPEGs", f"{cost / unit:.2f} of {1000 * unit:.0f} ms", "0.42", "0.33")
    for sample in samples:
        photos = material.copies(work / sample.name, 100, [sample])
        cost = index(work / "scratch", work / sample.name).cpu / len(photos)
        row(f"The same, {sample.name}", f"{cost / unit:.2f} of {1000 * unit:.0f} ms", "", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("suite", "crowd", "camera", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("samples", type=Path, nargs="*")
    given = parser.parse_args()
    suite, work = read_suite(given.suite), given.work.resolve()
    photos = [photo for folder in suite.folders for photo in pictures_in(folder)]
    queries = [question.query for question in suite.questions]
    material.crowd(work / "crowd", LARGE - len(photos), pictures_in(given.crowd))
    small, large, folders = work / "suite", work / "Inlier" / "library", [*suite.folders, work / "crowd"]
    os.environ.update(XDG_DATA_HOME=str(work), XDG_CONFIG_HOME=str(work))  # so that `large` is the default library

    os.environ["NUMBA_CACHE_DIR"] = str(work / "kernels")
    shutil.rmtree(work / "kernels", ignore_errors=True)
    warming = sys.executable, "-c", "import sys, inlier.engine.api as api; api.Library(sys.argv[1]).warm_up()"
    cold, warm = (run(*warming, work / "empty").wall for _ in range(2))
    row("Measure", "Measured", "Must reach", "Aim")
    row(*["---"] * 4)
    row("Compiling the kernels, once", f"{cold - warm:.0f} s", "20 s", "")

    unit = yardstick(photos)
    one, two = (index(small, *suite.folders, "--workers", workers) for workers in (1, 2))
    row("Yardstick of the suite", f"{1000 * unit:.0f} ms", "", "")
    row("`inlier index`, CPU a photo, the suite", f"{two.cpu / len(photos) / unit:.3f}", "0.22", "0.15")
    indexing_rows(pictures_in(given.camera), given.samples, work)
    row("Two workers against one, wall time", f"{one.wall / two.wall:.2f}×", "1.7×", "1.9×")

    few, everything = index(work / "scratch", suite.folders[0]), index(large, *folders)
    row("`inlier index`, CPU a photo, 100,000", f"{everything.cpu / LARGE / unit:.3f}", "", "")
    counts = f"{len(pictures_in(suite.folders[0])):,}; 100,000"
    row(f"Private memory, indexing {counts}", f"{few.memory / 1e6:.0f}; {everything.memory / 1e6:.0f} MB", "flat", "")
    sizes = size_on_disk(small) / len(photos) / 1000, size_on_disk(large) / LARGE / 1000
    row("Disk a photo: the suite; 100,000", "{:.1f}; {:.1f} KB".format(*sizes), "40 KB", "24 KB")

    unit = yardstick(photos)
    row("CPU a query, the suite", f"{query_cost(small, queries)[0] / unit:.2f}", "0.7", "0.35")
    alone, shared = (run(*cores, *search(small, *queries)).wall for cores in (_ONE_CORE, ()))
    row("A batch of queries, two cores against one", f"{alone / shared:.2f}×", "1.7×", "1.9×")
    (first, _), (cost, memory) = query_cost(large, queries), query_cost(large, queries)
    row("CPU a query, 100,000", f"{cost / unit:.2f}", "1.0", "0.5")
    row("The same, while the system still reads the library from disk", f"{first / unit:.2f}", "", "")
    row("Private memory, searching 100,000", f"{memory / 1e6:.0f} MB", "700 MB", "400 MB")
    before, after = overall_map(small, suite), overall_map(large, suite)
    row("Overall mAP lost at 100,000", f"{before - after:.3f} ({before:.3f} to {after:.3f})", "0.04", "0.02")
    row("Graph's recall of the nearest 100, at 100,000", f"{graph_recall(large, queries):.3f}", "", "")

    python = [sys.executable, "-c"]
    refresh = [*INLIER, "index"], [*python, _BARE_SCAN, *folders]
    ratio_row("Refresh of 100,000, against scandir and stat", *refresh, "3×", "1.5×")
    windows = [*python, _UNTIL_PAINTED + _OUR_WINDOW], [*python, _UNTIL_PAINTED + _BARE_WINDOW]
    ratio_row("Window shown at 100,000, against a bare one", *windows, "2×", "1.3×")
    one_search = search(large, queries[0]), [*python, "import numba, cv2"]
    ratio_row("One `inlier search` at 100,000, against importing numba and cv2", *one_search, "2.5×", "1.5×")


if __name__ == "__main__":
    main()
