"""Starting and ending the program."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from inlier.engine.api import InlierError, printable
from inlier.gui.shell import about
from inlier.gui.shell.launcher import Launcher
from inlier.gui.system.preferences import preferences
from inlier.gui.widgets import theme
from inlier.gui.work.backend import wait_for_closing

# Every call from Qt into Python waits this long for a busy thread. The default of 5 ms adds up to a stall.
_SWITCH_SECONDS = 0.0002
# A collection stops every thread, for as long as it takes to walk its objects. So the young ones are kept few, and the
# old ones wait until the user is in another program.
_GARBAGE_THRESHOLDS = 5000, 1, 2**30
_CLOSING_SECONDS = 2
_GATHERING_MS = 100  # for the files of one drop, which macOS sends one by one


class _Application(QApplication):
    def __init__(self) -> None:
        # macOS sends each argument as a file to open, and Qt drops those that it knows. Undecodable ones crash PySide.
        super().__init__([*map(printable, sys.argv)])
        self.setApplicationName("Inlier")
        self.setDesktopFileName("inlier")
        self._files: list[Path] = []
        theme.install(self)
        self.launcher = Launcher()
        self.applicationStateChanged.connect(_collect_if_unseen)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # a file was dropped on the icon, on macOS
            self._files.append(Path(event.file()))
            QTimer.singleShot(_GATHERING_MS, self._open_files)
            return True
        return super().event(event)

    def _open_files(self) -> None:
        files, self._files = self._files, []
        self.launcher.take_paths(files)


def keep_responsive() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(*_GARBAGE_THRESHOLDS)


def _collect_if_unseen(state: Qt.ApplicationState) -> None:
    if state != Qt.ApplicationState.ApplicationActive:
        gc.collect()


def run(library: Path | None, images: list[Path]) -> int:
    """Show the window until it is closed, and return the exit status."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise InlierError("There is no display for the window. `inlier --help` lists the commands that need none.")
    keep_responsive()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would keep Ctrl+C waiting
    application = _Application()
    application.launcher.gave_up.connect(lambda: application.exit(1))
    application.launcher.take_paths(images)
    if not application.launcher.start(library):
        return 0
    sys.excepthook = about.report_crash
    status = application.exec()
    application.launcher.stop_listening()
    preferences().sync()
    if not wait_for_closing(_CLOSING_SECONDS):
        os._exit(status)  # compiling can't be interrupted, and everything indexed is already committed
    return status
