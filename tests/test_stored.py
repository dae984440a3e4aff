"""What each release stored still opens, whole."""

import shutil
from pathlib import Path

import pytest

from inlier.engine.api import Library, Verdict, match
from samples import FILES, crop, jpeg, photo


@pytest.fixture(params=["0.1.0"])
def stored(request, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "stored" / f"{request.param}.zip", tmp_path / "stored")
    return tmp_path / "stored"


def test_library_keeps_its_photos_topics_and_decisions(stored):
    with Library(stored / "library") as library:
        photos = library.photos()
        assert {each.path.stem for each in photos} == {*list(FILES)[:9], "small cat"}
        assert all(library.thumbnail(each).startswith(b"\xff\xd8") for each in photos)
        assert [skipped.path.name for skipped in library.status().skipped] == ["broken.jpg"]
        best = library.search(jpeg(crop(photo("astronaut"), 0.4))).matches[0]
        assert (best.path.name, best.verdict) == ("astronaut.jpg", Verdict.SAME_PHOTO)
        assert best.relation.share == pytest.approx(0.4, abs=0.02)
        assert sum(topic.size for topic in library.topics.all()) >= 9
        assert library.duplicates() == []  # the two cats were dismissed


def test_descriptor_file_still_matches(stored):
    with Library(stored / "library") as library:
        best = library.search(stored / "coffee.descriptor").matches[0]
    assert (best.path.name, best.verified) == ("coffee.jpg", True)
    assert match(stored / "coffee.descriptor", jpeg(photo("coffee"))).verified


def test_model_still_indexes(stored, library, album, quick):
    library.use_model(stored / "model.npz")
    library.index(album)
    assert library.model.vocabulary.size == 512
    assert library.search(jpeg(crop(photo("rocket"), 0.5))).matches[0].path.name == "rocket.jpg"
