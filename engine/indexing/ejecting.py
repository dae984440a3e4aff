"""Which drives Windows offers to eject. It refuses while a folder on one is watched."""

import ctypes
import struct
import sys
from pathlib import Path

_QUERY_PROPERTY = 0x2D1400  # IOCTL_STORAGE_QUERY_PROPERTY
_DEVICE_QUERY = bytes(12)  # a STORAGE_PROPERTY_QUERY for the device's descriptor
_DESCRIPTOR = struct.Struct("<10x?17xI")  # RemovableMedia and BusType, in a STORAGE_DEVICE_DESCRIPTOR
_PLUGGED_BUSES = {4, 7, 12, 13}  # FireWire, USB, SD and MMC
_SHARE_READ_WRITE, _OPEN_EXISTING = 3, 3


def would_block_ejecting(folder: Path) -> bool:
    """The drive's type does not tell, because a USB hard disk counts as fixed."""
    if not (descriptor := _descriptor_of(folder.drive)):
        return False
    is_removable, bus = _DESCRIPTOR.unpack_from(descriptor)
    return is_removable or bus in _PLUGGED_BUSES


def _descriptor_of(drive: str) -> bytes | None:
    """Only a local drive on Windows has one. Asking needs no rights, since it opens the drive without access."""
    if sys.platform == "win32" and drive.endswith(":"):
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateFileW.restype = ctypes.c_void_p
        opened = kernel.CreateFileW(rf"\\.\{drive}", 0, _SHARE_READ_WRITE, None, _OPEN_EXISTING, 0, None)
        handle, answer, size = ctypes.c_void_p(opened), ctypes.create_string_buffer(1024), ctypes.c_ulong()
        query = _QUERY_PROPERTY, _DEVICE_QUERY, len(_DEVICE_QUERY)
        has_answered = kernel.DeviceIoControl(handle, *query, answer, len(answer), ctypes.byref(size), None)
        kernel.CloseHandle(handle)
        return answer.raw if has_answered else None
    return None
