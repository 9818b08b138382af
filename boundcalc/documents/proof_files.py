"""Read a proof file of either kind."""

from dataclasses import dataclass
from pathlib import Path

from ..facts import Fact
from .bound_files import bound_facts
from .source import read_source


@dataclass(frozen=True)
class Document:
    facts: list[Fact]
    # Of a LaTeX file, how many displays were read and how many were not.
    displays: tuple[int, int] | None = None


def read_proof_file(path: Path, root: Path | None = None) -> Document:
    """A paper's inputs are followed under `root`, by default that of its repository."""
    source = read_source(path)
    if not source.text.strip():
        raise source.error("the file is empty")
    if path.suffix.lower() != ".tex":
        return Document(bound_facts(source))
    from .argument import tex_facts
    from .tex.main_file import paper_items

    return Document(*tex_facts(paper_items(source, root)))
