"""The log of unexpected errors."""

from contextlib import suppress
from pathlib import Path

import platformdirs


def log_file() -> Path:
    return platformdirs.user_log_path("Inlier", appauthor=False) / "inlier.log"


def write_log(text: str, error: BaseException | None = None) -> None:
    import logging.handlers  # noqa: PLC0415 (too slow to import before the window shows)

    with suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = logging.handlers.RotatingFileHandler(log_file(), "a", 1 << 20, 1, "utf-8", errors="backslashreplace")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logger = logging.Logger("inlier")
        logger.addHandler(handler)
        logger.error(text, exc_info=error)
        handler.close()
