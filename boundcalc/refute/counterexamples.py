"""Find a confirmed counterexample to a claim, or a confirmed point of its region.

Take `eta*L <= 1` given `L > 0` and `0 < eta <= 2/L`.

1. A claim with vectors, sequences or expectations first becomes claims about numbers, one for each
   small model (`models/`). This one is about numbers already.
2. The hypotheses are solved for one variable at a time (`points/axes`): L lies above 0, and eta
   between 0 and 2/L. A point is a place for each between its bounds, so it lies in the region by
   construction, and an end such as 2/L is met exactly.
3. Places are drawn at many scales, and the closest calls are improved by descent on the margin
   (`points/draw_and_refine`). z3's models are taken as further proposals.
4. A point that seems to fail is simplified one variable at a time, here to L = 1 and eta = 2.
5. `confirm/` evaluates the whole claim there, in exact numbers and balls. Only that makes it a
   witness, so nothing in `points/` needs to be trusted.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from random import Random
from typing import NamedTuple

import sympy as sp
from sympy import Basic

from ..core.budget import Budget, Effort
from ..terms.claims import Claim
from ..terms.domains import domain_of_claim
from ..terms.evidence import Counterexample
from ..terms.linear_algebra import has_operations
from ..terms.nodes import has_space, is_order_claim, names_in, size
from ..terms.randomness import expectations
from .confirm.judge import Point, at_one_index
from .linked_hypotheses import declared_in, independent_parts, tied_to
from .models.candidates import (
    driven_shapes,
    is_structured,
    patterned_shapes,
    table_shapes,
    uniform_shape,
    with_certain_past,
)
from .models.coins import with_coins, without_normals
from .models.concrete_functions import with_functions
from .models.orbits import Orbits
from .models.unrolling import NoInstance, Shape, UnrolledClaim, instance
from .scalar_search import ScalarSearch
from .witness import model_witness, scalar_witness

# Work is counted in evaluations of a small formula, so that a search is repeatable.
_WORK = {Effort.QUICK: 60, Effort.NORMAL: 2000, Effort.DEEP: 5000}
_SHAPES = {Effort.QUICK: 1, Effort.NORMAL: 5, Effort.DEEP: None}

# In nodes. Beyond this, setting a search up costs more than the prover's first try.
_LARGEST_QUICK = 100

_ASKED_OF_SOLVER = 6


class ModelSearch(NamedTuple):
    """A scalar search whose witnesses are the claim's, and the way to write them."""

    search: ScalarSearch
    describe: Callable[[Point], Counterexample]
    share: float = 1  # of an effort's work
    model: UnrolledClaim | None = None  # where the claim has structure


def find_counterexample(claim: Claim, budget: Budget) -> Counterexample | None:
    """A confirmed and simplified witness. At the deepest effort this runs until the deadline."""
    if any(map(is_order_claim, (claim.goal, *claim.given))):
        return None
    if claim.has_calculus:
        found = (find_counterexample(part, budget.share(0.5)) for part in _evaluated(claim, budget))
        return next(filter(None, found), None)
    if budget.effort is Effort.QUICK and size(claim.goal) > _LARGEST_QUICK:
        return None
    core, others = focus(without_normals(claim))
    if budget.effort is Effort.QUICK and sum(map(size, core.given)) > _LARGEST_QUICK:
        return None
    if (witness := _search(core, budget)) is None or (rest := find_point(others, budget)) is None:
        return None
    return replace(witness, point={**witness.point, **rest})


def find_point(claim: Claim, budget: Budget) -> Mapping[str, Basic] | None:
    """A confirmed point of the region."""
    if claim.has_calculus:
        points = (find_point(part, budget) for part in _evaluated(claim, budget))
        return next((point for point in points if point is not None), None)
    point: dict[str, Basic] = {}
    for part in independent_parts(without_normals(claim).given, claim.names):
        region = Claim(sp.false, part, declared_in(part, claim.names))
        known = _known_point(region, budget.effort, budget.seed)
        if not known:
            if (found := _search(region, budget)) is None:
                return None
            known.update(found.point)
        point.update(known)
    return point


def _evaluated(claim: Claim, budget: Budget) -> Iterator[Claim]:
    from ..prove.calculus.replacing import with_values
    from ..prove.prover import side_prover

    # Each value is shown on the whole region, and so its terms are defined there.
    needs = domain_of_claim(claim)
    if all(map(side_prover(budget), (claim.with_goal(need) for need in needs if has_space(need)))):
        defined = tuple(need for need in needs if not has_space(need))
        yield from with_values(replace(claim, defined=defined), side_prover(budget))


@lru_cache(maxsize=1 << 10)
def _known_point(region: Claim, effort: Effort, seed: int) -> dict[str, Basic]:
    """Where the point is kept once found; the steps of one proof share most of their regions."""
    return {}


def focus(claim: Claim) -> tuple[Claim, Claim]:
    """The goal at one index under the hypotheses that bear on it, and the rest of the region."""
    claim = at_one_index(claim)
    used = {name for formula in (claim.goal, *claim.defined) for name in names_in(formula)}
    _, tied = tied_to(used, claim.given, claim.names)
    others = tuple(h for h in claim.given if h not in tied)
    return replace(claim, given=tuple(tied)), Claim(sp.true, others, claim.names)


def _search(claim: Claim, budget: Budget) -> Counterexample | None:
    work, tried = _WORK[budget.effort], []
    for attempt in attempts(claim, budget, runs=budget.effort > Effort.QUICK):
        tried.append(attempt)
        point = attempt.search.run(work * attempt.share)
        if point is None and len(tried) == 1 and budget.effort > Effort.QUICK:
            point = attempt.search.ask_solver(pinning=True)
        if point is None and attempt.model and attempt.model.shape.pairwise:
            point = attempt.search.ask_solver()  # draws seldom meet so many inequalities
        if point is not None:
            return attempt.describe(point)
    wants_point = claim.goal is sp.false
    if budget.effort >= (Effort.NORMAL if wants_point else Effort.DEEP):
        for attempt in tried[:_ASKED_OF_SOLVER]:
            if (point := attempt.search.ask_solver()) is not None:
                return attempt.describe(point)
    tried = [attempt for attempt in tried if attempt.search.hunts and attempt.search.variables]
    while tried and budget.effort is Effort.DEEP:
        for attempt in tried:
            if (point := attempt.search.run(work * attempt.share)) is not None:
                return attempt.describe(point)
    return None


def attempts(claim: Claim, budget: Budget, runs: bool = False) -> Iterator[ModelSearch]:
    """One search for each model. With `runs`, those that follow a recurrence are among them."""
    formulas = (claim.goal, *claim.given, *claim.defined)
    if not any(is_structured(formula, claim) for formula in formulas):
        variables = sorted({x for f in formulas for x in f.free_symbols}, key=lambda x: x.name)
        yield ModelSearch(
            ScalarSearch(claim, variables, budget), partial(scalar_witness, claim.goal)
        )
        return
    for rank, model in enumerate(_instances(claim, budget, runs)):
        with suppress(NoInstance):
            orbits = Orbits(model, claim.names.vectors) if model.shape.driven else None
            model = orbits.model if orbits else model
            search = ScalarSearch(model.claim, model.variables, budget, orbits)
            whole = budget.effort is Effort.QUICK or (
                orbits and (budget.effort is Effort.DEEP or claim.goal is sp.false)
            )
            share = 1 if whole else 1 / 4 if orbits else 1 / (4 + min(2 * rank, 12))
            yield ModelSearch(search, partial(model_witness, model, orbits), share, model)


def _instances(claim: Claim, budget: Budget, runs: bool) -> Iterator[UnrolledClaim]:
    shapes = _shapes(claim, budget, runs and not any(map(has_space, claim.given)))
    for modelled, shape in with_functions(claim, shapes, budget.effort):
        budget.check()
        with suppress(NoInstance):
            model = instance(modelled, shape)
            simpler = with_certain_past(model)
            yield from (instance(modelled, certain) for certain in simpler)
            if not simpler or budget.effort is Effort.DEEP:
                yield model


def _shapes(claim: Claim, budget: Budget, runs: bool) -> Iterator[Shape]:
    """A table of entries makes the clearest witness, but constants make the quickest point."""
    # In one dimension matrices commute, and all norms are alike.
    flat = budget.effort is Effort.QUICK and has_operations(claim.goal)
    tables = islice(table_shapes(claim, Random(budget.seed)), 2 if flat else _SHAPES[budget.effort])
    wants_point = claim.goal is sp.false
    if wants_point and any(has_space(h) and expectations(h) for h in claim.given):
        yield replace(uniform_shape(claim), still=True)
    if not wants_point:
        yield from islice(tables, 3)
    if budget.effort > Effort.QUICK and claim.names.random:
        plain = (s for s in table_shapes(claim, Random(0)) if s.outcomes == s.dimension == 1)
        yield from (each for shape in islice(plain, 3) for each in with_coins(claim, shape))
    if wants_point or budget.effort > Effort.QUICK:
        yield uniform_shape(claim)
        yield from islice(tables, 1)
    if runs:
        yield from driven_shapes(claim)
    if budget.effort is Effort.DEEP:
        yield from patterned_shapes(claim)
    yield from tables
