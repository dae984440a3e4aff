"""What lies beside the library's files: their sidecars, and the files that are not indexed."""

from collections import Counter
from collections.abc import Collection, Mapping

from inlier.engine.images.metadata import Sidecar
from inlier.engine.store.connection import Reader, Writer

_LIVE_PHOTO_FILMS = "Live Photo film"


def signatures(reader: Reader) -> dict[bytes, bytes]:
    """Give, for each file that had any company, a signature of it as it was when it was read."""
    return dict(reader.rows("SELECT path, signature FROM company"))


def put(writer: Writer, path: bytes, signature: bytes, sidecar: Sidecar) -> None:
    """A file without company has an empty signature, and no row."""
    writer.rows("DELETE FROM company WHERE path = ?", path)
    if signature and writer.value("SELECT 1 FROM files WHERE path = ?", path):  # it may just have been trashed
        latitude, longitude = sidecar.place or (None, None)
        writer.insert(
            "company",
            path=path,
            signature=signature,
            taken=sidecar.taken and sidecar.taken.isoformat(),
            is_rough=bool(sidecar.is_rough),
            latitude=latitude,
            longitude=longitude,
            caption=sidecar.caption,
            keywords=sidecar.keywords and "\n".join(sidecar.keywords),
            rating=sidecar.rating,
        )


def put_left_out(writer: Writer, root: bytes, counts: Mapping[str, int]) -> None:
    """Note how many files of each type a library folder has that are not indexed."""
    if dict(writer.rows("SELECT type, count FROM left_out WHERE path = ?", root)) != counts:
        writer.rows("DELETE FROM left_out WHERE path = ?", root)
        writer.for_each(
            "INSERT INTO left_out (path, type, count) VALUES (?, ?, ?)", [(root, *x) for x in counts.items()]
        )


def left_out(reader: Reader, roots: Collection[bytes]) -> dict[str, int]:
    """Count the files that are not indexed by their type, the commonest first."""
    films = reader.value("SELECT count(*) FROM files WHERE content IS NULL AND problem IS NULL")
    counts = Counter({_LIVE_PHOTO_FILMS: films})
    for root, kind, count in reader.rows("SELECT path, type, count FROM left_out ORDER BY type"):
        counts[kind] += count if root in roots else 0
    return dict((+counts).most_common())
