"""The laws that tie the level of a logarithm to that of its argument.

A logarithm is bounded exactly if its argument is of order 1. If x is unbounded, log x is below
every power of x. So is y, if log y is of lower order than log x; and if log y is of no higher
order, then x is above some power of y.
"""

from dataclasses import dataclass, field
from functools import lru_cache, partial

from ...algebra.reasons import Later, Reason, using
from ...kernel import polynomials
from ...kernel.magnitudes import LogOf
from ...kernel.rules.connectives import assume
from ...kernel.rules.orders import below_powers, bounded_log, log_of_power
from ...kernel.sequents import Sequent
from .monomials import (
    ONE,
    SMALL,
    TINY,
    Clause,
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

        def law() -> Sequent:
            own = LogOf(as_product(self.argument), as_product(self.size))
            return using(log_of_power(own, -polynomials.ONE), self.law())

        return self if side > 0 else LogOrder(self.argument**-1, self.size, Later(law))


def _below_a_power(small: Monomial, x: LogOrder, *lesser: LogOrder) -> Clause:
    def why() -> Sequent:
        theorem = below_powers(x.law(), as_exponent(TINY), tuple(each.law() for each in lesser))
        return chained((small,), (x.argument**TINY,), [theorem])

    far_above = (LevelRow(x.size, each.size, strict=True) for each in lesser)
    row = LevelRow(x.argument**TINY, small)
    return Clause((LevelRow(x.argument, strict=True), *far_above), {row: Later(why)})


@lru_cache(maxsize=256)
def growth_laws(log: LogOrder) -> list[Clause]:
    rows = LevelRow(ONE, log.size), LevelRow(ONE, log.argument), LevelRow(log.argument)

    def why(position: int) -> Sequent:
        return bounded_log(log.law(), position)

    facts = [(row, Later(partial(why, position))) for position, row in enumerate(rows)]
    return [
        *(_below_a_power(log.size, log.turned(side)) for side in (1, -1)),
        Clause(rows[1:], dict(facts[:1])),
        Clause(rows[:1], dict(facts[1:])),
    ]


@lru_cache(maxsize=512)
def comparison_laws(x: LogOrder, y: LogOrder) -> list[Clause]:
    """For arguments that are turned so as to be large, if they are unbounded."""
    row = LevelRow(x.argument, y.argument**SMALL)
    conditions = LevelRow(x.argument, strict=True), LevelRow(x.size, y.size)
    # `small_enough` removes this supposition, by the two laws.
    some_power = Clause(conditions, {row: lambda: assume(row.statement)}, laws=(y.law, x.law))
    return [_below_a_power(y.argument, x, y), some_power]
