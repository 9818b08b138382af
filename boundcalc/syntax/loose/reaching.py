r"""Signs that reach over the rest of a term: sums, extrema, integrals, limits and averages.

A sum over a set S is one over the positions 1..|S|, of its term at the element in each. An integral
is such a sum with unknown weights, a limit one with weights that are not negative, and a supremum a
maximum. The laws that follow for all finite sets hold of these too, where they are defined and
unless an inequality is strict. `IDEAL` marks their ranges.
"""

from collections.abc import Callable
from dataclasses import replace

from ..sorts.token_pieces import Piece, letter_of, split
from ..spelling import USUAL_FUNCTIONS
from .habits import Habit, all_pieces
from .shapes import (
    NOUGHT,
    OPAQUE,
    UNIT,
    Captured,
    Form,
    compared_forms,
    letter,
    multiplied_forms,
    shifted,
    with_values,
)
from .sides import SideReader, next_sign
from .spelling_out import Illegible, bare_label, is_plain

# The labels of the size of a range that is not known, of its elements, and of their weights.
IDEAL, ELEMENT, WEIGHT = "size ", "element ", "weight "
PAST_AT = "past_#"
_BINDERS = {"∑": "sum", "∏": "product", "max": "max", "min": "min"}
_LIMITS = {r"\lim": "sum", r"\limsup": "max", r"\liminf": "min"}
_OF_MATRICES = {
    "tr": "trace", "Tr": "trace", "trace": "trace", "Trace": "trace", "det": "det",
    "lambda_min": "least", "lambda_max": "greatest",
}  # fmt: skip
_COMPARISONS = ("<", "<=", ">", ">=", "=", "!=")
_MEASURES, _POINT = ("mu", "nu", "P", "Q", "Pr"), "point"
_TIMES = ("k", "m", "n", "r", "s", "t", "T", "K", "N")


class ReachReader(SideReader):
    def term_end(self, run: list[Piece], start: int) -> int:
        """A sum goes on through the last term that holds its index."""
        end = next_sign(run, start)
        if not self.narrow and _is_regret(run[start : next_sign(run, end) if run[end:] else end]):
            return next_sign(run, end)
        for position in range(start, end):
            if run[position].value == "∫":
                closing = (n for n in range(position, len(run) - 1) if run[n].value == "d")
                end = max(end, next_sign(run, next(closing, position)))
            elif run[position].value in (*_BINDERS, *_LIMITS) and run[position].below:
                own = {bare_label(name) for name in _variables(run[position].below)}
                if self.narrow and run[position].value != "∑":
                    return len(run)
                later = end
                while later < len(run):
                    after = next_sign(run, later + 1) if later + 1 < len(run) else len(run)
                    end = after if _holds_free(run[later:after], own) else end
                    later = after
        return end

    def factor(self, rest: list[Piece]) -> Form:
        sign, follows = rest[0], rest[1] if rest[1:] else None
        brackets = follows if follows is not None and follows.is_bracket else None
        is_bare_mean = follows is not None and self._is_mean(sign, follows)
        if (read := self._mean if is_bare_mean else self._reader_of(sign, brackets)) is None:
            return super().factor(rest)
        whole = list(rest)
        try:
            if follows is None and read != self._indicator:
                raise Illegible
            return read(rest.pop(0), rest)
        except (Illegible, Captured):
            rest[:] = whole
            if brackets and read not in (self._over_range, self._integral):
                return self.opaque([rest.pop(0), rest.pop(0)])
            return self.rest_as_opaque(rest)

    def _is_mean(self, sign: Piece, follows: Piece) -> bool:
        r"""As in `\mathbf{E}\|x\|^2`. A plain E may count epochs, unless it is applied nearby."""
        if not (sign.is_("NAME", "E", "*E") and follows.is_("GROUP", "norm", "dot")):
            return False
        return sign.value == "*E" or not self.has(sign, Habit.FACTOR | Habit.CONSTANT)

    def _reader_of(
        self, sign: Piece, brackets: Piece | None
    ) -> Callable[[Piece, list[Piece]], Form] | None:
        word = "_".join([sign.value, *(piece.value for piece in sign.below)])
        if sign.is_("OPERATOR", "max", "min") and not sign.below:
            return self._extremum
        if sign.is_("OPERATOR", *_BINDERS) or sign.value in _LIMITS:
            return self._over_range
        if sign.value == "∫":
            return self._integral
        if sign.is_("OPERATOR", "Expect", "Indicator"):
            return self._mean if sign.value == "Expect" else self._indicator
        if sign.kind == "NAME" and word in _OF_MATRICES and (brackets or "lambda" not in word):
            return self._of_matrix
        if brackets is None:
            return None
        if sign.value in ("E", "*E") and brackets.value == "square":
            return self._mean
        has_event = any(piece.kind == "RELATION" for piece in brackets.inside)
        if sign.value in ("Pr", "P_bb", "*Pr") or (sign.value == "P" and has_event):
            return self._probability
        return self._variance if word in ("Var", "var") else None

    def _extremum(self, sign: Piece, rest: list[Piece]) -> Form:
        group = rest.pop(0)
        kinds = {piece.value for piece in group.inside if piece.kind in ("COMMA", "DOTS")}
        if not (group.is_bracket and is_plain(sign)) or kinds != {","}:
            raise Illegible
        terms = tuple(map(self.quantity, self.items(group)))
        return self.scripted(Form("call", terms, sign.value), group)

    def _of_matrix(self, sign: Piece, rest: list[Piece]) -> Form:
        name = _OF_MATRICES["_".join([sign.value, *(piece.value for piece in sign.below)])]
        if sign.above or sign.marks or not (rest[0].is_bracket or len(rest) == 1):
            raise Illegible
        if not rest[0].is_bracket:
            return Form("call", (self.factor(rest),), name)
        group = rest.pop(0)
        return self.scripted(Form("call", (self.quantity(group.inside),), name), group)

    def _body(self, rest: list[Piece]) -> Form:
        body = self.quantity(rest)
        rest.clear()
        return body

    def _over_range(self, sign: Piece, rest: list[Piece]) -> Form:
        op = _LIMITS.get(sign.value) or _BINDERS[sign.value]
        names = [bare_label(name) for name in _variables(sign.below)]
        if not names and not any(piece.kind == "RELATION" for piece in sign.below):
            used = (p.value for piece in all_pieces(rest) for p in piece.below if p.kind == "NAME")
            names = list({name for name in used if letter(name).is_counter} - {*self.bound})
            names = names if len(names) == 1 and bool(sign.below) == bool(sign.above) else []
            if names and sign.below:
                start = [Piece("NAME", names[0], 0, 0), Piece("RELATION", "=", 0, 0)]
                sign = replace(sign, below=start + sign.below)
        if (
            not names
            or sign.marks
            or any(not is_plain(replace(n, marks=[])) for n in _variables(sign.below))
        ):
            raise Illegible
        ends = None if sign.value in _LIMITS else self._ends(sign, len(names))
        whole = self.opaque([replace(sign, value="", below=_without(sign.below, names))])
        if len(names) > 1 and ends is None and len(sign.below) > 2 * len(names) + 1:
            raise Illegible
        with self.binding(*names):
            body = self._body(rest)
        for name in (name for name in names if ends is None and name not in body.names):
            body = self._depending(body, name, "^#")  # in a way that is not written
        if ends is not None:
            for name in reversed(names):
                body = Form(op, (body, *ends), name)
            return body
        if len(names) > 1 and any(p.kind == "RELATION" and p.value != "in" for p in sign.below):
            return _over_set(op, body, names, whole, weighted=False)
        for name in reversed(names):
            body = _over_set(op, body, [name], whole, weighted=sign.value == r"\lim")
        return body

    def _ends(self, sign: Piece, count: int) -> tuple[Form, Form] | None:
        """The first and last index, if the range is one of integers."""
        below = sign.below[2 * count - 2 :]
        sides = split(below, lambda piece: piece.kind == "RELATION")
        signs = [piece.value for piece in below if piece.kind == "RELATION"]
        if len(sides) != len(signs) + 1 or not signs or any(p.value == r"\not" for p in below):
            return None
        if signs == ["="] and sign.above and len(sides[0]) == 1:
            lo, hi = self.quantity(sides[1]), self.quantity(sign.above)
        elif sign.above or not letter(bare_label(sides[len(signs) - 1][0])).is_counter:
            return None
        elif signs == ["in"] and len(sides[1]) == 1 and sides[1][0].is_("GROUP", "square"):
            if len(self.items(sides[1][0])) > 1 or not is_plain(sides[1][0]):
                return None
            lo, hi = UNIT, self.quantity(sides[1][0].inside)
        elif signs in ([">="], [">"]) and sign.value == "∑" and len(sides[0]) == 1:
            lo, hi = shifted(self.quantity(sides[1]), signs == [">"]), letter("oo")
        elif signs == ["="] and len(ends := split(sides[1], lambda p: p.kind == "DOTS")) == 2:
            lo, hi = map(self.quantity, ends)
        elif len(signs) == 2 and {*signs} <= {"<", "<="} and len(sides[1]) == 1 == count:
            lo = shifted(self.quantity(sides[0]), signs[0] == "<")
            hi = shifted(self.quantity(sides[2]), -(signs[1] == "<"))
        else:
            return None
        if "oo" in lo.names or lo.is_opaque or (hi != letter("oo") and "oo" in hi.names):
            return None
        return shifted(lo), letter(f"{IDEAL}oo") if hi == letter("oo") else shifted(hi)

    def _integral(self, sign: Piece, rest: list[Piece]) -> Form:
        inner, measure, variable, after = _parts_of_integral(rest)
        whole = self.opaque([sign, *measure])
        bare = (
            p for p, q in zip(inner, [*inner[1:], None], strict=False) if not (q and q.is_bracket)
        )
        if not inner or (
            variable and any(letter_of(piece.value) in USUAL_FUNCTIONS for piece in bare)
        ):
            raise Illegible
        name = variable or _POINT
        with self.binding(name):
            body = self.quantity(inner)
        body = body if variable else self._depending(body, _POINT, "(#)")
        if name not in body.names:
            raise Illegible
        rest[:] = after
        ends = [[p.value for p in script] for script in (sign.below, sign.above)]
        rises = not sign.above or ends[1] in (["oo"], ["+", "oo"]) or ends in ([["0"], ["1"]],)
        is_signed = not rises or (bool(measure) and letter_of(measure[0].value) not in _MEASURES)
        return _over_set("sum", body, [name], whole, weighted=True, signed=is_signed)

    def _depending(self, body: Form, variable: str, mark: str) -> Form:
        r"""In `\int f \, d\mu` every name but a constant is a function of the point."""
        if body.op != "name":
            return body.with_args(self._depending(arg, variable, mark) for arg in body.args)
        key = self.keys.get(body.label, "")
        is_constant = self.habits.get(key, 0) & Habit.CONSTANT and body.label.islower()
        is_made_up = " " in body.label[:8] and not body.is_opaque
        if body.is_counter or (is_constant and not body.args) or (is_made_up and mark == "(#)"):
            return body
        if body.label in (*self.bound, variable) or body.label.endswith(" place"):
            return body
        if key:
            self.keys.setdefault(body.label + mark, key)
        return Form("name", (*body.args, letter(variable)), body.label + mark)

    def _mean(self, sign: Piece, rest: list[Piece]) -> Form:
        if sign.above or sign.marks or rest[0].kind in ("TIMES", "OVER"):
            raise Illegible
        group = rest[0]
        reaches = group.is_("GROUP", "paren") and (group.above or group.marks or _goes_on(rest[1:]))
        if group.is_bracket and not reaches:
            body, given = self._given(rest.pop(0))
            return self.scripted(self._averaged(sign, self.quantity(body), given), group)
        if reaches and not any(piece.kind == "SIGN" for piece in group.inside):
            raise Illegible
        later = (n for n, piece in enumerate(rest) if n and piece.is_("OPERATOR", "Expect"))
        end = len(rest) if group.is_("OPERATOR", *_BINDERS) else next(later, len(rest))
        body, rest[:] = rest[:end], rest[end:]
        return self._averaged(
            sign, self.quantity(body[:-1] if body[-1].kind == "TIMES" else body), []
        )

    def _given(self, group: Piece) -> tuple[list[Piece], list[Form]]:
        """What stands before the bar of a conditional expectation, and what is given."""
        if group.closer != group.value:
            raise Illegible
        bars = (n for n, piece in enumerate(group.inside) if piece.is_("COMMA", "|"))
        bar = next(bars, len(group.inside))
        items = split(group.inside[bar + 1 :], lambda piece: piece.is_("COMMA", ","))
        given = [self.quantity(item) for item in items]
        if any(form.is_opaque for form in given):
            return group.inside[:bar], [self.opaque(group.inside[bar:])]
        pasts = ("F_cal_#", "F_scr_#")
        return group.inside[:bar], [
            Form("name", g.args, PAST_AT) if g.label in pasts else g for g in given
        ]

    def _averaged(self, sign: Piece, body: Form, given: list[Form]) -> Form:
        if not sign.below:
            return Form("mean", (body, *given))
        first = sign.below[0]
        time = shifted(self.quantity(sign.below))
        if first.value in _TIMES and is_plain(first) and not time.is_opaque:
            return Form("mean", (body, Form("name", (time,), PAST_AT), *given))
        drawn = " ".join(bare_label(name) for name in _variables(sign.below))
        return Form(
            "mean",
            (body, self.opaque([replace(sign, kind="OPERATOR", value="Expect")]), *given),
            drawn,
        )

    def _probability(self, sign: Piece, rest: list[Piece]) -> Form:
        if sign.above or sign.marks:
            raise Illegible
        event, given = self._given(group := rest.pop(0))
        condition = group.inside[len(event) + 1 :]
        if any(piece.kind == "RELATION" for piece in condition):
            tests = (Form("and", (self._event(event), test := self._event(condition))), test)
            both = (self._averaged(sign, Form("indicator", (each,)), []) for each in tests)
            return self.scripted(Form("over", tuple(both)), group)
        return self.scripted(
            self._averaged(sign, Form("indicator", (self._event(event),)), given), group
        )

    def _variance(self, sign: Piece, rest: list[Piece]) -> Form:
        if not is_plain(sign):
            raise Illegible
        inside, given = self._given(group := rest.pop(0))
        value = self.quantity(inside)
        centred = Form("add", (value, Form("neg", (Form("mean", (value, *given)),))))
        return self.scripted(Form("mean", (Form("call", (centred,), "square"), *given)), group)

    def _indicator(self, sign: Piece, rest: list[Piece]) -> Form:
        is_called = bool(rest) and rest[0].is_bracket
        if sign.below and not (is_called and rest[0].is_argument):
            if len(sign.below) == 1 and letter(sign.below[0].value).is_counter:
                raise Illegible  # a vector of ones
            return self.scripted(
                Form("indicator", (self._event(sign.below),)), replace(sign, below=[])
            )
        if not is_called or sign.above or sign.marks:
            raise Illegible
        group = rest.pop(0)
        event = self._event([sign, replace(group, above=[])] if sign.below else group.inside)
        return self.scripted(Form("indicator", (event,)), group)

    def _event(self, run: list[Piece]) -> Form:
        """Any event that is not read is that some unknown is not negative."""
        while (
            len(run) == 1
            and run[0].is_bracket
            and is_plain(run[0])
            and run[0].closer == run[0].value
        ):
            if any(piece.is_("COMMA", ":", "|") for piece in run[0].inside):
                break
            run = run[0].inside
        spoilt = any(
            p.kind in ("DOTS", "FOR")
            or p.is_("COMMA", ":")
            or p.value.startswith((r"\big", r"\exists"))
            for p in run
        )
        unions, meets = (
            [p for p in run if p.value in signs]
            for signs in ((r"\cup", "or"), (r"\cap", "and", ","))
        )
        related = any(piece.kind == "RELATION" for piece in run)
        for op, signs, others in (("or", unions, meets), ("and", meets, unions)):
            parts = split(run, signs.__contains__)
            whole = all(any(p.kind == "RELATION" for p in part) for part in parts) or not related
            if signs and whole and not (others or spoilt):
                return Form(op, tuple(map(self._event, parts)))
        if len(run) == 1 and [p.value for p in run[0].above] in (["c"], ["C"]):
            inner = self._event([replace(run[0], above=[])])
            return compared_forms(Form("indicator", (inner,)), "<=", NOUGHT)
        sides = split(run, lambda piece: piece.kind == "RELATION")
        signs = [piece for piece in run if piece.kind == "RELATION"]
        plain = all(p.value in _COMPARISONS for p in signs) and len(sides) == len(signs) + 1
        if not signs or not plain or spoilt or unions or meets:
            return compared_forms(self.opaque(run), ">=", NOUGHT)
        values = list(map(self.quantity, sides))
        if any("oo" in value.names for value in values):
            return compared_forms(self.opaque(run), ">=", NOUGHT)
        links = [
            compared_forms(a, s.value, b)
            for a, s, b in zip(values, signs, values[1:], strict=False)
        ]
        return links[0] if len(links) == 1 else Form("and", tuple(links))


def _is_regret(run: list[Piece]) -> bool:
    r"""Whether it is like `\sum_t f(x_t) - f(x^*)`, whose sum means both values."""
    if [piece.kind for piece in run] != ["OPERATOR", "NAME", "GROUP", "SIGN", "NAME", "GROUP"]:
        return False
    total, first, _, sign, second, point = run
    is_optimum = any(piece.key.endswith("star") for piece in point.inside)
    return (total.value, sign.value) == ("∑", "-") and first.key == second.key and is_optimum


def _parts_of_integral(rest: list[Piece]) -> tuple[list[Piece], list[Piece], str, list[Piece]]:
    """Its integrand, its measure if any, its variable if that is written, and what follows it."""
    ends = [
        n
        for n in range(len(rest) - 1)
        if _is_differential(rest[n : n + 2]) or _is_differential(rest[n + 1].inside)
    ]
    if not ends:
        raise Illegible
    end = ends[-1 if any(piece.value == "∫" for piece in rest) else 0]
    inner, (first, second, *after) = rest[:end], rest[end:]
    if second.is_bracket:
        measure, variable = [first], second.inside[1]
    elif after and after[0].is_argument:
        measure, variable = [second], after.pop(0).inside[0]
    elif letter_of(second.value) in _MEASURES and all(
        p.value != second.value for p in all_pieces(inner)
    ):
        return inner, [second], "", after
    else:
        measure, variable = [], second
    if variable.kind != "NAME" or variable.below or variable.above:
        raise Illegible
    return inner, measure, bare_label(variable), after


def _is_differential(run: list[Piece]) -> bool:
    return (
        len(run) == 2
        and run[0].value == "d"
        and is_plain(run[0])
        and run[1].kind in ("NAME", "UNREAD")
    )


def _goes_on(rest: list[Piece]) -> bool:
    return bool(rest) and rest[0].is_("GROUP", "paren")


def _variables(below: list[Piece]) -> list[Piece]:
    r"""The i and j of `i, j \in S`, and the i of `1 \le i \le n`."""
    below = [piece for piece in below if piece.value != r"\not"]
    sides = split(below, lambda piece: piece.kind == "RELATION" or piece.is_("COMMA", ":"))
    signs = [piece.value for piece in below if piece.kind == "RELATION"]
    is_between = len(signs) == 2 and {*signs} <= {"<", "<="} and len(sides) == 3
    side = sides[is_between] if sides else []
    if len(side) == 1 and side[0].is_("GROUP", "paren", "norm", "abs"):
        side = side[0].inside
    names = side[::2]
    listed = all(piece.is_("COMMA", ",") for piece in side[1::2])
    return names if listed and all(name.kind == "NAME" for name in names) else []


def _without(below: list[Piece], names: list[str]) -> list[Piece]:
    """A range without the names of its variables, so that `i \\in S` and `j \\in S` are one."""

    def blank(piece: Piece) -> Piece:
        if piece.kind == "NAME" and bare_label(piece) in names and len(below) > 1:
            return replace(piece, kind="NUMBER", value="_", marks=[])
        if piece.kind == "NAME" and bare_label(piece) in names:
            return replace(piece, kind="NUMBER", value=_family(piece.value), marks=[])
        parts = {
            kind: _without(getattr(piece, kind), names) for kind in ("inside", "below", "above")
        }
        return replace(piece, **parts)  # type: ignore[arg-type]

    return list(map(blank, below))


def _family(name: str) -> str:
    return "i" if name in ("i", "j") else name


def _holds_free(run: list[Piece], names: set[str]) -> bool:
    for piece in run:
        is_binder = piece.value in (*_BINDERS, *_LIMITS, "Expect")
        if is_binder and names & {bare_label(name) for name in _variables(piece.below)}:
            return False
        # After a minimum over w, `w_t` is an iterate, where `w_i` may be a coordinate of w.
        is_iterate = any(part.value in ("t", "T") for part in piece.below[:1])
        if piece.kind == "NAME" and bare_label(piece) in names and not is_iterate:
            return True
        if any(_holds_free(part, names) for part in (piece.inside, piece.below, piece.above)):
            return True
    return False


def _over_set(
    op: str, body: Form, names: list[str], whole: Form, *, weighted: bool, signed: bool = False
) -> Form:
    title = whole.label.removeprefix(OPAQUE)
    if any(name in whole.names for name in names):
        raise Illegible
    place = letter(f"{names[0]} place")

    def at_place(label: str) -> Form:
        return Form("name", (*whole.args, place), label + title)

    elements = {name: at_place(ELEMENT + str(number)) for number, name in enumerate(names)}
    body = with_values(body, elements)
    if weighted:
        weight = at_place(WEIGHT)
        body = multiplied_forms([weight if signed else Form("call", (weight,), "abs"), body])
    return Form(op, (body, UNIT, Form("name", whole.args, IDEAL + title)), place.label)
