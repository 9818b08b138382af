"""What a search sees of a hypothesis for all reals: some of its consequences.

They only steer it. The judge has the whole hypothesis proved at any point that the search finds.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from random import Random

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...terms.build import build, rational_truth, relation, substitute
from ...terms.logic import operands, plain_logic
from ...terms.nodes import REALS, ForAll, has_space, size
from ...terms.summands import degree

_SPOTS = tuple(map(sp.Rational, ("0", "1", "-1", "1/2", "3", "1000", "-1000", "1/1000", "-1/1000")))
_STEPS = tuple(map(sp.Rational, ("0", "1/1000", "-1/1000", "1", "-1")))
_MOST_INSTANCES = 24
_LARGEST = 80  # in nodes


def spot_checked(given: Iterable[Boolean]) -> list[Boolean]:
    return [c for h in given for c in (map(plain_logic, _consequences(h)) if has_space(h) else [h])]


@lru_cache(1 << 12)
def _consequences(law: Boolean) -> tuple[Boolean, ...]:
    """Inner quantifiers are removed first."""
    found: Iterable[Boolean] = ()
    if not has_space(law):
        found = map(_factored, operands(sp.And, law))
    elif isinstance(law, sp.And):
        found = (part for each in law.args for part in _consequences(each))
    elif isinstance(law, sp.Implies) and not has_space(law.args[0]):
        found = (build(sp.Implies, law.args[0], part) for part in _consequences(law.args[1]))
    elif isinstance(law, ForAll):
        (x, over, *_), parts = law.args[1], _consequences(law.args[0])
        if over != REALS:
            return tuple(ForAll(part, law.args[1]) for part in parts)
        most, random = 2 * _MOST_INSTANCES // max(1, len(parts)), Random(0)
        found = (each for part in parts for each in _without(x, part, most, random))
    sound = (part for part in found if not part.has(sp.nan, sp.zoo, sp.I))
    kept = list(dict.fromkeys(part for part in sound if not rational_truth(part)))
    return tuple(Random(0).sample(kept, _MOST_INSTANCES) if len(kept) > _MOST_INSTANCES else kept)


def _without(x: Symbol, condition: Boolean, most: int, random: Random) -> Iterator[Boolean]:
    """Some of what follows if the condition holds for all x; all of it, for a parabola."""
    if not condition.has(x):
        yield condition
    elif _is_parabola(x, condition):
        below, c, above = (substitute(condition.lhs, {x: n}) for n in (-1, 0, 1))
        a, b = (above + below) / 2 - c, (above - below) / 2
        sign = "=" if isinstance(condition, sp.Eq) else ">="
        yield from (_factored(relation(part, sign, 0)) for part in (a, c))
        flat = sign == "=" or degree(condition.lhs, x) == 1
        yield _factored(relation(b, "=", 0) if flat else relation(4 * a * c, ">=", b**2))
    else:
        spots = list(_spots(x, condition))
        chosen = random.sample(spots, most) if len(spots) > most else spots
        yield from (_at(x, spot, condition) for spot in chosen)


def _is_parabola(x: Symbol, condition: Boolean) -> bool:
    """Each discriminant doubles the degree in the other variables, so only a small one counts."""
    is_sign = isinstance(condition, sp.Ge | sp.Gt | sp.Eq) and size(condition) <= _LARGEST
    return is_sign and degree(condition.lhs, x) in (1, 2)


def _spots(x: Symbol, condition: Boolean) -> Iterable[Expr]:
    """Numbers of all sizes, and those near the ends of a guard."""
    guards = (g for part in condition.atoms(sp.Implies) for g in operands(sp.And, part.args[0]))
    ends = {end for guard in guards if x in guard.args for end in guard.args if not end.has(x)}
    steep = any(p.exp.has(x) for p in condition.atoms(sp.Pow, sp.exp))
    spots = (spot / 100 if steep and abs(spot) > 100 else spot for spot in _SPOTS)
    return dict.fromkeys((*spots, *(end + step for end in sp.ordered(ends) for step in _STEPS)))


def _at(x: Symbol, spot: Expr, condition: Boolean) -> Boolean:
    if not isinstance(condition, sp.Implies):
        return _factored(substitute(condition, {x: spot}))
    guard = substitute(condition.args[0], {x: spot})
    if (met := rational_truth(guard)) is False:
        return sp.true
    rest = _at(x, spot, condition.args[1])
    return rest if met or rational_truth(rest) else build(sp.Implies, guard, rest)


@lru_cache(1 << 12)
def _factored(condition: Boolean) -> Boolean:
    """As a sign. All instances of (L − a)·(u − v)² ≥ 0 are then L − a ≥ 0, with its exact edge."""
    from ...prove.structure.contexts.lowest_terms import tidy

    if not condition.is_Relational or condition.has(sp.nan, sp.zoo):
        return condition
    gap, sign = condition.lhs - condition.rhs, condition.rel_op
    scale, rest = tidy(-gap if "<" in sign else gap).as_coeff_Mul()
    return relation(sp.sign(scale) * rest, sign.replace("<", ">"), 0)
