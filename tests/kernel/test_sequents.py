"""Only the kernel makes a theorem, and a search that lies proves nothing."""

import ast
from pathlib import Path

import pytest

import boundcalc.kernel
from boundcalc import parse
from boundcalc.kernel.rules.connectives import assume, cut
from boundcalc.kernel.rules.reading import equate, read, whole
from boundcalc.kernel.sequents import Premises, Rejected, Sequent, rule

FILES = sorted(Path(boundcalc.kernel.__file__).parent.rglob("*.py"))
NONE = frozenset()


def test_a_theorem_can_be_neither_made_nor_changed(k):
    with pytest.raises(TypeError):
        Sequent()
    with pytest.raises(TypeError):
        k.supposed("x > 0").hypotheses = frozenset()


def test_a_sign_is_no_formula(k):
    with pytest.raises(Rejected):
        k.supposed("x > 0").formula  # noqa: B018


def test_no_rule_is_added_from_outside():
    def anything(step, statement):
        return statement

    with pytest.raises(Rejected):
        rule(anything)


def test_a_theorem_that_looked_into_a_term_is_not_pure(k):
    assert k.supposed("x > 0").pure
    looked = equate(read(parse("x + 1"), NONE, (), Premises()))
    assert not looked.pure
    assert not cut((looked,), k.supposed("x > 0")).pure
    assert not whole(parse("floor(x)"), NONE).pure
    assert not assume(parse("x > 0")).pure


def test_the_kernel_is_small():
    assert sum(len(path.read_text(encoding="utf-8").splitlines()) for path in FILES) <= 5000


def test_the_kernel_uses_no_solver_and_no_floats():
    nodes = [node for path in FILES for node in ast.walk(ast.parse(path.read_bytes()))]
    imported = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    imported |= {n.module for n in nodes if isinstance(n, ast.ImportFrom) and not n.level}
    assert not {name.split(".")[0] for name in imported} & {"z3", "numpy", "scipy", "highspy"}
    assert not [n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, float)]
