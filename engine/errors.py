"""Failures that a user can act on. Their text is fit to show as it is."""


class InlierError(Exception):
    """The base of every error that Inlier raises on purpose."""


class UnreadablePicture(InlierError):
    """A file is missing, is no picture, is broken, or is past a limit."""


class LibraryError(InlierError):
    """A library cannot be opened or changed."""


class LibraryBusy(LibraryError):
    """Another writer has the library."""
