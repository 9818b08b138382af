"""Where a formula has a real value.

x^y has one for x > 0; for x = 0 and y ≥ 0, with 0^0 = 1; and for x < 0 and an integer y. The
limits of a sum are integers.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ..core.errors import BoundcalcError
from .build import build, rational_truth, relation, substitute
from .claims import Claim, Names
from .functions import BY_HEAD
from .linear_algebra import SIGNATURES, conditions_for
from .logic import negation
from .nodes import (
    BINDERS,
    CALCULUS,
    REALS,
    SPACES,
    BigO,
    ForAll,
    Held,
    LimitOf,
    MaxOver,
    MinOver,
    endless_parts,
    has_space,
    is_order_claim,
    names_in,
)


def domain_of(node: Basic, names: Names) -> tuple[Any, ...]:
    """The conditions under which a formula or relation is defined, inner ones first."""
    return _domain(node, _integers_only(names.integers.intersection(names_in(node))))


@lru_cache(maxsize=1024)
def _integers_only(integers: frozenset[str]) -> Names:
    return Names(integers=integers)


@lru_cache(maxsize=16384)
def _domain(node: Basic, names: Names) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(_conditions(node, names))) if node.args else ()


def domain_of_claim(claim: Claim) -> tuple[Boolean, ...]:
    """What the goal needs, as typed and as built. A term O(g) under a root stands where g would."""
    needs = (*claim.defined, *domain_of(claim.goal, claim.names))
    itself = {BigO: sp.Id}
    return tuple(dict.fromkeys(substitute(n, itself) if is_order_claim(n) else n for n in needs))


def own_conditions(head: Any, args: tuple[Any, ...], names: Names) -> list[Any]:
    """What `head(*args)` needs in order to be defined, once its arguments are."""
    needed = []
    if head is sp.Pow:
        needed = _power_conditions(args[0], args[1], names)
    elif head in BY_HEAD and (domain := BY_HEAD[head].domain):
        needed = [domain(args[0])]
    elif getattr(head, "name", None) in SIGNATURES:
        needed = conditions_for(head, args, names)
    elif head in (sp.factorial, sp.binomial):
        needed = [relation(args[0], ">", -1)]
    elif head in BINDERS and head not in CALCULUS and args[1][1] not in SPACES:
        _, lo, hi = args[1]
        ends = (end for end in (lo, hi) if not (names.is_integer(end) or end.is_infinite))
        # T + 1 is whole where T is.
        parts = ((end, *end.as_coeff_Add()) for end in ends)
        needed = [is_whole(rest if shift.is_Integer else end) for end, shift, rest in parts]
        if head in (MaxOver, MinOver):
            needed.append(relation(lo, "<=", hi))
    elif head is sp.Piecewise and args[-1][1] != sp.true:
        needed = [_one_of(*(condition for _, condition in args))]
    return [condition for condition in needed if rational_truth(condition) is not True]


def keeping_endless(value: Any, parts: Iterable[Any]) -> Any:
    """The value that was made from the parts, unless one that may diverge was lost."""
    endless = frozenset[Any]().union(*(endless_parts(p) for p in parts if isinstance(p, Basic)))
    if endless and not endless <= endless_parts(value):
        raise BoundcalcError(
            "an integral, a limit or an infinite range cancels, which is valid only if it converges"
        )
    return value


def for_each_index(condition: Any, limit: Any) -> Any:
    """A condition from under a binder, which matters only inside its range."""
    return ForAll(condition, limit)


def under_limit(head: type, condition: Boolean, limit: sp.Tuple) -> Boolean:
    """The same for any binder. An integral's ends may come in either order."""
    if head is not sp.Integral:
        return for_each_index(condition, limit)
    x, a, b = limit
    ways = (strictly_between(a, x, b), strictly_between(b, x, a))
    each = [ForAll(condition, (x, REALS), way) for way in ways if way is not sp.false]
    return build(sp.And, *each) if each[1:] else (*each, sp.true)[0]


def strictly_between(a: Expr, x: Expr, b: Expr) -> Boolean:
    if a == sp.oo or b == -sp.oo or rational_truth(relation(a, "<", b)) is False:
        return sp.false
    ends = [
        relation(u, "<", v) for u, v in ((a, x), (x, b)) if not sp.Tuple(u, v).has(sp.oo, -sp.oo)
    ]
    return build(sp.And, *ends) if ends[1:] else (*ends, sp.true)[0]


def in_range(limit: Any) -> tuple[Any, ...]:
    """That the variable of a limit lies between its ends, if it has any."""
    if limit[1] in SPACES:
        return ()
    index, lo, hi = limit
    ends = ((lo, index), (index, hi))
    return tuple(
        sp.Le(*pair, evaluate=False) for pair in ends if pair[0] != -sp.oo and pair[1] != sp.oo
    )


def in_branch(condition: Any, branches: Any, position: int) -> Any:
    """A condition from one branch of a case distinction, which matters only in that case."""
    earlier = [test for _, test in branches[:position]]
    own = branches[position][1]
    escapes = earlier if own == sp.true else [*earlier, negation(own)]
    return _one_of(*escapes, condition) if escapes else condition


def _one_of(*options: Boolean) -> Boolean:
    """Where the options are defined already, so that two opposite ones leave nothing to ask."""
    return sp.Or(*options, evaluate=False)


def is_whole(number: Expr) -> Boolean:
    return relation(build(sp.floor, number), "=", number)


def _power_conditions(base: Expr, exponent: Expr, names: Names) -> list[Any]:
    if isinstance(exponent, Held) and exponent.args[0].is_Rational:
        exponent = exponent.args[0]
    if base in (sp.E, sp.pi) or isinstance(base, sp.exp) or (base.is_Rational and base > 0):
        return []
    if exponent.is_Integer:
        return [] if exponent >= 0 else [relation(base, "!=", 0)]
    if exponent.is_Rational:
        return [relation(base, ">=" if exponent > 0 else ">", 0)]
    no_pole = build(sp.Or, relation(base, "!=", 0), relation(exponent, ">=", 0))
    if names.is_integer(exponent):
        return [no_pole]
    return [build(sp.Or, relation(base, ">=", 0), is_whole(exponent)), no_pole]


def _conditions(node: Any, names: Names) -> Iterator[Any]:
    if isinstance(node, BINDERS):
        body, limit = node.args
        yield from _domain(limit, names)
        yield from own_conditions(node.func, node.args, names)
        inside = domain_of(body, names.under(node))
        if isinstance(node, LimitOf):  # that it exists says that the body is defined near its place
            yield from (c for c in inside if limit[0].name not in names_in(c))
        else:
            yield from (under_limit(node.func, c, limit) for c in inside)
        return
    if isinstance(node, sp.Piecewise):
        for position, (value, test) in enumerate(node.args):
            yield from _domain(test, names)
            yield from (in_branch(c, node.args, position) for c in domain_of(value, names))
    elif isinstance(node, sp.Implies):
        premise, conclusion = node.args
        yield from _domain(premise, names)
        for needed in domain_of(conclusion, names):
            if premise.has(ForAll) or has_space(needed):
                yield build(sp.Implies, premise, needed)
            else:
                yield _one_of(negation(premise), needed)
    else:
        for arg in node.args:
            yield from domain_of(arg, names) if arg.args else ()
    yield from own_conditions(node.func, node.args, names)
