"""What keeps a large library quick: parts of bounded size, new files read alone, and lists made lazily."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from inlier.engine.api import Library, repair
from inlier.engine.index import inverted_file, merging, part_file, parts
from inlier.engine.index.graph import Graph
from inlier.engine.index.live import Index
from inlier.engine.index.match_kernel import score_words
from inlier.engine.indexing import refresh
from inlier.engine.signatures.layout import WORD
from inlier.engine.store import derived
from inlier.engine.store import parts as stored_parts
from inlier.engine.store.packing import packed
from samples import blobs, crop, jpeg, save

pytestmark = pytest.mark.usefixtures("quick")


@pytest.fixture
def root(tmp_path, library):
    for seed, name in enumerate(["b.jpg", "C.jpg", "trip/a.jpg", "trip/d.jpg", "private/e.jpg", ".hidden/f.jpg"]):
        os.utime(save(blobs(seed), tmp_path / "photos" / name), (1e9 + seed, 1e9 + seed))
    library.index(tmp_path / "photos")
    library.exclude(tmp_path / "photos" / "private")
    return tmp_path / "photos"


def saved_spans(library):
    with library._store.reading() as reader:
        return stored_parts.saved(reader)


def names(photos):
    return [photo.path.name for photo in photos]


def test_full_parts_are_never_written_again(tmp_path, library, monkeypatch):
    monkeypatch.setattr(merging, "WORTH_SAVING", 2)
    monkeypatch.setattr(merging, "LARGEST", 10)
    full = set()
    for seed in range(36):
        library.index(save(blobs(seed), tmp_path / f"{seed // 10}" / f"{seed}.jpg").parent)
        saved = saved_spans(library)
        assert full <= set(saved) and all(span.pictures <= 10 for span in saved)
        full |= {span for span in saved if span.pictures == 10}
    assert len(full) == 3
    library.remove(tmp_path / "1")
    assert sum(span.pictures for span in saved_spans(library)) == 26
    found = [library.search(jpeg(crop(blobs(seed), 0.5))).matches[0] for seed in (0, 15, 25, 35)]
    assert [match.path.stem for match in found if match.verified] == ["0", "25", "35"]


def test_saved_postings_are_the_words_in_order(library, root, monkeypatch):
    monkeypatch.setattr(inverted_file, "_BATCH", 3)
    parts.save(library._store)
    (span,) = saved_spans(library)
    with library._store.reading() as reader:
        stored = [np.frombuffer(words, WORD) for _, words in derived.every(reader, "words")]
        built = parts.build(reader, span)
    expected = sorted(
        (word, at, code, angle) for at, words in enumerate(stored) for code, word, angle in words.tolist()
    )
    assert len(expected) > 3 * 97
    for part in (parts.load(library.location, span), built):
        words = np.repeat(np.arange(len(part.inverted_file.starts) - 1), np.diff(part.inverted_file.starts))
        assert (
            sorted(zip(words.tolist(), *(array.tolist() for array in part.inverted_file[3:]), strict=True)) == expected
        )


def test_sealed_part_is_checked_again_when_anything_suggests_damage(library, root, monkeypatch):
    monkeypatch.setattr(part_file, "SEALED_FROM", 1)
    parts.save(library._store)
    (span,) = saved_spans(library)
    file = library.location / "cache" / span.file
    sound, status = file.read_bytes(), file.stat()
    offsets = {name: offset for name, *_, offset in json.loads(span.layout)}

    def spoil(array, keeping_time):
        file.write_bytes(sound)
        os.utime(file, ns=(0, status.st_mtime_ns))
        assert parts.load(library.location, span)
        file.write_bytes(sound[: offsets[array]] + b"\xfe\xff" * 8 + sound[offsets[array] + 16 :])
        os.utime(file, ns=(0, status.st_mtime_ns + (not keeping_time) * 10**10))

    for array, keeping_time in (("photos", False), ("starts", True), ("data_level0", True)):
        spoil(array, keeping_time)
        assert parts.load(library.location, span) is None
    spoil("photos", keeping_time=True)
    trusted = parts.load(library.location, span).inverted_file
    every_posting = np.zeros((len(trusted.residuals), 1), WORD)
    every_posting["word"][:, 0] = np.repeat(np.arange(len(trusted.starts) - 1), np.diff(trusted.starts))
    every_posting["residual"][:, 0] = trusted.residuals
    assert np.isfinite(score_words(every_posting, [trusted])).all()
    del trusted  # Windows lets nobody rewrite a file that is mapped
    repair(library.location)
    assert parts.load(library.location, span) is None
    spoil("photos", keeping_time=True)
    with Library(library.location) as reopened:
        assert reopened.search(jpeg(blobs(0))).matches[0].verified
    assert saved_spans(library) != [span] and len([*file.parent.iterdir()]) == 2


def test_nearest_vectors_are_found_even_if_one_graph_has_them_all():
    random = np.random.default_rng(0)
    vectors = random.integers(-20, 20, (2400, 16))
    vectors[100:200, 0] += 100
    graphs = [Graph.build(ids, vectors[ids]) for ids in np.split(np.arange(2400), 24)]
    index = Index([parts.Part(None, graph) for graph in graphs], np.arange(2400), np.ones(2400, bool))
    asked = np.array([50, *random.integers(-20, 20, 15)])
    assert len(set(index.nearest(asked, 40)) & set(np.argsort(vectors @ asked)[-40:].tolist())) >= 38


def test_rows_are_packed_into_their_pages():
    sizes = [size for thumbnail in range(3000, 13000, 97) for size in (40, thumbnail, 256, 1984, 5500, 15008)]

    def pages(order):
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript("PRAGMA page_size = 2048; CREATE TABLE rows (others BLOB, data BLOB)")
            db.executemany("INSERT INTO rows VALUES (zeroblob(18), zeroblob(?))", [(size,) for size in order])
            return db.execute("PRAGMA page_count").fetchone()[0]

    order = list(packed(sizes, lambda size: size))
    assert sorted(order) == sorted(sizes)
    assert pages(order) < 0.98 * pages(sizes)


def test_new_file_is_read_without_a_scan(library, root, monkeypatch):
    monkeypatch.setattr(refresh, "scan", lambda *_: pytest.fail("it scanned"))
    changed = [save(blobs(9), root / "trip" / "new.jpg"), root / "trip" / "new.jpg.part"]
    assert library.index(changed=changed).extracted == 1
    assert library.search(jpeg(blobs(9))).matches[0].path == changed[0]
    assert not library.status().unfinished


def test_other_changes_get_a_full_refresh(library, root):
    for folder in ("private", ".hidden"):
        assert library.index(changed=[save(blobs(9), root / folder / "new.jpg")]).extracted == 0
    save(blobs(10), root / "more" / "g.jpg")
    assert library.index(changed=[root / "more"]).extracted == 1
    (root / "b.jpg").rename(root / "moved.jpg")
    library.index(changed=[root / "b.jpg", root / "moved.jpg"])
    assert sorted(names(library.photos())) == ["C.jpg", "a.jpg", "d.jpg", "g.jpg", "moved.jpg"]


def test_count_follows_files_that_replace_others(tmp_path, library, root):
    library.index(shutil.copytree(root / "trip", tmp_path / "backup"))
    library.relocate(root / "trip", tmp_path / "backup")
    (root / "b.jpg").write_text("no longer a picture")
    library.index(root)
    assert library.status().photos == len(library.photos()) == 5


def test_browsing_narrows_and_sorts(library, root):
    photos = library.browse()
    assert list(photos) == sorted(library.photos(), key=lambda photo: photo.date, reverse=True)
    assert names(photos.by_name()) == ["a.jpg", "b.jpg", "C.jpg", "d.jpg"]
    assert names(photos.within(root / "trip")[1:]) == ["a.jpg"]
    assert names(photos.where(lambda path: path.endswith("C.jpg"))) == ["C.jpg"]
    assert (photos.place_of(root / "b.jpg"), photos.place_of(root)) == (3, None)
    assert photos.folders() == {root: 2, root / "trip": 2}
