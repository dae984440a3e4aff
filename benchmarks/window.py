"""The longest stall of the window's event loop while it indexes, scrolls and searches.

    python benchmarks/window.py PHOTOS QUERIES [--library DIR]

It opens the real window, by default on a temporary library, adds PHOTOS, and fails if a stall is over the limit.
"""

import argparse
import itertools
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from inlier.cli.main import tune_process
from inlier.engine.api import Library, pictures_in
from inlier.gui.shell.app import SWITCH_SECONDS
from inlier.gui.shell.window import Window
from inlier.gui.widgets import theme
from inlier.gui.work.backend import wait_for_closing

LIMIT_MS = 50
BEAT_MS = 4


def measure(name: str, finished: Callable[[float], bool], act: Callable[[], object], every_ms: int) -> float:
    """Runs the event loop until `finished(seconds)`, and gives the longest gap between two beats of a timer."""
    loop, beats = QEventLoop(), [time.perf_counter()]

    def beat() -> None:
        beats.append(time.perf_counter())
        if finished(beats[-1] - beats[0]):
            loop.quit()

    timers = [QTimer(interval=interval, timerType=Qt.TimerType.PreciseTimer) for interval in (BEAT_MS, every_ms)]
    for timer, handler in zip(timers, (beat, act), strict=True):
        timer.timeout.connect(handler)
        timer.start()
    loop.exec()
    for timer in timers:
        timer.stop()
    gaps = sorted(1000 * (later - earlier) for earlier, later in itertools.pairwise(beats))
    seconds, usual = beats[-1] - beats[0], gaps[int(0.99 * len(gaps))]
    print(f"{name:26} {seconds:5.1f} s   99% within {usual:3.0f} ms   worst {gaps[-1]:3.0f} ms")
    return gaps[-1]


def exercise(window: Window, photos: Path, queries: list[Path]) -> float:
    backend, page = window.session.backend, window.pages.photos
    bar = page.grid.verticalScrollBar()
    upcoming = itertools.cycle(queries[:: len(queries) // 40 + 1])

    def scroll() -> None:
        bar.setValue((bar.value() + 90) % (bar.maximum() + 1))

    def search() -> None:
        window.intake.take_paths([next(upcoming)])

    measure("first photos (not counted)", lambda _: bool(window.session.catalogue.current), lambda: None, 1000)
    measure("starting (not counted)", lambda _: backend.idle, lambda: None, 1000)
    backend.indexer.index(photos)
    stalls = [
        measure("indexing and scrolling", lambda seconds: seconds > 5, scroll, 16),
        measure("indexing and searching", lambda _: not backend.indexer.progress, search, 500),
        measure("searching", lambda seconds: seconds > 5, search, 300),
    ]
    window.navigator.filter_photos()
    stalls.append(measure("scrolling", lambda seconds: seconds > 4, scroll, 16))
    texts = itertools.cycle(["1", "12", ""])
    return max(
        *stalls, measure("filtering", lambda seconds: seconds > 3, lambda: page.filter.setText(next(texts)), 400)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--library", type=Path)
    arguments = parser.parse_args()
    tune_process()
    sys.setswitchinterval(SWITCH_SECONDS)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        theme.install(QApplication([]))
        window = Window(Library(arguments.library or Path(folder) / "library"))
        window.show()
        worst = exercise(window, arguments.photos, pictures_in(arguments.queries))
        window.close()
        wait_for_closing(30)
    print(f"Worst stall: {worst:.0f} ms (limit {LIMIT_MS} ms)")
    return int(worst > LIMIT_MS)


if __name__ == "__main__":
    sys.exit(main())
