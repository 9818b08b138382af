"""How O(·) is read in sums, products and relations.

On the left of a relation it is any such term, and on the right some such term. That is what makes
a chain valid.
"""

from collections.abc import Iterable
from typing import Any

import sympy as sp

from ..core.build import relation, substitute
from ..core.domains import keeping_endless
from ..core.nodes import BigO, is_order_claim

_SIZE = sp.Symbol("g")
_DOUBLED = {BigO: sp.Lambda(_SIZE, BigO(2 * _SIZE))}
_REVERSED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "=": "=", "==": "==", ">~": "<~"}


def combined(head: Any, parts: Iterable[Any]) -> Any:
    """SymPy would cancel O(g) − O(g), so a repeated term is read as its equal, O(2g)."""
    kept, seen = [], set[Any]()
    for part in parts:
        if is_order_claim(part):
            while (terms := part.atoms(BigO) - {BigO(0)}) & seen:
                part = substitute(part, _DOUBLED)
            seen |= terms
        kept.append(part)
    return keeping_endless(head(*kept), kept)


def compared(lhs: Any, sign: str, rhs: Any, *, opening: bool = True) -> Any:
    """The relation, with `f <= O(g)` as `f <~ g`; `f = O(g)` bounds |f|, and stays.

    The `opening` link of a chain may be a bound written backwards, as in `T - O(1) <= X`.
    """
    if sign == ">~" or (opening and _is_backwards(lhs, sign, rhs)):
        lhs, sign, rhs = rhs, _REVERSED[sign], lhs
    if isinstance(rhs, BigO) and sign in ("<=", "<", "<~"):
        sign, rhs = "<~", rhs.args[0]
    return relation(lhs, sign, rhs)


def _is_backwards(lhs: Any, sign: str, rhs: Any) -> bool:
    if sign not in _REVERSED or not is_order_claim(lhs) or is_order_claim(rhs):
        return False
    terms = filter(is_order_claim, sp.Add.make_args(lhs))
    return sign[0] == "=" or all(t.could_extract_minus_sign() == (sign[0] == "<") for t in terms)


def is_idle_bound(lhs: Any, sign: str, rhs: Any) -> bool:
    """`f >= O(g)`, which says next to nothing, though its author often means Ω(g)."""
    if sign not in (">", ">=") or is_order_claim(lhs):
        return False
    terms = sp.Add.make_args(rhs)
    return all(is_order_claim(term) and not term.could_extract_minus_sign() for term in terms)
