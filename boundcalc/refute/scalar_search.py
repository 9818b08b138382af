"""Search a claim about numbers for a confirmed point: a counterexample, or any in its region."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from math import isfinite

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ..algebra.trees import INEQUALITIES
from ..core.budget import Budget, Effort, OutOfTime
from ..core.errors import BoundcalcError
from ..core.precision import working_precision
from ..numeric.balls import run_balls
from ..numeric.program import lower, outermost
from ..terms.build import build, substitute
from ..terms.claims import Claim, Names
from ..terms.domains import in_range
from ..terms.functions import BY_HEAD
from ..terms.logic import negation
from ..terms.nodes import BINDERS, ForAll, has_space
from .confirm.judge import Point, breaks
from .models.orbits import Orbits
from .models.spot_checks import spot_checked
from .points.coordinates import Placement
from .points.draw_and_refine import PointHunt
from .points.margins import CARE, Finding, SearchTarget, Trial
from .points.offsets import Offset
from .points.simplification import simplest

_MOST_WAYS = 40
# However large the claim, a search has room for its small draws and one sweep.
_FEWEST_READINGS = 80
_MOST_BOUNDARIES = 4
# The judge costs as much as this many readings.
_CONFIRMATION = 40
# And this many, where it has a hypothesis proved for all reals.
_PROOF = 400
_SIMPLIFYING = 6000


class ScalarSearch:
    """With the goal `false`, every point of the region is a counterexample."""

    def __init__(
        self,
        claim: Claim,
        variables: Sequence[Symbol],
        budget: Budget,
        orbits: Orbits | None = None,
    ) -> None:
        self.claim, self.variables, self.budget, self.orbits = claim, variables, budget, orbits
        self._care = CARE[max(budget.effort, Effort.NORMAL)]
        self.hunts = []
        ways, runner = (
            [] if has_space(claim.goal) else _ways_to_fail(claim.goal),
            orbits.run if orbits else None,
        )
        # The ways on a boundary are extra, and take no work from the others.
        self._shares = min(len(ways), _MOST_WAYS)
        if budget.effort > Effort.QUICK:
            ways += [way for plain in ways for way in _on_case_boundaries(plain)][:_MOST_BOUNDARIES]
        for conditions, goal, indices in ways[:_MOST_WAYS]:
            names = claim.names.adding(integers=[index.name for index in indices])
            # A form without a numeric value is not ours to judge.
            with suppress(BoundcalcError):
                given = [*spot_checked(claim.given), *conditions]
                target = SearchTarget([*variables, *indices], given, goal, names, runner)
                self.hunts.append(PointHunt(target, budget))

    def run(self, work: float) -> Point | None:
        for hunt in self.hunts:
            least = _FEWEST_READINGS * hunt.target.size * (self.budget.effort > Effort.QUICK)
            for reading in hunt.readings(max(work, least) / self._shares):
                if (point := self.settle(hunt.target, reading)) is not None:
                    return point
        return None

    def ask_solver(self, *, pinning: bool = False) -> Point | None:
        """Take z3's model of the failure as a proposal, perhaps with some variables pinned."""
        from ..prove.smt import propose_point

        for target in (hunt.target for hunt in self.hunts[: 1 if pinning else None]):
            failure = [] if target.goal is None else [negation(target.goal)]
            conditions = [*target.conditions, *failure]
            if any(condition.has(AppliedUndef, *BINDERS) for condition in conditions):
                continue
            pins = self._pins(conditions, target.names) if pinning else {}
            if pinning and not pins:
                continue
            model, rest = None, [substitute(condition, pins) for condition in conditions]
            with suppress(OutOfTime):
                model = propose_point(rest, target.names.integers, self.budget.share(0.3))
            if model is not None and (point := self.consider(target, model | pins)) is not None:
                return point
        return None

    def _pins(self, conditions: Sequence[Basic], names: Names) -> dict[Basic, Expr]:
        """Values for the transcendental terms and their variables, if that leaves others.

        The solver can then find a narrow window in those. Values are rounded to twelve digits.
        """
        terms = list(dict.fromkeys(outermost(conditions, _is_transcendental)))
        held = {x for term in terms for x in term.free_symbols}
        own = tuple(c for c in conditions if c.free_symbols <= held)
        if not terms or len(own) == len(conditions):
            return {}
        search = ScalarSearch(Claim(sp.false, own, names), sorted(held, key=str), self.budget)
        if (point := search.run(_FEWEST_READINGS)) is None:
            return {}
        balls = run_balls(lower(terms, list(point)), point.values(), 64)
        values = zip(terms, map(float, balls), strict=True)
        return {**point, **{t: sp.Rational(f"{x:.12g}") for t, x in values if isfinite(x)}}

    def consider(self, target: SearchTarget, proposal: Point) -> Point | None:
        """The proposal, simplified, if it is confirmed."""
        exact = [proposal.get(x, sp.S.One) for x in target.coordinates.symbols]
        places = [
            Placement(Offset.of(v.p, v.q)) if v.is_Rational else Placement(Offset.of(0), v)
            for v in exact
        ]
        with suppress(BoundcalcError):
            if (point := self.settle(target, target.read(places, self._care))) is not None:
                return point
        return self._confirmed(dict(zip(target.coordinates.symbols, exact, strict=True)))

    def settle(self, target: SearchTarget, reading: Trial) -> Point | None:
        """The simplest confirmed witness that the reading leads to."""
        if not target.is_suspect(reading):
            return None
        if self.claim.goal is sp.false:
            return self._exact(target, reading)
        uneven = any(isinstance(h, ForAll) and _is_uneven(h) for h in target.given)

        def stands(found: Trial) -> bool:
            """Spot checks and ties are not to be trusted, so those are confirmed at once."""
            doubtful = uneven or found.finding is Finding.TIE
            return not doubtful or self._exact(target, found) is not None

        def attempt(places: list[Placement]) -> Trial | None:
            self.budget.check()
            if target.work > limit:
                return None
            found = target.read(places, self._care)
            if not (target.is_suspect(found) and stands(found)):
                return None
            trail.append(found)
            return found

        if not stands(reading):
            return None
        trail, limit = [reading], target.work + _SIMPLIFYING
        with suppress(OutOfTime):
            simplest(reading, target.coordinates.axes, attempt)
        for step in dict.fromkeys((len(trail) - 1, len(trail) // 2, 0)):
            if (point := self._exact(target, trail[step])) is not None:
                return point
        return None

    def _exact(self, target: SearchTarget, reading: Trial) -> Point | None:
        target.work += _PROOF if any(map(has_space, self.claim.given)) else _CONFIRMATION
        if reading.is_rough and not target.fails_in_balls(reading):
            return None
        with working_precision(256):
            point = target.coordinates.exact(reading.positions)
        return self._confirmed(point)

    def _confirmed(self, proposal: Point) -> Point | None:
        point = {x: proposal[x] for x in self.variables}
        # A witness in hand is worth confirming even as the search's share of time runs out.
        grace = Budget.of(max(self.budget.remaining, 0.1), self.budget.effort, self.budget.seed)
        if self.orbits:
            return point if self.orbits.breaks(point, grace) else None
        return point if breaks(self.claim, point, grace) else None


def _is_transcendental(node: Basic) -> bool:
    is_root = node.is_Pow and not node.exp.is_Integer
    return is_root or node.func in BY_HEAD or isinstance(node, sp.NumberSymbol)


def _is_uneven(condition: Basic) -> bool:
    """Whether a quantified condition might fail between the indices at which it is tried."""
    body = condition.args[0]
    return not body.is_Relational or not all(side.is_Atom for side in body.args)


_Way = tuple[tuple[Basic, ...], Basic | None, tuple[Symbol, ...]]


def _ways_to_fail(goal: Basic) -> list[_Way]:
    """Each way is some conditions, one relation to break, and the indices that it quantifies."""
    if goal is sp.true or goal is sp.false:
        return [] if goal else [((), None, ())]
    if isinstance(goal, sp.And):
        return [way for part in goal.args for way in _ways_to_fail(part)]
    if isinstance(goal, sp.Implies):
        return [((goal.args[0], *c), g, i) for c, g, i in _ways_to_fail(goal.args[1])]
    if isinstance(goal, sp.Not):
        return [((goal.args[0],), None, ())]
    if isinstance(goal, sp.Or):
        return [_all_at_once(ways) for ways in product(*map(_ways_to_fail, goal.args))]
    if isinstance(goal, ForAll):
        body, (index, lo, hi) = goal.args
        at = sp.Dummy(f" {index.name}")
        ways = _ways_to_fail(substitute(body, {index: at}))
        return [((*in_range((at, lo, hi)), *c), g, (at, *i)) for c, g, i in ways]
    if isinstance(goal, sp.Ne):
        # No draw lands on an equation unless it is solved.
        return [((), goal, ()), ((negation(goal),), None, ())]
    return [((), goal, ())]


def _on_case_boundaries(way: _Way) -> list[_Way]:
    """A slip between < and ≤ in a case distinction shows only where the two sides are equal."""
    conditions, goal, indices = way
    if goal is None:
        return []
    tests = {t for side in goal.args for t in side.atoms(*INEQUALITIES)}
    outside = (t for t in tests if t.free_symbols <= goal.free_symbols)
    edges = {build(sp.Eq, *sorted(t.args, key=sp.default_sort_key)) for t in outside}
    return [((*conditions, edge), goal, indices) for edge in sorted(edges, key=sp.default_sort_key)]


def _all_at_once(ways: Sequence[_Way]) -> _Way:
    goals = [goal for _, goal, _ in ways if goal is not None]
    conditions = [condition for way in ways for condition in way[0]]
    indices = tuple(index for way in ways for index in way[2])
    return (*conditions, *map(negation, goals[:-1])), goals[-1] if goals else None, indices
