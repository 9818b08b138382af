"""A side that scales otherwise than the rest of its proof.

Each name is given an unknown dimension, as in physics, and each sum and relation ties some of them.
If the other formulas fix how a side should scale, and it misses that by one square, then that
square is likely to be a slip.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from ...syntax.loose.shapes import BINDING, NOUGHT, Form, letter, number
from ...syntax.sorts.token_pieces import letter_of

# For each unknown, its exponent.
Dimension = dict[object, float]
_PURE = {"p", "q", "delta", "kappa", "rho", "pi", "e"}
_GENERIC = ("c", "C")
_TOLERANCE, _MOST_EDITS, _TWO = 1e-8, 24, number(2)


def _combined(*weighted: tuple[float, Dimension]) -> Dimension:
    total: Dimension = {}
    for weight, dimension in weighted:
        for unknown, power in dimension.items():
            total[unknown] = total.get(unknown, 0) + weight * power
    return {unknown: power for unknown, power in total.items() if abs(power) > _TOLERANCE}


def _numeral(form: Form) -> float | None:
    if form.op == "number":
        return float(Fraction(form.label))
    values = [value for arg in form.args if (value := _numeral(arg))]
    if form.op not in ("neg", "over") or len(values) < len(form.args):
        return None
    return -values[0] if form.op == "neg" else values[0] / values[1]


class Ties:
    """The dimensions that a relation makes equal, each as a quotient that is a pure number."""

    def __init__(self, relation: Form) -> None:
        self.rows: list[Dimension] = []
        self.has_unknown_part = False
        self._of(relation)

    def _alike(self, forms: Iterable[Form]) -> Dimension:
        found = [self._of(form) for form in forms if form != NOUGHT]
        self.rows += (_combined((1, found[0]), (-1, other)) for other in found[1:])
        return found[0] if found else {object(): 1}

    def _of(self, form: Form) -> Dimension:
        op, args = form.op, form.args
        if op == "name":
            return self._of_name(form)
        if op == "number":
            return {}
        if op in ("add", "relation") or (op == "call" and form.label in ("max", "min")):
            return self._alike(args)
        if op in ("times", "dot"):
            return _combined(*((1, self._of(arg)) for arg in args))
        if op == "over":
            return _combined((1, self._of(args[0])), (-1, self._of(args[1])))
        if op == "power" and (power := _numeral(args[1])) is not None:
            return _combined((power, self._of(args[0])))
        if op == "call" and form.label == "square":
            return _combined((2, self._of(args[0])))
        if op in ("neg", "mean", "transpose", "sum", "max", "min") or form.label in (
            "abs",
            "trace",
        ):
            return self._of(args[0])
        if op == "norm" and form.label != "weighted":
            return self._of(args[0])
        inner = [self._of(arg) for arg in args]
        if op == "call" and form.label == "exp":
            self.rows += inner
        is_pure = op == "indicator" or form.label in ("exp", "log", "pi", "e", "sin", "cos")
        self.has_unknown_part |= not is_pure
        return {} if is_pure else {form: 1}

    def _of_name(self, name: Form) -> Dimension:
        stem = letter_of(name.label.partition("(")[0])
        self.has_unknown_part |= name.is_opaque or not name.ops.isdisjoint(("power", *BINDING))
        if name.is_counter or name.label in _PURE:
            return {}
        if stem in _GENERIC:
            return {object(): 1}
        return {name.label: 1}


def odd_power(relation: Form, others: Sequence[Form]) -> tuple[Form, bool] | None:
    """A part of the right side, and whether it lacks a square or has one too many.

    The other relations must let its dimension vary, and must have a name squared too.
    """
    seen = {_blank(part) for form in (relation, *others) for part in form.parts}
    left, right = relation.args
    edits = [
        (part, is_missing, relation.with_args([left, edited]))
        for part, is_missing, edited in _with_other_square(right)
        if part.op == "norm" or (is_missing and _blank(_squared(part)) in seen)
    ]
    uses = Counter(name for form in others for name in form.names)
    rows = [row for form in others for row in Ties(form).rows if row] if edits else []
    own = Ties(relation)
    if not rows or own.has_unknown_part or _follows(own.rows, rows):
        return None
    for part, is_missing, edited in edits[:_MOST_EDITS]:
        is_known = all(uses[name] > 1 for name in part.names if not letter(name).is_counter)
        if is_known and _follows(Ties(edited).rows, rows):
            return part, is_missing
    return None


def _squared(part: Form) -> Form:
    return Form("power", (part, _TWO))


def _blank(part: Form) -> Form:
    """Without its indices, so that a square of `x_1` speaks for one of `x_2`."""
    return (
        Form("name", (), part.label)
        if part.op == "name"
        else part.with_args(map(_blank, part.args))
    )


def _with_other_square(form: Form) -> Iterator[tuple[Form, bool, Form]]:
    """The form with one norm or name squared, or with its square taken off."""
    if form.op == "power" and form.args[1] == _TWO and form.args[0].op in ("norm", "name"):
        yield form.args[0], False, form.args[0]
    elif form.op in ("norm", "name"):
        if not (form.is_counter or form.is_opaque or " " in form.label):
            yield form, True, _squared(form)
    else:
        for n, arg in enumerate(form.args[: 1 if form.op in (*BINDING, "mean") else None]):
            for part, is_missing, edited in _with_other_square(arg):
                yield (
                    part,
                    is_missing,
                    form.with_args([*form.args[:n], edited, *form.args[n + 1 :]]),
                )


def _follows(ties: Sequence[Dimension], given: Sequence[Dimension]) -> bool:
    """Whether each is a combination of the given ones, and of those that only fix a new name."""
    known = {unknown for row in given for unknown in row}
    rows = [*given, *ties]
    unknowns = list(dict.fromkeys(unknown for row in rows for unknown in row))
    matrix = np.array([[row.get(unknown, 0) for unknown in unknowns] for row in rows])
    new = matrix[:, [unknown not in known for unknown in unknowns]]
    rank = np.linalg.matrix_rank
    return bool(rank(matrix) == rank(matrix[: len(given)]) + (rank(new) if new.size else 0))
