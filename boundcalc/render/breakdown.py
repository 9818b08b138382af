"""A bound's value, term by term."""

from collections.abc import Mapping
from typing import Any

from ..numeric.evaluator import Evaluator
from ..results.result import Result
from ..syntax.printing.to_text import text
from ..syntax.reader import GivenFormula
from .abbreviations import abbreviated, additive_terms
from .lines import decimal, folded


def breakdown(result: Result, values: Mapping[str, GivenFormula]) -> tuple[str, dict[str, Any]]:
    """As text and JSON, the terms at values, by canonical name, that meet the conditions."""
    short = abbreviated(result.regime_at(values))
    terms = {term: Evaluator(short.expanded(term))(values) for term in additive_terms(short)}
    names = (name for name in short.parts if any(term.has(name) for term in terms))
    constants = {name.name: Evaluator(short.expanded(name))(values) for name in names}
    dominant, total = max(terms, key=lambda term: abs(terms[term])), sum(map(abs, terms.values()))
    width = max(len(decimal(value, 6)) for value in terms.values())
    lines: list[str] = []
    entries = []
    for term, value in terms.items():
        share = float(abs(value) / total) if total else 0.0
        start = f"  {decimal(value, 6):>{width}}  {share:6.1%}  "
        lines += folded(
            text(term) + "  (dominant)" * (term == dominant), start, " " * (len(start) + 2)
        )
        entry = {"term": text(short.expanded(term)), "value": decimal(value), "share": share}
        entries.append(entry | {"dominant": term == dominant})
    if listing := ", ".join(f"{name} = {decimal(v, 6)}" for name, v in constants.items()):
        lines += folded(f"where {listing}", "  ")
    data = {"terms": entries, "constants": {name: decimal(v) for name, v in constants.items()}}
    return "\n".join(lines), data
