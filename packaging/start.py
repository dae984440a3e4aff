"""Runs Inlier or its tests in a clone, after installing whatever is missing. It needs only Python 3.9 or later.

python3 packaging/start.py [ARGUMENT...]         the app, or one of its commands
python3 packaging/start.py --test [ARGUMENT...]  the tests
python3 packaging/start.py --uv ARGUMENT...      uv, ready for the tests
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ROOT / ".tools"  # where uv goes, if the system has none

# Debian's names. hnswlib has no wheels, so it needs a compiler; Qt's wheels need the rest.
_FOR_THE_APP = [
    "g++", "fonts-dejavu-core", "libdbus-1-3", "libegl1", "libfontconfig1", "libgl1", "libglib2.0-0", "libxcb-cursor0",
    "libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0", "libxkbcommon-x11-0",
]  # fmt: skip
_FOR_THE_TESTS = ["strace"]


def main(arguments: list[str]) -> int:
    mode = arguments.pop(0) if arguments[:1] in (["--test"], ["--uv"]) else None
    if shutil.which("apt-get"):
        _install_packages([*_FOR_THE_APP, *(_FOR_THE_TESTS if mode else ()), *_lacking_in_python()])
    if not _uv():
        _run(sys.executable, "-m", "pip", "install", "--quiet", "--target", str(TOOLS), "uv")
    if mode == "--uv":
        return subprocess.call([str(_uv()), *arguments])
    if mode == "--test":
        return subprocess.call([str(_uv()), "run", "pytest", *arguments], cwd=ROOT)
    return subprocess.call([str(_uv()), "run", "--project", str(ROOT), "--no-dev", "inlier", *arguments])


def _uv() -> str | None:
    return shutil.which("uv") or shutil.which("uv", path=TOOLS / "bin")


def _lacking_in_python() -> list[str]:
    """Debian's Python comes without pip, and without the headers that hnswlib needs if uv chooses that Python."""
    has = {
        "python3-pip": _uv() or importlib.util.find_spec("pip"),
        "python3-dev": Path(sysconfig.get_path("include"), "Python.h").exists(),
    }
    return [package for package, is_there in has.items() if not is_there]


def _install_packages(wanted: list[str]) -> None:
    """A package may be there under a newer name, which then provides the old one."""
    fields = "${db:Status-Status} ${Package} ${Provides}\n"
    listed = subprocess.check_output(["dpkg-query", "--show", "--showformat", fields], text=True).splitlines()
    installed = {name for line in listed if line.startswith("installed ") for name in line.replace(",", "").split()}
    if missing := [package for package in wanted if package not in installed]:
        print(f"Inlier needs these packages, and installs them as root: {' '.join(missing)}", file=sys.stderr)
        as_root = ["sudo"] if os.geteuid() else []
        _run(*as_root, "apt-get", "update", "-qq")
        quietly = "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-y", "-qq", "--no-install-recommends"
        _run(*as_root, *quietly, "install", *missing)


def _run(*command: str) -> None:
    """Keep standard output for what the user asked for."""
    if not shutil.which(command[0]) or subprocess.call(command, stdout=sys.stderr):
        sys.exit(f"Setting up stopped, because this failed: {' '.join(command)}")


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
