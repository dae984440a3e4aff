"""The grid and the viewer."""

import os
import random
from datetime import datetime

import pytest
from driving import LEFT, PLAIN, click, click_row, press, select_photo
from PIL import Image
from PIL.ExifTags import IFD, Base
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtTest import QTest

import samples
from inlier.gui.phrases import Heading
from inlier.gui.widgets.sections import HEADING_HEIGHT, Sections

MONTHS = [datetime(2015 + number // 3, 1 + number % 3, 9) for number in range(12)]


@pytest.fixture
def window(open_window, library, tmp_path, quick):
    for number, moment in enumerate(MONTHS):
        os.utime(samples.save(samples.blobs(number), tmp_path / "photos" / f"{number}.jpg"), (moment.timestamp(),) * 2)
    exif = Image.Exif()
    exif[Base.ImageDescription], exif[IFD.Exif] = "A <b>burst", {Base.DateTimeOriginal: "2020:05:01 12:00:00"}
    for number in (8, 9, 10):
        samples.save(samples.blobs(number, (2600, 1800)), tmp_path / "photos" / f"IMG_{number}.jpg", exif=exif)
    pages = samples.write_pages(tmp_path / "photos" / "pages.tif", [samples.photo(name) for name in ("cat", "coffee")])
    os.utime(pages, (1e9, 1e9))
    library.index(tmp_path / "photos")
    return open_window(library.location)


@pytest.mark.parametrize("seed", range(20))
def test_sections_agree_with_laying_out_each_item(seed):
    pick = random.Random(seed)
    count, columns, cell = pick.randint(1, 60), pick.randint(1, 5), QSize(50, 40)
    starts = sorted({0, *pick.choices(range(count), k=5)}) if seed % 4 else []
    sections, corners, bottom, column = Sections(count, [Heading(at, "") for at in starts], columns, cell), [], 0, 0
    for item in range(count):
        if item in starts:
            bottom, column = bottom + HEADING_HEIGHT, 0
        bottom += 0 if column else 40
        corners.append(QPoint(50 * column, bottom - 40))
        column = (column + 1) % columns
    assert sections.height == bottom
    assert [sections.rect(item).topLeft() for item in range(count)] == corners
    assert [sections.nearest(corner + QPoint(49, 39)) for corner in corners] == [*range(count)]
    assert {item for item, corner in enumerate(corners) if 60 < corner.y() <= 200} <= {*sections.between(100, 200)}


def test_months_are_headed_and_a_burst_keeps_its_order(window, settle):
    page = window.pages.photos
    assert page.grid.sections.headings[:3] == [(0, "May 2020"), (3, "March 2018"), (4, "February 2018")]
    assert [photo.path.stem for photo in page.grid.items[:3]] == ["IMG_10", "IMG_9", "IMG_8"]
    QTest.keyClick(page.order, Qt.Key.Key_Down)
    settle(window)
    assert [photo.path.stem for photo in page.grid.items[-3:]] == ["IMG_8", "IMG_9", "IMG_10"]


def test_scrubber_goes_to_a_date(window):
    page = window.pages.photos
    click(page.scrubber, QPoint(20, page.scrubber.height() * 3 // 5))
    assert page.grid.items[page.grid.in_view().start].date.year == 2016


def test_shift_selects_across_headings_and_the_selection_outlasts_new_photos(window, settle, tmp_path):
    grid = window.pages.photos.grid
    click_row(grid, 1)
    grid.scrollTo(last := grid.model().index(4, 0))
    QTest.mouseClick(grid.viewport(), LEFT, Qt.KeyboardModifier.ShiftModifier, grid.visualRect(last).center())
    selected = list(grid.selected())
    assert selected == list(grid.items[1:5])
    samples.fill(tmp_path / "photos", ["rocket"])
    press(window, "F5")
    settle(window)
    assert grid.items[0].path.name == "rocket.jpg" and list(grid.selected()) == selected


def test_large_tiles_come_from_the_files(window, settle):
    page, thumbnails = window.pages.photos, window.session.backend.thumbnails
    page.tile.setValue(page.tile.maximum())
    for _ in range(2):
        page.grid.repaint()
        settle(window)
    side = page.grid.sections.cell.width() - 14
    assert side > 256 and thumbnails.get(page.grid.items[0], side).width() >= side


def test_viewer_steps_zooms_into_the_file_and_returns_to_its_photo(window, settle):
    grid = window.pages.photos.grid
    click_row(grid, 0)
    press(window, "Space")
    page = window.navigator.page
    press(window, "Right")
    press(window, "Z")
    press(window, "I")
    settle(window)
    (pane,) = page.view.panes
    assert window.toolbar.title.text() == "IMG_9.jpg" and page.status.text() == "2 of 16"
    assert pane.scale == pytest.approx(1) and pane.bitmap.levels[0].width() == 2600
    assert "A <b>burst" in page.facts.toPlainText() and "1 May 2020, 12:00:00" in page.facts.toPlainText()
    press(window, "Esc")
    assert grid.hasFocus() and grid.current().path.name == "IMG_9.jpg"


def test_viewer_turns_pages_and_searches_with_the_one_that_shows(window, settle):
    grid = window.pages.photos.grid
    select_photo(grid, "pages.tif")
    QTest.mouseDClick(grid.viewport(), LEFT, PLAIN, grid.visualRect(grid.currentIndex()).center())
    settle(window)
    press(window, "Down")
    assert window.navigator.page.status.text() == "16 of 16 · page 2 of 2"
    press(window, "Return")
    settle(window)
    assert window.toolbar.title.text() == "Search for pages.tif, page 2"


def test_viewer_shows_the_thumbnail_of_a_file_that_has_gone(window, settle):
    window.session.backend.indexer.stop()
    click_row(window.pages.photos.grid, 0)
    window.pages.photos.grid.current().path.unlink()
    press(window, "Space")
    settle(window)
    assert "its thumbnail" in window.navigator.page.status.text()
