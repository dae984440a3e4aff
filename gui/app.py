"""Starting and ending the window."""

import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from inlier.engine.api import InlierError, Library
from inlier.gui import about, dialogs, libraries, theme, words
from inlier.gui.backend import wait_for_closing
from inlier.gui.preferences import preferences, recent_libraries
from inlier.gui.window import Window

# Every call from Qt into Python waits this long for a busy thread. The default of 5 ms adds up to a stall.
SWITCH_SECONDS = 0.0002
_CLOSING_SECONDS = 2


class _Application(QApplication):
    def __init__(self) -> None:
        super().__init__(sys.argv[:1])
        self.setApplicationName("Inlier")
        self.setDesktopFileName("inlier")
        self.window: Window | None = None
        self._files: list[Path] = []

    def show(self, library: Library) -> Window:
        earlier, self.window = self.window, Window(library)
        self.window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.window.switching.connect(self.show)
        self.window.show()
        if earlier:
            earlier.close()
        return self.window

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # macOS sends one for each file that is dropped on the icon
            self._files.append(Path(event.file()))
            QTimer.singleShot(100, self._open_files)
            return True
        return super().event(event)

    def _open_files(self) -> None:
        files, self._files = self._files, []
        if files and self.window:
            self.window.take_paths(files)


def first_library(location: Path | None) -> tuple[Library, str]:
    """The library to start with, and why it is not the last used one, if it isn't."""
    if location or not recent_libraries():
        return Library(location), ""
    try:
        return libraries.existing(recent_libraries()[0]), ""
    except (InlierError, OSError) as error:
        return Library(), f"{words.explain(error)} The default library is open instead."


def run(library: Path | None, images: list[Path]) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise InlierError("There is no display for the window. `inlier --help` lists the commands that need none.")
    sys.setswitchinterval(SWITCH_SECONDS)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would keep Ctrl+C waiting
    application = _Application()
    theme.install(application)
    try:
        opened, problem = first_library(library)
    except (InlierError, OSError) as error:
        dialogs.message_box(None, words.explain(error)).exec()
        return 1
    window = application.show(opened)
    if problem:
        window.say(problem)
    if images:
        window.take_paths(images)
    sys.excepthook = about.report_crash
    status = application.exec()
    preferences().sync()
    if not wait_for_closing(_CLOSING_SECONDS):
        os._exit(status)  # compiling can't be interrupted, and everything indexed is already committed
    return status
