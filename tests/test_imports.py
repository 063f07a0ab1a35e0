"""Imports point one way and form no circle. Late imports and those for types count too."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# A package may import from the layers after its own.
LAYERS = ["cli", "dashboard", "api", "worker", "alerts", "analysis", "ingest models store", "core"]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
FILES = {
    ".".join(["moodvane", *path.relative_to(ROOT).with_suffix("").parts]): path
    for package in DEPTH
    for path in (ROOT / package).rglob("*.py")
}
MODULES = {name.removesuffix(".__init__") for name in FILES}


def imported_by(name):
    for node in ast.walk(ast.parse(FILES[name].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            for inner in (f"{source}.{alias.name}" for alias in node.names):
                yield inner if inner in MODULES else source


IMPORTS = {name.removesuffix(".__init__"): set(imported_by(name)) for name in FILES}


def package(module):
    return module.split(".")[1]


def test_imports_point_one_way():
    ours = [(name, other) for name, others in IMPORTS.items() for other in others & MODULES]
    across = [(name, other) for name, other in ours if package(name) != package(other)]
    assert len(across) > 100
    assert [(a, b) for a, b in across if DEPTH[package(a)] >= DEPTH[package(b)]] == []


def test_imports_form_no_circle():
    TopologicalSorter(IMPORTS).prepare()


@pytest.mark.parametrize(("library", "home"), [("argparse", "cli"), ("streamlit", "dashboard")])
def test_an_interfaces_library_stays_in_its_package(library, home):
    users = {
        name for name, others in IMPORTS.items() if library in {o.split(".")[0] for o in others}
    }
    assert set(map(package, users)) == {home}


def test_importing_moodvane_loads_no_library():
    code = "import sys; had = set(sys.modules); import moodvane; print(*set(sys.modules) - had)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.split(".")[0] for name in loaded} - sys.stdlib_module_names == {"moodvane"}
