"""Stores what this version writes, for later ones to open: `python tests/stored/make.py NAME`. Never remake one."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from inlier.engine.api import Library
from inlier.engine.store import decisions
from inlier.engine.store.changes import deciding

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent))

import samples  # noqa: E402
import tiny_networks  # noqa: E402


def small_model():
    """Few words and no texture, so that the archive is small."""
    return samples.changed_model(
        vocabulary=lambda words: replace(words, branches=words.branches[:32], leaves=words.leaves[:32, :16]),
        texture=lambda texture: replace(texture, axes=0 * texture.axes),
    )


def make_photos(photos):
    samples.fill(photos, list(samples.FILES)[:9])
    samples.save(samples.photo("cat").resize((300, 200)), photos / "small cat.jpg")
    (photos / "broken.jpg").write_text("not a picture")


def make_more_photos(more):
    """What only later formats can hold."""
    for shot in range(4):
        samples.save(samples.crop(samples.photo("galaxies"), 0.9 - 0.1 * shot), more / "sky" / f"{shot}.jpg")
    for name in ("kept", "trashed"):
        samples.save(samples.blobs(1), more / f"{name}.jpg")
    samples.save(samples.blobs(2), more / "private" / "secret.jpg")
    samples.write_pages(more / "pages.tif", [samples.blobs(3), samples.blobs(4)])
    samples.write_video(more / "clip.mp4", [samples.blobs(5)] * 10 + [samples.blobs(6)] * 40)


def decide(library, more, query):
    by_name = {photo.path.name: photo for photo in library.photos()}
    library.exclude(more / "private")
    library.set_folder_rule(more / "sky", "protected")
    library.switch("pdfs", False)
    library.albums.add("Favourites", [by_name["0.jpg"], library.pictures_of(by_name["pages.tif"])[1]])
    review = library.reviews.create([query], "Scans")
    list(review.run())
    library.decide(review.lookups[0].results, review.lookups[0].candidate.photo, "accepted")
    library.duplicates()
    library.choose_keeper(*library.duplicates_of(by_name["2.jpg"]), by_name["2.jpg"])
    spares = [member for member in library.duplicates_of(by_name["kept.jpg"])[0].members if member.safe_to_lose]
    library.trash(spares, lambda file: file.rename(more.with_name(file.name)))
    library.topics.rename(library.topics.all()[0].number, "Night sky")


def hide_paths(library, top):
    """Make the paths begin at the top of the disk, so that they are the same on every computer."""
    with deciding(library._store) as writer:
        for folder in ("photos", "more"):
            decisions.move_paths(writer, os.fsencode(top / folder), f"/{folder}".encode())
        for table, column in (("review_pictures", "path"), ("match_decisions", "path"), ("trashed", "in_trash")):
            writer.rows(f"UPDATE {table} SET {column} = substr({column}, ?)", len(os.fsencode(top)) + 1)
        for table in ("lookups", "judged_groups"):  # they hold paths too, and are made again
            writer.rows(f"DELETE FROM {table}")
    samples.run_sql(library, "VACUUM")  # so that no free page keeps the temporary paths


with TemporaryDirectory() as temporary:
    top = Path(temporary).resolve()
    kept, photos, more = top / "kept", top / "photos", top / "more"
    os.environ["XDG_DATA_HOME"] = str(top / "data")
    make_photos(photos)
    make_more_photos(more)
    with Library(kept / "library") as library:
        (kept / "model.npz").write_bytes(small_model().to_bytes())
        library.use_model(kept / "model.npz")
        library.index(photos)
        library.dismiss(*library.duplicates())
        library.enable("lookalikes", tiny_networks.write_dinov2(top / "dinov2"))
        library.index(more)
        library.topics.learn()
        decide(library, more, samples.save(samples.crop(samples.photo("coffee"), 0.5), top / "scan.jpg"))
        (kept / "coffee.descriptor").write_bytes(library.descriptor(photos / "coffee.jpg", "2k"))
        hide_paths(library, top)
    shutil.copy(top / "scan.jpg", kept)
    shutil.make_archive(str(HERE / sys.argv[1]), "zip", kept)
