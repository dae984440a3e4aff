"""What the user has decided about folders, media, networks and duplicates, for reading. `decisions` changes it."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from inlier.engine.paths import as_path
from inlier.engine.results import FolderRule, Medium, Network
from inlier.engine.store.connection import Reader, Writer

_HASHED = "SELECT pictures.id, hash FROM pictures JOIN contents ON contents.id = content"


def roots(reader: Reader) -> list[bytes]:
    return reader.column("SELECT path FROM folders ORDER BY path")


def excluded(reader: Reader) -> list[bytes]:
    return reader.column("SELECT path FROM excluded ORDER BY path")


def networks(reader: Reader) -> dict[Network, str]:
    """Give the basis of each network that is switched on."""
    bases = dict(reader.rows("SELECT name, basis FROM networks"))
    return {network: bases[network] for network in Network if network in bases}


def switched_off(reader: Reader) -> tuple[Medium, ...]:
    names = reader.column("SELECT medium FROM switched_off")
    return tuple(medium for medium in Medium if medium in names)


def changes(reader: Reader) -> int:
    """Count the changes to folders and files that no refresh made. A refresh that sees one starts again."""
    return reader.value("SELECT folder_changes FROM counters")


def note_change(writer: Writer) -> None:
    writer.rows("UPDATE counters SET folder_changes = folder_changes + 1")


def is_unfinished(reader: Reader) -> bool:
    return bool(reader.value("SELECT max(unfinished) FROM folders"))


def mark(writer: Writer, folders: Iterable[bytes], unfinished: bool) -> None:
    sql = "UPDATE folders SET unfinished = :unfinished WHERE path = :path AND unfinished != :unfinished"
    writer.for_each(sql, [{"unfinished": unfinished, "path": folder} for folder in folders])


def dismissed(reader: Reader) -> dict[int, set[int]]:
    """Give, for each picture, those that it is no duplicate of."""
    sql = f"""SELECT a.id, b.id FROM not_duplicates
        JOIN ({_HASHED}) a ON a.hash = first JOIN ({_HASHED}) b ON b.hash = second"""
    others = defaultdict(set)
    for first, second in reader.rows(sql):
        others[first].add(second)
        others[second].add(first)
    return others


def kept_twins(reader: Reader) -> dict[int, set[bytes]]:
    """Give, for each picture, the identical files that were all to be kept, by the paths that they then had."""
    paths = defaultdict(set)
    for picture, path in reader.rows(f"SELECT id, path FROM kept_twins JOIN ({_HASHED}) USING (hash)"):
        paths[picture].add(path)
    return paths


def folder_rules(reader: Reader) -> dict[Path, FolderRule]:
    return {as_path(path): FolderRule(rule) for path, rule in reader.rows("SELECT path, rule FROM folder_rules")}


def keepers(reader: Reader) -> set[Path]:
    """Give the files that the user chose as keepers. One that has been moved is known by its content."""
    sql = """SELECT coalesce(min(files.path) FILTER (WHERE files.path = keepers.path), min(files.path))
        FROM keepers JOIN contents USING (hash) JOIN files ON content = id GROUP BY hash"""
    return {as_path(path) for path in reader.column(sql)}
