"""The tags of a certificate's rows, and the parameters of the kernel's rules."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, get_args, get_type_hints

import sympy as sp

from ..kernel import rules
from ..kernel.sequents import RULES, Sequent
from ..kernel.statements import Judgement
from ..terms import nodes
from ..terms.functions import BY_NAME

for _module in iter_modules(rules.__path__):
    import_module(f"{rules.__name__}.{_module.name}")

CONSTANTS = {
    "pi": sp.pi, "e": sp.E, "oo": sp.oo, "-oo": -sp.oo, "true": sp.true, "false": sp.false,
    "reals": nodes.REALS, "vectors": nodes.VECTORS,
}  # fmt: skip
# Each head, with a pattern for its arguments: a term, a symbol, a condition, a branch, a space (p),
# and a limit that is a range (l) or a space (q).
HEADS: dict[str, tuple[Any, str]] = {
    "+": (sp.Add, "tt+"), "*": (sp.Mul, "tt+"), "^": (sp.Pow, "tt"),
    "max": (sp.Max, "tt+"), "min": (sp.Min, "tt+"), "abs": (sp.Abs, "t"),
    "floor": (sp.floor, "t"), "ceil": (sp.ceiling, "t"),
    "factorial": (sp.factorial, "t"), "binomial": (sp.binomial, "tt"), "held": (nodes.Held, "t"),
    **{name: (record.head, "t") for name, record in BY_NAME.items()},
    "cases": (sp.Piecewise, "b+"), "branch": (sp.functions.elementary.piecewise.ExprCondPair, "tc"),
    "indicator": (nodes.Indicator, "c"), "norm": (nodes.norm, "t"), "dot": (nodes.dot, "tt"),
    "expect": (nodes.Expect, "t+"), "O": (nodes.BigO, "t"), "limit": (sp.Tuple, "stt|sp"),
    "sum": (sp.Sum, "tl"), "product": (sp.Product, "tl"),
    "integral": (sp.Integral, "tl"), "limit of": (nodes.LimitOf, "tl"),
    "max over": (nodes.MaxOver, "tl"), "min over": (nodes.MinOver, "tl"),
    "<": (sp.Lt, "tt"), "<=": (sp.Le, "tt"), ">": (sp.Gt, "tt"), ">=": (sp.Ge, "tt"),
    "=": (sp.Eq, "tt"), "!=": (sp.Ne, "tt"), "<~": (nodes.Lesssim, "tt"), "≍": (nodes.Asymp, "tt"),
    "and": (sp.And, "c+"), "or": (sp.Or, "c+"), "not": (sp.Not, "c"), "implies": (sp.Implies, "cc"),
    "if": (sp.ITE, "ccc"), "for all": (nodes.ForAll, "c[lq]"),
    "independent": (nodes.Independent, "s|tt+"),
}  # fmt: skip
TAGS = {head: tag for tag, (head, _) in HEADS.items()}
JUDGEMENTS = {
    kind.__name__: kind
    for kind in Judgement.__subclasses__()
    # A class with slots is made twice, and its module keeps the second.
    if getattr(import_module(kind.__module__), kind.__name__) is kind
}


@cache
def parameters(rule: str) -> tuple[Any, ...]:
    """The types of a rule's arguments."""
    hints = get_type_hints(RULES[rule])
    return tuple(hint for name, hint in hints.items() if name not in ("step", "return"))


@cache
def is_theorems(hint: Any) -> bool:
    return Sequent in get_args(hint)
