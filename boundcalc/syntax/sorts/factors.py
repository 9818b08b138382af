"""Whether a name before brackets is known to be a number, so that the two are multiplied."""

from ..building.context import Context
from ..spelling import USUAL_FACTORS, USUAL_FUNCTIONS
from .outline import INDEX, letter_of
from .usage import Usage, Use, is_declared, is_declared_number

# `\phi \ge 0` is said of a function as often as of a number.
_SELDOM_FACTORS = ("f", "phi", "varphi", "psi", "Phi", "Psi")


def is_number(context: Context, key: str) -> bool:
    names, letter = context.names, letter_of(key)
    if key in context.indices or is_declared_number(key, names):
        return True
    if is_declared(key, names.vectors) or context.usage.is_vector(key, names):
        return False
    if letter not in USUAL_FUNCTIONS:
        inferred = context.forms & {(letter, "subscripted"), (letter, "bracketed")}
        if INDEX in key and is_declared(key, names.sequences) and not inferred:
            return True
        # The letter may be a function's in another part of a paper.
        own = context.own_usage
        if own.shows(key, Use.OPERAND) and not own.shows(key, Use.FUNCTION):
            return True
    return is_shown_number(context.usage, key, by_custom=context.scope.infers_functions)


def is_shown_number(usage: Usage, key: str, *, by_custom: bool) -> bool:
    """With `by_custom`, a letter such as C is a number too, if it stands before brackets once."""
    if usage.shows(key, Use.FUNCTION):
        return False
    if usage.shows(key, Use.OPERAND):
        return True
    if usage.shows(key, Use.COMPARED) and letter_of(key) not in _SELDOM_FACTORS:
        return True
    once = len(set(usage.others(Use.BEFORE_BRACKETS, key))) <= 1
    return by_custom and once and letter_of(key) in USUAL_FACTORS
