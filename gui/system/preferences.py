"""What the window remembers between runs."""

import json
from pathlib import Path

from PySide6.QtCore import QSettings

_RECENT = 8


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Inlier", "Inlier")


def recent_libraries() -> list[Path]:
    return _recent("recent")


def remember_library(location: Path) -> None:
    _remember("recent", location)


def recent_programs() -> list[Path]:
    return _recent("programs")


def remember_program(program: Path) -> None:
    _remember("programs", program)


def _recent(key: str) -> list[Path]:
    """List some paths, latest first. JSON keeps names that are not valid Unicode."""
    try:
        return [Path(name) for name in json.loads(str(preferences().value(key, "[]")))]
    except ValueError, TypeError:
        return []


def _remember(key: str, latest: Path) -> None:
    recent = [latest, *(other for other in _recent(key) if other != latest)]
    preferences().setValue(key, json.dumps([str(path) for path in recent[:_RECENT]]))
