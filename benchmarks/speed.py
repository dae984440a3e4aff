"""Indexing and query speed on a labelled suite, in yardsticks.

python benchmarks/speed.py SUITE.json
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import INLIER, row, run, yardstick

from inlier.engine.api import Library, pictures_in
from inlier.engine.evaluation.suite import read_suite

if __name__ == "__main__":
    suite = read_suite(Path(sys.argv[1]))
    photos = [photo for folder in suite.folders for photo in pictures_in(folder)]
    queries = [question.query for question in suite.questions]
    with TemporaryDirectory() as location:
        with Library(location) as library:
            library.warm_up()
        unit = yardstick(photos)
        row("Yardstick", f"{1000 * unit:.0f} ms")
        indexing = run(*INLIER, "index", *suite.folders, "--library", location)
        row("`inlier index`, CPU a photo", f"{indexing.cpu / len(photos) / unit:.3f} yardsticks", "0.22")
        searching = run(*INLIER, "search", *queries, "--json", "--library", location)
        row("`inlier search`, CPU a query", f"{searching.cpu / len(queries) / unit:.2f} yardsticks", "0.7")
        size = sum(file.stat().st_size for file in Path(location).rglob("*"))
        row("Disk a photo", f"{size / len(photos) / 1000:.1f} KB", "40")
