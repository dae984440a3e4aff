"""Training for descriptor files: the weight of a match, the reconstruction, and each length's thresholds."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.isotonic import isotonic_regression

from inlier.engine.analysis import file_features, file_writer
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.gradients import hellinger
from inlier.engine.cdvs.lengths import READABLE
from inlier.engine.cdvs.reconstruction import predictors
from inlier.engine.index.inverted_file import build_inverted_file
from inlier.engine.index.match_kernel import score_words, typical_score
from inlier.engine.matching.correspondences import MOST_RATIO, correspond
from inlier.engine.matching.distrat import distrat
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.model.file import Model
from inlier.engine.model.ranker import FileRanker
from inlier.engine.search.file_query import FileQuery
from inlier.engine.search.fusion import Evidence, geometric_evidence
from inlier.engine.search.sources.dense import dense_evidence
from inlier.engine.search.sources.scfv import scfv_evidence, similarities
from inlier.engine.search.sources.words import word_evidence
from inlier.engine.search.stored import highest
from inlier.engine.search.verification import VERIFIED_FOR_A_FILE
from inlier.engine.signatures.dense import likeness
from inlier.engine.training.corpus import View
from inlier.engine.training.draft import Draft
from inlier.engine.training.validation import RIGHT, Question, fit_weights

FALSE_POSITIVES = 0.01
_RATIO_BINS = 24
_RECONSTRUCTED = 300  # photos
_DECIMALS = 4
_BEFORE_VERIFYING = "scfv, against the library's", "words", "texture", "colour"
_GEOMETRIC = "inliers", "upright inliers", "inliers beyond chance"


def train_weights(draft: Draft) -> None:
    """Estimate the chance that a match is right, given its distance ratio ([CDVS] "Weighted matching training")."""

    def label(pair: tuple[View, View]) -> np.ndarray:
        sides = (file_features(view.picture(), draft.extractor.relevance).first(300) for view in pair)
        a, b = (Features.compress(side, draft.extractor.ternary) for side in sides)
        matches = correspond(a, b)
        right = np.isin(np.arange(len(matches.a)), distrat(a.positions[matches.a], b.positions[matches.b]))
        return np.array([matches.ratios, right])

    ratios, right = np.hstack(list(draft.corpus.each("Weighing matches", label, draft.corpus.matching_pairs(600, 200))))
    edges = np.linspace(0, MOST_RATIO, _RATIO_BINS + 1)
    if_right, if_wrong = (
        np.histogram(ratios[right == kind], edges)[0] / (right == kind).sum() + 1e-9 for kind in (1, 0)
    )
    probabilities = isotonic_regression(
        if_right / (if_right + if_wrong), sample_weight=if_right + if_wrong, increasing=False
    )
    draft.put_in_ranker(ratios=((edges[:-1] + edges[1:]) / 2).tolist(), chances=probabilities.tolist())


def train_reconstruction(draft: Draft) -> None:
    """Fit, by least squares, the table that estimates a descriptor from its ternary code."""

    def sums(path: Path) -> np.ndarray:
        extraction = file_features(View(path).picture(), draft.extractor.relevance)
        bits = predictors(Features.compress(extraction, draft.extractor.ternary)).astype(float)
        return bits.T @ np.hstack([bits, hellinger(extraction.descriptors)])

    total = np.sum(list(draft.corpus.each("Reconstructing", sums, draft.corpus.some_photos(_RECONSTRUCTED))), axis=0)
    squares, products = np.hsplit(total, [len(total)])
    draft.put_in_ranker(reconstruction=np.linalg.lstsq(squares, products)[0].round(_DECIMALS).tolist())


def train_thresholds(draft: Draft) -> None:
    """Fit each length's ranking, and the inlier weights that 1% of unrelated pairs and searches reach."""
    extractor, (library, questions) = draft.extractor, draft.validation
    model, crowd = Model(extractor, draft.ranker, {}), set(draft.corpus.photos)
    signatures, dense = [photo.scfv for photo in library], np.array([photo.dense for photo in library])
    inverted_file = build_inverted_file(lambda: enumerate(photo.words for photo in library))

    def evidence_for(query: FileQuery) -> dict[str, np.ndarray]:
        evidence = dict(scfv_evidence(similarities(query, signatures)))
        if query.length.has_frames_and_colour:
            evidence |= dense_evidence(*likeness(query.dense, dense))
        if query.length.has_words:
            words = score_words(extractor.vocabulary.quantise(query.extraction, query.word_choices), [inverted_file])
            evidence |= word_evidence(words / typical_score(words), *np.zeros((2, len(words))))
        return evidence

    def search(question: Question, query: FileQuery) -> Evidence:
        evidence = evidence_for(query)
        ranks = [np.argsort(np.argsort(-evidence[name])) for name in _BEFORE_VERIFYING if name in evidence]
        best = highest(-np.min(ranks, axis=0), VERIFIED_FOR_A_FILE)
        chosen = [at for at in best if library[at].view != question.view]
        features, weigh = query.descriptor.features, draft.ranker.match_weights
        geometries = [fit_geometry(features, library[at].features, weigh) for at in chosen]
        right = np.array([library[at].view in question.answers for at in chosen])
        # Photos of different groups may still share a table or a street, so only the crowd is surely unrelated.
        unrelated = ~right & [library[at].view.path in crowd for at in chosen]
        return {
            RIGHT: right,
            "unrelated weights": np.array([geometry.weight for geometry in geometries])[unrelated],
            **{name: values[chosen] for name, values in evidence.items()},
            **geometric_evidence(geometries),
        }

    def ask(question: Question) -> list[Evidence]:
        """Search with a descriptor file of each length and version."""
        write = file_writer(question.view.picture(), extractor)
        return [search(question, FileQuery(extractor.codec.decode(write(length)), model)) for length in READABLE]

    by_length = zip(*draft.corpus.each("Setting thresholds", ask, questions), strict=True)
    draft.put_in_ranker(
        files={length.label: _file_ranker(searches) for length, searches in zip(READABLE, by_length, strict=True)}
    )


def _file_ranker(searches: Sequence[Evidence]) -> FileRanker:
    unrelated = [search["unrelated weights"] for search in searches]
    names = [name for name in _BEFORE_VERIFYING if name in searches[0]]
    return FileRanker(
        fit_weights(searches, names),
        fit_weights(searches, [*names, *_GEOMETRIC]),
        pair_threshold=float(np.quantile(np.concatenate(unrelated), 1 - FALSE_POSITIVES)),
        search_threshold=float(np.quantile([weights.max(initial=0) for weights in unrelated], 1 - FALSE_POSITIVES)),
    )
