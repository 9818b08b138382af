"""The commands that read another part of the paper."""

import re
from collections.abc import Sequence
from pathlib import Path

from .conditionals import choose
from .meanings import Builtins, CannotFollow, Macro
from .numbers import significant
from .tokens import COMMAND, END, OPEN, SPACE, Token, characters, spelling
from .typesetter import Finished, Typesetter

INPUTS = Builtins()
# Drawings that a program wrote, and files of TeX's own that papers input by name.
_HOLDS_NO_DISPLAY = re.compile(r".*\.(?:pgf|pdf_tex|eps_tex|ps_tex|pdf_t|pstex_t|pdftex_t|eepic)")
_MAY_BE_MISSING = re.compile(
    r".*\.(?:tikz|sty|def|cfg|clo|bbl|aux|toc|ind|fd|code\.tex)"
    r"|(?:glyphtounicode.*|epsf|psfig|amssym|pdfcolor|xy|xypic|colordvi|ushyphex|supp-pdf|diagxy"
    r"|insbox|random|binhex|pictex|prepictex|postpictex|cyracc|miniltx)(?:\.tex)?"
)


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
    spelt = "".join(text for _, text in listing.body) if isinstance(listing, Macro) else ""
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
        listed = "".join(text for _, text in only.body).split(",")
        if name.removesuffix(".tex") not in (n.strip().removesuffix(".tex") for n in listed):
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
