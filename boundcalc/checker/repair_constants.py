"""Propose the best constant factor for a side, or a term, of a refuted relation."""

import math
from collections.abc import Iterator
from decimal import Decimal

import sympy as sp
from flint import arb
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..core.budget import Budget
from ..refute.points.offsets import recognised
from ..refute.supremum import supremum
from ..syntax.printing.to_text import text
from ..terms.build import build
from ..terms.claims import Claim

_DIGITS = 4
_MOST_SITES = 3
# An estimate of an extreme is good to about this relative error.
_NOISE = 1e-11
_SMALLEST_FACTOR = 1e-9

Change = tuple[str, Boolean]  # in words, and the new relation


def better_factors(claim: Claim, budget: Budget) -> Iterator[Change]:
    """Factors that were written out are changed first: those of a side, then those of a term."""
    sides = claim.goal.args
    wholes = [(n, sides[n]) for n in (1, 0) if 0 not in sides]
    terms = [(n, term) for n in (1, 0) if sides[n].is_Add for term in sides[n].args]
    written = [(n, part) for n, part in (*wholes, *terms) if _written_factor(part)[0] != 1]
    for n, part in list(dict.fromkeys([*written[:_MOST_SITES], *(wholes[:1] or terms[:2])])):
        factor, rest = _written_factor(part)
        for best in _best_factors(claim, n, part, rest, budget):
            if part != sides[n]:
                words = f"holds with {decimal(best * rest)} in place of {decimal(part)}"
            elif factor != 1 or rest == 1:
                words = f"holds with {decimal(best)} in place of {decimal(factor)}"
            else:
                words = f"holds with the right side multiplied by {decimal(best)}"
            yield words, _with_term(claim.goal, n, part, best * rest)


def numbers_beyond(estimate: float, direction: int) -> Iterator[Expr]:
    """Short numbers at the estimate, or just past it in this direction."""
    constant = recognised(arb(estimate))
    slack = _NOISE * max(abs(estimate), 0.01)
    if constant is not None and direction * (float(constant) - estimate) > -slack:
        yield constant
    if estimate:
        unit = sp.Integer(10) ** (math.floor(math.log10(abs(estimate))) + 1 - _DIGITS)
        rounded = direction * math.ceil(direction * estimate / float(unit)) * unit
        if rounded != constant:
            yield rounded


def _written_factor(term: Expr) -> tuple[Expr, Expr]:
    """The positive constant in front of a term, and the rest with the sign."""
    factor, rest = term.as_independent(*term.free_symbols, as_Add=False)
    if not factor.is_number:
        factor, rest = term.as_coeff_Mul()
    return (-factor, -rest) if factor.is_negative else (factor, rest)


def _best_factors(claim: Claim, n: int, term: Expr, rest: Expr, budget: Budget) -> Iterator[Expr]:
    """Values of c for c·rest in place of the term on side n."""
    sides = claim.goal.args
    needed = (sides[1 - n] - (sides[n] - term)) / rest
    is_equation = isinstance(claim.goal, sp.Eq)
    on_greater_side = (n == 0) == (claim.goal.rel_op in (">", ">="))
    direction = 1 if on_greater_side != rest.could_extract_minus_sign() else -1
    if (extreme := supremum(direction * needed, claim, budget)) is not None:
        numbers = numbers_beyond(direction * extreme, direction)
        current = _written_factor(term)[0]
        for number in numbers:
            if number > _SMALLEST_FACTOR and (is_equation or direction * (number - current) > 0):
                yield number


def _with_term(goal: Boolean, n: int, old: Expr, new: Expr) -> Boolean:
    sides = list(goal.args)
    sides[n] = sides[n] - old + new
    return build(goal.func, *sides)


def decimal(term: Expr) -> str:
    """As text, with a factor such as 639/500 written 1.278."""
    number, rest = term.as_coeff_Mul()
    if not (number.q > 20 and 10**30 % number.q == 0):
        return text(term)
    digits = f"{Decimal(number.p) / number.q:g}"
    return digits if rest == 1 else f"{digits}*{text(rest)}".replace("*1/", "/")
