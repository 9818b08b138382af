"""The order in which to draw a region's variables, so that each is confined by those before it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

Variable = TypeVar("Variable", bound=Hashable)
Condition = TypeVar("Condition", bound=Hashable)
Axis = TypeVar("Axis")


def drawing_order(
    variables: Iterable[Variable],
    conditions: Iterable[Condition],
    variables_in: Callable[[Condition], Iterable[Variable]],
    choose: Callable[[Mapping[Variable, tuple[Condition, ...]]], Variable],
    solve: Callable[[Variable, tuple[Condition, ...]], tuple[Axis, Iterable[Condition]]],
) -> list[Axis]:
    """The last variable is chosen first, and its conditions are spent on it.

    Of L > 0 and 0 < η ≤ 2/L, `choose` takes η, which its two conditions give up most easily.
    `solve` makes them bounds, and may add that 0 < 2/L, without which η has no room.
    """
    holding: dict[Variable, tuple[Condition, ...]] = dict.fromkeys(variables, ())
    axes: list[Axis] = []
    while True:
        for condition in conditions:
            for x in variables_in(condition):
                holding[x] = (*holding.get(x, ()), condition)
        if not holding:
            return axes[::-1]
        last = choose(holding)
        spent = holding.pop(last)
        for x in {x for condition in spent for x in variables_in(condition)} - {last}:
            holding[x] = tuple(condition for condition in holding[x] if condition not in spent)
        axis, conditions = solve(last, spent)
        axes.append(axis)
