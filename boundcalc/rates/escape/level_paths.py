"""Turn levels at which a claim fails into a path: a formula in s for each atom.

The levels fall into layers, each far above the next. The lowest is a multiple of log s; a higher
one is the exponential of what the lower ones give its logarithm.
"""

from collections.abc import Iterator

import sympy as sp
from flint import fmpq
from sympy import Expr, Symbol

from ...algebra.elimination import Values, solve, value_of
from ...algebra.linear import Vector
from ...algebra.solving import solutions
from ...terms.build import build, substitute
from ..orders.asymptotics import S
from ..orders.level_search import Solution, apart, integer_row, number
from ..orders.monomials import TINY, Kind, Monomial, OrderAtom, Unsupported
from ..orders.scale import Scale

Path = dict[Symbol, Expr]


def _layers(solution: Solution) -> list[Values]:
    """From the lowest up."""
    rows: list[tuple[Vector, bool]] = []
    far_below: list[tuple[Vector, Vector]] = []
    for row in dict.fromkeys(solution.rows):
        parts = {atom: apart(exponent) for atom, exponent in row.monomial.powers.items()}
        plain = integer_row({atom: number(a, solution.cell) for atom, (a, _, _) in parts.items()})
        smalls = {small for _, small, _ in parts.values() if small}
        if not smalls:
            rows.append((plain, row.strict))
        elif smalls == {TINY}:
            large = {a: number(b, solution.cell) for a, (_, small, b) in parts.items() if small}
            far_below.append((plain, integer_row(large)))
    layers = []
    while any(strict for _, strict in rows):
        system = [(form, False) for form, _ in (*rows, *far_below)]
        layer: Values = {}
        for form in (form for form, strict in rows if strict):
            found = layer if value_of(form, layer) > 0 else solve([*system, (form, True)])
            if not isinstance(found, int):
                system.append((form, True))
                layer = found
        if not layer:
            raise Unsupported
        layers.append({a: fmpq(c) for a, c in integer_row(layer).items()})
        rows = [row for row in rows if not value_of(row[0], layer)]
        far_below = [pair for pair in far_below if not value_of(pair[1], layer)]
    return layers[::-1]


class _Sketch:
    def __init__(self, solution: Solution) -> None:
        self.solution, self.layers = solution, _layers(solution)
        self.scales: list[Expr] = [sp.log(S)]
        # An exponential's level is its exponent exactly, so it fixes a layer's size first.
        logarithms = sorted(
            solution.logarithms,
            key=lambda p: all(a.kind is not Kind.EXP for a in p.argument.powers),
        )
        for height in range(1, len(self.layers)):
            size = build(sp.exp, self.scales[-1])
            for logarithm in logarithms:
                own, *above = self._levels(logarithm.argument)[height:]
                if own and not any(above):
                    size = self.path_of(logarithm.size) / abs(own)
                    break
            self.scales.append(size)

    def _levels(self, monomial: Monomial) -> list[Expr]:
        row: Vector = {atom: number(e, self.solution.cell) for atom, e in monomial.powers.items()}
        levels = (fmpq(value_of(row, layer)) for layer in self.layers)
        return [sp.Rational(int(level.p), int(level.q)) for level in levels]

    def path_of(self, monomial: Monomial) -> Expr:
        pairs = zip(self._levels(monomial), self.scales, strict=False)
        return sp.Mul(*(build(sp.exp, _rounded(level) * size) for level, size in pairs))


def _rounded(level: Expr) -> Expr:
    """An irrational exponent was rounded, and may leave a level with many digits."""
    return level if level.q < 1000 else level.limit_denominator(100)


def sketched_paths(scale: Scale, solution: Solution) -> Iterator[Path]:
    """Paths with these levels; they may yet miss the region by constant factors."""
    sketch = _Sketch(solution)
    path: Path = {}
    cancelling: list[tuple[Expr, OrderAtom]] = []
    for expr, atom in scale.atoms.items():
        if atom.kind is Kind.PLAIN and isinstance(expr, Expr):
            if expr.is_Symbol:
                path[expr] = (scale.sign(expr) or 1) * sketch.path_of(Monomial.of(atom))
            elif expr.is_Add and _cancels(expr, atom, scale, solution):
                cancelling.append((expr, atom))
    paths = [path]
    for expr, atom in cancelling:
        gap = expr - (scale.sign(expr) or 1) * sketch.path_of(Monomial.of(atom))
        paths = [
            known | {x: substitute(root, known)}
            for known in paths[:3]
            for x in scale.variables(expr)
            for root in solutions(x, gap, scale.signs.nonnegative)
        ] + paths[:1]
    yield from paths


def _cancels(expr: Expr, atom: OrderAtom, scale: Scale, solution: Solution) -> bool:
    own = solution.level(Monomial.of(atom))
    orders = (scale.orders.get(term) or scale.orders.get(-term) or () for term in expr.args)
    levels = [solution.level(monomial) for order in orders for monomial in order]
    return bool(own < max(levels, default=0))
