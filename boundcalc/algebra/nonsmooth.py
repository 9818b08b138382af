"""Read the terms whose meaning goes by cases: extrema, roundings, general powers and binomials."""

from collections.abc import Callable
from functools import reduce
from math import factorial
from typing import TYPE_CHECKING, Any

import sympy as sp
from flint import fmpq

from ..terms.build import build, power, relation
from ..terms.domains import negation
from ..terms.functions import BY_NAME
from ..terms.nodes import Held, Indicator
from .choices import Case
from .poly import MAX_EXPANDED_POWER, ONE, ZERO, Fact, Poly, as_exponent, product
from .ranges import NEGATIVE, NIL, POSITIVE, REALS, Range
from .region import facts_of
from .trees import plain_logic

if TYPE_CHECKING:
    from .translation import Translator

Reader = Callable[["Translator", Any], Poly]

_SHORT_PRODUCT = 12


def reader_for(node: Any) -> Reader | None:
    if node.is_Pow and node.exp.is_Integer and abs(node.exp) > MAX_EXPANDED_POWER:
        return _power if node.base.is_Add else None
    if node.is_Pow and node.exp.is_Rational:
        square = node.base.is_Pow and node.base.exp.is_even and not node.exp.is_Integer
        return _root_of_square if square else None
    return _READERS.get(node.func)


def _root_of_square(reading: "Translator", node: Any) -> Poly:
    inner, exponent = node.base.args
    return reading.poly(power(build(sp.Abs, inner), exponent * node.exp))


def _power(reading: "Translator", node: Any) -> Poly:
    base, exponent = reading.poly(node.base), reading.poly(node.exp)
    signs, number = reading.sign(base), exponent.rational
    if signs == POSITIVE:
        return reading.exp(exponent * reading.log(base))
    if number is not None and (abs(number) <= MAX_EXPANDED_POWER or base.atom):
        return reading.power(base, as_exponent(number))
    if signs == NIL and not reading.sign(exponent) & NIL:
        return ZERO
    if signs == NEGATIVE:
        return _alternating(reading, node.exp, exponent) * reading.exp(
            exponent * reading.log(-base)
        )
    vanishes = relation(node.base, "=", 0)
    cases = [
        Case((relation(node.base, ">", 0),), _positive_power(node.base, node.exp)),
        Case((vanishes, relation(node.exp, ">", 0)), sp.S.Zero),
    ]
    if reading.sign(exponent) & NIL:
        cases.append(Case((vanishes, relation(node.exp, "=", 0)), sp.S.One))
    if signs & NEGATIVE:
        mirrored = power(-1, node.exp) * _positive_power(-node.base, node.exp)
        cases.append(Case((relation(node.base, "<", 0),), mirrored))
    value = reading.stand_in(node, cases=cases)
    if not signs & NEGATIVE or reading.region.is_integer(exponent * fmpq(1, 2)):
        reading.learn([Fact(value)])
    return value


def _positive_power(base: Any, exponent: Any) -> Any:
    logarithm = sp.Mul(exponent, sp.log(base, evaluate=False), evaluate=False)
    return sp.exp(logarithm, evaluate=False)


def _alternating(reading: "Translator", node: Any, exponent: Poly) -> Poly:
    """(−1)^n, for n given as a formula and in normal form."""
    if reading.region.is_integer(exponent):
        odd = Poly({m: fmpq(1) for m, c in exponent.terms.items() if c.p % 2})
        if odd.constant_term:
            return -_alternating(reading, node - 1, odd - 1)
        if not odd:
            return ONE
    for half, parity in ((node / 2, ONE), ((node + 1) / 2, -ONE)):
        if reading.holds(relation(build(sp.floor, half), "=", half)):
            return parity
    sign = sp.Pow(-1, node, evaluate=False)
    if (known := reading.resolved.get(sign, sign)) != sign:
        return reading.poly(known)
    value = reading.stand_in(sign, whole=True, cases=(Case((), sp.Integer(s)) for s in (1, -1)))
    reading.learn([Fact(value + 1), Fact(-value + 1)])
    return value


def _extremum(reading: "Translator", node: Any) -> Poly:
    side = -1 if isinstance(node, sp.Min) else 1
    terms = (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args
    live: dict[Any, Poly] = {}
    for term in terms:
        new = reading.poly(term) * side
        if not any(reading.region.shows(Fact(old - new)) for old in live.values()):
            live = {t: old for t, old in live.items() if not reading.region.shows(Fact(new - old))}
            live[term] = new
    if len(live) == 1:
        return live.popitem()[1] * side
    wins = ">=" if side > 0 else "<="
    value = reading.stand_in(
        node,
        whole=all(map(reading.region.is_integer, live.values())),
        cases=(Case(tuple(relation(t, wins, u) for u in live if u != t), t) for t in live),
        facts=lambda value: [[Fact(poly - value * side)] for poly in live.values()],
    )
    spans = [reading.region.span(poly) for poly in live.values()]
    span = reduce(
        Range.meet, (Range(s.lo, None, s.lo_open) for s in spans), reduce(Range.hull, spans)
    )
    facts = [*(Fact(value * side - poly) for poly in live.values()), *facts_of(value * side, span)]
    reading.learn([*facts, Fact(value)] if isinstance(node, sp.Abs) else facts)
    return value


def _rounded(reading: "Translator", node: Any) -> Poly:
    side = 1 if isinstance(node, sp.floor) else -1
    inner = reading.poly(node.args[0]) * side
    if reading.region.is_integer(inner) or _is_whole(reading, node.args[0]):
        return inner * side
    span = reading.region.range(inner)
    if span.lo is not None and span.lo.floor() == (top := span.whole().hi):
        return Poly.number(top * side)
    value = reading.stand_in(node, whole=True)
    reading.learn([Fact(inner - value * side), Fact(value * side + 1 - inner, True)])
    return value


def _is_whole(reading: "Translator", node: Any) -> bool:
    """Whether the form of a term, such as 2^n or n!, shows it to be an integer."""
    if node.is_Pow and not reading.region.shows(Fact(reading.poly(node.exp))):
        return False
    if isinstance(node, sp.Add | sp.Mul | sp.Pow | sp.factorial | sp.binomial):
        return all(_is_whole(reading, arg) for arg in node.args)
    return reading.region.is_integer(reading.poly(node))


def _piecewise(reading: "Translator", node: Any) -> Poly:
    cases = _open_cases(reading, node)
    if len(cases) == 1:
        return reading.poly(cases[0].value)
    span, whole = reading.alone(_range_of_cases, node)
    value = reading.stand_in(node, whole=whole, cases=cases)
    reading.learn(facts_of(value, span))
    return value


def _open_cases(reading: "Translator", node: Any) -> list[Case]:
    """The branches that the hypotheses do not rule out."""
    indicator = isinstance(node, Indicator)
    branches = [(sp.S.One, node.args[0]), (sp.S.Zero, sp.true)] if indicator else node.args
    cases: list[Case] = []
    failed: list[Any] = []
    for value, written in branches:
        if reading.holds(test := plain_logic(written)):
            return [*cases, Case(tuple(failed), value)]
        if not reading.holds(negation(test)):
            cases.append(Case((*failed, test), value))
            failed.append(negation(test))
    return cases


def _range_of_cases(reading: "Translator", node: Any) -> tuple[Range, bool]:
    """A range for the value, and whether it is an integer."""
    spans, whole = [], True
    for case in _open_cases(reading, node):
        inside = reading.fork()
        inside.assume(case.conditions)
        if not inside.region.empty:
            spans.append(inside.span(case.value))
            whole &= bool(case.value.is_Integer)
    return reduce(Range.hull, spans) if spans else REALS, whole


def _gamma_after(reading: "Translator", argument: Poly) -> Poly:
    return reading.call(BY_NAME["gamma"], argument + 1)


def _factorial(reading: "Translator", node: Any) -> Poly:
    return _gamma_after(reading, reading.poly(node.args[0]))


def _binomial(reading: "Translator", node: Any) -> Poly:
    top, k = map(reading.poly, node.args)
    for count in (k, top - k):
        if reading.region.is_integer(count) and reading.sign(count) == NEGATIVE:
            return ZERO
        if (c := count.rational) is not None and c.q == 1 and c <= _SHORT_PRODUCT:
            return product(top - j for j in range(int(c))) * fmpq(1, factorial(int(c)))
    if reading.sign(k + 1) == POSITIVE == reading.sign(top - k + 1):
        below = _gamma_after(reading, k) * _gamma_after(reading, top - k)
        return _gamma_after(reading, top) * reading.power(below, -1)
    if not (reading.region.is_integer(k) and reading.region.is_integer(top)):
        return reading.stand_in(node)
    n, j = node.args
    ratio = build(sp.factorial, n) / (build(sp.factorial, j) * build(sp.factorial, n - j))
    cases = (
        Case((relation(j, ">=", 0), relation(j, "<=", n)), ratio),
        Case((relation(j, "<", 0),), sp.S.Zero),
        Case((relation(j, ">", n),), sp.S.Zero),
    )
    value = reading.stand_in(node, whole=True, cases=cases)
    reading.learn([Fact(value)])
    return value


def _held(reading: "Translator", node: Any) -> Poly:
    inner = node.args[0]
    return _power(reading, inner) if inner.is_Pow else reading.poly(inner)


_READERS: dict[Any, Reader] = {
    sp.Pow: _power, sp.Max: _extremum, sp.Min: _extremum, sp.Abs: _extremum,
    sp.floor: _rounded, sp.ceiling: _rounded, sp.Piecewise: _piecewise, Indicator: _piecewise,
    sp.factorial: _factorial, sp.binomial: _binomial, Held: _held,
}  # fmt: skip
