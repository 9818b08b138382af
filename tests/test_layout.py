"""The package's layout: imports point one way, folders stay small, and a name has one meaning."""

import ast
from collections import Counter, defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import boundcalc

PACKAGE = Path(boundcalc.__file__).parent


def modules_under(package):
    files = (path for path in package.rglob("*.py") if "_theorems" not in path.parts)
    return {
        path.relative_to(package.parent).with_suffix("").parts: ast.parse(path.read_bytes())
        for path in files
    }


def imported(module, tree):
    """All that an import may name, in functions and under `TYPE_CHECKING` too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = (*module[: -node.level], *(node.module.split(".") if node.module else ()))
            yield from (source, *((*source, alias.name) for alias in node.names))


def import_cycle(modules):
    graph = {name: modules.keys() & set(imported(name, tree)) for name, tree in modules.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return [".".join(module) for module in reversed(error.args[1])]
    return []


@pytest.fixture(scope="module")
def modules():
    return modules_under(PACKAGE)


def test_a_cycle_is_found_through_an_import_in_a_function(tmp_path):
    (tmp_path / "a.py").write_text("from .b import f")
    (tmp_path / "b.py").write_text("def f():\n    from . import a")
    assert len(import_cycle(modules_under(tmp_path))) == 3


def test_no_files_import_each_other(modules):
    assert import_cycle(modules) == []


def test_no_folder_has_thirty_files(modules):
    sizes = Counter(module[:-1] for module in modules)
    assert [folder for folder, size in sizes.items() if size >= 30] == []


def test_no_two_classes_have_one_name(modules):
    homes = defaultdict(list)
    for module, tree in modules.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(".".join(module[1:]))
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}


def test_no_two_files_have_one_name(modules):
    counts = Counter(module[-1] for module in modules)
    assert [name for name, count in counts.items() if count > 1] == ["__init__"]
