"""Write an order as a formula, the way a paper would."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import permutations

import sympy as sp
from sympy import Expr

from ...terms.build import build, minimum, power
from ...terms.nodes import size
from .monomials import ONE, Kind, Monomial, Order, OrderAtom, canonical
from .scale import MARGIN, Scale

_MOST_TERMS_TO_FACTOR = 16


def written(order: Order, scale: Scale) -> Expr:
    """A formula of this order, term by term."""
    return sp.Add(*(_product(term, scale) for term in order))


def factored(order: Order, scale: Scale) -> Expr:
    """The shortest formula found, with common factors taken out."""

    @cache
    def best(terms: Order) -> Expr:
        forms = [written(terms, scale)]
        if 1 < len(terms) <= _MOST_TERMS_TO_FACTOR:
            for common, first, second, rest in _groupings(terms):
                group = sp.Mul(_product(common, scale), best(first), best(second))
                forms.append(group + best(rest))
        return min(forms, key=reading_length)

    return best(order)


@lru_cache(maxsize=4096)
def reading_length(formula: Expr) -> float:
    """Roughly the number of names and signs in print; a bracket costs something too."""
    if formula.is_Pow and formula.exp.is_Rational:
        return reading_length(formula.base) + bool(formula.exp != -1)
    if formula.is_Mul:
        return sum(reading_length(factor) + factor.is_Add / 2 for factor in formula.args)
    return (not formula.is_Add) + sum(map(reading_length, formula.args))


def _groupings(terms: Order) -> Iterator[tuple[Monomial, Order, Order, Order]]:
    """Ways to write the sum as common·Σfirst·Σsecond + Σrest."""
    common = _equal_powers(terms)
    for factor in dict.fromkeys((common, common_factor(terms))):
        if factor != ONE:
            yield factor, tuple(term / factor for term in terms), (ONE,), ()
    if common != ONE:
        return
    shared = [
        tuple(term for term in terms if term.powers.get(atom) == exponent)
        for atom, exponent in dict.fromkeys(p for term in terms for p in term.powers.items())
    ]
    for group in sorted(dict.fromkeys(g for g in shared if len(g) > 1), key=len)[-2:]:
        common = _equal_powers(group)
        rest = tuple(term for term in terms if term not in group)
        yield common, tuple(term / common for term in group), (ONE,), rest
    pairings = []
    for ratio in dict.fromkeys(a / b for a, b in permutations(terms, 2)):
        lower: list[Monomial] = []
        free = list(terms)
        for term in terms:
            if term in free and term * ratio in free:
                lower.append(term)
                free = [other for other in free if other not in (term, term * ratio)]
        pairings.append((ratio, lower, free))
    for ratio, lower, free in sorted(pairings, key=lambda p: (len(p[2]), len(p[0].powers)))[:2]:
        if len(lower) > 1:
            above, below = as_quotient(ratio)
            yield ONE, (below, above), tuple(t / below for t in lower), tuple(free)


def as_quotient(monomial: Monomial) -> tuple[Monomial, Monomial]:
    below = Monomial({a: -e for a, e in monomial.powers.items() if _is_negative(e)})
    return monomial * below, below


def common_factor(terms: Order) -> Monomial:
    return _equal_powers(terms) * _lowest_powers(terms)


def _equal_powers(terms: Order) -> Monomial:
    first, *others = terms
    return Monomial(
        {a: e for a, e in first.powers.items() if all(t.powers.get(a) == e for t in others)}
    )


def _lowest_powers(terms: Order) -> Monomial:
    """Of log(x)^θ and log(x)^(θ+1), the first."""
    lowest = {}
    for atom, exponent in terms[0].powers.items():
        gaps = [canonical(term.powers.get(atom, sp.S.Zero) - exponent) for term in terms]
        shared = all(atom in term.powers for term in terms) and not _is_negative(exponent)
        if atom.kind is Kind.LOG and shared and any(gaps) and all(g.is_Rational for g in gaps):
            lowest[atom] = canonical(exponent + min(gaps))
    return Monomial(lowest)


def _is_negative(exponent: Expr) -> bool:
    """By the look of it: the sign of the part that holds a constant."""
    parts = (p.as_coeff_Add()[1] if p.is_Add else p for p in sp.fraction(exponent))
    return sum(part.could_extract_minus_sign() for part in parts) == 1


def _product(monomial: Monomial, scale: Scale) -> Expr:
    """Factors with the same fractional exponent go under one root."""
    roots: dict[Expr, list[Expr]] = {}
    factors, exponents_of_e = [], []
    for atom, exponent in monomial.powers.items():
        if atom.kind is Kind.EXP:
            exponents_of_e += sp.Add.make_args(sp.expand_mul(exponent * atom.formula.exp))
            continue
        if atom.kind is Kind.SUM and atom.formula is sp.Min and _is_negative(exponent):
            base, exponent = minimum(*(_product(t**-1, scale) for t in atom.terms)), -exponent
        else:
            base = _formula(atom, scale)
        if exponent.is_Integer:
            factors.append(power(base, exponent))
        else:
            positive = scale.signs.nonnegative(exponent)
            negative = not positive and (
                scale.signs.nonnegative(-exponent) or _is_negative(exponent)
            )
            sign = -1 if negative else 1
            roots.setdefault(_tidy(sign * exponent), []).append(base**sign)
    for exponent, bases in roots.items():
        if not exponent.is_Rational and all(base.has(sp.log) for base in bases):
            factors += (power(b, e * exponent) for b, e in (base.as_base_exp() for base in bases))
            continue
        above, below = sp.fraction(sp.Mul(*bases))
        factors.append(power(below, -exponent) if above == 1 else power(above / below, exponent))
    return sp.Mul(*factors, _exponential(exponents_of_e))


def _exponential(exponents: list[Expr]) -> Expr:
    """exp of the sum, with n·log(a) − n·log(b) − n as (a/(b·e))^n."""
    bases: dict[Expr, Expr] = {}
    plain = []
    for term in exponents:
        number, rest = term.as_coeff_Mul()
        logarithm = next((f for f in sp.Mul.make_args(rest) if isinstance(f, sp.log)), None)
        if logarithm is None:
            plain.append((number, rest))
        else:
            bases[rest / logarithm] = bases.get(rest / logarithm, 1) * power(
                logarithm.args[0], number
            )
    others = sp.Add(*(number * rest for number, rest in plain if rest not in bases))
    for number, rest in plain:
        if rest in bases:
            bases[rest] *= sp.exp(number)
    return sp.Mul(*(power(base, rest) for rest, base in bases.items()), build(sp.exp, others))


@lru_cache(maxsize=512)
def _tidy(exponent: Expr) -> Expr:
    return exponent if exponent.is_polynomial() else sp.factor(exponent)


def _formula(atom: OrderAtom, scale: Scale) -> Expr:
    if atom.kind is Kind.SUM:
        return written(atom.terms, scale)
    if atom.kind is Kind.LOG:
        assert atom.inner is not None
        atom.formula = atom.formula or _logarithm(atom.inner, scale)
    elif atom.kind is not Kind.PLAIN:
        sign = scale.sign(atom.formula)
        if sign == 1 and atom.excess is not None:
            return sp.log(1 + _product(atom.excess, scale))
        return sign * atom.formula if sign else build(sp.Abs, atom.formula)
    return atom.formula


def _logarithm(argument: Monomial, scale: Scale) -> Expr:
    """A formula of the order of 1 + |log(argument)|."""
    ways = [(way, _product(way, scale)) for way in (argument, argument**-1)]
    for _, x in ways:
        if scale.signs.nonnegative(x - MARGIN):
            return sp.log(x, evaluate=False)
    for way, x in ways:
        if x.is_Add and 1 in x.args:
            return sp.log(x - 1 + sp.E)
        if scale.signs.nonnegative(x - 1):
            return sp.log(sp.E * x, evaluate=False)
        if scale.shows((ONE,), (way,)):
            return sp.log(sp.E + x)
    return 1 + build(sp.Abs, sp.log(min((x for _, x in ways), key=size)))
