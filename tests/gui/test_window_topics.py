import pytest
from driving import answer, click, click_place, click_row, command, drop, press, type_name
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication

import samples

SUBJECTS = "astronaut", "coffee", "motorcycle", "tissue"


@pytest.fixture
def window(library, open_window, settle, quick, tmp_path):
    for name in SUBJECTS:
        for share in (1, 0.8, 0.6):
            samples.save(samples.crop(samples.photo(name), share), tmp_path / "photos" / name / f"{name} {share}.jpg")
    library.index(tmp_path / "photos")
    window = open_window(library.location)
    click_place(window, "Topics")
    settle(window)
    return window


def test_topics_are_learned_browsed_and_followed(window, settle, library):
    page = window.pages.topics
    click(page.message.buttons[0])
    assert page.working.isVisible()
    settle(window)
    topic = page.strips.items[1]
    click(page.strips.viewport(), QPoint(150, page.strips.visualRect(page.strips.model().index(1, 0)).center().y()))
    assert page.photos() == [topic.photos[1]]
    press(window, "Left")
    settle(window)
    (photo,) = page.photos()
    assert photo == topic.photos[0]
    found = library.topics.of(photo)
    assert len(page.view.canvas.marks) == (found.answers == topic.number).sum() > 0
    click(page.view.signature.button)
    assert QGuiApplication.clipboard().text() == found.signature
    click(page.view.more)
    settle(window)
    assert page.grid.isVisible() and "not verified" in page.summary.text()
    assert page.grid.items[1].path.parent == photo.path.parent
    command(window, "Back")
    assert page.strips.isVisible()


def test_learning_is_cancelled(window, settle, library):
    page = window.pages.topics
    click(page.message.buttons[0])
    click(page.working.buttons[0])
    settle(window)
    assert page.message.isVisible() and not library.topics.learned


def test_a_topic_opens_is_renamed_and_becomes_an_album(window, settle, library):
    page = window.pages.topics
    click(page.message.buttons[0])
    settle(window)
    topic = page.strips.items[1]
    heading = page.strips.visualRect(page.strips.model().index(1, 0)).top() - 10
    click(page.strips.viewport(), QPoint(60, heading))
    settle(window)
    assert page.grid.isVisible() and list(page.grid.items) == list(library.topics.photos(topic.number))
    click(page.rename)
    type_name(window, "<i>Trip</i>")
    settle(window)
    assert page.title() == "<i>Trip</i>" and page.grid.isVisible()
    click(page.album)
    answer(window, "Make Album")
    settle(window)
    assert list(library.albums.photos("<i>Trip</i>")) == list(page.grid.items)
    for _ in range(2):
        press(window, "Ctrl+Z")
        settle(window)
    assert page.title() == f"Topic {topic.number}" and not library.albums.all()
    click(page.all)
    settle(window)
    press(window, "Down")
    press(window, "Return")
    settle(window)
    assert page.title() == f"Topic {page.strips.items[2].number}"


def test_a_library_without_coherent_topics_says_so(library, album, open_window, settle, quick):
    library.index(album)
    library.topics.learn()
    window = open_window(library.location)
    click_place(window, "Topics")
    settle(window)
    message = window.pages.topics.message
    assert message.isVisible() and message.buttons[0].text() == "Learn Again…"


def test_any_photo_leads_to_its_topics(window, settle, library):
    library.topics.learn(labels="folders")
    click_place(window, "All Photos")
    click_row(window.pages.photos.grid, 2)
    chosen = list(window.navigator.page.photos())
    command(window, "More on Its Topics")
    settle(window)
    assert window.pages.topics.photos() == chosen and len(window.pages.topics.grid.items) > 1


def test_place_of_the_matches_can_be_copied(library, open_window, settle, quick, crop, stranger, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8825).update({1: "N", 2: (28.0, 30.0, 0.0), 3: "W", 4: (80.0, 45.0, 0.0)})
    samples.save(samples.photo("astronaut"), tmp_path / "photos" / "tagged.jpg", exif=exif)
    library.index(tmp_path / "photos")
    window = open_window(library.location)
    drop(window, crop)
    settle(window)
    click(window.pages.search.place.button)
    assert QGuiApplication.clipboard().text() == "28.50000, -80.75000"
    drop(window, stranger)
    settle(window)
    assert not window.pages.search.place.isVisible()
