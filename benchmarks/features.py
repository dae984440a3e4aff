"""Wall time of the other features, in Python with the library open and as whole commands.

    python benchmarks/features.py PICTURE LIBRARY...

It learns the topics of a library that has none.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import INLIER, row, run

from inlier.engine.api import Cancelled, Control, Library, Progress

_SAMPLE = 3000  # photos of a scan for duplicates, from which the whole is reckoned


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def scan_for_duplicates(library: Library) -> float:
    library.forget_comparisons()
    control, total = Control(), library.status().photos

    def stop_early(progress: Progress) -> None:
        if progress.done == _SAMPLE:
            control.cancel()

    began = time.perf_counter()
    try:
        library.duplicates(on_progress=stop_early, control=control)
    except Cancelled:
        return (time.perf_counter() - began) * total / _SAMPLE
    return time.perf_counter() - began


def measure(picture: Path, location: Path, file: Path) -> None:
    with Library(location) as library:
        row(f"{library.status().photos:,} photos", "Python", "Command")
        library.warm_up()
        if not library.topics.learned:
            row("Learn topics", f"{seconds(library.topics.learn):.0f} s", "")
        signature = library.topics.of(picture).signature
        features: dict[str, tuple[Callable[[], object], list[object]]] = {
            "Status": (library.status, ["status"]),
            "Search": (lambda: library.search(picture, top=20), ["search", picture]),
            "Match": (lambda: library.match(picture, picture), ["match", picture, picture]),
            "Write a descriptor file": (lambda: library.descriptor(picture), ["describe", picture, "-o", file]),
            "Search with it": (lambda: library.search(file, top=20), ["search", file]),
            "List topics": (library.topics.all, ["topics", "list"]),
            "Search with a signature": (lambda: library.topics.search(signature), ["topics", "search", signature]),
        }
        for name, (call, words) in features.items():
            command = min(run(*INLIER, *words, "--library", location).wall for _ in range(2))
            row(name, f"{min(seconds(call), seconds(call)):.3f} s", f"{command:.2f} s")
        row("Duplicates", f"{scan_for_duplicates(library):.0f} s", "")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for location in sys.argv[2:]:
            measure(Path(sys.argv[1]), Path(location), Path(folder) / "descriptor")
