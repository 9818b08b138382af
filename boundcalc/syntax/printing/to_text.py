"""Formulas as plain text that `parse` reads back."""

import json
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import sympy as sp
from sympy import Basic, Rational
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ...terms.extrema_over_spaces import as_supremum
from ...terms.finite_sets import as_over_set, bare_range, set_of
from ...terms.functions import BY_NAME
from ...terms.nodes import (
    BINDERS,
    REALS,
    VECTORS,
    Expect,
    ForAll,
    Held,
    Indicator,
    LimitOf,
    is_entry,
)
from ..exact_numbers import digits_of, exact, scientific
from ..spelling import OPERATORS
from .named_statements import as_call, as_membership
from .operations import operation_text
from .ordering import (
    fraction,
    is_negative,
    is_reciprocal,
    ordered,
    ordered_terms,
    spelt_condition,
    spelt_for_all,
    spelt_range,
)

_HEADS = {
    "Abs": "abs", "ceiling": "ceil", "Max": "max", "Min": "min", "MaxOver": "max",
    "MinOver": "min", "BigO": "O",
}  # fmt: skip
_ATOMS = {sp.E: "e", sp.pi: "pi", sp.true: "true", sp.false: "false"}
_SPACES = {REALS: "", VECTORS: " in R^d"}
_SIGNS = {"==": "=", sp.And: " and ", sp.Or: " or ", sp.Implies: " implies "}
_RESERVED = {
    *OPERATORS, *_HEADS.values(), *_ATOMS.values(), *BY_NAME.keys() - {"gamma"},
    "Gamma", "oo", "and", "or", "implies", "for", "in", "otherwise", "on", "event",
}  # fmt: skip


def text(node: Any) -> str:
    """A formula, a relation or a vector of numbers, as plain text."""
    if isinstance(node, sp.MatrixBase) and node.cols > 1:
        return f"({', '.join(text(node.row(n).T) for n in range(node.rows))})"
    if isinstance(node, sp.MatrixBase):
        return f"({', '.join(map(text, node))})"
    if not isinstance(node, sp.Basic):
        node = sp.S(node) if isinstance(node, bool) else exact(node)
    # Plain `gamma(` is refused beside the variable of that name.
    return _printer("Gamma" if node.has(sp.Symbol("gamma")) else "gamma", str).show(node)


def guarded_name(name: str) -> str:
    """The name, in quotes if it could be read as anything but one variable."""
    is_plain = name.isascii() and name.isidentifier() and name not in _RESERVED
    return name if is_plain else json.dumps(name)


def guarded_text(node: Basic) -> str:
    """`text`, for a formula whose names come from a file that nobody vouches for."""
    return _printer("Gamma", guarded_name).show(node)


class TextPrinter:
    def __init__(self, gamma: str, name: Callable[[str], str]) -> None:
        # A bound repeats its parts, and so do the steps of a proof.
        self.show = lru_cache(maxsize=1 << 14)(self._show)
        self.name = name
        self.heads = _HEADS | {"gamma": gamma}

    def _show(self, node: Basic) -> str:
        if isinstance(node, Held):
            return self.show(node.args[0])
        if operation := operation_text(node, self.show):
            return operation
        if (members := set_of(node)) is not None:
            return f"card({self.show(members)})"
        if node.is_Symbol:
            return self.name(node.name)
        if node.is_Rational:
            return _rational(node)
        if not (node.args or isinstance(node, AppliedUndef)):
            return _ATOMS.get(node) or str(node)
        if call := as_call(node):
            return f"{call[0]}({', '.join(map(self.show, call[1]))})"
        if member := as_membership(node):
            return " in ".join(map(self.show, member))
        if node.is_Add:
            first, *rest = ordered_terms(node)
            signed = (
                f" - {self._term(-t)}" if is_negative(t) else f" + {self._term(t)}" for t in rest
            )
            return self.show(first) + "".join(signed)
        if node.is_Mul or is_reciprocal(node):
            return self._product(node)
        if node.is_Pow:
            return self._power(*node.args)
        return self._condition(node) if isinstance(node, Boolean) else self._call(node)

    def _power(self, base: Basic, exponent: Basic) -> str:
        if exponent == sp.S.Half:
            return f"sqrt({self.show(base)})"
        return f"{self._closed(base)}^{self._closed(exponent)}"

    def _times(self, factors: list[str]) -> str:
        return "*".join(factors)

    def _term(self, node: Basic) -> str:
        bare = _unheld(node)
        is_open = bare is not node and not (bare.is_Pow or bare.is_Function)
        return f"({self.show(node)})" if node.is_Add or is_open else self.show(node)

    def _closed(self, node: Basic) -> str:
        """A base or an exponent, in brackets unless it is one piece."""
        bare = _unheld(node)
        shown = self.show(bare)
        if bare.is_Rational:
            return shown if shown.isdigit() else f"({shown})"
        is_open = bare.is_Add or bare.is_Mul or bare.is_Pow or is_reciprocal(bare)
        return f"({shown})" if is_open else shown

    def _product(self, node: Basic) -> str:
        parts = fraction(node)
        top, bottom = parts.numbers
        above = [_rational(top)] * (top != 1) + [self._term(f) for f in parts.above]
        below = [self._term(f) for f in parts.below]
        if bottom != 1:
            below.insert(0, _rational(bottom))
        shown = "-" * parts.negative + (self._times(above) or "1")
        if len(below) > 1 or any(f.is_Mul or is_reciprocal(_unheld(f)) for f in parts.below):
            return f"{shown}/({self._times(below)})"
        return "/".join([shown, *below])

    def _condition(self, node: Basic) -> str:
        if isinstance(node, ForAll) and node.args[1][1] in _SPACES:
            return spelt_for_all(node, self.show, "for all", _SPACES)
        if isinstance(node, ForAll) and (over := as_over_set(node)):
            return "{} for {} in {}".format(*map(self.show, over))
        if isinstance(node, ForAll):
            body, (index, lo, hi) = node.args
            return f"{self.show(body)} for {self.show(index)} in {self.show(lo)}..{self.show(hi)}"
        return spelt_condition(node, self.show, "({})".format, _SIGNS)

    def _call(self, node: Basic) -> str:
        name = type(node).__name__
        if isinstance(node, AppliedUndef):
            name, inside = self.name(name), ", ".join(map(self.show, node.args))
            return f"{name}[{inside}]" if is_entry(node) else f"{name}({inside})"
        if isinstance(node, sp.Piecewise):
            tests = ("otherwise" if test == sp.true else self.show(test) for _, test in node.args)
            pairs = (f"({self.show(b[0])}, {t})" for b, t in zip(node.args, tests, strict=True))
            return f"cases({', '.join(pairs)})"
        if isinstance(node, LimitOf):
            body, (x, place, side) = node.args
            word = ("limit", "right_limit", "left_limit")[int(side)]
            return f"{word}({', '.join(map(self.show, (body, x, place)))})"
        if sup := as_supremum(node):
            where = spelt_range(sup, self.show, _SPACES | {REALS: " in R"})
            return f"{self.heads[name]}({self.show(sup.body)}, {where})"
        if isinstance(node, BINDERS) and (over := as_over_set(node)):
            return "{}({}, {} in {})".format(self.heads.get(name, name), *map(self.show, over))
        if isinstance(node, sp.Sum | sp.Product) and node.args[1] == bare_range(node.args[1][0]):
            return f"{name}({self.show(node.args[0])}, {self.show(node.args[1][0])})"
        if isinstance(node, BINDERS):
            limits = (f"({', '.join(map(self.show, limit))})" for limit in node.args[1:])
            return f"{self.heads.get(name, name)}({self.show(node.args[0])}, {', '.join(limits)})"
        if name == "WrittenO":
            return f"O({self.show(node.args[0])})"
        args = [self.show(a) for a in (ordered(node.args) if name in ("Max", "Min") else node.args)]
        if isinstance(node, Expect) and isinstance(node.args[0], Indicator):
            name, args[0] = "Pr", self.show(node.args[0].args[0])
        if isinstance(node, Expect) and len(args) > 1:
            return f"{name}({args[0]} | {', '.join(args[1:])})"
        return f"{self.heads.get(name, name)}({', '.join(args)})"


_printer = cache(TextPrinter)


def _unheld(node: Basic) -> Basic:
    return _unheld(node.args[0]) if isinstance(node, Held) else node


def _rational(number: Rational) -> str:
    if number < 0:
        return "-" + _rational(-number)
    if short := scientific(number):
        return f"{short[0]}e{short[1]}"
    return digits_of(number.p) + (f"/{digits_of(number.q)}" if number.q > 1 else "")
