"""The order of a sum with symbolic limits.

Where k·f(k) changes by a bounded factor as k doubles, the sum of f is of the order of the sum of
k·f(k) over the powers of 2. That is ruled by the ends of the range and the points where f changes
its form, unless k·f(k) stays level for a stretch, which brings a logarithm. An exponential factor
cuts the range down to the width over which it changes by a bounded factor.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, Symbol

from ...core.budget import Budget
from ...terms.build import build, cases, maximum, minimum, power, relation, substitute
from ...terms.claims import Claim
from .monomials import ONE, Kind, Monomial, OrderAtom, Unsupported, canonical
from .region_pieces import RegionPiece, scale_of
from .region_signs import within_range
from .scale import Fork, Scale, sign_cases
from .term_orders import new_scale, order_of
from .writing_out import written

_DEEPEST = 6


class _Regime(NamedTuple):
    """For k above all `after` and below all `before`, factor·k^degree up to logarithms of k."""

    factor: Monomial = ONE
    degree: Expr = sp.S.Zero
    after: tuple[Monomial, ...] = ()
    before: tuple[Monomial, ...] = ()


class _SumRange(NamedTuple):
    """The whole numbers from `lo` to `hi`, or the reals: the sum and the integral are alike."""

    k: Symbol
    lo: Expr
    hi: Expr
    whole: bool = True


def sum_order(total: Any, region: Claim, budget: Budget) -> Expr:
    """A formula with the sign and the order of a sum whose terms all have one sign."""
    body, (index, lo, hi) = total.args
    k = sp.Dummy(f"({index.name})")
    return _Summation(budget).signed(substitute(body, {index: k}), _SumRange(k, lo, hi), region, 0)


class _Summation:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget

    def _scale(self, span: _SumRange, region: Claim) -> Scale:
        k, lo, hi, whole = span
        given = within_range(k, lo, hi)
        names = region.names.adding(integers=[k.name] if whole else [])
        return scale_of(RegionPiece((), (*region.given, *given), names), self.budget)

    def signed(self, body: Expr, span: _SumRange, region: Claim, depth: int) -> Expr:
        k, lo, hi, whole = span
        outer = new_scale(region, self.budget)
        if depth > _DEEPEST or lo.is_infinite:
            raise Unsupported
        if hi is not sp.oo and not outer.nonnegative(hi - lo):
            if outer.positive(lo - hi):
                return sp.S.Zero
            some = relation(hi, ">=", lo)
            return cases(
                (self.signed(body, span, region.assuming(some), depth + 1), some), (0, True)
            )
        if not outer.nonnegative(lo - 1):
            shifted = _SumRange(k, sp.S.One, hi - lo + 1, whole)
            return self.signed(substitute(body, {k: k + lo - 1}), shifted, region, depth + 1)
        scale = self._scale(span, region)
        try:
            if (sign := scale.sign(body)) is None:
                raise Unsupported
            terms = order_of(body, scale)
            return sign * sp.Add(*(_Term(self, scale, span, region).total(t) for t in terms))
        except Fork as fork:
            if any(c.has(k) for case in fork.cases for c in case.conditions):
                return self._in_parts(body, span, region, depth)
            branches = []
            for conditions, replacements in fork.cases:
                part = RegionPiece((), (*region.given, *conditions), region.names)
                if not part.is_empty(self.budget):
                    equal = {c.lhs: c.rhs for c in conditions if isinstance(c, sp.Eq)}
                    narrowed = substitute(body, replacements | equal)
                    value = self.signed(narrowed, span, part.region, depth + 1)
                    branches.append((value, build(sp.And, *conditions)))
            return cases(*branches[:-1], (branches[-1][0], True))
        except Unsupported:
            return self._in_parts(body, span, region, depth)

    def _in_parts(self, body: Expr, span: _SumRange, region: Claim, depth: int) -> Expr:
        """Set the first term aside, or count the second half of the range from its end."""
        k, lo, hi, whole = span
        sign = self._scale(span, region).sign(body)
        if sign is None or depth > 2:
            raise Unsupported
        differences = [add for add in body.atoms(sp.Add) if add.has(k)]
        ends = hi.free_symbols - lo.free_symbols
        if (
            any(not substitute(add, {k: hi - k}).free_symbols & ends for add in differences)
            and ends
        ):
            first = _SumRange(k, lo, (lo + hi) / 2, whole)
            second = _SumRange(k, sp.S.One, (hi - lo) / 2 + 1, whole)
            mirrored = substitute(body, {k: hi + 1 - k})
            halves = ((body, first), (mirrored, second))
            return sp.Add(*(self.signed(f, half, region, depth + 2) for f, half in halves))
        if not whole:
            raise Unsupported
        rest = self.signed(body, span._replace(lo=lo + 1), region, depth + 2)
        return substitute(body, {k: lo}) + rest


class _Term:
    """The sum of one monomial in k, which is at least 1 on the range."""

    def __init__(self, summation: _Summation, scale: Scale, span: _SumRange, region: Claim) -> None:
        self.summation, self.scale, self.span, self.region = summation, scale, span, region
        self.k = span.k

    def _depends(self, atom: OrderAtom) -> bool:
        if atom.kind in (Kind.SUM, Kind.LOG):
            parts = atom.terms if atom.inner is None else (atom.inner,)
            return any(self._depends(a) for part in parts for a in part.powers)
        return bool(atom.formula.has(self.k))

    def _written(self, monomial: Monomial) -> Expr:
        return written((monomial,), self.scale)

    def total(self, term: Monomial) -> Expr:
        k, lo, hi, _ = self.span
        growing = {a: e for a, e in term.powers.items() if a.kind is Kind.EXP and self._depends(a)}
        tame = term.without(growing)
        if not growing:
            return self._tame(tame, lo, hi)
        exponent = sp.Add(*(e * a.formula.exp for a, e in growing.items()))
        rate, power_of_k = sp.factor_terms(exponent).as_independent(k, as_Add=False)
        base, degree = power_of_k.as_base_exp()
        if base != k or not (self.scale.is_constant(degree) and self.scale.positive(degree)):
            raise Unsupported
        sign = self.scale.required_sign(rate)
        if not self.scale.positive(sign * rate):
            self._fork_on(rate)
        rate *= sign
        # From `knee` on, the exponential changes by a bounded factor over `width(k)`.
        knee = power(rate, -1 / degree)

        def width(start: Expr) -> Expr:
            return 1 / (rate * power(maximum(start, knee), degree - 1)) if degree != 1 else knee

        def part(start: Expr, end: Expr, at: Expr, length: Expr) -> Expr:
            level = build(sp.exp, sign * rate * power(at, degree))
            return level * self._tame(tame, start, end, minimum(length + 1, hi - lo + 1))

        head = part(lo, minimum(hi, lo + width(lo)), lo, width(lo))
        if sign < 0:
            return head
        exact_end = self.region.names.is_integer(hi)
        if hi is sp.oo or not (
            exact_end or self.scale.shows((ONE,), order_of(width(hi), self.scale))
        ):
            raise Unsupported
        return head + part(maximum(lo, hi - width(hi)), hi, hi, width(hi))

    def _fork_on(self, expr: Expr) -> None:
        self.scale.questions.clear()
        self.scale.ask_sign(expr)
        raise Fork(next(iter(self.scale.questions.values()), sign_cases(expr)))

    def _tame(self, term: Monomial, lo: Expr, hi: Expr, count: Expr | None = None) -> Expr:
        """The sum of a term with no exponential; `count` is the order of the number of terms."""
        scale, k = self.scale, self.k
        weight = k * self._written(term)

        def at(point: Expr) -> Expr:
            return substitute(weight, {k: point})

        def clamped(point: Expr) -> Expr:
            return point if point in (lo, hi) else maximum(lo, minimum(hi, point))

        regimes = list(self._regimes(term))
        slopes = [scale.cell.sign(canonical(regime.degree + 1)) for regime in regimes]
        if None in slopes:
            raise Fork(_exponent_cases(regimes[slopes.index(None)].degree + 1))
        parts = []
        for regime, slope in zip(regimes, slopes, strict=True):
            start = clamped(maximum(lo, *map(self._written, regime.after)))
            end = clamped(minimum(hi, *map(self._written, regime.before)))
            if slope == 0:
                end = maximum(start, end) if regime.after and regime.before else end
                parts.append(self._level_stretch(term, weight, start, end))
            elif slope == 1 and end is sp.oo:
                raise Unsupported
            else:
                parts.append(at(end if slope == 1 else start))
        if count is None:
            count = hi - lo + 1
        is_long = count is sp.oo or lo.is_number
        return sp.Add(*parts) * (1 if is_long else minimum(1, count / lo))

    def _regimes(self, term: Monomial) -> Iterator[_Regime]:
        for choice in product(*(self._atom_regimes(a, e) for a, e in term.powers.items())):
            factor = ONE
            for regime in choice:
                factor *= regime.factor
            yield _Regime(
                factor,
                canonical(sp.Add(*(regime.degree for regime in choice))),
                tuple(point for regime in choice for point in regime.after),
                tuple(point for regime in choice for point in regime.before),
            )

    def _atom_regimes(self, atom: OrderAtom, exponent: Expr) -> list[_Regime]:
        if not self._depends(atom):
            return [_Regime(Monomial.of(atom) ** exponent)]
        if atom.formula == self.k:
            return [_Regime(degree=exponent)]
        if atom.kind in (Kind.LOG, Kind.NAMED) and atom.inner is not None:
            inner = list(self._regimes(atom.inner**exponent))
            return [_Regime()] if atom.kind is Kind.LOG else inner
        if atom.kind is not Kind.SUM or any(map(self._has_logarithm, atom.terms)):
            raise Unsupported
        found = []
        options = [list(self._regimes(term)) for term in atom.terms]
        for choice in product(*options):
            after = [point for regime in choice for point in regime.after]
            before = [point for regime in choice for point in regime.before]
            for leader in self._merged(choice):
                own_after, own_before = list(after), list(before)
                for other in self._merged(choice):
                    if gap := canonical(leader.degree - other.degree):
                        if not (sign := self.scale.cell.sign(gap)):
                            raise Fork(_exponent_cases(gap)) if sign is None else Unsupported
                        tie = (other.factor / leader.factor) ** (1 / gap)
                        (own_after if sign > 0 else own_before).append(tie)
                powered = leader.factor**exponent, canonical(leader.degree * exponent)
                found.append(_Regime(*powered, tuple(own_after), tuple(own_before)))
        return found

    def _merged(self, regimes: tuple[_Regime, ...]) -> list[_Regime]:
        """One regime for each degree."""
        factors: dict[Expr, list[Monomial]] = {}
        for regime in regimes:
            factors.setdefault(regime.degree, []).append(regime.factor)
        return [_Regime(self.scale.single(self.scale.largest(f)), d) for d, f in factors.items()]

    def _logarithms(self, term: Monomial) -> dict[OrderAtom, Expr]:
        found: dict[OrderAtom, Expr] = {}
        for atom, exponent in term.powers.items():
            if atom.kind is Kind.NAMED and atom.inner is not None:
                found |= self._logarithms(atom.inner**exponent)
            elif atom.kind is Kind.LOG and self._depends(atom):
                found[atom] = exponent
        return found

    def _has_logarithm(self, term: Monomial) -> bool:
        return bool(self._logarithms(term))

    def _level_stretch(self, term: Monomial, weight: Expr, start: Expr, end: Expr) -> Expr:
        """The sum over powers of 2 where the weight is level but for its logarithms."""
        scale, k = self.scale, self.k
        logarithms = self._logarithms(term)
        first = substitute(weight, {k: start})
        if not logarithms:
            if end is sp.oo:
                raise Unsupported
            return first * sp.log(sp.E * end / start, evaluate=False)
        u = sp.Dummy("(u)")
        log_k = scale.log(scale.single(order_of(k, scale)))
        body = sp.S.One
        for atom, exponent in logarithms.items():
            own = (Monomial.of(atom),)
            assert atom.inner is not None
            rest = atom.inner.without(a for a in atom.inner.powers if self._depends(a))
            offsets = [scale.log(rest)]
            offsets += [
                scale.log(t)
                for a in atom.inner.powers
                for t in a.terms
                if not any(map(self._depends, t.powers))
            ]
            if scale.shows_alike(own, (scale.log(log_k),)):
                body *= power(sp.log(sp.E * u, evaluate=False), exponent)
            elif scale.shows_alike(own, (log_k, *offsets)):
                body *= power(u + written(scale.largest(offsets), scale), exponent)
            elif (
                len(logarithms) == 1 and self._is_linear(atom.inner, exponent) and end is not sp.oo
            ):
                last = substitute(weight, {k: end})
                return (first + last) * sp.log(sp.E * end / start, evaluate=False)
            else:
                raise Unsupported
        ends = [1 + sp.log(point) for point in (start, end)]
        level = first / substitute(body, {u: ends[0]})
        ordered = self.region.assuming(
            *([] if end is sp.oo else [relation(ends[1], ">=", ends[0])])
        )
        span = _SumRange(u, ends[0], ends[1], whole=False)
        return level * self.summation.signed(body, span, ordered, 3)

    def _is_linear(self, argument: Monomial, exponent: Expr) -> bool:
        """Whether log(argument)^exponent is a positive power of something linear in log k."""
        moving = [atom for atom in argument.powers if self._depends(atom)]
        return self.scale.nonnegative(exponent) and all(atom.formula == self.k for atom in moving)


def _exponent_cases(gap: Expr) -> list[Any]:
    return sign_cases(canonical(gap))
