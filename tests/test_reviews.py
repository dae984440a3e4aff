import csv
import io
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from inlier.engine.api import Decision, InlierError, Library, Outcome, Reason, write_csv
from samples import OTHER_VIEW, crop, fill, photo, save


@pytest.fixture
def root(library, tmp_path, quick):
    fill(tmp_path / "photos", ["cat", "coffee", "motorcycle", "coins"])
    save(photo(OTHER_VIEW), tmp_path / "photos" / "other view.jpg")
    library.index(tmp_path / "photos")
    return tmp_path / "photos"


@pytest.fixture
def scans(tmp_path):
    for name in ("cat", "motorcycle", "rocket"):
        save(crop(photo(name), 0.6), tmp_path / "scans" / f"{name}.jpg")
    return tmp_path / "scans"


@pytest.fixture
def review(library, root, scans):
    review = library.reviews.create([scans])
    assert list(review.run()) == [0, 1, 2]
    return review


def outcomes(review):
    review.refresh()
    return [lookup.outcome for lookup in review.lookups]


def rows(lookup):
    write_csv([lookup], text := io.StringIO())
    return [(Path(row["path"]).name, row["decision"]) for row in csv.DictReader(text.getvalue().splitlines())]


def test_review_goes_on_where_it_stopped_and_keeps_what_it_found(library, root, scans):
    list(islice((first := library.reviews.create([scans])).run(), 2))
    with Library(library.location) as reopened:
        review = reopened.reviews.open("SCANS")
        assert review.lookups[2] is None and list(review.run()) == [2]
    stored, fresh = review.lookups[1].candidate, library.search(scans / "motorcycle.jpg").matches[0]
    assert (stored.photo, stored.verdict, stored.relation) == (fresh.photo, fresh.verdict, fresh.relation)
    assert np.allclose(stored.inlier_lines, fresh.inlier_lines) and np.allclose(stored.homography, fresh.homography)
    assert first.lookups[1].candidate.path == stored.path


def test_rejecting_the_best_leaves_the_next_to_be_looked_at(library, review):
    lookup = review.lookups[1]
    library.decide(lookup.results, lookup.candidate.photo, Decision.REJECTED)
    assert outcomes(review)[1] is Outcome.NEEDS_A_LOOK
    assert rows(review.lookups[1]) == [("other view.jpg", ""), ("motorcycle.jpg", "rejected")]
    library.decide(lookup.results, review.lookups[1].candidate.photo, Decision.REJECTED)
    assert outcomes(review)[1] is Outcome.NOT_FOUND and review.lookups[1].is_decided
    library.decide(lookup.results, None, None)
    assert outcomes(review)[1] is Outcome.MATCHED and not review.lookups[1].is_decided


def test_none_and_a_choice_replace_each_other(library, review):
    lookup = review.lookups[0]
    library.decide(lookup.results, lookup.candidate.photo, Decision.ACCEPTED)
    library.decide(lookup.results, None, Decision.NONE)
    assert outcomes(review)[0] is Outcome.NOT_FOUND and rows(review.lookups[0]) == [("cat.jpg", "none")]
    library.decide(lookup.results, library.photos()[1], Decision.ASSIGNED)
    assert outcomes(review)[0] is Outcome.MATCHED
    assert rows(review.lookups[0]) == [("coffee.jpg", "assigned"), ("cat.jpg", "")]


def test_only_what_may_have_changed_is_looked_up_again(library, review, root, scans):
    (root / "cat.jpg").rename(root / "kitten.jpg")
    library.index()
    assert review.due() == [] and review.lookups[0].candidate.path.name == "kitten.jpg"
    fill(root, ["rocket"])
    library.index()
    assert list(review.run()) == [2] and outcomes(review) == [Outcome.MATCHED] * 3
    (root / "kitten.jpg").unlink()
    library.index()
    save(crop(photo("coffee"), 0.5), scans / "motorcycle.jpg")
    assert list(review.run()) == [0, 1] and review.lookups[1].candidate.path.name == "coffee.jpg"


def test_unplugged_scans_keep_their_outcomes(library, review, root, scans):
    before = outcomes(review)
    scans.rename(scans.with_name("unplugged"))
    fill(root, ["brick"])
    library.index()
    assert list(review.run()) == [] and outcomes(review) == before


def test_missing_file_is_tried_again_when_it_appears(library, root, tmp_path):
    review = library.reviews.create([file := tmp_path / "late.jpg"])
    list(review.run())
    assert "can't be read" in review.lookups[0].error
    save(photo("cat"), file)
    assert list(review.run()) == [0] and outcomes(review) == [Outcome.MATCHED]


def test_folder_without_pictures_makes_no_review(library, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InlierError, match="no pictures"):
        library.reviews.create([tmp_path / "empty"])
    assert not library.reviews.all()


def test_not_a_match_holds_both_ways_but_not_for_a_box(library, root):
    results = library.search(root / "motorcycle.jpg")
    change = library.decide(results, results.matches[1].photo, Decision.REJECTED)
    for query in ("motorcycle.jpg", "other view.jpg"):
        _, other, *_ = library.search(root / query).matches
        assert (other.verified, other.reason, other.inliers) == (False, Reason.REJECTED, 0)
    assert library.search(root / "motorcycle.jpg", region=(100, 50, 500, 400)).matches[1].verified
    library.undo(change)
    assert library.search(root / "other view.jpg").matches[1].verified


def test_rejected_photo_does_not_take_the_only_place(library, root, scans):
    results = library.search(scans / "motorcycle.jpg", top=1)
    library.decide(results, results.matches[0].photo, Decision.REJECTED)
    assert [match.path.name for match in library.search(scans / "motorcycle.jpg", top=1).matches] == ["other view.jpg"]


def test_another_shot_gives_way_to_the_photo_itself(library, tmp_path, scans, quick):
    library.index(save(photo(OTHER_VIEW), tmp_path / "photos" / "other view.jpg").parent)
    list((review := library.reviews.create([scans / "motorcycle.jpg"])).run())
    assert review.lookups[0].candidate.verdict == "same subject"
    library.index(fill(tmp_path / "photos", ["motorcycle"])[0].parent)
    assert list(review.run()) == [0] and review.lookups[0].candidate.verdict == "same photo"
