"""What a library has learned of topics, and the archive that holds it."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inlier.engine.tables import read_arrays
from inlier.engine.topics.bags import Bag
from inlier.engine.topics.codes import Fit
from inlier.engine.topics.dictionary import Dictionary
from inlier.engine.topics.signature import STRENGTH_BITS, SignatureCode

_STORED_SCALE = 4096  # keeps small probabilities within half precision


@dataclass(frozen=True, eq=False)
class TopicModel:
    name: str
    dictionary: Dictionary
    strength_bits: int  # of each hit in a signature
    rarity: np.ndarray  # per word
    broad: np.ndarray  # for each topic of the dictionary, the one under which it is browsed
    weights: np.ndarray  # (everywhere, then each region) x topic
    regions: np.ndarray  # region x a point on the unit sphere
    gap_frequencies: np.ndarray

    @classmethod
    def of(cls, dictionary: Dictionary, **tables: np.ndarray) -> TopicModel:
        """Name a new model, and round it as storing will."""
        return cls.from_bytes(_archive(dictionary, tables))

    @classmethod
    def from_bytes(cls, data: bytes) -> TopicModel:
        arrays = read_arrays(io.BytesIO(data))
        if "stored" in arrays:
            del arrays["penalties"]
            return cls._from_dense(**arrays)
        name, shares = _name_of(*arrays.values()), arrays.pop("shares").astype(np.float32) / _STORED_SCALE
        dictionary = Dictionary(arrays.pop("starts"), arrays.pop("topics"), shares)
        return cls(name, dictionary, STRENGTH_BITS, **arrays)

    @classmethod
    def _from_dense(cls, stored: np.ndarray, **tables: np.ndarray) -> TopicModel:
        """Read what 0.1.0 stored: a table of word x topic, whose topics are all broad, and which weighs no words."""
        (vocabulary, count), dictionary = stored.shape, Dictionary.dense(stored.astype(np.float32) / _STORED_SCALE)
        return cls(_name_of(stored), dictionary, 0, np.ones(vocabulary, np.float32), np.arange(count), **tables)

    def to_bytes(self) -> bytes:
        names = "rarity", "broad", "weights", "regions", "gap_frequencies"
        return _archive(self.dictionary, {name: getattr(self, name) for name in names})

    @cached_property
    def signature_code(self) -> SignatureCode:
        return SignatureCode(self.gap_frequencies.tolist(), self.strength_bits)

    def fit(self, words: np.ndarray) -> Fit:
        return Fit.of(Bag.of(words, self.rarity), self.dictionary)

    def query(self, bits: str, place: tuple[float, float] | None = None) -> np.ndarray:
        """Turn a signature into a weighted vector over all topics, to multiply photos' codes by."""
        code, vector = self.signature_code.decode(bits), np.zeros(self.dictionary.size, np.float32)
        vector[code["topic"]] = code["strength"]
        return vector * self._weights_near(place) / (np.linalg.norm(vector) or 1)

    def _weights_near(self, place: tuple[float, float] | None) -> np.ndarray:
        if place is None or not len(self.regions):
            return self.weights[0]
        return self.weights[1 + (self.regions @ on_sphere(np.array([place]))[0]).argmax()]


def _archive(dictionary: Dictionary, tables: dict[str, np.ndarray]) -> bytes:
    file, shares = io.BytesIO(), (dictionary.shares * _STORED_SCALE).astype(np.float16)
    np.savez(file, allow_pickle=False, starts=dictionary.starts, topics=dictionary.topics, shares=shares, **tables)
    return file.getvalue()


def _name_of(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:6]


def on_sphere(places: np.ndarray) -> np.ndarray:
    latitude, longitude = np.radians(places).T
    return np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )
