import os

import pytest

from inlier.cli.main import tune_process

tune_process()  # before numpy loads, as in the app

import samples
import tiny_networks
from hub import serving
from in_process import InProcessWorkers
from inlier.engine.api import Library, Network

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if windows := os.environ.get("WINDIR"):  # without a screen, Qt does not look for Windows' fonts
    os.environ.setdefault("QT_QPA_FONTDIR", rf"{windows}\Fonts")


@pytest.fixture(autouse=True)
def _own_default_library(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user data")


@pytest.fixture(scope="session")
def album(tmp_path_factory):
    """A folder with a JPEG of each sample photo. Tests must not change it."""
    folder = tmp_path_factory.mktemp("album")
    samples.fill(folder)
    return folder


@pytest.fixture(scope="session")
def indexed(album, tmp_path_factory):
    """A library of the album. Tests must not change it."""
    with Library(tmp_path_factory.mktemp("library")) as library:
        library.index(album)
        yield library


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library") as empty:
        # So that no test passes only because a picture has the id of its content.
        samples.run_sql(empty, "INSERT INTO sqlite_sequence (name, seq) VALUES ('pictures', 1000)")
        yield empty


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a tiny model for each network."""
    folder = tmp_path_factory.mktemp("models")
    return {
        Network.LOOKALIKES: tiny_networks.write_dinov2(folder / "dinov2"),
        Network.WORDS: tiny_networks.write_siglip(folder / "siglip"),
    }


@pytest.fixture
def hub(tiny, monkeypatch):
    with serving(tiny, monkeypatch) as server:
        yield server


@pytest.fixture
def quick(monkeypatch):
    """Index without starting processes, for tests that refresh many times."""
    monkeypatch.setattr("inlier.engine.indexing.stint.Workers", InProcessWorkers)
