"""The rows of speed.py on duplicates."""

import json
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import material
from bench import LARGE, Bench
from measure import INLIER, index_anew, row, run

from inlier.engine.api import pictures_in

_SCAN = *INLIER, "duplicates", "--json"
_OVERLAPPING = 4000  # pictures, from so few photos that each overlaps as many as among 100,000 from all
_ADDED = 100


def in_the_large_library(bench: Bench) -> None:
    whole = bench.meter.run(*_SCAN, "--anew")
    measured = f"{whole.cpu / bench.indexing_cost:.2f} ({whole.wall:.0f} s, {whole.memory / 1e6:.0f} MB)"
    row("Duplicates at 100,000, against indexing them", measured, "0.5", "0.2")
    groups = ([*map(Path, json.loads(line)["files"])] for line in whole.output.splitlines())
    numbers = (sorted(int(file.stem) for file in files if file.is_relative_to(bench.collection)) for files in groups)
    pairs = {pair for some in numbers for pair in combinations(some, 2)}
    made = range(LARGE - len(bench.photos))
    planted = {(original, copy) for copy in made if (original := material.original_of(copy)) is not None}
    found = f"{len(pairs & planted) / len(planted):.1%} of {len(planted):,}; {len(pairs - planted)}"
    row("Its planted copies found; other pairs", found, "", "")

    with TemporaryDirectory() as folder:
        material.crowd(Path(folder), _ADDED, pictures_in(bench.sources))
        run(*INLIER, "index", folder)
        again, queries = (
            run(*_SCAN),
            run(*INLIER, "search", *bench.queries[:: len(bench.queries) // _ADDED][:_ADDED], "--json"),
        )
        run(*INLIER, "remove", folder)
    measured = f"{again.cpu / queries.cpu:.2f} ({again.wall:.1f} s)"
    row(f"Duplicates after adding {_ADDED} photos, against as many queries", measured, "1", "")


def among_overlaps(bench: Bench) -> None:
    sources = pictures_in(bench.sources)[:: LARGE // _OVERLAPPING]
    material.crowd(folder := bench.work / "overlaps", _OVERLAPPING, sources)
    indexing, scan = run(*index_anew(bench.scratch, folder)), run(*_SCAN, "--library", bench.scratch)
    row(
        f"Duplicates among {_OVERLAPPING:,} that all overlap, against indexing",
        f"{scan.cpu / indexing.cpu:.1f}",
        "",
        "",
    )


def in_a_time_lapse(bench: Bench) -> None:
    peaks = []
    for count in (3000, 300):
        material.time_lapse(folder := bench.work / f"time-lapse {count}", count, bench.photos[0])
        run(*index_anew(bench.scratch, folder))
        peaks.append(run(*_SCAN, "--library", bench.scratch).memory / 1e6)
    row(
        "Duplicates' memory, a time-lapse of 3,000 against 300",
        "{:.0f} against {:.0f} MB".format(*peaks),
        "linear",
        "flat",
    )
