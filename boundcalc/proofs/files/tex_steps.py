"""A paper's items as facts. It is read until nothing more is learnt of its names, then argued."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...syntax.usage import Usage
from ..facts import Fact
from .argument import Argument, Given, Passed, Shown
from .items import Display, Inline, Item, Prose
from .links import DisplayReader
from .notation import Notation, Statement, settled
from .regions import Limits, limits_in, regions
from .roles import roles
from .sorts import usages

_MAY_DEFINE = re.compile(r":|≔|colon|triangle|def|Delta|gets|leftarrow|equiv|doteq")
# After these words `a = ...` gives a name a value, as `:=` does.
_INTRODUCES = re.compile(
    r"(?i)\b(?:let(?:ting)?|set(?:ting)?|put(?:ting)?|(?:re)?defin\w+|choos\w+|choice|tak(?:e|ing)"
    r"|pick\w*|fix\w*|us(?:e|ing)|with|where|suppose|assume)\b[^.,;:]*$"
)
_FIRST_EQUALS = re.compile(r"\A([^=:<>]+)=")


def tex_facts(items: Sequence[Item]) -> tuple[list[Fact], tuple[int, int]]:
    """The facts, and the numbers of displays that were read in full and that were not."""
    statements = [item for item in items if isinstance(item, Statement)]
    readers, limits = list(map(_reader, [None, *items], items)), Limits()
    read_all = partial(_read_all, items, readers, usages(items), limits)
    read, notation = settled(statements, read_all, latex=True)
    notation.infer_integers(set())
    paper = Argument(read, notation, limits)
    complete = [paper.add(part) for part in read]
    displays = sum(isinstance(item, Display) for item in items)
    return paper.facts, (sum(complete), displays - sum(complete))


def _reader(before: Item | None, item: Item) -> DisplayReader | None:
    """Of mathematics in prose, only that it defines a name again is read."""
    if not isinstance(item, Inline):
        return DisplayReader(item) if isinstance(item, Display) else None
    text = item.passage.text
    if isinstance(before, Prose) and _INTRODUCES.search(before.words[-60:]):
        text = _FIRST_EQUALS.sub(r"\1:=", text)
    passage = replace(item.passage, text=text)
    return DisplayReader(Display(passage, "skip")) if _MAY_DEFINE.search(text) else None


def _read_all(
    items: Sequence[Item],
    readers: Sequence[DisplayReader | None],
    used: Sequence[Usage],
    limits: Limits,
    notation: Notation,
) -> list[Passed]:
    read: list[Passed] = []
    for item, reader, region, usage in zip(items, readers, regions(items), used, strict=True):
        notation.expect(item, usage)
        if isinstance(item, Statement):
            notation.infer_integers(limits.anywhere)
            read.append(Given(notation.apply(item), item.body))
        elif reader:
            notation.infer_integers(limits.within[region])
            shown = Shown(reader, roles(reader, notation), region)
            limits.add(region, limits_in(shown.relations) - notation.scope.names.vectors)
            read.append(shown)
    notation.infer_integers(limits.anywhere)
    return read
