"""What a function's class says of its Hessian, and what a bound on the Hessian says of it."""

from collections.abc import Iterator

import sympy as sp
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from . import linear_algebra as la
from .build import absolute, fresh_symbol, relation, substitute
from .claims import Claim
from .domains import domain_of
from .function_classes import CONVEX, GRADIENT, SMOOTH, STRONGLY_CONVEX, Family, bregman, class_of
from .nodes import VECTORS, ForAll, dot, has_space, names_in, norm, subterms, unknowns

HESSIAN = "hessian_"


def _hessians(node: Basic) -> list[Expr]:
    applied = (part for part in subterms(node) if isinstance(part, AppliedUndef))
    return list(dict.fromkeys(part for part in applied if part.name.startswith(HESSIAN)))


def _function_of(hessian: Expr) -> Family:
    return Family(hessian.name.removeprefix(HESSIAN), hessian.args[:-1])


def ties_hessian(claim: Claim) -> str:
    """A function whose Hessian occurs, and of which a hypothesis speaks at all points; or ""."""
    held = frozenset[str]().union(*map(unknowns, (claim.goal, *claim.given)))
    everywhere = frozenset[str]().union(*(unknowns(h) for h in claim.given if has_space(h)))
    functions = (name.removeprefix(HESSIAN) for name in sorted(held) if name.startswith(HESSIAN))
    return next((f for f in functions if everywhere & {f, GRADIENT + f, HESSIAN + f}), "")


def with_hessian_laws(claim: Claim) -> Claim:
    formulas = (claim.goal, *claim.given)
    free = set[str]().union(*map(names_in, formulas))
    found: list[Boolean] = []
    for hessian in _hessians(sp.Tuple(*formulas)) if claim.names.matrices else ():
        if names_in(hessian) <= free and not domain_of(hessian, claim.names):
            found += (la.is_symmetric(hessian), *_at_a_point(hessian, claim))
    for law in filter(has_space, claim.given) if claim.names.matrices else ():
        found += _by_taylor(law)
    new = [each for each in dict.fromkeys(found) if each not in claim.given]
    return claim.assuming(*new) if new else claim


def _at_a_point(hessian: Expr, claim: Claim) -> Iterator[Boolean]:
    for record, f, constant in filter(None, map(class_of, claim.given)):
        level = sp.Add(*constant) * la.IDENTITY
        if f == _function_of(hessian) and record in (CONVEX, STRONGLY_CONVEX):
            yield la.precedes(level, hessian)
        elif f == _function_of(hessian) and record is SMOOTH:
            yield from (la.precedes(hessian, level), la.precedes(-level, hessian))


def _by_taylor(law: Boolean) -> Iterator[Boolean]:
    """From ∇²f ⪯ M or ∇²f ⪰ M everywhere, and from a Lipschitz Hessian."""
    points, body = [], law
    while isinstance(body, ForAll) and body.args[1][1] == VECTORS:
        points.append(body.args[1][0])
        body = body.args[0]
    hessians = _hessians(body)
    if not isinstance(body, sp.Le | sp.Ge) or {h.args[-1] for h in hessians} != set(points):
        return
    f, (u, v) = _function_of(hessians[0]), (fresh_symbol(letter, law) for letter in "uv")
    if len(hessians) != len(points) or sp.Tuple(*f.indices).has(*points):
        return
    gap, step, laws = bregman(f, v, u), v - u, []
    if len(points) == 1 and body.gts.func == la.margin and body.lts == 0:
        for sign, (first, other) in zip(("<=", ">="), _both_ways(body.gts.args), strict=True):
            if first == hessians[0] and not other.has(*points):
                laws.append(relation(gap, sign, dot(step, la.image(other, step)) / 2))
    elif len(points) == 1 and body.lts == la.opnorm(hessians[0]) and not body.gts.has(*points):
        laws.append(relation(absolute(gap), "<=", body.gts / 2 * norm(step) ** 2))
        laws.append(relation(norm(f.gradient(v) - f.gradient(u)), "<=", body.gts * norm(step)))
    elif len(points) == 2 and _function_of(hessians[1]) == f:
        here = la.image(substitute(hessians[0], {hessians[0].args[-1]: u}), step)
        changes = [la.opnorm(a - b) for a, b in _both_ways(tuple(hessians))]
        for rate in (body.gts / norm(a - b) for a, b in _both_ways(tuple(points))):
            if body.lts in changes and not rate.has(*points):
                error = f.gradient(v) - f.gradient(u) - here
                laws.append(relation(norm(error), "<=", rate / 2 * norm(step) ** 2))
                cubic = rate / 6 * norm(step) ** 3
                laws.append(relation(absolute(gap - dot(step, here) / 2), "<=", cubic))
    yield from (ForAll(ForAll(each, (v, VECTORS)), (u, VECTORS)) for each in laws)


def _both_ways(pair: tuple[Expr, ...]) -> tuple[tuple[Expr, ...], ...]:
    return pair, pair[::-1]
