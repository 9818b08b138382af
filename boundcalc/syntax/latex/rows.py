"""Line breaks, wide spaces and punctuation in LaTeX: which of them part two statements.

`a &\\le b \\\\ &\\le c` is one chain, but `a &\\le b \\\\ c &\\le d` must not become `a ≤ bc ≤ d`.

Breaks are dropped, or become a `COMMA`: ";" between statements that each stand on their own, and
"," or ":" where one stands beside another and may be its condition. A paper's display, which is
read link by link, keeps three more kinds of token:

| Token | Meaning |
|---|---|
| `THEN` | An arrow between the rows of a derivation |
| `RESUME` | After a condition on one row, the chain goes on |
| `UNREAD` | What a lone formula would be refused for |
"""

from dataclasses import dataclass
from itertools import groupby

from lark import Token

from ...core.errors import ParseError
from ..grammar import Node, depths, split_at, token
from .columns import OPERAND_ENDS, OPERAND_STARTS, arranged, unboxed

_BREAKS = ("ROW", "GAP")
_CONNECTIVES = ("FOR", "AND", "OR", "IMPLIES")
_REFUSALS = {
    "full stop": "unexpected full stop",
    "repeated minus": "a minus on both sides of a break has two readings: write it once",
    "break": "what follows this break has two readings: put a sign or \\cdot before it if it "
    "continues the formula, and a comma if it starts another",
    "dots": "write out what the dots stand for, with \\sum or \\prod",
    "steps": "a range goes up in steps of 1",
    "RESUME": "a condition inside a chain has two readings: put it last if it covers the whole "
    "chain, or check the rows one by one",
    "THEN": "an arrow between rows has two readings: write A \\implies B on one row if A is a "
    "premise, and A, B if both are claimed",
}


class Unread(Token):
    """Stands where something could not be read."""

    error: ParseError


def unread(kind: str, value: str, error: ParseError, start: int, end: int) -> Node:
    part = Unread(kind, value, start_pos=start, end_pos=end)
    part.error = error
    return part


def statements(tokens: list[Node], text: str) -> list[Node]:
    """The tokens of one formula, with every break dropped or turned into a comma."""
    parts = parted(tokens, text)
    for part in parts:
        if isinstance(part, Unread):
            raise part.error
    return [part.update("IMPLIES") if part.type == "THEN" else part for part in parts]


def parted(tokens: list[Node], text: str) -> list[Node]:
    """The same for a display, where a fault is a token."""
    tokens = _Breaks(arranged(_with_ranges(unboxed(tokens), text)), text).settled()
    tokens = [
        _refusal("full stop", part, text) if part.type == "COMMA" and part == "." else part
        for part in tokens
    ]
    return _with_trailing_quantifiers(tokens)


def _refusal(what: str, at: Node, text: str, kind: str = "UNREAD") -> Node:
    error = ParseError(_REFUSALS[what], text, at.start_pos)
    return unread(kind, at.value if kind == "THEN" else "?", error, at.start_pos, at.end_pos)


def _with_ranges(tokens: list[Node], text: str) -> list[Node]:
    """`1, 2, \\dots, T` as `1..T`."""
    kept: list[Node] = []
    for part in tokens:
        if part.type == "DOTS" and kept and kept[-1] == ",":
            kept.pop()
            while [t.type for t in kept[-3:]] == ["NUMBER", "COMMA", "NUMBER"]:
                first, second = kept[-3], kept[-1]
                del kept[-2:]
                if len(first + second) > 9 or float(second) != float(first) + 1:
                    kept.append(_refusal("steps", second, text))
        elif part.type == "DOTS" and kept and kept[-1].type in ("SIGN", "TIMES", "RELATION"):
            kept.append(_refusal("dots", part, text))
            continue
        if not (part == "," and kept and kept[-1].type == "DOTS"):
            kept.append(part)
    return kept


@dataclass
class _SoFar:
    """What has been seen of the statement at hand."""

    related: bool = False
    aligned: bool = False  # whether a relation of it stands at an alignment mark
    wrapped: bool = False  # whether it has gone on in another row
    quantified: bool = False
    # Whether a clause follows its relation, and needs nothing more.
    closed: bool = False
    premise_open: bool = False


class _Breaks:
    def __init__(self, tokens: list[Node], text: str) -> None:
        self.tokens, self.text, self.levels = tokens, text, depths(tokens)
        self.kept: list[Node] = []
        self.seen = _SoFar()

    def settled(self) -> list[Node]:
        gap: list[Node] = []
        for is_gap, run in groupby(range(len(self.tokens)), self._parts):
            positions = list(run)
            if is_gap:
                gap = [self.tokens[position] for position in positions]
                continue
            first = self.tokens[positions[0]]
            if gap and self.kept and self.levels[positions[0] - 1] == 0:
                self._settle(gap, positions[0])
            self.seen.aligned |= first.type == "RELATION" and "&" in gap
            repeated = first.type in ("RELATION", "TIMES") and self.kept[-1:] == [first]
            for position in positions[repeated:]:
                self._keep(position)
        return self.kept

    def _parts(self, position: int) -> bool:
        kind = self.tokens[position].type
        return kind in _BREAKS or (kind == "COMMA" and self.levels[position] == 0)

    def _keep(self, position: int) -> None:
        part, seen = self.tokens[position], self.seen
        kind = part.type if self.levels[position] == 0 else ""
        if kind == "RELATION":
            seen.related, seen.closed = True, seen.closed or seen.premise_open
        elif kind == "FOR":
            seen.premise_open = seen.related and part == "if"
            seen.quantified, seen.closed = True, seen.related and part != "if"
        elif kind == "IMPLIES":
            following = self.tokens[position + 1 : position + 2]
            if seen.wrapped or any(after.type == "ROW" for after in following):
                # Where the first row is set as a step, a lone formula has two readings.
                refused = _refusal("THEN", part, self.text, "THEN")
                part = refused if seen.aligned else part.update("THEN")
            self.seen = _SoFar()
        self.kept.append(part)

    def _settle(self, gap: list[Node], position: int) -> None:
        after = self._rest_of_row(position)
        ends_row = any(part.type == "ROW" for part in gap)
        kind = self._separator(gap, after, position)
        start, end = gap[0].start_pos, gap[0].end_pos
        if kind in ("COMMA", "aside"):
            comma = token("COMMA", _comma(gap, after), start, end)
            # A display reads `A \quad (B)` as `A, B`, and a lone formula refuses it.
            error = _refusal("break", after[0], self.text).error
            self.kept.append(comma if kind == "COMMA" else unread("COMMA", ",", error, start, end))
            self.seen = _SoFar()
            return
        self.seen.wrapped |= ends_row
        if kind == "FOR":
            self.kept.append(token(kind, ",", start, end))
        elif kind == "RESUME":
            self.kept.append(_refusal(kind, after[0], self.text, kind))
            self.seen = _SoFar(related=True, aligned=self.seen.aligned, wrapped=True)
        elif kind:
            self.kept.append(_refusal(kind, gap[0] if kind == "full stop" else after[0], self.text))

    def _rest_of_row(self, start: int) -> list[Node]:
        """The first token, and those outside brackets up to the next separator or relation."""
        tokens, row = self.tokens, [self.tokens[start]]
        for position in range(start + 1, len(tokens)):
            if self.levels[position] == 0:
                part = tokens[position]
                if part.type in ("ROW", "COMMA", "FOR") or part == "quad":
                    break
                row.append(part)
                if part.type == "RELATION":
                    row += [t for t in tokens[position + 1 : position + 5] if t.type == "DOTS"]
                    break
        return row

    def _separator(self, gap: list[Node], after: list[Node], position: int) -> str | None:
        """What a run of breaks and punctuation amounts to: a kind of token, or a refusal."""
        before, first, seen = self.kept[-1], after[0], self.seen
        rows = [part for part in gap if part.type == "ROW"]
        punctuated = any(part.type == "COMMA" for part in gap)
        spaced = any(part.type in _BREAKS for part in gap)
        states = any(part.type == "RELATION" for part in after)
        if rows and first.type == "FOR" and seen.related and self._has_colon(position):
            return "COMMA"
        if first.type in _CONNECTIVES:
            return None
        resumes = "RESUME" if rows and seen.closed else None
        if first.type == "RELATION" and (rows or not punctuated):
            return resumes
        if seen.related and not rows and any(part.type == "DOTS" for part in after):
            return "FOR"
        if seen.quantified and seen.related and not spaced and gap[0] == ",":
            return "FOR"
        if punctuated:
            if rows and not states and first.type in ("SIGN", "TIMES"):
                return "break"
            return "COMMA" if gap[0] != "." or spaced else "full stop"
        if before.type not in OPERAND_ENDS:
            return "repeated minus" if before == first == "-" else None
        if all(part == "loose" for part in gap):
            return "break" if seen.related and states and first.type in OPERAND_STARTS else None
        if first == "-" and seen.related and states:
            return self._before_minus(gap, after) or resumes
        if first.type not in OPERAND_STARTS:
            return resumes
        if seen.related and not rows and self._is_bracketed_relation(position):
            return "aside"
        # An indented row with no alignment mark of its own may be the rest of a product.
        indented = bool(rows) and seen.aligned and gap[-1].type == "GAP" and "&" not in after
        return "COMMA" if seen.related and states and not indented else "break"

    def _before_minus(self, gap: list[Node], after: list[Node]) -> str | None:
        """A new statement has its own alignment mark; a continuation starts after one."""
        rows = [part for part in gap if part.type == "ROW"]
        if after.count("&") == 1 or any(row.startswith("gather") for row in rows):
            return "COMMA"
        indented = gap[-1] == "quad" or (gap[-1] == "&" and self.seen.aligned)
        continues = rows and (indented or any(row.startswith("multl") for row in rows))
        return None if continues else "break"

    def _has_colon(self, start: int) -> bool:
        for position in range(start, len(self.tokens) - 1):
            part = self.tokens[position]
            if self.levels[position] == 0 and (part.type == "ROW" or part == ":"):
                return bool(part == ":")
        return False

    def _is_bracketed_relation(self, start: int) -> bool:
        if self.tokens[start].type != "OPEN" or self.tokens[start] != "paren":
            return False
        for position in range(start + 1, len(self.tokens)):
            if self.levels[position] == 0:
                break
            if self.levels[position] == 1 and self.tokens[position].type in ("RELATION", "FOR"):
                return True
        return False


def _comma(gap: list[Node], after: list[Node]) -> str:
    if ":" in gap:
        return ":"
    if any(part.type == "ROW" for part in gap):
        return "," if "," in gap and gap[-1] == "quad" and "&" not in after else ";"
    return ";" if "&" in after and "," not in gap else ","


def _with_trailing_quantifiers(tokens: list[Node]) -> list[Node]:
    """`\\forall t \\ge 1: P, Q` as `P \\forall t \\ge 1, Q \\forall t \\ge 1`."""
    pieces = list(filter(None, split_at(tokens, ("COMMA", "FOR"))))
    kept: list[Node] = []
    clauses: list[Node] = []
    position, owed = 0, False
    while position < len(pieces):
        piece = pieces[position]
        if piece[0].type == "COMMA":
            kept += clauses if owed else []
            owed = False
        starts = not kept or kept[-1].type == "COMMA"
        if starts and piece[0].type == "FOR" and (end := _clauses_end(pieces, position)):
            clauses = [*piece]
            for word, *rest in pieces[position + 1 : end]:
                clauses += [word.update("FOR", ","), *rest]
            position, piece = end, pieces[end][1:]
        kept += piece
        owed |= any(part.type == "RELATION" for part in piece)
        position += 1
    return kept + clauses


def _clauses_end(pieces: list[list[Node]], start: int) -> int | None:
    """The piece with which the statement under a leading quantifier begins."""
    later = range(start + 1, len(pieces))
    for position in later:
        if pieces[position][0] in (":", ";"):
            if pieces[position][0] == ":":
                return position
            break
    bound = {_variable(pieces[start])}
    for position in later:
        variable = _variable(pieces[position])
        if variable is None or variable in bound or pieces[position][0] == ";":
            return position
        bound.add(variable)
    return later[-1] if later else None


def _variable(clause: list[Node]) -> str | None:
    """The letter that a clause such as `, y` or `, 0 < y < 1` is about."""
    rest = (
        clause[3:] if [part.type for part in clause[1:3]] == ["NUMBER", "RELATION"] else clause[1:]
    )
    kinds = [part.type for part in rest[:2]]
    return str(rest[0]) if kinds in (["NAME"], ["NAME", "RELATION"]) else None
