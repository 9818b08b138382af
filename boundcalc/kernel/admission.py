"""What a rule takes on itself when it reads a formula with sums, vectors or expectations.

Each name is declared to be of the sort that it was read as. An expectation looks at every outcome,
so what its body needs is needed surely.
"""

from functools import lru_cache

import sympy as sp
from sympy import Basic
from sympy.logic.boolalg import Boolean

from ..terms.build import relation
from ..terms.claims import Names
from ..terms.domains import domain_of
from ..terms.nodes import (
    BINDERS,
    PAST,
    Expect,
    ForAll,
    endless_parts,
    is_order_claim,
    names_in,
    subterms,
)
from ..terms.randomness import expectations, exposed
from ..terms.sorts import is_condition
from .canonical import form
from .polynomials import Poly
from .statements import Converges, Surely
from .theorems import Inference, Trait, require


def sorts_of(names: Names) -> Names:
    return _sorts(names.vectors, names.random)


@lru_cache(maxsize=256)
def _sorts(vectors: frozenset[str], random: frozenset[str]) -> Names:
    return Names(vectors=vectors, random=random)


@lru_cache(maxsize=1 << 13)
def _is_readable(formula: Basic, sorts: Names) -> bool:
    condition = (
        formula
        if isinstance(formula, Boolean) and not formula.is_Symbol
        else relation(formula, "=", 0)
    )
    return is_condition(condition, sorts) and not is_order_claim(formula)


def taken(step: Inference, formula: Basic, names: Names) -> Poly:
    """The canonical form."""
    require(_is_readable(formula, sorts_of(names)), "the formula is ill-sorted or hides a constant")
    held, step.pure = names_in(formula) - {PAST}, False
    step.declare(held & names.vectors, Trait.VECTOR)
    step.declare(held - names.vectors, Trait.REAL)
    if expectations(formula):
        step.declare(held - names.random, Trait.STEADY)
        step.declare(held & names.integers, Trait.INTEGER)
        # The last term of a sum of E X[t] up to a random N is not E X[N].
        step.declare(_in_limits(formula), Trait.STEADY)
        step.need(*(Surely(c) for c in _under_means(formula, names) if exposed(c) & names.random))
    return form(formula, sorts_of(names))


@lru_cache(maxsize=4096)
def _in_limits(node: Basic) -> frozenset[str]:
    if not isinstance(node, BINDERS):
        return frozenset().union(*map(_in_limits, node.args))
    body, (index, lo, hi) = node.args
    return (_in_limits(body) - {index.name}) | exposed(lo) | exposed(hi)


def _under_means(node: Basic, names: Names) -> list[Boolean]:
    if isinstance(node, Expect) or not expectations(node):
        return list(domain_of(node, names)) if expectations(node) else []
    if isinstance(node, BINDERS):
        inside = [ForAll(c, node.args[1]) for c in _under_means(node.args[0], names.under(node))]
        return inside + _under_means(node.args[1], names)
    return [c for arg in node.args for c in _under_means(arg, names)]


def defined(step: Inference, formula: Basic, names: Names, *holding: Boolean) -> Poly:
    """The same, of a formula that must be defined. Those `holding` are, with all that they need."""
    found, sorts, whole = (
        taken(step, formula, names),
        sorts_of(names),
        [*filter(_is_strict, holding)],
    )
    shown = {need for h in whole for need in step.domain(h, names.integers)}
    needs = [need for need in step.domain(formula, names.integers) if need not in shown]
    forms = {form(c, sorts) for c in shown if isinstance(c, Boolean)} if needs else set()
    series = {form(part, sorts) for h in whole if _is_flat(h) for part in endless_parts(h)}
    for need in needs:
        if isinstance(need, Converges):
            known = _is_flat(formula) and all(
                form(p, sorts) in series for p in endless_parts(formula)
            )
        else:
            known = form(need, sorts) in forms
        step.need(*[need] * (not known))
    return found


def _is_strict(formula: Basic) -> bool:
    """Whether it can hold only where all its terms are defined."""
    if isinstance(formula, ForAll):
        return _is_strict(formula.args[0])
    return (
        all(map(_is_strict, formula.args)) if isinstance(formula, sp.And) else formula.is_Relational
    )


def _is_flat(formula: Basic) -> bool:
    """Whether it has infinite sums, each of which is needed at this very point."""
    covers = (n for n in subterms(formula) if isinstance(n, (*BINDERS, Expect, sp.Piecewise)))
    return bool(endless_parts(formula)) and not any(
        endless_parts(a) for n in covers for a in n.args
    )
