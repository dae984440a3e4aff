"""The About box, and the log of unexpected errors."""

from contextlib import suppress
from pathlib import Path
from types import TracebackType

import platformdirs
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from inlier.gui import desktop, dialogs, theme, words

_LICENCES = """\
Qt and PySide6: LGPL 3
OpenCV, hnswlib, sqlite-utils: Apache 2.0
NumPy, Numba, llvmlite, xxhash: BSD
LLVM: Apache 2.0 with LLVM exceptions
Pillow: MIT-CMU
pillow-heif: BSD; its builds, with libheif and x265: GPL 2
pillow-jxl-plugin: GPL 3; libjxl: BSD
rawpy: MIT; LibRaw: LGPL 2.1
Typer, Rich, platformdirs, watchfiles, filelock: MIT
Material Design Icons: Apache 2.0"""


def show_about(parent: QWidget) -> None:
    from importlib import metadata  # like logging, too slow to import before the window shows

    box = dialogs.message_box(
        parent,
        f"Inlier {metadata.version('inlier')}\nVisual search over your own photos.\n\n"
        "Its own code is under the MIT licence; its installers, as a whole, are under the GPL 3. "
        f"It is built on these, under their own licences:\n\n{_LICENCES}",
    )
    box.setWindowTitle("About Inlier")
    box.setIconPixmap(theme.app_icon().pixmap(72))
    box.open()


def log_file() -> Path:
    return platformdirs.user_log_path("Inlier", appauthor=False) / "inlier.log"


def show_log() -> None:
    _log("The log was opened.")
    desktop.open_file(log_file())


def report_crash(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """For `sys.excepthook`. An error that repeats, as one in painting would, gets one box."""
    _log("Unexpected error", error.with_traceback(trace))
    window = QApplication.activeWindow() or next(iter(QApplication.topLevelWidgets()), None)
    if not any(isinstance(other, QMessageBox) and other.isVisible() for other in QApplication.topLevelWidgets()):
        text = f"Something went wrong ({kind.__name__}). Your photos are untouched.\n\nThe details are in "
        dialogs.message_box(window, text + words.place(log_file())).open()


def _log(text: str, error: BaseException | None = None) -> None:
    import logging.handlers

    with suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = logging.handlers.RotatingFileHandler(log_file(), "a", 1 << 20, 1, "utf-8", errors="backslashreplace")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logger = logging.Logger("inlier")
        logger.addHandler(handler)
        logger.error(text, exc_info=error)
        handler.close()
