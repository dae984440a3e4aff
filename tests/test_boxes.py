"""Searching for a part of a picture."""

import numpy as np
import pytest
from PIL import Image

from inlier.engine.api import Reason, advise, describe
from samples import OTHER_VIEW, fill, jpeg, photo, save

BIKE = photo("motorcycle")
DETAILS = [(x, y, 56, 56) for x in (190, 330, 470) for y in (130, 230, 330)]


@pytest.fixture
def distant(library, tmp_path, quick):
    """The library has only another, smaller view."""
    fill(tmp_path / "photos", ["cat", "coins", "astronaut"])
    save(photo(OTHER_VIEW).resize((520, 351)), tmp_path / "photos" / "other view.jpg")
    library.index(tmp_path / "photos")
    return library


def verified(library, image, box):
    return [match for match in library.search(jpeg(image), region=box).matches if match.verified]


def test_small_detail_is_found_by_its_surroundings_and_outlined(distant):
    found = {box: verified(distant, BIKE, box) for box in DETAILS}
    assert sum(map(bool, found.values())) >= 7
    by_surroundings = {box: match for box in found for match in found[box] if match.reason is Reason.SURROUNDINGS}
    assert len(by_surroundings) >= 3
    for (x, y, width, height), match in by_surroundings.items():
        assert match.path.name == "other view.jpg" and match.verdict == "same subject"
        assert np.allclose(match.outline[0].mean(axis=0), (x + width / 2, y + height / 2), atol=3)


def test_thing_that_only_the_query_shows_is_not_found_by_its_surroundings(distant):
    for x, y, width, height in DETAILS[::2]:
        (changed := BIKE.copy()).paste(photo("coffee").crop((x, y, x + width, y + height)), (x, y))
        assert not verified(distant, changed, (x, y, width, height))


def test_advice_points_from_an_empty_box_to_the_detail():
    sheet = Image.new("RGB", (900, 600), "white")
    sheet.paste(BIKE.resize((370, 250)), (500, 320))
    description = describe(jpeg(sheet))
    empty, full = advise(description, (0, 0, 300, 200)), advise(description, (500, 320, 370, 250))
    assert empty.too_few and empty.better_box.x > 450 and empty.better_box.y > 280
    assert not full.too_few and full.better_box is None
    blank = advise(describe(jpeg(Image.new("RGB", (300, 200)))))
    assert (blank.details, blank.too_few, blank.better_box) == (0, True, None)


def test_relevance_reads_as_a_chance():
    description = describe(jpeg(BIKE))
    chances = np.array([factor.probabilities for factor in description.factors.values()])
    assert np.allclose(description.chances, np.exp(np.log(chances).mean(axis=0)))
