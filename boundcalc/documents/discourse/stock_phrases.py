"""Hypotheses that papers state in words, each as the formulas that it stands for.

In a template `F` is the function, `C` its constant, and `u`, `v` and `w` are any points.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from ...syntax.grammar import depths
from ...syntax.latex.lexer import latex_tokens
from ...syntax.loose.habits import Habit, lexemes
from ...syntax.loose.reaching import ReachReader
from ...syntax.loose.shapes import Form, compared_forms, letter, rebuilt, with_values
from ...syntax.sorts.token_pieces import outline_of, split
from ...syntax.spelling import USUAL_FUNCTIONS
from .sentences import Spoken, Stance

ANY_VALUE = frozenset(f"{name} any" for name in "uvwUV")
_TANGENT = r"F(v) + \langle \nabla F(v), u - v \rangle"
_APART, _TURN = r"\|u - v\|", r"\|\nabla F(u) - \nabla F(v)\|"
_PAIRING = r"\langle \nabla F(u) - \nabla F(v), u - v \rangle"
_CONVEX = [rf"F(u) \ge {_TANGENT}", rf"{_PAIRING} \ge 0", r"\mathbb{E}[F(w)] \ge F(\mathbb{E}[w])"]
_CLASSES = {
    "smooth": [
        rf"F(u) \le {_TANGENT} + \frac{{C}}{{2}} {_APART}^2",
        rf"{_TURN}^2 \le C^2 {_APART}^2",
        rf"{_TURN} \le C {_APART}",
    ],
    "convex": _CONVEX,
    "concave": [law.replace(r"\ge", r"\le") for law in _CONVEX],
    "strongly convex": [
        rf"F(u) \ge {_TANGENT} + \frac{{C}}{{2}} {_APART}^2",
        rf"{_PAIRING} \ge C {_APART}^2",
    ],
    "Lipschitz": [
        rf"|F(u) - F(v)| \le C {_APART}",
        r"\|\nabla F(u)\|^2 \le C^2",
        r"\|\nabla F(u)\| \le C",
    ],
    "convex and smooth": [
        rf"F(u) \ge {_TANGENT} + \frac{{1}}{{2 C}} {_TURN}^2",
        rf"{_TURN}^2 \le C {_PAIRING}",
    ],
    "least": [r"F(C) \le F(u)", r"\nabla F(C) = 0"],
    "infimum": [r"C \le F(u)"],
}
_ADJECTIVES = {
    "smooth": r"\$ ?-? ?(?:(?:lipschitz[- ])?(?:strongly[- ])?smooth\b"
    r"|lipschitz(?: continuous)? gradient)",
    "strongly convex": r"\$ ?-? ?strongly[- ]convex\b",
    "Lipschitz": r"\$ ?-? ?lipschitz\b(?![- ]smooth| (?:continuous )?(?:gradient|hessian))",
    "convex": r"(?<!non)(?<!non-)(?<!quasi-)(?<!weakly )(?<!not )(?<!not necessarily )"
    r"(?<!strongly[- ])\bconvex\b"
    r"(?! (?:set|domain|sub|hull|comb|body|region|(?:and )?(?:compact|closed)))",
    "concave": r"(?<!non)(?<![-\w])(?<!not )(?<!log )(?<!exp )(?<!not necessarily )concave\b",
}
# As in "by the $L$-smoothness of $f$".
_PROPERTY = re.compile(
    r"(?:(?P<constant>\$) ?-? ?"
    r"(?P<quantified>smoothness|strong convexity|lipschitz(?:ness| continuity))"
    r"|(?<![-\w])(?<!lack of )(?<!weak )(?<!log )(?P<plain>convexity|concavity))"
    r" of(?: the function)? $"
)
_CLASS_WITH = {
    "smoothness": "smooth", "strong convexity": "strongly convex", "lipschitzness": "Lipschitz",
    "lipschitz continuity": "Lipschitz", "convexity": "convex", "concavity": "concave",
}  # fmt: skip
# As in "$f$ is smooth with constant $L$".
_WITH_CONSTANT = re.compile(
    r" ?(?:be|is) (?:an? |convex and )?(?P<kind>smooth|strongly convex|lipschitz)(?: continuous)?"
    r"(?: function)? with (?:\w+ )?(?:constant|parameter|modulus) \$"
)
_ADJECTIVE = re.compile(
    "|".join(f"(?P<{name.replace(' ', '_')}>{words})" for name, words in _ADJECTIVES.items())
)
# The words that may stand between a function and its class.
_IS_A = re.compile(
    r"(?: ?(?:be|is|are|an?|the|and|both|also|twice|continuously|differentiable|proper|closed"
    r"|functions?|convex|smooth|strongly|lipschitz|continuous|assumed|to|has|have|bounded below"
    r"|\$ ?-|[-,]))* ?"
)
_MINIMISER = re.compile(
    r" ?(?:be|is|denotes?|,) (?:an?|the|any|its)(?: \w+){0,2} (?:minimi[sz]er|minimum point) of \$"
)
# As in `x^* \in \arg\min_x f(x)`, over the whole space.
_OPTIMUM = re.compile(
    r"""(?P<name>[^=<>,]+?) (?: :?= | \\in | \\coloneqq | \\triangleq )
    (?P<operator>[^_=]*? (?:min|inf) [^_=]*?) _ \s* \{? \s* (?P<point>[^=<>,:]+?) \s*
    (?: \\in \s* \{* \\mathbb \s* \{? R \}* (?: \^ \{? \w \}? )? )? \s* \}? (?: \\[,;!\ ] | [\s~] )*
    (?P<function>[fFL] | \\mathcal \s* \{L\}) \s* (?:\\left)? \( \s* (?P=point) \s* (?:\\right)? \)
    \s* (?: > \s* - \s* \\infty )? [\s.,;]*""",
    re.VERBOSE,
)
_ANY_OPTIMUM = re.compile(r"(?:=|\\in|\\coloneqq|\\triangleq)[^=_]{0,40}(?:min|inf)")
_DRESS = re.compile(r"\\(?:operatorname|math(?:op|rm)|text[a-z]*|limits|rm)|[\\{}*,;~\s]")
_LAYOUT = re.compile(r"\\(?:begin|end|label)\{[^{}]*\}|&")
_WITHIN = re.compile(r",? ?(?:subj|s\.t|such that|(?:over|on|in|under|among)\b)")
_NUMBERS = r"(?:\w+ )?(?:constants?|numbers?|integers?|reals?|scalars?"
# What a name is called, with the bounds that this implies wherever the paper uses it.
_ROLES = {
    r"step[- ]?sizes?|learning[- ]rates?|step[- ]lengths?": ["0 < C"],
    r"batch[- ]?size|radius|diameter|tolerance|temperature|bandwidth": ["0 < C"],
    r"(?:universal|absolute|numerical) constants?": ["0 < C"],
    r"regulari[sz]ation (?:parameter|constant|coefficient)|standard deviation": [r"0 \le C"],
    r"discount factor": [r"0 \le C", "C < 1"],
    r"condition number": [r"1 \le C"],
}
# These are said of it at one place.
_SIGNS = {
    rf"positive {_NUMBERS})|(?:lipschitz|smoothness) (?:constant|parameter)": ["0 < C"],
    rf"non-?negative {_NUMBERS}|sequences?|(?:random )?variables?)": [r"0 \le C"],
}
_LONGEST_NAME = 80


class Phrase(NamedTuple):
    words: str
    relation: Form
    # A custom holds wherever the name is used, and a law at all points. An optimum is a law that
    # lasts as a definition does.
    kind: Literal["custom", "bound", "law", "optimum"]


def phrases_at(spoken: Spoken, reader: ReachReader) -> Iterator[Phrase]:
    """What the words around an inline formula say of it."""
    for words, templates in (_ROLES | _SIGNS).items():
        if called := _called(words, spoken):
            for name in subjects_of(spoken, reader):
                for relation in _bounds_for(templates, name):
                    yield Phrase(called, relation, "custom" if words in _ROLES else "bound")
    adjective = _ADJECTIVE.match(spoken.sentence.words, spoken.offset)
    if adjective and (constant := _constant(spoken, reader)) and constant.op == "name":
        (sign,) = _bounds_for([r"0 \le C"], constant)
        yield Phrase(f"in “{_class_of(adjective)}”", sign, "custom")
    is_short = len(spoken.text) < _LONGEST_NAME and spoken.stance is not Stance.MENTIONS
    if is_short and len(subjects := subjects_of(spoken, reader)) == 1:
        yield from _minimiser(spoken, subjects[0], reader)
        function = _unapplied(subjects[0])
        label = function.label.removeprefix("nabla_")
        if label.partition("_")[0] in (*USUAL_FUNCTIONS, "L", "R") and not adjective:
            classes = _classes(spoken, reader)
            if label != function.label:
                classes = {"smooth": classes["Lipschitz"]} if "Lipschitz" in classes else {}
                function = Form("name", function.args, label)
            for kind, constant in classes.items():
                laws = _laws_of_class(kind, function, constant)
                yield from (Phrase(f"is {kind}", law, "law") for law in laws)


def subjects_of(spoken: Spoken, reader: ReachReader) -> list[Form]:
    """The names with which an inline formula starts."""
    pieces = outline_of(spoken.text, True)
    sides = split(pieces, lambda p: p.kind in ("RELATION", "OTHER") or p.is_("COMMA", ":"))
    named = next((side for side in sides if side[0].kind != "NUMBER"), [])
    forms = map(reader.quantity, split(named, lambda piece: piece.kind == "COMMA"))
    return [form for form in forms if form.op == "name" and not form.is_opaque]


def _called(words: str, spoken: Spoken) -> str:
    before = re.search(rf"(?:{words})(?: (?:of|sequence|parameter|is))? $", spoken.lead[-60:])
    after = rf" ?(?:is|be|are|denotes?) (?:an?|the)?(?: \w+)?? ?(?:{words})\b"
    found = before or re.match(after, spoken.trail)
    return found[0].strip() if found else ""


def _constant(spoken: Spoken, reader: ReachReader) -> Form | None:
    form = reader.quantity(outline_of(spoken.text, True))
    return None if form.is_opaque else form


def _class_of(adjective: re.Match[str]) -> str:
    return str(adjective.lastgroup).replace("_", " ")


def _minimiser(spoken: Spoken, point: Form, reader: ReachReader) -> Iterator[Phrase]:
    least = _MINIMISER.match(spoken.trail)
    if least and not _WITHIN.match(spoken.trail, least.end()):
        for function in subjects_of(spoken.sentence.at(spoken.offset + least.end()), reader):
            laws = _laws_of_class("least", _unapplied(function), point)
            yield from (Phrase("is a minimiser", law, "optimum") for law in laws)


def optimum_named(spoken: Spoken, reader: ReachReader) -> str:
    """The label of the point or value that a formula or its words call optimal, in any sense."""
    is_called = re.search(r"minimi[sz]er|optim|solution", spoken.lead[-25:] + spoken.trail[:40])
    is_short = len(spoken.text) < 3 * _LONGEST_NAME
    if is_short and (_ANY_OPTIMUM.search(spoken.text) or (is_called and "=" not in spoken.text)):
        return next((s.label for s in subjects_of(spoken, reader) if s.label.endswith("star")), "")
    return ""


def optimum_in(spoken: Spoken, reader: ReachReader) -> Iterator[Phrase]:
    """What a formula such as `f^* = \\min_x f(x)` says at all points."""
    text = spoken.text if len(spoken.text) < 3 * _LONGEST_NAME else ""
    found = _OPTIMUM.fullmatch(_LAYOUT.sub("", text).strip())
    if not found or spoken.stance is Stance.MENTIONS or _WITHIN.match(spoken.trail):
        return
    if (operator := _DRESS.sub("", found["operator"])) not in ("argmin", "min", "inf"):
        return
    name, point, function = (
        reader.quantity(outline_of(found[part], True)) for part in ("name", "point", "function")
    )
    if not (point.is_letter and name.op == "name" and "star" in repr(name)) or name.is_opaque:
        return
    is_value = name.label == f"{function.label}(#)"
    kind = "least" if is_value or operator == "argmin" else "infimum"
    for law in _laws_of_class(kind, function, name.args[0] if is_value else name):
        yield Phrase("is a minimiser" if kind == "least" else "is the least value", law, "optimum")


def _classes(spoken: Spoken, reader: ReachReader) -> dict[str, Form | None]:
    """Each class that a function is said to be in, with its constant."""
    sentence = spoken.sentence
    found: dict[str, Form | None] = {}
    for adjective in _ADJECTIVE.finditer(sentence.words):
        start, end = adjective.span()
        follows = start > spoken.offset
        between = sentence.words[spoken.offset + 1 : start] if follows else spoken.lead[end:]
        if _IS_A.fullmatch(between) and (follows or between.endswith(("function ", "functions "))):
            constant = _constant(sentence.at(start), reader) if adjective[0][0] == "$" else None
            if constant is not None or _class_of(adjective) in ("convex", "concave"):
                found[_class_of(adjective)] = constant
    if named := _PROPERTY.search(sentence.words, 0, spoken.offset):
        constant = _constant(sentence.at(named.start()), reader) if named["constant"] else None
        if constant is not None or named["plain"]:
            found[_CLASS_WITH[named["quantified"] or named["plain"]]] = constant
    if said := _WITH_CONSTANT.match(sentence.words, spoken.offset + 1):
        for constant in subjects_of(sentence.at(said.end() - 1), reader)[:1]:
            found[said["kind"].replace("lip", "Lip")] = constant
    if re.search(r"\bnorm\b|respect to|w\.r\.t", spoken.trail):
        return {"convex": None} if "convex" in found else {}
    is_everywhere = not re.search(r"\b(?:on|over)\b", spoken.trail)
    if "smooth" in found and found.keys() & {"convex", "strongly convex"} and is_everywhere:
        found["convex and smooth"] = found["smooth"]
    return found


def _unapplied(name: Form) -> Form:
    """`f_i` for `f_i(x)`."""
    label, _, arguments = name.label.partition("(")
    return name if arguments.count("#") != 1 else Form("name", name.args[:-1], label)


@cache
def template(text: str) -> Form:
    tokens = lexemes(latex_tokens(text), text)
    levels = depths(list(tokens))
    sign = next(n for n, token in enumerate(tokens) if token.type == "RELATION" and not levels[n])
    read = ReachReader({"C": Habit.FACTOR}).side
    relation = compared_forms(read(tokens[:sign]), tokens[sign].value, read(tokens[sign + 1 :]))
    return with_values(relation, {label[0]: letter(label) for label in ANY_VALUE})


def _bounds_for(templates: list[str], name: Form) -> Iterator[Form]:
    return (with_values(template(text), {"C": name}) for text in templates)


def _laws_of_class(kind: str, function: Form, constant: Form | None) -> Iterator[Form]:
    """`function` is a name, perhaps with indices, and without its argument."""

    def named(form: Form) -> Form:
        form = rebuilt(form, named)
        if form.op == "name" and form.label.endswith("F(#)"):
            return Form(
                "name", (*function.args, *form.args), form.label.replace("F", function.label)
            )
        return form

    for text in _CLASSES[kind]:
        relation = named(template(text))
        yield relation if constant is None else with_values(relation, {"C": constant})
