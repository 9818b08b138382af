"""The orders of exponentials, variable powers and factorials.

An exponent matters exactly, not only up to a factor. So it is written as a sum of constants times
products, and exp of each product is an atom.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Later, using
from ...algebra.trees import INEQUALITIES
from ...core.budget import Effort
from ...kernel.magnitudes import alone, below
from ...kernel.rules.orders import bounded_log, compare, log_of_exp
from ...kernel.sequents import Sequent
from ...prove.scalar import prove_scalar
from ...terms import nodes
from ...terms.build import build, power, relation
from .log_laws import LogOrder
from .monomials import (
    ONE,
    Clause,
    Kind,
    Measure,
    Monomial,
    Order,
    OrderAtom,
    Unsupported,
    at_most,
    canonical,
    equivalent,
    has_remainder,
    measure,
)
from .obligations import unchecked
from .order_rules import as_one, itself, linked, no_larger, of_power, of_product, trusted
from .region_signs import short_ones
from .scale import Fork, Scale, branch_cases, sign_cases

# Σ constant·product, as a map from each product to its constant.
Terms = dict[Expr, Expr]
_STANDARD = "standard orders"
_MOST_TERMS = 40
_MOST_PAIRED = 6
_CROWD = 14  # with more exponentials than this, further facts only slow the search


def order_of_growth(expr: Expr, scale: Scale) -> Measure:
    order: Order
    if isinstance(expr, sp.factorial | sp.binomial):
        order = scale.order_of(_with_gamma(expr, scale))
        if isinstance(expr, sp.binomial):
            _learn_binomial(order, expr.args[0], expr.args[1], scale)
        return trusted(_STANDARD, expr, order, scale)
    if isinstance(expr, sp.gamma):
        x = expr.args[0]
        is_small = scale.shows(scale.order_of(x), (ONE,))
        order = scale.order_of(1 / x) if is_small else exp_order(_log_gamma(x, scale), scale)
        return trusted(_STANDARD, expr, order, scale)
    if isinstance(expr, sp.exp):
        return exp_order(expr.args[0], scale)
    base = scale.required_sign(expr.base) * expr.base
    if not scale.positive(base):
        raise Fork(sign_cases(expr.base))
    size = exp_order(expr.exp * sp.log(base, evaluate=False), scale)
    if base != expr.base:
        return trusted(_STANDARD, expr, size, scale)
    return of_product(expr, [size], scale)


def _exp(exponent: Expr) -> Expr:
    return sp.exp(exponent, evaluate=False)


def _with_gamma(expr: Expr, scale: Scale) -> Expr:
    if isinstance(expr, sp.factorial):
        return build(sp.gamma, expr.args[0] + 1)
    n, k = expr.args
    if not (scale.positive(k + 1) and scale.positive(n - k + 1)):
        raise Unsupported
    return build(sp.gamma, n + 1) / build(sp.gamma, k + 1) / build(sp.gamma, n - k + 1)


def _learn_binomial(order: Order, n: Expr, k: Expr, scale: Scale) -> None:
    """Stirling's formula again, with (n − k)·log(n/(n − k)) as k − r, where k²/n ≍ r ≤ k."""
    variable = scale.variables(k) and scale.variables(n / k)
    if variable and scale.nonnegative(k - 1) and scale.nonnegative(n - k):
        size = scale.order_of(k**2 / n)
        remainder = _bounded_by(size, (sp.binomial, n, k), scale, exactly=True)
        rest = exp_order(k - remainder, scale)
        main = scale.product(exp_order(k * sp.log(n / k), scale), rest)
        root = scale.power(scale.order_of(n / (k * (n - k + 1))), sp.S.Half)
        scale.learn(equivalent(order, scale.product(main, root), unchecked(_STANDARD)))
        scale.learn(at_most((ONE,), rest, unchecked(_STANDARD)))


def _bounded_by(order: Order, key: object, scale: Scale, *, exactly: bool) -> Expr:
    """A symbol for a non-negative remainder of this order, or of at most this order."""
    if key not in scale.atoms:
        symbol = sp.Dummy("(remainder)")
        atom = scale.atoms[key] = OrderAtom(Kind.PLAIN, build(sp.Abs, symbol))
        atom.facts = at_most((Monomial.of(atom),), (ONE,), unchecked(_STANDARD))
        atom.learn_trend(*atom.facts)
        order = order if exactly else scale.product(order, (Monomial.of(atom),))
        scale.orders[symbol] = measure(symbol, order, unchecked(_STANDARD))
    return scale.atoms[key].formula


def _log_gamma(x: Expr, scale: Scale) -> Expr:
    """Stirling's formula, whose remainder lies between 0 and 1/(12x)."""
    if not scale.shows((ONE,), scale.order_of(x)):
        return _log_gamma(x + 1, scale) - sp.log(x)
    remainder = _bounded_by(scale.order_of(1 / x), (sp.gamma, x), scale, exactly=True)
    return (x - sp.S.Half) * sp.log(x) - x + sp.log(2 * sp.pi) / 2 + remainder


def exp_order(exponent: Expr, scale: Scale) -> Measure:
    """The order of exp(exponent), which is one monomial."""
    terms = _terms(exponent, scale)
    order = _exp_of_terms(exponent, terms, scale)
    # The terms may have lost the sign and the size that the whole exponent has.
    if len(terms) > 1 and not exponent.is_Add and (sign := scale.sign(exponent)):
        _tie(order, sign, scale)
    elif len(terms) > 1 and scale.thorough:
        for part in sp.Add.make_args(exponent) if exponent.is_Add else ():
            exp_order(part, scale)
    return order


def _tie(order: Measure, sign: int, scale: Scale) -> None:
    if size := scale.order_of(order.term.args[0]):
        size = as_one(size, scale)
        law = Later(lambda: log_of_exp(order.why(), size.why()))
        if (logarithm := LogOrder(order[0], size[0], law).turned(sign)) not in scale.logarithms:
            scale.logarithms.append(logarithm)
            scale.learn(_beside_one(order, sign, scale))


def _beside_one(
    order: Measure, side: int, scale: Scale, source: Boolean | None = None
) -> list[Clause]:
    """The fact for an exponential whose exponent has this sign."""
    small, large = (scale.order_of(sp.S.One), order)[::side]
    return no_larger(small, large, scale, source)


def _exp_of_terms(exponent: Expr, terms: Terms, scale: Scale) -> Measure:
    plain = _linearised(terms, scale)
    powers = [of_power(_exp_of_product(p, scale), constant, scale) for p, constant in plain.items()]
    order = of_product(_exp(exponent), powers or [scale.order_of(sp.S.One)], scale)
    if plain != terms or any(map(has_remainder, terms)):
        return trusted(_STANDARD, order.term, order, scale)
    return order


def _linearised(terms: Terms, scale: Scale) -> Terms:
    """The terms, with log(a + b) expanded wherever what that leaves over is bounded."""
    total: Terms = {}
    for product, constant in terms.items():
        parts = {product: sp.S.One}
        for expansion, remainder in _expansions(product, scale):
            if scale.shows(scale.order_of(remainder), (ONE,)):
                parts = _linearised(_terms(expansion, scale), scale)
                break
        total = _add(total, {part: canonical(constant * c) for part, c in parts.items()})
    return total


def _expansions(product: Expr, scale: Scale) -> Iterator[tuple[Expr, Expr]]:
    """(main, r) with product = main − r, from log(a·(1 + z)) = log a + z − r′ and r′ ≍ z²."""
    for factor in product.args if product.is_Mul else ():
        if isinstance(factor, sp.log) and factor.args[0].is_Add:
            whole, weight = factor.args[0], product / factor
            size = scale.order_of(whole)
            for lead in sorted(whole.args, key=scale.is_constant):
                if scale.positive(lead) and scale.shows_alike(scale.order_of(lead), size):
                    z = sp.Add(*(term / lead for term in whole.args if term != lead))
                    square = scale.power(scale.order_of(z), sp.Integer(2))
                    remainder = _bounded_by(square, (whole, lead), scale, exactly=True)
                    yield weight * (sp.log(lead) + z), weight * remainder
                    break


def _exp_of_product(product: Expr, scale: Scale) -> Measure:
    if isinstance(product, sp.log):
        return as_one(scale.order_of(product.args[0]), scale)
    size = scale.order_of(product)
    if scale.shows(size, (ONE,)):
        return _of_bounded_exponent(size, scale)
    sign = 1
    for factor in sp.Mul.make_args(product):
        sign *= scale.required_sign(factor)
    key, term = (Kind.EXP, product), _exp(sign * product)
    if is_new := key not in scale.atoms:
        scale.atoms[key] = OrderAtom(
            Kind.EXP, build(sp.exp, sign * product), scale.single(size), term=term
        )
    atom = scale.atoms[key]
    own = linked(term, (Monomial.of(atom),), scale)
    if is_new:
        inner = of_product(sign * product, [scale.order_of(sp.S(sign)), as_one(size, scale)], scale)
        atom.law = Later(lambda: log_of_exp(own.why(), inner.why()))
        atom.facts = _beside_one(own, 1, scale)
        atom.learn_trend(atom.facts[0])
        for expansion, remainder in _expansions(product, scale):
            exponent = expansion - remainder
            expanded = _exp_of_terms(exponent, _terms(exponent, scale), scale)
            scale.learn(equivalent((own[0] ** sign,), expanded, unchecked(_STANDARD)))
    return own if sign > 0 else of_power(own, sp.S(sign), scale)


def _of_bounded_exponent(size: Measure, scale: Scale) -> Measure:
    term, lemmas = _exp(size.term), scale.lemmas(size, (ONE,))

    def why() -> list[Sequent]:
        law = log_of_exp(itself(term, scale).why(), itself(size.term, scale).why())
        bounded = compare(below(alone(size.term), ()), scale.integers, (size.why(), *lemmas()))
        return [using(bounded_log(law, position), bounded) for position in (1, 2)]

    return linked(term, (ONE,), scale, why)


def _add(first: Terms, second: Terms) -> Terms:
    total = dict(first)
    for product, constant in second.items():
        total[product] = canonical(total.get(product, 0) + constant)
    return {product: constant for product, constant in total.items() if constant}


def _multiply(first: Terms, second: Terms) -> Terms:
    if len(first) * len(second) > _MOST_TERMS:
        raise Unsupported
    total: Terms = {}
    for p, a in first.items():
        for q, b in second.items():
            number, product = (p * q).as_coeff_Mul()
            total = _add(total, {product: canonical(number * a * b)})
    return total


def _terms(expr: Expr, scale: Scale) -> Terms:
    if scale.is_constant(expr):
        return {sp.S.One: canonical(expr)} if expr else {}
    if expr.is_Add or expr.is_Mul:
        total: Terms = {} if expr.is_Add else {sp.S.One: sp.S.One}
        for arg in expr.args:
            total = (_add if expr.is_Add else _multiply)(total, _terms(arg, scale))
        return total
    if isinstance(expr, sp.log):
        return _log_terms(expr.args[0], scale)
    if isinstance(expr, sp.loggamma):
        return _terms(_log_gamma(expr.args[0], scale), scale)
    if isinstance(expr, sp.floor | sp.ceiling):
        gap = _bounded_by((ONE,), (sp.floor, expr), scale, exactly=False)
        return _terms(expr.args[0] + (gap if isinstance(expr, sp.ceiling) else -gap), scale)
    remainder = isinstance(expr, sp.Abs) and expr.args[0].is_Dummy
    if isinstance(expr, sp.Max | sp.Min | sp.Abs | sp.Piecewise) and not remainder:
        raise Fork(branch_cases(expr))
    if expr.is_Pow and scale.is_constant(expr.exp):
        base, exponent = expr.args
        if exponent in (2, 3) and len(terms := _terms(base, scale)) > 1:
            return _multiply(terms, _terms(power(base, exponent - 1), scale))
        if base.is_Mul and all(map(scale.positive, base.args)):
            return _terms(sp.Mul(*(power(factor, exponent) for factor in base.args)), scale)
        if base.is_Pow and scale.positive(base.base):
            return _terms(power(base.base, base.exp * exponent), scale)
        if isinstance(base, sp.Max | sp.Min):
            raise Fork(branch_cases(base))
    return {expr: sp.S.One}


def _log_terms(x: Expr, scale: Scale) -> Terms:
    def log(y: Expr) -> Expr:
        return sp.log(y, evaluate=scale.is_constant(y))

    if x.is_Mul and all(map(scale.positive, x.args)):
        return _terms(sp.Add(*map(log, x.args)), scale)
    if isinstance(x, sp.exp):
        return _terms(x.args[0], scale)
    if x.is_Pow and scale.positive(x.base):
        return _terms(x.exp * log(x.base), scale)
    if isinstance(x, sp.factorial | sp.binomial):
        return _log_terms(_with_gamma(x, scale), scale)
    if isinstance(x, sp.gamma):
        return _terms(_log_gamma(x.args[0], scale), scale)
    return {log(x): sp.S.One}


def learn_exponents(scale: Scale) -> None:
    """Add facts exp(k·h) ≳ 1, for each hypothesis h ≥ 0 and each k that makes it meet an atom."""
    products = [key[1] for key in scale.atoms if isinstance(key, tuple) and key[0] is Kind.EXP]
    for first, second in permutations(products[:_MOST_PAIRED], 2):
        with suppress(Fork, Unsupported):
            _learn_tangent(first, second, scale)
    hypotheses = [h for h in short_ones(scale.region.given) if isinstance(h, INEQUALITIES)]
    # Those that tie several variables together come before the crowd does.
    for hypothesis in sorted(hypotheses, key=lambda h: -len(h.free_symbols)):
        large, small = hypothesis.gts, hypothesis.lts
        exponential = any(scale.variables(p.exp) for p in hypothesis.atoms(sp.Pow, sp.exp))
        gaps = [] if exponential else [large - small]
        if scale.positive(small) and any(product.has(sp.log) for product in products):
            gaps.append(sp.log(large) - sp.log(small))
        for gap in gaps:
            with suppress(Fork, Unsupported):
                for factor in sorted(
                    _multipliers(_terms(gap, scale), products, scale), key=nodes.size
                ):
                    if _is_crowded(scale):
                        return
                    order = _exp_of_terms(factor * gap, _terms(factor * gap, scale), scale)
                    scale.learn(_beside_one(order, 1, scale, hypothesis))


def _is_crowded(scale: Scale) -> bool:
    return len(scale.logarithms) + sum(a.kind is Kind.EXP for a in scale.atoms.values()) > _CROWD


def _learn_tangent(first: Expr, second: Expr, scale: Scale) -> None:
    """With first = a·log x and second = b, that a·log(b/a) ≤ b/2."""
    logarithms = [f for f in first.args if isinstance(f, sp.log)] if first.is_Mul else []
    if len(logarithms) == 1 and not second.has(sp.log):
        a = first / logarithms[0]
        shared = logarithms[0].free_symbols & second.free_symbols
        if shared and scale.variables(second / a) and scale.positive(a) and scale.positive(second):
            excess = exp_order(a * sp.log(second / a), scale)
            scale.learn(no_larger(excess, exp_order(second / 2, scale), scale))


def learn_some_exponent(ratios: list[Monomial], scale: Scale) -> None:
    """Ask the prover whether, everywhere, the exponential part of some ratio is at least 1."""
    parts = [r.without(a for a in r.powers if a.kind is not Kind.EXP) for r in ratios]
    parts = [part for part in parts if part != ONE]
    exponents = [sp.Add(*(e * a.formula.exp for a, e in part.powers.items())) for part in parts]
    if parts and not sp.Tuple(*exponents).has(sp.Dummy):
        some = build(sp.Or, *(relation(exponent, ">=", 0) for exponent in exponents))
        if prove_scalar(scale.region.with_goal(some), scale.budget.at(Effort.QUICK)):
            scale.learn(at_most((ONE,), tuple(parts), unchecked(_STANDARD), some))


def _multipliers(terms: Terms, products: list[Expr], scale: Scale) -> list[Expr]:
    factors = [sp.S.One] if any(isinstance(term, sp.log) for term in terms) else []
    for term in terms if len(terms) > 1 else ():
        for product in products:
            shared = set(scale.variables(term)) & product.free_symbols
            if shared and (sign := scale.sign(product / term)) and scale.positive(term**2):
                factors.append(sign * product / term)
    return list(dict.fromkeys(factors))
