"""Where each of two rates is the lower, and where they tie.

The region is cut into cells, in each of which both rates are a single product. Their ratio then
either is of order 1 throughout the cell, which is a tie, or cuts the cell in two. Neighbouring
cells share their boundary, on which the rates tie as well.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr

from ..core.budget import Budget, Effort, OutOfTime
from ..core.build import build, relation, substitute
from ..core.claims import Claim
from .decide import shown
from .forms import as_quotient, written
from .monomials import ONE, Atom, Clause, Kind, Monomial, Order, Row, Unsupported, atoms_in
from .notes import as_intervals
from .regions import Piece
from .scale import Fork, Scale, sign_cases
from .shortening import mapped
from .simplify import in_each_case, rate_of, scalar_piece

# The part of the region where each of these monomials is at least of order 1.
_Cell = tuple[Monomial, ...]
# Alternatives, each of which is some conditions that hold together.
_Union = list[tuple[Any, ...]]
_MOST_CELLS = 60


class Regions(NamedTuple):
    first: Any
    second: Any
    tie: Any


def regions_of(first: Expr, second: Expr, region: Claim, budget: Budget) -> Regions:
    """Each region is proved, or else is only restated as a comparison of the two rates."""
    with suppress(Unsupported, OutOfTime):
        budget = budget.share(0.5).at(Effort.NORMAL)
        piece, meanings = scalar_piece((first, second), region, budget)
        found = in_each_case(piece, budget, _split)
        claims = ([(first, second)], [(second, first)], [(first, second), (second, first)])
        regions = []
        for n, pairs in enumerate(claims):
            union = _united([(part, unions[n]) for part, unions in found])
            union = [tuple(substitute(c, meanings) for c in conditions) for conditions in union]
            if not all(shown(*p, region.assuming(*own), budget) for own in union for p in pairs):
                raise Unsupported
            regions.append(_joined(sp.Or, [_joined(sp.And, list(own)) for own in union]))
        return Regions(*regions)
    below, above = relation(first, "<~", second), relation(second, "<~", first)
    lower = (build(sp.And, a, build(sp.Not, b)) for a, b in ((below, above), (above, below)))
    return Regions(next(lower), next(lower), relation(first, "≍", second))


def _united(found: list[tuple[Piece, _Union]]) -> _Union:
    """The alternatives of all cases, with a case named only where they differ."""
    common = [own for own in found[0][1] if all(own in union for _, union in found)]
    cases: dict[tuple[Any, ...], _Union] = {}
    for part, union in found:
        for own in union:
            if own not in common:
                cases.setdefault(own, []).append(part.conditions)
    return common + [(*case, *own) for own, all_ in cases.items() for case in as_intervals(all_)]


def _joined(head: Any, parts: list[Any]) -> Any:
    parts = list(dict.fromkeys(parts))
    return build(head, *parts) if len(parts) > 1 else parts[0] if parts else head()


def _split(piece: Piece, scale: Scale) -> list[_Union]:
    first, second = (rate_of(formula, scale) for formula in piece.formulas)
    for atom in atoms_in((*first, *second)):
        if atom.kind is Kind.CONSTANT:
            raise Fork(sign_cases(atom.formula))
    if not (first and second):
        return [[()] * bool(second), [()] * bool(first), [()] * (not first and not second)]
    wins: tuple[list[_Cell], list[_Cell]] = ([], [])
    ties: list[_Cell] = []
    quotient = scale.single(second) / scale.single(first)
    for count, (cell, ratio) in enumerate(_cells((), quotient, scale)):
        if count > _MOST_CELLS:
            raise Unsupported
        _settle_signs(ratio, scale)
        sides = [
            (own, way)
            for own, way in zip(wins, (ratio, ratio**-1), strict=True)
            if _meets(cell, scale, Row(way, strict=True))
        ]
        for own, way in sides:
            own.append((*cell, way))
        ties += [] if sides else [cell]
    ties = [cell for cell in ties if not _covered(cell, [*wins[0], *wins[1]], scale)]
    unions = [_fewest(cells, scale) for cells in (*wins, ties)]
    if not _covered((), [cell for cells in unions for cell in cells], scale):
        raise Unsupported
    return [[tuple(_at_least_one(r, scale) for r in cell) for cell in cells] for cells in unions]


def _cells(cell: _Cell, ratio: Monomial, scale: Scale) -> Iterator[tuple[_Cell, Monomial]]:
    """Cells in which no sum is left in the ratio, each with the form that the ratio has there."""
    for atom in atoms_in([ratio]):
        if terms := _terms_of(atom, scale):
            break
    else:
        yield cell, ratio
        return
    for term in terms:
        rows = [term / other for other in terms if other != term]
        for row in rows:
            _settle_signs(row, scale)
        if _meets(narrower := (*cell, *rows), scale):
            yield from _cells(narrower, mapped(ratio, {atom: term}.get, scale), scale)


def _terms_of(atom: Atom, scale: Scale) -> Order:
    """The terms of a sum; the logarithm of a product of large factors is one."""
    if atom.kind is Kind.NAMED and atom.inner is not None:
        return (atom.inner,)
    if atom.kind is Kind.LOG and atom.inner is not None and len(atom.inner.powers) > 1:
        factors = [Monomial({a: e}) for a, e in atom.inner.powers.items()]
        for sign in (1, -1):
            if all(scale.shows((ONE,), (factor**sign,)) for factor in factors):
                return tuple(map(scale.log, factors))
    return atom.terms


def _settle_signs(ratio: Monomial, scale: Scale) -> None:
    """Where the constants alone can make a ratio 1, that is a case apart."""
    exponents = list(ratio.powers.values())
    if exponents and all(scale.cell.sign(e) is None for e in exponents):
        raise Fork(sign_cases(exponents[0]))


def _meets(cell: _Cell, scale: Scale, *rows: Row) -> bool:
    return next(scale.search((*map(Row, cell), *rows)).solutions(), None) is not None


def _covered(cell: _Cell, others: list[_Cell], scale: Scale) -> bool:
    if () in others:
        return True
    outside = [Clause(tuple((Row(ratio).negated(),) for ratio in other)) for other in others]
    return next(scale.search(map(Row, cell), also=outside).solutions(), None) is None


def _fewest(cells: list[_Cell], scale: Scale) -> list[_Cell]:
    """The same union, in as few conditions as dropping them one by one gives."""
    kept = [tuple(dict.fromkeys(cell)) for cell in cells]

    def widened(cell: _Cell) -> _Cell:
        for ratio in cell:
            wider = tuple(other for other in cell if other != ratio)
            cell = wider if _covered(wider, kept, scale) else cell
        return cell

    def reach(cell: _Cell) -> tuple[int, int]:
        return sum(_covered(other, [cell], scale) for other in kept), -len(cell)

    for n, cell in enumerate(kept):
        if any(_covered(cell, [earlier], scale) for earlier in kept[:n]):
            continue
        ways = dict.fromkeys(widened(way) for way in (cell, cell[::-1], (*cell[1:], *cell[:1])))
        kept[n] = max(ways, key=reach)
    kept = list(dict.fromkeys(kept))
    for cell in sorted(kept, key=len, reverse=True):
        if len(kept) > 1 and _covered(cell, [other for other in kept if other != cell], scale):
            kept.remove(cell)
    return kept


def _at_least_one(ratio: Monomial, scale: Scale) -> Any:
    exponents = list(ratio.powers.values())
    if exponents and all(exponent.is_Rational for exponent in exponents):
        ratio **= 1 / abs(sp.gcd_list(exponents))
    above, below = as_quotient(ratio)
    return relation(written((below,), scale), "<~", written((above,), scale))
