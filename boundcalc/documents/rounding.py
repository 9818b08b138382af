"""Papers write `\\sqrt{2} = 1.414`, and mean it to the digits that they show."""

from fractions import Fraction

import sympy as sp

from .links import ReadLink

ROUNDED = "The two sides agree to the decimals that are shown."


def is_rounded(link: ReadLink) -> bool:
    """Whether an equation of constants fails by less than a unit of a decimal's last digit."""
    relation, span = link.relation, link.span
    if not (span and isinstance(relation, sp.Eq)):
        return False
    for tokens, shown, other in (
        (span.left, relation.lhs, relation.rhs),
        (span.right, relation.rhs, relation.lhs),
    ):
        decimals = [part for part in tokens if part.type == "NUMBER" and "." in part]
        if len(decimals) != 1 or not (shown.is_Rational and other.is_number):
            continue
        # The side may be the decimal times a power of ten.
        digits = Fraction(decimals[0].lower().partition("e")[0].replace(".", ""))
        unit = abs(shown) / int(digits) if digits else 0
        if abs((other - shown).evalf(15)) < unit:
            return True
    return False
