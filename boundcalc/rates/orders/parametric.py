"""Fourier–Motzkin elimination where the coefficients are formulas in the constants.

It keeps the weight of each given row in each derived one, so a contradiction comes with the
multipliers that the kernel checks.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from ...kernel.factoring import is_zero
from ...kernel.polynomials import ONE, ZERO, Poly, variable
from .constant_cells import Cell
from .monomials import EPSILON, LevelRow, OrderAtom, Unsupported, as_exponent
from .obligations import formula_of

Key = TypeVar("Key")
_MOST_ROWS = 300
_SMALL = variable(EPSILON)
# A part of a cell, with multipliers that add the rows up to 0 > 0 on it, or None if there are none.
Outcome = tuple[Cell, dict[LevelRow, Poly] | None]


class _Sum(NamedTuple):
    coefficients: dict[OrderAtom, Poly]
    strict: bool
    weights: dict[LevelRow, Poly]


def outcomes(rows: Iterable[LevelRow], cell: Cell) -> list[Outcome]:
    """The parts that cover the cell, for all small enough SMALL."""
    sums = [
        _Sum({a: as_exponent(e) for a, e in row.monomial.powers.items()}, row.strict, {row: ONE})
        for row in dict.fromkeys(rows)
    ]
    return _eliminate(sums, cell)


def in_powers_of_small(coefficient: Poly) -> list[Poly]:
    """The coefficients of a polynomial in SMALL, from the lowest power up."""
    terms = coefficient.collect(lambda atom: atom == _SMALL)
    return [terms[key] for key in sorted(terms, key=lambda key: dict(key).get(_SMALL, 0))]


def split_by(poly: Poly, cell: Cell) -> list[tuple[int, Cell]]:
    scale, primitive = poly.primitive
    parts = [(1, cell)] if poly.rational else cell.split(formula_of(primitive))
    return [(sign if scale > 0 else -sign, part) for sign, part in parts]


def _signs(terms: Sequence[Poly], cell: Cell) -> list[tuple[int, Cell]]:
    """`Cell.split` for a polynomial in SMALL, whose lowest term that is not zero decides."""
    if not terms:
        return [(0, cell)]
    return [
        piece
        for sign, part in split_by(terms[0], cell)
        for piece in ([(sign, part)] if sign else _signs(terms[1:], part))
    ]


def _eliminate(rows: list[_Sum], cell: Cell) -> list[Outcome]:
    if absurd := [row for row in rows if row.strict and not row.coefficients]:
        return [(cell, absurd[0].weights)]
    rows = [row for row in rows if row.coefficients]
    if not any(row.strict for row in rows):
        return [(cell, None)]
    if len(rows) > _MOST_ROWS:
        raise Unsupported
    columns: dict[OrderAtom, list[Poly]] = {}
    for row in rows:
        for unknown, coefficient in row.coefficients.items():
            columns.setdefault(unknown, []).append(coefficient)
    x = min(columns, key=lambda u: (sum(not c.rational for c in columns[u]), len(columns[u])))
    sides: dict[int, list[_Sum]] = {-1: [], 0: [], 1: []}
    for row in rows:
        pieces = _signs(in_powers_of_small(row.coefficients.get(x, ZERO)), cell)
        if len(pieces) > 1:
            return [found for _, part in pieces for found in _eliminate(rows, part)]
        sides[pieces[0][0]].append(row)
    rest = [
        row._replace(coefficients={u: c for u, c in row.coefficients.items() if u != x})
        for row in sides[0]
    ]
    for a in sides[1]:
        for b in sides[-1]:
            p, q = -b.coefficients[x], a.coefficients[x]
            total = _added(p, a.coefficients, q, b.coefficients)
            rest.append(_Sum(total, a.strict or b.strict, _added(p, a.weights, q, b.weights)))
    return _eliminate(rest, cell)


def _added(p: Poly, first: dict[Key, Poly], q: Poly, second: dict[Key, Poly]) -> dict[Key, Poly]:
    total = {key: p * first.get(key, ZERO) + q * second.get(key, ZERO) for key in first | second}
    return {key: value for key, value in total.items() if not is_zero(value)}
