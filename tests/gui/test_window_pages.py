import pytest
from driving import answer, click_place, click_row, command, drop, labelled
from PySide6.QtTest import QTest

import samples
from inlier.engine.api import Library, Position

FRAMES = [*samples.pan("coffee"), *samples.pan("rocket")]


@pytest.fixture
def window(open_window, tmp_path, quick):
    root = samples.write_video(tmp_path / "photos" / "trip.mp4", FRAMES, tags={"title": "Cape Canaveral"}).parent
    samples.write_pages(root / "book.pdf", [samples.photo("cat"), samples.photo("astronaut")])
    (root / "notes.txt").write_text("words")
    with Library(tmp_path / "library") as library:
        library.index(root)
    return open_window(tmp_path / "library")


def badges(view):
    return {view.card(row).path.name: view.card(row).badges for row in range(len(view.items))}


def test_grid_has_a_tile_a_file_and_the_box_finds_a_caption(window, settle):
    page = window.pages.photos
    assert badges(page.grid) == {"trip.mp4": ("▶ 0:04",), "book.pdf": ("2 pages",)}
    QTest.keyClicks(page.filter, "canaveral")
    settle(window)
    assert list(badges(page.grid)) == ["trip.mp4"]
    click_place(window, "Skipped Files")
    assert window.navigator.page.others.text() == "1 .txt"


def test_results_name_and_show_the_page_or_moment_of_both_sides(window, settle, tmp_path):
    drop(window, samples.write_pages(tmp_path / "asked.pdf", [FRAMES[31], samples.photo("astronaut")]))
    settle(window)
    page = window.pages.search
    for name, place, own_page in (("trip.mp4", "at 0:03", 1), ("book.pdf", "on page 2", 2)):
        click_row(page.list, list(badges(page.list)).index(name))
        settle(window)
        assert page.comparison.headline.text().startswith(f"Same photo {place}")
        assert page.query().source.position == Position(own_page)
        assert [bool(pane.bitmap.levels) and not pane.bitmap.preview for pane in page.comparison.pair.panes] == [
            True
        ] * 2


def test_videos_are_switched_off_and_on_from_the_menu(window, settle):
    command(window, "Index Videos")
    assert labelled(window, "Index Videos").isChecked()
    answer(window, "Switch Off")
    settle(window)
    assert (list(badges(window.pages.photos.grid)), labelled(window, "Index Videos").isChecked()) == (
        ["book.pdf"],
        False,
    )
    command(window, "Index Videos")
    settle(window)
    assert len(window.pages.photos.grid.items) == 2
