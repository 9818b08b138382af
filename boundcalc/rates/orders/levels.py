"""Search for levels that meet a set of facts; where there are none, a claim is proved.

The rows are solved at one sample of the constants. A solution that breaks a fact splits the
search over that fact's options. A contradiction is then replayed with the constants symbolic, and
the search goes on in any range of them where it fails.

Logarithms obey three laws. If x is unbounded, so is log x, and its level is below every multiple
of that of x. If log y is of lower order than log x, then y is below every power of x. If they are
of the same order, then y lies between two powers of x.
"""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from math import gcd, lcm
from typing import Any, NamedTuple

from flint import fmpq

from .constant_cells import Cell
from .linear import Inequality, solve
from .monomials import SMALL, TINY, Atom, Clause, Kind, Monomial, Row, Unsupported, canonical
from .parametric import cells_with_solutions

_STAND_INS = {SMALL: fmpq(1, 2**24), TINY: fmpq(1, 2**48)}
_DEEPEST = 80


class Logarithm(NamedTuple):
    """|log(argument)| has the order `size`, wherever either is unbounded."""

    argument: Monomial
    size: Monomial


class Solution(NamedTuple):
    """Levels that break no fact: a sketch of a path on which the claim may fail."""

    cell: Cell
    rows: tuple[Row, ...]
    logarithms: tuple[Logarithm, ...]
    values: dict[Any, fmpq]

    def level(self, monomial: Monomial) -> fmpq:
        terms = (number(e, self.cell) * self.values.get(a, 0) for a, e in monomial.powers.items())
        return sum(terms, fmpq(0))

    def meets(self, row: Row) -> bool:
        level = self.level(row.monomial)
        return bool(level > 0 if row.strict else level >= 0)

    def option_met(self, clause: Clause) -> tuple[Row, ...] | None:
        return next((rows for rows in clause.options if all(map(self.meets, rows))), None)


def number(exponent: Any, cell: Cell) -> fmpq:
    """An exponent at the cell's sample."""
    if exponent.is_Rational:
        return fmpq(exponent.p, exponent.q)
    plain, small, factor = apart(exponent)
    return cell.number(plain) + (cell.number(factor) * _STAND_INS[small] if small else 0)


@lru_cache(maxsize=4096)
def apart(exponent: Any) -> tuple[Any, Any, Any]:
    """(a, small, b) for an exponent a + small·b."""
    for small in _STAND_INS:
        if exponent.has(small):
            plain = exponent.xreplace({small: 0 * small})
            return plain, small, canonical(exponent.xreplace({small: small**0}) - plain)
    return exponent, None, None


def integer_row(coefficients: dict[Any, fmpq]) -> dict[Any, int]:
    scale = lcm(*(int(c.q) for c in coefficients.values()))
    whole = {unknown: int(c * scale) for unknown, c in coefficients.items() if c}
    common = gcd(*whole.values())
    return {unknown: c // common for unknown, c in whole.items()}


@dataclass
class Memory:
    """What the searches on one scale share."""

    # Sets of rows that the facts rule out on a cell, with the hypotheses that may be the cause.
    clashes: dict[Cell, list[tuple[frozenset[Row], tuple[Any, ...]]]] = field(default_factory=dict)
    integers: dict[tuple[Cell, Monomial], dict[Any, int]] = field(default_factory=dict)


class Search:
    """One search. Afterwards, `reasons` holds the hypotheses that its contradictions used."""

    def __init__(
        self,
        clauses: list[Clause],
        logarithms: Iterable[Logarithm],
        cell: Cell,
        steps: int,
        memory: Memory,
    ) -> None:
        self.cell, self.steps, self.memory = cell, steps, memory
        self.clauses, self.logarithms = list(clauses), list(logarithms)
        self.reasons: dict[Any, None] = {}
        self.ranges: dict[Any, None] = {}
        self.used_logarithms = False
        seen: set[Atom] = set()
        for clause in self.clauses:  # grows as atoms bring in their own facts
            for atom in (a for rows in clause.options for r in rows for a in r.monomial.powers):
                if atom not in seen:
                    seen.add(atom)
                    self._introduce(atom)
        self.clauses.sort(key=lambda clause: len(clause.options))

    def _introduce(self, atom: Atom) -> None:
        self.clauses += atom.facts
        if atom.inner is not None and atom.kind in (Kind.LOG, Kind.EXP):
            own = Monomial.of(atom)
            pair = (atom.inner, own) if atom.kind is Kind.LOG else (own, atom.inner)
            self.logarithms.append(Logarithm(*pair))

    def solutions(self) -> Iterator[Solution]:
        units = [c for c in self.clauses if len(c.options) == 1]
        yield from self._explore(self.cell, [(r, c.reason) for c in units for r in c.options[0]], 0)

    def _explore(
        self, cell: Cell, path: list[tuple[Row, Any]], depth: int
    ) -> Generator[Solution, None, int]:
        """Yields the solutions, and returns a bit for each row that ruled the others out."""
        self.steps -= 1
        if self.steps < 0 or depth > _DEEPEST:
            raise Unsupported
        cell.budget.check()
        rows = tuple(row for row, _ in path)
        if (known := self._recalled(cell, rows)) is not None:
            return known
        outcome = solve([self._inequality(row, cell, 1 << n) for n, row in enumerate(rows)])
        if isinstance(outcome, int):
            core = [entry for n, entry in enumerate(path) if outcome >> n & 1]
            for part in self._exceptions([row for row, _ in core], cell):
                if part is cell:
                    raise Unsupported
                outcome |= yield from self._explore(part, path, depth + 1)
            self.reasons |= {reason: None for _, reason in core if reason is not None}
            self.ranges |= dict.fromkeys(cell.splits)
            return self._learnt(cell, rows, outcome)
        solution = Solution(cell, rows, tuple(self.logarithms), outcome)
        broken = next((c for c in self._choices(solution) if not solution.option_met(c)), None)
        if broken is None:
            yield solution._replace(rows=(*rows, *self._chosen(solution)))
            return -1
        inherited, used = (1 << len(path)) - 1, 0
        excluded: list[Row] = []
        for option in broken.options:
            added = [(row, broken.reason) for row in (*excluded, *option)]
            core_bits = yield from self._explore(cell, path + added, depth + 1)
            if core_bits & inherited == core_bits:
                return core_bits
            used |= core_bits if core_bits < 0 else core_bits & inherited
            if len(option) == 1:
                excluded.append(option[0].negated())
        return self._learnt(cell, rows, used)

    def _learnt(self, cell: Cell, rows: tuple[Row, ...], core: int) -> int:
        if core > 0:
            clash = frozenset(row for n, row in enumerate(rows) if core >> n & 1)
            self.memory.clashes.setdefault(cell, []).append((clash, tuple(self.reasons)))
        return core

    def _recalled(self, cell: Cell, rows: tuple[Row, ...]) -> int | None:
        present = frozenset(rows)
        for clash, reasons in self.memory.clashes.get(cell, ()):
            if clash <= present:
                self.reasons |= dict.fromkeys(reasons)
                return sum(1 << rows.index(row) for row in clash)
        return None

    def _inequality(self, row: Row, cell: Cell, source: int) -> Inequality:
        key = cell, row.monomial
        if key not in self.memory.integers:
            powers = row.monomial.powers.items()
            self.memory.integers[key] = integer_row({atom: number(e, cell) for atom, e in powers})
        return Inequality(self.memory.integers[key], row.strict, source)

    def _exceptions(self, core: list[Row], cell: Cell) -> list[Cell]:
        """Where rows that contradict each other at the sample do not."""
        parts = [apart(e) for row in core for e in row.monomial.powers.values()]
        self.used_logarithms |= any(small for _, small, _ in parts)
        # A row with TINY holds for its stand-in too. One with SMALL holds only in the limit.
        if all(a.is_Rational and (not s or (s == TINY and b.is_Rational)) for a, s, b in parts):
            return []
        return cells_with_solutions(core, cell)

    def _chosen(self, solution: Solution) -> Iterator[Row]:
        for clause in self._choices(solution):
            yield from solution.option_met(clause) or ()

    def _choices(self, solution: Solution) -> Iterator[Clause]:
        yield from (clause for clause in self.clauses if len(clause.options) != 1)
        yield from map(_growth_law, self.logarithms)
        unbounded = [
            Logarithm(argument if level > 0 else argument**-1, size)
            for argument, size in self.logarithms
            if (level := solution.level(argument))
        ]
        yield from (_comparison_law(*two) for two in combinations(unbounded, 2))


@lru_cache(maxsize=256)
def _growth_law(logarithm: Logarithm) -> Clause:
    x, size = logarithm
    bounded = (Row(x), Row(x**-1), Row(size**-1))
    moving = ((Row(size, True), Row(y**TINY / size), Row(y, True)) for y in (x, x**-1))
    return Clause((bounded, *moving))


@lru_cache(maxsize=256)
def _comparison_law(first: Logarithm, second: Logarithm) -> Clause:
    (x, x_size), (y, y_size) = first, second
    alike = (Row(x_size / y_size), Row(y_size / x_size), Row(x / y**SMALL), Row(y / x**SMALL))
    return Clause(
        (
            (Row(x**-1),),
            (Row(y**-1),),
            (Row(x_size / y_size, True), Row(x**TINY / y)),
            (Row(y_size / x_size, True), Row(y**TINY / x)),
            alike,
        )
    )
