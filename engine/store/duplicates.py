"""What the search for duplicates has worked out, kept so that the next one does only what is new."""

import json
from collections.abc import Iterable, Iterator

from inlier.engine.store.connection import Reader, Writer
from inlier.engine.store.derived import checksum_of, verified

_STILLS = """SELECT id, max(absence IS NULL) AS is_online FROM pictures JOIN files USING (content)
    WHERE coalesce(page, time) IS NULL GROUP BY id"""
_LISTED = "SELECT value FROM json_each(:pictures)"
_EXISTS = "EXISTS (SELECT 1 FROM pictures WHERE id = ?{})"


def has_compared(reader: Reader) -> bool:
    return bool(reader.value("SELECT 1 FROM compared LIMIT 1"))


def uncompared(reader: Reader) -> dict[int, bool]:
    """Say of each still that is to be compared whether it is online. An offline one is compared again on its return."""
    sql = f"""SELECT id, is_online FROM ({_STILLS}) LEFT JOIN compared ON picture = id
        WHERE is_online > coalesce(was_online, -1) ORDER BY id"""
    return dict(reader.rows(sql))


def put_compared(writer: Writer, pictures: Iterable[tuple[int, bool]], links: Iterable[tuple[int, int, bytes]]) -> None:
    """Pictures that have gone meanwhile are passed over."""
    writer.for_each(f"INSERT OR REPLACE INTO compared SELECT ?1, ?2 WHERE {_EXISTS.format(1)}", pictures)
    sql = f"INSERT OR REPLACE INTO links SELECT ?1, ?2, ?3, ?4 WHERE {_EXISTS.format(1)} AND {_EXISTS.format(2)}"
    writer.for_each(sql, [(whole, part, checksum_of(data), data) for whole, part, data in links])


def links(reader: Reader, among: Iterable[int] | None = None) -> Iterator[tuple[int, int, bytes]]:
    """Yield all in order, or those between some pictures."""
    chosen = "" if among is None else f"WHERE whole IN ({_LISTED}) AND part IN ({_LISTED})"
    sql = f"SELECT whole, part, checksum, bytes FROM links {chosen} ORDER BY whole, part"
    for whole, part, checksum, data in reader.rows(sql, pictures=json.dumps([*(among or ())])):
        yield whole, part, verified(reader, checksum, data)


def linked_with(reader: Reader, picture: int) -> list[int]:
    """List the present pictures that links connect with one, and itself."""
    sql = """WITH RECURSIVE reached (picture) AS (
        SELECT ?
        UNION SELECT part FROM links JOIN reached ON whole = picture JOIN present ON id = part
        UNION SELECT whole FROM links JOIN reached ON part = picture JOIN present ON id = whole
    ) SELECT picture FROM reached"""
    return reader.column(sql, picture)


def judged(reader: Reader) -> dict[bytes, bytes]:
    rows = reader.rows("SELECT fingerprint, checksum, bytes FROM judged_groups")
    return {fingerprint: verified(reader, checksum, data) for fingerprint, checksum, data in rows}


def put_judged(writer: Writer, fingerprint: bytes, data: bytes) -> None:
    writer.insert("judged_groups", "REPLACE", fingerprint=fingerprint, checksum=checksum_of(data), bytes=data)


def drop_judged(writer: Writer, fingerprints: Iterable[bytes]) -> None:
    writer.for_each("DELETE FROM judged_groups WHERE fingerprint = ?", [(each,) for each in fingerprints])


def forget_all(writer: Writer) -> None:
    for table in ("compared", "links", "judged_groups"):
        writer.rows(f"DELETE FROM {table}")
