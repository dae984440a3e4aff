"""Regenerates the guide's pictures from scikit-image's photos: `uv run python docs/screenshots.py [FOLDER]`.

It downloads the model for words.
"""

import os
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from PIL import Image, ImageOps
from PySide6.QtCore import QEventLoop, QPointF, QSettings, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from inlier.engine.api import Library, Network
from inlier.gui.shell.actions import Id
from inlier.gui.shell.window import Window
from inlier.gui.state.places import Place, Section
from inlier.gui.widgets import theme
from inlier.gui.work.backend import wait_for_closing

DOCS = Path(__file__).resolve().parent
sys.path.append(str(DOCS.parent / "tests"))

import samples  # noqa: E402

ALBUMS = {
    "Home": ("cat", "coffee", "motorcycle", "camera"),
    "Space": ("astronaut", "rocket", "galaxies"),
    "Studies": ("brick", "coins", "grass", "tissue"),
}
TAKEN = {"Home": datetime(2026, 8, 15, 16), "Space": datetime(2024, 3, 2, 9), "Studies": datetime(2021, 11, 20, 11)}


def make_photos(pictures: Path, asked: Path) -> None:
    for album, names in ALBUMS.items():
        for file in samples.fill(pictures / album, names):
            os.utime(file, (TAKEN[album].timestamp(),) * 2)
    other_view = samples.save(samples.photo(samples.OTHER_VIEW), pictures / "Home" / "motorcycle 2.jpg")
    os.utime(other_view, (TAKEN["Home"].timestamp(),) * 2)
    samples.save(samples.phone_shot(samples.photo("astronaut")), asked / "phone shot.jpg")
    samples.save(ImageOps.mirror(samples.crop(samples.photo("motorcycle"), 0.25)), asked / "crop.jpg")
    samples.save(ImageOps.grayscale(samples.crop(samples.photo("coffee"), 0.6)), asked / "scan.jpg")
    samples.save(samples.photo("page.png"), asked / "page.jpg")
    (asked / "broken.jpg").write_text("not a picture")


def add_copies(pictures: Path) -> None:
    for name in ("astronaut", "coffee", "motorcycle", "cat"):
        photo = samples.photo(name)
        samples.save(photo.resize((photo.width * 2 // 3, photo.height * 2 // 3)), pictures / "Sent" / f"{name}.jpg")
        samples.save(ImageOps.grayscale(samples.crop(photo, 0.6)), pictures / "Edits" / f"{name} mono.jpg")


def settle(window: Window) -> None:
    quiet_since, loop = time.monotonic(), QEventLoop()
    while time.monotonic() < quiet_since + 0.2:
        QTimer.singleShot(20, loop.quit)
        loop.exec()
        if not window.session.backend.idle:
            quiet_since = time.monotonic()


def tour(window: Window, pictures: Path, asked: Path, out: Path) -> None:
    def shoot(name: str) -> None:
        settle(window)
        window.grab().save(str(path := out / f"{name}.png"))
        with Image.open(path) as image:
            image.convert("RGB").save(path, optimize=True)

    comparison = window.pages.search.comparison
    shoot("welcome")
    window.intake.take_paths([pictures])
    settle(window)
    window.sidebar.expandAll()
    shoot("library")
    grid = window.pages.photos.grid
    grid.go_to(next(at for at, photo in enumerate(grid.items) if photo.path.stem == "motorcycle"))
    bike = grid.current()
    window.commands[Id.VIEW].trigger()
    shoot("viewer")
    window.session.shelf.add_to_album("Motorcycle", [bike])
    settle(window)
    window.navigator.go(Place(Section.ALBUM, max(window.session.shelf.albums)))
    settle(window)
    window.pages.album.more.click()
    window.toast.hide()
    shoot("album")
    window.navigator.go(Place(Section.PHOTOS))
    window.session.networks.enable(Network.WORDS)
    settle(window)
    window.pages.photos.filter.setText("a red motorbike in a garage")
    while window.session.photos.is_searching:
        settle(window)
    shoot("words")
    window.pages.photos.filter.clear()
    window.intake.take_paths([asked / "crop.jpg"])
    shoot("search")
    comparison.relevance.click()
    shoot("details")
    comparison.relevance.click()
    window.intake.take_paths([asked / "phone shot.jpg"])
    settle(window)
    lines, _ = comparison.pair.visible_lines()[0]
    comparison.pair.pointer = QPointF(*max(comparison.pair.on_screen(lines)[:, 1], key=lambda end: end[1]))
    shoot("patches")
    window.navigator.look_up([asked])
    settle(window)
    window.pages.review.tabs.buttons[0].click()
    shoot("many")
    theme.choose("Dark")
    window.intake.take_paths([asked / "scan.jpg"])
    settle(window)
    window.commands[Id.WIPE].trigger()
    shoot("wipe")
    window.commands[Id.RELEVANCE].trigger()
    window.pages.relevance.factor.setCurrentIndex(1)
    shoot("relevance")
    theme.choose("Light")
    add_copies(pictures)
    window.session.backend.indexer.index()
    settle(window)
    for name, page in (("topics", window.pages.topics), ("duplicates", window.pages.duplicates)):
        window.navigator.go(Place(page.section))
        settle(window)
        page.message.buttons[0].click()
        shoot(name)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        application = QApplication([])
        application.setFont(QFont("Inter", 10))
        os.environ["HOME"] = os.environ["USERPROFILE"] = str(home)  # so that paths show as ~/Pictures
        make_photos(home / "Pictures", home / "Scans")
        theme.install(application)
        theme.choose("Light")
        window = Window(Library(home / "library"))
        window.resize(1280, 720)
        window.show()
        tour(window, home / "Pictures", home / "Scans", Path(sys.argv[1]) if sys.argv[1:] else DOCS / "images")
        window.close()
        wait_for_closing(30)


if __name__ == "__main__":
    main()
