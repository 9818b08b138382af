"""Linear arithmetic with exact multipliers.

HiGHS finds a vertex of the linear program in floats. The few vectors that it uses are independent,
so their weights are then solved for in rationals, and an answer that rounding spoiled is dropped.
From x − y > 0, y − 2z ≥ 0 and z − x/2 ≥ 0, say, `farkas` gets 0 > 0 with the weights 1, 1 and 2.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from flint import fmpq, fmpq_mat

from ..kernel.polynomials import Rational

Vector = Mapping[Any, Rational]  # the coefficient of each unknown

_STRICT = object()
_MOST_PIVOTS = 4000


def farkas(
    rows: Sequence[tuple[Vector, bool]], costs: Sequence[float] = ()
) -> dict[int, fmpq] | None:
    """Weights with which some forms, each ≥ 0 or (if its flag is set) > 0, add up to 0 > 0."""
    vectors = [{**row, _STRICT: 1} if strict else row for row, strict in rows]
    return combination(vectors, {_STRICT: 1}, costs)


def combination(
    vectors: Sequence[Vector], target: Vector, costs: Sequence[float] = ()
) -> dict[int, fmpq] | None:
    """Positive weights, by position, with which some of the vectors add up to the target.

    Vectors of low cost are preferred. None means that no weights were found.
    """
    used = _support(vectors, target, costs or [1.0] * len(vectors)) if any(target.values()) else []
    if not used:
        return None if any(target.values()) else {}
    columns = [*(vectors[j] for j in used), target]
    keys = dict.fromkeys(key for column in columns for key in column)
    reduced, rank = fmpq_mat([[column.get(key, 0) for column in columns] for key in keys]).rref()
    weights = {}
    for *row, weight in reduced.tolist()[:rank]:
        if weight < 0 or not any(row):
            return None
        if weight:
            weights[used[row.index(fmpq(1))]] = weight
    return weights


def _support(vectors: Sequence[Vector], target: Vector, costs: Sequence[float]) -> list[int]:
    """The positions of the vectors that a cheapest solution in floats uses."""
    rows: dict[Hashable, int] = {key: position for position, key in enumerate(target)}
    starts, indices, values = [], list[int](), list[float]()
    for vector in vectors:
        starts.append(len(indices))
        indices += [rows.setdefault(key, len(rows)) for key in vector]
        values += _scaled(vector)
    sums = _scaled(target) + [0.0] * (len(rows) - len(target))
    return [j for j, weight in enumerate(cheapest(sums, costs, starts, indices, values)) if weight]


def cheapest(
    sums: list[float],
    costs: Sequence[float],
    starts: list[int],
    indices: list[int],
    values: list[float],
) -> list[float]:
    """The weights of some sparse columns that add up to the sums; none if there are no such."""
    solver, count = _solver(), len(starts)
    solver.clearModel()
    solver.addRows(len(sums), sums, sums, 0, [], [], [])
    limits = [0.0] * count, [solver.getInfinity()] * count
    solver.addCols(count, costs, *limits, len(values), starts, indices, values)
    solver.run()
    return solver.getSolution().col_value if solver.getModelStatus().name == "kOptimal" else []


def _scaled(vector: Vector) -> list[float]:
    largest = max(map(abs, vector.values()), default=0) or 1
    return [float(c / largest) for c in vector.values()]


@cache
def _solver() -> Any:
    solver = import_module("highspy").Highs()
    # One thread, since a worker may be forked; and a limit that does not depend on the clock.
    options = {"output_flag": False, "threads": 1, "simplex_iteration_limit": _MOST_PIVOTS}
    for name, value in options.items():
        solver.setOptionValue(name, value)
    # HiGHS refuses to run if the user's program has made its one pool of threads another size.
    if solver.run().name == "kError":
        solver.setOptionValue("threads", 0)
    return solver
