import os

import pytest

import samples
from inlier.engine.api import Library

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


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
        yield empty
