"""How O(·) is read in sums, products and relations.

On the left of a relation it is any such term, and on the right some such term. That is what makes
a chain valid.
"""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ...terms.build import build, relation, substitute
from ...terms.domains import keeping_endless
from ...terms.nodes import BigO, Expect, ForAll, MaxOver, is_order_claim

_SIZE = sp.Symbol("g")
_DOUBLED = {BigO: sp.Lambda(_SIZE, BigO(2 * _SIZE))}
_DROPPED = {BigO: sp.Lambda(_SIZE, 0)}
_REVERSED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "=": "=", "==": "==", ">~": "<~"}
_serials = count()


class WrittenO(sp.Function):
    """An O(g) as written in Python. Each has a serial number, so SymPy cancels no two."""

    nargs = 2

    def __new__(cls, size: Expr, serial: object = None, **options: Any) -> Expr:
        return super().__new__(cls, size, next(_serials) if serial is None else serial, **options)

    def _sympystr(self, printer: Any) -> str:
        return f"BigO({printer.doprint(self.args[0])})"


def with_written_orders(term: Expr) -> Expr:
    """The term, fit for a user's own arithmetic."""
    if not is_order_claim(term):
        return term
    args = map(with_written_orders, term.args)
    return WrittenO(*args) if isinstance(term, BigO) else build(term.func, *args)


def combined(head: type[Basic], parts: Iterable[Expr]) -> Expr:
    """SymPy would cancel O(g) − O(g), so a repeated term is read as its equal, O(2g)."""
    kept, seen = [], set[Any]()
    for part in parts:
        kept.append(_apart_from(seen, part))
    return keeping_endless(head(*kept), kept)


def _apart_from(seen: set[Expr], part: Expr) -> Expr:
    """The part, with O(·) terms that are not yet in `seen`; they are then added to it."""
    if is_order_claim(part):
        while (terms := part.atoms(BigO) - {BigO(0)}) & seen:
            part = substitute(part, _DOUBLED)
        seen |= terms
    return part


def instantiated(formula: Basic, values: Mapping[Basic, Expr]) -> Basic:
    """`substitute`, under which no two O(·) terms become one and cancel."""
    seen, doubled = set[Any](), {}
    if is_order_claim(formula):
        for term in sorted(formula.atoms(BigO), key=sp.default_sort_key):
            size = term.args[0]
            while (image := BigO(substitute(size, values))) in seen - {BigO(0)}:
                size *= 2
                doubled[term] = BigO(size)
            seen.add(image)
    apart = {key: _apart_from(seen, value) for key, value in values.items()}
    return substitute(formula.xreplace(doubled), apart)


def compared(lhs: Expr, sign: str, rhs: Expr, *, opening: bool = True) -> Boolean:
    """The relation, with `f <= O(g)` as `f <~ g`; `f = O(g)` bounds |f|, and stays.

    The `opening` link of a chain may be a bound written backwards, as in `T - O(1) <= X`.
    """
    if sign == ">~" or (opening and _is_backwards(lhs, sign, rhs)):
        lhs, sign, rhs = rhs, _REVERSED[sign], lhs
    if isinstance(rhs, BigO) and sign in ("<=", "<~"):
        sign, rhs = "<~", rhs.args[0]
    return relation(lhs, sign, rhs)


def upper_half(condition: Boolean) -> Boolean:
    """`f <= O(g)` in place of `f = O(g)`. An equation with a main term stays."""
    if not is_order_claim(condition):
        return condition
    if isinstance(condition, sp.Eq):
        is_bound = condition.rhs.has(BigO) and _main_term(condition.rhs) == 0
        return relation(condition.lhs, "<=", condition.rhs) if is_bound else condition
    if isinstance(condition, ForAll | sp.And | sp.Or | sp.Implies):
        return build(condition.func, *map(upper_half, condition.args))
    return condition


def _is_backwards(lhs: Expr, sign: str, rhs: Expr) -> bool:
    if sign not in _REVERSED or not is_order_claim(lhs) or is_order_claim(rhs):
        return False
    # Turned round, `T + O(1) = T` and `O(T) >= 0` would hold for no better reason than 0 = O(1).
    if rhs in (0, _main_term(lhs)):
        return False
    terms = filter(is_order_claim, sp.Add.make_args(lhs))
    return sign[0] == "=" or all(t.could_extract_minus_sign() == (sign[0] == "<") for t in terms)


def _main_term(formula: Basic) -> Expr | None:
    try:
        return substitute(formula, _DROPPED).replace(_gathers_zeros, lambda *_: sp.S.Zero)
    except (TypeError, ValueError):
        return None  # It divides by an O(·), and SymPy cannot order the result.


def _gathers_zeros(node: Basic) -> bool:
    return isinstance(node, sp.Sum | MaxOver | Expect) and node.args[0] == 0


def is_idle_bound(lhs: Expr, sign: str, rhs: Expr) -> bool:
    """`f >= O(g)`, which says next to nothing, though its author often means Ω(g)."""
    if sign not in (">", ">=") or is_order_claim(lhs):
        return False
    terms = sp.Add.make_args(rhs)
    return all(is_order_claim(term) and not term.could_extract_minus_sign() for term in terms)
