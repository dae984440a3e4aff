"""A Debian package and a portable tarball."""

import os
import platform
import shutil
from pathlib import Path
from string import Template

from project import FROZEN, OUTPUT, RECIPES, ROOT, SUMMARY, VERSION, WORK, output_of, run, size_of
from trimming import trim

PROGRAM = "inlier"


def finish() -> Path:
    trim(FROZEN / "inlier" / "_internal")
    return FROZEN / "inlier"


def package(app: Path) -> list[Path]:
    for file in (RECIPES / "inlier.desktop", ROOT / "resources" / "icon.svg"):
        shutil.copyfile(file, app / file.name)
    files = [_deb(app), _tarball(app)]
    if key := os.environ.get("INLIER_GPG_KEY"):
        for file in files:
            run("gpg", "--batch", "--yes", "--local-user", key, "--armor", "--detach-sign", file)
    return files


def _deb(app: Path) -> Path:
    root, architecture = WORK / "deb", output_of("dpkg", "--print-architecture").strip()
    installed = shutil.copytree(app, root / "usr/lib/inlier", symlinks=True)

    def place(name: str) -> Path:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        return root / name

    place("usr/bin/inlier").symlink_to("../lib/inlier/inlier")
    (installed / "inlier.desktop").rename(place("usr/share/applications/inlier.desktop"))
    (installed / "icon.svg").rename(place("usr/share/icons/hicolor/scalable/apps/inlier.svg"))
    shutil.copyfile(installed / "_internal/licences/README.txt", place("usr/share/doc/inlier/copyright"))
    facts = {"version": VERSION, "summary": SUMMARY.partition(":")[0], "glibc": platform.libc_ver()[1]}
    control = Template((RECIPES / "control").read_text())
    place("DEBIAN/control").write_text(control.substitute(facts, architecture=architecture, size=size_of(root) // 1024))
    run("chmod", "-R", "u=rwX,go=rX", root)
    file = OUTPUT / f"inlier_{VERSION}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z3", "--build", root, file)
    return file


def _tarball(app: Path) -> Path:
    shutil.copy(RECIPES / "add-to-desktop", app)
    file = OUTPUT / f"inlier-{VERSION}-linux-{platform.machine()}.tar.xz"
    anonymous = "--owner=0", "--group=0", "--mode=u=rwX,go=rX"
    run("tar", "--use-compress-program=xz -3 -T0", *anonymous, "-cf", file, "-C", app.parent, app.name)
    return file
