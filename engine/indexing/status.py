"""How a library stands: its counts, and which of its folders can be reached."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from inlier.engine.kinds import VECTORS
from inlier.engine.networks.catalogue import is_installed
from inlier.engine.paths import as_path, is_within
from inlier.engine.results import Enabled, Folder, Network, Status
from inlier.engine.store import company, decided, derived, files, models, photos, vectors
from inlier.engine.store.connection import Reader
from inlier.engine.store.derived import Role


def status(reader: Reader) -> Status:
    """Raise LibraryDamaged if the model or the topics are garbled. Checking every row is `repair`'s job."""
    models.verify_all(reader)
    offline = files.offline_photos(reader)
    return Status(
        photos=photos.count(reader),
        damaged=photos.count_damaged(reader),
        folders=tuple(_folder(root, photos.count_within(reader, root), offline) for root in decided.roots(reader)),
        excluded=tuple(map(as_path, decided.excluded(reader))),
        skipped=files.skipped(reader),
        unfinished=decided.is_unfinished(reader),
        bytes_on_disk=_bytes_on_disk(reader.location),
        awaiting_model=derived.photos_waiting(reader, Role.NEXT) if models.adopted(reader, Role.NEXT) else None,
        networks={network: _enabled(reader, network, basis) for network, basis in decided.networks(reader).items()},
        switched_off=decided.switched_off(reader),
        folder_rules=decided.folder_rules(reader),
        not_indexed=company.left_out(reader, decided.roots(reader)),
    )


def _enabled(reader: Reader, network: Network, basis: str) -> Enabled:
    return Enabled(vectors.count_done(reader, VECTORS[network]), photos.count_present(reader), is_installed(basis))


def _folder(root: bytes, count: int, offline: list[tuple[bytes, bytes]]) -> Folder:
    """A folder that has gone since the last refresh is offline already."""
    away = Counter(folder if is_within(folder, root) else root for path, folder in offline if is_within(path, root))
    if not _has_entries(root) and (count or not os.access(root, os.R_OK)):
        away = Counter({root: count})
    return Folder(as_path(root), root not in away, count, away.total(), tuple(map(as_path, sorted(away))))


def _has_entries(folder: bytes) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(entries)
    return False


def _bytes_on_disk(location: Path) -> int:
    total = 0
    for file in location.rglob("*"):
        with suppress(FileNotFoundError):  # the index may be replacing its parts
            total += file.stat().st_size
    return total
