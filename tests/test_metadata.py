"""Dates, places, captions, keywords and ratings, from files and from their sidecars."""

import json
import os
import struct
from datetime import datetime, timedelta

import exiv2
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from inlier.engine.api import Verdict, match, read_picture
from inlier.engine.images.tags import Tags
from samples import blobs, jpeg, photo, save, write_video

NOON = datetime(2019, 5, 19, 12, 40, 50)


@pytest.fixture(autouse=True)
def _index_quickly(quick):
    pass


def tagged(path, image=None, **tags):
    """The tags have Exiv2's keys, with underscores for dots."""
    file = exiv2.ImageFactory.open(str(save(image or blobs(len(path.name)), path)))
    groups = {"Exif": file.exifData(), "Iptc": file.iptcData(), "Xmp": file.xmpData()}
    for key, value in tags.items():
        groups[key.partition("_")[0]][key.replace("_", ".")] = value
    file.writeMetadata()
    return path


def xmp(body="", **attributes):
    names = {
        "dc": "http://purl.org/dc/elements/1.1/",
        "xmp": "http://ns.adobe.com/xap/1.0/",
        "exif": "http://ns.adobe.com/exif/1.0/",
    }
    values = [f'xmlns:{name}="{uri}"' for name, uri in names.items()]
    values += [f'{name.replace("_", ":")}="{value}"' for name, value in attributes.items()]
    rdf = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    description = f'<rdf:Description rdf:about="" {" ".join(values)}>{body}</rdf:Description>'
    return f'<rdf:RDF xmlns:rdf="{rdf}">{description}</rdf:RDF>'


def takeout(taken, **more):
    return json.dumps({"photoTakenTime": {"timestamp": str(int(taken.timestamp()))}, **more})


def only_photo(library, folder):
    library.index(folder)
    (stored,) = library.photos()
    return stored


@pytest.mark.parametrize(
    ("tags", "taken"),
    [
        (
            {"Exif_Photo_DateTimeOriginal": "2019:05:19 12:40:50", "Exif_Photo_SubSecTimeOriginal": "04"},
            NOON.replace(microsecond=40_000),
        ),
        ({"Exif_Photo_DateTimeDigitized": "2019:05:19 12:40:50"}, NOON),
        (
            {"Exif_Photo_DateTimeOriginal": "0000:00:00 00:00:00", "Xmp_xmp_CreateDate": "2019-05-19T12:40:50+09:00"},
            NOON,
        ),
        (
            {"Exif_Photo_DateTimeDigitized": "2019:05:19 12:40:50", "Xmp_photoshop_DateCreated": "1962"},
            datetime(1962, 1, 1),
        ),
        ({"Iptc_Application2_DateCreated": "2019-05-19", "Iptc_Application2_TimeCreated": "12:40:50+01:00"}, NOON),
        ({"Exif_Image_DateTime": "2019:05:19 12:40:50"}, None),  # when it was last saved
    ],
)
def test_date_comes_from_the_best_tag(tmp_path, tags, taken):
    assert read_picture(tagged(tmp_path / "a.jpg", **tags)).metadata.taken == taken


@pytest.mark.parametrize(
    "tags",
    [
        {
            "Exif_GPSInfo_GPSLatitude": "33/1 5160/100 0/0",
            "Exif_GPSInfo_GPSLatitudeRef": "S",
            "Exif_GPSInfo_GPSLongitude": "151/1 12/1 0/0",
            "Exif_GPSInfo_GPSLongitudeRef": "E",
        },
        {"Xmp_exif_GPSLatitude": "33,51.6S", "Xmp_exif_GPSLongitude": "151,12,0E"},
        {"Xmp_exif_GPSLatitude": "-33.86", "Xmp_exif_GPSLongitude": "151.2"},
    ],
)
def test_place(tmp_path, tags):
    assert read_picture(tagged(tmp_path / "a.jpg", **tags)).metadata.place == pytest.approx((-33.86, 151.2))


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.psd"])
def test_caption_keywords_and_rating(tmp_path, name):
    tags = {
        "Xmp_dc_title": "Føroyar",
        "Xmp_dc_description": "Low\ntide",
        "Xmp_dc_subject": "sea, calm",
        "Xmp_xmp_Rating": "4",
    }
    said = read_picture(tagged(tmp_path / name, **tags)).metadata
    assert (said.caption, said.keywords, said.rating) == ("Føroyar · Low tide", ("sea, calm",), 4)


def test_iptc_in_an_old_encoding_and_a_cameras_filler(tmp_path):
    tags = {"Iptc_Application2_Keywords": "caf?", "Exif_Image_ImageDescription": "OLYMPUS DIGITAL CAMERA  "}
    said = read_picture(tagged(tmp_path / "a.jpg", **tags).read_bytes().replace(b"caf?", b"caf\xe9")).metadata
    assert (said.caption, said.keywords) == (None, ("café",))


def test_windows_tags(tmp_path):
    exif = Image.Exif()
    exif[Base.XPKeywords] = "Zoë;dog\0".encode("utf-16-le")
    assert read_picture(save(blobs(1), tmp_path / "a.jpg", exif=exif)).metadata.keywords == ("Zoë", "dog")


def box(name, payload):
    return (len(payload) + 8).to_bytes(4) + name + payload


def test_raw_containers_that_are_not_plain_tiff(tmp_path):
    exif, inner = Image.Exif(), Image.Exif()
    exif.endian = inner.endian = "<"
    exif[IFD.Exif] = {Base.DateTimeOriginal: "2019:05:19 12:40:50"}
    inner[Base.DateTimeOriginal] = "2019:05:19 12:40:50"
    preview = save(blobs(1), tmp_path / "a.jpg", exif=exif).read_bytes()
    canon = box(b"uuid", bytes.fromhex("85c0b687820f11e08111f4ce462b6a48") + box(b"CMT2", inner.tobytes()[6:]))
    files = (
        b"IIRO" + exif.tobytes()[10:] + bytes(500),
        b"FUJIFILMCCD-RAW ".ljust(84, b"\0") + struct.pack(">II", 160, len(preview)).ljust(76, b"\0") + preview,
        box(b"ftyp", b"crx \0\0\0\1crx isom") + box(b"moov", canon) + bytes(500),
    )
    assert [Tags.of_picture(data).metadata.taken for data in files] == [NOON] * 3


def test_video_tags(tmp_path):
    tags = {
        "creationdate": "2019-05-19T12:40:50+0900",
        "location.ISO6709": "-33.8600+151.2000+012.0/",
        "make": "Apple",
        "model": "iPad",
    }
    apple = write_video(
        tmp_path / "a.mov", [blobs(1)], tags={f"com.apple.quicktime.{name}": text for name, text in tags.items()}
    )
    said = read_picture(apple).metadata
    assert (said.taken, said.place, said.camera, said.exposed) == (NOON, (-33.86, 151.2), "Apple iPad", None)
    plain = write_video(
        tmp_path / "b.mkv", [blobs(1)], tags={"creation_time": NOON.astimezone().isoformat(), "title": "Tide"}
    )
    assert (read_picture(plain).metadata.taken, read_picture(plain).metadata.caption) == (NOON, "Tide")


def test_date_of_an_export_does_not_make_a_copy_another_shot(tmp_path):
    original = tagged(tmp_path / "a.jpg", photo("cat"), Exif_Photo_DateTimeOriginal="2019:05:19 12:40:50")
    export = tagged(tmp_path / "b.png", photo("cat"), Xmp_photoshop_DateCreated="2022-11-03T09:10:11")
    assert match(export, original).verdict is Verdict.SAME_PHOTO


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.xmp", "utf-8"), ("A.JPG.XMP", "utf-8-sig"), ("a.jpg.xmp", "utf-16")]
)
def test_xmp_sidecar_overrides_the_file(tmp_path, library, name, encoding):
    root = tagged(
        tmp_path / "photos" / "a.jpg", Exif_Photo_DateTimeOriginal="2019:05:19 11:40:50", Xmp_xmp_Rating="2"
    ).parent
    keywords = "<dc:subject><rdf:Bag><rdf:li>Zoë</rdf:li><rdf:li>R&amp;D</rdf:li></rdf:Bag></dc:subject>"
    text = xmp(keywords, exif_DateTimeOriginal="2019-05-19T12:40:50+09:00", xmp_Rating="0")
    (root / name).write_text(text, encoding)
    stored = only_photo(library, root)
    assert (stored.taken, stored.keywords, stored.rating) == (NOON, ("Zoë", "R&D"), None)


@pytest.mark.parametrize(
    ("name", "sidecar"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json"),
        ("PXL_20190519_124050123.PORTRAIT.jpg", "PXL_20190519_124050123.PORTRAIT.jpg.supplement.json"),
    ],
)
def test_takeout(tmp_path, library, name, sidecar):
    root = save(blobs(1), tmp_path / "photos" / name).parent
    more = {"geoData": {"latitude": 0.0, "longitude": 0.0}, "geoDataExif": {"latitude": 48.8, "longitude": 2.3}}
    (root / sidecar).write_text(takeout(NOON, description="Tower", **more))
    stored = only_photo(library, root)
    assert (stored.taken, stored.place, stored.caption) == (NOON, (48.8, 2.3), "Tower")


@pytest.mark.parametrize(("hours", "is_corrected"), [(9, False), (900, True)])
def test_takeouts_date_wins_only_if_it_is_more_than_a_time_zone_off(tmp_path, library, hours, is_corrected):
    root = tagged(tmp_path / "photos" / "a.jpg", Exif_Photo_DateTimeOriginal="2019:05:19 12:40:50").parent
    (root / "a.jpg.json").write_text(takeout(other := NOON + timedelta(hours=hours)))
    assert only_photo(library, root).taken == (other if is_corrected else NOON)


@pytest.mark.parametrize(
    "text", ["", "[1]", "{", "null", '{"geoData": 3, "people": [4]}', "[" * 10**5, "<!DOCTYPE a><a/>"], ids=len
)
def test_sidecar_that_makes_no_sense_costs_nothing(tmp_path, library, text):
    root = tagged(tmp_path / "photos" / "a.jpg", Xmp_xmp_Rating="2").parent
    for name in ("a.xmp", "a.jpg.json"):
        (root / name).write_text(text)
    assert only_photo(library, root).rating == 2


def test_changed_sidecar_is_noticed_without_reading_the_photo(tmp_path, library, monkeypatch):
    root = save(blobs(1), tmp_path / "photos" / "a.jpg").parent
    (root / "twin.jpg").write_bytes((root / "a.jpg").read_bytes())
    library.index(root)
    monkeypatch.setattr("inlier.engine.indexing.reading.digest_of", None)
    for stars in (3, 5, None):
        if stars:
            (root / "a.xmp").write_text(xmp(xmp_Rating=stars))
            os.utime(root / "a.xmp", (stars, stars))
        else:
            (root / "a.xmp").unlink()
        library.index(changed=[root / "a.xmp"])
        assert [each.rating for each in library.photos()] == [stars, None]
        assert len(library.search_text("4 stars").matches) == (stars == 5)


def test_search_finds_captions_keywords_years_cameras_and_ratings(tmp_path, library):
    root = tmp_path / "photos"
    tagged(root / "a.jpg", Xmp_dc_description="Crème brûlée", Xmp_xmp_Rating="5", Xmp_xmp_CreateDate="2019")
    tagged(root / "bb.jpg", Xmp_dc_subject="Zoë", Exif_Image_Model="Canon EOS 6D", Xmp_xmp_CreateDate="2019-05")
    (root / "IMG_5.jpg").write_bytes(jpeg(blobs(9)))
    library.index(root)
    expected = {
        "creme": {"a"},
        "ZOE": {"bb"},
        "2019": {"a", "bb"},
        "canon 2019": {"bb"},
        "5 stars": {"a"},
        "2018": set(),
    }
    assert {text: {found.path.stem for found in library.search_text(text).matches} for text in expected} == expected


def test_burst_is_listed_in_the_order_of_its_fractions(tmp_path, library):
    for name, fraction in (("a", "2"), ("bb", "75"), ("ccc", "05")):
        tags = {"Exif_Photo_DateTimeOriginal": "2019:05:19 12:40:50", "Exif_Photo_SubSecTimeOriginal": fraction}
        tagged(tmp_path / "photos" / f"{name}.jpg", **tags)
    library.index(tmp_path / "photos")
    assert [each.path.stem for each in library.browse()] == ["bb", "a", "ccc"]
