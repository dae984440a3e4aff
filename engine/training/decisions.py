"""Training for descriptor files: the weight of a match, and each length's thresholds."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.isotonic import isotonic_regression

from inlier.engine.analysis import file_features
from inlier.engine.cdvs.bitstream import Descriptor
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.lengths import LENGTHS
from inlier.engine.matching.correspondences import MOST_RATIO, correspond
from inlier.engine.matching.distrat import distrat
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.model.ranker import FileRanker
from inlier.engine.search.fusion import Evidence, geometric_evidence
from inlier.engine.search.sources.scfv import scfv_evidence
from inlier.engine.search.stored import highest
from inlier.engine.training.corpus import View
from inlier.engine.training.draft import Draft
from inlier.engine.training.validation import RIGHT, Question, fit_weights

FALSE_POSITIVES = 0.01
_RATIO_BINS = 24
_QUESTIONS = 200
_CANDIDATES = 60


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


def train_thresholds(draft: Draft) -> None:
    """Fit each length's ranking, and the inlier weights that 1% of unrelated pairs and searches reach."""
    extractor, (library, questions) = draft.extractor, draft.validation
    signatures, crowd = [photo.scfv for photo in library], set(draft.corpus.photos)

    def search(question: Question, descriptor: Descriptor) -> Evidence:
        similarities = extractor.scfv.similarities(descriptor.scfv, signatures, descriptor.length.masked)
        chosen = [at for at in highest(similarities, _CANDIDATES) if library[at].view != question.view]
        geometries = [
            fit_geometry(descriptor.features, library[at].features, draft.ranker.match_weights) for at in chosen
        ]
        right = np.array([library[at].view in question.answers for at in chosen])
        # Photos of different groups may still share a table or a street, so only the crowd is surely unrelated.
        unrelated = ~right & [library[at].view.path in crowd for at in chosen]
        return {
            RIGHT: right,
            "unrelated weights": np.array([geometry.weight for geometry in geometries])[unrelated],
            **scfv_evidence(similarities[chosen]),
            **geometric_evidence(geometries),
        }

    def ask(question: Question) -> list[Evidence]:
        """Search with a descriptor file of each length."""
        picture, codec = question.view.picture(), extractor.codec
        encode = partial(codec.encode, file_features(picture, extractor.relevance), (picture.width, picture.height))
        return [search(question, codec.decode(encode(length))) for length in LENGTHS]

    chosen = [questions[at] for at in draft.corpus.random("thresholds").permutation(len(questions))[:_QUESTIONS]]
    by_length = zip(*draft.corpus.each("Setting thresholds", ask, chosen), strict=True)
    draft.put_in_ranker(
        files={length.name: _file_ranker(searches) for length, searches in zip(LENGTHS, by_length, strict=True)}
    )


def _file_ranker(searches: Sequence[Evidence]) -> FileRanker:
    unrelated = [search["unrelated weights"] for search in searches]
    return FileRanker(
        fit_weights(searches, ("scfv", "inliers beyond chance")),
        pair_threshold=float(np.quantile(np.concatenate(unrelated), 1 - FALSE_POSITIVES)),
        search_threshold=float(np.quantile([weights.max(initial=0) for weights in unrelated], 1 - FALSE_POSITIVES)),
    )
