"""What the library is busy with, at the foot of the sidebar."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from inlier.engine.api import Progress
from inlier.gui import phrases
from inlier.gui.state.session import Session
from inlier.gui.widgets.controls import Line, progress_bar, push_button
from inlier.gui.widgets.layout import column, row

_MEANWHILE = "You can search meanwhile"


class Activity(QFrame):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setObjectName("foot")
        self._backend, self._catalogue = session.backend, session.catalogue
        self._task = session.backend.indexer.task
        self.stage, self.amount, self.pace = Line(bold=True), Line(scale=0.92, muted=True), Line(scale=0.92, muted=True)
        self._bar = progress_bar("Indexing")
        self.pause = push_button("Pause", self._task.toggle_pause)
        self.pause.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # its command has a key, and Tab should lead to the page
        head = row(column(self.stage, self.amount), self.pause, margins=(0, 0))
        column(head, self._bar, self.pace, on=self, margin=12, gap=7)
        for signal in (self._task.changed, self._catalogue.changed, self._backend.became_ready):
            signal.connect(self._update)
        self._update()

    def _update(self) -> None:
        progress, catalogue = self._backend.indexer.progress, self._catalogue.current
        awaited = catalogue.status.awaiting_model if catalogue else None
        is_idle = not progress and self._backend.ready
        self.setHidden(is_idle and awaited is None)
        self._bar.setHidden(is_idle)
        self.pause.setVisible(progress is not None)
        self.pause.setText("Resume" if self._task.paused else "Pause")
        if progress:
            self._show_progress(progress)
        elif is_idle:
            self._say("Moving to a new model", f"Waiting for {phrases.count(awaited or 0, 'photo')}", _MEANWHILE)
        else:
            self._say("Getting search ready", "Slow only the first time", "You can carry on meanwhile")
            self._bar.setMaximum(0)

    def _show_progress(self, progress: Progress) -> None:
        stage, rate = "Paused" if self._task.paused else progress.stage, self._task.rate
        if progress.done and progress.total:
            pace = f"{rate:.0f} a second · " if rate >= 1 else ""
            pace += phrases.time_left((progress.total - progress.done) / rate) if rate else ""
            self._say(stage, f"{progress.done:,} of {progress.total:,}", pace or _MEANWHILE)
            self._bar.setMaximum(progress.total)
            self._bar.setValue(progress.done)
        else:
            found = max(progress.done, progress.total)
            self._say(stage, f"{found:,} found" if found else "", _MEANWHILE)
            self._bar.setMaximum(1 if self._task.paused else 0)  # a maximum of 0 keeps the bar moving
            self._bar.setValue(0)

    def _say(self, *texts: str) -> None:
        for line, text in zip((self.stage, self.amount, self.pace), texts, strict=True):
            line.setText(text)
