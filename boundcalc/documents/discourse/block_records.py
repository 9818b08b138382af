"""What one block has said so far, and how much of that still holds."""

import re
from dataclasses import dataclass, field

from ...syntax.loose.shapes import Form
from .assertions import Assertion, PaperLink, counts_only, free_indices, is_one_value, speaks_of
from .paper_outline import Block
from .sentences import NUMBERED_CASE, Sentence, Stance

_BRINGS_IN = re.compile(r"\b(?:let|fix|given|where|without loss|w\.?l\.?o\.?g)\b")


@dataclass(eq=False)
class BlockRecord:
    block: Block
    links: list[PaperLink] = field(default_factory=list)
    assertions: list[Assertion] = field(default_factory=list)
    live: list[Assertion] = field(default_factory=list)
    # What holds of a name wherever the paper uses it, by what it is called.
    customs: list[Assertion] = field(default_factory=list)
    labelled: dict[str, list[Assertion]] = field(default_factory=dict)
    references: list[str] = field(default_factory=list)
    # The letters that it gives a meaning of its own; `=x` stands for a definition of x.
    introduced: set[str] = field(default_factory=set)
    # Each definition that was not taken up, by its position and its letter.
    unread: list[tuple[int, str]] = field(default_factory=list)
    # Each place that calls a name optimal, with its label.
    optima: list[tuple[int, str]] = field(default_factory=list)
    # The indices that have one value, so that nothing is said of all their values.
    fixed: set[str] = field(default_factory=set)
    # The letters on which it puts a condition that no formula of ours states, such as A ⊆ B.
    tied: set[str] = field(default_factory=set)
    # Whether its words ask nothing of its names but what is read as a formula.
    is_plainly_worded: bool = True
    # Of a theorem, the cases in sentences after a claim, as in "This is tight if η = 1/L".
    afterthoughts: set[Assertion] = field(default_factory=set)
    # The suppositions in force: those that end with the sentence, and the others.
    _cases: list[Assertion] = field(default_factory=list)
    _open: list[Assertion] = field(default_factory=list)
    # Those that narrow what a name may be, where "let" and "fix" bring one in.
    _restrictions: set[Assertion] = field(default_factory=set)
    # What held before the first of some numbered cases.
    _before_cases: set[Assertion] | None = None
    # The suppositions made before the first of its parts.
    _before_parts: set[Assertion] | None = None

    @property
    def frames(self) -> tuple[Form, ...]:
        """The suppositions under which a claim would now be found."""
        formulas = (a.relation for a in (*self._open, *self._cases) if not a.words)
        return tuple(relation for relation in formulas if not counts_only(relation))

    @property
    def relations(self) -> list[Form]:
        said = (assertion.relation for assertion in self.assertions if not assertion.words)
        return [*said, *filter(None, (link.written.relation for link in self.links))]

    def take(self, made: Assertion, stance: Stance | None, sentence: Sentence) -> None:
        is_value = made.kind == "choice" and is_one_value(made.relation)
        if (is_value or made.kind == "supposition") and not _BRINGS_IN.search(sentence.words):
            self._restrictions.add(made)
        if made.kind == "supposition":
            self.suppose(made, stance, sentence)
            return
        if made.subject:
            self._define(made)
        self.assertions.append(made)
        self.live.append(made)
        if stance is Stance.CASE and (made.kind != "definition" or ":=" not in made.written):
            self._cases.append(made)

    def _define(self, made: Assertion) -> None:
        name = made.relation.args[0]
        rivals = (a for a in self.live if a.subject == made.subject and a.position != made.position)
        if any(rival.relation != made.relation for rival in rivals):
            self.forget(name.label, made.position)
        elif name.is_letter and made.kind == "definition" and self.block.kind != "text":
            self.introduced.add(f"={name.label}")
        if name.is_counter:
            self.fixed.add(made.subject)

    def suppose(self, made: Assertion, stance: Stance | None, sentence: Sentence | None) -> None:
        """With no sentence, it is no case that a later supposition could end."""
        self.assertions.append(made)
        is_case = stance is Stance.CASE and self.block.kind != "assumption"
        start = sentence.formulas[0].position if sentence and sentence.formulas else made.position
        if is_case and self.links and self.links[-1].role == "statement":
            self.afterthoughts |= {made} if self.links[-1].position < start else set()
        if sentence and self.block.kind in ("proof", "text", "aside") and not made.citable.general:
            self._end_rivals(made.relation, start)
            if not is_case:
                self._open.append(made)
                if not counts_only(made.relation):
                    self.fixed |= free_indices(made.relation)
        if is_case:
            made.is_standing = False
            self._cases.append(made)
        self.live.append(made)

    def _end_rivals(self, relation: Form, before: int) -> None:
        """After "suppose x > 0", a later "suppose x < 0" opens another case."""
        alike = (a for a in self._open if a.relation.names == relation.names)
        rivals = [a for a in alike if a.position < before and a.relation != relation]
        self._open = [a for a in self._open if a not in rivals]
        self._close(rivals)

    def forget(self, label: str, position: int) -> None:
        """All that was said of a letter before this position."""
        self.introduced.add(label)
        self.live = [a for a in self.live if not speaks_of(a, label) or a.position >= position]

    def end_case(self, words: str) -> None:
        """All that is said under "Case 1:" ends at "Case 2:", supposed or not."""
        self._close(self._open)
        self._open = []
        if numbered := NUMBERED_CASE.match(words):
            if numbered[1] in ("1", "i", "a") or self._before_cases is None:
                self._before_cases = set(self.live)
            self.live = [a for a in self.live if a in self._before_cases or a.kind == "definition"]

    def open_part(self) -> None:
        """What one part of a proof supposes ends at the next."""
        if self._before_parts is None:
            self._before_parts = {*self._open, *self._restrictions}
        values = (a for a in self._restrictions - self._before_parts if a.kind == "choice")
        self._close(list(values))
        self._close([a for a in self._open if a not in self._before_parts])
        self._open = [a for a in self._open if a in self._before_parts]

    def doubt_restrictions(self) -> None:
        """They may have ended. The rows found under them are kept, and say what they rest on."""
        doubted = {a.relation for a in self._restrictions}
        inferred = (a for a in self.live if a.kind == "remark" and doubted.intersection(a.frames))
        ended = self._restrictions.union(inferred)
        self.live = [a for a in self.live if a not in ended]

    def end_base_case(self) -> None:
        values = (a for a in self._open if is_one_value(a.relation))
        ended = [a for a in values if a.relation.args[0].is_counter]
        self._open = [a for a in self._open if a not in ended]
        self._close(ended)

    def end_sentence(self, *, opens_case: bool) -> None:
        if opens_case:
            self._open += self._cases
        else:
            self._close(self._cases)
        self._cases = []

    def _close(self, suppositions: list[Assertion]) -> None:
        """In a proof, all that was found under them ends too."""
        ended = {a.relation for a in suppositions if not counts_only(a.relation)}
        if self.block.kind == "theorem":
            ended.clear()
        if suppositions:
            left = (a for a in self.live if a not in suppositions)
            self.live = [a for a in left if ended.isdisjoint(a.frames)]
