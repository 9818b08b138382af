"""Local minimisation of the margin."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sympy import S

from .coordinates import Edge, Placement, Position
from .margins import Trial
from .offsets import ZERO, Offset, recognised

Rank = tuple[float, float]
_Vertex = tuple[Rank, list[float]]
_MOST_COORDINATES = 12
_HIGHEST_LOG = 1e100


class Objective(NamedTuple):
    """What is minimised, and which coordinates can change it."""

    read: Callable[[Sequence[Placement]], Trial]
    rank: Callable[[Trial], Rank]
    coordinates: Sequence[int]


def sweep(best: Trial, objective: Objective) -> Iterator[Trial]:
    """Push each variable in turn to either extreme. Most margins are monotone in most variables."""
    for n in objective.coordinates:
        for place in _extremes(best.positions[n]):
            places = best.places
            if place != places[n]:
                places[n] = place
                yield (reading := objective.read(places))
                best = min(best, reading, key=objective.rank)


def _extremes(position: Position) -> Iterator[Placement]:
    for edge, end in ((Edge.LOW, position.low), (Edge.HIGH, position.high)):
        if end is None:
            yield Placement(Offset.of(-edge.value, 1, 3))
        else:
            yield Placement(Offset.of(1, 1, -5) if end.strict else ZERO, edge)


def descend(start: Trial, objective: Objective) -> Iterator[Trial]:
    """Nelder–Mead in the offsets' logarithms. A variable on a face or landmark stays on it."""
    places, (read, rank, coordinates) = start.places, objective
    free = [n for n in coordinates if places[n].offset.sign][:_MOST_COORDINATES]
    readings: list[Trial] = []

    def vertex(logs: list[float]) -> _Vertex:
        for n, logarithm in zip(free, logs, strict=True):
            offset, anchor = places[n]
            logarithm = max(-_HIGHEST_LOG, min(logarithm, _HIGHEST_LOG))
            places[n] = Placement(Offset.from_log(logarithm, offset.sign), anchor)
        readings.append(read(places))
        return rank(readings[-1]), logs

    origin = [places[n].offset.logarithm for n in free]
    simplex = [(rank(start), origin)]
    for n, logarithm in enumerate(origin):
        step = 0.4 + abs(logarithm) / 8
        simplex.append(vertex([*origin[:n], logarithm - step, *origin[n + 1 :]]))
    while _spread(simplex) > 1e-13:
        _step(simplex, vertex)
        yield from readings
        readings.clear()


def snap(best: Trial, objective: Objective) -> Iterator[Trial]:
    """Guess the exact point that a descent closes in on, since a strict claim may tie there.

    The variables are fixed one by one, and the rest are minimised again each time.
    """
    for n in objective.coordinates:
        places = best.places
        if not places[n].offset.sign:
            continue
        # Where the ties form a curve, any value will do.
        constant = recognised(best.positions[n].value)
        places[n] = Placement(ZERO, S.One if constant is None else constant)
        best = objective.read(places)
        yield best
        if not best.positions:
            return
        free = sum(abs(place.offset.sign) for place in best.places)
        for reading in islice(descend(best, objective), 70 * free):
            yield reading
            best = min(best, reading, key=objective.rank)


def _spread(simplex: list[_Vertex]) -> float:
    columns = zip(*(logs for _, logs in simplex), strict=True)
    return max(((max(c) - min(c)) / (1 + abs(c[0])) for c in columns), default=0)


def _step(simplex: list[_Vertex], vertex: Callable[[list[float]], _Vertex]) -> None:
    simplex.sort(key=lambda v: v[0])
    *kept, (worst_rank, worst) = simplex
    centre = [sum(c) / len(kept) for c in zip(*(logs for _, logs in kept), strict=True)]
    reflected = vertex(_beyond(centre, worst, 1))
    if reflected[0] < kept[0][0]:
        expanded = vertex(_beyond(centre, worst, 3))
        simplex[-1] = expanded if expanded[0] < reflected[0] else reflected
    elif reflected[0] < kept[-1][0]:
        simplex[-1] = reflected
    else:
        contracted = vertex(_beyond(centre, worst, 0.5 if reflected[0] < worst_rank else -0.5))
        if contracted[0] < min(reflected[0], worst_rank):
            simplex[-1] = contracted
        else:
            simplex[1:] = [vertex(_beyond(kept[0][1], logs, -0.3)) for _, logs in simplex[1:]]


def _beyond(centre: list[float], start: list[float], share: float) -> list[float]:
    return [c + share * (c - s) for c, s in zip(centre, start, strict=True)]
