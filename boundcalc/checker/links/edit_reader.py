"""Read a side after each of many edits, without reading again the parts that an edit leaves."""

from collections.abc import Mapping
from math import inf

from ...syntax.loose.habits import Habit, all_pieces
from ...syntax.loose.reaching import ReachReader
from ...syntax.loose.shapes import Form
from ...syntax.sorts.token_pieces import Piece
from .source_text import Edit, Tokens


class EditReader(ReachReader):
    """A part is known by its place in the source, which a copied token may share by chance.

    So what is read here only proposes.
    """

    def __init__(self, habits: Mapping[str, Habit], tokens: Tokens) -> None:
        super().__init__(habits)
        self._tokens, self._touched = tokens, (inf, inf)
        self._read: dict[object, Form] = {}
        self.side(tokens)

    def after(self, edit: Edit) -> Form:
        around = self._tokens[max(0, edit.start - 1) : edit.end + 1]
        self._touched = min(t.start_pos for t in around), max(t.end_pos for t in around)
        return self.side(edit.applied(self._tokens))

    def term(self, run: list[Piece]) -> Form:
        if not run:
            return super().term(run)
        start, end = run[0].start, max(piece.end for piece in _with_scripts(run[-1]))
        key = start, end, len(run), self.bound
        if self._touched[0] == inf:
            self._read[key] = super().term(run)
        is_apart = end < self._touched[0] or self._touched[1] < start
        return self._read[key] if is_apart and key in self._read else super().term(run)


def _with_scripts(piece: Piece) -> list[Piece]:
    return [piece, *all_pieces((*piece.below, *piece.above))]
