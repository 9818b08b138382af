"""The pieces of a line in LaTeX: words that stay words, and formulas."""

import re
import unicodedata

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from ..syntax.printing.to_latex import latex
from ..terms.nodes import BigO
from .lines import Digits, Piece, Rounded, SoftO, decimal

_SHOWN_DIGITS = 3
_OWN_SPELLINGS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}", "–": "--", "—": "---", "√": r"$\surd$",
    "†": r"$^\dagger$", "‡": r"$^\ddagger$",
    # At the start of a row, `\\` would take these for its own arguments.
    "[": "{[}", "]": "{]}", "*": "{*}",
}  # fmt: skip
# Latin and Greek letters, punctuation and mathematical signs: what pdfLaTeX sets unaided.
_SETTABLE = re.compile("[¡-ňŊ-žΑ-ω‐-…ℓ←→↔⇐⇒⇔∀∂∃∅∇∈∉∏∑−∘∙∝∞∥∧∨∩∪∫∼≃≈≍≠≡≤≥≪≫≲≳⊂⊃⊆⊇⊕⊗⊤⊥⋅]")
# Commands among those that need another font encoding.
_NEEDS_MORE = re.compile(r"\\(?:k|DH|dh|DJ|dj|TH|th|NG|ng|guil\w+|quot\w+base)\b")


def text_latex(words: str) -> str:
    """Any text, for pdfLaTeX. A character that it cannot set is written as its code point."""
    one_line = re.sub(r"\s+", " ", unicodedata.normalize("NFC", words))
    # Two hyphens are no dash.
    return "-{}".join("".join(map(_character, run)) for run in re.split("-(?=-)", one_line))


def _character(character: str) -> str:
    if character in _OWN_SPELLINGS:
        return _OWN_SPELLINGS[character]
    if character.isascii() and character.isprintable():
        return character
    command: str = get_builtin_uni2latex_dict().get(ord(character), "")
    if command and _SETTABLE.match(character) and not _NEEDS_MORE.search(command):
        return f"{{{command}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def piece_latex(piece: Piece) -> str:
    """A piece that is not words, for mathematics mode."""
    match piece:
        case SoftO(rate):
            return latex(BigO(rate)).replace(r"\mathcal{O}", r"\tilde{\mathcal{O}}", 1)
        case Rounded(value):
            mantissa, _, exponent = decimal(value, _SHOWN_DIGITS, padded=True).partition("e")
            return rf"{mantissa} \times 10^{{{exponent.lstrip('+')}}}" if exponent else mantissa
        case Digits(digits):
            return digits
    # A fraction of two letters needs no more than one line.
    return re.sub(r"^\\frac\{(\w)\}\{([a-zA-Z]|\d+)\}$", r"\1/\2", latex(piece))
