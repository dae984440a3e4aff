"""The calls that need no library. Like those of `library`, each imports the layer that does its work."""

from typing import TYPE_CHECKING

from inlier.engine.results import Advice, Comparison, Description, Network, Region, Source

if TYPE_CHECKING:
    from inlier.engine.images.document import Picture
    from inlier.engine.model.file import Model


def describe(
    source: Source, model: Model | None = None, region: tuple[int, int, int, int] | None = None
) -> Description:
    """Find the keypoints of a picture, or of a region of it, and their relevance."""
    from inlier.engine.search.description import describe

    return describe(source, model or _shipped_model(), Region(*region) if region else None)


def match(a: Source, b: Source, model: Model | None = None) -> Comparison:
    """Compare two pictures or descriptor files. `a` is the query."""
    from inlier.engine.search.pairs import match

    return match(a, b, model or _shipped_model())


def descriptor(source: Source, size: str = "4k", model: Model | None = None) -> bytes:
    """Make the bytes of a descriptor file, at one of DESCRIPTOR_SIZES."""
    from inlier.engine.search.description import write_descriptor

    return write_descriptor(source, size, (model or _shipped_model()).extractor)


def advise(description: Description, region: tuple[int, int, int, int] | None = None) -> Advice:
    """Say whether a described picture, or a region of it, has enough to search with, and where a better box lies."""
    from inlier.engine.search.advice import advice_on

    return advice_on(description, Region(*region) if region else None)


def read_picture(source: Source, longest: int | None = None) -> Picture:
    """Decode upright sRGB pixels, shrunk to `longest` if they are larger, with the original's size."""
    from inlier.engine.images.decode import decode

    return decode(source, lambda width, height: longest / max(width, height) if longest else 1)


def seconds_to_fill(network: Network, photos: int) -> float:
    """Reckon how long this computer needs to make a network's vectors for some photos."""
    from inlier.engine.isolation import all_cores
    from inlier.engine.networks.pace import seconds_a_photo

    return photos * seconds_a_photo(network) / all_cores()


def _shipped_model() -> Model:
    from inlier.engine.model.file import shipped_model

    return shipped_model()
