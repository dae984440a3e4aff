"""Running a suite with descriptor files of each length as the queries."""

from collections.abc import Mapping
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

from inlier.engine.api import Library
from inlier.engine.cdvs.lengths import BY_NAME
from inlier.engine.evaluation.pictures import OnProgress, answer_of, pair_rate
from inlier.engine.evaluation.suite import DEPTH, Suite, summarise
from inlier.engine.matching.geometry import fit_geometry


def score_length(suite: Suite, library: Library, size: str, on_progress: OnProgress) -> dict[str, float]:
    files: dict[Path, bytes] = {}
    answers = []
    for done, question in enumerate(suite.questions):
        on_progress(f"Searching at {size}", done, len(suite.questions))
        files[question.query] = library.descriptor(question.query, size)
        answers.append(answer_of(question, library.search(files[question.query], top=DEPTH)))
    model = library.model

    def weights(query: Path, stored: list) -> list[float]:
        asked = model.extractor.codec.decode(files[query]).features
        return [fit_geometry(asked, features, model.ranker.match_weights).weight for features in stored]

    scores = summarise(answers)["overall"]
    if absent := [float(bool(answer.verified)) for answer in answers if not answer.question.relevant]:
        scores["false, if absent"] = mean(absent)
    return scores | {"true positives": pair_rate(suite, library, on_progress, weights)}


def length_plot(scores: Mapping[str, Mapping[str, float]]) -> Figure:
    figure = Figure((8, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="descriptor length in bytes")
    budgets = [BY_NAME[size].budget for size in scores]
    for measure, label in (("mAP", "mAP"), ("true positives", "true positives at 1% false positives")):
        axes.plot(budgets, [row[measure] for row in scores.values()], "o-", label=label)
    axes.set_xticks(budgets, list(scores))
    axes.minorticks_off()
    axes.legend()
    return figure
