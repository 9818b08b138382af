"""Which of a letter's scripts belong to its name, and the value that the name stands for."""

from collections.abc import Iterable
from dataclasses import dataclass

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from ...core.errors import LimitError
from ...core.limits import MAX_FORMULA_LENGTH, MAX_VARIABLES
from ...terms.build import rational_truth, substitute
from ...terms.domains import domain_of
from ...terms.linear_algebra import IDENTITY
from ...terms.nodes import function, sequence
from ..exact_numbers import decimal_value
from ..grammar import Node, bracket_of, items_of, kind_of, leaves, unwrapped
from ..parsing import checked_size
from ..printing.to_text import text
from ..sorts.token_pieces import INDEX
from ..sorts.usage import Use, is_declared_number
from ..spelling import (
    BOLD,
    COUNTING,
    USUAL_INDICES,
    is_letter,
    without_marks,
)
from .order_terms import instantiated
from .state import NOT_REAL, ReadingState, Scripts

_CONSTANTS = {"e": sp.E, "pi": sp.pi}
_NOT_NUMBERS = {
    "partial",
    "oo",
    "inf",
    "Inf",
    "infinity",
    "Infinity",
    "nan",
    "NaN",
    "True",
    "False",
}


@dataclass(frozen=True)
class Named:
    """A name in full, the indices on it, and the scripts that are left to apply."""

    name: str
    indices: tuple[Expr, ...]
    rest: Scripts


def named(context: ReadingState, atom: Node, scripts: Scripts, prefix: str = "") -> Named:
    """Gather a name. Its parts are ordered letter, font, accent, subscript, marks."""
    head, *parts = atom.value.removeprefix(BOLD).split("_")
    if context.latex:
        bold = atom.startswith(BOLD)
        context.forms.add((head, "bold" if bold else "light"))
        if bold and head in context.scope.two_weights:
            parts.insert(0, "bf")
    parts, marks = without_marks(parts)
    subscripts: Scripts = []
    rest: Scripts = []
    for sign, argument in scripts:
        closed = any(earlier.type == "MARK" for earlier, _ in rest)
        if sign.type == "MARK" and sign not in ("!", "T") and not rest:
            marks.append(sign.value)
        elif sign.type == "SUB" and not closed:
            subscripts.append((sign, argument))
        else:
            rest.append((sign, argument))
    stem = [prefix + head, *parts]
    whole = "_".join(stem + marks)
    raised = (
        _raised_index(context, atom, whole, rest[0], subscripts) if context.latex and rest else None
    )
    if raised is not None:
        _note_place(context, whole, "above", atom)
        return entry_of(context, whole, raised, rest[1:])
    if len(subscripts) > 1:
        raise context.error("a name takes one subscript; write r[i, j] for two", subscripts[1][0])
    if subscripts:
        words = _subscript_words(context, whole, *subscripts[0])
        if words is None:
            if context.latex:
                _note_place(context, whole, "below", atom)
            return entry_of(context, whole, subscripts[0][1], rest)
        return Named("_".join(stem + words + marks), (), rest)
    shorter = "_".join(stem[:-1] + marks)
    if parts and not context.latex and _indexes(context, shorter, parts[-1]):
        last = parts[-1]
        index = (
            decimal_value(last) if last.isdigit() else context.expression(atom.update(value=last))
        )
        _note_sequence(context, shorter, "subscripted")
        return Named(shorter, (index,), rest)
    if not context.latex:
        refuse_hidden_index(context, whole, atom)
    return Named(whole, (), rest)


def refuse_hidden_index(context: ReadingState, name: str, at: Node) -> None:
    if name not in context.scope.abbreviations and context.indices & {*name.split("_")[1:]}:
        raise context.error(f"{name} holds an index; write it in brackets, as in r[t]", at)


def _raised_index(
    context: ReadingState, atom: Node, name: str, script: tuple[Node, Node], subscripts: Scripts
) -> Node | None:
    """The superscript, if it is an index as in `x^{(k)}`, or stands on a vector as in `x^k`."""
    argument = script[1]
    if _is_iterate(script):
        if name not in context.names.sequences or subscripts:
            advice = f"declare the sequence {name}, or write the power without brackets"
            raise context.error(
                f"{context.source(atom, argument)} has two readings: {advice}", atom
            )
        return unwrapped(argument, ("brace", "paren"))
    if subscripts or not _may_count(script):
        return None
    if name in context.names.matrices:
        return None
    if name in context.names.vectors:
        return None if unwrapped(argument) == "T" else argument
    inferred = context.forms & {(name, "subscripted"), (name, "bracketed")}
    if name in context.names.sequences and not inferred:
        letter, count = context.source(atom), context.source(unwrapped(argument))
        raise context.two_readings(
            atom, argument, f"{letter}^{{({count})}}", f"({letter})^{{{count}}}"
        )
    return None


def _note_place(context: ReadingState, name: str, place: str, at: Node) -> None:
    context.forms.add((name, place))
    if {(name, "above"), (name, "below")} <= context.forms:
        reason = f"{name} has an index above in one place and below in another; use two letters"
        raise context.error(f"{reason} for two sequences, and one style for one", at)


def _is_iterate(script: tuple[Node, Node]) -> bool:
    """Whether a superscript is `(k)` or `(k+1)`, as on an iterate."""
    if script[0].type != "SUP" or bracket_of(unwrapped(script[1])) != "paren":
        return False
    inside = [leaf.type for leaf in leaves(unwrapped(script[1], ("brace", "paren")))]
    return inside in (["NAME"], ["NUMBER"], ["NAME", "SIGN", "NUMBER"])


def _may_count(script: tuple[Node, Node]) -> bool:
    """Whether a superscript is such as `k`, `k+1` or `0`, which some authors put on an iterate."""
    if script[0].type != "SUP":
        return False
    first, *others = leaves(unwrapped(script[1]))
    if first.type == "NUMBER":
        return first in ("0", "1") and not others
    counter = first in COUNTING
    return counter and [leaf.type for leaf in others] in ([], ["SIGN", "NUMBER"])


def _note_sequence(context: ReadingState, stem: str, form: str) -> None:
    if stem not in context.names.sequences:
        context.forms.add((stem, form))
    # Declaring `x_t` a vector, random or a function declares the whole sequence so.
    for kind in ("vectors", "random", "functions"):
        declared = getattr(context.names, kind)
        if stem not in declared and any(f"{stem}_{index}" in declared for index in USUAL_INDICES):
            context.declare(**{kind: [stem]})


def _indexes(context: ReadingState, stem: str, word: str) -> bool:
    """Whether a one-word subscript is an index."""
    if f"{stem}_{word}" in context.scope.abbreviations:
        return False
    if word in context.indices:
        return True
    if not (word.isdigit() or is_letter(word)) or word in context.names.functions:
        return False
    if meaning := context.scope.abbreviations.get(stem):
        return bool(meaning.parameters)
    if stem not in context.names.sequences or (stem, "bracketed") in context.forms:
        return False
    # Beside `w_t`, `w_1` is an entry but `w_S` is a name of its own, unless w was declared.
    counts = word.isdigit() or word in (*COUNTING, *context.names.integers)
    labelled = (stem, "subscripted") in context.forms or f"{stem}_{word}" in context.names.functions
    return counts or not labelled


def _subscript_words(
    context: ReadingState, stem: str, sign: Node, script: Node
) -> list[str] | None:
    """The parts that a subscript adds to a name, or None if it is an index."""
    if sign == "[":
        return None
    inside = [leaf for leaf in leaves(script) if leaf.value != "brace"]
    if any(leaf.type not in ("NAME", "NUMBER", "OPERATOR", "COMMA", "SUB") for leaf in inside):
        return None
    spelt = "".join("_" if leaf.type in ("COMMA", "SUB") else leaf.value for leaf in inside)
    words = spelt.replace(BOLD, "").split("_")
    if not all(word.isalnum() for word in words):
        raise context.error("this subscript is neither a label nor an index", script)
    if f"{stem}_{'_'.join(words)}" in context.scope.abbreviations:
        return words
    letters = [leaf for leaf in inside if leaf.type == "NAME"]
    if len(letters) > 1 and len(words) == 1:
        # `x_{ij}` has two indices, but `x_{init}` is a label even under a sum over i.
        bound = any(letter in context.indices for letter in letters)
        if len(letters) == 2 and (bound or all(_indexes(context, stem, c) for c in letters)):
            raise context.error(
                "part two indices by a comma or \\cdot, or put a label in \\mathrm", script
            )
        return words
    if any(letter in context.indices for letter in letters):
        return None
    if letters and inside[0].type == "NUMBER" and _indexes(context, stem, letters[0]):
        return None
    return None if all(_indexes(context, stem, word) for word in words) else words


def entry_of(context: ReadingState, name: str, script: Node, rest: Scripts) -> Named:
    script = unwrapped(script)
    nodes = items_of(script) if bracket_of(script) in ("brace", "square") else [script]
    if not nodes:
        raise context.error("the index is missing", script)
    indices = tuple(map(context.expression, nodes))
    if name == "E" and name not in context.names.sequences:
        held = {symbol.name for index in indices for symbol in index.free_symbols}
        if not held <= context.inner_names.integers or any(kind_of(n) == "term" for n in nodes):
            reason = "write Expect(...) for an expectation, or declare the sequence E"
            raise context.error(reason, script)
    _note_sequence(context, name, "bracketed" if bracket_of(script) == "square" else "subscripted")
    return Named(name, indices, rest)


def _is_identity(context: ReadingState, name: str) -> bool:
    names = context.names
    taken = (*names.integers, *names.constants, *names.random, *context.scope.abbreviations)
    return bool(names.matrices) and name in ("I", "I_d", "I_n", "Id") and name not in taken


def _note_matrix(context: ReadingState, name: str, indices: int, at: Node) -> None:
    """With a matrix V, `V_t` and `V_1` are matrices too. An entry such as `V_{ij}` is not read."""
    stem, _, label = name.replace("_bf", "", 1).partition("_")
    if stem not in context.names.matrices or is_declared_number(name, context.names):
        return
    letters = [part for word in label.split("_") for part in (word if len(word) == 2 else [word])]
    counts = [part for part in letters if part.isdigit() or part in COUNTING]
    if indices + len(counts) > 1:
        raise context.error(f"{stem} is a matrix, and its entries are not read", at)
    if name not in context.names.matrices and (counts or not label):
        context.declare(matrices=[name], vectors=[name])


def _coordinate(context: ReadingState, name: str, indices: tuple[Expr, ...]) -> Expr | None:
    """`x_i` of an `x` in ℝᵈ, and `g_{t,i}` of such a `g_t`."""
    if not indices and name[-2:] in ("_i", "_j"):
        name, indices = name[:-2], (sp.Symbol(name[-1]),)
    if context.scope.latex or not indices or str(indices[-1]) not in ("i", "j"):
        return None
    if not context.usage.others(Use.VECTOR, "_".join([name, *[INDEX] * len(indices[1:])])):
        return None
    context.declare(vectors=[name])
    whole = sequence(name)(*indices[:-1]) if indices[1:] else sp.Symbol(name)
    return context.coordinate(whole, indices[-1])


def variable(context: ReadingState, name: str, indices: tuple[Expr, ...], at: Node) -> Expr:
    """The value of a name that is not applied to arguments."""
    if not indices and _is_identity(context, name):
        return IDENTITY
    if (coordinate := _coordinate(context, name, indices)) is not None:
        return coordinate
    if name not in context.indices:
        _note_matrix(context, name, len(indices), at)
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


def unknown(
    context: ReadingState, name: str, args: tuple[Expr, ...], at: Node, *, entry: bool
) -> Expr:
    """An entry of a sequence or a value of a function."""
    if name in context.scope.abbreviations:
        return _expanded(context, name, args, at)
    if not entry:
        return function(name)(*args)
    declare_counters(context, args, at)
    context.declare(sequences=[name])
    return sequence(name)(*args)


def declare_counters(context: ReadingState, indices: Iterable[Expr], at: Node) -> None:
    """What counts is an integer. A LaTeX subscript may be a label, so it must look like a count."""
    for index in indices:
        if index is sp.oo or index.has(AppliedUndef) or context.inner_names.is_integer(index):
            continue
        free = {symbol.name for symbol in index.free_symbols} - context.indices
        counting = free & COUNTING if context.latex else free
        if not context.inner_names.adding(integers=counting).is_integer(index):
            reason = f"the index {text(index)} is not known to be an integer; declare it so"
            raise context.error(reason, at)
        context.forms.update((name, "counter") for name in counting - context.names.integers)
        context.declare(integers=sorted(counting))


def _expanded(context: ReadingState, name: str, args: tuple[Expr, ...], at: Node) -> Expr:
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
