"""What the printers write, the reader reads back as the same SymPy object."""

import random

import pytest
import sympy as sp

from boundcalc.syntax.building.order_terms import WrittenO
from boundcalc.syntax.printing.to_latex import latex
from boundcalc.syntax.printing.to_text import text
from boundcalc.syntax.reader import Scope, parse, read
from boundcalc.terms.build import build, relation
from boundcalc.terms.nodes import (
    BigO,
    Expect,
    ForAll,
    Indicator,
    MaxOver,
    dot,
    function,
    norm,
    sequence,
)

NAMES = sp.symbols(
    "x y T L n E O f theta gamma Gamma delta eta_1 b_prime G_star L_bar sigma_dif mu_S L_max "
    "w_1_star L_cal rho_hat_2 loss L0 lambda"
)
NUMBERS = [
    *map(sp.Rational, ["1", "2", "3", "-1", "12", "1/2", "-3/4", "1e9", "3e-12"]),
    sp.E,
    sp.pi,
]
EXPONENTS = [*map(sp.Rational, ["2", "-1", "1/2", "-1/2", "3/2", "-2", "1/3", "10"])]
UNARY = [sp.log, sp.log, sp.exp, sp.gamma, sp.Abs, sp.floor, sp.ceiling, sp.factorial, sp.sin,
         sp.tanh, sp.atan, norm, Expect]  # fmt: skip
k = sp.Symbol("k")


def random_formula(rng, depth, leaves=NAMES):
    def sub(more=()):
        return random_formula(rng, depth - 1, (*leaves, *more))

    def symbolic():
        value = sub()
        return value if value.free_symbols else value + rng.choice(NAMES)

    def test():
        sign = rng.choice(["<", "<=", ">=", "=", "!="])
        return relation(rng.choice(leaves) + 1, sign, rng.choice(NUMBERS))

    def over_index():
        head = rng.choice([sp.Sum, sp.Product, MaxOver])
        return build(head, sub([k, sequence("r")(k), sequence("r")(k + 1)] * 6), (k, 1, NAMES[2]))

    if depth == 0:
        return rng.choice(NUMBERS if rng.random() < 0.3 else leaves)
    makers = [
        *[lambda: sub() + sub(), lambda: sub() - sub(), lambda: sub() * sub()] * 2,
        *[lambda: sub() / symbolic(), lambda: sub() * sub() * sub()] * 2,
        *[lambda: build(rng.choice(UNARY), symbolic()), sub] * 3,
        *[lambda: build(sp.Pow, symbolic(), rng.choice(EXPONENTS))] * 2,
        lambda: build(sp.Pow, rng.choice([symbolic(), sp.Integer(2)]), symbolic()),
        lambda: build(rng.choice([sp.Max, sp.Min, sp.binomial, dot]), symbolic(), symbolic()),
        lambda: rng.choice([Indicator(test()), BigO(sub()), function("h")(sub(), sub())]),
        lambda: build(sp.Piecewise, (sub(), test()), (sub(), sp.true)),
        over_index,
    ]
    return rng.choice(makers)()


def random_statement(rng):
    def link():
        sides = (random_formula(rng, 1) + rng.choice(NAMES) for _ in range(2))
        return relation(next(sides), rng.choice(["<", "<=", ">", "="]), next(sides))

    return rng.choice(
        [
            lambda: build(rng.choice([sp.And, sp.Or, sp.Implies]), link(), link()),
            lambda: build(sp.Or, link(), build(sp.And, link(), link())),
            lambda: ForAll(relation(sequence("r")(k), "<=", link().rhs), (k, 0, sp.oo)),
            lambda: build(sp.And, ForAll(link(), (k, 1, NAMES[2] - 1)), link()),
        ]
    )()


def samples(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        node = random_statement(rng) if rng.random() < 0.15 else random_formula(rng, 3)
        if not node.has(sp.nan, sp.zoo, sp.I):
            yield node


@pytest.mark.parametrize("show", [text, latex])
def test_printed_formulas_read_back(show):
    for node in samples(seed=0, count=400):
        # A bound with O(·) that is written backwards is turned round, however it arrives.
        meant = read(node, Scope(infers_functions=True)).value if node.has(BigO) else node
        back = parse(show(node), sequences=["r"], functions=["h"])
        assert back.replace(WrittenO, lambda size, _: BigO(size)) == meant, show(node)
