"""Make the constants that `<~` and O(·) hide explicit.

O(h) is a term of at most a constant times |h| in absolute value. On the left of a goal it is any
such term, and on the right some such term, so the goal becomes one about orders. A hypothesis is
never taken to say more than proving it would have shown.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import using
from ...algebra.trees import INEQUALITIES
from ...kernel.rules.connectives import oracle, remark
from ...kernel.rules.hidden_constants import excesses, explicit, name_constant
from ...kernel.sequents import Rejected, Sequent
from ...kernel.statements import Known, free_names
from ...terms.build import absolute, build, cases, power, relation, substitute
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of, domain_of_claim
from ...terms.nodes import BINDERS, Asymp, BigO, Expect, ForAll, Lesssim, is_order_claim
from ..orders.monomials import Unsupported
from ..orders.obligations import closed
from ..orders.region_signs import RegionSigns, signs_on
from .big_o import Spread, grows, is_polynomial, rises, split, spread, with_terms


class Target(NamedTuple):
    """small ≲ large. Unless `exact`, it implies the goal but does not follow from it."""

    small: Expr
    large: Expr
    exact: bool = True
    from_below: bool = False  # whether it is the lower half of an equation


def is_hidden(name: str) -> bool:
    return name.startswith(("C#", "u#"))


@dataclass
class Revealer:
    """Rewrites the parts of one claim, and collects the new names and their conditions."""

    signs: RegionSigns
    constants: list[Symbol] = field(default_factory=list)
    factors: list[Symbol] = field(default_factory=list)
    conditions: list[Boolean] = field(default_factory=list)
    # The hypotheses that were left out, wholly or in part.
    weakened: list[Boolean] = field(default_factory=list)
    # The hypotheses that the kernel reads, by their constants, with the terms known to be ≥ 0.
    named: dict[Symbol, tuple[Boolean, tuple[Expr, ...]]] = field(default_factory=dict)

    def names(self, names: Names) -> Names:
        """A hidden constant is one number, but the term that it bounds may be random."""
        terms = (x.name for x in self.factors if names.random)
        return names.adding(constants=(c.name for c in self.constants), random=terms)

    def constant(self) -> Symbol:
        self.constants.append(Symbol(f"C#{len(self.constants) + 1}"))
        self.conditions.append(relation(self.constants[-1], ">", 0))
        return self.constants[-1]

    def read(self, given: Boolean) -> list[Boolean]:
        """Ordinary hypotheses that say the same, in the kernel's words if it has any."""
        body, signs = given, self.signs
        while isinstance(body, ForAll):
            body, signs = body.args[0], signs.under(body)
        if not is_order_claim(given) or (plain := signed_sizes(body, signs)) is None:
            return self.hypothesis(given)
        try:
            explicit(given, Symbol("C#"), plain)
        except Rejected:
            return self.hypothesis(given)
        self.named[c := self.constant()] = given, plain
        said = []
        for whole, inner in zip(
            explicit(given, c, plain)[0], explicit(body, c, plain)[0], strict=True
        ):
            if isinstance(inner, sp.Ge) and signs.nonnegative(inner.lhs):
                continue
            if not (
                isinstance(inner, sp.Le) and body.is_Equality and signs.nonnegative(-inner.lhs)
            ):
                said.append(whole)
        return said

    def concealed(self, theorem: Sequent, claim: Claim, shown: Claim) -> Sequent:
        """From a theorem that rests on the `shown` hypotheses, one that rests on the claim's."""
        said = [h for c, (given, plain) in self.named.items() for h in explicit(given, c, plain)[0]]
        positive = (relation(c, ">", 0) for c in self.constants)
        known, granted = Known(*claim.given, *said, *positive), domain_of_claim(claim)
        theorem = closed(
            theorem, shown.assuming(*said, *filter(is_order_claim, claim.given)), granted
        )
        unread = (h for h in shown.given if not known.shows(h))
        theorem = using(theorem, *(oracle("hidden constants", claim.given, h) for h in unread))
        for c in reversed(self.constants):
            given, plain = self.named.get(c, (relation(0, "<=", 0), ()))
            held = free_names(tuple(theorem.hypotheses)).union(dict(theorem.declared))
            if c.name in held or theorem.hypotheses.intersection(explicit(given, c, plain)[0]):
                theorem = name_constant(theorem, given, c, plain)
                if c in self.named and c.name in held:
                    theorem = remark(theorem, "Let {} be the constant of {}", (c, given))
        return closed(theorem, claim, granted)

    def hypothesis(self, given: Boolean, indexed: bool = False) -> list[Boolean]:
        """Ordinary hypotheses that say the same."""
        if not is_order_claim(given):
            return [given]
        if isinstance(given, sp.And):
            return [h for part in given.args for h in self.hypothesis(part, indexed)]
        if isinstance(given, ForAll):
            body, limit = given.args
            inside = replace(self, signs=self.signs.under(given))
            return [ForAll(h, limit) for h in inside.hypothesis(body, True)]
        if isinstance(given, Asymp):
            if given.has(BigO):
                raise Unsupported
            both = (Lesssim(given.lhs, given.rhs), Lesssim(given.rhs, given.lhs))
            return [h for one in both for h in self.hypothesis(one, indexed)]
        if isinstance(given, Lesssim):
            large = self.highest(given.rhs, indexed)
            sign = [] if self.signs.nonnegative(large) else [relation(large, ">=", 0)]
            arms = self._without_main_term(given.lhs)
            small = arms.up if arms else self.lowest(given.lhs, indexed)
            return [relation(small, "<=", self.constant() * large), *sign]
        if isinstance(given, sp.Eq):
            return self._equation(given.lhs, given.rhs, indexed)
        if isinstance(given, INEQUALITIES):
            symbol = "<" if isinstance(given, sp.Lt | sp.Gt) else "<="
            small, large = self.lowest(given.lts, indexed), self.highest(given.gts, indexed)
            return [relation(small, symbol, large)]
        raise Unsupported

    def _equation(self, left: Expr, right: Expr, indexed: bool) -> list[Boolean]:
        if not right.has(BigO):
            left, right = right, left
        if not (values := spread(right, self.signs)):
            return self._curved_equation(left, right, indexed)
        if values.main == 0 and (arms := self._without_main_term(left)):
            above, below = arms.up, arms.down
        else:
            above = self.lowest(left, indexed) - values.main
            below = values.main - self.highest(left, indexed)
        bound = self.constant()
        sides = dict.fromkeys([(above, values.up), (below, values.down)])
        return [relation(x, "<=", bound * arm) for x, arm in sides if not self._never_positive(x)]

    def _curved_equation(self, left: Expr, right: Expr, indexed: bool) -> list[Boolean]:
        """The upper bound is implied, and is what most proofs need."""
        found = []
        if rises(right, self.signs):
            found = self.hypothesis(relation(left, "<=", right), indexed)
        try:
            sides = [self.arbitrary(side, indexed) for side in (left, right)]
        except Unsupported:
            self.weakened.append(relation(left, "=", right))
            return found
        return [*found, build(sp.Eq, *sides), *self._needs(*sides)]

    def _needs(self, *formulas: Expr) -> list[Boolean]:
        """What the arbitrary terms must meet for the formulas to have a value."""
        needs = domain_of(sp.Tuple(*formulas), self.signs.names)
        return [c for c in needs if any(is_hidden(x.name) for x in c.free_symbols)]

    def _without_main_term(self, expr: Expr) -> Spread | None:
        """`O(a) = O(b)` says nothing of some term, so a hypothesis too means it of any."""
        values = spread(expr, self.signs) if expr.has(BigO) else None
        return values if values and values.main == 0 else None

    def _never_positive(self, expr: Expr) -> bool:
        return self.signs.nonnegative(-expr)

    def highest(self, expr: Expr, indexed: bool = False) -> Expr:
        """The formula with each O(·) arbitrary, where only its largest value matters."""
        if not expr.has(BigO):
            return expr
        if values := spread(expr, self.signs):
            return values.main + self.constant() * values.up
        if rises(expr, self.signs):
            return with_terms(expr, self.signs, lambda size: self.constant() * size)
        return self.arbitrary(expr, indexed)

    def lowest(self, expr: Expr, indexed: bool = False) -> Expr:
        return -self.highest(-expr, indexed) if expr.has(BigO) else expr

    def arbitrary(self, expr: Expr, indexed: bool = False) -> Expr:
        """With a bounded variable in each O(·). One variable cannot serve several indices."""
        if not expr.has(BigO):
            return expr
        frames = (*expr.atoms(*BINDERS, Expect), *(b.cond for b in _branches(expr)))
        if indexed or any(frame.has(BigO) for frame in frames):
            raise Unsupported
        return with_terms(expr, self.signs, self._bounded_multiple)

    def _bounded_multiple(self, size: Expr) -> Expr:
        bound = self.constant()
        factor = Symbol(f"u#{len(self.constants)}")
        self.factors.append(factor)
        self.conditions += [relation(factor, "<=", bound), relation(factor, ">=", -bound)]
        return factor * size

    def targets(self, goal: Boolean) -> list[Target]:
        """Comparisons of orders that together give the goal."""
        if isinstance(goal, Lesssim):
            return [self._dominated(self.highest(goal.lhs), goal.rhs)]
        if isinstance(goal, sp.Le):
            return self._reaching(self.highest(goal.lhs), goal.rhs, 1)
        if isinstance(goal, sp.Ge):
            return self._reaching(self.lowest(goal.lhs), goal.rhs, -1)
        if not isinstance(goal, sp.Eq):
            raise Unsupported
        left, right = goal.args
        if isinstance(right, BigO) and self.signs.positive(-right.args[0]):
            # As with `<~`, this is a slip of the pen, and is refused.
            return [Target(self.highest(left), right.args[0])]
        # The right side takes every value between two that it takes.
        upper = self._reaching(self.highest(left), right, 1)
        lower = self._reaching(self.lowest(left), right, -1)
        needed = (t for t in lower if not self._never_positive(t.small))
        return [*upper, *(target._replace(from_below=True) for target in needed)]

    def _dominated(self, small: Expr, large: Expr) -> Target:
        """small <~ large, for some choice of the O(·) terms in `large`."""
        if values := spread(large, self.signs):
            exact = not large.has(BigO) or self.signs.nonnegative(values.main)
            return Target(small, values.main + values.up, exact)
        if not rises(large, self.signs):
            raise Unsupported
        return Target(small, self._plain(large), is_polynomial(large, self.signs))

    def _plain(self, expr: Expr) -> Expr:
        return with_terms(expr, self.signs, lambda size: size)

    def _reaching(self, value: Expr, loose: Expr, way: int) -> list[Target]:
        """Some choice of its O(·) terms takes `loose` up to the value, or for `way` −1 down."""
        if values := spread(loose, self.signs):
            return [Target(way * (value - values.main), values.up if way > 0 else values.down)]
        if loose.is_Add or loose.is_Mul:
            steady, rest = split(loose)
            if loose.is_Add and steady != 0:
                return self._reaching(value - steady, rest, way)
            for sign in (1, -1) if loose.is_Mul and steady != 1 else ():
                if self.signs.positive(sign * steady):
                    return self._reaching(_distributed(value / steady), rest, sign * way)
        if isinstance(loose, sp.log):
            return self._reaching(build(sp.exp, value), loose.args[0], way)
        if isinstance(loose, sp.exp) and self.signs.positive(value):
            return self._reaching(sp.log(value), loose.args[0], way)
        if not grows(loose, self.signs):
            raise Unsupported
        if loose.is_Pow and self.signs.nonnegative(value):
            return self._reaching(power(value, 1 / loose.exp), loose.base, way)
        if loose.is_Pow and way < 0 and loose.exp.is_Rational and not loose.exp.is_odd:
            return [Target(-value, sp.S.Zero), *self._reaching(absolute(value), loose, way)]
        if way > 0:
            return [Target(value, self._absorbing_part(loose), exact=False)]
        main = with_terms(loose, self.signs, lambda _: sp.S.Zero)
        return [Target(main - value, sp.S.Zero, exact=False)]

    def _absorbing_part(self, expr: Expr) -> Expr:
        """A formula of which every multiple is reached by making the hidden constants large."""
        if not expr.has(BigO):
            return sp.S.Zero
        if isinstance(expr, BigO):
            return self._plain(expr)
        if expr.is_Pow:
            # A power with a small enough exponent stays near 1, whatever the constant.
            fixed = expr.exp.is_Rational or self.signs.nonnegative(expr.exp - 1)
            return power(self._absorbing_part(expr.base), expr.exp) if fixed else sp.S.Zero
        if isinstance(expr, sp.Piecewise):
            return cases(*((self._absorbing_part(value), test) for value, test in expr.args))
        if not expr.is_Mul:
            return sp.Add(*map(self._absorbing_part, expr.args))
        whole = [self._plain(factor) for factor in expr.args]
        parts = (
            sp.Mul(*whole[:n], self._absorbing_part(factor), *whole[n + 1 :])
            for n, factor in enumerate(expr.args)
        )
        return sp.Add(*parts)


def signed_sizes(formula: Boolean, signs: RegionSigns) -> tuple[Expr, ...] | None:
    """The factors of the O(·) terms that are not negative, if the kernel reads the relation."""
    try:
        sizes = sp.Tuple(*(part for each in excesses(formula, sp.S.One, ()) for part in each))
    except Rejected:
        return None
    inner = sorted(
        (size.args[0] for size in sizes.atoms(sp.Abs) - formula.atoms(sp.Abs)),
        key=sp.default_sort_key,
    )
    return tuple(s * x for x in inner for s in (1, -1) if signs.nonnegative(s * x))


def _branches(expr: Expr) -> list[Basic]:
    return [branch for node in expr.atoms(sp.Piecewise) for branch in node.args]


def _distributed(expr: Expr) -> Expr:
    """With a factor moved into the sum beside it, so that like terms can cancel."""
    sums = [f for f in expr.args if f.is_Add] if expr.is_Mul else []
    if len(sums) != 1:
        return expr
    return sp.Add(*(term * (expr / sums[0]) for term in sums[0].args))


def without_o(expr: Expr) -> Expr:
    return substitute(expr, {BigO: sp.Lambda(Symbol("g"), Symbol("g"))})


def with_given_terms(claim: Claim, signs: RegionSigns) -> Boolean:
    """The goal, with each O(h) on its right taken to be a term that is given to be O(h)."""
    terms = {}
    for h in claim.given:
        if isinstance(h, sp.Eq) and isinstance(h.rhs, BigO) and not h.lhs.has(BigO):
            terms[h.rhs] = h.lhs
        elif isinstance(h, Lesssim) and not h.has(BigO) and signs.nonnegative(h.lhs):
            terms[BigO(h.rhs)] = h.lhs
    if not claim.goal.is_Relational or claim.goal.lhs.has(BigO):
        return claim.goal
    chosen = substitute(claim.goal, terms)
    # The prover takes a goal to be defined, which this one need not be.
    known = {*domain_of(claim.goal, claim.names), *claim.given}
    needs = set(domain_of(chosen, claim.names)) - known
    needs -= {need for term in terms.values() for need in domain_of(term, claim.names)}
    return chosen if all(map(signs.holds, needs)) else claim.goal


def revealed(claim: Claim) -> tuple[Claim, Revealer, bool]:
    """The claim with ordinary hypotheses, and whether they say all that the others did."""
    ordinary = [h for h in claim.given if not is_order_claim(h)]
    revealer = Revealer(signs_on(ordinary, claim.names))
    given = []
    for hypothesis in (
        p for h in claim.given for p in (sp.And.make_args(h) if is_order_claim(h) else (h,))
    ):
        try:
            given += revealer.read(hypothesis)
        except Unsupported:
            revealer.weakened.append(hypothesis)
    shown = Claim(claim.goal, (*revealer.conditions, *given), revealer.names(claim.names))
    return shown, revealer, not revealer.weakened


def points_of(claim: Claim) -> tuple[Claim, Revealer]:
    """The points that meet the hypotheses for some hidden constants, as an ordinary region.

    `X <~ -1` leaves none, and `X ≍ 1` none with X = 0, but most such hypotheses rule out nothing.
    """
    signs = signs_on((h for h in claim.given if not is_order_claim(h)), claim.names)
    narrowing = tuple(h for h in claim.given if not _admits_every_point(h, signs))
    return revealed(Claim(sp.true, narrowing, claim.names))[:2]


def _admits_every_point(given: Boolean, signs: RegionSigns) -> bool:
    if not is_order_claim(given):
        return False
    if isinstance(given, ForAll):
        return given.args[1][2] != sp.oo and _admits_every_point(given.args[0], signs.under(given))
    if isinstance(given, Lesssim) and not given.rhs.has(BigO):
        return signs.positive(given.rhs)
    with suppress(Unsupported):
        if isinstance(given, sp.Eq | sp.Le) and (values := spread(given.rhs, signs)):
            return all(map(signs.positive, values[1:] if given.is_Equality else [values.up]))
    return False
