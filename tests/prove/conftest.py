"""An mpmath reference that shares no code with the prover, and makers of claims to attack."""

import operator
import random
from pathlib import Path
from types import SimpleNamespace

import mpmath as mp
import pytest
import sympy as sp

from boundcalc.algebra import samples
from boundcalc.algebra.translation import _translated
from boundcalc.core.budget import Budget, Effort
from boundcalc.prove import problem
from boundcalc.prove.goal import Goal
from boundcalc.prove.scalar import prove_scalar
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.build import build, relation, substitute
from boundcalc.terms.claims import Claim, Names
from boundcalc.terms.domains import domain_of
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
    symbols = sorted(sp.Tuple(claim.goal, *claim.given).free_symbols, key=str)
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


def mutated(claim, rng):
    """The claim with one slip: most such are false."""
    goal, given, kind = claim.goal, list(claim.given), rng.randrange(6)
    numbers = sorted(sp.Tuple(goal, *given).atoms(sp.Rational))
    if kind == 0 and given:
        given.pop(rng.randrange(len(given)))
    elif kind == 1:
        swap = {"<=": "<", ">=": ">", "<": ">=", ">": "<=", "==": "<", "!=": "=="}
        goal = relation(goal.lhs, swap[goal.rel_op], goal.rhs)
    elif kind == 2 and given and (h := given[(i := rng.randrange(len(given)))]).is_Relational:
        given[i] = relation(h.lhs + rng.choice([1, -1, sp.Rational(1, 3)]), h.rel_op, h.rhs)
    elif kind == 3 and numbers:
        number = rng.choice(numbers)
        goal = substitute(goal, {number: number + rng.choice([1, -1, sp.Rational(1, 2)])})
    elif kind == 4:
        given = [
            relation(h.lhs, h.rel_op + "=", h.rhs) if isinstance(h, sp.Lt | sp.Gt) else h
            for h in given
        ]
        return Claim(goal, tuple(given), Names(), domain_of(goal, Names()))
    else:
        factor = 1 + sp.Rational(rng.choice([1, -1]), rng.choice([3, 50]))
        goal = relation(goal.lhs * factor, goal.rel_op, goal.rhs)
    return Claim(goal, tuple(given), claim.names, domain_of(goal, claim.names))


def random_formula(rng, symbols, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice([*symbols, *symbols, *map(sp.S, (1, 2, -1)), sp.S.Half])
    a, b = (random_formula(rng, symbols, depth - 1) for _ in "ab")
    kind = rng.random()
    if kind < 0.5:
        return rng.choice([a + b, a + b, a - b, a * b, a * b])
    if kind < 0.7:
        return build(sp.Pow, a, rng.choice([2, 2, 3, -1, -1, -2, sp.S.Half, -sp.S.Half, b]))
    if kind < 0.78:
        return build(rng.choice([sp.Max, sp.Min]), a, b)
    heads = [sp.log, sp.log, sp.exp, sp.exp, sp.Abs, sp.floor, sp.sin, sp.cos, sp.atan, sp.gamma]
    return build(rng.choice(heads), a)


def random_claim(rng):
    """A random inequality; None if SymPy has made it complex or infinite."""
    symbols = sp.symbols("x y")[: rng.choice([1, 2, 2])]
    given = []
    for x in symbols:
        ends = sorted(rng.sample([-2, -1, 0, 0, 0, sp.S.Half, 1, 1, 2, 3], 2))
        given += [relation(x, rng.choice([">", ">="]), ends[0])] * (rng.random() < 0.8)
        given += [relation(x, rng.choice(["<", "<="]), ends[1])] * (rng.random() < 0.4)
    try:
        if rng.random() < 0.4:
            given.append(
                relation(
                    symbols[-1], rng.choice(["<=", ">", "=="]), random_formula(rng, symbols, 2)
                )
            )
        left = random_formula(rng, symbols, 3)
        anchored = substitute(left, {symbols[0]: rng.choice([0, 1, symbols[-1]])})
        right = rng.choice([anchored, random_formula(rng, symbols, 2), sp.S.Zero])
        goal = relation(left, rng.choice(["<", "<=", ">=", ">"]), right)
    except (TypeError, ValueError):
        return None
    whole = sp.Tuple(goal, *given)
    if whole.has(sp.I, sp.zoo, sp.nan, sp.oo, -sp.oo, sp.sinh, sp.cosh, sp.re, sp.AccumBounds):
        return None
    names = Names(integers=frozenset("x" if rng.random() < 0.25 else ""))
    given += [needed for h in given for needed in domain_of(h, names)]
    return Claim(goal, tuple(given), names, domain_of(goal, names))


@pytest.fixture
def blindfolded(monkeypatch):
    """Two samples a region, which discard no goal, so that the inferences alone decide."""
    monkeypatch.setattr(Goal, "at_a_glance", lambda goal: goal.shown or None)
    monkeypatch.setattr(problem, "finds_counterexample", lambda *_: False)
    monkeypatch.setattr(samples, "_DRAWS", (2,))
    _translated.cache_clear()
    yield
    _translated.cache_clear()


@pytest.fixture(scope="session")
def scalar():
    return SimpleNamespace(
        read=read, prove=prove, value=value, points=points, counterexample=counterexample,
        mutated=mutated, random_claim=random_claim, random_formula=random_formula,
        textbook_claims=textbook_claims, Undefined=Undefined, digits=DIGITS,
        false=sp.false,
    )  # fmt: skip


@pytest.fixture
def rng():
    return random.Random(0)
