"""The commands that read a part of the paper, or a class or package under the root."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from .conditionals import choose
from .meanings import Builtins, CannotFollow, Macro
from .tex_numbers import significant
from .tokens import COMMAND, END, LETTER, OPEN, SPACE, Token, characters, spelling
from .typesetter import Finished, Typesetter

INPUTS = Builtins()
# Drawings that a program wrote, and files of TeX's own that papers input by name.
_HOLDS_NO_DISPLAY = re.compile(r".*\.(?:pgf|pdf_tex|eps_tex|ps_tex|pdf_t|pstex_t|pdftex_t|eepic)")
_MAY_BE_MISSING = re.compile(
    r".*\.(?:tikz|sty|def|cfg|clo|bbl|aux|toc|ind|fd|code\.tex)"
    r"|(?:glyphtounicode.*|epsf|psfig|amssym|pdfcolor|xy|xypic|colordvi|ushyphex|supp-pdf|diagxy"
    r"|insbox|random|binhex|pictex|prepictex|postpictex|cyracc|miniltx)(?:\.tex)?"
)
# Papers ship copies of these. What they define is built in, or is no part of a formula.
_WELL_KNOWN = frozenset(
    {"amsmath", "amssymb", "amsthm", "mathtools", "physics", "natbib", "cite", "hyperref", "url",
     "cleveref", "geometry", "fancyhdr", "titlesec", "caption", "algorithm", "algorithmic",
     "algorithm2e"}
)  # fmt: skip
_DOCUMENT = re.compile(r"^(?:[^%]|\\%)*?\\begin\s*\{document\}")


def _file_name(tex: Typesetter) -> str:
    """In braces or, as plain TeX has it, up to a space."""
    if tex.stream.peek().kind == OPEN:
        return tex.name().replace('"', "").replace(r"\_", "_").strip()
    tokens = [significant(tex)]
    while tokens[-1].kind not in (SPACE, COMMAND, END) and tokens[-1].text not in "}":
        tokens.append(tex.next_expanded())
    tex.stream.put_back(tokens.pop())
    return spelling(tokens).replace('"', "")


def search_path(tex: Typesetter) -> tuple[Path, ...]:
    listing = tex.groups.meaning(r"\input@path")
    spelt = listing.text if isinstance(listing, Macro) else ""
    return (*tex.stream.frame.folders, Path(), *map(Path, re.findall(r"\{([^{}]*)\}", spelt)))


def _find(tex: Typesetter, name: str) -> Path | None:
    return tex.sources.find((f"{name}.tex", name), search_path(tex))


def read(tex: Typesetter, token: Token, path: Path, folders: Sequence[Path] = ()) -> None:
    stream, depth = tex.stream, len(tex.stream.frames)
    frame = stream.enter(lexer=tex.lexer(tex.sources.load(path, token.place)))
    frame.folders = (*folders, *frame.folders)
    tex.sources.open.append(path.resolve())
    try:
        tex.run()
    except Finished:
        if not frame.is_document:
            raise
        stream.drop_to(depth)
    finally:
        tex.sources.open.pop()


def read_part(tex: Typesetter, token: Token, name: str, folder: Path | None = None) -> None:
    """Read a part of the paper. With `folder`, it and its own inputs are looked for there first."""
    style = tex.stream.frame.style
    if (not style and tex.page.skips()) or _HOLDS_NO_DISPLAY.fullmatch(name):
        return
    names, own = (f"{name}.tex", name), () if folder is None else (folder,)
    folders = (*own, *search_path(tex))
    if path := tex.sources.find(names, folders):
        read(tex, token, path, own)
    elif tex.sources.leaves_root(names, folders):
        tex.unknown(token.place, f"{name} is outside the root, and is not read; see --root")
    elif not _MAY_BE_MISSING.fullmatch(name):
        tex.unknown(token.place, f"the file {name} is missing")


@INPUTS.add("input @input @@input", "display")
def _plain_input(tex: Typesetter, token: Token) -> None:
    read_part(tex, token, _file_name(tex))


@INPUTS.add("ExecuteMetaData", "display")
def _excerpt(tex: Typesetter, token: Token) -> None:
    tex.unknown(token.place, f"what {token.text} takes from another file is not read")


@INPUTS.add("include", "display")
def _include(tex: Typesetter, token: Token) -> None:
    name, only = _file_name(tex), tex.groups.meaning(r"\included@only")
    if isinstance(only, Macro):
        listed = (part.strip().removesuffix(".tex") for part in only.text.split(","))
        if name.removesuffix(".tex") not in listed:
            tex.page.skips()
            return
    read_part(tex, token, name)


@INPUTS.add("import inputfrom includefrom", "display")
def _import(tex: Typesetter, token: Token, base: Path = Path()) -> None:
    tex.stream.accept("*")
    folder = base / _file_name(tex)
    read_part(tex, token, _file_name(tex), folder)


def _current_folder(tex: Typesetter) -> Path:
    return next(iter(tex.stream.frame.folders), Path())


@INPUTS.add("subimport subinputfrom subincludefrom", "display")
def _relative_import(tex: Typesetter, token: Token) -> None:
    _import(tex, token, _current_folder(tex))


@INPUTS.add("subfile subfileinclude", "display")
def _subfile(tex: Typesetter, token: Token) -> None:
    name = _file_name(tex)
    folder = _current_folder(tex) / Path(name).parent
    if tex.sources.find((f"{Path(name).name}.tex", Path(name).name), [folder]):
        read_part(tex, token, Path(name).name, folder)
    else:
        read_part(tex, token, name, Path(name).parent)


@INPUTS.add("IfFileExists", "expands")
def _if_file_exists(tex: Typesetter, token: Token) -> None:
    name = _file_name(tex)

    def test() -> bool:
        found = bool(_find(tex, name))
        outside = tex.sources.leaves_root((name,), search_path(tex))
        if not found and (outside or name.endswith((".sty", ".cls"))):
            raise CannotFollow(f"{name} may be installed")
        return found

    choose(tex, token, test)


@INPUTS.add("endinput")
def _end_input(tex: Typesetter, _: Token) -> None:
    frame = next(frame for frame in reversed(tex.stream.frames) if frame.lexer)
    if tex.doubt != frame.doubt:
        tex.doubt_the_rest()
    elif frame.lexer:
        frame.lexer.stop_after_line()


@INPUTS.add("jobname", "expands")
def _job_name(tex: Typesetter, token: Token) -> None:
    tex.stream.push(characters(tex.sources.main.stem, token.place))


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


@INPUTS.add("usepackage RequirePackage")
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


@INPUTS.add("@ifpackageloaded @ifclassloaded", "expands")
def _if_loaded(tex: Typesetter, token: Token) -> None:
    name = tex.name()
    choose(tex, token, lambda: name in tex.sources.packages)


@INPUTS.add("documentclass documentstyle LoadClass")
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


@INPUTS.add("AtBeginDocument AtEndPreamble")
def _at_beginning(tex: Typesetter, _: Token) -> None:
    code = tex.stream.argument()
    if tex.in_preamble:
        tex.at_beginning.append((code, tex.stream.frame.style))
    else:
        tex.stream.push(code)


@INPUTS.add("DeclareOption")
def _declare_option(tex: Typesetter, _: Token) -> None:
    name = "*" if tex.stream.accept("*") else tex.name()
    code = tex.stream.argument()
    if tex.sources.options:
        tex.sources.options[-1][1][name] = code


@INPUTS.add("ProcessOptions ExecuteOptions")
def _run_options(tex: Typesetter, token: Token) -> None:
    given, declared = tex.sources.options[-1] if tex.sources.options else ([], {})
    if token.text == r"\ExecuteOptions":
        given = _listed(tex, tex.stream.argument())
    elif not tex.stream.accept("*"):
        given = [name for name in declared if name in given]
    tex.stream.push([part for name in given for part in declared.get(name, ())])
