"""All that is computed from a picture and kept. To add a kind, add it to KINDS: the backfill does the rest.

A refresh that finds nothing new loads this module too, so it imports no kernels.
"""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from inlier.engine.images.metadata import Metadata
from inlier.engine.results import Network, Stage

if TYPE_CHECKING:
    from inlier.engine.analysis import Analysis


@dataclass(frozen=True)
class Kind:
    """Something that is made from a picture's pixels, in a worker process."""

    name: str
    make: Callable[[Analysis], bytes]  # it is pickled, so it must be a module's own function
    tables: tuple[str, ...] = ()  # the extractor's groups of tables that the bytes depend on
    # For each later fix to `make` or to a decoder: the extensions of the files to read again, or None for all.
    fixes: tuple[Collection[str] | None, ...] = ()

    @property
    def version(self) -> int:
        return 1 + len(self.fixes)

    def basis(self, fingerprints: Mapping[str, str]) -> str:
        """Name the tables behind this kind in a model. Models that share them share its rows."""
        return " ".join(fingerprints[group] for group in self.tables)


class SecondaryKind(NamedTuple):
    """Something that is made from another kind, so that it needs no photo."""

    name: str
    source: str
    stage: Stage
    # Given a Reader, it loads what it needs and returns the function from the source's bytes to its own.
    maker: Callable[[Any], Callable[[bytes], bytes]]


class Facts(NamedTuple):
    """The metadata kind. Listings sort by these, so the record has them as columns too."""

    width: int
    height: int
    taken: str | None = None
    camera: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    damaged: bool = False
    exposed: str | None = None
    caption: str | None = None
    keywords: str | None = None  # one on each line
    rating: int | None = None
    page: int | None = None
    time: float | None = None
    pages: int | None = None
    duration: float | None = None

    def with_metadata(self, metadata: Metadata) -> Facts:
        latitude, longitude = metadata.place or (None, None)
        return self._replace(
            taken=metadata.taken.isoformat() if metadata.taken else None,
            camera=metadata.camera,
            latitude=latitude,
            longitude=longitude,
            exposed=metadata.exposed.isoformat() if metadata.exposed else None,
            caption=metadata.caption,
            keywords="\n".join(metadata.keywords) or None,
            rating=metadata.rating,
        )

    def to_bytes(self) -> bytes:
        return json.dumps(self, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Facts:
        return cls(*json.loads(data))


def _metadata(analysis: Analysis) -> bytes:
    picture = analysis.picture
    facts = Facts(picture.width, picture.height, damaged=picture.damaged, **picture.position._asdict())
    facts = facts._replace(pages=picture.pages, duration=picture.duration)
    return facts.with_metadata(picture.metadata).to_bytes()


def _thumbnail(analysis: Analysis) -> bytes:
    return analysis.thumbnail_jpeg


def _dense(analysis: Analysis) -> bytes:
    return analysis.dense.tobytes()


def _scfv(analysis: Analysis) -> bytes:
    return analysis.scfv.to_bytes()


def _words(analysis: Analysis) -> bytes:
    return analysis.words.tobytes()


def _features(analysis: Analysis) -> bytes:
    return analysis.features.to_bytes()


def _stand_in(analysis: Analysis) -> bytes:
    return analysis.stand_in_jpeg


METADATA = Kind("metadata", _metadata)
THUMBNAIL = Kind("thumbnail", _thumbnail)
DENSE = Kind("dense", _dense, ("relevance", "mixture", "texture", "colour"))
SCFV = Kind("scfv", _scfv, ("relevance", "mixture"))
WORDS = Kind("words", _words, ("relevance", "vocabulary"))
FEATURES = Kind("features", _features, ("relevance", "ternary"))

KINDS = [METADATA, THUMBNAIL, DENSE, SCFV, WORDS, FEATURES]
INDEXED = (WORDS.name, DENSE.name)  # the search index is made of these
VECTORS = {Network.LOOKALIKES: "appearance", Network.WORDS: "meaning"}  # the basis of each names its network
STAND_IN = Kind("stand-in", _stand_in)  # for a new file, until its vectors are made
TOPIC_CODE = "topic code"  # it is made from WORDS; its basis is the name of the library's topic dictionary
TOPIC_CODE_FIXES = (None,)  # the codes of 0.1.0 have too few hits to compare
