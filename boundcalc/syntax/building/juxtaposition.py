"""The value of a run of factors: juxtaposition, division, powers and brackets."""

import sympy as sp
from lark import Tree
from sympy import Expr

from ...terms.linear_algebra import is_matrix
from ...terms.nodes import dot
from ..exact_numbers import decimal_value
from ..grammar import Node, bracket_of, items_of, kind_of, split_scripts, unwrapped
from . import ambiguity
from .applications import gradient, name_value
from .calculus_notation import calculus_value, typeset_derivative
from .convex_analysis import step_value
from .matrix_notation import measured, multiplied, operation_value, transposed
from .names import named
from .operators import call, operator, reciprocals
from .order_terms import combined
from .random_quantities import moment_value
from .sets import card_value
from .state import INFIX, FactorRun, ReadingState, Scripts

_GROUPING = ("paren", "square", "set", "brace")


class ProductReader(FactorRun):
    def __init__(self, context: ReadingState, node: Node) -> None:
        super().__init__(context, node)
        self.nodes = _as_printed(context, self.nodes)

    def value(self) -> Expr:
        return combined(sp.Mul, (factor for factor, _ in self.factors()))

    def factors(self) -> list[tuple[Expr, Node]]:
        factors: list[tuple[Expr, Node]] = []
        while kind := self.peek():
            first = self.ahead()
            if factors and kind not in INFIX:
                ambiguity.refuse_adjacent_numbers(self)
            sign = self.take() if kind in INFIX else None
            if sign is not None and (kind == "POWER" or not factors):
                raise self.context.error(f"unexpected {self.context.source(sign)}", sign)
            if kind == "OVER":
                below = reciprocals(self.context, first, self._denominator())
                ambiguity.refuse_open_denominator(self, factors[0][1], sign)
                factors += [(factor, first) for factor in below]
                continue
            value = self.factor()
            if sign == "·" and all(map(self._is_column, (factors[-1][0], value))):
                value = dot(factors.pop()[0], value)
            factors.append((value, first))
        return multiplied(self.context, factors) if self.context.names.matrices else factors

    def _is_column(self, value: Expr) -> bool:
        return self.context.names.is_vector(value) and not is_matrix(value, self.context.names)

    def _denominator(self) -> list[Expr]:
        if bracket_of(self.ahead()) != "paren" or self.ahead(1) == "^":
            return [self.factor()]
        with self.context.nested():
            return self.context.factors(self.take())

    def factor(self) -> Expr:
        negative = self.peek() == "SIGN" and self.take() == "-"
        with self.context.nested():
            first = self.ahead()
            value = self._operand()
            if self.peek() == "POWER":
                caret = self.take()
                if self.ahead() == "T" and self.context.names.is_vector(value):
                    return (-1) ** negative * self._transposed(value, self.take().update("SUP"))
                exponent = self.factor()
                ambiguity.refuse_open_exponent(self, first, caret)
                value = self.context.make(caret, sp.Pow, value, exponent)
        return -value if negative else value

    def _operand(self) -> Expr:
        node = self.take()
        atom, scripts = split_scripts(node)
        kind = kind_of(atom)
        if kind == "OPERATOR" and atom == "nabla":
            return gradient(self, node, scripts)
        if kind == "OPERATOR":
            return operator(self, node, atom.value, scripts)
        if kind == "NAME":
            for built_in in (step_value, moment_value, operation_value, calculus_value, card_value):
                if (value := built_in(self, node)) is not None:
                    return value
            return name_value(self, node, named(self.context, atom, scripts))
        if kind == "NUMBER":
            if atom[0] == "0" and atom[1:2].isdigit():
                reason = "a number does not start with 0; write thousands without commas"
                raise self.context.error(reason, atom)
            return self.scripted(self.context.counted(decimal_value(atom, hold=True)), scripts)
        return self._group(atom, scripts)

    def _group(self, group: Node, scripts: Scripts) -> Expr:
        bracket = bracket_of(group)
        if bracket in ("(]", "[)"):
            raise self.context.error("these brackets do not match", group)
        if bracket == "frac":
            if not scripts and (derivative := typeset_derivative(self, group)) is not None:
                return derivative
            ambiguity.refuse_derivative(self.context, group)
        if bracket == "norm" and len(items := items_of(group)) == 1:
            below = next((script for sign, script in scripts if sign.type == "SUB"), None)
            value = measured(self.context, group, self.context.expression(items[0]), below)
            return self.scripted(value, [s for s in scripts if s[1] is None or s[1] is not below])
        if bracket not in _GROUPING:
            return self.scripted(call(self.context, str(bracket), group), scripts)
        if len(items := items_of(group)) != 1:
            raise self.context.error("expected one quantity in these brackets", group)
        if scripts or len(self.nodes) > 1:
            ambiguity.refuse_invisible_brackets(self.context, group)
        value = self.context.expression(items[0])
        if scripts and "plus" in (scripts[0][0], unwrapped(scripts[0][1] or "")):
            value, scripts = self.context.make(group, sp.Max, value, sp.S.Zero), scripts[1:]
        return self.scripted(value, scripts)

    def scripted(self, value: Expr, scripts: Scripts) -> Expr:
        seen = set()
        for sign, argument in scripts:
            if sign.type in seen:
                raise self.context.error("a second script of this kind needs brackets", sign)
            seen.add(sign.type)
            raised_to_t = sign.type == "SUP" and unwrapped(argument) == "T"
            if sign == "T" or (raised_to_t and self.context.names.is_vector(value)):
                value = self._transposed(value, sign)
            elif sign.type == "SUP":
                value = self.context.make(sign, sp.Pow, value, self.context.expression(argument))
            elif sign == "!":
                value = self.context.make(sign, sp.factorial, value)
            else:
                what = "a subscript" if sign.type == "SUB" else "this mark"
                raise self.context.error(f"{what} has no known meaning here", sign)
        return value

    def _transposed(self, left: Expr, transpose: Node) -> Expr:
        names = self.context.names
        if transpose.type == "SUP" and "T" in names.integers and is_matrix(left, names):
            reason = r"^T has two readings: write ^\top, or put the exponent in brackets"
            raise self.context.error(reason, transpose)
        if names.matrices:
            return transposed(self.context, left)
        right = []
        while self.adjacent() is not None:
            right.append(self.factor())
        if not right:
            raise self.context.error("a transpose is read only in an inner product", transpose)
        return dot(left, sp.Mul(*right))


def _as_printed(context: ReadingState, nodes: list[Node]) -> list[Node]:
    """A run of factors without its braces, apart from those that hold a function's argument.

    TeX's braces are not printed, so they group no factors: `{2x}^2` is 2x².
    """
    if not context.latex:
        return nodes
    # A file's statement is never typeset, so its author's `1/{2L}` is not refused.
    is_typeset = context.scope.doubts == "all"
    printed: list[Node] = []
    for node in nodes:
        group, scripts = split_scripts(node)
        inner = unwrapped(group)
        is_argument = bool(printed) and _takes_argument(printed[-1])
        stays = is_argument or not (is_typeset or scripts)
        if inner is group or stays or kind_of(inner) not in ("term", "scripted"):
            printed.append(node)
            continue
        *factors, last = _as_printed(context, inner.children if inner.data == "term" else [inner])
        own = {sign.type for sign, _ in split_scripts(last)[1]} - {"MARK"}
        if not own & {sign.type for sign, _ in scripts}:
            printed += [*factors, _with_scripts(last, scripts)]
        elif factors and is_typeset:
            # `{2x^a}^b` has two exponents side by side.
            shown = context.source(inner)
            raise context.two_readings(node, node, f"({shown})", "brackets around the last factor")
        else:
            printed.append(node)
    return printed


def _takes_argument(node: Node) -> bool:
    atom, scripts = split_scripts(node)
    if kind_of(atom) != "OPERATOR" or atom in ("∑", "∏", "nabla"):
        return False
    return atom not in ("max", "min") or not scripts


def _with_scripts(node: Node, scripts: Scripts) -> Node:
    if not scripts:
        return node
    atom, own = split_scripts(node)
    parts = [part for script in own + scripts for part in script if part is not None]
    return Tree("scripted", [atom, *parts])
