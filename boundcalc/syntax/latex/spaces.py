"""Horizontal space in LaTeX: how wide a run of it is, and the remarks that may follow it."""

import re

from .scanner import Scanner

# Widths are in mu, of which a quad has 18.
_WIDTHS = {
    "~": 6, " ": 6, ",": 3, ":": 4, ">": 4, ";": 5, "!": -3, "thinspace": 3, "medspace": 4,
    "thickspace": 5, "enspace": 9, "enskip": 9, "hfill": 18,
}  # fmt: skip
_UNITS = {"mu": 1, "em": 18, "ex": 7.7, "pt": 1.8, "bp": 1.8, "mm": 5.1, "cm": 51, "in": 130}
# Three thick spaces part two statements; two may also just loosen a product.
_WIDE, _LOOSE = 15, 9
_LENGTH = rf"\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*({'|'.join(_UNITS)})\s*"
_SPACE = re.compile(
    rf"""\s*(?:
        (?P<named>~|\\[\s,:>;!]|\\(?:(?:thin|med|thick|en)space|enskip|hfill)(?![A-Za-z]))
      | \\[hm]space\*?\s*\{{{_LENGTH}\}}
      | \\(?:text|mbox)\s*\{{(?P<boxed>(?:[\s~]|\\[\s,:;])+)\}}
      | \\h?phantom\s*\{{[^{{}}]*\}}
    )""",
    re.VERBOSE,
)
_BOXED_SPACE = re.compile(r"\s+|~|\\.", re.DOTALL)

_ROW_END = r"(?=\s*(?:[.,;]\s*)?(?:$|\\\\|\\end\b|\\label\b|\\nonumber\b|\\notag\b|\\tag\b))"
_NUMERAL = r"(?:[A-Z]\.)?[0-9][0-9.]*[a-z]?"
_EQUATION_NUMBER = re.compile(rf"\s*\((?:{_NUMERAL}|(?:\*|\\(?:ast|star|dagger) ?)+)\){_ROW_END}")
# Words that give the reason for a row, not a condition on it.
_REASON = re.compile(
    r"""\s*(?P<open>\(|\\left\()?\s*(?:
        \\(?:eq|[cC])?ref\b
      | \\(?:text[a-z]*|mbox)\s*\{[\s~]*(?i:
            (?P<cause>[(\[]?\s*(?:by|since|using|because|from|due\ to|via)\b)
          | (?![^{}]*(?:[$<>=]|\\[(lg]|\b(?:if|for|when|whenever|where|with|unless|provided|on)\b))
            (?![^{}]*(?:assuming|w\.(?:h\.)?p|\b(?:whp|a\.s|large|small|enough|eventually|case)\b))
            (?![^{}]*(?:asymptotic|otherwise|sufficiently|almost))
            (?:[(\[][^{}]*[)\]]|[^{}]*(?:inequality|lemma|theorem|assumption|definition)
              | (?(open)[^{}]{4,}\}\s*(?:\\right)?\)\s*[.,]?\s*(?:$|\\\\|\\end\b)|(?!)))
        )
    )""",
    re.VERBOSE,
)
_AFTER_REMARK = ("", "}", "&", "\\\\", r"\end", r"\label", r"\tag", r"\quad", r"\qquad", r"\forall")
_SIGN = re.compile(r"[<>=]|\\[lg]e(?:q|qslant|sssim)?\b")
_CLOSED = re.compile(r"[)\]][\s.,~]*$")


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
    if not (reason := _REASON.match(scanner.text, scanner.position)):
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
