"""What holds of a name wherever a paper uses it: by its role, or by the sign that it is given."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from ...checker.links.tasks import Citable
from ...syntax.loose.shapes import BINDING, NOUGHT, UNIT, Form, compared_forms, offset_of
from ...syntax.spelling import USUAL_RATES
from .assertions import Assertion, bearing_names, free_indices
from .block_records import BlockRecord

_MOST_OF_ONE = 3
# The letters that keep one meaning through a paper, unlike an x or a mean μ.
_SIZES = {*USUAL_RATES, "delta", "epsilon", "sigma", "tau", *"dmnpLTKN"} - {"mu"}


def customs_by_name(records: Collection[BlockRecord]) -> dict[str, list[Assertion]]:
    roles = (custom for record in records for custom in record.customs)
    customs: dict[str, dict[Form, Assertion]] = defaultdict(dict)
    for custom in (*roles, *_counts(records), *_agreed_signs(records), *_rooted(records)):
        custom.is_custom = True
        for label in bearing_names(custom):
            customs[label].setdefault(custom.relation, custom)
    return {label: list(found.values())[:_MOST_OF_ONE] for label, found in customs.items()}


def _counts(records: Collection[BlockRecord]) -> Iterator[Assertion]:
    """A letter that the paper sums up to counts something."""
    seen = set()
    for link in (link for record in records for link in record.links):
        for part in link.written.relation.parts if link.written.relation else ():
            last = part.args[2] if part.op in BINDING else UNIT
            if (end := offset_of(last))[0] and end[1] == -1 and part.args[1] == NOUGHT:
                last = end[0]
            if last.is_counter and last.label in "nmdTNKM" and last not in seen:
                seen.add(last)
                citable = Citable(compared_forms(last, ">=", UNIT))
                made = Assertion(citable, "supposition", link.block, 0, link.file, link.line)
                yield replace(made, words="is summed up to", written=last.label)


def _rooted(records: Collection[BlockRecord]) -> Iterator[Assertion]:
    """A size or rate of which the paper takes a root or a logarithm, and never denies the sign."""
    signs = (sign_in(a) for record in records for a in record.assertions)
    seen = {sign[0] for sign in signs if sign and not sign[1]}
    seen |= {count.relation.args[0] for count in _counts(records)}  # known to be at least 1
    for link in (link for record in records for link in record.links):
        for part in link.written.relation.parts if link.written.relation else ():
            is_root = part.op == "power" and part.args[1].label == "1/2"
            if is_root or (part.op, part.label) == ("call", "log"):
                (name,) = part.args[:1]
                name = name.args[1] if name.op == "over" and not name.args[0].names else name
                if name.is_letter and name.label in _SIZES and name not in seen:
                    seen.add(name)
                    citable = Citable(compared_forms(name, ">=" if is_root else ">", NOUGHT))
                    made = Assertion(citable, "supposition", link.block, 0, link.file, link.line)
                    words = f"stands under a {'root' if is_root else 'logarithm'}"
                    yield replace(made, words=words, written=name.label)


def _agreed_signs(records: Collection[BlockRecord]) -> Iterator[Assertion]:
    """A sign that several blocks give a name, and that none denies."""
    signs = defaultdict(list)
    for assertion in (a for record in records for a in record.assertions):
        if (sign := sign_in(assertion)) is not None:
            signs[sign[0]].append((sign[1], assertion))
    for name, found in signs.items():
        is_agreed = len({a.block for _, a in found}) > 1 and all(sign for sign, _ in found)
        if is_agreed and name.label not in ("a", "b", "x", "y", "z"):
            citable = Citable(compared_forms(name, ">=", NOUGHT), frozenset(free_indices(name)))
            yield replace(found[0][1], citable=citable, words="here, and nowhere negative")


def sign_in(assertion: Assertion) -> tuple[Form, bool] | None:
    """The name of a bound such as `0 < c`, and whether the bound keeps it from being negative."""
    relation = assertion.relation
    if assertion.kind != "supposition" or relation.label in ("=", "!="):
        return None
    small, large = relation.args[:: -1 if ">" in relation.label else 1]
    if large.op == "name" and not small.names and "(" not in large.label:
        return large, small.op != "neg"
    return (small, False) if small.op == "name" and (large == NOUGHT or large.op == "neg") else None
