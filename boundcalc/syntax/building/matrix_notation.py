"""Products, transposes and functions of matrices, Loewner's order, and norms with a subscript."""

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ...terms import linear_algebra as la
from ...terms.build import relation, substitute
from ...terms.hessians import HESSIAN
from ...terms.linear_algebra import IDENTITY, is_matrix
from ...terms.nodes import dot, function, norm
from ..grammar import Node, items_of, kind_of, leaves, split_scripts, unwrapped
from ..sorts.token_pieces import INDEX, Piece, key_of, split
from ..sorts.usage import Use, is_declared, is_declared_number
from ..spelling import BOLD, OPERATION_WORDS
from .convex_analysis import is_free
from .state import FactorRun, ReadingState

# A transposed vector, until it meets the rest of its product.
ROW = function("transposed vector")
ORDERS = {
    r"\preceq": (1, False),
    r"\prec": (1, True),
    r"\succeq": (-1, False),
    r"\succ": (-1, True),
}
MATRIX_STATEMENTS = {"symmetric": "", "preceq": r"\preceq", "prec": r"\prec"}
_NORM_LABELS = {"F": la.frobenius, "Fro": la.frobenius, "op": la.opnorm, "2": la.opnorm}


def declare_matrices(context: ReadingState, pieces: list[Piece]) -> None:
    """Those that the formulas say to be matrices. In a paper, only a comment declares one."""
    every = [part for whole in pieces for part in whole.everything()]
    if not context.scope.latex and any(map(_has_outer, (pieces, *(p.inside for p in every)))):
        context.declare(matrices=[IDENTITY.name])
    for piece in every:
        names, name = context.names, piece.key.removeprefix(BOLD).replace(f"_{INDEX}", "")
        said = piece.kind == "NAME" and context.usage.shows(piece.key, Use.MATRIX)
        other = is_declared(piece.key, names.vectors) or is_declared_number(piece.key, names)
        if piece.kind == "NAME" and name.startswith(HESSIAN):
            context.declare(matrices=[name], functions=[name, name.removeprefix(HESSIAN)])
        if not context.scope.latex and ((said and not other) or piece.value in ORDERS):
            context.declare(matrices=[name if said and name != "I" else IDENTITY.name])
        declare_matrices(context, piece.below)
    context.names = la.with_matrix_sorts(context.names)


def _has_outer(pieces: list[Piece]) -> bool:
    """Whether a product ends in a transpose, as xxᵀ does."""
    if not any("T" in piece.marks for piece in pieces):
        return False
    products = split(pieces, lambda piece: piece.kind in ("SIGN", "RELATION", "COMMA"))
    return any(factors[1:] and "T" in factors[-1].marks for factors in products)


def transposed(context: ReadingState, value: Expr) -> Expr:
    if value.has(ROW):
        return _column(value)
    if is_matrix(value, context.names):
        return la.transpose(value)
    if isinstance(value, Symbol | AppliedUndef):
        context.declare(vectors=[value.name])
    return ROW(value)


def _column(row: Expr) -> Expr:
    return substitute(row, {ROW: sp.Id})


def multiplied(context: ReadingState, factors: list[tuple[Expr, Node]]) -> list[tuple[Expr, Node]]:
    """The numbers among some factors, and one product of the others in their order."""
    found: list[tuple[Expr, Node]] = []
    held: tuple[Expr, Node] | None = None
    for value, at in factors:
        expected = held is not None and (held[0].has(ROW) or is_matrix(held[0], context.names))
        if expected and at is factors[-1][1]:
            _declare_last(context, value, held is not None and held[0].has(ROW))
        if not (value.has(ROW) or context.names.is_vector(value)):
            found.append((value, at))
            continue
        value, at = (_times(context, held[0], value, at), held[1]) if held else (value, at)
        held = (value, at) if value.has(ROW) or context.names.is_vector(value) else None
        found += [] if held else [(value, at)]
    return [*found, held] if held else found


def _declare_last(context: ReadingState, value: Expr, after_row: bool) -> None:
    """What ends a product after a row can only be a vector; after a matrix, the text must say."""
    for term in sp.Add.make_args(value):
        last = term.as_coeff_Mul()[1]
        if isinstance(last, Symbol | AppliedUndef) and not la.is_operation(last):
            key = key_of(last.name if last.is_Symbol else f"{last.name}_t")
            if after_row or context.usage.may_be_vector(key, context.names):
                context.declare(vectors=[last.name])


def _times(context: ReadingState, left: Expr, right: Expr, at: Node) -> Expr:
    kinds = "".join(
        "r" if side.has(ROW) else "m" if is_matrix(side, context.names) else "v"
        for side in (left, right)
    )
    if kinds == "mm":
        return la.times(*(left.args if left.func == la.times else [left]), right)
    if kinds == "mv":
        return la.image(left, right)
    if kinds == "vr":
        return la.outer(left, _column(right))
    if kinds == "rm":
        return ROW(la.image(la.transpose(right), _column(left)))
    if kinds == "rv":
        return _sandwich(_column(left), right)
    raise context.error("these vectors and matrices cannot be multiplied in this order", at)


def _sandwich(left: Expr, right: Expr) -> Expr:
    """xᵀAy is ⟨x, Ay⟩."""
    while left.func == la.image and left.args[0].func == la.transpose:
        left, right = left.args[1], la.image(left.args[0].args[0], right)
    return dot(left, right)


def measured(context: ReadingState, group: Node, value: Expr, below: Node | None) -> Expr:
    """A norm, with its subscript if it has one."""
    words = [leaf for leaf in leaves(below) if leaf.value != "brace"] if below else []
    label = str(words[0]) if len(words) == 1 else ""
    if is_matrix(value, context.names):
        label = "op" if list(map(str, words)) == ["o", "p"] else label
        if below and label not in _NORM_LABELS:
            raise context.error("a matrix has the norms op, 2 and F", below)
        return _NORM_LABELS.get(label, la.opnorm)(value)
    if not below:
        return plain_norm(context)(value)
    if label in ("2", "oo", "star"):
        return {"2": norm, "oo": la.maxnorm, "star": la.dualnorm}[label](value)
    weight = None if label in _NORM_LABELS else context.expression(below)
    if weight is not None and is_matrix(weight, context.names):
        return context.make(group, sp.Pow, dot(value, la.image(weight, value)), sp.S.Half)
    if weight is None or not (weight.is_number or context.is_exponent(weight)):
        raise context.error("this subscript is no exponent p, and no declared matrix", below)
    return context.make(group, la.pnorm, value, weight)


def plain_norm(context: ReadingState) -> type[Basic]:
    """Beside a dual norm, a norm with no subscript is any norm."""
    return la.anynorm if context.latex and context.usage.shows("norm", Use.DUAL_NORM) else norm


def operation_value(run: FactorRun, node: Node) -> Expr | None:
    """The value of a word such as `tr` or `lambda_min`, if the name is one."""
    context, (atom, scripts) = run.context, split_scripts(node)
    below = [unwrapped(script) for sign, script in scripts if sign.type == "SUB"]
    word = "_".join(part for part in (atom, *below) if kind_of(part) in ("NAME", "OPERATOR"))
    head = OPERATION_WORDS.get(word) if len(scripts) == word.count("_") - atom.count("_") else None
    if head is None or run.adjacent() is None or not is_free(word, context):
        return None
    takes_matrix = head is la.trace or "m" in la.SIGNATURES[head.name].arguments
    bracketed = run.adjacent_bracket() in ("paren", "square", "set")
    if not bracketed and (word not in ("det", "tr", "Tr") or not context.latex):
        return None
    if word.startswith(("lambda", "sigma")) and not context.names.matrices:
        return None
    if bracketed:
        group, outer = split_scripts(run.take())
        args = list(map(context.expression, items_of(group)))
    else:
        args, outer = [run.factor()], []
    if (
        takes_matrix
        and head != la.transpose
        and not any(is_matrix(arg, context.names) for arg in args)
    ):
        raise context.error(f"{word} takes a matrix; declare the matrices", node)
    return run.scripted(_applied(context, head, args, node), outer)


def _applied(context: ReadingState, head: type[Basic], args: list[Expr], at: Node) -> Expr:
    count = 1 if head is la.trace else len(la.SIGNATURES[head.name].arguments)
    if len(args) != count:
        raise context.error(f"this takes {count} argument{'s' * (count > 1)}", at)
    if head == la.outer:
        context.names = la.with_matrix_sorts(context.names.adding(matrices=[IDENTITY.name]))
    if head in (la.least, la.greatest):
        context.needs.append(la.is_symmetric(args[0]))
    if head is la.trace:
        return la.trace(*args)
    if head == la.coordinate:
        return context.coordinate(*args)
    return transposed(context, *args) if head == la.transpose else context.make(at, head, *args)


def ordered(context: ReadingState, left: Expr, sign: str, right: Expr, at: Node) -> Boolean:
    if not all(side == 0 or is_matrix(side, context.names) for side in (left, right)):
        raise context.error("this order is between matrices; declare them, and write I for 1", at)
    way, strict = ORDERS[sign]
    smaller, larger = (left, right)[::way]
    return la.precedes(smaller, larger, strict)


def matrix_statement(context: ReadingState, word: str, group: Node) -> list[Boolean]:
    items, sign = items_of(group), MATRIX_STATEMENTS[word]
    if len(items) != 1 + bool(sign):
        raise context.error(f"write {word}({'A, B' if sign else 'A'})", group)
    first, *rest = map(context.expression, items)
    if not sign and not is_matrix(first, context.names):
        raise context.error("this is no declared matrix", group)
    return [ordered(context, first, sign, rest[0], group) if sign else la.is_symmetric(first)]


def shape_statement(context: ReadingState, member: Node, space: Node) -> list[Boolean] | None:
    """What `x in R^d`, `A in R^(m*n)` and `A in S^d` say, if the set is one of those."""
    letter, *rest = (leaf for leaf in leaves(space) if leaf.type not in ("OPEN", "CLOSE"))
    kinds = " ".join(leaf.type for leaf in rest).replace("POWER", "SUP").replace("NUMBER", "NAME")
    if letter not in ("R_bb", "R") or kinds not in ("SUP NAME", "SUP NAME TIMES NAME"):
        return None
    if context.scope.latex:
        raise context.error("a shape is stated in a comment, and not in a display", space)
    sizes, value = list(map(context.expression, rest[1::2])), context.expression(member)
    context.declare(integers=[size.name for size in sizes if size.is_Symbol])
    if isinstance(value, Symbol | AppliedUndef):
        context.declare(vectors=[value.name])
    if is_matrix(value, context.names) != (len(sizes) == 2):
        raise context.error("a matrix has two sizes, and a vector one", space)
    heads = (la.rows, la.columns) if len(set(sizes)) == 2 else (la.dimension,)
    found = [relation(head(value), "=", size) for head, size in zip(heads, sizes, strict=False)]
    return [*found, *(relation(size, ">=", 1) for size in dict.fromkeys(sizes) if size.is_Symbol)]
