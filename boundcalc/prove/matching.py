"""At which values a quantified hypothesis speaks of terms that occur.

Take f(v) ≤ f(u) + ⟨g(u), v − u⟩ for all u, v, beside the terms f(x), f(x − ηg(x)) and g(x). The
hypothesis has the patterns f(v), f(u) and g(u). A pattern matches a term of the same form if one of
its variables, which stands in it linearly, can be solved for. So u and v may each be x or
x − ηg(x). Of those four instances, the ones that bring in the fewest new values come first.

Values of functions are matched first, and then norms, sums and expectations. A variable that no
pattern gives a value takes each of the points that the caller offers.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ..algebra.reasons import Reason
from ..kernel.rules.connectives import assume, detach
from ..kernel.rules.quantifiers import specialise
from ..kernel.sequents import Sequent
from ..terms.build import rational_truth, relation, substitute
from ..terms.claims import Names
from ..terms.domains import in_range
from ..terms.linear_algebra import is_operation
from ..terms.nodes import BINDERS, REALS, VECTORS, ForAll, free, has_space, names_in
from ..terms.randomness import expectations
from ..terms.sorts import IllSorted, Sort, sort_of
from ..terms.summands import slope_of
from .structure.contexts.atoms import body_at, nested_atoms, unique
from .structure.contexts.lowest_terms import tidy
from .structure.explicit.meeting_points import crossings
from .wording import listed, said

_MOST_TRIED = 200
_SORTS = {REALS: (Sort.REAL, Sort.INTEGER), VECTORS: (Sort.VECTOR,)}
Test = Callable[[Boolean], bool]
Values = dict[Symbol, Expr]


class Match(NamedTuple):
    values: tuple[Expr, ...]  # for the variables, the outermost first
    new: int  # at how many new arguments the instance has a function or a sequence


class LawInstance(NamedTuple):
    fact: Boolean
    reason: Reason
    # Its line in an explanation, and the formulas in that.
    words: str
    shown: tuple[Boolean, ...]

    def explained(self) -> Sequent:
        return said(self.reason(), self.words, *self.shown)


class OpenLaw(NamedTuple):
    sorts: dict[Symbol, tuple[Sort, ...]]
    body: Boolean
    guards: sp.Tuple


@lru_cache(1 << 10)
def opened(rule: Boolean) -> OpenLaw:
    """Without its quantifiers and guards. No formula can spell the names of its variables."""
    sorts: dict[Symbol, tuple[Sort, ...]] = {}
    guards: list[Basic] = []
    while isinstance(rule, ForAll | sp.Implies):
        if isinstance(rule, sp.Implies):
            guard, rule = rule.args
            guards.append(guard)
        else:
            body, (x, over, *_) = rule.args
            sorts[marked := Symbol(f"?{len(sorts)}")] = _SORTS.get(over, (Sort.INTEGER,))
            rule = substitute(body, {x: marked})
    return OpenLaw(sorts, rule, sp.Tuple(*guards))


def matches(
    rule: Boolean, terms: Iterable[Expr], names: Names, points: Sequence[Expr] = ()
) -> list[Match]:
    """The best first. Whether the values meet the guards, and are defined, is left open."""
    (sorts, body, _), terms = opened(rule), tuple(terms)
    if has_space(body):
        return []
    patterns = [atom for atom in nested_atoms(body) if free(atom) & sorts.keys()]
    applied = [
        atom for atom in patterns if isinstance(atom, AppliedUndef) and not is_operation(atom)
    ]
    # E[s·X] at a random s is not the expectation of that product.
    banned = names.random if expectations(body) else frozenset()

    def fits(x: Symbol, value: Expr) -> bool:
        try:
            return (value == 0 or sort_of(value, names) in sorts[x]) and not names_in(
                value
            ) & banned
        except IllSorted:
            return False

    def solutions(values: Values, group: list[Expr]) -> tuple[Symbol, list[Expr]] | None:
        """The next variable that some patterns give values."""
        found: dict[Symbol, dict[Expr, None]] = {}
        for pattern in (substitute(each, values) for each in group):
            if len(left := free(pattern) & sorts.keys()) == 1:
                [x] = left
                solved = (_solved(pattern, term, x) for term in terms if term.func == pattern.func)
                for value in (value for value in solved if value is not None and fits(x, value)):
                    found.setdefault(x, {})[value] = None
        return next(((x, list(options)) for x, options in found.items()), None)

    def extended(values: Values) -> Iterator[Values]:
        if not (left := [x for x in sorts if x not in values]):
            yield values
            return
        offered = left[-1], [point for point in points if fits(left[-1], point)]
        x, options = solutions(values, applied) or solutions(values, patterns) or offered
        for value in options:
            yield from extended({**values, x: value})

    known = {arg for term in terms if isinstance(term, AppliedUndef) for arg in term.args}
    found = (
        Match(tuple(values[x] for x in sorts), _count_new(applied, values, known))
        for values in islice(extended({}), _MOST_TRIED)
    )
    return sorted(found, key=lambda match: match.new)


def instance_at(
    rule: Boolean, values: Sequence[Expr], reason: Reason, names: Names, holds: Test
) -> LawInstance | None:
    """None unless its guards hold, but for the innermost, which then stays as a premise."""
    fact, left, shown = rule, list(values), list[Boolean]()
    while isinstance(fact, ForAll | sp.Implies) and not fact.has(sp.zoo, sp.nan):
        if isinstance(fact, ForAll):
            value, (x, *ends) = left.pop(0), fact.args[1]
            if not all(map(holds, in_range((value, *ends)))):
                return None
            shown.insert(0, relation(x, "=", value))
            fact, reason = body_at(fact, value), partial(_specialised, reason, value, names)
        elif rational_truth(fact.args[0]) is False:
            return None
        elif holds(fact.args[0]):
            fact, reason = fact.args[1], partial(_detached, reason)
        else:
            break
    if left or fact.has(sp.zoo, sp.nan):
        return None
    return LawInstance(fact, reason, f"by the hypothesis {{}}, at {listed(shown)}", (rule, *shown))


def _specialised(reason: Reason, value: Expr, names: Names) -> Sequent:
    return specialise(reason(), value, names)


def _detached(reason: Reason) -> Sequent:
    return detach(reason())


def instances(
    rule: Boolean, formulas: Iterable[Basic], names: Names, holds: Test
) -> Iterator[tuple[Boolean, Reason]]:
    """Of a hypothesis, at the terms of some formulas. The theorems still rest on its guards."""
    terms = unique(term for formula in formulas for term in nested_atoms(formula))
    for values, _ in matches(rule, terms, names):
        found = instance_at(rule, values, partial(assume, rule), names, holds)
        if found and not isinstance(found.fact, sp.Implies):
            yield found.fact, found.explained


def _count_new(applied: list[Expr], values: Mapping[Symbol, Expr], known: set[Expr]) -> int:
    arguments = {substitute(arg, values) for value in applied for arg in value.args} - known
    return sum(all(tidy(arg - other) != 0 for other in known) for arg in arguments)


@lru_cache(1 << 14)
def _solved(pattern: Basic, term: Basic, x: Symbol) -> Expr | None:
    """A value that gives the pattern the form of the term, in the first place that holds x."""
    if pattern == x:
        return term if isinstance(term, Expr) else None
    if isinstance(term, Expr) and (slope := slope_of(pattern, x)):
        rest = term - substitute(pattern, {x: 0})
        return rest / slope if slope.is_Rational else tidy(rest / slope)
    is_explicit = isinstance(pattern, sp.Add | sp.Mul | sp.log) and not nested_atoms(pattern)
    if is_explicit and isinstance(term, Expr) and any(g.has(x) for g in pattern.atoms(sp.log)):
        return next(crossings(pattern, term, x), None) or _by_parts(pattern, term, x)
    return _by_parts(pattern, term, x)


def _by_parts(pattern: Basic, term: Basic, x: Symbol) -> Expr | None:
    if pattern.func != term.func or len(pattern.args) != len(term.args):
        return None
    pairs = ((a, b) for a, b in zip(pattern.args, term.args, strict=True) if x in free(a))
    value = next((v for pair in pairs if (v := _solved(*pair, x)) is not None), None)
    escapes = isinstance(term, BINDERS) and value is not None and value.has(term.args[1][0])
    return None if escapes else value
