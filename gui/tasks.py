"""Long work that shows its progress and can be cancelled."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer

from inlier.engine.api import Cancelled, Control, Progress
from inlier.gui.jobs import Lane
from inlier.gui.widgets import Message

_TICK_MS = 150


class Task:
    """One piece of work at a time, on a thread of its own, so that searches carry on."""

    def __init__(self, name: str) -> None:
        self.lane, self.control = Lane(name), Control()
        self.step = "", 0, 0  # what it is doing, how much is done, and of how much

    @property
    def running(self) -> bool:
        return not self.lane.idle

    def start(
        self,
        stage: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object],
        cancelled: Callable[[], object],
    ) -> None:
        def attempt() -> Callable[[], object]:
            try:
                return partial(done, work())
            except Cancelled:
                return cancelled

        self.control, self.step = Control(), (stage, 0, 0)
        self.lane.submit(attempt, lambda finish: finish(), failed)

    def note(self, progress: Progress) -> None:
        self.step = progress.stage, progress.done, progress.total

    def cancel(self) -> None:
        self.control.cancel()


class TaskMessage(Message):
    """Follows a task while it is in view."""

    def __init__(self, task: Task, icon: str) -> None:
        super().__init__()
        self._task = task
        self.buttons[0].setObjectName("")  # cancelling is not the thing to do
        self.say(icon, "", "", ("Cancel", task.cancel), busy=True)
        self._ticker = QTimer(self, interval=_TICK_MS)
        self._ticker.timeout.connect(self._follow)

    def _follow(self) -> None:
        (stage, done, total), stopping = self._task.step, self._task.control.cancelled
        self.title.setText("Stopping" if stopping else stage)
        self.text.setText((f"{done / total:.0%} done. " if total else "") + "You can search meanwhile.")
        self.buttons[0].setEnabled(not stopping)
        self._bar.setMaximum(total)
        self._bar.setValue(done)

    def showEvent(self, _: object) -> None:
        self._follow()
        self._ticker.start()

    def hideEvent(self, _: object) -> None:
        self._ticker.stop()
