"""What changes only how a formula looks, and the notes that stand on a relation's sign."""

import re

from . import commands
from .scanner import Scanner
from .spaces import pass_space

_LENGTH = r"[-+\s]*(?:[0-9.,]*\s*\\[A-Za-z]+|[0-9.,]+\s*(?:true\s*)?(?:fil+|[a-z]{2}))"
_GLUE = re.compile(rf"({_LENGTH})(?:\s*plus{_LENGTH})?(?:\s*minus{_LENGTH})?")
_BREAK_STRENGTH = re.compile(r"\s*\[\s*[0-4]\s*\]")
_FOOTNOTE_NUMBER = re.compile(r"\s*\[\s*[0-9]+\s*\]")
_COUNT = re.compile(r"\s*-?[0-9]+")
_EQUATION_NUMBER = re.compile(r"(?:(?!\\end\b)\\?.)*", re.DOTALL)
_LAST = re.compile(r"(?=[\s.,}]*(?:$|\\end\b|\\\\|\\(?:label|nonumber|notag|tag)\b))")
_COMMAND = re.compile(rf"\\(?:m?kern|[mh]skip){_LENGTH}|\\[A-Za-z]+|\\.|[{{}}$~\s]", re.DOTALL)
_UPRIGHT = re.compile(r"\\(?:math(?:sf|rm|tt|bf)|rm|sf|tt|text[a-z]*|[mh]box|operatorname)\b")
_DEFINING = re.compile(r"defn?\.?|\\(?:(?:var|big)?triangle(?:up)?|Delta)")
# In law, in the limit, with high probability, or still to be shown.
_QUALIFYING = re.compile(
    r"[dDpPL?!.]|law|dist[a-z]*\.?|a\.[se]\.?|w\.?h\.?p\.?|\\(?:cdot|sim)"
    r"|.*(?:w\.p\.|\\(?:to(?!p)|rightarrow|[a-z]+arrow0)).*"
)
_LOOKS = {
    *commands.SPACING, *commands.WRAPPERS, *commands.UPRIGHT, *commands.PROSE, *commands.SWITCHES,
    r"\mathsf", r"\mathbf", r"\sf", r"\tt",
}  # fmt: skip


def passes_layout(scanner: Scanner, command: str) -> bool:
    """Pass over the arguments of a command that adds nothing, and say whether it is one."""
    if command in commands.LAYOUT:
        pass_arguments(scanner, command, commands.LAYOUT[command])
    elif command in commands.PAGE_BREAKS:
        scanner.match(_BREAK_STRENGTH)
    elif command == r"\footnotemark":
        scanner.match(_FOOTNOTE_NUMBER)
    elif command == r"\penalty":
        return bool(scanner.match(_COUNT))
    elif command == r"\vskip":
        return bool(scanner.match(_GLUE))
    elif command in (r"\eqno", r"\leqno"):
        scanner.match(_EQUATION_NUMBER)
    else:
        return command in commands.PROOF_ENDS and bool(scanner.match(_LAST))
    return True


def pass_arguments(scanner: Scanner, command: str, count: int) -> None:
    if count:
        scanner.accept("*")
    if command in commands.WITH_OPTION:
        scanner.raw_option()
    for _ in range(count):
        scanner.raw_argument()


def pass_skip(scanner: Scanner, start: int) -> str:
    """Pass over the length after `\\kern` or its like, and say what kind of gap it is."""
    if not (glue := scanner.match(_GLUE)):
        raise scanner.error("expected a length after this, such as 2em", start)
    if (gap := pass_space(Scanner(rf"\hspace{{{glue[1]}}}"))) is not None:
        return gap
    return "" if "-" in glue[1] or glue[1].endswith("muskip") else "quad"


def printed(source: str) -> str:
    """A short script or note without its braces, spaces, sizes and upright fonts."""

    def kept(found: re.Match[str]) -> str:
        is_command = found[0][1:].isalpha()
        return found[0] if is_command and found[0] not in _LOOKS else ""

    return _COMMAND.sub(kept, source)


def passes_transpose(scanner: Scanner) -> bool:
    """Pass over a superscript if it is a T that its font sets apart from the variable T."""
    start = scanner.position
    if scanner.peek() == "{" or _UPRIGHT.match(scanner.peek()):
        pass_note(scanner)
        script = scanner.text[start : scanner.position]
        if "T" in script and printed(script) == "T" and _UPRIGHT.search(script):
            return True
    scanner.position = start
    return False


def pass_note(scanner: Scanner) -> str:
    """The source of a script, which may be a font's command with its argument."""
    note = scanner.raw_argument()
    return scanner.raw_argument() if _UPRIGHT.fullmatch(note) else note


def defines(note: str) -> bool:
    """Whether the note on an equals sign makes a definition of it. "By Def. 2" does not."""
    return bool(_DEFINING.fullmatch(printed(note)))


def qualifies(note: str) -> bool:
    """Whether the note on a sign makes it another relation."""
    return bool(_QUALIFYING.fullmatch(re.sub(r"\\math(?:cal|scr|bb)", "", printed(note))))
