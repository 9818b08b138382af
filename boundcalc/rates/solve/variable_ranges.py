"""The interval in which the hypotheses leave one variable, once the other names are fixed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.solving import bounds_on
from ...algebra.trees import INEQUALITIES
from ...core.budget import Budget, Effort
from ...core.errors import BoundcalcError
from ...prove.scalar import prove_scalar
from ...syntax.printing.to_text import text
from ...terms.build import build, maximum, rational_truth, relation
from ...terms.claims import Claim, Names
from ...terms.nodes import size
from ..order_claims import holds
from ..orders.scale import Scale


class SpanEnd(NamedTuple):
    value: Expr
    strict: bool = False


ZERO = SpanEnd(sp.S.Zero, strict=True)


@dataclass(frozen=True)
class Leeway:
    """The variable may take just the values between all of these ends."""

    x: Symbol
    lower: tuple[SpanEnd, ...]
    upper: tuple[SpanEnd, ...]
    names: Names

    @property
    def is_whole(self) -> bool:
        return self.x.name in self.names.integers

    def rounded(self, end: SpanEnd, inward: int) -> SpanEnd:
        """For an integer, the first value inside a lower end (+1) or an upper one (-1)."""
        if not self.is_whole:
            return end
        value = end.value
        if not self.names.is_integer(value):
            value = build(sp.ceiling if (inward > 0) != end.strict else sp.floor, value)
        return SpanEnd(value + inward * end.strict)

    def nonempty(
        self, exactly_in: tuple[Symbol, ...], positive: Callable[[Expr], bool]
    ) -> list[Boolean]:
        """What the other names need for the variable to have a value.

        It is also sufficient, as far as it bears on the names in `exactly_in`.
        """
        needs = []
        for lo, hi in product(self.lower, self.upper):
            if self.is_whole and sp.Tuple(lo.value, hi.value).has(*exactly_in):
                if self.names.is_integer(hi.value):
                    hi = self.rounded(hi, -1)
                else:
                    lo = self.rounded(lo, 1)
            pair = lo.value, hi.value
            # A later variable that both ends hold as a factor would only be in the way.
            common = hi.value.as_independent(*exactly_in, as_Add=False)[1] if exactly_in else 1
            if common != 1 and not (lo.value / common).has(*exactly_in) and positive(common):
                pair = lo.value / common, hi.value / common
            needs.append(relation(pair[0], "<" if lo.strict or hi.strict else "<=", pair[1]))
        return [need for need in needs if not rational_truth(need)]


def span_of(x: Symbol, scale: Scale) -> Leeway:
    """Each hypothesis on the variable is shown to follow from the ends that are read from them."""
    given, positive = scale.region.given, scale.positive(x)
    # As a real variable, or else T >= 1 would follow from T > 0 and be lost.
    real = replace(scale.names, integers=scale.names.integers - {x.name})
    whole = x.name in scale.names.integers
    ends: dict[int, list[SpanEnd]] = {1: [], -1: []}
    if positive:
        ends[1].append(SpanEnd(sp.S.One) if whole else ZERO)
    others = [h for h in given if not h.has(x)]

    def follows(hypothesis: Boolean) -> bool:
        stated = [
            relation(x, (">" if side > 0 else "<") + "=" * (not end.strict), end.value)
            for side, own in ends.items()
            for end in own
        ]
        claim = Claim(hypothesis, (*others, *stated), real)
        return prove_scalar(claim, scale.budget.at(Effort.QUICK)) is not None

    unread = []
    for hypothesis in sorted((h for h in given if h.has(x)), key=size):
        found = _ends_in(hypothesis, x, scale)
        plain = len(found) == 1 and {x, found[0][1].value} == set(hypothesis.args)
        # The first bound on a side is needed, so the prover is not asked.
        first = plain and all(end == ZERO for end in ends[found[0][0]])
        if first or not follows(hypothesis):
            unread += [] if plain else [hypothesis]
            for side, end in found:
                ends[side] += [] if end in ends[side] else [end]
    for hypothesis in unread:
        if not follows(hypothesis):
            raise BoundcalcError(f"{text(hypothesis)} could not be solved for {text(x)}")
    if any(scale.signs.positive(end.value) for end in ends[1]):
        ends[1] = [end for end in ends[1] if end.value != 0]
    return Leeway(x, tuple(ends[1]), tuple(ends[-1]), scale.names)


def _ends_in(hypothesis: Boolean, x: Symbol, scale: Scale) -> list[tuple[int, SpanEnd]]:
    if not isinstance(hypothesis, INEQUALITIES):
        return []
    return [
        (sign, SpanEnd(value, strict))
        for value, side, strict in bounds_on(x, hypothesis, scale.nonnegative)
        if (sign := scale.sign(side)) and not value.has(x)
    ]


def positive_part(value: Expr, scale: Scale) -> Expr:
    """An end that may be negative has the order of a positive variable only where it is not."""
    return value if scale.nonnegative(value) else maximum(value, 0)


def extreme(side: int, values: tuple[Expr, ...], region: Claim, budget: Budget) -> Expr:
    """The largest (+1) or the least (-1), without the values that never decide it."""
    head = sp.Max if side > 0 else sp.Min
    kept: list[Expr] = []
    for value in values:
        factor, rest = value.as_coeff_Mul()
        kept += [factor * a for a in rest.args] if rest.func is head and factor > 0 else [value]
    for value in list(kept := list(dict.fromkeys(kept))):
        beaten = (relation(side * value, "<=", side * other) for other in kept if other != value)
        if any(holds(test, region, budget) for test in beaten):
            kept.remove(value)
    return build(head, *kept)
