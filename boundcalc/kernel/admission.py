"""What a rule takes on itself when it reads a formula with sums, vectors or expectations.

Each name is declared to be of the sort that it was read as. An expectation looks at every outcome,
so what its body needs is needed surely.
"""

from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ..terms.build import build, relation, substitute
from ..terms.claims import Names
from ..terms.domains import domain_of
from ..terms.nodes import (
    BINDERS,
    CALCULUS,
    Expect,
    ForAll,
    Independent,
    Indicator,
    endless_parts,
    is_order_claim,
    names_in,
    subterms,
)
from ..terms.randomness import expectations, exposed
from ..terms.sorts import is_condition, real_names
from .canonical import divides_by_sum, form, written_out
from .polynomials import Poly
from .sequents import Inference, Trait, require
from .statements import Converges, Surely


def sorts_of(names: Names) -> Names:
    return _sorts(names.vectors, names.matrices, names.random)


@lru_cache(maxsize=256)
def _sorts(vectors: frozenset[str], matrices: frozenset[str], random: frozenset[str]) -> Names:
    return Names(vectors=vectors, matrices=matrices, random=random)


def form_of(formula: Basic, names: Names) -> Poly:
    return form(formula, sorts_of(names))


@lru_cache(maxsize=1 << 13)
def _is_readable(formula: Basic, sorts: Names) -> bool:
    whole = relation(formula, "=", 0) if isinstance(formula, Expr) else formula
    # Only the end of a range may be infinite.
    parts = (arg for node in subterms(whole) if type(node) is not sp.Tuple for arg in node.args)
    real = all(real_names(part) is not None for part in parts if not part.args)
    endless = any(endless_parts(mean.node) for mean in expectations(formula))
    plain = not (endless or is_order_claim(formula) or formula.has(Independent))
    return is_condition(whole, sorts) and real and plain


def admit(step: Inference, formula: Basic, names: Names) -> None:
    """Take in a term or a condition, so that its canonical form has its value where it has one."""
    require(_is_readable(formula, sorts_of(names)), "the formula is ill-sorted, or has no form")
    held = names_in(formula)
    step.declare(held & names.vectors - names.matrices, Trait.VECTOR)
    step.declare(held & names.vectors & names.matrices, Trait.MATRIX)
    step.declare(held - names.vectors, Trait.REAL)
    step.need(*_not_cancelled(formula, sorts_of(names)))
    if expectations(formula):
        step.declare(held - names.random, Trait.STEADY)
        step.declare(held & names.integers, Trait.INTEGER)
        # The last term of a sum of E X[t] up to a random N is not E X[N].
        step.declare(_in_limits(formula), Trait.STEADY)
        step.need(*(Surely(c) for c in _under_means(formula, names) if exposed(c) & names.random))


@lru_cache(maxsize=1 << 13)
def _not_cancelled(node: Basic, sorts: Names) -> tuple[Boolean, ...]:
    """A sum that divides by a sum has a term, or else its first term would be defined."""
    require(not isinstance(node, CALCULUS) or not node.args[0].has(*BINDERS), "it is not explicit")
    if not isinstance(node, BINDERS) or not node.args[0].has(*BINDERS):
        return tuple(c for arg in node.args for c in _not_cancelled(arg, sorts))
    if (short := written_out(node, sorts)) is not None:
        return _not_cancelled(sp.Tuple(short, node.args[1]), sorts)
    body, limit = node.args
    inner = _not_cancelled(body, sorts_of(sorts.under(node)))
    needs = [*(ForAll(c, limit) for c in inner), *_not_cancelled(limit, sorts)]
    if isinstance(node, sp.Sum) and not limit.has(sp.oo, -sp.oo) and divides_by_sum(node, sorts):
        index, lo, hi = limit
        poles = (c for c in (*domain_of(body, sorts.under(node)), *inner) if c.has(*BINDERS))
        needs += [build(sp.Or, relation(lo, "<=", hi), substitute(c, {index: lo})) for c in poles]
    return tuple(needs)


@lru_cache(maxsize=4096)
def _in_limits(node: Basic) -> frozenset[str]:
    if not isinstance(node, BINDERS):
        return frozenset().union(*map(_in_limits, node.args))
    body, (index, *ends) = node.args
    return (_in_limits(body) - {index.name}).union(*map(exposed, ends))


def _under_means(node: Basic, names: Names) -> list[Boolean]:
    """What the expectations in a formula need in order to be defined."""
    if not expectations(node):
        return []
    if isinstance(node, Expect):
        return list(domain_of(node, names))
    if isinstance(node, BINDERS):
        inside = [ForAll(c, node.args[1]) for c in _under_means(node.args[0], names.under(node))]
        return inside + _under_means(node.args[1], names)
    return [c for arg in node.args for c in _under_means(arg, names)]


def need_defined(step: Inference, formula: Basic, names: Names, *holding: Boolean) -> None:
    """Admit a formula, and need it to be defined, but for what some that are `holding` show."""
    admit(step, formula, names)
    strict = [each for each in holding if _is_strict(each)]
    shown = {need for each in strict for need in step.domain(each, names.integers)}
    needs = [need for need in step.domain(formula, names.integers) if need not in shown]
    forms = {form_of(c, names) for c in shown if isinstance(c, Boolean)} if needs else set()
    step.need(*(c for c in needs if isinstance(c, Boolean) and form_of(c, names) not in forms))
    if Converges(formula) in needs:
        finite = [form_of(part, names) for each in strict for part in bare_series(each)]
        series = bare_series(formula)
        if not series or any(form_of(part, names) not in finite for part in series):
            step.need(Converges(formula))


def _is_strict(formula: Basic) -> bool:
    """Whether it can hold only where all its terms are defined."""
    if isinstance(formula, ForAll):
        return _is_strict(formula.args[0])
    if isinstance(formula, sp.And):
        return all(map(_is_strict, formula.args))
    return bool(formula.is_Relational)


def bare_series(formula: Basic) -> frozenset[Basic]:
    """Its infinite sums, if each is needed at this very point; and otherwise none."""
    heads = (*BINDERS, Expect, Indicator, sp.Piecewise)
    covers = (node for node in subterms(formula) if isinstance(node, heads))
    hidden = any(endless_parts(arg) for node in covers for arg in node.args)
    return frozenset() if hidden else endless_parts(formula)
