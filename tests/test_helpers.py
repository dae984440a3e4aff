"""Batches that are shared with other processes give what one process would."""

import sys
import time
from itertools import islice

import psutil
import pytest

from inlier.engine import helpers
from inlier.engine.api import Library
from samples import crop, fill, photo, save

NAMES = "astronaut", "cat", "coffee", "rocket", "motorcycle"


@pytest.fixture
def helped(monkeypatch):
    """Gives the answers that came from a helper. The caller takes nothing back, so all do."""
    answers, ask = [], helpers._Helpers.ask
    monkeypatch.setattr(helpers._Helpers, "ask", lambda *asked: answers.append(ask(*asked)) or answers[-1])
    monkeypatch.setattr(helpers, "_taken_back", lambda _: False)
    monkeypatch.setattr(helpers, "all_cores", lambda: 2)
    monkeypatch.setattr(helpers, "FEWEST_ITEMS", 2)
    return answers


def summary(lookups):
    return [(each.query, each.error, [(m.path, m.verdict, m.inliers) for m in each.matches]) for each in lookups]


def test_lookups_reviews_and_duplicates_are_the_same_from_a_helper(library, tmp_path, quick, helped):
    fill(tmp_path / "photos", NAMES[:4])
    save(photo(NAMES[0]).resize((300, 300)), tmp_path / "photos" / "small.jpg")
    queries = [save(crop(photo(name), 0.5), tmp_path / "asked" / f"{name}.jpg") for name in NAMES[:5]]
    queries.insert(2, tmp_path / "missing.jpg")
    library.index(tmp_path / "photos")
    alone = summary(library.look_up(iter(queries)))
    assert not helped and summary(library.look_up(queries)) == alone
    review = library.reviews.create(queries[3:])
    assert list(review.run()) == [0, 1, 2] and summary(review.lookups) == alone[3:]
    (group,) = library.duplicates()
    assert {member.photo.path.stem for member in group.members} == {NAMES[0], "small"}
    assert len(helped) == 6 + 3 + 5 and all(helped)


def test_the_caller_does_what_a_dead_helper_cannot(indexed, album, monkeypatch, helped):
    monkeypatch.setattr(helpers, "COMMAND", [sys.executable, "-c", "pass"])
    files = sorted(album.iterdir())[:3]
    assert [each.matches[0].path for each in indexed.look_up(files)] == files and helped == [[]] * 3


def test_the_caller_never_waits_for_a_helper_to_start_and_leaves_none_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(helpers, "COMMAND", [sys.executable, "-c", "import time; time.sleep(600)"])
    monkeypatch.setattr(helpers, "all_cores", lambda: 3)
    before, results = set(psutil.Process().children()), helpers.shared_out(range(99), str, tmp_path, Library)
    assert list(islice(results, 50)) == [*map(str, range(50))]
    while len(set(psutil.Process().children()) - before) < 2:
        time.sleep(0.01)
    results.close()
    assert set(psutil.Process().children()) <= before
