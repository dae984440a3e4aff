"""The licences of all that the frozen app holds."""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from project import PACKAGING, ROOT, output_of

# A notice is known by its own name, or by that of its folder.
_NOTICE = re.compile(r"(^|/)(licen[cs]e|copying|(thirdparty)?notice|authors)(?!.*\.pyc?$)", re.IGNORECASE)
_IN_THE_SUMMARY = {"PySide6_Essentials", "sentencepiece", "shiboken6"}  # their wheels have no notice


def gather_licences(bundled: Iterable[tuple[str, str, str]], folder: Path) -> Path:
    """`bundled` is PyInstaller's list of name, source and kind."""
    sources = {os.path.normpath(source) for _, source, _ in bundled if source}
    shutil.copytree(PACKAGING / "licences", folder, dirs_exist_ok=True)
    shutil.copyfile(ROOT / "LICENSE", folder / "Inlier.txt")
    python = Path(sys.base_prefix).glob("LICENSE*.txt"), Path(sysconfig.get_path("stdlib")).glob("LICENSE.txt")
    shutil.copyfile(next(file for files in python for file in files), folder / "Python.txt")
    listed = []
    for package in metadata.distributions():
        files = package.files or []
        if package.name != "inlier" and any(os.path.normpath(str(file.locate())) in sources for file in files):
            facts = package.metadata.json
            terms = str(facts.get("license_expression") or facts.get("license") or "see its folder")
            listed.append(f"{package.name} {package.version}: {terms.splitlines()[0]}\n")
            notices = [file for file in files if _NOTICE.search(file.as_posix())]
            if not notices and package.name not in _IN_THE_SUMMARY:
                raise SystemExit(f"{package.name} is bundled, but no licence was found in it.")
            for file in notices:
                (copy := folder / package.name / Path(*file.parts[1:])).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(str(file.locate()), copy)
    for name in {_debian_package(source) for source in sources if source.startswith(("/lib/", "/usr/lib/"))}:
        shutil.copyfile(f"/usr/share/doc/{name}/copyright", folder / f"{name}.txt")
    with (folder / "README.txt").open("a", encoding="utf-8") as summary:
        summary.writelines(sorted(set(listed), key=str.casefold))
    return folder


def _debian_package(file: str) -> str:
    return output_of("dpkg", "--search", "*" + file.removeprefix("/usr")).partition(":")[0]
