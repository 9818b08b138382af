"""The values that a formula with O(·) terms can take.

O(g) is any number of at most a constant times |g| in absolute value. Many formulas then fill an
interval around a main term, whose two arms grow with the constants: O(a) + sqrt(O(b)) reaches up
by |a| + sqrt(|b|), and down by |a| alone.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr

from ...terms.build import absolute, build, cases, maximum, minimum, power
from ...terms.nodes import BigO, Expect, MaxOver, MinOver
from ..orders.monomials import Unsupported
from ..orders.region_signs import RegionSigns

_ZERO = sp.S.Zero


class Spread(NamedTuple):
    """All values from `main` − C·`down` to `main` + C·`up`, where C grows with the constants."""

    main: Expr
    up: Expr = _ZERO
    down: Expr = _ZERO

    def __neg__(self) -> "Spread":
        return Spread(-self.main, self.down, self.up)

    @property
    def is_even(self) -> bool:
        return bool(self.up == self.down)


def magnitude(expr: Expr, signs: RegionSigns) -> Expr:
    if signs.nonnegative(expr):
        return expr
    return -expr if signs.nonnegative(-expr) else absolute(expr)


def size_of(term: Expr, signs: RegionSigns) -> Expr:
    """|g| for the term O(g), where g may hold such terms too."""
    inner = term.args[0]
    if not inner.has(BigO):
        return magnitude(inner, signs)
    if found := spread(inner, signs):
        return magnitude(found.main, signs) + _either_arm(found)
    if not is_polynomial(inner, signs):
        raise Unsupported
    return with_terms(inner, signs, lambda size: size)


def with_terms(node: Basic, signs: RegionSigns, rule: Callable[[Expr], Expr]) -> Basic:
    """With `rule(|g|)` for each O(g), each on its own: two of them need not be equal."""
    if isinstance(node, BigO):
        return rule(size_of(node, signs))
    if not node.has(BigO):
        return node
    if isinstance(node, sp.Piecewise):
        return cases(*((with_terms(value, signs, rule), test) for value, test in node.args))
    if isinstance(node, sp.Sum | sp.Product | MaxOver | MinOver):
        return build(node.func, with_terms(node.args[0], signs.under(node), rule), node.args[1])
    return build(node.func, *(with_terms(arg, signs, rule) for arg in node.args))


def is_polynomial(expr: Expr, signs: RegionSigns) -> bool:
    """Whether larger constants enlarge it, and by no more than a constant factor."""
    powers = (p for p in expr.atoms(sp.Pow) if p.has(BigO))
    return grows(expr, signs) and all(p.exp.is_Rational for p in powers)


def rises(expr: Expr, signs: RegionSigns) -> bool:
    """Whether the formula is largest when every O(·) in it is largest."""
    if not expr.has(BigO) or isinstance(expr, BigO):
        return True
    if isinstance(expr, sp.Add | sp.Max | sp.Min | sp.exp | sp.log):
        return all(rises(arg, signs) for arg in expr.args)
    if isinstance(expr, sp.Sum | MaxOver | Expect):
        return not _has_loose_frame(expr) and rises(expr.args[0], _inside(expr, signs))
    if isinstance(expr, sp.Piecewise):
        return all(rises(value, signs) and not test.has(BigO) for value, test in expr.args)
    if not expr.is_Mul:
        return grows(expr, signs)
    steady, loose = split(expr)
    return signs.nonnegative(steady) and (grows if loose.is_Mul else rises)(loose, signs)


def grows(expr: Expr, signs: RegionSigns) -> bool:
    """Whether its absolute value, too, is largest when every O(·) is largest."""
    if not expr.has(BigO):
        return signs.nonnegative(expr)
    if isinstance(expr, BigO):
        return True
    if expr.is_Pow:
        return not expr.exp.has(BigO) and grows(expr.base, signs) and signs.positive(expr.exp)
    if isinstance(expr, sp.Piecewise):
        return all(grows(value, signs) and not test.has(BigO) for value, test in expr.args)
    return isinstance(expr, sp.Add | sp.Mul | sp.Max) and all(grows(a, signs) for a in expr.args)


def split(expr: Expr) -> tuple[Expr, Expr]:
    """A sum or product as its part without O(·), and its part with."""
    steady = expr.func(*(part for part in expr.args if not part.has(BigO)))
    return steady, expr.func(*(part for part in expr.args if part.has(BigO)))


def spread(expr: Expr, signs: RegionSigns) -> Spread | None:
    """Exactly the values of the formula, or None if they have no such form."""
    if not expr.has(BigO):
        return Spread(expr)
    if isinstance(expr, BigO):
        size = size_of(expr, signs)
        return Spread(_ZERO, size, size)
    if isinstance(expr, sp.Sum | MaxOver | MinOver | Expect):
        return _of_aggregate(expr, signs)
    if isinstance(expr, sp.Piecewise):
        return _of_cases(expr, signs)
    if expr.is_Mul:
        steady, loose = split(expr)
        factors = _of_each(sp.Mul.make_args(loose), signs)
        return _of_product(steady, factors, signs) if factors else None
    if not (parts := _of_each(expr.args[:1] if expr.is_Pow else expr.args, signs)):
        return None
    mains, ups, downs = zip(*parts, strict=True)
    if expr.is_Add:
        return Spread(sp.Add(*mains), sp.Add(*ups), sp.Add(*downs))
    if any(main != 0 for main in mains):
        return None
    if isinstance(expr, sp.Max):
        return Spread(_ZERO, sp.Add(*ups), _least(downs))
    if isinstance(expr, sp.Min):
        return Spread(_ZERO, _least(ups), sp.Add(*downs))
    if isinstance(expr, sp.Abs):
        return Spread(_ZERO, _either_arm(parts[0]))
    return _of_power(parts[0], expr.exp) if expr.is_Pow else None


def _of_each(parts: Sequence[Expr], signs: RegionSigns) -> list[Spread]:
    """The spread of each part, or nothing if one has none."""
    found = [one for part in parts if (one := spread(part, signs))]
    return found if len(found) == len(parts) else []


def _of_power(base: Spread, exponent: Expr) -> Spread | None:
    # With a variable exponent, the power of a constant is no constant.
    if not (exponent.is_Rational and exponent > 0):
        return None
    if exponent.is_even:
        return Spread(_ZERO, power(_either_arm(base), exponent))
    down = power(base.down, exponent) if exponent.is_odd else _ZERO
    return Spread(_ZERO, power(base.up, exponent), down)


def _of_product(steady: Expr, factors: list[Spread], signs: RegionSigns) -> Spread | None:
    # A factor that moves one way only may have to pass zero before the product turns round.
    exact = all(f.is_even for f in factors) or all(f.main == 0 for f in factors)
    if len(factors) > 1 and not exact:
        return None

    def times(a: Spread, b: Spread) -> Spread:
        first, second = _scaled(a, b.main, signs), _scaled(b, a.main, signs)
        up, down = a.up * b.up + a.down * b.down, a.up * b.down + a.down * b.up
        return Spread(first.main, first.up + second.up + up, first.down + second.down + down)

    return _scaled(reduce(times, factors), steady, signs)


def _scaled(values: Spread, factor: Expr, signs: RegionSigns) -> Spread:
    main = sp.Add(*(factor * term for term in sp.Add.make_args(values.main)))
    if values.is_even:
        arm = magnitude(factor, signs) * values.up
        return Spread(main, arm, arm)
    if signs.nonnegative(factor):
        return Spread(main, factor * values.up, factor * values.down)
    if signs.nonnegative(-factor):
        return Spread(main, -factor * values.down, -factor * values.up)
    plus, minus = maximum(factor, 0), maximum(-factor, 0)
    up, down = values.up, values.down
    return Spread(main, plus * up + minus * down, plus * down + minus * up)


def _of_aggregate(expr: Expr, signs: RegionSigns) -> Spread | None:
    """One constant serves every index and every outcome."""
    body, *frame = expr.args
    if _has_loose_frame(expr) or not (inner := spread(body, _inside(expr, signs))):
        return None
    opposite = {MaxOver: MinOver, MinOver: MaxOver}.get(expr.func)
    if opposite and inner.main != 0:
        return None
    pairs = zip((expr.func, expr.func, opposite or expr.func), inner, strict=True)
    return Spread(*(part if part == 0 else build(head, part, *frame) for head, part in pairs))


def _of_cases(expr: Expr, signs: RegionSigns) -> Spread | None:
    values, tests = zip(*expr.args, strict=True)
    if any(test.has(BigO) for test in tests) or not (branches := _of_each(values, signs)):
        return None
    parts = zip(*branches, strict=True)
    return Spread(
        *(p[0] if len(set(p)) == 1 else cases(*zip(p, tests, strict=True)) for p in parts)
    )


def _has_loose_frame(aggregate: Expr) -> bool:
    """Whether an O(·) stands in its limits, or in what it is conditional on."""
    return any(part.has(BigO) for part in aggregate.args[1:])


def _inside(aggregate: Expr, signs: RegionSigns) -> RegionSigns:
    return signs if isinstance(aggregate, Expect) else signs.under(aggregate)


def _either_arm(values: Spread) -> Expr:
    return values.up if values.is_even else values.up + values.down


def _least(arms: Sequence[Expr]) -> Expr:
    return _ZERO if _ZERO in arms else minimum(*arms)
