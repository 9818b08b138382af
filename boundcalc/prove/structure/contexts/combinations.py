"""Goals that are sums of multiples of the hypotheses, term for term as they are written."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using
from ....kernel.rules.connectives import assume
from ....kernel.rules.quantifiers import specialise
from ....kernel.rules.rearranging import add_up
from ....kernel.sequents import Sequent
from ....terms.build import fresh_symbol
from ....terms.claims import Claim, Names
from ....terms.domains import in_range
from ....terms.nodes import ForAll, free, has_space
from ...quantified import for_every_index
from ...wording import listed, said
from .atoms import (
    COMPARISONS,
    body_at,
    collect,
    conjuncts,
    gap,
    is_infinite,
    is_strict,
    limits,
    unique,
)

_MOST_VISITS = 200


class Row(NamedTuple):
    """A comparison as `terms` + `constant` against 0, with rational coefficients."""

    source: Any
    terms: dict[Any, Fraction]
    constant: Fraction


Multiples = tuple[tuple[Expr, Boolean], ...]
_Used = tuple[tuple[Fraction, Row], ...]


@lru_cache(1 << 12)
def row_of(comparison: Boolean) -> Row:
    found = collect(gap(comparison), lambda node: not node.is_Rational)
    terms = {monomial: Fraction(c.p, c.q) for monomial, c in found.items()}
    return Row(comparison, terms, terms.pop(sp.S.One, Fraction(0)))


def combination(goal: Row, rows: Sequence[Row]) -> Multiples | None:
    """Multiples of the rows that add up to the goal, less a constant of the right sign."""
    equation = isinstance(goal.source, sp.Eq)
    usable = [row for row in rows if not equation or isinstance(row.source, sp.Eq)]
    if not set[Any]().union(*(row.terms for row in usable)).issuperset(goal.terms):
        return None
    for left, used in islice(_cancellations(goal, usable, ()), _MOST_VISITS):
        sharp = not is_strict(goal.source) or any(is_strict(row.source) for _, row in used)
        slack = left.constant > 0 and not equation
        if not left.terms and (slack or (left.constant == 0 and sharp)):
            return tuple((sp.Rational(c.numerator, c.denominator), row.source) for c, row in used)
    return None


def _cancellations(left: Row, rows: list[Row], used: _Used) -> Iterator[tuple[Row, _Used]]:
    yield left, used
    options = (
        [
            (row, c / row.terms[term])
            for row in rows
            if term in row.terms and (c * row.terms[term] > 0 or isinstance(row.source, sp.Eq))
        ]
        for term, c in left.terms.items()
    )
    for row, factor in min(options, key=len, default=[]):
        terms = left.terms | {t: left.terms.get(t, 0) - factor * c for t, c in row.terms.items()}
        constant = left.constant - factor * row.constant
        rest = Row(left.source, {term: c for term, c in terms.items() if c}, constant)
        yield from _cancellations(rest, [r for r in rows if r is not row], (*used, (factor, row)))


def by_chaining(claim: Claim) -> Reason | None:
    goal, names = claim.goal, claim.names
    given = [part for h in claim.given for part in conjuncts(h) if not has_space(part)]
    if goal in given:
        return lambda: said(assume(goal), "is known")
    if not isinstance(goal, ForAll):
        return _by_adding(goal, given, names)
    index, taken = goal.args[1][0], map(Symbol, names.vectors | names.random)
    if any(index in free(f) for f in (goal, *given)) or index.name in names.vectors | names.random:
        index = fresh_symbol(index.name, goal, *given, *taken)
    covering = [h for h in given if isinstance(h, ForAll) and _covers(h, goal)]
    instances = {part: rule for rule in covering for part in conjuncts(body_at(rule, index))}
    inside = names.adding(integers=[index.name])
    if not (each := _by_adding(body_at(goal, index), [*given, *instances], inside)):
        return None

    def instance(rule: ForAll) -> Sequent:
        own, wider = (in_range((index, *limits(f))) for f in (goal, rule))
        rows = list(map(row_of, own))
        ends = (
            add_up(e, combination(row_of(e), rows) or (), inside) for e in wider if e not in own
        )
        return using(specialise(assume(rule), index, inside), *ends)

    def reason() -> Sequent:
        theorem = each()
        used = unique(rule for part, rule in instances.items() if part in theorem.hypotheses)
        return for_every_index(using(theorem, *map(instance, used)), goal, index, names)

    return reason


def _by_adding(goal: Boolean, given: list[Boolean], names: Names) -> Reason | None:
    if not isinstance(goal, COMPARISONS) or is_infinite(goal):
        return None
    rows = [row_of(h) for h in given if isinstance(h, COMPARISONS) and not is_infinite(h)]
    if (used := combination(row_of(goal), rows)) is None:
        return None
    words = f"by combining {listed(used, '; ')}" if used else "on multiplying out"
    return lambda: said(add_up(goal, used, names), words, *(fact for _, fact in used))


def _covers(rule: ForAll, goal: ForAll) -> bool:
    (lo, hi), (start, end) = limits(rule), limits(goal)
    return all(a == b or ((b - a).is_Integer and b - a > 0) for a, b in ((lo, start), (end, hi)))
