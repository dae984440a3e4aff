"""The one kind of long work: it shows its progress, and can be paused and cancelled."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from inlier.engine.api import Cancelled, Control, OnProgress, Progress, Stage
from inlier.gui.work.lanes import Callback, Lane

_TICK_MS = 150
_PACE_TICKS, _FEWEST_TICKS = 130, 6  # the rate is that of the last twenty seconds, once there has been one


class _Run:
    """The working thread writes `progress`, and the interface reads it at each tick."""

    def __init__(self, stage: Stage) -> None:
        self.control, self.progress = Control(), Progress(stage)

    def note(self, progress: Progress) -> None:
        self.progress = progress


class Task(QObject):
    """Runs one piece of work at a time, on a thread of its own, so that searches carry on."""

    changed = Signal()  # it has started, ended, paused or resumed, or a tick has passed

    def __init__(self, name: str) -> None:
        super().__init__()
        self.lane = Lane(name)
        self._run: _Run | None = None
        self._pace: deque[tuple[float, int]] = deque(maxlen=_PACE_TICKS)
        self._ticker = QTimer(self, interval=_TICK_MS)
        self._ticker.timeout.connect(self._tick)

    @property
    def progress(self) -> Progress | None:
        """How far the work has got, or None if there is none."""
        return self._run.progress if self._run else None

    @property
    def running(self) -> bool:
        return self._run is not None

    @property
    def paused(self) -> bool:
        return bool(self._run and self._run.control.paused)

    @property
    def stopping(self) -> bool:
        return bool(self._run and self._run.control.cancelled)

    @property
    def rate(self) -> float:
        """Items a second, lately; 0 until it is known."""
        if len(self._pace) < _FEWEST_TICKS:
            return 0
        (start, first), (end, last) = self._pace[0], self._pace[-1]
        return max((last - first) / (end - start), 0)

    def start[Result](
        self,
        stage: Stage,
        work: Callable[[OnProgress, Control], Result],
        done: Callable[[Result], object],
        failed: Callable[[str], object],
        cancelled: Callback = lambda: None,
    ) -> None:
        """Start some work, which ends in one of the three callbacks. Any earlier work is cancelled, and gets none."""
        self.cancel()
        run = self._run = _Run(stage)

        def attempt() -> Callback:
            try:
                return partial(done, work(run.note, run.control))
            except Cancelled:
                return cancelled

        self.lane.submit(attempt, self._end, lambda problem: self._end(partial(failed, problem)), key=self)
        self._pace.clear()
        self._ticker.start()
        self.changed.emit()

    def toggle_pause(self) -> None:
        if self._run:
            if self.paused:
                self._run.control.resume()
            else:
                self._run.control.pause()
            self._pace.clear()
            self.changed.emit()

    def cancel(self) -> None:
        if self._run:
            self._run.control.cancel()

    def abandon(self) -> None:
        """Cancel, and give no callback even if the work has just finished."""
        if self._run:
            self.cancel()
            self.lane.drop(self)
            self._end(lambda: None)

    def stop(self) -> None:
        """Cancel, and take no more work."""
        self.cancel()
        self._ticker.stop()
        self.lane.stop()

    def _end(self, callback: Callback) -> None:
        self._run = None
        self._ticker.stop()
        callback()
        self.changed.emit()

    def _tick(self) -> None:
        progress = self.progress
        if progress and progress.done and progress.total and not self.paused:
            self._pace.append((time.monotonic(), progress.done))
        self.changed.emit()
