"""Walk through a paper, and its inputs, for its displays and its `% boundcalc:` comments."""

import contextlib
import re
from bisect import bisect
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ...core.errors import LimitError, ParseError
from ...core.limits import MAX_FILE_BYTES, MAX_INPUT_FILES, MAX_NESTING
from ...syntax.latex_commands import DISPLAY_ENVIRONMENTS
from ...syntax.tex import Scanner
from .items import Boundary, Display, Inline, Item
from .macros import DEFINERS, Macros
from .notation import Statement, statement
from .source import Passage, read_source

_LANDMARK = re.compile(
    r"%[^\n]*|\$\$?|\\(begin|end)\s*\{([A-Za-z]+\*?)\}|\\verb\*?([^A-Za-z\s*]).{0,500}?\3"
    r"|\\[A-Za-z]+|\\(?s:.)"
)
_DIRECTIVE = re.compile(r"%+[^\S\n]*boundcalc[^\S\n]*:", re.IGNORECASE)
_INLINE_END = re.compile(r"(?:\\.|%[^\n]*|\{[^{}]*\}|[^$\n]|\n(?![ \t]*\n)){0,5000}+\$", re.DOTALL)
_BARE_FILE_NAME = re.compile(r"[^\s{}%\\]+")
_VERBATIM = {"verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents"}
_INPUTS = (r"\input", r"\include", r"\subfile")
_PACKAGES = (r"\usepackage", r"\RequirePackage")
_ENVIRONMENT_DEFINERS = (r"\newenvironment", r"\renewenvironment")
_BRACKETS = {"$$": "$$", r"\[": r"\]"}
_MODES = ("assume", "skip")


def paper_items(source: Passage) -> list[Item]:
    paper = _Paper(Path(source.file))
    paper.walk(source)
    paper.release_statements()
    if paper.mode:
        raise paper.mode.body.error(f"no display follows this {paper.mode.keyword}")
    return paper.items


class _File(Scanner):
    def __init__(self, source: Passage) -> None:
        super().__init__(source.text)
        self.name = source.file
        self._breaks = [match.start() for match in re.finditer("\n", source.text)]

    def passage(self, start: int, end: int) -> Passage:
        return Passage(self.text[start:end], self.name, bisect(self._breaks, start - 1) + 1)

    def landmark(self) -> re.Match[str] | None:
        found = _LANDMARK.search(self.text, self.position)
        self.position = found.end() if found else len(self.text)
        return found


class _Paper:
    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        self.items: list[Item] = []
        self.mode: Statement | None = None
        self._macros = Macros()
        # Statements wait for the next display, so that they may use macros defined below them.
        self._waiting: list[Statement] = []
        self._open = [path.resolve()]
        self._packages: set[str] = set()
        self._size = self._inputs = 0

    def walk(self, source: Passage) -> None:
        file = _File(source)
        while found := file.landmark():
            piece = self._boundary(found)
            if piece in (r"\end{document}", r"\endinput"):
                return
            if piece.startswith("%"):
                self._comment(file, found)
            elif piece == "$":
                if inline := file.match(_INLINE_END):
                    with contextlib.suppress(ParseError):
                        passage = file.passage(inline.start(), inline.end() - 1)
                        self.items.append(Inline(self._macros.expanded(passage)))
            elif piece in (r"\section", r"\subsection", r"\chapter"):
                line = file.passage(*found.span()).line
                self.items.append(Boundary("section", piece[1:], file.name, line))
            elif found[2] in ("theorem", "lemma", "proposition", "corollary", "proof"):
                line = file.passage(*found.span()).line
                kind: Literal["begin", "end"] = "begin" if found[1] == "begin" else "end"
                self.items.append(Boundary(kind, found[2], file.name, line))
            elif piece == r"\iffalse":
                _pass_false_branch(file)
            elif piece in _BRACKETS:
                self._display(file, found, _BRACKETS[piece])
            elif piece.startswith(r"\begin{"):
                self._environment(file, found, piece[7:-1])
            elif piece in (*DEFINERS, *_ENVIRONMENT_DEFINERS, *_INPUTS, *_PACKAGES):
                self._command(file, piece, file.passage(*found.span()))

    def _boundary(self, found: re.Match[str]) -> str:
        """What a landmark is, also where a macro such as `\\be` stands for `\\begin{equation}`."""
        macro = self._macros.get(found[0])
        if macro and macro.body and not macro.count:
            meant = _LANDMARK.fullmatch(macro.body.strip())
            if meant and (meant[1] or meant[0] in ("$$", r"\[", r"\]")):
                found = meant
        return f"\\{found[1]}{{{found[2]}}}" if found[1] else found[0]

    def _comment(self, file: _File, found: re.Match[str]) -> None:
        if not (directive := _DIRECTIVE.match(found[0])):
            return
        said = statement(file.passage(*found.span()).part(directive.end()), _MODES)
        if said.keyword not in _MODES:
            self._waiting.append(said)
        elif said.keyword == "assume" and said.body.text.partition("%")[0].strip():
            raise said.body.error("assume stands alone, before a display; or write given ...")
        elif self.mode:
            raise said.body.error(f"the next display is already marked {self.mode.keyword}")
        else:
            self.mode = said

    def release_statements(self) -> None:
        for said in self._waiting:
            with said.body.blamed():
                self.items.append(replace(said, body=self._macros.expanded(said.body)))
        self._waiting = []

    def _environment(self, file: _File, opening: re.Match[str], name: str) -> None:
        closer = rf"\end{{{name}}}"
        if name.rstrip("*") in DISPLAY_ENVIRONMENTS:
            self._display(file, opening, closer)
        elif name.rstrip("*") in _VERBATIM:
            end = file.text.find(closer, file.position)
            if end < 0:
                raise file.passage(*opening.span()).error(f"this has no {closer}")
            file.position = end

    def _display(self, file: _File, opening: re.Match[str], closer: str) -> None:
        while (found := file.landmark()) and self._boundary(found) != closer:
            if found[0].startswith("%"):
                self._comment(file, found)
        if not found:
            raise file.passage(*opening.span()).error(f"this display has no {closer}")
        passage = file.passage(opening.end(), found.start())
        if closer.startswith(r"\end"):
            passage = replace(passage, text=rf"\begin{closer[4:]}{passage.text}{closer}")
        self.release_statements()
        display = Display(passage, self.mode.keyword if self.mode else "")
        self.mode = None
        if display.mode != "skip":
            with passage.blamed():
                try:
                    display = replace(display, passage=self._macros.expanded(passage))
                except ParseError as error:
                    display = replace(display, fault=error.reason)
        self.items.append(display)

    def _command(self, file: _File, command: str, place: Passage) -> None:
        try:
            if command in DEFINERS:
                return self._macros.define(command, file)
            if command in _ENVIRONMENT_DEFINERS:
                return _pass_environment_definition(file)
            file.raw_option()
            bare = file.peek() != "{" and file.match(_BARE_FILE_NAME)
            argument = bare[0] if bare else file.raw_argument()
        except ParseError as error:
            raise place.error(f"{command} is incomplete: {error.reason}") from None
        if command in _PACKAGES:
            return self._use_packages(argument, place)
        if self.mode and self.mode.keyword == "skip":
            self.mode = None
            return None
        return self._input(argument, place)

    def _use_packages(self, listing: str, place: Passage) -> None:
        for name in (name.strip() for name in listing.split(",")):
            self._macros.load(name)
            if name not in self._packages and (path := self._inside(f"{name}.sty")):
                self._packages.add(name)
                self._take_definitions(_File(self._counted(path, place)))

    def _take_definitions(self, package: _File) -> None:
        """A style file is a program, of which only the plain definitions matter here."""
        with contextlib.suppress(ParseError):
            while found := package.landmark():
                if found[0] in DEFINERS:
                    self._macros.define(found[0], package)

    def _inside(self, name: str) -> Path | None:
        """The file of this name, if there is one inside the paper's folder."""
        path = self.folder / name
        try:
            inside = path.resolve().is_relative_to(self.folder.resolve())
            return path if inside and path.is_file() else None
        except (OSError, RuntimeError):
            return None

    def _input(self, argument: str, place: Passage) -> None:
        with place.blamed():
            name = self._macros.expanded(replace(place, text=argument)).text.strip().strip('"')
        if not (path := self._inside(f"{name}.tex") or self._inside(name)):
            raise place.error(
                f"{name} is not a file inside the paper's folder, and no other is read; "
                "put `% boundcalc: skip` before this line to leave it out"
            )
        if path.resolve() in self._open:
            raise place.error(f"{path.name} is input again while it is being read, in a cycle")
        source = self._counted(path, place)
        self._open.append(path.resolve())
        self.walk(source)
        self._open.pop()

    def _counted(self, path: Path, place: Passage) -> Passage:
        source = read_source(path)
        self._size, self._inputs = self._size + len(source.text), self._inputs + 1
        deep = len(self._open) > MAX_NESTING
        if deep or self._size > MAX_FILE_BYTES or self._inputs > MAX_INPUT_FILES:
            with place.blamed():
                raise LimitError(
                    f"a paper inputs at most {MAX_INPUT_FILES:,} files, {MAX_NESTING} deep, "
                    f"with {MAX_FILE_BYTES:,} characters in all"
                )
        return source


def _pass_false_branch(file: _File) -> None:
    depth = 1
    while depth and (found := file.landmark()):
        piece = found[0]
        depth += piece.startswith(r"\if") and piece not in (r"\iff", r"\ifthenelse")
        depth -= piece == r"\fi" or (piece == r"\else" and depth == 1)


def _pass_environment_definition(file: _File) -> None:
    file.accept("*")
    file.raw_argument()
    while file.raw_option() is not None:
        pass
    file.raw_argument()
    file.raw_argument()
