"""Gather how a formula uses each name: as a number, a function, a vector or a matrix."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from ...terms.nodes import dot, norm
from ..parsing import checked_size
from ..spelling import USUAL_FUNCTIONS, USUAL_OPERATORS
from .sort_clues import SIDE_BY_SIDE, matrix_uses, said_sorts
from .token_pieces import Piece, clauses, letter_of, neighbours, outline_of, split, terms
from .usage import Clue, Usage, Use, is_capital

_INEQUALITIES = {"<", "<=", ">", ">=", "<~", ">~", "≍"}
_MEASURES = ("norm", "dot")
_OF_NUMBERS = ("abs", "sqrt", "root", "floor", "ceil")
# These take a function as readily as a number: `\sup h`, `\mathbb{E}[h]`.
_OF_FUNCTIONS = ("max", "min", "Expect")
# How far back a factor is taken to multiply a later one.
_REACH = 3


class _Surroundings(NamedTuple):
    # Whether only a number can stand here.
    scalar: bool = False
    # Whether a name that stands here by itself is an operand.
    operand: bool = False
    # Whether this is the inside of a norm or an inner product.
    measured: bool = False
    raised: bool = False
    # Whether functions are added or compared here, as in `h = f + 2g`, or taken as arguments.
    of_functions: bool = False
    # Whether something that is not read stands here, so that nothing shows a number.
    unread: bool = False
    # The name before these brackets. No function is an operand in its own argument.
    head: str = ""


@lru_cache(maxsize=256)
def usage_of(text: str, latex: bool) -> Usage:
    return survey(outline_of(text, latex))


def usage_in(formula: sp.Basic) -> Usage:
    """In a SymPy object, a symbol outside every norm and inner product is a number."""
    checked_size(formula)
    measured = {symbol for node in formula.atoms(norm, dot) for symbol in node.free_symbols}
    return Usage.of_numbers(symbol.name for symbol in formula.atoms(sp.Symbol) - measured)


def survey(pieces: list[Piece]) -> Usage:
    clues = {*_statements(pieces, _Surroundings()), *said_sorts(pieces)}
    # Nobody writes both `AB` and `BA` of numbers.
    pairs = {(clue.key, clue.other) for clue in clues if clue.use is Use.MULTIPLIES}
    swapped = (a for a, b in pairs if a != b and is_capital(b) and (b, a) in pairs)
    clues |= {Clue(Use.MAYBE_MATRIX, key, SIDE_BY_SIDE) for key in swapped}
    return Usage(frozenset(clues))


def _statements(pieces: list[Piece], place: _Surroundings) -> Iterator[Clue]:
    if all(piece.kind in ("NUMBER", "SIGN", "OVER") and not piece.above for piece in pieces):
        return
    listed: list[list[Piece]] = []
    for clause in clauses(pieces):
        sides = split(clause, lambda piece: piece.kind == "RELATION")
        signs = {piece.value for piece in clause if piece.kind == "RELATION"}
        # `a, b > 0` speaks of both names.
        yield from _chain([*listed, *sides] if signs else sides, signs, place)
        listed.append(clause) if _is_lone(clause) else listed.clear()


def _is_lone(side: list[Piece]) -> bool:
    return len(side) == 1 and side[0].is_lone_name


def _is_numeral(side: list[Piece]) -> bool:
    pieces = (part for piece in side for part in piece.everything())
    return all(p.kind not in ("NAME", "OTHER") or p.value == "oo" for p in pieces)


def _is_number(term: list[Piece]) -> bool:
    """Whether a term is a number whatever its names are. A 0 may be a vector."""
    factors = [piece for piece in term if piece.kind not in ("TIMES", "OVER")]
    return all(
        piece.is_("GROUP", *_MEASURES) or (_is_numeral([piece]) and piece.value != "0")
        for piece in factors
    )


def _is_usual_function(piece: Piece) -> bool:
    return letter_of(piece.value) in USUAL_FUNCTIONS or piece.value.endswith("_cal")


def _chain(sides: list[list[Piece]], signs: set[str], place: _Surroundings) -> Iterator[Clue]:
    summed = [terms(side) for side in sides]
    every = [term for side in summed for term in side]
    bare = {
        piece.key
        for term in every
        for _, piece, after in neighbours(term)
        if piece.kind == "NAME" and _is_usual_function(piece) and not (after and after.is_bracket)
    }
    place = place._replace(
        scalar=place.scalar or bool(signs & _INEQUALITIES) or any(map(_is_number, every)),
        of_functions=place.of_functions or len(bare) > 1,
        unread=place.unread or any(piece.kind == "OTHER" for term in every for piece in term),
    )
    if signs and not place.unread:
        yield from _compared(sides, signs, place)
    if "in" not in signs:
        yield from matrix_uses(every, related=bool(signs))
    for side in summed:
        inner = place._replace(operand=place.operand or len(side) > 1)
        for term in side:
            yield from _term(term, inner)


def _compared(sides: list[list[Piece]], signs: set[str], place: _Surroundings) -> Iterator[Clue]:
    """What a relation shows of the names that are whole sides of it."""
    lone = [side[0] for side in sides if _is_lone(side)]
    if "in" in signs:
        bounded = bool(sides) and _is_range(sides[-1])
    else:
        numerals = [side for side in sides if _is_numeral(side)]
        exact = not signs & _INEQUALITIES
        bounded = any(not exact or _is_number(side) for side in numerals)
    fraction = any(p.kind == "OVER" or p.is_("GROUP", "frac") for side in sides for p in side)
    for name in lone:
        if bounded:
            yield from (Clue(use, name.key) for use in (Use.COMPARED, Use.BOUNDED))
        elif _is_usual_function(name):
            if not place.of_functions and (fraction or signs & _INEQUALITIES):
                yield Clue(Use.COMPARED, name.key)
        elif signs & _INEQUALITIES or ("in" not in signs and len(lone) < len(sides)):
            yield Clue(Use.COMPARED, name.key)


def _is_range(side: list[Piece]) -> bool:
    """Whether a set is an interval, a list of numerals, or ℝ, ℕ or ℤ."""
    first = side[0]
    if any(not piece.is_("SIGN") for piece in first.above):
        return False
    if first.kind == "GROUP":
        return first.value != "set" or _is_numeral(first.inside[:1])
    return first.is_("NAME", "R_bb", "N_bb", "Z_bb", "Q_bb")


def _term(term: list[Piece], place: _Surroundings) -> Iterator[Clue]:
    factors = [piece for piece in term if piece.kind in ("NAME", "NUMBER", "GROUP")]
    transposes = any(piece.may_be_transposed and piece is not term[-1] for piece in term)
    if transposes or any("T" in piece.marks for piece in term):
        place = place._replace(scalar=False, raised=False, measured=True)
    place = place._replace(operand=place.operand or len(factors) > 1)
    for before, piece, after in neighbours(term):
        here = _after(before, place)
        if piece.above:
            here = here._replace(operand=True, raised=not piece.may_be_transposed)
        if place.measured and piece.kind == "NAME":
            # The last factor is the vector, and so is one that is transposed.
            is_last = piece is factors[-1] or piece.may_be_transposed
            here = here._replace(operand=not is_last)
            if (is_last and not piece.above) or "T" in piece.marks:
                yield Clue(Use.LIKE_VECTOR, piece.key)
        if piece.kind == "NAME":
            yield from _name(piece, before, after, here)
        elif piece.kind == "GROUP":
            yield from _group(piece, before, here)
        if piece.above and (piece.kind != "NAME" or piece.value == "e" or piece.above[1:]):
            # One letter above a name may be a label, as in `V^\pi`.
            counts = piece.kind in ("NUMBER", "OPERATOR")
            yield from _statements(
                piece.above, _Surroundings(counts, counts or not piece.is_raised_to_t)
            )
    yield from _products(term)


def _after(before: Piece | None, place: _Surroundings) -> _Surroundings:
    if before and before.kind == "OVER":
        return place._replace(scalar=True, operand=True, measured=False)
    if before and before.kind == "OPERATOR":
        if before.value in _OF_FUNCTIONS:
            return place._replace(of_functions=True)
        if before.value in ("norm", "dot"):
            return _Surroundings(measured=True, unread=place.unread)
        if before.value not in ("∑", "∏", "Sum", "Product", "cases", "nabla"):
            return place._replace(operand=True, raised=True, measured=False)
    return place


def _name(
    name: Piece, before: Piece | None, after: Piece | None, place: _Surroundings
) -> Iterator[Clue]:
    key = name.key
    if before and before.is_("OPERATOR", "nabla"):
        yield Clue(Use.FUNCTION, key)
        return
    if after and after.is_bracket:
        yield Clue(Use.BEFORE_BRACKETS, key, str(after.start))
        if after.is_argument:
            yield Clue(Use.FUNCTION, key)
            # The derivative or the conjugate of a function.
            yield Clue(Use.FUNCTION, key.removesuffix("_prime").removesuffix("_star"))
    elif place.operand and not (place.unread or _may_act_on(name, after)):
        may_be_function = place.of_functions and _is_usual_function(name) and key != place.head
        yield from () if may_be_function else [Clue(Use.OPERAND, key)]
    if [piece.value for piece in name.above] in (["0"], ["1"]):
        yield Clue(Use.ITERATE, key)  # nobody raises to these powers
    if place.raised:
        yield Clue(Use.RAISED, key)
    if place.scalar and not place.unread and not (after and after.is_argument):
        yield Clue(Use.SCALAR, key)


def _may_act_on(name: Piece, after: Piece | None) -> bool:
    """Whether it may be an operator, of which `\\Delta b` is a value and no product."""
    is_operator = letter_of(name.key) in USUAL_OPERATORS or name.value.endswith("_cal")
    return is_operator and after is not None and after.kind == "NAME"


def _group(group: Piece, before: Piece | None, place: _Surroundings) -> Iterator[Clue]:
    if group.value == "norm" and [piece.value for piece in group.below] == ["star"]:
        yield Clue(Use.DUAL_NORM, "norm")
    if group.value in _MEASURES:
        place = _Surroundings(measured=True, unread=place.unread)
    elif group.value in _OF_NUMBERS:
        place = place._replace(operand=True, raised=True, measured=False)
        place = place._replace(scalar=False, of_functions=True) if group.value == "abs" else place
    elif group.value == "frac":
        top, *bottom = split(group.inside, lambda piece: piece.kind == "COMMA") or [[]]
        yield from _statements(top, place._replace(operand=True))
        for part in bottom:
            yield from _statements(
                part, _Surroundings(scalar=True, operand=True, unread=place.unread)
            )
        return
    elif before and before.kind == "NAME":
        # These may be arguments, of any sort.
        place = _Surroundings(of_functions=True, unread=place.unread, head=before.key)
    elif before and before.is_("OPERATOR", *_OF_FUNCTIONS):
        place = place._replace(operand=False)
    elif not before and sum(piece.kind == "COMMA" for piece in group.inside) == 2:
        place = place._replace(operand=True)  # the range `(t, 1, T)`
    yield from _statements(group.inside, place)


def _products(term: list[Piece]) -> Iterator[Clue]:
    """Which names multiply which. A name reaches into brackets, as in `A(x - y)`."""
    earlier: list[str] = []
    for before, piece, _ in neighbours(term):
        if before and (before.kind == "OVER" or before.is_("OPERATOR", "nabla")):
            continue
        follows_name = before is not None and before.kind == "NAME"
        is_value = bool(piece.inside and before and before.is_("OPERATOR") and before.value != "∑")
        if piece.may_be_transposed and piece.kind != "OPERATOR":
            earlier = []
        elif piece.kind == "NAME" or piece.is_("OPERATOR", "nabla"):
            yield from (Clue(Use.MULTIPLIES, key, piece.key) for key in earlier)
            earlier = [*earlier, piece.key][-_REACH:]
        elif piece.is_bracket and not is_value and not (follows_name and piece.is_argument):
            plain = (t for t in terms(piece.inside) if not any(p.may_be_transposed for p in t))
            ends = [part[-1].key for part in plain if part[-1].is_lone_name]
            ends += ["nabla" for part in piece.inside if part.is_("OPERATOR", "nabla")]
            ends = list(dict.fromkeys(ends))[:_REACH]
            yield from (Clue(Use.MULTIPLIES, key, end) for key in earlier for end in ends)
            earlier = earlier if follows_name else [*earlier, *ends][-_REACH:]
        elif before and follows_name and piece.is_bracket:
            earlier = [key for key in earlier if key != before.key]
        elif piece.is_bracket or (piece.kind in ("OPERATOR", "OTHER") and piece.value != "∑"):
            earlier = []
