"""The rows of a related-work table, from a TOML or CSV file or a mapping."""

import csv
import io
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, Self

from sympy import Basic

from ..checker.options import as_list
from ..core.errors import BoundcalcError, LimitError, unknown_name
from ..documents.source import read_source
from ..syntax.reader import GivenFormula
from .catalogue import is_bound_file, paper_ids, select, theorem
from .comparing import MOST_RATES
from .result import Result
from .subjects import result_or_formula

_SUFFIXES = (".toml", ".csv", ".tsv")
_SPELLINGS = {
    "name": "name", "work": "name", "method": "name", "key": "key", "cite": "key",
    "citation": "key", "citation_key": "key", "assumptions": "assumptions", "rate": "rate",
    "bound": "bound", "result": "result", "tune": "tune", "given": "given", "ours": "ours",
    "group": "group",
}  # fmt: skip
_COMPUTED = ("step", "step_size", "complexity", "best", "quantity")
_KEY = re.compile(r"[\w:./+-]+", re.ASCII)
_OURS = re.compile(r"\b(?:ours|this (?:work|paper))\b", re.IGNORECASE)
_HEADINGS = re.compile(
    r'^(?:.*[,;\t])?[\xa0 "]*(?:rate|bound|result)[\xa0 "]*(?:[,;\t].*)?$', re.I | re.M
)
_YES, _NO = ("yes", "y", "true", "1", "x", "ours"), ("no", "n", "false", "0", "")
_SOFT_O = re.compile(
    r"^(?:Õ|O\u0303|\\(?:wide)?tilde\s*(?:\{?\s*\\mathcal\s*\{?O\}?\s*\}?|\{O\}|O))"
)


@dataclass(frozen=True)
class CitedWork:
    """One row, as it was typed."""

    place: str  # for an error
    name: str
    subject: GivenFormula | Result
    keys: tuple[str, ...] = ()
    assumptions: str = ""
    given: tuple[GivenFormula, ...] = ()
    tune: tuple[str, ...] = ()
    is_untuned: bool = False
    hides_logs: bool = False
    ours: bool = False
    group: str = ""
    others: Mapping[str, str] = field(default_factory=dict)  # further columns of text

    @property
    def names(self) -> tuple[str, ...]:
        """Any of them chooses it."""
        return (
            self.name,
            *self.keys,
            *([self.subject.id] if isinstance(self.subject, Result) else []),
        )

    @property
    def says_ours(self) -> bool:
        return bool(_OURS.search(self.name))


@dataclass(frozen=True)
class TableSettings:
    """What holds for the whole table."""

    given: tuple[Any, ...] = ()
    over: tuple[Any, ...] = ()
    tune: tuple[Any, ...] = ()
    constants: tuple[Any, ...] = ()
    integers: tuple[Any, ...] = ()
    keep: tuple[Any, ...] = ()
    accuracy: tuple[Any, ...] = ()
    ours: tuple[Any, ...] = ()
    columns: tuple[Any, ...] = ()
    caption: tuple[Any, ...] = ()

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        known = [each.name for each in fields(cls)]
        for name in values.keys() - known:
            raise unknown_name("setting", name, [*known, "[[work]]"])
        return cls(**{name: tuple(as_list(value)) for name, value in values.items()})

    def then(self, later: Self) -> Self:
        """Hypotheses add up, and any other setting gives way."""
        changes = {name: value for name, value in vars(later).items() if value}
        return replace(self, **changes | {"given": self.given + later.given})


def is_related_work(target: object) -> bool:
    is_file = isinstance(target, str | PathLike) and str(target).lower().endswith(_SUFFIXES)
    return is_file or isinstance(target, Mapping)


@contextmanager
def blamed(place: str) -> Iterator[None]:
    try:
        yield
    except BoundcalcError as error:
        kind = LimitError if isinstance(error, LimitError) else BoundcalcError
        raise kind(f"{place}: {error}") from None


def gathered(targets: list[Any], options: TableSettings) -> tuple[list[CitedWork], TableSettings]:
    """The rows of files, mappings and results, with the files' settings and then the caller's."""
    works, settings = list[CitedWork](), TableSettings()
    for target in targets:
        if is_related_work(target):
            own, stated = _read_works(target)
            works, settings = works + own, settings.then(stated)
        else:
            results = [result for result in select(target) if result.bound is not None]
            theorems = [result for result in results if result.kind == "Theorem"]
            works += [CitedWork(result.label, "", result) for result in theorems or results]
    settings = settings.then(options)
    ours = rows_named(works, settings.ours)
    return [replace(work, ours=work.ours or work in ours) for work in works], settings


def rows_named(works: list[CitedWork], names: Sequence[str]) -> list[CitedWork]:
    for name in set(names) - {name for work in works for name in work.names}:
        raise unknown_name("row", str(name), [work.name for work in works])
    return [work for name in names for work in works if name in work.names]


def _read_works(source: Any) -> tuple[list[CitedWork], TableSettings]:
    path, settings = None if isinstance(source, Mapping) else Path(source), TableSettings()
    if path is None:
        rows = [(f"row {name}", _named(name, row)) for name, row in source.items()]
    elif path.suffix.lower() == ".toml":
        rows, settings = _toml_rows(path)
    else:
        rows = _csv_rows(path)
    if not 1 <= len(rows) <= MOST_RATES:
        start = f"{path}: " * (path is not None)
        raise LimitError(f"{start}a table has from 1 to {MOST_RATES} rows, not {len(rows)}")
    works = []
    for place, row in rows:
        with blamed(place):
            works.append(_work(place, _by_field(row), path))
    return works, settings


def _named(name: object, row: object) -> list[tuple[str, Any]]:
    if not isinstance(row, Mapping):
        return [("name", name), ("rate", row)]
    is_named = any(_SPELLINGS.get(_spelt(key)) == "name" for key in row)
    return [*[("name", name)] * (not is_named), *row.items()]


def _toml_rows(path: Path) -> tuple[list[tuple[str, list[tuple[str, Any]]]], TableSettings]:
    """A row is a table: one of an array, or one that is headed by its name."""
    try:
        data = tomllib.loads(read_source(path).text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; put LaTeX between single quotes" * bool(re.search(r"[Ee]scape|hex", str(error)))
        raise BoundcalcError(f"{path}: {error}{hint}") from None
    rows, settings = [], {}
    for key, value in data.items():
        if isinstance(value, dict):
            rows.append(_named(key, value))
        elif value and isinstance(value, list) and all(isinstance(row, dict) for row in value):
            rows += [list(row.items()) for row in value]
        else:
            settings[key] = value
    with blamed(str(path)):
        return [(f"{path}, row {n}", row) for n, row in enumerate(rows, 1)], TableSettings.of(
            settings
        )


def _csv_rows(path: Path) -> list[tuple[str, list[tuple[str, Any]]]]:
    """Spreadsheets separate cells with commas, semicolons or tabs, and pad rows with empty ones."""
    text = read_source(path).text
    if not (headings := _HEADINGS.search(text)):
        raise BoundcalcError(f"{path}: no line has the heading rate, bound or result")
    # A title may stand above the headings.
    text = "\n" * text.count("\n", 0, headings.start()) + text[headings.start() :]
    delimiter = max(",;\t", key=headings[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        lines = [(reader.line_num, [c.strip() for c in row]) for row in reader]
    except csv.Error as error:
        raise BoundcalcError(f"{path}:{reader.line_num}: {error}") from None
    (_, header), *body = [line for line in lines if any(line[1])]
    for number, row in body:
        if any(cell and not "".join(header[n : n + 1]) for n, cell in enumerate(row)):
            advice = f"put a cell that holds {delimiter!r} between double quotes"
            raise BoundcalcError(f"{path}:{number}: a cell stands under no heading; {advice}")
    return [(f"{path}:{n}", list(zip(header, row, strict=False))) for n, row in body]


def _spelt(heading: object) -> str:
    return re.sub(r"[\s-]+", "_", str(heading).strip().lower())


def _by_field(row: list[tuple[str, Any]]) -> dict[str, Any]:
    """Other headings stay as typed, unless they look like a slip for one of ours."""
    found: dict[str, Any] = {}
    for heading, value in row:
        if isinstance(value, str) and "\ufffd" in value + str(heading):
            raise BoundcalcError("a character is not UTF-8; save the file as UTF-8")
        if isinstance(value, str) and not value.strip():
            continue
        spelt = _spelt(heading)
        if spelt in _COMPUTED:
            raise BoundcalcError(f"the column {spelt} is worked out; give yours another heading")
        if spelt not in _SPELLINGS and get_close_matches(spelt, _SPELLINGS, cutoff=0.85):
            raise unknown_name("field", str(heading), _SPELLINGS)
        if (key := _SPELLINGS.get(spelt, str(heading))) in found:
            raise BoundcalcError(f"{heading} is given twice")
        found[key] = value
    return found


def _words(value: object) -> str:
    words = ", ".join(map(str, as_list(value)))
    # Between TOML's double quotes, \beta and \frac start with control characters.
    if re.search(r"[\b\f]|\$[^$]*[\t\n\r][a-z][^$]*\$", words):
        raise BoundcalcError("a backslash was read as an escape; put LaTeX between single quotes")
    return words


def _work(place: str, row: dict[str, Any], path: Path | None) -> CitedWork:
    kinds = [kind for kind in ("rate", "bound", "result") if kind in row]
    if len(kinds) != 1:
        raise BoundcalcError("give one of rate, bound and result")
    subject, hides_logs = row[kinds[0]], 0
    if isinstance(subject, str) or (kinds == ["result"] and not isinstance(subject, Result)):
        subject, hides_logs = _SOFT_O.subn("O", _words(subject).strip("$ "))
        subject = _subject(subject, path, is_result=kinds == ["result"])
    elif not isinstance(subject, Result | Basic | int | float):
        raise BoundcalcError(f"expected a formula, not {subject!r}")
    keys = tuple(filter(None, re.split(r"[,;\s]+", _words(row.get("key")))))
    for key in (key for key in keys if not _KEY.fullmatch(key)):
        raise BoundcalcError(f"{key!r} is no citation key: use letters, digits and _:./+-")
    if (ours := _words(row.get("ours")).lower()) not in _YES + _NO:
        raise BoundcalcError(f"ours is yes or no, not {ours!r}")
    name = _words(row.get("name"))
    if not (name or keys or isinstance(subject, Result)):
        raise BoundcalcError("the row has no name")
    return CitedWork(
        place, name, subject, keys, _words(row.get("assumptions")),
        tuple(as_list(row.get("given"))), tuple(as_list(row.get("tune"))), kinds == ["bound"],
        bool(hides_logs), ours in _YES if ours else bool(_OURS.search(name)),
        _words(row.get("group")),
        {key: _words(value) for key, value in row.items() if key not in _SPELLINGS},
    )  # fmt: skip


def _subject(typed: str, path: Path | None, *, is_result: bool) -> str | Result:
    """A file names only what is read: a paper in Python would be run."""
    paper = typed.rpartition(":")[0]
    if path is not None and is_bound_file(paper or typed):
        return theorem(str(path.parent / typed))
    if path is not None and paper and paper not in paper_ids():
        raise unknown_name("paper of the catalogue", paper, paper_ids())
    return theorem(typed) if is_result else result_or_formula(typed)
