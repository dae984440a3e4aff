import shutil

import pytest
from PIL import Image
from PIL.ExifTags import Base

from inlier.engine.api import InlierError, Library, repair
from samples import OTHER_VIEW, blobs, crop, fill, pan, photo, save, write_video


@pytest.fixture
def root(library, tmp_path, quick):
    fill(tmp_path / "photos", ["cat", "coffee", "motorcycle"])
    library.index(tmp_path / "photos")
    return tmp_path / "photos"


def named(library, name):
    return next(each for each in library.photos() if each.path.name == name)


def names(library, album="Pets"):
    return [each.path.name for each in library.albums.photos(album)]


@pytest.fixture
def pets(library, root):
    return library.albums.add("Pets", [named(library, "cat.jpg")])


def test_photo_is_in_an_album_once_and_every_change_is_undone(library, pets):
    assert not library.albums.add(" pets ", [named(library, "cat.jpg")])
    albums, changes = library.albums, [pets]
    changes += albums.add("Pets", library.photos()), albums.remove("Pets", [named(library, "cat.jpg")])
    assert names(library) == ["coffee.jpg", "motorcycle.jpg"]
    changes += albums.rename("Pets", "Things"), albums.delete("Things")
    for change in changes[:1:-1]:
        library.undo(change)
    assert names(library) == ["cat.jpg", "coffee.jpg", "motorcycle.jpg"]
    redone = [library.undo(change) for change in changes[1::-1]]
    assert not albums.all()
    library.undo(redone[-1])
    assert names(library) == ["cat.jpg"]


@pytest.mark.parametrize(("name", "problem"), [("  ", "1 to 200"), ("x" * 201, "1 to 200"), ("CAFE\u0301", "Another")])
def test_unusable_name_is_refused_and_the_album_stays(library, pets, name, problem):
    library.albums.add("Café")
    with pytest.raises(InlierError, match=problem):
        library.albums.rename("Pets", name)
    assert names(library) == ["cat.jpg"]


def test_album_follows_a_move_and_an_edit_but_not_a_namesake(library, root, pets):
    library.albums.add("Pets", [named(library, "coffee.jpg"), named(library, "motorcycle.jpg")])
    (root / "cat.jpg").rename(root / "kitten.jpg")
    (exif := Image.Exif())[Base.ImageDescription] = "Tagged"
    save(photo("coffee"), root / "coffee.jpg", exif=exif)
    save(blobs(1), root / "motorcycle.jpg")
    library.index()
    assert names(library) == ["kitten.jpg", "coffee.jpg"]


def test_trashed_smaller_copy_gives_way_to_its_original(library, root, tmp_path):
    save(photo("motorcycle").resize((370, 250), Image.Resampling.LANCZOS), root / "small.jpg")
    library.index()
    library.albums.add("Pets", [named(library, "small.jpg")])
    library.trash(library.duplicates()[0].members[1:], lambda path: path.rename(tmp_path / path.name))
    assert names(library) == ["motorcycle.jpg"]


def test_moment_of_a_video_is_kept(library, root):
    write_video(root / "pan.mp4", pan("astronaut", 40))
    library.index()
    best = library.search(save(pan("astronaut", 40)[27], root.parent / "frame.png")).matches[0].photo
    library.albums.add("Pets", [best])
    assert [each.time for each in library.albums.photos("Pets")] == [best.time] and best.time > 1


def test_more_are_the_new_verified_matches_even_of_offline_photos(library, root, tmp_path):
    save(photo(OTHER_VIEW), tmp_path / "more" / "other view.jpg")
    save(crop(photo("cat"), 0.7), tmp_path / "more" / "face.jpg")
    library.index(tmp_path / "more")
    library.albums.add("Pets", [named(library, name) for name in ("cat.jpg", "motorcycle.jpg", "face.jpg")])
    root.rename(tmp_path / "unplugged")
    assert [match.path.name for match in library.albums.find_more("Pets")] == ["other view.jpg"]


def test_copying_replaces_nothing_and_a_second_run_adds_nothing(library, root, tmp_path):
    library.albums.add("Pets", library.photos())
    (out := tmp_path / "out").mkdir()
    (out / "cat.jpg").write_text("someone else's")
    shutil.copy(root / "coffee.jpg", out)
    (root / "motorcycle.jpg").unlink()
    first, second = library.albums.copy("Pets", out), library.albums.copy("Pets", out)
    assert (first.copied, first.already_there, first.skipped[0].reason) == ((out / "cat (2).jpg",), 1, "it is offline")
    assert (second.copied, second.already_there) == ((), 2)
    assert (out / "cat.jpg").read_text() == "someone else's" and len(list(out.iterdir())) == 3
    assert (out / "cat (2).jpg").read_bytes() == (root / "cat.jpg").read_bytes()


def test_albums_reviews_and_decisions_outlast_the_loss_of_the_library_file(library, root, pets, tmp_path):
    query = save(crop(photo("coffee"), 0.5), tmp_path / "scans" / "scan.jpg")
    library.reviews.create([query.parent])
    library.decide(results := library.search(query), results.matches[0].photo, "rejected")
    library.close()
    (library.location / "library.db").unlink()
    repair(library.location)
    with Library(library.location) as mended:
        mended.index()
        list((review := mended.reviews.open("scans")).run())
        assert names(mended) == ["cat.jpg"] and review.lookups[0].matches[0].decision == "rejected"
