"""Checks that refuse a formula whose names or signs may mean something other than numbers.

A name may be a matrix, a vector or a set, and papers also use some LaTeX in another sense than the
one that it would be read in.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ...core.errors import ParseError
from ...terms.finite_sets import SIZE
from ..sorts.token_pieces import INDEX, Piece, letter_of, neighbours, terms
from ..sorts.usage import Use, is_capital, is_declared, is_declared_number
from ..spelling import BOLD, COUNTING, USUAL_FACTORS, USUAL_FUNCTIONS, USUAL_WORDS
from .state import ReadingState

_UPRIGHT = (r"\mathrm", r"\text", r"\mathsf", r"\rm", r"\operatorname", r"\mathtt")
# Raised to T, these are rates of decay far more often than vectors.
_RATES = ("e", "gamma", "rho", "q")
_COUNTERS = ("i", "j", "k", "l", "s", "t")
# After Δ or d, these are what changes.
_CHANGING = {*"xyzuvwstfXYWB", "theta", "mu"}


@dataclass(frozen=True)
class Outlined:
    """The pieces of a formula, and what is known of its names."""

    context: ReadingState
    # The pieces side by side, at each depth of brackets.
    runs: list[list[Piece]]

    def neighbours(self) -> Iterator[tuple[Piece | None, Piece, Piece | None]]:
        return (placed for run in self.runs for placed in neighbours(run))

    def names(self) -> Iterator[Piece]:
        """The names, apart from those of which the author has said what they stand for."""
        return (piece for run in self.runs for piece in run if self.is_open(piece))

    def is_open(self, piece: Piece) -> bool:
        context, spelt = self.context, piece.value.removeprefix(BOLD)
        if (
            piece.kind != "NAME"
            or spelt == "∫"
            or spelt in context.scope.abbreviations
            or spelt in context.indices
        ):
            return False
        if SIZE + piece.key.removesuffix(f"_{INDEX}") in context.names.integers:
            return False
        is_function = is_declared(piece.key, context.names.functions)
        return not is_function or context.usage.shows(piece.key, Use.MATRIX)

    def is_bounded(self, name: Piece) -> bool:
        context = self.context
        return context.usage.shows(name.key, Use.BOUNDED) or is_declared_number(
            name.key, context.names
        )

    def is_declared_vector(self, key: str) -> bool:
        return is_declared(key, self.context.names.vectors)

    def is_upright(self, name: Piece) -> bool:
        return any(command in self.shown(name) for command in _UPRIGHT)

    def shown(self, piece: Piece) -> str:
        return " ".join(self.context.text[piece.start : piece.end].split())

    def error(self, piece: Piece, reason: str) -> ParseError:
        return ParseError(reason, self.context.text, piece.start)


def _runs(pieces: list[Piece]) -> Iterator[list[Piece]]:
    yield pieces
    for piece in pieces:
        if piece.inside:
            yield from _runs(piece.inside)
        if piece.above and piece.value == "e":
            yield from _runs(piece.above)


def refuse_doubtful(context: ReadingState, pieces: list[Piece]) -> None:
    if context.scope.doubts == "none":
        return
    formula = Outlined(context, list(_runs(pieces)))
    names: dict[str, Piece] = {}
    for name in formula.names():
        names.setdefault(name.key, name)
    for name in names.values():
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
        _refuse_other_senses(formula)


def _refuse_matrix(formula: Outlined, name: Piece) -> None:
    context, shown = formula.context, formula.shown(name)
    weakly = not (context.scope.infers_functions or context.names.matrices)
    if context.names.matrices and letter_of(name.key) in ("I", "Id"):
        return
    if why := context.usage.why_matrix(name.key, context.names, weakly=weakly):
        # Some write `A > 0` of a matrix, so a bound does not outweigh what is said outright.
        is_said = context.usage.shows(name.key, Use.MATRIX)
        bound = "" if is_said else f", or state a bound such as {shown} > 0"
        raise formula.error(
            name,
            f"{shown} may be a matrix, since {why}; declare it a matrix, "
            f"a vector or a constant{bound}",
        )


def _refuse_vector(formula: Outlined, name: Piece) -> None:
    """A name that only the text makes a vector, in a place that would make a number of it."""
    context, key = formula.context, name.key
    usage, own = context.usage, context.own_usage
    primed = "prime" in name.marks and usage.is_vector(key.removesuffix("_prime"), context.names)
    is_shaped = context.usage.others(Use.VECTOR, key.removesuffix(f"_{INDEX}")) and INDEX in key
    if is_shaped and not context.scope.latex:
        return  # a coordinate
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


def _refuse_set_or_complex(formula: Outlined, name: Piece) -> None:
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


def _refuse_size(formula: Outlined, bars: Piece) -> None:
    """`|A + B|` of sets. By itself, `|S|` is some number that is not negative either way."""
    usage = formula.context.usage
    for name in bars.inside:
        is_set = name.value.endswith("_cal") or usage.shows(name.key, Use.SET)
        if is_set and is_capital(name.key) and not usage.shows(name.key, Use.BOUNDED, Use.FUNCTION):
            reason = f"{formula.shown(bars)} may be the size of a set, and sets are not read"
            raise formula.error(bars, reason)


def _refuse_transpose(formula: Outlined, before: Piece | None, base: Piece) -> None:
    """`x^T y`, where nothing shows whether x is a number or a vector."""
    context = formula.context
    is_value = before is not None and before.kind == "OPERATOR" and before.value != "∑"
    is_value = is_value or base.value == "∫"
    if is_value or not (base.kind == "NAME" or base.is_bracket) or base.key in _RATES:
        return
    if before and before.kind == "NAME" and base.inside and not context.is_number(before.key):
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


def _refuse_dot(formula: Outlined, before: Piece, dot: Piece, after: Piece) -> None:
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


def _refuse_convolution(formula: Outlined, before: Piece, star: Piece, after: Piece) -> None:
    functions = (
        side.is_lone_name
        and letter_of(side.key) in USUAL_FUNCTIONS
        and not formula.is_bounded(side)
        for side in (before, after)
    )
    if all(functions):
        raise formula.error(star, "this may be a convolution; leave the sign out between numbers")


def _refuse_applied_sum(formula: Outlined, first: Piece, second: Piece) -> None:
    """`(f + g)(x)`."""
    context = formula.context
    functions, points = (
        [letter_of(piece.key) in USUAL_FUNCTIONS for piece in group.inside if piece.kind != "SIGN"]
        for group in (first, second)
    )
    of_points = all(functions) and not any(points) and not context.scope.infers_functions
    is_point = second.is_argument and second.inside[0].kind == "NAME"
    for _, name, after in neighbours(first.inside):
        if name.kind != "NAME" or (after and after.is_bracket):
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


def _refuse_other_senses(formula: Outlined) -> None:
    calculus = any(
        mark in formula.context.text for mark in (r"\int", r"\frac{d", r"\frac{\mathrm{d}")
    )
    draws = any(piece.is_("RELATION", "~") for piece in formula.runs[0])
    for before, piece, after in formula.neighbours():
        if piece.is_("GROUP", "set", "square") and not draws:
            _refuse_lone_brackets(formula, before, piece)
        elif piece.is_("GROUP", "paren") and not before and after and after.kind == "RELATION":
            _refuse_reference(formula, piece)
        elif piece.is_("OPERATOR", "log"):
            _refuse_other_base(formula, piece)
        elif not formula.is_open(piece):
            continue
        elif piece.key in ("e", "pi"):
            _refuse_variable_constant(formula, before, piece)
        elif piece.key in ("Delta", "d") and after and not (piece.key == "d" and calculus):
            _refuse_increment(formula, before, piece, after)
    for run in formula.runs:
        _refuse_words(formula, run)
    # What the printers write must be read back, and it has no other sense.
    if not formula.context.scope.infers_functions:
        _refuse_labels(formula)
        _refuse_look_alikes(formula)
        _refuse_imaginary_unit(formula)
        _refuse_averaged_subscript(formula)


def _refuse_lone_brackets(formula: Outlined, before: Piece | None, group: Piece) -> None:
    """`[x]` and `\\{x\\}`."""
    is_taken = before and (before.kind in ("NAME", "OPERATOR") or before.value in ("in", "subset"))
    is_lone = group.is_argument and len(group.inside) == 1
    if is_lone and not (is_taken or group.below or group.marks):
        reason = f"{formula.shown(group)} may be a set, or a whole or fractional part"
        raise formula.error(group, f"{reason}; write it without these brackets")


def _refuse_reference(formula: Outlined, side: Piece) -> None:
    """`(3) \\le x`, where a formula's number stands for the formula."""
    if side.is_argument and side.inside[0].kind == "NUMBER" and not side.above:
        reason = f"{formula.shown(side)} may be the number of a formula"
        raise formula.error(side, f"{reason}; write that formula, or leave the brackets out")


def _refuse_other_base(formula: Outlined, log: Piece) -> None:
    is_plain = not log.below and "ln" not in formula.shown(log)
    if is_plain and formula.context.usage.shows("log", Use.OTHER_BASE):
        raise formula.error(log, r"the text gives \log another base than e; write \log_2 or \ln")


def _refuse_variable_constant(formula: Outlined, before: Piece | None, name: Piece) -> None:
    """Where `e` is an edge or `\\pi` a policy, only `e^x` and `2\\pi` are the constants."""
    is_constant = name.above if name.key == "e" else before and before.kind == "NUMBER"
    if not is_constant and formula.context.usage.shows(name.key, Use.VARIABLE, Use.FUNCTION):
        reason = f"{formula.shown(name)} is the constant, but the text has it as a variable"
        raise formula.error(name, f"{reason} or a function; give that another name")


def _refuse_increment(formula: Outlined, before: Piece | None, name: Piece, after: Piece) -> None:
    """`\\Delta x`, an upright `d x`, and `dX = \\mu dt + \\sigma dW`."""
    context = formula.context
    if name.above or after.kind != "NAME":
        return
    changes = letter_of(after.key) in _CHANGING or after.value.startswith(BOLD)
    if name.key == "d":
        differentials = {*context.own_usage.others(Use.MULTIPLIES, "d")}
        is_system = bool(differentials & {"t", "s"}) and len(differentials) > 1
        changes = formula.is_upright(name) or (changes and is_system and before is None)
    elif not context.usage.shows(name.key, Use.OPERAND):
        # Before a usual constant, as in ΔLσ², it is the initial gap.
        changes |= letter_of(after.key) not in (*USUAL_FACTORS, "sigma", "G")
    if changes and not formula.is_bounded(name) and not context.usage.shows(name.key, Use.COMPARED):
        first, second = formula.shown(name), formula.shown(after)
        reason = f"{first} {second} has two readings: give the increment a name"
        raise formula.error(name, rf"{reason}, or write {first} \cdot {second}")


def _refuse_words(formula: Outlined, run: list[Piece]) -> None:
    """Letters that touch and spell a word, as `Regret` does. `KL` may be two known numbers."""
    word: list[Piece] = []
    for piece in [*run, None]:
        is_letter = piece and piece.kind == "NAME" and piece.end - piece.start == 1
        if piece and is_letter and (not word or word[-1].end == piece.start):
            word.append(piece)
            continue
        spelt = "".join(letter.value for letter in word)
        if _is_word(spelt) and (len(word) > 3 or not all(map(formula.is_bounded, word))):
            reason = rf"{spelt} has two readings: write \mathrm{{{spelt}}} for one name"
            raise formula.error(word[0], f"{reason}, or {' '.join(spelt)}")
        word = [piece] if piece and is_letter else []


def _is_word(letters: str) -> bool:
    if letters in USUAL_WORDS:
        return True
    tail = letters[1:]
    has_vowel = any(vowel in tail for vowel in "aeiou")
    return len(letters) > 3 and tail.islower() and has_vowel and list(tail) != sorted(tail)


def _refuse_labels(formula: Outlined) -> None:
    """A superscript that may be no exponent: `V^\\pi`, `x_i^t`, or `x^k` in an update rule."""
    usage = formula.context.usage
    unraised = {name.key for name in formula.names() if not _is_counted(name)}
    for name in formula.names():
        key, above = name.key, name.above
        if not above or key == "e" or formula.is_bounded(name):
            continue
        counts = above[0].kind == "NAME" or [piece.value for piece in above] in (["0"], ["1"])
        is_step = counts and usage.shows(key, Use.ITERATE) and not formula.is_declared_vector(key)
        if is_step or (INDEX in key and key not in unraised):
            kind = "an index"
        elif len(above) == 1 and _is_label(formula, name, above[0]):
            kind = "a label"
        else:
            continue
        reason = f"the superscript on {formula.shown(name)} has two readings: write {kind} below"
        raise formula.error(name, f"{reason}, or put what is raised to a power in brackets")


def _is_counted(name: Piece) -> bool:
    """Whether the superscript is such as `t` or `k+1`."""
    letters = [piece.key for piece in name.above if piece.kind not in ("NUMBER", "SIGN")]
    return len(letters) == 1 and name.above[0].key in _COUNTERS


def _is_label(formula: Outlined, name: Piece, script: Piece) -> bool:
    is_complement = script.key == "c" and formula.context.usage.shows(name.key, Use.SET)
    is_special = script.value in ("pi", "e") or script.value.endswith("_cal")
    return script.kind == "NAME" and (is_complement or is_special or formula.is_upright(script))


def _refuse_look_alikes(formula: Outlined) -> None:
    """Two symbols of one formula that would get the same name: ϵ and ε, or `x_+` and `x^+`."""
    forms: dict[str, tuple[bool, ...]] = {}
    for name in formula.names():
        form = (
            "varepsilon" in formula.shown(name),
            len(name.value) == 1 and name.value != "e" and formula.is_upright(name),
            name.key.endswith(("_plus", "_minus", "_star")) and not name.marks,
        )
        if forms.setdefault(name.key, form) != form:
            reason = f"{formula.shown(name)} is set in two ways here, which may be two names"
            raise formula.error(name, f"{reason}; use one form, or another letter")


def _refuse_imaginary_unit(formula: Outlined) -> None:
    """`e^{i\\theta}` and `x + iy`, where i counts nothing."""
    context = formula.context
    pieces = [piece for run in formula.runs for piece in run]
    counts = any(part.key == "i" for piece in pieces for part in piece.below)
    if counts or "i" in context.names.integers or context.usage.shows("i", Use.COMPARED):
        return
    units = [part for e in pieces if e.key == "e" and e.above[1:] for part in e.above[:3]]
    units += [
        piece
        for before, piece, after in formula.neighbours()
        if before and after and before.kind == "SIGN" and after.key in ("y", "b", "v")
    ]
    for unit in units:
        if unit.key == "i":
            raise formula.error(
                unit, "i may be the imaginary unit; if it is an integer, declare it"
            )


def _refuse_averaged_subscript(formula: Outlined) -> None:
    """`\\mathbb{E}_P` and `\\mathbb{E}_{\\xi_t}` are not taken given the past at some time."""
    context = formula.context
    times = {*COUNTING, *context.names.integers, *context.indices}
    times |= set() if context.scope.latex else {n.partition("_")[0] for n in context.names.random}
    for sign in (piece for run in formula.runs for piece in run if piece.is_("OPERATOR", "Expect")):
        if any(piece.kind == "NAME" and piece.value not in times for piece in sign.below):
            raise formula.error(
                sign,
                "this subscript has two readings: leave it out if it is what is averaged over, "
                "or declare it an integer if it is a time",
            )
