"""Write a confirmed point in the user's own names, with both sides' values."""

from collections.abc import Sequence
from itertools import count, islice

import sympy as sp
from flint import arb
from sympy import Basic, Expr, Symbol

from ..core.precision import working_precision
from ..numeric.balls import run_balls
from ..numeric.program import lower
from ..syntax.printing.to_text import text
from ..terms.build import fresh_symbol, relation, substitute
from ..terms.evidence import Counterexample
from ..terms.function_classes import OUTSIDE
from ..terms.nodes import BINDERS, dot, function
from .confirm.judge import Point, truth
from .confirm.roots import balls_at_roots, has_roots
from .models.coins import same_draws
from .models.explicit_matrices import NORM_SCALE
from .models.orbits import Orbits
from .models.unrolling import (
    ARGUMENT,
    DIRECTION,
    Slot,
    UnrolledClaim,
    Value,
    symbol_of,
    turned,
    weights,
)
from .points.offsets import Offset

_LEAST_DIGITS = 6
_MOST_DIGITS = 30
SIDES_EQUAL = "The sides are equal."
_Notes = tuple[str, ...]


def scalar_witness(goal: Basic, point: Point) -> Counterexample:
    values = {x.name: point[x] for x in sorted(point, key=lambda x: x.name)}
    return Counterexample(values, *_sides(goal, point))


def model_witness(model: UnrolledClaim, orbits: Orbits | None, point: Point) -> Counterexample:
    shape = model.shape
    values: dict[str, Basic] = {}
    for x, value in shape.horizons:
        if isinstance(value, sp.Tuple):
            values |= {f"{x.name}[outcome {n}]": part for n, part in enumerate(value, 1)}
        else:
            values[x.name] = value
    tables: dict[Slot, list[Expr]] = {}
    named = (slot for slot in model.slots if not slot.name.startswith(" "))
    for slot in sorted(named, key=_reading_order):
        tables.setdefault(slot._replace(component=None), []).append(point[symbol_of(slot)])
    vectors = {slot.name for slot in model.slots if slot.component is not None}
    for slot, parts in tables.items():
        key = _key(slot, point, shape.reach)
        values[key] = sp.ImmutableMatrix(parts) if slot.name in vectors else parts[0]
        if len(parts) > shape.dimension:
            values[key] = values[key].reshape(shape.dimension, shape.dimension)
        for outcome, sign in same_draws(shape, slot):
            values[_key(slot._replace(outcome=outcome), point, shape.reach)] = sign * values[key]
    index = next((Symbol(name) for name in "tkjis" if name not in values), Symbol("index"))
    values |= _formulas(model, point, index, set(values))
    for step in orbits.rules.values() if orbits else ():
        at = {**point, step.index: index}
        values[text(substitute(step.entry, at))] = substitute(step.formula, at)
    if shape.outcomes > 1:
        for n, weight in enumerate(weights(shape), 1):
            values[f"P(outcome {n})"] = substitute(weight, point)
    lhs, rhs, notes = _sides(model.claim.goal, point, orbits)
    if any(slot.args is None for slot in model.slots):
        notes += ("A dot stands for every index or argument.",) if shape.uniform else ()
    for (name, _), _ in shape.pairwise:
        notes += (f"These values meet the interpolation inequalities, so some {name} has them.",)
    if any(name.startswith(OUTSIDE) for name, _ in shape.rules):
        notes += ("A set holds the points at which `outside` is not positive.",)
    if NORM_SCALE in point:
        notes += (f"The norm is {text(point[NORM_SCALE])} times the sum of the absolute values.",)
    if any(rule.has(turned) for _, rule in shape.rules):
        notes += ("turned(u) is u, turned by a right angle.",)
    return Counterexample(values, lhs, rhs, notes)


def _formulas(
    model: UnrolledClaim, point: Point, index: Symbol, taken: set[str]
) -> dict[str, Basic]:
    """Each unknown that a rule gives, and the vector that those rules hold."""
    parts = [point[symbol_of(slot)] for slot in model.slots if slot.name == DIRECTION.name]
    direction = fresh_symbol("direction", *map(Symbol, taken)) if any(parts) else sp.S.Zero
    # A parameter on which nothing turns is no variable of the model.
    idle = (x for _, rule in model.shape.rules for x in rule.free_symbols if x.name[0] == " ")
    at = {**dict.fromkeys(idle, 0), **dict(model.shape.horizons), **point, DIRECTION: direction}
    found: dict[str, Basic] = {}
    for name, rule in model.shape.rules:
        variables, key = [index], f"{name}[{index}]"
        if rule.variables[0].name.startswith(ARGUMENT):
            letters = (
                Symbol(x + "_prime" * n) for n in count() for x in "uvw" if n or x not in taken
            )
            variables = list(islice(letters, len(rule.variables)))
            key = text(function(name)(*variables))
        formula = substitute(rule.expr, at | dict(zip(rule.variables, variables, strict=True)))
        found[key] = substitute(formula, {d: 0 for d in formula.atoms(dot) if 0 in d.args})
    if any(parts) and any(formula.has(direction) for formula in found.values()):
        found[direction.name] = sp.ImmutableMatrix(parts)
    return found


def _reading_order(slot: Slot) -> tuple[Basic, ...]:
    indices = [int(a) for a in slot.args or () if getattr(a, "is_Integer", False)]
    return slot.args != (), slot.name, slot.args is None, indices, slot.outcome or 0


def _key(slot: Slot, point: Point, reach: int | None) -> str:
    if slot.args is None:
        inside = "." if reach is None else f"{reach + 1}.."
    else:
        inside = ", ".join(_argument(arg, point) for arg in slot.args)
    brackets = "" if not inside else f"[{inside}]" if slot.is_entry else f"({inside})"
    return slot.name + brackets + ("" if slot.outcome is None else f"[outcome {slot.outcome + 1}]")


def _argument(arg: Value, point: Point) -> str:
    if isinstance(arg, tuple):
        return f"[{', '.join(_argument(part, point) for part in arg)}]"
    return text(substitute(arg, point))


def _sides(goal: Basic, point: Point, orbits: Orbits | None = None) -> tuple[str, str, _Notes]:
    """The sides of the relation that fails, and what else a reader needs to see that it does."""

    def holds(condition: Basic) -> bool | None:
        return orbits.truths([condition], point)[0] if orbits else truth(condition, point)

    while isinstance(goal, sp.And | sp.Or | sp.Implies):
        failed = [part for part in goal.args if holds(part) is False]
        goal = failed[0 if isinstance(goal, sp.And) else -1] if failed else sp.false
    if not goal.is_Relational:
        return "", "", ()
    for bits in (128, 1024, 8192, 32768)[: 2 if goal.has(*BINDERS) else 4]:
        lhs, rhs = (orbits.run if orbits else _values)(goal.args, point, bits)
        with working_precision(bits):
            gap = lhs - rhs
        if gap.contains(0) and holds(relation(goal.lhs, "=", goal.rhs)):
            both = _decimal(lhs if lhs.rad() < rhs.rad() else rhs, _LEAST_DIGITS)
            return both, both, (SIDES_EQUAL,)
        if gap.rel_accuracy_bits() > 10:
            break
    return _told_apart(lhs, rhs, gap) if gap.rel_accuracy_bits() > 10 else ("", "", ())


def _values(formulas: Sequence[Expr], point: Point, bits: int) -> list[arb]:
    if has_roots(point):
        return balls_at_roots(formulas, point)
    return run_balls(lower(formulas, list(point)), list(point.values()), bits)


def _told_apart(lhs: arb, rhs: arb, gap: arb) -> tuple[str, str, _Notes]:
    """With enough digits to show the difference, or else with a note of it."""
    for digits in range(_LEAST_DIGITS, _MOST_DIGITS):
        if all(_decimal(lhs, n) != _decimal(rhs, n) for n in (digits - 1, digits)):
            return _decimal(lhs, digits), _decimal(rhs, digits), ()
    note = f"The left side minus the right is {_decimal(gap, 3)}."
    return _decimal(lhs, _LEAST_DIGITS), _decimal(rhs, _LEAST_DIGITS), (note,)


def _decimal(value: arb, digits: int) -> str:
    if value.contains(0):
        return "0"
    mantissa, decade = Offset.rounding(value, digits)
    sign, figures = "-" * (mantissa < 0), str(abs(mantissa))
    point = len(figures) + decade
    figures = figures.rstrip("0")
    if not -4 < point <= max(digits, 9):
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{point - 1}"
    padded = "0" * (1 - point) + figures.ljust(point, "0")
    whole = max(point, 1)
    return f"{sign}{padded[:whole]}.{padded[whole:]}".rstrip(".")
