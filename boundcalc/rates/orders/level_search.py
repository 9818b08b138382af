"""Search for levels that meet a set of facts; where there are none, a claim is proved.

The rows are solved at one sample of the constants. A solution that breaks a fact splits the
search over that fact's options. A contradiction is then replayed with the constants symbolic, and
the search goes on in any range of them where it fails.
"""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import combinations
from math import gcd, lcm
from typing import NamedTuple, TypeVar

from flint import fmpq
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Reason
from ...kernel.theorems import Theorem, require
from .constant_cells import Cell
from .contradictions import Refutation, Setting, by_cases, by_weights
from .linear import Constraint, solve
from .log_laws import LogOrder, comparison_law, growth_law
from .monomials import (
    SMALL,
    TINY,
    Clause,
    Kind,
    LevelRow,
    Monomial,
    OrderAtom,
    Unsupported,
    canonical,
)
from .parametric import Outcome, outcomes

_STAND_INS = {SMALL: fmpq(1, 2**24), TINY: fmpq(1, 2**48)}
Unknown = TypeVar("Unknown", bound=Hashable)
_DEEPEST = 80


class Solution(NamedTuple):
    """Levels that break no fact: a sketch of a path on which the claim may fail."""

    cell: Cell
    rows: tuple[LevelRow, ...]
    logarithms: tuple[LogOrder, ...]
    values: dict[Hashable, fmpq]

    def level(self, monomial: Monomial) -> fmpq:
        terms = (number(e, self.cell) * self.values.get(a, 0) for a, e in monomial.powers.items())
        return sum(terms, fmpq(0))

    def meets(self, row: LevelRow) -> bool:
        level = self.level(row.monomial)
        return bool(level > 0 if row.strict else level >= 0)

    def option_met(self, clause: Clause) -> tuple[LevelRow, ...] | None:
        return next((rows for rows in clause.options if all(map(self.meets, rows))), None)


def number(exponent: Expr, cell: Cell) -> fmpq:
    """An exponent at the cell's sample."""
    if exponent.is_Rational:
        return fmpq(exponent.p, exponent.q)
    plain, small, factor = apart(exponent)
    return cell.number(plain) + (cell.number(factor) * _STAND_INS[small] if small else 0)


@lru_cache(maxsize=4096)
def apart(exponent: Expr) -> tuple[Expr, Expr, Expr]:
    """(a, small, b) for an exponent a + small·b."""
    for small in _STAND_INS:
        if exponent.has(small):
            plain = exponent.xreplace({small: 0 * small})
            return plain, small, canonical(exponent.xreplace({small: small**0}) - plain)
    return exponent, None, None


def integer_row(coefficients: Mapping[Unknown, fmpq]) -> dict[Hashable, int]:
    scale = lcm(*(int(c.q) for c in coefficients.values()))
    whole: dict[Hashable, int] = {
        unknown: int(c * scale) for unknown, c in coefficients.items() if c
    }
    common = gcd(*whole.values())
    return {unknown: c // common for unknown, c in whole.items()}


class _Clash(NamedTuple):
    rows: frozenset[LevelRow]
    sources: tuple[Boolean, ...]
    refutation: Refutation


# A bit for each row that ruled out all levels, and how they did; -1 and None if some were found.
_Ending = tuple[int, Refutation | None]


@dataclass
class Memory:
    """What the searches on one scale share."""

    # Sets of rows that the facts rule out on a cell, with the hypotheses that may be the cause.
    clashes: dict[Cell, list[_Clash]] = field(default_factory=dict)
    integers: dict[tuple[Cell, Monomial], dict[Hashable, int]] = field(default_factory=dict)


class LevelSearch:
    """One search. Afterwards, `sources` holds the hypotheses that its contradictions used."""

    def __init__(
        self,
        clauses: list[Clause],
        logarithms: Iterable[LogOrder],
        cell: Cell,
        steps: int,
        memory: Memory,
    ) -> None:
        self.cell, self.steps, self.memory = cell, steps, memory
        self.clauses, self.logarithms = list(clauses), list(logarithms)
        self.sources: dict[Boolean, None] = {}
        self._refutation: Refutation | None = None
        self.ranges: dict[Boolean, None] = {}
        self.used_logarithms = False
        seen: set[OrderAtom] = set()
        for clause in self.clauses:  # grows as atoms bring in their own facts
            for atom in (a for rows in clause.options for r in rows for a in r.monomial.powers):
                if atom not in seen:
                    seen.add(atom)
                    self._introduce(atom)
        self.clauses.sort(key=lambda clause: len(clause.options))

    def _introduce(self, atom: OrderAtom) -> None:
        self.clauses += atom.facts
        if atom.inner is not None and atom.law:
            own = Monomial.of(atom)
            pair = (atom.inner, own) if atom.kind is Kind.LOG else (own, atom.inner)
            self.logarithms.append(LogOrder(*pair, atom.law))

    def solutions(self) -> Iterator[Solution]:
        path = [(row, c) for c in self.clauses if len(c.options) == 1 for row in c.options[0]]
        _, self._refutation = yield from self._explore(self.cell, path, 0)

    def absurdity(
        self, supposed: Mapping[LevelRow, Reason], nonzero: Callable[[OrderAtom], bool]
    ) -> Theorem:
        """The contradiction, once no solution was found. The `supposed` rows have no grounds."""
        require(self._refutation, "the orders can be met")
        assert self._refutation
        units = (c for c in reversed(self.clauses) if len(c.options) == 1)
        rows = {r: partial(c.grounds.row, r, ()) for c in units if c.grounds for r in c.options[0]}
        return self._refutation(Setting({**rows, **supposed}, nonzero, {}))

    def _explore(
        self, cell: Cell, path: list[tuple[LevelRow, Clause]], depth: int
    ) -> Generator[Solution, None, _Ending]:
        self.steps -= 1
        if self.steps < 0 or depth > _DEEPEST:
            raise Unsupported
        cell.budget.check()
        rows = tuple(row for row, _ in path)
        if known := self._recalled(cell, rows):
            return known
        found = solve([self._inequality(row, cell, 1 << n) for n, row in enumerate(rows)])
        if isinstance(found, int):
            core = {row: clause for n, (row, clause) in enumerate(path) if found >> n & 1}
            parts, exceptions = self._parts(list(core), cell), dict[Cell, Refutation]()
            for part in (part for part, weights in parts if weights is None):
                if part is cell:
                    raise Unsupported
                more, refutation = yield from self._explore(part, path, depth + 1)
                found |= more
                exceptions |= {part: refutation} if refutation else {}
            self.sources |= {c.source: None for c in core.values() if c.source is not None}
            self.ranges |= dict.fromkeys(cell.splits)
            refutation = partial(by_weights, list(core), cell, parts, exceptions)
            return self._learnt(cell, rows, found, refutation)
        solution = Solution(cell, rows, tuple(self.logarithms), found)
        broken = next((c for c in self._choices(solution) if not solution.option_met(c)), None)
        if broken is None:
            yield solution._replace(rows=(*rows, *self._chosen(solution)))
            return -1, None
        inherited, used = (1 << len(path)) - 1, 0
        excluded: list[LevelRow] = []
        branches = []
        for option in broken.options:
            added = (*excluded, *option)
            longer = [*path, *((row, broken) for row in added)]
            core_bits, refutation = yield from self._explore(cell, longer, depth + 1)
            if core_bits & inherited == core_bits:
                return core_bits, refutation
            used |= core_bits if core_bits < 0 else core_bits & inherited
            branches += [(added, refutation)] if refutation else []
            if len(option) == 1:
                excluded.append(option[0].negated())
        return self._learnt(cell, rows, used, partial(by_cases, broken, branches))

    def _learnt(
        self, cell: Cell, rows: tuple[LevelRow, ...], core: int, why: Refutation
    ) -> _Ending:
        if core > 0:
            clash = frozenset(row for n, row in enumerate(rows) if core >> n & 1)
            self.memory.clashes.setdefault(cell, []).append(_Clash(clash, tuple(self.sources), why))
        return core, None if core < 0 else why

    def _recalled(self, cell: Cell, rows: tuple[LevelRow, ...]) -> _Ending | None:
        present = frozenset(rows)
        for clash, sources, refutation in self.memory.clashes.get(cell, ()):
            if clash <= present:
                self.sources |= dict.fromkeys(sources)
                return sum(1 << rows.index(row) for row in clash), refutation
        return None

    def _inequality(self, row: LevelRow, cell: Cell, source: int) -> Constraint:
        key = cell, row.monomial
        if key not in self.memory.integers:
            powers = row.monomial.powers.items()
            self.memory.integers[key] = integer_row({atom: number(e, cell) for atom, e in powers})
        return Constraint(self.memory.integers[key], row.strict, source)

    def _parts(self, core: list[LevelRow], cell: Cell) -> list[Outcome]:
        """Where rows that clash at the sample do so too; nothing if that is plainly everywhere."""
        parts = [apart(e) for row in core for e in row.monomial.powers.values()]
        self.used_logarithms |= any(small for _, small, _ in parts)
        # A row with TINY holds for its stand-in too. One with SMALL holds only in the limit.
        if all(a.is_Rational and (not s or (s == TINY and b.is_Rational)) for a, s, b in parts):
            return []
        return outcomes(core, cell)

    def _chosen(self, solution: Solution) -> Iterator[LevelRow]:
        for clause in self._choices(solution):
            yield from solution.option_met(clause) or ()

    def _choices(self, solution: Solution) -> Iterator[Clause]:
        yield from (clause for clause in self.clauses if len(clause.options) != 1)
        yield from map(growth_law, self.logarithms)
        unbounded = [
            each.turned(1 if level > 0 else -1)
            for each in self.logarithms
            if (level := solution.level(each.argument))
        ]
        yield from (comparison_law(*two) for two in combinations(unbounded, 2))
