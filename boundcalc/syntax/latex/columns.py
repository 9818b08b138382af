"""Rows that hold several statements side by side.

In `a &\\le b & c &\\le d \\\\ &\\le e & &\\le f`, each cell of the second row goes on with the
statement above it. The tokens are put in that order: `a ≤ b ≤ e`, and then `c ≤ d ≤ f`.
"""

from dataclasses import dataclass, field

from ..grammar import ENDS_OPERAND, Node, depths, token

OPERAND_STARTS = ("NUMBER", "NAME", "OPERATOR", "OPEN", "BAR", "UNREAD")
OPERAND_ENDS = (*ENDS_OPERAND, "BAR", "UNREAD")
_TAKE_ARGUMENTS = (*OPERAND_ENDS, "OPERATOR", "SUB", "SUP")
_CONTINUATIONS = ("RELATION", "SIGN", "TIMES", "OVER")


@dataclass
class _Piece:
    """The tokens between two breaks, the break before them, and the cell that they start in."""

    gap: list[Node] = field(default_factory=list)
    body: list[Node] = field(default_factory=list)
    cell: int = 0
    starts_row: bool = False
    related: bool = False

    @property
    def aligned(self) -> bool:
        return self.body[0].type == "RELATION" and "&" in self.gap


@dataclass
class _Column:
    """A statement, and the first of the cells in which later rows go on with it."""

    cell: int
    # Whether it starts in the middle of another statement's cell.
    inset: bool = False
    tokens: list[Node] = field(default_factory=list)
    related: bool = False
    aligned: bool = False
    # Whether its present row has a condition, to which all up to the next cell belongs.
    conditioned: bool = False

    @property
    def complete(self) -> bool:
        return self.related and self.tokens[-1].type in OPERAND_ENDS


def arranged(tokens: list[Node]) -> list[Node]:
    """The tokens of one environment, a statement after another."""
    pieces = _pieces(tokens)
    current = _Column(0)
    columns, open_columns = [current], [current]
    for position, piece in enumerate(pieces):
        if not piece.body:
            columns[-1].tokens += piece.gap
            break
        above = [column for column in open_columns if column.cell <= piece.cell][-1]
        crosses = above.cell > current.cell and current.complete
        if piece.starts_row and open_columns[-1].inset and not piece.aligned:
            above = open_columns[-1]  # a long side, wrapped
        before = above if piece.starts_row else current
        if _makes_way(before, pieces[position : position + 2], open_columns):
            current, open_columns = _opened(piece, before, open_columns)
            columns.append(current)
        elif piece.starts_row and piece.body[0].type not in (*_CONTINUATIONS, *OPERAND_STARTS):
            # An arrow or a condition follows all that stands above it.
            current = columns[-1]
            if piece.body[0].type == "IMPLIES":
                current.cell, current.inset, current.related = 0, False, False
                open_columns = [current]
        elif any(part.type in ("AND", "IMPLIES") for part in piece.gap):
            pass
        elif above is not current and (
            piece.starts_row or (crosses and piece.body[0].type not in ("FOR", "IMPLIES"))
        ):
            current, start = above, piece.body[0].start_pos
            piece.gap = [token("ROW", "align", start, start), token("GAP", "&", start, start)]
            piece.gap[0].column = piece.gap[1].column = piece.cell
        current.aligned |= piece.aligned
        current.related |= piece.related
        current.conditioned = piece.body[0].type == "FOR" or (
            current.conditioned and not piece.starts_row
        )
        current.tokens += piece.gap + piece.body
    return [part for column in columns for part in column.tokens]


def unboxed(tokens: list[Node]) -> list[Node]:
    """Without the braces around whole statements, as `\\boxed` and a colour leave them."""
    kept: list[Node] = []
    levels, start = depths(tokens), 0
    for position, part in enumerate(tokens):
        if levels[position] == 0 and part.type == "OPEN":
            start = position
        elif levels[position] == 0 and part.type == "CLOSE" and part == "brace" == tokens[start]:
            is_argument = start and tokens[start - 1].type in _TAKE_ARGUMENTS
            inside = [] if is_argument else unboxed(tokens[start + 1 : position])
            if any(
                t.type == "RELATION" and not d for t, d in zip(inside, depths(inside), strict=True)
            ):
                kept[start - position :] = inside
                continue
        kept.append(part)
    return kept


def is_table(tokens: list[Node]) -> bool:
    """Whether an array may hold the entries of a matrix, or values beside their cases."""
    pieces = [piece for piece in _pieces([part.update() for part in tokens]) if piece.body]
    related = next((n for n, piece in enumerate(pieces) if piece.related), None)
    return (
        related is None
        or (related > 0 and pieces[related].body[0].type != "RELATION")
        or related > 1
    )


def _opened(piece: _Piece, before: _Column, others: list[_Column]) -> tuple[_Column, list[_Column]]:
    """A new statement's column, and the columns that are then open, from left to right."""
    if piece.starts_row:
        # Far to the right of a statement, it stands beside that one rather than below.
        apart = piece.cell >= before.cell + 2 and before.aligned and not before.inset
        holder = [other for other in others if other.cell <= piece.cell and not other.inset][-1]
        new = _Column(piece.cell if apart else holder.cell)
        others = [other for other in others if not other.inset]
    elif "&" in piece.gap:
        new = _Column(piece.cell - (piece.cell % 2 if piece.gap.count("&") > 1 else 0))
    else:
        new = _Column(piece.cell + 1, inset=True) if before.aligned else _Column(before.cell)
    kept = [other for other in others if other.cell != new.cell]
    return new, sorted([*kept, new], key=lambda column: column.cell)


def _makes_way(before: _Column, pieces: list[_Piece], open_columns: list[_Column]) -> bool:
    """Whether the first of these pieces starts another statement."""
    piece = pieces[0]
    tabbed = "&" in piece.gap and not piece.starts_row
    if not before.tokens or (before.conditioned and not tabbed and not piece.starts_row):
        return False
    if tabbed and piece.cell >= 2 and not piece.cell % 2 and not before.complete:
        last = before.tokens[-1].type
        if last in OPERAND_ENDS:
            return piece.body[0].type in OPERAND_STARTS  # two left sides, with a row to themselves
        if last == "SIGN" and before.aligned:
            return _begins_statement(pieces, open_columns)  # the sum goes on below
    return before.complete and _begins_statement(pieces, open_columns)


def _begins_statement(pieces: list[_Piece], open_columns: list[_Column]) -> bool:
    """Whether the first piece is a left side, with a relation after it in its own column."""
    piece = pieces[0]
    first = piece.body[0]
    if first.type not in OPERAND_STARTS and first != "-":
        return False
    if piece.related:
        return bool(first != "-") or any(part.type in ("COMMA", "AND") for part in piece.gap)
    following = pieces[1] if len(pieces) > 1 else None
    if not following or not following.body or following.body[0].type != "RELATION":
        return False
    if following.starts_row:
        return bool(first != "-")
    parted = (piece.cell < c.cell <= following.cell and not c.inset for c in open_columns)
    return not any(parted) and (first != "-" or following.cell == piece.cell + 1)


def _pieces(tokens: list[Node]) -> list[_Piece]:
    """Breaks that an inner environment has settled, which have a `column`, part nothing."""
    pieces, cell = [_Piece()], 0
    for position, (part, depth) in enumerate(zip(tokens, depths(tokens), strict=True)):
        spaced = any(near.type == "GAP" for near in tokens[max(position - 1, 0) : position + 2])
        leads_row = not pieces[-1].body and (pieces[-1].starts_row or len(pieces) == 1)
        joins = part.type == "AND" or (part.type == "IMPLIES" and spaced and not leads_row)
        own = (part.type in ("ROW", "GAP", "COMMA") or joins) and part.column is None
        if own:
            part.column = cell = 0 if part.type == "ROW" else cell + (part == "&")
        parts = own and depth == 0
        if pieces[-1].body and (parts or (part.type == "FOR" and depth == 0)):
            pieces.append(_Piece(cell=cell))
        piece = pieces[-1]
        if parts:
            piece.gap.append(part)
            piece.cell = cell
            piece.starts_row |= part.type == "ROW"
        else:
            piece.body.append(part)
            piece.related |= part.type == "RELATION" and depth == 0
    return pieces
