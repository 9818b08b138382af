"""How names, functions and signs are spelt, for the readers and the printers alike."""

import re
import unicodedata
from itertools import takewhile

from sympy import Basic

from ..terms import linear_algebra as la
from ..terms.functions import RECORDS

_LOWER_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_UPPER_GREEK = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_VARIANT_GREEK = "vartheta varkappa varpi varrho varsigma varphi"
# The names that LaTeX writes as one command.
LETTER_COMMANDS = frozenset(f"{_LOWER_GREEK} {_UPPER_GREEK} ell {_VARIANT_GREEK}".split())
VARIANTS = {"varepsilon": "epsilon", "lamda": "lambda", "Lamda": "Lambda"}
# Starts the token of a bold letter in LaTeX.
BOLD = "*"

# The last parts of a name that stand for an accent or a font, with their commands.
ACCENTS = {
    "bar": "bar", "hat": "hat", "tilde": "tilde", "dot": "dot", "ddot": "ddot", "vec": "vec",
    "check": "check", "breve": "breve", "under": "underline", "grave": "grave", "acute": "acute",
}  # fmt: skip
FONTS = {
    "cal": "mathcal", "bb": "mathbb", "frak": "mathfrak", "scr": "mathscr", "sf": "mathsf",
    "bf": "boldsymbol",
}  # fmt: skip
SUPERSCRIPT_MARKS = {"star": "*", "plus": "+", "minus": "-", "dagger": r"\dagger"}

# Letters that count, and those that they count up to.
USUAL_INDICES = ("i", "j", "k", "l", "m", "n", "r", "s", "t", "tau", "ell")
COUNTING = frozenset((*USUAL_INDICES, "T", "N", "K", "M", "d"))
# Letters that stand for functions more often than for factors.
ORDER_SYMBOLS = ("o", "O_tilde", "O_cal_tilde", "Theta", "Omega", "Theta_tilde", "Omega_tilde")
USUALLY_APPLIED = ("f", "E", *ORDER_SYMBOLS)
USUAL_FUNCTIONS = {*"fghFGH", "ell", "phi", "varphi", "psi", "Phi", "Psi"}
# And those that stand for factors more often than for functions.
USUAL_RATES = ("eta", "gamma", "alpha", "beta", "lambda", "mu", "rho", "kappa")
# These may act on the name after them, as in `\Delta f` or `Du`.
USUAL_OPERATORS = {*USUAL_FUNCTIONS, *"dABDEJPQRSTUVW", "delta", "Delta", "Gamma", "Lambda", "Pi"}
USUAL_FACTORS = {
    *"cCKLMdnNTe", "alpha", "beta", "gamma", "delta", "epsilon", "eta", "theta", "kappa", "lambda",
    "mu", "pi", "rho", "tau",
}  # fmt: skip
# Short names that authors set in italics, letter by letter.
USUAL_WORDS = {
    "KL", "TV", "Reg", "Var", "var", "Cov", "cov", "tr", "Tr", "det", "dim", "sgn", "MSE", "OPT",
    "opt", "ALG", "UCB", "LCB", "LHS", "RHS", "SNR", "VC", "Pr", "err", "Err", "gap", "Gap", "Rad",
    "Vol", "vol", "Lip", "deg", "Ent", "II", "III", "IV", "cost", "loss", "Loss", "dist", "Cost",
    "sup", "inf", "lim", "Id", "Re", "Im",
}  # fmt: skip

# Each spelling of a function, with the name that the builder knows it by.
OPERATORS = {record.name: record.name for record in RECORDS if record.name != "gamma"} | {
    "ln": "log", "log2": "log2", "log_2": "log2", "log10": "log10", "log_10": "log10",
    "lgamma": "loggamma", "arctan": "atan", "tan": "tan", "sqrt": "sqrt", "cbrt": "cbrt",
    "abs": "abs", "Abs": "abs", "floor": "floor", "ceil": "ceil", "ceiling": "ceil",
    "factorial": "factorial", "binomial": "binomial", "min": "min", "Min": "min", "max": "max",
    "Max": "max", "Sum": "Sum", "sum": "Sum", "Product": "Product", "prod": "Product",
    "norm": "norm", "dot": "dot", "Expect": "Expect", "Indicator": "Indicator",
    "cases": "cases", "Piecewise": "cases",
}  # fmt: skip

# The words for the operations on matrices and for the other norms. A declared name wins.
OPERATION_WORDS = {
    "trace": la.trace, "tr": la.trace, "Tr": la.trace, "det": la.det, "transpose": la.transpose,
    "inverse": la.inverse, "inv": la.inverse, "outer": la.outer, "lambda_min": la.least,
    "lambda_max": la.greatest, "sigma_max": la.opnorm,
    "opnorm": la.opnorm, "fro": la.frobenius, "pnorm": la.pnorm,
    "maxnorm": la.maxnorm, "anynorm": la.anynorm, "dualnorm": la.dualnorm, "dim": la.dimension,
    "coordinate": la.coordinate, "rows": la.rows, "columns": la.columns,
}  # fmt: skip

# The token that each sign is, in plain text and in LaTeX.
SIGNS = {
    "+": ("SIGN", "+"), "-": ("SIGN", "-"), "−": ("SIGN", "-"), "–": ("SIGN", "-"),
    "*": ("TIMES", "*"), "·": ("TIMES", "·"), "⋅": ("TIMES", "·"), "×": ("TIMES", "*"),
    "∗": ("TIMES", "*"), "/": ("OVER", "/"), "÷": ("OVER", "/"), "∕": ("OVER", "/"),
    "<=": ("RELATION", "<="), "≤": ("RELATION", "<="), "⩽": ("RELATION", "<="),
    "≦": ("RELATION", "<="), ">=": ("RELATION", ">="), "≥": ("RELATION", ">="),
    "⩾": ("RELATION", ">="), "≧": ("RELATION", ">="), "<": ("RELATION", "<"),
    ">": ("RELATION", ">"), "=": ("RELATION", "="), "==": ("RELATION", "="),
    "≠": ("RELATION", "!="), "<~": ("RELATION", "<~"), "≲": ("RELATION", "<~"),
    ">~": ("RELATION", ">~"), "≳": ("RELATION", ">~"), "≍": ("RELATION", "≍"),
    "∈": ("RELATION", "in"), "⇒": ("IMPLIES", "=>"), "⟹": ("IMPLIES", "=>"),
    "⪯": ("RELATION", r"\preceq"), "≺": ("RELATION", r"\prec"), "⪰": ("RELATION", r"\succeq"),
    "≻": ("RELATION", r"\succ"),
    "∀": ("FOR", "all"), "..": ("DOTS", ".."), ",": ("COMMA", ","), ";": ("COMMA", ";"),
    "!": ("MARK", "!"), "'": ("MARK", "prime"), "′": ("MARK", "prime"), "’": ("MARK", "prime"),
    "(": ("OPEN", "paren"), ")": ("CLOSE", "paren"), "[": ("OPEN", "square"),
    "]": ("CLOSE", "square"), "⟨": ("OPEN", "dot"), "⟩": ("CLOSE", "dot"),
    "⌊": ("OPEN", "floor"), "⌋": ("CLOSE", "floor"), "⌈": ("OPEN", "ceil"),
    "⌉": ("CLOSE", "ceil"), "|": ("BAR", "abs"), "‖": ("BAR", "norm"), "∥": ("BAR", "norm"),
    "√": ("OPERATOR", "√"), "∇": ("OPERATOR", "nabla"), "∞": ("NAME", "oo"),
    "∑": ("OPERATOR", "∑"), "∏": ("OPERATOR", "∏"), "𝔼": ("OPERATOR", "Expect"),
}  # fmt: skip

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵏᵗᵖᵈᵐᶿ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋ₜₖₙᵢⱼₘₛₚ"
COMBINING_ACCENTS = {"\u0304": "bar", "\u0305": "bar", "\u0302": "hat", "\u0303": "tilde"}
_GREEK_LETTER = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")


def letter_name(character: str) -> str | None:
    """`theta` for θ and `x` for an italic 𝑥; None for what is no known letter."""
    if character == "ℓ":
        return "ell"
    description = unicodedata.name(character, "")
    base = unicodedata.normalize("NFKC", character)
    if len(base) != 1:
        return None
    if base.isascii() and base.isalpha():
        fonts = {"SCRIPT": "_cal", "DOUBLE-STRUCK": "_bb", "FRAKTUR": "_frak", "BOLD": "_bf"}
        return base + next((font for word, font in fonts.items() if word in description), "")
    if greek := _GREEK_LETTER.fullmatch(unicodedata.name(base, "")):
        name = greek[2].lower() if greek[1] == "SMALL" else greek[2].capitalize()
        return VARIANTS.get(name, name)
    return None


def is_letter(name: str) -> bool:
    """Whether a name is one letter, Latin or Greek."""
    return (len(name) == 1 and name.isalpha()) or name in LETTER_COMMANDS


def is_latex(text: str) -> bool:
    return any(sign in text for sign in "\\{}$")


def without_index(name: str) -> tuple[str, str]:
    """`eta` and `t` for `eta_t`; a name with no such subscript stays whole."""
    stem, _, last = name.rpartition("_")
    return (stem, last) if stem and last in USUAL_INDICES else (name, "")


def without_marks(parts: list[str]) -> tuple[list[str], list[str]]:
    """The parts of a name after its letter, and those at their end that are set above it."""
    marks = list(takewhile((*SUPERSCRIPT_MARKS, "prime").__contains__, reversed(parts)))
    return parts[: len(parts) - len(marks)], marks[::-1]


def free_letters(formula: Basic) -> set[str]:
    """The names that stand free in a formula, and the letters in their subscripts."""
    names = (symbol.name for symbol in formula.free_symbols)
    return {letter for name in names for letter in (name, *name.split("_")[1:])}
