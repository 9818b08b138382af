"""One inequality in normal form, to be proved on a region wherever it is defined."""

from collections.abc import Hashable
from functools import cached_property
from math import log2

from ..algebra.bounds import focused
from ..algebra.poly import Atom, Fact, Poly
from ..algebra.ranges import NEGATIVE, NIL, POSITIVE
from ..algebra.region import Region
from ..algebra.samples import Samples, samples
from ..algebra.symbolic import equation
from .search import Part, Step


class Goal:
    def __init__(self, fact: Fact, region: Region) -> None:
        self.poly, self.strict = fact.poly.reduced, fact.strict
        self.statement = fact
        self.shown = region.shows(fact)
        # A goal without variables that signs do not show may ask for a contradiction.
        keeps_all = self.shown or not fact.poly.variables
        self.region = region if keeps_all else focused(region, fact.poly.variables)

    @cached_property
    def key(self) -> Hashable:
        return self.statement if self.shown else (self.poly, self.strict, self.region.key)

    @property
    def samples(self) -> Samples:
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
    def weight(self) -> float:
        size = len(self.poly) + sum(len(atom.argument) for atom in self.poly.nested_atoms)
        weight = 1.2 * len(self.variables) + 0.7 * len(self.functions) + 0.6 * log2(1 + size)
        # Without samples nothing tells a false subgoal from a true one.
        return (
            weight
            if self.shown or self.samples.size
            else weight + 2 + 1.2 * len(self.region.variables)
        )

    def at_a_glance(self) -> bool | None:
        if self.shown or self.region.empty:
            return True
        return False if self.samples.signs(self.poly) & NEGATIVE else None

    def seen_side(self, poly: Poly) -> int:
        """+1 if no sample is negative, -1 if none is positive, and 0 if both or neither are."""
        return {POSITIVE: 1, NEGATIVE: -1}.get(self.samples.signs(poly) & ~NIL, 0)

    def becoming(self, poly: Poly, *assumed: Fact) -> Part:
        """The same relation, of another polynomial or on a part of the region."""
        region = self.region.assuming(*assumed) if assumed else self.region
        return part(Fact(poly, self.strict), region).where(*assumed)

    def pinned(self, gap: Poly) -> Part:
        """The goal where a polynomial is zero."""
        return self.becoming(self.poly, Fact(gap), Fact(-gap)).where(equation(gap))

    def by_cases(self, *cases: Fact, cost: float = 1.0) -> Step:
        parts = tuple(self.becoming(self.poly, case) for case in cases)
        return Step("holds in each case", (), parts, cost)


def part(fact: Fact, region: Region) -> Part:
    return Part(Goal(fact, region))


def side_condition(fact: Fact, region: Region) -> Part:
    return Part(Goal(fact, region), routine=True)
