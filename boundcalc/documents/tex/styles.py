"""Classes and packages. Those under the root are loaded, with their options."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from .conditionals import choose
from .inputs import read, read_part, search_path
from .meanings import Builtins, CannotFollow
from .tokens import LETTER, Token, spelling
from .typesetter import Finished, Typesetter

STYLES = Builtins()
# Papers ship copies of these. What they define is built in, or is no part of a formula.
_WELL_KNOWN = frozenset(
    {"amsmath", "amssymb", "amsthm", "mathtools", "physics", "natbib", "cite", "hyperref", "url",
     "cleveref", "geometry", "fancyhdr", "titlesec", "caption", "algorithm", "algorithmic",
     "algorithm2e"}
)  # fmt: skip
_DOCUMENT = re.compile(r"^(?:[^%]|\\%)*?\\begin\s*\{document\}")


def _listed(tex: Typesetter, tokens: Sequence[Token] | None) -> list[str]:
    with contextlib.suppress(CannotFollow):
        tokens = tex.expanded(tokens or [])
    return [name for part in spelling(tokens or []).split(",") if (name := part.strip())]


def _load(tex: Typesetter, token: Token, file: str, options: list[str]) -> None:
    groups, sources = tex.groups, tex.sources
    if not (path := sources.find((file,), search_path(tex))):
        if sources.leaves_root((file,)):
            tex.unknown(token.place, f"{file} is outside the root, and is not read; see --root")
        return
    categories = groups.top.categories
    groups.top.categories = categories.changed("@", LETTER)
    sources.options.append((options, {}))
    with tex.styling():
        read(tex, token, path)
    sources.options.pop()
    groups.top.categories = categories


@STYLES.add("usepackage RequirePackage")
def _use_packages(tex: Typesetter, token: Token) -> None:
    options = [*(tex.sources.class_options or ()), *_listed(tex, tex.stream.option())]
    for name in _listed(tex, tex.stream.argument()):
        if name not in tex.sources.packages:
            tex.sources.packages.add(name)
            if name not in _WELL_KNOWN:
                _load(tex, token, f"{name}.sty", options)
            known = (rf"\package@{name}{end}" for end in ("", *(f"@{o}" for o in options)))
            tex.stream.enter([token._replace(text=code) for code in known if code in tex.builtins])
            tex.run()


@STYLES.add("@ifpackageloaded @ifclassloaded", "expands")
def _if_loaded(tex: Typesetter, token: Token) -> None:
    name = tex.name()
    choose(tex, token, lambda: name in tex.sources.packages)


@STYLES.add("documentclass documentstyle LoadClass")
def _document_class(tex: Typesetter, token: Token) -> None:
    options, name = _listed(tex, tex.stream.option()), tex.name().strip()
    frame, sources = tex.stream.frame, tex.sources
    is_part = sources.class_options is not None or name in ("standalone", "subfiles")
    if is_part and len(sources.open) > 1 and not frame.style:
        # A subfile or a standalone figure has a preamble of its own, which is left out.
        frame.is_document = True
        if frame.lexer and not frame.pending:
            frame.lexer.pass_to(_DOCUMENT)
    elif name == "subfiles" and options:
        frame.folders = (Path(), Path(options[0]).parent)
        _read_preamble(tex, token, options[0])
    else:
        if not frame.style:
            tex.in_preamble, sources.class_options = True, options
        sources.packages.add(name)
        _load(tex, token, f"{name}.cls", options)


def _read_preamble(tex: Typesetter, token: Token, main: str) -> None:
    """A subfile that is checked by itself has the preamble of its main file."""
    frames, tex.sources.wants_only_preamble = len(tex.stream.frames), True
    with contextlib.suppress(Finished):
        read_part(tex, token, Path(main).name, Path(main).parent)
    tex.sources.wants_only_preamble = False
    tex.stream.drop_to(frames)


@STYLES.add("AtBeginDocument AtEndPreamble")
def _at_beginning(tex: Typesetter, _: Token) -> None:
    code = tex.stream.argument()
    if tex.in_preamble:
        tex.at_beginning.append((code, tex.stream.frame.style))
    else:
        tex.stream.push(code)


@STYLES.add("DeclareOption")
def _declare_option(tex: Typesetter, _: Token) -> None:
    name = "*" if tex.stream.accept("*") else tex.name()
    code = tex.stream.argument()
    if tex.sources.options:
        tex.sources.options[-1][1][name] = code


@STYLES.add("ProcessOptions ExecuteOptions")
def _run_options(tex: Typesetter, token: Token) -> None:
    given, declared = tex.sources.options[-1] if tex.sources.options else ([], {})
    if token.text == r"\ExecuteOptions":
        given = _listed(tex, tex.stream.argument())
    elif not tex.stream.accept("*"):
        given = [name for name in declared if name in given]
    tex.stream.push([part for name in given for part in declared.get(name, ())])
