"""How the shipped tables do on a suite's photos, none of which they were trained on.

python benchmarks/tables.py SUITE.json
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from measure import row

from inlier.engine.analysis import file_writer
from inlier.engine.cdvs.canvas import canvas_size, paint_canvas
from inlier.engine.cdvs.extract import extract
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.lengths import BY_NAME
from inlier.engine.cdvs.locations import histogram
from inlier.engine.cdvs.relevance import FILE_FACTORS
from inlier.engine.evaluation.suite import read_suite
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.model.file import shipped_model
from inlier.engine.training.corpus import View
from inlier.engine.training.draft import unselected
from inlier.engine.training.locations import bits_a_feature

FEATURES = 200

if __name__ == "__main__":
    model, questions = (
        shipped_model().extractor,
        [q for q in read_suite(Path(sys.argv[1])).questions if q.relevant][::2],
    )
    pairs = [[View(path).picture() for path in (q.query, min(q.relevant))] for q in questions]

    symbols = np.concatenate([model.ternary.symbols(unselected(b, 300, 0).descriptors) for _, b in pairs])
    shares = np.array([(symbols == symbol).mean(axis=0) for symbol in range(3)])
    row(
        "Share of each ternary symbol",
        f"{shares.mean(axis=1).round(3)}; by element {shares.min():.2f} to {shares.max():.2f}",
        "1/3",
    )

    files = [file_writer(a, model)(BY_NAME["4k"]) for a, _ in pairs]
    maps = [histogram(sent.positions, sent.size)[0] for sent in (model.codec.decode(file).features for file in files)]
    row(
        "Location bits a feature at 4 KB",
        "{:.2f}; {:.2f} without contexts".format(*bits_a_feature(model.locations, maps)),
        "8",
    )

    merits = {
        "trained relevance": partial(model.relevance.of, factors=FILE_FACTORS),
        "peak alone": lambda points, _: np.abs(points["peak"]),
        "chance": lambda points, _: np.random.default_rng(len(points)).random(len(points)),
    }
    for name, merit in merits.items():
        cells = []
        for pair in pairs:
            canvases = (paint_canvas(picture.pixels, canvas_size(picture.width, picture.height)) for picture in pair)
            cells.append(
                fit_geometry(*(Features.compress(extract(c, merit, FEATURES), model.ternary) for c in canvases)).cells
            )
        row(
            f"{FEATURES} features chosen by {name}",
            f"{np.mean(cells):.1f} inliers; {np.mean(np.array(cells) >= 6):.0%} of pairs have 6",
        )
