"""Propose a range of one variable on which a refuted relation holds."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ..algebra.solving import solutions
from ..algebra.trees import INEQUALITIES
from ..core.budget import Budget
from ..numeric.exact import truth_at
from ..refute.supremum import supremum
from ..terms.build import relation
from ..terms.claims import Claim
from ..terms.evidence import Counterexample
from ..terms.logic import negation
from ..terms.nodes import BINDERS, size
from .repair_constants import numbers_beyond

_MOST_VARIABLES = 4
# In nodes: what is worth factoring, and the longest limit that is worth reading.
_LARGEST_FACTORED, _LONGEST_LIMIT = 80, 12


def ranges_by_algebra(claim: Claim, counterexample: Counterexample) -> Iterator[Boolean]:
    """Hypotheses to add: where a factor of the difference of the sides keeps its sign."""
    goal = claim.goal
    if not isinstance(goal, INEQUALITIES) or size(goal) > _LARGEST_FACTORED or goal.has(*BINDERS):
        return
    point = {Symbol(name): value for name, value in counterexample.point.items()}
    numerator = sp.factor(goal.gts - goal.lts).as_numer_denom()[0]
    factors = [factor for factor in sp.Mul.make_args(numerator) if factor.is_Add]
    # For other variables, solving would only restate the claim.
    for x in (x for x in _variables(claim) if any(c.free_symbols for c in _limits(x, claim))):
        zeros = (z for f in factors if f.has(x) for z in solutions(x, f, lambda _: True))
        for zero in (zero for zero in map(sp.factor, zeros) if size(zero) <= _LONGEST_LIMIT):
            for sign in ("<", ">") if goal.rel_op in ("<", ">") else ("<=", ">="):
                if (
                    x not in goal.args
                    and truth_at(limit := relation(x, sign, zero), point) is False
                ):
                    yield limit


def ranges_by_search(claim: Claim, budget: Budget) -> Iterator[Boolean]:
    """Hypotheses to add: beyond the least or greatest value at which the claim is seen to fail."""
    for x in _variables(claim) if isinstance(claim.goal, INEQUALITIES) else ():
        yield from _beyond_failures(x, claim, budget)


def _variables(claim: Claim) -> list[Symbol]:
    special = claim.names.vectors | claim.names.random
    variables = [x for x in claim.goal.free_symbols if x.name not in special]
    variables.sort(key=lambda x: (-sum(map(size, _limits(x, claim))), x.name))
    return variables[:_MOST_VARIABLES]


def _limits(x: Symbol, claim: Claim) -> list[Expr]:
    """What the hypotheses compare x with. A step size has the longest of these."""
    comparisons = (h for h in claim.given if isinstance(h, INEQUALITIES) and x in h.args)
    return [side for h in comparisons for side in h.args if not side.has(x)]


def _beyond_failures(x: Symbol, claim: Claim, budget: Budget) -> Iterator[Boolean]:
    """The variable is measured in units of each limit that it already has, and then plainly."""
    failing = claim.assuming(negation(claim.goal))
    units = [limit.as_coeff_Mul()[1] for limit in _limits(x, claim) if limit.free_symbols]
    for unit in dict.fromkeys([*units, sp.S.One]):
        for direction, sign in ((-1, "<"), (1, ">")):
            if (extreme := supremum(direction * x / unit, failing, budget)) is None:
                continue
            if unit == 1 and x.name in claim.names.integers and abs(extreme) < 1e9:
                yield relation(x, f"{sign}=", direction * (round(extreme) + 1))
                continue
            for number in numbers_beyond(direction * extreme, direction):
                yield relation(x, f"{sign}=", number * unit)
                yield relation(x, sign, number * unit)
