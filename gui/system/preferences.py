"""What the window remembers between runs."""

import json
from pathlib import Path

from PySide6.QtCore import QSettings

_RECENT = 8


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Inlier", "Inlier")


def recent_libraries() -> list[Path]:
    """List the libraries that were open, latest first. JSON keeps names that are not valid Unicode."""
    try:
        return [Path(name) for name in json.loads(str(preferences().value("recent", "[]")))]
    except ValueError, TypeError:
        return []


def remember_library(location: Path) -> None:
    recent = [location, *(other for other in recent_libraries() if other != location)]
    preferences().setValue("recent", json.dumps([str(path) for path in recent[:_RECENT]]))
