"""Keeping the frozen app's DLLs from the programs that it starts on Windows."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_one_at_a_time = threading.RLock()  # or a second start would restore the shortened PATH


@contextmanager
def outside_the_bundle() -> Iterator[None]:
    """A new process inherits the DLL directory that PyInstaller has set, and the folders that it has put in PATH.

    Qt's plugins need both, so they are taken away only while the program starts.
    """
    if sys.platform == "win32" and (bundle := getattr(sys, "_MEIPASS", None)):
        with _one_at_a_time:
            set_dll_directory, path = ctypes.WinDLL("kernel32").SetDllDirectoryW, os.environ["PATH"]
            others = (folder for folder in path.split(os.pathsep) if not Path(folder).is_relative_to(bundle))
            os.environ["PATH"] = os.pathsep.join(others)
            set_dll_directory(None)
            try:
                yield
            finally:
                set_dll_directory(bundle)
                os.environ["PATH"] = path
    else:
        yield
