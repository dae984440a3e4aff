"""Garbled input to each of Inlier's own parsers gives a result or a clear error.

Set FUZZ_ROUNDS for a long run. Each round has its own seed, which a failure names.
"""

import io
import json
import os
import random
import re
import zlib
from contextlib import suppress
from types import SimpleNamespace

import pytest
from PIL import Image
from PIL.ExifTags import Base

from inlier.engine.api import InlierError, UnreadablePicture, descriptor, match, read_picture
from inlier.engine.duplicates.companions import Companions
from inlier.engine.errors import PassingFault
from inlier.engine.evaluation.suite import read_suite
from inlier.engine.images import containers, pdf
from inlier.engine.images.heif_tiles import reduced_grid
from inlier.engine.images.metadata import date_from
from inlier.engine.images.sidecars import read_sidecars
from inlier.engine.images.video_tags import video_metadata
from inlier.engine.search.names import Terms
from inlier.engine.topics.labels import labels_from
from inlier.engine.topics.signature import SignatureCode, from_text, to_text
from inlier.engine.training.corpus import read_groups
from samples import jpeg, pan, photo, save, write_dng, write_pages, write_video

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "20"))
SMALL = photo("coffee").resize((96, 64))
EDGES = [bytes([byte]) * width for byte in (0, 1, 0x7F, 0x80, 0xFF) for width in (1, 2, 4)]
ODD_WORDS = [
    *("null", "true", "[]", "{}", "[[1]]", '""', "-1", "0", "1e999", "NaN", "9" * 30),
    *(mark * 5000 for mark in "9a["),
    *("\\u0000", "\\ud800", "\0", "\udcff", "²", "٣", "İ", '"', "\\", "\n", "../", "~", "*", "(", "%"),
]  # fmt: skip


def garbled_bytes(data, chance):
    """Most changes fall near the start, where the structure is."""
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 8])):
        at, length = int(len(data) * chance.random() ** 3), chance.randrange(1, 64)
        match chance.randrange(8):
            case 0:
                del data[at + 1 :]
            case 1:
                data[at : at + length] = data[at : at + length] * chance.choice([0, 2])
            case 2 | 3 | 4:
                edge = chance.choice(EDGES)
                data[at : at + len(edge)] = edge
            case _:
                data[at : at + 1] = chance.randbytes(1)
    return bytes(data)


def garbled_text(text, chance):
    words = re.findall(r'"[^"]*"|\w+|\W' if chance.random() < 0.5 else r"\w+|\W", text)
    for _ in range(chance.choice([1, 1, 3])):
        words[chance.randrange(len(words))] = chance.choice([*ODD_WORDS, "", chance.choice(words)])
    return "".join(words)


def fuzz(sample, parse, *allowed):
    parse(sample)
    for seed in range(ROUNDS):
        garble = garbled_text if isinstance(sample, str) else garbled_bytes
        try:
            with suppress(*allowed):
                parse(garble(sample, random.Random(seed)))
        except Exception as error:
            error.add_note(f"The seed was {seed}.")
            raise


def in_file(file, parse):
    def parse_file(text):
        file.write_bytes(text.encode(errors="surrogateescape"))
        parse(file)

    return parse_file


@pytest.mark.parametrize(
    ("kind", "parse"),
    [
        ("JPEG", lambda data: [*containers.jpeg_parts(data), containers.jpeg_has_hole(data)]),
        ("PNG", lambda data: [*containers.png_parts(data)]),
        ("WEBP", lambda data: [*containers.webp_parts(data)]),
        ("HEIF", lambda data: reduced_grid(data, (128, 128), (32, 32))),
    ],
)
def test_containers(kind, parse):
    (exif := Image.Exif())[Base.Orientation] = 6
    SMALL.resize((128, 128)).save(file := io.BytesIO(), kind, exif=exif.tobytes(), tile_size=64)
    fuzz(file.getvalue(), parse)


@pytest.mark.parametrize(
    "extension", ["jpg", "png", "gif", "heic", "avif", "jxl", "psd", "dng", "tif", "pdf", "mp4", "mkv", "avi", "mpg"]
)
def test_whole_files_are_read_or_are_blamed_themselves(tmp_path, extension):
    def read(data):
        try:
            read_picture(data, 100)
        except PassingFault as error:  # such a file would be tried again at every refresh
            raise AssertionError from error

    file = tmp_path / f"sample.{extension}"
    if extension == "dng":
        write_dng(file, 160)
    elif extension in ("tif", "pdf"):
        write_pages(file, [SMALL] * 2)
    elif extension in ("mp4", "mkv", "avi", "mpg"):
        write_video(file, pan("coffee", 5, (96, 64)), 25, "mpeg2video" if extension == "mpg" else "mpeg4")
    else:
        save(SMALL, file)
    fuzz(file.read_bytes(), read, UnreadablePicture)


@pytest.mark.parametrize("size", ["512", "4k"])
def test_descriptor_files_with_a_true_checksum(size):
    whole = descriptor(jpeg(photo("coffee")), size)
    fuzz(whole[:-4], lambda body: match(body + zlib.crc32(body).to_bytes(4, "little"), whole), UnreadablePicture)


def test_signatures_with_a_true_checksum():
    code = SignatureCode([5, *range(60, 0, -1)], 2)

    def decode(data):
        hits = code.decode(from_text("3fa9c1", to_text("3fa9c1", "".join(f"{byte:08b}" for byte in data) or "0")))
        assert all(0 <= topic < 60 for topic in hits["topic"])

    sample = next(data for data in map(random.Random(0).randbytes, [16] * 9999) if _passes(decode, data))
    fuzz(sample, decode, InlierError)
    fuzz(to_text("3fa9c1", "1" * 100), lambda text: from_text("3fa9c1", text), InlierError)


def _passes(parse, data):
    with suppress(InlierError):
        parse(data)
        return True
    return False


def test_sidecars_and_notes(tmp_path):
    takeout = {
        "description": "Low tide",
        "photoTakenTime": {"timestamp": "1500000000"},
        "geoData": {"latitude": 50.1, "longitude": -5.5},
        "people": [{"name": "Grandmother"}],
    }
    xmp = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
        xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/" xmp:Rating="4"
        exif:DateTimeOriginal="2019-07-01T10:00:00.5+02:00" exif:GPSLatitude="50,6.5N" exif:GPSLongitude="5,30,1W"/>
        </rdf:RDF>"""
    for name, text in {"a.json": json.dumps(takeout), "a.xmp": xmp}.items():
        fuzz(text, in_file(tmp_path / name, lambda file: read_sidecars([file])))
    picture = save(SMALL, tmp_path / "b.jpg")
    fuzz("[b.jpg]\n&#233;%20", in_file(tmp_path / "notes.ini", lambda _: Companions().of(picture)))


def test_tags_and_typed_words():
    fuzz("2019:07:01 10:00:00.25", date_from)
    fuzz("2019-07-01T10:00:00.000000Z", lambda text: video_metadata({"creation_time": text}))
    fuzz("+50.1000-005.5000/", lambda text: video_metadata({"location": text, "title": text}))
    tags = "CreationDate", "Title", "Subject", "Keywords"
    fuzz("D:20190701100000+02'00'", lambda text: pdf._metadata(dict.fromkeys(tags, text)))
    fuzz("harbour 2019 4 stars", lambda text: Terms(text).mentions([text, "harbour.jpg"]))


def test_lists_for_training_and_evaluation(tmp_path):
    files = [save(SMALL, tmp_path / f"{name}.jpg") for name in "abc"]
    photos = [SimpleNamespace(path=file, picture=number) for number, file in enumerate(files, 1)]
    suite = {"library": ["."], "queries": [{"set": "s", "query": "a.jpg", "relevant": ["b.jpg"], "ignore": []}]}
    table = "path,label\na.jpg,sea\nb.jpg,sea\nc.jpg,hill\n"
    fuzz(table, in_file(tmp_path / "labels.csv", lambda file: labels_from(file, photos)), InlierError)
    fuzz('[["a.jpg", "b.jpg"], ["c.jpg"]]', in_file(tmp_path / "groups.json", read_groups), InlierError)
    fuzz(json.dumps(suite), in_file(tmp_path / "suite.json", read_suite), InlierError)
