"""Rows that hold several statements side by side.

In `a &\\le b & c &\\le d \\\\ &\\le e & &\\le f`, each cell of the second row goes on with the
statement above it. The tokens are put in that order: `a ≤ b ≤ e`, and then `c ≤ d ≤ f`.
"""

from dataclasses import dataclass, field

from ..grammar import ENDS_OPERAND, Node, depths, relation_signs, token

OPERAND_STARTS = ("NUMBER", "NAME", "OPERATOR", "OPEN", "BAR", "UNREAD")
OPERAND_ENDS = (*ENDS_OPERAND, "BAR", "UNREAD")
_TAKE_ARGUMENTS = (*OPERAND_ENDS, "OPERATOR", "SUB", "SUP")
_CONTINUATIONS = ("RELATION", "SIGN", "TIMES", "OVER")


@dataclass
class _CellRun:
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
class _StatementColumn:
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
    segmentes = _segmentes(tokens)
    current = _StatementColumn(0)
    columns, open_columns = [current], [current]
    for position, segment in enumerate(segmentes):
        if not segment.body:
            columns[-1].tokens += segment.gap
            break
        above = [column for column in open_columns if column.cell <= segment.cell][-1]
        crosses = above.cell > current.cell and current.complete
        if segment.starts_row and open_columns[-1].inset and not segment.aligned:
            above = open_columns[-1]  # a long side, wrapped
        before = above if segment.starts_row else current
        if _makes_way(before, segmentes[position : position + 2], open_columns):
            current, open_columns = _opened(segment, before, open_columns)
            columns.append(current)
        elif segment.starts_row and segment.body[0].type not in (*_CONTINUATIONS, *OPERAND_STARTS):
            # An arrow or a condition follows all that stands above it.
            current = columns[-1]
            if segment.body[0].type == "IMPLIES":
                current.cell, current.inset, current.related = 0, False, False
                open_columns = [current]
        elif any(part.type in ("AND", "IMPLIES") for part in segment.gap):
            pass
        elif above is not current and (
            segment.starts_row or (crosses and segment.body[0].type not in ("FOR", "IMPLIES"))
        ):
            current, start = above, segment.body[0].start_pos
            segment.gap = [token("ROW", "align", start, start), token("GAP", "&", start, start)]
            segment.gap[0].column = segment.gap[1].column = segment.cell
        current.aligned |= segment.aligned
        current.related |= segment.related
        current.conditioned = segment.body[0].type == "FOR" or (
            current.conditioned and not segment.starts_row
        )
        current.tokens += segment.gap + segment.body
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
            if relation_signs(inside):
                kept[start - position :] = inside
                continue
        kept.append(part)
    return kept


def is_table(tokens: list[Node]) -> bool:
    """Whether an array may hold the entries of a matrix, or values beside their cases."""
    segmentes = [
        segment for segment in _segmentes([part.update() for part in tokens]) if segment.body
    ]
    related = next((n for n, segment in enumerate(segmentes) if segment.related), None)
    return (
        related is None
        or (related > 0 and segmentes[related].body[0].type != "RELATION")
        or related > 1
    )


def _opened(
    segment: _CellRun, before: _StatementColumn, others: list[_StatementColumn]
) -> tuple[_StatementColumn, list[_StatementColumn]]:
    """A new statement's column, and the columns that are then open, from left to right."""
    if segment.starts_row:
        # Far to the right of a statement, it stands beside that one rather than below.
        apart = segment.cell >= before.cell + 2 and before.aligned and not before.inset
        holder = [other for other in others if other.cell <= segment.cell and not other.inset][-1]
        new = _StatementColumn(segment.cell if apart else holder.cell)
        others = [other for other in others if not other.inset]
    elif "&" in segment.gap:
        new = _StatementColumn(
            segment.cell - (segment.cell % 2 if segment.gap.count("&") > 1 else 0)
        )
    else:
        new = (
            _StatementColumn(segment.cell + 1, inset=True)
            if before.aligned
            else _StatementColumn(before.cell)
        )
    kept = [other for other in others if other.cell != new.cell]
    return new, sorted([*kept, new], key=lambda column: column.cell)


def _makes_way(
    before: _StatementColumn, segmentes: list[_CellRun], open_columns: list[_StatementColumn]
) -> bool:
    """Whether the first of these segmentes starts another statement."""
    segment = segmentes[0]
    tabbed = "&" in segment.gap and not segment.starts_row
    if not before.tokens or (before.conditioned and not tabbed and not segment.starts_row):
        return False
    if tabbed and segment.cell >= 2 and not segment.cell % 2 and not before.complete:
        last = before.tokens[-1].type
        if last in OPERAND_ENDS:
            return (
                segment.body[0].type in OPERAND_STARTS
            )  # two left sides, with a row to themselves
        if last == "SIGN" and before.aligned:
            return _begins_statement(segmentes, open_columns)  # the sum goes on below
    return before.complete and _begins_statement(segmentes, open_columns)


def _begins_statement(segmentes: list[_CellRun], open_columns: list[_StatementColumn]) -> bool:
    """Whether the first segment is a left side, with a relation after it in its own column."""
    segment = segmentes[0]
    first = segment.body[0]
    if first.type not in OPERAND_STARTS and first != "-":
        return False
    if segment.related:
        return bool(first != "-") or any(part.type in ("COMMA", "AND") for part in segment.gap)
    following = segmentes[1] if len(segmentes) > 1 else None
    if not following or not following.body or following.body[0].type != "RELATION":
        return False
    if following.starts_row:
        return bool(first != "-")
    parted = (segment.cell < c.cell <= following.cell and not c.inset for c in open_columns)
    return not any(parted) and (first != "-" or following.cell == segment.cell + 1)


def _segmentes(tokens: list[Node]) -> list[_CellRun]:
    """Breaks that an inner environment has settled, which have a `column`, part nothing."""
    segmentes, cell = [_CellRun()], 0
    for position, (part, depth) in enumerate(zip(tokens, depths(tokens), strict=True)):
        spaced = any(near.type == "GAP" for near in tokens[max(position - 1, 0) : position + 2])
        leads_row = not segmentes[-1].body and (segmentes[-1].starts_row or len(segmentes) == 1)
        joins = part.type == "AND" or (part.type == "IMPLIES" and spaced and not leads_row)
        own = (part.type in ("ROW", "GAP", "COMMA") or joins) and part.column is None
        if own:
            part.column = cell = 0 if part.type == "ROW" else cell + (part == "&")
        parts = own and depth == 0
        if segmentes[-1].body and (parts or (part.type == "FOR" and depth == 0)):
            segmentes.append(_CellRun(cell=cell))
        segment = segmentes[-1]
        if parts:
            segment.gap.append(part)
            segment.cell = cell
            segment.starts_row |= part.type == "ROW"
        else:
            segment.body.append(part)
            segment.related |= part.type == "RELATION" and depth == 0
    return segmentes
