"""Failures that a user can act on. Their text is fit to show as it is."""

from pathlib import Path


class InlierError(Exception):
    """The base of every error that Inlier raises on purpose."""


class UnreadablePicture(InlierError):
    """A file is missing, is no picture, is broken, or is past a limit."""


class PassingFault(UnreadablePicture):
    """A file could not be read for a cause that may pass: memory, the disk, the network or another program's lock."""


class PastLimit(UnreadablePicture):
    """A file is larger or longer than Inlier takes, or needs too much time or memory."""


class BadDescriptor(UnreadablePicture):
    """A descriptor file is cut, garbled, too new, or was made with other tables."""


class BadModel(InlierError):
    """A model file is cut or garbled, or is something else."""

    def __init__(self) -> None:
        super().__init__("The model is damaged, or is not one that `inlier train` wrote.")


class NetworkUnavailable(InlierError):
    """The model for lookalikes or words is off, is missing or damaged, or could not be fetched."""


class UnsafeRemoval(InlierError):
    """Removing a duplicate might lose something."""


class LibraryError(InlierError):
    """A library cannot be opened or changed."""


class LibraryBusy(LibraryError):
    """Another window or command is indexing the library."""

    def __init__(self, location: Path, state: str = "is being updated by") -> None:
        super().__init__(
            f"The library {location} {state} another window or command. "
            "Try again when that has finished; searching works meanwhile."
        )


class LibraryDamaged(LibraryError):
    """Some of the library's bytes are not as they were written. `repair` mends it."""

    def __init__(self, location: Path) -> None:
        super().__init__(
            f"The library {location} is damaged. `inlier repair` mends it, and keeps the damaged file as a backup. "
            "Your photos are not affected."
        )
        self.location = location


class ForeignLibrary(LibraryError):
    """The file in the library's place belongs to another program."""
