"""What a worker can say of a file without decoding its pixels."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.decode import opened
from inlier.engine.images.faults import explaining_faults
from inlier.engine.images.metadata import Metadata, Sidecar
from inlier.engine.images.sidecars import read_sidecars


class Header:
    def __init__(self, file: Path) -> None:
        self._file = file

    def revision(self) -> tuple[Metadata, bool]:
        """Give the file's metadata, and whether Inlier 0.1.0 misread its pictures."""
        with explaining_faults(), opened(self._file) as document:
            return document.metadata, document.was_misread

    def company(self, sidecars: Sequence[Path], is_beside_still: bool) -> tuple[Sidecar | None, bool]:
        """Give what its sidecars say, or None if they can't be read now; and whether it is a Live Photo's film."""
        sidecar, is_film = None, False
        with suppress(OSError):
            sidecar = read_sidecars(sidecars)
        if is_beside_still:
            with suppress(UnreadablePicture), explaining_faults(), opened(self._file) as document:
                is_film = document.is_like_a_live_photo
        return sidecar, is_film
