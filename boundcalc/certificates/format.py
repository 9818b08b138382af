"""The layout of a certificate.

A certificate has a table of `terms`, a list of `steps`, and the `claims` that some of those
conclude. A row of the table is a tag and its parts. A step names a rule of the kernel, the earlier
steps that are its `premises`, and its other `args`. Among parts and arguments, a number is the
position of an earlier row and a string stands for itself:

    "terms": [["symbol", "x"], ["number", "0"], [">", 0, 1]]
    "steps": [{"rule": "assume", "premises": [], "args": [2]}]
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

FORMAT = "boundcalc certificate"
VERSION = 1

Part = str | int
Row = tuple[Part, ...]


class Entry(NamedTuple):
    rule: str
    premises: tuple[int, ...]
    args: Row


@dataclass(frozen=True)
class Certificate:
    terms: tuple[Row, ...]
    steps: tuple[Entry, ...]
    claims: tuple[tuple[str, int], ...]  # each title, which may be empty, and its step

    @property
    def oracles(self) -> list[str]:
        return sorted({str(step.args[0]) for step in self.steps if step.rule == "oracle"})

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "claims": [{"title": title, "step": step} for title, step in self.claims],
            "terms": [list(row) for row in self.terms],
            "steps": [
                {"rule": rule, "premises": list(premises), "args": list(args)}
                for rule, premises, args in self.steps
            ],
        }


def merged(titled: Iterable[tuple[str, Certificate]]) -> Certificate:
    """One certificate for the claims of several, with each term and each step once."""
    terms: dict[Row, int] = {}
    steps: dict[Entry, int] = {}
    claims = []
    for title, certificate in titled:
        rows: list[int] = []
        places: list[int] = []
        for row in certificate.terms:
            rows.append(terms.setdefault(_moved(row, rows), len(terms)))
        for rule, premises, args in certificate.steps:
            entry = Entry(rule, tuple(places[n] for n in premises), _moved(args, rows))
            places.append(steps.setdefault(entry, len(steps)))
        claims += [
            (", ".join(filter(None, (title, own))), places[step])
            for own, step in certificate.claims
        ]
    return Certificate(tuple(terms), tuple(steps), tuple(claims))


def _moved(row: Row, places: list[int]) -> Row:
    return tuple([part if isinstance(part, str) else places[part] for part in row])
