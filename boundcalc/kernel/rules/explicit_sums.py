"""Sums against integrals, classical results, and infinite sums."""

from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from ...terms.build import relation, substitute, sum_over
from ...terms.cited.integration import smoothness
from ...terms.cited.law_table import DoesNotApply
from ...terms.cited_sums import cited
from ...terms.claims import Names
from ...terms.derivatives import differentiated
from ...terms.domains import domain_of
from ...terms.nodes import REALS, endless_parts, is_order_claim, names_in
from ..admission import admit, bare_series
from ..sequents import Inference, Rejected, Sequent, require, rule
from ..statements import Converges, Known, Statement, free_names
from .quantifiers import for_any_index

# Each term stands for the integral over a step of 1 that starts this far before its index; the
# order of the derivative in the remainder; and whether one term at an end is kept apart.
Method = tuple[sp.Rational, int, bool]
# A sum, a primitive of its term, the variable of that, a method and a side.
Way = tuple[Expr, Expr, Symbol, Method, int]


@lru_cache(maxsize=1024)
def slope(term: Expr, x: Symbol, order: int) -> Expr:
    return differentiated(slope(term, x, order - 1), x) if order else term


class Quadrature:
    """Euler–Maclaurin's `bound` on a sum, from above (`side` +1) or below, and what it needs.

    The remainder has the sign of the derivative times Bernoulli's polynomial at the offset, since
    that polynomial is extreme there. Rectangles, midpoints and trapezoids are the first cases.
    """

    def __init__(self, way: Way, names: Names) -> None:
        total, primitive, x, method, side = way
        (body, (k, lo, hi)), (offset, order, apart) = total.args, method
        plain = offset in (0, 1) and order in (1, 2, 4, 6, 8)
        require(plain or method == (S.Half, 2, False), "the remainder may have either sign")
        f = substitute(body, {k: x})
        start, end = (lo, hi) if apart else (lo - offset, hi + 1 - offset)
        *weights, sign = (sp.bernoulli(j, offset) / sp.factorial(j) for j in range(order + 1))
        parts = {j: slope(f, x, j - 1) if j else primitive for j in range(order) if weights[j]}
        area = sp.Add(*(weights[j] * part for j, part in parts.items()))
        value = substitute(area, {x: end}) - substitute(area, {x: start})
        value += substitute(body, {k: lo if offset else hi}) if apart else 0
        self.bound = relation(total, "<=" if side > 0 else ">=", value)
        self.between = relation(start, "<", x), relation(x, "<", end)
        self.trend = relation(slope(f, x, order), "<=" if (sign.p > 0) == (side > 0) else ">=", 0)
        try:
            roots = {r: relation(r.base, ">", 0) for g in (f, primitive) for r in smoothness(g, x)}
        except DoesNotApply:
            raise Rejected("the term is not elementary") from None
        matching = [] if slope(primitive, x, 1) == f else [relation(slope(primitive, x, 1), "=", f)]
        self.inside = (*domain_of(sp.Tuple(f, primitive), names), *roots.values(), *matching)
        # Where its exponent varies too, a power may jump at a base of 0.
        steady = (positive for root, positive in roots.items() if x.name in names_in(root.exp))
        closed = (*domain_of(sp.Tuple(*parts.values()), names), *steady)
        self.at_ends = [substitute(c, {x: at}) for c in closed for at in (start, end)]
        self.at_ends.append(relation(start, "<=", end))


@rule
def by_integral(
    step: Inference, way: Way, integers: frozenset[str], premises: tuple[Sequent, ...]
) -> Statement:
    """A sum against an integral. The premises speak of any real x strictly between its ends."""
    total, primitive, x, *_ = way
    require(isinstance(total, sp.Sum) and not endless_parts(total), "that is no finite sum")
    require(not is_order_claim(primitive), "the primitive hides a constant")
    found = Quadrature(way, Names(integers=integers))
    require(x.name not in names_in(total), "x is not new")
    shown = (for_any_index(step, each, (x, REALS), integers, *found.between) for each in premises)
    require(all(map(Known(*shown).shows, (*found.inside, found.trend))), "a condition is not shown")
    step.admit(found.bound, integers)
    step.need(*found.at_ends)
    return found.bound


@rule
def cite_sum(
    step: Inference, trust: Sequent, name: str, total: Expr, terms: tuple[Expr, ...], names: Names
) -> Statement:
    """One of the table's results, for some terms. The premise puts its oracle in the verdict."""
    require("cited sums" in trust.oracles, "the table is not named as an oracle")
    step.use(trust)
    body, (k, *ends) = total.args
    require(isinstance(total, sp.Sum) and not endless_parts(body), "that is no plain sum")
    require(k.name not in free_names((*terms, *ends)), "the index is also free")
    fact, guards = cited(name, total, terms)
    admit(step, fact, names)
    step.admit(sp.Tuple(*terms, fact.rhs), names.integers)
    # An infinite sum is only ever said to equal something, which shows that it converges.
    step.need(*guards, *set(step.domain(total, names.integers)) - {Converges(total)})
    return fact


@rule
def by_partial_sums(
    step: Inference, theorem: Sequent, goal: sp.Le, n: Symbol, integers: frozenset[str]
) -> Statement:
    """A series of terms that are not negative converges, to at most a bound on its partial sums."""
    (total, bound), (body, (k, lo, hi)) = goal.args, goal.args[0].args
    proper = isinstance(goal, sp.Le) and isinstance(total, sp.Sum) and not is_order_claim(goal)
    require(proper and hi is sp.oo and not lo.is_infinite, "that is no upper bound on a series")
    require(n.name not in names_in(goal), "the index is not new")
    known = Known(for_any_index(step, theorem, (n, lo, hi), integers))
    require(known.shows(relation(substitute(body, {k: n}), ">=", 0)), "a term may be negative")
    require(known.shows(relation(sum_over(body, (k, lo, n)), "<=", bound)), "it is no bound")
    return goal


@rule
def converges(step: Inference, formula: Basic, theorems: tuple[Sequent, ...]) -> Statement:
    """Whatever holds is defined, and so the infinite sums of a relation converge."""
    shown = frozenset().union(*(bare_series(step.use_as(sp.Rel, each)) for each in theorems))
    require(endless_parts(formula) <= bare_series(formula) & shown, "a sum may diverge")
    return Converges(formula)
