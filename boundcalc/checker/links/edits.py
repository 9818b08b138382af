"""The small changes by which a side may differ from what its author meant."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...syntax.grammar import depths
from ...syntax.loose.habits import Lexeme
from ...syntax.spelling import COUNTING, USUAL_FACTORS
from .source_text import Edit, EditKind, Tokens, source_of, tidied
from .tasks import LinkTask

_MOST_NAMES, _SHORT_SIDE = 8, 120


def _made(*pairs: tuple[str, str]) -> Tokens:
    return tuple(Lexeme(kind, value, -9, -9) for kind, value in pairs)


def _braced(*pairs: tuple[str, str]) -> Tokens:
    return _made(("OPEN", "brace"), *pairs, ("CLOSE", "brace"))


_SQUARE = (*_made(("SUP", "^")), *_braced(("NUMBER", "2")))
_HALF = _made(("OPEN", "frac"), ("NUMBER", "1"), ("COMMA", ","), ("NUMBER", "2"), ("CLOSE", "frac"))


class Edits:
    def __init__(self, task: LinkTask, position: int) -> None:
        """Of the left side or the right. A term or a name may be missing that other rows have."""
        side, other = task.sides[position], task.sides[1 - position]
        self._rows, self._strays = [row for row in task.rows if row.tokens], task.strays
        # Outside a chain, another name may make a like statement about something else. And what
        # was not read may be the same thing in other letters.
        is_read = not any(part.is_opaque for part in task.relation.parts)
        self._may_rename, self._is_in_chain = is_read, any(task.neighbours)
        self._side, self._other, self._tokens = side, other, side.tokens
        self._levels = depths(list(side.tokens))
        # For each token, the kind of the script that it stands in, if any.
        self._scripts, enclosing = list[str](), [""]
        for position, token in enumerate(side.tokens):
            if token.type == "CLOSE" and enclosing[1:]:
                enclosing.pop()
            self._scripts.append(enclosing[-1])
            if token.type == "OPEN":
                before = side.tokens[position - 1].type if position else ""
                enclosing.append(before if before in ("SUB", "SUP") else enclosing[-1])
        theirs = {_spelling(other.tokens[a:b]) for a, b in term_places(other.tokens)}
        own = term_places(side.tokens)
        self._open = [(a, b) for a, b in own if _spelling(side.tokens[a:b]) not in theirs] or own

    def __iter__(self) -> Iterator[Edit]:
        places = [n for start, end in self._open for n in range(start, end)]
        for kind in (
            self._extrema,
            self._signs,
            self._numbers,
            self._exponents,
            self._indices,
            self._numbered,
            self._factors,
            self._variables,
        ):
            for position in places:
                yield from kind(position)
        yield from self._whole_terms()
        yield from self._inner_terms(places)
        # A term that both sides have may have been copied where it should have changed.
        for position in range(len(self._tokens)) if len(self._tokens) < _SHORT_SIDE else ():
            yield from self._indices(position) if position not in places else ()

    def _inner_terms(self, places: Sequence[int]) -> Iterator[Edit]:
        """A term too many in brackets."""
        for n in places:
            if self._tokens[n].type == "OPEN" and self._tokens[n].value in ("paren", "square"):
                inside = self._tokens[n + 1 : _end_of(self._tokens, n) - 1]
                for start, end in term_places(inside)[1:] if not self._scripts[n] else ():
                    yield Edit("term", n + 1 + start, n + 1 + end, (), "")

    def _starts_term(self, position: int) -> bool:
        before, token = self._tokens[position - 1] if position else None, self._tokens[position]
        follows = before is None or before.type in ("SIGN", "OPEN") or before.type == "COMMA"
        return (
            follows
            and token.type in ("NAME", "NUMBER", "OPEN", "OPERATOR", "BAR")
            and token.value != "brace"
            and (before is None or before.value not in ("frac", "sqrt") or before.type != "OPEN")
        )

    def _signs(self, n: int) -> Iterator[Edit]:
        token = self._tokens[n]
        leads = not n or self._tokens[n - 1].type in ("OPEN", "COMMA")
        if token.type == "SIGN" and self._scripts[n] != "SUB":
            other = "+" if token.value == "-" else "-"
            yield Edit(
                "sign",
                n,
                n + 1,
                *(((), "") if leads and other == "+" else (_made(("SIGN", other)), other)),
            )
        elif leads and self._starts_term(n) and self._scripts[n] != "SUB":
            yield Edit("sign", n, n, _made(("SIGN", "-")), "-")

    def _extrema(self, n: int) -> Iterator[Edit]:
        token = self._tokens[n]
        if token.type == "OPERATOR" and (other := {"max": "min", "min": "max"}.get(token.value)):
            yield Edit("sign", n, n + 1, _made(("OPERATOR", other)), f"\\{other}")

    def _numbers(self, n: int) -> Iterator[Edit]:
        token = self._tokens[n]
        if token.type != "NUMBER" or not token.value.isdigit() or self._scripts[n] == "SUB":
            return
        value = int(token.value)
        follows = self._tokens[n + 1 : n + 2]
        is_factor = any(t.type in ("NAME", "OPEN", "OPERATOR", "BAR") for t in follows)
        kind: EditKind = "exponent" if self._scripts[n] and not is_factor else "number"
        options = [value + 1, value - 1, 2 * value]
        if kind == "number":
            multiples = 4 * value, value * value, value // 3, value // 4, 3 * value
            options = [1, 2 * value, value // 2, value + 1, value - 1, *multiples]
        for new in dict.fromkeys(options) if value else ():
            if new == 1 and is_factor:
                yield Edit(kind, n, n + 1, (), "")
            elif 0 < new != value and (
                new > 1 or kind != "exponent" or self._tokens[n - 2].type != "SUP"
            ):
                yield Edit(kind, n, n + 1, _made(("NUMBER", str(new))), str(new))

    def _exponents(self, n: int) -> Iterator[Edit]:
        tokens, token = self._tokens, self._tokens[n]
        if self._scripts[n] == "SUB":
            return
        if token.type == "SUP" and tokens[n + 1].type == "OPEN":
            end = _end_of(self._tokens, n + 1)
            if all(t.type in ("NUMBER", "SIGN") for t in tokens[n + 2 : end - 1]):
                yield Edit("exponent", n, end, (), "")
        ends_operand = token.type in ("NAME", "BAR") or (
            token.type == "CLOSE" and token.value != "brace"
        )
        ends_operand |= token.type == "NUMBER" and not self._scripts[n] and token.value not in "01"
        if ends_operand and token.value not in ("frac", "sqrt"):
            end = _after_scripts(self._tokens, n + 1)
            if not any(
                t.type == "SUP" and self._levels[m] == self._levels[n]
                for m, t in enumerate(tokens[n:end], n)
            ):
                yield Edit("exponent", end, end, _SQUARE, "^2")
        if token[:2] == ("OPEN", "sqrt"):
            end = _end_of(self._tokens, n)
            inside = source_of(self._side, n + 2, end - 2)
            if end - n <= 9 and not any(t.type == "SIGN" for t in tokens[n:end]):
                yield Edit("exponent", n, end, tokens[n + 2 : end - 2], inside)
        elif (
            token.type == "NAME"
            and not self._scripts[n]
            and _after_scripts(self._tokens, n + 1) == n + 1
        ):
            root = (
                *_made(("OPEN", "sqrt"), ("OPEN", "brace")),
                token,
                *_made(("CLOSE", "brace"), ("CLOSE", "sqrt")),
            )
            yield Edit("exponent", n, n + 1, root, rf"\sqrt{{{source_of(self._side, n, n + 1)}}}")

    def _indices(self, n: int) -> Iterator[Edit]:
        tokens, token = self._tokens, self._tokens[n]
        is_argument = (
            n > 1
            and tokens[n - 1][:2] == ("OPEN", "paren")
            and tokens[n - 2].type in ("NAME", "CLOSE")
        )
        if (
            token.type != "NAME"
            or token.value not in COUNTING
            or not (self._scripts[n] or is_argument)
        ):
            return
        if tokens[n + 1 : n + 2] and tokens[n + 1].type == "RELATION":
            return
        shift = tokens[n + 1 : n + 3]
        if [t.type for t in shift] == ["SIGN", "NUMBER"] and shift[1].value.isdigit():
            old = int(shift[0].value + shift[1].value)
            for new in dict.fromkeys((old - 1, old + 1, -old)):
                pairs = (
                    (("SIGN", "+" if new > 0 else "-"), ("NUMBER", str(abs(new)))) if new else ()
                )
                yield Edit("index", n + 1, n + 3, _made(*pairs), f"{new:+}" if new else "")
        elif shift and shift[0].type not in ("SUB", "SUP", "MARK"):
            for sign in "+-":
                yield Edit(
                    "index", n + 1, n + 1, _made(("SIGN", sign), ("NUMBER", "1")), f"{sign}1"
                )

    def _numbered(self, n: int) -> Iterator[Edit]:
        """`c_2` for `c_1`."""
        token, around = self._tokens[n], [t.type for t in self._tokens[max(0, n - 2) : n + 2]]
        if around == ["SUB", "OPEN", "NUMBER", "CLOSE"] and token.value in "01234":
            for new in (digit for digit in "01234" if digit != token.value):
                yield Edit("index", n, n + 1, _made(("NUMBER", new)), new)

    def _factors(self, n: int) -> Iterator[Edit]:
        token = self._tokens[n]
        if self._scripts[n] == "SUB":
            return
        end = _after_scripts(self._tokens, n + 1) if token.type == "NAME" else n
        if n < end and not self._scripts[n] and token.value.split("_")[0] in USUAL_FACTORS:
            yield Edit("factor", n, end, (), "")
        if not self._starts_term(n) or self._scripts[n]:
            return
        if token.type != "NUMBER":
            yield Edit("number", n, n, _made(("NUMBER", "2")), "2")
            yield Edit("number", n, n, _HALF, r"\frac{1}{2}")
        at = n + (token.type == "NUMBER")
        if not any(t.type in ("SUP", "SUB", "MARK") for t in self._tokens[at : at + 1]):
            yield from (Edit("factor", at, at, *factor) for factor in self._lost_factors)

    @cached_property
    def _lost_factors(self) -> list[tuple[Tokens, str]]:
        names = self._names(lost=True)
        return [pair for pair in names if pair[0][0].value.split("_")[0] in USUAL_FACTORS][:5]

    def _names(self, *, lost: bool = False) -> list[tuple[Tokens, str]]:
        """The link's names. Those that are `lost` stand more often on the other side."""
        found: dict[tuple[tuple[str, str], ...], tuple[Tokens, str]] = {}
        counts: dict[tuple[tuple[str, str], ...], float] = {}
        for side, weight in (
            (self._other, 1),
            (self._side, -1),
            *((row, 0.5) for row in self._rows),
        ):
            for n, token in enumerate(side.tokens):
                if token.type == "NAME" and not (
                    lost and n > 1 and side.tokens[n - 2].type in ("SUB", "SUP")
                ):
                    end = (
                        n + 5
                        if lost
                        and [t.type for t in side.tokens[n + 1 : n + 5 : 3]] == ["SUB", "CLOSE"]
                        else n + 1
                    )
                    key = _spelling(side.tokens[n:end])
                    found.setdefault(key, (side.tokens[n:end], tidied(source_of(side, n, end))))
                    counts[key] = counts.get(key, 0) + weight
        return [pair for key, pair in found.items() if counts[key] > 0 or not lost][
            : _MOST_NAMES * (2 - lost)
        ]

    @cached_property
    def _letters(self) -> list[tuple[Tokens, str]]:
        return self._names()

    @cached_property
    def _entries(self) -> list[tuple[Tokens, str]]:
        """Each name with all its scripts, such as `w_k` and `w^*`."""
        found: dict[object, tuple[Tokens, str]] = {}
        for side in (self._other, self._side, *self._rows):
            for n, token in enumerate(side.tokens):
                if token.type == "NAME" and (end := _after_scripts(side.tokens, n + 1)) > n + 1:
                    found.setdefault(
                        _spelling(side.tokens[n:end]),
                        (side.tokens[n:end], tidied(source_of(side, n, end))),
                    )
        return list(found.values())

    def _variables(self, n: int) -> Iterator[Edit]:
        token = self._tokens[n]
        if token.type != "NAME":
            return
        if self._scripts[n] == "SUB" and self._tokens[n - 1].type == "OPEN":
            yield from self._ends_of_range(n)
        is_stray = token.value in self._strays
        if not (self._may_rename and (self._is_in_chain or is_stray)):
            return
        end = _after_scripts(self._tokens, n + 1)
        for tokens, source in self._entries if not self._scripts[n] else ():
            if tokens[0].value == token.value:
                yield Edit("variable", n, end, tokens, source)
        is_likely = is_stray or self._scripts[n] or len(self._tokens) < _SHORT_SIDE // 2
        for tokens, source in self._letters if is_likely else ():
            if tokens[0].value != token.value and (
                not self._scripts[n] or (tokens[0].value in COUNTING) == (token.value in COUNTING)
            ):
                yield Edit("variable", n, n + 1, tokens, source)

    def _ends_of_range(self, n: int) -> Iterator[Edit]:
        """After a sum has telescoped, `x_{t+1}` may be left where `x_T` is meant."""
        if self._tokens[n].value in COUNTING and self._tokens[n + 1].type == "SIGN":
            for tokens, source in self._letters:
                if tokens[0].value in COUNTING and tokens[0].value.isupper():
                    yield Edit("index", n, _end_of(self._tokens, n - 1) - 1, tokens, source)

    def _squares(self) -> Iterator[Edit]:
        """The square of a term in a norm on the other side, which an expansion may have lost."""
        other, count = self._other, len(self._tokens)
        bars = [n for n, token in enumerate(other.tokens) if token.value == "norm"]
        for start, end in zip(bars[:6:2], bars[1::2], strict=False):
            terms = term_places(inside := other.tokens[start + 1 : end]) if end > start + 1 else []
            for first, last in terms if len(terms) > 1 else ():
                first += inside[first].type == "SIGN"
                tokens = (
                    *_made(("SIGN", "+"), ("OPEN", "norm")),
                    *inside[first:last],
                    *_made(("CLOSE", "norm")),
                    *_SQUARE,
                )
                source = tidied(source_of(other, start + 1 + first, start + 1 + last))
                yield Edit("term", count, count, tokens, rf" + \|{source}\|^2")

    def _whole_terms(self) -> Iterator[Edit]:
        count = len(self._tokens)
        for start, end in self._open if len(term_places(self._tokens)) > 1 else ():
            yield Edit("term", start, end, (), "")
            group = next(
                (n for n in range(start, end) if self._tokens[n][:2] == ("OPEN", "paren")), None
            )
            if group is not None and _end_of(self._tokens, group) == end and end < count:
                closing, after = (
                    self._tokens[end - 1],
                    next(b for a, b in term_places(self._tokens) if a == end),
                )
                moved = source_of(self._side, end, after) + source_of(self._side, end - 1, end)
                yield Edit("bracket", end - 1, after, (*self._tokens[end:after], closing), moved)
        yield from self._squares()
        may_replace = self._may_rename and len(term_places(self._tokens)) > 1
        own = {_spelling(self._tokens[a:b]) for a, b in term_places(self._tokens)}
        for source in (self._other, *self._rows):
            for start, end in term_places(source.tokens):
                term = source.tokens[start:end]
                if _spelling(term) in own:
                    continue
                own.add(_spelling(term))
                plus = () if term[0].type == "SIGN" else _made(("SIGN", "+"))
                written = " " + "+ " * len(plus) + source_of(source, start, end)
                yield Edit("term", count, count, (*plus, *term), written)
                for first, last in self._open if may_replace else ():
                    if _are_alike(self._tokens[first:last], term):
                        lead = bool(first and plus)
                        yield Edit(
                            "term",
                            first,
                            last,
                            (*plus[:lead], *term),
                            written if lead else source_of(source, start, end),
                        )


def _are_alike(first: Tokens, second: Tokens) -> bool:
    """Whether one term is the other with a little more, such as an expectation around it."""
    short, long = sorted(
        (Counter(t[:2] for t in each) for each in (first, second)), key=Counter.total
    )
    return short.total() > 5 and not short - long and 2 * short.total() > long.total()


def _end_of(tokens: Tokens, start: int) -> int:
    """Just after the bracket that closes the one at `start`."""
    level = 0
    for position in range(start, len(tokens)):
        level += (tokens[position].type == "OPEN") - (tokens[position].type == "CLOSE")
        if not level:
            return position + 1
    return len(tokens)


def _after_scripts(tokens: Tokens, position: int) -> int:
    while position < len(tokens) and tokens[position].type in ("SUB", "SUP", "MARK"):
        position = (
            position + 1 if tokens[position].type == "MARK" else _end_of(tokens, position + 1)
        )
    return position


def term_places(tokens: Tokens) -> list[tuple[int, int]]:
    """Where each term of a side starts, with its sign, and ends."""
    levels, barred, starts = depths(list(tokens)), False, [0]
    for n, token in enumerate(tokens):
        barred ^= token.type == "BAR" and not levels[n]
        if (
            token.type == "SIGN"
            and n
            and not (levels[n] or barred)
            and tokens[n - 1].type != "SIGN"
        ):
            starts.append(n)
    return list(zip(starts, [*starts[1:], len(tokens)], strict=True))


def _spelling(tokens: Sequence[Lexeme]) -> tuple[tuple[str, str], ...]:
    return tuple(token[:2] for token in tokens[tokens[0].value == "+" :])
