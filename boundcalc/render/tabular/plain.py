"""A table as Markdown or CSV."""

import csv
import io
import re
from typing import Any

from ...results.display import escaped, inline_math, pipe_table
from ...results.sheet import Line
from ...syntax.printing.to_text import text
from ..numbers import decimal
from .model import Citation, Digits, Number, SoftO, Table
from .pieces import piece_latex

# How a cell starts if a spreadsheet would run it.
_FORMULA_START = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")


def _markdown(line: Line) -> str:
    def shown(piece: Any) -> str:
        if isinstance(piece, Citation):
            return f"[@{piece.key}]"
        return escaped(piece) if isinstance(piece, str) else inline_math(piece_latex(piece))

    return "".join(map(shown, line))


def as_markdown(table: Table) -> str:
    rows = [[_markdown(column.title) for column in table.columns]]
    for previous, row in zip([None, *table.rows], table.rows, strict=False):
        repeats = (
            previous is not None
            and previous.group == row.group
            and all(previous[c] == row[c] for c in table.columns if c.place == "heading")
        )
        rows.append(
            ["" if repeats and c.place == "heading" else _markdown(row[c]) for c in table.columns]
        )
    blocks = [_markdown(table.caption), pipe_table(rows), *map(_markdown, table.notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _plain(piece: Any) -> str:
    match piece:
        case str(words) | Digits(words):
            return words
        case Citation(key):
            return f"[{key}]"
        case Number(value):
            return decimal(value)
        case SoftO(rate):
            return f"Õ({text(rate)})"
    return text(piece)


def _csv_cell(line: Line) -> str:
    """Text that a spreadsheet would run is quoted; a formula is bracketed, and so reads back."""
    cell = "".join(map(_plain, line))
    if not _FORMULA_START.match(cell):
        return cell
    if len(line) > 1 or isinstance(line[0], str):
        return f"'{cell}"
    return cell if re.fullmatch(r"-[\d.]+(e[-+]?\d+)?", cell) else f"({cell})"


def as_csv(table: Table) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(_csv_cell((column.key,)) for column in table.columns)
    writer.writerows([_csv_cell(row[column]) for column in table.columns] for row in table.rows)
    return output.getvalue()


def as_records(table: Table) -> list[dict[str, str]]:
    """Each row as plain text by column."""
    return [{c.key: "".join(map(_plain, row[c])) for c in table.columns} for row in table.rows]
