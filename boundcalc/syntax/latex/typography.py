"""What changes only how LaTeX looks: spaces, layout, remarks on a row and notes on a sign."""

import re

from . import commands
from .scanner import Scanner
from .words import REASON

# Widths are in mu, of which a quad has 18.
_WIDTHS = {
    "~": 6, " ": 6, ",": 3, ":": 4, ">": 4, ";": 5, "!": -3, "thinspace": 3, "medspace": 4,
    "thickspace": 5, "enspace": 9, "enskip": 9, "hfill": 18,
}  # fmt: skip
_UNITS = {"mu": 1, "em": 18, "ex": 7.7, "pt": 1.8, "bp": 1.8, "mm": 5.1, "cm": 51, "in": 130}
# Three thick spaces part two statements; two may also just loosen a product.
_WIDE, _LOOSE = 15, 9
_WIDTH = rf"\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*({'|'.join(_UNITS)})\s*"
_SPACE = re.compile(
    rf"""\s*(?:
        (?P<named>~|\\[\s,:>;!]|\\(?:(?:thin|med|thick|en)space|enskip|hfill)(?![A-Za-z]))
      | \\[hm]space\*?\s*\{{{_WIDTH}\}}
      | \\(?:text|mbox)\s*\{{(?P<boxed>(?:[\s~]|\\[\s,:;])+)\}}
      | \\h?phantom\s*\{{[^{{}}]*\}}
    )""",
    re.VERBOSE,
)
_BOXED_SPACE = re.compile(r"\s+|~|\\.", re.DOTALL)

_ROW_END = r"(?=\s*(?:[.,;]\s*)?(?:$|\\\\|\\end\b|\\label\b|\\nonumber\b|\\notag\b|\\tag\b))"
_NUMERAL = r"(?:[A-Z]\.)?[0-9][0-9.]*[a-z]?"
_EQUATION_NUMBER = re.compile(rf"\s*\((?:{_NUMERAL}|(?:\*|\\(?:ast|star|dagger) ?)+)\){_ROW_END}")
_AFTER_REMARK = ("", "}", "&", "\\\\", r"\end", r"\label", r"\tag", r"\quad", r"\qquad", r"\forall")
_SIGN = re.compile(r"[<>=]|\\[lg]e(?:q|qslant|sssim)?\b")
_CLOSED = re.compile(r"[)\]][\s.,~]*$")
_LENGTH = r"[-+\s]*(?:[0-9.,]*\s*\\[A-Za-z]+|[0-9.,]+\s*(?:true\s*)?(?:fil+|[a-z]{2}))"
_GLUE = re.compile(rf"({_LENGTH})(?:\s*plus{_LENGTH})?(?:\s*minus{_LENGTH})?")
_BREAK_STRENGTH = re.compile(r"\s*\[\s*[0-4]\s*\]")
_FOOTNOTE_NUMBER = re.compile(r"\s*\[\s*[0-9]+\s*\]")
_COUNT = re.compile(r"\s*-?[0-9]+")
_REST_OF_DISPLAY = re.compile(r"(?:(?!\\end\b)\\?.)*", re.DOTALL)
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


def pass_space(scanner: Scanner) -> str | None:
    """Pass over a run of space: "quad" if it is wide, "loose" if it may be, else "" or None."""
    widths = []
    while found := scanner.match(_SPACE):
        if found["named"]:
            widths.append(_width(found["named"]))
        elif found["boxed"]:
            widths.append(sum(map(_width, _BOXED_SPACE.findall(found["boxed"]))))
        else:
            widths.append(float(found[2]) * _UNITS[found[3]] if found[2] else _LOOSE)
    if not widths:
        return None
    return "quad" if sum(widths) >= _WIDE else "loose" if sum(widths) >= _LOOSE else ""


def _width(space: str) -> float:
    return _WIDTHS[space.lstrip("\\").strip() or " "]


def pass_remark(scanner: Scanner) -> None:
    """Pass over an equation's number, or the reason for a row, if one stands here."""
    if scanner.match(_EQUATION_NUMBER):
        return
    if not (reason := REASON.match(scanner.text, scanner.position)):
        return
    if reason["open"]:
        _pass_cell(scanner)
        return
    scanner.take()
    closed = _CLOSED.search(scanner.raw_argument())
    words_end = scanner.position
    _pass_cell(scanner)
    # What follows `\text{(i)}` or `\text{Lemma 2:}` is a statement, and no part of a reason.
    if (closed or not reason["cause"]) and _SIGN.search(scanner.text, words_end, scanner.position):
        scanner.position = words_end


def _pass_cell(scanner: Scanner) -> None:
    while (piece := scanner.peek()) not in _AFTER_REMARK:
        scanner.raw_argument() if piece == "{" else scanner.take()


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
        scanner.match(_REST_OF_DISPLAY)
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
