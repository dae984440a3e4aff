"""How a second start hands its files to the window that has the library open. It needs no socket."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import platformdirs
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

_LOOKING_MS = 250  # it also gathers the files of one gesture, for which Explorer starts a program each
_STALE_SECONDS = 60  # such a letter was meant for a window that has crashed since


class Inbox(QObject):
    received = Signal(list)  # of paths; with none, the window only comes to the front

    def __init__(self, library: Path) -> None:
        super().__init__()
        name = f"{crc32(os.fsencode(library.expanduser().resolve())):08x}"
        self._folder = platformdirs.user_data_path("Inlier", appauthor=False) / "inboxes" / name
        self._lock = QLockFile(str(self._folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # a lock counts for as long as its process lives
        self._timer = QTimer(self, interval=_LOOKING_MS)
        self._timer.timeout.connect(self._collect)

    def claim(self) -> bool:
        """Start to receive, or return False if another window does."""
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        if self._lock.tryLock(0):
            self._timer.start()
        return self._lock.error() != QLockFile.LockError.LockFailedError

    def release(self) -> None:
        self._timer.stop()
        self._lock.unlock()

    def send(self, files: list[Path]) -> None:
        draft = self._folder / f"{time.time_ns()}-{os.getpid()}"
        draft.write_text(json.dumps([str(file.absolute()) for file in files]))
        draft.rename(draft.with_suffix(".json"))

    def _collect(self) -> None:
        letters = []
        for letter in sorted(self._folder.glob("*.json")):
            with suppress(OSError, ValueError):
                text, age = letter.read_text(), time.time() - letter.stat().st_mtime
                letter.unlink()
                if age < _STALE_SECONDS:
                    letters.append(json.loads(text))
        if letters:
            self.received.emit([Path(name) for names in letters for name in names])
