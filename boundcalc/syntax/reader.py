"""Formulas, claims, numbers and names from whatever a user may pass for them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeAlias

import sympy as sp
from sympy import Basic, Expr, FunctionClass
from sympy.logic.boolalg import Boolean

from ..core.errors import BoundcalcError, LimitError, ParseError
from ..core.limits import MAX_NESTING
from ..terms.build import rational_truth
from ..terms.claims import Claim, Names
from ..terms.domains import domain_of
from ..terms.linear_algebra import IDENTITY, SIGNATURES, with_matrix_sorts
from ..terms.nodes import PAST, Expect, has_space, names_in
from ..terms.randomness import with_random
from .building.convex_analysis import WORDS, declare_arguments
from .building.order_terms import with_written_orders
from .building.relations import FormulaReader
from .building.sets import declare_sets
from .building.state import Scope as Scope
from .building.state import WrittenLink
from .declarations import canonical_name as canonical_name
from .exact_numbers import decimal_value, exact, is_decimal
from .from_sympy import Import
from .parsing import checked_size, parsed
from .printing.to_text import text
from .sorts.survey import usage_in, usage_of
from .sorts.usage import Usage
from .sorts.vector_types import check_arguments, check_types, infer_vectors, vector_variables
from .spelling import is_latex

# A formula as a user may give it.
GivenFormula: TypeAlias = str | float | Basic
# A name, spelt in any way, or the symbol, sequence or function that has it.
GivenName: TypeAlias = str | Basic | FunctionClass

_WORD = re.compile(
    "|".join(
        word.partition("_")[0] for word in (*WORDS, r"\\sum|∑|\\subset|\\nabla\s*\^|∇²|hessian")
    )
)
_NO_SCOPE = Scope()
_NO_NAMES = Names()


@dataclass(frozen=True)
class Reading:
    value: Basic
    # The relations of a condition, in order; none for a quantity.
    links: tuple[WrittenLink, ...]
    # What the formula as typed needs in order to be defined.
    defined: tuple[Boolean, ...]
    # The scope, with what the formula added to it.
    scope: Scope
    # What the assumptions on the SymPy objects that were read with it say.
    hypotheses: tuple[Boolean, ...] = ()
    # Why the variable of a clause is simply free, which is too weak for a hypothesis.
    left_free: str = ""

    @property
    def names(self) -> Names:
        return self.scope.names


def read(formula: GivenFormula, scope: Scope = _NO_SCOPE) -> Reading:
    """Read plain text, LaTeX, a number or a SymPy object. Vectors are not type-checked."""
    return read_together([formula], scope)[0]


def read_together(formulas: Sequence[GivenFormula], scope: Scope = _NO_SCOPE) -> list[Reading]:
    """Read formulas that share their names: a sequence in one is a sequence in all."""
    if len(formulas) > 1:
        texts = [formula for formula in formulas if isinstance(formula, str)]
        shown = [usage_of(typed, scope.latex or is_latex(typed)) for typed in texts]
        shown += [usage_in(formula) for formula in formulas if isinstance(formula, sp.Basic)]
        scope = replace(scope, usage=Usage.of_all(shown).within(scope.usage))
        scope = reduce(with_arguments, texts, scope)
    before, readings = scope, []
    imported = Import(scope.names, [f for f in formulas if isinstance(f, sp.Basic)])
    for formula in formulas:
        readings.append(
            _read_text(formula, scope)
            if isinstance(formula, str)
            else _read_object(formula, scope, imported)
        )
        scope = readings[-1].scope
    if not scope.reads_like(before) and any(isinstance(formula, str) for formula in formulas):
        # A vector declared as `\mathbf{x}` was given the name `x`, before a light x was met.
        split = scope.names.vectors & scope.two_weights - before.two_weights
        vectors = scope.names.vectors - split | {f"{letter}_bf" for letter in split}
        return read_together(formulas, replace(scope, names=replace(scope.names, vectors=vectors)))
    if {("gamma", "function"), ("gamma", "variable")} <= scope.forms:
        raise ParseError(
            "gamma is both a variable and the function here; "
            "write Gamma(x) for the function, or gamma*(x) for a product"
        )
    return [replace(r, scope=scope, hypotheses=imported.hypotheses(r.value)) for r in readings]


def with_arguments(scope: Scope, formula: str) -> Scope:
    """A later `smooth(f, L)` makes a function of the f in an earlier formula."""
    if not _WORD.search(formula):
        return scope
    builder = FormulaReader(formula, scope)
    with suppress(BoundcalcError, RecursionError):  # it is raised again in its turn
        declare_arguments(builder, tree := parsed(formula, builder.latex))
        declare_sets(builder, tree)
    return replace(scope, names=builder.names)


def _read_text(formula: str, scope: Scope) -> Reading:
    builder = FormulaReader(formula, scope)
    try:
        value, links = builder.statement(parsed(formula, builder.latex))
    except RecursionError:
        raise LimitError(f"the formula is nested more than {MAX_NESTING} deep") from None
    learnt = replace(scope, names=builder.names, forms=frozenset(builder.forms))
    defined = tuple(dict.fromkeys(builder.needs))
    return Reading(value, tuple(links), defined, learnt, (), builder.left_free)


def _read_object(formula: GivenFormula, scope: Scope, imported: Import) -> Reading:
    if isinstance(formula, bool):
        raise BoundcalcError(
            f"{formula} is not a formula. Python's == and != compare SymPy objects by their form; "
            "write sympy.Eq(a, b) or sympy.Ne(a, b), or pass text"
        )
    if not isinstance(formula, sp.Basic):
        return Reading(exact(formula), (), (), scope)
    checked_size(formula)
    imported.names = scope.names
    value, names = imported.formula(formula), imported.names
    names = with_matrix_sorts(names.adding(matrices=_matrix_operations(value)))
    defined = domain_of(value, names)
    if isinstance(value, sp.And):
        links = [WrittenLink(part, domain_of(part, names), 0) for part in value.args]
    else:
        is_condition = isinstance(value, Boolean) and not isinstance(value, sp.Expr)
        links = [WrittenLink(value, defined, 0)] if is_condition else []
    met = {(name, "bracketed") for name in names.sequences - scope.names.sequences}
    learnt = replace(scope, names=names, forms=scope.forms | met)
    return Reading(value, tuple(links), defined, learnt)


def _matrix_operations(formula: Basic) -> set[str]:
    signatures = {name: SIGNATURES[name] for name in names_in(formula) & SIGNATURES.keys()}
    on_matrices = any(
        "m" in signature.arguments + signature.value for signature in signatures.values()
    )
    return {IDENTITY.name} if on_matrices or formula.has(IDENTITY) else set()


def region_of(hypotheses: Sequence[Reading]) -> tuple[Boolean, ...]:
    """The hypotheses' relations, and then what they need in order to be defined."""
    conditions = []
    for reading in hypotheses:
        _require_relation(reading)
        if reading.left_free:
            raise BoundcalcError(f"in the hypothesis {text(reading.value)}, {reading.left_free}")
        conditions += [*reading.hypotheses, *(link.relation for link in reading.links)]
    conditions += [condition for reading in hypotheses for condition in reading.defined]
    return tuple(c for c in dict.fromkeys(conditions) if rational_truth(c) is not True)


def _require_relation(reading: Reading) -> None:
    if not reading.links:
        raise BoundcalcError(f"{text(reading.value)} is not a relation, such as x <= y")


def lacks_random(formulas: Iterable[Basic], names: Names) -> bool:
    """Whether there is an expectation, but nothing for it to be taken over."""
    return names.random <= {PAST} and any(formula.has(Expect) for formula in formulas)


def read_claim(claim: GivenFormula, given: Any = (), names: Names = _NO_NAMES) -> Claim:
    """A type-checked claim. Its `given` also holds what the hypotheses need to be defined."""
    single = isinstance(given, str) or not isinstance(given, Iterable)
    hypotheses = [] if given is None else [given] if single else list(given)
    names = with_matrix_sorts(names)
    goal, *readings = read_together([claim, *hypotheses], Scope(names))
    _require_relation(goal)
    region = tuple(dict.fromkeys((*goal.hypotheses, *region_of(readings))))
    formulas = (goal.value, *region, *goal.defined)
    if late := vector_variables(formulas, goal.names) - names.vectors:
        return read_claim(claim, hypotheses, names.adding(vectors=late))
    inferred = infer_vectors(formulas, goal.names)
    if inferred.matrices and not inferred.vectors - inferred.matrices <= names.vectors:
        # A product with a matrix is read by the sorts of its factors.
        vectors = inferred.vectors - inferred.matrices
        return read_claim(claim, hypotheses, names.adding(vectors=vectors))
    names = with_random(inferred, [goal.value], region)
    for formula in formulas:
        check_types(formula, names)
    check_arguments(formulas, names)
    return Claim(goal.value, region, names, goal.defined)


def read_region(given: Any = (), names: Names = _NO_NAMES) -> Claim:
    """The hypotheses of a bound that is to be simplified or solved, and not checked."""
    region = read_claim(sp.true, given, names)
    for hypothesis in filter(has_space, region.given):
        raise BoundcalcError(
            f"only a check can use a hypothesis for all reals or vectors: {text(hypothesis)}"
        )
    return region


def scope_of(region: Claim) -> Scope:
    """The scope for a formula on a region, whose hypotheses show which names are numbers."""
    return Scope(region.names, usage=Usage.of_all(map(usage_in, region.given)))


def read_number(value: GivenFormula) -> Expr:
    """An exact constant, from a number of any type or from text such as `1e-400` or `1/e`."""
    if isinstance(value, str) and is_decimal(value.strip()):
        return decimal_value(value.strip())
    if not isinstance(value, str | sp.Basic):
        return exact(value)
    reading = read(value)
    if reading.links or reading.value.free_symbols or reading.names != _NO_NAMES:
        raise BoundcalcError(f"{text(reading.value)} is not a number")
    return reading.value


def parse(
    formula: GivenFormula,
    *,
    integers: Iterable[GivenName] = (),
    vectors: Iterable[GivenName] = (),
    matrices: Iterable[GivenName] = (),
    sequences: Iterable[GivenName] = (),
    functions: Iterable[GivenName] = (),
    random: Iterable[GivenName] = (),
) -> Basic:
    """The SymPy object of plain text or LaTeX. The O(·) of a term cancels no other."""
    kinds = {
        "integers": integers, "vectors": vectors, "matrices": matrices, "sequences": sequences,
        "functions": functions, "random": random,
    }  # fmt: skip
    declared = {
        kind: [canonical_name(name) for name in ([names] if isinstance(names, str) else names)]
        for kind, names in kinds.items()
    }
    value = read(formula, Scope(Names().adding(**declared), infers_functions=True)).value
    return with_written_orders(value) if isinstance(value, Expr) else value
