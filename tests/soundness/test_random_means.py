"""Random claims about expectations, with a random integer and a filtration.

Each claim is made false on a finite space, which is evaluated here in plain fractions, and its
hypotheses true there. Since the hypotheses are near misses of the goal, they tempt the prover.
"""

import os
import re
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from boundcalc.core.budget import Budget, Effort
from boundcalc.prove.prover import prove
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.claims import Names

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
    return rng.choice(choices + [("t", lambda o, t: t[o] if t is space.N else t)] * 4 * inside)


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


def consequences(space, text, value, top):
    """What `text <= top for t in 1..T` seems to give: a formula, its value and its bound."""
    at_n = re.sub(r"(?<!\w)t(?!\w)", "N", text)

    def mean(inner):
        return lambda o: space.mean(inner, lambda _: None, o)

    if "(t, 1" not in text and "past[t]" not in text and at_n != text:
        # Here N is put for t in the text, under any expectation too.
        yield at_n, lambda o: value(o, space.N), top
        yield f"Expect({at_n})", mean(lambda o: value(o, space.N)), top


def false_claims(rng):
    space = Space(rng)
    text, value = term(rng, space, rng.randint(1, 2), True)
    top = max(value(o, t) for o in OUTCOMES for t in range(1, 4))
    given = ["1 <= N <= T", "T >= 3", f"{text} <= {top} for t in 1..T"]
    goals = list(consequences(space, text, value, top))
    if rng.random() < 0.3:
        other, second = term(rng, space, 2, False)
        goals.append((other, lambda o, second=second: second(o, None), rng.choice((0, top))))
    for goal, at, bound in goals:
        if any(at(o) > bound for o in OUTCOMES):
            yield f"{goal} <= {bound}", given


@pytest.mark.parametrize("seed", range(int(os.environ.get("BOUNDCALC_SEEDS", 1))))
def test_a_claim_that_fails_on_a_finite_space_is_not_proved(seed):
    rng = Random(seed)
    claims = [claim for _ in range(100) for claim in false_claims(rng)]
    assert len(claims) > 10
    for goal, given in claims:
        claim = read_claim(goal, given, NAMES)
        assert prove(claim, Budget.of(600, Effort.QUICK)) is None, (goal, given)
