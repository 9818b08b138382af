"""From a search that found no levels to the kernel's theorem that there are none."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import sympy as sp

from ...algebra.reasons import Reason, using
from ...kernel.magnitudes import Below
from ...kernel.polynomials import Poly
from ...kernel.rules.hidden_constants import small_enough
from ...kernel.rules.orders import weigh
from ...kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from ...kernel.statements import free_names, has_sign
from ...kernel.theorems import Premises, Theorem
from ...terms.claims import Claim
from .constant_cells import Cell
from .monomials import EPSILON, Clause, LevelRow, OrderAtom
from .obligations import covered, sign_shown, with_signs
from .parametric import Outcome, outcomes, split_by

# The cases of one search end in the same few contradictions.
_weigh = lru_cache(maxsize=1024)(weigh)


class Setting(NamedTuple):
    """The rows that hold at one place in the search, and which atoms are known not to be zero."""

    rows: Mapping[LevelRow, Reason]
    nonzero: Callable[[OrderAtom], bool]
    laws: Mapping[LevelRow, tuple[Reason, Reason]]

    def knowing(self, clause: Clause, rows: Sequence[LevelRow]) -> "Setting":
        assert clause.grounds
        added = {row: partial(clause.grounds.row, row, rows) for row in rows}
        return Setting({**added, **self.rows}, self.nonzero, {**clause.grounds.laws, **self.laws})

    def weighed(self, weights: Mapping[LevelRow, Poly]) -> Theorem:
        """The contradiction that these multiples of the rows add up to."""
        theorems = [self.rows[row]() for row in weights]
        rows = [row for theorem in theorems if isinstance(row := theorem.statement, Below)]
        atoms = dict.fromkeys(atom for row in weights for atom in row.monomial.powers)
        pairs = tuple(zip(rows, weights.values(), strict=True))
        theorem = _weigh(pairs, tuple(atom.base for atom in atoms if self.nonzero(atom)))
        return using(theorem, *(lemma for lemma in theorems if lemma.rule != "assume"))


Refutation = Callable[[Setting], Theorem]


def by_cases(
    clause: Clause, branches: Sequence[tuple[Sequence[LevelRow], Refutation]], setting: Setting
) -> Theorem:
    assert clause.grounds
    assert clause.grounds.join
    return clause.grounds.join([each(setting.knowing(clause, rows)) for rows, each in branches])


def by_weights(
    core: Sequence[LevelRow],
    cell: Cell,
    parts: Sequence[Outcome],
    exceptions: Mapping[Cell, Refutation],
    setting: Setting,
) -> Theorem:
    """Rows that contradict each other, except on the parts of the cell that were searched again."""
    cases = []
    for part, weights in parts or outcomes(core, cell):
        theorem = exceptions[part](setting) if weights is None else setting.weighed(weights)
        if any(EPSILON.name in free_names(h) for h in theorem.hypotheses):
            laws = tuple(law() for row in weights or () for law in setting.laws.get(row, ()))
            theorem = small_enough(theorem, EPSILON, laws, Premises((), partial(_sign_on, part)))
        if part is not cell:
            theorem = with_signs(theorem, _region(part))
        cases.append((part.splits[len(cell.splits) :], theorem))
    return covered(_region(cell), cases)


def _region(cell: Cell) -> Claim:
    return Claim(sp.true, cell.given, cell.names)


def _sign_on(cell: Cell, poly: Poly) -> Theorem:
    signs = sum({(NEGATIVE, NIL, POSITIVE)[sign + 1] for sign, _ in split_by(poly, cell)})
    return sign_shown(has_sign(poly, signs), _region(cell))
