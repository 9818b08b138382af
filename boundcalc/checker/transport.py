"""Send formulas between processes. Plain pickling would evaluate them again on arrival."""

import io
import pickle
from typing import IO, Any

import sympy as sp
from sympy.core.function import UndefinedFunction

from ..terms.build import as_written
from ..terms.nodes import function, sequence

# What a pipe raises once the other end has gone. On Windows that may be any OSError.
DEAD_PIPE = (EOFError, OSError)
# A message opens with its length, in this many bytes.
_HEADER = 8


class _FormulaPickler(pickle.Pickler):
    def reducer_override(self, node: Any) -> Any:
        if isinstance(node, UndefinedFunction):
            return sequence if hasattr(node, "is_sequence_entry") else function, (node.name,)
        if (
            isinstance(node, sp.Basic)
            and node.args
            and not isinstance(node, sp.MatrixBase | sp.Lambda | sp.Dict)
        ):
            return as_written, (node.func, node.args)
        return NotImplemented


def send(pipe: IO[bytes], message: Any) -> None:
    # Pickled whole before any is written, so that a failure leaves the pipe clean.
    buffer = io.BytesIO()
    _FormulaPickler(buffer, pickle.HIGHEST_PROTOCOL).dump(message)
    unsent = memoryview(buffer.tell().to_bytes(_HEADER) + buffer.getvalue())
    while unsent:
        unsent = unsent[pipe.write(unsent) :]
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next message from one of our own processes. What follows it stays in the pipe."""
    return pickle.loads(_read(pipe, int.from_bytes(_read(pipe, _HEADER))))


def _read(pipe: IO[bytes], count: int) -> bytearray:
    received = bytearray()
    while len(received) < count:
        if not (part := pipe.read(min(count - len(received), 1 << 16))):
            raise EOFError
        received += part
    return received
