"""What only Windows needs, with its calls played by stand-ins."""

import ctypes
import os
import struct
import subprocess
import sys
import threading
from pathlib import Path, PureWindowsPath
from unittest.mock import Mock

import pytest

from inlier.engine.indexing import ejecting, watching
from inlier.gui.system import file_manager


@pytest.fixture
def kernel(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(ctypes, "WinDLL", Mock(), raising=False)
    return ctypes.WinDLL.return_value


@pytest.mark.parametrize(
    ("is_removable", "bus", "blocks"),
    [(False, 7, True), (True, 1, True), (False, 11, False), (False, 17, False)],
    ids=["USB hard disk", "card reader", "SATA", "NVMe"],
)
def test_drives_that_can_be_ejected_are_told_from_the_others(kernel, is_removable, bus, blocks):
    def describe(_handle, _code, _query, _length, answer, *_):
        answer.raw = struct.pack("<IIBB??IIIII", 40, 40, 0, 0, is_removable, True, 44, 52, 60, 68, bus)
        return 1

    kernel.CreateFileW.return_value, kernel.DeviceIoControl = 4, describe
    assert ejecting.would_block_ejecting(PureWindowsPath("E:/DCIM")) is blocks
    assert not ejecting.would_block_ejecting(PureWindowsPath("//server/share/photos"))
    assert [call.args[0] for call in kernel.CreateFileW.call_args_list] == [r"\\.\E:"]
    kernel.CloseHandle.assert_called_once()


def test_a_drive_that_can_be_ejected_is_not_held_but_is_seen_to_go(library, tmp_path, monkeypatch):
    (drive := tmp_path / "drive").mkdir()
    library.index(drive)
    monkeypatch.setattr(watching, "would_block_ejecting", lambda folder: folder == drive)
    monkeypatch.setattr(watching.watchfiles, "watch", lambda *_, **__: pytest.fail("It is watched."))
    monkeypatch.setattr(watching, "_TICK", 0.05)
    changes = library.changes(threading.Event())
    assert next(changes) == set()
    drive.rmdir()
    assert next(changes) == set()


@pytest.mark.parametrize(
    "start", [file_manager.select_in_file_manager, lambda file: file_manager.open_with(file, file)]
)
def test_programs_do_not_inherit_the_bundles_libraries(kernel, monkeypatch, tmp_path, start):
    bundle, seen = str(tmp_path / "_internal"), []
    path = os.pathsep.join([str(Path(bundle, "PySide6")), bundle, "Windows"])
    monkeypatch.setattr(sys, "_MEIPASS", bundle, raising=False)
    monkeypatch.setenv("PATH", path)

    def inherited(*_, **__):
        seen.append((*kernel.SetDllDirectoryW.call_args.args, os.environ["PATH"]))

    monkeypatch.setattr(subprocess, "Popen", inherited)
    start(tmp_path / "viewer.exe")
    inherited()
    assert seen == [(None, "Windows"), (bundle, path)]


def test_signing_runs_the_given_command_on_each_file(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "packaging")
    import for_windows  # noqa: PLC0415

    monkeypatch.setattr(for_windows, "FROZEN", tmp_path / "Program Files")
    (app := for_windows.FROZEN / "inlier").mkdir(parents=True)
    programs = [app / "inlier.exe", app / "inlier-window.exe"]
    for program in programs:
        program.touch()
    signer = f'"{sys.executable}" -c "import sys; print(1, file=open(sys.argv[1], \'a\'))"'
    monkeypatch.setenv("INLIER_WINDOWS_SIGN", signer)
    for_windows.finish()
    assert [program.read_text() for program in programs] == ["1\n", "1\n"]
    monkeypatch.setenv("INLIER_WINDOWS_SIGN", f'"{sys.executable}" -c "exit(3)"')
    with pytest.raises(SystemExit, match="failed with status 3"):
        for_windows.finish()
