from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD
from scipy import optimize

from inlier.engine.api import InlierError
from inlier.engine.topics import learning, signature, supervision
from inlier.engine.topics.coding import Bag, Coding, Penalties, code_photo
from inlier.engine.topics.dictionary import onto_simplex
from inlier.engine.topics.labels import labels_from
from samples import blobs, crop, jpeg, photo, save

WORDS, TOPICS = 240, 6
PENALTIES = Penalties(10, 5, 0.8)


@pytest.fixture(scope="module")
def planted():
    """Each topic has 40 words of its own, and each photo two topics."""
    random, truth = np.random.default_rng(0), np.repeat(np.eye(TOPICS), 40, axis=0) / 40
    mixes = [truth[:, random.choice(TOPICS, 2, replace=False)] @ (0.8, 0.2) for _ in range(150)]
    bags = [Bag.of(random.choice(WORDS, 80, p=mix)) for mix in mixes]
    return truth, bags, learning.first_dictionary(bags, np.arange(150) % TOPICS, TOPICS, WORDS)


@pytest.mark.parametrize("pull", [0, np.array([0.3, -0.2, 0])])
def test_coordinate_descent_reaches_the_numerical_optimum(pull):
    by_word = np.random.default_rng(1).dirichlet(np.ones(5), 3).T.astype(np.float32)
    by_word[0, 1] = 0
    bag, penalties = Bag(np.arange(5), np.float32([1, 3, 1, 2, 1])), Penalties(1.5, 0.8, 0.2)

    def objective(flat):
        return Coding(flat[:3], flat[3:].reshape(3, 5), by_word.T).objective(bag, penalties) + (pull * flat[:3]).sum()

    best = optimize.minimize(objective, np.ones(18), bounds=[(0, None)] * 18, tol=1e-12)
    ours = code_photo(bag, by_word, penalties, 2000, pull=pull)
    assert np.concatenate([ours.image, ours.words.ravel()]) == pytest.approx(best.x, abs=2e-3)


def test_projection_agrees_with_a_numerical_optimiser():
    point, scale = np.random.default_rng(2).uniform([[-0.5], [0.1]], 1, (2, 8))
    on_simplex = {"bounds": [(0, 1)] * 8, "constraints": {"type": "eq", "fun": lambda x: x.sum() - 1}}
    best = optimize.minimize(lambda x: ((x - point) ** 2 / scale).sum(), np.full(8, 1 / 8), tol=1e-12, **on_simplex)
    assert onto_simplex(point[:, None], scale[:, None])[:, 0] == pytest.approx(best.x, abs=1e-4)


def test_objective_falls_rows_stay_on_the_simplex_and_topics_are_recovered(planted):
    truth, bags, start = planted
    history = list(islice(learning.rounds(bags, start, PENALTIES), 40))
    objectives = np.array([each.objective for each in history])
    assert (np.diff(objectives) < 1e-4 * objectives[1:]).all()
    assert objectives[-1] < 0.9 * objectives[0]
    for each in history:
        assert each.by_word.min() >= 0
        assert each.by_word.sum(axis=0) == pytest.approx(1, abs=1e-4)
    shared_mass = np.minimum(truth[:, :, None], history[-1].by_word[:, None]).sum(axis=0)
    assert shared_mass.max(axis=1).min() > 0.75


def test_sparsity_follows_lambda(planted):
    truth, bags, start = planted
    by_word = (truth / 2 + start / 2).astype(np.float32)
    hits = [
        np.mean([(code_photo(bag, by_word, Penalties(sparsity, 5, 0), 100).image > 0).sum() for bag in bags])
        for sparsity in (0.1, 10, 40, 400)
    ]
    assert hits == sorted(set(hits), reverse=True)


def test_ranking_gradient_and_weights_agree_with_numerical_ones():
    random = np.random.default_rng(3)
    codes, weights = random.random((12, 4)), random.random(4)
    triplets = supervision.draw_triplets([0, 1, 2] * 4, random)
    numerical = optimize.approx_fprime(
        codes.ravel(), lambda flat: supervision.ranking_loss(weights, flat.reshape(12, 4), triplets)
    )
    assert supervision.pulls(weights, codes, triplets).ravel() == pytest.approx(numerical, abs=1e-3)
    best = optimize.minimize(supervision.ranking_loss, weights, (codes, triplets), "Powell", bounds=[(0, 9)] * 4)
    assert supervision.ranking_loss(supervision.fit_weights(codes, triplets), codes, triplets) < 1.1 * best.fun


def test_labels_on_some_photos_improve_the_ranking_of_the_others(planted):
    truth, random = planted[0].astype(np.float32), np.random.default_rng(4)
    labels = np.arange(160) % 2  # a weak topic carries the label, and a strong one misleads
    bags = [
        Bag.of(random.choice(WORDS, 80, p=planted[0][:, [label, random.integers(2, 6)]] @ (0.3, 0.7)))
        for label in labels
    ]

    def precision(given):
        _, codes, weights, _ = learning.learn(bags, truth, PENALTIES, supervision.draw_triplets(given, random))
        nearest = np.argsort(np.square(codes[80:, None] - codes[80:]) @ weights, axis=1)[:, 1:30]
        return (labels[80:][nearest] == labels[80:, None]).mean()

    assert precision(labels[:80].tolist()) > precision([]) + 0.1


@settings(deadline=None, derandomize=True, database=None)
@given(st.sets(st.integers(0, 255), max_size=18), st.integers(0, 9))
def test_signatures_round_trip(topics, seed):
    code, hits = signature.GapCode(np.random.default_rng(seed).integers(1, 99, 257) ** 2), np.array(sorted(topics), int)
    text = signature.to_text("abc123", code.encode(hits))
    assert code.decode(signature.from_text("abc123", f" {text.lower()}\n")).tolist() == hits.tolist()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-1], "mistyped"),
        (lambda text: "fff" + text[3:], "other topics"),
        (lambda _: "hello", "not a signature"),
    ],
)
def test_bad_signature_is_refused(spoil, message):
    with pytest.raises(InlierError, match=message):
        signature.from_text("abc123", spoil(signature.to_text("abc123", "0110100111")))


@pytest.fixture
def subjects(tmp_path, library, quick):
    """Four shots each of four subjects, in their folders and with their places."""
    for number, name in enumerate(["astronaut", "coffee", "motorcycle", "galaxies"]):
        for shot in range(4):
            exif = Image.Exif()
            exif[IFD.GPSInfo] = {1: "N", 2: (10 + 10 * number, 0, shot), 3: "W", 4: (5, 0, 0)}
            save(crop(photo(name), 0.9 - 0.1 * shot), tmp_path / "photos" / name / f"{shot}.jpg", exif=exif.tobytes())
    library.index(tmp_path / "photos")
    return tmp_path / "photos"


@pytest.mark.parametrize("labels", [None, "folders", "gps"])
def test_library_learns_without_its_photos_and_searches_by_signature(tmp_path, library, subjects, labels):
    subjects.rename(tmp_path / "away")
    library.topics.learn(labels=labels)
    assert [len({p.path.parent for p in topic.photos}) for topic in library.topics.all(4)] == [1] * 4
    found = library.topics.of(jpeg(photo("coffee")))
    assert found.bits < 100
    assert set(found.answers) <= {-1, *found.strengths}
    assert (found.answers >= 0).sum() > 50
    assert {p.path.parent.name for p, _ in library.topics.search(found.signature, top=4, near=(20, -5))} == {"coffee"}


def test_new_photos_are_coded_without_relearning(library, subjects):
    library.topics.learn()
    before = library.topics.of(library.photos()[0]).signature
    save(photo("coffee"), subjects / "coffee" / "new.jpg")
    library.index()
    assert library.topics.of(library.photos()[0]).signature == before
    (topic,) = (topic for topic in library.topics.all() if topic.photos[0].path.parent.name == "coffee")
    assert "new.jpg" in [p.path.name for p in topic.photos]
    library.topics.learn(3)
    with pytest.raises(InlierError, match="other topics"):
        library.topics.search(before)


@pytest.mark.parametrize("mark", ",;\t")
def test_labels_are_read_as_spreadsheets_save_them(library, subjects, mark):
    rows = [
        "My labels",
        f"file{mark}label",
        f"coffee/0.jpg{mark}Cup",
        "",
        f"coffee\\1.jpg {mark} cup",
        f"galaxies/0.jpg{mark}sky",
    ]
    (table := subjects / "labels.csv").write_text("\r\n".join(rows), "utf-8-sig")
    assert sorted(labels_from(table, library.photos()).by_picture.values()) == ["cup", "cup", "sky"]
    table.write_text("\n".join([*rows, f"typo.jpg{mark}sky"]))
    with pytest.raises(InlierError, match=r"Row 7 .* typo\.jpg"):
        library.topics.learn(labels=table)


@pytest.mark.parametrize("heading", ["id,file,year,Label", "id,file,year,place", ""])
def test_labels_among_more_columns_need_a_heading(library, subjects, heading):
    rows = [heading, "1,coffee/0.jpg,2020,cup", "2,coffee/1.jpg,2021,cup", "3,galaxies/0.jpg,2021,sky"]
    (table := subjects / "labels.csv").write_text("\n".join(rows))
    if "Label" in heading:
        assert sorted(labels_from(table, library.photos()).by_picture.values()) == ["cup", "cup", "sky"]
    else:
        with pytest.raises(InlierError, match=r"Columns 1, 3, 4 of .*labels\.csv"):
            library.topics.learn(labels=table)


def test_place_is_the_one_that_verified_matches_agree_on(library, subjects):
    assert library.search(jpeg(photo("coffee"))).place == pytest.approx((20, -5), abs=0.001)
    assert library.search(jpeg(blobs(0))).place is None
    two = Image.fromarray(np.hstack([photo(name).resize((600, 400)) for name in ("coffee", "motorcycle")]))
    assert library.search(jpeg(two)).place is None


def test_topics_need_photos_and_learning(library):
    with pytest.raises(InlierError, match="at least 8 photos"):
        library.topics.learn()
    with pytest.raises(InlierError, match="no topics yet"):
        library.topics.all()
