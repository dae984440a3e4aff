"""The six lengths of a descriptor file, and how to know one."""

from pathlib import Path
from typing import NamedTuple

from inlier.engine.results import Excerpt, Source

MAGIC = b"INLD"
VERSION = 2
DESCRIPTOR_EXTENSION = ".inlier"


class Length(NamedTuple):
    name: str
    budget: int  # bytes
    most_features: int
    groups: int  # of ternary elements
    components: int  # of SCFV
    variances: bool = False
    masked: bool = False  # only 24 of a component's 32 mean bits
    has_words: bool = False  # its codes are long enough to give visual words
    version: int = VERSION  # of the format

    @property
    def has_frames_and_colour(self) -> bool:
        return self.version > 1

    @property
    def label(self) -> str:
        """Its name among the lengths of all versions."""
        return f"{self.name} v{self.version}"


LENGTHS = (
    Length("512", 512, 250, 5, 64, masked=True),
    Length("1k", 1024, 250, 5, 96),
    Length("2k", 2048, 250, 10, 120),
    Length("4k", 4096, 300, 24, 130, variances=True, has_words=True),
    Length("8k", 8192, 500, 24, 180, variances=True, has_words=True),
    Length("16k", 16384, 650, 24, 220, variances=True, has_words=True),
)
BY_VERSION = {
    1: (
        Length("512", 512, 250, 5, 96, masked=True, version=1),
        Length("1k", 1024, 250, 5, 120, version=1),
        Length("2k", 2048, 250, 10, 140, version=1),
        Length("4k", 4096, 300, 16, 130, variances=True, version=1),
        Length("8k", 8192, 500, 20, 180, variances=True, version=1),
        Length("16k", 16384, 650, 32, 220, variances=True, version=1),
    ),
    VERSION: LENGTHS,
}
READABLE = tuple(length for lengths in BY_VERSION.values() for length in lengths)
BY_NAME = {length.name: length for length in LENGTHS}
DESCRIPTOR_SIZES = tuple(BY_NAME)
MOST_FEATURES = LENGTHS[-1].most_features


def is_descriptor(source: Source) -> bool:
    if isinstance(source, Excerpt):
        return False
    if isinstance(source, bytes):
        return source.startswith(MAGIC)
    try:
        if not Path(source).is_file():
            return False
        with Path(source).open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC or Path(source).suffix.lower() == DESCRIPTOR_EXTENSION
    except OSError, ValueError:
        return False
