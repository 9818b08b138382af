"""Send formulas between processes. Plain pickling would evaluate them again on arrival."""

import io
import pickle
from typing import IO, Any

import sympy as sp
from sympy.core.relational import Relational

from ..terms.build import build, cases
from ..terms.nodes import Held

_REBUILT = (sp.Function, sp.Max, sp.Min, Relational, sp.And, sp.Or, sp.Not, sp.Implies)


def _held(head: Any, args: tuple[Any, ...]) -> Held:
    return Held(head(*args, evaluate=False))


def _unevaluated(head: Any, args: tuple[Any, ...]) -> Any:
    return head._from_args(args) if head in (sp.Add, sp.Mul) else head(*args, evaluate=False)


class _FormulaPickler(pickle.Pickler):
    def reducer_override(self, node: Any) -> Any:
        if not isinstance(node, sp.Basic):
            return NotImplemented
        if isinstance(node, Held) and node.args[0].args:
            return _held, (node.args[0].func, node.args[0].args)
        if isinstance(node, sp.Piecewise):
            return cases, tuple(map(tuple, node.args))
        if isinstance(node, (sp.Add, sp.Mul, sp.Pow, *_REBUILT)):
            return _unevaluated, (node.func, node.args)
        if isinstance(node, sp.Sum | sp.Product) and len(node.args) == 2:
            return build, (node.func, *node.args)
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
