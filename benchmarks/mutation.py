"""Delete each guard of the kernel in turn, and see that a test of `tests/kernel/` fails.

A guard is a statement that refuses something, or that adds to what a theorem rests on. The tests
are collected once, and each mutant runs them in a fork, with one function's code replaced.

    python -m benchmarks.mutation [FILE ...]
"""

import ast
import os
import re
import signal
import sys
from collections.abc import Iterator
from copy import deepcopy
from gc import get_objects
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


def _mutate(path: Path, tree: ast.Module, guard: ast.stmt, functions: list[FunctionType]) -> None:
    mutant = compile(_Without(guard).visit(deepcopy(tree)), str(path), "exec")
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
        functions = [found for found in get_objects() if isinstance(found, FunctionType)]
        if not session.items or not self._pass_in_a_fork(session.items, lambda: None):
            raise SystemExit("the tests do not pass as they stand")
        for path in self.files:
            # A file's own tests are the likeliest to fail.
            items = sorted(session.items, key=lambda item: path.stem not in item.path.stem)
            tree = ast.parse(path.read_text(encoding="utf-8"))
            for guard in filter(is_guard, ast.walk(tree)):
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
