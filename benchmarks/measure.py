"""What the benchmarks share: timing whole processes, and the yardstick. They need Linux, for /proc."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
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


def size_on_disk(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*"))


def yardstick(photos: Sequence[Path]) -> float:
    """CPU seconds for OpenCV to read a photo, bring it to 640 px and run SIFT."""
    # Whether glibc hands SIFT's buffers back after each photo is down to chance, and page faults then add half.
    keep_memory = "env", f"MALLOC_MMAP_THRESHOLD_={32 << 20}", f"MALLOC_TRIM_THRESHOLD_={1 << 30}"
    sample = [photos[at * len(photos) // 40] for at in range(40)]
    return median(float(run(*keep_memory, sys.executable, "-c", _YARDSTICK, *sample).output) for _ in range(3))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
