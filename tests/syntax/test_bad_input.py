"""Whatever is typed, the answer is a formula or a BoundcalcError."""

import contextlib
import random
import re

import pytest
import sympy as sp

from boundcalc.core.errors import BoundcalcError, LimitError
from boundcalc.syntax.printing.to_latex import latex
from boundcalc.syntax.printing.to_text import text
from boundcalc.syntax.reader import parse, read_claim
from boundcalc.terms.claims import Names
from boundcalc.terms.nodes import Held

PAST_A_LIMIT = {
    "brackets": "(" * 20_000 + "x" + ")" * 20_000,
    "braces": "{" * 20_000 + "x" + "}" * 20_000,
    "powers": "9^" * 5_000 + "9",
    "logarithms": r"\log" * 5_000 + " x",
    "accents": r"\hat" * 5_000 + " x",
    "variables": "+".join(f"x{n}" for n in range(12_000)),
    "subscripts": "+".join(f"x_{{{n}}}" for n in range(10_001)),
    "length": "x+" * 60_000 + "x",
    "digits": "1" * 5_000,
    "exponent": "1e999999999",
    "bits": "1e3000*" * 100 + "1",
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_limits(name):
    with pytest.raises(LimitError):
        parse(PAST_A_LIMIT[name])


def test_a_small_object_that_is_vast_when_written_out():
    node = sp.Symbol("x")
    for _ in range(40):
        node = sp.Function("f")(node, node, evaluate=False)
    with pytest.raises(LimitError):
        parse(node)


@pytest.mark.parametrize(
    "typed",
    ["9^9^9^9", "0.999^10000000", "factorial(10^9)", "1e99999", "e^(1e100*log(2))",
     "log(pi^pi^pi^pi^pi^pi - 1)", "sqrt(10^3000 + 1)", "12^(1000000007/1000000009)",
     "log(exp(exp(exp(100))) - exp(exp(exp(99))))"],
)  # fmt: skip
def test_vast_numbers_are_held_and_read_back(typed):
    number = parse(typed)
    assert number.has(Held)
    assert parse(text(number)) == number
    assert parse(latex(number)) == number


SEEDS = [
    "Sum(dot(g, g)/t, (t, 1, T)) <= log(T, 2)^2 implies x > 0",
    "r[t+1] <= max(r_t, (t, 1, T)) + |x|! for t in 1..T",
    "cases((1/x, x in (0, 1]), (0, otherwise)) = O(Expect(norm(g)² | x))",
    r"\begin{align} \sum_{t=1}^T \|\hat g_t\|_2^2 &\le \frac12 \\ &\quad + \log^2 T \end{align}",
    r"\mathbb{E}_t\left[ x^\top y \mid z \right] \le {a \over b} \quad \forall t \in [T]",
    r"\begin{cases} \sqrt[3]{x} & \text{if } x > 0 \\ \nabla f(x) & \text{else} \end{cases} = 1",
    "norm factorial Expect pi",
]
PIECES = re.compile(r"\\[A-Za-z]+|\\.|[A-Za-z]+|.")


def test_mutated_formulas_raise_nothing_else():
    rng = random.Random(0)
    names = Names(vectors=frozenset("g"), random=frozenset("g"))
    pool = PIECES.findall(" ".join(SEEDS))
    accepted = 0
    for _ in range(1500):
        pieces = PIECES.findall(rng.choice(SEEDS))
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(pieces))
            pieces[at : at + rng.randint(0, 2)] = rng.sample(pool, rng.randint(0, 1))
        with contextlib.suppress(BoundcalcError):
            formula = parse("".join(pieces))
            accepted += bool(text(formula) and latex(formula))
            read_claim("".join(pieces), [], names)
    assert accepted > 100


@pytest.mark.parametrize("spelling", [r"\arg\min", r"\argmax", r"\operatorname*{arg\,min}"])
def test_a_minimiser_is_refused_as_one(spelling):
    with pytest.raises(BoundcalcError, match="only as a whole side"):
        parse(spelling + "_x f")
