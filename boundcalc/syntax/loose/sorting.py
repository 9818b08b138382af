"""Whether each name of some forms is a number, a vector or a matrix, by where it stands.

Any table of sorts gives a well-sorted form: a part that does not fit its place becomes opaque.
"""

from collections.abc import Iterable, Mapping
from functools import reduce

from ..sorts.token_pieces import letter_of
from ..spelling import BOLD
from .shapes import BINDING, MATRIX, NOUGHT, NUMBER, OPAQUE, ROW, VECTOR, Form, hidden, letter

_PRODUCTS = {"mm": MATRIX, "mv": VECTOR, "rm": ROW, "rv": NUMBER, "vr": MATRIX}
_TRANSPOSED = {VECTOR: ROW, ROW: VECTOR}
_OF_MATRICES = ("trace", "det", "least", "greatest")
_IDENTITIES = ("I", "I_#", "Id", f"{BOLD}I", f"{BOLD}I_#", "I_bb")
IDENTITY_FORM = Form("call", (), "identity", MATRIX)
_CLASH, _OPEN = "!", ""
_ROUNDS = 3


def _times(left: str, right: str) -> str:
    if NUMBER in (left, right):
        return right if left == NUMBER else left
    return _PRODUCTS.get(left + right, _CLASH)


def is_capital_label(label: str) -> bool:
    return letter_of(label.partition("(")[0].partition("^")[0])[:1].isupper()


def _is_point(form: Form) -> bool:
    return form.op == "name" and "(" not in form.label and not form.is_opaque


def _is_to_t(form: Form) -> bool:
    return form.op == "power" and form.args[1] == letter("T")


class SortTable:
    """What is `known` is not changed. What is `likely` is taken where the forms say nothing."""

    def __init__(self, known: Mapping[str, str], likely: Mapping[str, str]) -> None:
        self.sorts, self._likely = dict(known), likely
        self._guessing = False
        self._of_vectors: set[str] = set()  # the functions that are applied to one
        self._sorted: dict[tuple[Form, str], Form] = {}

    def learn(self, relations: Iterable[Form], *, guess: bool = True) -> None:
        relations = list(relations)
        for self._guessing in (False, True)[: 1 + guess]:
            for _ in range(_ROUNDS):
                count = len(self.sorts)
                for relation in relations:
                    self._demand(relation, NUMBER)
                if count == len(self.sorts):
                    break

    def _of_name(self, form: Form) -> str:
        label = form.label
        if found := self.sorts.get(label):
            return found
        if form.is_counter and not is_capital_label(label) and label not in self._likely:
            return NUMBER
        return self._likely.get(label, _OPEN) if self._guessing else _OPEN

    def sort(self, form: Form) -> str:
        """As far as it is known."""
        op, args = form.op, form.args
        if op == "name":
            return self._of_name(form)
        if op == "add":
            found = [self.sort(arg) for arg in args]
            if MATRIX not in found and self.holds_identity(form):
                return MATRIX
            return next((s for s in (MATRIX, VECTOR, ROW, NUMBER) if s in found), _OPEN)
        if op == "transpose" or (_is_to_t(form) and self.sort(args[0]) != NUMBER):
            return _TRANSPOSED.get(inner := self.sort(args[0]), inner)
        if op in ("neg", "over", "sum", "mean", "product"):
            return self.sort(args[0])
        if op == "power":
            inner = self.sort(args[0])
            return inner if inner in (MATRIX, _OPEN) else NUMBER
        if op == "times":
            found = [self.sort(arg) for arg in args]
            if form.label and [s for s in found if s != NUMBER] == [VECTOR, VECTOR]:
                return NUMBER
            if _OPEN in found:
                return (
                    VECTOR
                    if found[-1] == VECTOR and not {ROW} & {*found} and not form.label
                    else _OPEN
                )
            return product if (product := reduce(_times, found)) != _CLASH else _OPEN
        return _OPEN if form == NOUGHT else form.sort

    def _demand(self, form: Form, want: str) -> None:
        """Note what must be so for the form to have this sort, which may be open."""
        op, args = form.op, form.args
        if op == "name":
            if want and want != ROW and not self._of_name(form):
                self.sorts[form.label] = want
            if form.label.endswith("(#)") and self.sort(args[-1]) == VECTOR:
                self._of_vectors.add(form.label)
            is_point = self._guessing and form.label in self._of_vectors and _is_point(args[-1])
            for arg in args:
                self._demand(arg, VECTOR if is_point and arg is args[-1] else _OPEN)
        elif op == "relation" and form.label in ("=", "!="):
            self._demand(Form("add", args), _OPEN)
        elif op == "add":
            own = self.sort(form) or (MATRIX if self.holds_identity(form) else _OPEN)
            # The 1 of `1 - A` may be the identity.
            plain = own == NUMBER and not any(self.sort(a) == NUMBER and a.names for a in args)
            for arg in args:
                self._demand(arg, want or (own if not plain or self._guessing else _OPEN))
        elif op == "times":
            self._demand_product(form, want)
        elif op == "transpose" or (_is_to_t(form) and (want == ROW or self.sort(form) == ROW)):
            usual = MATRIX if self._may_be_matrix(args[0]) else VECTOR
            inner = _TRANSPOSED.get(want, want) if want != NUMBER else _OPEN
            self._demand(
                args[0], inner or (usual if self._guessing and not self.sort(args[0]) else _OPEN)
            )
        elif op in ("neg", "over", "sum", "mean", "product", "power"):
            is_scalar = op == "power" and want != MATRIX and (want or not _is_to_t(form))
            self._demand(args[0], (NUMBER if want else _OPEN) if is_scalar else want)
            for arg in args[1:]:
                self._demand(arg, _OPEN if op == "mean" else NUMBER)
        elif op in ("norm", "dot"):
            measured = args if op == "dot" else args[:1]
            found = {self.sort(arg) for arg in measured}
            is_matrix = MATRIX in found or form.label in ("F", "op")
            for arg in measured:
                unsure = not is_matrix and not self._guessing and self._may_be_matrix(arg)
                self._demand(arg, _OPEN if unsure else MATRIX if is_matrix else VECTOR)
        elif op == "call" and form.label == "square":
            self._demand(args[0], _OPEN)
        else:
            for arg in args:
                self._demand(arg, MATRIX if op == "call" and form.label in _OF_MATRICES else NUMBER)

    def holds_identity(self, total: Form) -> bool:
        """Whether it is like `I - \\eta A`."""
        lasts = []
        for term in total.args:
            while term.op in ("neg", "times"):
                term = term.args[-1]
            lasts.append(term)
        others = [last for last in lasts if last.label not in _IDENTITIES]
        is_open = all(
            self.sorts.get(last.label) != NUMBER
            and (last.op != "name" or self._may_be_matrix(last))
            for last in lasts
        )
        return 0 < len(others) < len(lasts) and is_open and all(last.names for last in others)

    def _may_be_matrix(self, form: Form) -> bool:
        if form.op == "name":
            return is_capital_label(form.label) or form.label.startswith((OPAQUE, "hessian"))
        if form.op == "times":
            return self._may_be_matrix(form.args[-1])
        terms = form.args if form.op == "add" else form.args[:1]
        return all(map(self._may_be_matrix, terms))

    def _demand_product(self, form: Form, want: str) -> None:
        wants = [self.sort(arg) for arg in form.args]
        loose = [n for n, sort in enumerate(wants) if sort != NUMBER]
        turned = [n for n in loose if self._is_turned(form.args[n], n < len(wants) - 1)]
        if turned and turned[0] < loose[-1] and want in (NUMBER, _OPEN):
            first, last = turned[0], loose[-1]
            is_small = not self._may_be_matrix(form.args[first].args[0])
            if want == NUMBER or wants[first] == ROW or (is_small and not wants[first]):
                wants[first] = wants[first] or ROW
                if want == NUMBER or not self._may_be_matrix(form.args[last]):
                    wants[last] = wants[last] or VECTOR
        elif turned and turned[-1] == loose[-1] and len(loose) > 1 and want == MATRIX:
            if not self._may_be_matrix(form.args[turned[-1]].args[0]):
                wants[loose[-1]] = wants[loose[-1]] or ROW
                wants[loose[-2]] = wants[loose[-2]] or VECTOR
        elif want in (VECTOR, ROW, MATRIX) and loose and want not in wants:
            if len(loose) == 1 or self._guessing or want == VECTOR:
                kept = [n for n in loose if self._likely.get(form.args[n].label) != NUMBER] or loose
                at = kept[0] if want == ROW else kept[-1]
                wants[at] = wants[at] or want
        elif want == NUMBER and not turned and not {VECTOR, ROW, MATRIX} & {*wants}:
            # A row, a matrix and a column make a number too, and do not commute.
            shaped = [n for n in loose if self._is_likely_matrix(form.args[n])]
            if len(loose) == 1 or not (form.label or shaped[1:]):
                wants = [NUMBER] * len(wants)
        if self._guessing and {VECTOR, ROW, MATRIX} & {*wants}:
            for n in (n for n in loose if not wants[n]):
                wants[n] = MATRIX if self._may_be_matrix(form.args[n]) else NUMBER
        for arg, sort in zip(form.args, wants, strict=True):
            self._demand(arg, sort)

    def _is_likely_matrix(self, factor: Form) -> bool:
        if factor.op in ("power", "neg", "add"):
            return any(
                map(self._is_likely_matrix, factor.args[: None if factor.op == "add" else 1])
            )
        return factor.op == "name" and self._likely.get(factor.label) == MATRIX

    def _is_turned(self, factor: Form, is_followed: bool) -> bool:
        if factor.op == "transpose":
            return True
        return _is_to_t(factor) and (is_followed or self.sort(factor) == ROW)

    def sorted(self, form: Form, want: str = NUMBER) -> Form:
        """The form with a sort on each part; the whole has the one that is wanted, if any is."""
        if (form, want) not in self._sorted:
            self._guessing = True
            self._sorted[form, want] = self._fitted(form, want)
        return self._sorted[form, want]

    def _fitted(self, form: Form, want: str) -> Form:
        if form == NOUGHT:
            return Form("number", (), "0", want or NUMBER)
        if form.op == "name" and form.label in _IDENTITIES and MATRIX in (want, self.sort(form)):
            found = IDENTITY_FORM
        else:
            found = self._with_sorts(form, want)
        if found.sort == NUMBER and want == MATRIX and not form.names:
            return Form("times", (found, IDENTITY_FORM), sort=MATRIX)
        return (
            found
            if want in (found.sort, _OPEN) and found.sort != _CLASH
            else self._opaque(form, want)
        )

    def _opaque(self, form: Form, want: str) -> Form:
        unknown = hidden(form, VECTOR if want == ROW else want or MATRIX)
        unknown = unknown.with_args(self.sorted(arg, _OPEN) for arg in unknown.args)
        return Form("transpose", (unknown,), sort=ROW) if want == ROW else unknown

    def _with_sorts(self, form: Form, want: str) -> Form:
        op, args, label = form.op, form.args, form.label
        if op == "name":
            own = self._of_name(form) or NUMBER
            return Form(op, tuple(self.sorted(arg, _OPEN) for arg in args), label, own)
        if op == "relation" and label in ("=", "!="):
            own = self.sort(Form("add", args)) or NUMBER
            return Form(op, tuple(self.sorted(arg, own) for arg in args), label)
        if op == "add":
            own = want or self.sort(form) or NUMBER
            return Form(op, tuple(self.sorted(arg, own) for arg in args), sort=own)
        if op == "times":
            return self._product(form, want)
        if op == "transpose" or _is_to_t(form):
            inner = self.sorted(args[0], _OPEN)
            if inner.sort != NUMBER:
                return Form("transpose", (inner,), sort=_TRANSPOSED.get(inner.sort, MATRIX))
            if op == "transpose" or not self._is_number(args[0]):
                return Form(op, sort=_CLASH) if want != NUMBER else self._opaque(form, NUMBER)
        if op in ("neg", "over", "mean", "power", *BINDING):
            own = {"max": NUMBER, "min": NUMBER, "power": _OPEN, "product": _OPEN}.get(op, want)
            first = self._under(form, own)
            rest = (self.sorted(arg, _OPEN if op == "mean" else NUMBER) for arg in args[1:])
            fits = first.sort == NUMBER or op not in ("product", "power")
            fits |= op == "power" and first.sort == MATRIX and not args[1].names
            return Form(op, (first, *rest), label, first.sort if fits else _CLASH)
        if op in ("norm", "dot"):
            return self._measure(form)
        if op == "call" and label == "square":
            inner = self.sorted(args[0], NUMBER)
            return Form("power", (inner, Form("number", label="2")))
        own = MATRIX if op == "call" and label in _OF_MATRICES else NUMBER
        return Form(op, tuple(self.sorted(arg, own) for arg in args), label)

    def _under(self, form: Form, want: str) -> Form:
        """An index is a number, whatever its letter is elsewhere."""
        if form.op in BINDING and self._of_name(letter(form.label)) not in (NUMBER, _OPEN):
            inner = SortTable({**self.sorts, form.label: NUMBER}, self._likely)
            return inner.sorted(form.args[0], want)
        return self.sorted(form.args[0], want)

    def _is_number(self, form: Form) -> bool:
        return self.sort(form) == NUMBER

    def _product(self, form: Form, want: str) -> Form:
        factors = tuple(self.sorted(arg, _OPEN) for arg in form.args)
        others = [factor for factor in factors if factor.sort != NUMBER]
        if form.label and [factor.sort for factor in others] == [VECTOR, VECTOR]:
            numbers = (factor for factor in factors if factor.sort == NUMBER)
            return Form("times", (*numbers, Form("dot", tuple(others))))
        return Form("times", factors, sort=reduce(_times, (factor.sort for factor in factors)))

    def _measure(self, form: Form) -> Form:
        count = 2 if form.op == "dot" else 1
        found = {self.sort(arg) for arg in form.args[:count]}
        own = MATRIX if MATRIX in found else ROW if found == {ROW} else VECTOR
        measured = [self.sorted(arg, own) for arg in form.args[:count]]
        if own == ROW:
            measured = [Form("transpose", (arg,), sort=VECTOR) for arg in measured]
        if not form.args[count:]:
            return Form(form.op, tuple(measured), form.label)
        script = self.sorted(form.args[1], NUMBER if form.label == "p" else _OPEN)
        if own != MATRIX and (form.label == "p" or script.sort == MATRIX):
            return Form("norm", (*measured, script), form.label)
        return Form("norm", (*measured, script), "other")
