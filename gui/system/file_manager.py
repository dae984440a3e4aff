"""Handing a file to the system's other programs."""

import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtGui import QDesktopServices

from inlier.gui.system.bundle import outside_the_bundle
from inlier.gui.system.clipboard import url_of

REVEAL = {"darwin": "Show in Finder", "win32": "Show in Explorer"}.get(sys.platform, "Show in File Manager")


def open_file(path: Path) -> bool:
    """Open a file or folder, and return whether the system has a program for it."""
    with outside_the_bundle():
        return QDesktopServices.openUrl(url_of(path))


def open_with(program: Path, file: Path) -> None:
    """Start a program with a file. No shell is involved, so any name is safe."""
    import subprocess  # noqa: PLC0415 (too slow to import before the window shows)

    if program.suffix.lower() in (".bat", ".cmd"):  # Windows would hand the file's name to its shell
        raise OSError(f"{program.name} is a batch file. Choose a program.")
    starters = {".app": ["open", "-a"], ".desktop": ["gio", "launch"]}
    quiet = subprocess.DEVNULL
    command = [*starters.get(program.suffix, []), str(program), str(file)]
    with outside_the_bundle():
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def select_in_file_manager(path: Path) -> bool:
    """Select a file in its folder, and return whether a file manager took the request. It can take seconds."""
    import subprocess  # noqa: PLC0415 (too slow to import before the window shows)

    if sys.platform == "win32":
        # Explorer parses its own line, and no name can hold a quote. Its status says nothing, so it is not waited for.
        with suppress(OSError), outside_the_bundle():
            subprocess.Popen(f'explorer /select,"{path}"')
            return True
        return False
    if sys.platform == "darwin":
        command = ["open", "-R", str(path)]
    else:
        service = "org.freedesktop.FileManager1"
        command = ["dbus-send", "--print-reply", f"--dest={service}", "/org/freedesktop/FileManager1"]
        command += [f"{service}.ShowItems", f"array:string:{path.as_uri()}", "string:"]
    with suppress(OSError, subprocess.TimeoutExpired):
        return subprocess.run(command, capture_output=True, timeout=5).returncode == 0
    return False
