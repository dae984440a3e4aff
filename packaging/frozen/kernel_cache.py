"""Where the frozen app keeps its compiled kernels.

numba's own choice depends on the working directory and on which of the two Windows programs is running.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import platformdirs

from inlier.engine.indexing.workers import COMMAND

_PROGRAM = Path(COMMAND[0]).stat()  # it holds all the code
_BUILD = f"{_PROGRAM.st_size}-{int(_PROGRAM.st_mtime)}"


class Locator:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._folder = platformdirs.user_cache_path("Inlier", appauthor=False) / "kernels" / function.__module__

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> Self:
        return cls(function)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return _BUILD

    def get_disambiguator(self) -> str:
        return "kernel"
