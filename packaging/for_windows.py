"""A per-user NSIS installer."""

import os
import shutil
import subprocess
from pathlib import Path

from PIL import Image
from project import FROZEN, ICON, OUTPUT, RECIPES, VERSION, WORK, run, size_of

from inlier.engine.api import EXTENSIONS

PROGRAM = "inlier.exe"


def finish() -> Path:
    _sign(*(FROZEN / "inlier").glob("*.exe"))
    return FROZEN / "inlier"


def package(app: Path) -> list[Path]:
    file, icon, types = OUTPUT / f"Inlier-{VERSION}-setup.exe", ICON.with_suffix(".ico"), WORK / "types.nsh"
    with Image.open(ICON) as image:
        image.save(icon)
    types.write_text("".join(f'!insertmacro ${{ACTION}} "{extension}"\n' for extension in sorted(EXTENSIONS)))
    given = {"APP": app, "ICON": icon, "OUTPUT": file, "TYPES": types, "VERSION": VERSION, "KB": size_of(app) // 1024}
    makensis = shutil.which("makensis") or os.path.expandvars(r"%ProgramFiles(x86)%\NSIS\makensis.exe")
    run(makensis, "-V2", "-WX", *(f"-D{name}={value}" for name, value in given.items()), RECIPES / "inlier.nsi")
    _sign(file)
    return [file]


def _sign(*files: Path) -> None:
    """Keys are kept in a token or a service, and each has a tool of its own."""
    if command := os.environ.get("INLIER_WINDOWS_SIGN"):
        for file in files:
            if status := subprocess.call(f'{command} "{file}"', shell=True):
                raise SystemExit(f"Signing {file.name} failed with status {status}.")
