"""pyproject.toml declares each library that the package imports."""

import ast
import re
import sys
from importlib import metadata

import pytest

from support.scenes import ROOT

tomllib = pytest.importorskip("tomllib")


def distribution_name(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for name, lines in project["optional-dependencies"].items() if name != "dev" for line in lines]
    declared = {distribution_name(line) for line in project["dependencies"] + extras}
    providers, undeclared = metadata.packages_distributions(), {}
    for path in sorted((ROOT / "eval").rglob("*.py")):
        for module in {name.partition(".")[0] for name in imported_modules(path)}:
            names = {distribution_name(name) for name in providers.get(module, [module])}
            if module not in (*sys.stdlib_module_names, "splateval") and not names & declared:
                undeclared[module] = str(path.relative_to(ROOT))
    assert undeclared == {}
