"""What lookalikes and words cost, beside the targets.

    python benchmarks/networks.py PHOTOS WORK

It downloads both models. The 100,000 have random vectors and no other kinds, since only the scan grows with them.
"""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

import material
import numpy as np
from measure import INLIER, quickest, row, run, size_on_disk, yardstick

from inlier.engine.api import Library, Network, pictures_in
from inlier.engine.indexing import models
from inlier.engine.kinds import VECTORS, Facts
from inlier.engine.store import derived, files, photos
from inlier.engine.store.derived import Row

SAMPLE, LARGE = 600, 100_000
WIDTHS = {Network.LOOKALIKES: 384, Network.WORDS: 768}
CPU_TARGETS = {Network.LOOKALIKES: ("0.65", "0.4"), Network.WORDS: ("2.9", "1.7")}


def index(folder: Path, location: Path, *networks: Network) -> tuple[float, int]:
    """Give the CPU time and the bytes on disk for a new library."""
    shutil.rmtree(location, ignore_errors=True)
    with Library(location) as library:
        for network in networks:
            library.enable(network)
    return run(*INLIER, "index", folder, "--library", location).cpu, size_on_disk(location)


def fill(library: Library, folder: Path) -> None:
    random = np.random.default_rng(0)
    folder.mkdir(exist_ok=True)
    library.add(folder)
    for network in Network:
        library.enable(network)
    with library._store.writing() as writer:
        models.adopt(writer, models.shipped())
        kinds = {writer.kind_ids[VECTORS[network]]: width for network, width in WIDTHS.items()}
        for number in range(LARGE):
            content = photos.add_content(writer, number.to_bytes(32))
            (picture,) = photos.add_pictures(writer, content, [Facts(1, 1)])
            derived.insert(writer, (Row(picture, kind, 1, random.bytes(width)) for kind, width in kinds.items()))
            path = folder / f"holiday {number // 250}" / f"IMG_{number:06}.jpg"
            files.put(writer, bytes(path), (0, 0), content, problem=None, decoders=None)


def cpu_once_loaded(work: Callable[[], object], times: int = 10) -> float:
    work()
    began = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - began) / times


def main(folder: Path, work: Path) -> None:
    every = pictures_in(folder)
    sample = material.copies(work / "photos", SAMPLE, every[:: len(every) // SAMPLE])
    unit, (plain_cpu, plain_bytes) = yardstick(sample), index(work / "photos", work / "small")
    row("Measure", "Measured", "Must reach", "Aim")
    row("Yardstick", f"{1000 * unit:.0f} ms", "", "")
    for network in Network:
        cpu, size = index(work / "photos", work / "small", network)
        row(f"Added CPU a photo, {network}", f"{(cpu - plain_cpu) / SAMPLE / unit:.2f}", *CPU_TARGETS[network])
        row(f"Added disk a photo, {network}", f"{(size - plain_bytes) / SAMPLE:.0f} B", "1.5 KB for both", "")
    shutil.rmtree(work / "large", ignore_errors=True)
    with Library(work / "large") as library:
        fill(library, work / "nowhere")
        examples = library.browse()[:3]
        for name, search, target in (
            ("A search by words", lambda: library.search_text("a dog on the beach"), "2"),
            ("The same, by a word in every path", lambda: library.search_text("holiday"), "2"),
            ("More like three photos", lambda: library.more_like(examples), ""),
        ):
            row(f"{name}, among 100,000", f"{cpu_once_loaded(search) / unit:.2f}", target, "")
    whole = quickest(*INLIER, "search", "--text", "dog", "--library", work / "large", times=3)
    row("One `inlier search --text` among them", f"{whole.wall:.1f} s, {whole.memory / 1e6:.0f} MB", "", "")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
