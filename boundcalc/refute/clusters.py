"""Split hypotheses into groups that share no name, so that each can be searched alone."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from ..terms.claims import Names
from ..terms.nodes import names_in


@lru_cache(maxsize=1 << 12)
def _names(node: Any) -> frozenset[str]:
    return frozenset(names_in(node))


def tied_to(start: set[str], given: Sequence[Any], names: Names) -> tuple[set[str], list[Any]]:
    """The names and hypotheses that a chain of shared names links to the starting ones."""
    reached, tied = set(start), set()
    while True:
        # All vectors share a dimension, and all random names a probability space.
        linked = reached.union(*(kind for kind in (names.vectors, names.random) if kind & reached))
        fresh = [h for h in given if h not in tied and _names(h) & linked]
        if not fresh:
            return reached, [h for h in given if h in tied]
        tied.update(fresh)
        reached.update(*map(_names, fresh))


def independent_parts(given: Sequence[Any], names: Names) -> Iterator[tuple[Any, ...]]:
    rest = list(given)
    while rest:
        part = tied_to(set(_names(rest[0])), rest, names)[1] or rest[:1]
        yield tuple(part)
        rest = [h for h in rest if h not in part]


def declared_in(given: Sequence[Any], names: Names) -> Names:
    """The declarations that these hypotheses use and that bear on a point."""
    used = frozenset().union(*map(_names, given))
    return Names(names.integers & used, names.vectors & used, random=names.random & used)
