"""The algebra, ranges and limits on random formulas, against mpmath."""

import random

import mpmath as mp
import pytest
import sympy as sp
from flint import fmpq

from boundcalc.kernel.polynomials import Poly, variable
from boundcalc.kernel.rules.arithmetic import enclose
from boundcalc.kernel.rules.connectives import assume
from boundcalc.kernel.rules.reading import read
from boundcalc.kernel.rules.series import by_series
from boundcalc.kernel.sequents import Premises, Rejected
from boundcalc.kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from boundcalc.kernel.statements import has_sign
from boundcalc.terms.build import as_written

x, y = sp.symbols("x y")
X, Y = variable(x), variable(y)
NUMBERS = [sp.Rational(n, 2) for n in (-4, -2, -1, 0, 1, 2, 3, 4, 6)]
HEADS = [sp.exp, sp.log, sp.log, sp.atan, sp.sin, sp.cos, sp.tanh, sp.erf, sp.loggamma, sp.gamma]
SEED, COUNT = 0, 200
NOISE = mp.mpf(10) ** -100


class Undefined(Exception):
    pass


@pytest.fixture(autouse=True)
def _digits():
    with mp.workdps(200):
        yield


def formula(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice([x, x, x, y, rng.choice(NUMBERS)])
    head = rng.choice([sp.Add, sp.Add, sp.Mul, sp.Mul, sp.Pow, sp.Pow, rng.choice(HEADS)])
    args = [formula(rng, depth - 1)]
    if head not in HEADS:
        is_number = head is sp.Pow and rng.random() < 0.85
        args.append(rng.choice(NUMBERS) if is_number else formula(rng, depth - 1))
    return as_written(head, tuple(args))


def number(rational):
    return mp.mpf(int(rational.numerator)) / int(rational.denominator)


def cleaned(terms):
    total = mp.fsum(terms)
    return total if abs(total) > NOISE * max(map(abs, terms), default=0) else mp.mpf(0)


def raised(base, exponent):
    if (base == 0 and exponent < 0) or (base < 0 and exponent != mp.nint(exponent)):
        raise Undefined
    if abs(exponent) > 1e6:
        raise OverflowError
    return base**exponent


def called(name, argument):
    if name in ("log", "gamma", "loggamma") and argument <= 0:
        raise Undefined
    if abs(argument) > 1e60 and name not in ("log", "atan"):
        raise OverflowError
    return getattr(mp, name)(argument)


def of_term(term, point):
    if not term.args:
        return point[term] if term.is_Symbol else number(term)
    parts = [of_term(arg, point) for arg in term.args]
    if term.is_Add or term.is_Mul:
        return (cleaned if term.is_Add else mp.fprod)(parts)
    return raised(*parts) if term.is_Pow else called(term.func.__name__, *parts)


def of_poly(poly, point):
    def of_atom(atom):
        if atom.kind in ("variable", "pi"):
            return point.get(atom.node, mp.pi)
        inner = of_poly(atom.argument, point)
        return inner if atom.kind == "sum" else called(atom.kind, inner)

    return cleaned(
        [
            number(c) * mp.fprod(raised(of_atom(atom), number(e)) for atom, e in monomial)
            for monomial, c in poly.terms.items()
        ]
    )


def sign_at(poly, point):
    value = of_poly(poly, point)
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NIL


def true_signs(rng, point):
    """Answers with a sign that the polynomial has at the point, sometimes weakened."""

    def ask(poly):
        try:
            return assume(has_sign(poly, sign_at(poly, point) | rng.choice([0, 0, NIL])))
        except Undefined:
            return None

    return Premises((), ask)


def readings(place=None):
    """Random terms, each with a point where it is defined and the polynomial that it is there."""
    rng = random.Random(SEED)
    for _ in range(COUNT):
        term, point = formula(rng, 4), {name: number(rng.choice(NUMBERS)) for name in (x, y)}
        point[x] = point[x] if place is None else place
        try:
            value = of_term(term, point)
            poly = read(term, frozenset(), (), true_signs(rng, point)).statement.poly
        except (Undefined, OverflowError, Rejected):
            continue
        yield rng, term, point, value, poly


def test_reading_keeps_the_value():
    checked = 0
    for _, term, point, value, poly in readings():
        assert mp.almosteq(of_poly(poly, point), value, 1e-40, 1e-40), (term, point)
        checked += 1
    assert checked > COUNT / 3


def test_a_range_holds_the_value():
    decided = 0
    for rng, term, point, value, poly in readings():
        bounds = []
        for atom, side in ((X, 1), (X, -1), (Y, 1), (Y, -1)):
            slack = fmpq(rng.choice([0, 1, 2, 8]), 4)
            gap = (Poly.of(atom) - fmpq(int(2 * point[atom.node]), 2)) * side + slack
            bounds.append(
                assume(has_sign(gap, POSITIVE | (rng.choice([0, NIL]) if slack else NIL)))
            )
        target = poly - fmpq(int(mp.nint(value)) if abs(value) < 1e9 else 0) + rng.randint(-1, 1)
        found = enclose(target, Premises(tuple(rng.sample(bounds, rng.randint(2, 4))))).statement
        assert sign_at(found.poly, point) & found.signs, (term, point)
        decided += bool(found.poly.variables) and found.signs != NEGATIVE | NIL | POSITIVE
    assert decided > COUNT / 20


@pytest.mark.parametrize(("place", "side"), [(None, -1), (None, 1), (0, 1), (1, -1)])
def test_a_limit_is_approached(place, side):
    def near(digits):
        return (
            -side * mp.mpf(10) ** digits if place is None else place + side * mp.mpf(10) ** -digits
        )

    checked, end = 0, None if place is None else Poly.number(place)
    for rng, term, point, _, poly in readings(near(10)):
        try:
            signs = true_signs(rng, point)
            limit = by_series(poly, X, side, end, rng.randint(1, 4), signs).statement.value
            far, close = (
                abs(of_poly(poly, point | {x: near(digits)}) - of_poly(limit, point))
                for digits in (10, 20)
            )
        except (Rejected, OverflowError):
            continue
        assert close < 1e-9 or close < far * 0.98, (term, point, limit)
        checked += 1
    assert checked > COUNT / 10
