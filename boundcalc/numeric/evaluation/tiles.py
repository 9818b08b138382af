"""Cut an array's shape into tiles that fit in cache, and fill them on all cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from math import prod

from ...core.cores import usable_cores
from .buffered import BufferPool

Tile = tuple[slice, ...]

_TILE = 2**16  # points
_MOST_THREADS = 8
# Kept between calls, since touching fresh memory costs as much as the arithmetic.
_idle_pools: list[BufferPool] = []


def tiles_of(shape: tuple[int, ...]) -> Iterator[Tile]:
    """Tiles extend along every axis, so that what varies along one is seldom recomputed."""
    sides = list(shape)
    while prod(sides) > _TILE:
        weighted = [*sides[:-1], sides[-1] / 32]  # rows are kept long
        axis = weighted.index(max(weighted))
        sides[axis] = (sides[axis] + 1) // 2
    starts = (range(0, length, side) for length, side in zip(shape, sides, strict=True))
    for corner in product(*starts):
        yield tuple(slice(start, start + side) for start, side in zip(corner, sides, strict=True))


def in_parallel(fill: Callable[[Tile, BufferPool], None], tiles: list[Tile]) -> None:
    """Raises the error of the earliest tile that has one.

    Threads live for one call only, so there are none to lose in a fork.
    """

    def work(tile: Tile) -> None:
        try:
            pool = _idle_pools.pop()
        except IndexError:
            pool = BufferPool(_TILE)
        fill(tile, pool)
        _idle_pools.append(pool)

    threads = min(usable_cores(), _MOST_THREADS, len(tiles) // 2)
    with ThreadPoolExecutor(max(threads, 1)) as executor:
        list((executor.map if threads > 1 else map)(work, tiles))
