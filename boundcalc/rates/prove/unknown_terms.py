"""Quantities that have no formula: sequences, function values, norms and expectations.

For a proof each becomes a variable, with the facts that can be shown of it. For a refutation each
is given a concrete form, so that the path is a real instance of the claim.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Reason, using, weakened
from ...algebra.trees import INEQUALITIES
from ...core.budget import Budget, Effort
from ...kernel.rules.connectives import assume, remark
from ...kernel.rules.hidden_constants import replace_equal
from ...kernel.rules.quantifiers import instantiate, specialise
from ...kernel.rules.reading import Integers
from ...kernel.rules.vectors import gram_minor
from ...kernel.sequents import Sequent
from ...kernel.statements import Known
from ...syntax.printing.to_text import text
from ...terms.build import build, relation, substitute
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of, domain_of_claim
from ...terms.nodes import (
    BINDERS,
    Expect,
    ForAll,
    MaxOver,
    dot,
    endless_parts,
    names_in,
    norm,
    size,
)
from ..orders.closed_forms import ClosedForms
from ..orders.constant_cells import linear_root
from ..orders.monomials import Unsupported, units_in
from ..orders.obligations import closed, on_trust
from ..orders.region_pieces import RegionPiece
from ..orders.region_signs import OPAQUE, RegionSigns, quantities_in, signs_on

_UNKNOWN = (*OPAQUE, *BINDERS)
_SHORT = 40
_INDEX = Symbol("(index)")


def is_opaque(claim: Claim, formulas: tuple[Expr, ...]) -> bool:
    nodes = (*formulas, *claim.given)
    vectors = any(names_in(node) & claim.names.vectors for node in nodes)
    return vectors or any(node.has(*OPAQUE, ForAll) for node in nodes)


def with_closed_forms(
    formulas: tuple[Expr, ...], region: Claim, budget: Budget
) -> tuple[RegionPiece, ClosedForms]:
    """The formulas and hypotheses with their sums in closed form, where one is found."""
    plain = tuple(h for h in region.given if not h.has(*_UNKNOWN))
    forms = ClosedForms(Claim(sp.true, plain, region.names), budget)
    formulas = tuple(map(forms.rewrite, formulas))
    given = [h if isinstance(h, ForAll) else forms.rewrite(h) for h in region.given]
    units = units_in(*formulas, *given)
    given += [relation(unit, ">", 0) for unit in units]
    return RegionPiece(formulas, tuple(given), region.names), forms


def _proved(claim: Claim, goal: Boolean, budget: Budget) -> Reason | None:
    from ...prove.prover import prove

    return prove(claim.with_goal(goal), budget.at(Effort.QUICK))


def _linear(node: Basic, names: Names) -> Basic:
    """With sums and expectations taken apart, and their steady factors taken out."""
    if not node.has(*OPAQUE) or isinstance(node, ForAll | AppliedUndef | norm | dot):
        return node
    if isinstance(node, sp.Sum | Expect):
        body, *rest = node.args
        moving = names.random if isinstance(node, Expect) else {rest[0][0].name}
        terms = []
        for term in sp.Add.make_args(_linear(body, names)):
            factors = sp.Mul.make_args(term)
            steady = sp.Mul(*(f for f in factors if not names_in(f) & moving))
            inner = sp.Mul(*(f for f in factors if names_in(f) & moving))
            plain = isinstance(node, Expect) and inner == 1
            terms.append(steady * (1 if plain else build(node.func, inner, *rest)))
        return sp.Add(*terms)
    if isinstance(node, (sp.Piecewise, *BINDERS)):
        return node
    return build(node.func, *(_linear(arg, names) for arg in node.args))


def _places(
    hypothesis: Boolean, grounds: list[Expr], claim: Claim, signs: RegionSigns
) -> Iterator[Expr]:
    """Each index at which the hypothesis speaks of one of the quantities."""
    body, (t, lo, hi) = hypothesis.args
    places = {
        (unknown.func, n): arg
        for unknown in body.atoms(AppliedUndef, sp.Tuple)
        for n, arg in enumerate(unknown.args)
        if arg.has(t)
    }
    values = [
        linear_root(substitute(pattern, {t: _INDEX}) - unknown.args[n], _INDEX)
        for ground in grounds
        for unknown in ground.atoms(AppliedUndef, sp.Tuple)
        for pattern in (a for u in body.atoms(unknown.func) for a in u.args if a.has(t))
        for n in range(len(unknown.args))
        if (unknown.func, n) in places
    ]
    free = sp.Tuple(*grounds, *claim.given).free_symbols
    if not places:
        values = [lo, hi, *(x for x in free if x.name in claim.names.integers)]
    for value in sorted({v for v in values if v is not None}, key=sp.default_sort_key):
        inside = signs.nonnegative(value - lo) and (hi is sp.oo or signs.nonnegative(hi - value))
        # E X[t] at a random t is not the expectation of X at that t.
        drawn = body.has(Expect) and names_in(value) & claim.names.random
        if value.free_symbols <= free and claim.names.is_integer(value) and inside and not drawn:
            yield value


def _bounds(hypothesis: Boolean) -> Iterator[tuple[Symbol, Expr, Expr]]:
    """(index, quantity, bound), where the hypothesis bounds a quantity at each index."""
    if isinstance(hypothesis, ForAll):
        body, (t, _, _) = hypothesis.args
        for part in sp.And.make_args(body):
            if isinstance(part, (*INEQUALITIES, sp.Eq)):
                small, large = part.args if isinstance(part, sp.Eq) else (part.lts, part.gts)
                if small.has(*OPAQUE) and small.has(t) and not names_in(large) & _unknowns(small):
                    yield t, small, large


def _unknowns(node: Basic) -> set[str]:
    return {unknown.name for unknown in node.atoms(AppliedUndef)}


def _sizes(claim: Claim, index: Symbol | None) -> dict[Expr, Expr]:
    """A bound on the absolute value of each quantity that has one, at the index if one is given."""
    bounds = {h.lts: h.gts for h in claim.given if isinstance(h, INEQUALITIES)}
    places = () if index is None else (index, index - 1, index + 1)
    for t, small, large in (bound for h in claim.given for bound in _bounds(h)):
        bounds |= {substitute(small, {t: at}): substitute(large, {t: at}) for at in places}
    sizes = {q: b for q, b in bounds.items() if bounds.get(-q) == b}
    return {q: b for q, b in sizes.items() if not q.could_extract_minus_sign()}


def _majorised(quantity: Expr, claim: Claim) -> Iterator[Boolean]:
    """A sum or mean is at most that of the sizes of its terms, in both directions."""
    body, *frame = quantity.args
    sizes = _sizes(claim, None if isinstance(quantity, Expect) else frame[0][0])
    if isinstance(quantity, Expect):
        sizes = {q: b for q, b in sizes.items() if names_in(q) & claim.names.random}
    terms = (-t if t.could_extract_minus_sign() else t for t in sp.Add.make_args(body))
    unsigned = sp.Add(*terms)
    if (bounded := substitute(unsigned, sizes)) != unsigned:
        for sign in (1, -1):
            yield relation(sign * quantity, "<=", build(quantity.func, bounded, *frame))


def _facts_about(quantity: Expr, others: list[Expr], claim: Claim) -> Iterator[Boolean]:
    """Relations that may hold; the prover is asked to confirm each."""
    if isinstance(quantity, sp.Sum | MaxOver):
        body, limit = quantity.args
        bounded = body
        for t, small, large in (bound for h in claim.given for bound in _bounds(h)):
            for shift in (0, -1, 1):
                at = {t: limit[0] + shift}
                bounded = substitute(bounded, {substitute(small, at): substitute(large, at)})
        if bounded != body:
            yield relation(quantity, "<=", build(quantity.func, bounded, limit))
    if isinstance(quantity, sp.Sum | MaxOver | Expect):
        yield from _majorised(quantity, claim)
    if isinstance(quantity, dot):
        for sign in (1, -1):
            yield relation(sign * quantity, "<=", sp.Mul(*map(norm, quantity.args)))
    if isinstance(quantity, norm) and quantity.args[0].is_Add:
        yield relation(quantity, "<=", sp.Add(*map(norm, quantity.args[0].args)))
    for other in others:
        if other == quantity or not _unknowns(other) & _unknowns(quantity):
            continue
        if isinstance(quantity, sp.Sum) and isinstance(other, sp.Sum):
            body, (k, lo, hi) = quantity.args
            weight = body / substitute(other.args[0], {other.args[1][0]: k})
            weight = sp.S.One if weight.has(*OPAQUE) else weight
            for end in dict.fromkeys(substitute(weight, {k: end}) for end in (lo, hi)):
                yield relation(quantity, "<=", end * other)
        elif isinstance(other, MaxOver | sp.Sum) and not isinstance(quantity, BINDERS):
            yield relation(quantity, "<=", other)


class Abstraction(NamedTuple):
    """A scalar problem that implies a claim's, and the way back."""

    piece: RegionPiece
    meanings: dict[Symbol, Expr]  # the quantity that each new variable is
    closed_forms: dict[Expr, Expr]
    sources: dict[Boolean, Reason]  # what each of the piece's hypotheses was, in their order

    def restored(self, reason: Reason, claim: Claim) -> Sequent:
        """From the reason for the piece, the theorem for the claim."""
        piece, theorem, integers = self.piece, reason(), claim.names.integers
        if signs_on(piece.given, piece.names).nonnegative(piece.formulas[1]):
            theorem = closed(theorem, piece.region, domain_of(piece.claim.goal, piece.names))
        lemmas = []
        for hypothesis, source in zip(piece.given, self.sources.values(), strict=False):
            if any(map(Known(hypothesis).shows, theorem.hypotheses)):
                lemmas.append(_carried(source(), substitute(hypothesis, self.meanings), integers))
        if self.meanings:
            theorem = instantiate(theorem, tuple(self.meanings.items()), integers)
        theorem = using(_carried(theorem, claim.goal, integers, back=True), *lemmas)
        known, forms = Known(*claim.given, *domain_of_claim(claim)), self.closed_forms
        needs = (h for h in theorem.hypotheses if isinstance(h, Boolean) and not known.shows(h))
        if about_sums := sorted((h for h in needs if units_in(h) or h.has(*forms)), key=str):
            theorem = using(theorem, *(on_trust("order of a sum", claim, h) for h in about_sums))
            for total, form in forms.items():
                plain = substitute(form, dict.fromkeys(units_in(form), 1))
                words = "{} equals {}" if plain == form else "{} has the order of {}"
                theorem = remark(theorem, words, (total, plain))
        return theorem


def _carried(theorem: Sequent, wanted: Boolean, integers: Integers, back: bool = False) -> Sequent:
    """The same relation between sides that are written in another way."""
    if theorem.statement == wanted:
        return theorem
    if not (back or wanted.is_Relational):
        return assume(wanted)
    old, new = (wanted, theorem.formula) if back else (theorem.formula, wanted)
    sides = dict(zip(old.args, new.args, strict=True))
    changed = [side for side in sides if sides[side] != side]
    # A side that holds the other is replaced by itself, which keeps it whole.
    pairs = tuple(pair for pair in sides.items() if pair[0].has(*changed))
    return replace_equal(theorem, old, pairs, integers)


def abstracted(formulas: tuple[Expr, ...], claim: Claim, budget: Budget) -> Abstraction:
    names = claim.names
    plain: dict[Boolean, Reason] = {
        h: partial(assume, h) for h in claim.given if not isinstance(h, ForAll)
    }
    if not is_opaque(claim, formulas):
        piece, forms = with_closed_forms(formulas, replace(claim, given=tuple(plain)), budget)
        return Abstraction(*_named(piece), forms.used, plain)
    signs = signs_on(claim.given, names)

    def quantities() -> list[Expr]:
        nodes = (_linear(node, names) for node in (*formulas, *plain))
        return list(
            dict.fromkeys(q for node in nodes for q in quantities_in(node) if q.has(*OPAQUE))
        )

    for _ in range(2):
        grounds = [*quantities(), *formulas]
        for hypothesis in claim.given:
            if isinstance(hypothesis, ForAll):
                for value in _places(hypothesis, grounds, claim, signs):
                    body = substitute(hypothesis.args[0], {hypothesis.args[1][0]: value})
                    for part in sp.And.make_args(body):
                        plain.setdefault(part, partial(_instance, hypothesis, value, part, names))
    wanted = [q for f in formulas[:1] for q in quantities_in(_linear(f, names)) if q.has(*OPAQUE)]
    known = quantities()
    thorough = budget.effort > Effort.QUICK
    for quantity in dict.fromkeys(wanted) if thorough else ():
        facts = dict.fromkeys(_facts_about(quantity, known, claim))
        plain |= {h: reason for h in facts if (reason := _proved(claim, h, budget))}
    short = Claim(sp.true, tuple(h for h in claim.given if size(h) <= _SHORT), names)
    for quantity in (q for q in quantities() if not names.is_vector(q)):
        sign = relation(quantity, ">=", 0)
        if isinstance(quantity, norm):
            plain.setdefault(sign, partial(gram_minor, quantity.args, names))
        elif signs.nonnegative(quantity):
            plain[sign] = partial(assume, sign)
        elif thorough and isinstance(quantity, (Expect, *BINDERS)):
            plain |= {sign: reason} if (reason := _proved(short, sign, budget)) else {}
    sources = {
        h: reason
        for h, reason in plain.items()
        if not h.has(ForAll) and not any(map(names.is_vector, h.args))
    }
    scalar = Claim(sp.true, tuple(_linear(h, names) for h in sources), names)
    piece, forms = with_closed_forms(tuple(_linear(f, names) for f in formulas), scalar, budget)
    return Abstraction(*_by_differences(*_named(piece)), forms.used, sources)


def _instance(hypothesis: ForAll, place: Expr, part: Boolean, names: Names) -> Sequent:
    return weakened(specialise(assume(hypothesis), place, names), part)


def _by_differences(
    piece: RegionPiece, meanings: dict[Symbol, Expr]
) -> tuple[RegionPiece, dict[Symbol, Expr]]:
    """Where two quantities matter only through their difference, one variable stands for that."""
    for a, b in permutations(meanings, 2):
        nodes = [node for node in (*piece.formulas, *piece.given) if node.has(a, b)]
        if not nodes:
            continue
        if any(add.coeff(a).is_positive and add.has(b) for n in nodes for add in n.atoms(sp.Add)):
            formulas, given = (
                tuple(substitute(node, {a: a + b}) for node in group)
                for group in (piece.formulas, piece.given)
            )
            if size(sp.Tuple(*formulas, *given)) < size(sp.Tuple(*piece.formulas, *piece.given)):
                varying = set() if b.name in piece.names.constants else {a.name}
                names = replace(piece.names, constants=piece.names.constants - varying)
                piece = RegionPiece(formulas, given, names)
                meanings = meanings | {a: meanings[a] - meanings[b]}
    return piece, meanings


def _named(piece: RegionPiece) -> tuple[RegionPiece, dict[Symbol, Expr]]:
    """The piece with a variable for each quantity that has no formula."""
    names, symbols = piece.names, dict[Expr, Symbol]()
    replacements = {}
    for quantity in (q for node in (*piece.formulas, *piece.given) for q in quantities_in(node)):
        # Sums that differ only in the name of their index are one quantity.
        key = quantity.as_dummy() if isinstance(quantity, sp.Sum) else quantity
        replacements[quantity] = symbol = symbols.setdefault(key, Symbol(f"({text(quantity)})"))
        # An endless sum or extremum may be infinite.
        constant = names_in(quantity) <= piece.names.constants and not endless_parts(quantity)
        names = names.adding(constants=[symbol.name] if constant else [])
    formulas = tuple(substitute(formula, replacements) for formula in piece.formulas)
    given = tuple(substitute(h, replacements) for h in piece.given)
    meanings = {symbol: quantity for quantity, symbol in replacements.items()}
    return RegionPiece(formulas, given, names), meanings


def realised(
    formulas: tuple[Expr, ...], claim: Claim, budget: Budget, *, negative: bool = False
) -> tuple[RegionPiece, dict[str, Expr]]:
    """One instance of the claim in real numbers, and the formula that each unknown was given.

    Vectors have one dimension and random quantities are certain. A sequence equals its bound, if
    it has one, or else is constant; one that is used only at separate places is free at each.
    If `negative`, one that is bounded only from above is a negative constant instead.
    """
    names = claim.names
    nodes = [_in_one_dimension(node) for node in (*formulas, *claim.given)]
    chosen: dict[str, Expr] = {}
    constants: set[str] = set()
    negated = False
    for name in sorted(set().union(*map(_unknowns, nodes))):
        uses = sorted(
            {u for node in nodes for u in node.atoms(AppliedUndef) if u.name == name},
            key=sp.default_sort_key,
        )
        if not uses:
            continue
        if name in names.integers:
            raise Unsupported
        bound_inside = any(b.has(u) for node in nodes for b in node.atoms(*BINDERS) for u in uses)
        if bound_inside:
            rule, free = _form_of(uses[0], nodes)
            if negative and not free and _is_free_below(uses[0], nodes):
                free = Symbol(f"u#{name}")
                rule = sp.Lambda(rule.variables, -free)
                nodes.append(relation(free, ">=", 0))
                negated = True
            values: dict[Basic, Basic] = {uses[0].func: rule}
            chosen[text(uses[0].func(*rule.variables))] = rule.expr
            fresh = [free] if free else []
        else:
            values = {use: Symbol(text(use)) for use in uses}
            fresh = list(values.values())
            nodes += [
                build(sp.Or, *(relation(x, "!=", y) for x, y in zip(a.args, b.args, strict=True)))
                for a, b in combinations(uses, 2)
            ]
        if name in names.constants:
            if bound_inside and not free:
                raise Unsupported
            constants |= {x.name for x in fresh}
        nodes = [substitute(node, values) for node in nodes]
    if negative and not negated:
        raise Unsupported
    scalar = Names(integers=names.integers, constants=names.constants | constants)
    given = nodes[len(formulas) :]
    given = [h.args[0] if isinstance(h, ForAll) and not _uses_index(h) else h for h in given]
    region = Claim(sp.true, tuple(h for h in given if not h.has(ForAll)), scalar)
    if not all(_proved(region, h, budget) for h in given if h.has(ForAll)):
        raise Unsupported
    piece, _ = with_closed_forms(tuple(nodes[: len(formulas)]), region, budget)
    if sp.Tuple(*piece.formulas, *piece.given).has(*_UNKNOWN):
        raise Unsupported
    return piece, chosen


def _uses_index(binder: Basic) -> bool:
    return binder.args[1][0] in binder.args[0].free_symbols


def _is_free_below(use: Expr, nodes: list[Basic]) -> bool:
    """Whether each hypothesis about all its entries has it alone on the smaller side."""
    parts = (p for h in nodes if isinstance(h, ForAll) for p in sp.And.make_args(h.args[0]))
    about = (part for part in parts if part.has(use.func))
    return all(isinstance(p, INEQUALITIES) and p.lts.func == use.func for p in about)


def _form_of(use: Expr, nodes: list[Basic]) -> tuple[sp.Lambda, Symbol | None]:
    """A formula for an unknown that is used under an index, and its free value if it has one."""
    k = Symbol("k") if not sp.Tuple(*nodes).has(Symbol("k")) else Symbol("index")
    for t, small, large in (bound for node in nodes for bound in _bounds(node)):
        base, exponent = small.as_base_exp()
        entry = base.args[0] if isinstance(base, sp.Abs) else base
        own = entry.func == use.func and len(entry.args) == 1 and (entry.args[0] - t).is_Integer
        if own and not large.has(*OPAQUE) and exponent.is_Rational and exponent > 0:
            value = substitute(large, {t: k - (entry.args[0] - t)}) ** (1 / exponent)
            return sp.Lambda(k, value), None
    places = [k, *(Symbol(f"{k.name}_{n}") for n in range(2, len(use.args) + 1))]
    free = Symbol(f"u#{use.name}")
    return sp.Lambda(tuple(places), free), free


def _in_one_dimension(node: Basic) -> Basic:
    if not node.has(norm, dot, Expect):
        return node
    if isinstance(node, sp.Piecewise):
        return build(sp.Piecewise, *(tuple(map(_in_one_dimension, b)) for b in node.args))
    args = [_in_one_dimension(arg) for arg in node.args]
    if isinstance(node, Expect):
        return args[0]
    return build({norm: sp.Abs, dot: sp.Mul}.get(node.func, node.func), *args)
