"""The candidate stage at a million synthetic entries.

    python benchmarks/million.py LIBRARY QUERIES WORK

Each entry has the words and the dense vector of one of LIBRARY's photos, with noise added, and nothing else.
WORK takes 13 GB.
"""

import shutil
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

import material
import numpy as np
from measure import INLIER, private_memory, row, run, size_on_disk

from inlier.engine.api import Library, pictures_in
from inlier.engine.search import parts
from inlier.engine.search.candidates import gather
from inlier.engine.search.query import Query
from inlier.engine.signatures.layout import WORD

COUNT = 1_000_000


def entries(source: Library) -> Iterator[tuple[int, bytes, bytes]]:
    random = np.random.default_rng(0)
    real = source._record.rows("SELECT dense, words FROM descriptors").fetchall()
    for number, (dense, data) in enumerate(islice(cycle(real), COUNT), 1):
        words = np.frombuffer(data, WORD).copy()
        words["residual"] ^= np.bitwise_and.reduce(random.integers(2**64, size=(4, len(words)), dtype=np.uint64))
        noisy = np.frombuffer(dense, np.int8) + random.integers(-12, 13, len(dense))
        yield number, noisy.clip(-127, 127).astype(np.int8).tobytes(), words.tobytes()


def fill(location: Path, source: Path) -> None:
    with Library(source) as real, Library(location) as library:
        record = library._record
        record.rows("PRAGMA journal_mode = OFF")
        with record.transaction():
            record.keep_tables(real._record.tables())
            for number, dense, words in entries(real):
                record.rows("INSERT INTO contents (id, hash, width, height, damaged) VALUES (?1, ?1, 1, 1, 0)", number)
                record.rows("INSERT INTO descriptors VALUES (?, ?, '', ?, '')", number, dense, words)
        record.rows("PRAGMA journal_mode = WAL")
        parts.save(record)


def main(source: Path, queries: Path, work: Path) -> None:
    shutil.rmtree(location := work / "million", ignore_errors=True)
    fill(location, source)
    row("Disk, the word index and the graphs", f"{size_on_disk(location / parts.FOLDER) / 1e9:.1f} GB")
    pictures = pictures_in(queries)[::10]
    with Library(location) as library:
        began = time.perf_counter()
        index = library._index.current()
        row("Opening the index", f"{time.perf_counter() - began:.1f} s")
        library.warm_up()
        costs = []
        for query in (Query(picture, library.model) for picture in pictures):
            assert query.views and len(query.analysis.dense)  # described before the clock starts
            began = time.process_time()
            gather(query, library._record, index, 0, [])
            costs.append(time.process_time() - began)
        row("Candidates, CPU a query", f"{1000 * mean(costs):.0f} ms")
        row("Private memory", f"{private_memory('self') / 1e6:.0f} MB")
    for name, library in (("an empty library", work / "almost empty"), ("a million", location)):
        shutil.rmtree(work / "almost empty", ignore_errors=True)
        run(*INLIER, "index", "--library", library)
        (photo,) = material.copies(work / "one more", 1, pictures[:1])
        row(
            f"`inlier index` adding one photo to {name}",
            f"{run(*INLIER, 'index', photo.parent, '--library', library).wall:.2f} s",
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
