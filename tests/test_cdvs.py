"""The kernels, against plain independent computations."""

import cv2
import numba
import numpy as np
import pytest
from scipy import ndimage, stats

from inlier.engine import kernel
from inlier.engine.cdvs import alp, gradients, ternary
from inlier.engine.cdvs.alp import KEYPOINT, detect, fit_polynomial
from inlier.engine.cdvs.extract import extract
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.pyramid import SIGMAS, build_pyramid
from inlier.engine.cdvs.scfv import Scfv
from inlier.engine.model.file import shipped_model
from samples import photo


def by_peak(points, _size):
    return np.abs(points["peak"])


@pytest.fixture(scope="module")
def grey():
    return np.array(photo("astronaut").convert("L"), np.float32)


@pytest.fixture(scope="module")
def extraction(grey):
    return extract(grey, by_peak, 400)


@pytest.mark.parametrize("shape", [(90, 131), (3, 50), (50, 1)])
def test_pyramid_is_gaussian_blurs(shape):
    noise = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    expected = noise
    for level, before, sigma in zip(build_pyramid(noise)[0], (0.5, *SIGMAS), SIGMAS, strict=False):
        expected = ndimage.gaussian_filter(expected, (sigma**2 - before**2) ** 0.5, mode="nearest")
        assert level == pytest.approx(expected, abs=0.05)


def test_the_detectors_main_loop_is_vectorised(grey):
    """Whether it is depends on the compiler's version, and makes a fivefold difference."""
    detect(build_pyramid(grey))
    afresh = numba.njit(alp._scan_octave.signatures[0], **kernel._OPTIONS)(alp._scan_octave.py_func)
    assert "llvm.sqrt.v" in afresh.inspect_llvm(afresh.signatures[0])


def test_polynomial_approximates_the_laplacian_between_scales(grey):
    def response(sigma):
        return sigma**2 * ndimage.gaussian_laplace(grey, sigma, truncate=6).ravel()

    cubic = fit_polynomial() @ np.array([response(sigma) for sigma in SIGMAS])
    for sigma in (1.9, 2.7, 3.8):
        assert np.std(np.polyval(cubic, sigma) - response(sigma)) < 0.05 * response(sigma).std()


@pytest.mark.parametrize("sigma", [2.2, 3.0, 5.5, 11.0, 20.0])
@pytest.mark.parametrize("contrast", [100, -100])
def test_blob_is_found_at_its_place_and_scale(sigma, contrast):
    y, x = np.mgrid[:300, :340]
    blob = 128 + contrast * np.exp(-((x - 160.3) ** 2 + (y - 141.6) ** 2) / (2 * sigma**2))
    points = detect(build_pyramid(blob.astype(np.float32)))
    best = points[np.abs(points["peak"]).argmax()]
    assert (best["x"], best["y"]) == pytest.approx((160.3, 141.6), abs=0.04 * sigma)
    assert best["scale"] == pytest.approx(sigma, rel=0.1)
    assert best["peak"] == pytest.approx(-contrast / 2, rel=0.1)


@pytest.mark.parametrize("shape", [(1, 640), (640, 1), (7, 9), (360, 640)])
def test_nothing_is_found_on_a_blank_of_any_shape(shape):
    assert extract(np.full(shape, 90, np.float32), by_peak, 100).descriptors.shape == (0, 128)


@pytest.mark.parametrize("degrees", [0, 33, 100, 222, 359])
def test_orientation_follows_the_gradient(degrees):
    y, x = np.mgrid[:100, :100]
    ramp = (x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))).astype(np.float32)
    (point,) = gradients.orient(build_pyramid(ramp), np.array([(50, 50, 2.5, 0, 1, 1, 4, 0)], KEYPOINT))
    assert abs((np.degrees(point["angle"]) - degrees + 180) % 360 - 180) < 1


def test_descriptors_agree_with_opencv_sift(grey, extraction):
    fine = (extraction.points["octave"] == 0) & (np.abs(extraction.points["scale"] - 2.26) < 0.3)
    level_two = 2 << 8
    keypoints = [
        cv2.KeyPoint(p["x"], p["y"], 2 * p["scale"], np.degrees(p["angle"]), 0, level_two)
        for p in extraction.points[fine]
    ]
    _, theirs = cv2.SIFT_create().compute(grey.astype(np.uint8), keypoints)
    theirs = theirs.reshape(-1, 16, 8)[:, :, -np.arange(8)].reshape(-1, 128)  # OpenCV counts directions with y up
    cosines = (gradients.unit_rows(theirs) * gradients.unit_rows(extraction.descriptors[fine].astype(float))).sum(
        axis=1
    )
    assert fine.sum() > 20
    assert np.median(cosines) > 0.98


def test_mirrored_features_are_those_of_the_mirrored_picture(grey):
    odd = np.ascontiguousarray(grey[:, :257])  # every octave then samples both the same way
    guessed, real = extract(odd, by_peak, 150).mirrored(), extract(np.ascontiguousarray(odd[:, ::-1]), by_peak, 150)
    distances = np.abs(guessed.descriptors[:, None].astype(int) - real.descriptors).max(axis=2)
    assert (distances.min(axis=1) <= 3).mean() > 0.95
    assert np.median(np.abs(guessed.points["x"] - real.points["x"][distances.argmin(axis=1)])) < 0.01


def test_transform_follows_the_a_and_b_formulas():
    cells = np.random.default_rng(0).integers(256, size=(16, 8)).astype(float)
    elements = ternary.transform(cells.reshape(1, 128))[0]
    a, b = cells[5], cells[6]
    assert elements[[0, 2]] == pytest.approx([(a[2] - a[6]) / 2, (b[0] - b[4]) / 2])
    assert elements[[16, 18]] == pytest.approx([(a[0] + a[4] - a[2] - a[6]) / 4, (b[1] + b[5] - b[3] - b[7]) / 4])
    assert elements[[64, 66]] == pytest.approx([(a[::2].sum() - a[1::2].sum()) / 8, (b[:4].sum() - b[4:].sum()) / 8])


def test_hamming_distance_of_codes_is_l1_distance_of_symbols():
    symbols = np.random.default_rng(0).integers(3, size=(2, 128), dtype=np.uint8)
    codes = ternary.pack_symbols(symbols)
    assert np.bitwise_count(codes[0] ^ codes[1]).sum() == np.abs(symbols[0].astype(int) - symbols[1]).sum()


def test_stored_features_come_back(extraction):
    features = Features.compress(extraction, shipped_model().extractor.ternary)
    back = Features.from_bytes(features.to_bytes())
    assert (back.lanes == features.lanes).all()
    assert back.positions == pytest.approx(features.positions, abs=0.01)
    assert back.frames[:, 2] == pytest.approx(features.frames[:, 2], rel=0.015)
    assert np.cos(back.frames[:, 3] - features.frames[:, 3]).min() > 0.9999


@pytest.mark.parametrize("count", [0, 1, 2, 3, 4, 5, 77])
def test_codes_are_stored_in_four_fifths_of_their_room(count):
    symbols = np.random.default_rng(count).integers(3, size=(count, 96), dtype=np.uint8)
    features = Features.from_codes((640, 480), np.ones((count, 4)), ternary.pack_symbols(symbols))
    stored = features.to_bytes()
    assert len(stored) == 8 + 6 * count + 4 * -(-24 * count // 5)
    unpacked = stored[:8] + features.lanes[:3].tobytes() + stored[len(stored) - 6 * count :]  # as 0.1.0 stored them
    for data in (stored, unpacked):
        assert np.array_equal(Features.from_bytes(data).codes, features.codes)


def test_fisher_vector_is_the_gradient_of_the_mixture(extraction):
    mixture = shipped_model().extractor.mixture
    x = mixture.project(extraction.descriptors[:100])[:, None].astype(float)
    posteriors = mixture.weights * stats.norm.pdf(x, mixture.means, mixture.deviations).prod(axis=2)
    posteriors = (posteriors / posteriors.sum(axis=1, keepdims=True))[..., None]
    z = (x - mixture.means) / mixture.deviations
    for ours, terms in zip(mixture.fisher(extraction.descriptors[:100]), (z, z**2 - 1), strict=True):
        gradient = (posteriors * terms).sum(axis=0) / np.sqrt(mixture.weights)[:, None]
        powered = np.sign(gradient) * np.abs(gradient) ** 0.6
        assert (ours * powered).sum() / np.linalg.norm(powered) > 0.999


def test_scfv_similarity_is_the_weighted_sum_over_shared_components(extraction):
    model = shipped_model().extractor
    a, b = (
        Scfv.compress(model.mixture.fisher(extraction.descriptors[part]), 120) for part in (np.s_[:250], np.s_[100:])
    )
    distances = np.bitwise_count(a.words[b.kept[a.kept]] ^ b.words[a.kept[b.kept]]).astype(int)
    terms = (32 - 2 * distances) * model.scfv.whole[[0, 1], distances] ** 1.2
    own, other = model.scfv.similarities(a, [a.to_bytes(), b.to_bytes()])
    assert other == pytest.approx(terms.sum() / 2 / (120 * 120) ** 0.3, rel=1e-4)
    assert own > other > 0
