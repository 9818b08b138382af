"""Guesses at where two explicit formulas meet."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, S, Symbol

from ....terms.build import power


def crossings(first: Expr, second: Expr, x: Symbol) -> Iterator[Expr]:
    """Where two formulas meet, if x can be peeled out of their difference or their quotient."""
    for moving, level in ((first - second, S.Zero), (first / second if second != 0 else x, S.One)):
        while moving != x and moving.has(x):
            fixed, rest = moving.as_independent(x, as_Add=moving.is_Add)
            if rest != moving:
                moving, level = rest, level - fixed if moving.is_Add else level / fixed
            elif isinstance(moving, sp.exp | sp.log):
                undo = sp.log if isinstance(moving, sp.exp) else sp.exp
                moving, level = moving.args[0], sp.expand_log(undo(level), force=True)
            elif moving.is_Pow and not moving.exp.has(x):
                moving, level = moving.base, power(level, 1 / moving.exp)
            else:
                break
        if moving == x and not level.has(sp.zoo, sp.nan, sp.I):
            yield level
