"""The global descriptors that topic signatures are compared with."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer

from inlier.engine.analysis import Analysis
from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.cdvs.scfv import Scfv
from inlier.engine.model.extractor import Extractor
from inlier.engine.topics.library import topic_count
from inlier.engine.topics.signature import gaps, huffman_words
from inlier.engine.training.corpus import View

_SVD_BITS = 64, 128, 256, 512


class Method(NamedTuple):
    name: str
    bits: float  # of a query
    scores: np.ndarray  # query x photo
    notes: Mapping[str, float] = {}


class Described(NamedTuple):
    words: np.ndarray
    dense: np.ndarray
    scfv: Scfv
    vlad: np.ndarray


def describe(path: Path, extractor: Extractor) -> Described:
    photo, vocabulary = Analysis(View(path).picture(), extractor), extractor.vocabulary
    words = photo.words.ravel()
    branches, residuals = vocabulary.branches_of(words), np.zeros_like(vocabulary.branches)
    np.add.at(residuals, branches, vocabulary.embed(photo.extraction.descriptors) - vocabulary.branches[branches])
    return Described(words["word"], photo.dense, photo.scfv, unit_rows(unit_rows(residuals).ravel()))


def baselines(queries: Sequence[Described], photos: Sequence[Described], extractor: Extractor) -> Iterator[Method]:
    size = extractor.vocabulary.size
    asked, stored = _counts(queries, size), _counts(photos, size)
    yield Method("bag of words", 8.0 * size, _cosines(*_weighted(asked, stored)))
    by_presence = _cosines(*_weighted(asked.sign(), stored.sign()))
    yield Method("coded word positions", _coded_bits(queries, photos, size), by_presence)
    yield from _svd_signs(*_weighted(asked.sqrt(), stored.sqrt()))

    count = topic_count(len(photos))
    lda = LatentDirichletAllocation(count, learning_method="batch", max_iter=10, random_state=0).fit(stored)
    yield Method("LDA", 32.0 * count, np.sqrt(lda.transform(asked)) @ np.sqrt(lda.transform(stored)).T)

    vlads = [np.array([photo.vlad for photo in side]) for side in (queries, photos)]
    yield Method("VLAD", 32.0 * vlads[0].shape[1], vlads[0] @ vlads[1].T)
    signatures = [photo.scfv.to_bytes() for photo in photos]
    scores = np.array([extractor.scfv.similarities(query.scfv, signatures) for query in queries])
    yield Method("SCFV", 8 * float(np.mean([len(query.scfv.to_bytes()) for query in queries])), scores)


def _svd_signs(asked: sparse.csr_array, stored: sparse.csr_array) -> Iterator[Method]:
    """The control: what as many bits give with no topic model, as signs along the bags' main axes."""
    svd = TruncatedSVD(min(_SVD_BITS[-1] + 1, *stored.shape), random_state=0).fit(stored)
    # The first axis is the mean bag, on which all signs agree.
    queries, photos = (svd.transform(side)[:, 1:] for side in (asked, stored))
    for bits in (each for each in _SVD_BITS if each <= photos.shape[1]):
        yield Method(f"SVD signs: {bits}", bits, np.sign(queries[:, :bits]) @ unit_rows(photos[:, :bits]).T)


def _counts(photos: Sequence[Described], vocabulary: int) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(photos), dtype=np.int32), [len(photo.words) for photo in photos])
    words = np.concatenate([photo.words for photo in photos]).astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, words)), (len(photos), vocabulary))


def _weighted(asked: sparse.csr_array, stored: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
    weighting = TfidfTransformer().fit(stored)
    return weighting.transform(asked), weighting.transform(stored)


def _cosines(asked: sparse.csr_array, stored: sparse.csr_array) -> np.ndarray:
    return (asked @ stored.T).toarray()


def _coded_bits(queries: Sequence[Described], photos: Sequence[Described], vocabulary: int) -> float:
    """Give the mean length of the Huffman-coded gaps between a query's words."""
    seen = np.concatenate([gaps(np.unique(photo.words)) for photo in photos])
    lengths = np.array([*map(len, huffman_words((np.bincount(seen, minlength=vocabulary + 1) + 1).tolist()))])
    return float(np.mean([lengths[gaps(np.unique(query.words))].sum() for query in queries]))
