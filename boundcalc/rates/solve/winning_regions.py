"""Where each of two rates is the lower, and where they tie.

The region is cut into cells, in each of which both rates are a single product. Their ratio then
either is of order 1 throughout the cell, which is a tie, or cuts the cell in two. Neighbouring
cells share their boundary, on which the rates tie as well. With no tie, it is shorter to say that
each term of the one rate is below some term of the other.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, product
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ...core.budget import Budget, Effort, OutOfTime
from ...terms.build import build, relation, substitute
from ...terms.claims import Claim
from ..escape.remedies import as_intervals
from ..order_claims import confirmed
from ..orders.monomials import (
    ONE,
    Clause,
    Kind,
    LevelRow,
    Monomial,
    Order,
    OrderAtom,
    Unsupported,
    atoms_in,
)
from ..orders.obligations import unchecked
from ..orders.region_pieces import RegionPiece
from ..orders.scale import Fork, Scale, sign_cases
from ..orders.writing_out import as_quotient, written
from .shortening import mapped
from .simplify import in_each_case, rate_of, scalar_piece, split_at_zero

# The part of the region where each of these monomials is at least of order 1.
_Cell = tuple[Monomial, ...]
_MOST_CELLS = 60


class Regions(NamedTuple):
    first: Boolean
    second: Boolean
    tie: Boolean


def regions_of(first: Expr, second: Expr, region: Claim, budget: Budget) -> Regions:
    """Each region is proved, or else is only restated as a comparison of the two rates."""
    with suppress(Unsupported, OutOfTime):
        budget = budget.share(0.5).at(Effort.NORMAL)
        piece, meanings = scalar_piece((first, second), region, budget)
        found = in_each_case(piece, budget, _split)
        claims = ([(first, second)], [(second, first)], [(first, second), (second, first)])
        regions = []
        for n, pairs in enumerate(claims):
            own = substitute(
                _united([(part, conditions[n]) for part, conditions in found]), meanings
            )
            for given in _alternatives(own):
                if not all(confirmed(*pair, region.assuming(*given), budget) for pair in pairs):
                    raise Unsupported
            regions.append(own)
        return Regions(*regions)
    below, above = relation(first, "<~", second), relation(second, "<~", first)
    return Regions(below, above, relation(first, "≍", second))


def _alternatives(condition: Boolean) -> list[tuple[Boolean, ...]]:
    """Sets of relations, one of which holds just where the condition does."""
    if isinstance(condition, sp.Or):
        return [own for part in condition.args for own in _alternatives(part)]
    if isinstance(condition, sp.And):
        return [tuple(chain(*parts)) for parts in product(*map(_alternatives, condition.args))]
    return [] if condition == sp.false else [()] if condition == sp.true else [(condition,)]


def _united(found: list[tuple[RegionPiece, Boolean]]) -> Boolean:
    """One condition from that of each case, with the cases named only if they differ."""
    cases: dict[Boolean, list[tuple[Boolean, ...]]] = {}
    for part, condition in found:
        cases.setdefault(condition, []).append(part.conditions)
    if len(cases) == 1:
        return found[0][1]
    return _joined(
        sp.Or,
        [
            _joined(sp.And, [*case, condition])
            for condition, own in cases.items()
            if condition != sp.false
            for case in as_intervals(own)
        ],
    )


def _joined(head: type[Basic], parts: list[Boolean]) -> Boolean:
    parts = [part for part in dict.fromkeys(parts) if part != head()]
    return build(head, *parts) if len(parts) > 1 else parts[0] if parts else head()


def _split(piece: RegionPiece, scale: Scale) -> list[Boolean]:
    first, second = (rate_of(formula, scale) for formula in piece.formulas)
    split_at_zero((*first, *second))
    if not (first and second):
        return [sp.S(bool(second)), sp.S(bool(first)), sp.S(not first and not second)]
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
            if _meets(cell, scale, LevelRow(way, strict=True))
        ]
        for own, way in sides:
            own.append((*cell, way))
        ties += [] if sides else [cell]
    ties = [cell for cell in ties if not _covered(cell, [*wins[0], *wins[1]], scale)]
    if not ties and all(wins):
        return [_termwise(first, second, scale), _termwise(second, first, scale), sp.false]
    unions = [_fewest(cells, scale) for cells in (*wins, ties)]
    if not _covered((), [cell for cells in unions for cell in cells], scale):
        raise Unsupported
    return [_joined(sp.Or, [_all_of(cell, scale) for cell in cells]) for cells in unions]


def _all_of(cell: _Cell, scale: Scale) -> Boolean:
    return _joined(sp.And, [_at_least_one(ratio, scale) for ratio in cell])


def _termwise(small: Order, large: Order, scale: Scale) -> Boolean:
    """Each term of the first order must be below some term of the second."""
    needs = []
    for term in small:
        if not scale.shows((term,), large):
            ratios = [bound / term for bound in large]
            # A bound that is never above this term can only tie with it.
            ratios = [r for r in ratios if not scale.shows((r,), (ONE,))] or ratios
            for ratio in list(ratios):
                others = [other for other in ratios if other != ratio]
                if others and _covered((ratio,), [(other,) for other in others], scale):
                    ratios = others
            needs.append(ratios)
    for ratios in list(needs):
        simple = tuple(other[0] for other in needs if other is not ratios and len(other) == 1)
        if simple and _covered(simple, [(ratio,) for ratio in ratios], scale):
            needs.remove(ratios)
    return _joined(sp.And, [_joined(sp.Or, [_at_least_one(r, scale) for r in rs]) for rs in needs])


def _cells(cell: _Cell, ratio: Monomial, scale: Scale) -> Iterator[tuple[_Cell, Monomial]]:
    """Cells in which no sum is left in the ratio, each with the form that the ratio has there."""
    # Parts of logarithms can cancel only if there are some both above and below.
    sides = {e.could_extract_minus_sign() for a, e in ratio.powers.items() if a.kind is Kind.LOG}
    for atom in ratio.powers if len(sides) < 2 else atoms_in([ratio]):
        if (atom.kind is not Kind.LOG or len(sides) > 1) and (terms := _terms_of(atom, scale)):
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


def _terms_of(atom: OrderAtom, scale: Scale) -> Order:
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


def _meets(cell: _Cell, scale: Scale, *rows: LevelRow) -> bool:
    return next(scale.search((*map(LevelRow, cell), *rows)).solutions(), None) is not None


def _covered(cell: _Cell, others: list[_Cell], scale: Scale) -> bool:
    if () in others:
        return True
    # These clauses only steer a proposal, and so have no reason.
    absurd = {LevelRow(ONE, strict=True): unchecked("standard orders")}
    outside = [Clause(tuple(map(LevelRow, other)), absurd) for other in others]
    return next(scale.search(map(LevelRow, cell), also=outside).solutions(), None) is None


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


def _at_least_one(ratio: Monomial, scale: Scale) -> Boolean:
    exponents = list(ratio.powers.values())
    if exponents and all(exponent.is_Rational for exponent in exponents):
        ratio **= 1 / abs(sp.gcd_list(exponents))
    above, below = as_quotient(ratio)
    return relation(written((below,), scale), "<~", written((above,), scale))
