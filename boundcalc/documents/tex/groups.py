"""The groups that are open, and the meanings that last as long as they do."""

from dataclasses import dataclass, field
from typing import Literal

from ...core.limits import MAX_GROUPS
from .meanings import Broken, External, Meaning
from .tokens import USUAL, Categories, Place, Token

# `simple` is `\begingroup`; `comment` is the mathematics of a `% boundcalc:` comment.
Kind = Literal["outermost", "brace", "simple", "environment", "inline", "display", "comment"]


@dataclass
class Formula:
    """Mathematics that is being collected."""

    start: Place
    fault: str = ""
    tokens: list[Token] = field(default_factory=list)


@dataclass(slots=True)
class Group:
    kind: Kind
    place: Place
    name: str = ""  # of an environment, or of what opened a formula
    categories: Categories = USUAL
    formula: Formula | None = None
    math: bool = False  # false again inside `\text`
    doubt: str = ""  # why TeX may not typeset this
    replaced: dict[str, Meaning | None] = field(default_factory=dict)
    after: list[Token] = field(default_factory=list)
    # The plain characters right inside an environment that nothing defines.
    prose: list[str] | None = None


class Groups:
    def __init__(self, meanings: dict[str, Meaning]) -> None:
        self.meanings = meanings
        self.top = Group("outermost", Place("", 0))
        self.open = [self.top]

    def meaning(self, name: str) -> Meaning:
        return self.meanings.get(name) or External(name)

    def assign(self, name: str, meaning: Meaning, *, everywhere: bool = False) -> None:
        if everywhere:
            for group in self.open:
                group.replaced.pop(name, None)
        else:
            self.top.replaced.setdefault(name, self.meanings.get(name))
        self.meanings[name] = meaning

    def begin(self, kind: Kind, place: Place, name: str = "") -> Group:
        if len(self.open) > MAX_GROUPS and kind != "comment":
            raise Broken(f"groups are nested more than {MAX_GROUPS} deep")
        outer = self.top
        self.top = Group(kind, place, name, outer.categories, outer.formula, outer.math)
        self.top.doubt = outer.doubt
        self.open.append(self.top)
        return self.top

    def forget_local_meanings(self) -> None:
        while self.top.replaced:
            name, earlier = self.top.replaced.popitem()
            if earlier is None:
                del self.meanings[name]
            else:
                self.meanings[name] = earlier

    def end(self) -> None:
        self.forget_local_meanings()
        self.drop_to(len(self.open) - 1)

    def drop_to(self, depth: int) -> None:
        """Leave so many groups open, and keep what the others have defined."""
        del self.open[depth:]
        self.top = self.open[-1]

    def nearest(self, *kinds: Kind) -> Group:
        """The innermost group of one of these kinds, or else the outermost."""
        return next((group for group in reversed(self.open) if group.kind in kinds), self.open[0])
