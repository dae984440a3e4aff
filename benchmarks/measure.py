"""What the benchmarks share: timing whole processes, and the yardstick."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

INLIER = [sys.executable, str(Path(__file__).parents[1] / "main.py")]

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
    cpu: float  # of the process and its children
    output: str


def run(*command: object) -> Run:
    with subprocess.Popen(
        [*map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(map(str, command[:6]))}")
    return Run(usage.ru_utime + usage.ru_stime, output)


def yardstick(photos: Sequence[Path]) -> float:
    """CPU seconds for OpenCV to read a photo, bring it to 640 px and run SIFT."""
    return float(run(sys.executable, "-c", _YARDSTICK, *(photos[at * len(photos) // 40] for at in range(40))).output)


def row(measure: str, value: str, target: str = "") -> None:
    print(f"| {measure} | {value} | {target} |", flush=True)
