"""The inequalities of Hölder and Pinsker, and bounds on sums from those on their terms."""

from collections import defaultdict
from functools import partial
from itertools import permutations, product

import sympy as sp
from sympy import Expr, Symbol

from ....algebra.reasons import Reason
from ....kernel.sequents import Sequent
from ....terms.build import build, relation
from ....terms.finite_sets import element, set_of
from ....terms.nodes import MaxOver, norm
from ..contexts.atoms import INEQUALITIES, atoms, collect, conjuncts, gap, has_atoms
from ..contexts.context import SIDE
from .averaged_bounds import averaged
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
    _interpolations(pool, written, members)
    _log_sums(pool, average, members)
    if any(isinstance(body, sp.Abs) for body in members) and pool.goal.has(sp.log):
        for first, second in permutations((b for b in members if atoms(b) == (b,)), 2):
            cite(pool, "pinsker", written[first], written[second])
    for body in members if average.index else ():
        _by_largest_term(pool, average, body)


def _interpolations(pool: Pool, written: dict[Expr, Expr], members: dict[Expr, Expr]) -> None:
    """Hölder's inequality, where one term of the goal is a geometric mean of two others."""
    bodies = [body for body, atom in members.items() if atom in atoms(pool.goal)]
    for middle, first, second in permutations(bodies, 3) if len(bodies) == 3 else ():
        m, a, b = map(_exponents, (middle, first, second))
        moving = [x for x in {*m, *a, *b} if a[x] != b[x] or a[x] != m[x]]
        shares = {(m[x] - b[x]) / (a[x] - b[x]) for x in moving}
        if len(shares) == 1 and (share := shares.pop()).is_Rational and 0 < share < sp.S.Half:
            averages = (written[body] for body in (middle, first, second))
            cite(pool, "holder", *averages, 1 / share, 1 / (1 - share))


def _exponents(body: Expr) -> defaultdict[Expr, Expr]:
    found = defaultdict[Expr, Expr](lambda: sp.S.Zero)
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(body)):
        found[base.args[0] if isinstance(base, sp.Abs) else base] += exponent
    return found


def _log_sums(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    """A relative entropy is above its tangent at the ratio of two totals, term by term."""
    logged = {atom for log in pool.goal.atoms(sp.log) for atom in atoms(log)}
    weights = collect(gap(pool.goal), has_atoms) if isinstance(pool.goal, INEQUALITIES) else {}
    terms = sp.Add(*(weights.get(atom, 0) * body for body, atom in members.items()))
    entropies = (t for t in members if t.is_Mul and any(isinstance(f, sp.log) for f in t.args))
    for a, b in product((t.as_independent(sp.log)[0] for t in entropies), members):
        if a != b and a in members and members[b] in logged:
            ratio = members[a] / members[b]
            tangent = a * build(sp.log, ratio) + a - ratio * b
            averaged(pool, average, relation(terms, ">=", tangent), "by the log-sum inequality")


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
