"""Vectors in a library, and the searches that use them. The tiny networks know colours, though no dogs."""

import json
import os
import shutil
import subprocess
import sys
import unicodedata
from unittest.mock import Mock

import numpy as np
import pytest

from inlier.engine.api import (
    Control,
    Coverage,
    InlierError,
    Library,
    Network,
    NetworkUnavailable,
    Reason,
    Stage,
    Verdict,
    read_picture,
    repair,
)
from inlier.engine.index.vectors import Centred, Vectors
from inlier.engine.indexing import reading
from inlier.engine.kinds import VECTORS
from inlier.engine.matching.judge import APPEARANCE
from inlier.engine.networks.catalogue import home
from inlier.engine.networks.runtime import Encoder
from inlier.engine.search import meaning
from inlier.engine.search.diffusion import diffused
from inlier.engine.search.sources.appearance import LIKENESS, order_of_showing
from inlier.engine.store import derived
from samples import blobs, crop, fill, jpeg, photo, run_sql, save

LOOKALIKES, WORDS = Network
NAMES = "astronaut", "cat", "coffee", "galaxies", "rocket", "tissue"

pytestmark = pytest.mark.usefixtures("quick")


@pytest.fixture
def root(tmp_path):
    fill(tmp_path / "photos", NAMES)
    return tmp_path / "photos"


@pytest.fixture
def filled(library, root, tiny):
    for network in Network:
        library.enable(network, tiny[network])
    library.index(root)
    return library


def rows(library, network):
    with library._store.reading() as reader:
        return dict(derived.every(reader, VECTORS[network]))


def count(library, table):
    with library._store.reading() as reader:
        return reader.value(f"SELECT count(*) FROM {table}")


def encoder(network):
    return Encoder(next(home().glob(f"{network}-*")))


def names(results):
    return [match.path.stem for match in results.matches]


def index_until(library, done, *folders):
    control = Control()
    library.index(
        *folders,
        control=control,
        on_progress=lambda at: (at.stage, at.done) == (Stage.EMBEDDING, done) and control.cancel(),
    )


def test_a_new_file_is_read_once_and_is_searchable_before_its_vectors(library, root, tiny, monkeypatch):
    monkeypatch.setattr(reading, "digest_of", opened := Mock(wraps=reading.digest_of))
    for network in Network:
        library.enable(network, tiny[network])
    index_until(library, 2, root)
    assert not library.status().unfinished and library.status().networks[WORDS].done == 2
    for name in NAMES:
        results = library.search(jpeg(crop(photo(name), 0.5)))
        assert (names(results)[0], results.coverage) == (name, Coverage(2, 6))
    library.index()
    assert opened.call_count == 6 and count(library, "stand_ins") == count(library, "waiting") == 0
    assert library.search_text("dog").coverage == Coverage(6, 6)


def test_offline_photos_have_vectors_from_their_thumbnails_until_they_return(library, root, tiny, tmp_path):
    library.index(root)
    root.rename(tmp_path / "away")
    library.enable(WORDS, tiny[WORDS])
    seen = []
    for _ in range(2):
        library.index(on_progress=seen.append)
    assert sum(at.stage is Stage.EMBEDDING for at in seen) == 6
    provisional, before = rows(library, WORDS), library.search_text("dog")
    (tmp_path / "away").rename(root)
    library.index()
    assert len(provisional) == 6 and rows(library, WORDS) != provisional and not count(library, "waiting")
    after = library.search_text("dog")
    assert after.coverage == before.coverage == Coverage(6, 6)
    assert [match.score for match in after.matches] != [match.score for match in before.matches]


def test_a_garbled_stand_in_gives_way_to_the_file(library, root, tiny):
    library.enable(LOOKALIKES, tiny[LOOKALIKES])
    index_until(library, 1, root)
    run_sql(library, "UPDATE stand_ins SET jpeg = x'00'")
    library.index()
    assert len(rows(library, LOOKALIKES)) == 6 and not count(library, "waiting")


def test_words_rank_by_the_networks_own_odds_and_set_weak_ones_apart(filled, root, monkeypatch):
    network = encoder(WORDS)
    odds = {
        name: 30 * network.picture(read_picture(root / f"{name}.jpg").pixels) @ network.text("a lazy dog") - 8
        for name in NAMES
    }
    monkeypatch.setattr(meaning, "least_fit", lambda _: np.median([*odds.values()]))
    results = filled.search_text("A lazy dog.")
    assert {match.path.stem: match.score for match in results.matches} == pytest.approx(odds, abs=0.3)
    assert [match.reason for match in results.matches] == [Reason.WORDS] * 3 + [Reason.WEAK] * 3
    assert {match.verdict for match in results.matches} == {Verdict.SIMILAR}
    assert names(filled.search_text("A lazy dog.", most_weak=1)) == names(results)[:4]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_names_are_found_in_any_case_and_accents_without_a_network(library, root, form):
    folder = root / unicodedata.normalize(form, "Café Zürich")
    for seed, name in enumerate(("100%_sure", "vacation")):
        save(blobs(seed), folder / f"{name}.jpg")
    library.index(root)
    for text in ("CAFÉ zür", "cafe", "zu\u0308rich"):
        assert sorted(names(library.search_text(text))) == ["100%_sure", "vacation"]
    assert names(library.search_text("cat")) == ["cat", "vacation"]
    assert names(library.search_text("cat", folder=folder)) == ["vacation"]
    assert names(library.search_text("%_")) == ["100%_sure"]
    assert not names(library.search_text(root.parent.name)) and not names(library.search_text("'; --\udcff"))
    for text in (" ", "a" * 1001):
        with pytest.raises(InlierError, match="some words"):
            library.search_text(text)


def test_a_name_comes_before_content_that_hardly_fits(filled, monkeypatch):
    monkeypatch.setattr(meaning, "least_fit", lambda _: 99)
    results = filled.search_text("rocket")
    assert names(results)[0] == "rocket"
    assert [match.reason for match in results.matches] == [Reason.NAME] + [Reason.WEAK] * 5


def test_a_fair_fit_is_weak_unless_some_photo_fits_clearly():
    assert meaning.least_fit(np.array([-6.0, -12])) > -6 > meaning.least_fit(np.array([-2.0, -6, -12])) > -12


def test_searches_follow_the_library(filled, root):
    assert len(filled.search_text("dog").matches) == 6
    (root / "cat.jpg").rename(root.parent / "cat.jpg")
    save(blobs(0), root / "new.jpg")
    filled.index()
    assert set(names(filled.search_text("dog"))) == {*NAMES, "new"} - {"cat"}
    (root.parent / "cat.jpg").rename(root / "cat.jpg")
    filled.index()
    assert set(names(filled.search_text("dog"))) == {*NAMES, "new"}
    (root / "cat.jpg").rename(root / "tabby.jpg")
    filled.index()
    assert "tabby" in names(filled.search_text("dog"))
    filled.relocate(root, root.rename(root.with_name("archive")))
    (found,) = [match for match in filled.search_text("archive tabby").matches if match.reason is Reason.NAME]
    assert found.path == root.with_name("archive") / "tabby.jpg"


def test_more_like_these_ranks_by_the_mean_of_their_vectors(filled):
    vectors = {picture: np.frombuffer(row, np.int8).astype(float) for picture, row in rows(filled, LOOKALIKES).items()}
    vectors = {picture: vector / np.linalg.norm(vector) for picture, vector in vectors.items()}
    centre = sum(vectors.values()) / 106
    vectors = {picture: (vector - centre) / np.linalg.norm(vector - centre) for picture, vector in vectors.items()}
    first, second, *others = filled.photos()
    others.sort(key=lambda other: -vectors[other.picture] @ (vectors[first.picture] + vectors[second.picture]))
    assert [match.photo for match in filled.more_like([first, second]).matches] == others


def test_centred_cosines_agree_with_a_plain_computation():
    random = np.random.default_rng(0)
    values = random.integers(-60, 127, (300, 37)).astype(np.int8)
    units = values / np.linalg.norm(values, axis=1, keepdims=True)
    plain = units - units.sum(axis=0) / 400
    plain /= np.linalg.norm(plain, axis=1, keepdims=True)
    centred = Vectors(np.arange(300), values).centred
    assert centred.cosines(centred.of(units[7])) == pytest.approx(plain @ plain[7], abs=1e-5)
    assert centred.at(np.arange(300)) == pytest.approx(plain, abs=1e-5)


def test_diffusion_puts_the_querys_kind_before_a_lone_stranger():
    values = np.random.default_rng(0).normal(0, 4, (300, 256))
    values[:15, 0] = values[15, 1] = 100
    values[15, 2:] *= 0.5
    query = np.eye(256)[:2].sum(axis=0)
    centred = Vectors(np.arange(300), values.astype(np.int8)).centred
    cosines = centred.cosines(centred.of(query / np.linalg.norm(query)))
    assert cosines.argmax() == 15 and set(np.argsort(-diffused(cosines, centred))[:15]) == set(range(15))


def test_a_search_works_before_any_vector_is_made(library, root, tiny):
    library.index(root)
    for network in Network:
        library.enable(network, tiny[network])
    results = library.search(jpeg(crop(photo("coffee"), 0.5)))
    assert (names(results)[0], results.coverage) == ("coffee", Coverage(0, 6))
    assert names(library.search_text("cat")) == ["cat"]


def test_appearance_alone_verifies_nothing(filled, monkeypatch):
    monkeypatch.setattr(Centred, "cosines", lambda self, _: np.ones(len(self.vectors.ids)))
    for stranger in (photo("motorcycle"), photo("coins"), blobs(1)):
        assert not any(match.verified for match in filled.search(jpeg(stranger)).matches)


def test_a_match_that_looks_unalike_is_likelier_to_be_chance(filled, monkeypatch):
    def odds_of_chance(cosine):
        monkeypatch.setattr(Centred, "cosines", lambda self, _: np.full(len(self.vectors.ids), cosine))
        chances = filled.search(jpeg(crop(photo("coffee"), 0.5))).matches[0].chances
        return chances["chance"] / chances["copy"]

    assert odds_of_chance(0.0) / odds_of_chance(0.7) == pytest.approx(3)
    assert odds_of_chance(1.0) / odds_of_chance(0.7) == pytest.approx(1)


def test_a_region_is_embedded_by_itself(filled, monkeypatch):
    shapes, embed = [], Encoder.picture
    monkeypatch.setattr(Encoder, "picture", lambda self, pixels: shapes.append(pixels.shape) or embed(self, pixels))
    assert names(filled.search(jpeg(photo("astronaut")), region=(100, 20, 250, 300)))[0] == "astronaut"
    assert shapes == [(300, 250, 3), (512, 512, 3)]  # the second is for its surroundings


def test_pictures_without_vectors_keep_their_places():
    random = np.random.default_rng(0)
    for share in (0.05, 0.5, 0.95, 1):
        odds, lacking = random.normal(-5, 3, 200), random.random(200) < share
        cosines = np.where(lacking, np.nan, random.random(200))
        blended = order_of_showing(odds, {APPEARANCE: cosines, LIKENESS: cosines})
        assert (odds.argsort().argsort() == blended.argsort().argsort())[lacking].all()


def test_disabling_drops_the_vectors_and_searches_go_on(filled):
    before = count(filled, "derived")
    filled.disable(LOOKALIKES)
    assert count(filled, "derived") == before - 6 and [*filled.status().networks] == [WORDS]
    assert filled.search(jpeg(photo("cat"))).coverage is None
    with pytest.raises(NetworkUnavailable, match="inlier enable lookalikes"):
        filled.more_like(filled.photos()[:1])


@pytest.mark.parametrize("harm", ["garbled", "gone"])
def test_a_lost_model_costs_no_vector_and_no_picture_search(filled, root, tiny, harm):
    vectors = rows(filled, WORDS)
    for graph in [*home().rglob("*.onnx")]:
        graph.write_bytes(graph.read_bytes()[::-1]) if harm == "garbled" else shutil.rmtree(graph.parent, True)
    assert filled.search(root / "cat.jpg").matches[0].verdict is Verdict.IDENTICAL
    with pytest.raises(NetworkUnavailable, match=r"damaged|not on this computer"):
        filled.search_text("dog")
    assert not any(enabled.installed for enabled in filled.status().networks.values())
    save(blobs(0), root / "new.jpg")
    assert filled.index().extracted == 1
    filled.enable(WORDS, tiny[WORDS])
    assert rows(filled, WORDS) == vectors and filled.search_text("dog").coverage == Coverage(6, 7)


def test_repair_keeps_the_networks_and_their_vectors(filled):
    vectors = rows(filled, WORDS)
    run_sql(filled, "UPDATE derived SET bytes = x'00' WHERE serial = (SELECT min(serial) FROM derived)")
    filled.close()
    assert repair(filled.location).was_damaged
    with Library(filled.location) as mended:
        assert rows(mended, WORDS) == vectors and [*mended.status().networks] == [*Network]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("strace"), reason="needs strace")
def test_commands_work_and_open_no_connection(root, tiny, tmp_path):
    environment = {**os.environ, "HOME": str(tmp_path / "home"), "XDG_DATA_HOME": str(tmp_path / "data")}
    for name in ("ORT_DISABLE_TELEMETRY", "CI"):  # onnxruntime keeps quiet on build servers by itself
        environment.pop(name, None)

    def inlier(*words):
        trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket,connect", "-o", tmp_path / "trace"]
        command = [*trace, sys.executable, "-c", "from inlier.cli.main import main; main()", *words, "--json"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        assert "AF_INET" not in (tmp_path / "trace").read_text()
        return [json.loads(line) for line in done.stdout.splitlines()]

    for network in Network:
        inlier("enable", network, "--from", tiny[network])
    inlier("index", root, "--workers", "1")
    cat, dog = inlier("search", "--text", "cat", "--text", "a dog?", "--top", "3")
    assert (cat["query"], dog["query"], dog["coverage"]) == ("cat", "a dog?", {"done": 6, "total": 6})
    assert [match["verdict"] for match in dog["matches"]] == ["similar"] * 3
    assert inlier("search", root / "cat.jpg")[0]["coverage"] == {"done": 6, "total": 6}
    assert len(inlier("search", "--more-like", root / "cat.jpg", root / "coffee.jpg")[0]["matches"]) == 4
    assert not (tmp_path / "home").exists()  # where the telemetry would keep its identifier
