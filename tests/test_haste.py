"""Many HEICs are searchable from their own thumbnails first, and end as if they had been decoded at once."""

import pytest

from inlier.engine.api import Library
from inlier.engine.images.heif_boxes import Items
from inlier.engine.indexing import refresh
from samples import crop, jpeg, photo, save

pytestmark = pytest.mark.usefixtures("quick")
NAMES = "astronaut", "coffee"


@pytest.fixture(scope="module")
def heics(tmp_path_factory):
    folder, fast = tmp_path_factory.mktemp("heics"), {"preset": "ultrafast"}
    for name in NAMES:
        photo(name).resize((640, 480)).save(folder / f"{name}.heic", thumbnails=[320], quality=60, enc_params=fast)
    return folder


@pytest.fixture
def root(tmp_path, heics):
    return heics.copy(tmp_path / "photos")


def index_thumbnails(library, root, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(refresh, "_MANY_HEIFS", 2)
        patch.setattr("inlier.engine.indexing.indexer.backfill", lambda *_: None)
        library.index(root)


def thumbnails(library):
    return [library.thumbnail(each) for each in library.photos()]


def test_thumbnails_serve_until_the_files_are_decoded(tmp_path, library, root, monkeypatch):
    save(photo("coffee").resize((640, 480)), root / "coffee.jpg")
    with Library(tmp_path / "at once") as at_once:
        at_once.index(root)
        expected = thumbnails(at_once)
    index_thumbnails(library, root, monkeypatch)
    before = library.photos()
    best = library.search(jpeg(crop(photo("astronaut").resize((640, 480)), 0.6))).matches[0]
    assert best.verified and (best.path.stem, best.photo.width) == ("astronaut", 640)
    assert thumbnails(library) != expected
    assert library.duplicates() == []  # nothing is claimed on a thumbnail's word
    library.index()
    assert (library.photos(), thumbnails(library)) == (before, expected)
    assert [len(group.members) for group in library.duplicates()] == [2]


def test_file_with_nothing_but_a_sound_thumbnail_ends_as_damaged(library, root, monkeypatch):
    data = (file := root / "coffee.heic").read_bytes()
    items = Items(data)
    picture = items.data_of(items.primary)
    file.write_bytes(data.replace(picture, bytes(len(picture))))
    index_thumbnails(library, root, monkeypatch)
    library.index()
    assert [each.damaged for each in library.photos()] == [False, True]
