"""The form in which the searches hold a hypothesis or a goal."""

from collections.abc import Sequence
from typing import NamedTuple

from ..kernel.polynomials import ONE, Poly
from ..kernel.sign_sets import above_zero
from ..kernel.statements import Sign, has_sign


class Inequality(NamedTuple):
    """`poly > 0` if strict, and otherwise `poly ≥ 0`."""

    poly: Poly
    strict: bool = False

    @property
    def negation(self) -> "Inequality":
        return Inequality(-self.poly, not self.strict)


ABSURD = Inequality(-ONE)
Clause = Sequence[Sequence[Inequality]]  # all the facts of at least one of its options hold


def stated(fact: Inequality) -> Sign:
    return has_sign(fact.poly, above_zero(fact.strict))
