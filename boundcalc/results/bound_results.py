"""The lemmas and theorems of a `.bound` file, as results that can be evaluated and tabulated."""

from collections.abc import Callable
from pathlib import Path

import sympy as sp
from sympy import Expr

from ..documents.bound_files import BoundSection
from ..documents.proof_files import BoundFiles
from ..documents.source import root_of
from ..facts import CONCLUSION, Fact
from ..prove.quantified import is_scalar
from ..terms.claims import Claim
from ..terms.function_classes import with_class_laws
from ..terms.nodes import BigO, Lesssim, is_order_claim
from .papers import Paper
from .result import Result


def bound_results(path: Path, catalogue: Callable[[str], Fact]) -> list[Result]:
    sections = BoundFiles(root_of(path, None), catalogue).sections(path)
    return [_result(section, path) for section in sections if CONCLUSION in section.facts]


def _result(section: BoundSection, path: Path) -> Result:
    fact = section.facts[CONCLUSION]
    names, (quantity, bound, rate) = fact.names, _sides(fact)
    given = with_class_laws(Claim(sp.true, fact.given, names)).given
    conditions = [c for c in given if is_scalar(c, names) and not is_order_claim(c)]
    stated = sp.Tuple(*conditions, *(f for f in (bound, fact.failure) if f is not None))
    parameters = sorted(s.name for s in stated.free_symbols if s.name not in names.vectors)
    paper = Paper(
        str(path), parameters={sp.Symbol(name): ("",) for name in parameters},
        varying=set(parameters) - names.constants, integers=names.integers, vectors=names.vectors,
        matrices=names.matrices, random=names.random, functions=names.functions,
    )  # fmt: skip
    result = Result(
        paper, section.id or path.stem, section.title or path.name, kind=section.kind,
        over=fact.limit, conditions={f"condition {n}": c for n, c in enumerate(conditions, 1)},
    )  # fmt: skip
    # These are read already, and reading them as SymPy input would rename their O(·) terms.
    result.quantity, result.bound, result.whole_stated_rate = quantity, bound, rate
    result.failure = fact.failure or None
    result.hypotheses = tuple(h for h in fact.given if h not in conditions)
    result.location = str(path), section.place.line
    result.proof(lambda proof: proof.facts.update(section.facts))
    return result


def _sides(fact: Fact) -> tuple[Expr | None, Expr | None, Expr | None]:
    """Of a rising chain: its first side, the last that hides no constant, and any order."""
    sides: list[Expr] = []
    for relation in (link.relation for link in fact.links if not fact.inner):
        if is_order_claim(relation):
            return (sides[0], sides[-1], _order_in(relation)) if sides else (None, None, None)
        if not isinstance(relation, sp.Le | sp.Lt | sp.Eq) or sides[-1:] not in (
            [],
            [relation.lhs],
        ):
            return None, None, None
        sides += relation.args
    return (sides[0], sides[-1], None) if sides else (None, None, None)


def _order_in(relation: sp.Basic) -> Expr | None:
    right = relation.args[1]
    return (
        right.args[0]
        if isinstance(right, BigO)
        else right
        if isinstance(relation, Lesssim)
        else None
    )
