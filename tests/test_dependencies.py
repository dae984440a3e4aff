"""A package that comes only with another one can go with that one's next version."""

import ast
import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]:
                yield name.partition(".")[0]


def plain(name):
    return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {*map(plain, ["inlier", *project["dependencies"], *project["optional-dependencies"]["train"]])}
    files = (file for folder in ("cli", "engine", "gui") for file in (ROOT / folder).rglob("*.py"))
    modules = {module for file in files for module in imported_by(file)} - sys.stdlib_module_names
    providers = metadata.packages_distributions()
    assert not {module for module in modules if declared.isdisjoint(map(plain, providers.get(module, [module])))}
