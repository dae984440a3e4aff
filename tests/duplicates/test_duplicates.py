import io
import os
import shutil
import sys

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps
from PIL.ExifTags import IFD, Base

from inlier.engine.api import Cancelled, Control, Role, UnsafeRemoval, group_as_json, write_groups_csv
from samples import OTHER_VIEW, crop, fill, photo, prose, save, screenshot, write, write_dng

needs_symlinks = pytest.mark.skipif(sys.platform == "win32", reason="making symbolic links needs a privilege")
BIKE = photo("motorcycle")
SMALL = BIKE.resize((370, 250), Image.Resampling.LANCZOS)


@pytest.fixture
def root(tmp_path):
    fill(tmp_path / "photos", ["cat", "coins", "rocket"])
    return tmp_path / "photos"


def groups_in(library, root):
    """Each group as (keeper, all names, names that are safe to lose)."""
    library.index(root)
    return [
        (
            g.keeper.path.stem,
            {m.photo.path.stem for m in g.members},
            {m.photo.path.stem for m in g.members if m.safe_to_lose},
        )
        for g in library.duplicates()
    ]


def taken_at(time):
    exif = Image.Exif()
    exif[Base.Model], exif[IFD.Exif] = "One", {Base.DateTimeOriginal: f"2020:01:01 {time}"}
    return exif.tobytes()


def test_versions_group_and_only_copies_are_spare(library, root):
    versions = {
        "small": SMALL,
        "enlarged": BIKE.resize((1482, 1000), Image.Resampling.BICUBIC),
        "cropped": crop(BIKE, 0.4),
        "turned": SMALL.rotate(90, expand=True),
        "mirrored": ImageOps.mirror(SMALL),
        "grey": SMALL.convert("L"),
        "brighter": ImageEnhance.Brightness(SMALL).enhance(1.08),
        "signed": write(SMALL, "Mum", (20, 200), 22),
    }
    for name, image in {"bike": BIKE, "other view": photo(OTHER_VIEW), **versions}.items():
        save(image, root / f"{name}.jpg")
    shutil.copy(root / "bike.jpg", root / "bike copy.jpg")
    shutil.copy(root / "grey.jpg", root / "grey copy.jpg")
    copies = {"bike copy", "grey copy"}
    assert groups_in(library, root) == [("bike", {"bike", *copies, *versions}, {"small", *copies})]

    (group,) = library.duplicates()
    assert group.reason == "It has the full frame and is in colour."
    assert group.space_to_win == sum(os.path.getsize(path) for path in group_as_json(group)["remove"])  # noqa: PTH202
    write_groups_csv([group], table := io.StringIO())
    assert len(table.getvalue().splitlines()) == 12


@pytest.mark.parametrize("zoom", [1.3, 2, 3.5])
@pytest.mark.parametrize("way", [Image.Resampling.NEAREST, Image.Resampling.BILINEAR, Image.Resampling.LANCZOS])
def test_enlargement_never_beats_its_original(library, root, way, zoom):
    save(ImageOps.scale(Image.open(root / "cat.jpg"), zoom, way), root / "enlarged.jpg")
    save(photo("cat"), root / "blurry.jpg", quality=20)
    save(photo("cat").rotate(12, Image.Resampling.BICUBIC, expand=True), root / "padded.jpg")
    assert groups_in(library, root) == [("cat", {"cat", "enlarged", "blurry", "padded"}, set())]


def test_blanks_forms_screens_and_bursts_are_not_duplicates(library, root):
    for at, name in enumerate(["Invoice 1041", "Invoice 2987"]):
        save(Image.new("RGB", (600 - 100 * at, 400), "white"), root / f"blank{at}.png")
        save(write(prose(0, 20), name, (50, 900), 28, fill="black"), root / f"form{at}.png")
        save(screenshot(photo(["coffee", "astronaut"][at]).resize((600, 400))), root / f"screen{at}.png")
        save(BIKE.resize((741 - 200 * at, 500 - 135 * at)), root / f"tripod{at}.jpg", exif=taken_at(f"10:00:0{at}"))
    assert groups_in(library, root) == []


def test_smaller_copy_of_a_page_is_still_found(library, root):
    save(prose(0), root / "page.png")
    save(prose(0).resize((600, 800), Image.Resampling.LANCZOS), root / "small.png")
    assert groups_in(library, root)[0][:2] == ("page", {"page", "small"})


def test_overlaps_and_collages_join_nothing(library, root):
    for at in range(4):
        save(BIKE.crop((100 * at, 0, 400 + 100 * at, 500)), root / f"pan{at}.jpg")
    save(
        Image.fromarray(np.hstack([photo(name).resize((450, 300)) for name in ("cat", "rocket")])), root / "collage.jpg"
    )
    assert groups_in(library, root) == []


def test_damaged_file_is_never_the_keeper(library, root):
    path = save(BIKE, root / "cut.jpg", progressive=True)
    path.write_bytes(path.read_bytes()[:-9000])
    save(SMALL, root / "small.jpg")
    assert groups_in(library, root) == [("small", {"cut", "small"}, set())]


def test_metadata_wins_a_tie_and_is_never_lost(library, root):
    save(BIKE, root / "stripped.jpg", quality=95)
    save(SMALL, root / "small.jpg", exif=taken_at("10:00:00"))
    assert groups_in(library, root) == [("stripped", {"stripped", "small"}, set())]
    save(BIKE, root / "tagged.jpg", exif=taken_at("10:00:00"))
    assert groups_in(library, root) == [("tagged", {"stripped", "small", "tagged"}, {"small"})]


def test_raw_and_jpeg_stay_together(library, root):
    write_dng(root / "shot.dng", 150)
    save(photo("cat").resize((900, 600)).rotate(-90, expand=True), root / "camera.jpg")
    assert groups_in(library, root) == [("shot", {"shot", "camera", "cat"}, set())]


@pytest.mark.parametrize("name", ["more.tif", "more.webp", "more.mpo", "more.png", "more.jpg"])
def test_file_with_more_than_a_first_frame_is_spare_only_if_identical(library, root, name):
    save(BIKE, root / "bike.jpg")
    if name.endswith("jpg"):
        save(SMALL, root / name).write_bytes((root / name).read_bytes() + b"\0\0\0\x18ftypmp42")
    else:
        SMALL.save(root / name, save_all=True, append_images=[SMALL.rotate(180)])
    shutil.copy(root / name, root / f"again-{name}")
    is_still = name.endswith(("mpo", "jpg"))
    twins = {"more", "again-more"}
    assert groups_in(library, root) == [
        ("bike", {"bike", *twins}, {"again-more"}) if is_still else ("more", twins, {"again-more"})
    ]


def test_dismissal_outlasts_a_rename(library, root):
    save(BIKE, root / "bike.jpg")
    shutil.copy(save(SMALL, root / "small.jpg"), root / "twin.jpg")
    library.index(root)
    library.dismiss(library.duplicates()[0])
    (root / "small.jpg").rename(root / "renamed.jpg")
    assert groups_in(library, root) == []


def test_scan_reports_progress_and_can_be_cancelled(indexed):
    control, seen = Control(), []
    with pytest.raises(Cancelled):
        indexed.duplicates(
            control=control, on_progress=lambda at: seen.append(at) or (at.done == 3 and control.cancel())
        )
    assert [(at.done, at.total) for at in seen] == [(done, 11) for done in range(4)]


@pytest.mark.parametrize("kind", ["hard link", pytest.param("symlink", marks=needs_symlinks), "app library", "offline"])
def test_other_names_for_a_file_and_other_apps_files_are_never_spare(tmp_path, library, root, kind):
    original = root / "cat.jpg"
    if kind == "hard link":
        (root / "twin.jpg").hardlink_to(original)
    elif kind == "symlink":
        (root / "twin.jpg").symlink_to(shutil.copy(original, tmp_path / "outside.jpg"))
    elif kind == "app library":
        (root / "My.photoslibrary" / "originals").mkdir(parents=True)
        shutil.copy(original, root / "My.photoslibrary" / "originals" / "twin.jpg")
    else:
        (root / "disk").mkdir()
        shutil.copy(original, root / "disk" / "twin.jpg")
        library.index(root, root / "disk")
        (root / "disk").rename(tmp_path / "away")
    assert groups_in(library, root) == [("cat", {"cat", "twin"}, set())]
    keeper, spare = (member.photo for member in library.duplicates()[0].members)
    with pytest.raises(UnsafeRemoval):
        library.check_removal(spare, keeper)


def swap_for_link(path, target):
    path.unlink()
    path.symlink_to(target)


def flip_a_byte(path):
    before, data = path.stat(), bytearray(path.read_bytes())
    data[-10] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda spare, keeper: keeper.unlink(), "can't be reached"),
        (lambda spare, keeper: flip_a_byte(keeper), "cat.jpg has changed"),
        (lambda spare, keeper: flip_a_byte(spare), "twin.jpg has changed"),
        pytest.param(lambda spare, keeper: swap_for_link(keeper, spare), "only a link", marks=needs_symlinks),
        (lambda spare, keeper: (keeper.unlink(), keeper.hardlink_to(spare)), "under another name"),
    ],
)
def test_last_check_before_removal(library, root, meanwhile, reason):
    shutil.copy(root / "cat.jpg", root / "twin.jpg")
    library.index(root)
    spare = library.duplicates()[0].members[1]
    assert spare.role is Role.IDENTICAL
    library.check_removal(spare.photo, spare.covered_by)
    meanwhile(spare.photo.path, spare.covered_by.path)
    with pytest.raises(UnsafeRemoval, match=reason):
        library.check_removal(spare.photo, spare.covered_by)
