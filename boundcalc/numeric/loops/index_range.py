"""A loop's term on a range of its indices, at one point, and its value term by term."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from .. import reals
from ..exact_algebra import ExactArithmetic
from ..program import Body, NumberTable, Program
from ..reals import NAN, Real

# A loop over at most this many indices is run term by term.
SHORT_LOOP = 300
# Algebra is slow, and a hypothesis that ties at every index is for the prover.
_FEW_TRIES, _MANY_TRIES = 6, 1000
_FOLDS = {
    "sum": (reals.add, reals.ZERO),
    "product": (reals.multiply, reals.ONE),
    "maxover": (reals.maximum, NAN),
    "minover": (reals.minimum, NAN),
    "forall": (reals.conjunction, True),
}


class IndexRange(NamedTuple):
    balls: NumberTable
    body: Body
    outer: Sequence[Real]  # the body's inputs after the index
    first: int
    last: int | None  # None for an endless one
    passed: int = 0  # indices of the whole range that lie before these

    @property
    def length(self) -> float:
        return math.inf if self.last is None else self.last - self.first + 1

    @property
    def head(self) -> "IndexRange":
        """The first index alone."""
        return self._replace(last=self.first)

    def at(self, index: int, program: Program) -> list[Real]:
        """The outputs of a program with the body's inputs."""
        return program.run(self.balls.apply, [fmpq(index), *self.outer])

    def fold(self, op: str) -> Real:
        """The loop's value, term by term."""
        combine, empty = _FOLDS[op]
        terms = self._terms(_FEW_TRIES if op == "forall" else _MANY_TRIES)
        return reduce(combine, terms, next(terms, empty))

    def _terms(self, tries: int) -> Iterator[Real]:
        """What does not vary is computed once.

        At t = n, log(t) − log(n) is a ball around 0, and its root or floor would spoil a whole sum.
        Such a term is computed again with algebra, until that fails.
        """
        assert self.last is not None
        body = self.body
        registers = body.registers([None, *self.outer])
        roundings = [n for n in body.steps if body.instructions[n].op in ("floor", "ceil")]
        for index in range(self.first, self.last + 1):
            registers[0] = fmpq(index)
            steps = body.steps if index == self.first else body.varying_steps
            (term,) = body.fill(self.balls.apply, registers, steps)
            if tries and (_is_lost(term) or any(type(registers[n]) is arb for n in roundings)):
                arithmetic = ExactArithmetic(self.balls)
                (term,) = arithmetic.run(body, [index, *self.outer])
                tries = 0 if arithmetic.in_doubt or _is_lost(term) else tries - 1
            yield term


def _is_lost(term: Real) -> bool:
    return term is None or (type(term) is arb and term.is_nan())
