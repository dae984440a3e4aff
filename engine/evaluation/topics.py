"""The rate-distortion comparison ([CTD] §4.1 and §4.2): topic signatures beside other global descriptors."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfTransformer
from threadpoolctl import threadpool_limits

from inlier.engine.analysis import Analysis
from inlier.engine.api import Library
from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.cdvs.scfv import Scfv
from inlier.engine.evaluation.pictures import OnProgress, answer_of
from inlier.engine.evaluation.suite import DEPTH, Answer, Suite, summarise
from inlier.engine.model.extractor import Extractor
from inlier.engine.topics import learning
from inlier.engine.topics.coding import Bag
from inlier.engine.topics.library import topic_count
from inlier.engine.topics.model import clusters, fit_topics
from inlier.engine.topics.signature import MOST_HITS, GapCode, strongest
from inlier.engine.training.corpus import Corpus, View

Method = tuple[str, float, np.ndarray, float | None]  # name, bits, query x photo scores, seconds of learning


class _Global(NamedTuple):
    bag: Bag
    dense: np.ndarray
    scfv: Scfv
    vlad: np.ndarray


def rate_distortion(
    suite: Suite, library: Library, groups: Sequence[Sequence[Path]], on_progress: OnProgress
) -> dict[str, dict[str, float]]:
    extractor, questions = library.model.extractor, [question for question in suite.questions if question.relevant]
    paths, corpus = [photo.path for photo in library.photos()], Corpus([], [], 0, 0, on_progress)
    labels = {path: label for label, group in enumerate(groups) for path in group}
    with threadpool_limits(1):
        wanted = list(dict.fromkeys([*paths, *(question.query for question in questions), *labels]))
        described = dict(corpus.each("Describing", lambda path: (path, _describe(path, extractor)), wanted))
        photos, queries = [described[path] for path in paths], [described[question.query] for question in questions]
        taught = [(described[path], label) for path, label in labels.items() if path in described]
        on_progress("Learning topics and baselines", 0, 0)
        methods = [*_topical(photos, queries, taught, extractor), *_baselines(photos, queries, extractor)]

    rows = {}
    for name, bits, scores, seconds in methods:
        answers = [
            Answer(
                question,
                [paths[at] for at in np.argsort(-row)[:DEPTH] if paths[at] not in question.ignore and row.any()],
            )
            for question, row in zip(questions, scores, strict=True)
        ]
        rows[name] = {"bits": bits, "mAP": summarise(answers)["overall"]["mAP"]} | (
            {"seconds": seconds} if seconds else {}
        )
    on_progress("Searching at 512", 0, 0)
    answers = [answer_of(q, library.search(library.descriptor(q.query, "512"), top=DEPTH)) for q in questions]
    return rows | {"512 B descriptor": {"bits": 4096.0, "mAP": summarise(answers)["overall"]["mAP"]}}


def _describe(path: Path, extractor: Extractor) -> _Global:
    photo, vocabulary = Analysis(View(path).picture(), extractor), extractor.vocabulary
    quantised = vocabulary.quantise(photo.extraction).ravel()
    words, branches = quantised["word"], vocabulary.branches_of(quantised)
    residuals = np.zeros_like(vocabulary.branches)
    np.add.at(residuals, branches, vocabulary.embed(photo.extraction.descriptors) - vocabulary.branches[branches])
    return _Global(Bag.of(words), photo.dense, photo.scfv, unit_rows(unit_rows(residuals).ravel()))


def _counts(photos: Sequence[_Global], vocabulary: int) -> sparse.csr_array:
    words, counts = (np.concatenate(part) for part in zip(*(photo.bag for photo in photos), strict=True))
    starts = np.cumsum([0, *(len(photo.bag.words) for photo in photos)])
    return sparse.csr_array((counts, words.astype(np.int32), starts), (len(photos), vocabulary))


def _topical(
    photos: list[_Global], queries: list[_Global], taught: list[tuple[_Global, int]], extractor: Extractor
) -> Iterator[Method]:
    """The same photos teach both forms, so that only the labels differ."""
    size, count = extractor.vocabulary.size, topic_count(len(photos))
    counts = _counts(photos, size)
    forms: dict[str, list[int | None]] = {"topics": []}
    if taught:
        forms["supervised topics"] = [*[None] * len(photos), *(label for _, label in taught)]
    corpus = [*photos, *(photo for photo, _ in taught)]
    bags, (seeds, _) = [photo.bag for photo in corpus], clusters(np.array([photo.dense for photo in corpus]), count)
    penalties = learning.cross_validate(bags, seeds, size, np.random.default_rng(0))
    for name, labels in forms.items():
        began = time.process_time()
        topics = fit_topics(bags, seeds, size, penalties, labels)
        seconds = time.process_time() - began
        # As the app codes; then with λ cut to a quarter, to fill longer signatures.
        generous = replace(topics, penalties=topics.penalties * (0.25, 1, 1))
        codes = [generous.code(query.bag).image for query in queries]
        rates = {f"{most} hits": [strongest(code, most, faint=0) for code in codes] for most in (6, MOST_HITS)}
        for rate, hits in {"default": [strongest(topics.code(query.bag).image) for query in queries], **rates}.items():
            gains = np.array([topics.word_gains(topics.bag_of(each)) * bool(len(each)) for each in hits])
            gap_code = topics.gap_code if rate == "default" else GapCode.fit(hits, count)
            bits = float(np.mean([len(gap_code.encode(each)) for each in hits]))
            yield f"{name}: {rate}", bits, (counts @ gains.T).T / np.sqrt(counts.sum(axis=1) + 100), seconds


def _baselines(photos: list[_Global], queries: list[_Global], extractor: Extractor) -> Iterator[Method]:
    size = extractor.vocabulary.size
    stored, asked = _counts(photos, size), _counts(queries, size)

    def by_cosine(a: sparse.csr_array, b: sparse.csr_array) -> np.ndarray:
        weighting = TfidfTransformer().fit(b)
        return (weighting.transform(a) @ weighting.transform(b).T).toarray()

    yield "bag of words", 8.0 * size, by_cosine(asked, stored), None
    code = GapCode.fit((photo.bag.words for photo in photos), size)
    bits = np.mean([len(code.encode(query.bag.words)) for query in queries])
    yield "coded word positions", float(bits), by_cosine(asked.sign(), stored.sign()), None

    count, began = topic_count(len(photos)), time.process_time()
    lda = LatentDirichletAllocation(count, learning_method="batch", max_iter=10, random_state=0).fit(stored)
    seconds = time.process_time() - began
    yield "LDA", 32.0 * count, np.sqrt(lda.transform(asked)) @ np.sqrt(lda.transform(stored)).T, seconds

    vlads = [np.array([photo.vlad for photo in side]) for side in (queries, photos)]
    yield "VLAD", 32.0 * vlads[0].shape[1], vlads[0] @ vlads[1].T, None
    signatures = [photo.scfv.to_bytes() for photo in photos]
    scores = np.array([extractor.scfv.similarities(query.scfv, signatures) for query in queries])
    yield "SCFV", 8 * float(np.mean([len(query.scfv.to_bytes()) for query in queries])), scores, None


def rate_plot(scores: Mapping[str, Mapping[str, float]]) -> Figure:
    figure = Figure((9, 4.5), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="bits a query", ylabel="mAP", ylim=(0, 1))
    series = defaultdict(list)
    for name, row in scores.items():
        series[name.partition(":")[0]].append((row["bits"], row["mAP"]))
    for name, points in series.items():
        axes.plot(*zip(*points, strict=True), "o-", label=name)
    axes.legend()
    return figure
