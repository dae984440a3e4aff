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

from inlier.engine.api import Library


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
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
            "Search in a box": (
                lambda: library.search(picture, top=20, region=(50, 50, 150, 150)),
                ["search", picture, "--region", "50,50,150,150"],
            ),
            "Search by name": (lambda: library.search_text("0123", top=20), ["search", "--text", "0123"]),
            "Match": (lambda: library.match(picture, picture), ["match", picture, picture]),
            "Write a descriptor file": (lambda: library.descriptor(picture), ["describe", picture, "-o", file]),
            "Search with it": (lambda: library.search(file, top=20), ["search", file]),
            "List topics": (library.topics.all, ["topics", "list"]),
            "Search with a signature": (lambda: library.topics.search(signature), ["topics", "search", signature]),
        }
        for name, (call, words) in features.items():
            command = min(run(*INLIER, *words, "--library", location).wall for _ in range(2))
            row(name, f"{min(seconds(call), seconds(call)):.3f} s", f"{command:.2f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for location in sys.argv[2:]:
            measure(Path(sys.argv[1]), Path(location), Path(folder) / "descriptor")
