"""From the normal form back to SymPy, for the outline of a proof and for results."""

from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr
from sympy.core.relational import Relational

from ..kernel.elementary import exponent_of
from ..kernel.factoring import factor
from ..kernel.polynomials import Atom, Exponent, Monomial, Poly, Rational, as_rational, monic
from ..kernel.sign_sets import NIL, NONNEGATIVE, NONZERO, POSITIVE, flipped, orientation
from ..kernel.statements import Sign
from ..terms.functions import BY_NAME
from .inequalities import Inequality

_Powers = tuple[tuple[Poly, Exponent], ...]

_LOGARITHMS = ("log", "loggamma")
_HEADS = {POSITIVE: sp.Gt, NONNEGATIVE: sp.Ge, NIL: sp.Eq, NONZERO: sp.Ne}


def symbolic(item: Basic | Sign | Inequality | Poly | Atom) -> Basic:
    """The SymPy form of a sign, a fact, a polynomial or an atom; a formula is kept."""
    if isinstance(item, Inequality):
        return _relation(item.poly, sp.Gt if item.strict else sp.Ge)
    if isinstance(item, Sign):
        if item.poly.rational is not None:
            return sp.true if item.signs else sp.false
        side = -1 if orientation(item.signs) < 0 else 1
        signs = item.signs if side > 0 else flipped(item.signs)
        return _relation(item.poly * side, _HEADS[signs]) if signs in _HEADS else sp.true
    if isinstance(item, Atom):
        return _atom(item)
    return _formula(item) if isinstance(item, Poly) else item


def _relation(poly: Poly, head: type[Relational]) -> Relational:
    """A sum of fractions is shown in factors; anything else without minus signs."""
    if any(atom.kind == "sum" and e < 0 for monomial in poly.terms for atom, e in monomial):
        scale, powers = factor(poly)
        if sum(len(base) for base, e in powers if e > 0) <= len(poly) + 2:
            scale, powers = _without_minus(scale, powers)
            factors = [_power(_formula(base), _number(as_rational(e))) for base, e in powers]
            return head(_join(sp.Mul, [_number(scale)] * (scale != 1) + factors), 0, evaluate=False)
    larger = Poly({monomial: c for monomial, c in poly.terms.items() if c > 0})
    shown = head(_formula(larger), _formula(larger - poly), evaluate=False)
    return shown.reversed if poly.variables and not larger.variables else shown


def _without_minus(scale: Rational, powers: _Powers) -> tuple[Rational, _Powers]:
    """The same product, with a leading minus sign taken into a difference if it has one."""
    for base, exponent in sorted(powers, key=lambda power: power[1] < 0) if scale < 0 else ():
        if exponent % 2 == 1 and min(base.terms.values()) < 0:
            return -scale, tuple((-b if b == base else b, e) for b, e in powers)
    return scale, powers


@lru_cache(maxsize=1024)
def _formula(poly: Poly) -> Expr:
    return _join(sp.Add, [_term(monomial, c) for monomial, c in poly.terms.items()])


def _number(c: Rational) -> Expr:
    return sp.Rational(int(c.p), int(c.q))


def _term(monomial: Monomial, c: Rational) -> Expr:
    factors = [_number(c)] * (c != 1)
    for atom, exponent in sorted(monomial):
        if atom.kind != "exp":
            factors.append(_power(_atom(atom), _number(as_rational(exponent))))
    # exp(y log x) is shown as x^y, and exp(y log Γ(x)) as Γ(x)^y.
    for logs, rest in exponent_of(monomial).collect(lambda a: a.kind in _LOGARITHMS).items():
        if logarithm := monic(logs).atom:
            base = _formula(logarithm.argument)
            base = base if logarithm.kind == "log" else sp.gamma(base, evaluate=False)
            factors.append(_power(base, _formula(rest)))
        else:
            inner = _formula(rest * monic(logs))
            factors.append(sp.E if inner == 1 else sp.exp(inner, evaluate=False))
    return _join(sp.Mul, factors)


def _power(base: Expr, exponent: Expr) -> Expr:
    return base if exponent == 1 else sp.Pow(base, exponent, evaluate=False)


def _atom(atom: Atom) -> Expr:
    if atom.node is not None:
        return atom.node
    argument = _formula(atom.argument)
    return argument if atom.kind == "sum" else BY_NAME[atom.kind].head(argument, evaluate=False)


def _join(head: type[sp.Add | sp.Mul], parts: list[Expr]) -> Expr:
    return head(*parts, evaluate=False) if parts else head.identity
