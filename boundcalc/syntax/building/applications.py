"""A name before a bracket: a function's value, or a product."""

from difflib import get_close_matches

from sympy import Expr

from ...core.errors import ParseError
from ...terms.hessians import HESSIAN
from ..grammar import Node, end_of, items_of, kind_of, leaves, split_scripts, start_of, unwrapped
from ..sorts.token_pieces import letter_of, outline
from ..sorts.usage import Use, is_declared
from ..spelling import OPERATORS, ORDER_SYMBOLS, USUAL_FUNCTIONS, USUALLY_APPLIED, is_letter
from .convex_analysis import is_hessian_sign
from .names import Named, entry_of, named, unknown, variable
from .operators import operator, raised
from .state import FactorRun, Scripts

_LETTER_FUNCTIONS = {"O": "O", "O_cal": "O", "Gamma": "gamma"}


def name_value(run: FactorRun, node: Node, found: Named) -> Expr:
    """The value of a name, and of the arguments that follow if it takes them."""
    context, bracket = run.context, run.adjacent_bracket()
    if bracket == "set" and context.scope.doubts == "all" and not _is_factor(run, node, found):
        if _is_function(run, found):
            return _application(run, node, found)
        raise _two_readings(run, node, f"declare the function {found.name}")
    if bracket == "paren" or (bracket == "square" and context.latex):
        if _is_function(run, found):
            return _application(run, node, found)
        if found.name in _LETTER_FUNCTIONS and not found.indices:
            return operator(run, node, _LETTER_FUNCTIONS[found.name], found.rest)
        if bracket == "square" and found.name in context.names.sequences and not found.indices:
            index, scripts = split_scripts(run.take())
            found = entry_of(context, found.name, index, [*found.rest, *scripts])
        elif found.name not in context.names.matrices and _looks_applied(run, node, found):
            _refuse_undeclared(run, node, found.name)
            context.declare(functions=[found.name])
            return _application(run, node, found)
        elif not _is_factor(run, node, found):
            return _guessed_application(run, node, found)
    elif context.latex and run.adjacent() is not None and not _is_one_letter(found.name):
        word, following = context.source(node), context.source(run.ahead())
        product = f"{word} {context.times} {following}"
        raise context.two_readings(node, run.ahead(), f"{word}({following})", product)
    rest = _with_transpose(run, node, found.rest)
    return run.scripted(variable(context, found.name, found.indices, node), rest)


def _key(node: Node) -> str:
    return outline(leaves(node))[0].key


def _with_transpose(run: FactorRun, name: Node, scripts: Scripts) -> Scripts:
    """The scripts, with `^T` as a transpose if the text shows the name to be a vector's."""
    context = run.context
    if len(scripts) != 1 or scripts[0][0].type != "SUP" or unwrapped(scripts[0][1]) != "T":
        return scripts
    is_gradient = run.nodes[: run.nodes.index(name)][-1:] == ["nabla"]
    if is_gradient or context.usage.is_vector(_key(name), context.names):
        return [(scripts[0][0].update("MARK", "T"), None)]
    return scripts


def _is_factor(run: FactorRun, node: Node, found: Named) -> bool:
    """Whether something shows that a name multiplies the brackets after it."""
    context, key = run.context, _key(node)
    if _is_function(run, found):
        return False
    if found.name in context.scope.abbreviations or context.is_number(key):
        return True
    is_transposed = any(sign == "T" for sign, _ in found.rest)
    if is_transposed or is_declared(key, context.names.matrices):
        return True
    before = kind_of(run.nodes[run.position - 2]) if run.position > 1 else ""
    if before == "OVER":
        return True  # and `a/b(c + d)` is then refused, for how far its denominator reaches
    if found.name in ("e", "pi"):
        is_raised = found.name == "e" and bool(found.rest)
        return before == "NUMBER" or is_raised or context.scope.doubts != "all"
    # In plain text, a space is a sign of multiplication.
    spaced = not context.latex and end_of(node) < start_of(run.adjacent())
    may_apply = letter_of(key) in USUAL_FUNCTIONS or context.usage.shows(key, Use.FUNCTION)
    return spaced and not may_apply


def _guessed_application(run: FactorRun, node: Node, found: Named) -> Expr:
    """What is proved of every function h holds of x -> h x too, so this is the safe reading."""
    context, name = run.context, found.name
    if name in ("e", "pi"):
        raise _two_readings(run, node, "give the function another name")
    is_square = run.adjacent_bracket() == "square"
    if context.scope.doubts == "all" and (is_square or not context.scope.infers_functions):
        kind = "sequence" if is_square and not found.indices else "function"
        raise _two_readings(run, node, f"declare the {kind} {name}")
    context.forms.add((name, "guessed"))
    context.declare(functions=[name])
    return _application(run, node, found)


def gradient(run: FactorRun, node: Node, scripts: Scripts) -> Expr:
    """`∇f` is one name, `nabla_f`, which is a function wherever a bracket follows."""
    following = run.adjacent()
    twice = is_hessian_sign(node)
    if (scripts and not twice) or following is None or kind_of(following) != "NAME":
        raise run.context.error("a derivative is read only as ∇f or ∇²f", node)
    if twice and not run.context.names.matrices:
        raise run.context.error("a Hessian is read only where some matrix is declared", node)
    target = run.take()
    found = named(run.context, *split_scripts(target), prefix=HESSIAN if twice else "nabla_")
    if run.adjacent_bracket() == "paren":
        run.context.declare(functions=[found.name])
    return name_value(run, target, found)


def _is_function(run: FactorRun, found: Named) -> bool:
    meaning = run.context.scope.abbreviations.get(found.name)
    if meaning is not None:
        return len(found.indices) < len(meaning.parameters)
    return found.name in run.context.names.functions


def _application(run: FactorRun, node: Node, found: Named) -> Expr:
    group, scripts = split_scripts(run.take())
    if not (items := items_of(group)) or "|" in group.children[2:-1:2]:
        raise run.context.error(f"expected the arguments of {found.name}", group)
    args = (*found.indices, *map(run.context.expression, items))
    value = unknown(run.context, found.name, args, node, entry=False)
    if found.name.startswith("nabla_"):
        scripts = _with_transpose(run, node, scripts)
    return run.scripted(raised(run, value, node, found.rest), scripts)


def _is_one_letter(name: str) -> bool:
    return is_letter(name.removeprefix("nabla_").split("_")[0].rstrip("0123456789"))


def _looks_applied(run: FactorRun, node: Node, found: Named) -> bool:
    """Whether an undeclared name may be a function. Nobody writes a product as `f(x)`."""
    context, name, group = run.context, found.name, run.adjacent()
    items = items_of(group)
    touching = context.latex or end_of(node) == start_of(group)
    if name in ("e", "pi") or name in context.scope.abbreviations or name in context.indices:
        return False
    if len(items) != 1 or _is_bare(items[0]):
        return True
    if not touching:
        return False
    if name in USUALLY_APPLIED or name.startswith("nabla_"):
        return not found.rest
    if name.split("_")[0] in ("f", "F") and (found.indices or name[0] == "f") and not found.rest:
        return True
    if not _is_one_letter(name):
        return True
    return not context.latex and kind_of(items[0]) != "sum" and not found.rest


def _is_bare(node: Node) -> bool:
    atom, scripts = split_scripts(node)
    return kind_of(atom) in ("NAME", "NUMBER") and all(
        sign.type != "SUP" and sign != "!" for sign, _ in scripts
    )


def _refuse_undeclared(run: FactorRun, node: Node, name: str) -> None:
    context, group = run.context, run.adjacent()
    if name in ORDER_SYMBOLS:
        reason = "of the order symbols, only O(g), f = Theta(g) and f = Omega(g) are read"
        raise context.error(reason, node)
    # `loss(w[t])` is somebody's function, where `sign(x)` is one that we do not know.
    own = f"nabla_{name.removeprefix('nabla_')}" in context.text or any(
        leaf.type == "SUB" or (leaf.type == "NAME" and "_" in leaf) for leaf in leaves(group)
    )
    if not _is_one_letter(name) and not (own and context.scope.infers_functions):
        nearest = get_close_matches(name, OPERATORS, 1)
        hint = f"did you mean {nearest[0]}? Otherwise " if nearest else ""
        advice = f"declare it, or write a product with {context.times}"
        raise context.error(f"unknown function {name}; {hint}{advice}", node)
    if name == "E" or run.adjacent_bracket() == "square":
        expectation = r"\mathbb{E}" if context.latex else "Expect"
        meant = f"write {expectation}" if name == "E" else f"declare the sequence {name}"
    elif context.scope.infers_functions:
        return
    else:
        meant = f"declare the function {name}"
    raise _two_readings(run, node, meant)


def _two_readings(run: FactorRun, node: Node, meant: str) -> ParseError:
    context, group = run.context, run.adjacent()
    product = f"{context.source(node)} {context.times} {context.source(group)}"
    reason = f"{context.source(node, group)} has two readings: {meant}, or write {product}"
    return context.error(reason, node)
