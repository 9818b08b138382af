"""From a theorem to the certificate of how it was made."""

from dataclasses import fields
from fractions import Fraction
from typing import Any

from flint import fmpq
from sympy import Basic
from sympy.core.function import AppliedUndef

from ..kernel.polynomials import Atom, Poly
from ..kernel.sequents import Premises, Sequent
from ..kernel.statements import Judgement
from ..terms.claims import Claim, Names
from ..terms.functions import FunctionRecord
from ..terms.nodes import is_entry
from .format import Certificate, Entry, Part, Row
from .vocabulary import CONSTANTS, TAGS, is_theorems, parameters

_CONSTANT_TAGS = {constant: tag for tag, constant in CONSTANTS.items()}


def premises_of(theorem: Sequent) -> list[Sequent]:
    found: list[Sequent] = []
    for hint, argument in zip(parameters(theorem.rule), theorem.arguments, strict=True):
        if isinstance(argument, Premises):
            found += argument.theorems
        elif isinstance(argument, Sequent):
            found.append(argument)
        elif isinstance(argument, tuple) and is_theorems(hint):
            found += argument
    return found


def certificate_of(conclusion: Sequent) -> Certificate:
    table, steps, places = _TermTable(), dict[Entry, int](), dict[Sequent, int]()
    pending = [(conclusion, premises_of(conclusion))]
    while pending:
        theorem, premises = pending[-1]
        if waiting := next((premise for premise in premises if premise not in places), None):
            pending.append((waiting, premises_of(waiting)))
            continue
        pending.pop()
        entry = Entry(theorem.rule, tuple(map(places.__getitem__, premises)), table.args(theorem))
        places[theorem] = steps.setdefault(entry, len(steps))
    return Certificate(tuple(table.rows), tuple(steps), (("", places[conclusion]),))


class _TermTable:
    def __init__(self) -> None:
        self.rows: dict[Row, int] = {}
        self._places: dict[object, int] = {}

    def args(self, theorem: Sequent) -> Row:
        args: list[Part] = []
        for hint, argument in zip(parameters(theorem.rule), theorem.arguments, strict=True):
            if isinstance(argument, tuple) and is_theorems(hint):
                args.append(str(len(argument)))
            elif not isinstance(argument, Sequent | Premises):
                args.append(argument if isinstance(argument, str) else self.place(argument))
        return tuple(args)

    def place(self, item: object) -> int:
        # Tuples of numbers of different kinds may be equal, and are told apart by their rows.
        if not isinstance(item, Basic | Poly | Atom | Judgement | frozenset):
            return self.rows.setdefault(self._row(item), len(self.rows))
        if (place := self._places.get(item)) is None:
            place = self._places[item] = self.rows.setdefault(self._row(item), len(self.rows))
        return place

    def _row(self, item: Any) -> Row:
        if isinstance(item, Basic):
            return self._formula(item)
        if isinstance(item, Poly):
            pairs = ((str(c), self.place(monomial)) for monomial, c in item.terms.items())
            return ("polynomial", *(part for pair in pairs for part in pair))
        if isinstance(item, Atom):
            if item.kind in ("variable", "pi"):
                return ("variable", self.place(item.node)) if item.variables else ("atom pi",)
            return "atom", item.kind, self.place(item.argument)
        if isinstance(item, frozenset):
            if all(isinstance(member, str) for member in item) and item:
                return ("names", *sorted(item))
            return (
                "monomial",
                *(p for atom, e in sorted(item) for p in (self.place(atom), str(e))),
            )
        if isinstance(item, tuple):
            return ("list", *map(self.place, item))
        if isinstance(item, Judgement | Claim):
            parts = (getattr(item, field.name) for field in fields(item))  # type: ignore[arg-type]
            return (type(item).__name__, *map(self.place, parts))
        if isinstance(item, Names):
            kinds = ((f.name, getattr(item, f.name)) for f in fields(item) if f.name != "numbers")
            return ("Names", *(p for kind, own in kinds if own for p in (kind, self.place(own))))
        if isinstance(item, FunctionRecord):
            return "function", item.name
        if isinstance(item, bool) or item is None:
            return (str(item),)
        return {int: "integer", Fraction: "fraction", fmpq: "ratio", str: "text"}[type(item)], str(
            item
        )

    def _formula(self, node: Basic) -> Row:
        if node.is_Symbol:
            # Dummies of one name differ.
            return "symbol", f"{node.name}#{node.dummy_index}" if node.is_Dummy else node.name
        if node.is_Rational:
            return "number", str(fmpq(node.p, node.q))
        if isinstance(node, AppliedUndef):
            return ("entry" if is_entry(node) else "call", node.name, *map(self.place, node.args))
        return (
            (TAGS[node.func], *map(self.place, node.args)) if node.args else (_CONSTANT_TAGS[node],)
        )
