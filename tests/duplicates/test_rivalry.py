"""Pages, shots and dismissed pairs that must stay apart."""

import shutil

import pytest

from copies import BIKE, exif, resized, spares, twins, with_red_spot
from samples import prose, save, write


def bill(amount):
    return write(resized(prose(0, 20), 2), f"Total due: {amount}", (100, 2000), 26, fill="black")


@pytest.mark.parametrize("factor", [1, 0.6])
def test_pages_that_differ_in_a_digit_stay_apart_even_beside_a_blurred_copy(library, scan, root, factor):
    save(bill("1,360.00"), root / "first.png")
    save(resized(bill("1,860.00"), factor), root / "second.png")
    assert not scan()
    save(resized(bill("1,360.00"), 0.15), root / "tiny.png")
    assert len(scan()) == 2


@pytest.mark.parametrize(
    ("second", "changed", "grouped"),
    [
        ({"taken": "2020:01:01 15:45:00"}, False, True),
        ({"taken": "2020:01:01 11:00:00"}, True, False),
        ({"taken": "2023:01:01 10:00:00"}, False, False),
        ({"taken": "2020:01:01 10:00:01"}, False, False),
        ({"SubsecTimeOriginal": "75"}, True, False),
        ({"SubsecTimeOriginal": "500"}, True, True),
    ],
)
def test_only_a_corrected_time_zone_joins_different_times(scan, root, second, changed, grouped):
    save(BIKE, root / "first.jpg", exif=exif(SubsecTimeOriginal="50"))
    save(with_red_spot(BIKE) if changed else BIKE, root / "second.jpg", exif=exif(**second))
    assert bool(scan()) == grouped


def test_undated_copy_joins_its_own_shot_and_bridges_nothing(scan, root):
    later = write(BIKE, "X", (300, 40), 30)
    save(BIKE, root / "january.jpg", exif=exif())
    save(later, root / "july.jpg", exif=exif("2020:07:19 10:00:00"))
    save(resized(later), root / "chat.jpg")
    members = scan()
    assert (members.keys(), spares(members)) == ({"july.jpg", "chat.jpg"}, {"chat.jpg"})


def test_dismissal_holds_when_a_third_copy_appears(library, scan, root):
    save(BIKE, root / "large.jpg")
    save(resized(BIKE), root / "small.jpg")
    scan()
    library.dismiss(*library.duplicates())
    save(resized(BIKE, 0.8), root / "third.jpg")
    members = scan()
    assert len(members) == 2 and "third.jpg" in members


def test_dismissal_does_not_hide_later_identical_copies(library, scan, root):
    twins(root, "print/a.jpg", "album/a.jpg")
    save(resized(BIKE), root / "small.jpg")
    scan()
    library.dismiss(*library.duplicates())
    assert not scan()
    twins(root, "b.jpg")
    shutil.copy(root / "small.jpg", root / "small again.jpg")
    assert spares(scan()) == {"b.jpg", "small again.jpg"}
