"""What LaTeX's groups make of the tokens inside them: braces, fonts, `\\over` and cases."""

from ...core.errors import ParseError
from ..grammar import Node, depths, enclosed, token
from ..spelling import BOLD, FONTS
from .scanner import Scanner


def _is_one_group(tokens: list[Node]) -> bool:
    ends = tokens[0].type == "OPEN" and tokens[-1].type == "CLOSE"
    return ends and all(depth > 0 for depth in depths(tokens)[1:-1])


def _is_one_name(tokens: list[Node]) -> bool:
    """Whether the tokens are a name, with no more than a subscript and marks on it."""
    if not tokens or tokens[0].type != "NAME":
        return False
    rest = [part for part in tokens[1:] if part.type != "MARK" or part in ("!", "T")]
    if rest and rest[0].type == "SUB":
        return len(rest) == 2 or _is_one_group(rest[1:])
    return not rest


def braced(tokens: list[Node], start: int, end: int) -> list[Node]:
    """Braces around one thing, or around signs, are only typography."""
    name = tokens[1:] if tokens and tokens[0] == "nabla" else tokens
    typography = (
        len(tokens) <= 1
        or _is_one_group(tokens)
        or _is_one_name(name)
        or tokens[0].type in ("RELATION", "TIMES", "GAP")
        or tokens[0] == "+"
        or tokens[-1].type in ("RELATION", "SIGN", "TIMES")
    )
    if not typography:
        return enclosed("brace", tokens, start, end)
    if tokens:
        tokens[0].start_pos, tokens[-1].end_pos = start, end
    return tokens


def wrapped(tokens: list[Node], start: int, end: int, text: str) -> list[Node]:
    """A group with `\\over` or `\\choose` in it, as a fraction or a binomial coefficient."""
    marks = [position for position, part in enumerate(tokens) if part.type == "INFIX"]
    if not marks:
        return tokens
    mark = tokens[marks[-1]]
    if len(marks) > 1 or depths(tokens)[marks[0]]:
        raise ParseError("put this and its two parts in braces of their own", text, mark.start_pos)
    tokens[marks[0]] = mark.update("COMMA", ",")
    return enclosed(mark.value, tokens, start, end)


def decorated(part: str, tokens: list[Node], start: int, scanner: Scanner) -> list[Node]:
    """A letter in a font or under an accent. `part` is what that adds to its name."""
    end = scanner.position
    if len(tokens) == 1 and part in ("bb", "bf", "sf"):
        letter, following = tokens[0].value, Scanner(scanner.text, end).peek()
        called = following in ("[", "_", r"\{", "(", r"\left", r"\big", r"\Big", "{")
        if letter == "E" and (part == "bb" or called):
            return [token("OPERATOR", "Expect", start, end)]
        if called and (letter == "1" or (letter, part) == ("I", "bb")):
            return [token("OPERATOR", "Indicator", start, end)]
        if letter == "P" and called and following != "_":
            return [token("NAME", "Pr", start, end)]
        if letter == "0" or (part == "bf" and tokens[0].type == "OPERATOR"):
            return tokens
    if not _is_one_name(tokens):
        raise scanner.error("an accent or a font is read on one letter only", start)
    head, *parts = tokens[0].split("_")
    if part == "bf":
        head = BOLD + head.removeprefix(BOLD)
    else:
        parts.insert(0 if part in FONTS else len(parts), part)
    return [token("NAME", "_".join([head, *parts]), start, end), *tokens[1:]]


def cases(tokens: list[Node], start: int, end: int, text: str) -> list[Node]:
    """The rows of a `cases` environment as `cases((value, condition), ...)`."""
    rows: list[list[Node]] = [[]]
    for part in tokens:
        if part.type == "ROW":
            rows.append([])
        elif part != "quad":
            rows[-1].append(part)
    pairs: list[Node] = []
    for row in filter(None, rows):
        at, last = row[0].start_pos, row[-1].end_pos
        columns = [position for position, part in enumerate(row) if part.type == "GAP"]
        if len(columns) != 1:
            raise ParseError("a case is a value, then &, then its condition", text, at)
        value, test = _trimmed(row[: columns[0]]), _trimmed(row[columns[0] + 1 :])
        test = [
            part.update("AND", "and") if part.type == "COMMA" and depth == 0 else part
            for part, depth in zip(test, depths(test), strict=True)
        ]
        pair = enclosed("paren", [*value, token("COMMA", ",", at, at), *test], at, last)
        pairs += [token("COMMA", ",", at, at), *pair]
    return [token("OPERATOR", "cases", start, start), *enclosed("paren", pairs[1:], start, end)]


def _trimmed(tokens: list[Node]) -> list[Node]:
    start = 1 if tokens and tokens[0].type == "FOR" else 0
    return tokens[start : -1 if tokens and tokens[-1].type == "COMMA" else None]
