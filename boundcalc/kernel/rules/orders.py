"""The order of a term from those of its parts, and how two orders compare.

For sqrt(d/n) + d/n <~ sqrt(d/n) where 0 < d ≤ n: the `order_of_` rules give each side an order, and
`outweigh` turns d ≤ n into d ≲ n. Were d/n far above sqrt(d/n), then `weigh` would multiply that by
the root of d ≲ n, and find 1 far below 1. So `split_order` puts each term on the left below the
right, and `dominate` concludes. As a `Product`, () is 1; as an `Order`, it is 0.
"""

from collections.abc import Iterable
from itertools import product
from math import prod

import sympy as sp
from sympy import Expr
from sympy.core.relational import Relational

from ...terms.build import extremum, power, relation
from ...terms.nodes import Lesssim, is_order_claim, names_in
from .. import magnitudes as sizes
from ..magnitudes import Alike, Base, Below, Largest, Logarithm, LogOf, Order, Product, alone, below
from ..polynomials import ONE, Poly
from ..sequents import Inference, Sequent, Trait, require, rule
from ..sign_sets import NIL, NONNEGATIVE, NONZERO, POSITIVE
from ..statements import FALSE, Equals, Statement, free_names, has_sign
from .connectives import in_each_case
from .reading import Integers

Weights = tuple[sp.Rational, ...]


def _nonzero(bases: Iterable[Base]) -> list[Statement]:
    """That none of them is zero. A logarithm and an exponential never are."""
    return [
        Below((alone(base),), (), False) if isinstance(base, Largest) else relation(base, "!=", 0)
        for base in bases
        if not isinstance(base, Logarithm | sp.exp)
    ]


def _signed(part: Alike, sign: int) -> list[Statement]:
    """That the term has this sign, unless that is known."""
    plain = not sign or part.sign * sign > 0
    return [] if plain else [relation(part.term, ">=" if sign > 0 else "<=", 0)]


def product_of(step: Inference, *powers: tuple[Product, Poly]) -> Product:
    """A product of powers, whose exponents must be constants."""
    step.declare(free_names(tuple(exponent for _, exponent in powers)), Trait.CONSTANT)
    step.need_defined(*(e for factors, own in powers for e in (own, *(e for _, e in factors))))
    return sizes.multiplied(*powers)


def _single(order: Order) -> Product:
    require(len(order) == 1, "the order is not one product")
    return order[0]


def _all_terms(parts: Iterable[Alike]) -> Order:
    return tuple(dict.fromkeys(each for part in parts for each in part.order))


def _made(step: Inference, alike: Alike, built: Expr) -> Alike:
    """What was shown of the term as it was `built` holds of one that equals it."""
    if alike.term != built:
        require(not is_order_claim(alike.term), "an O(·) is out of place")
        step.need(relation(alike.term, "=", built))
    return alike


@rule
def constant(step: Inference, term: Expr, sign: int, integers: Integers) -> Statement:
    """A constant is bounded, and of order 1 if it has this strict sign."""
    step.admit(term, integers)
    step.declare(names_in(term), Trait.CONSTANT)
    if not sign:
        return Alike(term, (), 1) if term == 0 else below(alone(term), ())
    step.need(relation(term, ">" if sign > 0 else "<", 0))
    return Alike(term, ((),), sign)


@rule
def order_of_sum(
    step: Inference, term: Expr, sign: int, theorems: tuple[Sequent, ...]
) -> Statement:
    """A sum of terms of one sign, or the one of them that is farthest from zero."""
    parts = [step.use_as(Alike, theorem) for theorem in theorems]
    require(sign and parts, "the terms have no sign")
    step.need(*(need for part in parts for need in _signed(part, sign)))
    terms, outer = [part.term for part in parts], sp.Max if sign > 0 else sp.Min
    built = extremum(outer, *terms) if isinstance(term, outer) else sp.Add(*terms)
    return _made(step, Alike(term, _all_terms(parts), sign), built)


@rule
def order_of_product(step: Inference, term: Expr, theorems: tuple[Sequent, ...]) -> Statement:
    """A product, or the absolute value of one. Bases that may cancel must not be zero."""
    parts, order = [step.use_as(Alike, theorem) for theorem in theorems], []
    for factors in product(*(part.order for part in parts)):
        order.append(product_of(step, *((each, ONE) for each in factors)))
        bases, kept = [base for each in factors for base, _ in each], _present(order[-1])
        step.need(*_nonzero(b for b in bases if bases.count(b) > 1 and b not in kept))
    built, sign = sp.Mul(*(part.term for part in parts)), prod(part.sign for part in parts)
    if isinstance(term, sp.Abs) and term.args == (built,):
        built, sign = term, 1
    return _made(step, Alike(term, tuple(dict.fromkeys(order)), sign), built)


@rule
def order_of_power(
    step: Inference, term: Expr, integers: Integers, theorem: Sequent, reading: Sequent
) -> Statement:
    """A power of a sum is like the sum of the powers, unless the exponent is negative."""
    base, value = step.use_as(Alike, theorem), step.use_as(Equals, reading)
    exponent, poly = value.term, value.poly
    step.admit(term, integers)
    if len(base.order) != 1:
        step.need(has_sign(poly, NONNEGATIVE if base.order else POSITIVE))
    sign = 1 if base.sign > 0 or exponent.is_even else base.sign if exponent.is_odd else 0
    order = tuple(dict.fromkeys(product_of(step, (each, poly)) for each in base.order))
    return _made(step, Alike(term, order, sign), power(base.term, exponent))


@rule
def order_of_least(step: Inference, term: Expr, theorems: tuple[Sequent, ...]) -> Statement:
    """The reciprocal of the one of some terms, of one sign, that is nearest to zero."""
    parts, sign = [step.use_as(Alike, t) for t in theorems], 1 if isinstance(term, sp.Min) else -1
    is_extremum = isinstance(term, sp.Min | sp.Max) and set(term.args) == {p.term for p in parts}
    require(is_extremum, "the term is no extremum of these")
    step.need(*(need for part in parts for need in _signed(part, sign)))
    step.need(*_nonzero(base for part in parts for base, _ in _single(part.order)))
    order = (product_of(step, (part.order[0], -ONE)) for part in parts)
    return Alike(power(term, -1), tuple(dict.fromkeys(order)), sign)


@rule
def order_of_log(
    step: Inference, theorem: Sequent, law: Sequent, gap: Sequent, integers: Integers
) -> Statement:
    """|log x| ≍ (1 + |log x|)·g/(1 + g) for g = |x − 1|, of which the order or 1 ≲ g is known."""
    x, log, near = step.use_as(Alike, theorem), step.use_as(LogOf, law), step.use(gap)
    require(x.order == (log.argument,), "that is the logarithm of something else")
    require(all(isinstance(b, Logarithm) and e == ONE for b, e in log.size), "it may be small")
    term, order = sp.log(x.term, evaluate=False), [log.size]
    step.admit(term, integers)
    if near != below((), alone(x.term - 1)):
        require(isinstance(near, Alike) and near.term == x.term - 1, "that is not the gap")
        assert isinstance(near, Alike)
        cap = alone(sizes.largest((*near.order, ()))) if any(near.order) else ()
        order = [product_of(step, (log.size, ONE), (g, ONE), (cap, -ONE)) for g in near.order]
    return Alike(term, tuple(order), 0)


@rule
def log_of_power(step: Inference, log: LogOf, exponent: Poly) -> Statement:
    """|log x^e| is like |log x|, for a constant e that is not zero."""
    by_definition = log.size == (alone(Logarithm(log.argument)) if log.argument else ())
    step.need(*(_nonzero(base for base, _ in log.argument) if by_definition else [log]))
    step.need(has_sign(exponent, NONZERO))
    return LogOf(product_of(step, (log.argument, exponent)), log.size)


@rule
def log_of_exp(step: Inference, theorem: Sequent, exponent: Sequent) -> Statement:
    """|log exp(p)| is |p|."""
    whole, part = step.use_as(Alike, theorem), step.use_as(Alike, exponent)
    require(isinstance(whole.term, sp.exp) and whole.term.args == (part.term,), "no exponential")
    return LogOf(_single(whole.order), _single(part.order))


@rule
def bounded_log(step: Inference, law: Sequent, position: int) -> Statement:
    """Of log x ≲ 1, x ≲ 1 and 1 ≲ x, the first holds exactly if the other two do."""
    log = step.use_as(LogOf, law)
    facts = below(log.size, ()), below(log.argument, ()), below((), log.argument)
    step.need(*(facts[:1] if position else facts[1:]))
    return facts[position]


@rule
def below_powers(
    step: Inference, law: Sequent, exponent: Poly, lesser: tuple[Sequent, ...]
) -> Statement:
    """Each power of an unbounded x is above log x, and above each y with log y far below that."""
    log = step.use_as(LogOf, law)
    step.need(below(log.argument, (), False), has_sign(exponent, POSITIVE))
    others = [step.use_as(LogOf, theorem) for theorem in lesser]
    step.need(*(below(log.size, other.size, False) for other in others))
    small = (log.size, *(other.argument for other in others))
    return Below(small, (product_of(step, (log.argument, exponent)),), True)


@rule
def outweigh(
    step: Inference, fact: Relational, weights: Weights, count: int, theorems: tuple[Sequent, ...]
) -> Statement:
    """If a weighted sum is not negative, and its first few terms are, they are below the rest."""
    parts, exact = [step.use_as(Alike, theorem) for theorem in theorems], isinstance(fact, sp.Eq)
    total = sp.Add(*(weight * part.term for weight, part in zip(weights, parts, strict=True)))
    gap = fact.lhs - fact.rhs if exact else fact.gts - fact.lts
    require(gap == total and all(weights) and not is_order_claim(fact), "that is another sum")
    step.need(fact)
    # In an equation, any one term is below the others, whatever its sign.
    for weight, part in zip(weights, parts[:count], strict=False):
        step.need(*([] if exact and count == 1 else _signed(part, -1 if weight > 0 else 1)))
    return Below(_all_terms(parts[:count]), _all_terms(parts[count:]), True)


@rule
def compare(
    step: Inference, statement: Below | Alike, integers: Integers, theorems: tuple[Sequent, ...]
) -> Statement:
    """By transitivity, a sum being below whatever each of its terms is below."""
    premises = [step.use(theorem) for theorem in theorems]
    links = [link for premise in premises for link in _links(premise)]
    wanted = _links(statement)
    require(wanted, "the statement is a denial")
    for each in {m for link in (*links, *wanted) for side in link for m in side}:
        base = each[0][0] if len(each) == 1 and each[0][1] == ONE else None
        if isinstance(base, Logarithm):
            links.append((((),), (each,)))
        elif isinstance(base, Largest):
            links += [((each,), base.terms), (base.terms, (each,))]
    for small, large in wanted:
        # What the smaller side is far above is of no help to the larger.
        denials = (p for p in premises if isinstance(p, Below) and not p.holds and p.small == small)
        covered = set(large).union(*(denial.large for denial in denials))
        while more := {m for s, t in links if covered.issuperset(t) for m in s} - covered:
            covered |= more
        require(covered.issuperset(small), "a term is not shown to be below the others")
    if isinstance(statement, Alike):
        step.admit(statement.term, integers)
        own = (p for p in premises if isinstance(p, Alike) and p.term == statement.term)
        step.need(*_signed(next(own, Alike(statement.term, (), 0)), statement.sign))
    return statement


def _links(statement: Statement) -> list[tuple[Order, Order]]:
    """The comparisons that a statement makes, each as its smaller and its larger side."""
    if isinstance(statement, Alike):
        own = (alone(statement.term),)
        return [(own, statement.order), (statement.order, own)]
    if isinstance(statement, Below) and statement.holds:
        return [(statement.small, statement.large)]
    return []


def _present(factors: Product) -> set[Base]:
    """The bases without which a product would be zero."""
    bases = [base for base, _ in factors]
    return {base for base, exponent in factors if exponent.rational and bases.count(base) == 1}


@rule
def weigh(
    step: Inference, rows: tuple[tuple[Below, Poly], ...], nonzero: tuple[Base, ...]
) -> Statement:
    """Farkas' lemma, for exponents: powers of some comparisons multiply to "1 is far below 1"."""
    step.need(*(row for row, _ in rows))
    sides = [(_single(row.small), _single(row.large), row.holds) for row, _ in rows]
    step.need(*(has_sign(w, NONNEGATIVE if row.holds else POSITIVE) for row, w in rows))
    require(not all(row.holds for row, _ in rows), "no comparison is strict")
    weights = [weight if row.holds else -weight for row, weight in rows]
    pairs = zip(sides, weights, strict=True)
    left = product_of(step, *(pair for (a, b, _), w in pairs for pair in ((a, -w), (b, w))))
    step.need(*(has_sign(exponent, NIL) for _, exponent in left))
    # What is far above anything is not zero, nor is what is above something that is not.
    known = set(nonzero).union(*(_present(a) for a, _, holds in sides if not holds))
    for a, b, holds in sides * len(sides):
        if holds and not _nonzero(base for base, _ in a if base not in known):
            known |= _present(b)
    bases = (base for a, b, _ in sides for base, _ in (*a, *b))
    step.need(*_nonzero([*nonzero, *(base for base in bases if base not in known)]))
    return FALSE


@rule
def nonzero_sum(step: Inference, whole: Largest, position: int) -> Statement:
    """A sum is not zero if one of its terms is not."""
    step.need(*_nonzero(base for base, _ in whole.terms[position]))
    return _nonzero([whole])[0]


@rule
def split_order(step: Inference, term: Product, top: Order, yes: Sequent, no: Sequent) -> Statement:
    """A term is below a sum, or else is far above each of its terms, and so is not zero."""
    above = (*(below(term, each, False) for each in top), *_nonzero(_present(term)))
    return in_each_case(step, [(yes, (Below((term,), top, True),)), (no, above)])


@rule
def dominate(step: Inference, goal: Lesssim, small: Sequent, large: Sequent) -> Statement:
    """The left side is at most a term whose order is below that of the right side."""
    left, right = step.use_as(Alike, small), step.use_as(Alike, large)
    require(right.term == goal.rhs, "that is not the right side")
    require(not is_order_claim(goal.lhs), "an O(·) is out of place")
    if goal.lhs != left.term:
        step.need(relation(goal.lhs, "<=", left.term))
    step.need(Below(left.order, right.order, True), *_signed(right, 1))
    return goal
