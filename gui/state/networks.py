"""Switching lookalikes and words on and off, and what that would cost."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from inlier.engine.api import Control, Enabled, Network, OnProgress, Stage, download_size, seconds_to_fill
from inlier.gui.state.catalogue import CatalogueState
from inlier.gui.work.backend import Backend

_REST_MS = 120_000  # after the last search, the networks' memory is freed


class Cost(NamedTuple):
    download: int  # bytes
    seconds: float | None  # for this library's photos, once that is known


class NetworksState(QObject):
    changed = Signal()

    def __init__(self, backend: Backend, catalogue: CatalogueState) -> None:
        super().__init__()
        self.tasks = backend.fetching
        self.problems = dict.fromkeys(Network, "")  # why the last attempt failed
        self._backend, self._catalogue = backend, catalogue
        self._seconds_a_photo: dict[Network, float] = {}
        self._downloads = {network: download_size(network) for network in Network}
        rest = QTimer(self, interval=_REST_MS, singleShot=True)
        rest.timeout.connect(lambda: backend.outside.submit(backend.library.rest))
        for signal in (backend.searching.finished, backend.reviewing.changed):
            signal.connect(rest.start)
        for task in self.tasks.values():
            task.changed.connect(self.changed)
        catalogue.changed.connect(self._look_again)
        backend.became_ready.connect(self._measure_pace)

    def enabled(self, network: Network) -> Enabled | None:
        return self._catalogue.current.status.networks.get(network) if self._catalogue.current else None

    def is_on(self, network: Network) -> bool:
        return bool((enabled := self.enabled(network)) and enabled.installed)

    def can_be_offered(self, network: Network) -> bool:
        has_photos = self._catalogue.current and self._catalogue.current.photos
        return bool(has_photos) and not self.is_on(network) and not self._backend.library.read_only

    def cost(self, network: Network) -> Cost:
        catalogue, enabled, pace = self._catalogue.current, self.enabled(network), self._seconds_a_photo.get(network)
        progress = self._backend.indexer.progress
        to_come = progress.total - progress.done if progress and progress.stage is Stage.READING else 0
        photos = (enabled.total - enabled.done if enabled else len(catalogue.photos) if catalogue else 0) + to_come
        return Cost(self._downloads[network], pace * photos if pace and photos else None)

    def enable(self, network: Network, folder: Path | None = None) -> None:
        def work(on_progress: OnProgress, control: Control) -> None:
            self._backend.library.enable(network, folder, on_progress=on_progress, control=control)

        def done(_: None) -> None:
            self._catalogue.read()
            self._backend.indexer.index()

        self.problems[network] = ""
        stage = Stage.DOWNLOADING if self._downloads[network] and not folder else Stage.CONVERTING
        self.tasks[network].start(stage, work, done, partial(self.problems.__setitem__, network))

    def disable(self, network: Network) -> None:
        self._backend.indexer.change(partial(self._backend.library.disable, network))

    def _look_again(self) -> None:
        self._downloads = {network: download_size(network) for network in Network}
        self.changed.emit()

    def _measure_pace(self) -> None:
        def done(paces: dict[Network, float]) -> None:
            self._seconds_a_photo = paces
            self.changed.emit()

        self._backend.outside.submit(lambda: {network: seconds_to_fill(network, 1) for network in Network}, done)
