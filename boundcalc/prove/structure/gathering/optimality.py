"""The first-order condition at a point that a hypothesis says is best.

Let p minimise h(u) + ‖u − x‖²/2η, for a convex h. Then p is no worse than w = p + t(y − p), and
h(w) ≤ h(p) + t(h(y) − h(p)). So 0 ≤ tA + t²B for all t in (0, 1], where A is
h(y) − h(p) + ⟨p − x, y − p⟩/η. A small t shows that A ≥ 0. The same serves for projections, and
for minimisers over a convex set. A smooth function is bounded by its parabola instead.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice, permutations
from operator import mul

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, using, weakened
from ....kernel.rules.connectives import assume, detach, imply, split
from ....kernel.rules.quantifiers import instantiate, specialise
from ....kernel.sequents import Sequent
from ....terms.build import absolute, build, relation, substitute
from ....terms.claims import Names
from ....terms.function_classes import OUTSIDE, convex_region, convex_set, is_step, member
from ....terms.nodes import REALS, ForAll, dot, free, norm, unknowns
from ....terms.sorts import Sort
from ...matching import instance_at, opened
from ...quantified import for_every_index
from ...wording import said, unsaid
from ..contexts.atoms import atoms, collect, conjuncts, gap, nested_atoms, unique
from ..contexts.context import Context
from ..contexts.lowest_terms import tidy
from ..contexts.restating import added, restated
from ..contexts.to_scalar import A, B, scalar_lemma
from .curvature import Curved, curved_functions, vanishing_norm
from .laws import Derived, is_met, laws_of

_MOST_CONDITIONS = 8
_MOST_ENDS = 6
_T, _D = sp.symbols("#t #d")
Fixed = tuple[Expr, ...]
_SMALL = build(sp.And, relation(_T, ">", 0), relation(_T, "<=", 1))
_FOR_SMALL_STEPS = ForAll(relation(_T * A + _T**2 * B, ">=", 0), (_T, REALS), _SMALL)
# A bound on a function's value, and the multiples of theorems that add up to it.
_Estimate = tuple[Expr, list[tuple[Expr, Derived]]]


@cache
def _in_the_limit() -> Sequent:
    """If ta + t²b ≥ 0 for all small t, then a ≥ 0."""
    goal, step = relation(A, ">=", 0), -A / (2 * absolute(B) - A)

    def shown(formula: Boolean, *given: Boolean) -> Sequent:
        return scalar_lemma(formula, goal.negated, *given)

    there = detach(specialise(assume(_FOR_SMALL_STEPS), step, Names()))
    theorem = using(shown(goal, there.formula), there)
    while needs := theorem.hypotheses - {_FOR_SMALL_STEPS, goal.negated}:
        theorem = using(theorem, *map(shown, sorted(needs, key=str)))
    return unsaid(split(goal, frozenset(), assume(goal), theorem))


def _slope(term: Expr) -> Expr | None:
    """The derivative in t at 0, of a formula that is built from sums, products and squares."""
    if not term.has(_T) or term == _T:
        return sp.S(int(term == _T))
    if term.is_Pow and term.exp == 2:
        of_vector = isinstance(term.base, norm)
        inside, times = (term.base.args[0], dot) if of_vector else (term.base, mul)
        slope = _slope(inside)
        return None if slope is None else 2 * times(substitute(inside, {_T: 0}), slope)
    if not (term.is_Add or term.is_Mul or isinstance(term, dot)):
        return None
    factors = term.args
    if None in (slopes := [_slope(factor) for factor in factors]) or term.is_Add:
        return None if None in slopes else sp.Add(*slopes)
    rest = [substitute(factor, {_T: 0}) for factor in factors]
    products = ([*rest[:n], slope, *rest[n + 1 :]] for n, slope in enumerate(slopes))
    return sp.Add(*((dot if isinstance(term, dot) else sp.Mul)(*p) for p in products if 0 not in p))


def _estimate(curved: Curved, side: int, z: Expr, y: Expr) -> _Estimate | None:
    """From above (`side` +1) or below, at z + t(y − z)."""
    w, length = z + _T * (y - z), norm(y - z) ** 2
    for parabola in curved.on(-side):
        bound = _T * dot(curved.gradient(z), y - z) + _T**2 * parabola.curvature / 2 * length
        return curved.value(z) + bound, [(sp.S.One, curved.touching(parabola, z, w))]
    for parabola in sorted(curved.on(side), key=lambda each: each.curvature == 0):
        ends = [(1 - _T, z), (_T, y)]
        chord = sp.Add(*(share * curved.value(end) for share, end in ends))
        bend = _T * (1 - _T) * parabola.curvature / 2 * length
        return chord - bend, [(share, curved.touching(parabola, w, end)) for share, end in ends]
    return None


def first_order_conditions(ctx: Context, terms: list[Expr]) -> Iterator[Derived]:
    """Towards each point that bears on it or, where that says as much, as an equation."""
    for law in laws_of(ctx):
        for fixed, z in _optima(ctx, law, terms):
            if stationary := _stationary(ctx, law, fixed, z):
                yield stationary
                continue
            found = (_condition(ctx, law, fixed, z, y) for y in _rivals(ctx, law, terms) if y != z)
            yield from islice(filter(None, found), _MOST_CONDITIONS)


def _optima(ctx: Context, law: Boolean, terms: list[Expr]) -> Iterator[tuple[Fixed, Expr]]:
    """The values of the outer variables, and the point at which the inequality is then a tie."""
    sorts, body, _ = opened(law)
    *outer, u = sorts
    if not (isinstance(body, sp.Le | sp.Ge) and Sort.VECTOR in sorts[u]):
        return
    values = (x for term in nested_atoms(body) for x in (term, *term.args) if u not in free(x))
    candidates = (x for x in unique((*values, *sorted(free(body), key=str))) if x != u)
    ties = (z for z in candidates if substitute(gap(body), {u: z}) == 0)
    if (best := next(filter(ctx.names.is_vector, ties), None)) is None:
        return
    if not outer:
        yield (), best
    for term in terms if outer else ():
        at = dict(zip(best.args, term.args, strict=False))
        if term.func == best.func and at.keys() >= {*outer} and substitute(best, at) == term:
            yield tuple(at[x] for x in outer), term


def _rivals(ctx: Context, law: Boolean, terms: list[Expr]) -> tuple[Expr, ...]:
    """Where the objective's functions are taken, and the other optima; for a set, its points."""
    held, applied = unknowns(law), [term for term in terms if isinstance(term, AppliedUndef)]
    own = (term if is_step(term) else term.args[-1] for term in applied if term.name in held)
    members = (m.args[-1] for f in ctx.facts for m in atoms(f) if getattr(m, "name", 0) in held)
    others = (z for other in laws_of(ctx) for _, z in _optima(ctx, other, terms))
    return unique(filter(ctx.names.is_vector, (*own, *members, *others)))


def _regions(law: Boolean) -> list[str]:
    return [n.removeprefix(OUTSIDE) for n in unknowns(opened(law).guards) if n.startswith(OUTSIDE)]


def _stationary(ctx: Context, law: Boolean, fixed: Fixed, z: Expr) -> Derived | None:
    """If the slope towards z + d is ⟨v, d⟩, then v is 0."""
    if _regions(law):
        return None
    free_to_move = replace(ctx, names=ctx.names.adding(vectors=[_D.name]), parent=None, _memory={})
    if not (general := _condition(free_to_move, law, fixed, z, z + _D)):
        return None
    terms = collect(gap(general[0]), lambda node: node.has(_D))
    if not all(isinstance(term, dot) and term.args.count(_D) == 1 for term in terms):
        return None
    size = norm(sp.Add(*(c * (sum(term.args) - _D) for term, c in terms.items())))
    if size.has(_D) or not (steepest := _condition(ctx, law, fixed, z, z - size.args[0])):
        return None
    return relation(size, "=", 0), lambda: vanishing_norm(ctx, size, [(sp.S.One, steepest[1]())])


def _condition(ctx: Context, law: Boolean, fixed: Fixed, z: Expr, y: Expr) -> Derived | None:
    w, inner = z + _T * (y - z), ctx.assuming(_SMALL)
    for region in (regions := _regions(law)):
        ends = (member(end, region) for end in (z, y))
        if convex_set(region) not in laws_of(ctx) or not all(is_met(ctx, end) for end in ends):
            return None
    inside = [member(w, region) for region in regions]

    def holds(guard: Boolean) -> bool:
        return guard in inside or (not guard.has(_T) and is_met(ctx, guard))

    found = instance_at(law, (*fixed, w), laws_of(ctx)[law], ctx.names, holds)
    if not found or isinstance(found.fact, sp.Implies) or not ctx.defined(y):
        return None
    terms = collect(gap(found.fact), lambda node: node.has(_T))
    moving = [term for term in terms if isinstance(term, AppliedUndef)]
    total, parts = gap(found.fact), list[tuple[Expr, Derived]]()
    for value in moving:
        side = next((s for s in (1, -1) if ctx.shows(s * terms[value], ">=", 0)), 0)
        functions = curved_functions(inner, [substitute(value, {w: z})])
        estimates = (_estimate(f, side, z, y) for f in functions if side and f.value(w) == value)
        if not (estimate := next(filter(None, estimates), None)):
            return None
        total = substitute(total, {value: estimate[0]})
        parts += [(side * terms[value] * share, fact) for share, fact in estimate[1]]
    if (slope := _slope(total)) is None or not (moving or regions or slope != 0):
        return None
    fact, pairs = relation(slope, ">=", 0), ((A, slope), (B, substitute(total, {_T: 1}) - slope))

    def reason() -> Sequent:
        lemma = instantiate(_in_the_limit(), pairs, ctx.names.integers)
        wanted = substitute(_FOR_SMALL_STEPS, dict(pairs))
        multiples = ((share, why()) for share, (_, why) in parts)
        instance = said(found.reason(), found.words, *found.shown)
        theorem = added(inner, wanted.args[0].args[1], instance, *multiples)
        theorem = using(theorem, *(_between(inner, region, z, y) for region in regions))
        small = (weakened(assume(_SMALL), part) for part in conjuncts(_SMALL))
        theorem = imply(_SMALL, ctx.names.integers, using(inner.closed(theorem), *small))
        theorem = using(lemma, for_every_index(theorem, wanted, _T, ctx.names))
        return said(restated(ctx, unsaid(theorem), fact), "by the optimality of {}", z)

    return fact, Later(reason)


def segments(ctx: Context, terms: list[Expr]) -> Iterator[Derived]:
    """That a point of which membership is asked lies between two members of a convex set."""
    for region in filter(None, map(convex_region, laws_of(ctx))):
        tests = [term for term in terms if getattr(term, "name", "") == OUTSIDE + region]
        points = unique((*(test.args[0] for test in tests), *filter(is_step, terms)))
        for w, z, y in permutations(points[:_MOST_ENDS], 3):
            along, whole = (collect(x - z, ctx.names.is_vector) for x in (w, y))
            shares = {tidy(along.get(v, sp.S.Zero) / whole.get(v, sp.nan)) for v in along | whole}
            if len(shares) == 1 and (share := shares.pop()) is not sp.nan:
                law, holds = convex_set(region), partial(is_met, ctx)
                found = instance_at(law, (z, y, share), laws_of(ctx)[law], ctx.names, holds)
                if found and not isinstance(found.fact, sp.Implies):
                    yield member(w, region), found.explained


def _between(ctx: Context, region: str, z: Expr, y: Expr) -> Sequent:
    law = convex_set(region)
    found = instance_at(law, (z, y, _T), laws_of(ctx)[law], ctx.names, partial(is_met, ctx))
    assert found
    return found.reason()
