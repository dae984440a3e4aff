"""Matching and word scoring, against plain computations and planted transforms."""

import cv2
import numpy as np
import pytest

from inlier.engine.analysis import Analysis
from inlier.engine.api import match, read_picture
from inlier.engine.cdvs.extract import extract
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.ternary import pack_symbols
from inlier.engine.index.graph import Graph
from inlier.engine.index.inverted_file import build_inverted_file
from inlier.engine.index.match_kernel import score_words
from inlier.engine.matching.correspondences import MOST_RATIO, correspond
from inlier.engine.matching.distrat import distrat
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.matching.guided import guided_distances
from inlier.engine.matching.outline import area, frame, overlap, project
from inlier.engine.matching.pixels import compare_tiles
from inlier.engine.matching.screening import BinnedFeatures, rough_weight
from inlier.engine.model.file import shipped_model
from inlier.engine.signatures.layout import WORD
from samples import jpeg, photo

SLANT = np.array([[0.8, 0.15, 20], [-0.1, 0.85, 60], [2e-4, 1e-4, 1]])


def features(frames, symbols):
    return Features.from_codes((640, 640), frames, pack_symbols(symbols))


def test_ratio_test_agrees_with_brute_force():
    random = np.random.default_rng(0)
    a, b = (random.integers(3, size=(count, 128), dtype=np.uint8) for count in (90, 70))
    b[:40] = np.where(random.random((40, 128)) < 0.4, b[:40], a[20:60])
    distances = np.abs(a[:, None].astype(int) - b).sum(axis=2)
    expected = {}
    for table, order in ((distances, 1), (distances.T, -1)):
        for at, row in enumerate(table):
            if (ratio := np.sqrt(np.divide(*np.sort(row)[:2]))) <= MOST_RATIO:
                pair = (at, row.argmin())[::order]
                expected[pair] = expected.get(pair, 0) + np.cos(np.pi * ratio / 2) / 2
    found = correspond(features(np.zeros((90, 2)), a), features(np.zeros((70, 2)), b))
    weights = dict(zip(zip(found.a, found.b, strict=True), found.weights, strict=True))
    assert weights.keys() == expected.keys()
    assert [weights[at, at - 20] for at in range(20, 60)] == pytest.approx(
        [expected[at, at - 20] for at in range(20, 60)], abs=1e-5
    )


def test_distrat_finds_planted_inliers_and_none_in_noise():
    a, b = np.random.default_rng(1).uniform(0, 600, (2, 80, 2))
    assert len(distrat(a[:40], b[:40])) == 0
    b[:30] = project(SLANT, a[:30])
    found = distrat(a, b)
    assert (found < 30).sum() >= 26
    assert (found >= 30).sum() <= 4


@pytest.mark.parametrize(("columns", "planted"), [(4, 15), (2, 50)])
def test_planted_homography_is_fitted_among_outliers(columns, planted):
    random = np.random.default_rng(2)
    a, b = random.uniform([0, 0, 2, 0], [600, 600, 9, 6.28], (2, 150, 4))
    right = random.permutation(150)[:planted]
    b[right] = np.column_stack([project(SLANT, a[right, :2]), 0.75 * a[right, 2], a[right, 3] - 0.17])
    symbols = random.integers(3, size=(150, 128), dtype=np.uint8)
    geometry = fit_geometry(features(a[:, :columns], symbols), features(b[:, :columns], symbols))
    assert set(geometry.matches.a[geometry.inliers]) == set(right)
    assert np.abs(project(geometry.homography, a[right, :2]) - b[right, :2]).max() < 1


def test_match_gives_the_homography_between_the_originals():
    large = photo("motorcycle").resize((1482, 1000))
    warped = cv2.warpPerspective(np.array(large), SLANT, (1100, 800))
    fitted = match(jpeg(large), cv2.imencode(".png", warped[..., ::-1])[1].tobytes()).homography
    assert np.abs(project(fitted, frame(large.size)) - project(SLANT, frame(large.size))).max() < 1.5


def test_tiles_correlate_as_by_brute_force_and_find_a_shift_between_pixels():
    noise = cv2.GaussianBlur(np.random.default_rng(6).normal(0, 40, (70, 93)).astype(np.float32), (0, 0), 1.3)
    moved = cv2.warpAffine(noise, np.float32([[1, 0, 1.3], [0, 1, -2]]), (93, 70), flags=cv2.INTER_LANCZOS4)
    tiles, padded = compare_tiles(noise, moved), np.pad(moved, 3)
    assert tiles.best.shape == (7, 10)
    for row, column in np.ndindex(tiles.best.shape):
        top, left = 8 * row, 8 * column
        a, around = noise[top : top + 16, left : left + 16], padded[top : top + 22, left : left + 22]
        surface = cv2.matchTemplate(around, a, cv2.TM_CCORR_NORMED)
        assert tiles.in_place[row, column] == pytest.approx(surface[3, 3], abs=0.002)
        assert surface.max() - 0.002 < tiles.best[row, column] < surface.max() + 0.05
        assert tiles.power[0, row, column] == pytest.approx((a**2).mean(), rel=1e-4)
    assert np.median(tiles.shift, axis=(1, 2)) == pytest.approx((1.3, -2), abs=0.05)
    assert compare_tiles(noise[:15], moved[:15]).best.size == 0


def test_guided_distances_agree_with_brute_force():
    random = np.random.default_rng(7)
    a, b = random.uniform([0, 0, 2, 0], [200, 200, 9, 6.28], (2, 300, 4))
    codes_a, codes_b = random.integers(3, size=(2, 300, 96), dtype=np.uint8)
    homography = np.array([[0, -1.5, 280], [1.5, 0, -30], [0, 0, 1]])
    near = np.linalg.norm(project(homography, a[:, :2])[:, None] - b[:, :2], axis=2) <= 16 * 1.5**0.5
    zooms, turns = b[:, 2] / a[:, 2:3] / 1.5, b[:, 3] - a[:, 3:] - np.pi / 2
    near &= (np.abs(np.log(zooms)) < np.log(1.6)) & (np.cos(turns) > np.cos(np.pi / 6))
    expected = np.where(near, np.abs(codes_a[:, None].astype(int) - codes_b).mean(axis=2), 1).min(axis=1).clip(max=1)
    assert 20 < (expected < 1).sum() < 280
    assert guided_distances(features(a, codes_a), features(b, codes_b), homography, 16.0) == pytest.approx(expected)


def test_inverted_features_are_those_of_the_negative():
    canvas, merit = np.array(photo("camera").convert("L"), np.float32), lambda points, _: np.abs(points["peak"])
    told, seen = extract(canvas, merit, 100).flipped(mirrored=False, inverted=True), extract(255 - canvas, merit, 100)
    gaps = np.abs(told.descriptors[:, None].astype(int) - seen.descriptors).sum(axis=2)
    assert np.median(gaps.min(axis=1)) < 10
    turns = told.points["angle"] - seen.points["angle"][gaps.argmin(axis=1)]
    assert np.median(np.cos(turns)) > 0.999


def test_overlap_survives_a_horizon_in_view():
    homography = np.array([[1, 0, 0], [0, 1, 0], [0, -1 / 300, 1]])
    grid = np.mgrid[:640, :480].reshape(2, -1).T + 0.01
    mapped = project(homography, grid)
    lands = (grid[:, 1] < 300) & ((mapped > -0.5) & (mapped < (639.5, 479.5))).all(axis=1)
    assert area(overlap(homography, frame((640, 480)), frame((640, 480)))) == pytest.approx(lands.sum(), rel=0.01)


def test_words_are_the_nearest_leaves_of_the_nearest_branches():
    vocabulary = shipped_model().extractor.vocabulary
    extraction = Analysis(read_picture(jpeg(photo("cat"))), shipped_model().extractor).extraction.first(60)
    for vector, chosen in zip(
        vocabulary.embed(extraction.descriptors), vocabulary.quantise(extraction, 3), strict=True
    ):
        distances = np.linalg.norm(vocabulary.leaves - vector, axis=2)
        distances[np.argsort(np.linalg.norm(vocabulary.branches - vector, axis=1))[3:]] = np.inf
        assert chosen["word"].tolist() == np.argsort(distances, axis=None)[:3].tolist()
        signs = vector > vocabulary.leaves.reshape(-1, 64)[chosen["word"][0]]
        assert chosen["residual"][0].tobytes() == np.packbits(signs).tobytes()


def test_word_scores_are_the_selective_kernel_however_the_index_is_split():
    random = np.random.default_rng(3)
    photos = np.zeros((7, 40), WORD)
    photos["word"], photos["residual"] = random.integers(3, size=(7, 40)), random.integers(2**50, size=(7, 40))
    query, stored = photos[0], photos[1:]
    distances = np.bitwise_count(query["residual"][:, None, None] ^ stored["residual"])
    gains = ((1 - distances / 32) ** 2 * (distances <= 24) * (query["word"][:, None, None] == stored["word"])).max(
        axis=2
    )
    expected = (gains / np.sqrt(1 + gains.sum(axis=1, keepdims=True))).sum(axis=0) * (1.5 + 0.2) / np.sqrt(40 + 100)
    rows = [(at, words.tobytes()) for at, words in enumerate(stored)]
    for segments in ([rows], [rows[:2], rows[2:]]):
        scores = score_words(query[:, None], [build_inverted_file(rows.copy) for rows in segments])
        assert scores == pytest.approx(expected, rel=1e-4)


def test_a_limited_search_reads_the_rarest_words():
    stored = np.zeros((3, 4), WORD)
    stored["word"] = [[0, 0, 0, 0], [0, 0, 0, 1], [2, 2, 0, 0]]
    inverted_file = build_inverted_file(lambda: enumerate(map(np.ndarray.tobytes, stored)))
    query = np.zeros((3, 1), WORD)
    query["word"][:, 0] = 0, 1, 2
    for postings, scored in ((0, []), (1, [1]), (3, [1, 2]), (12, [0, 1, 2])):
        assert np.flatnonzero(score_words(query, [inverted_file], postings)).tolist() == scored


def test_screening_weighs_the_matches_that_agree():
    random = np.random.default_rng(5)
    frames = np.column_stack([np.mgrid[20:620:60, 20:620:60].reshape(2, -1).T, np.full(100, 3), np.zeros(100)])
    symbols, others = random.integers(3, size=(2, 100, 96), dtype=np.uint8)
    bins = random.integers(12, size=100, dtype=np.uint8)
    choices = np.column_stack([(bins + 1) % 12, bins])
    binned, moved = (
        BinnedFeatures.of(features(frames, symbols), choices[:70]),
        features(frames + np.array([9, 5, 0, 0]), symbols),
    )
    assert rough_weight(binned, moved, bins) == pytest.approx(70, abs=1)
    assert rough_weight(binned, moved, (bins + 1) % 12) == pytest.approx(70, abs=1)
    assert rough_weight(binned, moved, (bins + 2) % 12) < 2
    assert rough_weight(binned, features(random.permutation(frames), symbols), bins) < 10
    assert rough_weight(binned, features(frames, others), bins) < 1
    nothing = features(frames[:0], symbols[:0])
    assert (
        rough_weight(BinnedFeatures.of(nothing, choices[:0]), moved, bins)
        == rough_weight(binned, nothing, bins[:0])
        == 0
    )


def test_graph_recalls_exact_search_after_a_round_trip():
    random = np.random.default_rng(4)
    vectors = random.normal(size=(3020, 24)) @ random.normal(size=(24, 256))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    graph = Graph.from_arrays(Graph.build(np.arange(3000), vectors[:3000]).arrays())
    recalls = [
        np.isin(np.argsort(-vectors[:3000] @ q)[:50], [at for _, at in graph.nearest(q, 100)]).mean()
        for q in vectors[3000:]
    ]
    assert np.mean(recalls) > 0.97


@pytest.mark.parametrize("count", [1, 3, 600])
def test_graph_answers_when_tiny_or_full_of_equal_vectors(count):
    graph = Graph.build(np.arange(count), np.ones((count, 256)))
    assert 1 <= len(graph.nearest(np.ones(256), 500)) <= count
