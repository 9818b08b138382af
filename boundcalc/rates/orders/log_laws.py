"""The laws that tie the level of a logarithm to that of its argument.

If x is unbounded, so is log x, and its level is below every multiple of that of x. If log y is of
lower order than log x, then y is below every power of x. If they are of the same order, then y lies
between two powers of x.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from ...algebra.reasons import Reason, using
from ...kernel.magnitudes import below
from ...kernel.rules.connectives import assume
from ...kernel.rules.orders import (
    below_one,
    below_powers,
    bounded_log,
    log_of_reciprocal,
    split_order,
)
from ...kernel.theorems import Theorem
from .monomials import (
    ONE,
    SMALL,
    TINY,
    Clause,
    Grounds,
    LevelRow,
    Monomial,
    as_exponent,
    as_product,
    chained,
)


@dataclass(frozen=True)
class LogOrder:
    """|log(argument)| has the order `size`, wherever either is unbounded."""

    argument: Monomial
    size: Monomial
    law: Reason = field(compare=False)  # the kernel's `LogOf`

    def turned(self, side: int) -> "LogOrder":
        """For side −1, with the reciprocal as its argument."""
        if side > 0:
            return self
        return LogOrder(self.argument**-1, self.size, lambda: log_of_reciprocal(self.law()))


def _supposing(small: Monomial, large: Monomial, holds: bool = True) -> Theorem:
    return assume(below(as_product(small), as_product(large), holds))


def _by_cases(small: Monomial, large: Monomial, yes: Theorem, no: Theorem) -> Theorem:
    return split_order(below(as_product(small), as_product(large)), yes, no)


def _below_a_power(small: Monomial, x: LogOrder, *lesser: LogOrder) -> Theorem:
    theorem = below_powers(x.law(), as_exponent(TINY), tuple(each.law() for each in lesser))
    return chained((small,), (x.argument**TINY,), [theorem])


@lru_cache(maxsize=256)
def growth_law(logarithm: LogOrder) -> Clause:
    x, size = logarithm.argument, logarithm.size
    reasons: dict[LevelRow, Reason] = {
        LevelRow(size**-1): lambda: bounded_log(logarithm.law(), True)
    }
    reasons[LevelRow(size, True)] = partial(_supposing, size, ONE, False)
    for turned in map(logarithm.turned, (1, -1)):
        y = turned.argument
        reasons[LevelRow(y**-1)] = partial(_supposing, y, ONE)
        reasons[LevelRow(y, True)] = partial(_supposing, y, ONE, False)
        reasons[LevelRow(y**TINY / size)] = partial(_below_a_power, size, turned)

    def unbounded(y: Monomial, branch: Theorem) -> Theorem:
        """Were the logarithm bounded, so would its argument be."""
        bounded = chained((y,), (ONE,), [bounded_log(logarithm.law(), False)])
        clash = using(below_one(as_product(y), ((),)), bounded)
        return _by_cases(size, ONE, clash, branch)

    def join(branches: Sequence[Theorem]) -> Theorem:
        level, rising, falling = branches
        not_rising = _by_cases(x**-1, ONE, level, unbounded(x**-1, falling))
        return _by_cases(x, ONE, not_rising, unbounded(x, rising))

    bounded = (LevelRow(x), LevelRow(x**-1), LevelRow(size**-1))
    moving = (
        (LevelRow(size, True), LevelRow(y**TINY / size), LevelRow(y, True)) for y in (x, x**-1)
    )
    return Clause((bounded, *moving), Grounds(lambda row, _: reasons[row](), join))


@lru_cache(maxsize=256)
def comparison_law(first: LogOrder, second: LogOrder) -> Clause:
    """For arguments that are turned so as to be large, if they are unbounded."""
    options: list[tuple[LevelRow, ...]] = [
        (LevelRow(each.argument**-1),) for each in (first, second)
    ]
    reasons: dict[LevelRow, Reason] = {}
    leads: dict[tuple[LevelRow, ...], Reason] = {}
    alike: list[LevelRow] = []
    laws: dict[LevelRow, tuple[Reason, Reason]] = {}
    for one, other in ((first, second), (second, first)):
        x, y, ratio = one.argument, other.argument, one.size / other.size
        options.append((LevelRow(ratio, True), LevelRow(x**TINY / y)))
        alike += [LevelRow(ratio), LevelRow(x / y**SMALL)]
        reasons[LevelRow(x**-1)] = partial(_supposing, x, ONE)
        reasons[LevelRow(x, True)] = partial(_supposing, x, ONE, False)
        reasons[LevelRow(ratio, True)] = partial(_supposing, one.size, other.size, False)
        leads[options[-1]] = partial(_below_a_power, y, one, other)
        reasons[LevelRow(ratio)] = partial(_supposing, other.size, one.size)
        reasons[LevelRow(x / y**SMALL)] = partial(_supposing, y**SMALL, x)
        laws[LevelRow(x / y**SMALL)] = other.law, one.law

    def reason(row: LevelRow, case: Sequence[LevelRow]) -> Theorem:
        """With equal arguments, one row stands in two options, for different reasons."""
        return (reasons.get(row) or leads[tuple(case[-2:])])()

    def join(branches: Sequence[Theorem]) -> Theorem:
        x_bounded, y_bounded, x_leads, y_leads, level = branches
        theorem = _by_cases(second.size, first.size, level, y_leads)
        theorem = _by_cases(first.size, second.size, theorem, x_leads)
        theorem = _by_cases(second.argument, ONE, y_bounded, theorem)
        return _by_cases(first.argument, ONE, x_bounded, theorem)

    return Clause((*options, tuple(alike)), Grounds(reason, join, laws))
