"""Constructors and substitution that cannot hang or leave the reals.

SymPy evaluates as it constructs: `9**9**9` never returns, `Max` of thirty terms takes seconds and
`Abs(exp(x))` becomes `exp(re(x))`. These replace `Pow`, `Max`, `Abs`, `subs` and `xreplace`.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import count
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.operations import LatticeOp
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean, BooleanAtom

from ..core.limits import MAX_EXACT_BITS
from .functions import BY_HEAD
from .nodes import BINDERS, Asymp, Held, Lesssim, free, has_head, names_in

RELATIONS: dict[str, Any] = {
    "<=": sp.Le, "<": sp.Lt, ">=": sp.Ge, ">": sp.Gt, "=": sp.Eq, "==": sp.Eq, "!=": sp.Ne,
    "<~": Lesssim, "≍": Asymp,
}  # fmt: skip
_FACTORIAL_LIKE = (sp.gamma, sp.loggamma, sp.factorial, sp.binomial)
_LARGEST_EXACT_FACTORIAL = 1000


def relation(lhs: Any, sign: str, rhs: Any) -> Any:
    """The relation as written, even where SymPy could decide it."""
    return build(RELATIONS[sign], sp.sympify(lhs, strict=True), sp.sympify(rhs, strict=True))


@lru_cache(maxsize=1 << 13, typed=True)
def power(base: Any, exponent: Any) -> Expr:
    """base^exponent, with any number that would be enormous held unevaluated."""
    base, exponent = sp.sympify(base, strict=True), sp.sympify(exponent, strict=True)
    if exponent.is_Rational and abs(exponent) != 1:
        bits = sum(max(abs(r.p), r.q).bit_length() - 1 for r in _raised_numbers(base))
        # For a root, SymPy factors the base and raises the factors to the numerator.
        if bits * max(abs(exponent.p), exponent.q - 1) > MAX_EXACT_BITS:
            if not base.free_symbols:
                return Held(sp.Pow(base, exponent, evaluate=False))
            return sp.Pow(base, Held(exponent))
    if isinstance(base, sp.Add | sp.log) and names_in(base) and _leaves_base_alone(exponent):
        # SymPy would search the whole base for infinities, and then do nothing.
        return sp.Pow(base, exponent, evaluate=False)
    is_root = exponent.is_Rational and exponent.q > 1
    if is_root and (_has_no_known_sign(base) if base.is_Mul else _is_square_of_unknown(base)):
        return sp.Pow(base, exponent, evaluate=False)
    value = sp.Pow(base, exponent)
    if exponent.is_Integer or value.args == (base, exponent):
        return value
    held = _holding_constants(base)
    return value if held is base else sp.Pow(held, exponent)


def _holding_constants(term: Expr) -> Expr:
    """With each constant factor held whose sign SymPy, in floating point, may get wrong.

    It takes a sum from 5 to 1 to be minus that from 2 to 4, and log(1 + e^-200) to be 0.
    """
    factors = sp.Mul.make_args(term)
    held = tuple(Held(f) if f.args and f.is_number and _is_misjudged(f) else f for f in factors)
    return term if held == factors else sp.Mul(*held)


def _is_misjudged(constant: Expr) -> bool:
    logged = (log.args[0] for total in constant.atoms(sp.Add) for log in total.atoms(sp.log))
    near_one = (not x.is_Atom or (x.is_Rational and 1000 * abs(x - 1) < 1) for x in logged)
    return constant.has(sp.Sum, sp.Product) or any(near_one)


def _leaves_base_alone(exponent: Expr) -> bool:
    if exponent.is_Number:
        return bool(exponent.is_Rational and exponent not in (0, 1))
    return not exponent.has(sp.log)


def _has_no_known_sign(product: Expr) -> bool:
    """Whether SymPy would ask in vain for a factor that it can take out of a root."""
    signed = (sp.Abs, sp.Max, sp.Min, sp.Piecewise, sp.Sum, sp.Product, sp.Integral)
    plain = all(x.is_positive is x.is_real is None for x in free(product))
    return plain and all(map(free, product.args)) and not has_head(product, *signed)


def _is_square_of_unknown(base: Expr) -> bool:
    """SymPy would seek its real part for ten milliseconds, and leave the root as it is."""
    inner, exponent = base.as_base_exp()
    return bool(base.is_Pow and exponent == 2 and free(inner) and inner.is_extended_real is None)


def _raised_numbers(base: Expr) -> list[Any]:
    """The rationals that SymPy would multiply out on raising the base to a power."""
    bases = (factor.base if factor.is_Pow else factor for factor in sp.Mul.make_args(base))
    return [b for b in bases if b.is_Rational]


def extremum(head: Any, *terms: Any) -> Expr:
    """`Max` or `Min`, flattened, with its rationals merged and nothing else compared."""
    given = (sp.sympify(term, strict=True) for term in terms)
    flat = {part for term in given for part in (term.args if isinstance(term, head) else (term,))}
    numbers = {term for term in flat if term.is_Number}
    if sp.nan in numbers:
        return sp.nan
    if numbers:
        flat = flat - numbers | {max(numbers) if head is sp.Max else min(numbers)}
    return flat.pop() if len(flat) == 1 else head(*flat, evaluate=False)


def maximum(*terms: Any) -> Expr:
    return extremum(sp.Max, *terms)


def minimum(*terms: Any) -> Expr:
    return extremum(sp.Min, *terms)


def absolute(value: Any) -> Expr:
    return build(sp.Abs, value)


def sum_over(body: Any, limit: Any) -> Expr:
    """`Sum(body, limit)`, left in the form in which it is written."""
    return build(sp.Sum, sp.sympify(body, strict=True), limit)


def cases(*branches: tuple[Any, Any]) -> Expr:
    """The value of the first `(value, condition)` whose condition holds."""
    live = []
    for value, condition in branches:
        truth = rational_truth(condition)
        if truth is not False:
            live.append((sp.sympify(value, strict=True), sp.true if truth else condition))
        if truth:
            break
    if not live:
        return sp.nan
    if live[0][1] is sp.true:
        return live[0][0]
    # SymPy's constructor would turn a condition that holds cases of its own into an ITE.
    return Basic.__new__(sp.Piecewise, *(Basic.__new__(ExprCondPair, *pair) for pair in live))


@lru_cache(maxsize=1 << 14, typed=True)
def rational_truth(condition: Any) -> bool | None:
    """The truth of a condition, where comparing rationals settles it."""
    if isinstance(condition, bool | BooleanAtom):
        return bool(condition)
    if isinstance(condition, Relational) and condition.lhs.is_Number and condition.rhs.is_Number:
        return None if condition.has(sp.nan) else bool(condition.func(*condition.args))
    if isinstance(condition, sp.And | sp.Or):
        decisive = isinstance(condition, sp.Or)
        truths = [rational_truth(part) for part in condition.args]
        return decisive if decisive in truths else None if None in truths else not decisive
    return None


def build(head: Any, *args: Any) -> Any:
    """`head(*args)`, by the safe constructor where SymPy's own is not."""
    return _built(head, *args)


# Equal nodes are then mostly one object, and compare at once.
@lru_cache(maxsize=1 << 16, typed=True)
def _built(head: Any, *args: Any) -> Any:
    if head is sp.Pow:
        return power(*args)
    if head is sp.Max or head is sp.Min:
        return extremum(head, *args)
    if head is sp.Piecewise:
        return cases(*(tuple(branch) for branch in args))
    if head is sp.Abs:
        return abs(args[0]) if args[0].is_Rational else sp.Abs(args[0], evaluate=False)
    if head in BY_HEAD and (held := _holding_constants(args[0])) is not args[0]:
        # exp(log(c²)/2) would become a root of c², wherever it is later multiplied.
        has_power = head is sp.log and any(f.is_Pow for f in sp.Mul.make_args(args[0]))
        return head(held if has_power else args[0], evaluate=False)
    if head is sp.exp and (_hides_large_power(args[0]) or _is_plain_exponent(args[0])):
        return sp.exp(*args, evaluate=False)
    if head is sp.binomial and not args[1].is_Integer:
        # SymPy might write it with Γ of a negative number, which has no value here.
        return head(*args, evaluate=False)
    if head in _FACTORIAL_LIKE and all(a.is_Rational for a in args):
        too_large = any(abs(a) > _LARGEST_EXACT_FACTORIAL for a in args)
        return Held(head(*args, evaluate=False)) if too_large else head(*args)
    if head in (sp.log, sp.gamma) and names_in(args[0]) and not isinstance(args[0], sp.exp):
        # SymPy would spend a millisecond on finding that it can do nothing.
        return head(*args, evaluate=False)
    if head in (sp.floor, sp.ceiling, sp.binomial) and not all(a.is_Rational for a in args):
        # SymPy settles these by floating point, or by conventions for complex arguments.
        return head(*args, evaluate=False)
    if head in (sp.Sum, sp.Product, sp.Integral):
        # SymPy's constructor folds cases outwards and merges nested sums.
        node = Expr.__new__(head, args[0], sp.Tuple(*args[1]))
        node.is_commutative = True
        if head is sp.Product:
            # SymPy would take a product of zeros to be 0, though there may be none.
            node._assumptions = node._assumptions.copy()
            node._assumptions["zero"] = None
        return node
    if head in (sp.And, sp.Or):
        return _joined(head, args)
    if issubclass(head, Relational | sp.Not | sp.Implies):
        return head(*args, evaluate=False)
    return head(*args)


def _joined(head: Any, args: tuple[Any, ...]) -> Basic:
    """SymPy takes `a or not a` to hold, even where `a` is undefined."""
    parts = {part for arg in map(sp.S, args) for part in (arg.args if arg.func is head else [arg])}
    if head.zero in parts:
        return head.zero
    distinct: dict[Basic, Basic] = {}
    for part in sp.ordered(parts - {head.identity}):
        distinct.setdefault(_canonical(part), part)
    kept = tuple(distinct.values())
    return as_written(head, kept) if len(kept) > 1 else next(iter(kept), head.identity)


@lru_cache(maxsize=1 << 14)
def _canonical(condition: Basic) -> Basic:
    if not isinstance(condition, Boolean):
        raise TypeError(f"{condition} is no condition")
    return condition.canonical if condition.is_Relational else condition


# The same holds in every claim that a worker is sent.
@lru_cache(maxsize=1 << 16)
def as_written(head: Any, args: tuple[Basic, ...]) -> Basic:
    """A node with exactly these arguments, as it was taken apart."""
    if head in (sp.Add, sp.Mul):
        return head._from_args(args, is_commutative=True)
    if head in (sp.Sum, sp.Product, sp.Integral):
        return build(head, *args)
    if (issubclass(head, sp.Function) and head is not sp.Piecewise) or head is sp.Pow:
        return head(*args, evaluate=False)
    node = Basic.__new__(head, *args)
    if issubclass(head, LatticeOp):
        node._argset = frozenset(args)
    return node


def _is_plain_exponent(exponent: Expr) -> bool:
    """Whether SymPy would spend a millisecond on finding that it can do nothing."""
    special = (sp.log, *map(type, (sp.pi, sp.oo, -sp.oo, sp.zoo, sp.nan)))
    return bool(free(exponent)) and not has_head(exponent, *special)


def _hides_large_power(exponent: Expr) -> bool:
    """Whether exp would turn a term c·log(b) into a large power b^c."""
    return any(
        term.has(sp.log) and abs(term.as_coeff_Mul()[0]) > 100
        for term in sp.Add.make_args(exponent)
    )


def fresh_symbol(stem: str, *taken: Basic) -> Symbol:
    """A symbol named like `stem` that none of the formulas holds, bound or free."""
    used = {symbol.name for node in taken for symbol in node.atoms(Symbol)}
    names = (stem if n == 0 else f"{stem}_{n}" for n in count())
    return Symbol(next(name for name in names if name not in used))


def substitute(node: Any, values: Mapping[Any, Any]) -> Any:
    """Replace, all at once, symbols or whole subterms by formulas, and functions by `Lambda`s.

    A bound index is neither replaced nor allowed to capture a symbol of a replacement.
    """
    return _substituted(node, tuple(values.items())) if values else node


@lru_cache(maxsize=1 << 14)
def _substituted(node: Basic, pairs: tuple[tuple[object, object], ...]) -> Basic:
    return _replace(node, {key: sp.sympify(value, strict=True) for key, value in pairs}, {})


def _replace(node: Any, values: dict[Any, Any], seen: dict[Any, Any]) -> Any:
    if node in values:
        return values[node]
    if not node.args or (isinstance(node, Held) and not names_in(node)):
        return node
    if node not in seen:
        if isinstance(node, BINDERS):
            args = _replace_under_index(node, values, seen)
        elif isinstance(node, sp.Piecewise):
            args = tuple(tuple(_replace(a, values, seen) for a in pair) for pair in node.args)
        else:
            args = tuple(_replace(arg, values, seen) for arg in node.args)
        if node.func in values:
            rule = values[node.func]
            seen[node] = substitute(rule.expr, dict(zip(rule.variables, args, strict=True)))
        else:
            seen[node] = node if args == node.args else build(node.func, *args)
    return seen[node]


def _replace_under_index(
    node: Any, values: dict[Any, Any], seen: dict[Any, Any]
) -> tuple[Any, ...]:
    body, (index, *ends) = node.args
    inner = {
        key: value
        for key, value in values.items()
        if not (isinstance(key, Basic) and index in key.free_symbols) and body.has(key)
    }
    if any(index in value.free_symbols for value in inner.values()):
        renamed = fresh_symbol(index.name, node, *inner.values())
        inner[index], index = renamed, renamed
    limit = sp.Tuple(index, *(_replace(end, values, seen) for end in ends))
    return _replace(body, inner, {}), limit
