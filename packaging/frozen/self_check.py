"""Proof that the frozen app has all its parts: it indexes, searches and opens every page of its window."""

import os
import pkgutil
import sys
import threading
import time
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import get_session
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

import inlier
from inlier.engine.api import Library, Network, Stage, Verdict, pictures_in
from inlier.gui.shell.actions import Id
from inlier.gui.shell.window import Window
from inlier.gui.state.places import Place, Section
from inlier.gui.widgets import theme
from inlier.gui.work.backend import wait_for_closing

_PATIENCE = 1800  # seconds; enough to compile under emulation


def check(samples: str) -> None:
    """`samples` is the folder that `build.py` fills."""
    crop = Path(samples, "crop.jpg")

    def fail(_kind: object, error: BaseException | None, _trace: object) -> None:  # Qt would only print it
        traceback.print_exception(error)
        os._exit(1)

    sys.excepthook, threading.excepthook = fail, lambda crash: fail(None, crash.exc_value, None)
    _import_all()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        theme.install(QApplication([]))
        window = Window(Library(Path(folder, "library")))
        window.session.backend.failed.connect(lambda problem: _require(False, problem))
        window.show()
        _use(window, Path(samples, "photos"), crop)
        _use_networks(window.session.backend.library, Path(samples, "models"), crop)
        window.close()
        wait_for_closing(30)
    _upgrade(Path(samples, "0.1.0", "library"), crop)
    print("The self-check passed.")


def _import_all() -> None:
    """A package that was wrongly left out would otherwise be missed only by the feature that needs it."""
    modules = [import_module(module.name) for module in pkgutil.walk_packages(inlier.__path__, "inlier.")]
    _require(any(module.__name__.endswith("reviews.found") for module in modules), "The modules can't be listed.")


def _use(window: Window, photos: Path, crop: Path) -> None:
    backend, library = window.session.backend, window.session.backend.library
    _wait(lambda: backend.idle)
    window.intake.take_paths([photos])
    _wait(lambda: backend.idle)
    window.intake.take_paths([crop])
    _wait(lambda: backend.idle)
    matches = [match for match in window.pages.search.list.items if match.verdict is Verdict.SAME_PHOTO]
    found = {match.path for match in matches}
    _require(bool(found) and found == set(pictures_in(photos)), f"Found only {found}. {library.status().skipped}")
    _require(any(match.page for match in matches), "No page was found.")
    _require(any(match.time is not None for match in matches), "No frame of a video was found.")
    _require(backend.thumbnails.get(library.photos()[0]) is not None, "No thumbnail arrived.")
    _require(not theme.app_icon().pixmap(32).isNull(), "Qt can't read the icon.")
    _require(library.search(library.descriptor(crop)).matches[0].verified, "A descriptor file found nothing.")
    _require(len(library.duplicates()) == 1, "The copies were not grouped.")
    _require(any(photo.camera for photo in library.photos()), "No metadata was read.")
    _require(len(list(library.reviews.create([crop]).run())) == 1, "A review looked nothing up.")
    library.topics.learn()
    for section in Section:
        window.navigator.go(Place(section, window.pages.search.query() if section is Section.RELEVANCE else None))
        _wait(lambda: backend.idle)
    window.commands[Id.GUIDE].trigger()
    window.commands[Id.ABOUT].trigger()


def _use_networks(library: Library, models: Path, crop: Path) -> None:
    for network in Network:
        library.enable(network, models / network)
    library.index()
    for results in (library.search(crop), library.search_text("a dog")):
        _require(bool(results.matches and results.coverage and not results.coverage.note), "A network made no vectors.")
    get_session()  # the hub's client loads its parts only now, and connects to nothing


def _upgrade(location: Path, crop: Path) -> None:
    stages = set()
    with Library(location, on_progress=lambda progress: stages.add(progress.stage)) as library:
        _require(Stage.UPGRADING in stages, "The old library was not upgraded.")
        _require(library.search(crop).matches[0].verified, "The upgraded library found nothing.")


def _wait(condition: Callable[[], bool]) -> None:
    deadline, calm = time.monotonic() + _PATIENCE, 0
    while calm < 10:  # one job's end may start the next
        _require(time.monotonic() < deadline, "The window never came to rest.")
        QApplication.processEvents()
        time.sleep(0.02)
        calm = calm + 1 if condition() else 0


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise RuntimeError(problem)
