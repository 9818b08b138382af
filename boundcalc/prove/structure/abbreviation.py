"""Names for the bulky constants of a claim, of which most steps need only the sign."""

from functools import cache, lru_cache
from itertools import islice

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.signs import Signs
from ...terms.build import power, relation
from ...terms.claims import Claim
from ...terms.domains import domain_of
from ...terms.functions import BY_HEAD
from ...terms.logic import negation
from ...terms.nodes import BINDERS, Indicator, size
from ..quantified import is_scalar
from .contexts.atoms import free, free_names, unique

_BULKY = 8
# A term in an integer may be what an induction is about, and is spared for longer.
_BULKY_IN_AN_INTEGER = 20


def settled_cases(claim: Claim) -> list[Boolean]:
    """The indicators of the leading cases that the scalar hypotheses settle, with their values."""
    names, found = claim.names, []
    signs = Signs([h for h in claim.given if is_scalar(h, names)], names)
    parts = (
        part for f in (claim.goal, *claim.given) if f.has(sp.Piecewise) for part in _unbound(f)
    )
    for node in unique(part for part in parts if isinstance(part, sp.Piecewise)):
        for _, test in node.args[:-1]:
            if not is_scalar(test, names) or domain_of(test, names):
                break
            holds = signs.holds(test)
            if holds or signs.holds(negation(test)):
                found.append(relation(Indicator(test), "=", int(holds)))
            if holds or not signs.holds(negation(test)):
                break
    return found


@lru_cache(1 << 12)
def _unbound(node: Basic) -> tuple[Basic, ...]:
    """The subterms that hold no bound index, outer ones first."""
    inner = unique(part for arg in node.args for part in _unbound(arg) if part.args)
    if isinstance(node, BINDERS):
        inner = tuple(part for part in inner if node.args[1][0] not in free(part))
    return (node, *inner)


def abbreviations(claim: Claim) -> tuple[dict[Symbol, Expr], list[Boolean], list[Boolean]]:
    """New variables with what each stands for; equations that put them in; and their signs."""
    names, variables, equations = claim.names, dict[Expr, Symbol](), dict[Basic, Basic]()
    signs = Signs([h for h in claim.given if is_scalar(h, names)], names)

    def is_bulky(node: Basic, bound: frozenset[Symbol]) -> bool:
        opaque = node.func in BY_HEAD or (node.is_Pow and not node.exp.is_Rational)
        if not (opaque or isinstance(node, sp.Piecewise)) or not is_scalar(node, names):
            return False
        counts = free_names(node) & names.integers and not node.has(sp.Piecewise)
        fixed = not free(node) & bound and not free_names(node) & names.random
        return fixed and size(node) >= (_BULKY_IN_AN_INTEGER if counts else _BULKY)

    @cache
    def shorten(node: Basic, bound: frozenset[Symbol]) -> None:
        if not is_bulky(node, bound):
            inside = bound | {node.args[1][0]} if isinstance(node, BINDERS) else bound
            for arg in node.args[: 1 if isinstance(node, BINDERS) else None]:
                shorten(arg, inside)
            return
        times, exponent = node.exp.as_coeff_Mul() if node.is_Pow else (sp.S.One, None)
        if not (times.is_Integer and times != 1 and signs.positive(node.base)):
            times = sp.S.One
        term = node if times == 1 else power(node.base, exponent)
        if is_bulky(term, bound) and all(map(signs.holds, domain_of(term, names))):
            equations[node] = variables.setdefault(term, Symbol(f"#c{len(variables)}")) ** times

    for formula in (claim.goal, *claim.given):
        shorten(formula, frozenset())
    facts = []
    for term, symbol in variables.items():
        shown = (sign for sign in (">", ">=", "<=") if signs.holds(relation(term, sign, 0)))
        facts += [relation(symbol, sign, 0) for sign in islice(shown, 1)]
    meanings = {symbol: term for term, symbol in variables.items()}
    return meanings, [relation(old, "=", new) for old, new in equations.items()], facts
