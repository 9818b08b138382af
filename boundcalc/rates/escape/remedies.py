"""What a reader should know about a refutation: how little it takes to remove it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import sympy as sp
from flint import fmpq
from sympy.logic.boolalg import Boolean

from ...algebra.trees import INEQUALITIES
from ...core.budget import Budget, Effort, OutOfTime
from ...kernel.ranges import REALS, Range
from ...syntax.printing.to_text import text
from ...terms.build import relation, substitute
from ..orders.asymptotics import Limits, S
from ..orders.contradictions import outcomes
from ..orders.level_search import Solution
from ..orders.monomials import SMALL, TINY, Unsupported, is_unit
from ..orders.region_pieces import RegionPiece
from ..orders.scale import RegionCase, Scale
from ..prove.domination import Domination
from ..prove.named_constants import is_hidden
from .path_search import Escaped

_MOST_NAMES = 5
_EDGE = "This is only about an edge:"


def notes_on(escape: Escaped, piece: RegionPiece, budget: Budget) -> list[str]:
    """Each note rests on a proof of the claim as the note changes it."""
    budget = budget.at(Effort.QUICK)
    found: list[str] = []
    for notes in (_edge, _constant_range, _constant_names):
        with suppress(Unsupported, OutOfTime):
            found += notes(escape, piece, budget)
    if escape.ratio is None and not any(note.startswith(_EDGE) for note in found):
        found.insert(0, f"{_EDGE} the right side is 0 there, while the left is positive.")
    return found


def _holds(piece: RegionPiece, budget: Budget) -> bool:
    return Domination(budget).prove(piece) is not None


def _variables(piece: RegionPiece) -> list[sp.Symbol]:
    symbols = sp.Tuple(*piece.formulas).free_symbols
    ordinary = (x for x in symbols if not (is_unit(x) or is_hidden(x.name)))
    return sorted((x for x in ordinary if x.name not in piece.names.constants), key=str)


def away_from_edges(escape: Escaped, piece: RegionPiece, budget: Budget) -> list[Boolean]:
    """Hypotheses that keep clear of each edge where the path ends and the right side is zero."""
    limits, margins = Limits(budget), []
    for hypothesis in piece.given:
        if not isinstance(hypothesis, INEQUALITIES):
            continue
        large, small = hypothesis.gts, hypothesis.lts
        if small == 0 or not set(_variables(piece)) & hypothesis.free_symbols:
            continue
        with suppress(Unsupported):
            sign, gap = limits.leading(substitute(large / small - 1, escape.path))
            if sign == 0 or limits.trend(gap) < 0:
                moved = (large, ">=", 3 * small) if large.free_symbols else (small, "<=", large / 3)
                margins.append(relation(*moved))
    return margins


def _edge(escape: Escaped, piece: RegionPiece, budget: Budget) -> Iterator[str]:
    large = piece.formulas[1]
    for margin in away_from_edges(escape, piece, budget):
        edge = {margin.lhs: margin.rhs / 3 if isinstance(margin, sp.Ge) else margin.rhs * 3}
        narrowed = piece.within(RegionCase((margin,), {}))
        if (
            substitute(large, edge) == 0
            and not narrowed.is_empty(budget)
            and _holds(narrowed, budget)
        ):
            ((name, value),) = edge.items()
            yield (
                f"{_EDGE} the right side is 0 at {text(name)} = {text(value)}. "
                f"The claim holds for {text(margin)}."
            )
            return


def _constant_names(escape: Escaped, piece: RegionPiece, budget: Budget) -> Iterator[str]:
    variables = _variables(piece)
    if not 1 < len(variables) <= _MOST_NAMES:
        return
    moving = [x for x in variables if escape.path[x].has(S)]
    enough = [
        text(x)
        for x in moving
        if _holds(replace(piece, names=piece.names.adding(constants=[x.name])), budget)
    ]
    if enough:
        yield f"The claim would hold if {' or '.join(enough)} were declared constant."


class _Failed(Exception):
    def __init__(self, boundaries: list[Boolean]) -> None:
        super().__init__()
        self.boundaries = boundaries


def _constant_range(escape: Escaped, piece: RegionPiece, budget: Budget) -> Iterator[str]:
    if ranges := _proved_ranges(piece, budget):
        shown = (" and ".join(map(text, conditions)) for conditions in as_intervals(ranges))
        yield f"The claim holds where {', or where '.join(shown)}."


def as_intervals(ranges: list[tuple[Boolean, ...]]) -> list[tuple[Boolean, ...]]:
    """Ranges of one constant, with those that touch joined; any others as they are."""
    conditions = [condition for own in ranges for condition in own]
    if not conditions or not all(isinstance(c, (*INEQUALITIES, sp.Eq)) for c in conditions):
        return ranges
    x = conditions[0].lhs
    if not (x.is_Symbol and all(c.lhs == x and c.rhs.is_Rational for c in conditions)):
        return ranges
    spans = (reduce(Range.meet, map(_range_of, own), REALS) for own in ranges)
    joined: list[Range] = []
    for span in sorted(spans, key=lambda s: (s.lo is not None, s.lo or 0, s.lo_open)):
        if joined and not span.empty and _between(joined[-1], span).empty:
            joined[-1] = joined[-1].hull(span)
        elif not span.empty:
            joined.append(span)
    return [tuple(_conditions(x, span)) for span in joined]


def _range_of(condition: Boolean) -> Range:
    end, sign = fmpq(condition.rhs.p, condition.rhs.q), condition.rel_op
    lo, hi = (None if side in sign else end for side in "<>")
    return Range(lo, hi, lo is None or "=" not in sign, hi is None or "=" not in sign)


def _between(lower: Range, upper: Range) -> Range:
    if lower.hi is None or upper.lo is None:
        return Range(fmpq(0), fmpq(0))
    return Range(lower.hi, upper.lo, not lower.hi_open, not upper.lo_open)


def _conditions(x: sp.Symbol, span: Range) -> Iterator[Boolean]:
    ends = [(span.lo, ">" if span.lo_open else ">="), (span.hi, "<" if span.hi_open else "<=")]
    for end, sign in [(span.lo, "=")] if span.lo == span.hi else ends:
        if end is not None:
            yield relation(x, sign, sp.Rational(int(end.p), int(end.q)))


def _proved_ranges(piece: RegionPiece, budget: Budget) -> list[tuple[Boolean, ...]]:
    """Ranges of the constants on which a claim that fails elsewhere is proved."""
    symbols = sp.Tuple(*piece.formulas, *piece.given).free_symbols
    if not any(x.name in piece.names.constants and not is_hidden(x.name) for x in symbols):
        return []
    return [conditions for conditions in dict.fromkeys(_ranges(piece, budget, 2)) if conditions]


def _ranges(piece: RegionPiece, budget: Budget, depth: int) -> Iterator[tuple[Boolean, ...]]:
    """Conditions on the constants under which the claim is proved."""

    def observe(part: RegionPiece, scale: Scale, solution: Solution) -> None:
        # The laws of logarithms add no boundary of their own, and are slow to eliminate.
        rows = [
            r for r in solution.rows if not sp.Tuple(*r.monomial.powers.values()).has(SMALL, TINY)
        ]
        cells = [cell for cell, weights in outcomes(rows, solution.cell) if weights is None]
        splits = [c for cell in cells for c in cell.splits]
        splits += [c for c in part.conditions[len(piece.conditions) :] if scale.is_constant(c)]
        raise _Failed(list(dict.fromkeys(c for c in splits if c.is_Relational)))

    try:
        if Domination(budget, observe).prove(piece):
            yield ()
        return
    except _Failed as failure:
        boundaries = failure.boundaries
    visible = [c for c in boundaries if not any(is_hidden(x.name) for x in c.free_symbols)]
    for left, right in list(dict.fromkeys(c.args for c in visible))[:3] if depth else ():
        found: set[str] = set()
        for symbols in ((">=", ">"), ("<=", "<"), ("=",)):
            # The boundary itself is tried with one side at most.
            for symbol in (s for s in symbols if "=" not in s or not any("=" in f for f in found)):
                condition = relation(left, symbol, right)
                part = piece.within(RegionCase((condition,), {}))
                if part.is_empty(budget):
                    break
                if (rest := next(_ranges(part, budget, depth - 1), None)) is not None:
                    edge_only = piece.within(RegionCase((relation(left, symbol[0], right),), {}))
                    exact = relation(left, "=", right) if edge_only.is_empty(budget) else condition
                    found.add(symbol)
                    yield (exact, *rest)
                    break
        if found:
            return
