"""Fourier–Motzkin elimination for homogeneous inequalities with integer coefficients."""

from collections.abc import Hashable, Sequence
from math import gcd
from typing import NamedTuple

from flint import fmpq

from .monomials import Unsupported

_MOST_ROWS = 1500


class Constraint(NamedTuple):
    """Σ coefficient·unknown ≥ 0, or > 0. `sources` has a bit for each input that it came from."""

    coefficients: dict[Hashable, int]
    strict: bool
    sources: int = 0
    unknowns: int = 0


def solve(rows: Sequence[Constraint]) -> dict[Hashable, fmpq] | int:
    """A solution with many zeros, or the `sources` of a contradiction."""
    found = _solve(rows, prune=True)
    if isinstance(found, int) or all(_is_met(row, found) for row in rows):
        return found
    return _solve(rows, prune=False)


def _is_met(row: Constraint, values: dict[Hashable, fmpq]) -> bool:
    total = sum(c * values.get(unknown, 0) for unknown, c in row.coefficients.items())
    return bool(total > 0 if row.strict else total >= 0)


def _solve(rows: Sequence[Constraint], *, prune: bool) -> dict[Hashable, fmpq] | int:
    """With `prune`, a row with more sources than it can need is dropped (Imbert's rule).

    That is nearly always harmless, and can never make a contradiction.
    """
    eliminated = []
    # A bit for each unknown that an input holds, to count those that a combination has lost.
    bits = {u: 1 << n for n, u in enumerate({u: 0 for row in rows for u in row.coefficients})}
    rows = [row._replace(unknowns=sum(bits[u] for u in row.coefficients)) for row in rows]
    gone = 0
    while True:
        live: dict[frozenset[tuple[Hashable, int]], Constraint] = {}
        counts: dict[Hashable, list[int]] = {}
        for row in rows:
            if not row.coefficients:
                if row.strict:
                    return row.sources
                continue
            key = frozenset(row.coefficients.items())
            if key not in live:
                for unknown, c in row.coefficients.items():
                    counts.setdefault(unknown, [0, 0])[c > 0] += 1
            elif _merit(row) <= _merit(live[key]):
                continue
            live[key] = row
        if not live:
            break
        x = min(counts, key=lambda u: counts[u][0] * counts[u][1] - sum(counts[u]))
        rows = [row for row in live.values() if x not in row.coefficients]
        lower = [row for row in live.values() if row.coefficients.get(x, 0) > 0]
        upper = [row for row in live.values() if row.coefficients.get(x, 0) < 0]
        eliminated.append((x, lower, upper))
        gone |= bits[x]
        rows += [
            _combined(x, a, b)
            for a, b in _pairs(lower, upper, live)
            if not prune
            or (a.sources | b.sources).bit_count()
            <= ((a.unknowns | b.unknowns) & gone).bit_count() + 1
        ]
        if len(rows) > _MOST_ROWS:
            raise Unsupported
    values: dict[Hashable, fmpq] = {}
    for x, lower, upper in reversed(eliminated):
        values[x] = _value_between(x, lower, upper, values)
    return values


def _merit(row: Constraint) -> tuple[bool, int]:
    return row.strict, -row.sources.bit_count()


def _pairs(
    lower: list[Constraint],
    upper: list[Constraint],
    live: dict[frozenset[tuple[Hashable, int]], Constraint],
) -> list[tuple[Constraint, Constraint]]:
    """The pairs to combine: all of them, unless two rows form an equation to substitute."""
    if len(lower) > 1 and len(upper) > 1:
        for a in lower:
            if b := live.get(frozenset((u, -c) for u, c in a.coefficients.items())):
                return [(a, row) for row in upper] + [(row, b) for row in lower if row is not a]
    return [(a, b) for a in lower for b in upper]


def _combined(x: Hashable, lower: Constraint, upper: Constraint) -> Constraint:
    p, q = -upper.coefficients[x], lower.coefficients[x]
    total = {u: p * c for u, c in lower.coefficients.items()}
    for u, c in upper.coefficients.items():
        total[u] = total.get(u, 0) + q * c
    common = gcd(*total.values())
    reduced = {u: c // common for u, c in total.items() if c}
    strict = lower.strict or upper.strict
    return Constraint(
        reduced, strict, lower.sources | upper.sources, lower.unknowns | upper.unknowns
    )


def _value_between(
    x: Hashable, lower: list[Constraint], upper: list[Constraint], values: dict[Hashable, fmpq]
) -> fmpq:
    def edge(row: Constraint) -> tuple[fmpq, bool]:
        rest = sum((c * values[u] for u, c in row.coefficients.items() if u in values), fmpq(0))
        return -rest / abs(row.coefficients[x]), row.strict

    # Each side's edge is measured towards the inside, so that both are handled alike.
    below, above = (max(map(edge, side), default=None) for side in (lower, upper))
    for direction, near, far in ((1, below, above), (-1, above, below)):
        if near and (near[0] > 0 or (near[0] == 0 and near[1])):
            value = (2 * near[0] or fmpq(1)) if near[1] else near[0]
            if far and near[1] and value >= -far[0]:
                value = (near[0] - far[0]) / 2
            return direction * value
    return fmpq(0)
