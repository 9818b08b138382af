"""One inequality in normal form, to be proved on a region wherever it is defined."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, partial
from math import log2

from ..algebra.bounds import focused
from ..algebra.inequalities import Inequality, stated
from ..algebra.reasons import times, traced, using, weakened
from ..algebra.region import Region
from ..algebra.samples import SampleTable, samples
from ..kernel.factoring import together
from ..kernel.polynomials import Atom, Poly
from ..kernel.rules.arithmetic import Product
from ..kernel.rules.connectives import split_sign
from ..kernel.sequents import Sequent, require
from ..kernel.sign_sets import ANY_SIGN, NEGATIVE, NIL, POSITIVE
from ..kernel.statements import FALSE, TRUE, Known, Sign, has_sign
from .engine import Reduction, Subtask, Task
from .wording import Words, line, of_signs


class Goal(Task):
    def __init__(self, fact: Inequality, region: Region) -> None:
        self.poly, self.strict = fact.poly.reduced, fact.strict
        self.statement = fact
        self.shown = region.shows(fact)
        # A goal without variables that signs do not show may ask for a contradiction.
        keeps_all = self.shown or not fact.poly.variables
        self.region = region if keeps_all else focused(region, fact.poly.variables)

    @cached_property
    def key(self) -> Hashable:
        return self if self.shown else (self.poly, self.strict, self.region.key)

    @property
    def sign(self) -> Sign:
        return stated(self.statement)

    @property
    def samples(self) -> SampleTable:
        return samples(self.region)

    @cached_property
    def variables(self) -> list[Atom]:
        return sorted(self.poly.variables)

    @cached_property
    def functions(self) -> list[Atom]:
        """The transcendental atoms that depend on a variable."""
        return [
            a for a in self.poly.nested_atoms if a.variables and a.kind not in ("variable", "sum")
        ]

    @cached_property
    def cleared(self) -> Poly:
        """The numerator, if the sign of the rest is known."""
        common, numerator = together(self.poly)
        side = self.region.strict_side(Poly.term(common))
        return (numerator * side).reduced if side else self.poly

    @cached_property
    def weight(self) -> float:
        size = len(self.poly) + sum(len(atom.argument) for atom in self.poly.nested_atoms)
        weight = 1.2 * len(self.variables) + 0.7 * len(self.functions) + 0.6 * log2(1 + size)
        # Without samples nothing tells a false subgoal from a true one.
        return (
            weight
            if self.shown or self.samples.size
            else weight + 2 + 1.2 * len(self.region.variables)
        )

    def evident(self) -> Reduction | None:
        if not (self.shown or self.region.empty):
            return None
        region = self.region
        return Reduction(
            partial(region.theorem, self.statement),
            lambda theorem: of_signs(theorem, region.content, self.poly, region),
        )

    def seems_false(self) -> bool:
        return not self.shown and bool(self.samples.signs(self.poly) & NEGATIVE)

    def seen_side(self, poly: Poly) -> int:
        """+1 if no sample is negative, -1 if none is positive, and 0 if both or neither are."""
        return {POSITIVE: 1, NEGATIVE: -1}.get(self.samples.signs(poly) & ~NIL, 0)

    def becoming(self, poly: Poly, *assumed: Inequality) -> Subtask:
        """The same relation, of another polynomial or on a part of the region."""
        region = self.region.assuming(*assumed) if assumed else self.region
        return part(Inequality(poly, self.strict), region).where(*assumed)

    def by_cases(
        self,
        cases: Iterable[list[Inequality] | Poly],
        cost: float = 1.0,
        words: str = "holds in each case",
    ) -> Reduction:
        """A case is some facts, or a polynomial that is zero."""
        facts, parts = [], []
        for case in cases:
            facts.append([Inequality(case), Inequality(-case)] if isinstance(case, Poly) else case)
            each = self.becoming(self.poly, *facts[-1])
            parts.append(each.where(has_sign(case, NIL)) if isinstance(case, Poly) else each)

        def justify(*theorems: Sequent) -> Sequent:
            return covered(self.region, list(zip(facts, theorems, strict=True)))

        return Reduction(justify, words, (), tuple(parts), cost)

    def received(self, part: Task, theorem: Sequent) -> Sequent:
        assert isinstance(part, Goal)
        return traced(theorem, part.region.origin, self.region.origin)

    def explained(self, theorem: Sequent, words: Words, label: Words) -> Sequent:
        if (number := self.statement.poly).rational is None:
            return super().explained(theorem, words, label)
        if theorem.statement != TRUE:
            return line(
                theorem, label, (f"no point meets the hypotheses, which {words[0]}", words[1])
            )
        same = ("the sides differ by {}", (number,)) if number else ("the sides are equal", ())
        return line(theorem, label, same)

    def finished(self, theorem: Sequent) -> Sequent:
        theorem, defined = self.region.settled(theorem), Known(has_sign(self.poly, ANY_SIGN))
        others = theorem.hypotheses.difference(self.region.content)
        require(all(map(defined.shows, others)), "a step rests on more than the hypotheses")
        return weakened(theorem, self.sign)

    def as_sum(self, products: Iterable[Product], *theorems: Sequent) -> Sequent:
        return self.region.combined(self.poly, products, *theorems)

    def from_cleared(self, theorem: Sequent) -> Sequent:
        if self.cleared == self.poly:
            return theorem
        common, numerator = together(self.poly)
        ratio = numerator.primitive[0] / self.cleared.primitive[0]
        return self.as_sum([times(ratio, Poly.term(common), self.cleared)], theorem)


def covered(region: Region, cases: Sequence[tuple[Sequence[Inequality], Sequent]]) -> Sequent:
    """From a theorem for each of some cases, where the signs show that no point is left out."""
    if region.empty or not cases:
        return region.theorem(FALSE)
    (facts, theorem), *others = cases
    if not facts:
        return theorem
    first, *more = facts
    if region.shows(first):
        return using(covered(region, [(more, theorem), *others]), region.theorem(first))

    def within(fact: Inequality, rest: Sequence[tuple[Sequence[Inequality], Sequent]]) -> Sequent:
        inside = region.assuming(fact)
        return traced(covered(inside, rest), inside.origin, region.origin)

    yes = within(first, [(more, theorem), *others]) if more else theorem
    return split_sign(stated(first), yes, within(first.negation, others))


def part(fact: Inequality, region: Region, base: Region | None = None) -> Subtask:
    """Its theorem is to rest on the facts of `base`, if not on those of the goal that has it."""
    goal = Goal(fact, region)
    lift = partial(traced, origin=goal.region.origin, until=base.origin) if base else None
    return Subtask(goal, lift=lift)


def side_condition(fact: Inequality, region: Region, base: Region | None = None) -> Subtask:
    return part(fact, region, base)._replace(routine=True)
