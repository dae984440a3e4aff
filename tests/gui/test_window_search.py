import csv

import numpy as np
import pytest
from driving import choose_path, click, click_row, command, drag, drop, hover, press, wheel
from PIL import Image, ImageOps
from PySide6.QtCore import QMimeData, QObject, QPointF, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QGuiApplication, QImage
from PySide6.QtTest import QTest

import samples
from inlier.gui.viewers.pane import as_array


def names(window):
    return [match.path.name for match in window.pages.search.list.items if match.verified]


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


@pytest.fixture
def found(window, settle, crop):
    drop(window, crop)
    settle(window)
    return window.pages.search.comparison


def test_dropped_phone_shot_finds_its_photo_and_draws_lines(window, settle, tmp_path):
    shot = samples.save(samples.phone_shot(samples.photo("coffee")), tmp_path / "shot.jpg")
    assert drop(window, shot) == Qt.DropAction.CopyAction
    settle(window)
    assert names(window) == ["coffee.jpg"]
    view = window.pages.search.comparison
    with_lines = pixels(view.pair)
    click(view.lines)
    assert (with_lines != pixels(view.pair)).any(axis=2).sum() > 3000


def test_pasted_mirrored_crop_is_explained(window, settle, tmp_path):
    path = samples.save(ImageOps.mirror(samples.crop(samples.photo("astronaut"), 0.3)), tmp_path / "copied.png")
    QGuiApplication.clipboard().setImage(QImage(str(path)))
    command(window, "Paste and Search")
    settle(window)
    page = window.pages.search
    assert page.list.card(0).badges == ("shows more", "mirrored")
    assert page.list.sections.headings[0].text == "Same photo · 1"
    assert page.comparison.headline.text() == "Same photo: yours is a 30% crop, mirrored"


def test_browser_drop_is_searched_but_a_bare_link_is_not(window, settle, crop):
    mime = QMimeData()
    mime.setUrls([QUrl("https://example.invalid/a.jpg")])
    drop(window, mime)
    assert "never goes online" in window.notice.label.text()
    mime.setData("image/jpeg", crop.read_bytes())
    drop(window, mime)
    settle(window)
    assert names(window) == ["astronaut.jpg"]


def test_no_match_keeps_lookalikes_apart(window, settle, stranger):
    command(window, "Search with a Picture…")
    choose_path(window, stranger)
    settle(window)
    page = window.pages.search
    assert page.headline.text() == f"No match in {len(samples.FILES)} photos"
    assert page.list.sections.headings[0].text.startswith("Lookalikes")
    assert page.photos() == []


def test_unreadable_query_gets_a_plain_message(window, settle, tmp_path):
    (broken := tmp_path / "a & b.jpg").write_text("not a picture")
    drop(window, broken)
    settle(window)
    message = window.pages.search.message
    assert message.isVisible()
    assert "a & b.jpg can't be read" in message.text.text()


def test_newer_search_wins_and_history_returns_to_the_older(window, settle, crop, album):
    drop(window, crop)
    drop(window, album / "cat.jpg")
    settle(window)
    assert names(window) == ["cat.jpg"]
    command(window, "Back")
    settle(window)
    assert names(window) == ["astronaut.jpg"]
    command(window, "Forward")
    assert names(window) == ["cat.jpg"]


def test_box_searches_that_part(window, settle, tmp_path):
    both = Image.new("RGB", (1000, 500))
    both.paste(samples.photo("astronaut").resize((500, 500)))
    both.paste(samples.photo("camera").resize((500, 500)), (500, 0))
    drop(window, samples.save(both, tmp_path / "both.jpg"))
    settle(window)
    assert sorted(names(window)) == ["astronaut.jpg", "camera.jpg"]
    canvas = window.pages.search.comparison.pair
    to_screen = canvas.panes[0].transform
    drag(canvas, to_screen.map(QPointF(520, 10)), to_screen.map(QPointF(990, 490)))
    settle(window)
    assert names(window) == ["camera.jpg"]


def test_zoom_is_linked_through_the_transform(window, found):
    query, photo = found.pair.panes
    wheel(found.pair, query.shown.center() + QPointF(30, 20), 5)
    drag(found.pair, query.rect.center(), query.rect.center() + QPointF(25, -10))
    x, y, w = window.session.search.search.selected.homography @ [*as_array(query.centre), 1]
    assert query.zoom > 2
    assert as_array(photo.centre) == pytest.approx((x / w, y / w), abs=0.5)
    assert photo.scale == pytest.approx(query.scale, rel=0.05)
    command(window, "Zoom to Fit")
    assert query.zoom == photo.zoom == 1


def test_zoom_fetches_full_resolution(window, settle, tmp_path):
    drop(window, samples.save(samples.photo("cat").resize((3000, 2000)), tmp_path / "large.jpg"))
    settle(window)
    canvas = window.pages.search.comparison.pair
    query = canvas.panes[0]
    assert query.bitmap.levels[0].width() < 3000
    wheel(canvas, query.shown.center(), 10)
    settle(window)
    assert query.bitmap.levels[0].width() == 3000


def test_hovering_a_line_enlarges_its_ends_and_rejected_lines_come_on_request(found):
    ((lines, _),) = found.pair.visible_lines()
    before = pixels(found.pair)
    hover(found.pair, QPointF(*found.pair.on_screen(lines)[0].mean(axis=0)))
    assert (before != pixels(found.pair)).any(axis=2).sum() > 20_000
    click(found.rejected)
    assert len(found.pair.visible_lines()) == 2


def test_aligned_views(window, found, until):
    command(window, "Difference")
    inside = found.aligned.panes[0].shown.toRect().adjusted(5, 5, -5, -5)
    assert pixels(found.aligned)[inside.top() : inside.bottom(), inside.left() : inside.right()].mean() < 8
    command(window, "Wipe")
    click(found.aligned, inside.topLeft())
    assert found.aligned.wipe < 0.05
    command(window, "Flicker")
    first = pixels(found.aligned)
    until(lambda: (pixels(found.aligned) != first).any())


def test_export_and_save_never_replace_a_picture(window, found, settle, crop, tmp_path):
    command(window, "Export CSV…")
    choose_path(window, tmp_path / "out.csv")
    settle(window)
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert row["path"].endswith("astronaut.jpg")
    assert window.toast.label.text().startswith("Saved") and not window.notice.isVisible()
    size = found.pair.size().toTuple()
    for _ in range(2):
        command(window, "Save View as Picture…")
        choose_path(window, tmp_path / "view.png")
        settle(window)
    assert "never replaces a picture" in window.notice.label.text()
    with Image.open(tmp_path / "view.png") as saved:
        assert saved.size == size


def test_a_result_can_be_copied_and_opened(window, found, settle, album):
    class Viewer(QObject):
        @Slot(QUrl)
        def view(self, url):
            opened.append(url)

    opened, viewer, photo = [], Viewer(), album.resolve() / "astronaut.jpg"
    command(window, "Copy Path")
    assert QGuiApplication.clipboard().text() == str(photo)
    QDesktopServices.setUrlHandler("file", viewer, "view")
    command(window, "Open")
    settle(window)
    QDesktopServices.unsetUrlHandler("file")
    assert opened == [QUrl.fromLocalFile(photo)]


def test_results_filter_by_folder_and_leave_out_the_photo_itself(quick, empty_window, settle, tmp_path):
    window = empty_window
    for folder in "abc":
        samples.fill(tmp_path / "photos" / folder, ["cat"])
    drop(window, tmp_path / "photos")
    settle(window)
    click_row(window.pages.photos.grid, 0)
    (own,) = window.pages.photos.photos()
    press(window, "Return")
    settle(window)
    page = window.pages.search
    assert len(page.list.items) == 2
    QTest.keyClick(page.folders, Qt.Key.Key_Down)
    assert [match.path.parent.name for match in page.list.items] == [page.folders.currentText()]
    assert page.photos()[0].path != own.path


def test_relevance_by_product_and_by_factor(window, found, settle):
    command(window, "Relevance")
    settle(window)
    page = window.pages.relevance
    circles = pixels(page.view)
    assert not page.curve.isVisible()
    QTest.keyClick(page.factor, Qt.Key.Key_Down)
    QTest.keyClick(page.kept, Qt.Key.Key_Home)
    marks = page.view.marks
    assert page.curve.isVisible() and pixels(page.curve).std() > 0
    assert marks.measure[marks.kept].tolist() == [marks.description.factors["scale"].probabilities.max()]
    hover(page.view, QPointF(*page.view.panes[0].to_screen(marks.description.positions[marks.kept[0]])))
    assert page.view.hovered() == 0
    click(page.look.buttons[1])
    settle(window)
    assert (circles != pixels(page.view)).any()


def test_blank_picture_has_no_details(window, settle, tmp_path):
    drop(window, samples.save(Image.new("RGB", (300, 200), "grey"), tmp_path / "blank.png"))
    settle(window)
    assert "too little detail" in window.pages.search.notice.label.text()
    command(window, "Relevance")
    settle(window)
    click(window.pages.relevance.look.buttons[1])
    settle(window)
    assert window.pages.relevance.view.marks.count == 0


def test_select_all_leaves_out_the_lookalikes(window, found, album):
    assert len(window.pages.search.list.items) > 1
    press(window, "Ctrl+A")
    command(window, "Copy File")
    copied = [url.toLocalFile() for url in QGuiApplication.clipboard().mimeData().urls()]
    assert copied == [(album / "astronaut.jpg").as_posix()]


def test_results_can_be_a_grid(window, found):
    page = window.pages.search
    click(page.as_grid)
    first, second = (page.list.visualRect(page.list.model().index(row, 0)) for row in (1, 2))
    assert first.top() == second.top() and first.right() < second.left()
    assert page.photos()[0].path.name == "astronaut.jpg"


def test_match_view_marks_the_relevant_details_that_are_inliers(window, found, settle):
    click(found.relevance)
    settle(window)
    yours, theirs = found.pair.details
    assert yours.is_inlier.mean() > 0.3 and 0 < theirs.is_inlier.mean() < 1
    outline = window.pages.search.match().outline[1]
    inliers = theirs.marks.description.positions[theirs.marks.kept][theirs.is_inlier]
    assert (inliers > outline.min(axis=0)).all() and (inliers < outline.max(axis=0)).all()


def test_empty_box_is_named_and_a_better_one_offered(window, settle, tmp_path):
    sheet = Image.new("RGB", (900, 500), "white")
    sheet.paste(samples.photo("cat"), (430, 100))
    drop(window, samples.save(sheet, tmp_path / "sheet.png"))
    settle(window)
    page = window.pages.search
    drag(
        page.comparison.pair,
        *(QPointF(*xy) for xy in page.comparison.pair.panes[0].to_screen(np.array([[20, 20], [320, 300]]))),
    )
    settle(window)
    assert not names(window) and "too little detail" in page.advice.label.text()
    click(page.advice.button)
    settle(window)
    assert names(window) == ["cat.jpg"] and page.comparison.pair.region.x > 350
