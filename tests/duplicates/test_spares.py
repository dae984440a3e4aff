"""Ways in which removing a duplicate could lose something, and plain copies that must still be tidied away."""

import os
import struct

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageDraw, ImageEnhance, ImageFilter, PngImagePlugin

from copies import BIKE, WAYS, XMP, exif, keepers, resized, spares, twins, with_red_spot
from inlier.engine.api import Role, read_picture
from samples import jpeg, photo, save, write


def insert(path, marker, payload, before=b"\xff\xdb"):
    start, found, end = path.read_bytes().partition(before)
    path.write_bytes(start + bytes([0xFF, marker]) + struct.pack(">H", len(payload) + 2) + payload + found + end)


def append(path, data):
    path.write_bytes(path.read_bytes() + data)


def png_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Title", "In the garage", zip=True)
    return text


def wide_profile():
    """sRGB with its red and green swapped for a share of each other, so that its gamut is another."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, step in ((b"rXYZ", 5000), (b"gXYZ", -5000)):
        at = struct.unpack_from(">I", profile, profile.index(tag) + 4)[0] + 8
        struct.pack_into(">i", profile, at, struct.unpack_from(">i", profile, at)[0] + step)
    return bytes(profile).replace("sRGB".encode("utf-16-be"), "Wide".encode("utf-16-be"))


def exif_with_thumbnail():
    thumbnail = jpeg(photo("cat").resize((160, 120)))
    second = struct.pack("<H" + "HHII" * 2 + "I", 2, 513, 4, 1, 44, 514, 4, 1, len(thumbnail), 0)
    return b"Exif\0\0II*\0" + struct.pack("<IHI", 8, 0, 14) + second + thumbnail


def exif_with_unreadable_tag():
    return b"Exif\0\0II*\0" + struct.pack("<IHHHI4sI", 8, 1, 0xC000, 99, 4, b"Anna", 0)


def with_corner_clear(image):
    clear = image.convert("RGBA")
    clear.putpixel((0, 0), (128, 128, 128, 0))
    return clear


PLAIN_COPIES = {
    **{f"{way.name}.jpg": lambda big, path, way=way: save(resized(big, 0.55, way), path) for way in WAYS},
    "chat.jpg": lambda big, path: save(resized(big, 0.4), path, quality=60, progressive=True),
    "opencv.jpg": lambda big, path: save(Image.fromarray(cv2.resize(np.asarray(big), (445, 300))), path),
    "centred.png": lambda big, path: save(big.resize((601, 405), WAYS.LANCZOS, (0, 0.33, 741, 499.67)), path),
    "lossless.png": lambda big, path: save(resized(big), path),
    "web.webp": lambda big, path: save(resized(big), path, quality=80),
    "same exif.jpg": lambda big, path: save(resized(big), path, exif=exif(ExifImageWidth=445)),
    "padded.jpg": lambda big, path: append(save(resized(big), path), bytes(100)),
    "srgb.jpg": lambda big, path: save(
        resized(big), path, icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    ),
}


@pytest.mark.parametrize("name", PLAIN_COPIES)
def test_plain_copy_is_spare(scan, root, name):
    PLAIN_COPIES[name](Image.open(save(BIKE, root / "large.jpg", exif=exif(LensModel="Wide"))), root / name)
    assert spares(scan()) == {name}


@pytest.mark.parametrize("profile", [None, wide_profile()], ids=["dropped", "kept"])
def test_copy_that_kept_or_dropped_the_profile_is_spare(scan, root, profile):
    save(BIKE, root / "large.jpg", icc_profile=profile or wide_profile())
    save(resized(BIKE), root / "small.jpg", icc_profile=profile)
    assert spares(scan()) == {"small.jpg"}


HOLDING_MORE = {
    "xmp.jpg": ("XMP", lambda small, path: save(small, path, xmp=XMP)),
    "xmp.webp": ("XMP", lambda small, path: save(small, path, xmp=XMP)),
    "caption.jpg": ("EXIF", lambda small, path: save(small, path, exif=exif(UserComment=b"ASCII\0\0\0Dad's"))),
    "unreadable tag.jpg": ("EXIF", lambda small, path: save(small, path, exif=exif_with_unreadable_tag())),
    "thumbnail.jpg": ("a thumbnail", lambda small, path: save(small, path, exif=exif_with_thumbnail())),
    "comment.jpg": ("a comment", lambda small, path: save(small, path, comment=b"In the garage")),
    "late comment.jpg": ("a comment", lambda small, path: insert(save(small, path), 0xFE, b"1987", b"\xff\xd9")),
    "iptc.jpg": ("IPTC", lambda small, path: insert(save(small, path), 0xED, b"Photoshop 3.0\0")),
    "credentials.jpg": ("embedded data", lambda small, path: insert(save(small, path), 0xEB, b"JP\0\0signed")),
    "gain map.jpg": ("after the picture", lambda small, path: append(save(small, path), jpeg(small.convert("L")))),
    "voice.jpg": ("after the picture", lambda small, path: append(save(small, path), b"RIFF....WAVE")),
    "text.png": ("text", lambda small, path: save(small, path, pnginfo=png_text())),
    "archive.png": ("after the picture", lambda small, path: append(save(small, path), b"PK\3\4")),
    "clear.png": ("transparency", lambda small, path: save(with_corner_clear(small), path)),
    "deep.png": ("16 bits", lambda small, path: cv2.imwrite(str(path), np.asarray(small)[..., ::-1] * np.uint16(257))),
    "print.jpg": ("ink", lambda small, path: save(small.convert("CMYK"), path)),
    "wide.jpg": ("colour profile", lambda small, path: save(small, path, icc_profile=wide_profile())),
    "depth.heic": ("format", lambda small, path: save(small, path)),
}


@pytest.mark.parametrize("name", HOLDING_MORE)
def test_copy_that_holds_more_than_its_pixels_stays_and_says_why(scan, root, name):
    what, make = HOLDING_MORE[name]
    save(BIKE, root / "large.jpg", exif=exif())
    make(resized(BIKE), root / name)
    members = scan()
    assert not spares(members)
    assert what in members[name].why_it_stays


def test_metadata_that_the_keeper_has_too_is_not_lost(scan, root):
    for name, image in (("large.jpg", BIKE), ("small.jpg", resized(BIKE))):
        save(image, root / name, xmp=XMP, comment=b"Dad's", exif=exif_with_unreadable_tag())
    assert spares(scan()) == {"small.jpg"}


def plate(text):
    image = BIKE.copy()
    ImageDraw.Draw(image).rectangle((500, 400, 560, 420), "white")
    return write(image, text, (503, 402), 14, fill="black")


def blurred_in(image, box):
    image = image.copy()
    image.paste(image.crop(box).filter(ImageFilter.GaussianBlur(3)), box)
    return image


def nudged(image):
    y, x = np.mgrid[: image.height, : image.width].astype(np.float32)
    shift = 2 * np.exp(-((x - 380) ** 2 + (y - 260) ** 2) / 150)
    return Image.fromarray(cv2.remap(np.asarray(image), x + shift, y, cv2.INTER_CUBIC))


def grainy(image, seed):
    grain = np.random.default_rng(seed).normal(0, 7, (image.height, image.width, 1))
    return Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))


SHOWING_MORE = {
    "plate blurred in the larger": (blurred_in(plate("KL 136"), (500, 400, 560, 420)), plate("KL 136")),
    "plate blurred in the smaller": (plate("KL 136"), blurred_in(plate("KL 136"), (500, 400, 560, 420))),
    "one digit": (plate("KL 136"), plate("KL 186")),
    "initials in the last corner": (BIKE, write(BIKE, "jm", (725, 486), 10, fill="black")),
    "red eye": (BIKE, with_red_spot(BIKE)),
    "something moved": (BIKE, nudged(BIKE)),
    "another frame's grain": (grainy(BIKE, 0), grainy(BIKE, 1)),
    "a little brighter": (BIKE, ImageEnhance.Brightness(BIKE).enhance(1.03)),
    "larger one smoothed": (BIKE.filter(ImageFilter.MedianFilter(5)), BIKE),
}


@pytest.mark.parametrize("quality", [70, 93])
@pytest.mark.parametrize("change", SHOWING_MORE)
def test_copy_that_shows_something_else_stays(scan, root, change, quality):
    large, small = SHOWING_MORE[change]
    save(large, root / "large.jpg", quality=93, exif=exif())
    save(resized(small, 0.8), root / "small.jpg", quality=quality)
    members = scan()
    assert (members.keys(), spares(members)) == ({"large.jpg", "small.jpg"}, set())


def test_small_change_is_seen_in_a_large_picture(scan, root):
    large = resized(BIKE, 4.5)
    save(large, root / "large.jpg", exif=exif())
    save(resized(large, 0.8), root / "plain.jpg")
    save(resized(write(large, "7", (3200, 2100), 16), 0.8), root / "marked.jpg")
    assert spares(scan()) == {"plain.jpg"}


def zero_a_block(path):
    before, data = path.stat(), bytearray(path.read_bytes())
    data[len(data) * 7 // 8 : len(data) * 7 // 8 + 1024] = bytes(1024)
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_keeper_that_rotted_after_indexing_covers_nothing(scan, root):
    twins(root, "old.jpg", "new.jpg")
    assert spares(scan()) == {"new.jpg"}
    zero_a_block(root / "old.jpg")
    assert not spares(scan())


def test_phones_bin_is_passed_over(library, scan, root):
    twins(root, ".trashed-1700000000-a.jpg", ".pending-1700000000-a.jpg", "a.jpg")
    assert not scan()
    assert library.index().passed_over == 2


@pytest.mark.parametrize("options", [{}, {"optimize": True}, {"progressive": True}])
def test_zeroed_block_is_damage_and_a_flat_area_is_not(root, options):
    assert not read_picture(save(Image.new("RGB", (3000, 2000)), root / "black.jpg", **options)).damaged
    append(path := save(BIKE, root / "bike.jpg", exif=exif(MakerNote=bytes(2000))), bytes(2000))
    assert not read_picture(path).damaged
    zero_a_block(path)
    assert read_picture(path).damaged


def enlarged_with_grain(path):
    save(grainy(resized(BIKE, 1.5), 0), path, exif=exif(ExifImageWidth=BIKE.width, ExifImageHeight=BIKE.height))


BETTER_AND_WORSE = {
    "sharpened enlargement": (
        ("jpg", lambda path: save(BIKE, path, quality=95, exif=exif())),
        ("jpg", lambda path: save(resized(BIKE, 1.5).filter(ImageFilter.SHARPEN), path, exif=exif())),
    ),
    "lossless sharpened enlargement": (
        ("jpg", lambda path: save(BIKE, path, quality=95)),
        ("png", lambda path: save(resized(BIKE, 2).filter(ImageFilter.UnsharpMask()), path)),
    ),
    "enlargement with invented detail": (
        ("jpg", lambda path: save(BIKE, path, exif=exif(ExifImageWidth=BIKE.width, ExifImageHeight=BIKE.height))),
        ("jpg", enlarged_with_grain),
    ),
    "wrecked": (
        ("png", lambda path: save(resized(BIKE, 0.75), path)),
        ("jpg", lambda path: save(BIKE, path, quality=15)),
    ),
    "8 bits": (
        ("tif", lambda path: tifffile.imwrite(path, np.asarray(BIKE) * np.uint16(257), compression="zlib")),
        ("jpg", lambda path: save(BIKE, path)),
    ),
    "conversion": (
        ("heic", lambda path: save(BIKE, path, quality=60, exif=exif())),
        ("jpg", lambda path: save(BIKE, path, quality=97, exif=exif())),
    ),
    "grey": (
        ("jpg", lambda path: save(BIKE, path, quality=80)),
        ("jpg", lambda path: save(BIKE.convert("L"), path, quality=98)),
    ),
    "zeroed block": (
        ("bmp", lambda path: save(BIKE, path)),
        ("bmp", lambda path: zero_a_block(save(BIKE, path))),
    ),
}


@pytest.mark.parametrize("flaw", BETTER_AND_WORSE)
def test_larger_or_older_is_not_better(scan, root, flaw):
    (good, make_good), (bad, make_bad) = BETTER_AND_WORSE[flaw]
    make_good(root / f"good.{good}")
    make_bad(root / f"bad.{bad}")
    os.utime(root / f"bad.{bad}", (1e9, 1e9))
    members = scan()
    assert (keepers(members), spares(members)) == ({f"good.{good}"}, set())


def test_copy_of_a_version_is_covered_by_that_version(scan, root):
    save(BIKE, root / "colour.jpg")
    save(BIKE.convert("L"), root / "grey.jpg")
    save(resized(BIKE.convert("L")), root / "small.jpg")
    assert scan()["small.jpg"].covered_by.path.name == "grey.jpg"


def test_trashing_forgets_what_went_and_never_takes_both_twins(library, scan, root, tmp_path):
    twins(root, "a.jpg", "copy/b.jpg")
    first = scan()["copy/b.jpg"]
    crossed = type(first)(first.covered_by, Role.IDENTICAL, first.photo)
    outcomes = library.trash([first, crossed], lambda path: path.rename(tmp_path / path.name))
    assert outcomes[crossed] is None and "can't be reached" in outcomes[first]
    assert [photo.path.name for photo in library.photos()] == ["b.jpg"]
    assert library.index().offline == 0
