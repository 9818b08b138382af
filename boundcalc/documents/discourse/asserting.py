"""Make assertions of a sentence's formulas: of what kind, for which values, on what terms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ...checker.links.tasks import Citable
from ...syntax.grammar import split_at
from ...syntax.loose.reaching import ReachReader
from ...syntax.loose.shapes import BINDING, Form, compared_forms, letter
from ..displays import DisplayReader
from ..items import Display, Inline
from ..source import Passage
from .assertions import (
    Assertion,
    AssertionKind,
    counts_only,
    free_indices,
    is_of_parameters,
    is_one_value,
    shows_each_use,
    usual_points,
)
from .block_records import BlockRecord
from .sentences import EXISTS, QUANTIFIER, Sentence, Stance, is_put_forward
from .written_links import Clauses, FormulaForms

HAS_SIGN = re.compile(
    r"[=<>≤≥]|\\(?:[lg]eq?(?:slant)?|in|neq?|coloneqq|triangleq|gets|leftarrow|doteq)(?![a-z])"
)
_THROUGHOUT = re.compile(
    r"\bthroughout|\bwe (?:will |shall |also |further |always )?assume"
    r"|from now|sequel|rest of|always\b"
)
_RANGE = re.compile(r"dots|\.\.|\\in|\\[gl]e")
# As in "then $Y = h(X)$ has a density", which names Y and claims something else.
_IS_SUBJECT = re.compile(r" (?:is an?|has|have|satisfies|denotes)\b")
_NOTHING_KNOWN = compared_forms(letter("an assignment"), "=", letter("of no value"))


@dataclass
class Asserter:
    record: BlockRecord
    reader: ReachReader
    sentence: Sentence = field(default_factory=Sentence)
    # Whether the words put it on an event, and whether its block argues by induction.
    on_event: bool = False
    is_inductive: bool = False

    def __post_init__(self) -> None:
        # What the sentence says for all values of, before or after its formulas.
        self._shared = Clauses()
        for spoken in self.sentence.formulas:
            is_range = re.search(r"\bfor $", spoken.lead) and _RANGE.search(spoken.text)
            if re.search(r":=|coloneq", spoken.text):
                continue  # "For δ := ..." speaks of that one value.
            if isinstance(spoken.item, Inline) and (QUANTIFIER.search(spoken.lead) or is_range):
                self._quantify(DisplayReader(Display(spoken.item.passage)))

    def _quantify(self, formula: DisplayReader) -> None:
        for chain in formula.chains:
            tokens = [token for clause in chain.clauses for token in clause.tokens]
            if not chain.body:
                tokens = [t.update("RELATION", "=") if t.type == "FOR" else t for t in tokens]
            forms = FormulaForms(formula, self.reader)
            forms.add_statement(self._shared, [*chain.body, *tokens], quantifies=True)

    @property
    def says_let(self) -> bool:
        return bool(re.search(r"\b(?:let|consider the \w+)\b", self.sentence.words))

    def take(self, made: Assertion, stance: Stance | None) -> None:
        self.record.take(made, stance, self.sentence)

    def inline(
        self,
        passage: Passage,
        position: int,
        stance: Stance | None,
        lead: str = "",
        trail: str = "",
    ) -> list[Assertion]:
        """Take up what a formula in the running text states."""
        made, is_unsaid = [], not is_put_forward(stance, lead, trail)
        stated = () if stance is Stance.MENTIONS else self._stated(DisplayReader(Display(passage)))
        for number, (relation, defines, clauses) in enumerate(stated):
            kind = (
                "definition" if defines else self._kind(relation, stance, trail, opens=number == 0)
            )
            is_value = relation.label == "=" and relation.args[0].is_counter
            is_value |= is_one_value(relation) and self.record.block.kind == "text"
            is_idle = is_unsaid and (is_of_parameters(relation) or counts_only(relation))
            if not (clauses.is_partial or ((is_value or is_idle) and kind == "remark")):
                made.append(self.assertion(relation, kind, passage, position, clauses, lead=lead))
                self.take(made[-1], stance)
        return made

    def _stated(self, formula: DisplayReader) -> Iterator[tuple[Form, bool, Clauses]]:
        """Each relation, whether its sign defines, and its clauses."""
        if formula.fault:
            return
        forms = FormulaForms(formula, self.reader)
        links = forms.links()
        if links and all(link.sign != "in" and link.is_read for link in links):
            yield from ((w.relation, w.defines, w.clauses) for w in links if w.relation)
            return
        for chain in (chain for chain in formula.chains if not chain.clauses):
            found = Clauses()
            forms.add_statement(found, split_at(chain.body, ("FOR",))[0], quantifies=False)
            yield from (
                (relation, False, Clauses()) for relation in (*found.conditions, *found.bounds)
            )

    def _kind(
        self, relation: Form, stance: Stance | None, trail: str, *, opens: bool
    ) -> AssertionKind:
        block, (subject, value) = self.record.block, relation.args
        if relation.label == "=" and subject.op == "name" and opens:
            if self.sentence.in_algorithm or block.kind == "definition" or stance is Stance.DEFINES:
                return "definition"
            if stance in (Stance.CHOOSES, Stance.SUPPOSES) and not subject.is_counter:
                return "definition" if self.says_let and value.names else "choice"
            is_named = _IS_SUBJECT.match(trail)
            if is_named and block.kind == "theorem" and value.names and not subject.is_counter:
                return "definition"
        if stance in (Stance.SUPPOSES, Stance.CASE, Stance.CHOOSES) or block.kind == "assumption":
            return "supposition"
        return "supposition" if stance is Stance.DEFINES and block.kind != "proof" else "remark"

    def assertion(
        self,
        relation: Form,
        kind: AssertionKind,
        passage: Passage,
        position: int,
        own: Clauses | None = None,
        *,
        words: str = "",
        lead: str = "",
    ) -> Assertion:
        """`own` are its clauses, `words` its stock phrase, and `lead` the words before it."""
        own, block, shared = own or Clauses(), self.record.block, self._shared
        is_range = counts_only(relation) or (
            kind == "supposition" and relation in shared.conditions
        )
        is_premise = kind == "supposition" and not words and block.kind != "text"
        is_premise &= block.kind != "assumption" or bool(EXISTS.search(lead[-25:]))
        general = set() if is_range else self._general(relation, kind, own, is_premise=is_premise)
        subject, value = relation.args
        if kind == "definition" and subject.op == "name" and subject in value.parts:
            relation = _NOTHING_KNOWN
        conditions = [*own.conditions, *(c for c in shared.conditions if c != relation)]
        citable = Citable(
            relation,
            frozenset(general),
            tuple(limit for limit in (*own.ranges, *shared.ranges) if limit.letter in general),
            tuple(dict.fromkeys(own.conditions if is_range else conditions)),
            self.on_event and kind != "definition",
        )
        is_general = _is_sign(relation) or _says_throughout(self.sentence.words)
        made = Assertion(citable, kind, block, position, passage.file, passage.line, words)
        return replace(
            made,
            written=passage.text,
            is_standing=kind == "definition" or (kind == "supposition" and is_general),
            is_assumed="assum" in self.sentence.words,
            frames=self.record.frames if made.is_claim else (),
        )

    def _general(
        self, relation: Form, kind: AssertionKind, own: Clauses, *, is_premise: bool
    ) -> set[str]:
        """The letters for whose every value it is said."""
        block, subject = self.record.block, relation.args[0]
        stated = (own.general | self._shared.general) & relation.names
        general = set(stated)
        if not is_premise and (kind == "definition" or not self.is_inductive):
            is_update = kind == "definition" and self.sentence.in_algorithm
            general |= free_indices(relation) - (set() if is_update else self.record.fixed)
        is_law = block.kind == "text" and subject.op == "mean"
        if is_law or block.kind in ("assumption", "definition"):
            general |= usual_points(relation) - self.record.fixed
        if kind in ("row", "remark") and relation.label == "=" and _is_entry(subject):
            # In `x_n = p_1 + ... + p_m` the m goes with the n.
            is_sum = not relation.args[1].ops.isdisjoint(BINDING)
            general -= subject.names - relation.args[1].names - stated if is_sum else set()
        if kind == "choice" and subject.op == "name":
            # One u is made of one z_k, and "x = m" is no equation for all x.
            general &= {name for arg in subject.args for name in arg.names} | (
                stated - {subject.label}
            )
        if kind == "definition" and subject.op == "name":
            letters = {arg.label for arg in subject.args if arg.is_letter and "(" in subject.label}
            # What `f(x) = a + b` says may be of the one x that the words have made of a and b.
            general = (general | letters) - (letters - relation.args[1].names - stated)
            general &= {name for arg in subject.args for name in arg.names} | stated
        general = {name for name in general if shows_each_use(relation, name)}
        is_bounded = any(limit.last is not None for limit in (*own.ranges, *self._shared.ranges))
        if self.is_inductive and kind == "supposition" and not is_bounded:
            return {name for name in general if not letter(name).is_counter}
        return general


def _is_entry(form: Form) -> bool:
    return form.op == "name" and "(" not in form.label


def _is_sign(relation: Form) -> bool:
    """Whether it compares one name with a number."""
    names = [part for part in relation.parts if part.op == "name" and not part.is_counter]
    has_number = not all(side.names for side in relation.args)
    return has_number and relation.label != "=" and len(names) == 1


@lru_cache(maxsize=1)
def _says_throughout(sentence: str) -> bool:
    return bool(_THROUGHOUT.search(sentence))
