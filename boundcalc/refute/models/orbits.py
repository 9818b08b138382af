"""Run recurrences forward in balls, for claims that fail only after many steps.

Each recurrence is taken with equality, so it holds by construction. Everything else is evaluated
on the computed entries, rigorously: this module is trusted, as `confirm` is.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import sympy as sp
from flint import arb, fmpq
from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef

from ...core.budget import Budget
from ...numeric import reals
from ...numeric.balls import BALLS, run_balls, to_real
from ...numeric.loops.index_range import IndexRange
from ...numeric.program import Body, NumberTable, program_of
from ...numeric.reals import Number, Real
from ...terms.build import relation, substitute
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of
from ...terms.nodes import BINDERS, ForAll, unknowns
from ..confirm.judge import Point, in_region
from .recurrences import recurrences, shift_of
from .unrolling import NoInstance, Slot, UnrolledClaim, symbol_of

_MOST_STEPS = 50_000
_DEEPEST_START = 4
_EXACT_BITS = 400


class Orbits:
    """An instance whose driven sequences are still entries; their first values become variables."""

    def __init__(self, model: UnrolledClaim, vectors: frozenset[str]) -> None:
        claim = model.claim
        self.rules = recurrences(claim.given)
        if self.rules.keys() != model.shape.driven:
            raise NoInstance
        slots = {
            rule.entry.func(k): Slot(name, (sp.Integer(k),), True, 0 if name in vectors else None)
            for name, rule in self.rules.items()
            for k in range(_earliest(claim, name, rule.first), rule.first)
        }
        self.starts = {entry: symbol_of(slot) for entry, slot in slots.items()}
        spent = [rule.hypothesis for rule in self.rules.values()]
        others = [h for h in claim.given if h not in spent]
        # These only help to place the first values.
        firsts = [
            substitute(h.args[0], {h.args[1][0]: h.args[1][1]})
            for h in others
            if isinstance(h, ForAll) and h.has(AppliedUndef)
        ]
        goal, *given = (substitute(c, self.starts) for c in (claim.goal, *others, *firsts))
        defined = tuple(substitute(c, self.starts) for c in claim.defined)
        self.model = replace(
            model,
            claim=Claim(goal, tuple(c for c in given if c is not sp.true), claim.names, defined),
            variables=(*model.variables, *self.starts.values()),
            slots=(*model.slots, *slots.values()),
        )

    def run(
        self, formulas: Sequence[Basic], point: Mapping[Symbol, Number], bits: int
    ) -> list[Real]:
        """As `run_balls`."""
        program = program_of(tuple(formulas), tuple(point), True)
        return run_balls(program, point.values(), bits, _Entries(self, point).table)

    def breaks(self, point: Point, budget: Budget) -> bool:
        """Whether the point is shown to lie in the region, with the goal defined and false."""
        claim = self.model.claim
        plain = tuple(h for h in claim.given if not h.has(AppliedUndef))
        running = [c for c in (*claim.given, *claim.defined) if c not in plain]
        endless = [c for c in running if isinstance(c, ForAll) and c.args[1][2] is sp.oo]
        finite = [c for c in running if c not in endless]
        # The last step that each recurrence asks for must have a value too.
        ends = [(rule, rule.hypothesis.args[1][2]) for rule in self.rules.values()]
        last = [rule.entry.func(hi + rule.shift) for rule, hi in ends if hi is not sp.oo]
        finite += [relation(entry**2, ">", -1) for entry in last]
        if endless or len(last) < len(ends):
            endless += self._needed_forever()
        return (
            in_region(replace(claim, given=plain), point, budget)
            and self.truths([claim.goal, *finite], point) == [False] + [True] * len(finite)
            and (not endless or self._hold_forever(endless, point, budget))
        )

    def truths(self, conditions: Sequence[Basic], point: Point) -> list[bool | None]:
        truths = self.run(conditions, point, 256)
        return self.run(conditions, point, 4096) if None in truths else truths

    def _needed_forever(self) -> Iterator[Basic]:
        for rule in self.rules.values():
            for condition in domain_of(rule.formula, Names(integers=frozenset({rule.index.name}))):
                yield ForAll(condition, (rule.index, rule.start, sp.oo))

    def _hold_forever(self, conditions: list[Basic], point: Point, budget: Budget) -> bool:
        """By induction on all of them at once; failing that, along with the entries' positivity."""
        starts = [substitute(c.args[1][1], point) for c in conditions]
        if not all(start.is_Integer for start in starts):
            return False
        t, base = Symbol(" step"), max(*starts, *(rule.first for rule in self.rules.values()))
        early = [ForAll(c.args[0], (*c.args[1][:2], base)) for c in conditions]
        facts = [substitute(c.args[0], {c.args[1][0]: t}) for c in conditions]
        positive = [relation(rule.entry.func(t), ">", 0) for rule in self.rules.values()]
        return all(self.truths(early, point)) and any(
            all(self.truths([substitute(fact, {t: base}) for fact in extra], point))
            and self._inductive([*facts, *extra], t, base, point, budget)
            for extra in ([], positive)
        )

    def _inductive(
        self, facts: list[Basic], t: Symbol, base: int, point: Point, budget: Budget
    ) -> bool:
        from ...prove.prover import prove

        names = Names(integers=frozenset({t.name}))
        following = [substitute(fact, {t: t + 1}) for fact in facts]
        now, then = ([self._at_step(c, t, point) for c in group] for group in (facts, following))
        if None in (*now, *then):
            return False
        goals = dict.fromkeys(goal for fact in then for goal in (*domain_of(fact, names), fact))
        given = (relation(t, ">=", base), *now)
        return all(prove(Claim(goal, given, names), budget) for goal in goals)

    def _at_step(self, condition: Basic, t: Symbol, point: Point) -> Basic | None:
        """The condition in terms of the entries up to step t, each as a variable."""
        for _ in range(2 * _DEEPEST_START):
            shifts = {entry: shift_of(entry, t) for entry in condition.atoms(AppliedUndef)}
            if None in shifts.values():
                return None
            later = {
                entry: substitute(rule.formula, {rule.index: entry.args[0] - rule.shift})
                for entry, shift in shifts.items()
                if shift is not None and shift > 0 and (rule := self.rules[entry.name])
            }
            if not later:
                states = {entry: Symbol(f" {entry.name} {n}") for entry, n in shifts.items()}
                return substitute(condition, {**states, **point})
            condition = substitute(condition, later)
        return None


def _earliest(claim: Claim, name: str, first: int) -> int:
    """The least index of the sequence that the claim is seen to use."""
    formulas = [claim.goal, *claim.given]
    loops = {loop for formula in formulas for loop in formula.atoms(*BINDERS)}
    formulas += [substitute(loop.args[0], {loop.args[1][0]: loop.args[1][1]}) for loop in loops]
    indices = (u.args[0] for f in formulas for u in f.atoms(AppliedUndef) if u.name == name)
    least = min(int(index) for index in (sp.Integer(first - 1), *indices) if index.is_Integer)
    return max(least, first - _DEEPEST_START)


class _Entries:
    """The entries at one point, computed as its `table` asks for them."""

    def __init__(self, orbits: Orbits, point: Mapping[Symbol, Number]) -> None:
        self._rules, self._point = orbits.rules, point
        self._known: dict[tuple[str, int | None], Number] = {
            (entry.name, int(entry.args[0])): point[x] for entry, x in orbits.starts.items()
        }
        self._reached = {name: rule.first for name, rule in self._rules.items()}
        self.table = NumberTable({**BALLS.operations, "unknown": self._entry}, _term_by_term)

    def _entry(self, name: str, index: Real) -> Real:
        rule, k, reached = self._rules[name], reals.as_integer(index), self._reached
        while k is not None and reached[name] <= k < reached[name] + _MOST_STEPS:
            # Marked as reached first, so that an entry which needs itself finds no value.
            n, reached[name] = reached[name], reached[name] + 1
            at = {**self._point, rule.index: n - rule.shift}
            program = program_of((rule.formula,), tuple(at), True)
            (value,) = program.run(self.table.apply, map(to_real, at.values()))
            # Long rationals give way to balls, which do not grow.
            long = type(value) is fmpq and value.height_bits() > _EXACT_BITS
            self._known[name, n] = arb(value) if long else value
            if not reals.is_defined(value):
                reached[name] = _MOST_STEPS**9
        return to_real(self._known.get((name, k), reals.NAN))


def _term_by_term(table: NumberTable, op: str, body: Body, operands: list[Real]) -> Real:
    if not unknowns(body.formula):
        return BALLS.loop(BALLS, op, body, operands)
    first, last = map(reals.as_integer, operands[:2])
    if first is None or last is None or last - first > _MOST_STEPS:
        return None if op == "forall" else reals.NAN
    return IndexRange(table, body, operands[2:], first, last).fold(op)
