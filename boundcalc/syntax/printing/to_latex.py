"""Formulas as a paper would set them, in LaTeX that `parse` reads back."""

import re
from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr, Rational, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ...terms.extrema_over_spaces import as_supremum
from ...terms.finite_sets import SIZE, as_over_set, bare_range
from ...terms.functions import BY_HEAD
from ...terms.hessians import HESSIAN
from ...terms.nodes import (
    BINDERS,
    CALCULUS,
    PAST,
    REALS,
    VECTORS,
    BigO,
    Expect,
    ForAll,
    Held,
    Indicator,
    dot,
    is_entry,
    norm,
)
from ..exact_numbers import digits_of, scientific
from ..reader import GivenFormula, Scope, read
from ..sorts.survey import usage_of
from ..sorts.usage import Use
from ..spelling import (
    ACCENTS,
    FONTS,
    LETTER_COMMANDS,
    SUPERSCRIPT_MARKS,
    USUALLY_APPLIED,
    is_letter,
    without_marks,
)
from .named_statements import as_call, as_membership
from .operations import operation_latex
from .ordering import (
    Fraction,
    fraction,
    gather_roots,
    is_negative,
    is_reciprocal,
    ordered,
    ordered_terms,
    spelt_condition,
    spelt_for_all,
    spelt_range,
)

_ATOMS = {
    sp.E: "e", sp.pi: r"\pi", sp.oo: r"\infty", -sp.oo: r"-\infty", sp.true: r"\text{true}",
    sp.false: r"\text{false}",
}  # fmt: skip
_SPACES = {REALS: r" \in \mathbb{R}", VECTORS: r" \in \mathbb{R}^d"}
_SIGNS = {
    "<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "<~": r"\lesssim", "≍": r"\asymp",
    sp.And: r" \text{ and } ", sp.Or: r" \text{ or } ", sp.Implies: r" \implies ",
}  # fmt: skip
_FENCES = {
    sp.Abs: ("|", "|"), norm: (r"\|", r"\|"), dot: (r"\langle ", r" \rangle"),
    sp.floor: (r"\lfloor ", r" \rfloor"), sp.ceiling: (r"\lceil ", r" \rceil"),
}  # fmt: skip
_NESTED_FENCES = {sp.Abs: (r"\lvert ", r" \rvert"), norm: (r"\lVert ", r" \rVert")}
_TALL = re.compile(r"\\(?:frac|sum|prod|binom|begin)(?![a-z])")
_BESIDE_FRACTIONS = (*BINDERS, norm, dot, Expect, BigO, Indicator, sp.Piecewise)
# For a space, or for nothing, between a name and brackets; `_with_signs` settles them.
_SPACED, _TIGHT = "\v", "\f"
_OPERATOR_LABELS = {"max": r"\max", "min": r"\min", "oo": r"\infty"}


def latex(formula: GivenFormula) -> str:
    """The LaTeX of a SymPy object, plain text or LaTeX."""
    if isinstance(formula, sp.MatrixBase) and formula.cols > 1:
        return _fenced(", ".join(latex(formula.row(n).T) for n in range(formula.rows)))
    if isinstance(formula, sp.MatrixBase):
        return _fenced(", ".join(map(latex, formula)))
    if isinstance(formula, sp.Basic) and formula in _ATOMS:
        return _ATOMS[formula]
    node = read(formula, Scope(infers_functions=True)).value
    if isinstance(formula, sp.Basic) and any(s.is_positive for s in formula.free_symbols):
        # SymPy has split sqrt(d/n) in two.
        node = gather_roots(node)
    return _with_signs(_show(node))


def _with_signs(shown: str) -> str:
    """A dot after each name that would otherwise be read back as a function."""
    if _SPACED not in shown and _TIGHT not in shown:
        return shown
    usage = usage_of(shown, True)
    products = {
        int(offset)
        for use, key, offset in usage.clues
        if use is Use.BEFORE_BRACKETS and usage.shows_number(key, by_custom=True)
    }

    def sign(gap: re.Match[str]) -> str:
        return " " * (gap[0] == _SPACED) if gap.end() in products else r" \cdot "

    return re.sub(f"[{_SPACED}{_TIGHT}]", sign, shown)


@lru_cache(maxsize=4096)
def _show(node: Basic, small: bool = False) -> str:
    """`small` is for scripts, which have slashes for fractions and no spaces."""
    if isinstance(node, Held):
        return _show(node.args[0], small)
    if operation := operation_latex(node, _show, _fenced):
        return operation
    if node.is_Symbol:
        return latex_name(node.name)
    if node in _ATOMS:
        return _ATOMS[node]
    if call := as_call(node):
        return _named_call(*call)
    if member := as_membership(node):
        return r" \in ".join(map(_show, member))
    if node.is_Add:
        return _sum(node, small)
    if node.is_Rational or node.is_Mul or is_reciprocal(node):
        return _product(fraction(node), small, slash=small)
    if node.is_Pow:
        return _power(node.base, node.exp)
    return _condition(node) if isinstance(node, Boolean) else _call(node)


def _named_call(word: str, arguments: tuple[Basic, ...]) -> str:
    head = _upright(word).replace("mathrm", "operatorname")
    if word == "proj":
        head, arguments = head + script("_", _show(arguments[0])), arguments[1:]
    elif word == "prox":
        h, step, *rest = arguments
        size = _fenced(_show(step, small=True)) if not _is_simple(step) else _show(step)
        head, arguments = f"{head}_{{{size} {_show(h)}}}", tuple(rest)
    return head + _fenced(", ".join(map(_show, arguments)))


def _fenced(inside: str, opening: str = "(", closing: str = ")") -> str:
    holds_brackets = opening == "(" and " + " in inside and ("(" in inside or r"\sqrt" in inside)
    if holds_brackets or r"\left" in inside or _TALL.search(inside):
        return rf"\left{opening}{inside.strip()}\right{closing.strip()}"
    return opening + inside + closing


def _sum(node: Basic, small: bool) -> str:
    terms = ordered_terms(node)
    shown = ""
    for position, term in enumerate(terms):
        minus = position > 0 and is_negative(term)
        piece = _show(-term if minus else term, small)
        indices = {f.args[1][0] for f in sp.Mul.make_args(term) if isinstance(f, BINDERS)}
        captures = indices and any(indices & t.free_symbols for t in terms[position + 1 :])
        if captures or (minus and (-term).is_Add):
            piece = _fenced(piece)
        sign = "-" if minus else "+"
        shown += (sign if small else f" {sign} ") * (position > 0) + piece
    return shown


def _slashed(node: Basic) -> str:
    """The argument of a logarithm or a root, where a short fraction is written with a slash."""
    if node.is_Rational or node.is_Mul or is_reciprocal(node):
        return _product(fraction(node), small=False, slash=True)
    return _show(node)


def _is_simple(factor: Expr) -> bool:
    if factor.is_Pow:
        return _is_simple(factor.base) and factor.exp.is_Atom and not factor.base.is_Pow
    return bool(factor.is_Atom or is_entry(factor))


def _product(parts: Fraction, small: bool, slash: bool) -> str:
    sign = "-" * parts.negative
    top, bottom = (_number(n) if n != 1 else "" for n in parts.numbers)
    if not parts.below and not bottom:
        return sign + _factors(top, parts.above, small, alone=False)
    if slash:
        fits = all(_is_simple(f) or (small and f.is_Add) for f in parts.above + parts.below)
        if fits and len(parts.above) <= 2 and len(parts.below) <= 2:
            under = _factors(bottom, parts.below, small=True, alone=False)
            several = len(parts.below) + bool(bottom) > 1 or "cdot" in under
            over = _factors(top, parts.above, small=True, alone=False)
            return f"{sign}{over}/{_fenced(under) if several else under}"
    beside = [factor for factor in parts.above if _stands_beside(factor)]
    above = [factor for factor in parts.above if factor not in beside]
    over, under = _factors(top, above, small), _factors(bottom, parts.below, small)
    return sign + _factors(rf"\frac{{{over}}}{{{under}}}", beside, small, alone=False)


def _stands_beside(factor: Expr) -> bool:
    """Whether a factor is set after a fraction, as in `\\frac{1}{T} \\sum`, and not on it."""
    base = factor.base if factor.is_Pow and factor.exp != sp.S.Half else factor
    if base.is_Add:
        return bool(_TALL.search(_show(base)))
    return isinstance(base, _BESIDE_FRACTIONS)


def _number(number: Rational) -> str:
    if not (short := scientific(number)):
        return digits_of(number.p)
    return (rf"{short[0]} \cdot " if short[0] != "1" else "") + f"10^{{{short[1]}}}"


def _factors(number: str, factors: list[Expr], small: bool, alone: bool = True) -> str:
    """A coefficient and factors side by side. With `alone`, a lone sum needs no brackets."""
    if alone and not number and len(factors) == 1:
        return _show(factors[0], small)
    shown, previous = number, None
    for position, factor in enumerate(factors):
        following = factors[position + 1] if position + 1 < len(factors) else None
        piece = _factor(factor, following, small)
        if shown and (piece[0].isdigit() or _may_apply(previous, piece)):
            shown += r" \cdot "
        elif _is_name(previous) and piece.startswith(("(", r"\left(")):
            shown += _TIGHT if small else _SPACED
        elif shown and not (shown.isdigit() or (small and piece[0] in "\\(")):
            shown += " "
        shown, previous = shown + piece, factor
    return shown or "1"


def _is_name(factor: Expr | None) -> bool:
    if factor is None:
        return False
    base = factor.base if factor.is_Pow and factor.exp != sp.S.Half else factor
    return bool(base.is_Symbol or is_entry(base) or base is sp.pi)


def _may_apply(factor: Expr | None, following: str) -> bool:
    """Whether what follows a factor could be taken for its argument, or make a transpose of it."""
    if factor is None or (factor.is_Pow and factor.exp == sp.Symbol("T")):
        return factor is not None
    base = factor.base if factor.is_Pow else factor
    if not isinstance(base, sp.Symbol | AppliedUndef):
        return False
    if factor == sp.Symbol("Delta") and following[0] in "xyzuvwstfXYWB":
        return True
    head = base.name.split("_")[0]
    bracket = following.startswith(("(", r"\left("))
    return not is_letter(head) or (bracket and head in (*USUALLY_APPLIED, "F", "O", "Gamma"))


def _factor(node: Basic, following: Expr | None, small: bool) -> str:
    open_ended = isinstance(node, (*BINDERS, sp.Piecewise)) and following is not None
    if node.is_Add or node.is_Mul or open_ended:
        return _fenced(_show(node, small))
    base, exponent = node.args if node.is_Pow else (node, sp.S.One)
    if isinstance(base, sp.log) and exponent != sp.S.Half and following is not None:
        # `\log T` may stand bare only where no factor could be taken into its argument.
        bare = isinstance(following.as_base_exp()[0], sp.log) and following.args[-1] != sp.S.Half
        return _named(base, exponent, bare=bare)
    return _show(node, small)


def _power(base: Expr, exponent: Expr) -> str:
    if exponent == sp.S.Half:
        return rf"\sqrt{{{_slashed(base)}}}"
    if base.func in BY_HEAD and base.func not in (sp.exp, sp.gamma):
        return _named(base, exponent)
    return _closed(base) + script("^", _show(exponent, small=True))


def _closed(node: Basic) -> str:
    """The base of a power or a factorial, in brackets unless it is one piece."""
    shown = _show(node)
    if node.is_Symbol or is_entry(node):
        return f"{{{shown}}}" if re.search(r"\^(?:.|\{[^{}]*\})$", shown) else shown
    whole = (*_FENCES, AppliedUndef, sp.gamma, sp.binomial, sp.Max, sp.Min)
    if shown.isdigit() or node in _ATOMS or isinstance(node, whole):
        return shown
    return _fenced(_slashed(node))


def _named(node: Basic, exponent: Expr = sp.S.One, bare: bool = True) -> str:
    """A function of the table, with any power on its name."""
    head = BY_HEAD[node.func].latex
    if exponent != 1:
        head += f"^{{{_show(exponent, small=True)}}}"
    argument = node.args[0]
    inner = argument.args[0] if isinstance(argument, sp.log) else argument
    lone = (inner.is_Symbol and is_letter(inner.name.split("_")[0])) or (
        inner.is_Integer and 0 < inner < 10**6
    )
    if bare and lone and isinstance(node, sp.log):
        return f"{head} {_show(argument)}"
    return head + _fenced(_slashed(argument))


def _call(node: Basic) -> str:
    if isinstance(node, BINDERS):
        return _over_index(node)
    if isinstance(node, sp.Piecewise):
        rows = (
            _show(value)
            + (r" & \text{otherwise}" if test == sp.true else rf" & \text{{if }} {_show(test)}")
            for value, test in node.args
        )
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
    if isinstance(node, sp.exp):
        exponent = _show(node.args[0], small=True)
        if len(exponent) <= 24 and not _TALL.search(exponent) and "left" not in exponent:
            return "e" + script("^", exponent)
    if node.func in BY_HEAD:
        return _named(node)
    if is_entry(node):
        return latex_name(node.name, ",".join(_show(index, small=True) for index in node.args))
    if isinstance(node, Expect):
        return _expectation(*node.args)
    if isinstance(node, sp.factorial):
        return _closed(node.args[0]) + "!"
    if isinstance(node, sp.binomial):
        return rf"\binom{{{_show(node.args[0])}}}{{{_show(node.args[1])}}}"
    return _of_arguments(node)


def _of_arguments(node: Basic) -> str:
    extremum = isinstance(node, sp.Max | sp.Min)
    inside = ", ".join(map(_show, ordered(node.args) if extremum else node.args))
    if node.func in _NESTED_FENCES and ("|" in inside or "ert" in inside or _TALL.search(inside)):
        opening, closing = _NESTED_FENCES[node.func]
        return rf"\left{opening}{inside}\right{closing.strip()}"
    if node.func in _FENCES:
        return _fenced(inside, *_FENCES[node.func])
    if extremum or isinstance(node, Indicator):
        head = rf"\{type(node).__name__.lower()}" if extremum else r"\mathbb{I}"
        return head + _fenced(inside, r"\{", r"\}")
    head = r"\mathcal{O}" if isinstance(node, BigO) else latex_name(type(node).__name__)
    return head + _fenced(inside)


def _expectation(value: Expr, *given: Expr) -> str:
    head = r"\mathbb{E}"
    if isinstance(value, Indicator):
        head, value = r"\Pr", value.args[0]
    elif given and is_entry(given[-1]) and given[-1].name == PAST:
        head, given = head + script("_", _show(given[-1].args[0], small=True)), given[:-1]
    conditions = rf" \mid {', '.join(map(_show, given))}" if given else ""
    return head + _fenced(_show(value) + conditions, "[", "]")


def _below(node: Basic) -> tuple[Basic, str]:
    """A binder's body; and its variable, if that runs over a set or has no stated range."""
    if found := as_over_set(node):
        return found[0], r" \in ".join(_show(part, small=True) for part in found[1:])
    body, limit = node.args
    return body, _show(limit[0]) if limit == bare_range(limit[0]) else ""


def _over_index(node: Basic) -> str:
    if sup := as_supremum(node):
        head, where = "sup" if sup.side > 0 else "inf", spelt_range(sup, _show, _SPACES)
        return rf"\{head}_{{{where}}} {_fenced(_show(sup.body))}"
    limit, (body, below) = node.args[1], _below(node)
    index, lo, hi = (_show(part, small=True) for part in limit)
    term = _show(body)
    if isinstance(node, CALCULUS):
        term = _fenced(term) if body.is_Add or term.startswith("-") else term
        if isinstance(node, sp.Integral):
            return rf"\int_{{{lo}}}^{{{hi}}} {term} \, d{index}"
        place = lo if limit[2] == 0 else f"{_closed(limit[1])}^{'+' if limit[2] > 0 else '-'}"
        return rf"\lim_{{{index} \to {place}}} {term}"
    is_sum = isinstance(node, sp.Sum)
    if body.is_Add or term.startswith("-") or (not is_sum and _may_end_early(body, limit[0])):
        term = _fenced(term)
    if below:
        head = "prod" if isinstance(node, sp.Product) else type(node).__name__[:3].lower()
        return rf"\{head}_{{{below}}} {term}"
    if is_sum or isinstance(node, sp.Product):
        return rf"\{'sum' if is_sum else 'prod'}_{{{index}={lo}}}{script('^', hi)} {term}"
    head = type(node).__name__[:3].lower()
    if _is_subscript(limit[0], body):
        return (
            rf"\{head}_{{{index} \ge {lo}}} {term}"
            if limit[2] == sp.oo
            else (rf"\{head}_{{{lo} \le {index} \le {hi}}} {term}")
        )
    return rf"\{head}_{{{index}={lo},\dots,{hi}}} {term}"


def _may_end_early(body: Expr, index: Symbol) -> bool:
    """Whether a reader could take a last factor to stand outside a product or a maximum."""
    return bool(body.is_Mul) and any(
        index not in factor.free_symbols and not factor.is_Rational for factor in body.args
    )


def _is_subscript(index: Symbol, body: Expr) -> bool:
    return any(is_entry(u) and index in u.free_symbols for u in body.atoms(AppliedUndef))


def _condition(node: Boolean) -> str:
    if isinstance(node, ForAll) and node.args[1][1] in _SPACES:
        return spelt_for_all(node, _show, r"\quad \forall", _SPACES)
    if isinstance(node, ForAll) and as_over_set(node):
        body, below = _below(node)
        return rf"{_show(body)} \quad \text{{for }} {below}"
    if isinstance(node, ForAll):
        body, limit = node.args
        index, lo, hi = map(_show, limit)
        endless = limit[2] == sp.oo and _is_subscript(limit[0], body)
        members = rf"{index} \ge {lo}" if endless else rf"{index} = {lo}, \dots, {hi}"
        return rf"{_show(body)} \quad \text{{for }} {members}"
    return spelt_condition(node, _show, _fenced, _SIGNS)


def latex_name(name: str, index: str = "") -> str:
    """`\\bar{L}` for `L_bar`. `index` is LaTeX for the subscript of a sequence's entry."""
    if name.startswith("nabla_") and len(name) > len("nabla_"):
        return r"\nabla " + latex_name(name.removeprefix("nabla_"), index)
    if name.startswith(HESSIAN) and name != HESSIAN:
        return r"\nabla^2 " + latex_name(name.removeprefix(HESSIAN), index)
    if name.startswith(SIZE) and name != SIZE:
        return rf"\operatorname{{card}}({latex_name(name.removeprefix(SIZE), index)})"
    head, *parts = name.split("_")
    shown = _word(head)
    if parts and parts[0] in FONTS:
        shown = rf"\{FONTS[parts.pop(0)]}{{{shown}}}"
    while parts and parts[0] in ACCENTS:
        shown = rf"\{ACCENTS[parts.pop(0)]}{{{shown}}}"
    parts, marks = without_marks(parts)
    if not all(word.isascii() and word.isalnum() for word in (head, *parts)) or (parts and index):
        return _upright(name) + script("_", index)
    if marks == ["star"] and not parts and not index:
        return shown + "_*"
    shown += script("_", index or ",".join(map(_label, parts)))
    if set(marks) <= {"prime"}:
        return shown + "'" * len(marks)
    raised = "".join(SUPERSCRIPT_MARKS.get(mark, r"\prime") for mark in marks)
    return shown + ("^*" if raised == "*" else f"^{{{raised}}}")


def script(sign: str, content: str) -> str:
    """A subscript or superscript, in braces unless it is one character."""
    return content and (sign + content if len(content) == 1 else f"{sign}{{{content}}}")


def _word(word: str) -> str:
    if word in LETTER_COMMANDS:
        return "\\" + word
    return word if is_letter(word) else _upright(word)


def _label(word: str) -> str:
    return word if word.isdigit() else _OPERATOR_LABELS.get(word) or _word(word)


def _upright(word: str) -> str:
    """A SymPy symbol may be named anything, and that must stay text."""
    kept = (c if c.isascii() and c.isalnum() else r"\_" if c == "_" else "?" for c in word)
    return rf"\mathrm{{{''.join(kept)}}}"
