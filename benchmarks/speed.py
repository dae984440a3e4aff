"""The table of speed and size: each measure beside its targets.

    xvfb-run -a uv run --group benchmarks python benchmarks/speed.py SUITE.json SOURCES CAMERA WORK HEIC...

Made pictures come from the photos in SOURCES. CAMERA holds camera JPEGs, and each HEIC is a phone's. WORK takes 25 GB,
and keeps what is made. `--only` runs some sections; those after `growth` use the library that it built.
"""

import argparse
import os
from pathlib import Path

import million
import rows_duplicates
import rows_indexing
import rows_searching
from bench import Bench
from measure import row

from inlier.engine.evaluation.suite import read_suite

SECTIONS = {
    "start": rows_searching.first_start,
    "indexing": rows_indexing.of_the_suite,
    "formats": rows_indexing.of_camera_files,
    "queries": rows_searching.in_the_suite,
    "growth": rows_indexing.of_the_large_library,
    "large": rows_searching.in_the_large_library,
    "duplicates": rows_duplicates.in_the_large_library,
    "topics": rows_indexing.learning_topics,
    "million": million.rows,
    "time-lapse": rows_duplicates.in_a_time_lapse,
    "overlaps": rows_duplicates.among_overlaps,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("suite", "sources", "camera", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("heics", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    given = parser.parse_args()
    bench = Bench(read_suite(given.suite), given.sources, given.camera, given.heics, given.work.resolve())
    os.environ.update(XDG_DATA_HOME=str(bench.work), XDG_CONFIG_HOME=str(bench.work))
    row("Measure", "Measured", "Must reach", "Aim")
    row(*["---"] * 4)
    for name in given.only:
        SECTIONS[name](bench)
    units = bench.meter.units
    row("A yardstick on the suite", f"{1000 * min(units):.0f} to {1000 * max(units):.0f} ms", "", "")
