"""The networks that Inlier can use: where each is published, and where it is kept once it is converted."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from inlier.engine.paths import default_location
from inlier.engine.results import Network

CONFIG, WEIGHTS, PIECES = "config.json", "model.safetensors", "spiece.model"  # as their publishers name them
MANIFEST, PICTURE_GRAPH, TEXT_GRAPH = "network.json", "picture.onnx", "text.onnx"
_RECIPE = 1  # counts the changes to conversion that alter the vectors


class Pinned(NamedTuple):
    size: int
    sha256: str


class Published(NamedTuple):
    repository: str  # on the Hugging Face hub
    revision: str
    files: Mapping[str, Pinned]
    multiplications: float  # for one picture

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())


PUBLISHED = {
    Network.LOOKALIKES: Published(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        {
            CONFIG: Pinned(547, "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d"),
            WEIGHTS: Pinned(88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"),
        },
        multiplications=3e9,
    ),
    Network.WORDS: Published(
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        {
            CONFIG: Pinned(432, "cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688"),
            PIECES: Pinned(798_330, "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec"),
            WEIGHTS: Pinned(812_672_320, "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"),
        },
        multiplications=17.5e9,
    ),
}


def download_size(network: Network) -> int:
    """Say how many bytes enabling a network would download, which is none if it is on this computer."""
    return 0 if is_installed(published_basis(network)) else PUBLISHED[network].size


def basis_of(network: Network, sha256: str) -> str:
    """Name a converted network by its weights. Vectors of two bases can't be compared."""
    return f"{network}-{_RECIPE}-{sha256[:16]}"


def published_basis(network: Network) -> str:
    return basis_of(network, PUBLISHED[network].files[WEIGHTS].sha256)


def home() -> Path:
    """Give the folder of the converted networks, which all of a user's libraries share."""
    return default_location().with_name("networks")


def is_installed(basis: str) -> bool:
    return (home() / basis / MANIFEST).is_file()
