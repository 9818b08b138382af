"""The order of a sum whose terms may cancel."""

from collections.abc import Container, Iterable, Iterator

import sympy as sp
from sympy import Basic, Expr

from ...algebra.trees import INEQUALITIES
from ...terms.build import build, power
from ...terms.nodes import size
from .monomials import ONE, Clause, Kind, Measure, Monomial, OrderAtom, at_most
from .order_rules import Lemmas, facts_of, itself, linked, of_product, outweighed, trusted
from .region_signs import short_ones
from .scale import MARGIN, Scale, branch_cases

# Algebra is tried on formulas of at most this many nodes.
_SMALL_FORMULA = 90


def order_of_difference(expr: Expr, scale: Scale) -> Measure:
    for sign in (1, -1):
        if (order := _with_margin(expr, sign, scale)) is not None:
            return order
    if size(expr) <= _SMALL_FORMULA:
        for rewriting in (_joined_logarithms, _factored, _difference_of_two):
            if (other := rewriting(expr, scale)) is not None and other not in (expr, -expr):
                order = scale.order_of(other)
                if expr in scale.atoms:
                    break
                if rewriting is _difference_of_two:
                    return trusted("standard orders", expr, order, scale)
                return of_product(expr, [order], scale)
    return unresolved(expr, scale)


def parts_of(expr: Expr, scale: Scale) -> tuple[Expr, Expr] | None:
    """(p, n), both non-negative, with expr = p − n."""
    signed = [(term, scale.sign(term)) for term in sp.Add.make_args(expr)]
    if any(sign is None for _, sign in signed):
        return None
    positive = sp.Add(*(term for term, sign in signed if sign == 1))
    return positive, positive - expr


def _with_margin(expr: Expr, sign: int, scale: Scale) -> Measure | None:
    """The order of the part of this sign, if the rest is shown to cancel only a fraction of it."""
    if (parts := parts_of(sign * expr, scale)) is None or scale.signs.nonnegative(-sign * expr):
        return None
    positive, negative = parts
    own = itself(expr, scale)

    def like_its_gain(*lower: Lemmas) -> Measure:
        gain = scale.order_of(positive)
        return linked(expr, gain, scale, outweighed([(-sign, own)], [(1, gain)]), *lower)

    if scale.nonnegative(positive - MARGIN * negative):
        return like_its_gain(outweighed([(-1, scale.order_of(positive))], [(sign * MARGIN.p, own)]))
    for _, rest in _slacks(sign * expr, scale):
        for part in map(scale.order_of, parts) if scale.positive(rest) else ():
            if scale.shows(part, floor := scale.order_of(rest)):
                loss = part if part.term == negative else itself(negative, scale)
                return like_its_gain(
                    outweighed([(-1, floor)], [(sign, own)]),
                    outweighed([(-1, scale.order_of(positive))], [(sign, own), (1, loss)]),
                    scale.lemmas(part, floor),
                )
    return None


def _slacks(expr: Expr, scale: Scale) -> Iterator[tuple[Expr, Expr]]:
    """The formula as slack + rest, both non-negative, where a hypothesis gives the slack."""
    for hypothesis in short_ones(scale.region.given) if size(expr) <= _SMALL_FORMULA else ():
        if not isinstance(hypothesis, INEQUALITIES):
            continue
        gap = hypothesis.gts - hypothesis.lts
        for pivot in gap.args if gap.is_Add else ():
            for term in expr.args:
                if set(scale.variables(pivot)) & term.free_symbols:
                    factor = term / pivot
                    defined = factor.is_Rational or scale.signs.nonzero(pivot)
                    if defined and scale.signs.nonnegative(factor):
                        rest = expr - sp.Add(*(factor * part for part in gap.args))
                        if rest and all(map(scale.signs.nonnegative, _grouped(rest, scale))):
                            yield factor * gap, rest


def _grouped(expr: Expr, scale: Scale) -> list[Expr]:
    """The terms, with those that differ by a constant factor added up."""
    groups: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(expr):
        constant, rest = term.as_independent(*scale.variables(term), as_Add=False)
        constant, rest = (term, sp.S.One) if scale.is_constant(term) else (constant, rest)
        groups[rest] = groups.get(rest, 0) + constant
    return [constant * rest for rest, constant in groups.items()]


def _joined_logarithms(expr: Expr, scale: Scale) -> Expr | None:
    factors = []
    for term in expr.args:
        weight, rest = term.as_independent(*scale.variables(expr), as_Add=False)
        if isinstance(rest, sp.log):
            factors.append(power(rest.args[0], weight))
        elif rest == 1:
            factors.append(build(sp.exp, weight))
        else:
            return None
    return sp.log(sp.Mul(*factors), evaluate=False) if len(expr.atoms(sp.log)) > 1 else None


def _factored(expr: Expr, scale: Scale) -> Expr | None:
    """The formula as a product, or as a sum in which something has cancelled."""
    if any(p.exp.is_Integer and abs(p.exp) > 12 for p in expr.atoms(sp.Pow) if p.base.is_Add):
        return None
    # Everything but sums, products and whole powers is hidden, since SymPy would rewrite it.
    hidden: dict[Expr, Expr] = {}

    def hide(node: Basic) -> Basic:
        if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
            return node.func(*map(hide, node.args))
        return node if node.is_Atom else hidden.setdefault(node, sp.Dummy())

    factored = sp.factor(hide(expr)).xreplace({dummy: node for node, dummy in hidden.items()})
    if factored.is_Add and len(factored.args) >= len(expr.args):
        return None
    return factored


def _difference_of_two(expr: Expr, scale: Scale) -> Expr | None:
    """|a − b| ≍ (a + b)·min(1, |log(a/b)|), where a and b are positive products of powers."""
    if len(expr.args) != 2 or (parts := parts_of(expr, scale)) is None:
        return None
    a, b = parts
    factors = [f.as_base_exp() for f in sp.Mul.make_args(a / b)]
    exponents = [e for base, e in factors if not (scale.is_constant(base) and scale.is_constant(e))]
    if not (a and b) or all(e.is_Integer for e in exponents):
        return None
    if all(map(scale.is_constant, exponents)) and all(scale.nonnegative(f) for f, _ in factors):
        unit = min(exponents, key=lambda e: (not e.is_Rational, size(e), abs(e.as_coeff_Mul()[0])))
        if all(e.is_Rational for e in exponents):
            unit = sp.gcd_list(exponents)
        unit = -unit if scale.positive(-unit) else unit
        if not all(sp.cancel(e / unit).is_Integer for e in exponents):
            return None
        if not scale.positive(unit):
            scale.ask_sign(unit)
            return None
        if not scale.positive(a + b):
            scale.ask_sign(a + b)
            return None
        p, q = (
            sp.Mul(*(power(f, sp.cancel(e / unit)) for f, e in map(_base_exp, sp.Mul.make_args(c))))
            for c in sp.fraction(a / b)
        )
        return (a + b) * (p - q) / (p + q) if scale.positive(q) else None
    if not (scale.positive(a) and all(scale.positive(base) for base, _ in factors)):
        return None
    logarithm = sp.Add(*(e * sp.log(base) for base, e in factors))
    return (a + b) * build(sp.Min, 1, build(sp.Abs, logarithm))


def _base_exp(factor: Expr) -> tuple[Expr, Expr]:
    return (factor, sp.S.One) if factor.is_Rational else factor.as_base_exp()


def unresolved(expr: Expr, scale: Scale) -> Measure:
    """An atom for a formula, with what is known of it."""
    if expr in scale.atoms:
        return linked(expr, (Monomial.of(scale.atoms[expr]),), scale)
    if -expr in scale.atoms:
        return of_product(expr, [scale.order_of(-sp.S.One), unresolved(-expr, scale)], scale)
    sign = scale.sign(expr)
    formula = sign * expr if sign else build(sp.Abs, expr)
    atom = scale.atoms[expr] = OrderAtom(Kind.PLAIN, formula, term=expr)
    own = unresolved(expr, scale)
    if sign is None or not scale.positive(sign * expr):
        scale.ask_sign(expr)
    elif scale.names.is_integer(expr):
        atom.facts += at_most(
            (ONE,), own, outweighed([(-1, scale.order_of(sp.S.One))], [(sign, own)])
        )
        atom.learn_trend(*atom.facts)
    if expr.is_Add:
        atom.facts += _related_to_terms(own, sign, scale)
    return own


def _related_to_terms(own: Measure, sign: int | None, scale: Scale) -> Iterator[Clause]:
    side = sign or 1
    expr = side * own.term
    signs = {term: scale.sign(term) for term in _grouped(expr, scale)}

    def balanced(
        lesser: Iterable[Expr | None], losses: Container[Expr | None], way: int
    ) -> list[Clause]:
        """The terms less the whole add up to 0; None stands for the whole."""
        parts = [(way, scale.order_of(term)) for term in signs]
        lost = [(w, part) for w, part in parts if part.term in losses]
        gained = [(w, part) for w, part in parts if part.term not in losses]
        (lost if None in losses else gained).insert(0, (-way * side, own))
        small = [own if term is None else scale.order_of(term) for term in lesser]
        return facts_of(small, [part for _, part in gained], outweighed(lost, gained, "="), scale)

    yield from balanced([None], [None], 1)
    for term, own_sign in signs.items():
        alike = [t for t, s in signs.items() if t == term or (s is not None and s == own_sign)]
        yield from balanced([term], alike, -(own_sign or 1))
        if own_sign is None:
            scale.ask_sign(term)
    for piecewise in sorted(expr.atoms(sp.Max, sp.Min, sp.Abs), key=sp.default_sort_key):
        scale.questions.setdefault(piecewise, branch_cases(piecewise))
    if not sign:
        return
    losses = [None, *(term for term, own_sign in signs.items() if own_sign == -1)]
    if scale.positive(expr) or any(scale.positive(term) for term in signs if term not in losses):
        yield from balanced(losses, losses, 1)
    for slack, rest in _slacks(expr, scale):
        if scale.positive(rest):
            both = [scale.order_of(slack), scale.order_of(rest)]
            whole = outweighed([(-side, own)], [(1, part) for part in both], "=")
            each = outweighed([(-1, part) for part in both], [(side, own)], "=")
            yield from facts_of([own], both, whole, scale) + facts_of(both, [own], each, scale)
