"""The Help menu's commands, and the box for an unexpected error."""

from types import TracebackType

from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from inlier.gui import phrases
from inlier.gui.system.crash_log import log_file, write_log
from inlier.gui.system.file_manager import open_file
from inlier.gui.widgets import dialogs, theme

_LICENCES = """\
Qt and PySide6: LGPL 3
OpenCV, hnswlib, sqlite-utils: Apache 2.0
ONNX, safetensors, SentencePiece, huggingface_hub: Apache 2.0
The DINOv2 and SigLIP models, if downloaded: Apache 2.0
NumPy, Numba, llvmlite, xxhash: BSD
LLVM: Apache 2.0 with LLVM exceptions
Pillow: MIT-CMU
pillow-heif: BSD; its builds, with libheif and x265: GPL 2
exiv2: GPL 3
PyAV: BSD; its builds, with FFmpeg, x264 and x265: GPL 3
pypdfium2 and PDFium: Apache 2.0 and BSD
tifffile, imagecodecs, psutil: BSD; psd-tools: MIT
rawpy: MIT; LibRaw: LGPL 2.1
ONNX Runtime, Typer, Pydantic, Rich, platformdirs, watchfiles, filelock, xattr, CFFI: MIT
Material Design Icons: Apache 2.0"""


def show_about(parent: QWidget) -> None:
    from importlib import metadata  # noqa: PLC0415 (too slow to import before the window shows)

    box = dialogs.message_box(
        parent,
        f"Inlier {metadata.version('inlier')}\nVisual search over your own photos.\n\n"
        "Its own code is under the MIT licence; its installers, as a whole, are under the GPL 3. "
        f"It is built on these, under their own licences:\n\n{_LICENCES}",
    )
    box.setWindowTitle("About Inlier")
    box.setIconPixmap(theme.app_icon().pixmap(72))
    box.open()


def show_log() -> None:
    write_log("The log was opened.")
    open_file(log_file())


def report_crash(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Log and show an error, as `sys.excepthook`. One that repeats, as in painting, gets one box."""
    write_log("Unexpected error", error.with_traceback(trace))
    window = QApplication.activeWindow() or next(iter(QApplication.topLevelWidgets()), None)
    if not any(isinstance(other, QMessageBox) and other.isVisible() for other in QApplication.topLevelWidgets()):
        text = f"Something went wrong ({kind.__name__}). Your photos are untouched.\n\nThe details are in "
        dialogs.message_box(window, text + phrases.place(log_file())).open()
