"""The name of each link of a display: its equation's label or tag, or else its line."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence

from ..syntax.latex.display_lexer import Lexed
from .source import Passage


def link_labels(passage: Passage, display: Lexed, offsets: Sequence[int]) -> list[str]:
    rows = [bisect(display.row_ends, offset) for offset in offsets]
    ordered = sorted(rows)
    labels: dict[int, str] = {}
    for offset, _, label in sorted(display.labels, key=lambda found: found[1] == r"\tag"):
        # A label on a row that only continues a side belongs to the last relation before it.
        above = bisect(ordered, bisect(display.row_ends, offset))
        labels.setdefault(ordered[max(above - 1, 0)], label)
    names = [
        labels.get(row) or f"line {passage.line_at(offset)}"
        for row, offset in zip(rows, offsets, strict=True)
    ]
    counts, seen = Counter(names), Counter[str]()
    for position in sorted(range(len(names)), key=offsets.__getitem__):
        seen[name := names[position]] += 1
        if counts[name] > 1:
            names[position] = f"{name}.{seen[name]}"
    return names
