"""The labels of a plot, for Matplotlib's own typesetter or, under `text.usetex`, for LaTeX."""

import re

from matplotlib import rcParams
from matplotlib.mathtext import MathTextParser

from ..syntax.printing.to_text import text
from .lines import Line, Piece
from .tex_text import piece_latex, text_latex

# Matplotlib loads no package for mathematics, and the preamble is the user's.
_WITHOUT_AMSMATH = {
    r"\\[lr]Vert\b": r"\\|",
    r"\\[lr]vert\b": "|",
    r"\\operatorname\{(\w+)\}": r"\\mathop{\\mathrm{\1}}\\nolimits",
    r"\\mathbb\b": r"\\mathbf",
    r"\\text\b": r"\\mbox",
}
_PLAIN_COMMAND = re.compile(
    r"\\(?:frac|sqrt|sum|prod|left|right|[lr](?:angle|ceil|floor)|cdot|times|dots|quad|mid|[lgn]e"
    r"|infty|nabla|ell|prime|dagger|star|ast|top|bar|hat|tilde|dot|check|vec|nolimits|mbox"
    r"|math(?:rm|cal|bf|it|sf|op)|log|exp|max|min|(?:sin|cos|tan)h?|arctan"
    r"|alpha|beta|zeta|eta|iota|kappa|mu|nu|tau|chi|(?:var)?(?:epsilon|theta|pi|rho|sigma|phi)"
    r"|[gG]amma|[dD]elta|[lL]ambda|[xX]i|[uU]psilon|[pP]si|[oO]mega|Theta|Pi|Sigma|Phi)(?![a-zA-Z])"
)


def uses_tex() -> bool:
    return bool(rcParams["text.usetex"])


def lettered(line: Line) -> str:
    """A formula that the typesetter cannot set is written as plain text."""
    words, formula = (text_latex, _for_tex) if uses_tex() else (_no_dollars, _for_mathtext)

    def shown(piece: Piece) -> str:
        if isinstance(piece, str):
            return words(piece)
        source = formula(piece_latex(piece), len(line) == 1)
        return words(text(piece)) if source is None else f"${source}$"

    return "".join(map(shown, line))


def _no_dollars(words: str) -> str:
    return words.replace("$", r"\$")


def _for_mathtext(source: str, is_alone: bool) -> str | None:
    source = re.sub(r"\\([lg])e\b", r"\\\1eq", source)
    source = re.sub(r"^\\frac", r"\\dfrac", source) if is_alone else source
    try:
        MathTextParser("path").parse(f"${source}$")
    except ValueError:
        return None
    return source


def _for_tex(source: str, is_alone: bool) -> str | None:
    for command, substitute in _WITHOUT_AMSMATH.items():
        source = re.sub(command, substitute, source)
    if re.search(r"\\[a-zA-Z]|[^ -~]", _PLAIN_COMMAND.sub("", source)):
        return None
    return rf"\displaystyle {source}" if is_alone and source.startswith(r"\frac") else source
