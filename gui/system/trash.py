"""The system's trash. Nothing here deletes a file."""

import ctypes
import os
import sys
from pathlib import Path

from PySide6.QtCore import QFile

_DRIVE_FIXED = 3


def move_to_trash(path: Path) -> Path | None:
    """Return the file's place in the trash, if the system tells it. Raise OSError if it has to stay."""
    try:
        file = QFile(os.fsencode(path).decode())
    except UnicodeDecodeError:  # Qt would drop or replace the odd bytes, and so name another file
        raise OSError("its name is not valid Unicode, so rename it first") from None
    if _may_lack_a_bin(path):
        raise OSError("network and removable drives have no Recycle Bin to rely on")
    if not os.access(path.parent, os.W_OK):  # on Linux, Qt would still put a link to the file in the trash
        raise OSError("its folder is read-only")
    if not file.moveToTrash():
        raise OSError("there is no trash that can take it, and Inlier never deletes a file")
    return Path(file.fileName()) if file.fileName() else None


def _may_lack_a_bin(path: Path) -> bool:
    """Without a bin, Windows deletes for good unless Qt stops it in time. Other systems only ever move the file."""
    if sys.platform == "win32":
        return ctypes.windll.kernel32.GetDriveTypeW(path.resolve().anchor) != _DRIVE_FIXED
    return False
