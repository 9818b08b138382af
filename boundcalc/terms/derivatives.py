"""Derivatives, in the form that SymPy gives them.

SymPy asks of every part whether it is zero, which takes far longer than the differentiation.
"""

from functools import lru_cache

import sympy as sp
from sympy import Expr, Symbol

from .functions import BY_HEAD
from .nodes import free


@lru_cache(maxsize=1 << 12)
def differentiated(term: Expr, x: Symbol) -> Expr:
    if x not in free(term):
        return sp.S.Zero
    parts = term.args
    if term.is_Add:
        return sp.Add(*(differentiated(part, x) for part in parts))
    if term.is_Mul:
        varying = (n for n, part in enumerate(parts) if x in free(part))
        return sp.Add(
            *(sp.Mul(*parts[:n], differentiated(parts[n], x), *parts[n + 1 :]) for n in varying)
        )
    if term.is_Pow and x not in free(term.exp):
        return term * (differentiated(term.base, x) * term.exp / term.base)
    if term.func in BY_HEAD and len(parts) == 1:
        return term.fdiff(1) * differentiated(parts[0], x)
    return sp.S.One if term == x else term.diff(x)
