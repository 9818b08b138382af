"""What each name is in each part of a paper, for each may use a letter in its own way."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import count

import sympy as sp
from sympy import Basic
from sympy.logic.boolalg import Boolean

from ..core.errors import BoundcalcError
from ..syntax.sorts.survey import usage_of
from ..syntax.sorts.usage import SAID, Clue, Usage, Use, family
from ..syntax.sorts.vector_types import check_types, infer_vectors
from ..terms.claims import Names
from ..terms.nodes import BINDERS, SPACES
from ..terms.randomness import expectations, exposed, with_random
from .defined_names import keys_in
from .items import Boundary, Display, Inline, Item
from .notation import Directive
from .prose import called

_NO_NUMBER = (*SAID, Use.LIKE_MATRIX)


def regions(items: Sequence[Item]) -> list[int]:
    """Each item's part: a lemma or its like with the proof that follows it, or a section's text."""
    numbers = count()
    enclosing = [next(numbers)]
    unproved: int | None = None
    found = []
    for item in items:
        if isinstance(item, Boundary):
            if item.kind == "section":
                enclosing[-1], unproved = next(numbers), None
            elif item.kind == "begin":
                enclosing.append(unproved if item.is_proof and unproved else next(numbers))
                unproved = None
            elif len(enclosing) > 1:
                ended = enclosing.pop()
                unproved = None if item.is_proof else ended
        found.append(enclosing[-1])
    return found


def limits_in(formulas: Iterable[Basic]) -> set[str]:
    """The names up to which the formulas sum, and which they therefore mean to be integers."""
    binders = (node for formula in formulas for node in formula.atoms(*BINDERS))
    ends = (
        end.as_coeff_Add()[1] for node in binders for end in node.args[1][1:] if end not in SPACES
    )
    return {end.name for end in ends if end.is_Symbol}


class SummedTo:
    """The names that each part of a paper sums up to."""

    def __init__(self) -> None:
        self.within: dict[int, set[str]] = defaultdict(set)
        self.anywhere: set[str] = set()

    def add(self, region: int, names: set[str]) -> None:
        self.within[region] |= names
        self.anywhere |= names


def usages(items: Sequence[Item]) -> list[Usage]:
    """The usage under which each item of a paper is read.

    What one place shows holds in the whole paper, for a reader may have been told it long ago.
    But letters are reused, so the last lemma or section to say what a name is has the last word.
    A `given` comment that bounds a name outweighs all but the word that it is a matrix.
    """
    parts = [(part, *_surveyed(part)) for part in _stretches(items)]
    spaces = {clue.key for _, shown, _ in parts for clue in shown if clue.use is Use.SPACE}
    for _, shown, _ in parts:
        members = [clue for clue in shown if clue.use is Use.MEMBER and clue.other in spaces]
        shown.update(Clue(Use.VECTOR, member.key) for member in members)
    clues = (clue for _, shown, _ in parts for clue in shown if clue.use is not Use.BOUNDED)
    paper = Usage(frozenset(clues))
    last: set[Clue] = set()
    found: list[Usage] = []
    given: set[str] = set()
    for part, shown, bounded in parts:
        given |= _surveyed([item for item in part if isinstance(item, Directive)])[1]
        said = {f for f in shown if f.use in SAID and (f.use is Use.MATRIX or f.key not in given)}
        keys = bounded | {clue.key for clue in said}
        doubted = {family(clue.key) for clue in shown if clue.use in _NO_NUMBER}
        last = {
            clue
            for clue in last
            if clue.key not in keys and (clue.use in SAID or family(clue.key) not in doubted)
        }
        last |= said | Usage.of_numbers(bounded | given).clues
        overruled = frozenset(clue.key for clue in last)
        found += [Usage(frozenset(last), paper, overruled)] * len(part)
    return found


def _stretches(items: Sequence[Item]) -> Iterator[list[Item]]:
    """The items from one heading or statement to the next. A proof goes with its statement.

    Unlike in `regions`, so does the text after it, which often says what the statement's names are.
    """
    part: list[Item] = []
    for item in items:
        if isinstance(item, Boundary) and item.kind != "end" and not item.is_proof:
            yield part
            part = []
        part.append(item)
    yield part


def _surveyed(part: Sequence[Item]) -> tuple[set[Clue], set[str]]:
    """What these items show, and the names that their prose and comments bound."""
    clues = set(called(part))
    bounded = {clue.key for clue in clues if clue.use is Use.BOUNDED}
    clues |= Usage.of_numbers(bounded).clues
    for item in part:
        if isinstance(item, Directive | Inline | Display):
            passage = item.body if isinstance(item, Directive) else item.passage
            try:
                shown = usage_of(passage.text, True).clues
            except Exception:
                continue  # No one formula may end the run.
            clues |= shown
            if not isinstance(item, Display):
                bounded |= {clue.key for clue in shown if clue.use is Use.BOUNDED}
    return clues, bounded


class NameKinds:
    def __init__(
        self, declared: Names, displayed: Sequence[Boolean], given: Sequence[Boolean], usage: Usage
    ) -> None:
        self._usage = usage
        self._declared = declared
        self._displayed = tuple({_dependences(formula): formula for formula in displayed}.values())
        self._inferred = infer_vectors([*displayed, *given], declared)

    def typed(
        self, formulas: Sequence[Basic], integers: set[str], aliases: Mapping[str, str]
    ) -> Names:
        """Names under which the formulas make sense. A paper may reuse a vector's letter."""
        try:
            return _checked(formulas, _extended(self._inferred, integers, aliases))
        except BoundcalcError:
            local = _extended(self._declared, integers, aliases)
            return _checked(formulas, infer_vectors(formulas, local))

    def with_random(self, names: Names, claim: Boolean, hypotheses: Sequence[Boolean]) -> Names:
        names = with_random(names, [claim], hypotheses, nearby=self._displayed, whole=False)
        means = (mean for formula in (claim, *hypotheses) for mean in expectations(formula))
        steady = (
            set[str]().union(*(mean.names() for mean in means)) - names.random - names.constants
        )
        random = names.random - names.maybe_random
        doubted = {name for name in steady if self._usage.may_be_random(name, random)}
        return names.adding(random=doubted, maybe_random=doubted)


def _dependences(formula: Basic) -> object:
    """All that a display shows of which names are random. Many displays show the same."""
    sides = (side for equation in formula.atoms(sp.Eq) for side in equation.args)
    if formula.has(sp.Implies, sp.Or):
        return formula
    return keys_in(formula), *((type(s), keys_in(s), exposed(s)) for s in sides)


def _extended(names: Names, integers: set[str], aliases: Mapping[str, str]) -> Names:
    """An old meaning is of the kind that its name is."""
    kinds = {
        kind.name: [alias for alias, name in aliases.items() if name in getattr(names, kind.name)]
        for kind in fields(names)
    }
    return names.adding(**kinds).adding(integers=integers)


def _checked(formulas: Sequence[Basic], names: Names) -> Names:
    for formula in formulas:
        check_types(formula, names)
    return names
