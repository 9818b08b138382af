"""The anatomy of formulas, with no reference to hypotheses.

An *atom* is a term that the scalar prover cannot look into: an unknown, a norm, an inner product,
an expectation, or a sum, product or extremum over an index.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, reduce
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....terms.build import build, substitute
from ....terms.nodes import (
    BINDERS,
    Expect,
    Held,
    MaxOver,
    MinOver,
    dot,
    endless_parts,
    free,
    norm,
    unknowns,
)

RANGED = (sp.Sum, sp.Product, MaxOver, MinOver)
ATOMS = (AppliedUndef, norm, dot, Expect, *RANGED)
INEQUALITIES = (sp.Le, sp.Lt, sp.Ge, sp.Gt)
COMPARISONS = (*INEQUALITIES, sp.Eq)
_REMEMBERED = 1 << 14

Test = Callable[[Any], bool]
# Each monomial with its coefficient.
Terms = dict[Any, Any]


def unique(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(items))


@lru_cache(_REMEMBERED)
def atoms(node: Basic) -> tuple[Any, ...]:
    """The atoms that stand in no other atom."""
    if isinstance(node, ATOMS):
        return (node,)
    return unique(atom for arg in node.args for atom in atoms(arg))


@lru_cache(_REMEMBERED)
def outer_symbols(node: Basic) -> frozenset[Symbol]:
    """The free symbols that stand in no atom."""
    if isinstance(node, ATOMS):
        return frozenset()
    return free(node) & frozenset([node]).union(*map(outer_symbols, node.args))


@lru_cache(_REMEMBERED)
def nested_atoms(node: Basic) -> tuple[Any, ...]:
    """The atoms at any depth, but for those that hold an index which the formula binds."""
    inner = unique(atom for arg in node.args for atom in nested_atoms(arg))
    if isinstance(node, BINDERS):
        inner = tuple(atom for atom in inner if node.args[1][0] not in free(atom))
    return (node, *inner) if isinstance(node, ATOMS) else inner


@lru_cache(_REMEMBERED)
def height(node: Basic) -> int:
    """How deeply binders are nested."""
    return isinstance(node, BINDERS) + max(map(height, node.args), default=0)


def is_infinite(node: Basic) -> bool:
    """Whether the formula holds a sum, product or extremum of infinitely many terms."""
    return bool(endless_parts(node))


@lru_cache(_REMEMBERED)
def free_names(node: Basic) -> frozenset[str]:
    return unknowns(node) | {symbol.name for symbol in free(node)}


def limits(binder: Expr) -> tuple[Expr, Expr]:
    return binder.args[1][1], binder.args[1][2]


@lru_cache(_REMEMBERED)
def body_at(binder: Expr, position: Expr) -> Basic:
    return substitute(binder.args[0], {binder.args[1][0]: position})


def over(head: type, body: Expr, index: Symbol, lo: Expr, hi: Expr) -> Basic:
    return build(head, sp.S(body), sp.Tuple(index, lo, hi))


def with_limits(binder: Expr, lo: Expr, hi: Expr) -> Basic:
    return over(binder.func, binder.args[0], binder.args[1][0], lo, hi)


@lru_cache(_REMEMBERED)
def gap(comparison: Boolean) -> Expr:
    """The greater side less the smaller one; for an equation, the right less the left."""
    if isinstance(comparison, sp.Ge | sp.Gt):
        return comparison.lhs - comparison.rhs
    return comparison.rhs - comparison.lhs


def is_strict(comparison: Boolean) -> bool:
    return isinstance(comparison, sp.Lt | sp.Gt)


def like(comparison: Boolean, difference: Expr) -> Basic:
    """The comparison of the same kind whose `gap` is the given one."""
    head = sp.Eq if isinstance(comparison, sp.Eq) else sp.Lt if is_strict(comparison) else sp.Le
    terms = sp.Add.make_args(sp.S(difference))
    smaller = [-term for term in terms if term.as_coeff_Mul()[0] < 0]
    greater = [term for term in terms if term.as_coeff_Mul()[0] > 0]
    return build(head, sp.Add(*smaller), sp.Add(*greater))


@lru_cache(_REMEMBERED)
def _unsquared(node: Basic) -> frozenset[Expr]:
    if isinstance(node, ATOMS):
        return frozenset([node] if isinstance(node, norm) else [])
    if node.is_Pow and isinstance(node.base, norm) and node.exp.is_Integer and node.exp % 2 == 0:
        return frozenset()
    if isinstance(node, sp.Ge | sp.Eq) and isinstance(node.lhs, norm) and node.rhs == 0:
        return frozenset()
    return frozenset().union(*map(_unsquared, node.args))


def unsquared_in(formulas: Iterable[Boolean]) -> set[Expr]:
    """The norms that occur other than in even powers, or than to say that they are 0 or more."""
    return set().union(*map(_unsquared, formulas))


def conjuncts(formula: Boolean) -> Iterator[Any]:
    if isinstance(formula, sp.And):
        for part in formula.args:
            yield from conjuncts(part)
    else:
        yield formula


def collect(expr: Expr, varies: Test, opens: Test | None = None) -> Terms:
    """The formula as a combination of monomials that vary, with coefficients that do not.

    Products are multiplied out over a bracket if `opens` accepts it or nothing else varies;
    powers never are.
    """
    if not varies(expr):
        return {sp.S.One: expr} if expr != 0 else {}
    pieces: list[tuple[Any, Any]] = [(expr, sp.S.One)]
    if expr.is_Add:
        pieces = [piece for term in expr.args for piece in collect(term, varies, opens).items()]
    elif expr.is_Mul:
        pieces = [(sp.S.One, sp.S.One)]
        several = opens and sum(map(varies, expr.args)) > 1
        for factor in expr.args:
            closed = several and opens and factor.is_Add and varies(factor) and not opens(factor)
            parts = {factor: sp.S.One} if closed else collect(factor, varies, opens)
            pieces = [(_times(m, n), _times(c, d)) for m, c in pieces for n, d in parts.items()]
    grouped: dict[Any, list[Any]] = {}
    for monomial, coefficient in pieces:
        number, monomial = monomial.as_coeff_Mul()
        grouped.setdefault(monomial, []).append(_times(number, coefficient))
    totals = ((m, sp.Add(*parts) if parts[1:] else parts[0]) for m, parts in grouped.items())
    return {monomial: total for monomial, total in totals if total is not sp.S.Zero}


def _times(first: Expr, second: Expr) -> Expr:
    """SymPy takes long even over a factor of 1."""
    return second if first is sp.S.One else first if second is sp.S.One else first * second


def combine(terms: Terms) -> Expr:
    return sp.Add(*(coefficient * monomial for monomial, coefficient in terms.items()))


def has_atoms(node: Basic) -> bool:
    return bool(atoms(node))


def content(expr: Expr, admits: Test) -> tuple[Expr, Expr]:
    """The formula as the product of the admitted factors that its terms share, and the rest."""
    terms = sp.Add.make_args(expr)
    numbers, rests = zip(*(term.as_coeff_Mul() for term in terms), strict=True)
    shared = reduce(set.intersection, (set(sp.Mul.make_args(rest)) for rest in rests))
    common = sp.Mul(*filter(admits, shared)) * reduce(sp.Rational.gcd, numbers[1:], abs(numbers[0]))
    return common, sp.Add(*(term / common for term in terms))


def rewrite(node: Basic, rule: Callable[[Any], Any]) -> Basic:
    """The formula with `rule` applied to each of its outer atoms."""
    if isinstance(node, ATOMS):
        return rule(node)
    if not atoms(node):
        return node
    return rebuild(node, lambda arg: rewrite(arg, rule))


def rebuild(node: Basic, change: Callable[[Any], Any]) -> Basic:
    """The node with each of its arguments changed."""
    if isinstance(node, Held):
        return node
    if isinstance(node, sp.Piecewise):
        args: tuple[Any, ...] = tuple(tuple(map(change, branch)) for branch in node.args)
    else:
        args = tuple(map(change, node.args))
    return node if args == node.args else build(node.func, *args)
