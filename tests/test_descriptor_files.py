import math
import tracemalloc
import zlib
from importlib import resources
from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageOps

from inlier.engine import api
from inlier.engine.analysis import file_features, file_writer
from inlier.engine.api import DESCRIPTOR_SIZES, BadDescriptor, Verdict
from inlier.engine.cdvs.alp import KEYPOINT
from inlier.engine.cdvs.canvas import canvas_size
from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.gradients import hellinger, unit_rows
from inlier.engine.cdvs.lengths import BY_VERSION, READABLE
from inlier.engine.cdvs.locations import LocationContexts, histogram
from inlier.engine.cdvs.reconstruction import reconstruct
from inlier.engine.cdvs.scfv import Scfv
from inlier.engine.model.file import shipped_model
from samples import OTHER_VIEW, changed_model, crop, fill, jpeg, photo, wider

seeded = settings(deadline=None, derandomize=True, database=None, max_examples=60)
sides = st.integers(1, 6000)


@pytest.fixture(scope="module")
def files():
    return {size: api.descriptor(jpeg(photo("astronaut")), size) for size in DESCRIPTOR_SIZES}


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


@seeded
@given(st.tuples(sides, sides), st.integers(0, 700), st.sampled_from(READABLE), st.floats(0.3, 1), st.integers(0, 99))
def test_any_features_round_trip_within_the_budget(size, count, length, spread, seed):
    random, canvas, codec = np.random.default_rng(seed), canvas_size(*size), shipped_model().extractor.codec
    points = np.zeros(count, KEYPOINT)
    points["x"], points["y"] = (random.random((count, 2)) * (np.array(canvas) - 1) * spread).T
    descriptors = random.integers(120, size=(count, 128), dtype=np.uint8)
    points["scale"], points["angle"] = random.uniform(2, 32, count), random.uniform(0, math.tau, count)
    colour = unit_rows(random.normal(size=64))
    data = codec.encode(Extraction(canvas, points, descriptors), colour, size, length)
    assert len(data) <= length.budget

    back = codec.decode(data)
    positions = np.column_stack([points["x"], points["y"]])[: len(back.features)]
    _, order = histogram(positions, canvas)
    assert (back.size, back.length) == (size, length)
    assert len(positions) == min(count, length.most_features) or len(data) > length.budget - 40
    assert np.abs(back.features.positions - positions[order]).max(initial=0) <= 1.5
    assert np.array_equal(back.features.codes, codec.ternary.encode(descriptors)[order, : length.groups])
    sent = Scfv.compress(
        codec.mixture.fisher(descriptors, 100 / (100 + np.arange(count))), length.components, length.variances
    )
    mask = codec.weights.mask_words[sent.kept, None] if length.masked else 0xFFFFFFFF
    assert np.array_equal(back.scfv.kept, sent.kept)
    assert np.array_equal(back.scfv.words, sent.words & mask)
    assert back.features.oriented == (back.colour is not None) == (length.version == 2)
    if back.features.oriented:
        scales, angles = back.features.frames[:, 2:].T
        assert np.abs(np.log(scales / points["scale"][order])).max(initial=0) < 0.2
        assert np.cos(angles - points["angle"][order]).min(initial=1) > math.cos(math.radians(5.7))
        assert back.colour @ colour > 0.85


@seeded
@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 20), st.integers(8, 32768), st.integers(0, 99))
def test_any_map_round_trips_under_any_contexts(rows, columns, density, chance, seed):
    counts = np.random.default_rng(seed).poisson(density**2 / 40, (rows, columns))
    contexts = LocationContexts(shipped_model().extractor.locations.counts, [0, chance, chance, 50], np.zeros(3))
    size = 3 * columns, 3 * rows
    assert np.array_equal(histogram(contexts.decode(contexts.encode(counts), size, counts.sum()), size)[0], counts)


def test_coder_comes_close_to_the_entropy():
    counts = (np.random.default_rng(0).random((160, 213)) < 0.01).astype(np.int64)
    contexts = LocationContexts(65536 - np.arange(64)[::-1], [0, 655, 655, 0], np.zeros(3))
    entropy = -counts.sum() * np.log2(0.01) - (counts == 0).sum() * np.log2(0.99)
    assert 8 * len(contexts.encode(counts)) == pytest.approx(entropy, rel=0.01)


def test_fuzzed_files_are_refused_or_harmless(files, indexed):
    random, codec, accepted = np.random.default_rng(0), shipped_model().extractor.codec, 0
    for file in files.values():
        codec.decode(file)
    tracemalloc.start()
    for turn in range(1500):
        body = bytearray(files[DESCRIPTOR_SIZES[turn % 6]][:-4])
        for place in random.integers([24, 100, len(body)][turn // 6 % 3], size=random.integers(1, 6)):
            body[place] = random.integers(256)
        data = sealed(bytes(body[: random.integers(len(body)) if turn % 7 == 0 else None]))  # gets past the checksum
        try:
            features = codec.decode(data).features
        except BadDescriptor:
            continue
        accepted += 1
        assert (features.positions < np.add(features.size, 3)).all()
        if accepted % 20 == 0:
            assert len(indexed.search(data, top=3).matches) == 3
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 100 < accepted < 1400
    assert peak < 120e6


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:300], "cut short or garbled"),
        (lambda data: b"", "cut short or garbled"),
        (lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:], "cut short or garbled"),
        (lambda data: sealed(data[:4] + b"\x09" + data[5:-4]), "newer version"),
        (lambda data: sealed(data[:6] + b"abcd" + data[10:-4]), "other trained tables"),
    ],
)
def test_bad_file_is_explained(files, indexed, tmp_path, spoil, message):
    (tmp_path / "sent.inlier").write_bytes(spoil(files["512"]))
    with pytest.raises(BadDescriptor, match=message):
        indexed.search(tmp_path / "sent.inlier")


@pytest.mark.parametrize("size", DESCRIPTOR_SIZES)
def test_file_finds_its_photo_and_no_other(files, indexed, size):
    matches = indexed.search(files[size]).matches
    assert [(m.path.stem, m.verdict) for m in matches if m.verified] == [("astronaut", Verdict.SAME_PHOTO)]
    assert matches[0].homography == pytest.approx(np.eye(3), abs=4)
    assert not indexed.search(api.descriptor(jpeg(photo("retina.jpg")), size)).matches[0].verified


def test_file_of_a_crop_or_another_view_finds_the_photo(indexed):
    for picture, verdict in ((crop(photo("motorcycle"), 0.3), "same photo"), (photo(OTHER_VIEW), "same subject")):
        best = indexed.search(indexed.descriptor(jpeg(picture), "4k")).matches[0]
        assert (best.path.stem, best.verdict) == ("motorcycle", verdict)


@pytest.mark.parametrize("length", BY_VERSION[1], ids=lambda length: length.name)
def test_file_of_version_1_searches_and_matches_one_of_version_2(files, indexed, length):
    old = file_writer(api.read_picture(jpeg(photo("astronaut"), 70)), shipped_model().extractor)(length)
    assert old[4] == 1
    assert [match.path.stem for match in indexed.search(old).matches if match.verified] == ["astronaut"]
    assert api.match(old, files["1k"]).verified and api.match(files["4k"], old).verified


@pytest.mark.parametrize(("flip", "flags"), [(ImageOps.mirror, (True, False)), (ImageOps.invert, (False, True))])
def test_longer_file_finds_a_flipped_copy_without_a_scan(indexed, album, monkeypatch, flip, flags):
    monkeypatch.delattr("inlier.engine.search.sources.scfv.best_by_scanning")
    file = api.descriptor(jpeg(flip(photo("astronaut"))), "4k")
    best = indexed.search(file).matches[0]
    assert best.path.stem == "astronaut"
    for found in (best, api.match(file, best.path), api.match(best.path, file)):
        assert (found.verified, found.mirrored, found.negative) == (True, *flags)
    assert best.homography[0] == pytest.approx((-1, 0, 511) if best.mirrored else (1, 0, 0), abs=4)


def test_reconstructed_descriptors_are_nearest_to_their_own():
    model = shipped_model()
    true = file_features(api.read_picture(jpeg(photo("motorcycle"))), model.extractor.relevance)
    estimate = reconstruct(Features.compress(true, model.extractor.ternary), model.ranker.reconstruction_table)
    nearest = (hellinger(estimate.descriptors) @ hellinger(true.descriptors).T).argmax(axis=1)
    assert (true.points["x"][nearest] == estimate.points["x"]).mean() > 0.9


def test_any_two_lengths_match_each_other_and_pictures(files):
    smaller = jpeg(photo("astronaut").resize((400, 400)), 60)
    others = {size: api.descriptor(smaller, size) for size in DESCRIPTOR_SIZES}
    for a, b in combinations_with_replacement(DESCRIPTOR_SIZES, 2):
        assert api.match(files[a], others[b]).verified
        assert api.match(others[b], files[a]).verified
    for size in DESCRIPTOR_SIZES:
        assert api.match(files[size], smaller).verified
        assert api.match(smaller, files[size]).verified
        assert not api.match(files[size], api.descriptor(jpeg(photo("coffee")), size)).verified


def test_file_is_described_by_its_keypoints(files):
    description = api.describe(files["1k"])
    assert (description.width, description.height, description.factors) == (512, 512, {})
    assert 60 < len(description.positions) < 250


def test_library_moves_to_another_model_when_all_its_folders_are_there(tmp_path, library, quick, files):
    (tmp_path / "other.npz").write_bytes(changed_model(ternary=wider).to_bytes())
    fill(tmp_path / "here", ["astronaut", "cat"])
    fill(tmp_path / "disk", ["coffee"])
    library.index(tmp_path / "here", tmp_path / "disk")
    (tmp_path / "disk").rename(tmp_path / "away")
    with api.Library(library.location) as reader:
        library.use_model(tmp_path / "other.npz")
        control = api.Control()
        library.index(control=control, on_progress=lambda at: at.stage is api.Stage.REMODELLING and control.cancel())
        assert library.status().awaiting_model == 2
        library.index()
        assert library.status().awaiting_model == 1
        assert reader.search(files["4k"]).matches[0].verified

        (tmp_path / "away").rename(tmp_path / "disk")
        library.index()
        assert library.status().awaiting_model is None
        with pytest.raises(BadDescriptor, match="other trained tables"):
            reader.search(files["4k"])
        for query in (jpeg(photo("coffee")), reader.descriptor(jpeg(photo("coffee")))):
            assert reader.search(query).matches[0].verdict is Verdict.SAME_PHOTO
    library.use_model(resources.files("inlier.resources") / "model.npz")
    library.index()
    assert library.search(files["4k"]).matches[0].verified
