"""Suprema and infima over reals or vectors, which a relation states by its quantifiers.

sup f ≤ b says that f(x) ≤ b for all x. And a ≤ sup f says that a ≤ s for every upper bound s of f.
Neither needs the supremum to be finite or attained, so a maximum is read in the same way. One that
stands deeper, as under an expectation, is left to `checker/named_suprema.py`.
"""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...terms.build import build, fresh_symbol, relation, substitute
from ...terms.extrema_over_spaces import Supremum, has_suprema, suprema_in
from ...terms.function_classes import OUTSIDE
from ...terms.nodes import (
    REALS,
    VECTORS,
    Expect,
    ForAll,
    MaxOver,
)
from ..grammar import Node, kind_of, leaves, split_scripts, unwrapped
from .clauses import binding, is_name, space_of
from .names import named
from .sets import set_name_in
from .state import ReadingState


def supremum(context: ReadingState, name: str, below: Node, read: Callable[[], Expr]) -> Expr:
    """`below` is a variable, or a condition on it such as `x in C`, `s > 0` or `norm(u) <= 1`."""
    clause = unwrapped(below)
    sides = clause.children[::2] if kind_of(clause) == "chain" else [clause]
    side = sides[len(sides) == 3]
    letters = [side] if is_name(side) else [n for n in leaves(side) if n.type == "NAME"]
    found = named(context, *split_scripts(letters[0])) if len(letters) == 1 else None
    taken = (*context.names.integers, *context.names.random, *context.scope.abbreviations)
    if not found or found.indices or found.name in (*taken, *context.indices, "e", "pi"):
        reason = f"{name} is over integers, as in t=1,\\dots,T, or over one real or vector variable"
        raise context.error(reason, below)
    x, space = Symbol(found.name), space_of(clause)
    if space == VECTORS:
        context.declare(vectors=[x.name])
    if region := set_name_in(context, clause):
        context.declare(functions=[OUTSIDE + region])
    guard = sp.true if space or not sides[1:] else context.condition(clause)
    body, needs = context.recording(read)
    bind = binding(context, x.name, space, sp.Tuple(body, guard))
    context.needs += [bind(_under(guard, need)) if need.has(x) else need for need in needs]
    over = bind(relation(x, "=", 0)).args[1][1]
    return Supremum(body, x, over, guard, 1 if name == "max" else -1).node


def _under(guard: Boolean, formula: Boolean) -> Boolean:
    return formula if guard == sp.true else build(sp.Implies, guard, formula)


def without_suprema(context: ReadingState, formula: Boolean, at: Node) -> Boolean:
    if not has_suprema(formula):
        return formula
    if isinstance(formula, sp.Eq):
        ways = (relation(formula.lhs, sign, formula.rhs) for sign in ("<=", ">="))
        return build(sp.And, *(without_suprema(context, way, at) for way in ways))
    gap = sp.expand_mul(formula.gts - formula.lts, deep=False) if _is_weak(formula) else sp.S.Zero
    options = []
    for term in sp.Add.make_args(gap):
        for extremum in set(sp.Mul.make_args(term)) & set(suprema_in(term)):
            number, scale = (term / extremum).as_coeff_Mul()
            if not (has_suprema(scale) or (gap - term).has(extremum)):
                options.append(((number > 0) == isinstance(extremum, MaxOver), extremum, scale))
    if not options and _is_weak(formula) and not context.scope.latex:
        return formula
    if not options:
        reason = "as a term of" if _is_weak(formula) else "in"
        raise context.error(
            f"a supremum or infimum over reals or vectors is read only {reason} <=, >= or =", at
        )
    helps, extremum, scale = min(options, key=lambda o: (o[0], sp.default_sort_key(o[1])))
    context.needs += [relation(scale, ">", 0)] * (scale != 1)
    held, (own, over) = extremum.args
    # A letter that also stands below a `sup` would be read back as a subscript.
    is_taken = any(other != extremum and other.has(own) for other in suprema_in(formula))
    stem = "v" if is_taken and formula.has(sp.Sum, Expect) else own.name
    x = fresh_symbol(stem, formula) if stem != own.name or own in formula.free_symbols else own
    body, *guard = substitute(held, {own: x}).args

    def for_all(inner: Boolean) -> Boolean:
        inner = without_suprema(context, inner, at)
        return ForAll(inner, (x, over), guard[0].args[0] if guard else None)

    if not helps:
        return for_all(substitute(formula, {extremum: body}))
    bound = fresh_symbol("s", formula, x, *formula.atoms(Symbol))
    is_bound = for_all(relation(body, "<=" if isinstance(extremum, MaxOver) else ">=", bound))
    rest = without_suprema(context, substitute(formula, {extremum: bound}), at)
    return ForAll(rest, (bound, REALS), is_bound)


def _is_weak(formula: Boolean) -> bool:
    return isinstance(formula, sp.Le | sp.Ge)
