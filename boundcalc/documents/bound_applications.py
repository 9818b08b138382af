"""`apply`: a lemma at other values, as in `apply one for t in 0..T: descent with x = x[t]`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ..core.errors import BoundcalcError, unknown_name
from ..facts import Fact, Link, ancestry
from ..instantiation import instantiate, refuse_other_sorts, variables_of
from ..syntax.building.order_terms import instantiated
from ..syntax.declarations import read_heads
from ..syntax.printing.to_text import text
from ..syntax.reader import canonical_name
from ..terms.claims import Names
from ..terms.function_classes import GRADIENT, OUTSIDE, PROJECTION, PROX
from ..terms.hessians import HESSIAN
from ..terms.nodes import BigO, function, is_entry, sequence
from .bound_steps import Draft, doubted, headed
from .notation import Directive, Notation
from .source import Passage

_TARGET = re.compile(r"\s*(\S+?)(?:\s+with\b|\s*$)")
_FORM = "write apply NAME [for t in LO..HI] [using A, B]: LEMMA [with x = FORMULA, a[k] = FORMULA]"
# What goes with a function or a set when that is given another name.
_RELATED = ("", GRADIENT, HESSIAN, PROX, PROJECTION, OUTSIDE)


def read_application(
    said: Directive, notation: Notation, find: Callable[[str], Draft | Fact]
) -> Draft:
    draft, rest, chance = headed(said, notation)
    if chance or not (target := _TARGET.match(rest.text)):
        raise said.body.error(_FORM)
    with rest.blamed():
        lemma = find(target[1])
    indices, values = [limit[0].name for limit in draft.fact.limits], dict[Basic, Expr]()
    for part in _between_commas(rest.part(target.end())) if target[0].endswith("with") else ():
        for key, value in _values(part, stated_by(lemma), notation, indices):
            if key in values:
                raise part.error(f"{key} is given two values")
            values[key] = value
    with rest.blamed():
        return application(replace(draft, lemma=lemma, values=values), notation.misreading)


def stated_by(lemma: Draft | Fact) -> Fact:
    return lemma.fact if isinstance(lemma, Draft) else lemma


def application(draft: Draft, misreading: str = "") -> Draft:
    """With its statements, from which the sorts of the file's names are inferred too."""
    assert draft.lemma
    origin = stated_by(draft.lemma)
    stated = (instantiated(statement, draft.values) for statement in origin.statements)
    misreading = max(misreading, *(link.misreading for link in origin.links), "")
    links = doubted(tuple(Link(each, (), draft.fact.line) for each in stated), misreading)
    return replace(draft, fact=replace(draft.fact, links=links, separate=()))


def _between_commas(listing: Passage) -> Iterator[Passage]:
    start = depth = 0
    for mark in re.finditer(r"[(\[{}\])]|(?<!\\),|\Z", listing.text):
        if mark[0] not in ",":
            depth += 1 if mark[0] in "([{" else -1
        elif not (depth and mark[0]):
            yield listing.part(start, mark.start())
            start = mark.end()


def _values(
    part: Passage, origin: Fact, notation: Notation, indices: list[str]
) -> Iterator[tuple[Basic, Expr]]:
    if not (sign := re.search(r":?=", part.text)):
        raise part.error(_FORM)
    left, right = part.part(0, sign.start()), part.part(sign.end())
    formulas = sp.Tuple(*origin.statements, *origin.given)
    applied = {use.name: use for use in formulas.atoms(AppliedUndef)}
    with left.blamed():
        [head] = read_heads(left.text, replace(notation.scope, names=Names(), abbreviations={}))
        related = {p: applied[p + head.name] for p in _RELATED if p + head.name in applied}
        if head.name not in variables_of(origin) and not related:
            known = sorted(name for name in variables_of(origin) if " " not in name)
            raise unknown_name("variable of the lemma", head.name, known)
        if head.parameters is None or (head.parameters and head.name not in applied):
            raise BoundcalcError(f"write {head.name} with distinct names for its arguments, if any")
    with right.blamed():
        if related and not head.parameters:
            yield from _renamed(related, right, notation)
            return
        reading = notation.read(right, [*indices, *head.parameters])
        if reading.links or reading.value.has(BigO):
            raise BoundcalcError("a value is a quantity, with no relation and no O(·)")
    if head.parameters:
        yield applied[head.name].func, sp.Lambda(tuple(map(Symbol, head.parameters)), reading.value)
    else:
        yield Symbol(head.name), reading.value


def _renamed(
    related: dict[str, Expr], right: Passage, notation: Notation
) -> Iterator[tuple[Basic, Expr]]:
    """`f = g`, or `a = b` for sequences. The new name may be an abbreviation."""
    if not re.fullmatch(r"\s*[\w\\{}]+\s*", right.text):
        raise BoundcalcError("this replaces a sequence or function; write a[k] = ... or f(u) = ...")
    name = canonical_name(right.text)
    short = notation.scope.abbreviations.get(name)
    for prefix, use in related.items():
        places = tuple(Symbol(f"#{n}") for n in range(len(use.args)))
        if short and not prefix:
            yield use.func, sp.Lambda(short.parameters, short.formula)
        else:
            head = sequence(name) if is_entry(use) else function(prefix + name)
            yield use.func, sp.Lambda(places, head(*places))


def _as_put(pair: tuple[Basic, Expr]) -> str:
    key, value = pair
    if isinstance(value, sp.Lambda):
        key, value = key(*value.variables), value.expr
    return f"{text(key)} = {text(value)}".replace("#", "k")


def applied_fact(draft: Draft, frame: Fact, origin: Fact) -> Fact:
    """The instance, with the checks of the lemma's conditions among its `uses`."""
    held = variables_of(origin).union(*(fact.pins for fact in ancestry([origin])))
    held -= {key.name for key in (*draft.values, *(limit[0] for limit in frame.limits))}
    refuse_other_sorts(origin, frame.names, held)
    # A name that only may be random cannot stand where a constant must.
    wary = replace(frame, names=replace(frame.names, maybe_random=frozenset()))
    made = instantiate(wary, origin, draft.values, frozenset())
    uses = [replace(use, names=frame.names) if use.kind == "step" else use for use in made.uses]
    if made.premise:
        name, put = f"{frame.name}, premise", list(map(_as_put, draft.values.items()))
        words = f"{made.premise}, with {', '.join(put)}" if put else made.premise
        uses.append(replace(frame, name=name, kind="assumed", links=(), uses=(), note=words))
    return replace(made, names=frame.names, links=frame.links, uses=tuple(uses), premise="")
