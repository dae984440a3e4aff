"""Checking a library, and mending it. The damaged file is kept, and what was lost is left for indexing to make."""

import shutil
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from inlier.engine.control import Control
from inlier.engine.errors import ForeignLibrary, LibraryDamaged, LibraryError
from inlier.engine.indexing import models
from inlier.engine.indexing.lock import indexing_lock
from inlier.engine.paths import INDEX_FOLDER, SEAL
from inlier.engine.results import OnProgress, Progress, RepairReport, Stage
from inlier.engine.store import decided, derived, photos, salvage, upgrade, version1
from inlier.engine.store import models as stored_models
from inlier.engine.store.changes import deciding
from inlier.engine.store.connection import COPY_NAME, FILE_NAME, Store, is_library
from inlier.engine.store.derived import Role

_TICKS_A_REPORT = 500  # rows


def repair(location: Path, model: models.ModelFile | None, control: Control, on_progress: OnProgress) -> RepairReport:
    """Check a library and mend it. `model` stands in for its own if that is lost; by default the shipped one does."""
    file = location / FILE_NAME
    if not is_library(location):
        raise LibraryError(f"There is no library in {location}.")
    for seal in (location / INDEX_FOLDER).glob(f"part-*{SEAL}"):  # so that the next search checks the index whole
        with suppress(OSError):
            seal.unlink()
    if file.exists() and (report := _report_if_sound(location, control, on_progress)):
        return report
    with indexing_lock(location):
        if file.exists():
            salvage.require_unused(file)
            if shutil.disk_usage(location).free < 1.1 * (size := file.stat().st_size):
                raise LibraryError(f"Mending {location} needs {1.1 * size / 1e6:,.0f} MB free on its disk.")
        mended = location / "library.mending.db"
        try:
            _remove(mended)
            with closing(Store(location, mended)) as store:
                _rebuild(file, store, model, control, on_progress)
                kept = location / f"library.damaged-{time.strftime('%Y%m%d-%H%M%S')}.db" if file.exists() else None
                report = _report(store, was_damaged=True, kept=kept)
            if kept:
                _rename(file, kept)
            _remove(file)  # a log that stayed behind would be applied to the next file of that name
            _rename(mended, file)
        finally:
            _remove(mended)
    return report


def _report_if_sound(location: Path, control: Control, on_progress: OnProgress) -> RepairReport | None:
    on_progress(Progress(Stage.CHECKING))
    try:
        with closing(Store(location)) as store:
            with store.reading() as reader:
                if not salvage.has_sound_structure(reader):
                    return None
            if store.needs_upgrade:
                upgrade.upgrade(store, control, on_progress)
            with store.reading() as reader:
                stored_models.verify_all(reader)
                salvage.check_rows(reader, _ticker(Stage.CHECKING, salvage.count_rows(reader), control, on_progress))
            return _report(store, was_damaged=False, kept=None)
    except LibraryDamaged:
        return None
    except ForeignLibrary:
        if (location / COPY_NAME).exists():  # it is ours, with a garbled header
            return None
        raise


def _rebuild(
    damaged: Path, store: Store, model: models.ModelFile | None, control: Control, on_progress: OnProgress
) -> None:
    with store.explaining_errors():
        upgrade.create_tables(store)
        salvage.salvage(damaged, store, _ticker(Stage.MENDING, 0, control, on_progress))
    version1.take_over(store, control, on_progress)
    with deciding(store) as writer:
        stored_models.drop_damaged(writer)
        if not stored_models.adopted(writer):
            models.replace_current(writer, model or models.shipped())
        models.register_kinds(writer)
        salvage.finish(writer)


def _report(store: Store, was_damaged: bool, kept: Path | None) -> RepairReport:
    with store.reading() as reader:
        return RepairReport(
            was_damaged,
            kept,
            folders=len(decided.roots(reader)),
            photos=photos.count(reader),
            incomplete=derived.photos_waiting(reader, Role.CURRENT),
            has_topics=stored_models.topics_name(reader) is not None,
        )


def _ticker(stage: Stage, total: int, control: Control, on_progress: OnProgress) -> salvage.Tick:
    rows = count()

    def tick() -> None:
        if not (done := next(rows)) % _TICKS_A_REPORT:
            control.checkpoint()
            on_progress(Progress(stage, done, total))

    return tick


def _rename(old: Path, new: Path) -> None:
    """Move a database, and then its log. Left without its log by a crash, it would lack the latest decisions."""
    old.replace(new)
    if Path(f"{old}-wal").exists():
        Path(f"{old}-wal").replace(f"{new}-wal")


def _remove(file: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)
