"""The rate-distortion comparison ([CTD] §4.1 and §4.2): topic signatures beside other descriptors."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from inlier.engine.api import Library
from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.evaluation.baselines import Described, Method, baselines, describe
from inlier.engine.evaluation.pictures import OnProgress
from inlier.engine.evaluation.suite import DEPTH, Answer, Question, Suite, summarise
from inlier.engine.topics import learning
from inlier.engine.topics.codes import Hits
from inlier.engine.topics.library import MOST_TAUGHT, topic_count
from inlier.engine.topics.seeding import UNLABELLED
from inlier.engine.training.corpus import Corpus

Table = dict[str, dict[str, float]]

_PHOTOS_A_TOPIC = 2, 4, 12  # as in libraries that have outgrown the dictionary
_GROUPS_A_FOLDER = 10


class RateDistortion:
    def __init__(self, library: Library, on_progress: OnProgress) -> None:
        self._extractor, self._on_progress = library.model.extractor, on_progress
        self._described: dict[Path, Described] = {}
        self._paths = self._describe([photo.path for photo in library.photos()])

    def on_suite(self, suite: Suite) -> Table:
        asked, paths = set(self._describe([question.query for question in suite.questions])), self._paths
        questions = [question for question in suite.questions if question.relevant and question.query in asked]
        queries, unasked = [question.query for question in questions], [path for path in paths if path not in asked]
        with threadpool_limits(1):
            methods = [
                self._topical("topics", queries, paths, paths),
                self._topical("topics, not taught the queries", queries, paths, unasked),
                *(
                    self._topical(f"fewer topics: 1 for {each} photos", queries, paths, paths, len(paths) // each)
                    for each in _PHOTOS_A_TOPIC
                ),
                *baselines(self._of(queries), self._of(paths), self._extractor),
            ]
        return {method.name: _row(method, questions, paths) for method in methods}

    def with_labels(self, groups: Sequence[Sequence[Path]]) -> Table:
        """Search with the last photo of each group, which learning does not see, for the others."""
        readable = set(self._describe([path for group in groups for path in group]))
        groups = [group for group in groups if readable.issuperset(group)]
        questions = [Question("labels", group[-1], frozenset(group[:-1]), frozenset()) for group in groups]
        subjects = {path: number for number, group in enumerate(groups) for path in group[:-1]}
        queries = [question.query for question in questions]
        paths = sorted({*self._paths, *subjects} - {*queries})
        labellings = {
            "no labels": {},
            "a label for each subject": subjects,
            "a label for ten subjects": {path: number // _GROUPS_A_FOLDER for path, number in subjects.items()},
        }
        with threadpool_limits(1):
            methods = [self._topical(name, queries, paths, paths, labels=each) for name, each in labellings.items()]
        return {method.name: _row(method, questions, paths) for method in methods}

    def _describe(self, paths: Sequence[Path]) -> list[Path]:
        """Return those that could be read."""
        corpus, new = Corpus([], [], 0, 0, self._on_progress), [*set(paths) - self._described.keys()]
        with threadpool_limits(1):
            self._described |= corpus.each("Describing", lambda path: (path, describe(path, self._extractor)), new)
        return [path for path in paths if path in self._described]

    def _of(self, paths: Sequence[Path]) -> list[Described]:
        return [self._described[path] for path in paths]

    def _topical(
        self,
        name: str,
        queries: Sequence[Path],
        photos: Sequence[Path],
        taught: Sequence[Path],
        narrow: int = learning.MOST_NARROW_TOPICS,
        labels: Mapping[Path, int] = {},
    ) -> Method:
        """Learn from the `taught`, and search the photos with each query's signature, as a library would."""
        self._on_progress(f"Learning {name}", 0, 0)
        usable = [path for path in taught if len(self._described[path].words)]
        chosen = [usable[at] for at in np.random.default_rng(0).permutation(len(usable))[:MOST_TAUGHT]]
        words, dense = zip(*((photo.words, photo.dense) for photo in self._of(chosen)), strict=True)
        looks = unit_rows(np.array(dense, np.float32))
        numbers = np.array([labels.get(path, UNLABELLED) for path in chosen])
        lesson = learning.Lesson(words, np.array(dense), looks, numbers, self._extractor.vocabulary.size)
        model = learning.learn(lesson, min(topic_count(len(chosen)), len(chosen)), narrow)
        hits = Hits.of([model.fit(photo.words).code().tobytes() for photo in self._of(photos)])
        signatures = [model.signature_code.encode(model.fit(query.words).code()) for query in self._of(queries)]
        vectors = [model.query(bits) for bits in signatures]
        notes = {"topics": model.dictionary.size, "empty": sum(not vector.any() for vector in vectors)}
        return Method(name, float(np.mean([*map(len, signatures)])), np.array([*map(hits.scores, vectors)]), notes)


def _row(method: Method, questions: Sequence[Question], paths: Sequence[Path]) -> dict[str, float]:
    def ranked(question: Question, scores: np.ndarray) -> Iterator[Path]:
        best = np.argsort(-scores, kind="stable")[:DEPTH]
        return (paths[at] for at in best if scores[at] > 0 and paths[at] not in question.ignore)

    answers = [Answer(each, [*ranked(each, row)]) for each, row in zip(questions, method.scores, strict=True)]
    return {"bits": round(method.bits), "mAP": summarise(answers)["overall"]["mAP"], **method.notes}


def rate_plot(scores: Mapping[str, Mapping[str, float]]) -> Figure:
    """Rows whose names agree up to a colon make one curve."""
    figure = Figure((10, 4.5), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="bits a query", ylabel="mAP", ylim=(0, 1))
    series = defaultdict(list)
    for name, row in scores.items():
        series[name.partition(":")[0]].append((row["bits"], row["mAP"]))
    for (name, points), marker in zip(series.items(), cycle("osD^v"), strict=False):
        axes.plot(*zip(*points, strict=True), marker=marker, label=name)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    return figure
