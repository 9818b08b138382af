"""Which statements imply a link in a way that is not linear.

Few random draws meet a statement such as ‖g‖ ≤ G‖x‖, and none an equation. So one part of the
statement is isolated, and held within what the statement allows. If the link then holds at every
draw, it is likely to follow, also where that part stands in a product, a root or a logarithm.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...syntax.loose.shapes import (
    NUMBER,
    TURNED,
    UNIT,
    Around,
    Form,
    added,
    multiplied_forms,
    negated,
)
from .matching_premises import Usable, reaches
from .settings import Replacement, Setting
from .trials import Clamp, NoValue, RandomTrial

_MOST_TRIED, _MOST_HELD, _FEWEST_DRAWS, _NEAREST = 16, 6, 12, 3


class Clamped(NamedTuple):
    """A statement, with the clamps that make draws meet it."""

    usable: Usable
    clamps: tuple[Clamp, ...]


class Narrowing:
    def __init__(self, setting: Setting, rules: Sequence[Replacement]) -> None:
        self._setting, self._rules, self._goal = setting, rules, setting.goal
        self._bare = setting.trial(())
        met, valued = setting.trial(rules).holds(self._goal)
        self._chance = float(met[valued].mean()) if valued.any() else 1
        left, right = ({*side.parts} for side in self._goal.args)
        self._changing = left ^ right
        self._parts = dict.fromkeys(
            p for f in (self._goal, *(r.value for r in rules)) for p in f.parts
        )
        self._alike: dict[bytes, list[Form]] = {}
        for part in self._parts:
            if part.op not in ("number", "relation"):
                self._alike.setdefault(self._mark(part), []).append(part)

    def _mark(self, part: Form) -> bytes:
        """The same for two parts that are equal, such as ‖x − y‖ and ‖y − x‖."""
        with suppress(NoValue):
            return part.sort.encode() + self._bare.value(part)[:4].astype(np.float32).tobytes()
        return repr(part).encode()

    def sufficient(self, facts: Sequence[Usable]) -> list[Clamped] | None:
        """One statement if that will do, and else few."""
        facts = list(filter(self._may_serve, facts))
        alone = [held for usable in facts for held in self._held(usable, ())][:_MOST_TRIED]
        if single := next((held for held in alone if self.implies([held])), None):
            return [single]
        chosen: list[Clamped] = []
        for usable in (*(held.usable for held in alone), *facts[:_MOST_TRIED]):
            if len(chosen) == _MOST_HELD or any(held.usable == usable for held in chosen):
                continue
            for held in self._held(usable, chosen):
                if (verdict := self.implies([*chosen, held])) is not None:
                    chosen.append(held)
                    if verdict:
                        return self._fewest(chosen)
                break
        return None

    def at_bounds(self, facts: Sequence[Usable]) -> Iterator[RandomTrial]:
        """For each statement, a trial in which a part of the link is just at its bound."""
        for usable in facts:
            tight = usable._replace(relation=Form("relation", usable.relation.args, "="))
            for held in self._held(tight, ()):
                yield self._setting.trial(self._rules, clamps=held.clamps)

    def _may_serve(self, usable: Usable) -> bool:
        """An equation from further off may be a special case, in which a false link holds too."""
        relation, premise = usable.relation, self._setting.premises[usable.source]
        if relation.label != "=":
            return self._goal.label != "="
        is_value = not all(side.names for side in relation.args) or self._setting.is_light(relation)
        is_far = premise.is_far and not premise.is_spare
        return not is_far and (usable.source < _NEAREST or not is_value)

    def _fewest(self, chosen: list[Clamped]) -> list[Clamped]:
        for held in chosen[-2::-1]:
            if self.implies(others := [each for each in chosen if each != held]):
                chosen = others
        return chosen

    def implies(self, chosen: Sequence[Clamped]) -> bool | None:
        """None if too few draws meet them all."""
        setting = self._setting
        trial = setting.trial(self._rules, clamps=[c for held in chosen for c in held.clamps])
        with suppress(NoValue):
            met, left = trial.holds(self._goal)
            for held in chosen:
                left = left & setting.holds(trial, held.usable)
            if left.sum() >= _FEWEST_DRAWS:
                # By chance, all that are left could meet the link too.
                return bool(met[left].all() and self._chance ** left.sum() < 0.02)
        return None

    def _held(self, usable: Usable, chosen: Sequence[Clamped]) -> Iterator[Clamped]:
        """The best part to isolate, of those in the link or in what is held already."""
        earlier = [clamp for held in chosen for clamp in held.clamps]
        ruled = [*((r.part, r.value) for r in self._rules), *((c.part, c.value) for c in earlier)]
        fixed = {clamp.part for clamp in earlier if clamp.sign == "="}
        reached = {part for clamp in earlier for part in clamp.value.parts}
        (left, right), sign = usable.relation.args, usable.relation.label
        ranked = []
        for clamp in (
            *self._isolated(left, sign, right),
            *self._isolated(right, TURNED[sign], left),
        ):
            placed = self._alike.get(self._mark(clamp.part), [])
            parts = dict.fromkeys([clamp.part, *placed])
            if sign != "=" and (shrunk := _shrunk(clamp)):
                clamp, parts = shrunk, {shrunk.part: None}
                placed = [shrunk.part] * (shrunk.part in self._parts)
            is_free = fixed.isdisjoint(parts) and not any(
                reaches(clamp.value, p, ruled) for p in parts
            )
            if is_free and (placed or clamp.part in reached):
                clamp = _over_ranges(clamp, usable.binders)
                clamps = tuple(clamp._replace(part=part) for part in parts)
                rank = self._setting.is_light(clamp.part), self._changing.isdisjoint(placed)
                ranked.append((rank, Clamped(usable, clamps)))
        if ranked:
            yield min(ranked, key=lambda pair: pair[0])[1]
        elif sign != "=" and usable.relation.names <= self._goal.names:
            yield Clamped(usable, ())

    def _isolated(self, side: Form, sign: str, other: Form) -> Iterator[Clamp]:
        """The inner parts first. A factor is taken to be positive; the draws will tell."""
        if not side.names or side.is_counter:
            return
        op, args = side.op, side.args
        if op == "neg":
            yield from self._isolated(args[0], TURNED[sign], negated(other))
        elif op == "over":
            yield from self._isolated(
                args[0], sign, Form("times", (args[1], other), sort=side.sort)
            )
        elif op == "power" and args[0].op == "norm" and not args[1].names:
            root = Form("power", (other, Form("over", (UNIT, args[1]))))
            yield from self._isolated(args[0], sign, root)
        for n, arg in enumerate(args) if op in ("add", "times") and args[1:] else ():
            rest = [*args[:n], *args[n + 1 :]]
            if op == "add":
                yield from self._isolated(arg, sign, added([other, *map(negated, rest)]))
            elif all(f.sort == NUMBER and self._setting.is_light(f) for f in rest):
                share = Form("over", (other, multiplied_forms(rest)), sort=side.sort)
                yield from self._isolated(arg, sign, share)
        if op in ("name", "call") or not (
            op == "neg" or (self._setting.is_light(side) and sign != "=")
        ):
            yield Clamp(side, sign, other)


def _over_ranges(clamp: Clamp, binders: Around) -> Clamp:
    """A G that bounds each ‖g_t‖ bounds the greatest."""
    value = clamp.value
    for binder in reversed(binders) if clamp.sign != "=" else ():
        if binder.label not in clamp.part.names:
            value = Form(
                "max" if ">" in clamp.sign else "min", (value, *binder.args[1:]), binder.label
            )
    return clamp._replace(value=value)


def _shrunk(clamp: Clamp) -> Clamp | None:
    """A bound on ‖g‖ shortens g itself, so that its inner products are bounded too."""
    length = clamp.part
    is_plain = length.op == "norm" and length.label in ("", "2") and length.args[0].op == "name"
    return Clamp(length.args[0], "norm", clamp.value) if is_plain and "<" in clamp.sign else None
