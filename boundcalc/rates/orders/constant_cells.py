"""Ranges of the constants, split wherever the sign of an exponent changes."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

import sympy as sp
from flint import fmpq
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...core.budget import Budget, Effort
from ...numeric.exact import sign_at, truth_at
from ...prove.scalar import prove_scalar
from ...terms.build import relation, substitute
from ...terms.claims import Claim, Names
from ...terms.derivatives import differentiated
from .monomials import Unsupported, canonical
from .region_signs import RegionSigns, signs_on

Point = dict[Symbol, Expr]
_RELATION_OF = {1: ">", 0: "=", -1: "<"}


class Cell:
    """The values of the constants that meet `given`; `splits` are the conditions added later."""

    def __init__(
        self,
        given: tuple[Boolean, ...],
        names: Names,
        budget: Budget,
        splits: tuple[Boolean, ...] = (),
        sample: Point | None = None,
    ) -> None:
        self.given, self.names, self.budget, self.splits = given, names, budget, splits
        self._sample: Point = sample or {}
        self._pieces: dict[Expr, list[tuple[int, Cell]]] = {}
        self._numbers: dict[Expr, fmpq] = {}

    @cached_property
    def _signs(self) -> RegionSigns:
        return signs_on(self.given, self.names)

    @cached_property
    def _fixed(self) -> Point:
        """The constants that an equation pins to a number."""
        fixed: Point = {}
        for equation in self.given:
            if isinstance(equation, sp.Eq):
                gap = substitute(equation.lhs - equation.rhs, fixed)
                if len(gap.free_symbols) == 1:
                    (x,) = gap.free_symbols
                    if (root := linear_root(gap, x)) is not None:
                        fixed[x] = root
        return fixed

    def sample(self, symbols: set[Symbol]) -> Point:
        """Values that meet the conditions, for these constants and any that they are tied to."""
        while missing := symbols - self._sample.keys():
            group, conditions = self._tied_to({min(missing, key=str)})
            found = self._search(group, conditions, dict.fromkeys(group, sp.S.One))
            if found is None:
                raise Unsupported
            self._sample = self._sample | found
        return self._sample

    def number(self, constant: Expr) -> fmpq:
        """The value at the sample, rounded if irrational. It only ever guides a search."""
        if constant not in self._numbers:
            self._numbers[constant] = _rational(constant, self.sample(constant.free_symbols))
        return self._numbers[constant]

    def sign(self, constant: Expr) -> int | None:
        """The sign, if it is the same throughout."""
        signs = {sign for sign, _ in self.split(constant)}
        return signs.pop() if len(signs) == 1 else None

    def nonnegative(self, constant: Expr) -> bool:
        return all(sign >= 0 for sign, _ in self.split(constant))

    def split(self, constant: Expr) -> list[tuple[int, "Cell"]]:
        """Cells that cover this one, each with the sign that the formula has on it."""
        if constant.is_Rational:
            return [((constant.p > 0) - (constant.p < 0), self)]
        if constant not in self._pieces:
            self._pieces[constant] = self._split(canonical(substitute(constant, self._fixed)))
        return self._pieces[constant]

    def _split(self, constant: Expr) -> list[tuple[int, "Cell"]]:
        if not constant.free_symbols:
            if (sign := sign_at(constant, {})) is None:
                raise Unsupported
            return [(sign, self)]
        for sign in (1, -1):
            if self._signs.positive(sign * constant):
                return [(sign, self)]
        factors = _factors(constant)
        if len(factors) == 1 and factors[0][1] == 1:
            return list(self._split_irreducible(constant))
        pieces = [(1, self)]
        for factor, degree in factors:
            pieces = [
                (sign * own ** abs(degree), part)
                for sign, cell in pieces
                for own, part in (cell.split(factor) if sign else [(1, cell)])
            ]
        return pieces

    def _split_irreducible(self, constant: Expr) -> Iterator[tuple[int, "Cell"]]:
        group, conditions = self._tied_to(constant.free_symbols)
        start = {x: value for x, value in self.sample(group).items() if x in group}
        found = []
        for sign, symbol in _RELATION_OF.items():
            if sign and self._signs.nonnegative(-sign * constant):
                continue
            condition = readable(constant, symbol)
            narrowed = [*conditions, condition]
            point = _nearby_point(narrowed, start, self.names)
            if point is None:
                denial = Claim(sp.false, tuple(narrowed), self.names)
                if prove_scalar(denial, self.budget.at(Effort.NORMAL)):
                    continue
                point = self._search(group, narrowed, start)
            if point is None:
                raise Unsupported
            found.append((sign, condition, point))
        for sign, condition, point in found:
            given, splits = (*self.given, condition), (*self.splits, condition)
            part = Cell(given, self.names, self.budget, splits, self._sample | point)
            part._pieces = {c: [(p[0][0], part)] for c, p in self._pieces.items() if len(p) == 1}
            part._pieces |= {constant: [(sign, part)], canonical(-constant): [(-sign, part)]}
            yield sign, self if len(found) == 1 else part

    def _tied_to(self, symbols: set[Symbol]) -> tuple[set[Symbol], list[Boolean]]:
        conditions = [c for c in self.given if c.free_symbols & symbols]
        group = symbols.union(*(c.free_symbols for c in conditions))
        return (group, conditions) if group == symbols else self._tied_to(group)

    def _search(self, group: set[Symbol], conditions: list[Boolean], start: Point) -> Point | None:
        if (point := _nearby_point(conditions, start, self.names)) is not None:
            return point
        from ...refute.counterexamples import find_point

        region = Claim(sp.true, tuple(conditions), self.names)
        found = find_point(region, self.budget.at(Effort.NORMAL))
        return None if found is None else {x: found.get(x.name, sp.S.One) for x in group}


def linear_root(gap: Expr, x: Symbol) -> Expr | None:
    """Where a formula vanishes, if it is a·x + b with a free of x."""
    offset, rest = gap.as_independent(x, as_Add=True)
    slopes = [term.as_independent(x, as_Add=False) for term in sp.Add.make_args(rest)]
    if all(part == x for _, part in slopes):
        return -offset / sp.Add(*(slope for slope, _ in slopes))
    return None


def readable(constant: Expr, symbol: str) -> Boolean:
    """`constant symbol 0`, solved for its only constant or with no negative term."""
    flipped = {">": "<", "<": ">", "=": "="}[symbol]
    if len(constant.free_symbols) == 1:
        (x,) = constant.free_symbols
        if (root := linear_root(constant, x)) is not None:
            return relation(
                x, symbol if sign_at(differentiated(constant, x), {}) == 1 else flipped, root
            )
    negative = sp.Add(*(t for t in sp.Add.make_args(constant) if t.could_extract_minus_sign()))
    if not (constant - negative).free_symbols:
        return relation(-negative, flipped, constant - negative)
    return relation(constant - negative, symbol, -negative)


@lru_cache(maxsize=1024)
def _factors(constant: Expr) -> list[tuple[Expr, int]]:
    if constant.is_Add and all(term.as_coeff_Mul()[1].is_Atom for term in constant.args):
        return [(constant, 1)]
    factored = sp.factor(constant)
    pairs = [factor.as_base_exp() for factor in sp.Mul.make_args(factored)]
    if all(degree.is_Integer for _, degree in pairs) and any(
        b.is_Add or b.is_Atom for b, _ in pairs
    ):
        whole = [base for base, _ in pairs if base.is_Add and canonical(base + constant) == 0]
        if not whole:
            return [(base, int(degree)) for base, degree in pairs]
    return [(constant, 1)]


def _nearby_point(conditions: list[Boolean], start: Point, names: Names) -> Point | None:
    """A point that meets the conditions and differs from `start` in at most one constant."""

    def meets(point: Point) -> bool:
        return all(truth_at(condition, point) for condition in conditions)

    if meets(start):
        return start
    for x in sorted(start, key=str):
        others = {y: value for y, value in start.items() if y != x}
        gaps = (substitute(c.lhs - c.rhs, others) for c in conditions if c.is_Relational)
        roots = (linear_root(gap, x) for gap in gaps if gap.has(x))
        edges = sorted({root for root in roots if root is not None and root.is_Rational})
        trials = {sp.Integer(2), sp.S.Half, *edges, *((a + b) / 2 for a, b in pairwise(edges))}
        trials |= {sp.floor(edge) + 1 for edge in edges} | {sp.ceiling(edge) - 1 for edge in edges}
        # A value on an edge is often special, so the inside is tried first.
        for value in sorted(trials, key=lambda v: (v in edges, v.q, abs(v.p), -v)):
            if (value.is_Integer or x.name not in names.integers) and meets(others | {x: value}):
                return others | {x: value}
    return None


def _rational(constant: Expr, point: Point) -> fmpq:
    """Irrational parts are rounded one by one, so that linear relations between them survive."""
    if constant.is_Rational:
        return fmpq(constant.p, constant.q)
    if constant.is_Symbol:
        return _rational(point[constant], point)
    if constant.is_Add or constant.is_Mul:
        total = fmpq(int(constant.is_Mul))
        for part in (_rational(arg, point) for arg in constant.args):
            total = total * part if constant.is_Mul else total + part
        return total
    if constant.is_Pow and constant.exp.is_Integer and (base := _rational(constant.base, point)):
        return base ** int(constant.exp)
    if constant.free_symbols:
        return _rational(canonical(substitute(constant, point)), point)
    value = constant.evalf(20)
    if not (value.is_Float and 1e-9 < abs(value) < 1e9):
        raise Unsupported
    return _rational(sp.Rational(value).limit_denominator(10**9), point)
