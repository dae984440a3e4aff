"""What searches keep of the networks: each one's encoder and vectors, loaded when first needed."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from inlier.engine.index.vectors import Vectors
from inlier.engine.kinds import VECTORS
from inlier.engine.networks.catalogue import home, is_installed
from inlier.engine.results import Coverage, Network
from inlier.engine.store import decided, photos
from inlier.engine.store.connection import Reader

if TYPE_CHECKING:  # a library without networks never loads their runtime
    from inlier.engine.networks.runtime import Encoder


class Loaded:
    """One network, in one library."""

    def __init__(self, network: Network, basis: str, load: Callable[[Path], Encoder]) -> None:
        self.basis, self._kind, self._load = basis, VECTORS[network], load
        self._vectors, self._lock = Vectors.none(), threading.Lock()

    @property
    def is_installed(self) -> bool:
        return is_installed(self.basis)

    @cached_property
    def encoder(self) -> Encoder:
        return self._load(home() / self.basis)

    def vectors(self, reader: Reader) -> Vectors:
        with self._lock:
            self._vectors = self._vectors.brought_up_to_date(reader, self._kind)
            return self._vectors


class Networks:
    def __init__(self, load: Callable[[Path], Encoder]) -> None:
        self._load = load
        self._loaded: dict[Network, Loaded] = {}

    def get(self, reader: Reader, network: Network) -> Loaded | None:
        """Return None if it is switched off."""
        if not (basis := decided.networks(reader).get(network)):
            self._loaded.pop(network, None)
            return None
        loaded = self._loaded.get(network)
        if not loaded or loaded.basis != basis:
            loaded = self._loaded[network] = Loaded(network, basis, self._load)
        return loaded


def coverage_of(vectors: Vectors, reader: Reader) -> Coverage:
    return Coverage(len(vectors.ids), photos.count_present(reader))
