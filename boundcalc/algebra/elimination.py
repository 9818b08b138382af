"""Fourier–Motzkin elimination, for small systems of homogeneous linear inequalities.

Each row that bounds an unknown from below is added to each that bounds it from above, so that the
unknown cancels. From x − y > 0 and y − 2x ≥ 0 that leaves −x > 0. If 0 > 0 never comes up, the
unknowns get values in the reverse order: here x = −1, and then y = −3/2. For hundreds of rows,
`linear.py` finds multipliers sooner; but it gives no solution, and takes no symbolic coefficient.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from math import gcd
from typing import NamedTuple

from flint import fmpq

from ..kernel.factoring import is_zero
from ..kernel.polynomials import ONE, Poly, Rational, Unrepresentable
from .linear import Vector

Values = dict[Hashable, fmpq]
_MOST_ROWS = 1500


class _Combination(NamedTuple):
    """form ≥ 0, or > 0, with a bit for each row that it came from, and each of their unknowns."""

    form: Vector
    strict: bool
    sources: int
    unknowns: int
    weights: Vector


_Live = dict[frozenset[tuple[Hashable, Rational]], _Combination]
_Stage = tuple[Hashable, list[_Combination], list[_Combination]]


def solve(rows: Sequence[tuple[Vector, bool]]) -> Values | int:
    """For integer coefficients: a solution with many zeros, or a bit for each row of a clash."""
    for prune in (True, False):
        found = _eliminate(rows, None, prune)
        if isinstance(found, _Combination):
            return found.sources
        values: Values = {}
        for x, lower, upper in reversed(found):
            if value := _value_between(x, lower, upper, values):
                values[x] = value
        if all(meets(values, *row) for row in rows):
            break
    return values


def multipliers(rows: Sequence[tuple[Vector, bool]], sign: Callable[[Poly], int]) -> Vector | None:
    """Weights, by position, with which rows whose coefficients are polynomials add up to 0 > 0."""
    found = _eliminate(rows, sign, False)
    return found.weights if isinstance(found, _Combination) else None


def value_of(form: Vector, values: Values) -> Rational:
    return sum(c * values[unknown] for unknown, c in form.items() if unknown in values)


def meets(values: Values, form: Vector, strict: bool) -> bool:
    return bool(value_of(form, values) > 0 if strict else value_of(form, values) >= 0)


def _eliminate(
    given: Sequence[tuple[Vector, bool]], sign: Callable[[Poly], int] | None, prune: bool
) -> _Combination | list[_Stage]:
    """With `prune`, a row with more sources than it can need is dropped (Imbert's rule).

    That is nearly always harmless, and can never make a contradiction.
    """
    bits = {u: 1 << n for n, u in enumerate({u: 0 for form, _ in given for u in form})}
    rows = [
        _Combination(*row, 1 << n, sum(map(bits.__getitem__, row[0])), {n: ONE} if sign else {})
        for n, row in enumerate(given)
    ]
    live, stages, gone = _Live(), list[_Stage](), 0
    while True:
        for row in rows:
            if not row.form and row.strict:
                return row
            if row.form and _merit(row) > _merit(live.setdefault(key := _key(row.form), row)):
                live[key] = row
        if not any(row.strict for row in live.values()):
            return stages
        if len(live) > _MOST_ROWS:
            raise Unrepresentable
        x = _symbolic_pivot(live.values()) if sign else _pivot(live.values())
        holding = {key: live.pop(key) for key in [k for k, row in live.items() if x in row.form]}
        sides: dict[int, list[_Combination]] = {-1: [], 0: [], 1: []}
        for row in holding.values():
            sides[sign(row.form[x]) if sign else 1 if row.form[x] > 0 else -1].append(row)
        stages.append((x, sides[1], sides[-1]))
        gone |= bits[x]
        rows = [r._replace(form={u: c for u, c in r.form.items() if u != x}) for r in sides[0]]
        for a, b in _pairs(sides[1], sides[-1], holding):
            sources, unknowns = a.sources | b.sources, a.unknowns | b.unknowns
            if not prune or sources.bit_count() <= (unknowns & gone).bit_count() + 1:
                p, q = -b.form[x], a.form[x]
                form = _added(p, a.form, q, b.form)
                weights = a.weights and _added(p, a.weights, q, b.weights)
                rows.append(_Combination(form, a.strict or b.strict, sources, unknowns, weights))


def _key(form: Vector) -> frozenset[tuple[Hashable, Rational]]:
    return frozenset(form.items())


def _merit(row: _Combination) -> tuple[bool, int]:
    return row.strict, -row.sources.bit_count()


def _pivot(rows: Collection[_Combination]) -> Hashable:
    """The unknown whose elimination adds the fewest rows."""
    counts: dict[Hashable, list[int]] = {}
    for row in rows:
        for unknown, c in row.form.items():
            counts.setdefault(unknown, [0, 0])[c > 0] += 1
    return min(counts, key=lambda u: counts[u][0] * counts[u][1] - sum(counts[u]))


def _symbolic_pivot(rows: Collection[_Combination]) -> Hashable:
    """The unknown for which the fewest signs must be asked."""
    columns: dict[Hashable, list[Poly]] = {}
    for row in rows:
        for unknown, c in row.form.items():
            columns.setdefault(unknown, []).append(c)
    return min(columns, key=lambda u: (sum(not c.rational for c in columns[u]), len(columns[u])))


def _pairs(
    lower: list[_Combination], upper: list[_Combination], rows: _Live
) -> list[tuple[_Combination, _Combination]]:
    """The pairs to combine: all of them, unless two rows form an equation to substitute."""
    for a in lower if len(lower) > 1 and len(upper) > 1 else ():
        if b := rows.get(frozenset((u, -c) for u, c in a.form.items())):
            return [(a, row) for row in upper] + [(row, b) for row in lower if row is not a]
    return [(a, b) for a in lower for b in upper]


def _added(p: Rational, first: Vector, q: Rational, second: Vector) -> Vector:
    total = {u: p * c for u, c in first.items()}
    for u, c in second.items():
        total[u] = total[u] + q * c if u in total else q * c
    if isinstance(p, Poly):
        return {u: c for u, c in total.items() if not is_zero(c)}
    common = gcd(*total.values())
    return {u: c // common for u, c in total.items() if c}


def _value_between(
    x: Hashable, lower: list[_Combination], upper: list[_Combination], values: Values
) -> fmpq:
    def edge(row: _Combination) -> tuple[fmpq, bool]:
        return -fmpq(value_of(row.form, values)) / abs(row.form[x]), row.strict

    # Each side's edge is measured towards the inside, so that both are handled alike.
    below, above = (max(map(edge, side), default=None) for side in (lower, upper))
    for direction, near, far in ((1, below, above), (-1, above, below)):
        if near and (near[0] > 0 or (near[0] == 0 and near[1])):
            value = (2 * near[0] or fmpq(1)) if near[1] else near[0]
            if far and near[1] and value >= -far[0]:
                value = (near[0] - far[0]) / 2
            return direction * value
    return fmpq(0)
