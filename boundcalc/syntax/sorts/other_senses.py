"""LaTeX that papers also use in another sense than the one that it would be read in."""

from ..spelling import BOLD, USUAL_COUNTS, USUAL_INDICES, USUAL_WORDS
from .outline import INDEX, Piece, letter_of
from .places import Formula
from .usage import Use

_COUNTERS = ("i", "j", "k", "l", "s", "t")
# After Δ or d, these are what changes.
_CHANGING = {*"xyzuvwstfXYWB", "theta", "mu"}


def refuse_other_senses(formula: Formula) -> None:
    for before, piece, after in formula.neighbours():
        if piece.is_("GROUP", "set", "square"):
            _refuse_lone_brackets(formula, before, piece)
        elif piece.is_("GROUP", "paren") and not before and after and after.kind == "RELATION":
            _refuse_reference(formula, piece)
        elif piece.is_("OPERATOR", "log"):
            _refuse_other_base(formula, piece)
        elif not formula.is_open(piece):
            continue
        elif piece.key in ("e", "pi"):
            _refuse_variable_constant(formula, before, piece)
        elif piece.key in ("Delta", "d") and after:
            _refuse_increment(formula, before, piece, after)
    for run in formula.runs:
        _refuse_words(formula, run)
    # What the printers write must be read back, and it has no other sense.
    if not formula.context.scope.infers_functions:
        _refuse_labels(formula)
        _refuse_look_alikes(formula)
        _refuse_imaginary_unit(formula)
        _refuse_averaged_subscript(formula)


def _refuse_lone_brackets(formula: Formula, before: Piece | None, group: Piece) -> None:
    """`[x]` and `\\{x\\}`."""
    is_taken = before and (before.kind in ("NAME", "OPERATOR") or before.value == "in")
    is_lone = group.is_argument and len(group.inside) == 1
    if is_lone and not (is_taken or group.below or group.marks):
        reason = f"{formula.shown(group)} may be a set, or a whole or fractional part"
        raise formula.error(group, f"{reason}; write it without these brackets")


def _refuse_reference(formula: Formula, side: Piece) -> None:
    """`(3) \\le x`, where a formula's number stands for the formula."""
    if side.is_argument and side.inside[0].kind == "NUMBER" and not side.above:
        reason = f"{formula.shown(side)} may be the number of a formula"
        raise formula.error(side, f"{reason}; write that formula, or leave the brackets out")


def _refuse_other_base(formula: Formula, log: Piece) -> None:
    is_plain = not log.below and "ln" not in formula.shown(log)
    if is_plain and formula.context.usage.shows("log", Use.OTHER_BASE):
        raise formula.error(log, r"the text gives \log another base than e; write \log_2 or \ln")


def _refuse_variable_constant(formula: Formula, before: Piece | None, name: Piece) -> None:
    """Where `e` is an edge or `\\pi` a policy, only `e^x` and `2\\pi` are the constants."""
    is_constant = name.above if name.key == "e" else before and before.kind == "NUMBER"
    if not is_constant and formula.context.usage.shows(name.key, Use.VARIABLE, Use.FUNCTION):
        reason = f"{formula.shown(name)} is the constant, but the text has it as a variable"
        raise formula.error(name, f"{reason} or a function; give that another name")


def _refuse_increment(formula: Formula, before: Piece | None, name: Piece, after: Piece) -> None:
    """`\\Delta x`, an upright `d x`, and `dX = \\mu dt + \\sigma dW`."""
    context = formula.context
    if name.above or after.kind != "NAME":
        return
    changes = letter_of(after.key) in _CHANGING or after.value.startswith(BOLD)
    if name.key == "d":
        differentials = {*context.own_usage.others(Use.MULTIPLIES, "d")}
        is_system = bool(differentials & {"t", "s"}) and len(differentials) > 1
        changes = formula.is_upright(name) or (changes and is_system and before is None)
    if changes and not formula.is_bounded(name) and not context.usage.shows(name.key, Use.COMPARED):
        first, second = formula.shown(name), formula.shown(after)
        reason = f"{first} {second} has two readings: give the increment a name"
        raise formula.error(name, rf"{reason}, or write {first} \cdot {second}")


def _refuse_words(formula: Formula, run: list[Piece]) -> None:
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


def _refuse_labels(formula: Formula) -> None:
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


def _is_label(formula: Formula, name: Piece, script: Piece) -> bool:
    is_complement = script.key == "c" and formula.context.usage.shows(name.key, Use.SET)
    is_special = script.value in ("pi", "e") or script.value.endswith("_cal")
    return script.kind == "NAME" and (is_complement or is_special or formula.is_upright(script))


def _refuse_look_alikes(formula: Formula) -> None:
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


def _refuse_imaginary_unit(formula: Formula) -> None:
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


def _refuse_averaged_subscript(formula: Formula) -> None:
    """`\\mathbb{E}_P` and `\\mathbb{E}_{\\xi_t}` are not taken given the past at some time."""
    context = formula.context
    times = {*USUAL_INDICES, *USUAL_COUNTS, *context.names.integers, *context.indices}
    for sign in (piece for run in formula.runs for piece in run if piece.is_("OPERATOR", "Expect")):
        if any(piece.kind == "NAME" and piece.value not in times for piece in sign.below):
            raise formula.error(
                sign,
                "this subscript has two readings: leave it out if it is what is averaged over, "
                "or declare it an integer if it is a time",
            )
