"""Each piece of a formula with its neighbours, for the checks that refuse a doubtful reading."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...core.errors import ParseError
from ..building.context import Context
from ..spelling import BOLD
from .outline import Piece
from .usage import Use, is_declared, is_declared_number

_UPRIGHT = (r"\mathrm", r"\text", r"\mathsf", r"\rm", r"\operatorname", r"\mathtt")


@dataclass(frozen=True)
class Formula:
    context: Context
    # The pieces side by side, at each depth of brackets.
    runs: list[list[Piece]]

    @classmethod
    def of(cls, context: Context, pieces: list[Piece]) -> "Formula":
        return cls(context, list(_runs(pieces)))

    def neighbours(self) -> Iterator[tuple[Piece | None, Piece, Piece | None]]:
        for run in self.runs:
            yield from zip([None, *run], run, [*run[1:], None], strict=False)

    def names(self) -> Iterator[Piece]:
        """The names, apart from those of which the author has said what they stand for."""
        return (piece for run in self.runs for piece in run if self.is_open(piece))

    def is_open(self, piece: Piece) -> bool:
        context, spelt = self.context, piece.value.removeprefix(BOLD)
        if piece.kind != "NAME" or spelt in context.scope.abbreviations or spelt in context.indices:
            return False
        is_function = is_declared(piece.key, context.names.functions)
        return not is_function or context.usage.shows(piece.key, Use.MATRIX)

    def is_bounded(self, name: Piece) -> bool:
        context = self.context
        return context.usage.shows(name.key, Use.BOUNDED) or is_declared_number(
            name.key, context.names
        )

    def is_declared_vector(self, key: str) -> bool:
        return is_declared(key, self.context.names.vectors)

    def is_upright(self, name: Piece) -> bool:
        return any(command in self.shown(name) for command in _UPRIGHT)

    def shown(self, piece: Piece) -> str:
        return " ".join(self.context.text[piece.start : piece.end].split())

    def error(self, piece: Piece, reason: str) -> ParseError:
        return ParseError(reason, self.context.text, piece.start)


def _runs(pieces: list[Piece]) -> Iterator[list[Piece]]:
    yield pieces
    for piece in pieces:
        if piece.inside:
            yield from _runs(piece.inside)
        if piece.above and piece.value == "e":
            yield from _runs(piece.above)
