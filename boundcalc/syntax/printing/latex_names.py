"""Names as LaTeX, so that the reader gives the same name back."""

from ..spelling import ACCENTS, FONTS, LETTER_COMMANDS, SUPERSCRIPT_MARKS, is_letter

_OPERATOR_LABELS = {"max": r"\max", "min": r"\min", "oo": r"\infty"}


def latex_name(name: str, index: str = "") -> str:
    """`\\bar{L}` for `L_bar`. `index` is LaTeX for the subscript of a sequence's entry."""
    if name.startswith("nabla_") and len(name) > len("nabla_"):
        return r"\nabla " + latex_name(name.removeprefix("nabla_"), index)
    head, *parts = name.split("_")
    shown = _word(head)
    if parts and parts[0] in FONTS:
        shown = rf"\{FONTS[parts.pop(0)]}{{{shown}}}"
    while parts and parts[0] in ACCENTS:
        shown = rf"\{ACCENTS[parts.pop(0)]}{{{shown}}}"
    marks: list[str] = []
    while parts and parts[-1] in (*SUPERSCRIPT_MARKS, "prime"):
        marks.insert(0, parts.pop())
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
