"""The longest stall of the window's event loop, on each view.

    python benchmarks/window.py PHOTOS QUERIES [--library DIR] [--files N]

It opens the real window, by default on a temporary library, adds PHOTOS, and fails if a stall is over the limit.
With --files, it then copies PHOTOS until the library has that many, dated over fifteen years. Nearly all are spare,
which is the worst case for Duplicates. Some go to a folder that stands in for the trash.
"""

import argparse
import itertools
import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from inlier.cli.main import tune_process
from inlier.engine.api import Library, pictures_in
from inlier.gui.shell.actions import Id
from inlier.gui.shell.app import keep_responsive
from inlier.gui.shell.window import Window
from inlier.gui.state.duplicates import Narrowing
from inlier.gui.state.places import Place, Section
from inlier.gui.widgets import theme
from inlier.gui.widgets.lists import PictureList
from inlier.gui.work.backend import wait_for_closing

LIMIT_MS = 50
BEAT_MS = 4
FIFTEEN_YEARS = 15 * 365 * 86400
TRASHED = 20_000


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
    print(f"{name:26} {seconds:5.1f} s   99% within {usual:3.0f} ms   worst {gaps[-1]:3.0f} ms", flush=True)
    return gaps[-1]


def scroller(view: PictureList) -> Callable[[], None]:
    bar = view.verticalScrollBar()
    return lambda: bar.setValue((bar.value() + 90) % (bar.maximum() + 1))


def lasting(seconds: float) -> Callable[[float], bool]:
    return lambda passed: passed > seconds


def until_idle(name: str, window: Window, *steps: Callable[[], object]) -> float:
    """Takes each step once the one before has had all its effects."""
    backend, remaining = window.session.backend, list(steps)

    def step() -> None:
        if remaining and backend.idle:
            remaining.pop(0)()

    return measure(name, lambda _: backend.idle and not remaining, step, 100)


def close_dialog(window: Window) -> None:
    (dialog,) = [each for each in window.findChildren(QDialog) if each.isVisible()]
    dialog.reject()


def indexing(window: Window, photos: Path, queries: list[Path]) -> Iterator[float]:
    backend, upcoming = window.session.backend, itertools.cycle(queries[:: len(queries) // 40 + 1])

    def search() -> None:
        window.intake.take_paths([next(upcoming)])

    measure("first photos (not counted)", lambda _: bool(window.session.catalogue.current), lambda: None, 1000)
    measure("starting (not counted)", lambda _: backend.idle and window.pages.is_prepared, lambda: None, 1000)
    backend.indexer.index(photos)
    yield measure("indexing and scrolling", lasting(5), scroller(window.pages.photos.grid), 16)
    yield measure("indexing and searching", lambda _: not backend.indexer.progress, search, 500)
    yield measure("searching", lasting(5), search, 300)
    for toggle in (window.pages.search.as_grid, window.pages.search.comparison.relevance):
        toggle.click()
    yield measure("grid results, relevance", lasting(5), search, 500)


def multiply(window: Window, photos: Path, count: int, folder: Path) -> None:
    originals, dates = itertools.cycle(pictures_in(photos)), random.Random(0)
    for number in range(count - window.session.backend.library.status().photos):
        original, moment = next(originals), time.time() - dates.uniform(0, FIFTEEN_YEARS)
        (copy := folder / str(number // 500) / f"{number}{original.suffix}").parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
        os.utime(copy, (moment, moment))
    until_idle("copies (not counted)", window, lambda: window.session.backend.indexer.index(folder))


def looking(window: Window) -> Iterator[float]:
    page, bar = window.pages.photos, window.pages.photos.grid.verticalScrollBar()
    texts, sizes, places = itertools.cycle(["1", "12", ""]), itertools.cycle(range(96, 420, 9)), random.Random(0)
    window.navigator.filter_photos()
    yield measure("scrolling", lasting(4), scroller(page.grid), 16)
    yield measure("scrubbing", lasting(3), lambda: bar.setValue(places.randint(0, bar.maximum())), 30)
    yield measure("resizing tiles", lasting(3), lambda: page.tile.setValue(next(sizes)), 30)
    page.tile.setValue(156)
    yield measure("filtering", lasting(3), lambda: page.filter.setText(next(texts)), 400)
    until_idle("clearing (not counted)", window, page.filter.clear, lambda: page.grid.go_to(0))
    yield until_idle("opening the viewer", window, window.commands[Id.VIEW].trigger)
    yield measure("viewing", lasting(3), window.pages.viewer.next.click, 40)


def keeping(window: Window) -> Iterator[float]:
    shelf, grid, go = window.session.shelf, window.pages.photos.grid, window.navigator.go
    yield until_idle(
        "an album of all",
        window,
        lambda: go(Place(Section.PHOTOS)),
        grid.selectAll,
        lambda: shelf.add_to_album("All", grid.selected()),
        lambda: go(Place(Section.ALBUM, max(shelf.albums))),
        lambda: window.pages.album.grid.selectAll(),
    )
    yield measure("scrolling it", lasting(2), scroller(window.pages.album.grid), 16)
    yield until_idle("undoing it", window, window.session.decisions.undo)


def reviewing(window: Window, queries: list[Path]) -> Iterator[float]:
    yield until_idle("starting a review", window, lambda: window.navigator.look_up(queries[:2]))
    window.navigator.look_up(queries)
    page = window.pages.review
    yield measure("reviewing as it runs", lambda _: not window.session.review.task.running, page.accept.click, 200)
    yield until_idle("assigning", window, page.assign.click, lambda: close_dialog(window))


def tidying(window: Window, copies: Path) -> Iterator[float]:
    state, go, library = window.session.duplicates, window.navigator.go, window.session.backend.library
    yield until_idle("finding duplicates", window, lambda: go(Place(Section.DUPLICATES)), state.find)
    page = window.pages.duplicates
    yield measure("scrolling them", lasting(2), scroller(page.list), 16)
    yield until_idle(
        "narrowing, choosing",
        window,
        lambda: state.narrow(Narrowing(copies / "1")),
        lambda: state.narrow(Narrowing()),
        page.list.selectAll,
        lambda: page.list.go_to(1),
        page.keep.click,
    )
    if spares := [member for member in state.listing.spares if member.photo.path.is_relative_to(copies)][:TRASHED]:
        yield until_idle("the question", window, page.trash_all.click, lambda: close_dialog(window))
        (trash := copies.with_name("trash")).mkdir()
        library.trash(spares, lambda file: file.rename(trash / file.name))
        until_idle("trashing (not counted)", window, window.session.shelf.read)
        yield until_idle("trash history", window, lambda: go(Place(Section.TRASHED)))
        yield measure("scrolling it", lasting(2), scroller(window.pages.trashed.list), 16)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--library", type=Path, help="It is copied first.")
    parser.add_argument("--files", type=int)
    arguments = parser.parse_args()
    tune_process()
    keep_responsive()
    with tempfile.TemporaryDirectory() as name:
        folder, queries = Path(name).resolve(), pictures_in(arguments.queries)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, name)
        if arguments.library:
            shutil.copytree(arguments.library, folder / "library")
        theme.install(QApplication([]))
        window = Window(Library(folder / "library"))
        window.show()
        stalls = [*indexing(window, arguments.photos, queries)]
        if arguments.files:
            multiply(window, arguments.photos, arguments.files, folder / "copies")
        views = looking(window), keeping(window), reviewing(window, queries), tidying(window, folder / "copies")
        worst = max(itertools.chain(stalls, *views))
        window.close()
        wait_for_closing(30)
    print(f"Worst stall: {worst:.0f} ms (limit {LIMIT_MS} ms)")
    return int(worst > LIMIT_MS)


if __name__ == "__main__":
    sys.exit(main())
