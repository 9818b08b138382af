"""What is said of random quantities by name, in terms of their expectations."""

from collections.abc import Iterator
from functools import reduce
from itertools import product
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from .build import absolute, build, fresh_symbol, power, relation, substitute
from .nodes import BINDERS, REALS, Expect, ForAll, Indicator, is_entry
from .summands import degree, slope_of

_HIGHEST_MOMENT = 12


def probability(event: Boolean, *given: Expr) -> Expr:
    return Expect(Indicator(event), *given)


def known(term: Expr, *given: Expr) -> Boolean:
    """That the term is a function of what is given."""
    return relation(Expect(term, *given), "=", term)


def as_known(formula: Basic) -> tuple[Expr, ...] | None:
    """What `known` made the formula from."""
    mean = formula.lhs if isinstance(formula, sp.Eq) else None
    is_known = isinstance(mean, Expect) and mean.args[1:] and mean.args[0] == formula.rhs
    return mean.args if is_known and mean is not None else None


def _by_generating_function(x: Expr, sign: str, mean: Expr, variance: Expr) -> Boolean:
    s = fresh_symbol("lambda", x, mean, variance)
    bound = build(sp.exp, s * mean + s**2 * variance / 2)
    return ForAll(relation(Expect(build(sp.exp, s * x)), sign, bound), (s, REALS))


def normal_law(x: Expr, mean: Expr, variance: Expr) -> Boolean:
    return _by_generating_function(x, "=", mean, variance)


def subgaussian(x: Expr, scale: Expr) -> Boolean:
    return _by_generating_function(x, "<=", sp.S.Zero, scale**2)


def subweibull(x: Expr, theta: Expr, scale: Expr) -> list[Boolean]:
    bound = relation(Expect(build(sp.exp, power(absolute(x) / scale, 1 / theta))), "<=", 2)
    return [relation(theta, ">", 0), relation(scale, ">", 0), bound]


def bernoulli(x: Expr, p: Expr) -> list[Boolean]:
    values = build(sp.Or, relation(x, "=", 0), relation(x, "=", 1))
    return [values, relation(Expect(x), "=", p), relation(p, ">=", 0), relation(p, "<=", 1)]


def uniform(i: Expr, lo: Expr, hi: Expr) -> list[Boolean]:
    k = fresh_symbol("k", i, lo, hi)
    each = relation((hi - lo + 1) * probability(relation(i, "=", k)), "=", 1)
    ends = ((lo, i), (i, hi), (lo, hi))
    return [ForAll(each, (k, lo, hi)), *(relation(a, "<=", b) for a, b in ends)]


class Normal(NamedTuple):
    quantity: Expr
    mean: Expr
    variance: Expr


def as_normal(law: Basic) -> Normal | None:
    """What `normal_law` made the formula from."""
    if not (isinstance(law, ForAll) and isinstance(body := law.args[0], sp.Eq)):
        return None
    s, inside = law.args[1][0], body.lhs.args[:1] if isinstance(body.lhs, Expect) else ()
    if not (inside and isinstance(inside[0], sp.exp) and isinstance(body.rhs, sp.exp)):
        return None
    exponent = body.rhs.args[0]
    found = Normal(inside[0].args[0] / s, exponent.coeff(s), 2 * exponent.coeff(s**2))
    return found if normal_law(*found) == law else None


def mean_under(law: Normal, body: Expr) -> tuple[Expr, list[Boolean]] | None:
    """The mean of a function of a normal quantity, and the conditions under which it is that.

    Other expectations in the body count as constants.
    """
    z, constants = Symbol("#normal"), {mean: mean for mean in body.atoms(Expect)}
    body = substitute(body, constants | {law.quantity: law.mean + z})
    if isinstance(body, Indicator):
        return _normal_tail(body.args[0], z, law.variance)
    size, p = body.as_base_exp()
    if size == absolute(z) and not p.has(z):
        moment = build(sp.gamma, (p + 1) / 2) / sp.sqrt(sp.pi)
        return power(2 * law.variance, p / 2) * moment, [relation(p, ">", 0)]
    growing, factors = sp.sift(sp.Mul.make_args(body), lambda f: f.func is sp.exp, binary=True)
    exponent, factor = sp.Add(*(f.args[0] for f in growing)), sp.Mul(*factors)
    polynomials = [_coefficients(each, z) for each in (exponent, factor)]
    if not (polynomials[0] and polynomials[1]) or len(polynomials[0]) > 3:
        return None
    # The exponential tilts the law into another normal one.
    c, b, a, *_ = *polynomials[0], 0, 0
    narrowing = 1 - 2 * a * law.variance
    variance, moments = law.variance / narrowing, [sp.S.One]
    for n in range(len(polynomials[1])):
        moments.append(variance * (b * moments[n] + n * moments[n - 1]))
    total = sp.Add(*(c * moment for c, moment in zip(polynomials[1], moments, strict=False)))
    scale = build(sp.exp, c + b**2 * variance / 2) / power(narrowing, sp.S.Half)
    return scale * total, [relation(narrowing, ">", 0)]


def _coefficients(term: Expr, z: Symbol) -> list[Expr] | None:
    """From the constant on, if the term is a polynomial of modest degree."""
    count = degree(term, z)
    if count is None or count > _HIGHEST_MOMENT:
        return None
    expanded = sp.expand_mul(sp.expand_multinomial(term))
    found = [expanded.coeff(z, n) for n in range(count + 1)]
    return None if sp.Tuple(*found).has(z) else found


def _normal_tail(event: Boolean, z: Symbol, variance: Expr) -> tuple[Expr, list[Boolean]] | None:
    if not isinstance(event, sp.Le | sp.Lt | sp.Ge | sp.Gt):
        return None
    size, excess = Symbol("#size"), event.gts - event.lts
    sized = substitute(excess, {absolute(z): size})
    x = size if sized.has(size) else z
    if sized.has(size) == sized.has(z) or (slope := slope_of(sized, x)) is None:
        return None
    rest, spread = substitute(sized, {x: 0}), power(2 * variance, sp.S.Half)
    guards = [relation(variance, ">", 0), relation(slope, "!=", 0)]
    if x == z:
        return (1 + build(sp.erf, rest / (absolute(slope) * spread))) / 2, guards
    inside = build(sp.erf, -rest / (slope * spread))
    guards.append(relation(-rest / slope, ">=", 0))
    return (1 - inside if slope > 0 else inside, guards) if slope.is_Rational else None


class RandomSource(NamedTuple):
    """A random name or entry, and the limits of the binders around it, the innermost first."""

    term: Expr
    limits: tuple[sp.Tuple, ...] = ()


def sources(node: Basic, random: frozenset[str]) -> Iterator[RandomSource]:
    """All through which a formula varies between outcomes."""
    if isinstance(node, Symbol | AppliedUndef) and node.name in random:
        yield RandomSource(node)
    elif isinstance(node, BINDERS):
        body, limit = node.args
        inner = sources(body, random - {limit[0].name})
        yield from (RandomSource(term, (*limits, limit)) for term, limits in inner)
        yield from (source for end in limit[1:] for source in sources(end, random))
    else:
        parts = node.args[isinstance(node, Expect) :]
        yield from (source for part in parts for source in sources(part, random))


def apart(name: str, first: Basic, second: Basic, random: frozenset[str]) -> list[Boolean] | None:
    """What it takes for two formulas in a random sequence alone to share none of its entries."""
    left, right = (list(dict.fromkeys(sources(side, random))) for side in (first, second))
    for term, limits in (*left, *right):
        plain = is_entry(term) and term.name == name and len(term.args) == 1
        places = sp.Tuple(*term.args, *(limit[1:] for limit in limits))
        if not plain or any(sources(places, random)):
            return None
    found = []
    for a, b in product(left, right):
        # A binder on one side must not catch a name of the other.
        for one, other in ((a, b), (b, a)):
            if any(sp.Tuple(other.term, *other.limits).has(limit[0]) for limit in one.limits):
                return None
        condition = relation(a.term.args[0], "!=", b.term.args[0])
        found.append(reduce(ForAll, (*a.limits, *b.limits), condition))
    return found
