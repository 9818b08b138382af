"""Fourier–Motzkin elimination where the coefficients are formulas in the constants."""

from collections.abc import Iterable
from functools import lru_cache
from math import prod
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.polys.rings import PolyElement, PolyRing

from .constant_cells import Cell
from .linear import Inequality
from .monomials import SMALL, TINY, Monomial, Row, Unsupported

_MOST_ROWS = 300


def cells_with_solutions(rows: Iterable[Row], cell: Cell) -> list[Cell]:
    """The parts of the cell on which the rows can be met, for all small enough SMALL."""
    rows = list(dict.fromkeys(rows))
    exponents = (e for row in rows for e in row.monomial.powers.values())
    ring = _ring(frozenset().union(*map(_generators, exponents)) - {SMALL, TINY})
    return _eliminate([Inequality(_cleared(m, ring, cell), strict) for m, strict in rows], cell)


@lru_cache(maxsize=4096)
def _generators(constant: Expr) -> frozenset[Expr]:
    if constant.is_Add or constant.is_Mul or (constant.is_Pow and constant.exp.is_Integer):
        return frozenset().union(*map(_generators, constant.args))
    return frozenset() if constant.is_Rational else frozenset({constant})


@lru_cache(maxsize=64)
def _ring(generators: frozenset[Expr]) -> PolyRing:
    return PolyRing((SMALL, *sorted(generators, key=sp.default_sort_key)), sp.QQ)


@lru_cache(maxsize=4096)
def _fraction(constant: Expr, ring: PolyRing) -> tuple[PolyElement, PolyElement]:
    if constant.is_Add or constant.is_Mul:
        top, bottom = _fraction(constant.args[0], ring)
        for p, q in (_fraction(arg, ring) for arg in constant.args[1:]):
            top, bottom = (top * q + p * bottom if constant.is_Add else top * p), bottom * q
        return top, bottom
    if constant.is_Pow and constant.exp.is_Integer:
        p, q = _fraction(constant.base, ring)[:: 1 if constant.exp > 0 else -1]
        return p ** abs(int(constant.exp)), q ** abs(int(constant.exp))
    if constant == TINY:
        return ring.gens[0] ** 2, ring.one
    return ring(constant) if constant.is_Rational else ring.gens[
        ring.symbols.index(constant)
    ], ring.one


def _cleared(monomial: Monomial, ring: PolyRing, cell: Cell) -> dict[Any, PolyElement]:
    """The exponents times something positive that clears their denominators."""
    fractions = {atom: _fraction(e, ring) for atom, e in monomial.powers.items()}
    signs = {q: cell.sign(_formula(q)) or q for _, q in fractions.values() if q != ring.one}
    return {
        atom: prod((sign if own == q else own * sign for own, sign in signs.items()), start=p)
        for atom, (p, q) in fractions.items()
    }


@lru_cache(maxsize=4096)
def _formula(polynomial: PolyElement) -> Expr:
    return polynomial.as_expr()


def _signs(coefficient: PolyElement, cell: Cell) -> list[tuple[int, Cell]]:
    """`Cell.split` for a polynomial in SMALL, whose lowest term that is not zero decides."""
    if not coefficient:
        return [(0, cell)]
    ring, degree = coefficient.ring, min(powers[0] for powers in coefficient)
    lowest = ring({(0, *p[1:]): c for p, c in coefficient.items() if p[0] == degree})
    higher = ring({p: c for p, c in coefficient.items() if p[0] > degree})
    if lowest.is_ground:
        return [(1 if lowest.LC > 0 else -1, cell)]
    outward = 1 if lowest.LC > 0 else -1
    return [
        piece
        for sign, part in cell.split(_formula(lowest.monic()))
        for piece in ([(sign * outward, part)] if sign else _signs(higher, part))
    ]


def _eliminate(rows: list[Inequality], cell: Cell) -> list[Cell]:
    if any(row.strict and not row.coefficients for row in rows):
        return []
    rows = [row for row in rows if row.coefficients]
    if not any(row.strict for row in rows):
        return [cell]
    if len(rows) > _MOST_ROWS:
        raise Unsupported
    cell.budget.check()
    columns: dict[Any, list[PolyElement]] = {}
    for row in rows:
        for unknown, coefficient in row.coefficients.items():
            columns.setdefault(unknown, []).append(coefficient)
    x = min(columns, key=lambda u: (sum(not c.is_ground for c in columns[u]), len(columns[u])))
    sides: dict[int, list[Inequality]] = {-1: [], 0: [], 1: []}
    for row in rows:
        pieces = _signs(row.coefficients[x], cell) if x in row.coefficients else [(0, cell)]
        if len(pieces) > 1:
            return [found for _, part in pieces for found in _eliminate(rows, part)]
        sides[pieces[0][0]].append(row)
    rest = [
        Inequality({u: c for u, c in row.coefficients.items() if u != x}, row.strict)
        for row in sides[0]
    ]
    for a in sides[1]:
        for b in sides[-1]:
            p, q = -b.coefficients[x], a.coefficients[x]
            total = {u: p * c for u, c in a.coefficients.items()}
            for u, c in b.coefficients.items():
                total[u] = q * c + total.get(u, 0)
            rest.append(Inequality({u: c for u, c in total.items() if c}, a.strict or b.strict))
    return _eliminate(rest, cell)
