"""The inequalities of Hölder and Pinsker, and bounds on sums from those on their terms."""

from functools import partial
from itertools import permutations

import sympy as sp
from sympy import Expr, Symbol

from ....algebra.reasons import Reason
from ....kernel.sequents import Sequent
from ....terms.build import build, relation
from ....terms.finite_sets import element, set_of
from ....terms.nodes import MaxOver, norm
from ..contexts.atoms import INEQUALITIES, atoms, conjuncts
from ..contexts.context import SIDE
from .citing_laws import cite
from .gathered_facts import Pool
from .sums_and_means import Average


def add_classical_bounds(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    written = {body: average.written(body) for body in members}
    roots = {p.base: 1 / p.exp for p in pool.goal.atoms(sp.Pow) if p.base in members.values()}
    raised = [(written[b], roots[a]) for b, a in members.items() if roots.get(a, 1) not in (1, 2)]
    for (first, p), (second, q) in permutations(raised, 2):
        for body in (body for body, atom in members.items() if atom not in roots):
            cite(pool, "holder", written[body], first, second, p, q)
    if any(isinstance(body, sp.Abs) for body in members) and pool.goal.has(sp.log):
        for first, second in permutations((b for b in members if atoms(b) == (b,)), 2):
            cite(pool, "pinsker", written[first], written[second])
    for body in members if average.index else ():
        _by_largest_term(pool, average, body)


def add_subsets(pool: Pool) -> None:
    """A sum over a set of indices is at most that over their range, and so is its size."""
    sums, ctx = pool.of_kind(sp.Sum), pool.ctx
    for rule in ctx.rules:
        bound, (k, _, size) = rule.args[0], rule.args[1]
        if (members := set_of(size)) is not None and isinstance(bound, sp.Le):
            entries = build(sp.Sum, element(members, Symbol("#k")), (Symbol("#k"), 1, size))
            count = [build(sp.Sum, sp.S.One, (k, 1, bound.rhs))] * (not bound.rhs.has(k))
            for whole in (*count, *(total for total in sums if not total.has(size))):
                cite(pool, "subfamily", whole, entries)


def _by_largest_term(pool: Pool, average: Average, body: Expr) -> None:
    """Σ x² ≤ n·b², if each |x| ≤ b; and Σ a·r ≤ max r · Σ a, if that maximum occurs."""
    inner, bounds = average.inner, []
    if body.is_Pow and body.exp == 2:
        rules = (r for r in pool.ctx.rules if r.has(sp.Abs, norm))
        for fact in (f for rule in rules for f in conjuncts(average.body(rule))):
            is_bound = isinstance(fact, INEQUALITIES) and not average.is_unknown(fact.gts)
            if is_bound and fact.lts in (body.base, sp.Abs(body.base, evaluate=False)):
                bounds.append(fact.gts**2)
    for largest in pool.of_kind(MaxOver) if body.is_Mul else ():
        if (term := average.body(largest)) in body.args:
            bounds.append(body / term * largest)
    for each in (relation(body, "<=", bound) for bound in bounds):
        if proof := inner.prove(each, SIDE):
            fact = relation(average.total(body), "<=", average.total(each.rhs))
            pool.add(fact, partial(_summed, average, proof), "term by term")


def _summed(average: Average, proof: Reason) -> Sequent:
    return average.compared(proof())
