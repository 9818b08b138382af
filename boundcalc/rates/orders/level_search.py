"""Search for levels that meet a set of facts; where there are none, a claim is proved.

The rows are solved at one sample of the constants. A solution that breaks a fact splits the search
on each of that fact's conditions. A contradiction is then replayed with the constants symbolic, and
the search goes on in any range of them where it fails.

For log T ≲ √T with T ≥ 1, suppose that log T is far above √T. Levels 1 for log T and 0 for T meet
that row, but break the law that the logarithm of something of order 1 is bounded. Where T is
unbounded instead, log T ≲ T^ε gives the contradiction.
"""

from collections.abc import Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import permutations
from math import gcd, lcm
from typing import NamedTuple, TypeVar

from flint import fmpq
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ...algebra.elimination import Values, meets, solve
from ...algebra.linear import Vector
from ...algebra.reasons import Later, Reason
from ...kernel.polynomials import Unrepresentable
from .constant_cells import Cell
from .contradictions import IsNonzero, Outcome, by_cases, by_weights, outcomes
from .log_laws import LogOrder, comparison_laws, growth_laws
from .monomials import SMALL, TINY, Clause, Kind, LevelRow, Monomial, Unsupported, canonical

_STAND_INS = {SMALL: fmpq(1, 2**24), TINY: fmpq(1, 2**48)}
Unknown = TypeVar("Unknown", bound=Hashable)
_DEEPEST = 80


class Solution(NamedTuple):
    """Levels that break no fact: a sketch of a path on which the claim may fail."""

    cell: Cell
    rows: tuple[LevelRow, ...]
    logarithms: tuple[LogOrder, ...]
    values: Values

    def level(self, monomial: Monomial) -> fmpq:
        terms = (number(e, self.cell) * self.values.get(a, 0) for a, e in monomial.powers.items())
        return sum(terms, fmpq(0))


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


class _OnPath(NamedTuple):
    """A row on the search's path, with a bit for each supposed row that it rests on."""

    row: LevelRow
    rests_on: int
    clause: Clause | None = None  # None if the row is itself supposed


class _Clash(NamedTuple):
    rows: frozenset[LevelRow]
    sources: tuple[Boolean, ...]
    reason: Reason


# A bit for each supposed row that ruled out all levels, and why; −1 and None if some were found.
_Search = Generator[Solution, None, tuple[int, Reason | None]]


@dataclass
class Memory:
    """What the searches on one scale share."""

    nonzero: IsNonzero
    forms: dict[tuple[Cell, LevelRow], tuple[Vector, bool]] = field(default_factory=dict)
    # Sets of rows that the facts rule out on a cell, with the hypotheses that may be the cause.
    clashes: dict[Cell, list[_Clash]] = field(default_factory=dict)


class LevelSearch:
    """One search. If it finds nothing, `absurdity` says why, and `sources` by which hypotheses."""

    def __init__(
        self,
        supposed: Sequence[LevelRow],
        clauses: Iterable[Clause],
        logarithms: Iterable[LogOrder],
        cell: Cell,
        steps: int,
        memory: Memory,
    ) -> None:
        self.supposed, self.cell, self.steps, self.memory = supposed, cell, steps, memory
        self.clauses, self.logarithms = list(clauses), list(logarithms)
        self.absurdity: Reason | None = None
        self.sources: dict[Boolean, None] = {}
        self.ranges: dict[Boolean, None] = {}
        self.used_logarithms = False
        monomials = [*(row.monomial for row in supposed), *_monomials(self.clauses)]
        monomials += (log.size for log in self.logarithms)
        seen = set()
        for atom in (atom for monomial in monomials for atom in monomial.powers):
            if atom not in seen:  # it brings in its own facts, and so more atoms
                seen.add(atom)
                self.clauses += atom.facts
                monomials += _monomials(atom.facts)
                if atom.inner is not None and atom.law:
                    own = Monomial.of(atom)
                    pair = (atom.inner, own) if atom.kind is Kind.LOG else (own, atom.inner)
                    self.logarithms.append(LogOrder(*pair, atom.law))
                    monomials.append(atom.inner)
        self.clauses.sort(key=lambda clause: len(clause.conditions))

    def solutions(self) -> Iterator[Solution]:
        path = [_OnPath(row, 1 << n) for n, row in enumerate(self.supposed)]
        path += [_OnPath(row, 0, c) for c in self.clauses if not c.conditions for row in c.rows]
        _, self.absurdity = yield from self._explore(self.cell, path, 0)

    def _explore(self, cell: Cell, path: list[_OnPath], depth: int) -> _Search:
        self.steps -= 1
        if self.steps < 0 or depth > _DEEPEST:
            raise Unsupported
        cell.budget.check()
        supposed = {entry.row: entry.rests_on for entry in path if not entry.clause}
        for clash, sources, reason in self.memory.clashes.get(cell, ()):
            if clash <= supposed.keys():
                self.sources |= dict.fromkeys(sources)
                return sum(supposed[row] for row in clash), reason
        try:
            found = solve([self._form(entry.row, cell) for entry in path])
        except Unrepresentable:
            raise Unsupported from None
        if isinstance(found, int):
            return (yield from self._contradicted(found, cell, path, depth))
        solution, chosen = Solution(cell, (), tuple(self.logarithms), found), list[LevelRow]()
        for clause in self._choices(solution):
            unmet = (c for c in clause.conditions if not meets(found, *self._form(c, cell)))
            if (escape := next(unmet, None)) is not None:
                chosen.append(escape.negated())
            elif all(meets(found, *self._form(row, cell)) for row in clause.rows):
                chosen += (*clause.conditions, *clause.rows)
            else:
                return (yield from self._apply(clause, cell, path, depth))
        yield solution._replace(rows=(*(entry.row for entry in path), *chosen))
        return -1, None

    def _apply(self, clause: Clause, cell: Cell, path: list[_OnPath], depth: int) -> _Search:
        """Search where each of its conditions fails in turn, and last where all of them hold."""
        supposed = {entry.row: entry.rests_on for entry in path if not entry.clause}
        case = next((row for row in clause.conditions if row not in supposed), None)
        if case is None:
            bits = sum({supposed[row] for row in clause.conditions})
            longer = [*path, *(_OnPath(row, bits, clause) for row in clause.rows)]
            return (yield from self._explore(cell, longer, depth + 1))
        bit = 1 << len(path)
        first, no = yield from self._explore(cell, [*path, _OnPath(case.negated(), bit)], depth + 1)
        if not first & bit:
            return first, no
        second, yes = yield from self._apply(clause, cell, [*path, _OnPath(case, bit)], depth)
        if not second & bit:
            return second, yes
        if not (yes and no):
            return -1, None
        return self._learnt(cell, path, (first | second) & ~bit, partial(by_cases, case, yes, no))

    def _contradicted(self, found: int, cell: Cell, path: list[_OnPath], depth: int) -> _Search:
        """Some rows clash at the sample. The search goes on where else in the cell they do not."""
        core = [entry for n, entry in enumerate(path) if found >> n & 1]
        clauses = {entry.row: entry.clause for entry in reversed(core)}
        parts, exceptions, bits = self._parts(list(clauses), cell), dict[Cell, Reason](), 0
        for entry in core:
            bits |= entry.rests_on
        for part in (part for part, weights in parts if weights is None):
            if part is cell:
                raise Unsupported
            more, reason = yield from self._explore(part, path, depth + 1)
            bits |= more
            exceptions |= {part: reason} if reason else {}
        self.sources |= {c.source: None for c in clauses.values() if c and c.source is not None}
        self.ranges |= dict.fromkeys(cell.splits)
        why = partial(by_weights, clauses, cell, parts, exceptions, self.memory.nonzero)
        return (-1, None) if bits < 0 else self._learnt(cell, path, bits, why)

    def _learnt(
        self, cell: Cell, path: list[_OnPath], bits: int, why: Reason
    ) -> tuple[int, Reason]:
        rows = frozenset(entry.row for n, entry in enumerate(path) if bits >> n & 1)
        clash = _Clash(rows, tuple(self.sources), Later(why))
        self.memory.clashes.setdefault(cell, []).append(clash)
        return bits, clash.reason

    def _form(self, row: LevelRow, cell: Cell) -> tuple[Vector, bool]:
        if (form := self.memory.forms.get((cell, row))) is None:
            numbers = {atom: number(e, cell) for atom, e in row.monomial.powers.items()}
            form = self.memory.forms[cell, row] = integer_row(numbers), row.strict
        return form

    def _parts(self, core: list[LevelRow], cell: Cell) -> list[Outcome]:
        """Where rows that clash at the sample do so too; nothing if that is plainly everywhere."""
        parts = [apart(e) for row in core for e in row.monomial.powers.values()]
        self.used_logarithms |= any(small for _, small, _ in parts)
        # A row with TINY holds for its stand-in too. One with SMALL holds only in the limit.
        if all(a.is_Rational and (not s or (s == TINY and b.is_Rational)) for a, s, b in parts):
            return []
        return outcomes(core, cell)

    def _choices(self, solution: Solution) -> Iterator[Clause]:
        yield from (clause for clause in self.clauses if clause.conditions)
        yield from (law for logarithm in self.logarithms for law in growth_laws(logarithm))
        unbounded = [
            each.turned(1 if level > 0 else -1)
            for each in self.logarithms
            if (level := solution.level(each.argument))
        ]
        yield from (law for two in permutations(unbounded, 2) for law in comparison_laws(*two))


def _monomials(clauses: Iterable[Clause]) -> list[Monomial]:
    return [row.monomial for clause in clauses for row in (*clause.conditions, *clause.rows)]
