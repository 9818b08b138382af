"""The order of a formula from those of its parts, each time with the kernel's rule for that."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from itertools import product
from operator import mul

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Later, Reason
from ...algebra.trees import INEQUALITIES
from ...kernel.magnitudes import Alike, alone
from ...kernel.rules import orders
from ...kernel.rules.reading import read
from ...kernel.sequents import Premises, Sequent
from ...terms.build import power, relation
from ...terms.nodes import names_in
from .monomials import (
    ONE,
    Clause,
    Measure,
    Order,
    as_exponent,
    as_order,
    at_most,
    has_remainder,
    measure,
)
from .obligations import Unchecked, on_trust
from .scale import Fork, Scale, sign_cases

_MOST_TERMS = 48
# Terms of a sum, each with a rational weight.
Weighted = Sequence[tuple[int | sp.Rational, Measure]]
Lemmas = Callable[[], Iterable[Sequent]]


def linked(term: Expr, order: Order, scale: Scale, *lemmas: Lemmas) -> Measure:
    """A measure that follows from some theorems by transitivity."""

    def why() -> Sequent:
        theorems = tuple(theorem for each in lemmas for theorem in each())
        own = [s for t in theorems if isinstance(s := t.statement, Alike) and s.term == term]
        sign = (own and own[0].sign) or next(
            (s for s in (1, -1) if scale.signs.nonnegative(s * term)), 0
        )
        wanted = Alike(term, as_order(order), sign)
        if len(theorems) == 1 and own == [wanted]:
            return theorems[0]
        return orders.compare(wanted, scale.integers, theorems)

    return measure(term, order, why)


def itself(term: Expr, scale: Scale) -> Measure:
    """For the theorems about a formula whose order is being worked out."""
    return measure(
        term, (), lambda: orders.compare(Alike(term, (alone(term),), 0), scale.integers, ())
    )


def _tidied(term: Expr, raw: Order, order: Order, why: Reason, scale: Scale) -> Measure:
    """The kernel's rule gives the `raw` order, which has more terms, or is not one monomial."""
    pairs = [(_opened(raw, order), _opened(order, raw)), (_opened(order, raw), _opened(raw, order))]
    return linked(term, order, scale, lambda: [why()], *(scale.lemmas(*pair) for pair in pairs))


def _opened(order: Order, other: Order) -> Order:
    """The terms of an order that is a lone sum. The kernel looks into that by itself."""
    if len(order) == 1 and order != other and list(order[0].powers.values()) == [1]:
        return next(iter(order[0].powers)).terms or order
    return order


def trusted(name: str, term: Expr, order: Order, scale: Scale) -> Measure:
    def why() -> Sequent:
        if has_remainder(term):
            raise Unchecked(name)
        return on_trust(name, scale.region.with_goal(term), Alike(term, as_order(order), 0))

    return measure(term, order, why)


def of_constant(term: Expr, sign: int, scale: Scale) -> Measure:
    """A constant of this strict sign, or the number 0."""
    return measure(
        term, (ONE,) if sign else (), lambda: orders.constant(term, sign, scale.integers)
    )


def of_sum(term: Expr, sign: int, parts: Sequence[Measure], scale: Scale) -> Measure:
    raw = tuple(monomial for part in parts for monomial in part)

    def why() -> Sequent:
        return orders.order_of_sum(term, sign, tuple(p.why() for p in parts))

    return _tidied(term, raw, scale.largest(raw), why, scale)


def of_product(term: Expr, parts: Sequence[Measure], scale: Scale) -> Measure:
    """With one part, a formula that equals it or is its absolute value."""
    if sum(len(part) > 1 for part in parts) > 1 and len(parts) > 2:
        first = of_product(sp.Mul(*(part.term for part in parts[:-1])), parts[:-1], scale)
        return of_product(term, [first, parts[-1]], scale)
    if len(parts) == 2 and len(parts[0]) * len(parts[1]) > _MOST_TERMS:
        shorter, longer = sorted(parts, key=len)
        parts = [shorter, as_one(longer, scale)]
    raw = tuple(reduce(mul, factors) for factors in product(*parts))

    def why() -> Sequent:
        return orders.order_of_product(term, tuple(p.why() for p in parts))

    several = sum(len(part) > 1 for part in parts) > 1
    return _tidied(term, raw, scale.largest(raw) if several else raw, why, scale)


def as_one(part: Measure, scale: Scale, style: type[Expr] | None = None) -> Measure:
    return linked(part.term, (scale.single(part, style),), scale, lambda: [part.why()])


def of_power(base: Measure, exponent: Expr, scale: Scale, term: Expr | None = None) -> Measure:
    term = power(base.term, exponent) if term is None else term
    if not base and not exponent.is_Rational and not scale.positive(exponent):
        raise Fork(sign_cases(exponent))
    if len(base) > 1 and not scale.nonnegative(exponent):
        base = as_one(base, scale)
    order = scale.power(base, exponent)

    def why() -> list[Sequent]:
        reading = _read(exponent, scale.integers.intersection(names_in(exponent)))
        return [orders.order_of_power(term, scale.integers, base.why(), reading)]

    return linked(term, order, scale, why)


@lru_cache(maxsize=1024)
def _read(exponent: Expr, integers: frozenset[str]) -> Sequent:
    kept = (x.node for x in sorted(as_exponent(exponent).variables) if not x.node.is_Symbol)
    return read(exponent, integers, tuple(kept), Premises())


def of_least(term: Expr, parts: Sequence[Measure], scale: Scale) -> Measure:
    if not all(parts):
        return of_product(term, [of_constant(sp.S.Zero, 0, scale)], scale)
    parts = [as_one(part, scale) for part in parts]
    raw = tuple(part[0] ** -1 for part in parts)

    def why() -> Sequent:
        return orders.order_of_least(term, tuple(part.why() for part in parts))

    reciprocal = _tidied(power(term, -1), raw, scale.largest(raw), why, scale)
    return of_power(as_one(reciprocal, scale, sp.Min), -sp.S.One, scale, term)


def outweighed(
    losses: Weighted, gains: Weighted, sign: str = ">=", given: Boolean = sp.true
) -> Lemmas:
    """That the losses are below the gains, since the weighted sum of all has this sign."""

    def why() -> list[Sequent]:
        total = sp.Add(*(weight * part.term for weight, part in (*losses, *gains)))
        is_given = isinstance(given, INEQUALITIES) and given.gts - given.lts == total
        weights = tuple(sp.Rational(weight) for weight, _ in (*losses, *gains))
        parts = tuple(part.why() for _, part in (*losses, *gains))
        fact = given if is_given else relation(total, sign, 0)
        return [orders.outweigh(fact, weights, len(losses), parts)]

    return Later(why)


def facts_of(
    small: Sequence[Measure],
    large: Sequence[Measure],
    why: Lemmas,
    scale: Scale,
    source: Boolean | None = None,
) -> list[Clause]:
    """The facts that say that one sum is below another, as a theorem says of all their terms."""
    raw = tuple(monomial for part in large for monomial in part)
    lesser, bound = scale.largest(m for part in small for m in part), scale.largest(raw)
    dropped = scale.lemmas(raw, bound)
    return at_most(lesser, bound, lambda: [*why(), *dropped()], source)


def no_larger(
    small: Measure, large: Measure, scale: Scale, source: Boolean | None = None
) -> list[Clause]:
    """The facts for 0 ≤ small ≤ large."""
    why = outweighed([(-1, small)], [(1, large)], given=source)
    return at_most(small, large, why, source)
