"""A paper's items as facts. It is read until nothing more is learnt of its names, then argued."""

from collections.abc import Sequence
from functools import partial

from ..facts import Fact
from ..syntax.sorts.usage import Usage
from .argument import Argument, Given, Passed, Shown
from .items import Display, Item
from .links import DisplayReader
from .namings import namings
from .notation import Notation, Statement, settled
from .regions import Limits, limits_in, regions
from .roles import roles
from .sorts import usages


def tex_facts(items: Sequence[Item]) -> tuple[list[Fact], tuple[int, int]]:
    """The facts, and the numbers of displays that were read in full and that were not."""
    statements = [item for item in items if isinstance(item, Statement)]
    readers = list(map(_readers, items, namings(items)))
    used, limits = usages(items), Limits()
    read_all = partial(_read_all, items, readers, used, limits)
    read, notation = settled(statements, read_all, latex=True)
    notation.infer_integers(set())
    paper = Argument(read, notation, limits, used[0].outer if used else None)
    complete = [paper.add(part) for part in read]
    displays = sum(isinstance(item, Display) for item in items)
    return paper.facts, (sum(complete), displays - sum(complete))


def _readers(item: Item, naming: Display | None) -> list[DisplayReader]:
    return [DisplayReader(shown) for shown in (naming, item) if isinstance(shown, Display)]


def _read_all(
    items: Sequence[Item],
    readers: Sequence[list[DisplayReader]],
    used: Sequence[Usage],
    limits: Limits,
    notation: Notation,
) -> list[Passed]:
    read: list[Passed] = []
    for item, own, region, usage in zip(items, readers, regions(items), used, strict=True):
        notation.expect(item, usage)
        if isinstance(item, Statement):
            notation.infer_integers(limits.anywhere)
            read.append(Given(notation.apply(item), item.body))
        for reader in own:
            notation.infer_integers(limits.within[region])
            shown = Shown(reader, roles(reader, notation), region)
            limits.add(region, limits_in(shown.relations) - notation.scope.names.vectors)
            read.append(shown)
    notation.infer_integers(limits.anywhere)
    return read
