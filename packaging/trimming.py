"""Making the Linux app smaller, by leaving out native code that it never runs."""

import re
from collections import defaultdict
from pathlib import Path

from project import WORK, output_of, run

# The loader insists on these, so each is replaced by a shell of its names. OpenCV's are for video and for AVIF,
# which PyAV and Pillow read. x265 only writes HEIC.
_NEVER_CALLED = [
    *(f"opencv*/lib{name}*" for name in ("avcodec", "avformat", "avutil", "swscale", "aom", "dav1d")),
    "pillow_heif.libs/libx265*",
]
_HARMLESS = "x265_"  # libheif asks for the encoder's version, and takes null for an answer
_WITH_SYMBOLS = ["llvmlite/binding/*.so", "libpython*", "python3*/lib-dynload/*.so", "hnswlib*.so", "xxhash/*.so"]


def trim(folder: Path) -> None:
    wanted = {name for file in _binaries(folder) for name in _symbols(file, "--undefined-only")}
    for library in (file for pattern in _NEVER_CALLED for file in folder.glob(pattern)):
        _hollow_out(library, wanted)
    run("strip", "--strip-unneeded", *(file for pattern in _WITH_SYMBOLS for file in folder.glob(pattern)))
    while unneeded := _unneeded(folder):
        for file in [file for file in folder.rglob("lib*") if file.name in unneeded]:
            file.unlink()


def _binaries(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*.so*") if not file.is_symlink()]


def _symbols(file: Path, kind: str) -> set[str]:
    """Each as `name`, or `name@version`."""
    return set(output_of("nm", "--dynamic", "--format=just-symbols", kind, file).replace("@@", "@").split())


def _hollow_out(library: Path, wanted: set[str]) -> None:
    versions = defaultdict(list)
    source = "#include <stdlib.h>\n"
    for symbol in sorted(_symbols(library, "--defined-only") & wanted):
        name, _, version = symbol.partition("@")
        source += f"void *{name}(void) {{ {'return 0' if name.startswith(_HARMLESS) else 'abort()'}; }}\n"
        versions[version].append(name)
    script = "".join(f"{version} {{ global: {'; '.join(names)}; }};\n" for version, names in versions.items())
    (WORK / "versions").write_text(script or "{ local: *; };")
    linking = f"-Wl,-soname,{library.name},--version-script,{WORK / 'versions'}"
    library.unlink()
    run("cc", "-shared", "-fPIC", "-s", linking, "-o", library, "-xc", "-", input=source, text=True)


def _unneeded(folder: Path) -> set[str]:
    """Libraries that came with a wheel or a Qt plugin, and that nothing links to any more."""
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic", *_binaries(folder)))
    return {file.name for pattern in ("*.libs/*", "PySide6/Qt/lib/*") for file in folder.glob(pattern)} - {*needed}
