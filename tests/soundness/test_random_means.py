"""Random claims about expectations, with a random integer and a filtration.

Each claim is made false on a finite space, which is evaluated here in plain fractions, and its
hypotheses true there. Since the hypotheses are near misses of the goal, they tempt the prover.
"""

import os
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from boundcalc.core.budget import Budget, Effort
from boundcalc.core.claims import Names
from boundcalc.prove.prover import prove
from boundcalc.syntax.reader import read_claim

OUTCOMES = list(product((0, 1), repeat=2))
NAMES = Names().adding(integers=["N", "T"], random=["X", "N"], sequences=["X", "a"])


class Space:
    """Two tosses of a coin. past[t] knows t − 1 of them."""

    def __init__(self, rng):
        self.chance = {o: Fraction(rng.randint(1, 3)) for o in OUTCOMES}
        self.X = {(t, o): Fraction(rng.randint(-2, 2)) for t in range(1, 4) for o in OUTCOMES}
        self.N = {o: rng.randint(1, 3) for o in OUTCOMES}

    def mean(self, value, known, outcome):
        alike = [o for o in OUTCOMES if known(o) == known(outcome)]
        return sum(self.chance[o] * value(o) for o in alike) / sum(self.chance[o] for o in alike)


def index(rng, space, inside):
    """Here and below, a formula is its text and its value at an outcome and an index t."""
    choices = [("N", lambda o, t: space.N[o]), ("1", lambda o, t: 1), ("T", lambda o, t: 3)]
    return rng.choice(choices + [("t", lambda o, t: t)] * 4 * inside)


def term(rng, space, depth, inside):
    at, place = index(rng, space, inside)
    kind = rng.choice("XXXN" if not depth else "EEEPPCSSM*+IX")
    if kind in "XN":
        return (f"X[{at}]", lambda o, t: space.X[place(o, t), o]) if kind == "X" else (at, place)
    text, value = term(rng, space, depth - 1, inside or kind in "SM")
    if kind in "SM":
        end, last = index(rng, space, False)
        head, fold = ("Sum", sum) if kind == "S" else ("max", max)
        return (
            f"{head}({text}, (t, 1, {end}))",
            lambda o, t: fold(value(o, s) for s in range(1, last(o, t) + 1)),
        )
    if kind in "*+":
        other, second = term(rng, space, 0, inside)
        join = (lambda a, b: a * b) if kind == "*" else (lambda a, b: a + b)
        return f"({text} {kind} {other})", lambda o, t: join(value(o, t), second(o, t))
    if kind == "I":
        return f"Indicator(N = 1)*{text}", lambda o, t: (space.N[o] == 1) * value(o, t)
    if kind == "E":
        given, known = "", lambda o, t: None
    elif kind == "C" or at == "N":
        given, known = " | N", lambda o, t: space.N[o]
    else:
        given, known = f" | past[{at}]", lambda o, t: o[: place(o, t) - 1]
    return (
        f"Expect({text}{given})",
        lambda o, t: space.mean(lambda p: value(p, t), lambda p: known(p, t), o),
    )


def false_claim(rng):
    space = Space(rng)
    given = ["1 <= N <= T", "T >= 3"]
    for _ in range(6):
        text, value = term(rng, space, rng.randint(0, 2), True)
        top = max(value(o, t) for o in OUTCOMES for t in range(1, 4))
        given.append(f"{text} <= {top} for t in 1..T")
    (left, small), (right, large) = (term(rng, space, rng.randint(1, 3), False) for _ in range(2))
    if rng.random() < 0.6:
        right, large = "0", lambda o, t: 0
    gap = max(small(o, None) - large(o, None) for o in OUTCOMES)
    return f"{left} < {right} + {gap}", [*given, "T <= 3"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("BOUNDCALC_SEEDS", 1))))
def test_a_claim_that_fails_on_a_finite_space_is_not_proved(seed):
    rng = Random(seed)
    for _ in range(15):
        goal, given = false_claim(rng)
        claim = read_claim(goal, given, NAMES)
        assert prove(claim, Budget.of(600, Effort.QUICK)) is None, (goal, given)
