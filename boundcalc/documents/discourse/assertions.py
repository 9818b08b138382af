"""The things that a paper says, and the links of its displays, each at its place."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ...checker.links.tasks import Citable
from ...syntax.loose.shapes import NOUGHT, OPAQUE, Form, letter, offset_of
from ...syntax.sorts.token_pieces import letter_of
from ...syntax.spelling import BOLD
from ..items import Display
from .name_habits import USUAL_POINTS
from .paper_outline import Block
from .written_links import WrittenForm

LinkRole = Literal["step", "definition", "assumption", "statement", "cited"]
AssertionKind = Literal["definition", "choice", "supposition", "row", "remark"]


@dataclass(eq=False)
class Assertion:
    """One thing that the paper says, and where."""

    citable: Citable
    kind: AssertionKind
    block: Block
    position: int
    file: str
    line: int
    words: str = ""  # the stock phrase, if it is read from one
    written: str = ""  # the formula, in the author's LaTeX
    rows: tuple["PaperLink", ...] = ()  # the links that it is, or that it joins
    # Whether it is meant for the whole paper, and not only for its own section.
    is_standing: bool = False
    # Whether the words say "assume", which reaches to the end of the section.
    is_assumed: bool = False
    # Whether it follows from what a name is called, wherever that is said.
    is_custom: bool = False
    is_comment: bool = False
    # Whether it says that a point or value is least, which holds until that is named anew.
    is_optimum: bool = False
    # Whether it is a value for one case only, as in "with μ = 0 in the convex case".
    is_special: bool = False
    # The suppositions under which it was found.
    frames: tuple[Form, ...] = ()

    @property
    def relation(self) -> Form:
        return self.citable.relation

    @property
    def is_claim(self) -> bool:
        """Whether the paper derives it, and does not suppose or define it."""
        return self.kind in ("row", "remark")

    @cached_property
    def subject(self) -> str:
        """What it defines: the label, and the indices if they are numerals."""
        name = self.relation.args[0]
        if self.kind not in ("definition", "choice") or name.op != "name":
            return ""
        return name.label + "".join("#" if arg.names else repr(arg) for arg in name.args)


@dataclass(eq=False)
class PaperLink:
    written: WrittenForm
    display: Display
    position: int
    block: Block
    role: LinkRole
    line: int
    # What its block has said before it, the latest last, and the reasons that follow it.
    earlier: tuple[Assertion, ...] = ()
    reasons: list[Assertion] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    introduced: frozenset[str] = frozenset()
    # Whether the words put it forward as true, so that it may be a slip.
    is_claimed: bool = True
    # Whether they say that it follows from what stands before it.
    is_inferred: bool = False
    # Whether it stands in a proof, or any words lead up to it.
    has_lead: bool = False
    # In lower case, those that lead up to it, stand in its display or give its reasons.
    words: str = ""
    neighbours: list["PaperLink | None"] = field(default_factory=lambda: [None, None])

    @property
    def file(self) -> str:
        return self.display.passage.file


def speaks_of(assertion: Assertion, label: str) -> bool:
    """Whether it holds a letter, as a number or as a function."""
    stems = (
        name.partition("(")[0].removeprefix("nabla_")
        for name in assertion.relation.names - assertion.citable.general
    )
    return label in stems


def stem_of(label: str) -> str:
    """A name's letter alone."""
    return re.split(r"[_^(]", label.removeprefix(BOLD))[0]


def free_indices(relation: Form) -> set[str]:
    """The small counters that pick entries."""
    names = (part for part in relation.parts if part.op == "name")
    bases = (offset_of(arg)[0] for name in names for arg in name.args)
    return {
        b.label for b in bases if b is not None and b.is_counter and b.label.islower()
    } & relation.names - {"d"}


def usual_points(relation: Form) -> set[str]:
    """The usual letters for a point at which it takes some function."""
    arguments = (arg for part in relation.parts if "(" in part.label for arg in part.args)
    letters = (arg.label for arg in arguments if arg.is_letter)
    return {label for label in letters if label.removeprefix(BOLD) in USUAL_POINTS}


def shows_each_use(relation: Form, name: str) -> bool:
    """Whether a value may be put for a letter. It would not reach into `x_i` or an unread term."""
    if letter(name).is_counter:
        return True
    stem = letter_of(name)
    spelt = re.compile(rf"(?<![A-Za-z]){re.escape(stem)}(?![A-Za-z])")

    def hides_it(part: Form) -> bool:
        if part.is_opaque:
            return bool(spelt.search(part.label))
        is_kin = letter_of(re.split(r"[(^]", part.label)[0]) == stem and part.label != name
        # `x^*`, `x'` and `x_t` are other points, where `x_i` and `\hat x` may be made of x.
        is_time = bool(part.args) and all(_is_time(arg, relation) for arg in part.args)
        return is_kin and not (is_time or part.label.endswith(("star", "prime")))

    names = (part for part in relation.parts if part.op == "name")
    return not name.startswith(OPAQUE) and not any(map(hides_it, names))


def _is_time(index: Form, relation: Form) -> bool:
    return index == NOUGHT or bool(index.names and index.names <= relation.names - {"i", "j"})


def counts_only(relation: Form) -> bool:
    return all(letter(name).is_counter for name in relation.names) and relation.label != "="


def is_of_parameters(relation: Form) -> bool:
    names = [part for part in relation.parts if part.op == "name"]
    plain = relation.ops.isdisjoint(("norm", "dot", "mean", "transpose"))
    return (
        plain
        and all("(" not in n.label and not n.is_opaque for n in names)
        and not all(n.is_counter for n in names)
    )


def is_one_value(relation: Form) -> bool:
    """Whether it is like `t = 0`, which is most often one case of several."""
    return relation.label == "=" and relation.args[0].is_letter and not relation.args[1].names


def bearing_names(assertion: Assertion) -> frozenset[str]:
    """The names through which it may bear on a link. An index alone is none."""
    names = assertion.relation.names - assertion.citable.general
    return frozenset(name for name in names if not letter(name).is_counter) or names
