"""Failures that a user can act on. Their text is fit to show as it is."""


class InlierError(Exception):
    """The base of every error that Inlier raises on purpose."""


class UnreadablePicture(InlierError):
    """A file is missing, is no picture, is broken, or is past a limit."""


class PassingFault(UnreadablePicture):
    """A file could not be read for a cause that may pass: memory, the disk, the network or another program's lock."""


class BadDescriptor(UnreadablePicture):
    """A descriptor file is cut, garbled, too new, or was made with other tables."""


class UnsafeRemoval(InlierError):
    """Removing a duplicate might lose something."""


class LibraryError(InlierError):
    """A library cannot be opened or changed."""


class LibraryBusy(LibraryError):
    """Another writer has the library."""
