"""The standard inequalities that a link's words name, each as a statement for any U and V."""

import re
from collections.abc import Iterator

from ...checker.links.tasks import Citable
from ...syntax.loose.shapes import Form
from .assertions import Assertion, PaperLink
from .stock_phrases import ANY_VALUE, template

# Each with its conditions. V stands inside the expectation, since it may be random too.
_LAWS = {
    "Markov": (r"\Pr(U \ge V) \le \mathbb{E}[U/V]", r"U \ge 0", "V > 0"),
    "Chebyshev": (r"\Pr(U \ge V) \le \mathbb{E}[U^2/V^2]", "V > 0"),
}


def named_laws(link: PaperLink, relation: Form) -> Iterator[Assertion]:
    """A law is trusted, and its conditions must be shown."""
    for name, (law, *conditions) in _LAWS.items() if "indicator" in relation.ops else ():
        if not re.search(rf"{name.lower()}(?! chain| prop| proc| dec)", link.words):
            continue
        for written in (law, law.replace(r"\ge", ">")):
            stated = template(written)
            citable = Citable(
                stated, ANY_VALUE & stated.names, (), tuple(map(template, conditions))
            )
            place = link.block, link.position, link.file, link.line
            yield Assertion(citable, "supposition", *place, f"is {name}'s inequality", written)
