"""Names that may be no real numbers, and would be read as such. Each check refuses the formula."""

from collections.abc import Iterator
from itertools import pairwise

from ..building.context import Context
from ..building.variables import why_not_read
from ..spelling import BOLD, USUAL_FUNCTIONS
from .factors import is_number
from .other_senses import refuse_other_senses
from .outline import INDEX, Piece, letter_of, terms
from .places import Formula
from .usage import Use, is_capital, is_declared_number

# Raised to T, these are rates of decay far more often than vectors.
_RATES = ("e", "gamma", "rho", "q")


def refuse_doubtful(context: Context, pieces: list[Piece]) -> None:
    if context.scope.doubts == "none":
        return
    formula = Formula.of(context, pieces)
    names: dict[str, Piece] = {}
    for name in formula.names():
        names.setdefault(name.key, name)
    for key, name in names.items():
        if why_not_read(key.removeprefix(BOLD).replace(INDEX, "t"), context.names):
            return  # refused where its value is made, and in other words
        _refuse_matrix(formula, name)
    if context.scope.doubts == "matrices":
        return
    for name in names.values():
        _refuse_vector(formula, name)
        _refuse_set_or_complex(formula, name)
    for before, piece, after in formula.neighbours():
        if piece.is_raised_to_t and after and after.kind in ("NAME", "GROUP", "OPERATOR"):
            _refuse_transpose(formula, before, piece)
        elif piece.is_("TIMES", "·") and before and after and context.latex:
            _refuse_dot(formula, before, piece, after)
        elif piece.is_("TIMES", "*") and before and after and context.latex:
            _refuse_convolution(formula, before, piece, after)
        elif piece.is_("GROUP", "paren") and after and after.is_("GROUP", "paren"):
            _refuse_applied_sum(formula, piece, after)
        elif piece.is_("GROUP", "abs") and piece.inside[1:] and not context.scope.infers_functions:
            _refuse_size(formula, piece)
    if context.latex:
        refuse_other_senses(formula)


def _refuse_matrix(formula: Formula, name: Piece) -> None:
    context, shown = formula.context, formula.shown(name)
    weakly = not context.scope.infers_functions
    if why := context.usage.why_matrix(name.key, context.names, weakly=weakly):
        # Some write `A > 0` of a matrix, so a bound does not outweigh what is said outright.
        is_said = context.usage.shows(name.key, Use.MATRIX)
        bound = "" if is_said else f", or state a bound such as {shown} > 0"
        raise formula.error(
            name,
            f"{shown} may be a matrix, since {why}, and matrices are not read; if it is not, "
            f"declare it a vector or a constant{bound}",
        )


def _refuse_vector(formula: Formula, name: Piece) -> None:
    """A name that only the text makes a vector, in a place that would make a number of it."""
    context, key = formula.context, name.key
    usage, own = context.usage, context.own_usage
    primed = "prime" in name.marks and usage.is_vector(key.removesuffix("_prime"), context.names)
    if not (primed or usage.is_vector(key, context.names)):
        return
    multiplied = any(
        usage.is_vector(other, context.names) or formula.is_declared_vector(other)
        for other in own.others(Use.MULTIPLIES, key)
    )
    if multiplied or own.shows(key, Use.SCALAR, Use.RAISED):
        raise formula.error(
            name,
            f"{formula.shown(name)} is a vector by its type or by the text, but would be a number "
            "here; declare it a vector, or state a bound on it",
        )


def _refuse_set_or_complex(formula: Formula, name: Piece) -> None:
    """`A + A = 2A` fails of sets, and `|z|^2 = z^2` of complex numbers."""
    context, key, shown = formula.context, name.key, formula.shown(name)
    if context.usage.shows(key, Use.COMPLEX) and not is_declared_number(key, context.names):
        raise formula.error(name, f"{shown} is complex, and only real numbers are read")
    is_set = is_capital(key) and context.usage.shows(key, Use.SET)
    if not is_set or formula.is_bounded(name) or formula.is_declared_vector(key):
        return
    if context.own_usage.shows(key, Use.OPERAND) and not context.own_usage.shows(key, Use.RAISED):
        reason = f"{shown} is a set elsewhere in the text, and sets are not read"
        raise formula.error(name, f"{reason}; if it is a number, state a bound on it")


def _refuse_size(formula: Formula, bars: Piece) -> None:
    """`|A + B|` of sets. By itself, `|S|` is some number that is not negative either way."""
    usage = formula.context.usage
    for name in bars.inside:
        is_set = name.value.endswith("_cal") or usage.shows(name.key, Use.SET)
        if is_set and is_capital(name.key) and not usage.shows(name.key, Use.BOUNDED, Use.FUNCTION):
            reason = f"{formula.shown(bars)} may be the size of a set, and sets are not read"
            raise formula.error(bars, reason)


def _refuse_transpose(formula: Formula, before: Piece | None, base: Piece) -> None:
    """`x^T y`, where nothing shows whether x is a number or a vector."""
    context = formula.context
    is_value = before is not None and before.kind == "OPERATOR" and before.value != "∑"
    if is_value or not (base.kind == "NAME" or base.is_bracket) or base.key in _RATES:
        return
    if before and before.kind == "NAME" and base.inside and not is_number(context, before.key):
        parts = [before]
    else:
        parts = list(_last_factors(base))
    for part in parts:
        if part.kind != "NAME" or formula.is_bounded(part):
            return
        if context.own_usage.shows(part.key, Use.SCALAR):
            return
        if any(map(formula.is_declared_vector, (part.key, f"nabla_{part.key}"))):
            return
        lead = context.text[max(0, part.start - 12) : part.start].rstrip()
        is_gradient = lead.endswith(("nabla", "∇")) or part.value.startswith("nabla_")
        if part in (base, before) and (
            is_gradient or context.usage.is_vector(part.key, context.names)
        ):
            return  # read as a transpose
    shown = formula.shown(base)
    reason = f"{shown}^T has two readings: declare the vectors, or write {shown}^T {context.times}"
    raise formula.error(base, f"{reason} for a power")


def _last_factors(piece: Piece) -> Iterator[Piece]:
    """The piece or, of brackets, what ends each term in them."""
    if not piece.is_bracket:
        yield piece
        return
    for term in terms(piece.inside):
        is_value = len(term) > 1 and term[-2].kind == "NAME" and term[-1].is_argument
        yield from _last_factors(term[-2] if is_value else term[-1])


def _refuse_dot(formula: Formula, before: Piece, dot: Piece, after: Piece) -> None:
    """`u \\cdot v`, an inner product only between declared vectors, of two that may be vectors."""
    context = formula.context
    factors = ["nabla" if before.is_argument else before.key, after.key]
    if before.is_argument and after.key not in context.own_usage.others(Use.MULTIPLIES, "nabla"):
        return
    gradients = any(name.startswith("nabla_") for name in context.names.vectors)
    declared = (gradients if key == "nabla" else formula.is_declared_vector(key) for key in factors)
    if all(declared) or any(piece.above or formula.is_bounded(piece) for piece in (before, after)):
        return
    if all(context.usage.may_be_vector(key, context.names) for key in factors):
        reason = "this dot has two readings: declare the vectors, or leave it out between numbers"
        raise formula.error(dot, reason)


def _refuse_convolution(formula: Formula, before: Piece, star: Piece, after: Piece) -> None:
    functions = (
        side.is_lone_name
        and letter_of(side.key) in USUAL_FUNCTIONS
        and not formula.is_bounded(side)
        for side in (before, after)
    )
    if all(functions):
        raise formula.error(star, "this may be a convolution; leave the sign out between numbers")


def _refuse_applied_sum(formula: Formula, first: Piece, second: Piece) -> None:
    """`(f + g)(x)`."""
    context = formula.context
    functions, points = (
        [letter_of(piece.key) in USUAL_FUNCTIONS for piece in group.inside if piece.kind != "SIGN"]
        for group in (first, second)
    )
    of_points = all(functions) and not any(points) and not context.scope.infers_functions
    is_point = second.is_argument and second.inside[0].kind == "NAME"
    for name, after in pairwise([*first.inside, None]):
        if not name or name.kind != "NAME" or (after and after.is_bracket):
            continue
        is_usual = letter_of(name.key) in USUAL_FUNCTIONS
        if context.usage.shows(name.key, Use.FUNCTION):
            applies = is_usual or is_point
        else:
            applies = is_usual and (is_point or of_points) and not formula.is_bounded(name)
        if applies:
            left, right = formula.shown(first), formula.shown(second)
            reason = f"{left}{right} has two readings: apply each function by itself"
            raise formula.error(first, f"{reason}, or write {left} {context.times} {right}")
