"""The frozen app, for every system. `build.py` runs this."""

import os
import sys
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.append(SPECPATH)
from licences import gather_licences
from project import ICON, IDENTIFIER, RECIPES, VERSION, WORK

UNUSED_MODULES = [
    "inlier.engine.evaluation", "inlier.engine.training", "matplotlib", "scipy", "sklearn",
    "IPython", "PIL.ImageQt", "PIL.ImageTk", "PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtOpenGL", "_pytest",
    "curses", "markdown_it", "mypy", "numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool", "numba.testing",
    "numba.tests", "numpy.f2py", "pandas", "pip", "pkg_resources", "pydoc_data", "pygments", "pytest", "readline",
    "hypothesis", "setuptools", "skimage", "tkinter",
    "fsspec", "hf_xet",  # for parts of the hub's client that Inlier does not call
]  # fmt: skip
# imagecodecs loads its parts by name. These are for TIFF's compressions, PNG, JPEG XL and AVIF's header.
CODECS = [
    f"imagecodecs._{name}"
    for name in (
        "avif", "ccitt", "deflate", "imcd", "jpeg", "jpeg2k", "jpegsof3", "jpegxl", "lerc", "ljpeg", "lzma", "png",
        "shared", "shared_cython", "spng", "webp", "zlib", "zstd",
    )
]  # fmt: skip
UNUSED_CODECS = {name for name in collect_submodules("imagecodecs") if name.startswith("imagecodecs._")} - {*CODECS}
UNUSED_FILES = [
    "*/translations/*",
    "cv2/data/*",
    "exiv2/locale/*",
    "*opencv_videoio_ffmpeg*",
    "*opengl32sw.dll",
    "*Qt6Pdf*",
    "*QtPdf*",
]
QT_PLUGINS = [
    "iconengines/*", "imageformats/*jpeg*", "imageformats/*svg*", "platforminputcontexts/*compose*",
    "platforminputcontexts/*ibus*", "platforms/*cocoa*", "platforms/*offscreen*", "platforms/*wayland*",
    "platforms/*windows*", "platforms/*xcb*", "platformthemes/*portal*", "wayland-decoration-client/*",
    "wayland-shell-integration/*xdg*",
]  # fmt: skip
# The rest of Linux's libraries come from the user's system. These are missing from many, or differ in name.
SYSTEM_LIBRARIES = [
    *(f"lib{name}*" for name in ("bz2", "crypto", "ffi", "lzma", "sqlite3", "ssl")),
    *(f"libxcb-{name}*" for name in ("cursor", "icccm", "image", "keysyms", "render-util", "util")),
]
# macOS asks the user before an app reads these, and shows the app's reason.
GUARDED_PLACES = (
    "PhotoLibrary",
    "DesktopFolder",
    "DocumentsFolder",
    "DownloadsFolder",
    "NetworkVolumes",
    "RemovableVolumes",
)
WHY_IT_READS = "Inlier reads the photos in the folders that you add, so that you can search them. None leaves this Mac."


def is_used(entry):
    name = Path(entry[0]).as_posix()
    if "/plugins/" in name and name.startswith("PySide6"):
        return any(fnmatch(name, f"*/plugins/{plugin}") for plugin in QT_PLUGINS)
    return not any(fnmatch(name, unused) for unused in UNUSED_FILES)


described = next(file for file in metadata.files("inlier") if file.name == "METADATA")
app = Analysis(
    ["frozen/launch.py"],
    datas=[*collect_data_files("inlier.resources"), (str(described.locate()), str(described.parent))],
    hiddenimports=["kernel_cache", *CODECS],
    excludes=[*UNUSED_MODULES, *UNUSED_CODECS],
)
app.binaries, app.datas = list(filter(is_used, app.binaries)), list(filter(is_used, app.datas))
if sys.platform == "linux":
    app.exclude_system_libraries(SYSTEM_LIBRARIES)
notices = Tree(str(gather_licences(app.pure + app.binaries, WORK / "licences")), prefix="licences")

archive, mac = PYZ(app.pure), sys.platform == "darwin"
consoles = {"inlier": not mac} | ({"inlier-window": False} if sys.platform == "win32" else {})
programs = [
    EXE(
        archive,
        app.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else str(ICON),
        codesign_identity=os.environ.get("INLIER_MACOS_IDENTITY") or None,
        entitlements_file=str(RECIPES / "entitlements.plist") if mac else None,
    )
    for name, console in consoles.items()
]
folder = COLLECT(*programs, app.binaries, app.datas, notices, name="inlier")
if mac:
    pictures = {"CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate", "LSItemContentTypes": ["public.image"]}
    BUNDLE(
        folder,
        name="Inlier.app",
        icon=str(ICON),
        bundle_identifier=IDENTIFIER,
        version=VERSION,
        info_plist={
            "CFBundleDocumentTypes": [{"CFBundleTypeName": "Picture", **pictures}],
            "LSBackgroundOnly": False,
            "LSMinimumSystemVersion": "15.0",  # that of the wheels in uv.lock
            **{f"NS{place}UsageDescription": WHY_IT_READS for place in GUARDED_PLACES},
        },
    )
