"""The offer of a network: what it does and costs, one click to switch it on, and its progress."""

from functools import partial

from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout

from inlier.engine.api import Network, Stage
from inlier.gui import phrases
from inlier.gui.state.networks import NetworksState
from inlier.gui.widgets import dialogs
from inlier.gui.widgets.controls import Label, progress_bar, push_button
from inlier.gui.widgets.layout import column, fill_layout, row

_PITCHES = {
    Network.LOOKALIKES: ("Lookalikes", "Finds dogs by a dog, and a place from another side or by night."),
    Network.WORDS: ("Words", "Finds photos by what you type, such as “kitchen”. It knows English best."),
}


class NetworkOffer(QFrame):
    def __init__(self, state: NetworksState, network: Network, in_full: bool = False, narrow: bool = False) -> None:
        """`in_full`, it always offers to take the model from a folder, and not only after a failure."""
        super().__init__()
        self._state, self._network, self._task, self._in_full = state, network, state.tasks[network], in_full
        title, pitch = _PITCHES[network]
        self.note, self._bar = Label(scale=0.92, muted=True), progress_bar(title)
        self.button = push_button("", self._act)
        self.from_folder = push_button("From a Folder…", self._choose_folder)
        words = column(Label(title, bold=True), Label(pitch), self.note, self._bar, gap=3)
        words.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        buttons = row(self.from_folder, self.button, margins=(0, 0))
        fill_layout(QVBoxLayout(self) if narrow else QHBoxLayout(self), (words, buttons), (14, 9), 8)
        state.changed.connect(self._update)
        self._update()

    def _act(self) -> None:
        if self._task.running:
            self._task.cancel()
        elif not self._state.is_on(self._network):
            self._state.enable(self._network)
        else:
            question = f"Switch off {self._network}? To switch them on again, every photo must be looked at anew."
            dialogs.ask(self, question, ("Switch Off", partial(self._state.disable, self._network)), wary=True)

    def _choose_folder(self) -> None:
        dialogs.choose_folder(self, "Choose the Model’s Folder", partial(self._state.enable, self._network))

    def _update(self) -> None:
        progress, is_on = self._task.progress, self._state.is_on(self._network)
        problem = self._state.problems[self._network]
        self._bar.setVisible(progress is not None)
        self.from_folder.setVisible(bool(self._in_full or problem) and not (progress or is_on))
        verb = "Cancel" if progress else "Switch Off…" if is_on else "Try Again" if problem else "Switch On"
        self.button.setText(verb)
        self.button.setAccessibleName(f"{verb}: {self._network}")
        self.button.setEnabled(not self._task.stopping)
        if progress:
            amount = f"{progress.done / 1e6:,.0f} of {progress.total / 1e6:,.0f} MB"
            is_counted = progress.stage is Stage.DOWNLOADING and progress.total
            self.note.setText(f"{progress.stage} · {amount}" if is_counted else progress.stage)
            self._bar.setMaximum(progress.total >> 10)  # Qt counts in 32 bits
            self._bar.setValue(progress.done >> 10)
        elif is_on and (enabled := self._state.enabled(self._network)):
            self.note.setText(f"On. {enabled.note}".strip())
        else:
            self.note.setText(problem or self._cost())

    def _cost(self) -> str:
        download, seconds = self._state.cost(self._network)
        size = f"A download of {download / 1e6:,.0f} MB." if download else "The model is already here."
        return f"{size} About {phrases.duration(seconds)} for your photos." if seconds else size
