"""Names that may be something else than they would be read as. Each check refuses the formula."""

from collections.abc import Iterator
from itertools import pairwise

from ..core.errors import ParseError
from .context import Context
from .factors import is_number
from .outline import INDEX, Piece, letter_of, terms
from .spelling import BOLD, USUAL_FUNCTIONS, USUAL_WORDS
from .usage import Use, is_capital, is_declared, is_declared_number
from .variables import why_not_read

# Raised to T, these are rates of decay far more often than vectors.
_RATES = ("e", "gamma", "rho", "q")
_COUNTERS = ("i", "j", "k", "l", "s", "t")
# After Δ or d, these are what changes.
_CHANGING = {*"xyzuvwstfXYWB", "theta", "mu"}


def refuse_doubtful(context: Context, pieces: list[Piece]) -> None:
    doubts = context.scope.doubts
    if doubts == "none":
        return
    runs = list(_runs(pieces))
    names: dict[str, Piece] = {}
    for piece in (piece for run in runs for piece in run if piece.kind == "NAME"):
        names.setdefault(piece.key, piece)
    for key, name in names.items():
        if why_not_read(key.removeprefix(BOLD).replace(INDEX, "t"), context.names):
            return  # refused where its value is made, and in other words
        if not _is_settled(context, name):
            _refuse_matrix(context, name)
    if doubts == "matrices":
        return
    unraised = {p.key for run in runs for p in run if p.kind == "NAME" and not _is_counted(p)}
    for run in runs:
        for before, piece, after in zip([None, *run], run, [*run[1:], None], strict=False):
            if piece.is_raised_to_t and after and after.kind in ("NAME", "GROUP", "OPERATOR"):
                _refuse_transpose(context, before, piece)
            if piece.kind == "NAME" and not _is_settled(context, piece):
                _refuse_vector(context, piece)
                if context.latex:
                    _refuse_label(context, piece, unraised)
                    _refuse_set(context, piece)
                    _refuse_other_sense(context, before, piece, after)
            elif piece.is_("GROUP", "paren") and after and after.is_("GROUP", "paren"):
                _refuse_applied_sum(context, piece, after)
            elif piece.is_("GROUP", "abs") and len(piece.inside) > 1:
                _refuse_size(context, piece)
        if context.latex:
            _refuse_words(context, run)


def _runs(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """The pieces side by side, at each depth of brackets and in each exponent."""
    yield pieces
    for piece in pieces:
        if piece.inside:
            yield from _runs(piece.inside)
        if piece.above and not piece.is_raised_to_t and piece.value == "e":
            yield from _runs(piece.above)


def _is_settled(context: Context, name: Piece) -> bool:
    """Whether the author has said what the name is."""
    key, scope = name.key, context.scope
    if name.value.removeprefix(BOLD) in (*scope.abbreviations, *scope.indices):
        return True
    return is_declared(key, context.names.functions) and not context.usage.shows(key, Use.MATRIX)


def _is_bounded(context: Context, name: Piece) -> bool:
    return context.usage.shows(name.key, Use.BOUNDED) or is_declared_number(name.key, context.names)


def _shown(context: Context, piece: Piece) -> str:
    return " ".join(context.text[piece.start : piece.end].split())


def _error(context: Context, piece: Piece, reason: str) -> ParseError:
    return ParseError(reason, context.text, piece.start)


def _refuse_matrix(context: Context, name: Piece) -> None:
    weakly = not context.scope.infers_functions
    if why := context.usage.why_matrix(name.key, context.names, weakly=weakly):
        shown = _shown(context, name)
        raise _error(
            context,
            name,
            f"{shown} may be a matrix, since {why}, and matrices are not read; if it is not, "
            f"declare it a vector or a constant, or state a bound such as {shown} > 0",
        )


def _refuse_vector(context: Context, name: Piece) -> None:
    """A name that only the text makes a vector, in a place that would make a number of it."""
    usage, own, key = context.usage, context.own_usage, name.key
    if not usage.is_vector(key, context.names):
        return
    vectors = (
        other
        for other in own.others(Use.MULTIPLIES, key)
        if usage.is_vector(other, context.names) or is_declared(other, context.names.vectors)
    )
    multiplied = any(vectors)
    primed = "prime" in name.marks and usage.is_vector(key.removesuffix("_prime"), context.names)
    if multiplied or primed or own.shows(key, Use.SCALAR, Use.RAISED):
        reason = (
            "is a vector elsewhere in the text, or by its bold type, but would be a number here"
        )
        advice = "declare it a vector, or state a bound on it"
        raise _error(context, name, f"{_shown(context, name)} {reason}; {advice}")


def _refuse_transpose(context: Context, before: Piece | None, base: Piece) -> None:
    """`x^T y`, where nothing shows whether x is a number or a vector."""
    if base.kind not in ("NAME", "GROUP") or (base.kind == "GROUP" and not base.is_bracket):
        return
    if before and before.kind == "OPERATOR" and before.value != "∑":
        return
    if before and before.kind == "NAME" and base.inside and not is_number(context, before.key):
        parts = [before]
    else:
        parts = list(_last_factors(base))
    if any(part.kind != "NAME" for part in parts) or (not base.inside and base.key in _RATES):
        return
    for part in parts:
        if _is_bounded(context, part) or context.own_usage.shows(part.key, Use.SCALAR):
            return
        is_gradient = context.text[: part.start].rstrip().endswith(("nabla", "∇"))
        is_shown = is_gradient or context.usage.is_vector(part.key, context.names)
        is_shown |= part.value.startswith("nabla_")
        if is_declared(part.key, context.names.vectors) or is_declared(
            f"nabla_{part.key}", context.names.vectors
        ):
            return
        if is_shown and (part is base or part is before):
            return  # read as a transpose
    shown = _shown(context, base)
    reason = f"{shown}^T has two readings: declare the vectors, or write {shown}^T {context.times}"
    raise _error(context, base, f"{reason} for a power")


def _last_factors(piece: Piece) -> Iterator[Piece]:
    """The piece or, of brackets, what ends each term in them."""
    if not piece.is_bracket:
        yield piece
        return
    for term in terms(piece.inside):
        is_value = len(term) > 1 and term[-2].kind == "NAME" and len(term[-1].inside) == 1
        yield from _last_factors(term[-2] if is_value else term[-1])


def _is_counted(name: Piece) -> bool:
    """Whether the superscript is such as `t` or `k+1`."""
    letters = [piece.key for piece in name.above if piece.kind not in ("NUMBER", "SIGN")]
    return len(letters) == 1 and name.above[0].key in _COUNTERS


def _refuse_label(context: Context, name: Piece, unraised: set[str]) -> None:
    """A superscript that may be no exponent: `V^\\pi`, `x_i^t`, or `x^k` in an update rule."""
    usage, key, above = context.usage, name.key, name.above
    if not above or above[0].kind != "NAME" or key == "e" or _is_bounded(context, name):
        return
    script, shown = above[0], _shown(context, name)
    is_second_index = _is_counted(name) and INDEX in key and key not in unraised
    is_label = len(above) == 1 and (
        script.value in ("pi", "e")
        or script.value.endswith("_cal")
        or _is_upright(context, script)
        or (script.key == "c" and usage.shows(key, Use.SET))
    )
    if usage.shows(key, Use.ITERATE) and not is_declared(key, context.names.vectors):
        kind = "an index"
    elif (is_second_index or is_label) and not context.scope.infers_functions:
        kind = "a label" if is_label else "an index"
    else:
        return
    reason = f"the superscript on {shown} has two readings: write {kind} below"
    raise _error(context, name, f"{reason}, or put what is raised to a power in brackets")


def _is_upright(context: Context, name: Piece) -> bool:
    commands = (r"\mathrm", r"\text", r"\mathsf", r"\rm", r"\operatorname", r"\mathtt", r"\mathit")
    return any(command in _shown(context, name) for command in commands)


def _refuse_other_sense(
    context: Context, before: Piece | None, name: Piece, after: Piece | None
) -> None:
    """An operator or a variable that would be read as a factor or a constant."""
    key, usage, shown = name.key, context.usage, _shown(context, name)
    if key in ("e", "pi") and usage.shows(key, Use.VARIABLE, Use.FUNCTION, Use.VECTOR):
        has_coefficient = before is not None and before.kind == "NUMBER"
        if not (name.above if key == "e" else has_coefficient):
            reason = f"{shown} is the constant, but the text uses it as a variable or a function"
            raise _error(context, name, f"{reason}; give that another name")
    if key == "e" and any(p.key == "i" for p in name.above[:3]) and len(name.above) > 1:
        is_index = "i" in context.text.replace(" ", "").partition("_{")[2][:1]
        if (
            not is_index
            and "i" not in context.names.integers
            and not usage.shows("i", Use.COMPARED)
        ):
            reason = "i in this exponent may be the imaginary unit; if it is an integer, declare it"
            raise _error(context, name, reason)
    if key not in ("Delta", "d") or name.above or not after or after.kind != "NAME":
        return
    changes = letter_of(after.key) in _CHANGING or after.value.startswith(BOLD)
    if key == "d":
        differentials = {*context.own_usage.others(Use.MULTIPLIES, "d")}
        is_system = bool(differentials & {"t", "s"}) and len(differentials) > 1
        changes = _is_upright(context, name) or (changes and is_system and before is None)
    if changes and not usage.shows(key, Use.COMPARED) and not _is_bounded(context, name):
        both = f"{shown} {_shown(context, after)}"
        product = f"{shown} {context.times} {_shown(context, after)}"
        reason = f"{both} has two readings: give the increment a name, or write {product}"
        raise _error(context, name, reason)


def _refuse_applied_sum(context: Context, first: Piece, second: Piece) -> None:
    """`(f + g)(x)`."""
    is_point = len(second.inside) == 1 and second.inside[0].is_lone_name
    for name, after in pairwise([*first.inside, None]):
        if not name or name.kind != "NAME" or (after and after.is_bracket):
            continue
        is_usual = letter_of(name.key) in USUAL_FUNCTIONS
        is_known = context.usage.shows(name.key, Use.FUNCTION)
        if (is_known and is_usual) or (is_point and (is_usual or is_known)):
            if context.usage.shows(name.key, Use.BOUNDED) and not is_known:
                continue
            left, right = _shown(context, first), _shown(context, second)
            reason = f"{left}{right} has two readings: apply each function by itself"
            raise _error(context, first, f"{reason}, or write {left} {context.times} {right}")


def _refuse_set(context: Context, name: Piece) -> None:
    """`A + A = 2A`, which fails of sets."""
    key, own = name.key, context.own_usage
    is_set = is_capital(key) and context.usage.shows(key, Use.SET)
    if not is_set or _is_bounded(context, name) or is_declared(key, context.names.vectors):
        return
    if own.shows(key, Use.OPERAND) and not own.shows(key, Use.RAISED):
        reason = f"{_shown(context, name)} is a set elsewhere in the text, and sets are not read"
        raise _error(context, name, f"{reason}; if it is a number, state a bound on it")


def _refuse_size(context: Context, bars: Piece) -> None:
    """`|A + B|` of sets. By itself, `|S|` is some number that is not negative either way."""
    for name in () if context.scope.infers_functions else bars.inside:
        is_set = name.value.endswith("_cal") or context.usage.shows(name.key, Use.SET)
        is_set = is_set and name.kind == "NAME" and is_capital(name.key)
        if is_set and not context.usage.shows(name.key, Use.BOUNDED, Use.FUNCTION):
            reason = f"{_shown(context, bars)} may be the size of a set, and sets are not read"
            raise _error(context, bars, reason)


def _refuse_words(context: Context, run: list[Piece]) -> None:
    """Letters that touch and spell a word, as `KL` and `Regret` do, unless each is a number."""
    word: list[Piece] = []
    for piece in [*run, None]:
        is_letter = piece and piece.kind == "NAME" and piece.end - piece.start == 1
        if piece and is_letter and (not word or word[-1].end == piece.start):
            word.append(piece)
            continue
        spelt = "".join(letter.value for letter in word)
        if _is_word(spelt) and (len(word) > 3 or not all(_is_bounded(context, c) for c in word)):
            upright, product = rf"\mathrm{{{spelt}}}", " ".join(spelt)
            reason = f"{spelt} has two readings: write {upright} for one name, or {product}"
            raise _error(context, word[0], reason)
        word = [piece] if piece and is_letter else []


def _is_word(letters: str) -> bool:
    if letters in USUAL_WORDS:
        return True
    tail = letters[1:]
    has_vowel = any(vowel in tail for vowel in "aeiou")
    return len(letters) > 3 and tail.islower() and has_vowel and list(tail) != sorted(tail)
