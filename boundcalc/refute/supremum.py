"""Estimate how large a formula gets on a region. The estimate is a value met, not a bound."""

import math
from dataclasses import replace

import sympy as sp
from sympy import Expr

from ..core.budget import Budget, Effort
from ..terms.build import relation
from ..terms.claims import Claim
from .counterexamples import attempts, focus
from .points.margins import Finding

_WORK = 1500
_CEILING = 10**15
_AGREEMENT = 1e-3


def supremum(formula: Expr, region: Claim, budget: Budget) -> float | None:
    """None unless two searches settle on the same value, which they do not if it is unbounded."""
    # This increasing map onto the positive numbers lets the search for a failure climb.
    height = formula + sp.sqrt(formula**2 + 1)
    claim, _ = focus(replace(region, goal=relation(height, "<=", _CEILING), defined=()))
    estimates: list[float] = []
    for seed in range(3):
        estimate = _highest(
            claim, replace(budget, effort=Effort.NORMAL, seed=budget.seed + 7 * seed)
        )
        if estimate is None:
            return None
        estimates = sorted([*estimates, estimate])
        if seed and math.isclose(*estimates[-2:], rel_tol=_AGREEMENT, abs_tol=1e-12):
            return estimates[-1]
    return None


def _highest(claim: Claim, budget: Budget) -> float | None:
    least = math.inf
    for search, _, share, _ in attempts(claim, budget):
        for hunt in search.hunts:
            for reading in hunt.readings(_WORK * share / len(search.hunts)):
                if reading.finding is Finding.FAILS:
                    return None
                if reading.finding is Finding.HOLDS:
                    least = min(least, reading.margins[0])
    exponent = math.log(_CEILING) - least
    return math.sinh(exponent) if abs(exponent) < math.log(_CEILING) else None
