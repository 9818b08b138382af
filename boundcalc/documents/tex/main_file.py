"""A paper's items, from its main file."""

import contextlib
from functools import cache
from pathlib import Path

from ..items import Item
from ..source import Passage, read_source
from .assignments import ASSIGNMENTS
from .collector import NEVER_CLOSED
from .conditionals import CONDITIONALS
from .environments import ENVIRONMENTS
from .expander import EXPANDING
from .input_files import INPUTS
from .macro_definitions import DEFINITIONS
from .meanings import Meaning
from .paper_root import Sources
from .tex_numbers import NUMBERS
from .typesetter import Finished, Typesetter


def paper_items(source: Passage, root: Path | None = None) -> list[Item]:
    tex = _typeset(source, Typesetter(builtin_meanings(), Sources(Path(source.file), root)))
    if len(tex.groups.open) > 1:
        tex.fault(NEVER_CLOSED)
        tex.unwind(tex.groups.open[1])
    tex.release_statements()
    return tex.page.finished()


def _typeset(source: Passage, tex: Typesetter) -> Typesetter:
    tex.stream.enter(lexer=tex.lexer(source))
    with contextlib.suppress(Finished):
        tex.run()
    return tex


@cache
def builtin_meanings() -> dict[str, Meaning]:
    tables = (EXPANDING, NUMBERS, CONDITIONALS, DEFINITIONS, ASSIGNMENTS, ENVIRONMENTS, INPUTS)
    in_python: dict[str, Meaning] = {name: run for table in tables for name, run in table.items()}
    path = Path(__file__).with_name("latex.tex")
    return _typeset(read_source(path), Typesetter(in_python, Sources(path, None))).groups.meanings
