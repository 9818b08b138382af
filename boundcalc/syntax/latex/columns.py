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
class _Stretch:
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
    stretches = _stretches(tokens)
    current = _StatementColumn(0)
    columns, open_columns = [current], [current]
    for position, stretch in enumerate(stretches):
        if not stretch.body:
            columns[-1].tokens += stretch.gap
            break
        above = [column for column in open_columns if column.cell <= stretch.cell][-1]
        crosses = above.cell > current.cell and current.complete
        if stretch.starts_row and open_columns[-1].inset and not stretch.aligned:
            above = open_columns[-1]  # a long side, wrapped
        before = above if stretch.starts_row else current
        if _makes_way(before, stretches[position : position + 2], open_columns):
            current, open_columns = _opened(stretch, before, open_columns)
            columns.append(current)
        elif stretch.starts_row and stretch.body[0].type not in (*_CONTINUATIONS, *OPERAND_STARTS):
            # An arrow or a condition follows all that stands above it.
            current = columns[-1]
            if stretch.body[0].type == "IMPLIES":
                current.cell, current.inset, current.related = 0, False, False
                open_columns = [current]
        elif any(part.type in ("AND", "IMPLIES") for part in stretch.gap):
            pass
        elif above is not current and (
            stretch.starts_row or (crosses and stretch.body[0].type not in ("FOR", "IMPLIES"))
        ):
            current, start = above, stretch.body[0].start_pos
            stretch.gap = [token("ROW", "align", start, start), token("GAP", "&", start, start)]
            stretch.gap[0].column = stretch.gap[1].column = stretch.cell
        current.aligned |= stretch.aligned
        current.related |= stretch.related
        current.conditioned = stretch.body[0].type == "FOR" or (
            current.conditioned and not stretch.starts_row
        )
        current.tokens += stretch.gap + stretch.body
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
    stretches = [
        stretch for stretch in _stretches([part.update() for part in tokens]) if stretch.body
    ]
    related = next((n for n, stretch in enumerate(stretches) if stretch.related), None)
    return (
        related is None
        or (related > 0 and stretches[related].body[0].type != "RELATION")
        or related > 1
    )


def _opened(
    stretch: _Stretch, before: _StatementColumn, others: list[_StatementColumn]
) -> tuple[_StatementColumn, list[_StatementColumn]]:
    """A new statement's column, and the columns that are then open, from left to right."""
    if stretch.starts_row:
        # Far to the right of a statement, it stands beside that one rather than below.
        apart = stretch.cell >= before.cell + 2 and before.aligned and not before.inset
        holder = [other for other in others if other.cell <= stretch.cell and not other.inset][-1]
        new = _StatementColumn(stretch.cell if apart else holder.cell)
        others = [other for other in others if not other.inset]
    elif "&" in stretch.gap:
        new = _StatementColumn(
            stretch.cell - (stretch.cell % 2 if stretch.gap.count("&") > 1 else 0)
        )
    else:
        new = (
            _StatementColumn(stretch.cell + 1, inset=True)
            if before.aligned
            else _StatementColumn(before.cell)
        )
    kept = [other for other in others if other.cell != new.cell]
    return new, sorted([*kept, new], key=lambda column: column.cell)


def _makes_way(
    before: _StatementColumn, stretches: list[_Stretch], open_columns: list[_StatementColumn]
) -> bool:
    """Whether the first of these stretches starts another statement."""
    stretch = stretches[0]
    tabbed = "&" in stretch.gap and not stretch.starts_row
    if not before.tokens or (before.conditioned and not tabbed and not stretch.starts_row):
        return False
    if tabbed and stretch.cell >= 2 and not stretch.cell % 2 and not before.complete:
        last = before.tokens[-1].type
        if last in OPERAND_ENDS:
            return (
                stretch.body[0].type in OPERAND_STARTS
            )  # two left sides, with a row to themselves
        if last == "SIGN" and before.aligned:
            return _begins_statement(stretches, open_columns)  # the sum goes on below
    return before.complete and _begins_statement(stretches, open_columns)


def _begins_statement(stretches: list[_Stretch], open_columns: list[_StatementColumn]) -> bool:
    """Whether the first stretch is a left side, with a relation after it in its own column."""
    stretch = stretches[0]
    first = stretch.body[0]
    if first.type not in OPERAND_STARTS and first != "-":
        return False
    if stretch.related:
        return bool(first != "-") or any(part.type in ("COMMA", "AND") for part in stretch.gap)
    following = stretches[1] if len(stretches) > 1 else None
    if not following or not following.body or following.body[0].type != "RELATION":
        return False
    if following.starts_row:
        return bool(first != "-")
    parted = (stretch.cell < c.cell <= following.cell and not c.inset for c in open_columns)
    return not any(parted) and (first != "-" or following.cell == stretch.cell + 1)


def _stretches(tokens: list[Node]) -> list[_Stretch]:
    """Breaks that an inner environment has settled, which have a `column`, part nothing."""
    stretches, cell = [_Stretch()], 0
    for position, (part, depth) in enumerate(zip(tokens, depths(tokens), strict=True)):
        spaced = any(near.type == "GAP" for near in tokens[max(position - 1, 0) : position + 2])
        leads_row = not stretches[-1].body and (stretches[-1].starts_row or len(stretches) == 1)
        joins = part.type == "AND" or (part.type == "IMPLIES" and spaced and not leads_row)
        own = (part.type in ("ROW", "GAP", "COMMA") or joins) and part.column is None
        if own:
            part.column = cell = 0 if part.type == "ROW" else cell + (part == "&")
        parts = own and depth == 0
        if stretches[-1].body and (parts or (part.type == "FOR" and depth == 0)):
            stretches.append(_Stretch(cell=cell))
        stretch = stretches[-1]
        if parts:
            stretch.gap.append(part)
            stretch.cell = cell
            stretch.starts_row |= part.type == "ROW"
        else:
            stretch.body.append(part)
            stretch.related |= part.type == "RELATION" and depth == 0
    return stretches
