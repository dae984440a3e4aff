"""Short names for a model's groups of tables, by which a library knows what its rows were made with."""

import hashlib
import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from inlier.engine.errors import BadModel

_RANKER_OF_0_1_0 = {"weights": "3e92ad812adc", "fusion": "b1a8a7759c13", "decisions": "94406541e11a"}


def fingerprints_of(file: bytes) -> dict[str, str]:
    """Name each group by its arrays' sizes and checksums in the archive's directory, without reading the arrays."""
    groups = defaultdict(list)
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive:
            for member in archive.infolist():
                groups[member.filename.partition(".")[0]].append((member.filename, member.file_size, member.CRC))
    except Exception as error:  # zipfile raises nearly anything on a garbled file.
        raise BadModel from error
    return {group: hashlib.sha256(repr(sorted(members)).encode()).hexdigest()[:12] for group, members in groups.items()}


def is_intact(file: bytes) -> bool:
    """Whether every array of an archive passes its checksum."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(file)) as archive:
        return archive.testzip() is None
    return False


def has_ranker_of_0_1_0(fingerprints: Mapping[str, str]) -> bool:
    """Whether a model of format 1 has the ranker that shipped with it, and so none of the user's own."""
    return _RANKER_OF_0_1_0.items() <= fingerprints.items()
