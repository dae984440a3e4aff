"""Names and places that the steps of the build share."""

import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

VERSION, SUMMARY = (metadata.metadata("inlier")[field] for field in ("Version", "Summary"))
IDENTIFIER = "app.inlier.Inlier"

PACKAGING = Path(__file__).resolve().parent
RECIPES = PACKAGING / "recipes"
ROOT = PACKAGING.parent
OUTPUT = ROOT / "dist"
WORK = OUTPUT / "work"
FROZEN = WORK / "frozen"
ICON = WORK / "inlier.png"


def run(*command: object, **options: Any) -> None:
    """The error leaves out the arguments, which may hold a password."""
    if status := subprocess.run([*map(str, command)], **options).returncode:
        raise SystemExit(f"{command[0]} failed with status {status}.")


def output_of(*command: object) -> str:
    return subprocess.check_output([*map(str, command)], text=True)


def size_of(folder: Path) -> int:
    return sum(file.lstat().st_size for file in folder.rglob("*"))
