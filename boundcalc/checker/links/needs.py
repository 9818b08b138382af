"""A short condition under which a link that fails would be proved."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations

from ...syntax.loose.shapes import (
    NOUGHT,
    TURNED,
    UNIT,
    Around,
    Form,
    added,
    compared_forms,
    multiplied_forms,
    number,
)
from .matching_premises import Usable, emptied
from .settings import Setting
from .trials import NoValue

_MOST_PARAMETERS, _FEWEST_DRAWS = 5, 12


def conditions_wanted(setting: Setting) -> Iterator[Usable]:
    """A comparison of parameters that excludes every failure; then what cancelling leaves."""
    goal = setting.goal
    met, valued = setting.loose.holds(goal)
    if goal.label not in ("=", "!=") and met.any():
        for guess in _comparisons(setting):
            with suppress(NoValue):
                left = setting.loose.holds(guess)[0] & valued
                if (
                    left.sum() >= _FEWEST_DRAWS
                    and met[left].all()
                    and len(guess.parts) < len(goal.parts)
                ):
                    yield Usable(guess, -1)
                    break
    if goal.label != "!=":
        core = _cancelled(goal.args[0], goal.label, goal.args[1], (), setting)
        if (
            2 * _size(core.relation) <= _size(goal)
            and core.relation.args[0].sort == core.relation.args[1].sort
        ):
            yield core


def _size(form: Form) -> int:
    return 1 + sum(map(_size, form.args))


def _comparisons(setting: Setting) -> Iterator[Form]:
    parts = (part for part in setting.goal.parts if part.op == "name" and not part.is_counter)
    names = [p for p in parts if setting.is_light(p) and p.names <= setting.goal.names][
        :_MOST_PARAMETERS
    ]
    for size in (*map(multiplied_forms, combinations(names, 2)), *names):
        yield from (compared_forms(size, "<=", number(limit)) for limit in (2, 1, "1/2", "1/4"))
    yield from (compared_forms(a, "<=", b) for a, b in permutations(names, 2))
    yield from (compared_forms(name, ">=", UNIT) for name in names)


def _cancelled(left: Form, sign: str, right: Form, around: Around, setting: Setting) -> Usable:
    """The parts in which two sides differ. A factor that they share is taken to be positive."""
    if "add" in (left.op, right.op) or left.op == right.op == "times":
        op = "add" if "add" in (left.op, right.op) else "times"
        first, second = ([*side.args] if side.op == op else [side] for side in (left, right))
        shared = [part for part in first if part in second and (op == "add" or part.sort == "n")]
        for part in dict.fromkeys(shared):
            first.remove(part)
            second.remove(part)
        if shared and all(part.sort == left.sort for part in (*first, *second)):
            join, empty = (added, NOUGHT) if op == "add" else (multiplied_forms, UNIT)
            sides = [join(rest) if rest else empty for rest in (first, second)]
            return _cancelled(sides[0], sign, sides[1], around, setting)
    elif (left.op, left.label, left.args[1:]) == (
        right.op,
        right.label,
        right.args[1:],
    ) and left.args:
        if left.op == "neg":
            return _cancelled(left.args[0], TURNED[sign], right.args[0], around, setting)
        if left.op in ("over", "sum", "max", "min") or (left.op, left.label) in (
            ("call", "exp"),
            ("call", "log"),
        ):
            inside = (*around, *emptied((left,))) if left.op in ("sum", "max", "min") else around
            return _cancelled(left.args[0], sign, right.args[0], inside, setting)
    if left.op == "neg" and right == NOUGHT:
        return Usable(compared_forms(left.args[0], TURNED[sign], right), -1, around)
    return Usable(compared_forms(left, sign, right), -1, around)
