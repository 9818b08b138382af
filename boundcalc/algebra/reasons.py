"""Reasons: proofs that are built only if they turn out to be needed.

A search keeps a reason with each thing that it learns, and the kernel sees only those on the way
to the goal.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from flint import fmpq

from ..kernel.factoring import factor
from ..kernel.polynomials import Exponent, Poly, Rational
from ..kernel.rules.arithmetic import Product, combine
from ..kernel.rules.connectives import assume, cut, deduce, split_sign
from ..kernel.sequents import Premises, Rejected, Sequent
from ..kernel.sign_sets import NIL, NONZERO
from ..kernel.statements import FALSE, Known, Sign, Statement, has_sign

Made = TypeVar("Made")
Reason = Callable[[], Sequent]
# In the words of a `remark` this stands for the theorem's statement, and `{}` for a formula.
CONCLUSION = "{conclusion}"


class Later(Generic[Made]):
    """A function without arguments that is run at most once."""

    __slots__ = ("_made", "_make")

    def __init__(self, make: Callable[[], Made]) -> None:
        self._make: Callable[[], Made] | None = make
        self._made: list[Made] = []

    def __call__(self) -> Made:
        if not self._made:
            make, self._make = self._make, None
            if make is None:
                raise Rejected("a reason rests on itself")
            try:
                self._made.append(make())
            except BaseException:
                self._make = make
                raise
        return self._made[0]


def once(
    memory: dict[Any, Any], key: Hashable, compute: Callable[[], Made], meanwhile: object = None
) -> Made:
    """`compute()`, kept under a key. A call for that key from inside it gets `meanwhile`."""
    if key not in memory:
        memory[key] = meanwhile
        try:
            memory[key] = compute()
        except BaseException:
            del memory[key]
            raise
    made: Made = memory[key]
    return made


class Origin(NamedTuple):
    """The reasons for some statements, which rest on those of the earlier origins alone."""

    earlier: "Origin | None"
    reasons: Callable[[], Mapping[Statement, Reason] | Mapping[Sign, Reason]]


def traced(theorem: Sequent, origin: Origin | None, until: Origin | None = None) -> Sequent:
    """The theorem with each hypothesis that has a reason replaced by what that rests on."""
    wanted, lemmas = set(theorem.hypotheses), list[Sequent]()
    while origin is not None and origin is not until:
        reasons = origin.reasons()
        if explained := wanted.intersection(reasons):
            found = [reason() for statement, reason in reasons.items() if statement in explained]
            wanted = (wanted - explained).union(*(lemma.hypotheses for lemma in found))
            lemmas += found
        origin = origin.earlier
    return cut(tuple(reversed(lemmas)), theorem) if lemmas else theorem


def using(theorem: Sequent, *lemmas: Sequent) -> Sequent:
    """`cut`, with only those lemmas that are of use. Each may draw on the earlier ones."""
    wanted, useful = set(theorem.hypotheses), list[Sequent]()
    for lemma in reversed(lemmas):
        known = Known(lemma.statement)
        if shown := {h for h in wanted if known.shows(h)}:
            wanted = (wanted - shown) | lemma.hypotheses
            useful.append(lemma)
    return cut(tuple(reversed(useful)), theorem) if useful else theorem


def weakened(theorem: Sequent, statement: Statement) -> Sequent:
    return theorem if theorem.statement == statement else deduce(statement, (theorem,))


def contradiction(*theorems: Sequent) -> Sequent:
    return cut(theorems, deduce(FALSE, tuple(assume(theorem.statement) for theorem in theorems)))


def by_contradiction(statement: Sign, absurdity: Sequent) -> Sequent:
    """From a contradiction that supposes the opposite."""
    return split_sign(statement, assume(statement), absurdity)


def undone(gap: Sign, apply: Callable[[Sequent], Sequent], *results: Sequent | None) -> Sequent:
    """The sign of a − b, given that of f(a) − f(b) and the rule that applies f."""
    applied = apply(assume(gap.negation))
    return by_contradiction(gap, contradiction(applied, *filter(None, results)))


def times(coefficient: Rational, *factors: Poly | tuple[Poly, Exponent]) -> Product:
    """One of the products that `combine` adds up."""
    powers = ((each, 1) if isinstance(each, Poly) else each for each in factors)
    return fmpq(coefficient), tuple((base, e) for base, e in powers if e)


def summed(target: Poly, products: Iterable[Product], *theorems: Sequent) -> Sequent:
    return combine(target, tuple(products), Premises(theorems))


def with_factors(theorem: Sequent, *lemmas: Sequent) -> Sequent:
    """`using` the lemmas, and that a product which is not zero has no factor that is."""
    theorem = using(theorem, *lemmas)
    if any(isinstance(h, Sign) and h.signs == NONZERO for h in theorem.hypotheses):
        return using(
            theorem, *lemmas, *(each for lemma in lemmas for each in _nonzero_factors(lemma))
        )
    return theorem


def _nonzero_factors(theorem: Sequent) -> list[Sequent]:
    sign = theorem.statement
    if not isinstance(sign, Sign) or sign.signs & NIL:
        return []
    scale, powers = factor(sign.poly)
    found = []
    for base, exponent in powers:
        if exponent > 0 and (nonzero := has_sign(base, NONZERO)).poly != sign.poly:
            vanishing = summed(sign.poly, [times(scale, *powers)], assume(nonzero.negation))
            found.append(by_contradiction(nonzero, contradiction(theorem, vanishing)))
    return [using(lemma, theorem) for lemma in found]
