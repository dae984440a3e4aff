"""Where the `inlier` command starts."""

import gc
import os
import sys
from pathlib import Path

from inlier.engine.errors import InlierError

# CPython keeps frames in chunks of 16 KB, and maps one anew for each call that crosses their border. Importing numba
# at an unlucky depth does that 11,000 times. One frame of this many slots gets a chunk with room for all below it.
_ROOMY_FRAME = 2**16


def tune_process() -> None:
    """Before numpy and OpenCV load."""
    for threads in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):  # on such small jobs, more would only spin
        os.environ.setdefault(threads, "1")
    gc.set_threshold(50_000)  # imports and listings make many objects, and next to no garbage


def main() -> None:
    tune_process()
    _run.__code__ = _run.__code__.replace(co_stacksize=_ROOMY_FRAME)
    try:
        _run(sys.argv[1:])
    except (InlierError, OSError) as error:
        from inlier.cli.console import say

        say(f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else str(error))
        sys.exit(1)
    finally:
        gc.freeze()  # or exiting would collect them all


def _run(arguments: list[str]) -> None:
    files = [*map(Path, arguments)]
    # As a desktop starts it. The parser would only delay the window.
    if all(file.is_absolute() and "*" not in file.name for file in files):
        from inlier.gui.shell.app import run

        sys.exit(run(None, files))
    from inlier.cli.app import app, with_command, with_wildcards_filled

    if sys.platform == "win32":
        arguments = with_wildcards_filled(arguments)
    app(with_command(arguments), prog_name="inlier")
