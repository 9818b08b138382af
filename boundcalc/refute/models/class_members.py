"""Which parabolas, linear maps and plain sets are in the named classes.

A model that gives f the formula a/2·‖u‖² + ⟨b, u⟩ meets `smooth(f, L)` if |a| ≤ L. With such
conditions in the place of the hypotheses, nothing is left to prove for all vectors.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...terms.build import absolute, build, cases, relation
from ...terms.claims import Claim
from ...terms.function_classes import (
    GRADIENT,
    PROJECTION,
    PROX,
    Family,
    class_of,
    convex_region,
    gradient_bound,
    minimised,
    step_laws,
)
from ...terms.nodes import SPACES, ForAll, dot, has_space, norm, unknowns
from .unrolling import DIRECTION, turned

Rules = dict[str, sp.Lambda]


class Affine(NamedTuple):
    """The map u ↦ stretch·u + turn·turned(u) + shift, which is an operator or a gradient."""

    stretch: Expr
    turn: Expr
    shift: Expr

    @property
    def squared_norm(self) -> Expr:
        return self.stretch**2 + self.turn**2


_Conditions = list[tuple[Expr, str, Expr]]
_ON_PARABOLAS: dict[str, Callable[..., _Conditions]] = {
    "smooth": lambda g, c: [(-c, "<=", g.stretch), (g.stretch, "<=", c)],
    "convex": lambda g: [(g.stretch, ">=", 0)],
    "strongly_convex": lambda g, c: [(g.stretch, ">=", c)],
    "lipschitz": lambda g, c: [(g.stretch, "=", 0), (norm(g.shift), "<=", c)],
    "PL": lambda g, c: [(g.stretch, ">=", c), (g.stretch, ">", 0)],
}
_ON_OPERATORS: dict[str, Callable[..., _Conditions]] = {
    "lipschitz": lambda g, c: [(g.squared_norm, "<=", c**2)],
    "nonexpansive": lambda g: [(g.squared_norm, "<=", 1)],
    "monotone": lambda g: [(g.stretch, ">=", 0)],
    "strongly_monotone": lambda g, c: [(g.stretch, ">=", c)],
    "cocoercive": lambda g, c: [(g.stretch, ">=", c * g.squared_norm)],
}


def gradient_of(rule: sp.Lambda, u: Symbol, of_vectors: bool = True) -> Affine | None:
    """Of a parabola in u."""
    square, line = (norm(u) ** 2, dot(DIRECTION, u)) if of_vectors else (u**2, u)
    a, b = rule.expr.coeff(square), rule.expr.coeff(line)
    if sp.Tuple(a, b, rule.expr - a * square - b * line).has(*rule.variables):
        return None
    return Affine(2 * a, sp.S.Zero, b * DIRECTION if of_vectors else b)


def _as_operator(rule: sp.Lambda) -> Affine | None:
    u = rule.variables[-1]
    a, t = rule.expr.coeff(u), rule.expr.coeff(turned(u))
    found = Affine(a, t, rule.expr - a * u - t * turned(u))
    return None if sp.Tuple(*found).has(*rule.variables) else found


def proximal_map(gradient: Affine, step: Expr, x: Expr) -> Expr:
    """Of a convex parabola."""
    return (x - step * gradient.shift) / (1 + absolute(step * gradient.stretch))


def plain_sets(u: Symbol) -> list[tuple[Expr, Expr]]:
    """The whole space, the origin and a half-space: where each is left, and the projection."""
    height = dot(DIRECTION, u)
    foot = u - height / norm(DIRECTION) ** 2 * DIRECTION
    dropped = cases((foot, relation(height, ">", 0)), (u, sp.true))
    return [(sp.S.Zero, u), (norm(u) ** 2, sp.S.Zero), (height, dropped)]


def in_closed_form(claim: Claim, rules: Rules) -> Claim:
    """A claim whose hypotheses give these, where the rules are from this file or true gradients."""
    given = (c for h in claim.given for c in (_conditions(h, rules) if has_space(h) else [h]))
    return replace(claim, given=tuple(given))


def _conditions(law: Basic, rules: Mapping[str, sp.Lambda]) -> Iterator[Boolean]:
    if (found := _closed_form(law, rules)) is not None:
        yield from (relation(*each) for each in found)
    elif isinstance(law, ForAll) and law.args[1][1] not in SPACES:
        yield ForAll(build(sp.And, *_conditions(law.args[0], rules)), law.args[1])
    else:
        yield law


def _closed_form(law: Basic, rules: Mapping[str, sp.Lambda]) -> _Conditions | None:
    def gradient(name: str) -> Affine | None:
        return gradient_of(rules[name], rules[name].variables[-1]) if name in rules else None

    if member := class_of(law):
        record, f, constant = member
        table = _ON_OPERATORS if record.of_operators else _ON_PARABOLAS
        g = _as_operator(rules[f.name]) if record.of_operators else gradient(f.name)
        return g and [*table[record.name](g, *constant), *((c, ">=", 0) for c in constant)]
    if least := minimised(law):
        g = gradient(least[1].name)
        return g and [(g.stretch, ">=", 0), (g.stretch * least[0] + g.shift, "=", 0)]
    if convex_region(law):
        return []
    for name in unknowns(law) & rules.keys():
        is_step = name.startswith((PROX, PROJECTION))
        if is_step and law in step_laws(name, len(rules[name].variables)):
            g = gradient(name.removeprefix(PROX))
            return [] if name.startswith(PROJECTION) else g and _ON_PARABOLAS["convex"](g)
        f, bound = Family(name.removeprefix(GRADIENT)), getattr(law.args[0], "rhs", sp.S.Zero)
        if law == gradient_bound(f, bound) and (g := gradient(f.name)):
            return _ON_PARABOLAS["lipschitz"](g, bound)
    return None
