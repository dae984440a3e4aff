"""Where the frozen app starts: as the window, the command, a worker, or a step of the build or the installer."""

import os
import sys


def forget_the_bundle() -> None:
    """Programs that Inlier starts, such as a picture viewer, must not load its libraries."""
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    if sys.platform == "win32":  # Python must find the bundle's DLLs even while `outside_the_bundle` hides them
        os.add_dll_directory(vars(sys)["_MEIPASS"])
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that workers find the bundle afresh


forget_the_bundle()
os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "kernel_cache.Locator"
match sys.argv[1:]:
    case ["--serve", "inlier.engine.indexing.worker"]:
        from inlier.engine.indexing import worker

        worker.serve()
    case ["--serve", "inlier.engine.images.pdf_renderer"]:
        from inlier.engine.images import pdf_renderer

        pdf_renderer.serve()
    case ["--serve", "inlier.engine.helper"]:
        from inlier.engine import helper

        helper.serve()
    case ["--self-check", samples]:
        from self_check import check

        check(samples)
    case ["--path", ("add" | "remove") as change]:
        from windows_path import change_path

        change_path(add=change == "add")
    case _:
        from inlier.cli.main import main

        main()
