"""The window as a process of its own."""

import subprocess
import sys

import pytest

_START = "from inlier.gui.shell.app import _Application; print(*_Application().arguments()[1:])"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always Unicode")
def test_qt_gets_every_argument_even_a_name_that_is_not_utf8():
    started = subprocess.run([sys.executable, "-c", _START, "window", b"caf\xe9.jpg"], capture_output=True, timeout=60)
    assert (started.returncode, started.stdout.split()) == (0, [b"window", rb"caf\xe9.jpg"])
