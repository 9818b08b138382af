"""The shortest formula of the same order."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import TypeVar

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ...core.budget import Budget, Effort
from ...core.errors import BoundcalcError, unknown_name
from ...syntax.printing.to_text import text
from ...terms.build import build, cases, substitute
from ...terms.claims import Claim
from ...terms.domains import domain_of
from ...terms.nodes import names_in
from ..order_claims import confirmed, shown
from ..orders.exponentials import learn_exponents
from ..orders.monomials import Kind, Order, Unsupported, atoms_in, is_unit, units_in
from ..orders.range_ends import by_continuity, is_delicate, leading_terms, learn_cancellations
from ..orders.region_pieces import RegionPiece, scale_of, split, unbranched
from ..orders.region_signs import signs_on
from ..orders.scale import Fork, Scale, sign_cases
from ..orders.term_orders import order_of
from ..orders.writing_out import factored, reading_length
from ..prove.big_o import magnitude
from ..prove.domination import Domination
from ..prove.named_constants import revealed, without_o
from ..prove.unknown_terms import abstracted
from .log_factors import only_logs_fall, without_logs
from .shortening import shortened

_Found = TypeVar("_Found")
_MOST_CASES = 40


def confirmed_rate(
    expr: Expr, region: Claim, budget: Budget, logs: bool = True, keep: Iterable[str] = ()
) -> Expr:
    """`simplify_rate`, with the constants in `keep` visible, once the kernel has confirmed it."""
    keep = [str(name) for name in keep]
    present = set().union(*map(names_in, (expr, *region.given))) | region.names.constants
    for name in keep:
        if name not in present:
            raise unknown_name("name", name, sorted(present))
    names = replace(region.names, constants=region.names.constants - set(keep))
    region = replace(region, names=names)
    rate = simplify_rate(expr, region, budget, logs)
    if logs and not has_order(without_o(expr), rate, region, budget):
        raise BoundcalcError(f"the order of {text(expr)} could not be confirmed")
    return rate


def size_of(expr: Expr, region: Claim) -> Expr:
    return magnitude(expr, signs_on(region.given, region.names))


def has_order(expr: Expr, rate: Expr, region: Claim, budget: Budget) -> bool:
    size = size_of(expr, region)
    return rate == size or all(
        confirmed(a, b, region, budget) for a, b in permutations((size, rate))
    )


def simplify_rate(expr: Expr, region: Claim, budget: Budget, logs: bool = True) -> Expr:
    """The order of |expr|. A constant that may be zero stays in it, where that matters."""
    piece, meanings = scalar_piece((without_big_o(expr, region, budget),), region, budget)

    def shortest(part: RegionPiece, scale: Scale) -> Expr:
        order = rate_of(_by_series(part, scale), scale, logs)
        with suppress(Unsupported):
            return formula_for(order, scale)
        split_at_zero(order)
        raise Unsupported

    try:
        found = in_each_case(piece, budget, shortest)
    except Unsupported:
        raise BoundcalcError(f"the order of {text(expr)} could not be worked out") from None
    rate = merged(found, budget)
    if rate.has(sp.Piecewise) and logs and not units_in(piece.formulas[0]):
        rate = min(rate, size_of(piece.formulas[0], piece.region), key=reading_length)
    return substitute(_without_idle_terms(rate, piece.region, budget), meanings)


def _without_idle_terms(rate: Expr, region: Claim, budget: Budget) -> Expr:
    """A hypothesis between constants that may be zero can cover a term, in each case of them."""
    signs = signs_on(region.given, region.names)
    doubtful = {x for x in rate.free_symbols if x.name in region.names.constants}
    doubtful = {x for x in doubtful if not signs.nonzero(x)}
    for term in sorted(sp.Add.make_args(rate), key=reading_length, reverse=True):
        idle = term != rate and term.has(*doubtful)
        if idle and shown(term, rate - term, region, budget.at(Effort.QUICK)):
            rate -= term
    return rate


def without_big_o(expr: Expr, region: Claim, budget: Budget) -> Expr:
    """With h for O(h), which is the worst case only if nothing cancels it or divides by it."""
    plain = without_o(expr)
    if plain != expr and not confirmed(build(sp.Abs, expr), build(sp.Abs, plain), region, budget):
        raise BoundcalcError(
            f"{text(expr)} has no one order: it is not shown to be largest where each O(h) is h"
        )
    return plain


def logs_can_go(expr: Expr, over: Iterable[sp.Symbol], region: Claim, budget: Budget) -> bool:
    """Whether the Õ form still shows each way in which the formula falls with these variables."""
    piece, _ = scalar_piece((expr,), region, budget)

    def hides(part: RegionPiece, scale: Scale) -> bool:
        order = order_of(part.formulas[0], scale)
        return any(only_logs_fall(order, x, scale) for x in over)

    try:
        return not any(found for _, found in in_each_case(piece, budget, hides))
    except Unsupported:
        return False


def _by_series(piece: RegionPiece, scale: Scale) -> Expr:
    """In one variable, the leading term at an end of the range, if that is the order throughout."""
    (expr,) = piece.formulas
    for term in leading_terms(expr, scale) if is_delicate(expr, scale) else ():
        pairs = ((expr, term), (term, expr))
        if all(by_continuity(*pair, scale_of(piece, scale.budget)) for pair in pairs):
            return term
    return expr


def scalar_piece(
    formulas: tuple[Expr, ...], region: Claim, budget: Budget
) -> tuple[RegionPiece, dict[sp.Symbol, Expr]]:
    """The formulas in real variables alone, and what each new variable stands for."""
    explicit, _, _ = revealed(region)
    return abstracted(tuple(map(without_o, formulas)), explicit, budget)[:2]


def in_each_case(
    piece: RegionPiece, budget: Budget, work: Callable[[RegionPiece, Scale], _Found]
) -> list[tuple[RegionPiece, _Found]]:
    """The work's result on each of the parts that it needs the region split into."""
    quick = budget.at(Effort.QUICK)
    pending = unbranched(piece.tidied(), quick)
    found: list[tuple[RegionPiece, _Found]] = []
    for _ in range(_MOST_CASES):
        if not pending:
            return found
        part = pending.pop(0)
        try:
            found.append((part, work(part, scale_of(part, quick))))
        except Fork as fork:
            parts = split(part, fork.cases, budget)
            pending = [p for each in parts for p in unbranched(each, quick)] + pending
    raise Unsupported


def split_at_zero(order: Order) -> None:
    """Ask for cases, if the order holds a constant that may be zero."""
    for atom in atoms_in(order):
        if atom.kind is Kind.CONSTANT:
            raise Fork(sign_cases(atom.formula))


def rate_of(expr: Expr, scale: Scale, logs: bool = True) -> Order:
    """The shortest order."""
    order = order_of(expr, scale)
    atoms = list(atoms_in(order))
    if any(atom.kind is Kind.EXP for atom in atoms):
        learn_exponents(scale)
    if any(atom.kind is Kind.PLAIN and not atom.formula.is_Atom for atom in atoms):
        scale.thorough = True
        learn_cancellations(scale)
        scale.thorough = False
    return shortened(order if logs else without_logs(order, scale), scale)


def formula_for(order: Order, scale: Scale) -> Expr:
    """The order as a formula, which is read back to confirm it."""
    formula = factored(order, scale)
    hidden = any(x.is_Dummy or is_unit(x) or "#" in x.name for x in formula.free_symbols)
    try:
        if not hidden and not any(
            next(scale.exceptions(small, large), None)
            for small, large in permutations((order_of(formula, scale), order))
        ):
            return formula
    except Fork:
        pass
    raise Unsupported


def merged(found: list[tuple[RegionPiece, Expr]], budget: Budget, exactly: bool = False) -> Expr:
    """One formula, with cases only where none serves for both: by its order, or `exactly`."""
    if len(found) == 1:
        return found[0][1]
    formulas = sorted(dict.fromkeys(formula for _, formula in found), key=reading_length)
    serves: dict[Expr, list[int]] = {}
    for formula in formulas:
        serves[formula] = [
            n
            for n, (piece, own) in enumerate(found)
            if formula == own or (not exactly and _serves(formula, piece, own, budget))
        ]
        if len(serves[formula]) == len(found):
            return formula
    branches: list[tuple[Expr, Boolean]] = []
    for n, (piece, _) in enumerate(found):
        best = max((f for f in formulas if n in serves[f]), key=lambda f: len(serves[f]))
        condition = _condition(piece, [p for p, _ in found[:n]])
        if branches and branches[-1][0] == best:
            condition = _either(branches.pop()[1], condition, piece)
        branches.append((best, condition))
    return cases(*branches[:-1], (branches[-1][0], True))


def _condition(piece: RegionPiece, earlier: list[RegionPiece]) -> Boolean:
    """What sets the piece apart, once the earlier cases are ruled out."""
    passed = {p.conditions[-1].negated for p in earlier if p.conditions[-1].is_Relational}
    own = [c for c in piece.conditions[:-1] if c not in passed] + list(piece.conditions[-1:])
    return build(sp.And, *own) if len(own) > 1 else own[0]


def _either(first: Boolean, second: Boolean, piece: RegionPiece) -> Boolean:
    if signs_on((first,), piece.names).holds(second):
        return second
    return build(sp.Or, first, second)


def _serves(formula: Expr, piece: RegionPiece, own: Expr, budget: Budget) -> bool:
    formula = substitute(formula, piece.solved)
    if formula == own:
        return True
    signs = signs_on(piece.given, piece.names)
    if formula.has(sp.nan, sp.zoo) or not all(map(signs.holds, domain_of(formula, piece.names))):
        return False
    return signs.nonnegative(formula) and all(
        Domination(budget.at(Effort.QUICK)).prove(replace(piece, formulas=pair))
        for pair in ((formula, own), (own, formula))
    )
