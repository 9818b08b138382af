r"""From a side's pieces to its form. Nothing is refused: what cannot be read becomes opaque.

Where use does not settle a reading, the wider one is taken, for what is proved of it holds of the
other too. So `h(a + b)` is a function's value, of which a product is one case, and the `t` of
`x_i^t` is an index, of which a power is one case. A `narrow` reader takes the other reading: a link
that holds under that is no slip.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

from ...terms.functions import BY_NAME
from ..sorts.token_pieces import Piece, letter_of, outline, split
from ..spelling import BOLD, ORDER_SYMBOLS, is_letter
from .habits import Habit, Lexeme, all_pieces
from .shapes import (
    UNIT,
    Form,
    added,
    letter,
    multiplied_forms,
    negated,
    number,
    shifted,
)
from .spelling_out import (
    Illegible,
    bare_label,
    is_plain,
    is_transposition,
    is_word,
    opaque,
    with_words,
)

# These stand between factors. Any other unknown command may reach further, and spoils its sum.
_PRODUCT_SIGNS = re.compile(r"\\(?:odot|otimes|circ|star|bullet|diamond)$")
_OPERANDS = re.compile(
    r"\\(?:math(?:bf|cal|bb|rm|sf|scr|frak|ds|bbm)|bm|boldsymbol|(?:wide)?(?:hat|tilde|bar)|d?dot"
    r"|(?:over|under)line|vec|text(?:sc|sf|tt|bf)?|mbox|operatorname|emptyset|varnothing|begin)\b"
)
_PREFIXES = re.compile(r"\\(?:lim(?:sup|inf)|big(?:cup|cap|otimes|oplus)|i+nt|oint|arg)$")
_ONE_ARGUMENT = {*BY_NAME, "√"} & {"exp", "log", "sin", "cos", "tanh", "sinh", "cosh", "√"}
_BRACKET_CALLS = ("abs", "floor", "ceil")
_LONGEST_NUMERAL = 30


class SideReader:
    """Sums, products, powers and names. `ReachReader` adds what binds or averages."""

    def __init__(
        self,
        habits: Mapping[str, Habit],
        *,
        narrow: bool = False,
        keys: dict[str, str] | None = None,
    ) -> None:
        self.habits, self.narrow = habits, narrow
        self.bound: tuple[str, ...] = ()
        # The key under which the survey of the paper knows each name.
        self.keys = {} if keys is None else keys

    def side(self, tokens: Sequence[Lexeme]) -> Form:
        return self.quantity(outline(tokens))

    def has(self, piece: Piece, habit: Habit) -> bool:
        return bool(self.habits.get(piece.key, 0) & habit)

    def opaque(self, run: Sequence[Piece]) -> Form:
        return opaque(run, self.bound)

    @contextmanager
    def binding(self, *names: str) -> Iterator[None]:
        outer, self.bound = self.bound, (*self.bound, *names)
        try:
            yield
        finally:
            self.bound = outer

    def quantity(self, run: list[Piece]) -> Form:
        try:
            return self._sum(with_words(run))
        except Illegible:
            return self.opaque(run)

    def _sum(self, run: list[Piece]) -> Form:
        if not run or run[-1].kind == "SIGN" or not all(map(self._is_arithmetic, run)):
            raise Illegible
        if any(piece.kind == "LATTICE" for piece in run):
            return self._lattice(run)
        terms: list[Form] = []
        position = 0
        while position < len(run):
            negative = False
            while run[position].kind == "SIGN":
                negative ^= run[position].value == "-"
                position += 1
            end = self.term_end(run, position)
            if negative and end > next_sign(run, position):
                raise Illegible  # the sign may or may not cover all that a sum reaches
            term = self.term(run[position:end])
            terms.append(negated(term) if negative else term)
            position = end
        return added(terms)

    def term_end(self, run: list[Piece], start: int) -> int:
        return next_sign(run, start)

    def _is_arithmetic(self, piece: Piece) -> bool:
        if piece.kind == "UNREAD":
            return any(p.match(piece.value) for p in (_PRODUCT_SIGNS, _OPERANDS, _PREFIXES))
        if piece.kind in ("SIGN", "TIMES", "OVER", "LATTICE"):
            return is_plain(piece)
        return piece.kind in ("NAME", "NUMBER", "GROUP", "OPERATOR")

    def _lattice(self, run: list[Piece]) -> Form:
        signs = {piece.value for piece in run if piece.kind == "LATTICE"}
        if len(signs) > 1 or any(piece.kind == "SIGN" for piece in run):
            raise Illegible
        return Form(
            "call", tuple(map(self.term, split(run, lambda p: p.kind == "LATTICE"))), *signs
        )

    def term(self, run: list[Piece]) -> Form:
        try:
            if any(p.kind == "UNREAD" and _PRODUCT_SIGNS.match(p.value) for p in run):
                raise Illegible
            return self._product(run)
        except Illegible:
            return self.opaque(run)

    def _product(self, run: list[Piece]) -> Form:
        factors: list[Form] = []
        rest, dotted = list(run), False
        while rest:
            if rest[0].kind not in ("TIMES", "OVER"):
                factors.append(self.factor(rest))
                continue
            sign = rest.pop(0)
            if not (factors and rest) or (sign.value == "*" and self._convolves(factors[-1])):
                raise Illegible
            dotted |= sign.value == "·"
            if sign.kind == "OVER":
                factors = [Form("over", (multiplied_forms(factors), self.factor(rest)))]
                if rest and rest[0].kind not in ("TIMES", "OVER"):
                    raise Illegible  # `a/bc`
        if not factors:
            raise Illegible
        return Form("times", tuple(factors), "·") if dotted else multiplied_forms(factors)

    def _convolves(self, before: Form) -> bool:
        return before.is_letter and letter_of(before.label) in ("f", "g", "h")

    def factor(self, rest: list[Piece]) -> Form:
        """Take the next factor off a term."""
        piece = rest[0]
        if piece.kind == "SIGN":
            return negated(self.factor(rest)) if rest.pop(0).value == "-" else self.factor(rest)
        if piece.kind == "UNREAD" and _PREFIXES.match(piece.value):
            return self.rest_as_opaque(rest)
        rest.pop(0)
        if piece.kind == "NUMBER":
            if len(piece.value) > _LONGEST_NUMERAL or "e" in piece.value.lower():
                raise Illegible
            if rest and (rest[0].kind == "NUMBER" or _is_numeral_fraction(rest[0])):
                raise Illegible  # `2\frac12`
            return self.scripted(number(Fraction(piece.value)), piece)
        if piece.kind == "GROUP":
            return self._group(piece, rest)
        if piece.kind == "NAME":
            return self.name(piece, rest)
        if piece.kind == "UNREAD":
            is_table = piece.value.startswith(r"\begin")
            # The sign of `\overline{\nabla} f(x)` belongs to the name after it.
            named = (
                [rest.pop(0)]
                if r"\nabla" in piece.value and rest and rest[0].kind == "NAME"
                else []
            )
            applied = (
                [*named, rest.pop(0)] if rest and rest[0].is_bracket and not is_table else named
            )
            return self.opaque([piece, *applied])
        if piece.kind == "OPERATOR" and piece.value == "nabla":
            return self._gradient(piece, rest)
        if piece.kind == "OPERATOR" and piece.value in _ONE_ARGUMENT:
            return self._call(piece, rest)
        if piece.kind == "OPERATOR" and rest and rest[0].is_bracket:
            return self.opaque([piece, rest.pop(0)])
        rest.insert(0, piece)
        return self.rest_as_opaque(rest)

    def rest_as_opaque(self, rest: list[Piece]) -> Form:
        whole = self.opaque(rest)
        rest.clear()
        return whole

    def scripted(self, value: Form, piece: Piece) -> Form:
        if piece.below or piece.is_doubled or {*piece.marks} - {"T", "!"}:
            raise Illegible
        for mark in piece.marks:
            value = (
                Form("transpose", (value,)) if mark == "T" else Form("call", (value,), "factorial")
            )
        return self._raised(value, piece.above)

    def _raised(self, base: Form, above: list[Piece]) -> Form:
        if not above:
            return base
        if is_transposition(above):
            return Form("transpose", (base,))
        is_label = is_word(above[0]) or (above[0].is_("GROUP", "paren") and above[0].is_argument)
        if len(above) == 1 and is_label and base.op != "number":
            raise Illegible
        if [piece.value for piece in above] == ["c"] and base.is_opaque:
            raise Illegible
        return Form("power", (base, self.quantity(above)))

    def _group(self, group: Piece, rest: list[Piece]) -> Form:
        items = self.items(group)
        if group.closer != group.value:
            return self.opaque([group])
        try:
            if group.value == "frac" and self._is_derivative(items):
                rest.insert(0, group)
                return self.rest_as_opaque(rest)
            if group.value == "norm" and len(items) == 1:
                return self.scripted(self._norm(group), replace(group, below=[]))
            if group.is_bracket and rest and rest[0].is_argument and self._holds_functions(group):
                return self.opaque([group, rest.pop(0)])
            value = self._bracketed(group, items)
            if "plus" in group.marks or [p.value for p in group.below] == ["plus"]:
                value = Form("call", (value, number(0)), "max")
                marks = [mark for mark in group.marks if mark != "plus"]
                group = replace(group, marks=marks, below=group.below * ("plus" in group.marks))
            return self.scripted(value, group)
        except Illegible:
            return self.opaque([group])

    def items(self, group: Piece) -> list[list[Piece]]:
        """What stands between a group's commas. The two parts of a fraction may hold commas."""
        is_pair = group.value in ("frac", "binomial", "root")
        return split(
            group.inside, lambda p: p.kind == "COMMA" and (not is_pair or p.start == p.end)
        )

    def _is_derivative(self, items: list[list[Piece]]) -> bool:
        starts = {item[0].value for item in items}
        return len(items) == 2 and starts in ({"d"}, {"partial"}) and len(items[1]) > 1

    def _holds_functions(self, group: Piece) -> bool:
        """Whether it may be like the `(f + g)` of `(f + g)(x)`."""
        names = (piece for piece in group.inside if piece.kind == "NAME")
        return not self.narrow and not all(self.has(p, Habit.CONSTANT) for p in names)

    def _bracketed(self, group: Piece, items: list[list[Piece]]) -> Form:
        kind, parts = group.value, tuple(map(self.quantity, items))
        if len(parts) == 2 and kind in ("frac", "dot"):
            return Form("over" if kind == "frac" else "dot", parts)
        if len(parts) == 2 and kind == "binomial":
            return Form("call", parts, kind)
        if len(parts) == 2 and kind == "root":
            return Form("power", (parts[1], Form("over", (UNIT, parts[0]))))
        if len(parts) != 1 or any(piece.kind == "COMMA" for piece in group.inside):
            return Form("call", (self.opaque([_bare(group)]),), "abs") if kind == "abs" else _fail()
        if kind == "sqrt":
            return Form("power", (parts[0], number("1/2")))
        if kind in _BRACKET_CALLS:
            return Form("call", parts, kind)
        is_lone = group.is_argument or parts[0].is_opaque
        return (
            _fail()
            if kind not in ("paren", "square", "set") or (kind != "paren" and is_lone)
            else parts[0]
        )

    def _norm(self, group: Piece) -> Form:
        measured, below = self.quantity(group.inside), group.below
        label = "".join(piece.value for piece in below)
        if label in ("", "2", "oo", "star", "F", "op") and all(map(is_plain, below)):
            return Form("norm", (measured,), label)
        if label in ("1", "p", "q") and all(map(is_plain, below)):
            return Form("norm", (measured, self.quantity(below)), "p")
        return Form("norm", (measured, self.quantity(below)), "weighted")

    def _gradient(self, sign: Piece, rest: list[Piece]) -> Form:
        orders = {"": "nabla", "2": "hessian"}
        order = orders.get("".join(piece.value for piece in sign.above))
        if not (order and rest and rest[0].kind == "NAME" and rest[1:] and rest[1].is_bracket):
            if order == "nabla" and rest and rest[0].kind == "NAME" and not sign.below:
                return self.name(replace(rest[0], value=f"nabla_{rest.pop(0).value}"), rest)
            if order and sign.below and not (rest and rest[0].kind == "GROUP") and rest[1:2] == []:
                return self.opaque([sign, *[rest.pop(0) for _ in rest[:1]]])
            rest.insert(0, sign)
            return self.rest_as_opaque(rest)
        wrt = self.opaque(sign.below) if sign.below else None
        name = f"{order}{'' if wrt is None else f'[{wrt.label[1:]}]'}_{rest[0].value}"
        return self.name(replace(rest.pop(0), value=name), rest, True, wrt.args if wrt else ())

    def _call(self, sign: Piece, rest: list[Piece]) -> Form:
        if not rest or sign.marks or (sign.below and sign.value != "log"):
            raise Illegible
        outer = None
        if rest[0].is_bracket:
            outer = rest.pop(0)
            argument = self.quantity(outer.inside)
            is_value = sign.value == "exp" or (sign.value == "log" and self.narrow)
            if not is_plain(outer) and (outer.marks or not is_value):
                return self.opaque([sign, outer])
        else:
            argument = self.factor(rest)
            if rest and (rest[0].kind in ("NAME", "NUMBER", "OVER") or rest[0].value == "frac"):
                raise Illegible  # `\log 2T` and `\log T/\delta`
        if sign.value == "√":
            return Form("power", (argument, number("1/2")))
        value = Form("call", (argument,), sign.value)
        if sign.below:
            value = Form("over", (value, Form("call", (self.quantity(sign.below),), "log")))
        if sign.above and sign.above[0].kind in ("SIGN", "GROUP"):
            raise Illegible  # an inverse or an iterate
        value = self._raised(value, sign.above)
        return value if outer is None else self.scripted(value, outer)

    def name(
        self, piece: Piece, rest: list[Piece], applied: bool = False, extra: tuple[Form, ...] = ()
    ) -> Form:
        if self._is_increment(piece, rest):
            piece = replace(rest[0], value=f"{rest.pop(0).value}_{piece.value}")
        if piece.value in ("partial", "argmin", "argmax") or (
            is_word(piece)
            and rest
            and rest[0].kind in ("NAME", "OPERATOR")
            and "_" not in piece.value
        ):
            rest.insert(0, piece)
            return self.rest_as_opaque(rest)
        if piece.value == "e" and piece.above and not piece.below and not self._is_indexed(piece):
            return self.scripted(
                Form("call", (self.quantity(piece.above),), "exp"), _bare(piece, marks=True)
            )
        is_variable = (
            piece.below or self.has(piece, Habit.VARIABLE) or (rest and rest[0].is_argument)
        )
        if bare_label(piece) in ("pi", "e") and not is_variable:
            return self.scripted(Form("call", (), piece.value), piece)
        label, args, above = self._with_indices(piece)
        args = [*extra, *args, *self._hidden_dependence(piece, label)]
        groups: list[Piece] = []
        while rest and rest[0].is_bracket and (applied or self._applies(piece, rest[0], groups)):
            groups.append(group := rest.pop(0))
            shape, values = self._arguments(group)
            label, args, applied = label + shape, args + values, False
            if not is_plain(group):
                break
        if groups and (own := bare_label(piece)) in self.bound and letter(own) not in args:
            label, args = label.replace("(", "^#(", 1), [letter(own), *args]  # a supremum over f
        self.keys.setdefault(label, piece.key)
        value = Form("name", tuple(args), label)
        if self.has(piece, Habit.FOREIGN) and not groups:
            raise Illegible
        if groups and above and above[0].kind == "SIGN" and not self.has(piece, Habit.FACTOR):
            return self.opaque([piece, *groups])  # an inverse function
        marks = [mark for mark in piece.marks if mark in ("T", "!")]
        value = self.scripted(value, replace(piece, below=[], above=above, marks=marks))
        try:
            return self.scripted(value, groups[-1]) if groups else value
        except Illegible:
            return self.opaque([piece, *groups])

    def _is_increment(self, piece: Piece, rest: list[Piece]) -> bool:
        r"""`\Delta x` as one name."""
        follows = bool(rest) and rest[0].kind == "NAME" and is_plain(piece) and not self.narrow
        changes = piece.value == "Delta" or (piece.value == "delta" and follows and rest[0].below)
        return follows and bool(changes) and not self.has(piece, Habit.CONSTANT)

    def _hidden_dependence(self, piece: Piece, label: str) -> list[Form]:
        r"""Under a sum over x, both `x_i` and `\hat x` may depend on x."""
        stem = letter_of(piece.value)
        kin = (name for name in self.bound if name != label and not letter(name).is_counter)
        return [letter(name) for name in kin if name.removeprefix(BOLD) == stem]

    def _with_indices(self, piece: Piece) -> tuple[str, list[Form], list[Piece]]:
        """A name's label and indices, and the superscript if that is a power."""
        label, above = bare_label(piece), piece.above
        if above[:1] and above[0].is_("TIMES", "*") and len(above) == 2:
            label, above = f"{label}_star", above[1:]
        args: list[Form] = []
        scripts = [("_", piece.below)]
        if above and self._is_indexed(replace(piece, above=above)):
            is_wrapped = len(above) == 1 and above[0].is_("GROUP", "paren") and is_plain(above[0])
            scripts.append(("^", above[0].inside if is_wrapped else above))
            above = []
        for sign, script in scripts:
            for item in split(script, lambda part: part.is_("COMMA", ",")):
                for index in self._indices(item):
                    label += sign + (index if isinstance(index, str) else "#")
                    args += [] if isinstance(index, str) else [index]
        return label, args, above

    def _indices(self, item: list[Piece]) -> list[Form | str]:
        """Each is an index, or a part of the name."""
        if all(piece.kind in ("NAME", "OPERATOR") and is_plain(piece) for piece in item):
            counts = [p.value in self.bound or letter(p.value).is_counter for p in item]
            if all(counts) and len(item) <= 2:
                return [letter(piece.value) for piece in item]
            if len(item) > 2 or not any(counts):
                return ["".join(piece.value for piece in item)]
        return [shifted(self.quantity(item))]

    def _is_indexed(self, piece: Piece) -> bool:
        above, first = piece.above, piece.above[0]
        if is_transposition(above) or piece.is_raised_to_t or piece.is_doubled:
            return False
        if len(above) == 1 and (first.is_argument or is_word(first) or first.kind == "UNREAD"):
            return not (piece.value == "e" and first.kind == "GROUP" and self.narrow)
        if any(part.kind in ("COMMA", "TIMES") and part.value in ",*" for part in above):
            return True
        if len(above) == 1 and first.kind == "NUMBER":
            return first.value in ("0", "1")
        if first.kind == "SIGN" or not any(part.kind == "NAME" for part in all_pieces(above)):
            return False
        if self.has(piece, Habit.ITERATE):
            return True
        is_label = len(above) == 1 and (first.value == "pi" or first.value.endswith("_cal"))
        is_number = self.narrow or self.has(piece, Habit.CONSTANT) or piece.value == "e"
        return is_label or not (is_number or (not piece.below and is_letter(piece.value)))

    def _applies(self, piece: Piece, group: Piece, earlier: list[Piece]) -> bool:
        if group.closer != group.value:
            return False
        if earlier or any(part.kind == "COMMA" for part in group.inside):
            return (group.is_argument and group.value == "paren") or not earlier
        if "T" in piece.marks or piece.is_raised_to_t or is_transposition(piece.above):
            return False
        if piece.value in (*ORDER_SYMBOLS, "O", "O_cal"):
            return True
        if self.has(piece, Habit.CONSTANT) or bare_label(piece) in self.bound:
            return group.is_argument and not self.has(piece, Habit.FACTOR)
        if group.is_argument:
            return True
        return not self.has(piece, Habit.FACTOR)

    def _arguments(self, group: Piece) -> tuple[str, list[Form]]:
        """What a function's brackets add to its label, and the arguments in them."""
        marks = "".join(piece.value for piece in group.inside if piece.kind == "COMMA")
        values = [self.quantity(item) for item in self.items(group)]
        values = [shifted(value) if value.op == "add" else value for value in values]
        return f"({'#' * len(values)}{marks.replace(',', '').replace(';', '')})", values


def next_sign(run: list[Piece], start: int) -> int:
    ends = (
        position
        for position in range(start + 1, len(run))
        if run[position].kind == "SIGN" and not _awaits_operand(run[position - 1])
    )
    return next(ends, len(run))


def _awaits_operand(piece: Piece) -> bool:
    is_prefix = piece.kind == "OPERATOR" and piece.value != "Indicator"
    return is_prefix or piece.kind in ("TIMES", "OVER", "SIGN") or piece.value in ("∫", r"\lim")


def _is_numeral_fraction(piece: Piece) -> bool:
    return piece.is_("GROUP", "frac") and all(p.kind in ("NUMBER", "COMMA") for p in piece.inside)


def _bare(piece: Piece, *, marks: bool = False) -> Piece:
    return replace(piece, below=[], above=[], marks=piece.marks * marks)


def _fail() -> Form:
    raise Illegible
