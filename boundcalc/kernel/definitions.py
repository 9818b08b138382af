"""What the terms mean that go by cases: extrema, case distinctions, powers and binomials."""

from collections.abc import Iterator
from functools import lru_cache
from math import factorial
from typing import NamedTuple

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..terms.build import build, power, relation
from ..terms.claims import Names
from ..terms.domains import is_whole
from ..terms.logic import negation, plain_logic
from ..terms.nodes import Held, Indicator

_SHORT_PRODUCT = 12


class Unfolding(NamedTuple):
    """Where the term is defined and the conditions hold, it equals the value."""

    conditions: tuple[Boolean, ...]
    value: Expr


def candidates(term: Expr) -> tuple[Expr, ...]:
    """The terms of which an extremum is the greatest or the least; none of any other term."""
    if isinstance(term, sp.Abs):
        return term.args[0], -term.args[0]
    return term.args if isinstance(term, sp.Max | sp.Min) else ()


def beats(term: Expr, one: Expr, other: Expr) -> Boolean:
    return relation(one, "<=" if isinstance(term, sp.Min) else ">=", other)


def without(term: Expr, beaten: Expr) -> Expr:
    """The extremum of the other candidates."""
    head = sp.Min if isinstance(term, sp.Min) else sp.Max
    return build(head, *(candidate for candidate in candidates(term) if candidate != beaten))


@lru_cache(maxsize=4096)
def cases_of(term: Expr) -> tuple[Unfolding, ...]:
    """Wherever the term is defined, one of its cases holds. Most terms have none."""
    if terms := candidates(term):
        return tuple(Unfolding(tuple(beats(term, t, u) for u in terms if u != t), t) for t in terms)
    if isinstance(term, Indicator):
        return tuple(_branches([(sp.S.One, term.args[0]), (sp.S.Zero, sp.true)]))
    if isinstance(term, sp.Piecewise):
        return tuple(_branches([tuple(branch) for branch in term.args]))
    if isinstance(term, sp.binomial):
        return _binomial(*term.args)
    if isinstance(term, Held):
        return (Unfolding((), term.args[0]),)
    return _power(*term.args) if term.is_Pow else ()


def _branches(branches: list[tuple[Expr, Boolean]]) -> Iterator[Unfolding]:
    failed: tuple[Boolean, ...] = ()
    for value, test in branches:
        if test is sp.true:
            yield Unfolding(failed, value)
            return
        yield Unfolding((*failed, plain_logic(test)), value)
        failed += (negation(plain_logic(test)),)


def _power(base: Expr, exponent: Expr) -> tuple[Unfolding, ...]:
    if base.is_Pow and base.exp.is_even and exponent.is_Rational and not exponent.is_Integer:
        return (Unfolding((), power(build(sp.Abs, base.base), base.exp * exponent)),)
    if base is sp.S.NegativeOne:
        shift, rest = exponent.as_coeff_Add()
        if shift.is_Integer and shift and rest:
            return (Unfolding((), base**shift * sp.Pow(base, rest, evaluate=False)),)
        return Unfolding((is_whole(exponent / 2),), -base), Unfolding(
            (is_whole((exponent + 1) / 2),), base
        )
    vanishes, parity = relation(base, "=", 0), sp.Pow(-1, exponent, evaluate=False)
    return (
        Unfolding((relation(base, ">", 0),), _positive_power(base, exponent)),
        Unfolding((vanishes, relation(exponent, ">", 0)), sp.S.Zero),
        Unfolding((vanishes, relation(exponent, "=", 0)), sp.S.One),
        Unfolding((relation(base, "<", 0),), _times(parity, _positive_power(-base, exponent))),
    )


def _positive_power(base: Expr, exponent: Expr) -> Expr:
    return sp.exp(_times(exponent, sp.log(base, evaluate=False)), evaluate=False)


def _times(*factors: Expr) -> Expr:
    return sp.Mul(*factors, evaluate=False)


def _binomial(n: Expr, k: Expr) -> tuple[Unfolding, ...]:
    """Γ(n + 1)/(Γ(k + 1) Γ(n − k + 1)) for n > −1, which is 0 at the poles of the denominator."""
    for count in (k, n - k):
        if count.is_Integer and 0 <= count <= _SHORT_PRODUCT:
            return (Unfolding((), sp.Mul(*(n - j for j in range(count))) / factorial(count)),)
    ratio = build(sp.factorial, n) / (build(sp.factorial, k) * build(sp.factorial, n - k))
    fractional = build(sp.Or, negation(is_whole(k)), negation(is_whole(n - k)))
    return (
        Unfolding((relation(k, ">", -1), relation(n - k, ">", -1)), ratio),
        *(Unfolding((is_whole(count), relation(count, "<", 0)), sp.S.Zero) for count in (k, n - k)),
        Unfolding((fractional,), sp.binomial(n, k, evaluate=False)),
    )


def whole_if(term: Expr, names: Names) -> tuple[Boolean, ...] | None:
    """Conditions under which a term is an integer by its form, where it is defined; or None."""
    if names.is_integer(term):
        return ()
    parts, own = term.args, tuple[Boolean, ...]()
    if isinstance(term, sp.Piecewise):
        # A condition on one branch need not even be defined in the others.
        return () if all(whole_if(value, names) == () for value, _ in parts) else None
    if term.is_Pow:
        own = () if term.base is sp.S.NegativeOne else (relation(term.exp, ">=", 0),)
    elif not (candidates(term) or isinstance(term, sp.Add | sp.Mul | sp.factorial | sp.binomial)):
        return None
    found = [whole_if(part, names) for part in parts]
    return None if None in found else (*own, *(c for inner in found for c in inner or ()))
