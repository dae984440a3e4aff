"""Builds this system's installers into `dist/`, after the frozen app has passed its self-check.

uv run --group packaging python packaging/build.py
"""

import os
import shutil
import sys
from pathlib import Path

import for_linux
import for_macos
import for_windows
from project import FROZEN, ICON, PACKAGING, ROOT, WORK, run, size_of
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

SYSTEM = {"linux": for_linux, "darwin": for_macos, "win32": for_windows}[sys.platform]


def freeze() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    drawing = QImageReader(str(ROOT / "resources" / "icon.svg"))
    drawing.setScaledSize(QSize(512, 512))
    drawing.read().save(str(ICON))
    run(
        sys.executable,
        "-m",
        "PyInstaller",
        PACKAGING / "inlier.spec",
        "--distpath",
        FROZEN,
        "--workpath",
        WORK,
        cwd=WORK,
    )


def self_check(program: Path) -> None:
    tests, samples = ROOT / "tests", WORK / "samples"
    run(sys.executable, tests / "every_format.py", samples)
    run(sys.executable, tests / "tiny_networks.py", samples / "models")
    shutil.unpack_archive(tests / "stored" / "0.1.0.zip", samples / "0.1.0")
    without_screen = {"QT_QPA_PLATFORM": "offscreen"} if sys.platform == "linux" and "DISPLAY" not in os.environ else {}
    run(program, "--self-check", samples, env=os.environ | without_screen)
    run(program, "--version")


if __name__ == "__main__":
    freeze()
    app = SYSTEM.finish()
    self_check(app / SYSTEM.PROGRAM)
    print(f"Installed size: {size_of(app) / 1e6:.0f} MB")
    for installer in SYSTEM.package(app):
        print(f"{installer}: {installer.stat().st_size / 1e6:.0f} MB")
