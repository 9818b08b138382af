"""A link's premises, made ready for trials of it and of any small change of it.

An equation whose one side stands in the link is a *rule*: that side is evaluated as the other. A
*bound* speaks of parameters alone, and picks their draws. The other statements are *offered*.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...syntax.loose.shapes import BINDING, NOUGHT, NUMBER, Around, Form, offset_of
from .least_squares import GROUP_SIZE, GROUPS
from .matching_premises import Usable, instances_of, placements, reaches, unrolled
from .tasks import Citable
from .trials import POOL, Clamp, Indices, NoValue, RandomTrial, Values, is_parameter

DRAWS = 160
_MOST_RULES, _MOST_OFFERED, _MOST_COLUMNS, _MOST_RECENT = 10, 28, 44, 5
_FEWEST_DRAWS = 8


class Replacement(NamedTuple):
    part: Form
    value: Form
    source: Usable


class Setting:
    def __init__(
        self,
        goal: Form,
        premises: Sequence[Citable],
        steady: frozenset[str],
        *,
        spare: bool = False,
    ) -> None:
        """With `spare`, the premises that are spare come first; otherwise they are left out."""
        self.goal, self.premises, self.steady = goal, premises, steady
        averages = "mean" in goal.ops
        usable = [
            (n, p)
            for n, p in enumerate(premises)
            if not (p.is_built_in or (averages and p.on_event))
        ]
        self._premises = [pair for pair in usable if spare and pair[1].is_spare]
        self._premises += (pair for pair in usable if not pair[1].is_spare)
        self.rules: list[Replacement] = []
        self._placed = placements([(goal, ())])
        self.plain = [*self._offered(), *unrolled(goal, self._premises)]
        self._add_rules()
        self.offered = self.plain
        if self.rules:
            self.offered = list(dict.fromkeys([*self.plain[:8], *self._offered(), *self.plain]))
        self._place((usable.relation, usable.around) for usable in self.offered[:4])
        self._add_rules()
        self._add_zeros()
        ruling = {rule.source.relation for rule in self.rules}
        self.offered = [u for u in self.offered if u.relation not in ruling][:_MOST_OFFERED]
        self.bounds, self._pool = self._bounds()

    def is_light(self, form: Form) -> bool:
        """Whether it speaks of parameters alone."""
        names = (part for part in form.parts if part.op == "name")
        return "mean" not in form.ops and all(is_parameter(name, self.steady) for name in names)

    def holds_heavy_on_one_side(self) -> bool:
        """Whether one side has an unknown, other than a parameter, that the other lacks."""
        left, right = (
            {p for p in side.parts if p.op == "name" and not self.is_light(p)}
            for side in self.goal.args
        )
        return left != right

    def _place(self, forms: Iterable[tuple[Form, Around]]) -> None:
        for part, arounds in placements(forms).items():
            self._placed.setdefault(part, arounds)

    def _instances(self, is_wanted: Callable[[Form], bool]) -> Iterator[Usable]:
        held = {part.label for part in self._placed if part.op == "name"}
        for source, premise in self._premises:
            names = premise.relation.names
            if (names & held or names <= premise.general) and is_wanted(premise.relation):
                yield from instances_of(premise, source, self._placed)

    def _novelty(self, usable: Usable) -> float:
        """How many unknowns it would bring in. A parameter counts for little."""
        new = (p for p in usable.relation.parts if p.op == "name" and p not in self._placed)
        return sum(0.1 if self.is_light(name) else 1 for name in new)

    def _add_rules(self) -> None:
        for _ in range(2):
            count = len(self.rules)
            for usable in sorted(
                self._instances(lambda form: form.label == "="), key=self._novelty
            ):
                if len(self.rules) < _MOST_RULES and (rule := self._as_rule(usable)):
                    self.rules.append(rule)
            if len(self.rules) == count:
                return
            self._place((rule.value, rule.source.around) for rule in self.rules)

    def _add_zeros(self) -> None:
        """Such as the gradient at a minimiser, which only a statement's instance may hold."""
        held = {part for usable in self.offered[:_MOST_OFFERED] for part in usable.relation.parts}
        held -= {rule.part for rule in self.rules}
        for source, premise in self._premises:
            part, value = premise.relation.args
            is_zero = premise.relation.label == "=" and (value.op, value.label) == ("number", "0")
            if is_zero and part.sort != NUMBER and part.op == "name" and part in held:
                usable = Usable(premise.relation, source, (), premise.conditions)
                self.rules.append(Replacement(part, value, usable))
                held.remove(part)

    def _as_rule(self, usable: Usable) -> Replacement | None:
        left, right = usable.relation.args
        ruled = {rule.part: rule.value for rule in self.rules}
        centred = {mean.args[0] for mean in ruled if mean.op == "mean"}
        if any(rule.source.relation == usable.relation for rule in self.rules):
            return None
        novelty = self._novelty(usable)
        is_reversible = right.op == "name" != left.op and not (
            left.op == "mean" and left.args[0].op == "name"
        )
        for part, value in ((left, right), (right, left))[: 1 + is_reversible]:
            is_centred = part.op == "mean" and part.args[0].op == "name"
            stands = part in self._placed or (is_centred and part.args[0] in self._placed)
            if (
                not stands
                or part.op == "add"
                or part in ruled
                or reaches(value, part, ruled.items())
            ):
                continue
            if (is_centred and part.args[0] in ruled) or part in centred:
                continue  # The two rules need not agree.
            old = any(p in self._placed for p in value.parts if p.op == "name" and not p.is_counter)
            limit = 1 if part.op != "name" and not is_centred else 4 if old else 1.5
            if novelty < limit and not value.is_opaque and not self._goes_back(part, value):
                return Replacement(part, value, usable)
        return None

    def _goes_back(self, part: Form, value: Form) -> bool:
        """Whether a recurrence would lead to entries before all that the link holds."""
        times = [offset_of(arg) for p in self.goal.parts if p.op == "name" for arg in p.args]
        earlier = (
            offset_of(arg)
            for p in value.parts
            if p.op == "name" and p not in self._placed
            for arg in p.args
        )
        own = {offset_of(arg) for arg in part.args}
        return any(
            base is not None
            and all(shift < s for b, s in times if b == base)
            and any(b == base and s <= 0 for b, s in own)
            for base, shift in earlier
        )

    def _offered(self) -> list[Usable]:
        """The instances that bring the fewest unknowns which the link does not hold."""
        ranked: dict[Usable, int] = {}
        for usable in self._instances(lambda form: not self.is_light(form)):
            names = [p for p in usable.relation.parts if p.op == "name" and not self.is_light(p)]
            new = sum(name not in self._placed for name in names)
            if usable.relation.label != "!=" and new < len(names) and new <= 3:
                around = _needed(usable)
                for means in (
                    self._means_around(names)
                    if not any(each.op == "mean" for each in around)
                    else [()]
                ):
                    # The many instances of a law are not to crowd out the rows just before.
                    rank = 0 if self._is_recent(usable) else 1 + new
                    ranked.setdefault(usable._replace(around=(*around, *means)), rank)
        return sorted(ranked, key=ranked.__getitem__)[:_MOST_OFFERED]

    def _is_recent(self, usable: Usable) -> bool:
        premise = self.premises[usable.source]
        return premise.is_spare or (
            usable.source < _MOST_RECENT and usable.relation == premise.relation
        )

    def _means_around(self, names: list[Form]) -> list[Around]:
        arounds = (around for name in names for around in self._placed.get(name, ()))
        means = (tuple(each for each in around if each.op == "mean")[-2:] for around in arounds)
        return list(dict.fromkeys(means))[:3]

    def _bounds(self) -> tuple[list[Usable], NDArray[np.intp]]:
        """The conditions on the parameters that some draws meet together, and those draws."""
        forms = [self.goal, *(r.value for r in self.rules), *(u.relation for u in self.offered)]
        self._place((usable.relation, usable.around) for usable in self.offered)
        ruling = {rule.source.relation for rule in self.rules}
        found: dict[Usable, None] = {}
        for _ in range(2):
            light = (u for u in self._instances(self.is_light) if self.is_light(u.relation))
            found |= dict.fromkeys(u for u in light if u.relation not in ruling and self._bears(u))
            self._place((usable.relation, usable.around) for usable in found)
        trial = RandomTrial(
            np.arange(POOL),
            self.steady,
            forms,
            {r.part: r.value for r in self.rules if self.is_light(r.value)},
        )
        kept, met = list[Usable](), np.ones(POOL, dtype=bool)
        for usable in found:
            with suppress(NoValue):
                narrower = met & self.holds(trial, usable)
                is_fixed = usable.relation.names <= trial.limits and usable.relation.label != "="
                if narrower.sum() >= GROUPS and usable.relation.label != "=":
                    met = narrower
                elif not is_fixed:
                    continue
                kept.append(usable)
        return kept, np.flatnonzero(met)

    @cached_property
    def signs(self) -> list[Usable]:
        """Those of the names that are no parameters. Draws meet them unasked, but a proof must."""

        def is_sign(relation: Form) -> bool:
            small, large = relation.args[:: -1 if ">" in relation.label else 1]
            is_bound = relation.label not in ("=", "!=") and not self.is_light(large)
            return is_bound and small == NOUGHT and large.op == "name" and "(" not in large.label

        return list(dict.fromkeys(self._instances(is_sign)))

    def _bears(self, usable: Usable) -> bool:
        names = [part for part in usable.relation.parts if part.op == "name"]
        return sum(name not in self._placed for name in names) <= min(1, len(names) - 1)

    def holds(self, trial: RandomTrial, usable: Usable) -> NDArray[np.bool_]:
        met = np.ones(len(trial.draws), dtype=bool)
        for at in _indices(trial, usable.binders):
            met &= trial.holds(usable.relation, at)[0]
        return met

    def fails_within(
        self, bounds: Iterable[Usable], facts: Iterable[Usable], rules: Container[Usable]
    ) -> bool:
        """Whether the link fails at a draw that meets these statements."""
        trial = self.trial(rule for rule in self.rules if rule.source in rules)
        met, valued = trial.holds(self.goal)
        failing = valued & ~met & trial.meets_rules()
        for usable in bounds:
            failing = failing & self.holds(trial, usable)
        for _, gap in self.columns(trial, (u for u in facts if u.relation.label != "=")):
            failing = failing & (gap >= 0).all(axis=(1, 2, 3))
        return bool(failing.any())

    def trial(
        self,
        rules: Iterable[Replacement],
        *,
        grouped: bool = False,
        typical: bool = False,
        clamps: Sequence[Clamp] = (),
    ) -> RandomTrial:
        pool = self._pool
        draws = (
            np.repeat(np.resize(pool, GROUPS), GROUP_SIZE) if grouped else np.resize(pool, DRAWS)
        )
        forms = [
            self.goal,
            *(r.source.relation for r in self.rules),
            *(u.relation for u in (*self.offered, *self.plain)),
        ]
        forms += (binder for usable in (*self.offered, *self.plain) for binder in usable.around)
        return RandomTrial(
            draws, self.steady, forms, {r.part: r.value for r in rules}, -grouped, typical, clamps
        )

    @cached_property
    def loose(self) -> RandomTrial:
        return self.trial(self.rules)

    @cached_property
    def grouped(self) -> RandomTrial:
        return self.trial(self.rules, grouped=True)

    def columns(self, trial: RandomTrial, facts: Iterable[Usable]) -> list[tuple[Usable, Values]]:
        """Each fact's gap at each index, averaged as it is in the link."""
        found = []
        for usable in facts:
            with suppress(NoValue):
                if usable.relation.args[0].sort == self.goal.args[0].sort:
                    indices = list(_indices(trial, usable.binders))
                    gaps = [
                        _lifted(trial, trial.gap(usable.relation, at), usable.around)
                        for at in indices
                    ]
                    gaps = gaps if len(gaps) <= 5 else [sum(gaps[1:], gaps[0])]
                    found += [(usable, gap) for gap in gaps if np.abs(gap).max() > 0]
        return found[:_MOST_COLUMNS]

    def slack(self, trial: RandomTrial) -> list[Values]:
        """The parts of the link that are never negative, and so may be dropped."""
        found = [np.ones((1, 1, 1, 1))]
        for part, arounds in self._placed_in_goal:
            for around in arounds:
                with suppress(NoValue):
                    binders = Usable(part, 0, around).binders
                    values = [trial.value(part, at) for at in _indices(trial, binders)]
                    if values and all((value >= 0).all() for value in values):
                        found.append(
                            _lifted(trial, (sum(values[1:], values[0]), found[0] * 0), around)
                        )
        return found[:16]

    @cached_property
    def _placed_in_goal(self) -> list[tuple[Form, list[Around]]]:
        placed = placements([(self.goal, ()), *((u.relation, u.around) for u in self.offered[:8])])
        squares = {part.args[0] for part in placed if part.op == "power"}
        return [
            (part, arounds[:2])
            for part, arounds in placed.items()
            if part.op in ("power", "norm", "call", "indicator")
            or (part.op == "name" and part not in squares)
            if part.sort == NUMBER
            and not self.is_light(part)
            and (part.op != "norm" or part not in squares)
        ]


def _needed(usable: Usable) -> Around:
    """The ranges on which an instance depends, with the expectations among them."""
    binders = usable.binders
    return (
        tuple(each for each in usable.around if each in binders or each.op == "mean")
        if binders
        else ()
    )


def _indices(trial: RandomTrial, binders: Around, at: Indices = ()) -> Iterator[Indices]:
    if not binders:
        yield at
        return
    for each in trial.range_of(binders[0], at):
        yield from _indices(trial, binders[1:], each)


def _lifted(trial: RandomTrial, gap: tuple[Values, Values], around: Around) -> Values:
    values = np.where(np.abs(gap[0]) <= gap[1], 0.0, gap[0])
    for mean in (each for each in reversed(around) if each.op not in BINDING):
        values = trial.averaged(values, mean)
    return values


def always(trial: RandomTrial, relation: Form) -> bool:
    met, valued = trial.holds(relation)
    return bool(valued.sum() >= _FEWEST_DRAWS and met[valued].all())


def is_identity(trial: RandomTrial, relation: Form) -> bool:
    return always(trial, Form("relation", relation.args, "="))
