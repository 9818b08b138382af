"""A loop's term on a range of its indices, at one point, and its value term by term."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from .. import reals
from ..boundary_values import mending
from ..program import Body, NumberTable, Program
from ..reals import NAN, Real

# A loop over at most this many indices is run term by term.
SHORT_LOOP = 300
# Algebra on an edge is slow, and a hypothesis that ties at every index is for the prover.
_FEW_TRIES, _MANY_TRIES = 6, 200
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
        """The loop's value, term by term. What does not vary is computed once."""
        assert self.last is not None
        body, (combine, result) = self.body, _FOLDS[op]
        if self.last < self.first:
            return result
        registers = body.registers([fmpq(self.first), *self.outer])
        step = mending(self.balls, body, registers, _FEW_TRIES if op == "forall" else _MANY_TRIES)
        (result,) = body.fill(step, registers, body.steps)
        for index in range(self.first + 1, self.last + 1):
            registers[0] = fmpq(index)
            result = combine(result, *body.fill(step, registers, body.varying_steps))
        return result
