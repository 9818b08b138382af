"""The lines of an explanation."""

from collections.abc import Sized

from sympy import Basic

from ....algebra.reasons import CONCLUSION
from ....kernel.rules.connectives import remark
from ....kernel.theorems import Theorem


def said(theorem: Theorem, words: str, *formulas: Basic) -> Theorem:
    """The words follow the theorem's statement, unless they begin with a capital."""
    opening = "" if words[0].isupper() else CONCLUSION + " " * words[0].isalnum()
    return remark(theorem, opening + words, formulas)


def unsaid(theorem: Theorem) -> Theorem:
    """A routine step, none of whose proof is shown."""
    return remark(theorem, "", ())


def listed(items: Sized, separator: str = ", ") -> str:
    return separator.join(["{}"] * len(items))
