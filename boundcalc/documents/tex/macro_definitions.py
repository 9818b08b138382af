"""The commands that define macros and environments."""

from collections.abc import Sequence
from dataclasses import replace

from .collector import marks_a_display
from .meanings import (
    Builtins,
    CannotFollow,
    External,
    Macro,
    Parameter,
    Unfollowed,
    standard_commands,
)
from .stream import SQUARE
from .tokens import (
    CLOSE,
    COMMAND,
    DIRECTIVE,
    END,
    HASH,
    OPEN,
    SLOT,
    SPACE,
    Sign,
    Token,
    braced,
    characters,
    spelling,
)
from .typesetter import Typesetter

DEFINITIONS = Builtins()
_NO_VALUE = ((COMMAND, r"\NoValue"),)


def _body(tokens: Sequence[Token], count: int) -> tuple[Sign, ...]:
    """A macro's body, in which `#1` is a slot and `##` is one `#`."""
    body: list[Sign] = []
    rest = iter(tokens)
    for token in rest:
        if token.kind == HASH:
            token = next(rest, token)
            if token.text.isdecimal() and 1 <= int(token.text) <= count:
                body.append((SLOT, str(int(token.text) - 1)))
                continue
        # A hypothesis is stated once, but `assume` and `skip` go with each copy of their display.
        if token.kind != DIRECTIVE or marks_a_display(token):
            body.append(token[:2])
    return tuple(body)


def _macro(parameters: Sequence[Parameter], tokens: Sequence[Token], *, long: bool = True) -> Macro:
    count = sum(parameter.kind != "prefix" for parameter in parameters)
    return Macro(_body(tokens, count), tuple(parameters), long)


@DEFINITIONS.add("global long protected outer")
def _prefix(tex: Typesetter, token: Token) -> None:
    tex.prefixes.add(token.text)


@DEFINITIONS.add("def")
def _def(tex: Typesetter, token: Token, *, expands: bool = False) -> None:
    if (name := tex.stream.take()).kind != COMMAND:
        tex.stream.put_back(name)
        raise CannotFollow(f"no command follows {token.text}")
    texts: list[list[Sign]] = [[]]
    while (following := tex.stream.next()).kind != OPEN:
        if following.kind in (CLOSE, END):
            tex.stream.put_back(following)
            raise CannotFollow(f"the definition of {name.text} has no body")
        if following.kind != HASH:
            texts[-1] += [] if following.kind == DIRECTIVE else [following[:2]]
        elif (following := tex.stream.next()).kind == OPEN:
            texts[-1].append(following[:2])
            break
        else:
            texts.append([])
    parameters = [Parameter("prefix", tuple(texts[0]))] if texts[0] else []
    parameters += [Parameter("until" if text else "plain", tuple(text)) for text in texts[1:]]
    tokens = tex.stream.rest_of_group(following)
    tokens += [following] if texts[-1][-1:] == [following[:2]] else []
    try:
        tokens = _frozen(tex, name, tokens) if expands else tokens
    except CannotFollow as failure:
        reason = f"what {name.text} stands for is not known: {failure}"
        return tex.define(name.text, Unfollowed(reason, (_macro(parameters, tokens),)))
    macro = _macro(parameters, tokens, long=r"\long" in tex.prefixes)
    return tex.define(name.text, replace(macro, protected=r"\protected" in tex.prefixes))


def _frozen(tex: Typesetter, name: Token, tokens: list[Token]) -> list[Token]:
    tokens = tex.expanded(tokens, storing=True)
    if isinstance(tex.meaning(name), External) and any(t.text == name.text for t in tokens):
        raise CannotFollow("it is made from its earlier meaning")
    return tokens


@DEFINITIONS.add("edef protected@edef")
def _edef(tex: Typesetter, token: Token) -> None:
    _def(tex, token, expands=True)


def _assign_meaning(tex: Typesetter, name: Token, target: Token) -> None:
    if name.kind != COMMAND or target.kind == END:
        raise CannotFollow(r"\let is incomplete")
    tex.define(name.text, tex.meaning(target))


@DEFINITIONS.add("let")
def _let(tex: Typesetter, _: Token) -> None:
    name, target = tex.stream.take(), tex.stream.take()
    if target.text == "=" and (target := tex.stream.next()).kind == SPACE:
        target = tex.stream.next()
    _assign_meaning(tex, name, target)


@DEFINITIONS.add("futurelet")
def _future_let(tex: Typesetter, _: Token) -> None:
    name, first, second = tex.stream.take(), tex.stream.next(), tex.stream.next()
    tex.stream.put_back(second)
    tex.stream.put_back(first)
    _assign_meaning(tex, name, second)


def _latex_parameters(tex: Typesetter) -> list[Parameter]:
    """What `[2][default]` says."""
    count = spelling(tex.expanded(tex.stream.option() or [])).strip() or "0"
    if len(count) > 1 or count not in "0123456789":
        raise CannotFollow("the number of arguments is one digit")
    parameters = [Parameter()] * int(count)
    if (default := tex.stream.option()) is not None and parameters:
        parameters[0] = Parameter("option", SQUARE, _body(default, 0))
    return parameters


def _document_parameters(tex: Typesetter) -> list[Parameter] | None:
    """What a specification such as `s O{2} m` says; None if it is not followed."""
    parameters, stream = [], tex.stream
    with tex.reading(stream.argument()):
        while (letter := stream.take().text) != "":
            if letter in "+!":
                continue
            if letter in "mb":
                parameters.append(Parameter("plain" if letter == "m" else "body"))
            elif letter in "st":
                sign = stream.take()[:2] if letter == "t" else (0, "*")
                parameters.append(Parameter("flag", (sign,)))
            elif letter in "oOdDrRgG":
                fixed = {"o": SQUARE, "g": ((OPEN, "{"), (CLOSE, "}"))}.get(letter.lower())
                brackets = fixed or (stream.take()[:2], stream.take()[:2])
                default = _body(stream.argument(), 0) if letter.isupper() else _NO_VALUE
                parameters.append(Parameter("option", brackets, default))
            else:
                return None
    return parameters


def _is_kept(tex: Typesetter, name: str, verb: str) -> bool:
    """LaTeX leaves an existing command as it is, with an error if it was to be new."""
    meaning = tex.groups.meaning(name)
    if verb not in ("new", "provide") or tex.doubt or meaning == tex.builtins[r"\relax"]:
        return False
    if name in tex.doubtful:
        if verb == "provide":
            tex.groups.assign(name, Unfollowed(f"it is not known which {name} counts", (meaning,)))
        return verb == "provide"
    if isinstance(tex.own_meaning(name), Macro):
        return True
    # A class may have removed a standard command, so a new one is taken as it is meant.
    return verb == "provide" and (name in standard_commands() or bool(tex.own_meaning(name))) and (
        tex.is_defined(name)
    )  # fmt: skip


def _define_command(tex: Typesetter, verb: str, *, robust: bool = False) -> None:
    long = not tex.stream.accept("*")
    name, parameters = tex.stream.command(), _latex_parameters(tex)
    macro = _macro(parameters, tex.stream.argument(), long=long)
    if not _is_kept(tex, name, verb):
        optional = any(parameter.kind == "option" for parameter in parameters)
        tex.define(name, replace(macro, protected=robust or optional))


def _define_document_command(tex: Typesetter, verb: str) -> None:
    name, parameters = tex.stream.command(), _document_parameters(tex)
    macro = replace(_macro(parameters or [], tex.stream.argument()), protected=True)
    unknown = Unfollowed(f"{name} takes a kind of argument that is not followed", (macro,))
    if not _is_kept(tex, name, verb):
        tex.define(name, unknown if parameters is None else macro)


def _define_environment(tex: Typesetter, verb: str) -> None:
    tex.stream.accept("*")
    name, parameters = tex.name(), _latex_parameters(tex)
    opening, closing = tex.stream.argument(), tex.stream.argument()
    if not _is_kept(tex, "\\" + name, verb):
        tex.define_environment(name, _macro(parameters, opening), _macro([], closing))


def _define_document_environment(tex: Typesetter, verb: str) -> None:
    name, parameters = tex.name(), _document_parameters(tex)
    opening, closing = tex.stream.argument(), tex.stream.argument()
    if _is_kept(tex, "\\" + name, verb):
        return
    # The closing code may use the arguments, so the opening code defines it.
    place = tex.groups.top.place
    ending = [Token(COMMAND, text, place) for text in (r"\def", r"\end" + name)]
    macro = _macro(parameters or [], [*ending, *braced(closing, place), *opening])
    unknown = Unfollowed(f"{name} takes a kind of argument that is not followed", (macro,))
    tex.define_environment(name, unknown if parameters is None else macro, Macro(()))


for _verb in ("new", "renew", "provide", "declare"):
    for _names, _define in {
        f"{_verb}command": _define_command,
        f"{_verb}environment": _define_environment,
        f"{_verb.title()}DocumentCommand {_verb.title()}ExpandableDocumentCommand": (
            _define_document_command
        ),
        f"{_verb.title()}DocumentEnvironment": _define_document_environment,
    }.items():
        DEFINITIONS.add(_names)(lambda tex, _, verb=_verb, define=_define: define(tex, verb))


@DEFINITIONS.add("DeclareRobustCommand newrobustcmd renewrobustcmd")
def _robust_command(tex: Typesetter, _: Token) -> None:
    _define_command(tex, "declare", robust=True)


@DEFINITIONS.add("NewEnviron RenewEnviron")
def _environment_with_body(tex: Typesetter, token: Token) -> None:
    name, parameters = tex.name(), _latex_parameters(tex)
    code = tex.stream.argument() + (tex.stream.option() or [])
    macro = _macro(parameters, code)
    storing = ((COMMAND, r"\store@body"), (OPEN, "{"), (SLOT, str(len(parameters))), (CLOSE, "}"))
    macro = Macro((*storing, *macro.body), (*parameters, Parameter("body")))
    tex.define_environment(name, macro, Macro(()))


@DEFINITIONS.add("store@body")
def _store_body(tex: Typesetter, _: Token) -> None:
    tokens = tuple(tex.stream.argument())
    tex.groups.assign(r"\BODY", Macro(tuple(token[:2] for token in tokens), typed=tokens))


@DEFINITIONS.add("restatable restatable*")
def _restatable(tex: Typesetter, token: Token) -> None:
    tex.stream.option()
    theorem = braced(characters(tex.name(), token.place), token.place)
    name, body = "\\" + tex.name(), tex.stream.body(tex.groups.top.name)
    last = tex.stream.peek().place
    whole = [
        token._replace(text=r"\begin"), *theorem, *body, Token(COMMAND, r"\end", last), *theorem,
    ]  # fmt: skip
    tex.prefixes.add(r"\global")
    tex.define(name, Macro(_body(whole, 0), (Parameter("flag", ((0, "*"),)),)))
    tex.stream.push(whole)


@DEFINITIONS.add("DeclareMathOperator")
def _operator(tex: Typesetter, token: Token) -> None:
    tex.stream.accept("*")
    name, word = tex.stream.command(), tex.stream.argument()
    if r"\math" not in spelling(word):
        word = [token._replace(text=r"\operatorname"), *braced(word, token.place)]
    tex.define(name, replace(_macro([], word), protected=True))
