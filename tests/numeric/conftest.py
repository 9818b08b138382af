"""Random formulas, and their values by mpmath alone as an independent reference."""

import random

import mpmath
import pytest
import sympy as sp

from boundcalc.terms.build import build, cases, relation
from boundcalc.terms.functions import BY_HEAD, RECORDS

LEAVES = [0, 1, 2, 3, -1, sp.Rational(1, 2), sp.Rational(-3, 2), sp.Rational(1, 3), sp.pi]
EXPONENTS = [2, 3, -1, -2, sp.Rational(1, 2), sp.Rational(-1, 2), sp.Rational(2, 3)]


def random_formula(rng, symbols, depth):
    if depth == 0:
        return rng.choice(symbols) if rng.random() < 0.7 else sp.sympify(rng.choice(LEAVES))
    a, b = (random_formula(rng, symbols, rng.randrange(depth)) for _ in range(2))
    a = a if a.free_symbols else a + rng.choice(symbols)
    kind = rng.randrange(12)
    if kind < 4:
        return a + b if kind < 2 else a * b
    if kind < 6:
        return build(sp.Pow, a, sp.sympify(rng.choice(EXPONENTS)))
    if kind < 8:
        return rng.choice(RECORDS).head(a, evaluate=False)
    if kind == 8:
        return build(rng.choice([sp.Abs, sp.floor, sp.ceiling, sp.factorial]), a)
    if kind == 9:
        return cases((a, relation(a, rng.choice(["<", "<="]), b)), (b + 1, True))
    return build(rng.choice([sp.Max, sp.Min, sp.Pow, sp.Pow, sp.binomial]), a, b)


class Undefined(Exception):
    pass


def _power(base, exponent):
    if (base < 0 and exponent != int(exponent)) or (base == 0 and exponent < 0):
        raise Undefined
    return base**exponent


def _binomial(n, k):
    if n <= -1:
        raise Undefined
    return mpmath.gamma(n + 1) * mpmath.rgamma(k + 1) * mpmath.rgamma(n - k + 1)


_HEADS = {
    sp.Add: lambda *terms: mpmath.fsum(terms), sp.Mul: lambda *terms: mpmath.fprod(terms),
    sp.Pow: _power, sp.Max: max, sp.Min: min, sp.Abs: abs, sp.floor: mpmath.floor,
    sp.ceiling: mpmath.ceil, sp.binomial: _binomial, sp.Lt: lambda a, b: a < b,
    sp.Le: lambda a, b: a <= b, sp.Gt: lambda a, b: a > b, sp.Ge: lambda a, b: a >= b,
    sp.And: lambda *truths: all(truths), sp.Or: lambda *truths: any(truths),
}  # fmt: skip


def _value(node, point):
    if node in point:
        return point[node]
    if node.is_Rational:
        return mpmath.mpf(node.p) / node.q
    if node in (sp.pi, sp.E, sp.true):
        return {sp.pi: +mpmath.pi, sp.E: +mpmath.e, sp.true: True}[node]
    if not node.args:
        raise Undefined
    if isinstance(node, sp.Piecewise):
        return next(_value(value, point) for value, test in node.args if _value(test, point))
    args = [_value(arg, point) for arg in node.args]
    if node.func not in (sp.Add, sp.Mul) and any(abs(arg) > 1e15 for arg in args):
        raise OverflowError
    head = node.func
    if head is sp.factorial:
        head, args = sp.gamma, [args[0] + 1]
    if head not in BY_HEAD:
        return _HEADS[head](*args)
    record = BY_HEAD[head]
    if record.domain and record.domain(sp.Float(args[0], 60)).doit() == sp.false:
        raise Undefined
    return (
        mpmath.psi(1, *args) if record.name == "trigamma" else getattr(mpmath, record.name)(*args)
    )


def _reference(node, point):
    """The value at 60 digits; None where undefined, and ... where too large for mpmath."""
    with mpmath.workdps(60):
        try:
            return _value(node, {symbol: mpmath.mpf(value) for symbol, value in point.items()})
        except Undefined:
            return None
        except OverflowError:
            return ...


@pytest.fixture
def reference():
    return _reference


@pytest.fixture
def formulas():
    def generate(symbols, count, seed, depth=4):
        rng = random.Random(seed)
        for _ in range(count):
            try:
                formula = random_formula(rng, symbols, depth)
            except TypeError:  # SymPy refuses to compare what it has found to be complex
                continue
            if not formula.has(sp.re, sp.im, sp.I, sp.zoo, sp.nan, sp.ITE):
                yield formula, rng

    return generate
