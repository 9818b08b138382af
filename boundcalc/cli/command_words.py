"""Read what the commands share: `name=value` words, ranges, and a result or a formula."""

import re
from argparse import Namespace
from collections.abc import Iterable

from ..core.errors import BoundcalcError
from ..results.catalogue import paper_ids, theorem
from ..results.result import Result, as_result
from ..syntax.reader import canonical_name

# Such as 3.5, 3.5c, 3.5(c), A.5 or paper:main. None of these is likely to be meant as a formula.
_RESULT = re.compile(r"(?:[1-9]\d*|[A-Za-z])(?:\.\d+)+(?:[a-z]|\([a-z]\))?|[^{}\\|]+:[\w.()-]+")
_KIND = re.compile(r"^(?:theorem|lemma|proposition|corollary) +", re.IGNORECASE)
_IN_A_FILE = re.compile(r".+\.(?:py:.+|bound(?::.+)?)", re.IGNORECASE)
# Such as 1b or unrolling, which could also be a product or a variable.
_RESULT_OR_FORMULA = re.compile(r"\d+(?:[a-z]|\([a-z]\))|[a-z]{4,}(?:-[a-z]+)*")


def assignments(words: Iterable[str]) -> dict[str, str]:
    """The values of `name=value` words, by canonical name."""
    found: dict[str, str] = {}
    for word in (part for several in words for part in re.split(r",(?=[^,()]*=)", several)):
        spelt, _, value = (part.strip(" ,") for part in word.partition("="))
        if not spelt or not value:
            raise BoundcalcError(f"expected NAME=VALUE, without spaces, not {word!r}")
        if (name := canonical_name(spelt)) in found:
            raise BoundcalcError(f"{name} is given twice")
        found[name] = value
    return found


def listed(value: str) -> list[str]:
    """The items between the commas that no bracket encloses."""
    if re.search(r"\d,0\d", value):
        raise BoundcalcError(f"in {value} the comma separates values; write 1000 and 0.05 without")
    return [item.strip() for item in re.split(r",(?![^({\[]*[)}\]])", value) if item.strip()]


def grid(words: Iterable[str]) -> dict[str, list[str]]:
    """The values of `name=1,2,3` words."""
    return {name: listed(value) for name, value in assignments(words).items()}


def ends(span: str) -> tuple[str, str]:
    """The ends of `LOW..HIGH`, also written with a colon or a comma."""
    parts = re.split(r"\.\.|[:,]", span)
    if len(parts) != 2 or not all(map(str.strip, parts)):
        raise BoundcalcError(f"a range is written LOW..HIGH, not {span!r}")
    return parts[0], parts[1]


def ranges(words: Iterable[str]) -> dict[str, tuple[str, str]]:
    return {name: ends(span) for name, span in assignments(words).items()}


def result_or_formula(subject: str) -> Result | str:
    name = _KIND.sub("", subject.strip())
    if name in paper_ids():
        raise BoundcalcError(f"{name} is a paper; name one of its results, as `list` gives them")
    if _RESULT.fullmatch(name) or _IN_A_FILE.fullmatch(name):
        return theorem(name)
    if _RESULT_OR_FORMULA.fullmatch(name):
        try:
            return theorem(name)
        except BoundcalcError:
            pass
    return subject


def bound_of(subject: str) -> Result:
    """A result, or a formula in the form of one."""
    found = result_or_formula(subject)
    return found if isinstance(found, Result) else as_result(found)


def rate_subject(arguments: Namespace) -> Result | str:
    """A result at the given values, or a formula. Each refuses the options of the other."""
    subject, values = result_or_formula(arguments.subject), assignments(arguments.values)
    if not isinstance(subject, Result):
        if values:
            raise BoundcalcError('a formula takes no NAME=VALUE; write --given "NAME = VALUE"')
        return subject
    for option in ("given", "constant", "integer", "accuracy"):
        if getattr(arguments, option, None):
            raise BoundcalcError(
                f"--{option} is for a formula; {subject.label} has its own region, "
                "and takes values as NAME=VALUE"
            )
    return subject.subs(values) if values else subject
