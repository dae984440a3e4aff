"""A task's progress, as a whole page."""

from inlier.gui.widgets.messages import Message
from inlier.gui.work.task import Task


class TaskMessage(Message):
    def __init__(self, task: Task, icon: str, advice: str = "You can search meanwhile.") -> None:
        super().__init__()
        self._task, self._advice = task, advice
        self.buttons[0].setObjectName("")  # cancelling is not the thing to do
        self.say(icon, "", "", ("Cancel", self._cancel), busy=True)
        task.changed.connect(self._follow)
        self._follow()

    def _cancel(self) -> None:
        self._task.cancel()
        self._follow()

    def _follow(self) -> None:
        if progress := self._task.progress:
            self.title.setText("Stopping" if self._task.stopping else progress.stage)
            self.text.setText(
                f"{progress.done / progress.total:.0%} done. {self._advice}" if progress.total else self._advice
            )
            self.buttons[0].setEnabled(not self._task.stopping)
            self.bar.setMaximum(progress.total)
            self.bar.setValue(progress.done)
