"""The related-work table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr

from ...core.errors import BoundcalcError
from ...results.related_rates import RatedWork, RelatedRates
from ...results.related_work import CitedWork, blamed
from ...terms.build import relation
from ...terms.nodes import BigO, size
from ..abbreviations import LONG
from ..findings import in_words
from ..lines import Citation, Line, SoftO, joined
from ..rankings import where
from ..sheet import regime_line
from ..typed_math import with_math
from .kinds import citing
from .result_notes import numbered, result_notes, side_conditions
from .table import BEST_MARK, Column, Table, TableRow

if TYPE_CHECKING:
    from ...rates.solve.ranking import Ranking

_UNKNOWN = ("?",)


def related(found: RelatedRates, columns: Sequence[str]) -> Table:
    """The complexities are worked out only if they are shown."""
    inverts = "complexity" in columns if columns else bool(found.settings.over)
    notes: list[Line] = []
    entries: dict[str, str] = {}
    rows = []
    groups = list(dict.fromkeys(row.work.group for row in found.rows))
    in_order = sorted(found.rows, key=lambda row: groups.index(row.work.group))
    for _, members in groupby(in_order, lambda row: row.work.group):
        ranking = _ranking(found, own := list(members), notes)
        for row in own:
            with blamed(row.work.place):
                cells = _described(row, entries) | {"rate": (_order(row.rate, row, found),)}
            cells["step"] = joined(
                relation(x, "=" if row.is_point else "≍", v) for x, v in row.choice.items()
            )
            cells["best"] = _best(row, ranking) if own[1:] else ()
            if inverts:
                cells["complexity"] = _complexity(row, found, notes)
            is_leader = ranking is not None and row in ranking.leaders
            strong = (
                {"rate", "complexity"}
                if is_leader and cells.get("complexity") != _UNKNOWN
                else {"rate"}
            )
            rows.append(
                TableRow(
                    row.work.names, cells,
                    best=frozenset(strong if is_leader else ()), is_ours=row.work.ours,
                )
            )  # fmt: skip
    others = dict.fromkeys(heading for row in found.rows for heading in row.work.others)
    shown = [
        Column("group", ("Setting",), "heading"), Column("work", ("Work",)),
        Column("quantity", ("Quantity",), optional=True),
        Column("assumptions", ("Assumptions",)),
        *(Column(heading, with_math(heading)) for heading in others),
        Column("rate", ("Rate",)), Column("step", ("Step size",)),
        Column("complexity", ("Complexity",)), Column("best", ("Best",)),
    ]  # fmt: skip
    if not columns:
        # All six side by side would not fit a page.
        beneath = ("assumptions", "step", "best")
        shown = [replace(c, place="beneath") if c.key in beneath else c for c in shown]
    notes[:0] = _notes(found, inverts=inverts, marks=any(row.best for row in rows))
    return Table(
        ("Comparison with related work.",), shown, rows, list(dict.fromkeys(notes)), bibtex=entries
    )


def _order(formula: Expr, row: RatedWork, found: RelatedRates) -> SoftO | Expr:
    return BigO(formula) if found.logs and not row.work.hides_logs else SoftO(formula)


def _described(row: RatedWork, entries: dict[str, str]) -> dict[str, Line]:
    work, regime = row.work, row.regime
    name, assumptions = with_math(work.name), [with_math(work.assumptions), *row.conditions]
    cells = {heading: with_math(words) for heading, words in work.others.items()}
    if regime is not None:
        name = name or (regime.short_name,)
        name += (" (as repaired)",) * bool(regime.repaired)
        if regime.paper.bibtex and not work.keys:
            name += citing("", regime.paper.bibtex, entries)
        titles = (
            []
            if work.assumptions
            else [a.title if re.search(r"\d", a.id) else a.id for a in numbered(regime)]
        )
        assumptions += [*titles, *side_conditions(regime.general), regime_line(regime)]
        cells["quantity"] = () if regime.quantity is None else (regime.quantity,)
    name += (" (ours)",) * (work.ours and not work.says_ours)
    return cells | {
        "group": with_math(work.group),
        "work": (*name, *_citations(work)),
        "assumptions": joined(part for part in assumptions if part != ()),
    }


def _citations(work: CitedWork) -> Iterator[str | Citation]:
    for key in work.keys:
        yield from (" ", Citation(key))


def _label(row: RatedWork) -> str:
    return row.work.name or (row.regime.short_name if row.regime else row.work.keys[0])


def _complexity(row: RatedWork, found: RelatedRates, notes: list[Line]) -> Line:
    try:
        return (_order(found.complexity(row)[0], row, found),)
    except BoundcalcError as error:
        if found.over is None:
            raise
        notes.append(("? The complexity of ", *with_math(_label(row)), f" is not known: {error}."))
        return _UNKNOWN


def _ranking(found: RelatedRates, rows: list[RatedWork], notes: list[Line]) -> "Ranking | None":
    if len(rows) < 2:
        return None
    try:
        ranking = found.ranking(rows)
    except BoundcalcError as error:
        notes.append((f"? The rates were not compared: {error}.",))
        return None
    if not ranking.is_solved:
        notes.append(("? No plain condition was found for where each rate is best.",))
        return None
    if found.ranks_complexities(rows):
        notes.append(("Where a rate is exponential, the rows are compared by complexity.",))
    constants = ranking.region.names.constants
    if fixed := {x for row in rows for x in row.rate.free_symbols if x.name in constants}:
        notes.append(("Rates are compared at fixed ", *joined(sorted(fixed, key=str)), "."))
    if len({row.regime.quantity for row in rows if row.regime}) > 1:
        notes.append(("The rates that are compared do not all bound the same quantity.",))
    return ranking


def _best(row: RatedWork, ranking: "Ranking | None") -> Line:
    if ranking is None:
        return _UNKNOWN
    if not (ties := [len(winners) > 1 for _, winners in ranking.best if row in winners]):
        return ("nowhere",)
    if all(row in winners for _, winners in ranking.best):
        return ("ties " * all(ties), "everywhere")
    region = ranking.where_best[row]
    return (
        "ties " * all(ties),
        *(where(region) if size(region) <= 2 * LONG and not region.has(sp.Min) else ("somewhere",)),
    )


def _notes(found: RelatedRates, *, inverts: bool, marks: bool) -> Iterator[Line]:
    if found.hypotheses:
        yield ("For ", *joined(found.hypotheses), ".")
    if hidden := sorted(found.hidden):
        yield ("Hidden constants may depend on ", *joined(map(sp.Symbol, hidden)), ".")
    if inverts:
        target = found.accuracy
        yield (
            "Complexity: the ",
            found.over,
            " from which the rate is at most ",
            target,
            ", once that is small.",
        )
    if marks:
        yield (
            BEST_MARK,
            "the best rate, or each that is best somewhere, under all rows' conditions.",
        )
    if points := [_label(row) for row in found.rows if row.is_point]:
        named = with_math(in_words(points))
        yield ("The step size is confirmed only with its constant for ", *named, ".")
    results = dict.fromkeys(row.regime.general for row in found.rows if row.regime)
    yield from result_notes(list(results), named=True)
