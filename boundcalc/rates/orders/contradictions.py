"""From rows that contradict each other at one sample of the constants, to the kernel's theorem.

The rows are eliminated again with their exponents symbolic. Wherever that needs the sign of an
exponent, the range of the constants is split.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial

import sympy as sp

from ...algebra.elimination import multipliers
from ...algebra.reasons import Reason, using
from ...kernel.polynomials import Poly, Unrepresentable, variable
from ...kernel.rules.hidden_constants import small_enough
from ...kernel.rules.orders import split_order, weigh
from ...kernel.sequents import Premises, Sequent
from ...kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from ...kernel.statements import free_names, has_sign
from ...terms.claims import Claim
from .constant_cells import Cell
from .monomials import EPSILON, Clause, LevelRow, OrderAtom, Unsupported, as_exponent, as_product
from .obligations import covered, formula_of, sign_shown, with_signs

# A part of a cell, with multipliers that add the rows up to 0 > 0 on it, or None if there are none.
Outcome = tuple[Cell, dict[LevelRow, Poly] | None]
# Some rows, each with the clause that it follows from, or None if it is supposed.
Core = Mapping[LevelRow, Clause | None]
IsNonzero = Callable[[OrderAtom], bool]
_SMALL = variable(EPSILON)
# The cases of one search end in the same few contradictions.
_weigh = lru_cache(maxsize=1024)(weigh)


class _SignChanges(Exception):
    """Its arguments are the parts of a cell, on each of which a coefficient has one sign."""


def outcomes(rows: Iterable[LevelRow], cell: Cell) -> list[Outcome]:
    """The parts that cover the cell, for all small enough SMALL."""
    rows = list(dict.fromkeys(rows))

    def sign(coefficient: Poly) -> int:
        terms = coefficient.collect(lambda atom: atom == _SMALL)
        # The lowest power of SMALL whose coefficient is not zero decides.
        for key in sorted(terms, key=lambda key: dict(key).get(_SMALL, 0)):
            if len(pieces := _split_by(terms[key], cell)) != 1:
                raise _SignChanges(*(part for _, part in pieces))
            if pieces[0][0]:
                return pieces[0][0]
        return 0

    forms = [{a: as_exponent(e) for a, e in row.monomial.powers.items()} for row in rows]
    try:
        found = multipliers([(f, row.strict) for f, row in zip(forms, rows, strict=True)], sign)
    except _SignChanges as change:
        return [outcome for part in change.args for outcome in outcomes(rows, part)]
    except Unrepresentable:
        raise Unsupported from None
    return [(cell, {rows[n]: weight for n, weight in found.items()} if found else None)]


def _split_by(poly: Poly, cell: Cell) -> list[tuple[int, Cell]]:
    scale, primitive = poly.primitive
    parts = [(1, cell)] if poly.rational else cell.split(formula_of(primitive))
    return [(sign if scale > 0 else -sign, part) for sign, part in parts]


def weighed(weights: Mapping[LevelRow, Poly], core: Core, nonzero: IsNonzero) -> Sequent:
    """The contradiction that these multiples of the rows add up to."""
    atoms = dict.fromkeys(atom for row in weights for atom in row.monomial.powers)
    pairs = tuple((row.statement, weight) for row, weight in weights.items())
    theorem = _weigh(pairs, tuple(atom.base for atom in atoms if nonzero(atom)))
    return using(theorem, *(clause.rows[row]() for row in weights if (clause := core[row])))


def by_cases(case: LevelRow, yes: Reason, no: Reason) -> Sequent:
    """From a contradiction where the row holds, and one where it fails."""
    if case.strict:
        return by_cases(case.negated(), no, yes)
    return split_order(as_product(case.small), (as_product(case.large),), yes(), no())


def by_weights(
    core: Core,
    cell: Cell,
    parts: Sequence[Outcome],
    exceptions: Mapping[Cell, Reason],
    nonzero: IsNonzero,
) -> Sequent:
    """Rows that contradict each other, except on the parts of the cell that were searched again."""
    cases = []
    for part, weights in parts or outcomes(core, cell):
        theorem = exceptions[part]() if weights is None else weighed(weights, core, nonzero)
        if weights and any(EPSILON.name in free_names(h) for h in theorem.hypotheses):
            laws = tuple(law() for row in weights if (own := core[row]) for law in own.laws)
            theorem = small_enough(theorem, EPSILON, laws, Premises((), partial(_sign_on, part)))
        if part is not cell:
            theorem = with_signs(theorem, _region(part))
        cases.append((part.splits[len(cell.splits) :], theorem))
    return covered(_region(cell), cases)


def _region(cell: Cell) -> Claim:
    return Claim(sp.true, cell.given, cell.names)


def _sign_on(cell: Cell, poly: Poly) -> Sequent:
    signs = sum({(NEGATIVE, NIL, POSITIVE)[sign + 1] for sign, _ in _split_by(poly, cell)})
    return sign_shown(has_sign(poly, signs), _region(cell))
