"""The links of one formula as forms, each with its own conditions and ranges."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ...checker.links.source_text import link_source, source_of
from ...checker.links.tasks import CounterRange, Typed
from ...core.errors import ParseError
from ...syntax.grammar import Node, outermost, split_at
from ...syntax.latex.chains import Chain, Qualifier, Sides
from ...syntax.latex.rows import Unread
from ...syntax.latex.scanner import Scanner
from ...syntax.loose.habits import Lexeme, all_pieces, lexemes
from ...syntax.loose.reaching import ReachReader
from ...syntax.loose.shapes import NOUGHT, UNIT, Form, compared_forms, shifted
from ...syntax.loose.spelling_out import bare_label, is_plain
from ...syntax.sorts.token_pieces import Piece, outline, split
from ...syntax.spelling import ORDER_SYMBOLS
from ..displays import DisplayReader

_EXACT = ("=", "<", "<=", ">", ">=", "!=")
_ORDERS = ("<~", ">~", "≍", r"\preceq", r"\succeq", r"\prec", r"\succ")
_DEFINING = (
    r"\doteq", r"\defeq", r"\eqdef", r"\gets", r"\leftarrow", r"\stackrel{\cdot}{=}",
    r"\overset{.}{=}", r"\equiv",
)  # fmt: skip
_DOTS = ("..", r"\dots", r"\cdots", r"\ldots")
_ASIDE = re.compile(r"\\(?:text|mbox)\{~*\(.*\)\.?\}")
_GIVES_REASON = re.compile(r"(?i)(?:\\(?:text\w*|mbox)\{~*)?(?:by|using|due|since|because|from)")
# Both marks are read as one, and a display that has both may mean two things.
_TWO_STARS = re.compile(
    r"(\\[a-zA-Z]+|\w) ?([_^])\{?(?:\*|\\star|\\ast)(?s:.*)\1 ?(?!\2)[_^]\{?(?:\*|\\star|\\ast)"
)
_LONGEST_SEARCH = 3000
_BRACE = re.compile(r"\\(?:under|over)brace(?![a-z])")
_STARTS_WITH_SIGN = re.compile(r"\s*(?:[=<>]|\\[lg]eq?(?:slant)?(?![a-z]))")
_NAMES_IT = re.compile(
    r"\s*(?::=|=:|\\triangleq|\\coloneqq|\\eqqcolon)?\s*"
    r"((?:\\mathcal)?\s*\{?\\?[A-Za-z]+\}?(?:[_^](?:\w|\{[\w,+ -]*\}))*)\s*"
)


@dataclass
class Clauses:
    """What the clauses on a link say."""

    conditions: list[Form] = field(default_factory=list)
    general: set[str] = field(default_factory=set)
    ranges: list[CounterRange] = field(default_factory=list)
    # What the ranges were made of. Their letters may be no integers, as in `s \in (0, 1]`.
    bounds: list[Form] = field(default_factory=list)
    # The relations that stand beside it, and are among its conditions.
    beside: list[Form] = field(default_factory=list)
    is_partial: bool = False  # whether some of it could not be read


@dataclass(eq=False)
class WrittenForm:
    sign_at: int
    offset: int  # at which it is reported
    chain: int
    sides: tuple[Typed, Typed]
    sign: str
    relation: Form | None  # None if it is no exact comparison
    is_read: bool  # at least a part of one side
    has_unread_side: bool
    defines: bool
    opening: bool
    clauses: Clauses
    # Whether an arrow says that it follows from the statement before it.
    follows: bool = False
    # Whether it stands beside another, as `t \ge 1` does, and may be its condition.
    is_beside: bool = False
    # Whether it stands on the row of another statement, and so need not follow from that.
    is_listed: bool = False
    explains: bool = False  # see `Chain`
    # Whether it is one side of an implication, and is claimed only under the other.
    is_logical: bool = False

    @property
    def source(self) -> str:
        left, right = map(source_of, self.sides)
        return link_source(left, ":=" if self.defines else self.sign, right)


class FormulaForms:
    def __init__(self, display: DisplayReader, reader: ReachReader) -> None:
        self._text, self._reader = display.passage.text, reader
        self._display = display

    def _typed(self, tokens: Sequence[Node]) -> Typed:
        return Typed(lexemes(tokens, self._text), self._text)

    def links(self, carried: Typed | None = None) -> list[WrittenForm]:
        """A display that opens with a sign goes on from the side that is `carried`."""
        found: list[WrittenForm] = []
        for number, chain in enumerate(self._display.chains):
            spans = [] if "or" in outermost(chain.body) else chain.spans()
            for span in spans:
                left = self._typed(span.left) if span.left or found or not carried else carried
                clauses = self.clauses(chain.clauses_on(span, len(spans)))
                found.append(self._link(number, chain, span, left, clauses))
        for link in found:
            if link.is_beside and link.relation is not None:
                for other in (other for other in found if not other.is_beside):
                    _add_condition(other.clauses, link.relation)
                    other.clauses.beside.append(link.relation)
        return found

    def _link(
        self, number: int, chain: Chain, span: Sides, left: Typed, clauses: Clauses
    ) -> WrittenForm:
        (mark,) = self._typed([span.sign]).tokens
        defines = mark.value == ":=" or mark.value in _DEFINING
        right = self._typed(span.right)
        if (defines or mark.value == "=") and (objective := _objective(left, right)):
            left, defines = objective, True
        sign, sides = "=" if defines else mark.value, (left, right)
        forms = [self._side(side.tokens) for side in sides]
        relation = compared_forms(forms[0], sign, forms[1]) if forms[0] and forms[1] else None
        is_read = relation is not None and sign in (*_EXACT, *_ORDERS) and _has_algebra(relation)
        pieces = (piece for side in sides for piece in all_pieces(outline(side.tokens)))
        is_exact = relation is not None and sign in _EXACT and not _is_vague(relation, pieces)
        is_exact &= not _TWO_STARS.search(self._text[:_LONGEST_SEARCH])
        joint, is_listed = chain.joint, chain.joint in (",", ":")
        clauses.is_partial |= self._display.lexed.condition is not None
        return WrittenForm(
            sign_at=mark.start_pos,
            offset=chain.shown_at or mark.start_pos,
            chain=number,
            sides=sides,
            sign=sign,
            relation=relation if is_exact else None,
            is_read=is_read,
            has_unread_side=any(map(_is_blob, forms)),
            defines=defines,
            opening=span.opening and bool(span.left),
            clauses=clauses,
            follows=joint is not None and joint.type in ("THEN", "IMPLIES"),
            is_beside=is_listed and not defines and bool(relation and _is_side_condition(relation)),
            is_listed=chain.logical or is_listed,
            explains=chain.explains,
            is_logical=chain.logical,
        )

    def _side(self, tokens: Sequence[Lexeme]) -> Form | None:
        is_broken = any(token.value == "?" or token.type in ("RESUME", "THEN") for token in tokens)
        pieces = outline(tokens)
        if pieces[1:] and _is_aside(pieces[-1]):
            pieces.pop()
        if (
            is_broken
            or all(piece.value in _DOTS for piece in pieces)
            or any(_parts_sides(piece) for piece in pieces)
        ):
            return None
        return self._reader.quantity(pieces)

    def clauses(self, qualifiers: Sequence[Qualifier]) -> Clauses:
        found = Clauses()
        for qualifier in qualifiers:
            if isinstance(qualifier.tokens[0], Unread):
                found.is_partial |= qualifier.tokens[0] != "remark"
                continue
            tokens = [
                part.update("COMMA", ",") if part.type == "FOR" else part
                for part in qualifier.tokens[1:]
            ]
            for run in split_at(tokens, ("AND",)):
                self.add_statement(found, [t for t in run if t.type != "AND"], qualifier.quantifies)
        return found

    def add_statement(self, found: Clauses, tokens: Sequence[Node], quantifies: bool) -> None:
        """Take up a short statement, such as `a, b > 0`, `t \\in [T]` or `x \\in (0, 1]`."""
        pieces = outline(self._typed(tokens).tokens)
        sides = split(pieces, lambda piece: piece.kind == "RELATION")
        signs = [piece.value for piece in pieces if piece.kind == "RELATION"]
        if len(sides) != len(signs) + 1:
            found.is_partial = True
            return
        is_between = len(signs) == 2 and len(sides[1]) <= 3 and sides[1][0].kind == "NAME"
        subjects = split(sides[is_between], lambda piece: piece.is_("COMMA", ","))
        if quantifies:
            found.general |= {bare_label(s[0]) for s in subjects if len(s) == 1 and not s[0].below}
        for subject in subjects if signs else ():
            own = [subject if side is sides[is_between] else side for side in sides]
            relations = list(self._relations(own, signs))
            found.is_partial |= not relations and signs != ["in"]
            for relation in relations:
                _add_condition(found, relation)

    def _relations(self, sides: list[list[Piece]], signs: list[str]) -> Iterator[Form]:
        read = self._reader.quantity
        if signs in (["in"], ["="]) and (ends := _ends(sides[1], signs[0])):
            for end, sign, is_low in zip(ends[::2], ends[1::2], (True, False), strict=True):
                value = end if isinstance(end, Form) else read(end) if end else None
                if value is not None and "oo" not in value.names and not value.is_opaque:
                    pair = (value, read(sides[0]))[:: 1 if is_low else -1]
                    yield compared_forms(pair[0], str(sign), pair[1])
        elif all(sign in _EXACT for sign in signs) and not any(
            _parts_sides(p) for s in sides for p in s
        ):
            for left, sign, right in zip(sides, signs, sides[1:], strict=False):
                relation = compared_forms(read(left), sign, read(right))
                if not _is_vague(relation, all_pieces([*left, *right])):
                    yield relation


Ends = tuple[list[Piece] | Form, str, list[Piece], str]


def _ends(whole: list[Piece], sign: str) -> Ends | None:
    """The ends of an interval or of a list of integers, each with its sign."""
    first = whole[0]
    inside = first.inside if len(whole) == 1 and first.is_("GROUP", "set") else whole
    if any(piece.kind == "DOTS" for piece in inside):
        dots = next(n for n, piece in enumerate(inside) if piece.kind == "DOTS")
        return inside[:dots], "<=", inside[dots + 1 :], "<="
    if sign != "in" or len(whole) > 1:
        return None
    if first.is_("NAME", "N_bb") and not first.above:
        return NOUGHT, "<=", [], ""
    if (
        first.is_("NAME", "R_bb")
        and not first.above
        and "plus" in "".join([*first.marks, *(p.value for p in first.below)])
    ):
        return NOUGHT, "<=", [], ""
    items = split(first.inside, lambda piece: piece.kind == "COMMA")
    if not (first.is_("GROUP", "paren", "square") and is_plain(first)):
        return None
    if len(items) == 1 and first.value == "square":
        return UNIT, "<=", items[0], "<="
    signs = ["<=" if end == "square" else "<" for end in (first.value, first.closer)]
    return (items[0], signs[0], items[1], signs[1]) if len(items) == 2 else None


def _add_condition(clauses: Clauses, relation: Form) -> None:
    """A bound on a counter goes into its range."""
    small, large = relation.args[:: -1 if relation.label in (">", ">=") else 1]
    counters = [side for side in (small, large) if side.is_counter and side.label.islower()]
    if relation.label in ("=", "!=") or not counters:
        clauses.conditions.append(relation)
        return
    clauses.bounds.append(relation)
    index, step = counters[0], relation.label in ("<", ">")
    earlier = next((r for r in clauses.ranges if r.letter == index.label), None)
    limit = earlier or CounterRange(index.label, NOUGHT, None)
    if index is small:
        limit = limit._replace(last=shifted(large, -step))
    else:
        limit = limit._replace(first=shifted(small, step))
    clauses.ranges = [*(r for r in clauses.ranges if r is not earlier), limit]


def _objective(left: Typed, right: Typed) -> Typed | None:
    r"""The `F(x)` of `\min_x F(x) = f(x) + h(x)`, which names what is to be minimised."""
    pieces = outline(left.tokens)
    if [piece.kind for piece in pieces] != ["OPERATOR", "NAME", "GROUP"]:
        return None
    sign, name, point = pieces
    if sign.value != "min" or len(point.inside) != 1 or not sign.below:
        return None
    variable, value = point.inside[0], outline(right.tokens)
    is_free = any(piece.key == variable.key for piece in all_pieces(value))
    is_bound = any(piece.is_("OPERATOR", "min", "max") for piece in all_pieces(value))
    if sign.below[0].key != variable.key or is_bound or not is_free or variable.below:
        return None
    return left._replace(tokens=tuple(t for t in left.tokens if t.start_pos >= name.start))


def _is_aside(piece: Piece) -> bool:
    """Whether it is words in brackets at the end of a row."""
    if piece.is_("GROUP", "paren") and piece.inside:
        return bool(_GIVES_REASON.match(piece.inside[0].value))
    return bool(_ASIDE.fullmatch(piece.value))


def _parts_sides(piece: Piece) -> bool:
    return piece.kind in ("COMMA", "FOR", "AND", "OR", "IMPLIES") or (
        piece.kind == "UNREAD" and piece.value.startswith((r"\text{", r"\mbox{", r"\textrm{"))
    )


def _has_algebra(relation: Form) -> bool:
    """Whether anything is left to check around what is not read."""
    read = [side for side in relation.args if not side.is_opaque]
    return len(read) == 2 or any(side.names for side in read)


def _is_blob(form: Form | None) -> bool:
    return form is not None and form.is_opaque


def _is_vague(relation: Form, pieces: Iterable[Piece]) -> bool:
    """Whether one spelling may stand for two values, as `O(g)` and `\\pm` do."""
    values = {piece.value for piece in pieces}
    is_order = any(
        name.partition("(")[0] in ORDER_SYMBOLS and "(" in name for name in relation.names
    )
    return (
        is_order
        or "oo" in relation.names
        or not values.isdisjoint((r"\pm", r"\mp", "O", "O_cal", "o", "O_tilde", "O_cal_tilde"))
    )


def brace_notes(text: str) -> Iterator[tuple[int, str]]:
    """Where each brace with a note stands, and what it says: `a + b \\le c`, or `T := a + b`."""
    for found in _BRACE.finditer(text):
        scanner = Scanner(text, found.end())
        try:
            body = scanner.raw_argument()
            note = scanner.raw_argument() if scanner.accept("_") or scanner.accept("^") else ""
        except ParseError:
            continue
        if name := _NAMES_IT.fullmatch(note):
            yield found.start(), f"{name[1]} := {body}"
        elif _STARTS_WITH_SIGN.match(note):
            yield found.start(), f"{body} {note}"


def _is_side_condition(relation: Form) -> bool:
    left, right = relation.args
    is_bound = relation.label != "=" and not left.names & right.names
    return (is_bound and (left.is_letter or not left.names)) or (
        left.is_counter and not right.names
    )
