"""A linear program whose coefficients are formulas in some parameters.

It is solved in floats at one sample of the parameters. The few columns that it uses there are
independent, so their multipliers can be solved for as formulas. The other samples then show where
those keep their signs.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....algebra.linear import cheapest
from ....numeric.floats import Array
from ....terms.build import relation
from ....terms.linear_algebra import greatest, least, opnorm
from ....terms.nodes import Expect, norm
from ..contexts.atoms import atoms, collect, gap, outer_symbols, unique
from ..contexts.context import Context
from ..contexts.linear_forms import linear_form, sides_of
from ..contexts.lowest_terms import tidy
from ..contexts.parameter_values import ParameterValues
from .gram import Basis

_MOST_PROGRAMS = 4
_MOST_DIRECTIONS = 18
_MOST_SCALES = 4
_TINY = 1e-9


class Addend(NamedTuple):
    """An amount that is not negative: by a fact, or because it is a square or has that sign."""

    amount: Expr
    fact: Boolean | None = None


class Multipliers(NamedTuple):
    found: dict[Addend, Expr]
    # The coefficients that cancel only under the hypotheses on the parameters.
    left: dict[Expr, Expr]

    @property
    def signed(self) -> list[Expr]:
        return [c for addend, c in self.found.items() if not isinstance(addend.fact, sp.Eq)]


class ParametricProgram:
    def __init__(self, ctx: Context, target: Expr, basis: Basis, facts: Sequence[Boolean]) -> None:
        self.ctx, self.target, self.coordinates = ctx, target, cache(basis.coordinates)
        self._has_vectors, self._is_unknown = cache(self._with_vectors), cache(self._unknown)
        amounts = (target, *map(gap, facts))
        terms = [pair for each in amounts for pair in collect(each, self._has_vectors).items()]
        self._sides = unique(side for monomial, _ in terms for side in sides_of(monomial) or ())
        self._singles = unique(v for side in self._sides for v in self.coordinates(side))
        factors = [c for monomial, c in terms if monomial != 1]
        factors += [c for side in self._sides for c in self.coordinates(side).values()]
        # What multiplies an inner product or a function's value. Any other number is an unknown.
        held = ((*atoms(c), *sorted(outer_symbols(c), key=str)) for c in unique(factors))
        self._parameters = unique(p for each in held for p in each)
        self.values = ParameterValues(ctx, self._parameters, self._has_vectors)
        self._terms = cache(lambda amount: collect(amount, self._is_unknown))
        self._vector = cache(self._at_samples)
        self._addends = [
            Addend(sign * gap(fact), fact)
            for fact in facts
            for sign in (1, -1)[: 1 + isinstance(fact, sp.Eq)]
            if self._is_unknown(gap(fact))
        ]
        amounts = (sp.S.One, target, *(addend.amount for addend in self._addends))
        self._keys = unique(k for each in amounts for k in self._terms(each) if not sides_of(k))
        plain = (key for key in self._keys if not isinstance(key, AppliedUndef))
        self._addends += [Addend(key) for key in plain if ctx.evident(key, ">=", 0)]

    def _with_vectors(self, node: Expr) -> bool:
        """An eigenvalue or an operator norm counts as a parameter."""
        if node.func in (least, greatest, opnorm) or not node.args:
            return node.is_Symbol and self.ctx.names.is_vector(node)
        is_vector = isinstance(node, AppliedUndef) and node.name in self.ctx.names.vectors
        return is_vector or isinstance(node, Expect) or any(map(self._has_vectors, node.args))

    def _unknown(self, node: Expr) -> bool:
        held = {*atoms(node), *outer_symbols(node)}
        return self._has_vectors(node) or not held <= {*self._parameters}

    def _at_samples(self, vector: Expr) -> Array:
        """A row of coordinates for each sample."""
        rows = np.zeros((self.values.count, len(self._singles)))
        for single, scale in collect(vector, self.ctx.names.is_vector).items():
            for v, c in self.coordinates(single).items():
                if v in self._singles:
                    rows[:, self._singles.index(v)] += self.values(scale) * self.values(c)
        return rows

    def _column(self, amount: Expr, sample: int) -> Array:
        numbers, gram = np.zeros(len(self._keys)), np.zeros((len(self._singles),) * 2)
        for monomial, c in self._terms(amount).items():
            if sides := sides_of(monomial):
                left, right = (self._vector(side)[sample] for side in sides)
                gram += self.values(c)[sample] * left[:, None] * right
            else:
                numbers[self._keys.index(monomial)] = self.values(c)[sample]
        return np.concatenate([numbers, (gram + gram.T)[np.triu_indices(len(gram))]])

    def solve(self, likely: Sequence[Expr]) -> Multipliers | Boolean | None:
        """Multipliers that serve at every sample, or else a condition under which some do.

        The squares are those of the vectors that occur and of `likely` ones, and then of pairs.
        """
        ctx, answers = self.ctx, list[tuple[int, Boolean]]()
        own = (side for monomial in self._terms(self.target) for side in sides_of(monomial) or ())
        vectors = [*unique((*own, *self._singles, *self._sides, *likely, *self._balanced()))]
        scales = (p**n for p in self._parameters[:_MOST_SCALES] for n in (1, -1))
        with np.errstate(all="ignore"):
            for sizes in ([], [sp.S.One], [sp.S.One, sp.S(2), sp.S.Half, *scales]):
                waiting = list(self.values.order)
                for _ in range(_MOST_PROGRAMS):
                    ctx.work.budget.check()
                    if not (found := waiting and self._at(waiting[0], vectors, sizes)):
                        break
                    valid, condition = self._validity(found, waiting[0])
                    if valid.all():
                        return found
                    answers += [] if condition is None else [(int(valid.sum()), condition)]
                    waiting = [sample for sample in waiting[1:] if not valid[sample]]
                if answers and not waiting:
                    break
        return max(answers, key=lambda pair: pair[0])[1] if answers else None

    def _balanced(self) -> Iterator[Expr]:
        """cu + dv and cu − dv, where the target has c²‖u‖² and d²‖v‖²."""
        roots = []
        for monomial, c in self._terms(self.target).items():
            powers = [factor.as_base_exp() for factor in sp.Mul.make_args(tidy(c)) if factor != -1]
            root = sp.Mul(*(base ** (exponent / 2) for base, exponent in powers))
            plain = all(each.exp.is_Integer for each in root.atoms(sp.Pow))
            if plain and monomial.is_Pow and (sides := sides_of(monomial)):
                roots.append(root * sides[0])
        yield from (u + sign * v for u, v in combinations(roots, 2) for sign in (1, -1))

    def _at(self, sample: int, vectors: list[Expr], sizes: list[Expr]) -> Multipliers | None:
        single = np.array([self._vector(v)[sample] for v in vectors])
        single = single.reshape(len(vectors), len(self._singles))
        first, second = np.triu_indices(min(len(vectors), _MOST_DIRECTIONS), 1)
        steps = [sign * size for size in sizes for sign in (1, -1)]
        pairs = (single[first] + self.values(step)[sample] * single[second] for step in steps)
        rows, (i, j) = np.concatenate([single, *pairs]), np.triu_indices(len(self._singles))
        squares = np.hstack([np.zeros((len(rows), len(self._keys))), 2 * rows[:, i] * rows[:, j]])
        columns = np.vstack([*(self._column(a.amount, sample) for a in self._addends), squares])

        def addend(n: int) -> Addend:
            if n < len(self._addends):
                return self._addends[n]
            if (n := n - len(self._addends)) < len(vectors):
                return Addend(norm(vectors[n]) ** 2)
            step, pair = divmod(n - len(vectors), len(first))
            return Addend(norm(vectors[first[pair]] + steps[step] * vectors[second[pair]]) ** 2)

        used = _support(columns, self._column(self.target, sample))
        return None if used is None else self._exactly(list(map(addend, used)), sample)

    def _exactly(self, used: list[Addend], sample: int) -> Multipliers | None:
        """By elimination, with pivots that are not zero at the sample. None keys the target."""
        rows: dict[Expr, dict[Addend | None, Expr]] = {}
        for addend in (*used, None):
            amount = addend.amount if addend else self.target
            for key, c in linear_form(amount, self._is_unknown, self.coordinates).items():
                if (c := tidy(c)) != 0:
                    rows.setdefault(key, {})[addend] = c
        pivots: list[tuple[Addend, dict[Addend | None, Expr]]] = []
        while len(pivots) < len(used):
            if not (pivot := min(self._pivots(rows, sample), key=lambda p: p[0], default=None)):
                return None
            _, key, addend = pivot
            scale = rows[key].pop(addend)
            pivots.append((addend, row := {a: c / scale for a, c in rows.pop(key).items()}))
            for other in (other for other in rows.values() if addend in other):
                factor = other.pop(addend)
                for a, c in row.items():
                    other[a] = tidy(other.get(a, sp.S.Zero) - factor * c)
                    if other[a] == 0:
                        del other[a]
        found: dict[Addend, Expr] = {}
        for addend, row in reversed(pivots):
            known = (c * found[other] for other, c in row.items() if other)
            found[addend] = tidy(row.get(None, sp.S.Zero) - sp.Add(*known))
        left = {key: row[None] for key, row in rows.items() if None in row}
        return Multipliers({a: found[a] for a in used if found[a] != 0}, left)

    def _pivots(
        self, rows: dict[Expr, dict[Addend | None, Expr]], sample: int
    ) -> Iterator[tuple[tuple[bool, int], Expr, Addend]]:
        for key, row in rows.items():
            for addend, c in row.items():
                if addend and abs(self.values(c)[sample]) > _TINY:
                    yield (c.has(sp.Add), len(row) - (None in row)), key, addend

    def _validity(self, answer: Multipliers, sample: int) -> tuple[Array, Boolean | None]:
        """At which samples the multipliers serve, and a sign that tells one of the others apart."""
        signs, conditions = self.values.signs, []
        valid = np.ones(self.values.count, bool)
        for c in answer.left.values():
            valid &= signs(c) == 0
        for c in answer.found.values() if valid.all() else ():
            wrong = np.isnan(signs(c)) | ((signs(c) < 0) & (c in answer.signed))
            valid &= ~wrong
            for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(c)):
                side, strict = signs(base)[sample], bool(exponent.is_negative)
                if abs(side) == 1 and (signs(base)[wrong] * side < strict).any():
                    conditions.append(relation(int(side) * base, ">" if strict else ">=", 0))
        return valid, next(iter(conditions), None)


def _support(columns: Array, target: Array) -> list[int] | None:
    """Earlier columns are preferred. Each is a row of the array."""
    sizes = abs(np.nan_to_num(columns, nan=np.inf)).max(axis=1)
    live = np.flatnonzero((sizes > _TINY) & np.isfinite(sizes))
    if not (size := abs(target).max()) > _TINY:
        return []
    scaled = columns[live] / sizes[live, None]
    which, where = np.nonzero(abs(scaled) > _TINY)
    starts = np.searchsorted(which, np.arange(len(live)))
    arrays = (target / size, 1 + np.log1p(live) / 4, starts, where, scaled[which, where])
    weights = cheapest(*(array.tolist() for array in arrays))
    return [int(live[n]) for n, weight in enumerate(weights) if weight > _TINY] or None
