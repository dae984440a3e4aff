"""From a library's folder to its window, by way of an upgrade or a repair if it needs one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import (
    Control,
    Library,
    LibraryDamaged,
    OnProgress,
    RepairReport,
    Stage,
    default_location,
    is_library,
    repair,
)
from inlier.gui import phrases
from inlier.gui.shell.window import Window
from inlier.gui.system.inbox import Inbox
from inlier.gui.system.preferences import recent_libraries
from inlier.gui.widgets.messages import Message
from inlier.gui.widgets.progress import TaskMessage
from inlier.gui.work.backend import wait_for_closing
from inlier.gui.work.task import Task

_ICON = "image-multiple-outline"
_CLOSING_SECONDS = 120  # the first compiling can't be interrupted


class Launcher(QStackedWidget):
    """A small window that shows only while opening takes a while, or when it fails."""

    gave_up = Signal()  # and no window is left

    def __init__(self) -> None:
        super().__init__()
        self.main_window: Window | None = None
        self.task = Task("opening")
        self.working, self.message = TaskMessage(self.task, _ICON, "Your photos are not changed."), Message()
        self.addWidget(self.working)
        self.addWidget(self.message)
        self.setWindowTitle("Inlier")
        self.resize(560, 340)
        self._files: list[Path] = []
        self._inbox: Inbox | None = None
        self.task.changed.connect(self._show_if_slow)

    def start(self, location: Path | None) -> bool:
        """Open the library in a folder, or with None the last used one.

        If another window has it open, hand the files to that, and return False.
        """
        recent, news = recent_libraries(), ""
        if not location and recent and not is_library(recent[0]):
            news = f"There is no library in {phrases.place(recent[0])}. The default one is open instead."
        location = location or (recent[0] if recent and not news else default_location())
        if not self._listen_for(location):
            Inbox(location).send(self._files)
            return False
        self.open(location, news)
        return True

    def take_paths(self, files: list[Path]) -> None:
        """Hand files to the window, now or once it is there."""
        if not self.main_window:
            self._files += files
        elif files:
            self.main_window.intake.take_paths(files)

    def open(self, location: Path, news: str = "") -> None:
        def work(on_progress: OnProgress, control: Control) -> Callable[[], None]:
            try:
                return partial(self._show_window, Library(location, on_progress=on_progress, control=control), news)
            except LibraryDamaged:
                return partial(self._offer_repair, location)

        self.task.start(Stage.PREPARING, work, lambda finish: finish(), partial(self._fail, location), self.close)

    def repair(self, location: Path) -> None:
        def work(on_progress: OnProgress, control: Control) -> RepairReport:
            wait_for_closing(_CLOSING_SECONDS)
            return repair(location, on_progress=on_progress, control=control)

        def done(report: RepairReport) -> None:
            self.open(location, phrases.repair_news(report))

        self.task.start(Stage.CHECKING, work, done, partial(self._fail, location), partial(self.open, location))
        if self.main_window and self.main_window.session.backend.library.location == location:
            self.main_window.close()
            self.main_window = None

    def closeEvent(self, _: QCloseEvent) -> None:
        self.task.cancel()
        if not self.main_window:
            self.gave_up.emit()

    def stop_listening(self) -> None:
        if self._inbox:
            self._inbox.release()

    def _listen_for(self, location: Path) -> bool:
        self.stop_listening()
        self._inbox = Inbox(location)
        self._inbox.received.connect(self._receive)
        return self._inbox.claim()

    def _receive(self, files: list[Path]) -> None:
        self.take_paths(files)
        window = self.main_window or self
        if window.isVisible():
            window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
            window.raise_()
            window.activateWindow()

    def _show_if_slow(self) -> None:
        progress = self.task.progress
        if progress and progress.stage is not Stage.PREPARING and not self.task.stopping:
            self.setCurrentWidget(self.working)
            self.show()

    def _show_window(self, library: Library, news: str) -> None:
        earlier, window = self.main_window, Window(library)
        self.main_window = window
        self._listen_for(library.location)
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.libraries.chosen.connect(self._switch)
        window.libraries.repair_wanted.connect(self.repair)
        window.show()
        self.hide()
        if earlier:
            earlier.close()
        if news:
            window.say(news)
        files, self._files = self._files, []
        self.take_paths(files)

    def _switch(self, location: Path) -> None:
        if self.main_window:
            self.main_window.remember()  # so that the next window takes its place
        self.open(location)

    def _offer_repair(self, location: Path) -> None:
        text = f"Inlier can save all that is sound in {phrases.place(location)}. {phrases.REPAIR_PROMISE}"
        self._ask("The library is damaged", text, ("Repair", partial(self.repair, location)))

    def _fail(self, location: Path, problem: str) -> None:
        if self.main_window or location.resolve() == default_location().resolve():
            self._ask("The library can't be opened", problem, ("Try Again", partial(self.open, location)))
        else:
            self._ask(
                "The library can't be opened",
                problem,
                ("Open the Default Library", partial(self.open, default_location())),
            )

    def _ask(self, title: str, text: str, offer: tuple[str, Callable[[], object]]) -> None:
        self.message.say(
            "alert-circle-outline", title, text, offer, ("Cancel" if self.main_window else "Quit", self.close)
        )
        self.setCurrentWidget(self.message)
        self.show()
