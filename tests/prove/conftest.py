"""An mpmath reference that shares no code with the prover."""

import operator
import random
from pathlib import Path
from types import SimpleNamespace

import mpmath as mp
import pytest
import sympy as sp

from boundcalc.algebra import samples
from boundcalc.algebra.terms_by_cases import _translated
from boundcalc.core.budget import Budget, Effort
from boundcalc.prove import problem
from boundcalc.prove.goal import Goal
from boundcalc.prove.scalar import prove_scalar
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.claims import Names
from boundcalc.terms.nodes import Held, Indicator

DIGITS = 60
TIE = mp.mpf(10) ** -45


class Undefined(Exception):
    pass


def _needs(condition):
    if not condition:
        raise Undefined


def _power(base, exponent):
    _needs((base > 0 or exponent >= 0 or base < 0) and (base >= 0 or mp.isint(exponent)))
    _needs(abs(exponent) < 1e6)
    return base**exponent


def _on(test, function):
    return lambda x, *rest: _needs(test(x)) or function(x, *rest)


def _positive(function):
    return _on(lambda x: 0 < x < 1e12, function)


def _moderate(function):
    return _on(lambda x: abs(x) < 1e9, function)


def _snapped(x):
    return mp.nint(x) if abs(x - mp.nint(x)) < TIE else x


def _add(*terms):
    total = mp.fsum(terms)
    return total if abs(total) > mp.mpf(10) ** (5 - DIGITS) * max(map(abs, terms)) else mp.mpf(0)


FUNCTIONS = {
    "Add": _add, "Mul": lambda *a: mp.fprod(a), "Pow": _power, "Max": max, "Min": min, "Abs": abs,
    "floor": lambda x: mp.floor(_snapped(x)), "ceiling": lambda x: mp.ceil(_snapped(x)),
    "log": _on(lambda x: x > 0, mp.log), "gamma": _positive(mp.gamma),
    "loggamma": _positive(mp.loggamma), "digamma": _positive(mp.digamma),
    "trigamma": _positive(lambda x: mp.psi(1, x)), "atan": mp.atan,
    "factorial": _on(lambda n: -1 < n < 1e12, mp.factorial),
    "binomial": _on(lambda n: -1 < n < 1e12, mp.binomial),
    "exp": _moderate(mp.exp), "sin": _moderate(mp.sin), "cos": _moderate(mp.cos), "erf": mp.erf,
    "tan": _moderate(mp.tan), "sinh": _moderate(mp.sinh), "cosh": _moderate(mp.cosh),
    "tanh": mp.tanh,
}  # fmt: skip
COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


def value(node, point):
    """The value of a formula or a condition. Sides that agree to 45 digits count as equal."""
    if node.is_Symbol:
        return point[node]
    if node in (sp.true, sp.false):
        return bool(node)
    if not node.args:
        return mp.mpf(node.p) / node.q if node.is_Rational else mp.mpf(node.evalf(DIGITS))
    if isinstance(node, sp.Piecewise):
        live = (branch for branch, test in node.args if value(test, point))
        _needs((branch := next(live, None)) is not None)
        return value(branch, point)
    if isinstance(node, sp.And | sp.Or):
        return (all if isinstance(node, sp.And) else any)(value(a, point) for a in node.args)
    args = [value(arg, point) for arg in node.args]
    if isinstance(node, Indicator | Held):
        return mp.mpf(args[0])
    if node.is_Relational:
        gap = args[0] - args[1]
        return COMPARISONS[node.rel_op](gap * (abs(gap) > TIE * max(map(abs, args))), 0)
    return FUNCTIONS[type(node).__name__](*args)


def points(claim, rng, count):
    """Points of the region. Many are on its boundary, on a diagonal or at a simple number."""
    symbols = sorted(sp.Tuple(claim.goal, *claim.given, *claim.defined).free_symbols, key=str)
    sides = [h.args for h in claim.given if h.is_Relational]
    for _ in range(count):
        point = {}
        for symbol in symbols:
            scale = rng.choice([1, 1, 1, 4, 10 ** rng.uniform(-3, 1.3)])
            simple = mp.mpf(rng.choice([0, 1, 1, 2, 3, -1, -2, 0.5]))
            drawn = mp.mpf(rng.random() * scale * rng.choice([1, 1, 1, -1]))
            point[symbol] = rng.choice([drawn, drawn, drawn, simple, *list(point.values())[-1:]])
        try:
            for one, other in [*sides, *(pair[::-1] for pair in sides)]:
                if one.is_Symbol and rng.random() < 0.25:
                    point[one] = value(other, point) + rng.choice([0, 0, 1, -1]) * rng.random()
            for symbol in symbols:
                if symbol.name in claim.names.integers:
                    point[symbol] = mp.nint(point[symbol])
            if all(value(h, point) for h in claim.given):
                yield point
        except Undefined:
            continue


def counterexample(claim, rng, count=300):
    """A point at which the goal is defined and false."""
    strict = isinstance(claim.goal, sp.Lt | sp.Gt | sp.Ne)
    with mp.workdps(DIGITS):
        for point in points(claim, rng, count):
            try:
                if all(value(c, point) for c in claim.defined) and not value(claim.goal, point):
                    # Sides that only rounding makes equal do not break a strict inequality.
                    with mp.workdps(1500):
                        gap = value(claim.goal.lhs, point) - value(claim.goal.rhs, point)
                        if abs(gap) > TIE or (strict and not gap and _is_simple(point)):
                            return point
            except Undefined:
                continue
    return None


def _is_simple(point):
    return all(mp.isint(2 * x) for x in point.values())


def read(text):
    """A claim written as `goal | hypothesis; hypothesis | integers`."""
    goal, given, integers = (*text.split("|"), "", "")[:3]
    hypotheses = [h for h in given.split(";") if h.strip()]
    return read_claim(goal, hypotheses, Names(integers=frozenset(integers.split())))


def prove(claim, effort=Effort.NORMAL):
    return prove_scalar(read(claim) if isinstance(claim, str) else claim, Budget.of(120, effort))


def textbook_claims():
    lines = (Path(__file__).parent / "scalar_claims.txt").read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


@pytest.fixture
def blindfolded(monkeypatch):
    """Two samples a region, which discard no goal, so that the inferences alone decide."""
    monkeypatch.setattr(Goal, "seems_false", lambda goal: False)
    monkeypatch.setattr(problem, "finds_counterexample", lambda *_: False)
    monkeypatch.setattr(samples, "_DRAWS", (2,))
    _translated.cache_clear()
    yield
    _translated.cache_clear()


@pytest.fixture(scope="session")
def scalar():
    return SimpleNamespace(
        read=read, prove=prove, value=value, points=points, counterexample=counterexample,
        textbook_claims=textbook_claims, Undefined=Undefined, digits=DIGITS,
        false=sp.false,
    )  # fmt: skip


@pytest.fixture
def rng():
    return random.Random(0)
