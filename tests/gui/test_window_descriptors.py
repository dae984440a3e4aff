import shutil
import sys

import pytest
from driving import choose_path, click_row, command, drag, drop, labelled, pick
from PySide6.QtCore import QPointF

import samples


@pytest.fixture
def received(indexed, album, tmp_path):
    (path := tmp_path / "received.inlier").write_bytes(indexed.descriptor(album / "coffee.jpg", "2k"))
    return path


def test_dropped_descriptor_is_searched_and_shown_as_keypoints(window, settle, received):
    drop(window, received)
    settle(window)
    page, pair = window.pages.search, window.pages.search.comparison.pair
    assert page.photos()[0].path.name == "coffee.jpg"
    assert pair.panes[0].bitmap.sketch and pair.visible_lines()
    assert not any(button.isEnabled() for button in page.comparison.modes.buttons[1:])
    for label in ("Relevance", "Search the Visible Part", "Save Descriptor…"):
        assert not labelled(window, label).isEnabled()
    drag(pair, pair.panes[0].shown.center(), pair.panes[0].shown.center() + QPointF(80, 80))
    assert window.session.search.search.region is None


def test_cut_descriptor_gets_a_message(window, settle, received):
    received.write_bytes(received.read_bytes()[:100])
    drop(window, received)
    settle(window)
    assert window.pages.search.message.isVisible()
    assert "descriptor" in window.pages.search.message.text.text()


def test_query_is_saved_at_the_chosen_size(window, settle, crop, indexed, tmp_path):
    drop(window, crop)
    settle(window)
    command(window, "Save Descriptor…")
    pick(window, "1 KB")
    choose_path(window, tmp_path / "sent")
    settle(window)
    assert (tmp_path / "sent.inlier").read_bytes() == indexed.descriptor(crop, "1k")


def test_photos_descriptor_never_replaces_a_picture(window, settle, crop, indexed):
    before = crop.read_bytes()
    click_row(window.pages.photos.grid, 0)
    command(window, "Save Its Descriptor…")
    pick(window, "512 bytes")
    choose_path(window, crop.with_name("new.jpg"))
    settle(window)
    assert crop.with_name("new.jpg.inlier").read_bytes() == indexed.descriptor(
        window.navigator.page.photos()[0].path, "512"
    )
    link = crop.with_name("link.jpg.inlier")
    (link.hardlink_to if sys.platform == "win32" else link.symlink_to)(crop)  # there, a symbolic one needs a privilege
    command(window, "Save Its Descriptor…")
    pick(window, "512 bytes")
    choose_path(window, crop.with_name("link.jpg"))
    settle(window)
    assert crop.read_bytes() == before
    assert window.notice.isVisible() and "link" not in window.toast.label.text()


def test_move_to_a_new_model_says_what_it_waits_for(library, open_window, quick, tmp_path):
    samples.fill(tmp_path / "disk", ["cat", "coffee"])
    library.index(tmp_path / "disk")
    shutil.move(tmp_path / "disk", tmp_path / "unplugged")
    (tmp_path / "other.npz").write_bytes(samples.changed_model(ternary=samples.wider).to_bytes())
    library.use_model(tmp_path / "other.npz")
    window = open_window(library.location)
    assert window.activity.isVisible()
    assert window.activity.amount.text() == "Waiting for 2 photos"
