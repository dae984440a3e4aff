"""What keeps a large library quick: parts of bounded size, new files read alone, and lists made lazily."""

import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from inlier.engine.index import inverted_file, merging, parts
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
