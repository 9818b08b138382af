"""The value of an integral, or an upper bound on it.

A primitive is guessed on each piece between the integrand's corners, and its law then asks for the
derivative and the limits at the ends. For ∫ e^(−t²/2) from x > 0 on, the primitive holds erf. The
integrand is also at most (t/x)·e^(−t²/2), whose primitive gives the bound e^(−x²/2)/x.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise, product

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from ...terms.build import build, power, relation, substitute
from ...terms.cited.integration import AT_THE_END
from ...terms.derivatives import differentiated
from ...terms.domains import domain_of, strictly_between
from ...terms.nodes import ForAll, LimitOf
from ..structure.contexts.lowest_terms import tidy
from ..structure.explicit.meeting_points import crossings
from ..structure.explicit.primitives import coefficients, primitive
from .side_proofs import SideProofs, Valued

_CORNERS = (sp.Min, sp.Max, sp.Abs)
_MOST_BOUNDS = 4


def value_of(proofs: SideProofs, integral: Expr) -> Valued | None:
    found = (proofs.by_law(name, integral, *terms) for name, terms in _classical(integral))
    return _by_primitives(proofs, integral, None) or next(filter(None, found), None)


def upper_bounds(proofs: SideProofs, integral: Expr) -> Iterator[Valued]:
    found = (_by_primitives(proofs, integral, choice) for choice in range(_MOST_BOUNDS))
    return filter(None, found)


def special_case(proofs: SideProofs, integral: Expr) -> Boolean | None:
    """A value of the parameters at which the primitive has another form, as a = 1 for x^(−a)."""
    f, (x, *_) = integral.args
    area = _primitive(f, x)
    needs = () if area is None else domain_of(area, proofs.region.names)
    poles = (c for c in needs if isinstance(c, sp.Ne) and not c.has(x))
    return next((c.negated for c in poles if not proofs.shown(c)), None)


def _by_primitives(proofs: SideProofs, integral: Expr, choice: int | None) -> Valued | None:
    """Exactly, or else by this one of the larger integrands."""
    f, (x, a, b) = integral.args
    terms, relaxed = list[Expr](), (exact := choice is None)
    for (lo, hi), part in _pieces(proofs, f, x, a, b):
        area = _primitive(_with_known_values(proofs, part, x), x)
        options = () if exact else _of_larger(proofs, part, x, lo, hi, area)
        if (larger := next(islice(options, choice, None), None)) is not None:
            area, relaxed = larger, True
        if area is None:
            return None
        area = _with_real_logarithms(proofs, area, x, lo, hi)
        limits = [_at_end(proofs, area, x, *end) for end in ((lo, 1), (hi, -1))]
        if None in limits:
            return None
        terms += [area, *limits, hi]
    return proofs.by_law("by_primitives", integral, S(int(exact)), *terms) if relaxed else None


def _with_real_logarithms(proofs: SideProofs, area: Expr, x: Symbol, lo: Expr, hi: Expr) -> Expr:
    """log(−u) has the derivative of log(u), and takes its place where u is negative."""
    inside = strictly_between(lo, x, hi)
    logs = (log for log in sp.ordered(area.atoms(sp.log)) if log.args[0].is_Add and log.has(x))
    negative = (g for g in logs if proofs.shown(ForAll(relation(g.args[0], "<", 0), x, inside)))
    return substitute(area, {log: build(sp.log, -log.args[0]) for log in negative})


def _with_known_values(proofs: SideProofs, f: Expr, x: Symbol) -> Expr:
    """With each parameter that a hypothesis sets to a number."""
    gaps = (h.lhs - h.rhs for h in proofs.region.given if isinstance(h, sp.Eq))
    lines = (
        (y, coefficients(g, y)) for g in gaps if len(g.free_symbols) == 1 for y in g.free_symbols
    )
    return substitute(f, {y: -c[0] / c[1] for y, c in lines if c and len(c) == 2 and y != x})


def _value_there(proofs: SideProofs, f: Expr, x: Symbol, end: Expr) -> Expr | None:
    there = substitute(f, {x: end})
    needs = (substitute(c, {x: end}) for c in domain_of(f, proofs.region.names))
    plain = not any(p.base == 0 for p in there.atoms(sp.Pow)) and not there.has(sp.nan, sp.zoo)
    return there if plain and all(map(proofs.shown, needs)) else None


def _at_end(proofs: SideProofs, area: Expr, x: Symbol, end: Expr, side: int) -> Expr | None:
    if not end.is_infinite and _value_there(proofs, area, x, end) is not None:
        return AT_THE_END
    found = proofs.limit(LimitOf(area, (x, end, side)))
    return found[0].rhs if found else None


def _pieces(
    proofs: SideProofs, f: Expr, x: Symbol, a: Expr, b: Expr
) -> list[tuple[tuple[Expr, Expr], Expr]]:
    """The stretches between the corners, each with the formula that the integrand has there."""
    corner = next((c for c in sp.ordered(f.atoms(*_CORNERS)) if c.has(x)), None)
    if corner is None or len(corner.args) > 2:
        return [((a, b), f)]
    options = (corner.args[0], -corner.args[0]) if isinstance(corner, sp.Abs) else corner.args
    inside = [c for c in crossings(options[0], options[1], x) if _lies_between(proofs, a, c, b)]
    found = []
    for lo, hi in pairwise((a, *inside[:1], b)):
        region = strictly_between(lo, x, hi)
        same = (o for o in options if proofs.shown(ForAll(relation(corner, "=", o), x, region)))
        if (option := next(same, None)) is None:
            return [((a, b), f)]
        found += _pieces(proofs, substitute(f, {corner: option}), x, lo, hi)
    return found


def _lies_between(proofs: SideProofs, a: Expr, c: Expr, b: Expr) -> bool:
    pairs = ((u, v) for u, v in ((a, c), (c, b)) if not (u.is_infinite or v.is_infinite))
    needs = (relation(u, "<=", v) for u, v in pairs)
    return all(map(proofs.shown, (*domain_of(c, proofs.region.names), *needs)))


@lru_cache(1 << 8)
def _primitive(f: Expr, x: Symbol) -> Expr | None:
    joined = sp.powsimp(f, combine="exp")
    found = (guess(joined, x) for guess in (primitive, _of_gaussian, _of_root_of_logarithm))
    return next((area for area in found if area is not None), None)


def _of_gaussian(f: Expr, x: Symbol) -> Expr | None:
    """Of a polynomial times the exponential of a parabola."""
    growing, others = sp.sift(sp.Mul.make_args(f), lambda g: g.func is sp.exp and g.has(x), True)
    exponent = coefficients(growing[0].args[0], x) if len(growing) == 1 else None
    if not exponent or len(exponent) != 3 or not (weights := coefficients(sp.Mul(*others), x)):
        return None
    c, b, a = map(tidy, exponent)
    width, centre = power(-a, S.Half), -b / (2 * a)
    peak = build(sp.exp, tidy(c - b**2 / (4 * a)))
    areas = [peak * sp.sqrt(sp.pi) / (2 * width) * sp.erf(width * (x - centre), evaluate=False)]
    for n in range(len(weights) - 1):
        areas.append((x**n * growing[0] - b * areas[n] - n * areas[n - 1]) / (2 * a))
    return sp.Add(*(weight * area for weight, area in zip(weights, areas, strict=True)))


def _of_root_of_logarithm(f: Expr, x: Symbol) -> Expr | None:
    """Of √(c·log(k/x)), as in an entropy integral."""
    scale, root = f.as_independent(x, as_Add=False)
    if not (root.is_Pow and root.exp == S.Half):
        return None
    c, logarithm = root.base.as_independent(x, as_Add=False)
    if not isinstance(logarithm, sp.log) or (k := logarithm.args[0] * x).has(x):
        return None
    y = power(logarithm, S.Half)
    return scale * power(c, S.Half) * (x * y - k * sp.sqrt(sp.pi) / 2 * sp.erf(y, evaluate=False))


def _of_larger(
    proofs: SideProofs, f: Expr, x: Symbol, lo: Expr, hi: Expr, area: Expr | None
) -> Iterator[Expr]:
    """Primitives of what may be above the integrand, where its own is missing or holds erf."""
    if area is None or area.has(sp.erf):
        found = (_primitive(larger, x) for larger in _larger(proofs, f, x, lo, hi))
        yield from (each for each in found if each is not None)


def _larger(proofs: SideProofs, f: Expr, x: Symbol, lo: Expr, hi: Expr) -> Iterator[Expr]:
    for factor in sp.Mul.make_args(f):
        if isinstance(factor, sp.exp) and hi == sp.oo and not lo.is_infinite and lo != 0:
            # The exponent falls ever faster.
            slope = differentiated(factor.args[0], x)
            yield f * slope / substitute(slope, {x: lo})
        if factor.is_Pow and factor.exp == S.Half and factor.has(x) and not (hi - lo).is_infinite:
            # The root is below its tangent at the mean of what it holds.
            inside = value_of(proofs, build(sp.Integral, factor.base, (x, lo, hi)))
            if inside and not (rest := f / factor).has(x):
                level = power(inside[0].rhs / (hi - lo), S.Half)
                yield rest * (factor.base / level + level) / 2
    # A factor is often at its largest at one end.
    ends = [end for end in (lo, hi) if not end.is_infinite]
    for factor, end in product([g for g in sp.Mul.make_args(f) if g.has(x)], ends):
        if (most := _value_there(proofs, factor, x, end)) is not None and proofs.shown(
            ForAll(relation(factor, "<=", most), x, strictly_between(lo, x, hi))
        ):
            yield f / factor * most


def _classical(integral: Expr) -> Iterator[tuple[str, tuple[Expr, ...]]]:
    f, (x, *_) = integral.args
    scale, rest = f.as_independent(x, as_Add=False)
    powers = dict.fromkeys((x, 1 - x, sp.E), S.Zero)
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(rest)):
        powers[base] = powers.get(base, S.Zero) + exponent
    yield "beta_integral", (scale, powers[x], powers[1 - x])
    rate, growth = (-powers[sp.E]).as_independent(x, as_Add=False)
    base, k = growth.as_base_exp()
    stretch = base / x
    if not stretch.has(x):
        yield "gamma_integral", (scale, powers[x], rate * power(stretch, k), k)
