"""`plot`: a bound against one parameter, with its terms and its least value."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from itertools import product
from math import ceil, floor, log10, nan, prod
from os import PathLike
from typing import Any

import mpmath
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator
from mpmath import mpf
from sympy import Expr, Symbol

from ..checker.options import as_list
from ..core.errors import BoundcalcError, LimitError
from ..results.catalogue import theorem
from ..results.result import Result, as_result
from ..syntax.reader import GivenFormula, GivenName, canonical_name, read_number
from .curves import (
    DrawnCurve,
    PlotAxis,
    axis_between,
    bound_curve,
    by_regime,
    default_axis,
    term_curves,
)
from .lettering import lettered, uses_tex
from .lines import Line, Rounded, settings_line
from .output_files import protect_source, writable, write_file

# Without a date, the same plot is the same file.
_METADATA: dict[str, Any] = {"png": None, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MOST_CURVES = 24
_TITLE_WIDTH = 80  # characters
# Okabe and Ito's colours, which colour-blind readers tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_DASHES = ("-", "--", "-.", ":")


class Plot(Figure):
    """A figure that Jupyter shows without pyplot."""

    def _repr_png_(self) -> bytes:
        return self.as_bytes("png", dpi=100)

    def as_bytes(self, format: str, dpi: int = 200) -> bytes:
        output = io.BytesIO()
        try:
            self.savefig(output, format=format, dpi=dpi, metadata=_METADATA[format])
        except RuntimeError as error:
            if not uses_tex():
                raise
            raise BoundcalcError(f"Matplotlib's text.usetex is set, and failed: {error}") from None
        return output.getvalue()


def plot(
    subject: Result | GivenFormula,
    over: GivenName,
    values: Mapping[Any, Any] | None = None,
    *,
    range: Any = None,
    terms: bool = False,
    best: bool = False,
    output: str | PathLike[str] | None = None,
    force: bool = False,
    **named: Any,
) -> Plot:
    """A result's bound, or a SymPy formula, against the parameter `over`, as a Matplotlib figure.

    A parameter with a list of values gets a curve for each. `terms` adds the bound's terms;
    `best` adds them and marks where the bound is least. `output` is a .png, .svg or .pdf file.
    """
    path = None if output is None else writable(output)
    if path and path.suffix.lower()[1:] not in _METADATA:
        raise BoundcalcError(f"cannot write {output}: a plot is a .png, .svg or .pdf file")
    if path and not force:
        protect_source(path)
    if not isinstance(subject, Result):
        subject = theorem(subject) if isinstance(subject, str) else as_result(subject)
    name = subject.variable(over).name
    settings, fixed = _settings(name, values, named)
    if terms and len(settings) > 1:
        raise BoundcalcError("terms are drawn for one curve; give each parameter one value")
    points = [fixed | setting for setting in settings]
    optima = [subject.minimise(name, point) for point in points] if best else []
    axis = _axis(subject, name, points[0], range, [least for least, _ in optima])
    labelled = zip(points, settings, strict=True)
    wholes = [bound_curve(subject, axis, p, _label(subject, p, s)) for p, s in labelled]
    curves = [
        c for p, w in zip(points, wholes, strict=True) for c in by_regime(subject, axis, p, w)
    ]
    parts = (
        term_curves(subject, axis, fixed, wholes[0]) if len(points) == 1 and (terms or best) else []
    )
    figure = _drawn(subject, axis, curves, parts if len(parts) > 1 else [], optima, fixed)
    if path:
        write_file(path, figure.as_bytes(path.suffix.lower()[1:]))
    return figure


def _settings(
    over: str, values: Mapping[Any, Any] | None, named: dict[str, Any]
) -> tuple[list[dict[str, Expr]], dict[str, Expr]]:
    """What differs between the curves, and what they share."""
    if not isinstance(values, Mapping | None):
        raise BoundcalcError("give the values as keywords or as one mapping")
    given = {**(values or {}), **named}
    grid = {canonical_name(k): [read_number(v) for v in as_list(vs)] for k, vs in given.items()}
    if over in grid:
        raise BoundcalcError(f"{over} is on the axis, so it takes a range and no value")
    if not 1 <= prod(map(len, grid.values())) <= _MOST_CURVES:
        raise LimitError(f"a plot has from 1 to {_MOST_CURVES} curves")
    varying = {name: numbers for name, numbers in grid.items() if len(numbers) > 1}
    settings = [dict(zip(varying, each, strict=True)) for each in product(*varying.values())]
    return settings, {name: numbers[0] for name, numbers in grid.items() if name not in varying}


def _axis(
    result: Result, name: str, point: dict[str, Expr], ends: Any, optima: list[int]
) -> PlotAxis:
    if ends is None and optima:
        ends = max(1, min(optima) // 10**4), max(optima) * 10**4
    return default_axis(result, name, point) if ends is None else axis_between(result, name, ends)


def _label(result: Result, point: dict[str, Expr], setting: dict[str, Expr]) -> Line:
    cases = result.regime_at(point).cases
    picks = len(cases) == 1 and any(cases[0].condition.has(Symbol(name)) for name in setting)
    return (*([f"({cases[0].name}) "] if picks else []), *settings_line(setting))


def _coordinates(values: Sequence[mpf | None], logarithmic: bool) -> list[float]:
    if logarithmic:
        return [nan if v is None or v <= 0 else float(mpmath.log10(v)) for v in values]
    return [nan if v is None else float(v) for v in values]


def _as_powers(axis: Axis) -> None:
    """Label an axis of logarithms as a logarithmic one. Matplotlib's own stops at 1e308."""
    low, high = axis.get_view_interval()
    if high - low >= 2:
        axis.set_major_locator(MaxNLocator(nbins=7, integer=True))
        axis.set_major_formatter(FuncFormatter(lambda x, _: f"$10^{{{round(x)}}}$"))
    else:
        shift = floor(low)
        ticks = MaxNLocator(nbins=5).tick_values(10 ** (low - shift), 10 ** (high - shift))
        if high - low > 0.8:
            ticks = [digit * 10**power for power in (0, 1, 2) for digit in (1, 2, 5)]
        axis.set_major_locator(FixedLocator([shift + log10(t) for t in ticks if t > 0]))
        axis.set_major_formatter(
            FuncFormatter(lambda x, _: lettered((Rounded(mpmath.power(10, x)),)))
        )
    if 0.8 < high - low <= 7:
        decades = range(floor(low), ceil(high))
        axis.set_minor_locator(FixedLocator([d + log10(k) for d in decades for k in range(2, 10)]))


def _title(result: Result) -> str:
    if not result.paper.id:
        return lettered((result.bound,))
    words = f"{result.label}: {result.title}"
    lines = textwrap.wrap(words, _TITLE_WIDTH) if uses_tex() else [words]
    return "\n".join(lettered((line,)) for line in lines)


def _drawn(
    result: Result,
    axis: PlotAxis,
    curves: list[DrawnCurve],
    terms: list[DrawnCurve],
    optima: list[tuple[int, mpf]],
    fixed: dict[str, Expr],
) -> Plot:
    figure = Plot(figsize=(6.4, 4.4), layout="constrained")
    FigureCanvasAgg(figure)
    axes = figure.add_subplot()
    heights = [value for curve in curves for value in curve.values if value is not None]
    positive = min(heights) > 0
    if not positive and max(map(abs, heights)) > 1e300:
        raise BoundcalcError("the values change sign and pass 1e300; narrow the range")
    xs = _coordinates(axis.points, axis.logarithmic)
    for n, curve in enumerate([*curves, *terms]):
        ys = _coordinates(curve.values, positive)
        style: dict[str, Any] = {"color": _COLOURS[n % 6], "linestyle": _DASHES[n // 6 % 4]}
        if n >= len(curves):
            style |= {"linestyle": "--", "linewidth": 1.2}
        if len(xs) < 20 or sum(value is not None for value in curve.values) == 1:
            style["marker"] = "."
        axes.plot(xs, ys, label=lettered(curve.label or ("bound",)), **style)
    for least, value in optima:
        at = (
            "least, at ",
            Symbol(axis.name),
            " = ",
            least if least < 10**6 else Rounded(mpmath.mpf(least)),
        )
        where = _coordinates([least], axis.logarithmic), _coordinates([value], positive)
        axes.plot(*where, "o", color="black", markersize=5, label=lettered(at))
    if positive and terms:
        # A negligible term must not flatten the rest.
        lowest, highest = _coordinates([min(heights), max(heights)], positive)
        axes.set_ylim(bottom=max(axes.get_ylim()[0], lowest - max(4, highest - lowest)))
    for drawn, logarithmic in ((axes.xaxis, axis.logarithmic), (axes.yaxis, positive)):
        if logarithmic:
            _as_powers(drawn)
    axes.set_xlabel(lettered((Symbol(axis.name),)))
    axes.set_ylabel(lettered(() if result.quantity is None else ("bound on ", result.quantity)))
    # Matplotlib would wrap LaTeX's source, between dollar signs too.
    figure.suptitle(_title(result), fontsize="medium", wrap=not uses_tex(), x=0.55)
    held = {name: value for name, value in fixed.items() if name in result.parameters}
    axes.set_title(lettered(settings_line(held)), fontsize="small", color="0.3")
    axes.grid(color="0.9", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)
    if len(axes.lines) > 1:
        axes.legend(fontsize="small", framealpha=0.9, edgecolor="none")
    return figure
