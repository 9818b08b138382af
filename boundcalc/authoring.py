"""All that a paper written in Python imports, besides SymPy."""

from .core.build import absolute, cases, maximum, minimum, relation, substitute, sum_over
from .core.nodes import (
    Expect,
    ForAll,
    Indicator,
    MaxOver,
    MinOver,
    dot,
    function,
    norm,
    sequence,
)
from .proofs.builder import Proof
from .proofs.papers import CitedRate, Paper
from .proofs.results import Assumption, Case, Lemma, Theorem
from .syntax.building.order_terms import WrittenO as BigO

__all__ = [
    "Assumption", "BigO", "Case", "CitedRate", "Expect", "ForAll", "Indicator", "Lemma", "MaxOver",
    "MinOver", "Paper", "Proof", "Theorem", "absolute", "cases", "dot", "function", "maximum",
    "minimum", "norm", "relation", "sequence", "substitute", "sum_over",
]  # fmt: skip
