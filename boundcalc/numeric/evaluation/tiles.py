"""Cut an array's shape into tiles that fit in cache, and fill them on all cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from math import prod
from typing import Any

from ...core.cores import usable_cores
from ...core.errors import BoundcalcError
from .buffered import Pool

_TILE = 2**16  # points
_MOST_THREADS = 8
# Kept between calls, since touching fresh memory costs as much as the arithmetic.
_idle_pools: list[Pool] = []


def tiles_of(shape: tuple[int, ...]) -> Iterator[tuple[slice, ...]]:
    """Tiles extend along every axis, so that what varies along one is seldom recomputed."""
    sides = list(shape)
    while prod(sides) > _TILE:
        weighted = [*sides[:-1], sides[-1] / 32]  # rows are kept long
        axis = weighted.index(max(weighted))
        sides[axis] = (sides[axis] + 1) // 2
    starts = (range(0, length, side) for length, side in zip(shape, sides, strict=True))
    for corner in product(*starts):
        yield tuple(slice(start, start + side) for start, side in zip(corner, sides, strict=True))


def in_parallel(fill: Callable[[Any, Pool], None], tiles: list[Any]) -> None:
    """Raises the error of the earliest tile that has one.

    Threads live for one call only, so there are none to lose in a fork.
    """
    pending = list(enumerate(tiles))[::-1]
    errors: dict[int, BoundcalcError] = {}

    def work() -> None:
        pool = _popped(_idle_pools) or Pool(_TILE)
        while job := _popped(pending):
            try:
                fill(job[1], pool)
            except BoundcalcError as error:
                errors[job[0]] = error
                pending.clear()
        _idle_pools.append(pool)

    helpers = min(usable_cores(), _MOST_THREADS, len(tiles) // 2) - 1
    with ThreadPoolExecutor(max(helpers, 1)) as executor:
        futures = [executor.submit(work) for _ in range(helpers)]
        try:
            work()
        finally:
            pending.clear()
    for future in futures:
        future.result()
    if errors:
        raise errors[min(errors)]


def _popped(shared: list[Any]) -> Any:
    try:
        return shared.pop()
    except IndexError:
        return None
