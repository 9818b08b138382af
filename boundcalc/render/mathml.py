"""Formulas as MathML that a browser sets with no script, font download or network."""

import html
import re
from functools import lru_cache
from typing import Any

from latex2mathml.converter import convert
from markupsafe import Markup

from ..syntax.printing.to_latex import latex
from .fitting import runs

# In points: the line of a phone, and the widest fraction or bracket that is never opened up.
_RUN, _WHOLE = 170, 400
_NAMED = "log|exp|sin|cos|tanh|arctan|max|min"
# The converter leaves these to the browser, which spaces them unlike TeX.
_RESPELT = {
    rf"<m[io]>({_NAMED})</m[io]>": r'<mo lspace="0.17em" rspace="0" movablelimits="true">\1</mo>',
    r"<mo>([/!])</mo>": r'<mo lspace="0" rspace="0">\1</mo>',
    r"<mo ([^>]*>[‖|]</mo>)": r'<mo lspace="0" rspace="0" \1',
    r"<m[io]>([∇Α-Ω])</m[io]>": r'<mi mathvariant="normal">\1</mi>',
    r"<msup>(<mi>.</mi>)<mi>′</mi></msup>": r'<mrow>\1<mo lspace="0" rspace="0">′</mo></mrow>',
    r"^<math[^>]*>": '<math displaystyle="true">',
}


@lru_cache(maxsize=4096)
def mathml(formula: Any) -> Markup:
    """Browsers do not fold mathematics, so a long formula is several runs that can wrap."""
    return Markup("<wbr>".join(map(_element, runs(latex(formula), _RUN, _WHOLE))))


def _element(source: str) -> str:
    spaced = re.sub(r"(\\log(?:\^\{\S*\})?|\\m(?:ax|in)_\{[^{}]*\}) ", r"\1\\, ", source)
    spaced = re.sub(r"\\(sum|prod|max|min)_", r"\\\1\\limits_", spaced)
    # A sign at the end of a run keeps the spacing that it has between two terms.
    element = convert(spaced + " {}").replace("<mrow />", "<mi></mi>")
    element = re.sub(r"&#x\w+;", lambda entity: html.escape(html.unescape(entity[0])), element)
    for pattern, replacement in _RESPELT.items():
        element = re.sub(pattern, replacement, element)
    return element
