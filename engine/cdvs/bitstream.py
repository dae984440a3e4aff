"""Descriptor files. The format is Inlier's own, not ISO's."""

import hashlib
import struct
import zlib
from bisect import bisect_right
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from inlier.engine.cdvs import coarse
from inlier.engine.cdvs.canvas import canvas_size
from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.lengths import BY_VERSION, MAGIC, VERSION, Length
from inlier.engine.cdvs.locations import LocationContexts, histogram
from inlier.engine.cdvs.scfv import COMPONENTS, DIMENSIONS, Mixture, Scfv, ScfvWeights
from inlier.engine.cdvs.ternary import GROUP, TRITS, Ternary, pack_symbols
from inlier.engine.errors import BadDescriptor
from inlier.engine.images.formats import PIXEL_LIMIT
from inlier.engine.tables import Tables

_HEADER = struct.Struct("<4sBB4sIIH")  # magic, version, length, tables, width, height, features
_CHECKSUM = 4
_HALF_IMPORTANT = 100  # the rank at which a feature counts half in the SCFV; later ones are more often clutter
_GARBLED = "the descriptor file is cut short or garbled; ask for it again"


@dataclass(frozen=True, eq=False)
class Descriptor:
    length: Length
    size: tuple[int, int]  # of the original
    scfv: Scfv
    features: Features
    colour: np.ndarray | None  # a unit vector; version 1 has none


@dataclass(frozen=True, eq=False)
class Codec:
    ternary: Ternary
    mixture: Mixture
    weights: ScfvWeights
    locations: LocationContexts
    colour: Tables  # those that made the colour vector

    @cached_property
    def fingerprints(self) -> dict[int, bytes]:
        """For each version, a checksum of every table that gives a file's bits their meaning."""
        of_cdvs = (*astuple(self.ternary), *astuple(self.mixture), self.weights.masks, *astuple(self.locations))
        return {1: _checksum_of(of_cdvs), VERSION: _checksum_of((*of_cdvs, *astuple(self.colour)))}

    def encode(self, extraction: Extraction, colour: np.ndarray, size: tuple[int, int], length: Length) -> bytes:
        """Write a descriptor file with as many of the best features as fit."""
        importance = 1 / (1 + np.arange(len(extraction.points)) / _HALF_IMPORTANT)
        fisher = self.mixture.fisher(extraction.descriptors, importance)
        scfv = Scfv.compress(fisher, length.components, length.variances)
        signs = np.unpackbits(scfv.words.view(np.uint8), axis=1, bitorder="little")[self._sent(scfv.kept, length)]
        global_part = np.packbits(np.concatenate([scfv.kept, signs])).tobytes()
        symbols = self.ternary.symbols(extraction.descriptors)[: length.most_features, : GROUP * length.groups]
        positions = np.column_stack([extraction.points["x"], extraction.points["y"]])
        frames, colour_bits = coarse.pack_frames(extraction.points), coarse.pack_colour(colour)
        kind = MAGIC, length.version, BY_VERSION[length.version].index(length), self.fingerprints[length.version]

        def with_features(count: int) -> bytes:
            counts, order = histogram(positions[:count], extraction.size)
            trits = np.pad(symbols[order].ravel(), (0, -symbols[order].size % len(TRITS))).reshape(-1, len(TRITS))
            body = _HEADER.pack(*kind, *size, count) + global_part + (trits @ TRITS).astype(np.uint8).tobytes()
            if length.has_frames_and_colour:
                body += frames[order].tobytes() + colour_bits.tobytes()
            body += self.locations.encode(counts)
            return body + zlib.crc32(body).to_bytes(_CHECKSUM, "little")

        # Bisection only ever settles on a count that it has seen fit, and a file without features always does.
        fitting = bisect_right(range(len(symbols) + 1), length.budget, key=lambda count: len(with_features(count)))
        return with_features(fitting - 1)

    def decode(self, data: bytes) -> Descriptor:
        length, size, count = self._read_header(data)
        rest = np.frombuffer(data[_HEADER.size : -_CHECKSUM], np.uint8)

        def take(byte_count: int) -> np.ndarray:
            nonlocal rest
            if byte_count > len(rest):
                raise BadDescriptor(_GARBLED)
            taken, rest = rest[:byte_count], rest[byte_count:]
            return taken

        kept = np.unpackbits(take(COMPONENTS // 8)).view(bool)
        sent = self._sent(kept, length)
        signs = np.zeros(sent.shape, np.uint8)
        signs[sent] = np.unpackbits(take(sent.sum() // 8))
        scfv = Scfv(kept, np.packbits(signs, axis=1, bitorder="little").view("<u4"))

        elements = GROUP * length.groups
        trits = take(-(-count * elements // len(TRITS)))[:, None] // TRITS % 3
        symbols = trits.ravel()[: count * elements].astype(np.uint8).reshape(count, elements)
        scales_and_angles, colour = np.empty((count, 0)), None
        if length.has_frames_and_colour:
            scales_and_angles = coarse.unpack_frames(take(count))
            colour = coarse.unpack_colour(take(coarse.COLOUR_BYTES))
        canvas = canvas_size(*size)
        positions = self.locations.decode(rest.tobytes(), canvas, count)
        if len(positions) != count:
            raise BadDescriptor(_GARBLED)
        frames = np.column_stack([positions, scales_and_angles])
        return Descriptor(length, size, scfv, Features.from_codes(canvas, frames, pack_symbols(symbols)), colour)

    def _read_header(self, data: bytes) -> tuple[Length, tuple[int, int], int]:
        if not data.startswith(MAGIC) or len(data) < _HEADER.size + _CHECKSUM:
            raise BadDescriptor(_GARBLED)
        _, version, index, fingerprint, width, height, count = _HEADER.unpack_from(data)
        if zlib.crc32(data[:-_CHECKSUM]).to_bytes(_CHECKSUM, "little") != data[-_CHECKSUM:]:
            raise BadDescriptor(_GARBLED)
        if version > VERSION:
            raise BadDescriptor("the descriptor file is from a newer version of Inlier; update Inlier to read it")
        if version not in BY_VERSION:
            raise BadDescriptor(_GARBLED)
        if fingerprint != (own := self.fingerprints[version]):
            raise BadDescriptor(
                f"the descriptor file was made with other trained tables ({fingerprint.hex()}) than those in use here "
                f"({own.hex()}); both sides need a library with the same model"
            )
        lengths = BY_VERSION[version]
        if index >= len(lengths) or count > lengths[index].most_features or not 0 < width * height <= PIXEL_LIMIT:
            raise BadDescriptor(_GARBLED)
        return lengths[index], (width, height), count

    def _sent(self, kept: np.ndarray, length: Length) -> np.ndarray:
        """Kept component x bit."""
        if length.masked:
            return self.weights.masks[kept] > 0
        return np.ones((kept.sum(), DIMENSIONS * (1 + length.variances)), bool)


def _checksum_of(tables: tuple[np.ndarray, ...]) -> bytes:
    return hashlib.sha256(b"".join(table.astype("<f4").tobytes() for table in tables)).digest()[:4]
