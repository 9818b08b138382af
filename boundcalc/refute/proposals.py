"""Search a claim about numbers for a confirmed point: a counterexample, or any in its region."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import sympy as sp
from sympy import Symbol
from sympy.core.function import AppliedUndef

from ..core.budget import Budget, Effort, OutOfTime
from ..core.errors import BoundcalcError
from ..numeric.precision import working_precision
from ..terms.build import build, relation, substitute
from ..terms.claims import Claim, Names
from ..terms.domains import negation
from ..terms.nodes import BINDERS, ForAll
from .confirm.judge import Point, breaks
from .forms import INEQUALITIES
from .models.orbits import Orbits
from .pinning import rounded_values, transcendental_terms
from .points.coordinates import Place
from .points.hunt import Hunt
from .points.margins import CARE, Finding, Landscape, Reading
from .points.offsets import Offset
from .points.simplest import simplest

_MOST_WAYS = 40
# However large the claim, a search has room for its small draws and one sweep.
_FEWEST_READINGS = 80
_MOST_BOUNDARIES = 4
# The judge costs as much as this many readings.
_CONFIRMATION = 40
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
        ways = _ways_to_fail(claim.goal)
        # The ways on a boundary are extra, and take no work from the others.
        self._shares = min(len(ways), _MOST_WAYS)
        if budget.effort > Effort.QUICK:
            ways += [way for plain in ways for way in _on_case_boundaries(plain)][:_MOST_BOUNDARIES]
        for conditions, goal, indices in ways[:_MOST_WAYS]:
            names = claim.names.adding(integers=[index.name for index in indices])
            # A form without a numeric value is not ours to judge.
            with suppress(BoundcalcError):
                given = [*claim.given, *conditions]
                landscape = Landscape([*variables, *indices], given, goal, names, orbits)
                self.hunts.append(Hunt(landscape, budget))

    def run(self, work: float) -> Point | None:
        for hunt in self.hunts:
            least = _FEWEST_READINGS * hunt.landscape.size * (self.budget.effort > Effort.QUICK)
            for reading in hunt.readings(max(work, least) / self._shares):
                if (point := self.settle(hunt.landscape, reading)) is not None:
                    return point
        return None

    def ask_solver(self, *, pinning: bool = False) -> Point | None:
        """Take z3's model of the failure as a proposal, perhaps with some variables pinned."""
        from ..prove.smt import propose_point

        for landscape in (hunt.landscape for hunt in self.hunts[: 1 if pinning else None]):
            failure = [] if landscape.goal is None else [negation(landscape.goal)]
            conditions = [*landscape.conditions, *failure]
            if any(condition.has(AppliedUndef, *BINDERS) for condition in conditions):
                continue
            pins = self._pins(conditions, landscape.names) if pinning else {}
            if pinning and not pins:
                continue
            model, rest = None, [substitute(condition, pins) for condition in conditions]
            with suppress(OutOfTime):
                model = propose_point(rest, landscape.names.integers, self.budget.share(0.3))
            if model is not None and (point := self.consider(landscape, model | pins)) is not None:
                return point
        return None

    def _pins(self, conditions: Sequence[Any], names: Names) -> dict[Any, Any]:
        """Values for the transcendental terms and their variables, if that leaves others."""
        terms = transcendental_terms(conditions)
        held = {x for term in terms for x in term.free_symbols}
        own = tuple(c for c in conditions if c.free_symbols <= held)
        if not terms or len(own) == len(conditions):
            return {}
        search = ScalarSearch(Claim(sp.false, own, names), sorted(held, key=str), self.budget)
        point = search.run(_FEWEST_READINGS)
        return {} if point is None else {**point, **rounded_values(terms, point)}

    def consider(self, landscape: Landscape, proposal: Point) -> Point | None:
        """The proposal, simplified, if it is confirmed."""
        exact = [proposal.get(x, sp.S.One) for x in landscape.chart.symbols]
        places = [
            Place(Offset.of(v.p, v.q)) if v.is_Rational else Place(Offset.of(0), v) for v in exact
        ]
        with suppress(BoundcalcError):
            if (point := self.settle(landscape, landscape.read(places, self._care))) is not None:
                return point
        return self._confirmed(dict(zip(landscape.chart.symbols, exact, strict=True)))

    def settle(self, landscape: Landscape, reading: Reading) -> Point | None:
        """The simplest confirmed witness that the reading leads to."""
        if not landscape.is_suspect(reading):
            return None
        if self.claim.goal is sp.false:
            return self._exact(landscape, reading)
        uneven = any(isinstance(h, ForAll) and _is_uneven(h) for h in landscape.given)

        def stands(found: Reading) -> bool:
            """Spot checks and ties are not to be trusted, so those are confirmed at once."""
            doubtful = uneven or found.finding is Finding.TIE
            return not doubtful or self._exact(landscape, found) is not None

        def attempt(places: list[Place]) -> Reading | None:
            self.budget.check()
            if landscape.work > limit:
                return None
            found = landscape.read(places, self._care)
            if not (landscape.is_suspect(found) and stands(found)):
                return None
            trail.append(found)
            return found

        if not stands(reading):
            return None
        trail, limit = [reading], landscape.work + _SIMPLIFYING
        with suppress(OutOfTime):
            simplest(reading, landscape.chart.axes, attempt)
        for step in dict.fromkeys((len(trail) - 1, len(trail) // 2, 0)):
            if (point := self._exact(landscape, trail[step])) is not None:
                return point
        return None

    def _exact(self, landscape: Landscape, reading: Reading) -> Point | None:
        landscape.work += _CONFIRMATION
        if reading.is_rough and not landscape.fails_in_balls(reading):
            return None
        with working_precision(256):
            point = landscape.chart.exact(reading.positions)
        return self._confirmed(point)

    def _confirmed(self, proposal: Point) -> Point | None:
        point = {x: proposal[x] for x in self.variables}
        # A witness in hand is worth confirming even as the search's share of time runs out.
        grace = Budget.of(max(self.budget.remaining, 0.1), self.budget.effort, self.budget.seed)
        if self.orbits:
            return point if self.orbits.breaks(point, grace) else None
        return point if breaks(self.claim, point, grace) else None


def _is_uneven(condition: Any) -> bool:
    """Whether a quantified condition might fail between the indices at which it is tried."""
    body = condition.args[0]
    return not body.is_Relational or not all(side.is_Atom for side in body.args)


_Way = tuple[tuple[Any, ...], Any | None, tuple[Symbol, ...]]


def _ways_to_fail(goal: Any) -> list[_Way]:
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
        within = (relation(lo, "<=", at), *([] if hi is sp.oo else [relation(at, "<=", hi)]))
        ways = _ways_to_fail(substitute(body, {index: at}))
        return [((*within, *c), g, (at, *i)) for c, g, i in ways]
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
