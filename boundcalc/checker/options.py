"""Read the arguments that `check`, `verify` and the rate functions share."""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, TypeAlias

from sympy import Expr

from ..core.errors import BoundcalcError, unknown_name
from ..syntax.reader import GivenFormula, GivenName, canonical_name, read_number
from ..terms.claims import Names
from ..terms.evidence import Sampling

# One item or several.
GivenFormulas: TypeAlias = GivenFormula | Iterable[GivenFormula] | None
GivenNames: TypeAlias = GivenName | Iterable[GivenName] | None
Ranges: TypeAlias = Mapping[str, tuple[GivenFormula, GivenFormula]]


def as_list(items: object) -> list[Any]:
    """A list, of the one item if that is what was given."""
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def read_names(names: GivenNames) -> tuple[str, ...]:
    """Names given singly, as a list, or with commas between them."""
    words = (part for name in as_list(names) for part in re.split(r",(?![^({]*[)}])", str(name)))
    return tuple(canonical_name(word.strip()) for word in words if word.strip())


def declared(**kinds: GivenNames) -> Names:
    return Names().adding(**{kind: read_names(names) for kind, names in kinds.items()})


def read_seed(seed: object) -> int:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise BoundcalcError(f"seed is a whole number from 0 up, not {seed!r}")
    return int(seed)


def read_sampling(method: str, samples: int | None, ranges: Ranges | None) -> Sampling | None:
    """The sampling run that was asked for, or None for the full checker."""
    if method not in ("auto", "sample"):
        raise unknown_name("method", str(method), ["auto", "sample"])
    if method == "auto":
        if samples is not None or ranges:
            raise BoundcalcError("samples and ranges apply only with the method 'sample'")
        return None
    count = None if samples is None else read_number(samples)
    if count is not None and not (count.is_Integer and count >= 1):
        raise BoundcalcError(f"samples is a whole number from 1 up, not {samples!r}")
    if not isinstance(ranges, Mapping | None):
        raise BoundcalcError("ranges maps each name to a pair (low, high)")
    ends = {canonical_name(str(k)): _read_range(k, v) for k, v in (ranges or {}).items()}
    return Sampling(None if count is None else int(count), ends)


def _read_range(name: str, ends: object) -> tuple[Expr, Expr]:
    pair = [read_number(end) for end in as_list(ends)]
    if len(pair) != 2 or pair[0] > pair[1]:
        raise BoundcalcError(f"the range of {name} is a pair (low, high), not {ends!r}")
    return pair[0], pair[1]
