"""What the benchmarks share: timing whole processes, and the yardstick. They need Linux, for /proc."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

INLIER = [sys.executable, str(Path(__file__).parents[1] / "main.py")]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode

_YARDSTICK = """
import sys, time, cv2
cv2.setNumThreads(1)
detector, began = cv2.SIFT_create(), time.process_time()
for name in sys.argv[1:]:
    image = cv2.imread(name, cv2.IMREAD_GRAYSCALE)
    size = [round(side * 640 / max(image.shape)) for side in image.shape[::-1]]
    detector.detectAndCompute(cv2.resize(image, size, interpolation=cv2.INTER_AREA), None)
print((time.process_time() - began) / (len(sys.argv) - 1))
"""


class Run(NamedTuple):
    wall: float
    cpu: float  # of the process and its children
    memory: int  # the most private bytes that they held together; mapped files don't count
    output: str


def run(*command: object) -> Run:
    peak, finished = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.05):
            peak = max(peak, private_memory(process.pid))

    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        with subprocess.Popen([*map(str, command)], stdout=output, stderr=errors) as process:
            threading.Thread(target=watch, daemon=True).start()
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - began
            finished.set()
        output.seek(0)
        errors.seek(0)
        if status:
            raise SystemExit(f"Failed: {' '.join(map(str, command[:6]))}\n{errors.read()}")
        return Run(wall, usage.ru_utime + usage.ru_stime, peak, output.read())


def quickest(*command: object, times: int = 7) -> Run:
    return min(run(*command) for _ in range(times))


def private_memory(process: int | str) -> int:
    """With its children's."""
    folder = Path(f"/proc/{process}")
    with suppress(OSError):  # it has just ended
        own = sum(1024 * int(size) for size in re.findall(r"RssAnon:\s+(\d+)", (folder / "status").read_text()))
        children = [int(child) for file in folder.glob("task/*/children") for child in file.read_text().split()]
        return own + sum(map(private_memory, children))
    return 0


def index_anew(library: Path, *arguments: object) -> list[object]:
    """Remove a library, and give the command that makes it again."""
    shutil.rmtree(library, ignore_errors=True)
    return [*INLIER, "index", *arguments, "--library", library]


def size_on_disk(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*"))


def yardstick(photos: Sequence[Path], times: int = 3) -> float:
    """CPU seconds for OpenCV to read a photo, bring it to 640 px and run SIFT."""
    return median(cpu_a_photo(_YARDSTICK, photos) for _ in range(times))


def cpu_a_photo(script: str, photos: Sequence[Path], count: int = 40) -> float:
    """Run a script that prints this, on a sample of the photos."""
    # Whether glibc hands SIFT's buffers back after each photo is down to chance, and page faults then add half.
    keep_memory = "env", f"MALLOC_MMAP_THRESHOLD_={32 << 20}", f"MALLOC_TRIM_THRESHOLD_={1 << 30}"
    sample = [photos[at * len(photos) // count] for at in range(count)]
    return float(run(*keep_memory, sys.executable, "-c", script, *sample).output)


class Meter:
    """Gives CPU time in yardsticks. A shared machine's speed drifts, so one is taken before and after each run."""

    def __init__(self, photos: Sequence[Path]) -> None:
        self._photos, self.units = photos, [yardstick(photos, times=1)]

    def run(self, *command: object) -> Run:
        done = run(*command)
        return done._replace(cpu=done.cpu / self.unit())

    def unit(self) -> float:
        """Give the yardstick for what has been done since the last one."""
        self.units.append(yardstick(self._photos, times=1))
        return mean(self.units[-2:])


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
