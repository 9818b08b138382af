"""Delete each guard of the kernel in turn, and see that a test of `tests/kernel/` fails.

A guard is a statement that refuses something, or that adds to what a theorem rests on. The tests
are collected once, and each mutant runs them in a fork, with one function's code replaced.

    python -m benchmarks.mutation [FILE ...]
"""

import ast
import gc
import os
import re
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType

import pytest
from _pytest.runner import runtestprotocol

import boundcalc.kernel

KERNEL = Path(boundcalc.kernel.__file__).parent
TESTS = Path(__file__).parent.parent / "tests" / "kernel"
_GUARDING_CALL = re.compile(r"_?(require|need|admit|declare|inherit|use|is_defined)(_\w+)?")
_MOST_SECONDS = 60


def is_guard(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
            return bool(_GUARDING_CALL.fullmatch(name))
        case ast.If(body=[ast.Raise()], orelse=[]):
            return True
        case ast.Assign([ast.Attribute(attr="pure")], ast.Constant(False)):
            return True
        case ast.AugAssign(ast.Attribute(attr=field), ast.BitOr() | ast.BitAnd()):
            return field in ("pure", "declared", "oracles", "needed")
    return False


class _Without(ast.NodeTransformer):
    def __init__(self, guard: ast.stmt) -> None:
        self.place = guard.lineno, guard.col_offset

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.stmt) and (node.lineno, node.col_offset) == self.place:
            return ast.copy_location(ast.Pass(), node)
        return self.generic_visit(node)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _mentioned(item: pytest.Function) -> set[str]:
    """The names in a test's code, and in that of the functions among its parameters."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    functions = (f for f in (item.function, *parameters) if isinstance(f, FunctionType))
    return {name for f in functions for code in _codes(f.__code__) for name in code.co_names}


def _guards(tree: ast.Module) -> Iterator[tuple[ast.stmt, set[str]]]:
    """Each guard, with the names of its function or class and of those in the file that call it."""
    definitions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    sources = {node.name: ast.unparse(node) for node in definitions}
    for node in tree.body:
        own = getattr(node, "name", "")
        names = {name for name, source in sources.items() if f"{own}(" in source}
        yield from ((guard, names) for guard in ast.walk(node) if is_guard(guard))


def _mutate(path: Path, tree: ast.Module, guard: ast.stmt, functions: list[FunctionType]) -> None:
    """This changes the tree, and so is for a fork."""
    mutant = compile(_Without(guard).visit(tree), str(path), "exec")
    codes = {(code.co_qualname, code.co_firstlineno): code for code in _codes(mutant)}
    for function in functions:
        old = function.__code__
        new = codes.get((old.co_qualname, old.co_firstlineno))
        if old.co_filename == str(path) and new and new.co_freevars == old.co_freevars:
            function.__code__ = new


class Mutation:
    """A pytest plugin that takes the place of the loop over the tests."""

    def __init__(self, files: list[Path]) -> None:
        self.files, self.guards, self.survivors = files, 0, list[str]()

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        functions = [found for found in gc.get_objects() if isinstance(found, FunctionType)]
        if not session.items or not self._pass_in_a_fork(session.items, lambda: None):
            raise SystemExit("the tests do not pass as they stand")
        mentioned = {item: _mentioned(item) for item in session.items}
        # A collection in a fork would touch, and so copy, every page.
        gc.freeze()
        for path in self.files:
            tree = ast.parse(path.read_text(encoding="utf-8"))
            for guard, names in _guards(tree):
                # The likeliest to fail are the tests that name the rule, and those of its file.
                items = sorted(
                    session.items,
                    key=lambda t: (names.isdisjoint(mentioned[t]), path.stem not in t.path.stem),
                )
                self.guards += 1
                if self._pass_in_a_fork(items, lambda: _mutate(path, tree, guard, functions)):  # noqa: B023
                    place = f"{path.relative_to(KERNEL)}:{guard.lineno}"
                    self.survivors.append(f"{place}: {ast.unparse(guard).splitlines()[0]}")
        return True

    @staticmethod
    def _pass_in_a_fork(items: list[pytest.Item], prepare) -> bool:
        if not (child := os.fork()):
            passed = True
            try:
                signal.alarm(_MOST_SECONDS)
                prepare()
                for item, following in zip(items, [*items[1:], None], strict=True):
                    if any(r.failed for r in runtestprotocol(item, log=False, nextitem=following)):
                        passed = False
                        break
            finally:
                os._exit(int(not passed))
        return os.waitpid(child, 0)[1] == 0


def main(names: list[str]) -> int:
    files = [f for f in sorted(KERNEL.rglob("*.py")) if not names or f.name in names]
    run = Mutation(files)
    pytest.main([str(TESTS), "-p", "no:terminal", "-p", "no:cacheprovider"], plugins=[run])
    print(*(f"survived: {survivor}" for survivor in run.survivors), sep="\n")
    print(f"{run.guards - len(run.survivors)} of {run.guards} deleted guards made a test fail.")
    return int(bool(run.survivors) or not run.guards)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
