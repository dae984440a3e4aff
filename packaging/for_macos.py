"""An app in a disk image. PyInstaller has already signed the app."""

import os
import platform
import time
from contextlib import suppress
from pathlib import Path

from project import FROZEN, OUTPUT, VERSION, WORK, run

PROGRAM = "Contents/MacOS/inlier"


def finish() -> Path:
    return FROZEN / "Inlier.app"


def package(app: Path) -> list[Path]:
    contents, file = WORK / "dmg", OUTPUT / f"Inlier-{VERSION}-{platform.machine()}.dmg"
    run("ditto", app, contents / app.name)
    (contents / "Applications").symlink_to("/Applications")
    _make_image(contents, file)
    if identity := os.environ.get("INLIER_MACOS_IDENTITY"):
        run("codesign", "--sign", identity, "--timestamp", file)
        if profile := os.environ.get("INLIER_MACOS_NOTARY_PROFILE"):
            run("xcrun", "notarytool", "submit", file, "--keychain-profile", profile, "--wait")
            run("xcrun", "stapler", "staple", file)
    return [file]


def _make_image(contents: Path, file: Path) -> None:
    command = "hdiutil", "create", "-ov", "-format", "ULMO", "-volname", "Inlier", "-srcfolder", contents, file
    for _ in range(3):  # it reports "resource busy" now and then
        with suppress(SystemExit):
            return run(*command)
        time.sleep(10)
    return run(*command)
