"""A set of hypotheses in normal form, and the signs that follow from them cheaply.

A region is the set of points at which its facts are defined and hold. What it says of a formula
is true at those of its points where the formula is defined, and never implies that it is.

A sign is sought by ever dearer arguments: interval arithmetic, a fact that differs by a constant,
the signs of the factors, those of the terms, a monotone function, and multiples of facts. Where
η L ≤ 1, say, η − L η² has the factors η, positive by its range, and 1 − L η, which is a fact.

Each argument comes with its reason. The theorems that a region gives rest on its own facts and
ranges, and its `origin` leads from those back to what it was made from.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

from ..kernel.elementary import Algebra
from ..kernel.factoring import factor, together
from ..kernel.polynomials import (
    UNIT,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Rational,
    Unrepresentable,
    lazy,
    monic,
)
from ..kernel.ranges import Range, range_of_signs
from ..kernel.rules.arithmetic import Product, apply_function, combine
from ..kernel.rules.connectives import assume, deduce
from ..kernel.sequents import Premises, Sequent
from ..kernel.sign_sets import (
    ANY_SIGN,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    POSITIVE,
    above_zero,
    flipped,
    orientation,
    sign_of_number,
    sign_power,
    sign_product,
    sign_sum,
)
from ..kernel.statements import FALSE, Known, Sign, Statement, Whole, has_sign, needs_of
from ..terms.functions import BY_NAME, FunctionRecord
from .inequalities import Inequality, stated
from .propagation import Hypotheses, enclosed, facts_of, meets
from .reasons import Later, Made, Origin, Reason, once, times, undone, using, weakened, with_factors

_DEFINITE = (NEGATIVE, NIL, POSITIVE)
_MAX_NESTED_QUESTIONS = 4
_MAX_CHAINED_TERMS = 12
_MAX_REMAINDERS = 8
_EXP, _LOG = BY_NAME["exp"], BY_NAME["log"]

# A set of possible signs, with the reasons that it has beside interval arithmetic.
Finding = tuple[int, tuple[Reason, ...]]
Argument = tuple[int, Reason]


class Region(Hypotheses, Algebra):
    """It does not change once `assuming` has returned it, so its answers are remembered."""

    def __init__(
        self,
        ranges: dict[Atom, Range] | None = None,
        facts: tuple[Inequality, ...] = (),
        integers: frozenset[Atom] = frozenset(),
        origin: Origin | None = None,
    ) -> None:
        super().__init__(ranges or {}, facts, integers, origin)
        self._notes: dict[Hashable, object] = {}
        self._findings: dict[Poly, tuple[Finding, int]] = {}
        self._questions = 0

    def noted(self, key: Hashable, work_out: Callable[[], Made]) -> Made:
        """What has been worked out about the region. It is None while that is under way."""
        return once(self._notes, key, work_out)

    @lazy
    def key(self) -> object:
        return frozenset(self.ranges.items()), frozenset(self.facts), self.integers, self.empty

    @lazy
    def variables(self) -> frozenset[Atom]:
        parts: list[Poly | Atom] = [*(fact.poly for fact in self.facts), *self.ranges]
        return frozenset().union(*(part.variables for part in parts))

    @lazy
    def box(self) -> "Region":
        """The region of the ranges alone."""
        return Region(self.ranges, (), self.integers)

    def about(self, variables: frozenset[Atom]) -> "Region":
        """What the region says of these variables alone; equal answers are one object."""
        return self.noted(("about", variables), partial(self._about, variables))

    def _about(self, variables: frozenset[Atom]) -> "Region":
        ranges = frozenset((x, self.ranges[x]) for x in variables if x in self.ranges)
        facts = tuple(fact for fact in self.facts if fact.poly.variables <= variables)
        return _shared(ranges, facts, self.integers & variables)

    def all_facts(self) -> Iterator[Inequality]:
        for atom, bounds in self.ranges.items():
            yield from facts_of(Poly.of(atom), bounds)
        yield from self.facts

    def assuming(self, *facts: Inequality, integers: Iterable[Atom] = ()) -> "Region":
        return self._with(facts, integers, self.origin)

    def knowing(self, facts: Mapping[Inequality, Reason]) -> "Region":
        """With facts that follow from the region's own."""
        return self._with(facts, (), origin_of(facts, self.origin))

    def _with(
        self, facts: Iterable[Inequality], integers: Iterable[Atom], origin: Origin | None
    ) -> "Region":
        region = Region(dict(self.ranges), self.facts, self.integers.union(integers), origin)
        region.empty, region._monomials = self.empty, dict(self._monomials)
        region._absorb(facts)
        return region

    def span(self, poly: Poly) -> Range:
        """The range, narrowed by what is known of the sign."""
        return self.range(poly).meet(range_of_signs(self.sign(poly)))

    def shows(self, fact: Inequality) -> bool:
        return (
            self.empty
            or meets(self.range(fact.poly).signs, fact.strict)
            or meets(self.sign(fact.poly), fact.strict)
        )

    def strict_side(self, poly: Poly) -> int:
        """+1 if the polynomial is shown positive, -1 if negative, and otherwise 0."""
        return {POSITIVE: 1, NEGATIVE: -1}.get(self.sign(poly), 0)

    def sign(self, poly: Poly) -> int:
        """The set of signs that the polynomial may have."""
        return self.finding(poly)[0]

    def finding(self, poly: Poly) -> Finding:
        signs = self.range(poly).signs
        if signs in _DEFINITE:
            return signs, ()
        scale, primitive = poly.primitive
        unasked = ((ANY_SIGN, ()), _MAX_NESTED_QUESTIONS)
        (known, reasons), asked_within = self._findings.get(primitive, unasked)
        # An answer found inside other questions had less room, and may be improved.
        if self._questions < asked_within and known not in _DEFINITE:
            known &= signs if scale > 0 else flipped(signs)
            known, reasons = self._argued(primitive, known, reasons)
        return signs & (known if scale > 0 else flipped(known)) or NIL, reasons

    def _argued(self, poly: Poly, known: int, reasons: tuple[Reason, ...]) -> Finding:
        self._findings[poly] = (known, reasons), 0
        self._questions += 1
        try:
            with suppress(Unrepresentable):
                for found, reason in self._arguments(poly):
                    if known & ~found:
                        # No sign at all is left only where there is no point to speak of.
                        known, reasons = known & found or NIL, (*reasons, Later(reason))
                    if known in _DEFINITE:
                        break
        finally:
            self._questions -= 1
        self._findings[poly] = (known, reasons), self._questions
        return known, reasons

    def _arguments(self, poly: Poly) -> Iterator[Argument]:
        for fact in self._stated.get(poly.varying.primitive[1], ()):
            ratio = poly.varying.primitive[0] / fact.poly.varying.primitive[0]
            rest = poly.constant_term - ratio * fact.poly.constant_term
            signs = sign_product(sign_of_number(ratio), above_zero(fact.strict))
            products = (times(ratio, fact.poly), times(rest))
            yield (
                sign_sum(signs, sign_of_number(rest)),
                partial(self._with_fact, poly, products, fact),
            )
        scale, powers = factor(poly)
        if len(powers) != 1 or powers[0][1] != 1 or powers[0][0].primitive[1] != poly:
            asked, signs = Asked(self), sign_of_number(scale)
            for base, exponent in powers:
                signs = sign_product(signs, sign_power(asked.sign(base), exponent))
            yield signs, partial(combine, poly, ((scale, powers),), asked.premises)
        if len(poly) > 1:
            yield from self._termwise(poly)
        yield from self._by_monotonicity(poly)
        if (
            self.facts
            and len(poly) <= _MAX_CHAINED_TERMS
            and not (poly.atom and poly.atom.node is not None)
        ):
            for side in (1, -1):
                if found := self._chained(poly * side, 2 if self._questions <= 2 else 1):
                    yield found[0] if side > 0 else flipped(found[0]), found[1]

    def _termwise(self, poly: Poly) -> Iterator[Argument]:
        asked, total, plain, products = Asked(self), NIL, {}, []
        for monomial, c in poly.terms.items():
            signs = self.monomial_range(monomial).signs
            if signs in (POSITIVE, NEGATIVE):
                plain[monomial] = c
            else:
                powers = [(a.argument if a.kind == "sum" else Poly.of(a), e) for a, e in monomial]
                products.append((c, tuple(powers)))
                signs = POSITIVE
                for base, exponent in powers:
                    signs = sign_product(signs, sign_power(asked.sign(base), exponent))
            total = sign_sum(total, signs if c > 0 else flipped(signs))
            if not orientation(total):
                return
        yield total, lambda: combine(poly, (times(1, Poly(plain)), *products), asked.premises)

    def _by_monotonicity(self, poly: Poly) -> Iterator[Argument]:
        """Undo an increasing function on both sides."""
        terms = sorted(poly.summands(), key=lambda term: term.primitive[0])
        atoms = [term.primitive[1].atom for term in terms if term.rational is None]
        kinds = {atom.kind if atom else "" for atom in atoms}
        if kinds == {"log"} and len(terms) <= 6:
            if all(abs(c) <= 4 for monomial, c in poly.terms.items() if monomial):
                yield Asked(self).through(_EXP, poly, ZERO)
        elif len(kinds) == 1 and (record := BY_NAME.get(min(kinds))) and record.direction:
            arguments = [atom.argument for atom in atoms if atom]
            odd = len(terms) == 1 and record.parity < 0
            if odd or (len(atoms) == len(terms) == 2 and not sum(poly.terms.values())):
                b, a = [ZERO, *arguments][-2:]
                signs, reasons = self.finding(a - b)
                gap = partial(self.found, a - b, signs, reasons)
                signs = sign_product(
                    signs, sign_of_number(record.direction * terms[-1].primitive[0])
                )
                yield signs, lambda: apply_function(record, a, b, gap(), Premises())
        if len(terms) == 2 and any(
            a.kind == "exp" or e.denominator > 1 for m in poly.terms for a, e in m
        ):
            asked, small, large = Asked(self), -terms[0], terms[1]
            if asked.sign(small) == POSITIVE == asked.sign(large):
                yield asked.through(_LOG, large, small)

    def _chained(self, poly: Poly, depth: int) -> Argument | None:
        """That it is not negative, once multiples of facts have cancelled the harmful terms."""
        best = None
        for rest, fact, multiple, c in islice(self._remainders(poly), _MAX_REMAINDERS):
            signs, reason = self.range(rest).signs, None
            if signs & NEGATIVE and depth > 1 and len(rest) <= len(poly):
                signs, reason = self._chained(rest, depth - 1) or (ANY_SIGN, None)
            if not signs & NEGATIVE:
                products = (times(1, rest), times(c, fact.poly, monic(multiple)))
                reason = partial(self._with_fact, poly, products, fact, reason)
                sharp = fact.strict and self.monomial_range(multiple).signs == POSITIVE
                if sharp or signs == POSITIVE:
                    return POSITIVE, reason
                best = best or (NONNEGATIVE, reason)
        return best

    def _with_fact(
        self,
        poly: Poly,
        products: tuple[Product, ...],
        fact: Inequality,
        other: Reason | None = None,
    ) -> Sequent:
        theorems = (self.holding(fact), *([other()] if other else []))
        return using(combine(poly, products, Premises(theorems, Asked(self).theorem)), theorems[0])

    def _remainders(self, poly: Poly) -> Iterator[tuple[Poly, Inequality, Monomial, Rational]]:
        """`poly` less a non-negative multiple of a fact, with that fact and multiple."""
        harmful = {
            monomial
            for monomial, c in poly.terms.items()
            if self.monomial_range(monomial).signs & (NEGATIVE if c > 0 else POSITIVE)
        }
        # A negative constant is made up for by a lower bound on a helpful term.
        for monomial in poly.terms if harmful == {UNIT} else harmful:
            c = poly.terms[monomial]
            for atom, _ in monomial:
                for fact, inner, d in self._terms_led_by.get((atom, c > 0), ()):
                    multiple = (
                        _quotient(monomial, inner) if len(fact.poly) <= len(poly) + 1 else None
                    )
                    if multiple is not None and not self.monomial_range(multiple).signs & NEGATIVE:
                        yield poly + fact.poly * Poly({multiple: -c / d}), fact, multiple, c / d

    @lazy
    def _terms_led_by(self) -> dict[tuple[Atom, bool], list[tuple[Inequality, Monomial, Rational]]]:
        """The facts' terms, by their first atom and the sign of their coefficient."""
        index: dict[tuple[Atom, bool], list[tuple[Inequality, Monomial, Rational]]] = {}
        for fact in sorted(
            dict.fromkeys((*self.cleared, *self.facts)), key=lambda fact: len(fact.poly)
        ):
            for monomial, c in fact.poly.terms.items():
                if monomial:
                    index.setdefault((min(monomial)[0], c > 0), []).append((fact, monomial, c))
        return index

    @lazy
    def _stated(self) -> dict[Poly, list[Inequality]]:
        index: dict[Poly, list[Inequality]] = {}
        for fact in dict.fromkeys((*self.facts, *self.cleared)):
            index.setdefault(fact.poly.varying.primitive[1], []).append(fact)
        return index

    @lazy
    def cleared(self) -> dict[Inequality, Reason]:
        """The facts, without denominators and common factors whose sign is known."""
        facts: dict[Inequality, Reason] = {}
        for fact in self.facts:
            common, numerator = together(fact.poly)
            signs = POSITIVE
            for atom, exponent in common.items():
                signs = sign_product(signs, sign_power(self.atom_range(atom).signs, exponent))
            side = {POSITIVE: 1, NEGATIVE: -1}.get(signs & ~NIL if fact.strict else signs)
            new = Inequality(numerator.reduced * side, fact.strict) if side else fact
            facts.setdefault(new, Later(partial(self._why_cleared, fact, new)))
        return facts

    def _why_cleared(self, fact: Inequality, new: Inequality) -> Sequent:
        """Were the numerator of the other sign, so would the fact be."""
        if new in self.facts:
            return assume(stated(new))
        common, numerator = together(fact.poly)
        powers = ((a.argument if a.kind == "sum" else Poly.of(a), e) for a, e in common.items())
        products, supposed = (times(1, numerator, *powers),), assume(stated(fact))

        def multiplied(denial: Sequent) -> Sequent:
            return combine(fact.poly, products, Premises((denial,), Asked(self).theorem))

        return using(undone(stated(new), multiplied, supposed), supposed)

    def holding(self, fact: Inequality) -> Sequent:
        """One of its facts, cleared or not."""
        return self.cleared[fact]() if fact in self.cleared else assume(stated(fact))

    @lazy
    def content(self) -> dict[Statement, None]:
        """What the region's theorems may rest on."""
        wholes = map(Whole, sorted(self.integers))
        return dict.fromkeys((*map(stated, self.all_facts()), *wholes, *[FALSE] * self.empty))

    @lazy
    def _theorems(self) -> dict[Statement, Sequent]:
        return {}

    def found(self, poly: Poly, signs: int, reasons: Sequence[Reason] = ()) -> Sequent:
        """The theorem for a finding."""
        statement = has_sign(poly, signs)
        if statement not in self._theorems:
            theorems = [assume(statement)] if statement in self.content else [r() for r in reasons]
            if not Known(*(theorem.statement for theorem in theorems)).shows(statement):
                theorems.append(enclosed(poly, self.ranges_for(poly)))
            alone = len(theorems) == 1 and theorems[0].statement == statement
            self._theorems[statement] = theorems[0] if alone else deduce(statement, tuple(theorems))
        return self._theorems[statement]

    def ask(self, poly: Poly) -> Sequent | None:
        """All that `sign` says."""
        signs, reasons = self.finding(poly)
        return None if signs == ANY_SIGN else self.found(poly, signs, reasons)

    @property
    def premises(self) -> Premises:
        return Premises((), self.ask)

    def theorem(self, wanted: Inequality | Sign) -> Sequent:
        """The theorem for something that the region shows."""
        sign = stated(wanted) if isinstance(wanted, Inequality) else wanted
        if self.empty or sign in self.content:
            return weakened(assume(FALSE if self.empty else sign), sign)
        plain = not self.range(sign.poly).signs & ~sign.signs
        return self.found(sign.poly, sign.signs, () if plain else self.finding(sign.poly)[1])

    def combined(self, target: Poly, products: Iterable[Product], *theorems: Sequent) -> Sequent:
        """`combine`, with the region's signs for the bases of which the theorems do not speak."""
        given = {s.poly for theorem in theorems if isinstance(s := theorem.statement, Sign)}
        premises = Premises(theorems, lambda poly: None if poly in given else self.ask(poly))
        theorem = combine(target, tuple(products), premises)
        return self.settled(theorem, *premises_of(theorem))

    def settled(self, theorem: Sequent, *lemmas: Sequent) -> Sequent:
        """The theorem without those hypotheses that the lemmas or the region show."""
        theorem = using(theorem, *lemmas)
        wanted = [h for h in theorem.hypotheses if isinstance(h, Sign) and h not in self.content]
        found = [self.lemma(h) for h in sorted(wanted, key=lambda h: (hash(h.poly), h.signs))]
        theorem = using(theorem, *filter(None, found))
        return with_factors(theorem, *lemmas) if wanted else theorem

    def lemma(self, sign: Sign) -> Sequent | None:
        """The theorem for a sign, if the region shows it or one of its facts needs it."""
        return self.noted(("lemma", sign), partial(self._lemma, sign))

    def _lemma(self, sign: Sign) -> Sequent | None:
        needing = (f for f in self.facts if any(n.poly == sign.poly for n in needs_of(f.poly)))
        if fact := next((f for f in needing if Known(stated(f)).shows(sign)), None):
            return assume(stated(fact))
        shown = self.empty or not self.sign(sign.poly) & ~sign.signs
        return self.settled(self.theorem(sign)) if shown else None


class Asked(Algebra):
    """Algebra by a region's signs, which keeps each answer as it was, with its reasons."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self.answers: dict[Poly, Finding] = {}

    def sign(self, poly: Poly) -> int:
        if poly.rational is not None:
            return super().sign(poly)
        if poly not in self.answers:
            self.answers[poly] = self.region.finding(poly)
        return self.answers[poly][0]

    def theorem(self, primitive: Poly) -> Sequent | None:
        """The answer that was given, or else that of interval arithmetic."""
        poly = next((p for p in self.answers if p.primitive[1] == primitive), primitive)
        signs, reasons = self.answers.get(poly) or (self.region.range(poly).signs, ())
        return None if signs == ANY_SIGN else self.region.found(poly, signs, reasons)

    @property
    def premises(self) -> Premises:
        return Premises((), self.theorem)

    def through(self, record: FunctionRecord, a: Poly, b: Poly) -> Argument:
        """The signs of a − b, from those of f(a) − f(b) for an increasing f."""
        gap = self.call(record, a) - self.call(record, b)
        signs, reasons = self.region.finding(gap)

        def reason() -> Sequent:
            theorem = undone(
                has_sign(a - b, signs),
                lambda denial: apply_function(record, a, b, denial, self.premises),
                self.region.found(gap, signs, reasons),
            )
            inside = (self.theorem(side.primitive[1]) for side in (a, b) if record.domain)
            return using(theorem, *filter(None, inside))

        return signs, reason


def premises_of(theorem: Sequent) -> tuple[Sequent, ...]:
    premises = theorem.arguments[-1]
    assert isinstance(premises, Premises)
    return premises.theorems


def origin_of(facts: Mapping[Inequality, Reason], earlier: Origin | None) -> Origin:
    return Origin(earlier, Later(lambda: {stated(fact): reason for fact, reason in facts.items()}))


@lru_cache(maxsize=1024)
def _shared(
    ranges: frozenset[tuple[Atom, Range]], facts: tuple[Inequality, ...], integers: frozenset[Atom]
) -> Region:
    return Region(dict(sorted(ranges)), facts, integers)


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    """The quotient, if each exponent only moves towards zero, so that it is as widely defined."""
    powers = dict(monomial)
    for atom, exponent in divisor:
        left = powers.get(atom, 0) - exponent
        if atom not in powers or not 0 <= left / powers[atom] <= 1:
            return None
        powers[atom] = left
    return frozenset(pair for pair in powers.items() if pair[1]) or UNIT
