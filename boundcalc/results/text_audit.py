"""Check a paper's links from what its text says, where its comments alone do not settle them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from sympy.logic.boolalg import Boolean

from ..checker.links.source_text import tidied
from ..checker.links.tasks import LinkOutcome, LinkTask, Slip, Support
from ..checker.verdict import Verdict
from ..core.errors import BoundcalcError, ContradictionError
from ..documents.discourse.assertions import Assertion
from ..documents.discourse.paper_outline import Block
from ..documents.discourse.placing import InText
from ..documents.shorthands import with_shorthands
from ..facts import Fact
from ..syntax.printing.to_text import text
from ..terms.claims import Claim
from ..terms.nodes import names_in
from ..terms.randomness import taken_as_constant
from .named_lemmas import named_lemmas
from .parallel_checker import ParallelChecker
from .report import FINDINGS, STATUSES, Correction, PaperPart, ReadHypothesis, Step, StepStatus

_NOT_FOUND = "No proof was found from what the text gives."
_AT_A_DRAW = "It fails at a random point that meets these hypotheses, in floating point."
_AT_SOME_DRAW = "It fails at a random point, in floating point."
_FITS_UNPROVED = "It then holds at every random point that was tried, but no proof was found."
_SAVED_BY_TEXT = (
    "It fails under the comments alone, but is not shown to fail under what the text gives."
)
_ON_TRUST = {
    "definition": "The text defines it.",
    "assumption": "The text supposes it.",
    "cited": "The text cites it.",
}
_MENDABLE = re.compile(r"unknown command|two readings: (?:write|put)|never closed|closes nothing")
_MOST_WITH_A_SLIP = 2  # rows
_UNREAD_NAME = re.compile(r"term\d+")


def _part(block: Block) -> PaperPart:
    own = block.statement or block
    own = own.original or own
    return PaperPart(own.title, own.file, own.line, own.kind in ("theorem", "proof"))


class TextAudit:
    def __init__(
        self, steps: Iterable[Step], places: Mapping[Fact, InText], checker: ParallelChecker
    ) -> None:
        """Each fact of a paper has one step, which says what came of its strict reading."""
        self._places, self._checker = places, checker
        self._steps = {step.fact: self._in_place(step, places[step.fact]) for step in steps}
        self._facts = {place.placed.link: fact for fact, place in places.items() if place.placed}
        self._sources: dict[Fact, tuple[Assertion, ...]] = {}
        # For a link that is settled by use, the statements that it uses.
        self._used: dict[Fact, list[Assertion]] = {}

    def steps(self) -> dict[Fact, Step]:
        if not self._checker.sampling:
            tasks = {fact: task for fact in self._steps if (task := self._task(fact))}
            outcomes = self._checker.settle(tasks)
            self._weigh_refutations(outcomes)
            for fact, outcome in outcomes.items():
                self._take_up(fact, outcome)
            self._one_finding_each(
                {f: o.slip for f, o in outcomes.items() if isinstance(o, LinkOutcome) and o.slip}
            )
            self._take_flaws(outcomes)
            self._doubt_mixtures()
        for fact, place in self._places.items():
            if place.is_accepted and self._steps[fact].status not in ("proved", "assumed"):
                self._change(fact, "assumed", "A comment accepts it.")
            if (step := self._steps[fact]).status == "unknown" and step.lead:
                notes = (step.note, *named_lemmas(" ".join(step.lead[::2])))
                self._steps[fact] = replace(step, note=" ".join(filter(None, notes)))
        return self._with_foundations()

    def _change(self, fact: Fact, status: StepStatus, note: str, **more: Any) -> None:
        blank: dict[str, Any] = {"verdict": None, "correction": None, "lacking": ()}
        self._steps[fact] = replace(self._steps[fact], status=status, note=note, **blank | more)

    def _in_place(self, step: Step, place: InText) -> Step:
        link = place.placed.link if place.placed else None
        role = link.role if link else "statement" if place.block.kind == "theorem" else "step"
        if step.status == "assumed" and role not in _ON_TRUST:
            role = "assumption"
        step = replace(
            step,
            written=place.written,
            shorthands=place.shorthands,
            part=_part(place.block),
            display=place.position,
            read_role=role,
            lead=place.lead,
        )
        if (
            link is None
            or step.status in ("proved", "assumed")
            or (link.written.relation is None and not link.written.is_read)
        ):
            return step
        if role not in _ON_TRUST:
            # The author can mend what is ambiguous or undefined, and should hear of it.
            is_mendable = link.written.has_unread_side and _MENDABLE.search(step.note)
            is_unread = (
                step.fact.kind == "skipped"
                and link.written.is_read
                and not (is_mendable or self._checker.sampling)
            )
            return replace(step, status="unknown", note=_NOT_FOUND) if is_unread else step
        if link.display.mode == "assume":
            return step  # A hypothesis that was asked for, and is not in force, must show.
        return replace(
            step,
            status="assumed",
            note=_ON_TRUST[role],
            verdict=None,
            beneath=(),
            uses=(),
            read_given=(),
        )

    def _task(self, fact: Fact) -> LinkTask | None:
        step, place = self._steps[fact], self._places[fact]
        if place.placed is None or (task := place.placed.task) is None:
            return None
        # A proof from some of the comments would hide that they cannot all hold.
        if step.status in ("proved", "assumed") or "contradict" in step.note:
            return None
        link, sources = place.placed.link, place.placed.sources
        if step.status == "refuted":
            # Displays that only stand one after another may be separate claims.
            kept = [
                n
                for n, a in enumerate(sources)
                if a.kind != "row" or link.is_inferred or link.references
            ]
            sources = tuple(sources[n] for n in kept)
            to_meet = (
                n for n, a in enumerate(sources) if not a.is_comment and not self._is_settled(a)
            )
            task = replace(
                task, premises=tuple(task.premises[n] for n in kept), to_meet=frozenset(to_meet)
            )
        self._sources[fact] = sources
        return task

    def _rows(self, assertion: Assertion) -> list[Fact]:
        return [self._facts[row] for row in assertion.rows if row in self._facts]

    def _is_settled(self, assertion: Assertion) -> bool:
        """Whether the strict reading has taken it into account, or has shown it to be false."""
        rows = self._rows(assertion)
        return bool(rows) and all(
            self._steps[row].status in ("proved", "refuted") or row.kind == "assumed"
            for row in rows
        )

    def _weigh_refutations(self, outcomes: Mapping[Fact, LinkOutcome | BoundcalcError]) -> None:
        """A link that fails under the comments must fail under the hypotheses of the text too."""
        contexts: dict[Fact, Support] = {}
        claims: dict[Fact, Claim] = {}
        for fact, outcome in outcomes.items():
            verdict = self._steps[fact].verdict
            found = outcome.in_context if isinstance(outcome, LinkOutcome) else None
            if found is not None and verdict is not None:
                strict = verdict.claim
                stated = {*strict.given, *(h.reversed for h in strict.given if h.is_Relational)}
                if new := [h for h, _ in found.used if h not in stated]:
                    contexts[fact] = found
                    joint = replace(strict.assuming(*new), names=strict.names | found.claim.names)
                    claims[fact] = joint if strict.goal == found.claim.goal else found.claim
        for fact, judged in self._checker.run(claims).items():
            step, read = self._steps[fact], self._hypotheses(fact, contexts[fact].used)
            if isinstance(judged, ContradictionError):
                continue  # Comments win over the text.
            if isinstance(judged, Verdict) and judged.status == "refuted":
                is_joint = claims[fact] is not contexts[fact].claim
                self._steps[fact] = replace(step, verdict=judged, read=read) if is_joint else step
            else:
                self._change(fact, "unknown", _SAVED_BY_TEXT, read=read)

    def _hypotheses(
        self, fact: Fact, used: Iterable[tuple[Boolean | None, int]]
    ) -> tuple[ReadHypothesis, ...]:
        found = ((formula, self._sources[fact][source]) for formula, source in used if source >= 0)
        return tuple(
            dict.fromkeys(
                ReadHypothesis(f, tidied(a.written), a.words, a.file, a.line) for f, a in found
            )
        )

    def _as_checked(self, fact: Fact, support: Support) -> dict[str, Any]:
        """The fields of a step that was checked as this claim."""
        self._used[fact] = [
            self._sources[fact][source] for _, source in support.used if source >= 0
        ]
        given = tuple(h for h in support.claim.given if h not in support.lacking)
        return {
            "claim": support.claim.goal,
            "read": self._hypotheses(fact, support.used),
            "read_given": given,
        }

    def _take_up(self, fact: Fact, outcome: LinkOutcome | BoundcalcError) -> None:
        step = self._steps[fact]
        if isinstance(outcome, BoundcalcError):
            self._steps[fact] = replace(step, note=f"{step.note} Read by use, {outcome}.".strip())
        elif (support := outcome.support) and not support.lacking:
            verdict = Verdict(support.claim, support.certificate)
            self._change(
                fact,
                "proved",
                _provisos(support),
                verdict=verdict,
                **self._as_checked(fact, support),
            )
        elif slip := outcome.slip:
            self._take_slip(fact, slip)
        elif step.status not in ("unknown", "skipped"):
            return
        elif support and step.status == "unknown" and support.claim.goal not in support.lacking:
            note = "" if step.claim is None or _is_for_want_of_comments(step) else step.note
            self._change(
                fact,
                "unknown",
                f"{note} {_provisos(support)}".strip(),
                lacking=support.lacking,
                **self._as_checked(fact, support),
            )
        elif (
            step.status == "unknown" and outcome.bearing and step.verdict is None and not step.read
        ):
            read = self._hypotheses(fact, ((None, source) for source in outcome.bearing))
            self._steps[fact] = replace(
                step,
                read=read,
                note=_NOT_FOUND
                if step.claim is not None and _is_for_want_of_comments(step)
                else step.note,
            )

    def _take_slip(self, fact: Fact, slip: Slip) -> None:
        step, mended = self._steps[fact], slip.support
        correction = mended and Correction(
            slip.suggestion, Verdict(mended.claim, mended.certificate), slip.certainty
        )
        change = with_shorthands(slip.change, step.shorthands)
        note = f"{change[0].upper()}{change[1:]}."
        if mended is None:
            note += f" {_FITS_UNPROVED}"
        elif mended.lacking:
            note += f" This takes it that {', '.join(map(text, mended.lacking))}."
        if step.status == "refuted" and mended:
            self._steps[fact] = replace(
                step, note=f"{note} {step.note}".strip(), correction=correction
            )
        elif step.status in ("unknown", "skipped"):
            verdict = Verdict(slip.printed.claim, slip.witness, "" if slip.witness else _AT_A_DRAW)
            self._change(
                fact,
                "suspect",
                note,
                verdict=verdict,
                correction=correction,
                **self._as_checked(fact, slip.printed),
            )
            used = (mended or slip.printed).used
            self._used[fact] = [self._sources[fact][source] for _, source in used if source >= 0]

    def _take_flaws(self, outcomes: Mapping[Fact, LinkOutcome | BoundcalcError]) -> None:
        """A display that has a finding already gets none for its form."""
        marked = {step.display for step in self._steps.values() if step.status in FINDINGS}
        for fact, outcome in outcomes.items():
            step, placed = self._steps[fact], self._places[fact].placed
            fails = isinstance(outcome, LinkOutcome) and outcome.fails
            is_open = step.status == "unknown" and step.display not in marked
            if placed and placed.flaw and fails and is_open:
                self._change(fact, "suspect", f"{placed.flaw} {_AT_SOME_DRAW}", read=())
                marked.add(step.display)

    def _one_finding_each(self, slips: Mapping[Fact, Slip]) -> None:
        """A slip in a side breaks two links, and a right link does not match a wrong one."""
        for fact, slip in sorted(slips.items(), key=lambda pair: -pair[1].certainty):
            placed = self._places[fact].placed
            if self._steps[fact].status not in FINDINGS or placed is None:
                continue
            is_shared = slip.side is not None and slip.mends_neighbour
            beside = placed.link.neighbours[slip.side or 0] if is_shared else None
            other = self._facts.get(beside) if beside else None
            if other and self._steps[other].status in FINDINGS:
                note = f"The correction on line {fact.line} mends this link too."
                self._change(other, "unknown", note)
        for fact in slips:
            rows = (row for assertion in self._used.get(fact, ()) for row in self._rows(assertion))
            wrong = next((row for row in rows if self._steps[row].status in FINDINGS), None)
            if wrong and self._steps[fact].status == "suspect":
                self._change(
                    fact,
                    "unknown",
                    f"It does not follow from the link on line {wrong.line}, which is a finding.",
                )

    def _doubt_mixtures(self) -> None:
        """A slip may be carried on. But with several right rows, a wrong one gives much else."""
        for fact, used in self._used.items():
            said = [rows for assertion in used if (rows := self._rows(assertion))]
            wrong = [row for rows in said for row in rows if self._steps[row].status in FINDINGS]
            if wrong and len(said) > _MOST_WITH_A_SLIP and self._steps[fact].status == "proved":
                note = f"It follows with the link on line {wrong[0].line}, which is a finding."
                self._change(fact, "unknown", note)

    def _supports(self, fact: Fact) -> Iterator[Fact | StepStatus]:
        """A claim in the prose has no entry, and is not checked."""
        if fact not in self._used:
            used = fact.uses if self._steps[fact].uses else ()
            yield from (other if other in self._steps else "assumed" for other in used)
        for assertion in self._used.get(fact, ()):
            rows = self._rows(assertion)
            yield from rows
            if len(rows) < len(assertion.rows) or assertion.kind == "remark":
                yield "unknown"

    def _with_foundations(self) -> dict[Fact, Step]:
        """With what each link rests on."""
        supports = {fact: list(dict.fromkeys(self._supports(fact))) for fact in self._steps}
        rows = {fact: [s for s in found if isinstance(s, Fact)] for fact, found in supports.items()}
        beneath = {
            fact: {self._steps[s].status if isinstance(s, Fact) else s for s in found}
            for fact, found in supports.items()
        }
        _pass_up(beneath, rows)
        return {
            fact: replace(
                step,
                beneath=tuple(s for s in STATUSES if s in beneath[fact] and s != "proved"),
                uses=tuple(row.name for row in rows[fact]) if fact in self._used else step.uses,
            )
            for fact, step in self._steps.items()
        }


def _pass_up(beneath: dict[Fact, set[StepStatus]], rows: Mapping[Fact, list[Fact]]) -> None:
    """Add to each link what lies beneath the rows that it uses. A circle shows nothing."""
    done: set[Fact] = set()
    for start in rows:
        path = [] if start in done else [start]
        while path:
            fact = path[-1]
            if ahead := [row for row in rows[fact] if row not in done and row not in path]:
                path.append(ahead[0])
                continue
            for row in rows[fact]:
                beneath[fact] |= beneath[row] if row in done else {"unknown"}
            done.add(path.pop())


def _is_for_want_of_comments(step: Step) -> bool:
    return step.note.startswith("No declaration or hypothesis mentions")


def _provisos(support: Support) -> str:
    claim, notes = support.claim, []
    if support.domain:
        notes.append(f"It is checked where {', '.join(map(text, support.domain))}.")
    if unread := sorted(filter(_UNREAD_NAME.fullmatch, names_in(claim.goal))):
        notes.append(f"What was not read may have any value: {', '.join(unread)}.")
    constants = taken_as_constant((claim.goal, *claim.given), claim.names)
    if steady := [name for name in constants if name not in claim.names.integers]:
        notes.append(f"Taken not to be random: {', '.join(steady)}.")
    return " ".join(notes)
