"""Making the Linux app smaller, by leaving out debugging symbols and the libraries that nothing links to."""

import re
from pathlib import Path

from project import output_of, run


def trim(folder: Path) -> None:
    while unneeded := _unneeded(folder):
        for file in [file for file in folder.rglob("lib*") if file.name in unneeded]:
            file.unlink()
    # auditwheel has rearranged the libraries in `*.libs` in a way that strip can break.
    stripped = [file for file in _binaries(folder) if file.parent.suffix != ".libs"]
    run("strip", "--strip-unneeded", *stripped)
    output_of("ldd", *stripped)  # it fails on a file that the loader would refuse


def _binaries(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*.so*") if not file.is_symlink()]


def _unneeded(folder: Path) -> set[str]:
    """Libraries that came with a wheel or a Qt plugin, and that nothing links to any more."""
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic", *_binaries(folder)))
    return {file.name for pattern in ("*.libs/*", "PySide6/Qt/lib/*") for file in folder.glob(pattern)} - {*needed}
