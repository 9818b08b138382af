"""A bound's value, term by term."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sympy import Symbol

from ..numeric.evaluator import Evaluator
from ..results.parts import abbreviated, additive_terms, regime_at
from ..results.results import Result
from ..syntax.printing.to_text import text
from .lines import folded
from .numbers import decimal


@dataclass(frozen=True)
class Breakdown:
    """The value of each term, and of each named constant that the terms use."""

    terms: dict[Any, Any]
    constants: dict[Symbol, Any]
    written_out: dict[Any, Any]  # each term without those names

    @property
    def dominant(self) -> Any:
        return max(self.terms, key=lambda term: abs(self.terms[term]))

    def share(self, term: Any) -> float:
        """Its part of the sum of the terms' magnitudes."""
        total = sum(map(abs, self.terms.values()))
        return float(abs(self.terms[term]) / total) if total else 0.0

    def __str__(self) -> str:
        shown = {term: decimal(value, 6) for term, value in self.terms.items()}
        width = max(map(len, shown.values()))
        lines: list[str] = []
        for term in self.terms:
            start = f"  {shown[term]:>{width}}  {self.share(term):6.1%}  "
            mark = "  (dominant)" * (term == self.dominant)
            lines += folded(text(term) + mark, start, " " * (len(start) + 2))
        if values := [f"{name} = {decimal(v, 6)}" for name, v in self.constants.items()]:
            lines += folded(f"where {', '.join(values)}", "  ")
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        terms = [
            {
                "term": text(self.written_out[term]),
                "value": decimal(value),
                "share": self.share(term),
                "dominant": term == self.dominant,
            }
            for term, value in self.terms.items()
        ]
        return {
            "terms": terms,
            "constants": {n.name: decimal(v) for n, v in self.constants.items()},
        }


def breakdown(result: Result, values: Mapping[str, Any]) -> Breakdown:
    """The terms of a bound at values, by canonical name, that meet its conditions."""
    short = abbreviated(regime_at(result, values))
    terms = additive_terms(short)
    names = [name for name in short.parts if any(term.has(name) for term in terms)]
    written_out = {formula: short.expanded(formula) for formula in (*terms, *names)}
    value = {formula: Evaluator(whole)(values) for formula, whole in written_out.items()}
    return Breakdown({t: value[t] for t in terms}, {n: value[n] for n in names}, written_out)
