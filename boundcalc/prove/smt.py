"""Real and integer arithmetic, by z3.

Each function's value is a free variable. Division is never z3's own, in which x/0 is a number:
denominators are cleared. A root is a new non-negative variable, which assumes the root to be
defined; so every fact that is passed must be defined at the points in question.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from math import lcm
from typing import TYPE_CHECKING

import sympy as sp
from flint import fmpq
from sympy.logic.boolalg import Boolean

from ..algebra.inequalities import Clause, Inequality
from ..algebra.propagation import facts_of
from ..algebra.region import Region
from ..algebra.terms_by_cases import translated
from ..core.budget import Budget
from ..kernel.factoring import together
from ..kernel.polynomials import Atom, Exponent, Poly, Rational, Unrepresentable
from ..kernel.ranges import Range

if TYPE_CHECKING:
    import z3

_MAX_DEGREE = 60
_LONG_RUN = 100_000
_LEAST_SECONDS = 1.0
_RESOURCES_PER_SECOND = 500_000
_REMEMBERED = 1024
_OUTCOMES: dict[tuple[str, int, int], bool | None] = {}
_RESOURCES_FOR_A_POINT = (30_000, 500_000, 10_000_000)


class Query:
    """Whether some point of a region meets further facts and clauses."""

    def __init__(
        self, region: Region, facts: Iterable[Inequality], clauses: Iterable[Clause] = ()
    ) -> None:
        self._region = region
        stated = [[[fact]] for fact in (*region.cleared, *facts)] + [list(c) for c in clauses]
        polys = [fact.poly for clause in stated for option in clause for fact in option]
        self._atoms = list(
            dict.fromkeys([*(a for p in polys for a in p.nested_atoms), *region.ranges])
        )
        self._names = {atom: f"v{position}" for position, atom in enumerate(self._atoms)}
        self._roots = dict.fromkeys(self._atoms, 1)
        pairs = {
            p
            for poly in (*polys, *(a.argument for a in self._atoms))
            for m in poly.terms
            for p in m
        }
        for atom, exponent in pairs:
            self._roots[atom] = lcm(self._roots[atom], exponent.denominator)
        self._nonzero = {atom for atom, exponent in pairs if exponent < 0}
        self._linear = True
        self._sides: dict[Atom, int] = {}
        self._assertions = [self._clause(clause) for clause in stated]
        for atom in self._atoms:
            self._assertions += self._about(atom)
        self._integers = [atom for atom in self._atoms if atom in region.integers]

    def _about(self, atom: Atom) -> list[str]:
        name, root = self._names[atom], self._roots[atom]
        found = [f"(>= {name} 0)"] * (root > 1) + [f"(distinct {name} 0)"] * (atom in self._nonzero)
        if side := self._sides.get(atom):
            found.append(
                _comparison(f"(* {_numeral(fmpq(side))} {self._product({atom: 1})})", True)
            )
        if atom.kind != "sum":
            span = self._region.range(Poly.of(atom))
            span = span if atom.kind == "variable" else coarse(span)
            bounds = facts_of(Poly.of(atom), span)
            return found + [_comparison(self._sum(poly), strict) for poly, strict in bounds]
        common, numerator = together(atom.argument)
        above = {a: e for a, e in common.items() if e > 0}
        below = {a: -e for a, e in common.items() if e < 0}
        value = f"(* {self._product({atom: 1})} {self._product(below)})"
        return [*found, f"(= {value} (* {self._product(above)} {self._sum(numerator)}))"]

    def _clause(self, clause: Clause) -> str:
        options = (f"(and true {' '.join(map(self._fact, option))})" for option in clause)
        return f"(or false {' '.join(options)})"

    def _fact(self, fact: Inequality) -> str:
        """The fact without denominators, and without the common factors whose sign is known."""
        common, numerator = together(fact.poly)
        unsigned: dict[Atom, Exponent] = {}
        for atom, exponent in common.items():
            side = self._region.strict_side(atom.argument if atom.kind == "sum" else Poly.of(atom))
            if side:
                self._sides[atom] = side
                numerator *= side if exponent % 2 == 1 else 1
            elif exponent > 0 or exponent % 2 == 1:
                unsigned[atom] = max(exponent, -exponent)
        return _comparison(f"(* {self._product(unsigned)} {self._sum(numerator)})", fact.strict)

    def _sum(self, poly: Poly) -> str:
        terms = (f"(* {_numeral(c)} {self._product(dict(m))})" for m, c in poly.terms.items())
        return f"(+ 0 {' '.join(terms)})"

    def _product(self, powers: Mapping[Atom, Exponent]) -> str:
        degrees = {atom: exponent * self._roots[atom] for atom, exponent in powers.items()}
        if sum(degrees.values()) > _MAX_DEGREE:
            raise Unrepresentable
        factors = [
            self._names[atom] for atom, degree in degrees.items() for _ in range(int(degree))
        ]
        self._linear &= len(factors) <= 1
        return f"(* 1 {' '.join(factors)})"

    def is_satisfiable(self, resources: int, shuffle: int, budget: Budget) -> bool | None:
        """None if z3 gave up. Integers are heeded only if the reals leave the question open."""
        # A linear problem is sure to end, and needs work in proportion to its size.
        resources *= max(1, len(self._assertions) // 8) if self._linear else 1
        found = _outcome(self._script(whole=False), self._linear, resources, shuffle, budget)
        if self._integers and (found or (found is None and not shuffle)):
            exact = _outcome(self._script(whole=True), True, resources // 4, 0, budget)
            return found if exact is None else exact
        return found

    def _script(self, *, whole: bool) -> str:
        lines = [f"(declare-const {name} Real)" for name in self._names.values()]
        for position, atom in enumerate(self._integers if whole else ()):
            lines.append(f"(declare-const n{position} Int)")
            lines.append(f"(assert (= (to_real n{position}) {self._product({atom: 1})}))")
        return "\n".join([*lines, *(f"(assert {assertion})" for assertion in self._assertions)])

    def point(self, resources: int, budget: Budget) -> dict[Atom, Rational] | None:
        """Values of the variables in a model, perhaps rounded."""
        import z3

        general = self._linear or bool(self._integers)
        solver = _solver(self._script(whole=True), general, resources, 0, budget)
        if solver.check() != z3.sat:
            return None
        values = {}
        for atom, name in self._names.items():
            if atom.kind == "variable":
                term = z3.Product([z3.Real(name, solver.ctx)] * self._roots[atom])
                value = solver.model().eval(term, model_completion=True)
                value = value.approx(40) if z3.is_algebraic_value(value) else value
                values[atom] = fmpq(value.as_string())
        return values


def _cylindrical(shuffle: int, context: "z3.Context | None") -> "z3.Tactic":
    """z3's complete procedure for the reals, with its own or a shuffled order of variables."""
    import z3

    order = {"shuffle_vars": bool(shuffle), "reorder": not shuffle, "seed": shuffle}
    return z3.Then(
        z3.With("simplify", som=True, elim_and=True, blast_distinct=True, ctx=context),
        "propagate-values",
        "tseitin-cnf",
        "simplify",
        z3.With("nlsat", ctx=context, **order),
        ctx=context,
    )


_in_main_context = cache(_cylindrical)


def _solver(
    script: str, general: bool, resources: int, shuffle: int, budget: Budget
) -> "z3.Solver":
    import z3

    # What a context has seen before affects z3's choices, so long runs pay for a new one.
    context = z3.Context() if resources >= _LONG_RUN else None
    if general:
        solver = z3.SimpleSolver(ctx=context)
    else:
        solver = (_cylindrical if context else _in_main_context)(shuffle, context).solver()
    # The resource limit is repeatable, but some of z3's algebra is not counted against it.
    seconds = min(budget.remaining, _LEAST_SECONDS + resources / _RESOURCES_PER_SECOND)
    solver.set(rlimit=resources, timeout=1 + int(1000 * seconds))
    solver.from_string(script)
    return solver


def _outcome(
    script: str, general: bool, resources: int, shuffle: int, budget: Budget
) -> bool | None:
    """Remembered, since each effort repeats the work of the one before."""
    if (key := (script, resources, shuffle)) not in _OUTCOMES:
        answer = str(_solver(script, general, resources, shuffle, budget).check())
        budget.check()
        if len(_OUTCOMES) >= _REMEMBERED:
            _OUTCOMES.clear()
        _OUTCOMES[key] = {"sat": True, "unsat": False}.get(answer)
    return _OUTCOMES[key]


def _comparison(term: str, strict: bool) -> str:
    return f"({'>' if strict else '>='} {term} 0)"


def _numeral(number: Rational) -> str:
    size = f"(/ {abs(number.p)} {number.q})" if number.q != 1 else str(abs(number.p))
    return size if number >= 0 else f"(- {size})"


def coarse(span: Range) -> Range:
    """The range with ends of few digits, since long numerals slow z3 down."""

    def lowered(end: Rational | None) -> Rational | None:
        if end is None or end.height_bits() <= 24:
            return end
        return fmpq((min(end, fmpq(2**40)) * 2**20).floor(), 2**20) if end > -(2**40) else None

    lo, hi = lowered(span.lo), lowered(None if span.hi is None else -span.hi)
    return span._replace(
        lo=lo,
        hi=None if hi is None else -hi,
        lo_open=span.lo_open or lo != span.lo,
        hi_open=span.hi_open or hi is None or -hi != span.hi,
    )


def propose_point(
    conditions: Iterable[Boolean], integers: frozenset[str], budget: Budget
) -> dict[sp.Symbol, sp.Expr] | None:
    """A point that may meet the conditions; the caller confirms it."""
    conditions = tuple(conditions)
    try:
        translator = translated(conditions, frozenset(integers)).fork()
        clauses = translator.clauses(lambda _: True)
        query = Query(translator.region, (), clauses)
    except Unrepresentable:
        return None
    resources = _RESOURCES_FOR_A_POINT[budget.effort]
    if translator.region.empty or (model := query.point(resources, budget)) is None:
        return None
    point = dict.fromkeys(frozenset().union(*(c.free_symbols for c in conditions)), sp.S.One)
    for atom, value in model.items():
        if atom.node in point:
            point[atom.node] = sp.Rational(int(value.p), int(value.q))
    return point
