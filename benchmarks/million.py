"""The candidate stage at a million synthetic entries.

    python benchmarks/million.py LIBRARY QUERIES WORK

Each entry has the words and the dense vector of one of LIBRARY's photos, with noise added, and nothing else.
WORK takes 13 GB, and keeps the library for another run.
"""

import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from measure import INLIER, private_memory, row, run, size_on_disk

from inlier.engine.api import Library, pictures_in
from inlier.engine.index import parts
from inlier.engine.indexing import models
from inlier.engine.kinds import DENSE, WORDS, Facts
from inlier.engine.search.candidates import shortlist
from inlier.engine.search.pipeline import SOURCES
from inlier.engine.search.query import PictureQuery
from inlier.engine.signatures.layout import WORD
from inlier.engine.store import derived, files, photos
from inlier.engine.store.derived import Row

COUNT = 1_000_000


def entries(source: Library) -> Iterator[tuple[int, bytes, bytes]]:
    random = np.random.default_rng(0)
    with source._store.reading() as reader:
        real = [
            (dense, derived.get(reader, WORDS.name, picture)) for picture, dense in derived.every(reader, DENSE.name)
        ]
    for number, (dense, data) in enumerate(islice(cycle(real), COUNT), 1):
        words = np.frombuffer(data, WORD).copy()
        words["residual"] ^= np.bitwise_and.reduce(random.integers(2**64, size=(4, len(words)), dtype=np.uint64))
        noisy = np.frombuffer(dense, np.int8) + random.integers(-12, 13, len(dense))
        yield number, noisy.clip(-127, 127).astype(np.int8).tobytes(), words.tobytes()


def fill(location: Path, source: Path) -> None:
    with Library(source) as real, Library(location) as library:
        remaining = entries(real)
        with library._store.writing() as writer:
            models.adopt(writer, models.shipped())
        while batch := list(islice(remaining, 10_000)):
            with library._store.writing() as writer:
                for number, dense, words in batch:
                    content = photos.add_content(writer, number.to_bytes(32))
                    (picture,) = photos.add_pictures(writer, content, [Facts(1, 1)])
                    made = {DENSE: dense, WORDS: words}.items()
                    derived.insert(writer, (Row(picture, writer.kind_ids[kind.name], 1, data) for kind, data in made))
                    files.put(writer, b"/nowhere/%d" % number, (0, 0), content, problem=None, decoders=None)
        parts.save(library._store)


def add_one(picture: Path, folder: Path, library: Path) -> float:
    folder.mkdir()
    (folder / picture.name).write_bytes(picture.read_bytes() + os.urandom(8))
    return run(*INLIER, "index", folder, "--library", library).wall


def main(source: Path, queries: Path, work: Path) -> None:
    if not (location := work / "million").exists():
        with ProcessPoolExecutor(1) as apart:  # so that its memory does not count
            apart.submit(fill, location, source).result()
    row("Disk, the word index and the graphs", f"{size_on_disk(location / parts.FOLDER) / 1e9:.1f} GB")
    pictures = pictures_in(queries)[::10]
    with Library(location) as library:
        began = time.perf_counter()
        index = library._index.current()
        row("Opening the index", f"{time.perf_counter() - began:.1f} s")
        library.warm_up()
        costs = []
        for query in (PictureQuery.read(picture, library.model.extractor) for picture in pictures):
            assert query.views and len(query.analysis.dense)  # described before the clock starts
            began = time.process_time()
            with library._store.reading() as reader:
                sources = [source(query, reader, index) for source in SOURCES]
                shortlist(reader, sources, library.model.ranker.shortlist, count=100)
            costs.append(time.process_time() - began)
        row("Candidates, CPU a query", f"{1000 * mean(costs):.0f} ms")
        row("Private memory", f"{private_memory('self') / 1e6:.0f} MB")
    with TemporaryDirectory() as folder:
        for name, into in (("a library of one", Path(folder, "library")), ("the million", location)):
            seconds = [add_one(pictures[0], Path(folder, f"{name} {turn}"), into) for turn in range(2)]
            row(f"`inlier index`, adding a photo to {name}", f"{seconds[1]:.2f} s")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
