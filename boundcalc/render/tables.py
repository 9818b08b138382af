"""`table`: results in, a table in LaTeX, Markdown or CSV out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from ..checker.options import GivenNames, as_list
from ..core.errors import BoundcalcError, unknown_name
from ..results.catalogue import Targets, paper_ids, prior_work, select
from ..results.papers import CitedRate
from ..results.related_work import TableSettings, gathered, is_related_work, rows_named
from ..results.result import Result
from ..syntax.reader import GivenFormula, canonical_name
from .output_files import signed
from .sheet import has_rate
from .tabular import kinds
from .tabular.table import Table
from .tabular.text_formats import as_csv, as_markdown, as_text
from .tabular.typeset import as_latex

KINDS = ("rates", "derived", "constants", "prior", "values", "errata")
FORMATS = ("latex", "markdown", "csv", "text", "bibtex")
_ALIASES = {"name": "work", "step_size": "step", "choice": "step"}
_NARROWEST, _WIDEST = 150, 2000


def table(
    targets: Targets | Mapping[Any, Any] = None,
    *,
    kind: str | None = None,
    format: str = "latex",
    standalone: bool = False,
    rows: GivenNames = (),
    columns: GivenNames = (),
    values: Mapping[Any, Any] | None = None,
    logs: bool = True,
    caption: str | None = None,
    width: float | None = None,
    **settings: Any,
) -> str:
    """A table of papers or results, given by id or path; by default of the whole catalogue.

    `kind` is one of `KINDS`: `values` if a parameter has several values, else `rates`. The format
    `bibtex` gives the entries that the table cites. `width` is that of the text, in points.

    A `.toml` or `.csv` file, or a mapping from names to formulas, gives a related-work table. Its
    settings are `given`, `over`, `tune`, `constants`, `integers`, `keep`, `accuracy` and `ours`.
    """
    write = formatter(format, standalone=standalone, width=width)
    return write(contents(targets, kind, rows, columns, values, logs, caption, settings))


def formatter(
    format: str, *, standalone: bool = False, width: float | None = None
) -> Callable[[Table], str]:
    if format not in FORMATS:
        raise unknown_name("format", str(format), FORMATS)
    if format != "latex" and (standalone or width is not None):
        raise BoundcalcError(f"standalone and width are for LaTeX, not {format}")
    if width is not None and not (isinstance(width, Real) and _NARROWEST <= width <= _WIDEST):
        raise BoundcalcError(f"width is from {_NARROWEST} to {_WIDEST} points, not {width!r}")
    writers: dict[str, Callable[[Table], str]] = {
        "latex": lambda found: signed(as_latex(found, standalone=standalone, width=width)),
        "markdown": as_markdown,
        "csv": as_csv,
        "text": as_text,
        "bibtex": lambda found: "\n".join(f"{entry}\n" for entry in found.entries.values()),
    }
    return writers[format]


def contents(
    targets: Targets | Mapping[Any, Any],
    kind: str | None,
    rows: GivenNames,
    columns: GivenNames,
    values: Mapping[Any, Any] | None,
    logs: bool,
    caption: str | None,
    settings: Mapping[str, Any],
) -> Table:
    """The table before it has a format."""
    listed = [targets] if isinstance(targets, Mapping) else as_list(targets)
    options = TableSettings.of({**settings, "columns": _words(columns), "caption": caption})
    if any(map(is_related_work, listed)):
        if kind or values:
            raise BoundcalcError("a related-work table takes no kind, and its values go in given")
        return _related(listed, options, rows, logs)
    for name in (name for name, value in settings.items() if as_list(value)):
        raise BoundcalcError(f"{name} is for a table of your own rates, from a file or a mapping")
    if not isinstance(values, Mapping | None):
        raise BoundcalcError("values maps each parameter to a value or a list of them")
    grid = {canonical_name(name): as_list(given) for name, given in (values or {}).items()}
    several = [name for name, given in grid.items() if len(given) != 1]
    kind = kind or ("values" if several else "rates")
    if kind not in KINDS:
        raise unknown_name("kind of table", str(kind), KINDS)
    for name in several:
        if kind != "values" or not grid[name]:
            raise BoundcalcError(f"{name} has {len(grid[name])} values in a table of {kind}")
    found = _of_kind(kind, listed or [p for p in paper_ids() if p != "lemmas"], grid, logs)
    found = found.choosing(_words(rows), _words(columns))
    return found if caption is None else replace(found, caption=(str(caption),))


def _related(targets: list[Any], options: TableSettings, rows: GivenNames, logs: bool) -> Table:
    from ..results.related_rates import RelatedRates
    from .tabular.related import related
    from .typed_math import with_math

    works, settings = gathered(targets, options)
    columns = [_ALIASES.get(name, name) for name in _words(settings.columns)]
    # A row that is left out must not be the best.
    works = rows_named(works, _words(rows)) or works
    found = related(RelatedRates(works, settings, logs=logs), columns).choosing((), columns)
    return (
        replace(found, caption=with_math(str(settings.caption[0]))) if settings.caption else found
    )


def _words(names: GivenNames) -> list[str]:
    return [
        word.strip() for name in as_list(names) for word in str(name).split(",") if word.strip()
    ]


def _of_kind(
    kind: str, targets: Sequence[object], grid: dict[str, list[GivenFormula]], logs: bool
) -> Table:
    chosen = [select(target) for target in targets]
    everything = list(dict.fromkeys(result for group in chosen for result in group))
    known = {name for r in everything for name in r.accepted}
    for name in grid.keys() - known:
        raise unknown_name("parameter", name, sorted(known))
    if kind == "errata":
        from ..results.verification import errata

        return kinds.errata(everything, errata(list(dict.fromkeys(r.general for r in everything))))
    results = list(dict.fromkeys(r for group in chosen for r in _with_bounds(group)))
    if kind == "values":
        return kinds.values(results, grid)
    results = [_specialised(result, grid) for result in results]
    if kind == "constants":
        return kinds.constants(results)
    if kind == "prior":
        return kinds.prior(results, _cited(results), logs)
    return (kinds.rates if kind == "rates" else kinds.derived)(results, logs)


def _with_bounds(group: list[Result]) -> list[Result]:
    """One result as it was named; of a whole paper, the theorems."""
    bounded = [result for result in group if result.bound is not None]
    if not bounded:
        raise BoundcalcError(f"{group[0].label if group else 'the paper'} has no bound to tabulate")
    return [result for result in bounded if has_rate(result)] or bounded


def _specialised(result: Result, grid: dict[str, list[GivenFormula]]) -> Result:
    own = {name: given[0] for name, given in grid.items() if name in result.accepted}
    return result.subs(own) if own else result


def _cited(results: list[Result]) -> list[CitedRate]:
    """The earlier work of each paper that the results come from."""

    def source(result: Result) -> str | Path:
        file = Path(result.location[0])
        own = file.parent if file.with_name("__init__.py").is_file() else file
        return result.paper.id if result.paper.id in paper_ids() else own

    return [work for each in dict.fromkeys(map(source, results)) for work in prior_work(each)]
