"""Copying photos' files into a folder. No file that is there is replaced."""

import filecmp
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from inlier.engine.control import Control
from inlier.engine.results import CopyReport, OnProgress, Photo, Progress, Skipped, Stage


def copy_files(photos: Iterable[Photo], folder: Path, control: Control, on_progress: OnProgress) -> CopyReport:
    """Copy until cancelled. A file that is there already is left out, so a second run finishes the first."""
    files, copied, skipped = list(dict.fromkeys(photo.path for photo in photos)), list[Path](), list[Skipped]()
    folder.mkdir(parents=True, exist_ok=True)
    already_there = 0
    for done, file in enumerate(files):
        if control.cancelled:
            break
        on_progress(Progress(Stage.COPYING, done, len(files)))
        try:
            if target := _copy(file, folder):
                copied.append(target)
            else:
                already_there += 1
        except OSError as error:
            is_offline = isinstance(error, FileNotFoundError) and error.filename == str(file)
            skipped.append(Skipped(file, "it is offline" if is_offline else error.strerror or str(error)))
    return CopyReport(tuple(copied), already_there, tuple(skipped))


def _copy(file: Path, folder: Path) -> Path | None:
    target, number = folder / file.name, 1
    while os.path.lexists(target):
        if target.is_file() and filecmp.cmp(file, target, shallow=False):
            return None
        number += 1
        target = folder / f"{file.stem} ({number}){file.suffix}"
    unfinished = folder / f".{os.urandom(8).hex()}.part"  # so that a copy that is cut short never passes for the photo
    try:
        shutil.copyfile(file, unfinished)
        # Memory cards and network drives may refuse the permissions, which come after the times.
        with suppress(OSError):
            shutil.copystat(file, unfinished)
        return _copy(file, folder) if os.path.lexists(target) else unfinished.rename(target)
    finally:
        unfinished.unlink(missing_ok=True)
