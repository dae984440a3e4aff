"""Moving spare copies to the system's trash. Nothing here deletes a file."""

import ctypes
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QFile

from inlier.engine.api import InlierError, Library, Member, UnsafeRemoval
from inlier.gui import words
from inlier.gui.tasks import Task

STAGE = "Moving to the trash"
_DRIVE_FIXED = 3


def discard(library: Library, members: Sequence[Member], task: Task) -> dict[Member, str | None]:
    """For each member that was tried before any cancelling: None if it went, or else why it stayed."""
    outcomes: dict[Member, str | None] = {}
    for done, member in enumerate(members):
        if task.control.cancelled:
            break
        task.step = STAGE, done, len(members)
        try:
            _discard(library, member)
            outcomes[member] = None
        except (InlierError, OSError) as error:
            outcomes[member] = words.explain(error)
    return outcomes


def _discard(library: Library, member: Member) -> None:
    path = member.photo.path

    def refusal(reason: str) -> UnsafeRemoval:
        return UnsafeRemoval(f"{path} was left alone: {reason}.")

    if member.covered_by is None:
        raise refusal("no other file has all that it has")
    try:
        file = QFile(os.fsencode(path).decode())
    except UnicodeDecodeError:  # Qt would drop or replace the odd bytes, and so name another file
        raise refusal("its name is not valid Unicode, so rename it first") from None
    if _may_lack_a_bin(path):
        raise refusal("network and removable drives have no Recycle Bin to rely on")
    library.check_removal(member.photo, member.covered_by)
    if not os.access(path.parent, os.W_OK):
        raise refusal("its folder is read-only")
    if not file.moveToTrash():
        raise refusal("there is no trash that can take it, and Inlier never deletes a file")
    if os.path.lexists(path):  # on Linux, Qt reports success once the trash has a link to the file
        raise refusal("it could not be taken out of its folder")


def _may_lack_a_bin(path: Path) -> bool:
    """Without a bin, Windows deletes for good unless Qt stops it in time. Other systems only ever move the file."""
    if sys.platform == "win32":
        return ctypes.windll.kernel32.GetDriveTypeW(path.resolve().anchor) != _DRIVE_FIXED
    return False
