"""What is known of the names around one link: their sorts, and which of them are random."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from ...checker.links.tasks import Lexicon, steady_entry
from ...syntax.loose.shapes import (
    MATRIX,
    NOUGHT,
    UNIT,
    VECTOR,
    Form,
    compared_forms,
    letter,
)
from ...syntax.sorts.usage import Usage, Use
from ...syntax.spelling import USUAL_RATES
from ...terms.claims import Names
from .block_records import BlockRecord
from .name_habits import (
    USUAL_CONSTANTS,
    Habits,
    is_optimum,
    iterates_of,
    points_of,
    random_names,
    said_sorts,
    sections_of_sampling,
    shown_sorts,
    steady_names,
    voted,
)
from .paper_outline import Block


class Lexicons:
    def __init__(
        self,
        records: Mapping[Block, BlockRecord],
        habits: Mapping[Block, Habits],
        keys: Mapping[str, str],
        declared: Names,
    ) -> None:
        """`keys` has for each label the key under which the survey of the paper knows it."""
        self._habits, self._keys, self._declared = habits, keys, declared
        first = next(iter(habits.values())).whole
        paper = first.outer or first
        self._relations = {block: record.relations for block, record in records.items()}
        self._sure, said = said_sorts(keys, paper, declared)
        self._shown = {b: shown_sorts(rs, self._sure, said) for b, rs in self._relations.items()}
        self._likely = said | voted(self._shown.values())
        every = [r for relations in self._relations.values() for r in dict.fromkeys(relations)]
        self._random = random_names(keys, paper, declared)
        steady = steady_names(every, keys, first, declared, self._likely)
        self._steady = steady - self._random
        usages = [(block.section, own.near) for block, own in habits.items()]
        self._sampled = {
            label: sections
            for label in filter(is_optimum, steady & self._random)
            if (sections := sections_of_sampling(keys[label], usages, paper, declared))
        }
        self._iterates = iterates_of(every, self._steady)
        entries = {part for relation in every for part in relation.parts}
        first_of = {
            label: entry
            for index in (UNIT, NOUGHT)
            for label in self._iterates
            if (entry := Form("name", (index,), label)) in entries
        }
        self._starts = {
            entry
            for label, entry in first_of.items()
            if not paper.others(Use.RANDOM, re.sub(r"_(?:#|\d+)", f"_{entry.args[0]}", keys[label]))
        }
        self._points = points_of(every, keys, first)
        self._strays: dict[Block, frozenset[str]] = {}

    def around(self, forms: Iterable[Form], block: Block) -> Lexicon:
        labels = sorted({part.label for form in forms for part in form.parts if part.op == "name"})
        keys = {x: self._keys[x] for x in labels if x in self._keys and "(" not in x}
        near, section = self._habits[block].near, Usage(self._habits[block].whole.clues)
        # The later tables outweigh the earlier.
        tables = [self._likely, _said(keys, section), _said(keys, near)]
        tables += (self._shown[each] for each in reversed(block.with_kin))
        matrices = (x for x, key in keys.items() if near.shows(key, Use.MATRIX))
        sure = {x: MATRIX for x in matrices if not near.shows(keys[x], Use.BOUNDED, Use.VECTOR)}
        return Lexicon(
            sure | {label: self._sure[label] for label in labels if label in self._sure},
            {label: table[label] for table in tables for label in labels if label in table},
            frozenset(label for label in labels if self._is_steady(label, block)),
            {label: self._iterates[label] for label in labels if label in self._iterates},
            self._points.intersection(labels),
        )

    def _is_steady(self, label: str, block: Block) -> bool:
        near = self._habits[block].near
        if label in self._sampled:
            return self._sampled[label].isdisjoint(kin.section for kin in block.with_kin)
        is_counter = letter(label).is_counter and label not in self._random
        is_drawn = "(" not in label and near.shows(self._keys.get(label, label), Use.RANDOM)
        is_usual = label in USUAL_RATES or (label in USUAL_CONSTANTS and label not in self._random)
        is_set = is_usual and near.shows(label, Use.BOUNDED)
        is_set = is_set and not near.may_be_random(label, self._declared.random, entries=False)
        return (is_set or label in self._steady or is_counter) and not is_drawn

    def at_the_start(self, relation: Form, block: Block) -> Iterator[tuple[Form, str]]:
        """That what a first iterate gives outside a link's expectations is its own mean.

        Each comes with that entry, as `Lexicon.steady` is to have it.
        """
        for part in dict.fromkeys(_operands(relation)) if "mean" in relation.ops else ():
            names = (p for p in part.parts if p.op == "name")
            random = [name for name in names if not self._is_steady(name.label, block)]
            if len(random) == 1 and (entry := random[0]) in self._starts and "mean" not in part.ops:
                said = compared_forms(Form("mean", (part,)), "=", part)
                yield said, steady_entry(entry.label, entry.args[0].label)

    def strays(self, block: Block) -> frozenset[str]:
        """The labels that stand in one side only, of a theorem with its proofs."""
        if block not in self._strays:
            counts: Counter[str] = Counter()
            for each in block.with_kin:
                for side in {side for relation in self._relations[each] for side in relation.args}:
                    counts.update(side.names)
            self._strays[block] = frozenset(name for name, count in counts.items() if count == 1)
        return self._strays[block]


def _operands(form: Form) -> Iterator[Form]:
    if form.op in ("relation", "add", "neg", "times", "over"):
        yield from (operand for arg in form.args for operand in _operands(arg))
    else:
        yield form


def _said(keys: Mapping[str, str], usage: Usage) -> dict[str, str]:
    sorts = ((Use.VECTOR, VECTOR), (Use.MATRIX, MATRIX))
    return {x: sort for x, key in keys.items() for use, sort in sorts if usage.shows(key, use)}
