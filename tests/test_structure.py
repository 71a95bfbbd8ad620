"""The rules of docs/architecture.md, checked against the tree."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter

import pytest

from expander.analysis.registry import ANALYZERS
from expander.methods.registry import METHODS
from expander.methods.trainers import TRAINERS
from tests.support import COMMAND, ROOT, process, python

PACKAGES = ["expander", "lucene_fields", "count2query"]  # each may import those before it
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_text())
    for package in [*PACKAGES, "eval"]
    for path in (ROOT / package).rglob("*.py")
}
JAVA = list((ROOT / "lucene_fields" / "java").rglob("*.java"))
ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text()


def imports(module):
    """Of our own modules, wherever in the file they stand."""
    found = set()
    for node in ast.walk(SOURCES[module]):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in SOURCES else node.module for name in names}
    return found & SOURCES.keys()


def test_imports_point_one_way_and_make_no_cycle():
    TopologicalSorter({module: imports(module) for module in SOURCES}).prepare()
    order = [*PACKAGES, "eval"]
    for module in SOURCES:
        for other in imports(module):
            assert order.index(other.split(".")[0]) <= order.index(module.split(".")[0]), (module, other)


def test_top_level_folders_make_no_cycle():
    graph = {}
    for module in SOURCES:
        room = ".".join(module.split(".")[:2])
        graph.setdefault(room, set()).update({".".join(other.split(".")[:2]) for other in imports(module)} - {room})
    del graph["count2query"]  # which only hands out the others' names, on first use
    TopologicalSorter(graph).prepare()


def test_no_two_classes_share_a_name():
    names = [node.name for tree in SOURCES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    declaration = re.compile(r"^[ a-z]*\b(?:class|interface|record|enum) ([A-Z]\w*)", re.MULTILINE)
    names += [name for path in JAVA for name in declaration.findall(path.read_text())]
    assert len(names) > 100
    assert [name for name, count in Counter(names).items() if count > 1] == []


def test_the_architecture_page_names_every_folder_and_no_missing_file():
    paths = [path for package in [*PACKAGES, "eval", "tests"] for path in (ROOT / package).rglob("*")]
    paths += ROOT.glob("*.py")
    paths = [path.relative_to(ROOT) for path in paths if path.suffix in (".py", ".java")]
    for folder in {path.parent for path in paths if path.parts[0] in PACKAGES}:
        assert f"{folder.name}/" in ARCHITECTURE
    for name in re.findall(r"`([\w/]+\.(?:py|java))`", ARCHITECTURE):
        assert any(f"/{path}".endswith(f"/{name}") for path in paths), name


@pytest.mark.parametrize("names", [ANALYZERS, METHODS])
def test_the_help_lists_every_choice(names):
    """It cannot import the registries, since it must not wait for Numba."""
    words = set(re.findall(r"\w+", process(*COMMAND, "train", "--help").stdout))
    assert words >= names.keys()


def test_every_method_has_a_trainer_which_expanding_does_not_load():
    assert list(TRAINERS) == list(METHODS) == [method.name for method in METHODS.values()]
    code = "import sys, count2query; count2query.expand, count2query.build_index; print('scipy.sparse' in sys.modules)"
    assert python(code) == "False"
