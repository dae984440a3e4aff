"""All the examples that the judges learn from, and their evidence."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inlier.engine.analysis import STORED_FEATURES, file_writer
from inlier.engine.cdvs.lengths import READABLE
from inlier.engine.index.inverted_file import build_inverted_file
from inlier.engine.index.match_kernel import score_words, typical_score
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.matching.judge import Evidence, Explanation, Look
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.verification import WithoutPixels, best_fit
from inlier.engine.matching.view import View
from inlier.engine.search.query import PictureQuery
from inlier.engine.search.sources.words import word_context
from inlier.engine.search.stored import highest
from inlier.engine.signatures.dense import likeness
from inlier.engine.signatures.words import QUERY_CHOICES
from inlier.engine.training.draft import Draft
from inlier.engine.training.examples import edits, real
from inlier.engine.training.examples.families import FAMILIES, Files
from inlier.engine.training.examples.studio import Studio

STRANGER = "stranger"  # the family of real pairs that are taken to be unrelated
PAIRS_PER_PART = 130  # of each made family's share
_MOST_VIEWS = 1500
_SEARCHES = 2000
_BY_WORDS, _BY_LOOKS = 50, 15  # the candidates of each search
_IN_A_LIBRARY = 0.65  # of the pairs; the others are judged as `match` must, with no library around them
_FILE_TO_FILE = 0.3  # of the pairs that are judged on positions
_TEMPTING = 3  # of them become examples


class Example(NamedTuple):
    family: str
    explanation: Explanation
    source: str  # examples with one source are never split between fitting and checking
    files: Callable[[], Files]


class Measured(NamedTuple):
    family: str
    explanation: Explanation
    source: str
    evidence: dict[Look, Evidence]  # only of the looks that would have judged the pair


def examples(draft: Draft) -> list[Example]:
    return [*made_examples(draft), *view_examples(draft), *stranger_examples(draft)]


def made_examples(draft: Draft) -> list[Example]:
    def make(name: str, seed: int) -> Files:
        return FAMILIES[name].make(Studio(seed, draft.corpus.photos))

    return [
        Example(name, family.explanation, str(seed), partial(make, name, seed))
        for name, family in FAMILIES.items()
        for seed in draft.corpus.random(name).integers(2**62, size=family.share * PAIRS_PER_PART).tolist()
    ]


def view_examples(draft: Draft) -> list[Example]:
    def make(name: str, seed: int, a: Path, b: Path) -> Files:
        return real.VIEWS[name](Studio(seed, []), a, b, draft.extractor)

    random = draft.corpus.random("views")
    pairs = [(group[0], a, b) for group in draft.corpus.groups for a, b in permutations(group[:8], 2)]
    return [
        Example(name, Explanation.OTHER_SHOT, str(first), partial(make, name, int(random.integers(2**62)), a, b))
        for first, a, b in (pairs[at] for at in random.permutation(len(pairs))[:_MOST_VIEWS])
        for name in real.VIEWS
    ]


def stranger_examples(draft: Draft) -> list[Example]:
    """Search among the photos that are in no group, and keep the candidates that fit best."""
    corpus, extractor = draft.corpus, draft.extractor
    grouped = [path for group in corpus.groups for path in group]
    crowd, inverted_file = draft.crowd
    dense = np.array([photo.dense for photo in crowd])

    def search(seed: int) -> list[Example]:
        studio = Studio(seed, [])
        path = studio.pick(studio.pick((corpus.photos, corpus.photos, grouped or corpus.photos)))
        query = PictureQuery.read(file := path.read_bytes(), extractor)
        if studio.chance(0.25):
            part = edits.cropped(studio, query.picture.pixels, studio.factor(0.04, 0.7))
            query = PictureQuery.read(file := edits.saved(studio, part), extractor)
        analysis = query.analysis
        words = score_words(extractor.vocabulary.quantise(analysis.extraction, QUERY_CHOICES), [inverted_file])
        places = {*highest(words, _BY_WORDS), *highest(np.add(*likeness(analysis.dense, dense)), _BY_LOOKS)}
        others = [crowd[at] for at in sorted(places) if crowd[at].view.path != path]
        others.sort(key=lambda other: -fit_geometry(analysis.features, other.features).weight)
        found = [
            Example(STRANGER, Explanation.CHANCE, str(path), partial(_with_file, file, other.view.path))
            for other in others[:_TEMPTING]
        ]
        most_alike = max(others, key=lambda other: np.add(*likeness(analysis.dense, other.dense[None])).item())
        return found + [
            Example(
                "stamped stranger",
                Explanation.LOGO,
                str(path),
                partial(real.stamped, Studio(seed + at, []), path, other.view.path),
            )
            for at, other in enumerate((others[0], most_alike), 1)
        ]

    seeds = corpus.random("strangers").integers(2**62, size=_SEARCHES).tolist()
    return [example for found in corpus.each("Finding tempting strangers", search, seeds) for example in found]


def _with_file(query: bytes, other: Path) -> Files:
    return query, other.read_bytes()


def measure(example: Example, draft: Draft) -> Measured:
    """Take every look at a pair, as a search would with the second picture in its library."""
    query, other = (PictureQuery.read(file, draft.extractor) for file in example.files())
    assert query.digest and other.digest
    stored, evidence, random = other.as_stored(), {}, np.random.default_rng([*query.digest, *other.digest])
    may_be_flipped = example.explanation is Explanation.COPY
    pair = best_fit(Pair.fitted(query.views if may_be_flipped else query.views[:1], stored))
    if pair.is_measurable:
        if random.random() < _IN_A_LIBRARY:
            pair = replace(pair, context=_word_context(query, other, draft))
        evidence = {Look.THUMBNAIL: pair.evidence(Look.THUMBNAIL), Look.FILE: pair.realigned().evidence(Look.FILE)}
        if _positions_can_tell(example) and (bare := _by_descriptor_file(query, other, stored, draft, random)):
            evidence[Look.POSITIONS] = bare.evidence(Look.POSITIONS)
    return Measured(example.family, example.explanation, example.source, evidence)


def _word_context(query: PictureQuery, other: PictureQuery, draft: Draft) -> Evidence:
    """Score the other picture's words as if it had been added to the crowd."""
    vocabulary = draft.extractor.vocabulary
    words = vocabulary.quantise(other.analysis.extraction.first(STORED_FEATURES)).tobytes()
    alone = build_inverted_file(lambda: [(0, words)])
    scores = score_words(vocabulary.quantise(query.analysis.extraction, QUERY_CHOICES), [alone, draft.crowd[1]])
    return word_context(scores[0] / typical_score(scores))


def _positions_can_tell(example: Example) -> bool:
    return example.family not in FAMILIES or not FAMILIES[example.family].needs_pixels


def _by_descriptor_file(
    query: PictureQuery, other: PictureQuery, stored: View, draft: Draft, random: np.random.Generator
) -> Pair | None:
    """Match the query's file, of any length, against the stored features or, at times, against another file."""
    count = 2 if random.random() < _FILE_TO_FILE else 1
    lengths = [READABLE[at] for at in random.integers(len(READABLE), size=count)]
    sides = [stored.features, stored.features]
    for at, (side, length) in enumerate(zip((query, other), lengths, strict=False)):
        sides[at] = draft.extractor.codec.decode(file_writer(side.picture, draft.extractor)(length)).features
    threshold = max(draft.ranker.files[length.label].pair_threshold for length in lengths)
    how = WithoutPixels(draft.ranker.match_weights, threshold)
    (pair,) = Pair.fitted([View(lambda: sides[0])], View(lambda: sides[1]), how.weigh)
    return pair if how.passes(pair) else None
