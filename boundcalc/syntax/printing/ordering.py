"""The order in which papers write terms and factors, shared by both printers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Rational
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ...terms.build import build
from ...terms.extrema_over_spaces import Supremum
from ...terms.logic import negation
from ...terms.nodes import BINDERS, REALS, BigO, Expect, ForAll, Held, dot, norm
from ..exact_numbers import scientific
from ..spelling import LETTER_COMMANDS

_ONE_OVER_E = sp.exp(-1)
# After numbers come names, brackets, roots, functions, logarithms (8 to 11), norms and sums.
_FACTOR_RANKS = (
    (sp.Symbol, 2), (AppliedUndef, 3), ((sp.Add, sp.Mul), 5), (sp.log, 8),
    ((norm, dot, Expect, BigO), 12), (BINDERS, 13), (sp.Piecewise, 14),
)  # fmt: skip


@dataclass(frozen=True)
class Fraction:
    """A product, as its sign, its rational coefficient, and the factors above and below the bar."""

    negative: bool
    coefficient: Rational
    above: list[Expr]
    below: list[Expr]

    @property
    def numbers(self) -> tuple[Rational, Rational]:
        """The coefficient's parts above and below the bar; `1e-9` stays in one piece."""
        if scientific(self.coefficient):
            return self.coefficient, sp.S.One
        return sp.Integer(self.coefficient.p), sp.Integer(self.coefficient.q)


def is_reciprocal(node: Basic) -> bool:
    """Whether a power is written below a bar. One of a number is held, and stays as it is."""
    if node == _ONE_OVER_E:
        return True
    return bool(node.is_Pow and node.exp.is_Rational and node.exp < 0 and not node.base.is_Rational)


def fraction(product: Expr) -> Fraction:
    coefficient = sp.S.One
    above, below = [], []
    for factor in sp.Mul.make_args(product):
        if factor.is_Rational:
            coefficient *= factor
        elif is_reciprocal(factor):
            base, exponent = (sp.E, -1) if factor == _ONE_OVER_E else factor.args
            below.append(base if exponent == -1 else sp.Pow(base, -exponent, evaluate=False))
        else:
            above.append(factor)
    coefficient = _absorb_numeric_root(coefficient, above, below)
    above.sort(key=_factor_key)
    below.sort(key=_factor_key)
    return Fraction(bool(coefficient < 0), abs(coefficient), above, below)


def _absorb_numeric_root(coefficient: Rational, above: list[Expr], below: list[Expr]) -> Rational:
    """Undo SymPy's `sqrt(2)*sqrt(x)`, in place, and return the coefficient that is left."""
    for side in (above, below):
        roots = [f for f in side if _is_root(f) and f.free_symbols]
        if len(roots) != 1:
            continue
        own = [f for f in side if _is_constant_root(f)]
        # SymPy also turns 1/sqrt(2) into sqrt(2)/2.
        lifted = [
            f
            for f in (above if side is below else ())
            if _is_root(f) and f.base.is_Integer and coefficient.q % f.base == 0
        ]
        radicand = sp.Mul(*(f**2 for f in own + lifted), roots[0].base)
        if (own or lifted) and not radicand.is_Add:
            side[:] = [_root(radicand), *(f for f in side if f not in (*own, *roots))]
            above[:] = [f for f in above if f not in lifted]
            coefficient *= sp.Mul(*(f.base for f in lifted))
    return coefficient


def _is_constant_root(factor: Expr) -> bool:
    base, exponent = factor.as_base_exp()
    return bool(base.is_Atom and base.is_number and exponent in (sp.S.Half, sp.Rational(1, 4)))


def _is_root(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp == sp.S.Half)


def _root(radicand: Expr) -> Expr:
    return sp.Pow(radicand, sp.S.Half, evaluate=False)


def gather_roots(node: Basic) -> Basic:
    """`sqrt(d)/sqrt(n)` as `sqrt(d/n)`, which is equal wherever the first is defined."""
    if not node.args or isinstance(node, Held | sp.Piecewise):
        return node
    args = [gather_roots(arg) for arg in node.args]
    roots = [a for a in args if a.is_Pow and abs(a.exp) == sp.S.Half and a.free_symbols]
    if node.is_Mul and len(roots) > 1:
        sign = 1 if any(root.exp > 0 for root in roots) else -1
        radicand = sp.Mul(*(root.base ** (2 * sign * root.exp) for root in roots))
        args = [*(a for a in args if a not in roots), radicand ** (sign * sp.S.Half)]
    return node if tuple(args) == node.args else build(node.func, *args)


def chain(condition: Boolean) -> list[Boolean]:
    """The links of a relation or of `0 < x <= 1`, in order; none for any other condition."""
    parts = ordered(condition.args) if isinstance(condition, sp.And) else [condition]
    if not all(hasattr(part, "rel_op") for part in parts):
        return []
    if len({part.rel_op[0] for part in parts} - {"="}) > 1:
        return []
    after = {part.lhs: part for part in parts}
    links = [part for part in parts if all(part.lhs != other.rhs for other in parts)][:1]
    while 0 < len(links) < len(parts) and after.get(links[-1].rhs, links[0]) not in links:
        links.append(after[links[-1].rhs])
    return parts if len(parts) == 1 else links if len(links) == len(parts) else []


def spelt_condition(
    node: Boolean,
    show: Callable[[Basic], str],
    bracketed: Callable[[str], str],
    signs: Mapping[object, str],
) -> str:
    """A chain or a connective. `signs` spells each connective, and each `rel_op` that differs."""
    if isinstance(node, sp.Not):
        return show(negation(node.args[0]))
    if links := chain(node):
        rest = (f" {signs.get(link.rel_op, link.rel_op)} {show(link.rhs)}" for link in links)
        return show(links[0].lhs) + "".join(rest)
    parts = node.args if isinstance(node, sp.Implies) else ordered(node.args)
    return signs[node.func].join(show(p) if chain(p) else bracketed(show(p)) for p in parts)


def spelt_for_all(
    node: ForAll, show: Callable[[Basic], str], word: str, spaces: Mapping[Basic, str]
) -> str:
    """A quantifier over reals or vectors, with its guard or else those beside it, in one clause."""
    body, (variable, space) = node.args
    if space == REALS and isinstance(body, sp.Implies):
        links = chain(body.args[0])
        bounds = 0 < len(links) < 3 and not any(isinstance(link, sp.Eq | sp.Ne) for link in links)
        if bounds and links[-1].lhs == variable:
            return f"{show(body.args[1])} {word} {show(body.args[0])}"
    variables = [variable]
    while (
        isinstance(body, ForAll)
        and body.args[1][1] == space
        and not isinstance(body.args[0], sp.Implies)
    ):
        body, (variable, _) = body.args
        variables.insert(0, variable)
    return f"{show(body)} {word} {', '.join(map(show, variables))}{spaces[space]}"


def spelt_range(sup: Supremum, show: Callable[[Basic], str], spaces: Mapping[Basic, str]) -> str:
    """What the variable of a supremum runs over."""
    return show(sup.variable) + spaces[sup.space] if sup.guard == sp.true else show(sup.guard)


def is_negative(term: Expr) -> bool:
    coefficient = term.as_coeff_Mul()[0]
    return bool(coefficient.is_Rational and coefficient < 0)


def ordered_terms(total: Expr) -> list[Expr]:
    """Higher powers first and numbers last, but never a minus sign first if it can be helped."""
    terms = sorted(total.args, key=_term_key)
    first = next((term for term in reversed(terms) if term.is_Rational and term > 0), None)
    if is_negative(terms[0]):
        first = first or next((term for term in terms if not is_negative(term)), terms[0])
        terms.remove(first)
        terms.insert(0, first)
    return terms


def ordered(args: Iterable[Basic]) -> list[Basic]:
    """The arguments of a maximum or a conjunction, in an order that is the same in every run."""
    return sorted(args, key=_spelling)


def _term_key(term: Expr) -> tuple[object, ...]:
    rest = term.as_coeff_Mul()[1]
    degree = sum(
        factor.exp if factor.is_Pow and factor.exp.is_Rational else 1
        for factor in sp.Mul.make_args(rest)
        if factor.as_base_exp()[0].is_Symbol
    )
    return term.has(BigO), not term.free_symbols, term.is_Rational, -degree, _spelling(rest)


def _factor_key(factor: Expr) -> tuple[object, ...]:
    base, exponent = (factor.base, factor.exp) if factor.is_Pow else (factor, sp.S.One)
    if isinstance(factor, Held) or (base.is_Rational and exponent != sp.S.Half):
        rank = 0
    elif not factor.free_symbols and (base.is_Atom or isinstance(base, sp.exp)):
        rank = 1
    elif exponent == sp.S.Half:
        rank = 11 if isinstance(base, sp.log) else 6 if base.has(sp.Add, sp.Function) else 4
    else:
        rank = next((rank for kind, rank in _FACTOR_RANKS if isinstance(base, kind)), 7)
    if rank == 8 and base.args[0].has(sp.log):
        rank = 10
    elif rank == 8 and base.args[0].is_Atom:
        rank = 9
    name = _name_key(base.name) if base.is_Symbol else (0, "")
    return rank, name, _spelling(base), _spelling(exponent)


@lru_cache(maxsize=4096)
def _spelling(node: Basic) -> tuple[Any, ...]:
    """A key that compares any two formulas without evaluating them."""
    if node.is_Rational:
        return 0, node
    if node.is_Symbol:
        return 1, node.name.lower(), node.name
    head = node.name if isinstance(node, AppliedUndef) else type(node).__name__
    keys = [_spelling(arg) for arg in node.args]
    unordered = isinstance(node, sp.Max | sp.Min | sp.And | sp.Or)
    return 2, head, tuple(sorted(keys) if unordered else keys)


def _name_key(name: str) -> tuple[int, str]:
    """Constants such as C and L come first, then Greek parameters, then counts such as n and T."""
    letter = name.split("_")[0]
    if letter in LETTER_COMMANDS:
        return (4 if letter in ("delta", "epsilon") else 1), name.lower()
    return (0 if letter in ("C", "G", "K", "L", "M") else 3 if letter == "T" else 2), name.lower()
