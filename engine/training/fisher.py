"""Training for the global descriptor: PCA, the mixture, SCFV's weights and masks, and the dense projections."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.isotonic import isotonic_regression
from sklearn.utils.extmath import randomized_svd

from inlier.engine.analysis import Analysis
from inlier.engine.cdvs.scfv import COMPONENTS, DIMENSIONS, MASKED_BITS, Mixture, Scfv, ScfvWeights
from inlier.engine.signatures.dense import Projection, colour_histogram
from inlier.engine.signatures.layout import COLOUR, TEXTURE
from inlier.engine.training.clusters import chunks, kmeans
from inlier.engine.training.corpus import View
from inlier.engine.training.draft import Draft

_EM_ROUNDS = 15
_LEAST_VARIANCE = 1e-5
_MOST_PHOTOS = 4000


def train_global(draft: Draft) -> None:
    """Fit the tables of the Fisher vector ([CDVS] "Global descriptor training"), then Inlier's dense projections."""
    draft.put(mixture=_fit_mixture(draft))
    draft.put(scfv=_fit_scfv_weights(draft))

    def vectors(path: Path) -> tuple[np.ndarray, np.ndarray]:
        analysis = Analysis(View(path).picture(), draft.extractor)
        return analysis.fisher.means.ravel(), colour_histogram(analysis.thumbnail)

    rows = draft.corpus.each("Projecting", vectors, draft.corpus.some_photos(_MOST_PHOTOS))
    textures, colours = map(np.array, zip(*rows, strict=True))
    seed = draft.corpus.seed
    draft.put(texture=_fit_projection(textures, TEXTURE, seed), colour=_fit_projection(colours, COLOUR, seed))


def _fit_mixture(draft: Draft) -> Mixture:
    centre, variances, axes = draft.components
    deviations = np.tile(0.7 * np.sqrt(variances[:DIMENSIONS]), (COMPONENTS, 1))
    weights = np.full(COMPONENTS, 1 / COMPONENTS)
    mixture = Mixture(centre, axes[:, :DIMENSIONS], weights, np.empty(0), deviations)
    projected = [mixture.project(chunk) for chunk in chunks(draft.descriptors, 2048)]
    start = kmeans(np.concatenate(projected[:50]), COMPONENTS, draft.corpus.random("mixture"))
    mixture = replace(mixture, means=start.cluster_centers_)
    likelihoods = []
    for step in range(_EM_ROUNDS):
        draft.corpus.on_progress("Fitting the mixture", step + 1, _EM_ROUNDS)
        mixture, likelihood = em_step(mixture, projected)
        likelihoods.append(likelihood)
    draft.findings |= {"variances": variances, "likelihoods": likelihoods}
    return mixture


def em_step(mixture: Mixture, projected: list[np.ndarray]) -> tuple[Mixture, float]:
    """Return the next mixture, and the mean log-likelihood under this one."""
    totals: list = [0.0] * 4
    for chunk in projected:
        totals = [total + np.array(part, float) for total, part in zip(totals, mixture.moments(chunk), strict=True)]
    mass, first, second, log_likelihood = totals
    mass += 1e-3  # a component that nothing chose must stay finite
    means = first / mass
    deviations = np.sqrt(np.maximum(second / mass - means**2, _LEAST_VARIANCE))
    fitted = replace(mixture, weights=mass[:, 0] / mass.sum(), means=means, deviations=deviations)
    return fitted, float(log_likelihood / sum(map(len, projected)))


def _fit_scfv_weights(draft: Draft) -> ScfvWeights:
    def describe(pair: tuple[View, View]) -> list[Scfv]:
        return [Analysis(view.picture(), draft.extractor).scfv for view in pair]

    pairs = list(draft.corpus.each("Weighing SCFV bits", describe, draft.corpus.matching_pairs(600, warps=300)))
    unrelated = [[a, b] for (a, _), (_, b) in zip(pairs, pairs[1:] + pairs[:1], strict=True)]
    (true_at, true_bits), (false_at, false_bits) = _differences(pairs), _differences(unrelated)
    whole = [_match_given_distance(true_bits[:, half], false_bits[:, half]) for half in range(2)]
    telling = _bit_rates(false_at, false_bits[:, 0]) - _bit_rates(true_at, true_bits[:, 0])
    masks = np.argsort(np.argsort(-telling, axis=1), axis=1) < MASKED_BITS
    masked = _match_given_distance(true_bits[:, 0] & masks[true_at], false_bits[:, 0] & masks[false_at])
    return ScfvWeights(np.array(whole), masked[: MASKED_BITS + 1], masks)


def _differences(pairs: list[list[Scfv]]) -> tuple[np.ndarray, np.ndarray]:
    """Return each component that both of a pair kept, and its differing bits as (mean, variance) x bit."""
    components = np.concatenate([np.flatnonzero(a.kept & b.kept) for a, b in pairs])
    words = np.concatenate([a.words[b.kept[a.kept]] ^ b.words[a.kept[b.kept]] for a, b in pairs])
    return components, np.unpackbits(words.view(np.uint8), bitorder="little").reshape(-1, 2, DIMENSIONS)


def _bit_rates(components: np.ndarray, bits: np.ndarray) -> np.ndarray:
    sums = np.tile(10 * bits.mean(axis=0), (COMPONENTS, 1))  # a rare component leans on the others
    np.add.at(sums, components, bits)
    return sums / (np.bincount(components, minlength=COMPONENTS) + 10)[:, None]


def _match_given_distance(true_bits: np.ndarray, false_bits: np.ndarray) -> np.ndarray:
    true, false = (
        np.bincount(bits.sum(axis=1, dtype=int), minlength=DIMENSIONS + 1) / len(bits) + 1e-9
        for bits in (true_bits, false_bits)
    )
    return isotonic_regression(true / (true + false), sample_weight=true + false, increasing=False)


def _fit_projection(vectors: np.ndarray, count: int, seed: int) -> Projection:
    centre = vectors.mean(axis=0)
    _, spreads, axes = randomized_svd(vectors - centre, count, n_iter=4, random_state=seed)
    steps = np.abs(axes).max(axis=1) / 127
    whole, gains = np.rint(axes / steps[:, None]).astype(np.int8), steps / np.sqrt(spreads + 0.01 * spreads[0])
    return Projection(whole, gains, whole @ centre * gains)
