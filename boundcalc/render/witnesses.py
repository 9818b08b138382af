"""A counterexample as mathematics."""

import re
from collections.abc import Mapping
from typing import Any

from ..checker.verdict import describe_point
from ..core.errors import BoundcalcError
from ..results.report import Step
from ..results.sheet import Line, equation, joined
from ..syntax.reader import parse
from ..terms.evidence import Counterexample, Escape
from ..terms.nodes import ForAll, names_in


def _own_values(step: Step) -> dict[str, Any]:
    """The part of the witness that the step itself holds; the rest only meets its hypotheses."""
    held = names_in(step.claim.args[0] if isinstance(step.claim, ForAll) else step.claim)
    held |= names_in(step.claim)
    return {k: v for k, v in (step.witness or {}).items() if re.split(r"[\[(]", k)[0] in held}


def _is_path(step: Step) -> bool:
    return any(value.free_symbols for value in (step.witness or {}).values())


def in_brief(step: Step) -> str:
    """Such as `at T = 1` or `along n = s`, with the step's plain variables alone."""
    own = _own_values(step).items()
    plain = {k: v for k, v in own if k.isidentifier() and not v.is_Matrix}
    if _is_path(step):
        plain = {name: path for name, path in plain.items() if path.free_symbols}
    return f"{'along' if _is_path(step) else 'at'} {describe_point(plain)}" if plain else ""


def _values_line(values: Mapping[str, Any]) -> Line:
    # `eta[1]` and `eta_1` are typeset alike.
    once = {(re.sub(r"\[(\w+)]", r"_\1", key), str(value)): key for key, value in values.items()}
    return joined(_entry(key, values[key]) for key in once.values())


def _entry(key: str, value: Any) -> Line:
    try:
        name = parse(key)
    except BoundcalcError:
        return (f"{key} = ", value)
    return (name, " = ", value) if value.is_Matrix else (equation(name, value),)


def witness_line(step: Step) -> Line:
    """Where the step fails, without what only its hypotheses need."""
    values = _values_line(_own_values(step))
    if _is_path(step):
        return ("along ", *values, ", as ", parse("s"), " grows")
    return ("at ", *values) if values else ("as it stands",) if step.status == "refuted" else ()


def evidence(step: Step) -> list[Line]:
    """What supports the status of a step that is not proved, with its witness typeset."""
    found = None if step.verdict is None else step.verdict.evidence
    if not isinstance(found, Counterexample | Escape):
        return [(line,) for line in step.details(repairs=False)]
    if isinstance(found, Counterexample):
        sides: Line = (
            (f": the left side is {found.lhs}, the right {found.rhs}",) if found.lhs else ()
        )
    elif found.ratio is None:
        sides = (": the ratio of the sides is unbounded",)
    else:
        sides = (": the ratio of the sides grows like ", found.ratio)
    own = _own_values(step)
    others = _values_line({k: v for k, v in found.point.items() if k not in own})
    return [
        *([(step.note,)] if step.note else []),
        ("Fails ", *witness_line(step), *sides, "."),
        *([("The hypotheses are met there with ", *others, ".")] if others else []),
        *((note,) for note in found.notes),
    ]
