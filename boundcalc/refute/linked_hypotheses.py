"""Which hypotheses share names, so that the others can be searched apart."""

from collections.abc import Iterator, Sequence

from sympy import Basic

from ..terms.claims import Names
from ..terms.linear_algebra import dimension
from ..terms.nodes import VECTORS, has_space, names_in, unknowns

# Stands among the names for the vectors that `for all` binds.
_ANY_VECTOR = "all vectors"


def _links(hypothesis: Basic) -> set[str]:
    general = has_space(hypothesis) and hypothesis.has(VECTORS)
    bound = {_ANY_VECTOR} if general or dimension.name in unknowns(hypothesis) else set()
    return names_in(hypothesis) | bound


def tied_to(start: set[str], given: Sequence[Basic], names: Names) -> tuple[set[str], list[Basic]]:
    """The names and hypotheses that a chain of shared names links to the starting ones."""
    reached, tied, vectors = set(start), set(), names.vectors | {_ANY_VECTOR}
    while True:
        # All vectors share a dimension, and all random names a probability space.
        linked = reached.union(*(kind for kind in (vectors, names.random) if kind & reached))
        fresh = [h for h in given if h not in tied and _links(h) & linked]
        if not fresh:
            return reached, [h for h in given if h in tied]
        tied.update(fresh)
        reached.update(*map(_links, fresh))


def independent_parts(given: Sequence[Basic], names: Names) -> Iterator[tuple[Basic, ...]]:
    """Groups of hypotheses that share no name, so that each can be searched alone."""
    rest = list(given)
    while rest:
        part = tied_to(_links(rest[0]), rest, names)[1] or rest[:1]
        yield tuple(part)
        rest = [h for h in rest if h not in part]


def declared_in(given: Sequence[Basic], names: Names) -> Names:
    """The declarations that these hypotheses use and that bear on a point."""
    used = frozenset().union(*map(names_in, given))
    sorts = Names(names.integers & used, names.vectors & used, random=names.random & used)
    return sorts.adding(matrices=names.matrices & used)
