"""Apply a fact at other values: substitute, and turn each of its conditions into a step."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ..core.errors import BoundcalcError, unknown_name
from ..facts import Fact, Link, ancestry
from ..syntax.building.order_terms import instantiated
from ..syntax.printing.to_text import text
from ..terms.build import build, rational_truth, relation, substitute
from ..terms.claims import Names
from ..terms.nodes import PAST, is_order_claim, names_in
from ..terms.randomness import expectations


def instantiate(
    frame: Fact, origin: Fact, values: Mapping[Basic, Expr], ranges: frozenset[Boolean]
) -> Fact:
    """`origin` at `values`, in the setting of `frame`, whose `uses` may justify its conditions.

    Conditions among `ranges` merely bound one parameter each, and are checked together.
    """
    if frame.limit is not None and frame.limit[0].name in _variables(origin):
        # To state it for each t is to put each t in the place of its own.
        values = {frame.limit[0]: frame.limit[0], **values}
    beneath = ancestry([origin])
    _refuse_unsound(frame, origin, values, beneath)
    links = tuple(Link(instantiated(s, values), (), frame.line) for s in origin.statements)
    checks = tuple(_condition_steps(frame, origin, values, ranges, _takes_expectations(beneath)))
    reasons = tuple(used for used in frame.uses if not used.links)
    if not reasons and (objection := _averaged_at_random(frame, origin, values)):
        name = f"{frame.name}, independence"
        checks += (replace(frame, name=name, links=links, objection=objection),)
    open_premise = "" if reasons else origin.premise
    return replace(
        frame, kind="instance", links=links, uses=(*checks, *reasons),
        origin=origin, values=values, premise=open_premise,
    )  # fmt: skip


def _inside(frame: Fact) -> Names:
    return (
        frame.names if frame.limit is None else frame.names.adding(integers=[frame.limit[0].name])
    )


def _condition_steps(
    frame: Fact,
    origin: Fact,
    values: Mapping[Basic, Expr],
    ranges: frozenset[Boolean],
    averages: bool,
) -> Iterator[Fact]:
    # What holds only on an event can place a point in a uniform bound, but cannot meet a
    # condition under which a probability or an expectation was computed.
    sure = tuple(used for used in frame.uses if used.links and not used.chancy)
    every = tuple(used for used in frame.uses if used.links)
    index = None if frame.limit is None else frame.limit[0]
    needs: list[tuple[Boolean, tuple[Fact, ...]]] = []
    bounds = []
    for condition in (*origin.given, *_integer_conditions(frame, origin, values)):
        here = substitute(condition, values) if condition in origin.given else condition
        if (here in frame.given and index not in here.free_symbols) or rational_truth(here):
            continue
        if condition in ranges:
            bounds += [here] if here != condition else []
        else:
            uniform = not (origin.chancy or averages) or condition.free_symbols & origin.for_any
            needs.append((here, every if uniform else sure))
    if bounds:
        needs.insert(0, (build(sp.And, *bounds), sure))
    for position, (need, offered) in enumerate(needs, 1):
        mentioned = names_in(need)
        yield replace(
            frame,
            name=f"{frame.name}, condition {position}",
            kind="step",
            links=(Link(need, (), frame.line),),
            uses=tuple(u for u in offered if any(names_in(s) & mentioned for s in u.statements)),
            limit=frame.limit if index in need.free_symbols else None,
        )


def _integer_conditions(
    frame: Fact, origin: Fact, values: Mapping[Basic, Expr]
) -> Iterator[Boolean]:
    for key, value in values.items():
        if key.name in origin.names.integers and not _inside(frame).is_integer(value):
            yield relation(build(sp.floor, value), "=", value)


def _variables(fact: Fact) -> set[str]:
    failure = () if fact.failure is None else (fact.failure,)
    stated = set[str]().union(*map(names_in, failure)) - {limit[0].name for limit in fact.separate}
    return stated.union(*map(names_in, (*fact.statements, *fact.given)))


def _drawn(frame: Fact, value: Expr) -> set[str]:
    """The random names on which a value depends."""
    indices = {limit[0].name for limit in frame.limits}
    return (names_in(value) - indices) & frame.names.random


def _refuse_unsound(
    frame: Fact, origin: Fact, values: Mapping[Basic, Expr], beneath: list[Fact]
) -> None:
    title, known = f"{origin.owner} {origin.name}", _variables(origin)
    for key, value in values.items():
        if key.name not in known:
            raise unknown_name(f"variable of {title}", key.name, sorted(known))
        if pinning := next((fact for fact in beneath if key.name in fact.pins), None):
            raise BoundcalcError(
                f"{title} cannot be applied at another {key.name}, "
                f"which {pinning.owner} {pinning.name} fixes"
            )
        body = value.expr if isinstance(value, sp.Lambda) else value
        if (key.name in origin.names.vectors) != frame.names.is_vector(body):
            raise BoundcalcError(f"{key.name} of {title} and {text(body)} are not both vectors")
        if key.name == PAST and _takes_expectations(beneath):
            raise BoundcalcError(f"{title} cannot be applied at another {PAST}, which must grow")
        if key.name in origin.names.constants and any(map(is_order_claim, origin.statements)):
            steady = frame.names.constants - {limit[0].name for limit in frame.limits}
            if varying := names_in(value) - steady:
                raise BoundcalcError(
                    f"the hidden constant of {title} may depend on {key.name}, so {key.name} "
                    f"cannot be given a value that varies with {', '.join(sorted(varying))}"
                )
        may_be_random = key in origin.for_any or key.name in origin.names.random
        drawn = _drawn(frame, value) - frame.names.maybe_random
        if drawn and not may_be_random and (origin.chancy or _takes_expectations(beneath)):
            raise BoundcalcError(
                f"{title} needs a deterministic {key.name}, "
                f"but {text(body)} depends on {', '.join(sorted(drawn))}"
            )


def _takes_expectations(facts: list[Fact]) -> bool:
    return any(expectations(f) for fact in facts for f in (*fact.statements, *fact.given))


def _averaged_at_random(frame: Fact, origin: Fact, values: Mapping[Basic, Expr]) -> str:
    """E f(u, ξ) = F(u) for each u does not give E f(w, ξ) = F(w), if w is drawn along with ξ."""
    for mean in (mean for statement in origin.statements for mean in expectations(statement)):
        known = {substitute(c, values): sp.Dummy() for c in mean.node.args[1:]}
        for key in sorted(origin.for_any & values.keys(), key=str):
            if key.name in mean.names() and _drawn(frame, substitute(values[key], known)):
                return (
                    f"It puts the random {text(values[key])} for {key} inside an expectation. "
                    "Condition on that value, or give a `trust` that it is fixed there."
                )
    return ""
