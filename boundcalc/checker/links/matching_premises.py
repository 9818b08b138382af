"""The statements around a link, at the indices and points at which it needs them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from ...syntax.loose.shapes import (
    BINDING,
    NUMBER,
    Around,
    Captured,
    Form,
    letter,
    number,
    offset_of,
    placed_parts,
    shifted,
    with_values,
)
from .tasks import Citable, CounterRange

_MOST_OF_ONE = 12
Placements = dict[Form, list[Around]]


class Usable(NamedTuple):
    """An instance of a premise. It holds at each index of the ranges around it."""

    relation: Form
    source: int
    around: Around = ()
    conditions: tuple[Form, ...] = ()

    @property
    def binders(self) -> Around:
        """Those on whose indices it depends."""
        held, found = self.relation.names, list[Form]()
        for binder in reversed(self.around):
            if binder.op in BINDING and binder.label in held:
                found.insert(0, binder)
                held = held.union(*(end.names for end in binder.args[1:]))
        return tuple(found)


def emptied(around: Around) -> Around:
    """Without the bodies, so that two sums over one range are the same."""
    return tuple(Form(each.op, (number(0), *each.args[1:]), each.label) for each in around)


def placements(forms: Iterable[tuple[Form, Around]]) -> Placements:
    found: dict[Form, dict[Around, None]] = defaultdict(dict)
    for form, outer in forms:
        for part, around in placed_parts(form, outer):
            if part.op != "number":
                found[part][emptied(around)] = None
    return {part: list(arounds) for part, arounds in found.items()}


def _match(pattern: Form, target: Form, general: frozenset[str], values: dict[str, Form]) -> bool:
    if pattern.names.isdisjoint(general):
        return pattern == target
    if pattern.sort != target.sort:
        return False
    base, shift = offset_of(pattern) if pattern.sort == NUMBER else (pattern, 0)
    if base is not None and base.is_letter:
        value = shifted(target, -shift) if shift else target
        return values.setdefault(base.label, value) == value
    if (pattern.op, pattern.label, len(pattern.args)) != (
        target.op,
        target.label,
        len(target.args),
    ):
        return False
    return all(
        _match(a, b, general, values) for a, b in zip(pattern.args, target.args, strict=True)
    )


def _candidates(premise: Citable, placed: Placements) -> dict[str, dict[tuple[Form, Around], None]]:
    """For each general letter, the values at which some part of the premise is one of the link."""
    found: dict[str, dict[tuple[Form, Around], None]] = {x: {} for x in sorted(premise.general)}
    anchors = defaultdict(list)
    for part in premise.relation.parts:
        is_anchor = part.op in ("name", "norm", "dot", "call", "mean") and part.args
        if is_anchor and not part.names.isdisjoint(premise.general):
            anchors[part.op, part.label].append(part)
    for target, arounds in placed.items():
        for anchor in anchors.get((target.op, target.label), ()):
            if _match(anchor, target, premise.general, values := dict[str, Form]()):
                for name, value in values.items():
                    found[name].update(dict.fromkeys((value, around) for around in arounds))
    return found


def _is_within(limit: CounterRange, value: Form, around: Around) -> bool:
    base, shift = offset_of(value)
    binder = next(
        (b for b in reversed(around) if b.op in BINDING and letter(b.label) == base), None
    )
    if binder is None and base == letter(limit.letter):
        return shift == 0 or (shift > 0 and limit.last is None)
    first, last = (shifted(end, shift) for end in binder.args[1:]) if binder else (value, value)
    if last == limit.last and not binder:
        return True
    return _at_most(limit.first, first) and (
        limit.last is None or last == limit.first or _at_most(last, limit.last)
    )


def _at_most(small: Form, large: Form) -> bool:
    (base, shift), (other, more) = offset_of(small), offset_of(large)
    return base == other and shift <= more


def _is_allowed(premise: Citable, name: str, value: Form, around: Around) -> bool:
    base, shift = offset_of(value)
    if letter(name).is_counter and base is None and shift < 0:
        return False
    return all(_is_within(limit, value, around) for limit in premise.ranges if limit.letter == name)


def instances_of(premise: Citable, source: int, placed: Placements) -> Iterator[Usable]:
    options = [
        [
            (name, value, around)
            for value, around in found
            if _is_allowed(premise, name, value, around)
        ]
        for name, found in _candidates(premise, placed).items()
    ]
    seen = set()
    for chosen in islice(product(*filter(None, options)), 8 * _MOST_OF_ONE):
        values = {name: value for name, value, _ in chosen}
        around = max((around for _, _, around in chosen), key=len, default=())
        bound = {binder.label for binder in around if binder.op in BINDING}
        strays = (
            value.names & ({b.label for b in own if b.op in BINDING} ^ bound)
            for _, value, own in chosen
        )
        if any(strays) or bound & (premise.relation.names - values.keys()):
            continue
        with suppress(Captured):
            relation = with_values(premise.relation, values)
            conditions = tuple(with_values(each, values) for each in premise.conditions)
            is_idle = len(values) > 1 and len(set(values.values())) < len(values)
            if not (
                is_idle or (relation, around) in seen or any(c.names & bound for c in conditions)
            ):
                seen.add((relation, around))
                yield Usable(relation, source, around, conditions)
        if len(seen) == _MOST_OF_ONE:
            return
    if premise.general and all(relation != premise.relation for relation, _ in seen):
        yield Usable(premise.relation, source, (), premise.conditions)


def unrolled(goal: Form, premises: Sequence[tuple[int, Citable]]) -> Iterator[Usable]:
    """A recurrence at each index between two entries of the link, such as `a_0` and `a_T`."""
    entries = defaultdict(set)
    means = [emptied((part,)) for part in goal.parts if part.op == "mean" and not part.args[1:]]
    for part, around in placed_parts(goal):
        if part.op == "name" and part.args and not any(each.op in BINDING for each in around):
            entries[part.label].add(part.args[0])
    for source, premise in premises:
        entered = (part for part in premise.relation.parts if part.op == "name" and part.args)
        for name in (part for part in entered if len(entries.get(part.label, ())) == 2):
            base, top = offset_of(name.args[0])
            first, last = sorted(entries[name.label], key=lambda index: bool(index.names))
            before = name.with_args([shifted(name.args[0], -1), *name.args[1:]])
            is_rule = base is not None and base.is_counter and base.label in premise.general
            if (
                is_rule
                and base
                and last.names
                and not first.names
                and before in premise.relation.parts
            ):
                index = f"{base.label} each"
                binder = Form(
                    "sum", (number(0), shifted(first, 1 - top), shifted(last, -top)), index
                )
                if _is_allowed(premise, base.label, letter(index), (binder,)):
                    relation = with_values(premise.relation, {base.label: letter(index)})
                    for outer in dict.fromkeys([(), *means][-1:]):
                        yield Usable(relation, source, (binder, *outer), premise.conditions)
                break


def reaches(form: Form, part: Form, rules: Iterable[tuple[Form, Form]]) -> bool:
    """Whether evaluating the form may need the part, where each rule gives a part a value."""
    values = defaultdict(list)
    for ruled, value in rules:
        for each in (ruled, *ruled.args[: ruled.op == "mean"]):
            values[each].append(value)
    seen, pending = set[Form](), [form]
    while pending:
        for inner in set(pending.pop().parts) - seen:
            seen.add(inner)
            pending += values.get(inner, ())
    return part in seen or (part.op == "mean" and part.args[0] in seen)
