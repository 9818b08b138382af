"""Derivatives, and the conditions under which a formula is continuous or smooth in a variable."""

from functools import lru_cache

from ..terms.functions import BY_NAME
from .elementary import PLAIN
from .polynomials import ONE, Atom, Poly, Unrepresentable, as_rational, total
from .sign_sets import ANY_SIGN, NEGATIVE, NIL, POSITIVE


@lru_cache(maxsize=4096)
def derivative(poly: Poly, x: Atom) -> Poly:
    """The derivative, wherever the formula is smooth."""
    parts = []
    for monomial, c in poly.terms.items():
        for atom, e in monomial:
            if x in atom.variables:
                lowered = Poly.term(dict(monomial) | {atom: e - 1}, c * as_rational(e))
                parts.append(lowered * _inner_derivative(atom, x))
    return total(parts)


@lru_cache(maxsize=4096)
def _inner_derivative(atom: Atom, x: Atom) -> Poly:
    if atom == x:
        return ONE
    if atom.kind in ("sum", "exp"):
        outer = ONE if atom.kind == "sum" else Poly.of(atom)
    elif rule := BY_NAME[atom.kind].derivative:
        outer = PLAIN.instance(rule, atom.argument)
    else:
        raise Unrepresentable
    return outer * derivative(atom.argument, x)


@lru_cache(maxsize=1 << 13)
def conditions(poly: Poly) -> tuple[tuple[Poly, int], ...]:
    """A formula is defined, and continuous, where each of these polynomials has one of its signs.

    It is smooth where, besides, none is zero. Each is defined where the earlier conditions hold.
    """
    allowed, found = dict.fromkeys(poly.atoms, ANY_SIGN), list[tuple[Poly, int]]()
    for atom, e in frozenset().union(*poly.terms):
        allowed[atom] &= ~(NIL * (e < 0) | NEGATIVE * (e.denominator != 1))
    for atom, signs in allowed.items():
        found += conditions(atom.argument)
        if atom.kind in BY_NAME and BY_NAME[atom.kind].takes_positives:
            found.append((atom.argument, POSITIVE))
        if signs != ANY_SIGN and atom.kind not in ("exp", "pi"):
            found.append((atom.argument if atom.kind == "sum" else Poly.of(atom), signs))
    return tuple(dict.fromkeys(found))


def conditions_on(poly: Poly, x: Atom) -> list[tuple[Poly, int]]:
    return [(inner, signs) for inner, signs in conditions(poly) if x in inner.variables]
