"""Names for the bulky constants of a claim, of which most steps need only the sign."""

from functools import cache
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ...algebra.signs import Signs
from ...terms.build import build, cases, power, relation
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of
from ...terms.functions import BY_HEAD
from ...terms.logic import negation
from ...terms.nodes import BINDERS, size
from ..quantified import is_scalar
from .terms import free, free_names, rebuild, unknowns

_BULKY = 8
# A term in an integer may be what an induction is about, and is spared for longer.
_BULKY_IN_AN_INTEGER = 20


def _resolved(node: Any, signs: Signs, names: Names) -> Any:
    """A case distinction without the leading cases that the scalar hypotheses settle."""
    while isinstance(node, sp.Piecewise):
        (value, test), *others = node.args
        if not is_scalar(test, names) or domain_of(test, names) or not others:
            break
        if signs.holds(test):
            node = value
        elif signs.holds(negation(test)):
            node = cases(*others)
        else:
            break
    return node


def abbreviated(claim: Claim) -> tuple[Claim, dict[Symbol, Expr]]:
    """The claim in new variables, whose signs are added to it, and what each stands for."""
    names, formulas = claim.names, (claim.goal, *claim.given)
    if not any(unknowns(formula) or free_names(formula) & names.vectors for formula in formulas):
        return claim, {}
    signs = Signs([h for h in claim.given if is_scalar(h, names)], names)
    variables: dict[Expr, Expr] = {}

    def is_bulky(node: Any, bound: frozenset[Symbol]) -> bool:
        opaque = node.func in BY_HEAD or (node.is_Pow and not node.exp.is_Rational)
        if not (opaque or isinstance(node, sp.Piecewise)) or not is_scalar(node, names):
            return False
        counts = free_names(node) & names.integers and not node.has(sp.Piecewise)
        fixed = not free(node) & bound and not free_names(node) & names.random
        return fixed and size(node) >= (_BULKY_IN_AN_INTEGER if counts else _BULKY)

    @cache
    def shorten(node: Any, bound: frozenset[Symbol]) -> Any:
        if isinstance(node, sp.Piecewise) and not free(node) & bound:
            node = _resolved(node, signs, names)
        if is_bulky(node, bound):
            times, exponent = node.exp.as_coeff_Mul() if node.is_Pow else (sp.S.One, None)
            if times.is_Integer and times != 1 and signs.positive(node.base):
                return power(shorten(power(node.base, exponent), bound), times)
            if node not in variables:
                defined = all(map(signs.holds, domain_of(node, names)))
                variables[node] = Symbol(f"#c{len(variables)}") if defined else node
            return variables[node]
        if isinstance(node, BINDERS):
            inside = bound | {node.args[1][0]}
            return build(node.func, shorten(node.args[0], inside), node.args[1])
        return rebuild(node, lambda arg: shorten(arg, bound))

    goal, *given = (shorten(formula, frozenset()) for formula in formulas)
    meanings = {symbol: term for term, symbol in variables.items() if symbol != term}
    for symbol, term in meanings.items():
        shown = (sign for sign in (">", ">=", "<=") if signs.holds(relation(term, sign, 0)))
        if sign := next(shown, None):
            given.append(relation(symbol, sign, 0))
    return Claim(goal, tuple(given), names), meanings
