"""Whether a photo's file can be opened, and is likely to be as it was indexed."""

import os
import stat
from contextlib import suppress

from inlier.engine.results import Photo

_WINDOWS_NOT_LOCAL = stat.FILE_ATTRIBUTE_OFFLINE | 0x40000 | 0x400000  # and RECALL_ON_OPEN, RECALL_ON_DATA_ACCESS
_MACOS_DATALESS = 0x40000000


def is_placeholder(status: os.stat_result) -> bool:
    """Whether opening the file would download it."""
    windows, macos = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return bool(windows & _WINDOWS_NOT_LOCAL or macos & _MACOS_DATALESS)


def is_at_hand(photo: Photo) -> bool:
    """Whether the file seems to be as it was indexed, and opening it would download nothing."""
    with suppress(OSError):
        status = photo.path.stat()
        return photo.online and status.st_size == photo.file_size and not is_placeholder(status)
    return False
