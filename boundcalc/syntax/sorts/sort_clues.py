"""The notation by which a paper shows a name to be a matrix, a vector, a set or a function."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from ..spelling import BOLD, COUNTING, ORDER_SYMBOLS, USUAL_INDICES
from .token_pieces import INDEX, Piece, clauses, letter_of, neighbours, split, terms
from .usage import Clue, Use, is_capital

SIDE_BY_SIDE = "it stands on both sides of another capital"
_MATRIX_ORDER = re.compile(r"\\(?:succ|prec)(?:eq|curlyeq)?")
_MATRIX_ENVIRONMENT = re.compile(r"\\begin\{(?:[pbB]?(?:small)?matrix|array)\*?\}")
_MATRIX_FUNCTIONS = {
    r"\det", r"\ker", r"\tr", r"\Tr", r"\trace", r"\rank", "det", "logdet", "tr", "Tr", "trace",
    "Trace", "rank", "rk", "vec", "spec", "eig",
}  # fmt: skip
_MATRIX_MAKERS = {"diag", "Diag", r"\diag", "Hess", "Cov"}
_MATRIX_GROUPS = {"GL", "SL", "SO", "Sym", "PSD", "SPD", "Mat", "M_bb"}
_MATRIX_NORMS = {"F", "Fro", "op", "nuc", "HS", "tr", "sp"}
_SPACES = {"R_bb", "C_bb", "Z_bb", BOLD + "R", "R", "R_cal", r"\Re"}
_NUMBER_SETS = {"R_bb", "N_bb", "Z_bb", "C_bb"}
_SET_SIGNS = {
    r"\subset", r"\subseteq", r"\subsetneq", r"\supset", r"\supseteq", r"\cup", r"\cap",
    r"\setminus",
}  # fmt: skip
_AVERAGES = {"Expect", "E_bb", "Var", "Cov", "P_bb", r"\Pr"}
_ARROWS = {r"\to", r"\rightarrow", r"\longrightarrow", r"\mapsto"}


def said_sorts(pieces: list[Piece]) -> Iterator[Clue]:
    """What a formula says outright, as `A, B \\in \\mathbb{R}^{d \\times d}` does."""
    listed: list[Piece] = []
    is_map = any(piece.value in _ARROWS for piece in pieces)
    for sign, body, after in neighbours(pieces):
        is_closed = body.inside and body.value != "frac"
        is_whole = is_closed or after is None or after.kind not in ("NAME", "GROUP", "OPERATOR")
        is_event = sign and sign.value == "Pr" and any(p.kind == "RELATION" for p in body.inside)
        is_averaged = is_event or (sign and sign.value in _AVERAGES and is_whole)
        if is_averaged and len(held := set(_unaveraged([body]))) == 1:
            yield Clue(Use.RANDOM, *held)
    for name, colon in pairwise(pieces):
        if is_map and name.kind == "NAME" and colon.is_("COMMA", ":"):
            yield Clue(Use.FUNCTION, name.key)
            yield Clue(Use.MAYBE_MATRIX, name.key, "it is a map")
    for clause in clauses(pieces):
        yield from _said(clause, listed)
        if len(clause) == 1 and clause[0].kind == "NAME":
            listed.append(clause[0])
        elif not all(piece.kind == "DOTS" for piece in clause):
            listed = []
    for piece in pieces:
        for inner in (piece.inside, piece.below):
            if len(inner) > 2:
                yield from said_sorts(inner)


def _said(clause: list[Piece], listed: list[Piece]) -> Iterator[Clue]:
    def is_sign(piece: Piece) -> bool:
        return piece.kind == "RELATION" or bool(_MATRIX_ORDER.fullmatch(piece.value))

    sides, signs = split(clause, is_sign), [piece.value for piece in clause if is_sign(piece)]
    for left, right in pairwise(clause):
        for name, sign in ((left, right), (right, left)):
            if name.kind == "NAME" and sign.value in _SET_SIGNS and is_capital(name.key):
                yield Clue(Use.SET, name.key)
            elif name.kind == "NAME" and sign.value == r"\circ":
                yield Clue(Use.FUNCTION, name.key)
    yield from _in_space(clause, listed)
    yield from _origin(clause, listed)
    if [piece.value for piece in clause] == ["log", signs[0] if signs else "", "log"]:
        yield Clue(Use.OTHER_BASE, "log")
    if not signs or len(sides) < 2:
        return
    subjects = [*listed, *filter(None, map(_subject, sides))]
    if any(map(_MATRIX_ORDER.fullmatch, signs)):
        ends = (_subject(term[-1:]) or _subject(term[-2:]) for s in sides for term in terms(s))
        ordered = (name for name in (*listed, *ends) if name and is_capital(name.key))
        yield from (Clue(Use.MATRIX, n.key, "it stands in the order of matrices") for n in ordered)
    elif signs[-1] == "in":
        yield from _members([name for name in subjects if name is not sides[-1][0]], sides[-1])
    elif set(signs) <= {"=", ":="} and (subject := _subject(sides[0])):
        yield from _defined(subject, sides[0], sides[1])


def _origin(clause: list[Piece], listed: list[Piece]) -> Iterator[Clue]:
    """`X \\sim P`, and the names from which an equation or an update makes another."""
    name, *rest = clause
    if name.kind != "NAME" or len(rest) < 2 or "!" in name.marks:
        return
    # A stack that is not read is such as `\overset{iid}{\sim}` or `\overset{d}{=}`.
    if rest[0].value in (r"\sim", r"\overset", r"\stackrel"):
        yield from (Clue(Use.RANDOM, drawn.key) for drawn in (*listed, name))
    elif rest[0].value in ("=", ":=", "in", r"\gets", r"\leftarrow") and not _is_order(rest[1:]):
        parts = set(_unaveraged(rest[1:])) - set(_run_over(rest[1:])) - _NUMBER_SETS
        yield from (Clue(Use.MADE_OF, name.key, key) for key in parts)
        if name.key in COUNTING and _searches_entries(rest[1:]):
            yield Clue(Use.RANDOM, name.key)


def _run_over(value: list[Piece]) -> Iterator[str]:
    """The indices of its sums, which are not the draws that those letters may be elsewhere."""
    for part in (part for piece in value for part in piece.everything()):
        if part.is_("OPERATOR", "∑", "∏"):
            yield from (index.key for index in part.below[:1] if index.key in COUNTING)


def _is_order(value: list[Piece]) -> bool:
    """`n = \\Omega(d)` bounds n, and does not make it."""
    is_applied = len(value) == 2 and value[1].is_bracket
    return is_applied and value[0].value in ("O", "O_cal", *ORDER_SYMBOLS)


def _searches_entries(value: list[Piece]) -> bool:
    """Whether it picks or counts the indices at which an entry meets a condition."""
    parts = [part for piece in value for part in piece.everything()]
    tests = (part.inside for part in parts if any(p.kind == "RELATION" for p in part.inside))
    is_optimal = any(part.value.startswith(("arg", r"\arg")) for part in parts)
    return any(
        INDEX in p.key for test in (*tests, parts * is_optimal) for p in test if p.kind == "NAME"
    )


def _unaveraged(pieces: list[Piece]) -> Iterator[str]:
    for term in terms(pieces):
        for piece in takewhile(lambda piece: piece.value not in _AVERAGES, term):
            yield from [piece.key] if piece.kind == "NAME" else ()
            for inner in (piece.inside, piece.below, piece.above):
                yield from _unaveraged(inner)


def _in_space(clause: list[Piece], listed: list[Piece]) -> Iterator[Clue]:
    """`X \\subseteq \\mathbb{R}^d` and `x \\sim N(0, \\Sigma)`."""
    for name, sign, space in zip(clause, clause[1:], clause[2:], strict=False):
        if sign.value in _SET_SIGNS and space.value in _SPACES and _is_size(space.above):
            yield Clue(Use.SPACE, name.key)
        if sign.value == r"\sim" and letter_of(space.value) == "N" and clause[-1].inside:
            spread = clause[-1].inside[-1]
            if letter_of(spread.value) in ("I", "Sigma") and not spread.above:
                yield Clue(Use.LIKE_MATRIX, spread.key, "it is a covariance")
                yield from (Clue(Use.VECTOR, drawn.key) for drawn in (*listed, name))


def _subject(side: list[Piece]) -> Piece | None:
    """The name that a side consists of, with its arguments if it has any."""
    is_name = side[0].kind == "NAME" and all(piece.is_bracket for piece in side[1:])
    return side[0] if is_name and len(side) <= 2 else None


def _members(members: list[Piece], side: list[Piece]) -> Iterator[Clue]:
    space = side[0]
    size = [part.value for piece in (*space.above, *space.below) for part in piece.everything()]
    is_positive = "plus" in "".join(size + space.marks)
    is_cone = space.value == "S_bb" or (letter_of(space.value) == "S" and is_positive)
    is_square = is_cone or space.value in _MATRIX_GROUPS
    is_square |= space.value in ("M", "M_cal", "L_cal") and bool(side[1:] or size)
    is_square |= space.value in _SPACES and "," in size
    is_square |= "".join(piece.value for piece in side[:2]) in _MATRIX_GROUPS
    for member in members:
        if member.value in ("e", "pi"):
            yield Clue(Use.VARIABLE, member.key)
        if space.is_("GROUP", "set") and not space.above:
            continue
        if space.kind == "NAME" and not space.above:
            is_complex = space.value == "C_bb"
            yield Clue(Use.COMPLEX if is_complex else Use.MEMBER, member.key, space.key)
        if ("*" in size and size[-2:] != ["*", "1"]) or (is_square and is_capital(member.key)):
            yield Clue(Use.MATRIX, member.key, "it is in a space of matrices")
        elif (space.value in _SPACES or space.kind == "GROUP" or is_cone) and _is_size(space.above):
            yield Clue(Use.VECTOR, member.key)
    if (len(side) == 1 or side[1].value in _SET_SIGNS) and space.kind == "NAME":
        yield Clue(Use.SET, space.key)


def _is_size(script: list[Piece]) -> bool:
    return any(piece.kind != "SIGN" and piece.value != "1" for piece in script)


def _defined(name: Piece, left: list[Piece], right: list[Piece]) -> Iterator[Clue]:
    """What `name = right` shows."""
    first, last = right[0], right[-1]
    if name.value in ("e", "pi") and not (name.above or left[1:]) and first.kind != "NUMBER":
        yield Clue(Use.VARIABLE, name.key)
    if [piece.kind for piece in name.above] == ["NAME", "SIGN", "NUMBER"] and len(left) == 1:
        earlier = (p for term in terms(right) for p in term[:1] if p.key == name.key and p.above)
        others = {p.key for piece in right for p in piece.everything() if p.kind == "NAME"}
        is_update = len(terms(right)) > 1 and len(others) > 1 and any(earlier)
        if name.above[0].value in USUAL_INDICES and is_update:
            yield Clue(Use.ITERATE, name.key)
    if not is_capital(name.key) or name.above:
        return
    has_entries = any(
        len(piece.below) > 1 and piece.below[0].value in USUAL_INDICES for piece in first.inside
    )
    if (
        any(_MATRIX_ENVIRONMENT.match(piece.value) for piece in right)
        or first.value in _MATRIX_MAKERS
        or (first.is_("OPERATOR", "nabla") and first.above)
        or "T" in last.marks
        or (len(right) == len(first.inside) == 1 and first.is_bracket and has_entries)
    ):
        yield Clue(Use.LIKE_MATRIX, name.key, "it is defined as one")
    elif len(right) == 1 and first.is_("GROUP", "set"):
        yield Clue(Use.SET, name.key)


def matrix_uses(summed: list[list[Piece]], related: bool) -> Iterator[Clue]:
    """What suggests matrices in some terms that are added or, if `related`, compared."""
    for term in summed:
        yield from _in_product(term)
    if len(summed) < 2:
        return
    ends = {term[-1].key for term in summed if _is_capital_name(term[-1])}
    if len(ends) <= len(USUAL_INDICES):
        yield from (Clue(Use.BESIDE, key, other) for key in ends for other in ends - {key})
    identities = ends & {"I", f"I_{INDEX}", "Id"}
    if (identities and not all(len(term) == 1 for term in summed)) or (identities and not related):
        why = "it is or stands beside an I, which may be the identity"
        # `(I - \eta H)` is hardly ever a number.
        use = Use.LIKE_MATRIX if ends - identities and not related else Use.MAYBE_MATRIX
        yield from (Clue(use, key, why) for key in ends)


def _is_capital_name(piece: Piece) -> bool:
    return piece.kind == "NAME" and is_capital(piece.key)


def _capitals(pieces: list[Piece]) -> Iterator[str]:
    """The capitals that are factors here, in brackets too, but no arguments."""
    for before, piece, _ in neighbours(pieces):
        if before and (before.kind == "OVER" or before.is_("OPERATOR", "nabla")):
            continue
        if _is_capital_name(piece):
            yield piece.key
        elif piece.is_bracket and not (before and before.kind in ("NAME", "OPERATOR")):
            yield from _capitals(piece.inside)


def _in_product(term: list[Piece]) -> Iterator[Clue]:
    def each(use: Use, pieces: list[Piece], why: str) -> Iterator[Clue]:
        return (Clue(use, key, why) for key in _capitals(pieces))

    opened = None
    for position, (before, piece, after) in enumerate(neighbours(term)):
        is_value = before and (
            before.kind == "OPERATOR" or (before.kind == "NAME" and piece.inside)
        )
        if piece.may_be_transposed and piece.kind != "OPERATOR":
            sure = "T" in piece.marks
            if not is_value and not _has_numeral_term(piece):
                use = Use.LIKE_MATRIX if sure else Use.MAYBE_MATRIX
                yield from each(use, [piece], "it is transposed" if sure else "^T may transpose it")
            if opened is None and (sure or (piece.kind == "NAME" and not is_capital(piece.key))):
                opened = position, sure
        elif "prime" in piece.marks and after and piece.kind == "NAME":
            unprimed = piece.key.removesuffix("_prime")
            if any(other.key == unprimed for other in term[position + 1 : position + 3]):
                why = "a prime beside it may be a transpose"
                yield from each(Use.MAYBE_MATRIX, term[position : position + 3], why)
        if after and _takes_matrix(piece, before):
            yield from each(Use.LIKE_MATRIX, [after], "it has a trace, determinant or spectrum")
        if piece.is_("GROUP", "norm") and piece.below:
            label = "".join(part.value for part in piece.below)
            if label in _MATRIX_NORMS:
                yield from each(Use.LIKE_MATRIX, piece.inside, "it has a norm of matrices")
            elif len(piece.below) == 1:
                yield from each(Use.MAYBE_MATRIX, piece.below, "it weights a norm")
    if opened is not None:
        between = term[opened[0] + 1 : -1]
        use = Use.LIKE_MATRIX if opened[1] else Use.MAYBE_MATRIX
        yield from each(use, between, "it stands between a transpose and a vector")


def _has_numeral_term(group: Piece) -> bool:
    return any(all(piece.kind == "NUMBER" for piece in term) for term in terms(group.inside))


def _takes_matrix(piece: Piece, before: Piece | None) -> bool:
    if piece.value in ("lambda", "sigma", "rho", "kappa"):
        return "".join(part.value for part in piece.below) in ("max", "min")
    spelt = (before.value if before else "") + piece.value
    return piece.value in _MATRIX_FUNCTIONS or spelt in ("tr", "Tr")
