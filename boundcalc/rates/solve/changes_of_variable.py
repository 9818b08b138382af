"""Changes of variable under which a trade-off becomes one between powers."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.solving import bounds_on
from ...algebra.trees import INEQUALITIES
from ...terms.build import power, relation, substitute
from ...terms.claims import Claim
from ...terms.derivatives import differentiated
from ..orders.constant_cells import linear_root
from ..orders.region_signs import RegionSigns, signs_on


class Change(NamedTuple):
    """The formula and region in a positive y; `old` is the old variable in terms of y."""

    y: Symbol
    old: Expr
    expr: Expr
    region: Claim
    # If only part of the range is covered, the largest y in it.
    top: Expr | None = None


def changes_of(x: Symbol, expr: Expr, region: Claim) -> Iterator[Change]:
    """y = b^x where x stands in exponents, and y = b − x where x nears a bound b."""
    signs, y = signs_on(region.given, region.names), Symbol(f"({x.name})")
    pairs: list[tuple[Expr, Expr]] = []
    for node in sorted(expr.atoms(sp.Pow, sp.exp), key=sp.default_sort_key):
        base, exponent = node.as_base_exp()
        if exponent.has(x) and not base.has(x) and signs.positive(base - 1):
            pairs.append((power(base, x), sp.log(y) / sp.log(base)))
    # An integer cannot come close to a bound.
    gaps = set() if x.name in region.names.integers else expr.atoms(sp.Add)
    for gap in sorted(gaps, key=sp.default_sort_key):
        old = linear_root(gap - y, x) if gap.has(x) else None
        if old is not None and differentiated(gap, x).is_Rational and signs.positive(gap):
            pairs.append((gap, old))
    for new, old in dict.fromkeys(pairs):
        given = (relation(y, ">", 0), *(_moved(h, x, y, new, old, signs) for h in region.given))
        changed = _powers_of(y, substitute(expr, {x: old}))
        yield Change(y, old, changed, Claim(sp.true, given, region.names))


def halves_of(x: Symbol, expr: Expr, region: Claim) -> Iterator[Change]:
    """Where x and b − x share a total b: the halves in which one of them is of the order of b."""
    signs, y = signs_on(region.given, region.names), Symbol(f"({x.name})")
    for gap in sorted(expr.atoms(sp.Add), key=sp.default_sort_key):
        slope = differentiated(gap, x)
        if slope.is_Rational and slope < 0 and signs.positive(gap) and signs.positive(x):
            total = substitute(gap, {x: 0}) / -slope
            for old in (y, total - y):
                given = [substitute(h, {x: old}) for h in region.given]
                given += [relation(y, ">", 0), relation(y, "<=", total / 2)]
                half = Claim(sp.true, tuple(given), region.names)
                yield Change(y, old, substitute(expr, {x: old}), half, total / 2)


def _moved(
    hypothesis: Boolean, x: Symbol, y: Symbol, new: Expr, old: Expr, signs: RegionSigns
) -> Boolean:
    """The same hypothesis, about y."""
    if isinstance(hypothesis, INEQUALITIES) and x in hypothesis.args and not new.is_Add:
        for value, side, strict in bounds_on(x, hypothesis, signs.nonnegative)[:1]:
            if side in (1, -1):
                symbol = (">" if side > 0 else "<") + ("" if strict else "=")
                return relation(y, symbol, substitute(new, {x: value}))
    return substitute(hypothesis, {x: old})


def _powers_of(y: Symbol, expr: Expr) -> Expr:
    """With b^(c + a·log y) written as b^c·y^(a·log b)."""

    def rewritten(node: Expr) -> Expr:
        base, exponent = node.as_base_exp()
        rest, moving = sp.expand_mul(exponent).as_independent(y, as_Add=True)
        weight = sp.cancel(moving / sp.log(y) * sp.log(base))
        return node if weight.has(y) else power(base, rest) * power(y, weight)

    nodes = (n for n in expr.atoms(sp.Pow, sp.exp) if n.exp.has(y) and not n.base.has(y))
    return substitute(expr, {node: rewritten(node) for node in nodes})
