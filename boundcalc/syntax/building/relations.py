"""From the grammar's tree to SymPy: statements, relations and sums."""

from collections.abc import Callable
from functools import partial

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ...terms.build import build
from ...terms.extrema_over_spaces import suprema_in
from ...terms.nodes import ForAll, has_space
from ..grammar import (
    Node,
    bracket_of,
    items_of,
    kind_of,
    leaves,
    start_of,
    unwrapped,
)
from ..sorts.survey import survey
from ..sorts.token_pieces import outline
from ..spelling import free_letters
from .ambiguity import refuse_invisible_brackets
from .clauses import implied, is_name, may_be_bound, quantified
from .convex_analysis import (
    STATEMENTS,
    class_statement,
    declare_arguments,
    is_free,
    is_region,
    membership,
    optimum,
)
from .doubts import refuse_doubtful
from .juxtaposition import ProductReader
from .matrix_notation import (
    MATRIX_STATEMENTS,
    ORDERS,
    ROW,
    declare_matrices,
    matrix_statement,
    ordered,
    shape_statement,
)
from .order_terms import combined, compared, is_idle_bound
from .random_quantities import RANDOM_STATEMENTS, drawn_from, random_statement
from .sets import contained, declare_sets, subset
from .state import ReadingState, WrittenLink
from .suprema import without_suprema

_CONDITIONS = ("chain", "conjunction", "disjunction", "implication", "forall")
_BRACKETS = ("brace", "paren")
_TRUTHS = {"True": sp.true, "true": sp.true, "False": sp.false, "false": sp.false}
_STATEMENTS = {
    **dict.fromkeys(STATEMENTS, class_statement),
    **dict.fromkeys(RANDOM_STATEMENTS, random_statement),
    **dict.fromkeys(MATRIX_STATEMENTS, matrix_statement),
}
_DIRECTIONS = {"<": 1, "<=": 1, ">": -1, ">=": -1}


def conjunction(links: list[WrittenLink]) -> Boolean:
    relations = list(dict.fromkeys(link.relation for link in links))
    return relations[0] if len(relations) == 1 else build(sp.And, *relations)


class FormulaReader(ReadingState):
    def statement(self, tree: Node) -> tuple[Basic, list[WrittenLink]]:
        """The value of a whole formula, and its links if it is a condition."""
        pieces = outline(leaves(tree))
        self.own_usage = survey(pieces)
        self.usage = self.own_usage.within(self.scope.usage)
        declare_arguments(self, tree)
        declare_matrices(self, pieces)
        declare_sets(self, tree)
        refuse_doubtful(self, pieces)
        items = tree.children[::2]
        if len(items) == 1 and not self._is_condition(items[0]):
            value, links = self.expression(items[0]), []
        else:
            value = conjunction(links := self._listed(items, tree.children[1::2]))
            self.needs += [condition for link in links for condition in link.defined]
        if suprema_in(value) and not links:
            raise self.error("a supremum over reals or vectors is read only in a relation", tree)
        if self.names.matrices and value.has(ROW):
            raise self.error("a transposed vector is read only in a product", tree)
        return value, links

    def _listed(self, items: list[Node], commas: list[Node]) -> list[WrittenLink]:
        """Conditions between commas, where `a, b > 0` speaks of both names."""
        links: list[WrittenLink] = []
        waiting: list[Node] = []
        for position, item in enumerate(items):
            if self._is_condition(item) and (not waiting or _starts_with_name(item)):
                if position and not waiting:
                    self._refuse_shared_bounds(items[position - 1], item)
                    if kind_of(items[position - 1]) == "forall":
                        self._refuse_second_variable(links[-1].relation, item)
                for name in waiting:
                    links += self._chain([name, *item.children[1:]])
                added = self._links(item)
                self._refuse_shared_range(links, added[0].relation, item)
                links += added
                waiting = []
            elif is_name(item) and position < len(commas):
                waiting.append(item)
            else:
                reason = "a comma separates relations, and what is beside this one is none"
                raise self.error(reason, commas[max(0, position - 1)])
        return links

    def _refuse_shared_range(self, earlier: list[WrittenLink], later: Boolean, item: Node) -> None:
        if isinstance(later, ForAll) and (index := later.args[1][0].name) not in self.indices:
            for link in earlier:
                if index in free_letters(link.relation):
                    raise self.error(
                        f"the range of {index} has two readings: join the relations with `and` "
                        "if it covers those before the comma too, or use another letter",
                        item,
                    )

    def _refuse_second_variable(self, earlier: Boolean, item: Node) -> None:
        """In `... for all s > 0, t > 0`, the quantifier may be meant for t too."""
        if has_space(earlier) and kind_of(item) == "chain" and not self.latex:
            sides = (side for side in item.children[:3:2] if kind_of(side) == "NAME")
            if may_be_bound(next(sides, ""), earlier):
                raise self.error(
                    f"{self.source(item)} has two readings: write `for all` before it too, "
                    "or state it apart",
                    item,
                )

    def _refuse_shared_bounds(self, before: Node, after: Node) -> None:
        if kind_of(before) != "chain" or not _starts_with_name(after):
            return
        if len(before.children) == len(after.children) == 3:
            low, sign, name = before.children
            same_way = _DIRECTIONS.get(sign) == _DIRECTIONS.get(after.children[1], 0)
            another = is_name(name) and self.source(name) != self.source(after.children[0])
            if same_way and another and kind_of(low) == "NUMBER":
                left, right = self.source(before), self.source(after)
                both = f"{left} {self.source(after.children[1], after)}"
                both += f", {self.source(low, sign)} {right}"
                raise self.two_readings(before, after, f'"{both}"', f'"{left} and {right}"')

    def _links(self, node: Node) -> list[WrittenLink]:
        node = unwrapped(node, _BRACKETS)
        kind = kind_of(node)
        if kind == "chain":
            return self._chain(node.children)
        if kind == "conjunction":
            return [link for part in node.children[::2] for link in self._links(part)]
        if kind == "forall":
            return quantified(self, node, self._links)
        if kind == "implication":
            return implied(self, node.children[0], partial(self._links, node.children[2]))
        if kind == "disjunction":
            parts, needs = self.recording(lambda: [*map(self.condition, node.children[::2])])
            return [WrittenLink(build(sp.Or, *parts), tuple(needs), start_of(node))]
        if word := self._statement_word(node):
            read = _STATEMENTS[word]
            return self._stated(node, partial(read, self, word, node.children[1]))
        if kind == "NAME" and node in _TRUTHS:
            return [WrittenLink(_TRUTHS[node], (), start_of(node))]
        raise self.error("expected a relation, such as x <= y", node)

    def _is_condition(self, node: Node) -> bool:
        node = unwrapped(node, _BRACKETS)
        is_truth = kind_of(node) == "NAME" and node in _TRUTHS
        return kind_of(node) in _CONDITIONS or is_truth or bool(self._statement_word(node))

    def _statement_word(self, node: Node) -> str:
        """The `smooth` of `smooth(f, L)`."""
        if kind_of(node) != "term" or len(node.children) != 2:
            return ""
        word, group = node.children
        known = kind_of(word) == "NAME" and word in _STATEMENTS and is_free(word, self)
        return str(word) if known and bracket_of(group) == "paren" else ""

    def _stated(self, at: Node, read: Callable[[], list[Boolean] | None]) -> list[WrittenLink]:
        relations, needs = self.recording(read)
        return [WrittenLink(each, tuple(needs), start_of(at)) for each in relations or ()]

    def _chain(self, parts: list[Node]) -> list[WrittenLink]:
        if "~" in parts[1::2]:
            if len(parts) > 3:
                raise self.error("a chain cannot hold \\sim", parts[1])
            return self._stated(parts[1], partial(drawn_from, self, *parts[::2]))
        if parts[1:-1] == ["subset"]:
            return self._stated(parts[1], partial(subset, self, *parts))
        if len(parts) == 3 and parts[1] in ("=", ":=", "in"):
            if optimal := self._stated(parts[1], partial(optimum, self, *parts[::2])):
                return optimal
            shape = partial(shape_statement, self, *parts[::2])
            if parts[1] == "in" and (sizes := self._stated(parts[1], shape)):
                return sizes
            inside = partial(contained, self, *parts[::2])
            if parts[1] == "in" and (member := self._stated(parts[1], inside)):
                return member
            if parts[1] == "in" and is_region(self, parts[2]):
                return self._stated(parts[1], lambda: [membership(self, *parts[::2])])
        if parts[1] == "in" and len(parts) == 3:
            return self._membership(*parts)
        links: list[WrittenLink] = []
        lhs, left_needs = self.recording(partial(self.expression, parts[0]))
        for sign, side in zip(parts[1::2], parts[2::2], strict=True):
            if sign in ("in", "to", "subset"):
                raise self.error("a chain cannot go on after this", sign)
            order = self._named_order(side) if sign is parts[-2] else None
            read = partial(self.expression, order[1] if order else side)
            rhs, right_needs = self.recording(read)
            if order and (sign.value, order[0]) not in _ORDER_SIGNS:
                raise self.error(f"write f = {order[0]}(g)", sign)
            written = _ORDER_SIGNS[sign.value, order[0]] if order else sign.value
            needs = tuple(dict.fromkeys(left_needs + right_needs))
            if is_idle_bound(lhs, written, rhs):
                reason = "f >= O(g) has two readings: write f >~ g, or f >= -O(g)"
                raise self.error(reason, sign)
            if sign in ORDERS:
                value = ordered(self, lhs, sign, rhs, sign)
            else:
                value = compared(lhs, "=" if sign == ":=" else written, rhs, opening=not links)
            value, signs = self.recording(partial(without_suprema, self, value, sign))
            needs += tuple(signs)
            links.append(WrittenLink(value, needs, sign.start_pos, defines=sign == ":="))
            lhs, left_needs = rhs, right_needs
        return links

    def _named_order(self, side: Node) -> tuple[str, Node] | None:
        """The letter and the argument, if a side is all `Theta(g)` or `Omega(g)`."""
        if kind_of(side) == "term" and len(side.children) == 2:
            letter, argument = side.children
            named = letter in ("Theta", "Omega") and letter not in self.names.functions
            if named and bracket_of(argument) == "paren":
                return str(letter), argument
        return None

    def _membership(self, member: Node, sign: Node, interval: Node) -> list[WrittenLink]:
        signs = _INTERVAL_SIGNS.get(bracket_of(interval) or "")
        if signs is None or len(ends := items_of(interval)) != 2:
            reason = "expected an interval such as (0, 1]; integers and vectors are declared"
            raise self.error(reason, interval)
        below, above = (sign.update(value=value) for value in signs)
        parts = [ends[0], below, member, above, ends[1]]
        infinite = ["oo" in leaves(end) for end in ends]
        if all(infinite):
            raise self.error("this holds of every real number", interval)
        return self._chain(parts[2 * infinite[0] : 5 - 2 * infinite[1]])

    def condition(self, node: Node) -> Boolean:
        links = self._links(node)
        self.needs += [condition for link in links for condition in link.defined]
        return conjunction(links)

    def factors(self, node: Node) -> list[Expr]:
        inner = unwrapped(node, _BRACKETS)
        if kind_of(inner) != "term":
            return [self.expression(node)]
        return [factor for factor, _ in ProductReader(self, inner).factors()]

    def expression(self, node: Node) -> Expr:
        kind = kind_of(node)
        if kind in _CONDITIONS or kind == "span":
            raise self.error("expected a quantity here, not a relation or a range", node)
        if kind == "extremum":
            return self._extremum(node)
        if kind != "sum":
            return ProductReader(self, node).value()
        terms: list[Expr] = []
        open_indices: dict[str, Node] = {}
        negative = False
        for child in node.children:
            if kind_of(child) == "SIGN":
                negative ^= child == "-"
                continue
            if negative:
                refuse_invisible_brackets(self, child)
            term = ProductReader(self, child)
            value = term.value()
            self._refuse_escaped_index(value, child, open_indices)
            open_indices |= term.open_indices
            terms.append(-value if negative else value)
            negative = False
        return combined(sp.Add, terms)

    def _extremum(self, node: Node) -> Expr:
        """`a ∧ b` and `a ∨ b`, where it is plain how far they reach."""
        parts, signs = node.children[::2], {sign.value for sign in node.children[1::2]}
        if len(signs) > 1 or any(kind_of(part) == "sum" for part in parts):
            raise self.error("it is not clear how far ∧ or ∨ reaches; add brackets", node)
        return self.make(node, sp.Min if "min" in signs else sp.Max, *map(self.expression, parts))

    def _refuse_escaped_index(self, value: Expr, term: Node, open_indices: dict[str, Node]) -> None:
        """In `∑ a_t + b_t`, the second term may or may not be meant to be summed."""
        for index, operator in open_indices.items():
            if index in free_letters(value) and index not in self.indices:
                head, whole = self.source(operator), self.source(operator, term)
                inside = f"{head} ({whole.removeprefix(head).strip()})"
                raise self.two_readings(operator, term, inside, "another letter for the index")


_ORDER_SIGNS = {("=", "Theta"): "≍", ("=", "Omega"): ">~", (">=", "Omega"): ">~"}
_INTERVAL_SIGNS = {
    "square": ("<=", "<="), "paren": ("<", "<"), "(]": ("<", "<="), "[)": ("<=", "<"),
}  # fmt: skip


def _starts_with_name(node: Node) -> bool:
    return kind_of(node) == "chain" and is_name(node.children[0])
