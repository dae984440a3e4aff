"""Getting, converting and running the networks."""

import errno
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import close_session

from inlier.engine.api import Cancelled, Control, Network, NetworkUnavailable, Stage, download_size
from inlier.engine.networks.catalogue import home
from inlier.engine.networks.install import install
from inlier.engine.networks.runtime import Encoder
from samples import photo
from tiny_networks import PATCH, SIDE, Plain

LOOKALIKES, WORDS = Network


def encoder(network, folder=None):
    return Encoder(home() / install(network, folder, Control(), lambda _: None))


def assert_alike(converted, plain):
    """Random networks give all inputs much the same vector, so their differences must agree too."""
    plain = np.array(plain) / np.linalg.norm(plain, axis=1, keepdims=True)
    assert (np.sum(converted * plain, axis=1) > 0.999).all()
    assert np.linalg.norm(converted - plain) < 0.2 * np.linalg.norm(plain - plain.mean(axis=0))


def pictures(across, down):
    return [np.array(photo(name).resize((across * PATCH, down * PATCH))) for name in ("cat", "rocket", "astronaut")]


@pytest.mark.parametrize("grid", [(14, 10), (10, 14)])
def test_dinov2_agrees_with_a_plain_forward_pass(tiny, grid):
    converted, plain = encoder(LOOKALIKES, tiny[LOOKALIKES]), Plain(tiny[LOOKALIKES])
    assert_alike([*map(converted.picture, pictures(*grid))], [*map(plain.dinov2, pictures(*grid))])


def test_siglip_agrees_with_a_plain_forward_pass(tiny):
    converted, plain = encoder(WORDS, tiny[WORDS]), Plain(tiny[WORDS])
    assert_alike([*map(converted.picture, pictures(SIDE, SIDE))], [*map(plain.siglip_picture, pictures(SIDE, SIDE))])
    typed = {"  A Dog! ": "a dog", "cat,\tcoffee": "cat coffee", "fox " * 99: "fox " * 99, "night\udcff": "night"}
    assert_alike([*map(converted.text, typed)], [*map(plain.siglip_text, typed.values())])


def test_download_is_converted_once_and_dropped(hub, library):
    assert download_size(WORDS)
    seen = []
    library.enable("words", on_progress=seen.append)
    assert {at.stage for at in seen} == {Stage.DOWNLOADING, Stage.CONVERTING}
    assert not [*home().rglob("*.safetensors")] and not download_size(WORDS)
    hub.requests.clear()
    library.disable("words")
    library.enable("words")
    assert library.status().networks[WORDS].installed and not hub.requests


@pytest.mark.parametrize(
    ("fault", "message"), [("page", "a proxy's"), ("refusal", "answered 403"), ("cut", "goes on where it stopped")]
)
def test_a_failed_download_says_why_and_keeps_what_has_arrived(hub, library, fault, message):
    for hub.fault, said in (("cut", "could not be fetched"), (fault, message)):
        with pytest.raises(NetworkUnavailable, match=said):
            library.enable(LOOKALIKES)
    assert not library.status().networks
    hub.fault = None
    library.enable(LOOKALIKES)
    name, start = hub.requests[-1]
    assert name == "model.safetensors" and start > 0


def test_a_garbled_download_is_dropped_and_a_server_without_ranges_will_do(hub, library):
    for hub.fault, said in (("garbled", "arrived damaged"), ("cut", "could not be fetched")):
        with pytest.raises(NetworkUnavailable, match=said):
            library.enable(LOOKALIKES)
    hub.fault = "no ranges"
    library.enable(LOOKALIKES)
    assert library.status().networks[LOOKALIKES].installed


def test_no_network_says_so(hub, library):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(NetworkUnavailable, match=r"could not be fetched from 127\.0\.0\.1"):
        library.enable(WORDS)


@pytest.mark.parametrize("stage", [Stage.DOWNLOADING, Stage.CONVERTING])
def test_cancelling_enables_nothing_and_fetches_nothing_twice(hub, library, stage):
    control = Control()
    with pytest.raises(Cancelled):
        library.enable(
            WORDS, control=control, on_progress=lambda at: at.stage is stage and at.done and control.cancel()
        )
    assert not library.status().networks
    library.enable(WORDS)
    assert len(set(hub.requests)) == len(hub.requests)


def test_a_full_disk_is_named_before_and_during_the_work(hub, library, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    for owner, name, fault, said in (
        (shutil, "disk_usage", lambda _: SimpleNamespace(free=10), "MB free on the disk"),
        (Path, "write_bytes", full, "No space left on device. Free some space"),
    ):
        with monkeypatch.context() as patch, pytest.raises(NetworkUnavailable, match=said):
            patch.setattr(owner, name, fault)
            library.enable(WORDS)
    library.enable(WORDS)
    assert len(hub.requests) == 3


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", lambda data: data[:-99], "is damaged, or is not like"),
        ("model.safetensors", lambda data: b"version https://git-lfs.github.com/spec/v1", "is damaged, or is not like"),
        ("model.safetensors", lambda data: data[:-99] + bytes(99), "is not as google/siglip"),
        ("config.json", lambda data: b"<html>", "is damaged, or is not like"),
        ("config.json", lambda data: data.replace(b"siglip", b"clip"), "it is a clip"),
        ("spiece.model", lambda data: data[:50], "is damaged, or is not like"),
    ],
)
def test_a_bad_folder_is_refused(hub, tiny, library, tmp_path, name, change, message):
    file = shutil.copytree(tiny[WORDS], tmp_path / "model") / name
    file.write_bytes(change(file.read_bytes())) if change else file.unlink()
    with pytest.raises(NetworkUnavailable, match=message):
        library.enable(WORDS, file.parent)
    assert not library.status().networks and not hub.requests
    assert [path.name for path in home().glob("*") if path.is_dir()] == []


def test_the_real_dinov2_knows_a_cat_from_its_crop_and_a_motorcycle_from_another_view():
    try:
        real = encoder(LOOKALIKES)
    except NetworkUnavailable as error:
        pytest.skip(str(error))
    names = "cat", "motorcycle", "coffee", "astronaut", "rocket"
    vectors = np.array([real.picture(np.array(photo(name))) for name in names])
    asked = photo("cat").crop((100, 0, 350, 300)).convert("L").convert("RGB"), photo("motorcycle_right.png")
    cosines = np.array([vectors @ real.picture(np.array(image)) for image in asked])
    assert ((cosines > 0.6) == np.eye(2, len(names), dtype=bool)).all()


def test_a_download_goes_on_by_itself_after_a_break(hub, library):
    def mend_once_it_has_broken(_):
        hub.fault = None if hub.requests[-1:] == [("model.safetensors", 0)] else hub.fault

    hub.fault = "cut"
    library.enable(LOOKALIKES, on_progress=mend_once_it_has_broken)
    assert [start > 0 for name, start in hub.requests if name == "model.safetensors"] == [False, True]


@pytest.mark.parametrize(
    ("name", "value"),
    [("ALL_PROXY", "socks://127.0.0.1:9"), ("HTTPS_PROXY", "127.0.0.1:port"), ("SSL_CERT_FILE", "no such file")],
)
def test_settings_that_the_client_refuses_are_named(hub, library, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    close_session()
    with pytest.raises(NetworkUnavailable, match=f"can't be used.*{name}"):
        library.enable(LOOKALIKES)
