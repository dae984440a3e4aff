from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD
from scipy import optimize

from inlier.engine.api import InlierError, Network, repair
from inlier.engine.topics import codes, learning, names, signature, supervision
from inlier.engine.topics.bags import Bag
from inlier.engine.topics.codes import HIT, Fit, Hits
from inlier.engine.topics.coding import Coding, Penalties, code_photo
from inlier.engine.topics.dictionary import OWN_PART, Dictionary
from inlier.engine.topics.dictionary_step import onto_simplices
from inlier.engine.topics.labels import labels_from
from inlier.engine.topics.looks import Looks
from inlier.engine.topics.seeding import UNLABELLED
from samples import blobs, crop, fill, jpeg, photo, save

WORDS, TOPICS = 240, 6
EVEN = np.ones(WORDS)
NO_TRIPLETS = np.empty((0, 3), int)


@pytest.fixture(scope="module")
def planted():
    """Each topic has 40 words of its own, and each photo two topics. Half of the photos seed the wrong one."""
    random, truth = np.random.default_rng(0), np.repeat(np.eye(TOPICS), 40, axis=0) / 40
    chosen = np.array([random.choice(TOPICS, 2, replace=False) for _ in range(150)])
    bags = [Bag.of(random.choice(WORDS, 80, p=truth[:, each] @ (0.8, 0.2)), EVEN) for each in chosen]
    seeds = np.where(np.arange(150) % 2, chosen[:, 0], random.integers(TOPICS, size=150))
    return truth, bags, Dictionary.seeded(bags, seeds, WORDS)


def as_table(dictionary):
    table = np.zeros((len(dictionary.starts) - 1, dictionary.size))
    table[np.repeat(np.arange(len(table)), np.diff(dictionary.starts)), dictionary.topics] = dictionary.shares
    return table


def code_of(topics, strengths):
    return np.array([*zip(topics, strengths, strict=True)], HIT)


@pytest.mark.parametrize("pull", [0, np.array([0.3, -0.2, 0])])
def test_coordinate_descent_reaches_the_numerical_optimum(pull):
    columns = np.random.default_rng(1).dirichlet(np.ones(5), 3).astype(np.float32)
    columns[1, 0] = 0
    counts, penalties = np.float32([1, 3, 1, 2, 1]), Penalties(1.5, 0.8, 0.2)

    def objective(flat):
        return Coding(flat[:3], flat[3:].reshape(3, 5), columns).objective(counts, penalties) + (pull * flat[:3]).sum()

    best = optimize.minimize(objective, np.ones(18), bounds=[(0, None)] * 18, tol=1e-12)
    ours = code_photo(counts, columns, penalties, 2000, pull=pull)
    assert np.concatenate([ours.image, ours.words.ravel()]) == pytest.approx(best.x, abs=2e-3)


def test_projection_agrees_with_a_numerical_optimiser():
    (points, scales), topics = np.random.default_rng(2).uniform([[-0.5], [0.1]], 1, (2, 16)), np.arange(16) % 2
    sums = {"type": "eq", "fun": lambda x: np.bincount(topics, x) - 1}
    best = optimize.minimize(
        lambda x: ((x - points) ** 2 / scales).sum(),
        np.full(16, 1 / 8),
        tol=1e-12,
        bounds=[(0, 1)] * 16,
        constraints=sums,
    )
    assert onto_simplices(points, scales, topics) == pytest.approx(best.x, abs=1e-4)


def test_sparse_dictionary_agrees_with_its_dense_table(planted):
    _, bags, _ = planted
    dictionary, bag, chosen = Dictionary.seeded(bags[:20], np.arange(20) // 2, WORDS), bags[30], np.array([7, 0, 3])
    table = as_table(dictionary)
    background = table.mean(axis=1, keepdims=True)
    assert table[:, 4].nonzero()[0].tolist() == sorted({*bags[8].words, *bags[9].words})
    assert table.sum(axis=0) == pytest.approx(1)
    apart = (table - background) / np.linalg.norm(table - background, axis=0)
    cosines = bag.counts @ apart[bag.words] / np.linalg.norm(bag.counts)
    assert dictionary.cosines(bag) == pytest.approx(cosines, abs=1e-5)
    blend = OWN_PART * table + (1 - OWN_PART) * background
    assert dictionary.columns(bag, dictionary.entries(bag, chosen)) == pytest.approx(blend[bag.words][:, chosen].T)


def test_objective_falls_rows_stay_on_the_simplex_and_topics_are_recovered(planted):
    truth, bags, start = planted
    history = list(islice(learning.rounds(bags, start, NO_TRIPLETS), 12))
    assert (np.diff([each.objective for each in history]) < 0).all()
    for each in history:
        assert each.dictionary.shares.min() >= 0
        assert as_table(each.dictionary).sum(axis=0) == pytest.approx(1, abs=1e-4)
    before, after = (np.minimum(truth, as_table(each)).sum(axis=0) for each in (start, history[-1].dictionary))
    assert before.max() < 0.65 and after.min() > 0.75


def test_sparsity_follows_lambda_but_no_code_is_empty(planted, monkeypatch):
    _, bags, start = planted

    def hits(sparsity):
        monkeypatch.setattr(codes, "PENALTIES", Penalties(sparsity, 10, 1))
        return np.mean([len(Fit.of(bag, start).code()) for bag in bags])

    assert hits(0.1) > hits(60) > hits(1e6) == 1


def test_ranking_loss_gradient_and_weights_agree_with_plain_ones(monkeypatch):
    monkeypatch.setattr(supervision, "_STRENGTH", 2)
    random = np.random.default_rng(3)
    sparse = [code_of(random.choice(6, 3, replace=False), random.random(3)) for _ in range(12)]
    dense = np.array([np.bincount(code["topic"], code["strength"], 6) for code in sparse])
    triplets = supervision.draw_triplets(np.array([0, 1, 2, UNLABELLED] * 3), random)
    photo, like, unlike = triplets.T
    assert (photo % 4 == like % 4).all() and (photo % 4 != unlike % 4).all() and (triplets % 4 != 3).all()

    def loss(weights, x=dense):
        return 2 * (0.3 - x[photo] * (x[like] - x[unlike]) @ weights).clip(0).sum() + ((weights - 1) ** 2).sum() / 2

    ranking = supervision.Ranking(sparse, triplets, 6)
    best = optimize.minimize(loss, np.ones(6), method="Powell", bounds=[(0, 9)] * 6)
    assert ranking.loss(ranking.weights) == pytest.approx(loss(ranking.weights))
    assert ranking.loss(ranking.weights) < min(1.05 * best.fun, 0.9 * loss(np.ones(6)))
    numerical = optimize.approx_fprime(dense.ravel(), lambda flat: loss(ranking.weights, flat.reshape(12, 6)))
    assert np.ravel([ranking.pull(each) for each in range(12)]) == pytest.approx(numerical, abs=1e-3)


def test_labels_help_an_unseen_photo_to_find_all_of_its_subject():
    """A subject's three photos look somewhat alike but share no words, and its query has words of only one of them."""
    random = np.random.default_rng(4)
    words = [random.integers(16_000, size=300) for _ in range(90)]
    dense = 1.2 * random.normal(size=(30, 256)).repeat(3, axis=0) + random.normal(size=(90, 256))
    queries = [np.concatenate([each[-60:], random.integers(16_000, size=240)]) for each in words[::3]]

    def recall(labels):
        model = learning.learn(learning.Lesson(words, dense, dense, labels, 16_000), broad=4)
        hits = Hits.of([model.fit(each).code().tobytes() for each in words])
        scores = [hits.scores(model.query(model.signature_code.encode(model.fit(each).code()))) for each in queries]
        return (np.argsort(np.negative(scores))[:, :3] // 3 == np.arange(30)[:, None]).mean()

    assert recall(np.arange(90) // 3) > recall(np.full(90, UNLABELLED)) + 0.4


@settings(deadline=None, derandomize=True, database=None, max_examples=50)
@given(st.lists(st.integers(0, 999), max_size=16, unique=True), st.integers(0, 9))
def test_signatures_keep_the_strongest_hits_within_128_bits(topics, seed):
    random = np.random.default_rng(seed)
    coder = signature.SignatureCode((random.integers(1, 99, 1001) ** 2).tolist(), signature.STRENGTH_BITS)
    code = code_of(topics, np.sort(random.uniform(0.2, 1, len(topics)))[::-1])
    bits = coder.encode(code)
    back = coder.decode(signature.from_text("abc123", f" {signature.to_text('abc123', bits).lower()}\n"))
    sent = np.sort(code[: len(back)], order="topic")
    assert len(bits) <= 128 and len(back) >= min(len(topics), 4)
    assert back["topic"].tolist() == sent["topic"].tolist()
    assert back["strength"] / 4 == pytest.approx(sent["strength"] / sent["strength"].max(initial=0), abs=0.13)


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
    assert found.bits <= 128
    assert set(found.answers) <= {-1, *found.strengths}
    assert (found.answers >= 0).sum() > 50
    assert {p.path.parent.name for p, _ in library.topics.search(found.signature, top=4, near=(20, -5))} == {"coffee"}


def topic_of(library, folder):
    (topic,) = (topic for topic in library.topics.all() if topic.photos[0].path.parent.name == folder)
    return topic


def test_a_topic_has_all_its_photos_and_no_stranger(library, subjects):
    fill(subjects / "strangers", ["cat", "rocket", "coins", "tissue"])
    library.index()
    library.topics.learn(6)
    listed = [{photo.path for photo in library.topics.photos(topic.number)} for topic in library.topics.all(0)]
    assert sorted(map(sorted, listed)) == [sorted(each.iterdir()) for each in sorted(subjects.glob("[acgm]*"))]
    with pytest.raises(InlierError, match="no topic 99"):
        library.topics.photos(99)


def test_unrelated_photos_have_signatures_but_no_topic_to_show(library, album, quick):
    library.index(album)
    library.topics.learn()
    assert library.topics.all() == []
    for each in library.photos():
        assert library.topics.search(library.topics.of(each.path).signature)[0][0].path == each.path


def test_a_name_is_undone_and_follows_its_photos_through_moves_learning_and_repair(library, subjects):
    library.topics.learn()
    library.topics.rename(topic_of(library, "coffee").number, "Tea")
    change = library.topics.rename(topic_of(library, "coffee").number, " <b>Café</b>\n'; -- ")
    assert topic_of(library, "coffee").name == "<b>Café</b> '; --"
    library.undo(change)
    (subjects / "coffee").rename(subjects / "cups")
    library.index()
    library.close()
    (library.location / "library.db").write_bytes(b"garbled" * 1000)
    repair(library.location)
    with type(library)(library.location) as mended:
        mended.index()
        mended.topics.learn(5)
        assert [(t.photos[0].path.parent.name, t.name) for t in mended.topics.all() if t.name] == [("cups", "Tea")]
        mended.topics.rename(topic_of(mended, "cups").number, "")
        assert topic_of(mended, "cups").name is None


def test_the_words_model_names_topics_until_the_user_does(library, subjects, tiny):
    choices = names.SUBJECTS.read_text("utf-8").splitlines()
    library.enable(Network.WORDS, tiny[Network.WORDS])
    library.index()
    library.topics.learn()
    first = library.topics.all()[0]
    scores = {text: {m.path: m.score for m in library.search_text(text, most_weak=99).matches} for text in choices}
    assert first.name == max(choices, key=lambda text: sum(scores[text][each.path] for each in first.photos))
    library.topics.rename(first.number, "Mine")
    assert library.topics.all()[0].name == "Mine"


def test_what_a_networks_vectors_all_share_makes_no_topic(library, album, tiny, quick):
    library.enable(Network.WORDS, tiny[Network.WORDS])
    library.index(album)
    with library._store.reading() as reader:
        looks = Looks.best_in(reader)
    raw, centred = looks.vectors.at(slice(None)), looks.of(looks.vectors.ids)
    assert (raw @ raw.T).mean() > 0.3 > (centred @ centred.T).mean()


def test_photos_that_disagree_or_fit_no_subject_get_no_name():
    fits = np.random.default_rng(0).normal(size=(8, 50))
    assert names._agreed(fits + 9 * (np.arange(50) == 7)) == 7
    assert names._agreed(fits + 9 * np.outer(np.arange(8) < 4, np.arange(50) == 7)) is None
    assert names._agreed(fits + 9 * (np.arange(50) == 7) - 20) is None


def test_new_photos_are_coded_without_relearning(library, subjects):
    library.topics.learn()
    before = library.topics.of(library.photos()[0]).signature
    save(photo("coffee"), subjects / "coffee" / "new.jpg")
    library.index()
    assert library.topics.of(library.photos()[0]).signature == before
    assert "new.jpg" in [p.path.name for p in topic_of(library, "coffee").photos]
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
