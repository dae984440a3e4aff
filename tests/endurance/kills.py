"""Kills Inlier at random in each of its long jobs, and checks that nothing is lost. It needs Linux.

    uv run python tests/endurance/kills.py [KILLS [SEED]]

Half of the kills come at a random time. The others come just before a random operation on a file, since the gap
between two renames is too short to be hit by chance.
"""

import itertools
import os
import random
import shutil
import signal
import sys
import time
import traceback
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from inlier.cli.main import tune_process

tune_process()
sys.path.append(str(Path(__file__).parents[1]))

import pytest

import tiny_networks
from hub import serving
from in_process import InProcessWorkers
from inlier.engine.api import Library, LibraryDamaged, Network, repair
from inlier.engine.digest import digest_of
from jobs import JOBS, Repair, furnish
from samples import blobs, crop, jpeg

warnings.filterwarnings("ignore", ".*use of fork")  # the only other thread is the hub's, which no child needs

_FILE_EVENTS = {"os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.utime", "sqlite3.connect"}


def decisions(library):
    status = library.status()
    return {
        "folders": [folder.path for folder in status.folders],
        "excluded": status.excluded,
        "rules": dict(status.folder_rules),
        "albums": [album for album in library.albums.all() if album.name == "Kept"],
        "reviews": [review.name for review in library.reviews.all()],
    }


def outcome(world):
    """Describe all that a finished job leaves, however often it was interrupted."""
    assert not repair(world / "library").was_damaged
    with Library(world / "library") as library:
        reviews = [library.reviews.open(review.name) for review in library.reviews.all()]
        for review in reviews:
            list(review.run())
        return decisions(library) | {
            # A kill between a spare and its sidecar leaves the sidecar where it was, which does no harm.
            "files": {file: digest for file, digest in files_in(world / "photos").items() if file.suffix != ".xmp"},
            "photos": sorted(photo.path for photo in library.photos()),
            "networks": dict(library.status().networks),
            "groups": sorted(group.keeper.path for group in library.duplicates()),
            "decided": [[match.decision for match in review.lookups[0].results.matches[:1]] for review in reviews],
            "trashed": sorted(item.path for item in library.trashed()),
            "found": library.search(jpeg(crop(blobs(2), 0.5))).matches[0].path.name,
        }


def files_in(folder):
    return {file: digest_of(file) for file in folder.rglob("*") if file.is_file()}


def check_after_kill(job, world, expected, files):
    """The library opens with every decision, each file can be had back, and the job can be finished."""
    with suppress(*[LibraryDamaged] * isinstance(job, Repair)), Library(world / "library") as library:
        assert decisions(library).items() <= expected.items(), decisions(library)
        albums = {album.name: album.size for album in library.albums.all()}
        assert all(albums.get(note.name) == 1 for note in world.glob("acknowledged/*"))
        assert albums.get("Undone and redone") in (None, len({*map(digest_of, world.glob("photos/home/*.jpg"))}))
        in_history = {each.path for item in library.trashed() for each in (item, *item.companions)}
        assert files.keys() - files_in(world / "photos").keys() <= in_history
    job.work(world)
    assert not (wrong := {key: value for key, value in outcome(world).items() if value != expected[key]}), wrong
    with Library(world / "library") as library:
        library.restore(library.trashed())
    assert files.items() <= files_in(world / "photos").items()


def in_child(action, *arguments):
    """Return the status of a forked process that does something."""
    if not (child := os.fork()):
        try:
            action(*arguments)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def work_until(job, world, seconds, operations):
    """Work until either limit is reached. Zero is no limit."""
    count = itertools.count(1)

    def hook(event, _):
        if event in _FILE_EVENTS and next(count) == operations:
            signal.raise_signal(signal.SIGKILL)

    sys.addaudithook(hook)
    signal.setitimer(signal.ITIMER_REAL, seconds)  # its signal ends the process as abruptly as SIGKILL
    job.work(world)
    (world.parent / "operations").write_text(str(next(count)))


def reset(world, to):
    shutil.rmtree(world, ignore_errors=True)
    shutil.copytree(to, world)


def torment(job, world, furnished, kills, chance):
    reset(world, furnished)
    job.prepare(world)
    reset(start := world.with_name("start"), world)
    files, tally = files_in(world / "photos"), Counter()
    job.work(world)
    expected = outcome(world)
    reset(world, start)
    began = time.monotonic()
    assert in_child(work_until, job, world, 0, 0) == 0
    seconds, operations = time.monotonic() - began, int((world.parent / "operations").read_text())
    turns = itertools.cycle(chance.sample(range(1, operations), operations - 1))
    while tally["killed"] < kills:
        reset(world, start)
        limits = (chance.uniform(0, seconds), 0) if tally["killed"] % 2 else (0, next(turns))
        if status := in_child(work_until, job, world, *limits):
            tally["killed"] += 1
            if status > 0 or in_child(check_after_kill, job, world, expected, files):
                tally["failed"] += 1
                print(f"{type(job).__name__} failed with the limits {limits}.", flush=True)
    print(
        f"{type(job).__name__}: {tally['killed']} kills, {tally['failed']} failures; it has {operations} operations",
        flush=True,
    )
    return tally["failed"]


def main(kills=1000, seed=0):
    with TemporaryDirectory() as temporary, pytest.MonkeyPatch.context() as patch:
        top, chance = Path(temporary).resolve(), random.Random(seed)
        world, furnished = top / "world", top / "furnished"
        patch.setenv("XDG_DATA_HOME", str(world / "data"))
        patch.setattr("inlier.engine.indexing.stint.Workers", InProcessWorkers)
        (world / "data").mkdir(parents=True)
        furnish(world)
        reset(furnished, world)
        models = tiny_networks.write_dinov2(top / "dinov2"), tiny_networks.write_siglip(top / "siglip")
        with serving(dict(zip(Network, models, strict=True)), patch):
            return any([torment(job, world, furnished, kills // len(JOBS), chance) for job in JOBS])  # noqa: C419


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
