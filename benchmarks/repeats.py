"""Find the `later` claims whose goal, up to renaming, was used in developing boundcalc.

Hypotheses, strictness and the side on which a term of an inequality stands are ignored.
"""

import ast
import re
from pathlib import Path

import sympy as sp
from sympy.core.function import AppliedUndef

import boundcalc as bc
from benchmarks.soundness_claims import CLAIMS, rows_of
from boundcalc.terms.nodes import BINDERS, names_in

ROOT = Path(__file__).parent.parent
LATER = sorted(CLAIMS.glob("*_later.jsonl"))
_UNORDERED = (sp.Add, sp.Mul, sp.Max, sp.Min, sp.Eq, sp.Ne, sp.And, sp.Or)
_FORMULA = re.compile(r"[\w ()\[\].,|<>=~≍!]*[-+*/^(][-+*/^\w ()\[\].,|<>=~≍!]*")


def goal_of(row):
    return row.get("claim") or row["expr"]


def development_texts():
    """The goals of the other claim files, and whatever in the tests may be a formula."""
    for kind in ("inequalities", "rates", "balance"):
        yield from map(goal_of, rows_of(sorted(set(CLAIMS.glob(f"{kind}*.jsonl")) - set(LATER))))
    texts = [path.read_text("utf-8") for path in ROOT.glob("tests/**/*.txt")]
    for path in (*ROOT.glob("tests/**/*.py"), ROOT / "benchmarks" / "strategies.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        constants = (node.value for node in nodes if isinstance(node, ast.Constant))
        texts += [value for value in constants if isinstance(value, str)]
    for text in texts:
        # A bar within brackets conditions an expectation; any other sets off hypotheses.
        parts = (part.strip() for part in re.split(r"[;\n]| \| (?![^(]*\))", text))
        yield from filter(_FORMULA.fullmatch, parts)


def _outline(node, roles, indices=()):
    """A hash of the formula with each name's role in its place, and operands in no order."""
    if isinstance(node, sp.Symbol):
        return hash(indices[::-1].index(node) if node in indices else roles.get(node.name, "name"))
    if not node.args:
        return hash(str(node))
    if isinstance(node, BINDERS):
        indices = (*indices, node.args[1][0])
    head, args = type(node).__name__, node.args
    if isinstance(node, AppliedUndef):
        head = roles.get(node.name, "name")
    elif isinstance(node, sp.Lt | sp.Le | sp.Gt | sp.Ge):
        head, args = "not negative", (node.gts - node.lts,)
    parts = [_outline(arg, roles, indices) for arg in args]
    return hash((head, *(sorted(parts) if isinstance(node, _UNORDERED) else parts)))


def shapes(text):
    """One key for each link, which renaming leaves alone: a name is known by where it stands."""
    try:
        formula = bc.parse(text)
    except bc.BoundcalcError:
        return set()
    links = formula.args if isinstance(formula, sp.And) else [formula]
    return {
        _outline(link, {name: _outline(link, {name: "this"}) for name in names_in(link)})
        for link in links
    }


def repeats(rows):
    """Each row that repeats a development goal, with that goal."""
    seen = {shape: text for text in set(development_texts()) for shape in shapes(text)}
    found = ((row, shapes(goal_of(row)) & seen.keys()) for row in rows)
    return [(row, seen[min(shared)]) for row, shared in found if shared]
