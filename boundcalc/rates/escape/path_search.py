"""Find a path in the region on which the ratio of two formulas is unbounded.

Paths are proposed, moved into the region, and only then confirmed by their series.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, islice, product
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.solving import bounds_on, solutions
from ...algebra.trees import INEQUALITIES
from ...core.budget import Budget
from ...terms.build import build, substitute
from ...terms.nodes import size
from ..orders.asymptotics import Growth, Limits, S
from ..orders.level_search import Solution
from ..orders.monomials import Unsupported, units_in
from ..orders.region_pieces import RegionPiece, scale_of
from ..orders.scale import Scale
from .level_paths import Path, sketched_paths

_MOVES = 14  # tried to bring one path into the region
_FIRST_PATHS = 12
_FACTORS = tuple(map(sp.Rational, ("1/2", "2", "1/8", "8")))


class Escaped(Exception):
    """A confirmed path; `ratio` is None where the right side is zero all along it."""

    def __init__(self, path: Path, ratio: Growth | None, solution: Solution | None = None) -> None:
        super().__init__()
        self.path, self.ratio, self.solution = path, ratio, solution


class _Push(NamedTuple):
    x: Symbol
    value: Expr
    upward: bool = True


class Hunt:
    """The search for an escape from formulas[0] ≲ formulas[1]; it raises `Escaped`."""

    def __init__(self, whole: RegionPiece, budget: Budget) -> None:
        self.whole, self.names, self.budget = whole, whole.names, budget
        everything = sp.Tuple(*whole.formulas, *whole.given)
        self.symbols = sorted(everything.free_symbols.difference(units_in(everything)), key=str)
        integers = any(x.name in self.names.integers for x in self.symbols)
        self.limits = Limits(budget, units_in(everything), integers)
        self.at_an_edge: Escaped | None = None
        self._has_wandered = False
        self._tried: set[frozenset[Any]] = set()
        self._truths: dict[Boolean, bool] = {}

    def follow(self, piece: RegionPiece, scale: Scale, solution: Solution) -> None:
        """Try the paths that the levels suggest."""
        with suppress(Unsupported):
            constants = {x for x in self.symbols if scale.is_constant(x)} - piece.solved.keys()
            sample = solution.cell.sample(constants)
            paths = [
                {x: substitute(value, sample) for x, value in path.items()} | sample
                for path in sketched_paths(scale, solution)
            ]
            for path in paths:
                self._try(_simplest(path), piece, solution)
            if not self._has_wandered:
                self.wander(_FIRST_PATHS)
            # An exponential is sensitive to constant factors, which levels do not see.
            if scale.thorough or any(map(_is_sensitive, piece.formulas)):
                moving = [x for x in paths[0] if not scale.is_constant(x)]
                for factor, x in product(_FACTORS[: 4 if scale.thorough else 2], moving):
                    self._try(paths[0] | {x: factor * paths[0][x]}, piece, solution)

    def wander(self, most: int) -> None:
        """Try simple paths, those that move the fewest names first."""
        self._has_wandered, piece = True, self.whole.tidied()
        free = [x for x in self.symbols if x not in piece.solved]
        menus = {x: self._menu(x, piece) for x in free}
        with suppress(Unsupported):
            sample = scale_of(piece, self.budget).cell.sample(set(filter(self._is_constant, free)))
            choices = (
                dict(zip(chosen, values, strict=True))
                for breadth, count in _growing(len(free))
                for chosen in combinations(free, count)
                for values in product(*(menus[x][:breadth] for x in chosen))
            )
            for choice in islice(choices, most):
                if any(value.has(S) for value in choice.values()):
                    start = dict.fromkeys(free, sp.S.One) | sample
                    start |= {x: value for x, value in choice.items() if value.free_symbols <= {S}}
                    self._try(start | {x: substitute(v, start) for x, v in choice.items()}, piece)

    def _is_constant(self, x: Symbol) -> bool:
        return x.name in self.names.constants

    def _menu(self, x: Symbol, piece: RegionPiece) -> list[Expr]:
        bounds = [move for h in piece.given if h.has(x) for move in _bounds(x, h)]
        if self._is_constant(x):
            edges = [move.value for move in bounds if not move.value.free_symbols]
            inside = [edge + step for edge in edges for step in (sp.Rational(1, 4), -sp.S.One / 4)]
            return list(dict.fromkeys([*edges, sp.Integer(3), *inside, sp.Integer(10)]))
        lower = any(move.upward and move.value.is_positive for move in bounds)
        upper = any(not move.upward and move.value.is_number for move in bounds)
        outward = [] if upper else [S, S**2, sp.exp(S)]
        inward = [] if lower else [1 / S, S**-2, sp.exp(-S)]
        near = [
            move.value * (1 + (1 if move.upward else -1) / S)
            for move in bounds
            if move.value != 0 and x.name not in self.names.integers
        ]
        negative = [] if any(move.upward for move in bounds) else [-S]
        return [*outward[:1], *inward[:1], *near, *negative, *outward[1:], *inward[1:]]

    def _try(self, path: Path, piece: RegionPiece, solution: Solution | None = None) -> None:
        free = [x for x in self.symbols if x not in piece.solved]
        start = {x: self._admissible(x, path.get(x, sp.S.One), upward=True) for x in free}
        if (key := frozenset(start.items())) in self._tried:
            return
        self._tried.add(key)
        for inside in islice(self._repairs(start, piece.given), 2):
            solved = {x: substitute(value, inside) for x, value in piece.solved.items()}
            with suppress(Unsupported):
                self._confirm(inside | solved, solution)

    def _admissible(self, x: Symbol, value: Expr, *, upward: bool) -> Expr:
        if x.name not in self.names.integers or self.limits.names.is_integer(value):
            return value
        head = sp.ceiling if upward else sp.floor
        return build(head, value) if value.has(S) else head(value)

    def _holds(self, hypothesis: Boolean, path: Path) -> bool:
        try:
            condition = substitute(hypothesis, path)
        except (TypeError, ValueError):  # SymPy refuses to compare what is not real
            return False
        if condition not in self._truths:
            self._truths[condition] = bool(self.limits.truth(condition))
        return self._truths[condition]

    def _repairs(self, start: Path, given: tuple[Boolean, ...]) -> Iterator[Path]:
        """Paths in the region, each made by moving names to meet the hypotheses that fail."""
        pending: list[tuple[Path, tuple[Symbol, ...]]] = [(start, ())]
        for _ in range(_MOVES + len(given)):
            if not pending:
                return
            path, moved = pending.pop()
            broken = next((h for h in given if not self._holds(h, path)), None)
            if broken is None:
                yield path
                # Only a move of another name is worth a second look.
                pending = [(p, m) for p, m in pending if m[-1:] != moved[-1:] and p[m[-1]].has(S)]
                continue
            steps = (
                (path | {move.x: value}, (*moved, move.x))
                for move in self._moves(broken, path)
                if moved.count(move.x) < 3
                and not (self._is_constant(move.x) and move.value.has(S))
                and (value := self._admissible(move.x, move.value, upward=move.upward))
                != path[move.x]
            )
            fruitful = (step for step in steps if self._holds(broken, step[0]))
            ranked = sorted(islice(fruitful, 4), key=lambda step: self._damage(step, given))
            pending += reversed(ranked)

    def _damage(self, step: tuple[Path, tuple[Symbol, ...]], given: tuple[Boolean, ...]) -> int:
        path, moved = step
        return sum(not self._holds(h, path) for h in given if h.has(moved[-1]))

    def _moves(self, hypothesis: Boolean, path: Path) -> Iterator[_Push]:
        sides = getattr(hypothesis, "args", ())
        names = sorted(
            hypothesis.free_symbols & path.keys(),
            key=lambda x: (self._is_constant(x), x not in sides, not path[x].has(S), x.name),
        )
        bounds = [
            _Push(x, substitute(value, path), upward)
            for x in names
            for _, value, upward in _bounds(x, hypothesis)
        ]
        for x, edge, upward in bounds:
            if path[x].has(S) and edge.is_positive and (factor := edge / path[x]).is_number:
                yield _Push(x, path[x] * factor, upward)
        yield from bounds
        for x, edge, upward in bounds:
            yield _Push(x, edge * 2 if upward else edge / 2, upward)
            yield _Push(x, edge + (1 if upward else -1), upward)
            yield _Push(x, edge * (sp.Rational(9, 8) if upward else sp.Rational(7, 8)), upward)
        for factor, x in product((2, sp.S.Half, 16, sp.Rational(1, 16)), names):
            yield _Push(x, path[x] * factor)

    def _confirm(self, path: Path, solution: Solution | None) -> None:
        """The only place where a path becomes a refutation."""
        for x, value in path.items():
            whole = x.name not in self.names.integers or self.limits.names.is_integer(value)
            if not whole or not value.free_symbols <= (set() if self._is_constant(x) else {S}):
                return
        small, large = (substitute(formula, path) for formula in self.whole.formulas)
        sign, top = self.limits.leading(small)
        if sign != 1:
            return
        sign, bottom = self.limits.leading(large)
        if sign in (-1, None) or (sign and self.limits.trend(top - bottom) <= 0):
            return
        if all(self._holds(hypothesis, path) for hypothesis in self.whole.given):
            if sign:
                raise Escaped(path, top - bottom, solution)
            self.at_an_edge = self.at_an_edge or Escaped(path, None)


def _growing(names: int) -> list[tuple[int, int]]:
    """(choices for each name, names that move), cheapest first."""
    plans = [(b, count) for b in (2, 4, 9) for count in range(1, min(names, 4) + 1)]
    return sorted(plans, key=lambda plan: plan[0] ** plan[1])


@lru_cache(maxsize=512)
def _bounds(x: Symbol, hypothesis: Boolean) -> list[_Push]:
    """Where x meets the hypothesis with equality, taking every factor to be positive."""
    if isinstance(hypothesis, INEQUALITIES):
        found = bounds_on(x, hypothesis, lambda _: True)
        return [_Push(x, bound.value, not bound.side.is_negative) for bound in found]
    if isinstance(hypothesis, sp.Eq | sp.Ne):
        roots = solutions(x, hypothesis.lhs - hypothesis.rhs, lambda _: True)
        return [_Push(x, root) for root in roots]
    return []


def _is_sensitive(formula: Expr) -> bool:
    variable_powers = (p for p in formula.atoms(sp.Pow) if not p.exp.is_Rational)
    return formula.has(sp.exp, sp.gamma, sp.factorial, sp.binomial) or any(variable_powers)


def _simplest(path: Path) -> Path:
    """The path with s replaced by its logarithm or by a power, where that makes it simpler."""
    forms = [path]
    while any(value.has(sp.exp) for value in forms[-1].values()) and len(forms) < 3:
        forms.append({x: substitute(value, {S: sp.log(S)}) for x, value in forms[-1].items()})
    return min(map(_with_whole_powers, forms), key=lambda form: sum(map(size, form.values())))


def _with_whole_powers(path: Path) -> Path:
    factors = (f.as_base_exp() for value in path.values() for f in sp.Mul.make_args(value))
    exponents = [e for base, e in factors if base == S and e.is_Rational]
    if not exponents or any(value.has(sp.exp) for value in path.values()):
        return path
    degree = 1 / abs(sp.gcd_list(exponents))
    return {x: substitute(value, {S: S**degree}) for x, value in path.items()}
