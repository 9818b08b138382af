"""Orders up to logarithmic factors: the Õ form.

Only the logarithm of something of polynomial size is such a factor. That of 2^d is d.
"""

from contextlib import suppress

import sympy as sp
from sympy import Expr, Symbol

from ...terms.build import build, maximum
from ...terms.claims import Names
from ...terms.nodes import names_in, subterms
from ..orders.monomials import ONE, Kind, Monomial, Order, OrderAtom, Unsupported, atoms_in
from ..orders.scale import Fork, Scale
from ..orders.term_orders import order_of
from ..orders.writing_out import written
from .shortening import mapped

_FAST = (sp.exp, sp.gamma, sp.factorial, sp.binomial, sp.sinh, sp.cosh, sp.Product)


def has_exponential(expr: Expr, names: Names) -> bool:
    """Whether some part may grow or fall faster than every power."""
    parts = (
        node.exp if node.is_Pow else node
        for node in subterms(expr)
        if node.is_Pow or isinstance(node, _FAST)
    )
    return any(names_in(part) - names.constants for part in parts)


def without_logs(order: Order, scale: Scale) -> Order:
    return tuple(_without_logs(term, scale) for term in order)


def only_logs_fall(order: Order, x: Symbol, scale: Scale) -> bool:
    """Whether a term may fall with x by a logarithm alone, and so look flat without it."""

    def moves(atom: OrderAtom) -> bool:
        leaves = atoms_in([Monomial.of(atom)])
        return any(a.kind not in (Kind.SUM, Kind.LOG) and a.formula.has(x) for a in leaves)

    for term in order:
        moving = term.without(atom for atom in term.powers if not moves(atom))
        plain = _without_logs(moving, scale)
        if not any(map(moves, plain.powers)) and not scale.shows((plain,), (moving,)):
            return True
    return False


def _without_logs(term: Monomial, scale: Scale) -> Monomial:
    def rule(atom: OrderAtom) -> Monomial | None:
        if atom.kind is Kind.NAMED and atom.inner is not None:
            plain = _without_logs(atom.inner, scale)
            kept = any(part.kind is Kind.LOG for part in plain.powers)
            return Monomial.of(atom) if kept else None
        if atom.kind is not Kind.LOG or atom.inner is None:
            return None
        with suppress(Fork, Unsupported):
            if not _may_cancel(exponent := _exponent(atom.inner, scale), scale):
                size = without_logs(order_of(exponent, scale), scale)
                return scale.single(scale.largest((ONE, *size)))
        return Monomial.of(atom)  # to keep a logarithm is never wrong

    return mapped(term, rule, scale)


def _may_cancel(exponent: Expr, scale: Scale) -> bool:
    """As in the logarithm of a binomial, whose order is no plainer for being worked out."""
    signs = {scale.sign(term) for term in sp.Add.make_args(exponent)}
    return len(scale.variables(exponent)) > 1 and len(signs) > 1


def _exponent(monomial: Monomial, scale: Scale) -> Expr:
    """The logarithm of a monomial, without that of its polynomial part."""
    tame = monomial.without(atom for atom in monomial.powers if atom.kind is Kind.EXP)
    terms = [e * _atom_exponent(atom, scale) for atom, e in tame.powers.items()]
    # As written, (n/k)^k is one power, whose exponent is no difference.
    for factor in sp.Mul.make_args(written((monomial / tame,), scale)):
        base, exponent = factor.as_base_exp()
        terms.append(exponent * build(sp.log, base))
    return sp.Add(*terms)


def _atom_exponent(atom: OrderAtom, scale: Scale) -> Expr:
    if atom.kind is Kind.SUM:
        return maximum(*(_exponent(term, scale) for term in atom.terms))
    if atom.inner is not None:
        inner = _exponent(atom.inner, scale)
        if atom.kind is Kind.NAMED or inner == 0:
            return inner
        return build(sp.log, 1 + build(sp.Abs, inner))
    if has_exponential(atom.formula, scale.names):
        raise Unsupported
    return sp.S.Zero
