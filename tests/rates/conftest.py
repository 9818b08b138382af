"""Shared by the tests of the rate algebra: reading claims, and an independent evaluator."""

from types import SimpleNamespace

import mpmath
import pytest
import sympy as sp

from boundcalc.algebra.reasons import Later
from boundcalc.core.budget import Budget, Effort
from boundcalc.rates.order_claims import decide_order, is_accepted
from boundcalc.syntax.reader import parse, read_claim, read_region
from boundcalc.terms.claims import Names
from boundcalc.terms.evidence import Counterexample, Escape

_FUNCTIONS = {
    sp.log: mpmath.log, sp.exp: mpmath.exp, sp.gamma: mpmath.gamma, sp.Abs: abs, sp.Max: max,
    sp.Min: min, sp.factorial: mpmath.factorial, sp.binomial: mpmath.binomial, sp.sin: mpmath.sin,
    sp.cos: mpmath.cos, sp.tanh: mpmath.tanh, sp.atan: mpmath.atan, sp.floor: mpmath.floor,
    sp.ceiling: mpmath.ceil, sp.Pow: mpmath.power,
}  # fmt: skip
_LONGEST_SUM = 5000


def value_of(expr, point):
    """By mpmath and brute force alone. Raises OverflowError where that is out of reach."""
    if expr in point:
        return point[expr]
    if expr.is_Rational:
        return mpmath.mpf(expr.p) / expr.q
    if expr in (sp.E, sp.pi):
        return +(mpmath.e if expr is sp.E else mpmath.pi)
    if isinstance(expr, sp.Sum | sp.Product):
        body, (k, lo, hi) = expr.args
        lo, hi = value_of(lo, point), value_of(hi, point)
        if hi - lo > _LONGEST_SUM:
            raise OverflowError
        terms = [value_of(body, point | {k: lo + n}) for n in range(int(hi - lo) + 1)]
        return mpmath.fsum(terms) if isinstance(expr, sp.Sum) else mpmath.fprod(terms)
    if isinstance(expr, sp.Piecewise):
        return next(value_of(v, point) for v, test in expr.args if holds(test, point))
    if isinstance(expr, sp.log) and 1 in sp.Add.make_args(expr.args[0]):
        return mpmath.log1p(value_of(expr.args[0] - 1, point))
    args = [value_of(arg, point) for arg in expr.args]
    if expr.is_Add or expr.is_Mul:
        return mpmath.fsum(args) if expr.is_Add else mpmath.fprod(args)
    growing = isinstance(expr, sp.exp | sp.Pow | sp.gamma | sp.factorial | sp.sin | sp.cos)
    if growing and mpmath.mag(args[-1]) > 600:
        raise OverflowError
    return _FUNCTIONS[expr.func](*args)


def holds(condition, point):
    """Up to rounding in the last digits."""
    if isinstance(condition, sp.And | sp.Or):
        return (all if isinstance(condition, sp.And) else any)(
            holds(c, point) for c in condition.args
        )
    if not condition.is_Relational:
        return bool(condition)
    left, right = (value_of(side, point) for side in condition.args)
    tie = mpmath.almosteq(left, right, rel_eps=mpmath.eps * 2**30, abs_eps=0)
    return bool(condition.func(0 if tie else 1 if left > right else -1, 0))


def _names(declared):
    return Names().adding(**{kind: names.split() for kind, names in declared.items()})


def claim_of(claim, given=(), **declared):
    return read_claim(claim, list(given), _names(declared))


def decided(claim, given=(), effort=Effort.NORMAL, **declared):
    """A proof is returned only once the kernel has accepted it."""
    claim = claim_of(claim, given, **declared)
    found = decide_order(claim, Budget.of(600, effort))
    assert not isinstance(found, Later) or is_accepted(found, claim), found().hypotheses
    return found


def status(claim, given=(), **options):
    kinds = {Later: "proved", Escape: "refuted", Counterexample: "refuted"}
    return kinds.get(type(decided(claim, given, **options)), "unknown")


@pytest.fixture
def rates():
    return SimpleNamespace(
        claim=claim_of,
        decided=decided,
        status=status,
        region=lambda given, **declared: read_region(list(given), _names(declared)),
        parse=parse,
        budget=Budget.of(600),
        value=value_of,
        holds=holds,
    )
