"""Conditionals: one branch is read if the test can be decided, and otherwise all, in doubt."""

import operator
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from ...syntax.latex.commands import command_set
from .expander import MacroExpander, spelt_name
from .meanings import (
    Broken,
    Builtin,
    Builtins,
    CannotFollow,
    Character,
    External,
    Meaning,
    Unfollowed,
)
from .tex_numbers import accept, length, number
from .tokens import COMMAND, END, OPEN, SPACE, Token, spelling

CONDITIONALS = Builtins()
# A test gives a truth value or, for `\ifcase`, the number of a branch.
Test = Callable[[MacroExpander], int]
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NAMED_LIKE_ONE = re.compile(r"\\(?:if(?!f$)|@if|If[A-Z]).+")
_NAMES_ITS_OPERAND = command_set("newif let ifx ifdefined")


def is_unknown_test(name: str, meaning: Meaning) -> bool:
    """Whether this is, by its name, a conditional of a package or one that was set in doubt."""
    if isinstance(meaning, External):
        return bool(_NAMED_LIKE_ONE.fullmatch(meaning.name))
    return isinstance(meaning, Unfollowed) and name.startswith(r"\if")


def _role(tex: MacroExpander, token: Token, before: str, *, guessing: bool) -> str:
    meaning = tex.groups.meaning(token.text)
    if isinstance(meaning, Builtin):
        return meaning.role
    guessed = guessing and token.text.startswith(r"\if") and before not in _NAMES_ITS_OPERAND
    if guessed and is_unknown_test(token.text, meaning) and tex.stream.peek().kind != OPEN:
        return "if"
    return ""


def _branch(tex: MacroExpander, ends: Sequence[str], depth: int = 0) -> tuple[list[Token], str]:
    """The tokens up to one of `ends`, and which it is. `depth` conditionals are open inside."""
    # If counting a package's conditionals leaves this one unclosed, they were none.
    for guessing in (True, False):
        tokens: list[Token] = []
        level = depth
        while (token := tex.stream.next()).kind != END:
            if token.kind == COMMAND:
                role = _role(tex, token, tokens[-1].text if tokens else "", guessing=guessing)
                if not level and (role == "fi" or role in ends):
                    return tokens, role
                level += (role == "if") - (role == "fi")
            tokens.append(token)
        tex.stream.push(tokens)
    raise Broken(r"a conditional has no \fi")


def _conditional(test: Test, tex: MacroExpander, token: Token, *, cases: bool = False) -> None:
    level = len(tex.conditionals)
    tex.conditionals.append(False)
    try:
        chosen: int | None = test(tex)
    except CannotFollow as failure:
        if isinstance(failure, Broken):
            del tex.conditionals[level:]
            raise
        chosen = None
    inside = len(tex.conditionals) - level - 1
    if chosen is not None and bool(chosen) != cases:
        tex.conditionals[level] = True
        return None
    del tex.conditionals[level:]
    if chosen is None:
        return _all_branches(tex, token, inside)
    passed, end = 0, "or"
    while end == "or" and not (cases and passed == chosen):
        _, end = _branch(tex, ("else", "or") if cases else ("else",), 0 if passed else inside)
        passed += 1
    if end != "fi":
        tex.conditionals.append(True)
    return None


def _all_branches(tex: MacroExpander, token: Token, depth: int = 0) -> None:
    branches, end = [], ""
    while end != "fi":
        branch, end = _branch(tex, ("else", "or"), 0 if end else depth)
        branches.append(branch)
    # `\expandafter\@firstoftwo\else` lets a branch choose among the arguments that follow.
    reaching = [b for b in branches if len(b) > 1 and b[-2].text == r"\expandafter"]
    for branch in reaching:
        del branch[-2:]
    either(tex, token, branches + (tex.stream.following_groups(2) if reaching else []))


def either(tex: MacroExpander, token: Token, branches: Sequence[Sequence[Token]]) -> None:
    """Read each of these in doubt."""
    reason = f"it is not known what {token.text} on line {token.place.line} chooses"
    if tex.waiting:
        raise CannotFollow(reason)
    for branch in reversed(branches):
        tex.stream.enter(branch, doubt=reason)


def unknown_test(tex: MacroExpander, token: Token) -> None:
    if token.text.startswith(r"\if") and tex.stream.peek().kind != OPEN:
        try:
            return _all_branches(tex, token)
        except Broken:
            pass
    if tex.stream.peek().kind == COMMAND:
        tex.stream.take()
    return either(tex, token, tex.stream.following_groups())


def _interrupts_a_test(tex: MacroExpander, token: Token) -> bool:
    """In `\\ifnum1=1\\fi`, the number must end before the conditional can."""
    if tex.conditionals and not tex.conditionals[-1]:
        tex.stream.push([token._replace(text=r"\relax"), token])
        return True
    return False


def _other_branch(tex: MacroExpander, token: Token) -> None:
    if not tex.conditionals:
        _all_branches(tex, token)
    elif not _interrupts_a_test(tex, token):
        tex.conditionals.pop()
        _branch(tex, ())


CONDITIONALS.add("else", "else")(_other_branch)
CONDITIONALS.add("or", "or")(_other_branch)


@CONDITIONALS.add("fi", "fi")
def _end(tex: MacroExpander, token: Token) -> None:
    if tex.conditionals and not _interrupts_a_test(tex, token):
        tex.conditionals.pop()


def _undecided(_: MacroExpander) -> bool:
    raise CannotFollow("this depends on the page or the program")


def _outside_math(tex: MacroExpander) -> bool:
    return not tex.groups.top.math and _undecided(tex)


def _character(tex: MacroExpander) -> tuple[int, str]:
    meaning = tex.meaning(tex.next_expanded())
    if isinstance(meaning, External) and meaning.name.startswith((r"\the", r"\@")):
        _undecided(tex)
    return meaning.sign if isinstance(meaning, Character) else (COMMAND, "")


def _comparable(tex: MacroExpander, token: Token) -> Meaning | None:
    """A token's meaning, or None if it has none."""
    meaning = tex.meaning(token)
    if isinstance(meaning, Unfollowed) or token.text in tex.doubtful:
        _undecided(tex)
    if not isinstance(meaning, External):
        return meaning
    if meaning.name != r"\@undefined" and tex.is_defined(token.text):
        return meaning
    return tex.builtins[r"\relax"] if meaning.relaxed else None


def _same_meaning(tex: MacroExpander) -> bool:
    first, second = tex.stream.next(), tex.stream.next()
    return _comparable(tex, first) == _comparable(tex, second)


def _exists(tex: MacroExpander, name: str) -> bool:
    meaning = tex.groups.meaning(name)
    return tex.is_defined(name) or (isinstance(meaning, External) and meaning.relaxed)


def _ordered(tex: MacroExpander, size: Callable[[MacroExpander], int | Fraction] = number) -> bool:
    left, sign = size(tex), accept(tex, "<=>")
    return bool(_ORDERS[sign](left, size(tex))) if sign else _undecided(tex)


_TESTS: dict[str, Test] = {
    "iftrue ifpdf": lambda _: True,
    "iffalse": lambda _: False,
    "if": lambda tex: _character(tex)[1] == _character(tex)[1],
    "ifcat": lambda tex: _character(tex)[0] == _character(tex)[0],
    "ifx": _same_meaning,
    "ifdefined": lambda tex: _exists(tex, tex.stream.next().text),
    "ifcsname": lambda tex: _exists(tex, spelt_name(tex)),
    "ifnum": _ordered,
    "ifodd": lambda tex: number(tex) % 2,
    "ifmmode": lambda tex: tex.groups.top.math,
    "ifhmode ifvmode": _outside_math,
    "ifdim": partial(_ordered, size=length),
    "ifinner ifvoid ifhbox ifvbox ifeof iffontchar": _undecided,
}
for _names, _test in _TESTS.items():
    CONDITIONALS.add(_names, "if")(partial(_conditional, _test))
CONDITIONALS.add("ifcase", "if")(partial(_conditional, number, cases=True))


@CONDITIONALS.add("unless", "expands")
def _unless(tex: MacroExpander, _: Token) -> None:
    token = tex.stream.take()
    meaning = tex.meaning(token)
    if isinstance(meaning, Builtin) and isinstance(meaning.run, partial) and meaning.role == "if":
        test = meaning.run.args[0]
        _conditional(lambda tex: not test(tex), tex, token)
    else:
        tex.stream.put_back(token)


def choose(tex: MacroExpander, token: Token, test: Callable[[], bool]) -> None:
    """Read one of the two arguments that follow."""
    branches = tex.stream.argument(), tex.stream.argument()
    try:
        tex.stream.push(branches[not test()])
    except CannotFollow:
        either(tex, token, branches)


@CONDITIONALS.add("@ifundefined", "expands")
def _if_undefined(tex: MacroExpander, token: Token) -> None:
    spelt = tex.stream.argument()

    def test() -> bool:
        name = "\\" + spelling(tex.expanded(spelt))
        return not tex.is_defined(name) or tex.groups.meaning(name) == tex.builtins[r"\relax"]

    choose(tex, token, test)


@CONDITIONALS.add("@ifnextchar kernel@ifnextchar new@ifnextchar", "expands")
def _if_next(tex: MacroExpander, token: Token) -> None:
    wanted = tex.stream.argument()
    branches = tex.stream.argument(), tex.stream.argument()
    found = bool(wanted) and tex.meaning(tex.stream.peek()) == tex.meaning(wanted[0])
    tex.stream.push(branches[not found])


@CONDITIONALS.add("ifthenelse", "expands")
def _if_then_else(tex: MacroExpander, token: Token) -> None:
    condition = tex.stream.argument()

    def test() -> bool:
        with tex.reading(condition):
            return _proposition(tex)

    choose(tex, token, test)


def _proposition(tex: MacroExpander) -> bool:
    """A test of the ifthen package, whose connectives apply from left to right."""
    holds = _atom(tex)
    while (word := tex.stream.take().text.lower()) in (r"\and", r"\or"):
        following = _atom(tex)
        holds = (holds and following) if word == r"\and" else (holds or following)
    return holds if word in ("", r"\)") else _undecided(tex)


def _atom(tex: MacroExpander) -> bool:
    token = tex.stream.take()
    with tex.awaited():
        match token.text:
            case r"\not" | r"\NOT":
                return not _atom(tex)
            case r"\(":
                return _proposition(tex)
            case r"\boolean":
                switch = tex.groups.meaning(r"\if" + tex.name())
                if switch in (tex.builtins[r"\iftrue"], tex.builtins[r"\iffalse"]):
                    return switch == tex.builtins[r"\iftrue"]
                return _undecided(tex)
            case r"\isundefined":
                return not _exists(tex, tex.stream.command())
            case r"\isempty":
                return all(token.kind == SPACE for token in tex.stream.argument())
            case r"\equal":
                return _same_text(tex)
            case r"\isodd":
                with tex.reading(tex.stream.argument()):
                    return bool(number(tex) % 2)
        if isinstance(tex.meaning(token), Character | External) or not tex.expand(
            token, tex.meaning(token)
        ):
            tex.stream.put_back(token)
            return _ordered(tex)
        return _atom(tex)


def _same_text(tex: MacroExpander) -> bool:
    texts = [tex.expanded(tex.stream.argument()) for _ in range(2)]
    if spelling(texts[0]) == spelling(texts[1]):
        return True
    # A command of a package may stand for any text.
    hidden = all(texts) and any(token.kind == COMMAND for text in texts for token in text)
    return hidden and _undecided(tex)
