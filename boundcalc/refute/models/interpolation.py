"""When a table of values and gradients belongs to some function of a class.

For smooth or convex functions, it does if one inequality holds between each two of its points
(Taylor, Hendrickx and Glineur 2017). So such a table is a counterexample, with no formula for f.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ...terms.build import build, relation
from ...terms.claims import Claim
from ...terms.function_classes import (
    CONVEX,
    LIPSCHITZ,
    SMOOTH,
    STRONGLY_CONVEX,
    ClassRecord,
    Family,
    bregman,
    class_of,
    gradient_bound,
    minimised,
)
from ...terms.nodes import has_space, names_in, norm, unknowns
from .unrolling import PAIR, Pairwise

Constants = dict[ClassRecord, tuple[Expr, ...]]


def as_tables(claim: Claim) -> tuple[Claim, tuple[Pairwise, ...]] | None:
    """The claim without its hypotheses for all vectors, and what the tables must then meet."""
    laws, found = [h for h in claim.given if has_space(h)], dict[Family, Constants]()
    for record, f, constant in filter(None, map(class_of, laws)):
        if found.setdefault(f, {}).setdefault(record, constant) != constant:
            return None
    given = [h for h in claim.given if h not in laws]
    bounds = [gradient_bound(f, *own[LIPSCHITZ]) for f, own in found.items() if LIPSCHITZ in own]
    for law in (law for law in laws if not class_of(law) and law not in bounds):
        least = minimised(law)
        if not (least and {CONVEX, STRONGLY_CONVEX} & found.get(least[1], {}).keys()):
            return None
        given.append(relation(least[1].gradient(least[0]), "=", 0))
    conditions = {f: _between_points(f, constants) for f, constants in found.items()}
    general = frozenset().union(*map(unknowns, filter(has_space, claim.defined)))
    fixed = not set().union(*map(names_in, laws)) & (claim.names.random | claim.names.integers)
    if not (found and fixed) or general or None in conditions.values():
        return None
    pairwise = tuple(((f.name, f.gradient.name), each) for f, each in conditions.items())
    names = claim.names.adding(vectors=(f.gradient.name for f in found))
    return replace(claim, given=tuple(given), names=names), pairwise


def _between_points(f: Family, constants: Constants) -> Boolean | None:
    (u, v), kinds = PAIR, set(constants)
    known = kinds <= {SMOOTH, CONVEX, STRONGLY_CONVEX} or kinds - {SMOOTH} == {CONVEX, LIPSCHITZ}
    if (
        f.indices
        or not known
        or unknowns(sp.Tuple(*(c for own in constants.values() for c in own)))
    ):
        return None
    signs = [relation(c, ">=", 0) for own in constants.values() for c in own]
    upper = constants[SMOOTH][0] if SMOOTH in kinds else None
    convex = constants.get(STRONGLY_CONVEX) or (CONVEX in kinds and (sp.S.Zero,))
    least = convex[0] if convex else -constants[SMOOTH][0]
    excess = bregman(f, v, u) - least / 2 * norm(v - u) ** 2
    parts = [relation(norm(f.gradient(u)), "<=", c) for c in constants.get(LIPSCHITZ, ())]
    if upper is None:
        return build(sp.And, relation(excess, ">=", 0), *signs, *parts)
    drift = norm(f.gradient(v) - f.gradient(u) - least * (v - u))
    parts += relation(least, "<", upper), relation(drift**2, "<=", 2 * (upper - least) * excess)
    return build(sp.And, *signs, *parts)
