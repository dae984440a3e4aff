"""The rows of speed.py on a million synthetic entries, of which only the candidate stage can be measured.

Each entry has the words and the dense vector of one of the large library's photos, with noise added.
"""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from bench import Bench
from measure import INLIER, private_memory, row, run, size_on_disk

from inlier.engine.api import Library
from inlier.engine.index import parts
from inlier.engine.indexing import models
from inlier.engine.kinds import DENSE, WORDS, Facts
from inlier.engine.one_thread import one_thread
from inlier.engine.paths import INDEX_FOLDER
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


def rows(bench: Bench) -> None:
    if not (location := bench.work / "million").exists():
        with ProcessPoolExecutor(1) as apart:  # so that its memory does not count
            apart.submit(fill, location, bench.large).result()
    for _ in range(2):  # the first time, the system reads the files from disk
        bench.meter.unit()
        with ProcessPoolExecutor(1) as apart:
            opening, query, memory = apart.submit(open_and_ask, location, bench.queries[::10]).result()
    unit = bench.meter.unit()
    row("A million pictures: open", f"{opening / unit:.1f} ({opening:.1f} s)", "12", "6")
    row("The candidates for a query", f"{query / unit:.2f}", "1.8", "1.0")
    sizes = f"{memory / 1e9:.1f}; {size_on_disk(location / INDEX_FOLDER) / 1e9:.1f} GB"
    row("Private memory; the index, which the system must be able to cache", sizes, "", "")
    with TemporaryDirectory() as folder:
        seconds = [
            min(add_one(bench.queries[0], Path(folder, f"{into.name} {turn}"), into) for turn in range(2))
            for into in (location, Path(folder, "library"))
        ]
    row("`inlier index`, adding a photo to the million; to one", "{:.1f}; {:.1f} s".format(*seconds), "", "")


def open_and_ask(location: Path, pictures: list[Path]) -> tuple[float, float, int]:
    """Give the CPU seconds to open the index and to get a query's candidates, and the private memory."""
    with one_thread, Library(location) as library:
        began = time.process_time()
        index = library._index.current()
        opening, costs = time.process_time() - began, []
        library.warm_up()
        for query in (PictureQuery.read(picture, library.model.extractor) for picture in pictures):
            assert query.views and len(query.analysis.dense)  # described before the clock starts
            began = time.process_time()
            with library._store.reading() as reader:
                sources = [source(query, reader, index) for source in SOURCES]
                shortlist(reader, sources, library.model.ranker.shortlist, count=100)
            costs.append(time.process_time() - began)
        return opening, mean(costs), private_memory("self")
