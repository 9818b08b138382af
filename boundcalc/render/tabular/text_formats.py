"""A table as Markdown or CSV."""

import csv
import io
import re

from ..lines import Line, plain
from ..markdown import markdown, pipe_table
from .table import Table

# How a cell starts if a spreadsheet would run it.
_FORMULA_START = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")


def as_markdown(table: Table) -> str:
    rows = [[markdown(column.title) for column in table.columns]]
    for previous, row in zip([None, *table.rows], table.rows, strict=False):
        repeats = (
            previous is not None
            and previous.group == row.group
            and all(previous[c] == row[c] for c in table.columns if c.place == "heading")
        )
        rows.append(
            ["" if repeats and c.place == "heading" else markdown(row[c]) for c in table.columns]
        )
    blocks = [markdown(table.caption), pipe_table(rows), *map(markdown, table.notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _csv_cell(line: Line) -> str:
    """Text that a spreadsheet would run is quoted; a formula is bracketed, and so reads back."""
    cell = plain(line)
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
    return [{c.key: plain(row[c]) for c in table.columns} for row in table.rows]
