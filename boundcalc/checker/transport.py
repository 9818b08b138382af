"""Send formulas between processes. Plain pickling would evaluate them again on arrival."""

import io
import pickle
from typing import IO, Any

import sympy as sp
from sympy.core.function import UndefinedFunction

from ..terms.build import as_written
from ..terms.nodes import function, sequence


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
    pipe.write(buffer.getvalue())
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next message from one of our own processes."""
    return pickle.load(pipe)
