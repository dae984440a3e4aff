import json

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from inlier.engine.api import InlierError, Library, Verdict
from inlier.engine.cdvs.scfv import Mixture
from inlier.engine.evaluation.evaluate import Evaluation
from inlier.engine.evaluation.suite import Answer, Question, read_suite, true_positive_rate
from inlier.engine.matching.judge import Explanation, Look
from inlier.engine.model.file import Model, shipped_model
from inlier.engine.training.corpus import read_groups
from inlier.engine.training.examples.collection import Measured
from inlier.engine.training.fisher import em_step
from inlier.engine.training.judges import fit_judge
from inlier.engine.training.local import match_probabilities, one_third_thresholds
from inlier.engine.training.report import write_report
from inlier.engine.training.train import PROCEDURES, train
from samples import blobs, crop, fill, jpeg, phone_shot, photo, save


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    for seed in range(200):
        save(blobs(seed, (320, 180)), folder / f"{seed}.jpg")
    return folder


def test_a_folder_alone_trains_a_model_that_finds_photos(folder, tmp_path, quick, monkeypatch):
    monkeypatch.setattr("inlier.engine.training.validation._WARPS", 8)
    monkeypatch.setattr("inlier.engine.training.decisions.VERIFIED_FOR_A_FILE", 10)
    monkeypatch.setattr("inlier.engine.training.ranking._CANDIDATES", 15)
    monkeypatch.setattr("inlier.engine.training.draft._PER_PAIR_PHOTO", 600)
    model, findings = train(folder, features=40_000)
    assert model.provenance.keys() == PROCEDURES.keys() - {"verdicts"}
    assert model.ranker.judges == shipped_model().ranker.judges
    assert (np.diff(findings["likelihoods"]) > -1e-3).all()
    assert all(with_contexts < 1.05 * without for with_contexts, without in findings["location bits"])
    assert (model.extractor.locations.counts[3:] == 65536 - (64 - np.arange(4, 65))).all()
    write_report(tmp_path / "report.html", model, findings)
    assert (tmp_path / "report.html").read_text("utf-8").count("<img") == 7

    (tmp_path / "model.npz").write_bytes(model.to_bytes())
    with Library(tmp_path / "library") as library:
        library.use_model(tmp_path / "model.npz")
        library.index(fill(tmp_path / "photos", ["cat", "coffee", "astronaut"])[0].parent)
        assert (
            library.model.extractor.codec.fingerprints
            == model.extractor.codec.fingerprints
            != shipped_model().extractor.codec.fingerprints
        )
        query = jpeg(crop(photo("coffee"), 0.4))
        for asked in (query, library.descriptor(query)):
            best = library.search(asked).matches[0]
            assert (best.path.stem, best.verdict) == ("coffee", Verdict.SAME_PHOTO)


def test_judges_learn_from_made_pairs_and_groups(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("inlier.engine.training.examples.collection.PAIRS_PER_PART", 1)
    monkeypatch.setattr("inlier.engine.training.examples.collection._MOST_VIEWS", 15)
    monkeypatch.setattr("inlier.engine.training.examples.collection._SEARCHES", 20)
    scenes = {seed: blobs(1000 + seed, (320, 180)) for seed in range(50)}
    groups = [
        [save(view, tmp_path / "groups" / f"{seed}-{at}.jpg") for at, view in enumerate((scene, phone_shot(scene)))]
        for seed, scene in scenes.items()
    ]
    model, findings = train(folder, groups, only=["verdicts"], base=shipped_model())
    assert model.ranker.judges != shipped_model().ranker.judges
    assert Model.from_bytes(model.to_bytes()).ranker == model.ranker
    families = findings["judges"]["file"]["families"]
    assert families["edit"]["verified"] > 0.7 > 0.3 > families["refilled form"]["verified"]
    write_report(tmp_path / "report.html", model, findings)
    assert "refilled form" in (tmp_path / "report.html").read_text("utf-8")


def test_a_fitted_judge_is_calibrated_on_new_examples():
    random = np.random.default_rng(0)
    values, luck = random.normal(size=4000), random.random(4000)
    truth = 0.9 / (1 + np.exp(-2 * values))
    labels = np.where(luck < truth, 0, np.where(luck < 0.9, 1, 2))
    kinds = Explanation.COPY, Explanation.CHANCE, Explanation.LOGO
    examples = [
        Measured("any", kinds[label], str(at), {Look.FILE: {"x": 5 + 3 * value}})
        for at, (label, value) in enumerate(zip(labels, values, strict=True))
    ]
    judge = fit_judge(examples, Look.FILE, random).judge
    for value in (-1.5, -0.5, 0, 0.5, 1.5):
        chances = judge.chances({"x": 5 + 3 * value, "unknown": 7})
        assert chances[Explanation.COPY] == pytest.approx(0.9 / (1 + np.exp(-2 * value)), abs=0.05)
        assert chances[Explanation.LOGO] == pytest.approx(0.1, abs=0.04)


def test_one_procedure_runs_alone_and_follows_its_seed(folder):
    base = shipped_model()
    a, b, c = (train(folder, features=40_000, only=["ternary"], base=base, seed=seed)[0] for seed in (1, 1, 2))
    assert a.extractor.mixture is base.extractor.mixture
    assert a.to_bytes() == b.to_bytes()
    assert not np.array_equal(a.extractor.ternary.low, c.extractor.ternary.low)


def test_too_few_photos_are_told_how_many_are_needed(album):
    with pytest.raises(InlierError, match=r"at least 200 photos.*has 11"):
        train(album)


@pytest.mark.parametrize(
    "text", ["{", '{"a": 1}', '["a.jpg"]', '[["missing.jpg", "b.jpg"]]', '{"library": [], "queries": []}']
)
@pytest.mark.parametrize("read", [read_groups, read_suite])
def test_bad_label_file_is_explained(tmp_path, read, text):
    (tmp_path / "labels.json").write_text(text)
    with pytest.raises(InlierError, match=r"labels\.json"):
        read(tmp_path / "labels.json")


def test_outer_bins_take_as_much_as_they_can_up_to_a_third():
    values = np.random.default_rng(0).integers(-20, 20, (3000, 4)).astype(np.float32)
    tables = one_third_thresholds(values)
    assert ((values <= tables.low).mean(axis=0) <= 1 / 3).all()
    assert ((values <= tables.low + 1).mean(axis=0) > 1 / 3).all()
    assert ((values > tables.high).mean(axis=0) <= 1 / 3).all()
    assert ((values > tables.high - 1).mean(axis=0) > 1 / 3).all()


def test_planted_match_probability_is_recovered():
    values, dice = np.random.default_rng(0).random((2, 200_000))
    levels, probabilities = match_probabilities(values, dice < values**2)
    assert probabilities == pytest.approx(levels**2, abs=0.02)


@pytest.mark.filterwarnings("ignore:Best performing")
def test_em_step_agrees_with_scikit_learn():
    points = np.random.default_rng(0).normal(size=(2000, 32)).astype(np.float32)
    weights, means, ones = np.full(4, 0.25), points[:4] / 3, np.ones((4, 32))
    ours, _ = em_step(Mixture([], [], weights, means, ones), [points[:700], points[700:]])
    theirs = GaussianMixture(
        4, covariance_type="diag", max_iter=1, weights_init=weights, means_init=means, precisions_init=ones
    )
    theirs.fit(points)
    assert ours.weights == pytest.approx(theirs.weights_, abs=1e-3)
    assert ours.means == pytest.approx(theirs.means_, abs=1e-3)
    assert ours.deviations**2 == pytest.approx(theirs.covariances_, abs=1e-3)


def test_measures_follow_their_definitions():
    answer = Answer(Question("set", "q", frozenset("abc"), frozenset()), "axb", frozenset("ax"))
    assert answer.measures == {"mAP": pytest.approx((1 + 2 / 3) / 3), "top match": 1, "found": 1, "false": 1}
    assert true_positive_rate([50, 98.5, 99.5, 200], [*np.linspace(0, 100, 101)]) == 0.5


def test_evaluation_scores_a_suite_and_shows_its_failures(tmp_path, library, quick):
    fill(tmp_path / "photos", ["cat", "coffee", "astronaut", "rocket"])
    queries = []
    for name, claimed in (("coffee", "coffee"), ("astronaut", "astronaut"), ("cat", "rocket")):
        save(crop(photo(name), 0.6), tmp_path / f"{name}&.jpg")
        kind = "true" if name == claimed else "mislabelled"
        queries.append({"set": kind, "query": f"{name}&.jpg", "relevant": [f"photos/{claimed}.jpg"]})
    (tmp_path / "suite.json").write_text(json.dumps({"library": ["photos"], "queries": queries}), "utf-8-sig")
    evaluation = Evaluation(read_suite(tmp_path / "suite.json"), library, lambda *_: None)
    scores = evaluation.pictures()
    assert (scores["true"]["mAP"], scores["mislabelled"]["top match"], scores["overall"]["found"]) == (1, 0, 0.5)
    assert evaluation.lengths()["16k"]["found"] == 0.5
    evaluation.write(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "query: cat&amp;.jpg" in page
    assert "query: coffee" not in page


def test_evaluation_compares_signatures_with_their_baselines(tmp_path, library, quick):
    groups = [
        [save(crop(blobs(seed, (320, 180)), share), tmp_path / "photos" / f"{seed} {share}.jpg") for share in (1, 0.7)]
        for seed in range(12)
    ]
    queries = [{"query": str(a), "relevant": [str(b)], "ignore": [str(a)]} for a, b in groups]
    (tmp_path / "suite.json").write_text(json.dumps({"library": ["photos"], "queries": queries}))
    scores = Evaluation(read_suite(tmp_path / "suite.json"), library, lambda *_: None).topics(groups)
    for name in ("topics", "topics, not taught the queries", "no labels", "a label for each subject"):
        assert scores[name]["mAP"] > 0.8 and scores[name]["bits"] <= 128 and scores[name]["empty"] == 0
    assert scores["bag of words"]["mAP"] > 0.8 and scores["descriptor file: 512"]["bits"] == 4096


def test_listed_name_finds_its_file_however_its_accent_is_written(tmp_path):
    files = [save(photo("cat"), tmp_path / name) for name in ("caf\u00e9.jpg", "the\u0301.jpg")]
    (tmp_path / "groups.json").write_text(json.dumps([["cafe\u0301.jpg", "th\u00e9.jpg"]]))
    (group,) = read_groups(tmp_path / "groups.json")
    assert [path.read_bytes() for path in group] == [file.read_bytes() for file in files]
