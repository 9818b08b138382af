"""Make a claim algebraic by fixing the variables inside its logarithms, roots and the like.

A solver can then find a narrow window in the other variables. Values are rounded, so what it
finds is only a proposal.
"""

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

import sympy as sp

from ..numeric.balls import run_reals, to_real
from ..numeric.exact import program_of
from ..numeric.precision import working_precision
from ..terms.functions import BY_HEAD
from .confirm.judge import Point


def transcendental_terms(formulas: Sequence[Any]) -> tuple[Any, ...]:
    """The outermost terms that are not quotients of polynomials."""
    return tuple(dict.fromkeys(_outermost(formulas)))


def _outermost(nodes: Sequence[Any]) -> Iterator[Any]:
    for node in nodes:
        is_root = node.is_Pow and not node.exp.is_Integer
        if is_root or node.func in BY_HEAD or isinstance(node, sp.NumberSymbol):
            yield node
        else:
            yield from _outermost(node.args)


def rounded_values(terms: tuple[Any, ...], pins: Point) -> dict[Any, Any]:
    """The terms that have a value of ordinary size at the point, to twelve digits."""
    with working_precision(64):
        balls = run_reals(program_of(terms, tuple(pins)), [to_real(v) for v in pins.values()])
    values = zip(terms, map(float, balls), strict=True)
    return {term: sp.Rational(f"{value:.12g}") for term, value in values if isfinite(value)}
