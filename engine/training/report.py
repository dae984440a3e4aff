"""The page that shows what training found."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from inlier.engine.cdvs.lengths import LENGTHS
from inlier.engine.cdvs.relevance import FACTORS
from inlier.engine.cdvs.scfv import DIMENSIONS
from inlier.engine.matching.correspondences import cosine_weight
from inlier.engine.model.file import Model
from inlier.engine.training.page import element, plot, table, write_page
from inlier.engine.training.verdicts import FEWEST_GROUPS

_NAMES = [length.name for length in LENGTHS]
_JUDGES_KEPT = (
    "The judges of verdicts were not fitted in this run. "
    f"That takes the procedure verdicts, and {FEWEST_GROUPS} groups of photos of one subject."
)
_MOST_IMPORTANT = 12


def write_report(file: Path, model: Model, findings: Mapping[str, Any]) -> None:
    """Write the page. `findings` has only what the procedures that ran have measured."""
    parts = [table(model.provenance)]
    for title, figure in _figures(model, findings):
        parts += [element("h2", title), plot(figure, title)]
    thresholds = [(name, file.pair_threshold, file.search_threshold) for name, file in model.ranker.files.items()]
    parts += [
        element("h2", "Inlier weight at 1% false positives"),
        table({name: {"for a pair": pair, "for a search": search} for name, pair, search in thresholds}),
    ]
    parts += _judges(findings["judges"]) if "judges" in findings else [element("p", _JUDGES_KEPT)]
    write_page(file, "Training report", parts)


def _judges(by_look: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    figure, axes = _axes("P(match), by the judge", "share that are matches")
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for look, found in by_look.items():
        axes.plot(*found["calibration"].T, "o-", label=look)
    axes.legend()
    yield from (element("h2", "The judges' calibration, on held-out pairs"), plot(figure, "Calibration"))
    for look, found in by_look.items():
        losses = islice(found["importance"].items(), _MOST_IMPORTANT)
        yield element("h2", f"The judge of the {look}")
        yield table(found["families"])
        yield table({name: {"log-likelihood lost without it": loss} for name, loss in losses})


def _axes(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((8, 3.5), layout="constrained")
    return figure, figure.add_subplot(xlabel=across, ylabel=up)


def _figures(model: Model, findings: Mapping[str, Any]) -> Iterator[tuple[str, Figure]]:
    figure = Figure((11, 5), layout="constrained")
    curves = zip(FACTORS, model.extractor.relevance.levels, model.extractor.relevance.probabilities, strict=True)
    for place, (factor, levels, probabilities) in enumerate(curves, 1):
        top = 1.1 * model.extractor.relevance.probabilities.max()
        figure.add_subplot(2, 3, place, xlabel=factor, ylabel="P(inlier)", ylim=(0, top)).plot(
            levels, probabilities, "o-"
        )
    yield "Relevance", figure

    if "variances" in findings:
        figure, axes = _axes("principal axes", "share of variance")
        axes.plot(np.arange(1, 129), findings["variances"].cumsum() / findings["variances"].sum())
        axes.axvline(DIMENSIONS, color="grey", linestyle=":")
        yield "Explained variance", figure
        figure, axes = _axes("round", "log-likelihood a feature")
        axes.plot(findings["likelihoods"], "o-")
        yield "EM likelihood", figure

    if "symbol shares" in findings:
        figure, axes = _axes("element", "share")
        axes.stackplot(np.arange(128), findings["symbol shares"], labels=["−1", "0", "+1"])
        axes.legend()
        yield "Symbol shares", figure

    if "location bits" in findings:
        figure, axes = _axes("length", "bits a feature")
        axes.plot(_NAMES, findings["location bits"], "o-", label=["with contexts", "without"])
        axes.legend()
        yield "Bits per location", figure

    figure, axes = _axes("distance ratio", "P(right)")
    axes.plot(model.ranker.match_weights.ratios, model.ranker.match_weights.probabilities, "o-", label="measured")
    axes.plot(model.ranker.match_weights.ratios, cosine_weight(model.ranker.match_weights.ratios), label="cosine")
    axes.legend()
    yield "Match weights", figure

    figure, axes = _axes("Hamming distance", "P(matching pair)")
    axes.plot(model.extractor.scfv.whole.T, label=["mean bits", "variance bits"])
    axes.plot(model.extractor.scfv.masked, label="24 masked bits")
    axes.legend()
    yield "SCFV weights", figure
