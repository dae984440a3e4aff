"""Sidecars, films, notes and tags keep a file."""

import json
import os
import shutil
import sys

import pytest

from copies import BIKE, XMP, exif, resized, spares, twins
from inlier.engine.api import UnsafeRemoval
from samples import photo, save

COMPANIONS = {
    "IMG 1.xmp": XMP,
    "IMG 1.jpg.xmp": XMP,
    "img 1.MOV": b"a Live Photo's film",
    "IMG 1.AAE": b"<plist/>",
    "IMG 1.wav": b"a memo",
    "IMG 1.CR3": b"its RAW file",
    "IMG 1.jpg.supplemental-metadata.json": b"{}",
    "._IMG 1.jpg": b"\0\5\x16\7com.apple.metadata:_kMDItemUserTags",
    ".picasa.ini": b"[IMG 1.jpg]\r\nstar=yes",
    "captions.txt": b"IMG 1.jpg: the garage",
    "CaptureOne/Settings153/IMG 1.jpg.cos": b"<SL/>",
}


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


@pytest.mark.parametrize("companion", COMPANIONS)
def test_of_twins_the_one_with_a_companion_stays(library, scan, root, companion):
    twins(root, "old.jpg", "IMG 1.jpg")
    put(root / companion, COMPANIONS[companion])
    assert spares(scan()) == {"old.jpg"}
    assert "companion" in library.duplicates()[0].reason


@pytest.mark.parametrize(
    ("name", "companion"), [("a(1).jpg", "a.jpg(1).json"), ("holiday " * 6 + "1.jpg", ("holiday " * 6)[:46] + ".json")]
)
def test_takeouts_odd_names_are_followed(scan, root, name, companion):
    twins(root, "old.jpg", name)
    put(root / companion, json.dumps({"description": "The garage"}).encode())
    assert spares(scan()) == {"old.jpg"}


@pytest.mark.parametrize(
    ("note", "data"),
    [
        ("notepad.txt", "café 1.jpg: lunch".encode("utf-16")),
        ("excel.csv", "café 1.jpg;lunch".encode("cp1252")),
        ("list.json", json.dumps({"café 1.jpg": "lunch"}).encode()),
        ("index.html", b'<img src="caf%C3%A9%201.jpg" alt="lunch">'),
        ("gallery.xml", b'<photo file="caf&#233; 1.jpg">lunch</photo>'),
    ],
)
def test_note_names_a_photo_however_it_was_saved(scan, root, note, data):
    twins(root, "old.jpg", "café 1.jpg")
    put(root / note, data)
    assert spares(scan()) == {"old.jpg"}


def test_unrelated_files_are_no_companions(scan, root):
    twins(root, "old.jpg", "a.jpg")
    for name, data in {"ab.xmp": XMP, "._a.jpg": b"com.apple.quarantine", "list.txt": b"banana.jpg"}.items():
        put(root / name, data)
    assert spares(scan()) == {"a.jpg"}


@pytest.mark.parametrize(("second_sidecar", "expected"), [(XMP, {"b/x.jpg"}), (XMP.replace(b"4", b"5"), set())])
def test_twin_with_a_sidecar_goes_only_if_an_equal_one_stays(scan, root, second_sidecar, expected):
    twins(root, "a/x.jpg", "b/x.jpg")
    put(root / "a/x.xmp", XMP)
    put(root / "b/x.xmp", second_sidecar)
    assert spares(scan()) == expected


@pytest.mark.parametrize("companion", ["x.xmp", "captions.txt"])
def test_companion_in_the_cloud_is_not_downloaded_and_proves_nothing(scan, root, monkeypatch, companion):
    twins(root, "a/x.jpg", "b/x.jpg")
    for folder in "ab":
        put(root / folder / companion, XMP)
    assert spares(scan()) == {"b/x.jpg"}
    monkeypatch.setattr("inlier.engine.duplicates.companions.is_placeholder", lambda _: True)
    assert spares(scan()) == set()


def test_smaller_copy_with_a_sidecar_stays_and_its_twin_goes(scan, root):
    save(BIKE, root / "large.jpg", exif=exif())
    shutil.copy(save(resized(BIKE), root / "rated.jpg"), root / "twin.jpg")
    put(root / "rated.xmp", XMP)
    members = scan()
    assert spares(members) == {"twin.jpg"}
    assert "rated.xmp" in members["rated.jpg"].why_it_stays


@pytest.mark.skipif(sys.platform != "linux", reason="only there does Python set extended attributes")
def test_twin_tagged_in_a_file_manager_stays(scan, root):
    twins(root, "old.jpg", "tagged.jpg")
    try:
        os.setxattr(root / "tagged.jpg", "user.xdg.tags", b"family")
    except OSError:
        pytest.skip("this disk has no extended attributes")
    assert spares(scan()) == {"old.jpg"}


def test_sidecar_written_after_the_scan_stops_the_removal(library, scan, root):
    twins(root, "old.jpg", "new.jpg")
    spare = scan()["new.jpg"]
    put(root / "new.xmp", XMP)
    with pytest.raises(UnsafeRemoval, match=r"new\.xmp"):
        library.check_removal(spare.photo, spare.covered_by)


def test_file_without_a_pictures_extension_makes_no_other_spare(scan, root):
    shutil.copy(save(photo("cat"), root / "FILE0001.CHK", format="JPEG"), root / "a later and longer name.jpg")
    assert {name: member.safe_to_lose for name, member in scan().items()} == {
        "FILE0001.CHK": True,
        "a later and longer name.jpg": False,
    }
    save(photo("cat").resize((300, 200)), root / "a later and longer name.jpg")
    assert not any(member.safe_to_lose for member in scan().values())
