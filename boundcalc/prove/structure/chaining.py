"""Goals that are sums of multiples of the hypotheses, term for term as they are written."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import sympy as sp

from ...terms.build import fresh_symbol
from ...terms.claims import Claim
from ...terms.evidence import Proof
from ...terms.nodes import ForAll
from .terms import (
    COMPARISONS,
    body_at,
    collect,
    conjuncts,
    free,
    gap,
    is_infinite,
    is_strict,
    limits,
)

_MOST_VISITS = 200


class Row(NamedTuple):
    """A comparison as `terms` + `constant` against 0, with rational coefficients."""

    source: Any
    terms: dict[Any, Fraction]
    constant: Fraction


@lru_cache(1 << 12)
def row_of(comparison: Any) -> Row:
    found = collect(gap(comparison), lambda node: not node.is_Rational)
    terms = {monomial: Fraction(c.p, c.q) for monomial, c in found.items()}
    return Row(comparison, terms, terms.pop(sp.S.One, Fraction(0)))


def combination(goal: Row, rows: Sequence[Row]) -> tuple[Row, ...] | None:
    """Rows whose multiples add up to the goal, less a constant of the right sign."""
    equation = isinstance(goal.source, sp.Eq)
    usable = [row for row in rows if not equation or isinstance(row.source, sp.Eq)]
    for left, used in islice(_cancellations(goal, usable, ()), _MOST_VISITS):
        sharp = not is_strict(goal.source) or any(is_strict(row.source) for row in used)
        slack = left.constant > 0 and not equation
        if not left.terms and (slack or (left.constant == 0 and sharp)):
            return used
    return None


def _cancellations(
    left: Row, rows: list[Row], used: tuple[Row, ...]
) -> Iterator[tuple[Row, tuple[Row, ...]]]:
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
        yield from _cancellations(rest, [r for r in rows if r is not row], (*used, row))


def by_chaining(claim: Claim) -> Proof | None:
    goal = claim.goal
    given = [part for hypothesis in claim.given for part in conjuncts(hypothesis)]
    if goal in given:
        return Proof("{} is a hypothesis.", (goal,))
    if isinstance(goal, ForAll):
        index = goal.args[1][0]
        if any(index in free(formula) for formula in (goal, *given)):
            index = fresh_symbol(index.name, goal, *given)
        covering = [h for h in given if isinstance(h, ForAll) and _covers(h, goal)]
        given += [part for rule in covering for part in conjuncts(body_at(rule, index))]
        goal = body_at(goal, index)
    if not isinstance(goal, COMPARISONS) or is_infinite(goal):
        return None
    rows = [row_of(h) for h in given if isinstance(h, COMPARISONS) and not is_infinite(h)]
    if (used := combination(row_of(goal), rows)) is None:
        return None
    if not used:
        return Proof("{} on multiplying out.", (goal,))
    listed = "; ".join(["{}"] * len(used))
    return Proof(f"{{}} by combining {listed}.", (goal, *(row.source for row in used)))


def _covers(rule: ForAll, goal: ForAll) -> bool:
    (lo, hi), (start, end) = limits(rule), limits(goal)
    return all(a == b or ((b - a).is_Integer and b - a > 0) for a, b in ((lo, start), (end, hi)))
