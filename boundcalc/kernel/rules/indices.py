"""Ranges of integers: splitting and renumbering them, their extreme terms, and induction."""

import sympy as sp
from sympy import Expr, Symbol

from ...terms.build import build, maximum, power, relation, substitute
from ...terms.claims import Names
from ...terms.domains import in_range
from ...terms.nodes import ForAll, MaxOver, MinOver, names_in
from ..admission import admit, need_defined
from ..canonical import JOINS
from ..sequents import Inference, Sequent, require, rule
from ..statements import Known, Statement, free_names
from .quantifiers import for_any_index, instance, need_index

_EXTREMA = (MaxOver, MinOver)


def _opened(step: Inference, node: Expr, names: Names, *heads: type) -> tuple[Expr, ...]:
    """The body, the index and the limits."""
    require(node.func in heads and not node.args[1].has(sp.oo, -sp.oo), "no such finite range")
    need_defined(step, node, names)
    return node.args[0], *node.args[1]


def _equation(step: Inference, node: Expr, value: Expr, names: Names) -> Statement:
    goal = relation(node, "=", value)
    admit(step, goal, names)
    return goal


@rule
def split_range(step: Inference, node: Expr, middle: Expr, names: Names) -> Statement:
    """The first part ends at the middle. Either part may be empty."""
    body, index, lo, hi = _opened(step, node, names, sp.Sum, sp.Product)
    need_index(step, middle, names.integers)
    step.need(relation(lo, "<=", middle + 1), relation(middle, "<=", hi))
    parts = (build(node.func, body, (index, *ends)) for ends in ((lo, middle), (middle + 1, hi)))
    return _equation(step, node, JOINS[node.func](*parts), names)


@rule
def reindex(step: Inference, node: Expr, shift: Expr, reverse: bool, names: Names) -> Statement:
    """With shift + i, or else shift − i, in the place of the index i."""
    body, index, lo, hi = _opened(step, node, names, sp.Sum, sp.Product)
    need_index(step, shift, names.integers)
    require(index.name not in names_in(shift), "the shift holds the index")
    ends = (shift - hi, shift - lo) if reverse else (lo - shift, hi - shift)
    moved = substitute(body, {index: shift - index if reverse else shift + index})
    return _equation(step, node, build(node.func, moved, (index, *ends)), names)


@rule
def constant_terms(step: Inference, node: Expr, names: Names) -> Statement:
    """Σ c = nc, Π c = cⁿ and max c = c, over n terms."""
    body, index, lo, hi = _opened(step, node, names, sp.Sum, sp.Product, *_EXTREMA)
    require(index.name not in names_in(body), "the terms vary")
    need_defined(step, body, names)
    count = maximum(0, hi - lo + 1)
    value = power(body, count) if isinstance(node, sp.Product) else body
    return _equation(step, node, body * count if isinstance(node, sp.Sum) else value, names)


@rule
def swap_sums(step: Inference, node: Expr, swapped: Expr, names: Names) -> Statement:
    """Two double sums of one term, over the same pairs of indices."""
    doubles = [_opened(step, each, names, sp.Sum) for each in (node, swapped)]
    (first, i, *_), (second, j, *_) = doubles
    require(isinstance(first, sp.Sum) and isinstance(second, sp.Sum), "a sum is not double")
    crossed = first.args[1][0] == j != i == second.args[1][0]
    require(crossed and first.args[0] == second.args[0], "the terms differ")
    require(not {i.name, j.name} & (names_in(node) | names_in(swapped)), "an index is also free")
    for one, other in ((node, swapped), (swapped, node)):
        require(not one.args[0].args[1].has(sp.oo, -sp.oo), "a sum is infinite")
        inside = build(sp.And, *in_range(other.args[1]), *in_range(other.args[0].args[1]))
        step.need(ForAll(ForAll(inside, one.args[0].args[1]), one.args[1]))
    return relation(node, "=", swapped)


@rule
def bounds_terms(step: Inference, extremum: Expr, names: Names) -> Statement:
    """No term is beyond the extremum."""
    body, index, *_ = _opened(step, extremum, names, *_EXTREMA)
    require(index.name not in names_in(extremum), "the index is also free")
    bound = relation(body, "<=" if isinstance(extremum, MaxOver) else ">=", extremum)
    return ForAll(bound, extremum.args[1])


@rule
def attained(
    step: Inference, theorem: Sequent, extremum: Expr, witness: Symbol, names: Names
) -> Statement:
    """What holds for any index at which an extremum is attained, and does not speak of it."""
    body, index, lo, hi = _opened(step, extremum, names, *_EXTREMA)
    require(witness.name not in free_names((extremum, theorem.statement)), "the witness is not new")
    there = relation(extremum, "=", substitute(body, {index: witness}))
    return for_any_index(step, theorem, (witness, lo, hi), names.integers, there)


@rule
def induct(
    step: Inference, goal: ForAll, upwards: bool, cases: tuple[Sequent, ...], names: Names
) -> Statement:
    """All but the last of the cases are the first few instances, each if it is in the range.

    The last is the instance after the goal's own index, given those up to that index.
    """
    body, (k, lo, hi) = goal.args
    *bases, link = cases
    way, start, end = (1, lo, hi) if upwards else (-1, hi, lo)

    def span(first: Expr, last: Expr) -> tuple[Expr, Expr]:
        return (first, last) if upwards else (last, first)

    require(bases and not start.is_infinite, "the induction has no start")
    admit(step, goal, names)
    step.need(*step.domain(ForAll(sp.true, goal.args[1]), names.integers))
    for n, base in enumerate(bases):
        position = start + way * n
        proved = step.suppose(base, sp.Le(*span(position, end), evaluate=False))
        wanted, *lost = instance(step, body, {k: position}, names.under(goal))
        require(Known(proved).shows(wanted), "that is no base")
        step.need(*lost)
    following = instance(step, body, {k: k + way}, names.under(goal))
    require(all(map(Known(link.statement).shows, following)), "that is no step")
    limit, history = (k, *span(position, end - way)), ForAll(body, (k, *span(start, k)))
    for_any_index(step, link, limit, names.integers, history)
    return goal
