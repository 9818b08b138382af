"""The value of a name: a variable, a constant, an unknown or an abbreviation written out."""

from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ...core.errors import LimitError
from ...core.limits import MAX_FORMULA_LENGTH, MAX_VARIABLES
from ...terms.build import rational_truth, substitute
from ...terms.claims import Names
from ...terms.domains import domain_of
from ...terms.nodes import function, sequence
from ..grammar import Node
from ..printing.to_text import text
from ..size import checked_size
from ..sorts.outline import INDEX, key_of
from ..sorts.usage import is_declared_number
from ..spelling import USUAL_COUNTS, USUAL_INDICES
from .context import NOT_REAL, Context
from .naming import refuse_hidden_index
from .order_terms import instantiated

_CONSTANTS = {"e": sp.E, "pi": sp.pi}
_NOT_NUMBERS = {"oo", "inf", "Inf", "infinity", "Infinity", "nan", "NaN", "True", "False"}


def refuse_matrix(context: Context, name: str, at: Node) -> None:
    if name not in context.indices and (reason := why_not_read(name, context.names)):
        raise context.error(reason, at)


def why_not_read(name: str, names: Names) -> str:
    """The refusal of a declared matrix, of an entry of it, or of one of a sequence of them."""
    spellings = (name, name.replace("_bf", "", 1))
    for matrix in sorted(names.matrices):
        stem = key_of(matrix).replace(f"_{INDEX}", "")
        for spelling in spellings:
            label = spelling.removeprefix(f"{stem}_")
            parts = [
                part for word in label.split("_") for part in (word if len(word) == 2 else [word])
            ]
            is_entry = label != spelling and all(map(_is_index, parts))
            if spelling in (matrix, stem) or (is_entry and not is_declared_number(name, names)):
                return f"{matrix} is a matrix, and formulas with matrices are not read"
    return ""


def _is_index(word: str) -> bool:
    return word.isdigit() or word in (*USUAL_INDICES, *USUAL_COUNTS)


def variable(context: Context, name: str, indices: tuple[Any, ...], at: Node) -> Any:
    """The value of a name that is not applied to arguments."""
    if indices:
        return unknown(context, name, indices, at, entry=True)
    if name in context.indices:
        return sp.Symbol(name)
    if name in context.scope.abbreviations:
        return _expanded(context, name, (), at)
    if name in _NOT_NUMBERS:
        raise context.error(f"{context.source(at)} is not a real number", at)
    if name in context.names.functions and (name, "guessed") not in context.forms:
        raise context.error(f"{name} is a function, and needs an argument", at)
    if name in _CONSTANTS:
        declared = context.names.vectors | context.names.random | context.names.integers
        if name in declared - context.names.sequences:
            raise context.error(f"{name} is the constant; give the variable another name", at)
        return _CONSTANTS[name]
    if name == "gamma":
        context.forms.add((name, "variable"))
    stem, _, label = name.rpartition("_")
    if stem in context.names.random and (label in USUAL_INDICES or label.isdigit()):
        context.declare(random=[name])
    context.variables.add(name)
    if len(context.variables) > MAX_VARIABLES:
        raise LimitError(f"a formula has more than {MAX_VARIABLES:,} variables")
    return sp.Symbol(name)


def unknown(context: Context, name: str, args: tuple[Any, ...], at: Node, *, entry: bool) -> Any:
    """An entry of a sequence or a value of a function."""
    if name in context.scope.abbreviations:
        return _expanded(context, name, args, at)
    if not entry:
        return function(name)(*args)
    declare_counters(context, args, at)
    context.declare(sequences=[name])
    return sequence(name)(*args)


def declare_counters(context: Context, indices: Iterable[Any], at: Node) -> None:
    """What counts is an integer. A LaTeX subscript may be a label, so it must look like a count."""
    for index in indices:
        if index is sp.oo or index.has(AppliedUndef) or context.inner_names.is_integer(index):
            continue
        free = {symbol.name for symbol in index.free_symbols} - context.indices
        counting = free & {*USUAL_INDICES, *USUAL_COUNTS} if context.latex else free
        if not context.inner_names.adding(integers=counting).is_integer(index):
            reason = f"the index {text(index)} is not known to be an integer; declare it so"
            raise context.error(reason, at)
        context.declare(integers=sorted(counting))


def _expanded(context: Context, name: str, args: tuple[Any, ...], at: Node) -> Any:
    meaning = context.scope.abbreviations[name]
    if len(meaning.parameters) != len(args):
        count = len(meaning.parameters)
        raise context.error(f"{name} is defined with {count} argument{'s' * (count != 1)}", at)
    values = dict(zip(meaning.parameters, args, strict=True))
    value = instantiated(meaning.formula, values)
    context.expanded_size += checked_size(value)
    if context.expanded_size > MAX_FORMULA_LENGTH:
        raise LimitError(f"written out, the formula has more than {MAX_FORMULA_LENGTH:,} parts")
    needs = [substitute(condition, values) for condition in meaning.defined]
    if value.has(*NOT_REAL) or any(rational_truth(condition) is False for condition in needs):
        raise context.error(f"{name} has no real value here", at)
    for symbol in value.free_symbols:
        refuse_hidden_index(context, symbol.name, at)
    context.needs += [*needs, *domain_of(value, context.inner_names)]
    return context.counted(value)
