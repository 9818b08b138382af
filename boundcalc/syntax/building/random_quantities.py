"""`Pr`, `Var` and `Cov`, and statements such as `independent(X, Y)` and `normal(X, 0, 1)`."""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ...terms import distributions
from ...terms.build import build
from ...terms.distributions import probability
from ...terms.nodes import Expect, Independent, dot, is_entry, is_past, norm
from ..grammar import Node, bracket_of, items_of, kind_of, leaves, split_scripts, unwrapped
from .convex_analysis import is_free
from .operators import as_past, event_of, quotient
from .state import FactorRun, ReadingState

# Each word, with what it takes and what it says.
_LAWS: dict[str, tuple[str, Callable[..., list[Boolean]]]] = {
    "normal": ("X, mean, variance", lambda *terms: [distributions.normal_law(*terms)]),
    "subgaussian": ("X, sigma", lambda *terms: [distributions.subgaussian(*terms)]),
    "subweibull": ("X, theta, K", distributions.subweibull),
    "bernoulli": ("B, p", distributions.bernoulli),
    "uniform": ("i, lo, hi", distributions.uniform),
}
_AFTER_SIM = {
    "N_cal": "normal", "N": "normal", "Ber": "bernoulli", "Bern": "bernoulli", "Unif": "uniform",
    "subG": "subgaussian", "subW": "subweibull",
}  # fmt: skip
RANDOM_STATEMENTS = frozenset((*_LAWS, "independent", "known"))
_BRACKETS = ("paren", "square", "set")


def random_statement(context: ReadingState, word: str, group: Node) -> list[Boolean]:
    items = items_of(group)
    if word in _LAWS:
        return _law(context, word, items, group)
    terms = [as_past(context, context.expression(item)) for item in items]
    if word == "known" and len(terms) > 1 and not is_past(terms[0]):
        _declare_random(context, terms[:1])
        return [distributions.known(*terms)]
    if word == "independent" and (len(terms) > 1 or (terms and terms[0].is_Symbol)):
        _declare_random(context, terms)
        if len(terms) == 1:
            context.declare(sequences=[terms[0].name])
        return [Independent(*terms)]
    forms = "(X, Y), or independent(xi) for a sequence" if word != "known" else "(x[t], past[t])"
    raise context.error(f"write {word}{forms}", group)


def _declare_random(context: ReadingState, terms: list[Expr]) -> None:
    context.declare(random=[term.name for term in terms if term.is_Symbol or is_entry(term)])


def _law(context: ReadingState, word: str, items: list[Node], at: Node) -> list[Boolean]:
    form, law = _LAWS[word]
    if len(items) != form.count(",") + 1:
        raise context.error(f"write {word}({form})", at)
    terms = [context.expression(item) for item in items]
    _declare_random(context, terms[:1])
    if word == "uniform":
        if not all(isinstance(t, Symbol | AppliedUndef) or t.is_Integer or t.is_Add for t in terms):
            raise context.error("uniform(i, lo, hi) draws an integer between two integers", at)
        counts = (x for term in terms[1:] for x in term.free_symbols)
        context.declare(integers=[x.name for x in (terms[0], *counts) if hasattr(x, "name")])
    return law(*terms)


def drawn_from(context: ReadingState, quantity: Node, law: Node) -> list[Boolean]:
    """`X \\sim \\mathcal{N}(0, 1)`."""
    name, *rest = law.children if kind_of(law) == "term" else [law]
    word = kind_of(name) == "NAME" and _AFTER_SIM.get(name, name.lower())
    if word not in _LAWS or len(rest) != 1 or bracket_of(rest[0]) not in _BRACKETS:
        raise context.error("\\sim is read only before a known distribution", law)
    items = items_of(rest[0])
    if word == "uniform":
        members = unwrapped(rest[0], _BRACKETS)
        if kind_of(members) == "span":
            items = members.children[::2]
        elif len(items) == 1 and list(leaves(rest[0])).count("square") == 2:
            items = [name.update("NUMBER", "1"), members]
        else:
            raise context.error("list the integers, as in \\{1, \\dots, n\\} or [n]", rest[0])
    return _law(context, str(word), [quantity, *items], law)


def moment_value(run: FactorRun, node: Node) -> Expr | None:
    """A probability, a variance or a covariance, if the name starts one."""
    context, (atom, scripts) = run.context, split_scripts(node)
    called = run.adjacent_bracket() in _BRACKETS and not scripts
    if not called or not is_free(str(atom), context):
        return None
    # No function and no product takes a relation. In a paper, P may be one of several measures.
    may_measure = atom == "P" and not context.scope.latex
    if may_measure and "chain" in map(kind_of, items_of(split_scripts(run.adjacent())[0])):
        atom = "Pr"
    if atom not in ("Pr", "Var", "Cov"):
        return None
    group, outer = split_scripts(run.take())
    items, marks = items_of(group), [mark.value for mark in group.children[2:-1:2]]
    cut = marks.index("|") + 1 if "|" in marks else len(items)
    if atom == "Pr":
        return run.scripted(_probability(context, group, items[:cut], items[cut:]), outer)
    if cut != 1 + (atom == "Cov"):
        raise context.error("write Var(X), Var(X | Y) or Cov(X, Y)", group)
    terms = [as_past(context, context.expression(item)) for item in items]
    first, *others = (term - Expect(term, *terms[cut:]) for term in terms[:cut])
    if context.names.is_vector(first):
        body = dot(first, *others) if others else norm(first) ** 2
    else:
        body = first * (*others, first)[0]
    return run.scripted(Expect(body, *terms[cut:]), outer)


def _probability(context: ReadingState, group: Node, events: list[Node], given: list[Node]) -> Expr:
    """Given an event, it is a quotient, which needs that event to be possible."""
    if not events:
        raise context.error("these brackets are empty", group)
    tests = [item for item in given if kind_of(unwrapped(item)) in ("chain", "conjunction")]
    scope = [as_past(context, context.expression(item)) for item in given if item not in tests]
    parts = [event_of(context, item) for item in (*tests, *events)]

    def of(chosen: list[Boolean]) -> Expr:
        return probability(build(sp.And, *chosen) if chosen[1:] else chosen[0], *scope)

    return quotient(context, group, of(parts), of(parts[: len(tests)])) if tests else of(parts)
