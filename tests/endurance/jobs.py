"""The jobs that `kills.py` interrupts. Each works in a world: a folder with photos, a library and a user's data."""

import itertools
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from inlier.engine.api import Library, Network, repair
from inlier.engine.indexing.workers import Workers
from inlier.gui.system.trash import move_to_trash
from samples import blobs, crop, pan, save, write_pages, write_video

ORIGINALS = 8


def furnish(world):
    """Make a library with a decision of every kind."""
    photos = world / "photos"
    for seed in range(ORIGINALS):
        original = save(blobs(seed), photos / "home" / f"{seed}.jpg")
        (photos / "copies").mkdir(exist_ok=True)
        copy = Path(shutil.copy(original, photos / "copies"))
        for file in (original, copy):
            file.with_suffix(".xmp").write_text("<x:xmpmeta xmlns:x='adobe:ns:meta/'/>")
    save(blobs(50), photos / "private" / "50.jpg")
    with Library(world / "library") as library:
        library.index(photos)
        library.exclude(photos / "private")
        library.set_folder_rule(photos / "home", "preferred")
        library.dismiss(library.duplicates()[0])
        library.albums.add("Kept", library.browse().within(photos / "home")[:3])
        review = library.reviews.create([save(crop(blobs(1), 0.6), world / "scan.jpg")], "Scans")
        lookup = review.lookups[next(iter(list(review.run())))]
        library.decide(lookup.results, lookup.candidate.photo, "accepted")


class Job:
    """`work` can be run again after a kill, as a user would."""

    def prepare(self, world):
        pass

    def work(self, world):
        with Library(world / "library") as library, _deciding_meanwhile(library, world):
            self.use(library, world)


class Indexing(Job):
    def prepare(self, world):
        new = world / "photos" / "new"
        for seed in range(20, 28):
            save(blobs(seed), new / f"{seed}.jpg")
        write_pages(new / "pages.tif", [blobs(30), blobs(31)])
        write_video(new / "clip.mp4", pan("coffee", 6))

    def use(self, library, world):
        library.index()


class IndexingWithProcesses(Indexing):
    def use(self, library, world):
        with patch("inlier.engine.indexing.stint.Workers", Workers):
            library.index(workers=1)


class Download(Job):
    def use(self, library, world):
        for network in Network:
            library.enable(network)


class Backfill(Job):
    def prepare(self, world):
        with Library(world / "library") as library:
            library.enable(Network.LOOKALIKES)

    def use(self, library, world):
        library.index()


class Migration(Job):
    def prepare(self, world):
        shutil.rmtree(world)
        shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "0.1.0-moving.zip", world)

    def work(self, world):
        with patch("inlier.engine.store.version1._BATCH", 3):
            Library(world / "library").close()


class Repair(Job):
    def prepare(self, world):
        """Without its first page, the file has no table left, and only the second copy has the decisions."""
        with (world / "library" / "library.db").open("r+b") as file:
            file.seek(100)
            file.write(bytes(2000))

    def work(self, world):
        repair(world / "library")
        with Library(world / "library") as library:
            library.index()


class Trashing(Job):
    def use(self, library, world):
        library.index()  # as the window does when it starts
        spares = [member for group in library.duplicates(recall=True) for member in group.members]
        refusals = library.trash([member for member in spares if member.safe_to_lose], move_to_trash).values()
        assert not any(refusals), refusals


class Undo(Job):
    def prepare(self, world):
        with Library(world / "library") as library:
            Trashing().use(library, world)
            assert len(library.trashed()) == ORIGINALS - 1

    def use(self, library, world):
        library.undo(library.undo(library.albums.add("Undone and redone", library.photos())))
        refusals = library.restore(library.trashed()).values()
        assert not any(refusals), refusals
        library.index()


JOBS = [job() for job in (Indexing, IndexingWithProcesses, Backfill, Migration, Download, Repair, Trashing, Undo)]


@contextmanager
def _deciding_meanwhile(library, world):
    """Make albums on another thread, and note each one that the library has acknowledged."""
    done, photos = threading.Event(), library.browse().within(world / "photos" / "home")[:1]

    def decide():
        for number in itertools.count(len(library.albums.all())):
            library.albums.add(f"Meanwhile {number}", photos)
            (world / "acknowledged" / f"Meanwhile {number}").touch()
            if done.wait(0.1):
                break

    (world / "acknowledged").mkdir(exist_ok=True)
    (thread := threading.Thread(target=decide)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
