"""The hypotheses that a claim's notation stands for."""

from dataclasses import replace

import sympy as sp
from sympy import Basic

from ..core.errors import BoundcalcError
from . import linear_algebra as la
from .build import fresh_symbol, relation, substitute
from .claims import Claim
from .finite_sets import unranged, with_set_laws
from .function_classes import with_class_laws
from .hessians import with_hessian_laws
from .nodes import subterms, unknowns

# Zeros can pad a matrix to a square one, and change none of these.
_ANY_SHAPE = (
    la.times,
    la.image,
    la.outer,
    la.transpose,
    la.opnorm,
    la.frobenius,
    la.pnorm,
    la.maxnorm,
)


def implied(claim: Claim) -> Claim:
    claim = with_set_laws(with_hessian_laws(with_class_laws(claim)))
    formulas = sp.Tuple(claim.goal, *claim.given)
    if claim.names.matrices or any(name.startswith(la.PREFIX) for name in unknowns(formulas)):
        _refuse_other_shapes(claim)
        return _with_dimension(claim, formulas)
    return claim


def why_not_refutable(claim: Claim) -> str:
    """What the notation means beyond the hypotheses, so that a witness to those may not count."""
    if index := unranged(claim):
        return f"The range of {index} is not stated, and the claim may depend on it."
    return ""


def _sizes(claim: Claim, *heads: type) -> list[Basic]:
    return [h for h in claim.given if isinstance(h, sp.Eq) and h.lhs.func in heads]


def _with_dimension(claim: Claim, formulas: Basic) -> Claim:
    """It gets a name if it has none."""
    if _sizes(claim, la.dimension):
        return claim
    if not la.has_operations(formulas):
        return claim
    d = fresh_symbol("dim", formulas, *map(sp.Symbol, claim.names.vectors | claim.names.random))
    sized = claim.assuming(relation(la.dimension(sp.S.Zero), "=", d), relation(d, ">=", 1))
    return replace(sized, names=claim.names.adding(integers=[d.name]))


def _refuse_other_shapes(claim: Claim) -> None:
    """A claim about square matrices serves for others where padding them changes nothing."""
    sizes = _sizes(claim, la.dimension, la.rows, la.columns)
    if len({size.rhs for size in sizes}) <= 1:
        return
    signs = [relation(size.rhs, ">=", 1) for size in sizes]
    rest = sp.Tuple(claim.goal, *(h for h in claim.given if h not in (*sizes, *signs)))
    terms = [term for term in subterms(rest) if la.is_operation(term) or term == la.IDENTITY]
    traces = {term: la.traced(term) for term in subterms(rest) if la.traced(term) is not None}
    plain = all(term.func in _ANY_SHAPE or term == la.IDENTITY for term in terms)
    symbolic = all(size.rhs.is_Symbol and not rest.has(size.rhs) for size in sizes)
    if not (plain and symbolic) or substitute(rest, traces).has(la.IDENTITY):
        raise BoundcalcError(
            "where sizes differ, only products, transposes, traces and norms are read, "
            "and the sizes must be names that stand nowhere else"
        )
