"""No claim that brute force can break may be proved.

The attack shares no code with the engine: it reads SymPy trees in floats, with short sequences,
vectors in the plane and three equally likely outcomes, and walks towards a counterexample.
"""

import math
import operator
import random

import numpy as np
import pytest
import sympy as sp
from sympy.core.function import AppliedUndef

from benchmarks.soundness_claims import row_of
from benchmarks.strategies import for_examples, mutants
from boundcalc.terms.nodes import BINDERS, Expect, ForAll, Indicator, MaxOver, MinOver, dot, norm

OUTCOMES = range(3)
REALS = [-2, -1, -0.5, 0, 0, 0.125, 0.25, 0.5, 0.5, 0.75, 1, 1, 1.5, 2, 3, 8]
INTEGERS = [-1, 0, 1, 1, 2, 2, 3, 4, 6]
FOLDS = {sp.Sum: sum, sp.Product: math.prod, MaxOver: max, MinOver: min, ForAll: all}
FUNCTIONS = {
    sp.Add: lambda *x: sum(x), sp.Mul: lambda *x: math.prod(x), sp.Pow: math.pow,
    sp.Max: max, sp.Min: min, sp.Abs: abs, sp.exp: math.exp, sp.log: math.log, sp.sin: math.sin,
    sp.floor: math.floor, sp.ceiling: math.ceil, sp.gamma: math.gamma, Indicator: float,
    sp.factorial: lambda n: math.gamma(n + 1), norm: np.linalg.norm,
    sp.binomial: lambda n, k: math.comb(round(n), round(k)), dot: lambda u, v: np.sum(u * v),
    sp.And: lambda *x: all(x), sp.Or: lambda *x: any(x),
}  # fmt: skip
ORDERS = {sp.Le: operator.le, sp.Lt: operator.lt, sp.Ge: operator.ge, sp.Gt: operator.gt,
          sp.Eq: operator.eq, sp.Ne: operator.ne}  # fmt: skip


class World:
    """Values for all the names, drawn when first asked for."""

    def __init__(self, names, rng):
        self.names, self.rng, self.values, self.read = names, rng, {}, []

    def draw(self, name):
        if name in self.names.vectors:
            return np.array(self.rng.choices(REALS, k=2), float)
        return self.rng.choice(INTEGERS if name in self.names.integers else REALS)

    def key(self, node, indices, outcome):
        args = (np.round(self.value(arg, indices, outcome), 9) + 0.0 for arg in node.args)
        place = tuple(tuple(np.atleast_1d(arg)) for arg in args)
        return node.name, place, outcome if node.name in self.names.random else None

    def value(self, node, indices, outcome):
        if node in indices:
            return indices[node]
        if isinstance(node, sp.Symbol | AppliedUndef):
            self.read.append(key := self.key(node, indices, outcome))
            if key not in self.values:
                self.values[key] = self.draw(node.name)
            return self.values[key]
        if not node.args:
            return bool(node) if node in (sp.true, sp.false) else float(node)
        if isinstance(node, BINDERS):
            terms = (self.value(node.args[0], each, outcome) for each in self.span(node, indices))
            return FOLDS[node.func](list(terms))
        if isinstance(node, Expect):
            seen = [[self.value(c, indices, o) for c in node.args[1:]] for o in OUTCOMES]
            alike = [o for o in OUTCOMES if all(map(np.allclose, seen[o], seen[outcome]))]
            return sum(self.value(node.args[0], indices, o) for o in alike) / len(alike)
        if isinstance(node, sp.Piecewise):
            chosen = next(value for value, test in node.args if self.value(test, indices, outcome))
            return self.value(chosen, indices, outcome)
        args = [self.value(arg, indices, outcome) for arg in node.args]
        if node.func not in ORDERS:
            return FUNCTIONS[node.func](*args)
        difference, size = np.max(np.abs(args[0] - args[1])), max(np.max(np.abs(a)) for a in args)
        if 0 < difference < 1e-7 * (1 + size):
            raise ArithmeticError("too close to call")
        return ORDERS[node.func](*((difference, 0) if node.func in (sp.Eq, sp.Ne) else args))

    def span(self, binder, indices):
        index, lo, hi = binder.args[1]
        first, last = (self.value(end, indices, 0) for end in (lo, hi))
        if first % 1 or last % 1 or not last - first < 100:
            raise ArithmeticError("not a short range")
        return [{**indices, index: n} for n in range(int(first), int(last) + 1)]

    def instances(self, formula, indices):
        if isinstance(formula, ForAll):
            for each in self.span(formula, indices):
                yield from self.instances(formula.args[0], each)
        elif isinstance(formula, sp.And):
            for part in formula.args:
                yield from self.instances(part, indices)
        else:
            yield from ((formula, indices, o) for o in (OUTCOMES if self.names.random else [0]))

    def mend(self, hypothesis):
        """Change one value to suit the first instance that fails; False if none fails."""
        for formula, indices, outcome in self.instances(hypothesis, {}):
            self.read = []
            if not self.value(formula, indices, outcome):
                side = formula.args[0]
                own = isinstance(side, sp.Symbol | AppliedUndef) and not self.names.is_integer(side)
                if own and formula.func in (sp.Eq, sp.Le, sp.Ge) and self.rng.random() < 0.8:
                    target = self.value(formula.rhs, indices, outcome) * 1.0
                    shape = self.value(side, indices, outcome) * 0
                    self.values[self.key(side, indices, outcome)] = target + shape
                else:
                    self.shake()
                return True
        return False

    def shake(self):
        for key in self.rng.sample(self.read, min(1, len(self.read))):
            self.values[key] = self.draw(key[0])


def is_breakable(claim, rng, moves=300):
    for move in range(moves):
        if move % 100 == 0:
            world = World(claim.names, rng)
        try:
            if not any(map(world.mend, claim.given)):
                world.read = []
                if not all([world.value(*case) for case in world.instances(claim.goal, {})]):  # noqa: C419
                    return True
                world.shake()
        except (ArithmeticError, ValueError, StopIteration):
            world.shake()
    return False


@pytest.mark.parametrize("family", ["vectors", "sequences", "expectations", "sums"])
def test_no_broken_variant_of_a_true_claim_is_proved(family, corpus, proof_of):
    def is_broken(variant):
        broken = not variant.goal.has(sp.oo) and is_breakable(variant, random.Random(1))
        assert not (broken and proof_of(variant, "QUICK"))
        return broken

    assert sum(for_examples(mutants(list(map(row_of, corpus(family)))), 20, is_broken)) >= 4
