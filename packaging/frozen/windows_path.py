"""The user's PATH on Windows. NSIS would cut off a long one."""

import sys
from pathlib import Path


def change_path(add: bool) -> None:
    if sys.platform == "win32":
        import winreg

        here = str(Path(sys.executable).parent)
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
            try:
                value, kind = winreg.QueryValueEx(key, "Path")
            except FileNotFoundError:
                value, kind = "", winreg.REG_EXPAND_SZ
            others = [folder for folder in value.split(";") if folder and folder.casefold() != here.casefold()]
            winreg.SetValueEx(key, "Path", 0, kind, ";".join(others + [here] * add))
